"""Any source as a table. A file's format is told from its content, not its name."""

import gzip
import io
import os
import re
import sys
import zipfile
import zlib
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import IO

import polars as pl

from labelsure.errors import InputError
from labelsure.tables import limits
from labelsure.tables.formats import decoding
from labelsure.tables.formats.delimited import read_delimited
from labelsure.tables.formats.frames import read_frame
from labelsure.tables.formats.json_records import is_json, read_json
from labelsure.tables.formats.workbooks import read_workbook
from labelsure.tables.headers import USUAL
from labelsure.tables.options import ReadOptions, Source
from labelsure.tables.table import Table, listed

_ZIP, _OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


def read_table(source: Source, options: ReadOptions, encodings: Sequence[str] = decoding.ANY) -> Table:
    """A text file is in one of `encodings`, unless the options name its own."""
    if in_memory(source):
        table = read_frame(source, "The table", options)
    else:
        name = "Standard input" if source == "-" else os.fspath(source)
        try:
            table = _parse(_unpacked(_load(source, name), name), name, options, encodings)
        except OSError as error:
            raise InputError(f"Cannot read {name}: {error.strerror or error}. Check the path and the file.") from None
        except (EOFError, zlib.error, zipfile.BadZipFile, pl.exceptions.PolarsError) as error:
            raise InputError(
                f"{name} is damaged or cut short ({str(error).splitlines()[0]}). Export it again."
            ) from None
    table = table.holding(table.frame.drop(column for name in options.ignore_columns for column in table.named(name)))
    too_long = pl.any_horizontal(pl.lit(False), pl.col(pl.String).str.len_bytes() > limits.MAX_FIELD)
    table.refuse(too_long, f"a cell is over {limits.MAX_FIELD:,} bytes. Leave its column out with --ignore-column.")
    return replace(table, named_roles=frozenset(filter(options.column, USUAL)))


def in_memory(source: Source) -> bool:
    return not isinstance(source, str | os.PathLike)


def _load(path: str | os.PathLike[str], name: str) -> bytes:
    if path == "-":
        return _read(sys.stdin.buffer, name)
    limits.check_size(Path(path).expanduser().stat().st_size, name)
    with Path(path).expanduser().open("rb") as file:
        return _read(file, name)


def _read(stream: io.BufferedIOBase | IO[bytes], name: str) -> bytes:
    whole = io.BytesIO()
    while piece := stream.read(2**24):
        whole.write(piece)
        limits.check_size(whole.tell(), name)
    return whole.getvalue()


def _unpacked(data: bytes, name: str) -> bytes:
    if data.startswith(b"\x1f\x8b"):
        data = _read(gzip.GzipFile(fileobj=io.BytesIO(data)), name)
    if not data.startswith(_ZIP):
        return data
    archive = zipfile.ZipFile(io.BytesIO(data))
    limits.check_size(sum(member.file_size for member in archive.infolist()), name)
    files = [path for path in archive.namelist() if not path.endswith("/") and not path.startswith("__MACOSX")]
    if {"[Content_Types].xml", "mimetype"} & set(files):  # a workbook
        return data
    if len(files) != 1 or archive.getinfo(files[0]).flag_bits & 1:  # the flag of a password
        raise InputError(f"{name} is an archive of {listed(files) or 'nothing'}. Unpack it, and pass one file.")
    return archive.read(files[0])


def _parse(data: bytes, name: str, options: ReadOptions, encodings: Sequence[str]) -> Table:
    if data.startswith((_ZIP, _OLD_EXCEL)):
        return read_workbook(data, name, options)
    if data.startswith(b"PAR1"):
        scan = pl.scan_parquet(data)
        limits.check_size(scan.select(pl.len()).collect().item() * len(scan.collect_schema()) * 8, name)
        return read_frame(scan, name, replace(options, shown_columns=()))  # as in any file, all columns are read
    encoding = options.encoding or decoding.detect(data, encodings)
    data = decoding.as_utf8(data, name, encoding, guessed=not options.encoding)
    if re.fullmatch(rb"[\xef\xbb\xbf\s]*", data):
        raise InputError(f"{name} is empty. Export it again.")
    table = (read_json if is_json(data) else read_delimited)(data, name, options)
    if not options.encoding and encoding not in decoding.UNICODE and (word := re.search(rb"\w*[\x80-\xff]+\w*", data)):
        example = listed([word[0].decode()])
        table.note(f"is not UTF-8, and was read as {encoding}. If {example} is misspelt, name its --encoding.")
    return table
