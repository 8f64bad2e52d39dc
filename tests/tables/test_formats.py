"""A file as people save it reads like a clean one."""

import gzip
import io
import json
import zipfile

import openpyxl
import pandas as pd
import polars as pl
import pytest

from labelsure import InputError
from labelsure.tables import ReadOptions, limits, read_answers, read_tasks

ROWS = [("7", "bo", "mal"), ("7", "Zoë", "très bien"), ("007", "Zoë", "mal")]
COLUMNS = ["task", "worker", "label"]
CLEAN = "task,worker,label\n7,bo,mal\n7,Zoë,très bien\n007,Zoë,mal\n"
RECORDS = [dict(zip(COLUMNS, row, strict=True)) for row in ROWS]


def rows(source, **options):
    return read_answers(source, ReadOptions(**options)).frame.select(COLUMNS).rows()


def zipped(**files):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return buffer.getvalue()


def workbook(**sheets):
    book = openpyxl.Workbook()
    for title, lines in sheets.items():
        sheet = book.create_sheet(title)
        for line in lines:
            sheet.append(line)
    book.save(buffer := io.BytesIO())
    return buffer.getvalue()


FORMS = {
    "clean": CLEAN,
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "windows": CLEAN.replace("\n", "\r\n").encode("cp1252"),
    "old mac": CLEAN.replace("\n", "\r"),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "utf-16 without a mark": CLEAN.encode("utf-16-le"),
    "titles": 'Task: ratings, "final"\nExported by,me\n\n' + CLEAN,
    "titles as wide as the table": "Ratings;;\n;;\n" + CLEAN.replace(",", ";"),
    "totals": CLEAN + "Total,,3\n",
    "copied from a chat": f"```csv\n{CLEAN}```\n",
    "separator line": "sep=;\n" + CLEAN.replace(",", ";"),
    "group names": "Which,Who,What\n" + CLEAN,
    "empty rows": CLEAN.replace("mal\n", "mal\n\n,,\n  \n"),
    "empty columns": "".join(f",{line},,\n" for line in CLEAN.splitlines()),
    "spaces after commas": CLEAN.replace(",", ", ").replace("très bien", '"très bien"'),
    "index": pd.DataFrame(RECORDS).to_csv(),
    "other headers": CLEAN.replace("task,worker,label", "Item ID,ANNOTATOR ,Answer"),
    "two files joined": CLEAN.replace("007", "\ufefftask,worker,label\n007"),
    "stray quotes": "".join(f'{line},a 5" nail\n' for line in CLEAN.splitlines()),
    "tabs, never quoted": "".join(f'{line}\t"Good" film\n' for line in CLEAN.replace(",", "\t").splitlines()),
    "gzip": gzip.compress(CLEAN.encode()),
    "zip": zipped(answers=CLEAN),
    "json": json.dumps(RECORDS, indent=2),
    "json in a wrapper": json.dumps({"count": 3, "rows": RECORDS}),
    "json from a chat": f"```json\n{json.dumps({'rows': RECORDS})}\n```\n",
    "json lines": "\n".join(map(json.dumps, RECORDS)).replace('"7"', "7"),
    "workbook": workbook(notes=[["Read me"]], answers=[[], [None, "Title"], *([None, *r] for r in [COLUMNS, *ROWS])]),
    "wide": "task,Zoë,bo\n7,très bien,mal\n007,mal,\n",
    "wide with other columns": "id,text,Zoë,bo,gold\n7,Bof,très bien,mal,mal\n007,Nul,mal,NA,mal\n",
}


@pytest.mark.parametrize("form", FORMS)
def test_each_form_gives_the_same_answers(saved, form):
    assert rows(saved(FORMS[form])) == ROWS


@pytest.mark.parametrize("name", ["^a.*$", "*", "^.*$", "^($"])
def test_a_header_is_never_a_pattern(saved, name):
    records = [{"task": "1", name: "x", "a": "y"}, {"task": "2", name: "y", "a": "x"}]
    frame, lines = pd.DataFrame(records), "\n".join(map(json.dumps, records))
    files = (
        saved(frame.to_csv(index=False)),
        saved(lines, "a.jsonl"),
        saved(workbook(a=[[*frame], *frame.values.tolist()]), "a.xlsx"),
    )
    for source in *files, frame, pl.DataFrame(records):
        assert sorted(rows(source)) == [("1", name, "x"), ("1", "a", "y"), ("2", name, "y"), ("2", "a", "x")]
        assert rows(source, worker_column=name, label_column="a") == [("1", "x", "y"), ("2", "y", "x")]
        assert rows(source, wide=True, ignore_columns=[name]) == [("1", "a", "y"), ("2", "a", "x")]
        assert read_tasks(source).rows() == [("1", "x", "y"), ("2", "y", "x")]


@pytest.mark.parametrize(
    "value",
    [
        *[
            "7",
            "-7",
            "-0",
            "1.0",
            "1.10",
            "1.25",
            "0.00000001",
            "1e3",
            "1234567.12345678",
            "12345678901234567890",
            "true",
        ],
        '["x"]',
        r'"\u00e9\"\ud83d\udc4d"',
    ],
)
def test_json_lines_read_as_a_json_list_does(saved, value):
    lines = ['{"task": "a", "worker": "bo", "label": null}', f'{{"label": "x", "worker": "bo", "task": {value}}}']
    assert rows(saved("\n".join(lines))) == rows(saved(f"[{','.join(lines)}]"))


