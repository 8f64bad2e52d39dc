"""The usual names of columns, and which row of a sheet holds them."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence

import polars as pl

from labelsure.tables.options import ReadOptions

TOP_ROWS = 40  # the header is among these

# Names as `plain` writes them. A table may have one from each group, and an earlier group wins.
USUAL = {
    "task": ("task", "taskid item itemid exampleid sampleid questionid docid documentid imageid unitid", "id"),
    "worker": (
        "worker",
        "workerid annotator annotatorid rater raterid labeler labeller coder participantid",
        "user userid model",
    ),
    "label": ("label", "answer annotation response choice", "class category prediction sentiment"),
    "confidence": ("confidence", "probability prob"),
    "truth": ("truth truelabel groundtruth gold goldlabel expertlabel",),
    "price": ("price", "cost priceperanswer costperanswer"),
    "request": ("request",),
}
_ROLES = {name: role for role, groups in USUAL.items() for group in groups for name in group.split()}


def plain(name: str) -> str:
    """A column's name without letter case, spaces, punctuation, or a unit in brackets."""
    return re.sub(r"(?<=.)[(\[].*|[\W_]", "", name.casefold()) or name


def find_column(frame: pl.DataFrame, name: str) -> pl.Series | None:
    """The column of that very name, or else the only one whose header differs in letter case or punctuation."""
    found = [name] if name in frame.columns else alike(name, frame.columns)
    return frame[found[0]] if len(found) == 1 else None


def alike(name: str, columns: Iterable[str]) -> list[str]:
    """The columns that have this name, but for letter case, punctuation, and how accents are stored."""
    key = plain(unicodedata.normalize("NFC", literal(name)))
    return [column for column in columns if plain(unicodedata.normalize("NFC", column)) == key]


def may_be_id(name: str) -> bool:
    """A usual name for the tasks, or one that ends in a word such as "id" or "key"."""
    return _ROLES.get(plain(name)) == "task" or ends_in_id(name)


def ends_in_id(name: str) -> bool:
    return bool(re.fullmatch(r"(u|uu|gu)?id|idx|index|key", "".join(words(name)[-1:])))


def words(name: str) -> list[str]:
    """The words and numbers in a column's name, in lower case: "goldLabel_2" has three."""
    return re.findall(r"[^\W\d_]+|\d+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold())


def literal(name: str) -> str:
    """Polars takes "*" and "^...$" for patterns wherever they name a column. With a space added, it does not."""
    return f"{name} " if name == "*" or (name.startswith("^") and name.endswith("$")) else name


def as_written(name: str) -> str:
    return name[:-1] if literal(name[:-1]) == name else name


def unique_names(names: Iterable[str]) -> list[str]:
    """Names for a frame's columns. Repeats are numbered, in brackets so that `plain` still sees them as one."""
    uses: Counter[str] = Counter()
    unique = []
    for name in map(literal, names):
        uses[name] += 1
        unique.append(name if uses[name] == 1 else f"{name} ({uses[name]})")
    return unique


def known_names(options: ReadOptions) -> dict[str, str]:
    """The role of each name that a header may hold, as `plain` writes it."""
    shown = {plain(name): name for name in options.shown_columns}
    return shown | _ROLES | {plain(name): role for role in USUAL if (name := options.column(role))}


def header_row(rows: Sequence[Sequence[str | None]], options: ReadOptions) -> tuple[tuple[int, int], int]:
    """How good the best header among the top rows is (known names, then width), and its index."""
    roles = known_names(options)
    # An index column has no name, so the first cell always counts.
    widths = [1 + sum(bool(cell and cell.strip()) for cell in row[1:]) if any(row) else 0 for row in rows]
    known = [len({roles.get(plain(cell)) for cell in row if cell} - {None}) for row in rows]
    scores = list(zip(known, widths, strict=True))
    # Titles are narrower than the table, so a header comes after the first full row only if it is unmistakable.
    full = widths.index(max(widths)) if max(widths) > 1 else len(rows)
    best = max(scores[: full + 1])
    if not best[0] and max(known) > 1:
        best = max(scores)
    return best, scores.index(best)
