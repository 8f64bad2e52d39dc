"""A table goes in, and comes back with its labels."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy.stats import binomtest

import labelsure
from labelsure import LLM, InputError, Worker
from labelsure.assurance.verification import VerificationError, verify_files
from labelsure.policies import Decision, Policy, Release
from tests.live.jobs import LABELS, opinion, truth

ROWS = [{"id": 900 - i, "text": f"message {i}", "label": "old", "secret": "private"} for i in range(400)]


def reading(name, price, accuracy=1):
    return Worker(name, price, lambda rows: [opinion(name, int(row["text"].split()[-1]), accuracy) for row in rows])


def by_functions(table, **options):
    job = {"question": "Spam? {text}", "labels": LABELS, "workers": [reading("cheap", 0.001, 0.9)], "seed": 0}
    return labelsure.label(table, **job | {"expert": reading("lead", 1)} | options)


@pytest.mark.parametrize("kind", [list, pd.DataFrame, pl.DataFrame, pl.LazyFrame])
def test_the_frame_is_the_users_own_table_with_the_labels_added(models, kind):
    result = labelsure.label(kind(ROWS), **models)
    assert result.assured
    assert type(result.frame) is (pl.DataFrame if kind is pl.LazyFrame else kind)
    frame = pd.DataFrame(result.frame.to_dicts() if isinstance(result.frame, pl.DataFrame) else result.frame)
    assert list(frame.columns) == [*ROWS[0], "label_labelsure", "settled", "confidence"]
    assert frame[list(ROWS[0])].to_dict("records") == ROWS
    assert dict(zip(frame["id"], frame["label_labelsure"], strict=True)) == result.labels
    assert sum(label != truth(900 - task) for task, label in result.labels.items()) <= 40
    assert len(set(models.calls)) == len(models.calls)
    assert "private" not in str(models.latest)


def test_ids_come_from_a_named_column_the_index_or_the_row_number(tmp_path):
    frame = pd.DataFrame({"ref": ["x", "y"], "text": ["message 0", "message 1"]})
    frame.to_csv(tmp_path / "a.csv", index=False)
    assert by_functions(frame, task_column="ref").labels == {"x": "spam", "y": "ham"}
    assert by_functions(frame).labels == {0: "spam", 1: "ham"}
    assert by_functions(frame.set_axis([7, 3])).labels == {7: "spam", 3: "ham"}
    assert by_functions(frame.set_axis([7, 7])).frame["label"].to_list() == ["spam", "ham"]
    assert by_functions(tmp_path / "a.csv").frame.select("ref", "label").rows() == [("x", "spam"), ("y", "ham")]
    assert list(frame.columns) == ["ref", "text"]


def test_an_llm_takes_a_list_of_texts_and_is_told_what_the_labels_mean(models):
    texts = ["message 1", "message 2", "message 1"]
    result = labelsure.label(texts, **models | {"labels": {"spam": "unasked advertising", "ham": "anything else"}})
    assert result.frame.select("task", "label").rows() == list(zip(texts, ["ham", "spam", "ham"], strict=True))
    assert sorted(number for model, number in models.calls if model == "large") == [1, 2]
    assert "spam: unasked advertising" in models.latest["messages"][0]["content"]


def test_the_chance_of_being_right_is_calibrated():
    frames = []
    for seed in range(4):
        rows = [{"text": f"message {i}"} for i in range(seed * 5000, (seed + 1) * 5000)]
        workers = [reading("a", 0.001, 0.8), reading("b", 0.002, 0.75), reading("c", 0.002, 0.85)]
        frames.append(pd.DataFrame(by_functions(rows, workers=workers, max_error=0.1, seed=seed).frame))
    frame = pd.concat(frames, ignore_index=True)
    frame["right"] = frame["label"] == frame.index.map(truth)
    bins = frame.groupby(np.digitize(frame["confidence"], [0.7, 0.9, 0.97, 1]))[["right", "confidence"]]
    means = bins.mean()[bins.size() > 300]
    assert len(means) >= 3
    assert (means["right"] - means["confidence"]).abs().max() < 0.05


def test_identical_rows_are_asked_once_and_certified_each(tmp_path):
    rows, asked = [{"text": f"message {i % 1500}"} for i in range(4000)], []
    cheap = reading("cheap", 0.001, 0.97)
    result = by_functions(rows, workers=[Worker("cheap", 0.001, lambda rows: asked.extend(rows) or cheap.answer(rows))])
    assert len(asked) == len({row["text"] for row in asked})
    assert all(result.labels[row] == result.labels[row % 1500] for row in range(4000))
    assert "at most 200 of the 4,000 labels" in result.promise
    result.export(labels := tmp_path / "labels.csv", certificate=(certificate := tmp_path / "c.json"))
    assert verify_files(certificate, labels).tasks == 4000
    labels.write_text(labels.read_text().replace("\n3999,ham", "\n3999,spam"))
    with pytest.raises(VerificationError, match="3999"):
        verify_files(certificate, labels)
    assert by_functions(rows[:1] * 3, merge_duplicates=False).cost == 3


class Wrong(Policy):
    """Releases only wrong labels, in the order of the tasks."""

    name = "wrong"

    def decide(self, view):
        tasks = np.flatnonzero(view.undecided)
        return Decision(release=Release(tasks, np.ones_like(tasks)))


@pytest.mark.parametrize("repeats", [[1000] + [1] * 1000, [101] + [1] * 1899, [7] * 300, [1, 2, 40, 3, 15] * 30])
def test_the_promise_counts_rows_however_often_a_wrong_text_is_repeated(repeats):
    texts = [text for text, count in enumerate(repeats) for _ in range(count)]
    job = {"labels": [0, 1], "workers": [], "expert": Worker("lead", 1, lambda texts: [0] * len(texts))}
    wrong = [
        sum(map(labelsure.label(texts, **job, policy=Wrong(), seed=seed).labels.get, texts)) for seed in range(300)
    ]
    broken = sum(count > 0.05 * len(texts) for count in wrong)
    assert binomtest(broken, 300, 0.05, alternative="greater").pvalue > 0.01
    assert max(wrong) < 1000


def test_one_wrong_text_repeated_a_thousand_times_costs_one_label():
    rows = [{"text": f"message {i}"} for i in range(3000)] + [{"text": "message 3000"}] * 1000
    fooled = Worker("cheap", 0.001, lambda rows: [truth(min(int(row["text"].split()[-1]), 2999)) for row in rows])
    result = by_functions(rows, workers=[fooled])
    assert all(label == truth(min(row, 3000)) for row, label in result.labels.items())
    assert result.cost < 600


def test_a_result_shows_in_a_notebook_with_names_as_text():
    page = by_functions(ROWS, workers=[reading("<b>", 0.001)])._repr_html_()
    assert "With 95% confidence" in page
    assert "<td>&lt;b&gt;</td>" in page


@pytest.mark.parametrize(
    ("change", "hint"),
    [
        ({"question": "Spam? {body}"}, "body"),
        ({"question": "Spam?"}, "names no column"),
        ({"question": None}, "pass question="),
        ({"task_column": "secret"}, "task_column="),
        ({"tasks": ["a"], "question": "{a} {b}"}, "Pass a table"),
        ({"tasks": "no-such-file.csv"}, "Cannot read"),
    ],
)
def test_a_bad_description_is_refused_before_anything_is_bought(models, change, hint):
    with pytest.raises(InputError, match=hint):
        labelsure.label(**{"tasks": ROWS} | models | change)
    assert not models.calls


@pytest.mark.parametrize(
    ("keys", "hint"), [({}, "give either price"), ({"prize": 1}, "prize"), ({"api_key": "sk"}, "api_key_env")]
)
def test_an_llms_keys_are_checked_at_once(keys, hint):
    with pytest.raises(InputError, match=hint):
        LLM("vendor/model", model="m", base_url="http://127.0.0.1:1/v1", **keys)
