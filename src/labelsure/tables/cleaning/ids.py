"""Which cells cannot be ids."""

import math
from decimal import Decimal

import polars as pl

from labelsure.tables.table import Table, cell

_FORMULA_ERRORS = ["#N/A", "#REF!", "#VALUE!", "#DIV/0!", "#NAME?", "#NUM!"]
# 1.23457E+18, 1.2345678901234568e18, 1e+18 and 1234567890123456768.0, but not a hash such as 1e18 or 12e45678.
_FLOAT = r"^-?(\d[.,]\d+[eE]\+?(0?[6-9]|[1-9]\d)|\d[eE]\+(1[1-9]|[2-9]\d)|\d{16,}[.,]0+)$"
_LONG = r"^(\d{16,40}|\d{1,3}([,. ]\d{3}){5,12})$"
_EXPORT_AGAIN = "Export the ids again, as text"


def check_ids(table: Table, role: str, distinct: pl.Series | None = None) -> None:
    """Check the column that is named after the role. `distinct` saves a pass over all rows."""
    ids = (table.frame[role] if distinct is None else distinct).to_frame(role).select(cell(role))
    for bad, problem in (
        (cell(role) == "", f"the {role} is blank. Fill it in, or delete the row."),
        (cell(role).is_in(_FORMULA_ERRORS), f"the {role} is {{}}, a spreadsheet's error. Mend its formula."),
        (
            cell(role).str.contains(_FLOAT),
            f"the {role} id {{}} was rounded by a spreadsheet or a float. {_EXPORT_AGAIN}.",
        ),
    ):
        if ids.select(bad.any()).item():
            table.refuse(bad, problem, role)
    long = ids[role].filter(ids[role].str.contains(_LONG)).str.replace_all(r"\D", "").unique().sort()
    if role not in table.named_roles and _all_rounded(list(map(int, long.head(1000)))):
        problem = f"long {role} ids such as {{}} all end as if a spreadsheet or a float had rounded them."
        advice = f"{_EXPORT_AGAIN}. If they are exact, name their column with --{role}-column."
        table.refuse(cell(role).str.contains(_LONG), f"{problem} {advice}", role)


def _all_rounded(ids: list[int]) -> bool:
    """Whether they all fit one way of rounding, and exact ids would do so less than once in 250 times."""
    extra_digits = [max(len(str(number)) - 15, 0) for number in ids]  # a spreadsheet writes zeros there
    if all(number % 10**extra == 0 for number, extra in zip(ids, extra_digits, strict=True)):
        return sum(extra_digits) * math.log2(10) >= 8
    if sum(max(number.bit_length() - 53, 0) for number in ids) < 8:
        return False
    if all(Decimal(repr(float(number))) == number for number in ids):  # as JavaScript writes them
        return True
    # Exact ids that are made of a time and a counter often end in twelve zero bits.
    return all(float(number) == number for number in ids) and any(number % 2**12 for number in ids)
