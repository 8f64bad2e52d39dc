"""Lists and objects within a cell. A table holds them as JSON."""

import ast
import json
import warnings
from typing import Any


class Number(str):
    """A number in JSON, kept as it was written."""

    __slots__ = ()


DECODER = json.JSONDecoder(parse_int=Number, parse_float=Number, parse_constant=lambda _: None, strict=False)


def as_cell(value: Any) -> str | None:
    return value if value is None or isinstance(value, str) else _json(value)


def _json(value: Any) -> str:
    if hasattr(value, "tolist"):  # NumPy's arrays and numbers
        value = value.tolist()
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_json(str(key))}: {_json(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(_json, value)) + "]"
    return value if isinstance(value, Number) else json.dumps(value, ensure_ascii=False, default=str)


def parsed(text: str | None) -> Any:
    """The list or object in a cell, as JSON or as Python prints it. Any other cell comes back as it is."""
    if not text or text.lstrip()[:1] not in ("[", "{"):
        return text
    for parse in DECODER.decode, _literal:
        try:
            return parse(text)
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            continue
    return text


def _literal(text: str) -> Any:
    with warnings.catch_warnings(action="ignore"):
        # NumPy prints a list without commas, and Python would join its texts.
        value = ast.literal_eval(text.strip().replace("' '", "', '"))
    return list(value) if isinstance(value, set) else value
