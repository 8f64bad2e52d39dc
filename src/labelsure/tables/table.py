"""A table that can find its columns and say where a bad cell is."""

import reprlib
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import polars as pl

from labelsure.errors import InputError
from labelsure.tables.headers import USUAL, literal, plain
from labelsure.tables.options import ReadOptions

LINE = "\tline"  # the column with each row's place in its source; no header starts with a tab


def cell(column: str) -> pl.Expr:
    """A column's text without outer spaces, and "" where it is empty."""
    return pl.selectors.by_name(column).cast(pl.String).str.strip_chars().fill_null("")


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listed(values: Sequence[object], most: int = 10, *, width: int = 60) -> str:
    short = reprlib.Repr()
    short.maxstring = width
    shown = [short.repr(value) for value in values[:most]]
    if len(values) > most:
        shown.append(f"{len(values) - most:,} more")
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def headers(columns: Sequence[str]) -> str:
    """Whole names, so that one can be pasted after an option."""
    return listed(columns, 60, width=1000)


@dataclass(frozen=True)
class Table:
    name: str
    frame: pl.DataFrame  # LINE, and columns of text (or a typed source's integers or flags), null where empty
    options: ReadOptions
    unit: str = "line"
    decimal: str | None = "."  # the mark, if the format settles it
    notes: list[str] = field(default_factory=list)
    named_roles: frozenset[str] = frozenset()  # the roles whose column the user named; only guesses are checked

    @property
    def columns(self) -> list[str]:
        return [name for name in self.frame.columns if name != LINE]

    def holding(self, frame: pl.DataFrame) -> "Table":
        return replace(self, frame=frame)

    def as_text(self) -> "Table":
        return self.holding(self.frame.with_columns(pl.exclude(LINE).cast(pl.String)))

    def pick(self, **columns: str | None) -> "Table":
        """Only these columns, under new names."""
        picked = (pl.selectors.by_name(old).alias(new) for new, old in columns.items() if old is not None)
        return self.holding(self.frame.select(*picked, LINE))

    def choosing(self, **roles: str | None) -> "Table":
        """Use these columns for these roles. None goes back to the usual names."""
        named: dict[str, Any] = {f"{role}_column": name for role, name in roles.items()}
        return replace(self, options=replace(self.options, **named))

    def assuming(self, **roles: str | None) -> "Table":
        """Like `choosing`, but a column that the user named comes first."""
        return self.choosing(**{role: self.options.column(role) or name for role, name in roles.items()})

    def unless_absent(self, *roles: str) -> "Table":
        """Forget the options for these roles if they were meant for another table."""
        return self.choosing(**{role: None for role in roles if not self.named(self.options.column(role))})

    def named(self, name: str | None) -> list[str]:
        name = name and literal(name)
        if name in self.columns and f"{name} (2)" not in self.columns:
            return [name]
        return [column for column in self.columns if name and plain(column) == plain(name)]

    def usual(self, role: str) -> list[list[str]]:
        """The columns with a usual name for a role and no other role, in groups from the likeliest down."""
        taken = {column for other in USUAL if other != role for column in self.named(self.options.column(other))}
        free = [(column, plain(column)) for column in self.columns if column not in taken]
        return list(filter(None, ([column for column, name in free if name in group.split()] for group in USUAL[role])))

    def find(self, role: str) -> str | None:
        """The column that the options name for a role, or else the one with a usual name."""
        if chosen := self.options.column(role):
            if not (found := self.named(chosen)):
                raise self.lacks(role)
        else:
            found = next(iter(self.usual(role)), [])
        if len(found) > 1:
            raise InputError(
                f"In {self.name}, {headers(found)} could each be the {role}. "
                f"Rename all but one, or pick one with --{role}-column."
            )
        return found[0] if found else None

    def need(self, role: str, hint: str = "") -> str:
        if (column := self.find(role)) is None:
            raise self.lacks(role, hint)
        return column

    def lacks(self, role: str, hint: str = "") -> InputError:
        found = headers(self.columns) or "none"
        return InputError(
            f"{self.name} has no {self.options.column(role) or role!r} column (found: {found}). "
            f"Give a column that header, or name one with --{role}-column{hint}."
            + "".join(f"\n{note}" for note in self.notes)
        )

    def refuse(self, rows: pl.Expr | pl.Series, problem: str, value: str | None = None) -> None:
        """Raise if there are such rows. "{}" in the problem stands for the first one's cell in the column `value`."""
        if len(bad := self.frame.lazy().filter(rows).collect()):
            lines = bad[LINE].unique().sort().to_list()
            problem = problem.replace("{}", listed([bad[value].cast(pl.String)[0] or ""]), 1) if value else problem
            raise InputError(f"{self.name}, {self.unit}{'s' if len(lines) > 1 else ''} {listed(lines)}: {problem}")

    def without(self, rows: pl.Expr, noun: str, why: str) -> "Table":
        """Leave out these rows, and count them in a note."""
        kept = self.frame.filter(~rows)
        if left := len(self.frame) - len(kept):
            self.note(f"left out {count(left, noun)} {why}.")
        return self.holding(kept)

    def note(self, text: str) -> None:
        self.notes.append(f"{self.name}: {text}")
