"""The splits of a grown tree, and how rows go down them."""

from dataclasses import dataclass

import numpy as np

from wekalr._utils.jit import jit
from wekalr._utils.types import Array
from wekalr.data.features import Features
from wekalr.errors import DataError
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
        self._check(len(is_nominal))
        return _descend(self.feature, self.value, self.missing_left, self.left, values, is_nominal)

    def _check(self, n_features: int) -> None:
        """Compiled code follows the indices unchecked, and they may come from a file."""
        size, inner = len(self.feature), np.flatnonzero(self.feature >= 0)
        if not (
            0 < size == len(self.value) == len(self.missing_left) == len(self.left)
            and self.feature.max() < n_features
            and ((inner < self.left[inner]) & (self.left[inner] < size - 1)).all()
        ):
            raise DataError("a tree points outside itself")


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
