"""What is guessed about a table is checked: it is read rightly, or refused by name."""

import json

import pandas as pd
import polars as pl
import pytest

from labelsure import InputError
from labelsure.tables import ReadOptions, read_answers

ROWS = [("p1", "ana", "cat"), ("p1", "bo", "dog"), ("p2", "ana", "dog"), ("p2", "bo", "dog")]
FRAME = pd.DataFrame(ROWS, columns=["task", "worker", "label"])
LISTS = {"id": ["p1", "p2"], "annotators": [["ana", "bo"]] * 2, "labels": [["cat", "dog"], ["dog", "dog"]]}
OBJECTS = {task: [{"annotator_id": w, "label": label} for t, w, label in ROWS if t == task] for task in ("p1", "p2")}


def rows(source, **options):
    return sorted(read_answers(source, ReadOptions(**options)).frame.drop("confidence").rows())


def table(header, lines):
    return "\n".join([header, *lines])


def labelled(*labels):
    return [(task, "ana", label) for task, label in enumerate(labels)]


FORMS = {
    "keyed by id": json.dumps({"p1": {"ana": "cat", "bo": "dog"}, "p2": {"ana": "dog", "bo": "dog"}}),
    "answers keyed by id": json.dumps(OBJECTS),
    "pandas' columns": FRAME.to_json(),
    "pandas' split": FRAME.to_json(orient="split"),
    "lists as columns": json.dumps(FRAME.to_dict("list")),
    "lists side by side": pd.DataFrame(LISTS).to_json(orient="records", lines=True),
    "lists as Python prints them": pd.DataFrame(LISTS).to_csv(),
    "objects": json.dumps([{"id": task, "label": "gold", "votes": votes} for task, votes in OBJECTS.items()]),
    "numbered pairs": "id,worker_1,label_1,worker_2,label_2,worker_3,label_3\np1,ana,cat,bo,dog,,\np2,bo,dog,ana,dog,,",
    "wrapped labels": table("task,worker,label", (f"{t},{w},['{label}']" for t, w, label in ROWS)),
    "a task column that groups": table("task,item,worker,label", ("pilot," + ",".join(row) for row in ROWS)),
    "summaries": "id,ana,bo,labelGold,majority_vote,n_cat,count_dog\np1,cat,dog,cat,cat,1,1\np2,dog,dog,dog,dog,0,2",
}


@pytest.mark.parametrize("form", FORMS)
def test_each_form_gives_the_same_answers(saved, form):
    assert rows(saved(FORMS[form])) == ROWS


def test_lists_in_frames():
    for frame in pl.DataFrame(LISTS), pd.DataFrame(LISTS):
        assert rows(frame) == ROWS


GRID = [(item, worker) for item in range(12) for worker in range(3)]


@pytest.mark.parametrize(
    ("header", "line", "role", "right"),
    [
        ("task,text,worker,label", lambda i, w: f"pilot,t{i},{w},x", "task", "text"),
        ("id,tweet,worker,label", lambda i, w: f"{3 * i + w},t{i},{w},x", "task", "tweet"),
        ("task,model,judge,label", lambda i, w: f"{i},writer,{w},x", "worker", "judge"),
        ("task,worker,label,verdict", lambda i, w: f"{i},{w},{'xy'[i % 2]},{'xy'[(i + w) % 2]}", "label", "verdict"),
    ],
)
def test_a_wrong_guess_is_refused_by_name(saved, header, line, role, right):
    path = saved(table(header, (line(*pair) for pair in GRID)))
    with pytest.raises(InputError, match=f"--{role}-column.*'{right}'"):
        rows(path)
    assert read_answers(path, ReadOptions(**{f"{role}_column": right})).shape[:2] == (12, 3)
    assert rows(path, **{f"{role}_column": header.split(",")[{"task": 0, "worker": 1, "label": 2}[role]]})


