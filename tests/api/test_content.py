"""What reaches the policy to learn from."""

import hashlib
import json
import uuid
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest

from labelsure import Campaign, InputError, Worker, label
from labelsure.live.campaign import LiveCampaign
from tests.api.texts import LABELS, Watcher
from tests.live.jobs import Job, labelsure, read_rows, write_rows

TEXTS = ["win a prize", "see you at lunch", "claim your cash"]
VECTORS = [[1, 0], [0, 2], [3, 3]]
EXPERT = Worker("lead", price=1, answer=lambda tasks: ["ham"] * len(tasks))


def seen(tasks, **arguments):
    policy = Watcher()
    assert label(tasks, labels=LABELS, expert=EXPERT, policy=policy, **arguments).assured
    return policy.content


def seen_by_commands(folder):
    with LiveCampaign.start(folder) as campaign, campaign.writing() as change:
        return change.engine.view().content


@pytest.mark.parametrize(
    "texts",
    [
        TEXTS,
        ["恭喜您中奖了", "明天3点见", "好的"],
        ["ขอบคุณมาก", "พรุ่งนี้เจอกัน", "ฟรี100บาทวันนี้"],
        ["会議は3時からです", "ありがとう", "今すぐ登録"],
        ["कल मिलते हैं", "धन्यवाद", "इनाम जीतें"],
        ["نراك غدا", "شكرا", "اربح 100 الآن"],
        ["S21 5G 128GB", "RTX4090 24GB GDDR6X", "USB-C 65W 2m"],
        ["apple", "tiger", "pear"],
        ["win big at https://a.example/1.html", "see https://b.example/2.html now", "read www.c.example today"],
        [f"{text}. " * 500 for text in TEXTS],
    ],
)
def test_tasks_that_are_prose_are_read(texts):
    content = seen(texts)
    assert (content.texts, content.vectors) == (texts, None)


@pytest.mark.parametrize(
    "make",
    [
        int,
        str,
        float,
        "t{:04}".format,
        "spam_{}".format,
        "message number {}".format,
        "任务{:03}".format,
        lambda i: f"{['cat', 'dog'][i % 2]} {i}",
        lambda i: str(uuid.UUID(int=i * 7**40)),
        lambda i: hashlib.md5(bytes([i])).hexdigest(),
        lambda i: f"My Photos/{['black cat', 'old dog'][i % 2]}/at home {i}.JPG",
        lambda i: Path("data", ["cat", "dog"][i % 2], "x" * (i + 1)),
        lambda i: f"图片/{'猫狗'[i % 2]}/{i}.png",
        lambda i: f"https://example.org/{['cats', 'dogs'][i % 2]}/{'x' * i}",
        lambda i: f"2026-01-04 10:{i:02}",
        lambda i: ("doc", i),
    ],
)
def test_ids_are_never_read(make):
    ids = list(map(make, range(40)))
    assert seen(ids) is None
    assert seen([{"ref": str(each)} for each in ids], question="Spam? {ref}") is None


def test_a_table_gives_its_shown_prose_alone():
    rows = {"id": ["first one", "second one", "third one"], "title": ["Hello", None, "Dear sir"], "text": TEXTS}
    rows |= {"ref": ["a1", "a2", "a3"], "hidden": ["is spam", "is ham", "is spam"]}
    rows["photo"] = [f"https://example.org/{text}" for text in TEXTS]
    content = seen(pl.DataFrame(rows), question="{id} {ref} {title} {text}", image="photo")
    assert content.texts == ["Hello\nwin a prize", "see you at lunch", "Dear sir\nclaim your cash"]


def test_the_labels_words_come_with_the_text():
    labels = {"ham": "", "card_not-working": "it is declined", "SciTech": "", "猫": "", "class_3": "", "B": "a bill"}
    labels |= {7: "", -1.5: "", True: ""}
    policy = Watcher()
    label(TEXTS, labels=labels, expert=EXPERT, policy=policy)
    assert policy.content.label_texts == [
        "ham",
        "card not working. it is declined",
        "Sci Tech",
        "猫",
        "",
        "a bill",
        "",
        "",
        "",
    ]
    assert policy.content.label_vectors is None


def test_false_turns_off_the_text_and_its_model_but_not_vectors():
    assert seen(TEXTS, texts=False) is None
    assert seen(TEXTS, texts=False, embeddings="some/model") is None
    content = seen(TEXTS, texts=False, embeddings=VECTORS)
    assert (content.texts, content.vectors.tolist()) == (None, VECTORS)


@pytest.mark.parametrize(
    "form", [list, tuple, iter, np.array, pd.Series, pl.Series, lambda texts: dict(reversed(list(enumerate(texts))))]
)
def test_texts_come_in_any_form(form):
    assert seen(range(3), texts=form(TEXTS)).texts == TEXTS


@pytest.mark.parametrize("missing", [None, np.nan, pd.NA])
def test_a_missing_text_is_empty(missing):
    assert seen(range(3), texts=pd.Series(["None", missing, 7], dtype=object)).texts == ["None", "", "7"]


def test_texts_that_are_all_missing_give_a_warning():
    with pytest.warns(UserWarning, match="empty"):
        assert seen(range(2), texts=[None, " "]) is None


