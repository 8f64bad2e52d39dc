"""A table of text cells that can find its columns and say where a bad cell is."""

import reprlib
from dataclasses import dataclass, field, replace

import polars as pl

from labelsure.errors import InputError
from labelsure.tables.headers import USUAL, plain
from labelsure.tables.options import ReadOptions

LINE = "\0line"  # the column with each row's place in its source; no header can have this name


def blank(column: pl.Expr) -> pl.Expr:
    return column.is_null() | (column.str.strip_chars() == "")


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listed(values: list[str] | list[int], most: int = 10) -> str:
    shown = [reprlib.repr(value) for value in values[:most]]
    if len(values) > most:
        shown.append(f"{len(values) - most:,} more")
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


@dataclass(frozen=True)
class Table:
    name: str
    frame: pl.DataFrame  # text columns, null where empty, and LINE
    options: ReadOptions
    unit: str = "line"
    notes: list[str] = field(default_factory=list)

    @property
    def columns(self) -> list[str]:
        return [name for name in self.frame.columns if name != LINE]

    def holding(self, frame: pl.DataFrame) -> "Table":
        return replace(self, frame=frame)

    def pick(self, **columns: str | None) -> "Table":
        """Only these columns, under new names. None gives an empty column."""
        empty = pl.repeat(None, len(self.frame), dtype=pl.String, eager=True)
        picked = {new: empty if old is None else self.frame[old] for new, old in columns.items()}
        return self.holding(pl.DataFrame(picked | {LINE: self.frame[LINE]}))

    def named(self, name: str) -> list[str]:
        return [name] if name in self.columns else [column for column in self.columns if plain(column) == plain(name)]

    def find(self, role: str) -> str | None:
        """The column that the options name for a role, or else the one with a usual name."""
        chosen = self.options.column(role)
        taken = {column for other in USUAL if (name := self.options.column(other)) for column in self.named(name)}
        usual = (
            [column for column in self.columns if plain(column) in group.split() and column not in taken]
            for group in USUAL[role]
        )
        found = (chosen and self.named(chosen)) or next(filter(None, usual), [])
        if len(found) > 1:
            raise InputError(
                f"In {self.name}, {listed(found)} could each be the {role}. Pick one with --{role}-column."
            )
        return found[0] if found else None

    def need(self, role: str, hint: str = "") -> str:
        if (column := self.find(role)) is None:
            raise self.lacks(role, hint)
        return column

    def lacks(self, role: str, hint: str = "") -> InputError:
        return InputError(
            f"{self.name} has no {self.options.column(role) or role!r} column (found: {listed(self.columns, 30)}). "
            f"Give its header that name, or name the column with --{role}-column{hint}."
        )

    def refuse(self, rows: pl.Expr | pl.Series, problem: str, value: str | None = None) -> None:
        """Raise if there are such rows. "{}" in the problem stands for the first one's cell in the column `value`."""
        if len(bad := self.frame.filter(rows)):
            lines = bad[LINE].unique().sort().to_list()
            problem = problem.replace("{}", reprlib.repr(bad[value][0])) if value else problem
            raise InputError(f"{self.name}, {self.unit}{'s' if len(lines) > 1 else ''} {listed(lines)}: {problem}")

    def refuse_blank(self, *columns: str) -> None:
        for column in columns:
            self.refuse(blank(pl.col(column)), f"the {column} is blank. Fill it in, or delete the row.")

    def without(self, rows: pl.Expr, noun: str, why: str) -> "Table":
        """Leave out these rows, and count them in a note."""
        kept = self.frame.filter(~rows.fill_null(False))
        if left := len(self.frame) - len(kept):
            self.notes.append(f"{self.name}: left out {count(left, noun)} {why}.")
        return self.holding(kept)
