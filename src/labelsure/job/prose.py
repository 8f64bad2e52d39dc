"""Telling text from ids. An id says nothing about its task, though it may give away how a file was sorted."""

import random
import re
from collections.abc import Sequence
from itertools import filterfalse

_SAMPLE = 500  # values of a column
_START = 300  # characters of a value

_URL = re.compile(r"\b(?:[a-z][a-z0-9]*://|www\.|data:\w+/)[!-~]*", re.IGNORECASE)
_FILE = re.compile(r"\.(?!com$|org$|net$)[a-z][a-z0-9]{1,3}$", re.IGNORECASE)
# In Thai, Lao, Tibetan, Burmese, Khmer, Japanese and Chinese, which have no spaces, two characters count as a word.
_UNSPACED = re.compile(r"[\u0e00-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff]{1,2}")
_CODE = re.compile(r"[\d_/\\]|\w[-.:@|]\w")
_JOINT = re.compile(r"[_./-]+|(?<=[a-z])(?=[A-Z])")  # between the words of a name
_LETTER = re.compile(r"[a-zA-Z]|[^\0-\x7f]")


def is_prose(values: Sequence[object]) -> bool:
    """Whether many of the values are words, and not the same words round a number.

    >>> is_prose(["see you at 5", "win a prize"]), is_prose(["明天见", "恭喜您中奖了"])
    (True, True)
    >>> is_prose(["t0001", "t0002"]), is_prose(["row number 1", "row number 2"]), is_prose(["my cat.jpg", "a dog.jpg"])
    (False, False, False)
    """
    filled = list(filter(None, values))
    sample = random.Random(0).sample(filled, min(len(filled), _SAMPLE))
    worded = [words for value in sample if (words := _words(str(value).strip()))]
    return 3 * len(worded) > len(sample) and len(set(worded)) > 1


def label_text(label: object, description: str = "") -> str:
    """What a label says of its class. A number, a truth value or a code says nothing.

    >>> label_text("card_not_working"), label_text("lateFee", "paid too late"), label_text("class_3")
    ('card not working', 'late Fee. paid too late', '')
    """
    name = _JOINT.sub(" ", str(label)).strip()
    is_code = not _words(name) or name.casefold() in ("true", "false") or (len(name) == 1 and name.isascii())
    return ". ".join(filter(None, ["" if is_code else name, description]))


def _words(text: str) -> tuple[str, ...]:
    """None of them, if the text is an id."""
    text = _URL.sub(" ", text if len(text) <= 2 * _START else f"{text[:_START]} {text[-_START:]} .")
    if _FILE.search(text):
        return ()
    tokens = _UNSPACED.sub(r" \g<0> ", text).split()
    words = tuple(filter(_LETTER.search, filterfalse(_CODE.search, tokens)))
    codes = tuple(filter(_CODE.search, tokens))
    if len(terms := tuple(filter(_LETTER.search, codes))) > 2:  # as in a log, or a product's name
        return words + terms
    return words if len(words) > min(len(codes), 2) else ()
