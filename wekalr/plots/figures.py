"""The plots of a study's report, each drawn onto a matplotlib Figure.

They are narrow, so that their text stays legible in one column of a paper.
"""

from collections.abc import Mapping
from math import ceil
from typing import Any

import numpy as np
import pandas as pd

from wekalr.evaluation.statistics import Comparison
from wekalr.plots.rendering import all_shortened, colour, margin_for, series_style

_WIDTH = 3.8  # inches; a column has about 3.3, which leaves the text nearly 8 points
_HATCHES = ("", "///", "...", "xxx", "---")
_LINE_INCHES = 0.2
_KEY_INCHES = 0.55
_BACKING = {"facecolor": "white", "edgecolor": "none", "pad": 0, "alpha": 0.8}
_BARS = {"elinewidth": 0.7, "capsize": 1.5, "capthick": 0.7}


def add_legend(figure: Any, handles: Mapping[str, Any], place: str, columns: int = 1) -> None:
    legend = figure.legend(
        *(handles.values(), ["."] * len(handles)),
        loc=f"outside {place}",
        ncols=columns,
        columnspacing=1,
        handletextpad=0.5,
    )
    for text, name in zip(legend.get_texts(), handles, strict=True):
        text.set_text(str(name))  # given at once, a name that starts with _ would be dropped


def fit_to_column(figure: Any, handles: Mapping[str, Any], panels_height: float) -> None:
    """Give the figure its size, with a legend below in as many columns as fit."""
    names = all_shortened(handles)
    columns = min(max(int(_WIDTH / (margin_for(names) + _KEY_INCHES)), 1), len(names))
    figure.set_size_inches(_WIDTH, panels_height + _LINE_INCHES * ceil(len(names) / columns))
    add_legend(figure, dict(zip(names, handles.values(), strict=True)), "lower center", columns)


