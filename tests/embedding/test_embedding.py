"""Local models. All but one test run a tiny one that is built here."""

import json
import os
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper, numpy_helper

from labelsure import InputError, Worker, label
from labelsure.embedding import embed, encoder
from labelsure.live.storage.ledger.storage import LedgerStorage
from tests.api.texts import LABELS, Watcher
from tests.live.jobs import labelsure

WORDS = ["[PAD]", "[UNK]", "win", "prize", "lunch", "topic"]
TEXTS = ["win prize prize", "lunch", "prize win", "lunch"]
EXPERT = Worker("lead", price=1, answer=lambda tasks: ["ham"] * len(tasks))


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return tmp_path / "cache" / "labelsure"


@pytest.fixture
def model(tmp_path):
    """A token's state is its one-hot vector."""
    folder = tmp_path / "model"
    inputs = [
        helper.make_tensor_value_info(name, TensorProto.INT64, ["n", "t"]) for name in ("input_ids", "attention_mask")
    ]
    output = helper.make_tensor_value_info("last_hidden_state", TensorProto.FLOAT, ["n", "t", len(WORDS)])
    table = numpy_helper.from_array(np.eye(len(WORDS), dtype=np.float32), "table")
    graph = helper.make_graph(
        [helper.make_node("Gather", ["table", "input_ids"], [output.name])], "tiny", inputs, [output], [table]
    )
    (folder / "onnx").mkdir(parents=True)
    onnx.save(
        helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 13)]), folder / "onnx/model.onnx"
    )
    vocabulary = {"type": "WordLevel", "vocab": {word: i for i, word in enumerate(WORDS)}, "unk_token": "[UNK]"}
    write(folder / "tokenizer.json", {"version": "1.0", "model": vocabulary, "pre_tokenizer": {"type": "Whitespace"}})
    return folder


def write(path, value):
    path.parent.mkdir(exist_ok=True)
    path.write_text(json.dumps(value))


def unit(*words):
    counts = np.bincount(list(map(WORDS.index, words)), minlength=len(WORDS))
    return counts / np.linalg.norm(counts)


