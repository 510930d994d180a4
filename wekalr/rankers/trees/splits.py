"""The splits of a grown tree, and how rows go down them."""

from dataclasses import dataclass

import numpy as np

from wekalr._utils.jit import jit
from wekalr._utils.state_checks import require, require_array, require_permutations
from wekalr._utils.types import Array
from wekalr.data.features import Features
from wekalr.rankers.trees.growth import goes_left

SPLIT_FIELDS = ("feature", "value", "missing_left", "left")


@dataclass(frozen=True, eq=False)
class Splits:
    """An entry per node. The root is the first, and children come after their parent."""

    feature: Array  # -1 in a leaf
    value: Array
    missing_left: Array
    left: Array  # the right child is the next node

    def leaves(self, values: Array, is_nominal: Array) -> Array:
        """The leaf of each row."""
        return _descend(self.feature, self.value, self.missing_left, self.left, values, is_nominal)

    def check_splits(self, n_features: int) -> None:
        require_array(self.feature, "a tree's feature", int, [None], (-1, n_features - 1))
        size = len(self.feature)
        inner = np.flatnonzero(self.feature >= 0)
        require_array(self.value, "a tree's value", float, [size], None)
        require_array(self.missing_left, "a tree's missing_left", bool, [size])
        require_array(self.left, "a tree's child", int, [size])
        children = self.left[inner].astype(np.int64)
        require(size == 2 * len(inner) + 1 and (inner < children).all(), "a tree's child")
        require_permutations(np.concatenate([children - 1, children]), "a tree's child")


def columns_of(features: Features) -> tuple[Array, Array]:
    """The values by feature, and which features are nominal."""
    return np.ascontiguousarray(features.values.T), features.schema.level_counts > 0


@jit
def _descend(
    feature: Array, value: Array, missing_left: Array, left: Array, rows: Array, is_nominal: Array
) -> Array:
    leaves = np.zeros(len(rows), dtype=np.int64)
    for row in range(len(rows)):
        node = 0
        while feature[node] >= 0:
            at = feature[node]
            passes = goes_left(rows[row, at], value[node], is_nominal[at], missing_left[node])
            node = left[node] + (not passes)
        leaves[row] = node
    return leaves
