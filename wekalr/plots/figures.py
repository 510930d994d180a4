"""The plots of a study's report, each drawn onto a matplotlib Figure."""

from collections.abc import Mapping
from math import ceil
from typing import Any

import numpy as np
import pandas as pd

from wekalr.evaluation.statistics import Comparison
from wekalr.plots.rendering import COLOURS, series_style

_WIDTH = 9
_HATCHES = ("", "///", "...", "xxx", "---")


def add_legend(figure: Any, handles: Mapping[str, Any], beside: bool = False) -> None:
    place = "outside right upper" if beside else "outside upper center"
    columns = 1 if beside else min(len(handles), 8)
    legend = figure.legend(handles.values(), ["."] * len(handles), loc=place, ncols=columns)
    for text, name in zip(legend.get_texts(), handles, strict=True):
        text.set_text(str(name))  # given at once, a name that starts with _ would be dropped


def line_panels(
    figure: Any, panels: Mapping[str, pd.DataFrame], x_label: str, y_label: str, log_x: bool = False
) -> None:
    """A panel per frame, and a line per column, in the same style throughout."""
    n_columns = min(4, len(panels))
    n_rows = ceil(len(panels) / n_columns)
    names = list(dict.fromkeys(name for frame in panels.values() for name in frame))
    height = 0.6 + n_rows * (2 if n_columns > 2 else max(3.2, 0.2 * len(names)))
    figure.set_size_inches(min(_WIDTH, 6.5 * n_columns), height)
    lines = dict.fromkeys(names)
    for place, (title, frame) in enumerate(panels.items()):
        axes = figure.add_subplot(n_rows, n_columns, place + 1, title=title, xlabel=x_label)
        for name, values in frame.items():
            known = values.dropna()
            (lines[name],) = axes.plot(known.index, known, **series_style(names.index(name)))
        if log_x:
            axes.set_xscale("log")
            axes.minorticks_off()
        axes.set_xticks(frame.index, map("{:g}".format, frame.index))
        axes.set_ylabel(y_label if place % n_columns == 0 else "")
    add_legend(figure, lines, beside=n_columns <= 2)


def bar_panels(figure: Any, panels: Mapping[str, pd.DataFrame], y_label: str) -> None:
    figure.set_size_inches(_WIDTH, 3.4)
    names = list(dict.fromkeys(name for frame in panels.values() for name in frame))
    bars = {}
    for place, (title, frame) in enumerate(panels.items()):
        axes = figure.add_subplot(1, len(panels), place + 1, title=title, ylim=(0, 100))
        width = 0.8 / frame.shape[1]
        for at, (name, values) in enumerate(frame.items()):
            middles, kind = np.arange(len(frame)) - 0.4 + (at + 0.5) * width, names.index(name)
            style = {"color": COLOURS[kind], "hatch": _HATCHES[kind], "edgecolor": "white"}
            bars[name] = axes.bar(middles, values, width, **style)
        axes.set_xticks(range(len(frame)), frame.index, rotation=30, ha="right")
        axes.set_ylabel(y_label * (place == 0))
    add_legend(figure, bars)


def dot_panels(figure: Any, means: pd.DataFrame, spreads: pd.DataFrame, x_label: str) -> None:
    """A panel per row of the frames, with a dot and its spread for each column."""
    n_columns, places = min(4, len(means)), np.arange(means.shape[1])
    n_rows = ceil(len(means) / n_columns)
    width = min(_WIDTH, 2.5 + 3 * n_columns)
    figure.set_size_inches(width, n_rows * (0.9 + 0.22 * len(places)))
    for at, name in enumerate(means.index):
        axes = figure.add_subplot(n_rows, n_columns, at + 1, title=name, xlabel=x_label)
        axes.errorbar(means.iloc[at], places, xerr=spreads.iloc[at], fmt="o", color=COLOURS[0])
        axes.set_yticks(places, means.columns if at % n_columns == 0 else [""] * len(places))
        axes.set_ylim(len(places) - 0.5, -0.5)
        axes.grid(axis="y")


def critical_difference(figure: Any, comparison: Comparison) -> None:
    mean_ranks, groups = comparison.mean_ranks, comparison.nemenyi.groups
    count, half = len(mean_ranks), ceil(len(mean_ranks) / 2)
    top = 1 + 0.5 * len(groups)
    figure.set_size_inches(_WIDTH, 0.8 + 0.22 * (top + half + 1))
    axes = figure.add_subplot(xlabel="mean rank (1 is best)", yticks=[])
    for place, (name, rank) in enumerate(mean_ranks.items()):
        on_left = place < half
        depth, edge = top + (place if on_left else count - 1 - place), 1 if on_left else count
        axes.plot([rank, rank, edge], [0, depth, depth], color="0.4", linewidth=0.8, clip_on=False)
        text = f"{name} ({rank:.2f}) " if on_left else f" ({rank:.2f}) {name}"
        axes.text(edge, depth, text, ha="right" if on_left else "left", va="center")
    for level, (first, last) in enumerate(groups):
        ends = mean_ranks.iloc[[first, last]]
        axes.plot(ends, [0.5 + 0.5 * level] * 2, color=COLOURS[0], linewidth=3, clip_on=False)
    bottom, reach = top + half + 0.3, 1 + comparison.critical_difference
    axes.plot([1, reach], [bottom] * 2, color="black", marker="|", linewidth=1, clip_on=False)
    axes.text(1, bottom, "CD  ", ha="right", va="center")
    axes.set(xlim=(1, count), ylim=(bottom + 0.7, 0), xticks=range(1, count + 1, ceil(count / 20)))
    axes.xaxis.tick_top()
    axes.xaxis.set_label_position("top")
    axes.spines[["left", "bottom"]].set_visible(False)
    axes.spines["top"].set_visible(True)


def against_published(figure: Any, points: Mapping[str, pd.DataFrame], metric: str) -> None:
    """For each method, the columns `published` and `ours`, around the line where they agree."""
    figure.set_size_inches(6.5, 4.2)
    axes = figure.add_subplot(xlabel=f"published {metric}", ylabel=f"our {metric}")
    handles = {}
    for at, (name, frame) in enumerate(points.items()):
        style = series_style(at) | {"linestyle": "", "fillstyle": "none", "markersize": 5}
        (handles[name],) = axes.plot(frame["published"], frame["ours"], **style)
    start = min(frame["published"].min() for frame in points.values())
    axes.axline((start, start), slope=1, color="0.6", linewidth=0.8, zorder=0)
    add_legend(figure, handles, beside=True)
