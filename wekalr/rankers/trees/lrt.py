"""Label-ranking trees."""

import json
from dataclasses import dataclass
from typing import Any

import numpy as np

from wekalr._utils.checks import check_count
from wekalr._utils.shapes import array_of
from wekalr._utils.stored import stored
from wekalr._utils.threads import interruptible
from wekalr._utils.types import Array
from wekalr.base import Ranker, Training, heeds_the_offer
from wekalr.rankers.trees import criteria, growth
from wekalr.rankers.trees.splits import SPLIT_FIELDS, Splits, columns_of
from wekalr.rankings.encodings import ranks_of


@stored(
    "Tree",
    **SPLIT_FIELDS,
    ordering=array_of(int, "nodes", "labels"),
    weight=array_of(float, "nodes", within=None),
)
@dataclass(frozen=True, eq=False)
class Tree(Splits):
    ordering: Array
    weight: Array


@stored("LRT", "labels_", n_leaves_=int, _tree=Tree)
class LRT(Ranker):
    """A label-ranking tree (Cheng, Hühn and Hüllermeier, 2009), grown as WEKA-LR grows it.

    Splits are binary and there is no pruning. Rankings may be incomplete or partial. A missing
    value follows the heavier branch. Printing a fitted tree shows it.

    Parameters
    ----------
    max_depth : int, optional
        The most splits on the way to a leaf. By default there is no limit.

    Attributes
    ----------
    n_leaves_ : int
        The number of leaves.
    labels_ : list of str
        The names of the labels, in the order of the predictions' columns.

    References
    ----------
    Cheng, Hühn and Hüllermeier, "Decision tree and instance-based learning for label ranking", ICML
    2009.

    Examples
    --------
    >>> import wekalr
    >>> data = wekalr.load("demo-commute")
    >>> print(wekalr.LRT(max_depth=1).fit(data).describe())
    distance <= 2.1: walk>bike>bus>car (45)
    distance > 2.1: bus>car>bike>walk (195)
    """

    def __init__(self, *, max_depth: int | None = None) -> None:
        self.max_depth = max_depth

    def _check_settings(self, n_labels: int | None = None) -> None:
        if self.max_depth is not None:
            check_count("max_depth", self.max_depth)

    def _fit(self, training: Training) -> None:
        used = training.usable()
        cells = criteria.margin_cells(used.rankings)
        sample = growth.Sample(*columns_of(used.features), *cells, np.array(used.weights))
        rules = growth.Rules(used.n_labels, max_depth=int(self.max_depth or growth.UNLIMITED))
        order = growth.sorted_rows(sample.columns)
        unused = np.random.default_rng(0)
        splits, _, orderings, weights = interruptible(growth.grow, sample, order, rules, unused)
        self._tree = Tree(*splits, orderings, weights)
        self.n_leaves_ = int((self._tree.feature < 0).sum())

    @heeds_the_offer
    def predict(self, X: Any) -> Array:
        values = self._read_features(X).values
        return ranks_of(
            self._tree.ordering[self._tree.leaves(values, self._schema.level_counts > 0)]
        )

    def describe(self) -> str:
        """Show the tree as text, with each leaf's ranking and weight of rows.

        Returns
        -------
        str
            The description, in lines that are ready to print.
        """
        self._check_fitted()
        tree = self._tree
        lines = []
        pending = [(0, -1, "")]
        while pending:
            node, depth, condition = pending.pop()
            line = "|   " * depth + condition
            if tree.feature[node] < 0:
                line += f"{': ' if condition else ''}{self._leaf(node)}"
            else:
                name, passes, fails = self._question(node)
                pending += [
                    (tree.left[node] + 1, depth + 1, f"{name} {fails}"),
                    (tree.left[node], depth + 1, f"{name} {passes}"),
                ]
            if line:
                lines.append(line)
        return "\n".join(lines)

    def to_graphviz(self) -> str:
        """Return the tree as a graph.

        Returns
        -------
        str
            The source of the graph, for Graphviz.
        """
        self._check_fitted()
        tree = self._tree
        labels = {}
        for node, left in enumerate(tree.left.tolist()):
            if tree.feature[node] < 0:
                labels[f"N{node}"] = self._leaf(node)
            else:
                parts = f"N{node}", f"N{node}->N{left}", f"N{node}->N{left + 1}"
                labels |= dict(zip(parts, self._question(node), strict=True))
        lines = [
            f"{element} [label={json.dumps(text, ensure_ascii=False)}]"
            for element, text in labels.items()
        ]
        return "\n".join(["digraph LRT {", *lines, "}\n"])

    def _leaf(self, node: int) -> str:
        ranking = ">".join(self.labels_[label] for label in self._tree.ordering[node])
        return f"{ranking} ({self._tree.weight[node]:g})"

    def _question(self, node: int) -> tuple[str, str, str]:
        """Return a feature's name, and the conditions of the two branches."""
        feature = self._schema.features[self._tree.feature[node]]
        value = float(self._tree.value[node])
        if feature.kind == "nominal":
            level = feature.levels[int(value)]
            return feature.name, f"= {level}", f"!= {level}"
        text = np.datetime64(int(value), "ms") if feature.kind == "date" else value
        return feature.name, f"<= {text}", f"> {text}"

    def __str__(self) -> str:
        return self.describe() if self.__sklearn_is_fitted__() else repr(self)
