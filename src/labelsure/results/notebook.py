"""A result as a notebook shows it."""

from collections.abc import Sequence
from html import escape

_MOST_ROWS = 12


def as_html(sentences: Sequence[str], tables: Sequence[tuple[Sequence[str], Sequence[Sequence[str]]]]) -> str:
    """The first sentence is the headline. Each table is its header and its rows."""
    headline, *others = map(escape, sentences)
    parts = [f"<p><strong>{headline}</strong></p>", *(f"<p>{sentence}</p>" for sentence in others)]
    for header, rows in tables:
        more = [[f"and {len(rows) - _MOST_ROWS:,} more"]] * (len(rows) > _MOST_ROWS)
        body = "".join(_row("td", row) for row in [*rows[:_MOST_ROWS], *more])
        parts.append(f"<table><thead>{_row('th', header)}</thead><tbody>{body}</tbody></table>")
    return f"<div>{''.join(parts)}</div>"


def _row(tag: str, cells: Sequence[str]) -> str:
    return "<tr>" + "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in cells) + "</tr>"
