"""Finding the column that campaign.toml names."""

import unicodedata

import polars as pl

from labelsure.tables.headers import plain


def find_column(frame: pl.DataFrame, name: str) -> pl.Series | None:
    """The column of that very name, or else the only one whose header differs in letter case or punctuation."""
    alike = [name] if name in frame.columns else [header for header in frame.columns if _key(header) == _key(name)]
    return frame[alike[0]] if len(alike) == 1 else None


def _key(name: str) -> str:
    return plain(unicodedata.normalize("NFC", name))
