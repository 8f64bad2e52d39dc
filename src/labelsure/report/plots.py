"""Plots from plain numbers, as SVG to put straight into a page. Safe to call from several threads.

Each takes a `description` for screen readers. Names are drawn as text, never as markup or mathematics.
"""

import io
import re
import threading
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import cycle
from typing import Any, NamedTuple

import matplotlib
import numpy as np
from markupsafe import Markup
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, NullFormatter
from numpy.typing import ArrayLike

from labelsure.report.text import printable

COLOURS = "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#555555"  # after Okabe and Ito
_INK, _GRID = "#39424e", "#e6e9ed"
_STYLE: Any = {
    "svg.fonttype": "none",
    "svg.hashsalt": "labelsure",
    "text.parse_math": False,
    "font.size": 10.5,
    "font.family": "sans-serif",
    "font.sans-serif": ["DejaVu Sans"],
    **dict.fromkeys(["text.color", "axes.labelcolor", "xtick.color", "ytick.color"], _INK),
    **dict.fromkeys(["axes.spines.top", "axes.spines.right", "legend.frameon"], False),
    **dict.fromkeys(["xtick.major.size", "ytick.major.size", "xtick.minor.size", "ytick.minor.size"], 0),
    "axes.edgecolor": "#b8bfc8",
    "axes.axisbelow": True,
    "grid.color": _GRID,
}
_LOCK = threading.Lock()  # matplotlib's settings and fonts are shared by all threads
_NAME_LENGTH, _LEGEND_WIDTH = 22, 64  # in characters

warnings.filterwarnings("ignore", "Glyph .* missing from font")  # the browser draws the text, in its own fonts


class Scale(NamedTuple):
    title: str
    percent: bool = False
    log: bool = False


class Points(NamedTuple):
    """`low` and `high` shade a band around a line."""

    name: str
    x: ArrayLike
    y: ArrayLike
    low: ArrayLike | None = None
    high: ArrayLike | None = None


def lines(
    description: str,
    curves: Sequence[Points],
    x: Scale,
    y: Scale,
    *,
    reference: Points | None = None,
    dots: bool = False,
) -> Markup:
    with _axes() as axes:
        for curve, colour in zip(curves, cycle(COLOURS)):
            axes.plot(curve.x, curve.y, "o-" if dots else "-", color=colour, linewidth=1.8, label=_name(curve.name))
            if curve.low is not None and curve.high is not None:
                axes.fill_between(curve.x, curve.low, curve.high, color=colour, alpha=0.15, linewidth=0)
        if not y.log:
            axes.update_datalim([(0, 0)], updatex=False)
        return _finish(axes, description, x, y, reference)


def scatter(
    description: str, groups: Sequence[Points], x: Scale, y: Scale, *, reference: Points | None = None
) -> Markup:
    with _axes() as axes:
        for group, colour in zip(groups, cycle(COLOURS)):
            axes.plot(group.x, group.y, "o", color=colour, alpha=0.6, ms=4.5, mew=0, label=_name(group.name))
        return _finish(axes, description, x, y, reference)


def strips(description: str, rows: Mapping[str, ArrayLike], x: Scale, *, limits: Sequence[float] = ()) -> Markup:
    """A row of dots for each name, and a mark at that row's limit."""
    with _axes() as axes:
        for row, (values, colour) in enumerate(zip(rows.values(), cycle(COLOURS))):
            heights = row + np.linspace(-0.25, 0.25, np.size(values) + 2)[1:-1]
            axes.plot(values, heights, "o", color=colour, alpha=0.7, ms=6, mew=0)
        if limits:
            places = np.arange(len(limits))
            axes.vlines(limits, places - 0.4, places + 0.4, _INK, "dashed", label="limit", linewidth=1.2)
        _name_rows(axes, list(rows))
        return _finish(axes, description, x)


def bars(description: str, names: Sequence[str], parts: Mapping[str, ArrayLike], x: Scale) -> Markup:
    """A bar for each name, stacked from the parts."""
    with _axes() as axes:
        left = np.zeros(len(names))
        for (part, widths), colour in zip(parts.items(), cycle(COLOURS)):
            axes.barh(range(len(names)), widths, 0.65, left, color=colour, label=_name(part))
            left = left + np.asarray(widths)
        _name_rows(axes, names)
        return _finish(axes, description, x)


@contextmanager
def _axes() -> Iterator[Axes]:
    with _LOCK, matplotlib.rc_context(_STYLE):
        yield Figure((5.2, 3.3), layout="constrained").add_subplot()


def _name_rows(axes: Axes, names: Sequence[str]) -> None:
    axes.set_yticks(range(len(names)), [_name(name) for name in names])
    margin = max(0.6, (4 - len(names)) / 2)
    axes.set_ylim(len(names) - 1 + margin, -margin)


def _finish(axes: Axes, description: str, x: Scale, y: Scale | None = None, reference: Points | None = None) -> Markup:
    if reference is not None:
        axes.plot(reference.x, reference.y, "--", color=_INK, linewidth=1.1, label=_name(reference.name))
    for axis, scale, set_scale in (axes.xaxis, x, axes.set_xscale), (axes.yaxis, y, axes.set_yscale):
        if scale is not None:
            set_scale("log" if scale.log else "linear")
            _mark(axis, scale)
    if y is None and not x.log:
        axes.update_datalim([(0, 0)])
        axes.autoscale_view(scaley=False)
    handles, names = axes.get_legend_handles_labels()
    if names:
        columns = _LEGEND_WIDTH // (max(map(len, names)) + 4)  # a mark and its gaps are about 4 characters wide
        axes.figure.legend(
            handles, names, loc="outside upper center", ncols=columns, handlelength=1.4, columnspacing=1.2
        )
    file = io.StringIO()
    axes.figure.savefig(file, format="svg", metadata=dict.fromkeys(["Creator", "Date", "Format", "Type"]))  # type: ignore[union-attr]
    # Every plot numbers its groups alike, and a page's ids must differ.
    svg = re.sub(r'<g id="[^"]*"', "<g", file.getvalue().partition("<svg")[2])
    return Markup('<svg role="img" aria-label="{}"').format(description) + Markup(svg)


def _mark(axis: Axis, scale: Scale) -> None:
    axis.set_label_text(scale.title)
    axis.grid(True)
    if not scale.log:
        axis.set_major_locator(MaxNLocator(5, steps=[1, 2, 2.5, 5, 10]))
    axis.set_major_formatter(lambda value, _: f"{value * 100:g}%" if scale.percent else _short(value))
    axis.set_minor_formatter(NullFormatter())


def _short(value: float) -> str:
    for size, suffix in (1e9, "G"), (1e6, "M"), (1e3, "k"):
        if abs(value) >= size:
            return f"{value / size:g}{suffix}"
    return f"{round(value, 12):g}"


def _name(name: str) -> str:
    name = printable(name)
    # A leading underscore would hide a legend's entry.
    return "\u200b" * name.startswith("_") + (name if len(name) <= _NAME_LENGTH else f"{name[: _NAME_LENGTH - 1]}…")
