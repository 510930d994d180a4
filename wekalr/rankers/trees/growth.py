"""Growing a tree of rankings, compiled, with a stack in place of recursion."""

from typing import Any, NamedTuple

import numpy as np

from wekalr._utils.jit import jit
from wekalr._utils.prefetch import prefetch
from wekalr._utils.types import Array
from wekalr.rankers.trees.criteria import PAIRS, ROWS, WEIGHT, add, agreement, majority_share, rank

_MIN_GAIN = 1e-6
_LOOK_AHEAD = 8  # rows
UNLIMITED = 2**62


class Sample(NamedTuple):
    columns: Array  # (features, n)
    is_nominal: Array
    cells: Array  # see `criteria`
    n_pairs: Array
    weights: Array


class Rules(NamedTuple):
    n_labels: int = 0  # for LRT's criterion; or else
    n_outcomes: int = 0  # for Gini's, on the pairs' outcomes
    min_rows: float = 2.0
    max_depth: int = UNLIMITED
    max_features: int = UNLIMITED  # more are tried at a node until one has a gain
    halfway: bool = False  # cut between two values, not at the lower one
    random_cuts: bool = False  # try one cut of each feature


def sorted_rows(columns: Array) -> Array:
    """Return the rows sorted by each feature, with missing values last, and then in the data's
    order.
    """
    by_value = np.argsort(columns, axis=1, kind="stable")
    return np.vstack([by_value, np.arange(columns.shape[1])], dtype=np.int32)


@jit
def _quality(tally: Array, rules: Rules, parent: Array, ordering: Array, scratch: Array) -> float:
    """Return 0 for rows that all agree, and less the more they differ."""
    if rules.n_outcomes:
        return agreement(tally, rules.n_outcomes) - 1
    return float(np.log2(rank(tally, parent, ordering, scratch)))


@jit
def _tally_missing(sample: Sample, column: Array, by_value: Array, tally: Array) -> int:
    """Add the rows with no value, which come last, to a tally. Return how many others there are."""
    n_known = len(by_value)
    while n_known and np.isnan(column[by_value[n_known - 1]]):
        n_known -= 1
        coming = by_value[max(n_known - _LOOK_AHEAD, 0)]
        add(tally, sample.cells, sample.n_pairs, sample.weights, by_value[n_known], coming)
    return n_known


@jit
def _may_win(left: Array, right: Array, total: Array, rules: Rules, least_share: float) -> bool:
    """Return whether both sides of a cut are large enough, and its quality could be the best."""
    if min(left[ROWS], right[ROWS]) < rules.min_rows - 1e-9:
        return False
    if left[PAIRS] <= 0 or right[PAIRS] <= 1e-11 * total[PAIRS]:
        return False
    return rules.n_outcomes > 0 or majority_share(left, right) > least_share


@jit
def _threshold(value: float, following: float, is_nominal: bool, rules: Rules) -> float:
    middle = value / 2 + following / 2
    return middle if rules.halfway and not is_nominal and middle < following else value


@jit
def _score_cuts(
    sample: Sample,
    feature: int,
    by_value: Array,
    total: Array,
    ranking: Array,
    to_beat: float,
    rules: Rules,
    rng: Any,
    square: Array,
    cuts: Array,
) -> None:
    """Note each cut in `cuts`, at the first row of its value: quality, value and missing side.

    One whose quality cannot exceed `to_beat` may be left out.
    """
    column = sample.columns[feature]
    is_nominal = sample.is_nominal[feature]
    cells = sample.cells
    n_pairs = sample.n_pairs
    weights = sample.weights
    passed, missing, left, right = np.zeros((4, len(total)))
    ordering = np.empty_like(ranking)
    least_share = 2.0**to_beat
    for row in by_value:
        cuts[row, 0] = -np.inf
    n_known = _tally_missing(sample, column, by_value, missing)
    if not n_known or column[by_value[0]] == column[by_value[n_known - 1]]:
        return
    drawn = -np.inf
    if rules.random_cuts:
        drawn = rng.uniform(column[by_value[0]], column[by_value[n_known - 1]])

    first_row = -1
    for place in range(n_known):
        row = by_value[place]
        coming = by_value[min(place + _LOOK_AHEAD, n_known - 1)]
        prefetch(column, coming)
        prefetch(cuts, coming)
        add(passed, cells, n_pairs, weights, row, coming)
        if first_row < 0:
            first_row = row
        value = column[row]
        following = column[by_value[place + 1]] if place + 1 < n_known else np.inf
        if following == value or following <= drawn:
            continue
        missing_left = 2 * passed[WEIGHT] >= total[WEIGHT] - missing[WEIGHT]
        for cell in range(len(total)):
            left[cell] = passed[cell] + missing[cell] * missing_left
            right[cell] = total[cell] - left[cell]
        if _may_win(left, right, total, rules, least_share):
            quality = left[PAIRS] * _quality(left, rules, ranking, ordering, square)
            quality += right[PAIRS] * _quality(right, rules, ranking, ordering, square)
            threshold = _threshold(value, following, is_nominal, rules)
            cuts[first_row, 0] = quality / total[PAIRS]
            cuts[first_row, 1] = drawn if rules.random_cuts else threshold
            cuts[first_row, 2] = missing_left
        if rules.random_cuts:
            return
        first_row = -1
        if is_nominal:
            passed[:] = 0.0


