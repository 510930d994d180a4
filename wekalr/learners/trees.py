"""The trees of J48 and RandomForest in flat arrays, whether Weka or the tree builder grew them."""

from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any

import numpy as np

from wekalr._utils.batches import row_batches
from wekalr._utils.shapes import NON_NEGATIVE, array_of
from wekalr._utils.stored import stored
from wekalr._utils.threads import check_not_stopped
from wekalr._utils.types import Array
from wekalr.data.features import Features

_MOST_STEPS_AT_ONCE = 1 << 19  # rows times trees, so that Ctrl-C need not wait


@stored(
    "Trees",
    is_forest=bool,
    options=str,
    class_name=str,
    n_classes=int,
    level_counts=array_of(int, None),
    features=array_of(int, "nodes", within=(-2, np.inf)),
    thresholds=array_of(float, "nodes"),
    shares=array_of(float, "nodes"),
    lengths=array_of(int, None, within=NON_NEGATIVE),
    classes=array_of(int, "weights", within=NON_NEGATIVE),
    weights=array_of(float, "weights"),
    totals=array_of(float, None, within=(-0.5, np.inf)),
)
@dataclass(frozen=True, eq=False)
class Trees:
    """One tree of J48, or the trees of a forest.

    The nodes stand tree by tree, and in a tree level by level. So where a node's children are
    follows from how many the nodes before it have.
    """

    is_forest: bool
    options: str  # Weka's
    class_name: str
    n_classes: int
    level_counts: Array  # of each feature, and 0 for a numeric one
    # By node. The feature is -1 in a leaf, and -2 if no training row gets there. A value up to the
    # threshold takes the first branch. A nominal feature has a branch for each level or, with
    # binary splits, one for the level that the threshold names.
    features: Array
    thresholds: Array
    shares: Array  # how much of a row comes here, if it lacks the value that the parent asks for
    # Each node has a list of classes with their weights, and the lists follow one another. J48 then
    # has a second list for each node, as its parent summed it. That is for Weka's text alone.
    lengths: Array
    classes: Array
    weights: Array
    totals: Array  # of each of J48's lists. A forest's are just their sums, so it has none.

    def _has_flag(self, flag: str) -> bool:
        return not self.is_forest and flag in self.options.split()

    @cached_property
    def branch_counts(self) -> Array:
        """Return, by feature, the number of branches of a split on it."""
        return np.where((self.level_counts == 0) | self._has_flag("-B"), 2, self.level_counts)

    @cached_property
    def links(self) -> tuple[Array, Array, int, int]:
        """Return the roots, each node's first child, the depth, and how many nodes they need."""
        from wekalr.learners import descending  # slow to import

        return descending.links(self.features, self.branch_counts)

    @cached_property
    def _arguments(self) -> tuple[Any, Any]:
        from wekalr.learners import descending  # slow to import

        roots, children, depth, _ = self.links
        of_nominal = descending.EQUAL_TO if self._has_flag("-B") else descending.BY_LEVEL
        kinds = np.where(self.level_counts == 0, descending.AT_MOST, of_nominal)
        by_node = self.features, self.thresholds, children, self.shares
        splits = descending.Splits(roots, depth, *by_node, kinds, self.branch_counts)
        starts = np.zeros(len(self.lengths) + 1, np.int32)
        np.cumsum(self.lengths, out=starts[1:])
        lists = starts, self.classes, self.weights, self.totals
        return splits, descending.Answers(self.is_forest, self._has_flag("-A"), *lists)

    def __getstate__(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def distributions(self, features: Features) -> Array:
        """Return each row's class probabilities, which are Weka's to the last bit."""
        from wekalr.learners import descending  # slow to import

        splits, answers = self._arguments
        distributions = np.zeros((len(features), self.n_classes))
        rows_at_once = max(1, _MOST_STEPS_AT_ONCE // max(len(splits.roots), 100))
        for start in range(0, len(features), rows_at_once):
            check_not_stopped()
            rows = slice(start, start + rows_at_once)
            values = features.values[rows]
            values = (
                values.toarray() if features.is_sparse else np.require(values, float, ["C", "W"])
            )
            descending.predict(values, splits, answers, distributions[rows])
        return distributions

    def likeliest(self, features: Features) -> Array:
        """Return each row's likeliest class, or -1 for none. Of equals, Weka takes the first."""
        classes = np.empty(len(features), np.intp)
        for rows in row_batches(len(features), self.n_classes):
            distributions = self.distributions(features.take(rows))
            classes[rows] = np.where(distributions.any(axis=1), distributions.argmax(axis=1), -1)
        return classes
