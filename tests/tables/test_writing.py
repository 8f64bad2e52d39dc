"""What is written reads back, and never as a formula."""

import csv

import openpyxl
import polars as pl
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from labelsure import InputError
from labelsure.codes import SKIPPED
from labelsure.job.labels import Labels, spelling
from labelsure.tables import SKIP, ReadOptions, read_answers, read_batch, write_batch, write_table

FORMULAS = ["=1+1", "+A1", "-A1", "@SUM(A1)", "\t=1", " =1", "'=1"]
PIECES = [*FORMULAS, *",;|\t\n\r\"' {[", "007", "1.0", "1e3", "1234567890123456789", "null", "<b>", "_x000D_", "task"]
TEXTS = st.lists(st.sampled_from(PIECES) | st.text(st.characters(codec="utf-8"), max_size=4), min_size=1, max_size=4)
IDS = TEXTS.map("".join).filter(lambda text: spelling(text) and text.strip("\x00\ufeff"))
NAMES = ["a.csv", "a.tsv", "a.csv.gz", "a.jsonl", "a.json", "a.parquet", "a.xlsx", "people.csv", "people.tsv"]


@pytest.mark.parametrize("name", NAMES)
@settings(max_examples=25, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(
    st.lists(IDS, min_size=1, max_size=5, unique=True),
    st.lists(IDS, min_size=1, max_size=3, unique=True),
    st.lists(IDS.map(str.strip), min_size=1, max_size=3, unique_by=spelling),
)
def test_random_ids_and_labels_survive_every_format(tmp_path, name, tasks, workers, labels):
    rows = [
        (task, worker, labels[(i + j) % len(labels)])
        for i, task in enumerate(tasks)
        for j, worker in enumerate(workers)
    ]
    frame = pl.DataFrame(rows, ["task", "worker", "label"], orient="row")
    write_table(frame, tmp_path / name, for_people=name.startswith("people"))
    options = ReadOptions(labels=[*dict.fromkeys(labels), "unused"])
    assert sorted(read_answers(tmp_path / name, options).frame.drop("confidence").rows()) == sorted(rows)


def csv_rows(path):
    with path.open(newline="", encoding="utf-8-sig") as file:
        return list(csv.reader(file))


def test_csv_is_exact_for_programs_and_guarded_for_people(tmp_path):
    frame, path = pl.DataFrame({"=name": [*FORMULAS, "-1"]}), tmp_path / "a.csv"
    write_table(frame, path)
    assert csv_rows(path) == [[text] for text in ["=name", *FORMULAS, "-1"]]
    write_table(frame, path, for_people=True)
    assert csv_rows(path) == [[f"'{text}"] for text in ["=name", *FORMULAS]] + [["-1"]]


def test_a_workbook_holds_text_as_text(tmp_path):
    write_table(pl.DataFrame({"=name": [*FORMULAS, "007", "{=A1}", "https://example.com"]}), tmp_path / "a.xlsx")
    cells = openpyxl.load_workbook(tmp_path / "a.xlsx").active["A"]
    assert {(cell.data_type, cell.hyperlink) for cell in cells} == {("s", None)}


@pytest.mark.parametrize(
    ("name", "message"), [("a.doc", "which format"), ("none/a.csv", "Cannot write"), ("a.xlsx", "Use .csv")]
)
def test_a_failed_write_leaves_nothing(tmp_path, name, message):
    with pytest.raises(InputError, match=message):
        write_table(pl.DataFrame({"text": ["x" * 40_000]}), tmp_path / name)
    assert not list(tmp_path.iterdir())


LABELS = Labels(["01", "=yes", "no"])
SHOWN = pl.DataFrame({"task": ["007", "1234567890123456789", "=1+1", "x", "y"], "Label": list("abcde")})


KEYS = [f"k{number}-abc" for number in range(10, 15)]


def answered(source, labels=LABELS):
    rows = read_batch(source, labels, KEYS.__contains__)
    return [(row.line, KEYS.index(row.key), row.label) for row in rows if row.label is not None]


def test_a_batch_survives_a_spreadsheet(saved):
    text = (
        f"Notes;request;task;task Label;label;;\r\n;{KEYS[4]};y;e;;;\r\n;{KEYS[3].upper()};x;d;Skip;;\r\n"
        f"hm;{KEYS[2]};2;c;'=yes;;ask Bo\r\n;{KEYS[1]};1,23457E+18;b;No ;;\r\n;{KEYS[0]};7;a;1;;\r\n;;;;;;\r\n"
    )
    assert answered(saved(text)) == [(3, 3, SKIPPED), (4, 2, 1), (5, 1, 2), (6, 0, 0)]


def test_every_bad_row_of_a_batch_is_named(saved):
    text = f"request,label\n{KEYS[0]},no\n{KEYS[0]},01\n{KEYS[1]},maybe\n{KEYS[2].replace('12', '19')},no\n,no\n"
    with pytest.raises(InputError, match=r"(?s)4 bad rows.*line 3: line 2.*line 4: 'maybe'.*line 5.*line 6"):
        answered(saved(text))


def test_a_workbook_batch_offers_a_long_list_of_labels(tmp_path):
    labels, path = Labels(f"class, number {i}" for i in range(1000)), tmp_path / "batch.xlsx"
    write_batch(path, KEYS, SHOWN, labels)
    book = openpyxl.load_workbook(path)
    (rule,) = book.active.data_validations.dataValidation
    assert (str(rule.sqref), rule.formula1) == ("D2:D6", "choices!$A$1:$A$1001")
    assert [cell.value for cell in book["choices"]["A"]] == [*labels.names, SKIP]
    book.active["D3"], book.active["D6"], book.active["G2"] = labels.names[999], SKIP, "a note"
    book.save(path)
    assert answered(path, labels) == [(3, 1, 999), (6, 4, SKIPPED)]