@pytest.mark.parametrize(
    "form", [list, np.array, pd.Series, pl.Series, pd.DataFrame, lambda vectors: dict(enumerate(vectors))]
)
def test_vectors_come_in_any_form(form):
    vectors = seen(range(3), embeddings=form(VECTORS)).vectors
    assert (vectors.tolist(), vectors.dtype, vectors.flags.writeable) == (VECTORS, np.float32, False)


@pytest.mark.parametrize("form", [pd.DataFrame, pl.DataFrame, pl.LazyFrame, list])
def test_columns_can_be_named(form):
    rows = [
        {"n": i, "body": text, "vector": vector} for i, (text, vector) in enumerate(zip(TEXTS, VECTORS, strict=True))
    ]
    content = seen(form(rows), question="{n}", texts="body", embeddings="vector")
    assert (content.texts, content.vectors.tolist()) == (TEXTS, VECTORS)


def test_a_merged_row_takes_the_content_of_the_first():
    content = seen([5, 6, 5, 7], texts=["a", "b", "c", "d"], embeddings=[[0], [1], [2], [3]])
    assert (content.texts, content.vectors.tolist()) == (["a", "b", "d"], [[0], [1], [3]])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"texts": TEXTS[:2]}, "2 texts for 3 tasks"),
        ({"texts": "body"}, "no column"),
        ({"texts": set(TEXTS)}, "no order"),
        ({"texts": {0: "a", 1: "b"}}, "nothing for the task 2"),
        ({"texts": 5}, "must be a list"),
        ({"embeddings": VECTORS[:2]}, "2 vectors for 3 tasks"),
        ({"embeddings": [1, 2, 3]}, r"shape \(3,\)"),
        ({"embeddings": [[1], [2, 3], [4]]}, "all of one length"),
        ({"embeddings": [[1], None, [4]]}, "none missing"),
        ({"embeddings": TEXTS}, "list of numbers"),
        ({"embeddings": [[1], [np.nan], [4]]}, "in vector 1"),
        ({"embeddings": [[1], [2], [1e300]]}, "in vector 2"),
        ({"embeddings": "absent.npy"}, "Cannot read absent.npy"),
        ({"embeddings": Path("absent/model")}, "no model's folder"),
        ({"embeddings": "some/model"}, "only ids"),
        ({"embeddings": "vectors", "texts": TEXTS}, "nor a model's name"),
    ],
)
def test_bad_content_is_refused_before_the_job_begins(arguments, message, tmp_path):
    with pytest.raises(InputError, match=message):
        seen(range(3), folder=tmp_path, **arguments)
    assert seen(range(4), folder=tmp_path) is None


def test_a_folder_keeps_content_for_the_commands_whatever_the_order(tmp_path):
    job = {"labels": LABELS, "expert": Worker("lead", price=1, slow=True), "folder": tmp_path}
    Campaign(["t1", "t2", "t1", "t3"], texts=["a", "b", "a", "c"], embeddings=[[1], [2], [1], [3]], **job).close()
    content = seen_by_commands(tmp_path)
    assert (content.texts, content.vectors.tolist()) == (["a", "b", "c"], [[1], [2], [3]])

    Campaign(["t1", "t2", "t1", "t3"], **job).close()
    assert seen_by_commands(tmp_path) is None

    job["folder"] = tmp_path / "reordered"
    Campaign(["t1", "t2", "t3"], **job).close()
    Campaign(["t3", "t1", "t2"], texts=["c\ud83d", "a", "b"], embeddings=[[3], [1], [2]], **job).close()
    content = seen_by_commands(job["folder"])
    assert (content.texts, content.vectors.tolist()) == (["a", "b", "c\ud83d"], [[1], [2], [3]])
    assert labelsure("export", job["folder"], "--certificate", job["folder"] / "kept-texts.json").code == 2


def test_campaign_toml_names_columns_and_files_in_the_order_of_the_tasks_file(tmp_path):
    job = Job(tmp_path, 3)
    assert seen_by_commands(tmp_path) is None
    write_rows(tmp_path / "tasks.csv", read_rows(tmp_path / "tasks.csv")[::-1])
    np.save(tmp_path / "v.npy", [[2], [1], [0]])
    (tmp_path / "t.json").write_text(json.dumps(["two", None, "zero"]))
    job.edit(texts=["text", "Note"], embeddings="v.npy")
    content = seen_by_commands(tmp_path)
    assert (content.texts[2], content.vectors.tolist()) == ("message 2\nprivate", [[0], [1], [2]])
    job.edit(texts="t.json")
    assert seen_by_commands(tmp_path).texts == ["zero", "", "two"]


class Bomb:
    def __reduce__(self):
        return pytest.fail, ("unpickled",)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"embeddings": "pickled.npy"}, "not an array of numbers"),
        ({"embeddings": "empty.npy"}, "not an array of numbers"),
        ({"embeddings": "short.npy"}, "2 vectors for 3 tasks"),
        ({"texts": "body"}, "texts names 'body'"),
        ({"texts": "absent.json"}, "Cannot read the texts"),
        ({"texts": "short.json"}, "a list of 3 texts"),
    ],
)
def test_run_refuses_bad_content(settings, message, tmp_path):
    np.save(tmp_path / "pickled.npy", np.array([Bomb()] * 3))
    np.save(tmp_path / "short.npy", VECTORS[:2])
    (tmp_path / "empty.npy").touch()
    (tmp_path / "short.json").write_text('["one"]')
    code, text = Job(tmp_path, 3, **settings)("run")
    assert (code, message in text) == (2, True), text
