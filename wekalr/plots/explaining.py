"""The plots that users ask for: a dataset's preferences, and the importance of its features."""

from functools import partial
from math import ceil
from typing import Any

import numpy as np
import pandas as pd

from wekalr._utils.types import Array
from wekalr.data.dataset import Dataset, check_dataset
from wekalr.data.summary import pairwise_shares, place_shares
from wekalr.errors import SettingError, counted
from wekalr.plots.rendering import COLOURS, SHADES, drawn, margin_for, shortened
from wekalr.rankings.encodings import consensus, orderings_of

_LONGEST_HEADING = 14
_MOST_NUMBERED, _MOST_NAMED = 12, 40  # labels
_MOST_FEATURES = 30


def preferences(data: Dataset) -> Any:
    """Draw how often each label precedes each other, and how often it takes each place.

    Labels go in the order of the consensus, and rows count by their weights. A pair counts the rows
    that order it. The places count the rows that rank every label, and tied labels share theirs.

    Parameters
    ----------
    data : Dataset

    Returns
    -------
    matplotlib.figure.Figure
    """
    check_dataset(data)
    return drawn(partial(draw_preferences, data=data))


def importance(table: pd.DataFrame) -> Any:
    """Draw the 30 most important features, each with its mean and standard deviation.

    Parameters
    ----------
    table : DataFrame
        From `wekalr.importance`.

    Returns
    -------
    matplotlib.figure.Figure
    """
    if not isinstance(table, pd.DataFrame) or not {"mean", "sd"} <= set(table) or table.empty:
        raise SettingError("the table must be one from wekalr.importance, with a feature or more")
    metric = "tau_x" if table.attrs.get("metric") == "tau_x" else "Kendall's tau"
    x_label = f"fall in {metric} when the feature is shuffled (mean ± sd)"
    return drawn(partial(draw_importance, table=table, x_label=x_label))


def draw_preferences(figure: Any, data: Dataset) -> None:
    order = orderings_of(consensus(data.rankings, data.weights)[None])[0]
    m, names = len(order), [shortened(data.labels[label]) for label in order]
    numbers = [str(place) for place in range(1, m + 1)]
    if max(map(len, names)) > _LONGEST_HEADING:
        names = [f"{name} ({number})" for name, number in zip(names, numbers, strict=True)]
        headings = [f"({number})" for number in numbers]
    else:
        headings = names
    side = min(max(0.36 * m, 2.4), 4.6)
    upright = margin_for(headings) > 0.9 * side / min(m, _MOST_NAMED)
    figure.set_size_inches(
        2 * side + 1.3 + margin_for(names), side + 0.8 + upright * margin_for(headings)
    )
    left, right = figure.subplots(1, 2, sharey=True)
    _share_grid(left, pairwise_shares(data)[np.ix_(order, order)], 1)
    places, n_rows = place_shares(data)
    _share_grid(right, places[order], 1 if m <= _MOST_NUMBERED or not n_rows else places.max())
    left.set(title="% of rows ahead of another label", xlabel="the other label")
    right.set(title="% of rows in each place", xlabel="place")
    if n_rows < len(data):
        right.set_xlabel(f"place, in {counted(n_rows, 'row')} with every label")
    step = ceil(m / _MOST_NAMED)
    left.set_yticks(range(0, m, step), names[::step])
    left.set_xticks(range(0, m, step), headings[::step], rotation=90 * upright)
    right.set_xticks(range(0, m, ceil(m / 15)), numbers[:: ceil(m / 15)])


def _share_grid(axes: Any, shares: Array, darkest: float) -> None:
    from matplotlib import colormaps

    shades, m = colormaps[SHADES].with_extremes(bad="white"), len(shares)
    scale = {"vmin": 0, "vmax": 100 * darkest}
    image = axes.imshow(100 * shares, shades, aspect="auto", interpolation="none", **scale)
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    centred = {"ha": "center", "va": "center"}
    if np.isnan(shares).all():
        axes.text(0.5, 0.5, "No row says this.", transform=axes.transAxes, **centred)
        return
    if m > _MOST_NUMBERED:
        axes.figure.colorbar(image, ax=axes, fraction=0.06, pad=0.02, aspect=30)
    for row, column in np.ndindex(shares.shape if m <= _MOST_NAMED else (0, 0)):
        if np.isnan(share := shares[row, column]):  # or it would look like 0
            axes.text(column, row, "\N{EN DASH}", color="0.4", **centred)
        elif m <= _MOST_NUMBERED:
            colour = "white" if share > 0.6 else "black"
            axes.text(column, row, f"{100 * share:.0f}", color=colour, **centred)


def draw_importance(figure: Any, table: pd.DataFrame, x_label: str) -> None:
    shown = table.sort_values("mean", ascending=False, kind="stable").head(_MOST_FEATURES)
    names, places = [shortened(name) for name in shown.index], range(len(shown))
    figure.set_size_inches(4.6 + margin_for(names), 0.9 + 0.24 * len(shown))
    axes = figure.add_subplot(xlabel=x_label)
    axes.axvline(0, color="0.6", linewidth=0.8)
    axes.errorbar(shown["mean"], places, xerr=shown["sd"], fmt="o", color=COLOURS[0])
    axes.set_yticks(places, names)
    axes.set_ylim(len(shown) - 0.5, -0.5)
    axes.grid(axis="y")
    if len(shown) < len(table):
        axes.set_title(f"The {len(shown)} most important of {len(table):,} features")
