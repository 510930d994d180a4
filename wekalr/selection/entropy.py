"""Discretisation and the information measures behind InfoGain and CFS, compiled."""

import numpy as np

from wekalr._utils.jit import jit
from wekalr._utils.types import Array

_LN2 = float(np.log(2))
_NEGLIGIBLE = 1e-6  # Weka takes a smaller number for zero


@jit
def _x_log_x(x: float) -> float:
    return x * np.log(x) if x > 0 else 0.0


@jit
def _information(counts: Array) -> float:
    """Return the total times the entropy, in nats."""
    result = 0.0
    total = 0.0
    for count in counts:
        result -= _x_log_x(count)
        total += count
    return result + _x_log_x(total)


@jit
def _pays_off(left: Array, right: Array, n_candidates: int) -> bool:
    """Return whether a cut passes Fayyad and Irani's description-length test.

    The cut is coded among the candidates.
    """
    both = left + right
    total = both.sum()
    gain = (_information(both) - _information(left) - _information(right)) / _LN2
    n_classes = np.count_nonzero(both > 0)
    cost = np.log2(n_candidates) + np.log2(3.0**n_classes - 2)
    cost -= n_classes * _information(both) / (total * _LN2)
    for side in (left, right):
        cost += np.count_nonzero(side > 0) * _information(side) / (side.sum() * _LN2)
    return bool(gain > 0 and gain > cost)


@jit
def _cut_points(
    values: Array, classes: Array, weights: Array, n_classes: int, x_log_x_table: Array
) -> Array:
    """Split sorted values at the point of least entropy, recursively, while that pays off.

    `x_log_x_table` holds x log x for whole x, or nothing if the weights are not all 1.
    """
    is_cut = np.zeros(len(values), dtype=np.bool_)
    sides = np.empty((2, n_classes))
    best_sides = np.empty((2, n_classes))
    pending = [(0, len(values))]
    while pending:
        start, end = pending.pop()
        sides[:] = 0.0
        for at in range(start, end):
            sides[1, classes[at]] += weights[at]
        scale = sides[1].sum() * _LN2
        best = -1
        least = np.inf
        n_candidates = 0
        for at in range(start, end - 1):
            sides[0, classes[at]] += weights[at]
            sides[1, classes[at]] -= weights[at]
            if values[at] == values[at + 1]:
                continue
            n_candidates += 1
            # Summed in Weka's order, since rounding decides between equally good cuts.
            negated = 0.0
            for side in range(2):
                size = 0.0
                for label in range(n_classes):
                    count = sides[side, label]
                    negated += x_log_x_table[int(count)] if len(x_log_x_table) else _x_log_x(count)
                    size += count
                negated -= x_log_x_table[int(size)] if len(x_log_x_table) else _x_log_x(size)
            if -negated / scale < least:
                best = at
                least = -negated / scale
                for label in range(n_classes):
                    best_sides[0, label] = sides[0, label]
                    # Subtracting weights leaves dust where a class has run out.
                    best_sides[1, label] = sides[1, label] * (sides[1, label] > 1e-12 * scale)
        if (
            best >= 0
            and best_sides[1].sum() > 0
            and _pays_off(best_sides[0], best_sides[1], n_candidates)
        ):
            is_cut[best] = True
            pending.append((start, best + 1))
            pending.append((best + 1, end))
    return is_cut


@jit
def discretise(
    columns: Array, order: Array, levels: Array, classes: Array, weights: Array, n_classes: int
) -> tuple[Array, Array]:
    """Return each value's bin, and each feature's number of bins, which is also its code for
    missing.

    `columns` and their sorting `order` have a row per feature. Class -1 leaves a row out.
    """
    n_rows = columns.shape[1]
    x_log_x_table = np.empty(n_rows + 1 if (weights == 1).all() else 0)
    for count in range(len(x_log_x_table)):
        x_log_x_table[count] = _x_log_x(float(count))
    bins = np.empty(columns.shape, dtype=np.int32)
    n_bins = levels.copy()
    values = np.empty(n_rows)
    labels = np.empty(n_rows, dtype=np.int64)
    shares = np.empty(n_rows)
    for feature in range(len(columns)):
        column = columns[feature]
        cuts = np.empty(0)
        if not levels[feature]:
            size = 0
            for row in order[feature]:
                if classes[row] >= 0 and not np.isnan(column[row]):
                    values[size] = column[row]
                    labels[size] = classes[row]
                    shares[size] = weights[row]
                    size += 1
            after = np.flatnonzero(
                _cut_points(values[:size], labels, shares, n_classes, x_log_x_table)
            )
            cuts = (values[after] + values[after + 1]) / 2
            n_bins[feature] = len(cuts) + 1
        for row in range(n_rows):
            if np.isnan(column[row]):
                bins[feature, row] = n_bins[feature]
            elif levels[feature]:
                bins[feature, row] = int(column[row])
            else:
                code = 0
                while code < len(cuts) and column[row] > cuts[code]:
                    code += 1
                bins[feature, row] = code
    return bins, n_bins


@jit
def _contingency(first: Array, n_first: int, second: Array, n_second: int, weights: Array) -> Array:
    """Return joint counts. Missing values are spread over the known ones, in proportion."""
    seen = np.zeros((n_first + 1, n_second + 1))
    for row in range(len(weights)):
        seen[first[row], second[row]] += weights[row]
    by_first = np.zeros(n_first)
    by_second = np.zeros(n_second)
    n_complete = 0.0
    for a in range(n_first):
        by_first[a] = seen[a].sum()
        n_complete += seen[a, :n_second].sum()
    for b in range(n_second):
        by_second[b] = seen[:, b].sum()
    n_first_known = by_first.sum()
    n_second_known = by_second.sum()
    if n_first_known == 0 or n_second_known == 0:
        return seen
    table = np.zeros(seen.shape)
    neither = seen[n_first, n_second]
    for a in range(n_first):
        for b in range(n_second):
            table[a, b] = (
                seen[a, b]
                + by_first[a] / n_first_known * seen[n_first, b]
                + by_second[b] / n_second_known * seen[a, n_second]
                + (seen[a, b] / n_complete * neither if n_complete else 0.0)
            )
    table[n_first, n_second] = 0.0 if n_complete else neither
    return table


@jit
def associations(
    bins: Array, n_bins: Array, other: Array, n_other: int, weights: Array
) -> tuple[Array, Array]:
    """Return each feature's information gain, in bits, and symmetrical uncertainty with another
    column.
    """
    gains = np.zeros(len(bins))
    uncertainties = np.zeros(len(bins))
    for feature in range(len(bins)):
        table = _contingency(bins[feature], n_bins[feature], other, n_other, weights)
        by_feature = np.zeros(len(table))
        by_other = np.zeros(table.shape[1])
        within = 0.0
        for a in range(len(table)):
            within += _information(table[a])
            for b in range(table.shape[1]):
                by_feature[a] += table[a, b]
                by_other[b] += table[a, b]
        of_feature = _information(by_feature)
        of_other = _information(by_other)
        gains[feature] = (of_other - within) / (by_other.sum() * _LN2)
        if of_feature >= _NEGLIGIBLE and of_other >= _NEGLIGIBLE:
            uncertainty = 2 * (of_other - within) / (of_feature + of_other)
            uncertainties[feature] = uncertainty if abs(uncertainty) >= _NEGLIGIBLE else 0.0
    return gains, uncertainties
