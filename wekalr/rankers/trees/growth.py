"""Growing a label-ranking tree, compiled, with a stack in place of recursion.

A set of rows is summed up as a tally: a flat m × m matrix of wins minus losses, then the weight
of its preferences, the weight of its rows, and their number.
"""

import numpy as np

from wekalr._utils.jit import jit
from wekalr._utils.types import Array

_MIN_GAIN = 1e-6
_MIN_ROWS = 2
_PREFERENCES, _WEIGHT, _ROWS = -3, -2, -1


def tallies(preferences: Array, weights: Array) -> Array:
    """One tally per row. A row of weight w > 1 counts as w rows, as if it were repeated."""
    margins = preferences.astype(np.int8) - preferences.transpose(0, 2, 1)
    counted = [
        margins.reshape(len(margins), -1),
        preferences.sum(axis=(1, 2)),
        np.ones(len(margins)),
    ]
    return np.column_stack([np.column_stack(counted) * weights[:, None], np.maximum(weights, 1)])


@jit
def _rank(tally: Array, parent: Array, ordering: Array, net: Array) -> float:
    """Fill in the greedy ordering, and return the share of preferences that agree with it."""
    m, slack = len(parent), 1e-11 * tally[_PREFERENCES]
    for label in range(m):
        total = 0.0
        for other in range(m):
            total += tally[label * m + other]
        net[label] = total
    surplus = 0.0
    for place in range(m):
        best, most = -1, slack
        for label in range(m):
            if net[label] > most:
                best, most = label, net[label] + slack
        if best < 0:  # wins equal losses for all that remain
            for label in parent:
                if net[label] > -np.inf:
                    best = label
                    break
        ordering[place] = best
        surplus += net[best]
        for label in range(m):
            net[label] += tally[best * m + label]
        net[best] = -np.inf
    return float(0.5 + 0.5 * surplus / tally[_PREFERENCES])


@jit
def _add(tally: Array, other: Array) -> None:
    for at in range(len(tally)):
        tally[at] += other[at]


@jit
def _best_split(
    columns: Array,
    is_nominal: Array,
    rows: Array,
    order: Array,
    total: Array,
    ranking: Array,
    purity: float,
    gains: Array,
) -> tuple[int, float, bool]:
    """The feature (-1 for none), the value, and whether missing values go left.

    `order` has the node's rows sorted by each feature, and last in their order in the data.
    """
    m, n_rows = len(ranking), order.shape[1]
    scratch, net = np.empty(m, dtype=np.int64), np.empty(m)
    passed, missing, left, right = (
        np.empty(len(total)),
        np.empty(len(total)),
        np.empty(len(total)),
        np.empty(len(total)),
    )
    best_gain, best = 0.0, (-1, 0.0, False)
    for feature in range(len(columns)):
        column, by_value = columns[feature], order[feature]
        passed[:], missing[:] = 0.0, 0.0
        n_known, first_row = n_rows, -1
        while n_known and np.isnan(column[by_value[n_known - 1]]):
            n_known -= 1
            _add(missing, rows[by_value[n_known]])
        for row in by_value:
            gains[row, 0] = -np.inf
        for at in range(n_known):
            row = by_value[at]
            _add(passed, rows[row])
            first_row = row if first_row < 0 else first_row
            if at + 1 < n_known and column[by_value[at + 1]] == column[row]:
                continue
            missing_left = 2 * passed[_WEIGHT] >= total[_WEIGHT] - missing[_WEIGHT]
            for cell in range(len(total)):
                left[cell] = passed[cell] + missing[cell] * missing_left
                right[cell] = total[cell] - left[cell]
            enough = min(left[_ROWS], right[_ROWS]) >= _MIN_ROWS - 1e-9
            if enough and right[_PREFERENCES] > 1e-11 * total[_PREFERENCES]:
                gain = left[_PREFERENCES] * np.log2(_rank(left, ranking, scratch, net))
                gain += right[_PREFERENCES] * np.log2(_rank(right, ranking, scratch, net))
                gains[first_row, 0] = gain / total[_PREFERENCES] - np.log2(purity)
                gains[first_row, 1] = missing_left
            first_row = -1
            if is_nominal[feature]:
                passed[:] = 0.0
        # Candidates compete in the order in which their values first appear.
        for row in order[-1]:
            if gains[row, 0] > best_gain + _MIN_GAIN:
                best_gain, best = gains[row, 0], (feature, column[row], gains[row, 1] > 0)
    return best


@jit
def _goes_left(x: float, value: float, is_nominal: bool, missing_left: bool) -> bool:
    if np.isnan(x):
        return missing_left
    return x == value if is_nominal else x <= value


@jit
def grow(
    columns: Array, is_nominal: Array, rows: Array, order: Array, m: int
) -> tuple[Array, Array, Array, Array, Array, Array]:
    """The fields of `lrt.Tree`."""
    most = 2 * len(rows)
    features, values = np.full(most, -1), np.zeros(most)
    missing_left, children = np.zeros(most, dtype=np.bool_), np.zeros(most, dtype=np.int64)
    orderings, weights = np.empty((most, m), dtype=np.int64), np.zeros(most)
    gains, net = np.empty((len(rows), 2)), np.empty(m)
    sent_left = np.empty(len(rows), dtype=np.bool_)
    pending, n_nodes = [(0, -1, 0, len(rows))], 1
    while pending:
        node, parent, start, end = pending.pop()
        total = np.zeros(rows.shape[1])
        for row in order[-1, start:end]:
            _add(total, rows[row])
        purity = _rank(
            total, orderings[parent] if parent >= 0 else np.arange(m), orderings[node], net
        )
        weights[node] = total[_WEIGHT]
        if purity >= 1:
            continue
        own = order[:, start:end].copy()
        feature, value, to_left = _best_split(
            columns, is_nominal, rows, own, total, orderings[node], purity, gains
        )
        if feature < 0:
            continue
        features[node], values[node], missing_left[node], children[node] = (
            feature,
            value,
            to_left,
            n_nodes,
        )
        middle = start
        for row in own[-1]:
            sent_left[row] = _goes_left(columns[feature, row], value, is_nominal[feature], to_left)
            middle += sent_left[row]
        for key in range(len(own)):
            next_left, next_right = start, middle
            for row in own[key]:
                order[key, next_left if sent_left[row] else next_right] = row
                next_left += sent_left[row]
                next_right += not sent_left[row]
        pending.append((n_nodes + 1, node, middle, end))
        pending.append((n_nodes, node, start, middle))
        n_nodes += 2
    return (
        features[:n_nodes],
        values[:n_nodes],
        missing_left[:n_nodes],
        children[:n_nodes],
        orderings[:n_nodes],
        weights[:n_nodes],
    )
