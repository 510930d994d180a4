"""Shares in a shaded grid, with a row for each label."""

from math import ceil
from typing import Any

import numpy as np

from wekalr._utils.types import Array
from wekalr.plots.rendering import SHADES, margin_for, shortened

_LONGEST_HEADING = 14
_MOST_NUMBERED = 12  # rows or columns, for the cells to have numbers
_MOST_NAMED = 40
_MOST_PLACE_TICKS = 15


class PairAxes:
    """The names along both sides of a grid of pairs, and the room that they need."""

    def __init__(self, labels: list[str]) -> None:
        self.names = list(map(shortened, labels))
        self.headings = self.names
        if max(map(len, self.names)) > _LONGEST_HEADING:
            self.headings = [f"({number})" for number in range(1, len(labels) + 1)]
            self.names = [f"{a} {b}" for a, b in zip(self.names, self.headings, strict=True)]
        self.side = _side_for(len(labels))
        column_width = self.side / min(len(labels), _MOST_NAMED)
        self._are_upright = margin_for(self.headings) > 0.9 * column_width
        self.height = self.side + 0.8 + (margin_for(self.headings) if self._are_upright else 0)

    def draw(self, axes: Any, shares: Array) -> None:
        _shade(axes, shares, 1)
        step = ceil(len(shares) / _MOST_NAMED)
        ticks = range(0, len(shares), step)
        axes.set_yticks(ticks, self.names[::step])
        axes.set_xticks(ticks, self.headings[::step], rotation=90 if self._are_upright else 0)


def draw_pairs(figure: Any, shares: Array, names: list[str]) -> None:
    grid = PairAxes(names)
    figure.set_size_inches(grid.side + 0.9 + margin_for(grid.names), grid.height)
    grid.draw(figure.add_subplot(), shares)


def draw_places(figure: Any, shares: Array, names: list[str]) -> None:
    names = list(map(shortened, names))
    width = _side_for(shares.shape[1]) + 0.9 + margin_for(names)
    figure.set_size_inches(width, _side_for(len(names)) + 0.5)
    axes = figure.add_subplot(xlabel="place")
    shade_places(axes, shares)
    axes.set_yticks(range(len(names)), names)


def shade_places(axes: Any, shares: Array) -> None:
    n_places = shares.shape[1]
    has_numbers = max(shares.shape) <= _MOST_NUMBERED
    _shade(axes, shares, 1 if has_numbers or np.isnan(shares).all() else shares.max())
    ticks = range(0, n_places, ceil(n_places / _MOST_PLACE_TICKS))
    axes.set_xticks(ticks, [str(tick + 1) for tick in ticks])


def _side_for(n_cells: int) -> float:
    return min(max(0.36 * n_cells, 2.4), 4.6)


def _shade(axes: Any, shares: Array, darkest: float) -> None:
    from matplotlib import colormaps

    shades = colormaps[SHADES].with_extremes(bad="white")
    scale = {"vmin": 0, "vmax": 100 * darkest}
    image = axes.imshow(100 * shares, shades, aspect="auto", interpolation="none", **scale)
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    centred = {"ha": "center", "va": "center"}
    if np.isnan(shares).all():
        axes.text(0.5, 0.5, "No row says this.", transform=axes.transAxes, **centred)
        return
    has_numbers = max(shares.shape) <= _MOST_NUMBERED
    if not has_numbers:
        axes.figure.colorbar(image, ax=axes, fraction=0.06, pad=0.02, aspect=30)
    if len(shares) > _MOST_NAMED:
        return
    for (row, column), share in np.ndenumerate(shares):
        if np.isnan(share):  # or it would look like 0
            axes.text(column, row, "\N{EN DASH}", color="0.4", **centred)
        elif has_numbers:
            colour = "white" if share > 0.6 else "black"
            axes.text(column, row, f"{100 * share:.0f}", color=colour, **centred)
