"""A file's bytes as UTF-8. One library call names the encoding, and what contradicts it is refused."""

import re
from collections.abc import Sequence

from labelsure.errors import InputError

UNICODE = "ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"
# One code page for each script. This is enough where every cell that is used is then checked against known values.
_CODE_PAGES = "cp1252", "cp1251", "cp1253", "cp1255", "cp1256", "cp874", "cp932", "cp949", "gb18030", "big5hkscs"
WINDOWS_ENCODINGS = *UNICODE, *_CODE_PAGES
# A few accents are too little to tell these from cp1252, so a file that may be in one of them has to say.
_OTHER_LATIN = "cp1250", "cp1254", "cp1257", "mac-roman"
ANY = *WINDOWS_ENCODINGS, *_OTHER_LATIN


def detect(data: bytes, encodings: Sequence[str]) -> str:
    import chardet

    found = chardet.detect(
        data, max_bytes=len(data) + 1, include_encodings=encodings, no_match_encoding="utf-8", compat_names=False
    )["encoding"]
    return "utf-8" if found in (None, "utf-8-sig") else str(found)  # keep the BOM, which marks our own files


def as_utf8(data: bytes, name: str, encoding: str, *, guessed: bool) -> bytes:
    if encoding == "ascii" and data.isascii():
        return data
    try:
        text = data.decode(encoding)
    except LookupError:
        raise InputError(f"There is no encoding {encoding!r}. Name one such as cp1252 with --encoding.") from None
    except UnicodeError as error:
        raise _not_text(data, name, encoding, getattr(error, "start", 0)) from None
    if not encoding.lower().startswith("utf") and not data.isascii():
        _refuse_utf8(data, name, encoding)
    # A word or two of another script is too little for the library. No Latin word has four accents in a row.
    if guessed and encoding in ("cp1252", *_OTHER_LATIN) and (run := re.search(rb"[\x80-\xff]{4}", data)):
        raise _not_text(data, name, encoding, run.start())
    if guessed and encoding in _OTHER_LATIN and text != (western := data.decode("cp1252", "replace")):
        at = next(i for i, (ours, theirs) in enumerate(zip(text, western, strict=True)) if ours != theirs)
        raise InputError(
            f"{_place(data, name, at)}: this is not UTF-8. It reads {_around(text, at)!r} in {encoding}, but "
            f"{_around(western, at)!r} in cp1252. Save the file as UTF-8, or name the right one with --encoding."
        )
    return text.encode()


def _refuse_utf8(data: bytes, name: str, encoding: str) -> None:
    """A code page takes any bytes, and would garble every letter of UTF-8 that has only a few bad ones."""
    if _is_mostly_utf8(data):
        try:
            data.decode()
        except UnicodeDecodeError as error:
            raise _not_text(data, name, "utf-8", error.start) from None
        raise InputError(f"{name} is in UTF-8, not {encoding}. Leave out --encoding.")


def _is_mostly_utf8(data: bytes) -> bool:
    text = data.decode(errors="replace")
    return len(text) - len(text.encode("ascii", "ignore")) >= 2 * text.count("\ufffd")


def _not_text(data: bytes, name: str, encoding: str, at: int) -> InputError:
    near = data[max(at - 20, 0) : at + 20].decode(encoding, "replace")
    advice = (
        "The rest is UTF-8, so no --encoding can help: type that character again."
        if encoding == "utf-8" and _is_mostly_utf8(data)
        else "Save the file as UTF-8, or name what it is in with --encoding, such as cp1252 for Western Windows."
    )
    return InputError(f"{_place(data, name, at)}: {near!r} is not text in {encoding.upper()}. {advice}")


def _place(data: bytes, name: str, at: int) -> str:
    return f"{name}, line {len(data[: at + 1].splitlines())}"


def _around(text: str, at: int) -> str:
    return text[max(at - 10, 0) : at + 10]
