"""What the cells of answers, truth, prices and tasks mean."""

from decimal import Decimal

import pandas as pd
import polars as pl
import pytest

from labelsure import Campaign, InputError, Worker
from labelsure.tables import ReadOptions, read_answers, read_prices, read_tasks, read_truth, with_truth
from labelsure.tables.cleaning.ids import Coded

HEADER = "task,worker,label\n"


def test_ids_are_never_altered(saved):
    ids = ["7", "07", "7.0", "1e3", "NA", "null", " x", "1234567890123456788", "1234567890123456789"]
    answers = read_answers(saved(HEADER + "".join(f"{task},a,None\n" for task in ids)))
    assert (sorted(answers.tasks), answers.labels) == (sorted(ids), ["None"])


def test_ids_that_look_alike_are_one_unless_they_meet(saved):
    answers = read_answers(saved(HEADER + "1,Zoë,x\n2,Zoë,x\n3, Zoe\u0308,x\n1 ,bo,x\n2 ,Zoë,y\n"))
    assert (answers.tasks.to_list(), answers.workers) == (["1", "2", "3", "2 "], ["bo", "Zoë"])
    assert len(answers.notes) == 2


def test_a_worker_counts_once_and_a_label_beats_a_skip(saved):
    answers = read_answers(saved(HEADER + "1,a,\n1,a,y\n1,a,x\n1,a,y\n1,b,x\n"))
    assert answers.frame["label"].to_list() == ["y", "x"]
    assert "3 repeated answers (1 with another label)" in answers.notes[0]


def test_spellings_are_one_class_unless_declared_apart(saved):
    path = saved(HEADER + "1,a,us\n1,b,US\n1,c,US\n1,d,us \n1,e,no way\n1,f,no\xa0way.\n1,g, \n")
    assert read_answers(path).frame["label"].to_list() == ["US"] * 4 + ["no way"] * 2 + [None]
    assert read_answers(path, ReadOptions(labels=["US", "us", "no way"])).label.tolist() == [1, 0, 0, 1, 2, 2, -1]
    with pytest.raises(InputError, match="lines 6 and 7: 'no way' is not one of the labels"):
        read_answers(path, ReadOptions(labels=["US", "UK"]))


@pytest.mark.parametrize(
    ("other", "labels", "classes"), [("1", [], ["1"]), ("EU", [], ["EU", "NA"]), ("EU", ["EU", "AS"], ["EU", "AS"])]
)
def test_na_is_a_gap_among_numbers_or_when_it_is_not_declared(saved, other, labels, classes):
    assert read_answers(saved(f"{HEADER}1,a,NA\n1,b,{other}\n"), ReadOptions(labels=labels)).labels == classes


def test_confidences(saved):
    text = "task;worker;label;confidence\n1;a;x;0,5\n2;a;x;25 %\n3;a;x;NaN\n4;a;x;\n5;a;x;n/a\n"
    assert read_answers(saved(text)).frame["confidence"].to_list() == [0.5, 0.25, None, None, None]
    on_another_scale = read_answers(saved(text + "6;a;x;4\n"))
    assert on_another_scale.frame["confidence"].null_count() == 6
    assert "line 7" in on_another_scale.notes[0]


def test_answers_and_truth_share_their_codes(saved):
    answers = read_answers(saved(HEADER + "1,a,1.0\n2,a,0.0\n9,a,1.0\n"))
    truth = read_truth(saved('id,label,gold\n1.0,x,"1"\n2.0,x,2\n2.0,x,2\n3.0,x,0\n9.0,x,\n'))
    answers, true = with_truth(answers, truth)
    assert (answers.task.tolist(), answers.label.tolist(), true.tolist()) == ([0, 1], [1, 0], [1, 2, 0])
    assert "1 answer to tasks that have no true label" in answers.notes[-1]


@pytest.mark.parametrize(
    ("truth", "message"),
    [("01,x", "share no task"), ("1,z", "share no class"), ("1,x\n2,x\n1,y", "lines 2 and 4.*two true labels")],
)
def test_a_truth_that_does_not_fit_is_refused(saved, truth, message):
    with pytest.raises(InputError, match=message):
        with_truth(read_answers([("1", "a", "x")]), read_truth(saved("task,label\n" + truth)))


