"""Convex losses of utilities, compiled. Each returns its weighted sum, and the slopes."""

import numpy as np

from wekalr._utils.jit import jit
from wekalr._utils.types import Array
from wekalr.rankings.pairs import AHEAD, BEHIND


@jit
def pair_loss(
    utilities: Array, outcomes: Array, weights: Array, rounding: float
) -> tuple[float, Array]:
    """The logistic loss of every preference or, with a `rounding`, its hinge loss.

    The hinge's corner is then a parabola of that width.
    """
    total, slopes, m = 0.0, np.zeros_like(utilities), utilities.shape[1]
    for row in range(len(utilities)):
        pair, own = 0, 0.0
        for a in range(m):
            for b in range(a + 1, m):
                sign = int(outcomes[row, pair] == AHEAD) - int(outcomes[row, pair] == BEHIND)
                pair += 1
                if not sign:
                    continue
                margin = sign * (utilities[row, a] - utilities[row, b])
                if rounding:
                    pull = min(max((1 - margin) / rounding, 0.0), 1.0)
                    own += pull * (1 - margin - pull * rounding / 2)
                else:
                    small = np.exp(-abs(margin))
                    pull = (small if margin > 0 else 1.0) / (1 + small)
                    own += np.log1p(small) + max(-margin, 0.0)
                slopes[row, a] -= sign * pull * weights[row]
                slopes[row, b] += sign * pull * weights[row]
        total += own * weights[row]
    return total, slopes


@jit
def _log_sum(x: float, y: float) -> float:
    return max(x, y) + np.log1p(np.exp(-abs(x - y))) if min(x, y) > -np.inf else max(x, y)


@jit
def plackett_luce_loss(
    utilities: Array, orderings: Array, ranks: Array, weights: Array
) -> tuple[float, Array]:
    """The negative log-likelihood. Each label is chosen from itself and those that it precedes."""
    total, slopes, m = 0.0, np.zeros_like(utilities), utilities.shape[1]
    log_stage = np.empty(m)  # the logarithm of the summed strengths that a label was chosen from
    for row in range(len(utilities)):
        u, order, rank = utilities[row], orderings[row], ranks[row]
        count = m
        while count and np.isnan(rank[order[count - 1]]):
            count -= 1
        below, so_far = -np.inf, -np.inf
        for at in range(count - 1, -1, -1):
            is_tied = at + 1 < count and rank[order[at]] == rank[order[at + 1]]
            below = below if is_tied else so_far
            log_stage[at] = _log_sum(u[order[at]], below)
            so_far = _log_sum(u[order[at]], so_far) if is_tied else log_stage[at]
            total += weights[row] * (log_stage[at] - u[order[at]])
        above, so_far = -np.inf, -np.inf
        for at in range(count):
            is_tied = at > 0 and rank[order[at]] == rank[order[at - 1]]
            above = above if is_tied else so_far
            stages = _log_sum(-log_stage[at], above)
            so_far = _log_sum(-log_stage[at], so_far) if is_tied else stages
            slopes[row, order[at]] = weights[row] * (np.exp(u[order[at]] + stages) - 1)
    return total, slopes
