"""Tasks that are already in memory."""

import numpy as np
import pandas as pd
import polars as pl
import pytest

from labelsure.errors import InputError
from labelsure.tables import ReadOptions, limits, read_answers, read_tasks_to_show

TEXTS = ["one", "two", "three", "four"]
NUMBERS = ["1", "2", "3", "4"]


def as_records(columns):
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


any_kind = pytest.mark.parametrize("make", [pd.DataFrame, pl.DataFrame, pl.LazyFrame, as_records])


def read(source, **options):
    return read_tasks_to_show(source, ReadOptions(**{"shown_columns": ["text"]} | options))


@any_kind
def test_ids_keep_their_type(make):
    tasks = read(make({"id": [7, 5, 2**62, -1], "Text": TEXTS}))
    assert tasks.frame["Text"].to_list() == TEXTS
    assert (tasks.ids.to_list(), tasks.typed_ids.to_list()) == (["7", "5", str(2**62), "-1"], [7, 5, 2**62, -1])
    assert read(make({"id": NUMBERS, "text": TEXTS})).typed_ids.to_list() == NUMBERS


def test_pandas_nullable_integers_are_integers():
    assert read(pd.DataFrame({"id": [4, 3, 2, 1], "text": TEXTS}).convert_dtypes()).typed_ids.to_list() == [4, 3, 2, 1]


class Unprintable:
    def __str__(self):
        raise AssertionError("a column that is not shown was converted")


@any_kind
def test_other_columns_may_hold_anything(make):
    others = {"page": ["x" * (limits.MAX_FIELD + 1)] * 4, "vector": [np.ones(3)] * 4, "image": [Unprintable()] * 4}
    assert read(make({"text": TEXTS} | others)).frame.columns == ["text", "task"]
    with pytest.raises(InputError, match="row 1: a cell is over"):
        read(make({"text": ["x" * (limits.MAX_FIELD + 1)]}))


def test_a_parquet_file_keeps_its_other_columns(tmp_path):
    pl.DataFrame({"text": TEXTS, "gold": "a"}).write_parquet(tmp_path / "tasks.parquet")
    assert "gold" in read(tmp_path / "tasks.parquet").frame.columns


@any_kind
@pytest.mark.parametrize("options", [{"shown_columns": ["txet"]}, {"task_column": "txet"}])
def test_a_missing_column_is_named_beside_all_that_there_are(make, options):
    with pytest.raises(InputError, match=r"no 'txet' column \(found: 'text' and 'source'\)"):
        read(make({"text": TEXTS, "source": TEXTS}), **options)


@pytest.mark.parametrize(
    ("index", "ids"),
    [
        ([9, 3, 5, 0], [9, 3, 5, 0]),
        (pd.RangeIndex(10, 14), [10, 11, 12, 13]),
        (list("dcba"), list("dcba")),
        (pd.Index(list("dcba"), name="sku"), list("dcba")),
        (pd.MultiIndex.from_product([["a", "b"], [1, 2]]), ["('a', 1)", "('a', 2)", "('b', 1)", "('b', 2)"]),
        (pd.date_range("2020-01-01", periods=4), [f"2020-01-0{day}" for day in NUMBERS]),
        (None, NUMBERS),
        ([0, 1, 2, 3], NUMBERS),
        ([0, 1, 0, 1], NUMBERS),
        (["a", None, "b", "c"], NUMBERS),
        ([1, "1", 2, 3], NUMBERS),
    ],
)
def test_an_index_gives_the_ids_if_it_can(index, ids):
    tasks = read(pd.DataFrame({"text": TEXTS}, index))
    assert (tasks.typed_ids.to_list(), tasks.numbered) == (ids, ids is NUMBERS)
    assert tasks.frame["text"].to_list() == TEXTS


def test_a_column_of_ids_comes_before_the_index():
    assert read(pd.DataFrame({"id": list("abcd"), "text": TEXTS}, [9, 3, 5, 0])).ids.to_list() == list("abcd")


@any_kind
@pytest.mark.parametrize("ids", [[1, 2, 3, 3], ["a", "b", None, "c"], ["a", " ", "b", "c"]])
def test_bad_ids_are_refused_only_if_they_were_named(make, ids):
    source = make({"id": ids, "text": TEXTS})
    assert (read(source).ids.to_list(), read(source).numbered) == (NUMBERS, True)
    with pytest.raises(InputError, match=r"more than once|is blank"):
        read(source, task_column="id")


@any_kind
def test_no_row_is_dropped(make):
    texts = ["text", None, "", "```", "Total"]
    assert read(make({"text": texts})).frame["text"].to_list() == [text or "" for text in texts]
    assert len(read(make({"other": texts}), shown_columns=["task"]).frame) == len(texts)


def test_records_may_lack_keys_and_hold_gaps():
    records = [{"text": "one"}, {}, {"text": pd.NA}, {"text": float("nan")}, {"text": ["a", 1]}]
    assert read(records).frame["text"].to_list() == ["one", "", "", "", '["a", 1]']


def test_half_a_character_is_bad_input():
    with pytest.raises(InputError, match=r"half a character.*nice \\ud83d"):
        read([{"text": "nice \ud83d"}])


@pytest.mark.parametrize("empty", [[], pd.DataFrame(), pl.DataFrame({"text": []})])
def test_an_empty_table_is_refused(empty):
    with pytest.raises(InputError, match="has no tasks"):
        read(empty)


@pytest.mark.parametrize("make", [pd.DataFrame, as_records])
@pytest.mark.parametrize("names", [(0, 1), (0.5, ("a", "b")), (True, "*")])
def test_a_column_may_have_any_name(make, names):
    source = make(dict(zip(names, [list("abcd"), TEXTS], strict=True)))
    tasks = read(source, task_column=names[0], shown_columns=names[1:])
    assert (tasks.ids.to_list(), tasks.frame.to_series(1).to_list()) == (list("abcd"), TEXTS)


def test_answers_may_be_records_too():
    answers = read_answers([{"item": 1, "annotator": "ana", "label": "cat"}])
    assert answers.frame.rows() == [("1", "ana", "cat", None)]
