"""Plots from plain numbers, as SVG to put straight into a page. Safe to call from several threads.

Each takes a `description` for screen readers. Names are drawn as text, never as markup or mathematics.
"""

import io
import re
import threading
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

import matplotlib
import numpy as np
from markupsafe import Markup
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.colors import to_hex, to_rgb
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, NullFormatter
from numpy.typing import ArrayLike

from labelsure.report.text import printable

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
_BACKING = {"facecolor": "white", "edgecolor": "none", "alpha": 0.7, "pad": 0.5}
_LOCK = threading.Lock()  # matplotlib's settings and fonts are shared by all threads
_NAME_LENGTH, _LEGEND_WIDTH = 22, 64  # in characters
_WIDTH, _HEIGHT, _ROW = 5.2, 3.3, 0.24  # in inches; a row is a line of names
_NEAR = 0.12, 0.07  # dots within these shares of the axes' width and height share a caption

warnings.filterwarnings("ignore", "Glyph .* missing from font")  # the browser draws the text, in its own fonts
_HUES = "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#8c6d31"  # the first six: Okabe and Ito's
_GREYS = "#66727f", "#b9c2cc"


class Scale(NamedTuple):
    title: str
    percent: bool = False
    log: bool = False


class Points(NamedTuple):
    """`low` and `high` shade a band around a line. Either all the points of a plot have a `colour`, or none."""

    name: str
    x: ArrayLike
    y: ArrayLike
    low: ArrayLike | None = None
    high: ArrayLike | None = None
    colour: str | None = None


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
        for curve, colour in _coloured(curves):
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
        for group, colour in _coloured(groups):
            axes.plot(group.x, group.y, "o", color=colour, alpha=0.6, ms=4.5, mew=0, label=_name(group.name))
        return _finish(axes, description, x, y, reference)


def named_dots(description: str, curves: Sequence[Points], captions: Sequence[str], x: Scale, y: Scale) -> Markup:
    """Lines of dots with a caption at each, and a bar from `low` to `high`. The captions run on from line to line."""
    with _axes() as axes:
        for curve, colour in _coloured(curves):
            axes.plot(curve.x, curve.y, "o-", color=colour, linewidth=1.4, label=_name(curve.name))
            if curve.low is not None and curve.high is not None:
                axes.vlines(curve.x, curve.low, curve.high, colour, alpha=0.35, linewidth=3)
        axes.update_datalim([(0, 0)])
        axes.margins(0.1)
        dots = np.concatenate([np.column_stack([curve.x, curve.y]) for curve in curves])
        reach = np.multiply(_NEAR, dots.max(axis=0))
        first_near = (abs(dots[:, None] - dots) <= reach).all(axis=2).argmax(axis=1)
        for first in np.unique(first_near):
            shared = dict.fromkeys(np.array(captions)[first_near == first])
            place = tuple(dots[first])
            axes.annotate(", ".join(shared), place, (0, 7), textcoords="offset points", ha="center", bbox=_BACKING)
        return _finish(axes, description, x, y)


def strips(
    description: str, rows: Mapping[str, ArrayLike], colours: Sequence[str], x: Scale, *, limits: Sequence[float] = ()
) -> Markup:
    """A row of dots for each name. With limits, a mark at each row's own, and a cross for each value beyond it."""
    with _axes(len(rows)) as axes:
        for row, (values, colour) in enumerate(zip(map(np.asarray, rows.values()), colours, strict=True)):
            heights = row + np.linspace(-0.25, 0.25, len(values) + 2)[1:-1]
            beyond = values > (limits[row] if limits else np.inf)
            axes.plot(values[~beyond], heights[~beyond], "o", color=colour, alpha=0.7, ms=6, mew=0)
            axes.plot(values[beyond], heights[beyond], "x", color=colour, ms=6, mew=1.6)
        if limits:
            places = np.arange(len(limits))
            axes.vlines(limits, places - 0.4, places + 0.4, _INK, "dashed", label="target", linewidth=1.2)
            axes.plot([], [], "x", color=_INK, ms=6, mew=1.6, label="missed")
        _name_rows(axes, list(rows))
        return _finish(axes, description, x)


def bars(description: str, names: Sequence[str], parts: Mapping[str, ArrayLike], x: Scale) -> Markup:
    """A bar for each name, stacked from the parts."""
    with _axes(len(names)) as axes:
        left = np.zeros(len(names))
        for (part, widths), colour in zip(parts.items(), _of_parts(len(parts)), strict=True):
            axes.barh(range(len(names)), widths, 0.65, left, color=colour, label=_name(part))
            left = left + np.asarray(widths)
        _name_rows(axes, names)
        return _finish(axes, description, x)


@contextmanager
def _axes(rows: int = 0) -> Iterator[Axes]:
    with _LOCK, matplotlib.rc_context(_STYLE):
        yield Figure((_WIDTH, max(_HEIGHT, _ROW * (rows + 3))), layout="constrained").add_subplot()


def _coloured(groups: Sequence[Points]) -> Iterator[tuple[Points, str]]:
    for group, default in zip(groups, by_group(range(len(groups))), strict=True):
        yield group, group.colour or default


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
    figure = axes.get_figure()
    assert isinstance(figure, Figure)
    handles, names = axes.get_legend_handles_labels()
    if names:
        columns = _LEGEND_WIDTH // (max(map(len, names)) + 4)  # a mark and its gaps are about 4 characters wide
        figure.legend(handles, names, loc="outside upper center", ncols=columns, handlelength=1.4, columnspacing=1.2)
        figure.set_figheight(figure.get_figheight() + _ROW * ((len(names) - 1) // columns))
    file = io.StringIO()
    figure.savefig(file, format="svg", metadata=dict.fromkeys(["Creator", "Date", "Format", "Type"]))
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
    if len(name) > _NAME_LENGTH:  # long names often differ only at the end
        name = f"{name[: _NAME_LENGTH - 10]}…{name[-9:]}"
    return "\u200b" * name.startswith("_") + name  # a leading underscore would hide a legend's entry


def by_group(groups: Sequence[object]) -> list[str]:
    """A colour for each member, given its group: a hue for the group, in shades from dark to light."""
    distinct = list(dict.fromkeys(groups))
    hues = _HUES if len(distinct) <= len(_HUES) else _sampled("turbo", len(distinct), 0.05, 0.95)
    shades = {group: iter(_shades(hue, groups.count(group))) for group, hue in zip(distinct, hues, strict=False)}
    return [next(shades[group]) for group in groups]


def _of_parts(count: int) -> list[str]:
    """For the parts of a bar, which must not be taken for the series of other plots."""
    return list(_GREYS[:count]) if count <= len(_GREYS) else _sampled("magma", count, 0.15, 0.92)


def _shades(hue: str, count: int) -> list[str]:
    colour = np.array(to_rgb(hue))
    steps = np.linspace(-0.4, 0.5, count) if count > 1 else [0]
    return [to_hex(tuple(colour + step * (1 - colour if step > 0 else colour))) for step in steps]


def _sampled(scale: str, count: int, first: float, last: float) -> list[str]:
    return [to_hex(colour) for colour in colormaps[scale](np.linspace(first, last, count))]
