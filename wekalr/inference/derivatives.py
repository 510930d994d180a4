"""Second derivatives of `plackett_luce_loss` by the utilities, compiled."""

import numpy as np

from wekalr._utils.jit import jit
from wekalr._utils.types import Array

_LEAST_UTILITY = -300.0  # below the best; its square must still be a number


@jit
def _add_row(
    strength: Array,
    order: Array,
    rank: Array,
    weight: float,
    scratch: Array,
    slopes: Array,
    bends: Array,
) -> float:
    """Add one row's slopes, and each pair's curvature in one of its two cells. Return the loss.

    With empty `bends`, the curvature is skipped.
    """
    count = len(order)
    while np.isnan(rank[order[count - 1]]):
        count -= 1
    loss, chance, below, so_far = 0.0, 1.0, 0.0, 0.0
    for at in range(count - 1, -1, -1):
        if at + 1 == count or rank[order[at]] != rank[order[at + 1]]:
            below = so_far
        scratch[at] = 1 / (strength[order[at]] + below)  # of all that this label was chosen from
        so_far += strength[order[at]]
        chance *= strength[order[at]] * scratch[at]
        if chance < 1e-100 or at == 0:  # logarithms are dear
            loss, chance = loss - np.log(chance), 1.0
    # Sums over the choices in which a label was left over: those of labels above it.
    left, left_squared, total, total_squared = 0.0, 0.0, 0.0, 0.0
    for at in range(count):
        a, share = order[at], scratch[at]
        if at == 0 or rank[a] != rank[order[at - 1]]:
            left, left_squared = total, total_squared
        total, total_squared = total + share, total_squared + share**2
        slopes[a] += weight * (strength[a] * (left + share) - 1)
        if not len(bends):
            continue
        if_tied = weight * strength[a] * left_squared
        if_ahead = if_tied + weight * strength[a] * share**2
        for later in range(at + 1, count):
            b = order[later]
            bends[a, b] -= (if_ahead if rank[b] > rank[a] else if_tied) * strength[b]
    return weight * loss


@jit
def _complete(bends: Array) -> None:
    """A curvature is symmetric, and its rows sum to 0."""
    for a in range(len(bends)):
        for b in range(a):
            bends[a, b] = bends[b, a] = both = bends[a, b] + bends[b, a]
            bends[a, a] -= both
            bends[b, b] -= both


@jit
def curvatures(utilities: Array, orderings: Array, ranks: Array, weights: Array) -> Array:
    """Of shape (n, m, m)."""
    n, m = utilities.shape
    found, scratch, slopes = np.zeros((n, m, m)), np.empty(m), np.zeros(m)
    for row in range(n):
        best = utilities[row][~np.isnan(ranks[row])].max()
        strength = np.exp(np.clip(utilities[row] - best, _LEAST_UTILITY, 0.0))
        _add_row(strength, orderings[row], ranks[row], weights[row], scratch, slopes, found[row])
        _complete(found[row])
    return found


@jit
def summed_derivatives(
    utilities: Array, orderings: Array, ranks: Array, weights: Array
) -> tuple[float, Array, Array]:
    """The loss, slopes and curvature of all rows, where they have the same utilities."""
    m, loss = len(utilities), 0.0
    bends, scratch, slopes = np.zeros((m, m)), np.empty(m), np.zeros(m)
    strength = np.exp(np.maximum(utilities - utilities.max(), _LEAST_UTILITY))
    for row in range(len(ranks)):
        loss += _add_row(strength, orderings[row], ranks[row], weights[row], scratch, slopes, bends)
    _complete(bends)
    return loss, slopes, bends


@jit
def slopes_by_row(utilities: Array, orderings: Array, ranks: Array) -> Array:
    """Return each row's slopes, where all rows have the same utilities."""
    n, m = ranks.shape
    slopes = np.zeros((n, m))
    scratch = np.empty(m)
    no_bends = np.empty((0, 0))
    strength = np.exp(np.maximum(utilities - utilities.max(), _LEAST_UTILITY))
    for row in range(n):
        _add_row(strength, orderings[row], ranks[row], 1.0, scratch, slopes[row], no_bends)
    return slopes