def test_true_repeats_are_not_a_wrong_guess(saved):
    lines = [f"{turn}{i}{w},{i},{w},x" for turn in "ab" for i, w in GRID]
    assert len(rows(saved(table("id,task,worker,label", lines)))) == len(GRID)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("id,a,b,c,d\n1,x,x,5,5\n2,y,x,6,6", "'a' and 'b' use other labels.*--ignore-column"),
        ("id,cat,dog\n1,3,0\n2,2,1\n3,0,3\n4,1,2\n5,3,0", "add up to 3"),
        ("id,a,b,spam\n1,1,0,1\n2,1,1,2\n3,0,0,0\n4,0,1,1\n5,1,1,2", "'spam' is the sum.*--ignore-column"),
        ('{"id": 1, "annotators": ["a", "b"], "labels": ["x"]}', "differ in length"),
        (json.dumps({worker: dict.fromkeys(range(30), "x") for worker in "ab"}), "keyed by worker"),
        ("task,worker," + "long_" * 20 + ",other\n1,a,x,y", "long_" * 20),
    ],
)
def test_refusals_name_the_cause(saved, content, message):
    with pytest.raises(InputError, match=message):
        rows(saved(content))


@pytest.mark.parametrize(
    ("cell", "message"),
    [
        *[(cell, "several labels") for cell in ("cat\ndog", "cat|bird", "cat; dog", "dog,cat", "[1, 2]", "['a' 'b']")],
        *[(cell, "JSON") for cell in ('{"label": "cat", "why": "fur"}', '{"cat": true}', '{"label": "ca')],
        *[(cell, "free text") for cell in ("The answer is cat.", "I could not open this picture at all, sorry")],
    ],
)
def test_a_cell_that_is_not_one_class_is_refused_unless_declared(cell, message):
    answers = labelled("cat", "dog", "cat", cell)
    with pytest.raises(InputError, match=f"row 4: .* is {message}"):
        rows(answers)
    assert rows(answers, labels=["cat", "dog", cell])[-1][-1] == cell


def test_a_class_may_have_a_long_or_punctuated_name():
    names = ["Yes", "Yes, mostly", "[other]", "a/b", "It does not say enough for me to tell either way"]
    assert sorted(read_answers(labelled(*names * 2)).labels) == sorted(names)


def test_short_sentences_are_free_text():
    with pytest.raises(InputError, match="free text"):
        rows(labelled(*(f"take road {number}" for number in range(3000))))


def test_true_is_1_only_among_flags():
    assert read_answers(labelled("True", "1", "1", "FALSE", "0", "0.0")).label.tolist() == [1, 1, 1, 0, 0, 0]
    for mixed in ("True", "1", "2"), ("yes", "no", "true", "false"):
        with pytest.raises(InputError, match="Write each class one way"):
            rows(labelled(*mixed))


LONG_IDS = [1234567890123456789 + 7_654_321 * step for step in range(3)]


@pytest.mark.parametrize(
    "write",
    [
        lambda number: repr(float(number)),
        "{:.5E}".format,
        "{:.0e}".format,
        "{:.1f}".format,
        "{:.0f}".format,
        lambda number: f"{number // 10**4 * 10**4:,}",
        lambda number: repr(float(number)).replace(".", "").partition("e")[0].ljust(19, "0"),
        float,
    ],
)
def test_a_rounded_id_is_refused_however_it_is_written(write):
    with pytest.raises(InputError, match="rounded"):
        rows(pl.DataFrame({"task": list(map(write, LONG_IDS)), "worker": "ana", "label": "x"}))


def test_exact_ids_are_not_taken_for_rounded_ones():
    for ids in LONG_IDS, [number >> 22 << 22 for number in LONG_IDS], ["1e18", "12e45678", "1e+05"]:
        assert len(rows([(task, "ana", "x") for task in ids])) == 3
    assert rows([(1_700_000_000_123_000_000, "ana", "x")], task_column="task")


def test_a_last_task_named_total(saved):
    assert len(rows(saved("task,worker,label\nSum,1,0\nSum,2,1\nTotal,1,1\n"))) == 3


@pytest.mark.parametrize("encoding", [None, "cp1252"])
def test_one_stray_byte_does_not_garble_the_rest(saved, encoding):
    path = saved("task,worker,label\n1,Zoë,très bien\n".encode() + b"2,O\x92Neil,mal\n")
    with pytest.raises(InputError, match=r"line 3.*rest is UTF-8"):
        rows(path, encoding=encoding)


def test_a_named_encoding_must_fit(saved):
    path = saved("task,worker,label\n1,Zoë,très bien\n")
    for encoding, message in ("cp1252", "is in UTF-8"), ("ansi-x", "no encoding"):
        with pytest.raises(InputError, match=message):
            rows(path, encoding=encoding)