def test_a_key_may_first_come_late_in_json_lines(saved):
    lines = '{"task": 1, "worker": "bo"}\n{"task": 2, "worker": "bo", "label": "x"}\n'
    assert rows(saved(lines)) == [("1", "bo", None), ("2", "bo", "x")]


def test_frames_and_rows():
    frame = pd.DataFrame(RECORDS)
    wide = frame.pivot(index="task", columns="worker", values="label")
    for source in frame, frame.astype("category"), frame.set_index("task"), wide, pl.DataFrame(RECORDS).lazy(), ROWS:
        assert rows(source) == ROWS


def test_gaps_and_mixed_types_in_pandas():
    frame = pd.DataFrame({"task": [1, "a", 2**62], "worker": [1.0, 2.0, 2.0], "label": [1.0, None, 0.0]})
    assert rows(frame) == [("1", "1", "1"), ("a", "2", None), (str(2**62), "2", "0")]


def test_other_encodings_are_named(saved):
    path = saved("task,worker,label\n1,Paweł,źle\n".encode("cp1250"))
    assert rows(path, encoding="cp1250") == [("1", "Paweł", "źle")]
    with pytest.raises(InputError, match=r"line 2.*Paweł.*cp1250.*--encoding"):
        read_answers(path)


@pytest.mark.parametrize(("encoding", "label"), [("cp949", "알파"), ("cp932", "されます")])
def test_one_word_of_another_script_is_never_taken_for_western(saved, encoding, label):
    path = saved("".join(["task,worker,label\n", *(f"{task},ann,{label}\n" for task in range(10))]).encode(encoding))
    assert rows(path, encoding=encoding)[0][2] == label
    with pytest.raises(InputError, match=r"line 2.*--encoding"):
        read_answers(path)


@pytest.mark.parametrize(
    ("encoding", "worker", "label"),
    [
        ("cp1252", "François", "größer"),
        ("cp1251", "Ольга", "нет"),
        ("cp932", "鈴木", "いいえ"),
        ("cp949", "이영희", "아니요"),
    ],
)
def test_windows_encodings_of_other_scripts_are_recognised(saved, encoding, worker, label):
    assert rows(saved(f"task,worker,label\n1,{worker},{label}\n".encode(encoding))) == [("1", worker, label)]


def test_options_name_columns_and_sheets(saved):
    path = saved(
        workbook(may=[["label", "judge", "says"], [1, "a", "x"]], june=[["label", "judge", "says"], [2, "b", 3]])
    )
    options = {"task_column": "label", "worker_column": "Judge", "label_column": "says"}
    assert rows(path, **options, sheet="june") == [("2", "b", "3")]
    with pytest.raises(InputError, match=r"'may' and 'june'.*--sheet"):
        rows(path, **options)


def test_a_mistyped_option_does_not_fall_back_to_a_usual_column(saved):
    with pytest.raises(InputError, match="no 'lable' column"):
        rows(saved(CLEAN), label_column="lable")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("task,worker,label\n", "has no answers"),
        ("task,worker,label\n1,a,x\n,a,y\n ,b,y\n", "lines 3 and 4: the task is blank"),
        ('Title\n\ntask,worker,label\n1,a,"x\ny"\n\n2,,y\n', "line 7: the worker is blank"),
        ("task,worker,label\n1,a,good, really\n", "line 2: there are more cells"),
        ('task,worker,label\n1,a,"x\n2,a,y\n3,a,"z"\n', "line 2: a cell starts with a quote"),
        ("task,worker,label\n1.23457E+18,a,x\n", "rounded by a spreadsheet"),
        (workbook(a=[["Title"], COLUMNS, [1, "a", "x"], [1234567890123456789, "a", "x"]]), "row 4.*rounded by a"),
        ("task,judge,verdict\n1,1,1\n1,2,2\n2,1,2\n", "no 'worker' column.*'judge'.*--worker-column.*--wide"),
        ("task,worker,label,label\n1,a,x,y\n", "could each be the label"),
        ("1,a,x\n2,a,y\n", "no 'task' column"),
        ('{"task": 1, "worker": "a", "label": "x"}\n{"task": 2,', "line 2: this is not valid JSON"),
        ('{"task": 1, "worker": "a", "label": ["x", "y"]}', "several labels"),
        (gzip.compress(CLEAN.encode())[:-12], "cut short"),
        (zipped(a=CLEAN, b=CLEAN), "pass one file"),
        (b"PAR1 and nothing", "damaged"),
        (b"\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR" + bytes(range(256)), "not text"),
        ("task,worker,label\n1,a," + "x" * (limits.MAX_FIELD + 1), "line 2: a cell is over"),
        (
            "task,worker,label\n" + "".join(f"{i // 3},{i % 3},I liked the film {i // 3} a lot\n" for i in range(90)),
            "free text",
        ),
        ("task,worker,label\n" + "".join(f"{i},a,{i}\n" for i in range(31_000)), "31,000 different labels"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_refusals_name_the_cause(saved, content, message):
    with pytest.raises(InputError, match=message):
        read_answers(saved(content))


def test_a_missing_file_and_a_folder(tmp_path):
    for path in tmp_path, tmp_path / "none.csv":
        with pytest.raises(InputError, match="Cannot read"):
            read_answers(path)


@pytest.mark.parametrize("pack", [lambda text: gzip.compress(text.encode()), lambda text: zipped(a=text)])
def test_the_size_limit_is_on_what_is_unpacked(saved, monkeypatch, pack):
    monkeypatch.setattr(limits, "MAX_BYTES", 10_000)
    with pytest.raises(InputError, match="unpacked"):
        read_answers(saved(pack(CLEAN * 1000)))
