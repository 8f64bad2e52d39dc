"""Finding a model's files, and what they say about how to run it."""

import hashlib
import json
import re
from collections.abc import Collection
from pathlib import Path
from typing import Any, NamedTuple

from labelsure.errors import InputError, needs_extra

_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*")
_TOKENIZER = "tokenizer.json"
_LENGTH, _LIMITS = "sentence_bert_config.json", "tokenizer_config.json"
_POOLING, _PROMPTS = "1_Pooling/config.json", "config_sentence_transformers.json"
# A quantized one is twice as quick, but makes a few more errors, and the expert costs more than the wait.
_GRAPHS = [f"{folder}model{kind}.onnx" for kind in ("", "_quantized") for folder in ("onnx/", "")]
_POOLINGS = {"cls": "cls_token", "lasttoken": "lasttoken", "max": "max_tokens"}
_USUAL_TOKENS, _MOST_TOKENS = 256, 512  # time grows faster than length
_VERSION = 1  # raise it whenever the same model and text come to give another vector


class Model(NamedTuple):
    graph: Path
    tokenizer: Path
    pooling: str  # "mean", or one of _POOLINGS
    prefix: str
    max_tokens: int  # the rest of a text is not read

    @property
    def fingerprint(self) -> str:
        """Of all that the vectors depend on, wherever the files lie."""
        digest = hashlib.sha256(repr((_VERSION, *self[2:])).encode())
        for path in (self.tokenizer, *sorted(self.graph.parent.glob(f"{self.graph.name}*"))):
            with path.open("rb") as file:
                digest.update(hashlib.file_digest(file, "sha256").digest())
        return digest.hexdigest()[:24]


def find_model(model: str | Path) -> Model:
    folder = model if isinstance(model, Path) else _fetch(model)
    graph = _graph_among(_files_in(folder), str(model))
    pooling, prompts = _read(folder / _POOLING), _read(folder / _PROMPTS)
    modes = (mode for mode, key in _POOLINGS.items() if pooling.get(f"pooling_mode_{key}"))
    name_to_prompt = {name.casefold(): prompt for name, prompt in (prompts.get("prompts") or {}).items()}
    usual = name_to_prompt.get(str(prompts.get("default_prompt_name")).casefold(), "")
    meant = _read(folder / _LENGTH).get("max_seq_length") or _USUAL_TOKENS
    return Model(
        folder / graph,
        folder / _TOKENIZER,
        pooling.get("pooling_mode") or next(modes, "mean"),
        name_to_prompt.get("classification", usual),
        min(meant, _read(folder / _LIMITS).get("model_max_length") or meant, _MOST_TOKENS),
    )


def _fetch(name: str) -> Path:
    """The model's folder in the Hub's cache. Once it is there, the network is not used."""
    if not _NAME.fullmatch(name):
        raise InputError(
            f"embeddings names {name!r}, which is no .npy file, folder or column of vectors, nor a model's name, "
            "such as Xenova/all-MiniLM-L6-v2."
        )
    with needs_extra("embed"):
        import huggingface_hub as hub

    if isinstance(tokenizer := hub.try_to_load_from_cache(name, _TOKENIZER), str):
        folder = Path(tokenizer).parent
        if any((folder / graph).exists() for graph in _GRAPHS):
            return folder
    try:
        files = hub.list_repo_files(name)
        graph = _graph_among(files, name)
        weights = [file for file in files if file.startswith(graph) and file != graph]
        # The graph comes last, so that a download that was cut short is not taken for whole.
        for file in (_LENGTH, _LIMITS, _POOLING, _PROMPTS, _TOKENIZER, *weights, graph):
            if file in files:
                path = Path(hub.hf_hub_download(name, file))
    except InputError:
        raise
    except Exception as error:  # the Hub's own, or any of its HTTP library's
        raise InputError(
            f"Cannot download the model {name} ({type(error).__name__}). Check its name and the network, "
            "or name a folder that holds it."
        ) from error
    return path.parents[graph.count("/")]


def _files_in(folder: Path) -> list[str]:
    return [name for name in (_TOKENIZER, *_GRAPHS) if (folder / name).is_file()]


def _graph_among(files: Collection[str], model: str) -> str:
    graph = next((graph for graph in _GRAPHS if graph in files), None)
    if graph is None or _TOKENIZER not in files:
        raise InputError(
            f"{model} has no {_TOKENIZER if graph else 'model.onnx or onnx/model.onnx'}. "
            "Name a model that was exported to ONNX, such as Xenova/all-MiniLM-L6-v2, or pass your own vectors."
        )
    return graph


def _read(path: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(path.read_bytes())) if path.exists() else {}
    except (OSError, ValueError, TypeError) as error:
        raise InputError(f"Cannot read the model's {path}: {error}. Get the model again.") from None
