"""Keep a spreadsheet from running text as a formula, in a way that can be undone."""

import polars as pl

# A CSV file for people starts so, and a spreadsheet's does not: only there is the guard known to be ours.
PEOPLES_START = '\ufeff"'.encode()

_RISKY = r"'*(?:[\t\r]|\s*[=+\-@])"
_NUMBER = r"^[-+]?[0-9]+(\.[0-9]+)?$"


def guarded(text: pl.Expr) -> pl.Expr:
    risky = text.str.contains(f"^{_RISKY}") & ~text.str.contains(_NUMBER)
    return pl.when(risky).then(text.str.replace("^", "'")).otherwise(text)


def unguarded(text: pl.Expr) -> pl.Expr:
    return text.str.replace(f"^'({_RISKY})", "$1")
