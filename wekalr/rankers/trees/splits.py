"""The splits of a grown tree, and how rows go down them."""

from dataclasses import dataclass

import numpy as np

from wekalr._utils.jit import jit
from wekalr._utils.shapes import array_of
from wekalr._utils.types import Array
from wekalr.data.features import Features
from wekalr.rankers.trees.growth import goes_left

SPLIT_FIELDS = {
    "feature": array_of(int, "nodes", within=(-1, np.inf)),
    "value": array_of(float, "nodes", within=None),
    "missing_left": array_of(bool, "nodes"),
    "left": array_of(int, "nodes"),
}


@dataclass(frozen=True, eq=False)
class Splits:
    """An entry per node. The root is the first, and children come after their parent."""

    feature: Array  # -1 in a leaf
    value: Array
    missing_left: Array
    left: Array  # the right child is the next node

    def leaves(self, values: Array, is_nominal: Array) -> Array:
        """Return the leaf of each row."""
        return _descend(self.feature, self.value, self.missing_left, self.left, values, is_nominal)


def columns_of(features: Features) -> tuple[Array, Array]:
    """Return the values by feature, and which features are nominal."""
    return np.ascontiguousarray(features.values.T), features.schema.level_counts > 0


@jit
def _descend(
    feature: Array, value: Array, missing_left: Array, left: Array, rows: Array, is_nominal: Array
) -> Array:
    leaves = np.zeros(len(rows), dtype=np.int64)
    for row in range(len(rows)):
        node = 0
        while feature[node] >= 0:
            column = feature[node]
            passes = goes_left(
                rows[row, column], value[node], is_nominal[column], missing_left[node]
            )
            node = left[node] + (not passes)
        leaves[row] = node
    return leaves
