"""A workbook holds control characters as escapes such as _x000D_, which older Excel libraries get wrong."""

import openpyxl
import polars as pl
from openpyxl.utils.escape import unescape

from labelsure.tables import read_answers, write_table

TEXTS = ["a\x01b", "a\x1bb", "a\rb", "a\r\nb", "a\uffffb", "<r>a</r>"]


def answers(tasks):
    return pl.DataFrame({"task": tasks, "worker": "ana", "label": "spam"})


def test_another_program_reads_what_was_written(tmp_path):
    write_table(answers(TEXTS), tmp_path / "a.xlsx")
    _, *cells = openpyxl.load_workbook(tmp_path / "a.xlsx").active["A"]
    assert [unescape(cell.value) for cell in cells] == TEXTS


def test_escapes_are_read_as_their_characters(tmp_path):
    texts = [*TEXTS, "_x000D_"]
    write_table(answers(texts), tmp_path / "a.xlsx")
    assert sorted(read_answers(tmp_path / "a.xlsx").frame["task"]) == sorted(texts)