def test_a_vector_is_the_mean_of_its_own_tokens_in_any_batch(model):
    texts = [*TEXTS, *("win " * (i % 200) + "lunch " * (1 + i // 200) for i in range(600))]
    np.testing.assert_allclose(embed(model, texts), [unit(*text.split()) for text in texts], atol=1e-6)
    assert np.isfinite(embed(model, ["", "\ud83d", "win " * 100_000])).all()


@pytest.mark.parametrize(
    ("file", "settings", "words"),
    [
        ("1_Pooling/config.json", {"pooling_mode_cls_token": True}, ["win"]),
        ("1_Pooling/config.json", {"pooling_mode": "lasttoken"}, ["prize"]),
        ("1_Pooling/config.json", {"pooling_mode_max_tokens": True}, ["win", "prize"]),
        ("sentence_bert_config.json", {"max_seq_length": 2}, ["win", "prize"]),
        ("tokenizer_config.json", {"model_max_length": 1}, ["win"]),
        ("config_sentence_transformers.json", {"prompts": {"Classification": "topic "}}, ["topic", *TEXTS[0].split()]),
        (
            "config_sentence_transformers.json",
            {"prompts": {"a": "topic "}, "default_prompt_name": "a"},
            ["topic", *TEXTS[0].split()],
        ),
    ],
)
def test_the_models_files_say_how_it_is_run_and_a_change_misses_the_cache(model, file, settings, words):
    texts = [TEXTS[0], "lunch " * 9]
    embed(model, texts)
    write(model / file, settings)
    np.testing.assert_allclose(embed(model, texts)[0], unit(*words), atol=1e-6)


def test_only_new_texts_are_run_and_the_cache_holds_no_text(model, cache, monkeypatch, capsys):
    first, given, encode = embed(model, TEXTS), [], encoder.Encoder.encode
    monkeypatch.setattr(encoder.Encoder, "encode", lambda self, texts: given.extend(texts) or encode(self, texts))
    np.testing.assert_array_equal(embed(model, [*TEXTS, "win"], progress=True)[:-1], first)
    assert given == ["win"]
    assert "1/1" in capsys.readouterr().err
    [file] = cache.iterdir()
    assert b"prize" not in file.read_bytes()


def test_a_damaged_cache_is_done_without(model, cache):
    first = embed(model, TEXTS)
    next(cache.iterdir()).write_bytes(b"damaged" * 1000)
    with pytest.warns(UserWarning, match="Delete that file"):
        np.testing.assert_array_equal(embed(model, TEXTS), first)


@pytest.mark.filterwarnings("error")
def test_several_can_fill_one_cache(model):
    texts = [f"win {'lunch ' * (i % 30)}{i}" for i in range(1500)]
    with ThreadPoolExecutor() as pool:
        first, *others = pool.map(embed, [model] * 3, [texts] * 3)
    np.testing.assert_allclose([*others, embed(model, texts)], [first] * 3, atol=1e-6)


@pytest.mark.parametrize(
    ("file", "data", "message"),
    [
        ("onnx/model.onnx", None, "no model.onnx"),
        ("tokenizer.json", None, "no tokenizer.json"),
        ("onnx/model.onnx", "cut short", "Cannot run the model"),
        ("tokenizer.json", "{", "Cannot run the model"),
        ("tokenizer_config.json", "{", "Cannot read the model's"),
    ],
)
def test_a_broken_model_is_refused_unless_the_policy_reads_no_content(model, file, data, message):
    (model / file).write_text(data) if data else (model / file).unlink()
    with pytest.raises(InputError, match=message):
        label(TEXTS, labels=LABELS, expert=EXPERT, embeddings=model, policy=Watcher())
    assert label(TEXTS, labels=LABELS, expert=EXPERT, embeddings=model, policy="majority").cost == 3


def test_a_campaign_embeds_outside_the_ledgers_lock_and_export_needs_no_model(model, tmp_path, monkeypatch):
    steps, writing, encode, policy = [], LedgerStorage.writing, encoder.Encoder.encode, Watcher()
    monkeypatch.setattr(LedgerStorage, "writing", lambda self: steps.append("lock") or writing(self))
    monkeypatch.setattr(encoder.Encoder, "encode", lambda self, texts: steps.append("embed") or encode(self, texts))
    monkeypatch.chdir(tmp_path)
    label(TEXTS, labels=LABELS, expert=EXPERT, embeddings="model", policy=policy, folder="job")
    np.testing.assert_allclose(policy.content.vectors, [unit(*text.split()) for text in TEXTS[:3]], atol=1e-6)
    assert steps[:2] == ["embed", "lock"]
    assert f'embeddings = "{model}"' in (tmp_path / "job/campaign.toml").read_text()
    model.rename("gone")
    assert labelsure("export", "job", "-o", "labels.csv").code == 0


def test_the_labels_words_are_embedded_by_the_same_model(model):
    policy = Watcher()
    label(TEXTS, labels=["ham", "win_prize", 3], expert=EXPERT, embeddings=model, policy=policy)
    np.testing.assert_allclose(policy.content.label_vectors[1:], [unit("win", "prize"), [0] * len(WORDS)], atol=1e-6)


def test_without_the_extra_the_error_names_it(model):
    program = "import sys, pathlib; sys.modules['onnxruntime'] = None; from labelsure.embedding import embed\n"
    program += "embed(pathlib.Path(sys.argv[1]), ['win'])"
    assert ".[embed]" in subprocess.run([sys.executable, "-c", program, model], capture_output=True, text=True).stderr


@pytest.mark.skipif(not os.environ.get("CI"), reason="downloads a model")
def test_a_real_model_knows_like_meanings_and_needs_the_network_once(monkeypatch):
    texts = ["My card was stolen", "A thief took my wallet", "What time is lunch?"]
    theft, wallet, lunch = embed("Xenova/all-MiniLM-L6-v2", texts)
    assert theft @ wallet > 0.4 > 0.2 > theft @ lunch
    monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("used the network"))
    assert embed("Xenova/all-MiniLM-L6-v2", ["When do we eat?"])[0] @ lunch > 0.4