def line_panels(
    figure: Any,
    panels: Mapping[str, pd.DataFrame],
    x_label: str,
    y_label: str,
    log_x: bool = False,
    spreads: Mapping[str, pd.DataFrame] | None = None,
    n_columns: int | None = None,
) -> None:
    """Draw a panel per frame, and a line per column, in the same style throughout."""
    n_columns = n_columns or (1 if len(panels) < 3 else 2 if len(panels) < 9 else 3)
    n_rows = ceil(len(panels) / n_columns)
    names = list(dict.fromkeys(name for frame in panels.values() for name in frame))
    lines = dict.fromkeys(names)
    titles = all_shortened(panels, 44 // n_columns)
    for place, (title, frame) in enumerate(panels.items()):
        axes = figure.add_subplot(n_rows, n_columns, place + 1, title=titles[place])
        bars = (spreads or {}).get(title, pd.DataFrame()).reindex_like(frame).astype(float)
        for name, values in frame.items():
            known = values.dropna()
            style = series_style(names.index(name))
            (lines[name],) = axes.plot(known.index, known, **style)
            if (spread := bars[name][known.index]).notna().any():
                axes.errorbar(known.index, known, spread, fmt="none", color=style["color"], **_BARS)
        if log_x:
            axes.set_xscale("log")
            axes.minorticks_off()
        ticks = frame.index[:: ceil(len(frame) / (8 - n_columns)) or 1]
        axes.set_xticks(ticks, map("{:g}".format, ticks))
        is_in_last_row = place >= len(panels) - n_columns
        axes.set_xlabel(x_label if is_in_last_row else "")
    figure.supylabel(y_label, size="medium")
    fit_to_column(figure, lines, 0.4 + n_rows * (2.3, 1.6, 1.3)[n_columns - 1])


def bar_panels(figure: Any, panels: Mapping[str, pd.DataFrame], y_label: str) -> None:
    names = list(dict.fromkeys(name for frame in panels.values() for name in frame))
    bars = {}
    for place, (title, frame) in enumerate(panels.items()):
        axes = figure.add_subplot(len(panels), 1, place + 1, title=title, ylim=(0, 100))
        width = 0.8 / frame.shape[1]
        for at, (name, values) in enumerate(frame.items()):
            middles = np.arange(len(frame)) - 0.4 + (at + 0.5) * width
            kind = names.index(name)
            style = {"color": colour(kind), "hatch": _HATCHES[kind], "edgecolor": "white"}
            bars[name] = axes.bar(middles, values, width, **style)
        axes.set_xticks(range(len(frame)), frame.index, rotation=20, ha="right")
        axes.set_ylabel(y_label)
    fit_to_column(figure, bars, 1.9 * len(panels))


def dot_panels(figure: Any, means: pd.DataFrame, spreads: pd.DataFrame, x_label: str) -> None:
    """Draw a panel per row of the frames, with a dot and its spread for each column."""
    names = all_shortened(means.columns, 32)
    n_columns = 2 if len(means) > 2 and margin_for(names) < _WIDTH / 3 else 1
    n_rows = ceil(len(means) / n_columns)
    figure.set_size_inches(_WIDTH, 0.25 + n_rows * (0.6 + 0.18 * len(names)))
    for at, title in enumerate(all_shortened(means.index, 44 // (n_columns + 1))):
        axes = figure.add_subplot(n_rows, n_columns, at + 1, title=title)
        for place, (mean, sd) in enumerate(zip(means.iloc[at], spreads.iloc[at], strict=True)):
            axes.errorbar(mean, place, xerr=sd, **series_style(place) | {"linestyle": ""})
        axes.set_yticks(range(len(names)), names if at % n_columns == 0 else [""] * len(names))
        axes.set_ylim(len(names) - 0.5, -0.5)
        axes.grid(axis="y")
    figure.supxlabel(x_label, size="medium")


def critical_difference(figure: Any, comparison: Comparison) -> None:
    mean_ranks = comparison.mean_ranks
    groups = comparison.nemenyi.groups
    count = len(mean_ranks)
    half = ceil(len(mean_ranks) / 2)
    top = 1.5 + 0.5 * len(groups)
    margin = 0.45 * (count - 1)
    figure.set_size_inches(_WIDTH, 0.8 + 0.22 * (top + half + 1))
    axes = figure.add_subplot(xlabel="mean rank (1 is best)", yticks=[])
    names = all_shortened(mean_ranks.index, 24)
    for place, (name, rank) in enumerate(zip(names, mean_ranks, strict=True)):
        on_left = place < half
        depth = top + (place if on_left else count - 1 - place)
        edge = 1 - margin if on_left else count + margin
        shade = colour(place)
        axes.plot([rank, rank, edge], [0, depth, depth], color=shade, linewidth=1, clip_on=False)
        # The name stands on its line, which ends at the method's mean rank.
        text = f"{name} ({rank:.2f})"
        side = "left" if on_left else "right"
        axes.text(edge, depth - 0.1, text, ha=side, size=8, bbox=_BACKING, zorder=3)
    for level, (first, last) in enumerate(groups):
        ends = mean_ranks.iloc[[first, last]]
        axes.plot(ends, [0.5 + 0.5 * level] * 2, color="black", linewidth=3, clip_on=False)
    bottom = top + half + 0.3
    reach = 1 + comparison.critical_difference
    axes.plot([1, reach], [bottom] * 2, color="black", marker="|", linewidth=1, clip_on=False)
    axes.text(1, bottom, "CD  ", ha="right", va="center")
    axes.set_xticks(range(1, count + 1, ceil(count / 8)))
    axes.set(xlim=(1 - margin, count + margin), ylim=(bottom + 0.7, 0))
    axes.xaxis.tick_top()
    axes.xaxis.set_label_position("top")
    axes.spines[["left", "bottom"]].set_visible(False)
    axes.spines["top"].set(visible=True, bounds=(1, count))


def against_published(figure: Any, points: Mapping[str, pd.DataFrame], metric: str) -> None:
    """Draw each method's `ours` against its `published`, around the line where they agree."""
    axes = figure.add_subplot(xlabel=f"published {metric}", ylabel=f"our {metric}")
    handles = {}
    for at, (name, frame) in enumerate(points.items()):
        style = series_style(at) | {"linestyle": "", "fillstyle": "none", "markersize": 5}
        (handles[name],) = axes.plot(frame["published"], frame["ours"], **style)
    start = min(frame["published"].min() for frame in points.values())
    axes.axline((start, start), slope=1, color="0.6", linewidth=0.8, zorder=0)
    fit_to_column(figure, handles, 3.4)
