"""A fitted tree, drawn from its Graphviz source with the root on the left."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np

from wekalr._utils.checks import check_count
from wekalr.errors import SettingError, counted
from wekalr.plots.rendering import drawn, margin_for, shortened

_STATEMENT = re.compile(r'(N\w+)(?:->(N\w+))? \[label="((?:[^"\\]|\\.)*)"', re.DOTALL)
_USUAL_ENDS = 40
_USUAL_DEPTH = 8
_MOST_ENDS = 500
_ROW_INCHES = 0.3
_GAP_INCHES = 0.35


@dataclass(eq=False)
class _Node:
    text: str = ""
    condition: str = ""  # on the way from its parent
    children: list["_Node"] = field(default_factory=list)

    @property
    def n_leaves(self) -> int:
        count = 0
        pending = [self]
        while pending:
            children = pending.pop().children
            count += not children
            pending += children
        return count


def tree(model: Any, *, max_depth: int | None = None) -> Any:
    """Draw a fitted tree.

    Parameters
    ----------
    model : J48, WekaClassifier, WekaRegressor or LRT
        Any of Weka's trees, such as REPTree or M5P.
    max_depth : int, optional
        The most splits to show on the way to a leaf. By default it is as many as give about a page.
        A branch that is cut off says how many leaves it has.

    Returns
    -------
    matplotlib.figure.Figure
        The picture, which its `savefig` writes to a file.

    Examples
    --------
    >>> import wekalr
    >>> data = wekalr.load("demo-commute")
    >>> wekalr.plots.tree(wekalr.LRT(max_depth=2).fit(data)).savefig("tree.svg")
    """
    if not hasattr(model, "to_graphviz"):
        raise SettingError(
            f"{type(model).__name__} is not a tree; give J48, LRT or another of Weka's"
        )
    source = model.to_graphviz()
    if source.startswith("digraph BayesNet"):
        raise SettingError("a Bayesian network is not a tree; draw its to_graphviz() with Graphviz")
    root = _parsed(source)
    depth = None if max_depth is None else check_count("max_depth", max_depth)
    return drawn(partial(_draw, levels=_levels(root, depth)))


def _parsed(source: str) -> _Node:
    nodes: dict[str, _Node] = defaultdict(_Node)
    for name, child, label in _STATEMENT.findall(source):
        text = shortened(re.sub(r"\\(.)", lambda m: " " if m[1] in "nrt" else m[1], label))
        if child:
            nodes[name].children.append(nodes[child])
            nodes[child].condition = text
        else:
            nodes[name].text = text
    if not nodes:
        raise SettingError("the model's graph has no node")
    return next(iter(nodes.values()))


def _levels(root: _Node, max_depth: int | None) -> list[list[_Node]]:
    levels = [[root]]
    n_ends = 1
    while len(levels) <= (max_depth or _USUAL_DEPTH):
        below = [child for node in levels[-1] for child in node.children]
        n_ends += len(below) - sum(bool(node.children) for node in levels[-1])
        if not below or (max_depth is None and n_ends > _USUAL_ENDS and len(levels) > 1):
            break
        if n_ends > _MOST_ENDS:
            raise SettingError(f"the tree has over {_MOST_ENDS} branches at depth {len(levels)}")
        levels.append(below)
    return levels


def _rows(levels: list[list[_Node]]) -> dict[_Node, float]:
    """Return each node's row. Each end has its own, and a parent is midway between its children."""
    last = set(levels[-1])
    pending = [levels[0][0]]
    rows: dict[_Node, float] = {}
    while pending:
        node = pending.pop()
        if node in last or not node.children:
            rows[node] = len(rows)
        else:
            pending += reversed(node.children)
    for node in (node for level in levels[-2::-1] for node in level if node.children):
        rows[node] = (rows[node.children[0]] + rows[node.children[-1]]) / 2
    return rows


def _draw(figure: Any, levels: list[list[_Node]]) -> None:
    rows = _rows(levels)
    texts = {node: node.text for level in levels for node in level}
    cut_off = [node for node in levels[-1] if node.children]
    texts |= {node: f"{node.text} … {node.n_leaves:,} leaves" for node in cut_off}
    conditions = [margin_for([node.condition for node in level]) for level in levels]
    boxes = [margin_for([texts[node] for node in level]) for level in levels]
    ends = np.cumsum(np.add(conditions, boxes) + 2 * _GAP_INCHES)
    starts = ends - boxes - _GAP_INCHES
    height = max(rows.values()) + 1
    figure.set_layout_engine("none")  # the axes measure in inches
    figure.set_size_inches(ends[-1], _ROW_INCHES * (height + 1))
    axes = figure.add_axes((0, 0, 1, 1), xlim=(0, ends[-1]), ylim=(height, -1))
    axes.set_axis_off()
    for depth, level in enumerate(levels):
        for node in level:
            shade = "white" if node.children else "#dcebf7"
            box = {"boxstyle": "round", "facecolor": shade, "edgecolor": "0.4", "linewidth": 0.6}
            axes.text(starts[depth], rows[node], texts[node], va="center", bbox=box)
            for child in node.children if depth + 1 < len(levels) else ():
                corners = [starts[depth], ends[depth], ends[depth], starts[depth + 1]]
                places = [rows[node], rows[node], rows[child], rows[child]]
                axes.plot(corners, places, color="0.5", linewidth=0.8, zorder=0)
                axes.text(ends[depth] + 0.06, rows[child] - 0.05, child.condition, size=8)
    if cut_off:
        note = f"The first {counted(len(levels) - 1, 'level')}; max_depth shows more."
        axes.text(0.1, -0.6, note, color="0.4", size=8, va="center")
