"""The nearest rows by Euclidean distance: in a k-d tree, or by a scan where columns are many.

Both give exact distances, and the same neighbours in whatever batch a row comes.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from wekalr._utils.jit import jit
from wekalr._utils.threads import check_not_stopped
from wekalr._utils.types import Array

# From some rows and a count, the distances and the rows of that many neighbours, nearest first.
Search = Callable[[Array, int], tuple[Array, Array]]

_MOST_COLUMNS_IN_TREE = 20
_ROWS_AT_ONCE = 1024


class Layout(NamedTuple):
    """How features became columns."""

    level_counts: Array  # by feature; 0 if it is numeric
    centre: Array  # by column: what was subtracted


def search_in(numbers: Array, layout: Layout) -> Search:
    if numbers.shape[1] > _MOST_COLUMNS_IN_TREE:
        return _Scan(numbers, layout)
    return _Tree(numbers)


class _Tree:
    def __init__(self, numbers: Array) -> None:
        self._tree = KDTree(_with_a_column(numbers), leafsize=32, balanced_tree=False)

    def __call__(self, numbers: Array, count: int) -> tuple[Array, Array]:
        distances, rows = self._tree.query(_with_a_column(numbers), range(1, count + 1))
        return distances, rows


def _with_a_column(numbers: Array) -> Array:
    return numbers if numbers.shape[1] else np.zeros((len(numbers), 1))


class _Points(NamedTuple):
    """Two levels of a nominal feature are always √2 apart, so its columns become one code."""

    numeric: Array
    squares: Array  # of each row's length, in the numeric columns
    codes: Array  # (nominal features, rows)


class _Scan:
    def __init__(self, numbers: Array, layout: Layout) -> None:
        self._layout = layout
        # Of rows at one distance the first are taken, and a file may be sorted by its answers.
        self._order = np.random.default_rng(0).permutation(len(numbers))
        numeric, squares, codes = self._points(numbers)
        codes = np.ascontiguousarray(codes[:, self._order])
        self._known = _Points(numeric[self._order], squares[self._order], codes)

    def _points(self, numbers: Array) -> _Points:
        levels, centre = self._layout
        widths = np.maximum(levels, 1)
        numeric = np.ascontiguousarray(numbers[:, np.repeat(levels == 0, widths)])
        codes = np.empty((np.count_nonzero(levels), len(numbers)), np.int32)
        for feature, (end, width) in enumerate(
            np.column_stack([widths.cumsum(), widths])[levels > 0]
        ):
            columns = slice(end - width, end)
            codes[feature] = (numbers[:, columns] > 0.5 - centre[columns]).argmax(axis=1)
        return _Points(numeric, np.einsum("ij,ij->i", numeric, numeric), codes)

    def __call__(self, numbers: Array, count: int) -> tuple[Array, Array]:
        with np.errstate(over="ignore", invalid="ignore"):
            asked = self._points(numbers)
            squared = np.full((len(numbers), count), np.inf)
            rows = np.zeros(squared.shape, np.int64)
            for first in range(0, len(self._order), _ROWS_AT_ONCE):
                check_not_stopped()
                products = asked.numeric @ self._known.numeric[first : first + _ROWS_AT_ONCE].T
                _take_nearer(asked, self._known, first, products, squared, rows)
        in_order = np.arange(len(rows))[:, None], np.lexsort([rows, squared])
        return np.sqrt(squared[in_order]), self._order[rows[in_order]]


@jit
def _take_nearer(
    asked: _Points, known: _Points, first: int, products: Array, squared: Array, rows: Array
) -> None:
    """Merge some known rows into each asked row's heap of the nearest, whose top is the farthest.

    A distance from a dot product is quick but loses digits, so it only rules rows out.
    """
    width = asked.numeric.shape[1]
    size = products.shape[1]
    at_least = 1 - 1e-15 * (width + 4)
    nominal = np.empty(size)
    bounds = np.empty(size)
    for row in range(len(products)):
        nominal[:] = 0.0
        for feature in range(len(known.codes)):
            code = asked.codes[feature, row]
            codes = known.codes[feature, first:]
            for at in range(size):
                nominal[at] += 2.0 * (codes[at] != code)
        asked_square = asked.squares[row]
        squares = known.squares[first:]
        dots = products[row]
        for at in range(size):
            bounds[at] = at_least * (asked_square + squares[at]) - 2 * dots[at] + nominal[at]
        nearest = squared[row]
        nearest_rows = rows[row]
        farthest = squared[row, 0]
        for at in range(size):
            if bounds[at] >= farthest:
                continue
            distance = 0.0
            for column in range(width):
                distance += (asked.numeric[row, column] - known.numeric[first + at, column]) ** 2
            distance += nominal[at]
            if distance < farthest:
                _replace_top(nearest, nearest_rows, distance, first + at)
                farthest = nearest[0]


@jit
def _replace_top(heap: Array, rows: Array, distance: float, row: int) -> None:
    place = 0
    child = 1
    while child < len(heap):
        if child + 1 < len(heap) and heap[child + 1] > heap[child]:
            child += 1
        if heap[child] <= distance:
            break
        heap[place] = heap[child]
        rows[place] = rows[child]
        place = child
        child = 2 * child + 1
    heap[place] = distance
    rows[place] = row