@pytest.mark.parametrize(
    ("text", "prices"),
    [
        ("worker,price\na,0.05\nb,1.250", ["0.05", "1.25"]),
        ("worker,price\na,1.250\nb,2", ["1.25", "2"]),
        ("Worker;Price (EUR)\na;0,05 €\nb;1,250", ["0.05", "1.25"]),
        ('model,cost\na,2E-04\nb,"$1,200.50"', ["0.0002", "1200.5"]),
        ("worker;price\na;0.05\nb;0,0002", ["0.05", "0.0002"]),
    ],
)
def test_prices_are_exact(saved, text, prices):
    assert read_prices(saved(text)) == dict(zip("ab", map(Decimal, prices), strict=True))


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ("a;1,250", r"line 2: '1,250' could be 1.250 or 1250.*--decimal"),
        ("a;-1", "not an amount"),
        ("a;NaN", "not an amount"),
        ("a;", "not an amount"),
        ("a;1\na;2", "lines 2 and 3.*two prices"),
    ],
)
def test_bad_prices(saved, lines, message):
    with pytest.raises(InputError, match=message):
        read_prices(saved("worker;price\n" + lines))


def test_prices_follow_the_options_and_the_workers_names(saved):
    options = ReadOptions(decimal=",", worker_column="judge")
    assert read_prices(saved("worker;price\nana ;1,250"), options, ["ana"]) == {"ana": Decimal("1.25")}


def test_a_formulas_error_is_not_an_id(saved):
    """Else the rows of all the failed look-ups would vote on one task."""
    with pytest.raises(InputError, match="lines 2 and 4: the task is '#N/A'"):
        read_answers(saved(HEADER + "#N/A,ana,x\n1,ana,x\n#N/A,bo,y\n"))


def test_tasks(saved):
    tasks = read_tasks(saved('ID;Text\n007;"a; b"\n7;\n'))
    assert tasks.select("task", "Text").rows() == [("007", "a; b"), ("7", "")]
    assert read_tasks(saved('task\ntask\n"a, b"\nc;d\n'))["task"].to_list() == ["task", "a, b", "c;d"]
    with pytest.raises(InputError, match="lines 2 and 4: the task '1' is listed more than once"):
        read_tasks(saved("task\n1\n2\n1\n"))


def held(answers):
    job = {"labels": [False, True], "workers": [Worker("ana", price=1)], "expert": Worker("lead", price=9)}
    return sorted(answer[:3] for answer in Campaign(range(1, 4), **job, answers=answers).result().answers)


def test_a_campaign_holds_answers_from_a_table(saved):
    rows = [(1, "ana", True), (1, "lead", False), (3, "bo", None)]
    frame = pd.DataFrame(rows, columns=["task", "worker", "label"])
    path = saved(HEADER + "1,ana,TRUE\n1,lead,FALSE\n3,bo,\n")
    for source in frame, path, str(path), read_answers(path):
        assert held(source) == rows
    assert held(saved("task,ana,lead\n1,true,false\n2,false,\n")) == [*rows[:2], (2, "ana", False)]
    assert held(frame.head(0)) == []


def test_a_blank_in_a_table_is_not_the_experts_skip(saved):
    assert held(saved(HEADER + "1,lead,\n2,lead,true\n")) == [(2, "lead", True)]
    assert held(saved("task,lead,ana\n1,,\n2,true,true\n")) == [(2, "ana", True), (2, "lead", True)]
    assert held([(1, "lead", None)]) == []


def test_a_campaign_warns_of_what_a_table_lost(saved):
    with pytest.warns(UserWarning, match="left out 1 repeated answer"):
        assert held(saved(HEADER + "1,ana,true\n1,ana,false\n")) == [(1, "ana", True)]
    with pytest.raises(InputError, match=r"--worker-column.*ReadOptions"):
        held(saved("task,judge,label\n1,ana,true\n"))


@pytest.mark.parametrize(("line", "message"), [("4,ana,true", "tasks that the job lacks: '4'"), ("1,ana,x", "line 2")])
def test_a_campaign_refuses_answers_that_do_not_fit(saved, line, message):
    with pytest.raises(InputError, match=message):
        held(saved(HEADER + line))


def test_many_ids_keep_their_own_codes():
    """So many that some share a hash."""
    ids = pl.select(pl.format("item-{}", pl.int_range(300_000))).to_series()
    column = pl.concat([ids, ids]).shuffle(seed=0)
    names, codes = Coded.of(column)
    assert names.equals(ids)
    assert names.gather(codes).equals(column)
