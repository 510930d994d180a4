"""How pure a set of rows is, compiled.

Each row is a vector of small whole numbers, its cells. A set of rows is summed up as a tally: its
weighted cells, then the weight of its known pairs, the weight of its rows, and their number.
"""

from math import comb

import numpy as np

from wekalr._utils.batches import row_batches
from wekalr._utils.jit import jit
from wekalr._utils.prefetch import prefetch
from wekalr._utils.types import Array
from wekalr.rankings.pairs import AHEAD, BEHIND, TIED, UNKNOWN, outcomes_of

PAIRS = -3
WEIGHT = -2
ROWS = -1


def margin_cells(rankings: Array) -> tuple[Array, Array]:
    """Return the cells for `rank`, which are wins minus losses, and each row's number of pairs."""
    n_rows, m = rankings.shape[:2]
    margins = np.empty((n_rows, comb(m, 2)), np.int8)
    n_pairs = np.empty(n_rows, np.intp)
    for rows in row_batches(n_rows, m * m):
        outcomes = outcomes_of(rankings[rows], False)
        margins[rows] = np.subtract(outcomes == AHEAD, outcomes == BEHIND, dtype=np.int8)
        n_pairs[rows] = np.count_nonzero(margins[rows], axis=1)
    return margins, n_pairs


def outcome_cells(outcomes: Array, with_ties: bool) -> tuple[Array, Array]:
    """Return the 0/1 cells for `agreement`, and each row's number of pairs."""
    cells = np.hstack([outcomes == outcome for outcome in range(TIED + with_ties)], dtype=np.int8)
    return np.ascontiguousarray(cells), np.count_nonzero(outcomes != UNKNOWN, axis=1)


@jit
def add(tally: Array, cells: Array, n_pairs: Array, weights: Array, row: int, coming: int) -> None:
    """A row of weight w > 1 counts as w rows, as if it were repeated.

    A node's rows lie scattered, so it starts to load a row that is `coming` soon.
    """
    prefetch(cells, coming)
    prefetch(n_pairs, coming)
    prefetch(weights, coming)
    weight = weights[row]
    for at in range(cells.shape[1]):
        tally[at] += cells[row, at] * weight
    tally[PAIRS] += n_pairs[row] * weight
    tally[WEIGHT] += weight
    tally[ROWS] += max(weight, 1.0)


@jit
def rank(tally: Array, parent: Array, ordering: Array, scratch: Array) -> float:
    """Fill in the greedy ordering, and return the share of preferences that agree with it.

    `scratch` is (m + 1, m), with zeros on its diagonal.
    """
    m = len(parent)
    slack = 1e-11 * tally[PAIRS]
    pair = 0
    margins = scratch[:m]
    net = scratch[m]
    for label in range(m):
        for other in range(label + 1, m):
            margins[label, other] = tally[pair]
            margins[other, label] = -tally[pair]
            pair += 1
    for label in range(m):
        total = 0.0
        for other in range(m):
            total += margins[label, other]
        net[label] = total
    surplus = 0.0
    for place in range(m):
        best = -1
        most = slack
        for label in range(m):
            if net[label] > most:
                best = label
                most = net[label] + slack
        if best < 0:  # wins equal losses for all that remain
            for at in range(m):
                if net[parent[at]] > -np.inf:
                    best = parent[at]
                    break
        ordering[place] = best
        surplus += net[best]
        for label in range(m):
            net[label] += margins[best, label]
        net[best] = -np.inf
    return float(0.5 + 0.5 * surplus / tally[PAIRS])


@jit
def majority_share(left: Array, right: Array) -> float:
    """Return the share of preferences that agree with their pair's majority on their own side.

    No ordering agrees with more, and the logarithm is concave, so this bounds a cut's quality.
    """
    surplus = 0.0
    for pair in range(len(left) + PAIRS):
        surplus += abs(left[pair]) + abs(right[pair])
    return float(0.5 + 0.5 * surplus / (left[PAIRS] + right[PAIRS]))


@jit
def agreement(tally: Array, n_outcomes: int) -> float:
    """Return 1 minus the Gini impurity of each pair's known outcomes, averaged by weight."""
    n_pairs = (len(tally) + PAIRS) // n_outcomes
    total = 0.0
    for pair in range(n_pairs):
        ahead = tally[pair]
        behind = tally[n_pairs + pair]
        tied = tally[2 * n_pairs + pair] if n_outcomes > 2 else 0.0
        known = ahead + behind + tied
        if known > 1e-11 * tally[PAIRS]:
            total += (ahead * ahead + behind * behind + tied * tied) / known
    return float(total / tally[PAIRS]) if tally[PAIRS] > 0 else 1.0
