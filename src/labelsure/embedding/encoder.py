"""Running a model with ONNX Runtime."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy as np
from tokenizers import Tokenizer, Truncation

from labelsure.arrays import Flags
from labelsure.embedding.model import Model
from labelsure.errors import InputError
from labelsure.job.content import Vectors

# Unless this is set before it is imported, ONNX Runtime reports its use to its makers.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
import onnxruntime

_CHARACTERS_A_TOKEN = 20  # at most, so the rest of a long text need not be split
_TOKENS_AT_ONCE = 1024


class Encoder:
    def __init__(self, model: Model) -> None:
        self._model = model
        options = onnxruntime.SessionOptions()
        options.log_severity_level = 4  # its errors are raised
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")  # which stalls a busy machine
        with self._explaining():
            tokenizer = Tokenizer.from_file(str(model.tokenizer))
            self._tokenizer = tokenizer.compile()
            self._session = onnxruntime.InferenceSession(model.graph, options, providers=["CPUExecutionProvider"])
        self._pad = tokenizer.padding.pad_id if tokenizer.padding else 0
        outputs = [output.name for output in self._session.get_outputs()]
        self._output = "sentence_embedding" if "sentence_embedding" in outputs else outputs[0]

    def encode(self, texts: Sequence[str]) -> Vectors:
        """Texts of like length go together, so that little work is spent on padding."""
        end = _CHARACTERS_A_TOKEN * self._model.max_tokens
        inputs = [(self._model.prefix + text[:end]).encode(errors="replace").decode() for text in texts]
        with self._explaining():
            encodings = self._tokenizer.encode_batch(
                inputs, padding=None, truncation=Truncation(self._model.max_tokens)
            )
            tokens = [encoding.ids or [self._pad] for encoding in encodings]
            order = sorted(range(len(tokens)), key=lambda text: -len(tokens[text]))
            parts, start = [], 0
            while start < len(order):
                size = _TOKENS_AT_ONCE // len(tokens[order[start]])
                parts.append(self._run([tokens[text] for text in order[start : start + size]]))
                start += size
        vectors = np.nan_to_num(np.concatenate(parts, dtype=np.float32)[np.argsort(order)])
        return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-12))

    def _run(self, tokens: Sequence[Sequence[int]]) -> Vectors:
        """The longest text comes first."""
        positions = np.tile(np.arange(len(tokens[0])), (len(tokens), 1))
        mask = positions < np.array(list(map(len, tokens)))[:, None]
        ids = np.full(mask.shape, self._pad)
        ids[mask] = np.concatenate(tokens)
        known = {"input_ids": ids, "attention_mask": mask, "token_type_ids": 0 * ids, "position_ids": positions}
        wanted = [each.name for each in self._session.get_inputs() if each.name in known]
        [states] = self._session.run([self._output], {name: known[name].astype(np.int64) for name in wanted})
        return states if states.ndim == 2 else _pool(states, mask, self._model.pooling)

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # neither library has a base class of errors
            raise InputError(
                f"Cannot run the model {self._model.graph}: {error} Get it again, or name a text embedding model."
            ) from error


def _pool(states: Vectors, mask: Flags, pooling: str) -> Vectors:
    match pooling:
        case "cls":
            return states[:, 0]
        case "lasttoken":
            return np.asarray(states[np.arange(len(states)), mask.sum(1) - 1])
        case "max":
            return np.asarray(states.max(1, where=mask[..., None], initial=-np.inf))
    return np.asarray(states.mean(1, np.float32, where=mask[..., None]))
