"""Estimates with their intervals, and how often probabilities come true."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from wekalr.plots.figures import add_legend
from wekalr.plots.rendering import COLOURS, margin_for, series_style, shortened

MOST_SHOWN = 30


def intervals(
    figure: Any,
    series: Mapping[str, pd.DataFrame],
    labels: list[str],
    x_label: str,
    n_places: int | None = None,
) -> None:
    """Draw, by label, each frame's value and the two ends of its interval.

    With `n_places` the values are mean places, and the first place is on the left.
    """
    labels = labels[:MOST_SHOWN]
    names = list(map(shortened, labels))
    handles = {}
    height = 0.9 + 0.35 * (len(series) > 1) + (0.08 + 0.12 * len(series)) * len(labels)
    figure.set_size_inches(4.6 + margin_for(names), height)
    axes = figure.add_subplot(xlabel=x_label)
    for at, (name, frame) in enumerate(series.items()):
        value, low, high = frame.reindex(labels).to_numpy().T
        places = np.arange(len(labels)) + 0.7 * ((at + 0.5) / len(series) - 0.5)
        style = series_style(at) | {"linestyle": "none"}
        handles[shortened(name)] = axes.errorbar(
            value, places, xerr=np.abs([value - low, high - value]), **style
        )
    axes.set_yticks(range(len(labels)), names)
    axes.set(ylim=(len(labels) - 0.5, -0.5), xlim=(0, None))
    if n_places is not None:
        margin = 0.03 * n_places
        axes.set_xlim(1 - margin, n_places + margin)
        axes.locator_params(axis="x", integer=True)
    axes.grid(axis="x")
    if len(series) > 1:
        place = ("right upper", 1) if len(series) > 3 else ("upper center", len(series))
        add_legend(figure, handles, *place)


def reliability(figure: Any, bins: pd.DataFrame) -> None:
    figure.set_size_inches(4.2, 3.8)
    axes = figure.add_subplot(
        xlim=(48, 102),
        xlabel="the chance that it gave, in %",
        ylabel="how often that came true, in %",
    )
    axes.plot([50, 100], [50, 100], color="0.6", linewidth=0.8)
    axes.plot(100 * bins["said"], 100 * bins["true"], "o", color=COLOURS[0])
    axes.set_ylim(min(48, 100 * bins["true"].min() - 4), 102)
    axes.grid()
