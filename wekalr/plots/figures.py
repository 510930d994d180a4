"""The plots, each drawn onto a matplotlib Figure."""

from collections.abc import Mapping
from math import ceil
from typing import Any

import numpy as np
import pandas as pd

from wekalr.evaluation.statistics import Comparison

_WIDTH = 10
_MARKERS = "osD^vP<>X*"


def line_panels(
    figure: Any, panels: Mapping[str, pd.DataFrame], x_label: str, y_label: str, log_x: bool = False
) -> None:
    """A panel per frame, and a line per column, in the same colour throughout."""
    n_columns = min(4, len(panels))
    n_rows = ceil(len(panels) / n_columns)
    figure.set_size_inches(min(_WIDTH, 5 * n_columns), 0.6 + n_rows * (2 if n_columns > 2 else 3.2))
    names = list(dict.fromkeys(name for frame in panels.values() for name in frame))
    lines = {}
    for place, (title, frame) in enumerate(panels.items()):
        axes = figure.add_subplot(n_rows, n_columns, place + 1, title=title, xlabel=x_label)
        for name, values in frame.items():
            at, known = names.index(name), values.dropna()
            style = {"color": f"C{at % 10}", "marker": _MARKERS[at % 10], "markersize": 4}
            (lines[name],) = axes.plot(known.index, known, **style)
        if log_x:
            axes.set_xscale("log")
            axes.minorticks_off()
        axes.set_xticks(frame.index, map(str, frame.index))
        axes.set_ylabel(y_label if place % n_columns == 0 else "")
    figure.legend(
        lines.values(), map(str, lines), loc="outside upper center", ncols=min(len(lines), 8)
    )


def bar_panels(figure: Any, panels: Mapping[str, pd.DataFrame], y_label: str) -> None:
    figure.set_size_inches(_WIDTH, 3.4)
    names = list(dict.fromkeys(name for frame in panels.values() for name in frame))
    bars = {}
    for place, (title, frame) in enumerate(panels.items()):
        axes = figure.add_subplot(
            1, len(panels), place + 1, title=title, ylabel=y_label * (place == 0)
        )
        width = 0.8 / frame.shape[1]
        for at, (name, values) in enumerate(frame.items()):
            middles = np.arange(len(frame)) - 0.4 + (at + 0.5) * width
            bars[name] = axes.bar(middles, values, width, color=f"C{names.index(name)}")
        axes.set_xticks(range(len(frame)), frame.index, rotation=30, ha="right")
        axes.set_ylim(0, 100)
    figure.legend(bars.values(), bars, loc="outside upper center", ncols=len(bars))


def critical_difference(figure: Any, comparison: Comparison) -> None:
    mean_ranks, groups = comparison.mean_ranks, comparison.groups
    count, half = len(mean_ranks), ceil(len(mean_ranks) / 2)
    top = 1 + 0.5 * len(groups)
    figure.set_size_inches(_WIDTH, 0.8 + 0.22 * (top + half))
    axes = figure.add_subplot(xlabel="mean rank (1 is best)", yticks=[])
    for place, (name, rank) in enumerate(mean_ranks.items()):
        on_left = place < half
        depth, edge = top + (place if on_left else count - 1 - place), 1 if on_left else count
        axes.plot([rank, rank, edge], [0, depth, depth], color="0.4", linewidth=0.8, clip_on=False)
        text = f"{name} ({rank:.2f}) " if on_left else f" ({rank:.2f}) {name}"
        axes.text(edge, depth, text, ha="right" if on_left else "left", va="center")
    for level, (first, last) in enumerate(groups):
        ends = mean_ranks.iloc[[first, last]]
        axes.plot(ends, [0.5 + 0.5 * level] * 2, color="C0", linewidth=3, clip_on=False)
    axes.set(xlim=(1, count), ylim=(top + half, 0), xticks=range(1, count + 1))
    axes.xaxis.tick_top()
    axes.xaxis.set_label_position("top")
    axes.spines[["left", "bottom"]].set_visible(False)
    axes.spines["top"].set_visible(True)
