"""The plots that users ask for: a dataset's preferences, and the importance of its features."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from wekalr.data.dataset import Dataset, check_dataset
from wekalr.data.summary import pairwise_shares, place_shares
from wekalr.errors import SettingError, counted
from wekalr.plots.grids import PairAxes, shade_places
from wekalr.plots.rendering import COLOURS, drawn, margin_for, shortened
from wekalr.rankings.encodings import consensus, orderings_of

_MOST_FEATURES = 30


def preferences(data: Dataset) -> Any:
    """Draw how often each label precedes each other, and how often it takes each place.

    Labels go in the order of the consensus, and rows count by their weights. A pair counts the rows
    that order it. The places count the rows that rank every label, and tied labels share theirs.

    Parameters
    ----------
    data : Dataset
        The rankings.

    Returns
    -------
    matplotlib.figure.Figure
        The picture, which its `savefig` writes to a file.

    Examples
    --------
    >>> import wekalr
    >>> data = wekalr.load("demo-commute")
    >>> wekalr.plots.preferences(data).savefig("preferences.svg")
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
        The picture, which its `savefig` writes to a file.

    Examples
    --------
    >>> import wekalr
    >>> data = wekalr.load("demo-commute")
    >>> table = wekalr.importance(wekalr.LRT(), data)
    >>> wekalr.plots.importance(table).savefig("importance.svg")
    """
    if not isinstance(table, pd.DataFrame) or not {"mean", "sd"} <= set(table) or table.empty:
        raise SettingError("the table must be one from wekalr.importance, with a feature or more")
    metric = "tau_x" if table.attrs.get("metric") == "tau_x" else "Kendall's tau"
    x_label = f"fall in {metric} when the feature is shuffled (mean ± sd)"
    return drawn(partial(draw_importance, table=table, x_label=x_label))


def draw_preferences(figure: Any, data: Dataset) -> None:
    order = orderings_of(consensus(data.rankings, data.weights)[None])[0]
    grid = PairAxes([data.labels[label] for label in order])
    figure.set_size_inches(2 * grid.side + 1.3 + margin_for(grid.names), grid.height)
    left, right = figure.subplots(1, 2, sharey=True)
    grid.draw(left, pairwise_shares(data)[np.ix_(order, order)])
    left.set(title="% of rows ahead of another label", xlabel="the other label")
    places, n_rows = place_shares(data)
    shade_places(right, places[order])
    right.set(title="% of rows in each place", xlabel="place")
    if n_rows < len(data):
        right.set_xlabel(f"place, in {counted(n_rows, 'row')} with every label")


def draw_importance(figure: Any, table: pd.DataFrame, x_label: str) -> None:
    shown = table.sort_values("mean", ascending=False, kind="stable").head(_MOST_FEATURES)
    names = [shortened(name) for name in shown.index]
    places = range(len(shown))
    figure.set_size_inches(4.6 + margin_for(names), 0.9 + 0.24 * len(shown))
    axes = figure.add_subplot(xlabel=x_label)
    axes.axvline(0, color="0.6", linewidth=0.8)
    axes.errorbar(shown["mean"], places, xerr=shown["sd"], fmt="o", color=COLOURS[0])
    axes.set_yticks(places, names)
    axes.set_ylim(len(shown) - 0.5, -0.5)
    axes.grid(axis="y")
    if len(shown) < len(table):
        axes.set_title(f"The {len(shown)} most important of {len(table):,} features")
