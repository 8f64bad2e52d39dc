"""Users' text, made fit to show."""

import re


def printable(text: str) -> str:
    """Without control characters, which a terminal would obey and SVG cannot hold."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", text)