@jit
def goes_left(x: float, value: float, is_nominal: bool, missing_left: bool) -> bool:
    if np.isnan(x):
        return missing_left
    return x == value if is_nominal else x <= value


@jit
def _partition(order: Array, start: int, end: int, sent_left: Array, scratch: Array) -> int:
    """Move a node's rows to its children, in every order. Return where the right one starts."""
    middle = start
    for rows in order:
        middle = start
        n_right = 0
        for at in range(start, end):
            # The row is written to both sides, and stays on one. That spares a branch.
            row = rows[at]
            rows[middle] = row
            scratch[n_right] = row
            middle += sent_left[row]
            n_right += not sent_left[row]
        for at in range(n_right):
            rows[middle + at] = scratch[at]
    return middle


@jit
def grow(
    sample: Sample, order: Array, rules: Rules, rng: Any
) -> tuple[tuple[Array, Array, Array, Array], Array, Array, Array]:
    """Return a tree's splits (see `splits`), and each node's span, greedy ordering and weight.

    `order` is from `sorted_rows`. It is rearranged, so that a node's rows are a span of it.
    """
    n_features = len(order) - 1
    n_rows = order.shape[1]
    features = np.full(2 * n_rows, -1)
    values = np.zeros(2 * n_rows)
    missing_left = np.zeros(2 * n_rows, np.bool_)
    children = np.zeros(2 * n_rows, np.int64)
    spans = np.zeros((2 * n_rows, 2), np.int32)
    weights = np.zeros(2 * n_rows)
    orderings = np.empty((2 * n_rows, rules.n_labels), np.int64)
    square = np.zeros((rules.n_labels + 1, rules.n_labels))  # scratch for `rank`
    cuts = np.empty((len(sample.weights), 3))
    sent_left = np.empty(len(sample.weights), np.bool_)
    scratch = np.empty(n_rows, np.int32)
    candidates = np.arange(n_features)
    total = np.empty(sample.cells.shape[1] - PAIRS)
    pending = [(0, -1, 0)]
    n_nodes = 1
    spans[0, 1] = n_rows
    while pending:
        node, parent, depth = pending.pop()
        start, end = spans[node]
        rows = order[-1, start:end]
        total[:] = 0.0
        for at in range(len(rows)):
            coming = rows[min(at + _LOOK_AHEAD, len(rows) - 1)]
            add(total, sample.cells, sample.n_pairs, sample.weights, rows[at], coming)
        inherited = orderings[parent] if parent >= 0 else np.arange(rules.n_labels)
        quality = _quality(total, rules, inherited, orderings[node], square)
        weights[node] = total[WEIGHT]
        if quality > -_MIN_GAIN or depth >= rules.max_depth:
            continue
        best_gain = 0.0
        for tried in range(n_features):
            if tried >= rules.max_features and best_gain:
                break
            if rules.max_features < n_features:
                other = tried + int(rng.random() * (n_features - tried))
                candidates[tried], candidates[other] = candidates[other], candidates[tried]
            feature = candidates[tried]
            by_value = order[feature, start:end]
            _score_cuts(
                sample,
                feature,
                by_value,
                total,
                orderings[node],
                quality + best_gain,
                rules,
                rng,
                square,
                cuts,
            )
            for row in rows:  # cuts compete in the order in which their values first appear
                if cuts[row, 0] - quality > best_gain + _MIN_GAIN:
                    best_gain = cuts[row, 0] - quality
                    features[node] = feature
                    values[node] = cuts[row, 1]
                    missing_left[node] = cuts[row, 2] > 0
        if not best_gain:
            continue
        column = sample.columns[features[node]]
        is_nominal = sample.is_nominal[features[node]]
        for row in rows:
            sent_left[row] = goes_left(column[row], values[node], is_nominal, missing_left[node])
        middle = _partition(order, start, end, sent_left, scratch)
        children[node] = n_nodes
        spans[n_nodes : n_nodes + 2] = spans[node]
        spans[n_nodes, 1] = spans[n_nodes + 1, 0] = middle
        pending.append((n_nodes + 1, node, depth + 1))
        pending.append((n_nodes, node, depth + 1))
        n_nodes += 2
    kept = np.arange(n_nodes)
    splits = features[kept], values[kept], missing_left[kept], children[kept]
    return splits, spans[kept], orderings[kept], weights[kept]
