"""Label-ranking trees."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from wekalr._utils.stored import stored
from wekalr._utils.threads import interruptible
from wekalr._utils.types import Array
from wekalr.base import Ranker, Training
from wekalr.rankers.trees import growth
from wekalr.rankings.encodings import ranks_of


@stored("Tree", "feature", "value", "missing_left", "left", "ordering", "weight")
@dataclass(frozen=True, eq=False)
class Tree:
    """An entry per node; the root is the first."""

    feature: Array  # -1 in a leaf
    value: Array
    missing_left: Array
    left: Array  # the right child is the next node
    ordering: Array
    weight: Array


@stored("LRT", "labels_", "_tree", "n_leaves_")
class LRT(Ranker):
    """A label-ranking tree (Cheng, Hühn and Hüllermeier, 2009), grown as WEKA-LR grows it.

    Splits are binary and there is no pruning. Rankings may be incomplete or partial. A missing
    value follows the heavier branch. Printing a fitted tree shows it.

    Attributes
    ----------
    n_leaves_ : int
    labels_ : list of str
    """

    def _fit(self, training: Training) -> None:
        used = training.usable()
        columns = np.ascontiguousarray(used.features.values.T)
        order = np.vstack(
            [np.argsort(columns, axis=1, kind="stable"), np.arange(len(used.weights))]
        )
        rows = growth.tallies(used.preferences, used.weights)
        nominal = used.features.schema.level_counts > 0
        self._tree = Tree(*interruptible(growth.grow, columns, nominal, rows, order, used.n_labels))
        self.n_leaves_ = int((self._tree.feature < 0).sum())

    def predict(self, X: Any) -> Array:
        """Complete ranks from 1, of shape (n, m), with no ties."""
        values = self._read_features(X).values
        tree, nominal = self._tree, self._schema.level_counts > 0
        nodes, moving = np.zeros(len(values), dtype=int), np.arange(len(values))
        while len(moving := moving[tree.feature[nodes[moving]] >= 0]):
            at = nodes[moving]
            x = values[moving, tree.feature[at]]
            passes = np.where(nominal[tree.feature[at]], x == tree.value[at], x <= tree.value[at])
            nodes[moving] = tree.left[at] + ~np.where(np.isnan(x), tree.missing_left[at], passes)
        return ranks_of(tree.ordering[nodes])

    def describe(self, labels: list[str] | None = None) -> str:
        """The tree as text, with each leaf's ranking and weight of rows.

        Parameters
        ----------
        labels : list of str, optional
            The label names to show, if not `labels_`.
        """
        self.check_fitted()
        tree, names, lines = self._tree, labels or self.labels_, []
        pending = [(0, -1, "")]
        while pending:
            node, depth, condition = pending.pop()
            line = "|   " * depth + condition
            if tree.feature[node] < 0:
                ranking = ">".join(names[label] for label in tree.ordering[node])
                line += f"{': ' if condition else ''}{ranking} ({tree.weight[node]:g})"
            else:
                passes, fails = self._conditions(node)
                pending += [
                    (tree.left[node] + 1, depth + 1, fails),
                    (tree.left[node], depth + 1, passes),
                ]
            lines += [line] if line else []
        return "\n".join(lines)

    def _conditions(self, node: int) -> tuple[str, str]:
        feature, value = (
            self._schema.features[self._tree.feature[node]],
            float(self._tree.value[node]),
        )
        if feature.kind == "nominal":
            level = feature.levels[int(value)]
            return f"{feature.name} = {level}", f"{feature.name} != {level}"
        text = np.datetime64(int(value), "ms") if feature.kind == "date" else value
        return f"{feature.name} <= {text}", f"{feature.name} > {text}"

    def __str__(self) -> str:
        return self.describe() if self.__sklearn_is_fitted__() else repr(self)
