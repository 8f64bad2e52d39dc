"""The colours of plots. A policy keeps its hue throughout a report, with a shade for each target."""

from collections.abc import Sequence

import numpy as np
from matplotlib import colormaps
from matplotlib.colors import to_hex, to_rgb

HUES = "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#8c6d31"  # the first six: Okabe and Ito's
_GREYS = "#66727f", "#b9c2cc"


def by_group(groups: Sequence[object]) -> list[str]:
    """A colour for each member, given its group: a hue for the group, in shades from dark to light."""
    distinct = list(dict.fromkeys(groups))
    hues = HUES if len(distinct) <= len(HUES) else _spread("turbo", len(distinct), 0.05, 0.95)
    shades = {group: iter(_shades(hue, groups.count(group))) for group, hue in zip(distinct, hues, strict=False)}
    return [next(shades[group]) for group in groups]


def of_parts(count: int) -> list[str]:
    """For the parts of a bar, which must not be taken for the series of other plots."""
    return list(_GREYS[:count]) if count <= len(_GREYS) else _spread("magma", count, 0.15, 0.92)


def _shades(hue: str, count: int) -> list[str]:
    colour = np.array(to_rgb(hue))
    steps = np.linspace(-0.4, 0.5, count) if count > 1 else [0]
    return [to_hex(tuple(colour + step * (1 - colour if step > 0 else colour))) for step in steps]


def _spread(scale: str, count: int, first: float, last: float) -> list[str]:
    return [to_hex(colour) for colour in colormaps[scale](np.linspace(first, last, count))]
