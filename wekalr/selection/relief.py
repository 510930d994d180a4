"""ReliefF, compiled. Distances are computed a row at a time, so memory is linear in the rows.

`columns` has a row per feature, with numeric features scaled to [0, 1].
"""

import numpy as np

from wekalr._utils.jit import jit
from wekalr._utils.types import Array

NEIGHBOURS = 10
_GROUPS = 192  # the mean of this many minima is a radius that holds a little fewer rows


@jit
def _difference(a: float, b: float, levels: int) -> float:
    if np.isnan(a) or np.isnan(b):
        if levels:
            return 1 - 1 / levels
        known = b if np.isnan(a) else a
        return 1.0 if np.isnan(known) else max(known, 1 - known)
    return 1.0 * (a != b) if levels else abs(a - b)


@jit
def _fill_distances(
    columns: Array, levels: Array, is_plain: Array, row: int, distances: Array
) -> None:
    distances[:] = 0.0
    for feature in range(len(columns)):
        column = columns[feature]
        own_value = columns[feature, row]
        if is_plain[feature]:
            for other in range(len(column)):
                distances[other] += abs(column[other] - own_value)
        else:
            for other in range(len(column)):
                distances[other] += _difference(column[other], own_value, levels[feature])


@jit
def _find_nearest(
    distances: Array, classes: Array, row: int, nearest: Array, n_nearest: Array, bounds: Array
) -> None:
    """Fill in the nearest rows of each class. `bounds` must come in as infinite.

    Among equally distant rows, Weka's choice follows from this procedure: in row order, a row
    that is strictly nearer takes the first slot that holds the farthest one.
    """
    n_nearest[:] = 0
    for other in range(len(distances)):
        label = classes[other]
        if label < 0 or distances[other] >= bounds[label] or other == row:
            continue
        slot = n_nearest[label]
        if slot < NEIGHBOURS:
            n_nearest[label] += 1
        else:
            slot = 0
            while distances[nearest[label, slot]] != bounds[label]:
                slot += 1
        nearest[label, slot] = other
        if n_nearest[label] == NEIGHBOURS:
            farthest = 0.0
            for slot in range(NEIGHBOURS):
                farthest = max(farthest, distances[nearest[label, slot]])
            bounds[label] = farthest


@jit
def _shortlist(distances: Array, row: int, listed: Array) -> int:
    """List every other row within some small distance, nearest first. Return how many."""
    minima = np.full(_GROUPS, np.inf)
    for start in range(0, len(distances) - _GROUPS + 1, _GROUPS):
        for group in range(_GROUPS):
            minima[group] = min(minima[group], distances[start + group])
    radius = minima.mean()
    count = 0
    for other in range(len(distances)):
        if distances[other] <= radius and other != row:
            if count == len(listed):
                return 0
            place = count
            while place and distances[listed[place - 1]] > distances[other]:
                listed[place] = listed[place - 1]
                place -= 1
            listed[place] = other
            count += 1
    return count


@jit
def _read_nearest(
    distances: Array, classes: Array, listed: Array, nearest: Array, n_nearest: Array
) -> bool:
    """Fill in each class's nearest rows from a shortlist.

    Return False if the list is too short, or ends in a tie.
    """
    n_nearest[:] = 0
    n_open = len(n_nearest)
    last = 0.0
    for other in listed:
        label = classes[other]
        if not n_open and distances[other] > last:
            break
        if label >= 0 and n_nearest[label] < NEIGHBOURS:
            nearest[label, n_nearest[label]] = other
            last = distances[other]
            n_nearest[label] += 1
            n_open -= n_nearest[label] == NEIGHBOURS
        elif label >= 0 and distances[other] == distances[nearest[label, NEIGHBOURS - 1]]:
            return False
    return not n_open


@jit
def _add_differences(
    rows: Array, levels: Array, all_plain: bool, row: int, other: int, factor: float, scores: Array
) -> None:
    if all_plain:
        for feature in range(len(scores)):
            scores[feature] += factor * abs(rows[row, feature] - rows[other, feature])
    else:
        for feature in range(len(scores)):
            scores[feature] += factor * _difference(
                rows[row, feature], rows[other, feature], levels[feature]
            )


@jit
def add_class_scores(
    columns: Array,
    rows: Array,
    levels: Array,
    is_plain: Array,
    problems: Array,
    priors: Array,
    weights: Array,
    start: int,
    end: int,
    scores: Array,
) -> None:
    """Add some rows' terms to the scores of several problems, which share the distances."""
    n_classes = priors.shape[1]
    all_plain = bool(is_plain.all())
    distances = np.empty(len(rows))
    bounds = np.empty(n_classes)
    listed = np.empty(3 * _GROUPS, dtype=np.int64)
    nearest = np.empty((n_classes, NEIGHBOURS), dtype=np.int64)
    n_nearest = np.empty(n_classes, dtype=np.int64)
    for row in range(start, end):
        _fill_distances(columns, levels, is_plain, row, distances)
        n_listed = _shortlist(distances, row, listed)
        for problem in range(len(problems)):
            own_class = problems[problem, row]
            if own_class < 0:
                continue
            if not _read_nearest(
                distances, problems[problem], listed[:n_listed], nearest, n_nearest
            ):
                bounds[:] = np.inf
                _find_nearest(distances, problems[problem], row, nearest, n_nearest, bounds)
            others = 0.0
            for label in range(n_classes):
                others += priors[problem, label] * (label != own_class)
            for label in range(n_classes):
                for slot in range(n_nearest[label]):
                    share = -1.0 if label == own_class else priors[problem, label] / others
                    factor = weights[row] * share / n_nearest[label]
                    _add_differences(
                        rows, levels, all_plain, row, nearest[label, slot], factor, scores[problem]
                    )


@jit
def nearest_rows(columns: Array, levels: Array, is_plain: Array, start: int, end: int) -> Array:
    """Return the nearest rows of some rows, whatever their class."""
    n_rows = columns.shape[1]
    neighbours = np.zeros((end - start, NEIGHBOURS), dtype=np.int64)
    distances = np.empty(n_rows)
    one_class = np.zeros(n_rows, dtype=np.int32)
    n_nearest = np.empty(1, dtype=np.int64)
    bounds = np.empty(1)
    for row in range(start, end):
        _fill_distances(columns, levels, is_plain, row, distances)
        bounds[0] = np.inf
        _find_nearest(
            distances, one_class, row, neighbours[row - start : row - start + 1], n_nearest, bounds
        )
    return neighbours[:, : min(NEIGHBOURS, n_rows - 1)]


@jit
def weighted_differences(
    rows: Array, levels: Array, start: int, neighbours: Array, factors: Array
) -> Array:
    """Return each feature's summed differences between rows and their neighbours."""
    totals = np.zeros(rows.shape[1])
    for at in range(len(neighbours)):
        for slot in range(neighbours.shape[1]):
            _add_differences(
                rows, levels, False, start + at, neighbours[at, slot], factors[at, slot], totals
            )
    return totals
