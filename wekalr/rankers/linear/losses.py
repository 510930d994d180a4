"""Convex losses of utilities, compiled. Each returns its weighted sum, and the slopes."""

import numpy as np

from wekalr._utils.jit import jit
from wekalr._utils.types import Array
from wekalr.rankers.linear.tied_sets import tied_set_derivatives
from wekalr.rankings.pairs import AHEAD, BEHIND


@jit
def pair_loss(
    utilities: Array, outcomes: Array, weights: Array, rounding: float
) -> tuple[float, Array]:
    """Return the logistic loss of every preference or, with a `rounding`, its hinge loss.

    The hinge's corner is then a parabola of that width.
    """
    total = 0.0
    slopes = np.zeros_like(utilities)
    m = utilities.shape[1]
    for row in range(len(utilities)):
        pair = 0
        row_loss = 0.0
        for a in range(m):
            for b in range(a + 1, m):
                sign = int(outcomes[row, pair] == AHEAD) - int(outcomes[row, pair] == BEHIND)
                pair += 1
                if not sign:
                    continue
                margin = sign * (utilities[row, a] - utilities[row, b])
                if rounding:
                    pull = min(max((1 - margin) / rounding, 0.0), 1.0)
                    row_loss += pull * (1 - margin - pull * rounding / 2)
                else:
                    small = np.exp(-abs(margin))
                    pull = (small if margin > 0 else 1.0) / (1 + small)
                    row_loss += np.log1p(small) + max(-margin, 0.0)
                slopes[row, a] -= sign * pull * weights[row]
                slopes[row, b] += sign * pull * weights[row]
        total += row_loss * weights[row]
    return total, slopes


@jit
def _log_sum(x: float, y: float) -> float:
    return max(x, y) + np.log1p(np.exp(-abs(x - y))) if min(x, y) > -np.inf else max(x, y)


@jit
def n_ranked(order: Array, rank: Array) -> int:
    """Return how many labels have a known place. The others stand at the end of the ordering."""
    count = len(order)
    while count and np.isnan(rank[order[count - 1]]):
        count -= 1
    return count


@jit
def start_of_tied_set(order: Array, rank: Array, end: int) -> int:
    """Return where in the ordering the labels begin that tie with the one before `end`."""
    start = end - 1
    while start and rank[order[start - 1]] == rank[order[start]]:
        start -= 1
    return start


@jit
def _choose_tied_set(
    utilities: Array, tied: Array, log_rest: float, slopes: Array
) -> tuple[float, float]:
    """Set the tied labels' slopes. Return the loss, and the summed slope of the labels behind."""
    log_rates = np.empty(len(tied))
    for at, label in enumerate(tied):
        log_rates[at] = utilities[label] - log_rest
    tied_slopes = np.empty(len(tied))
    log_chance = tied_set_derivatives(log_rates, tied_slopes, np.empty((0, 0)))
    push = 0.0
    for at, label in enumerate(tied):
        slopes[label] = -tied_slopes[at]
        push += tied_slopes[at]
    return -log_chance, push


@jit
def plackett_luce_loss(
    utilities: Array, orderings: Array, ranks: Array, weights: Array
) -> tuple[float, Array]:
    """Return the negative log-likelihood and its slopes.

    Each label, or set of tied labels, is chosen ahead of all the labels that it precedes.
    """
    total = 0.0
    slopes = np.zeros_like(utilities)
    # By a label's choice, each one behind it gets a slope of its strength times exp(log_push).
    log_push = np.empty(utilities.shape[1])
    for row in range(len(utilities)):
        u = utilities[row]
        order = orderings[row]
        rank = ranks[row]
        count = n_ranked(order, rank)
        log_rest = -np.inf  # of the summed strengths behind a set
        end = count
        while end:
            start = start_of_tied_set(order, rank, end)
            if end == count:  # the last labels were not chosen
                log_push[start:end] = -np.inf
            elif start + 1 == end:
                log_push[start] = -_log_sum(u[order[start]], log_rest)
                total -= weights[row] * (u[order[start]] + log_push[start])
                slopes[row, order[start]] = -np.exp(log_rest + log_push[start])
            else:
                loss, push = _choose_tied_set(u, order[start:end], log_rest, slopes[row])
                total += weights[row] * loss
                log_push[start:end] = -np.inf
                log_push[end - 1] = np.log(push) - log_rest
            if start + 1 == end < count:
                log_rest = -log_push[start]
            else:
                for at in range(start, end):
                    log_rest = _log_sum(u[order[at]], log_rest)
            end = start
        log_pushes = -np.inf
        for at in range(count):
            label = order[at]
            slopes[row, label] = weights[row] * (slopes[row, label] + np.exp(u[label] + log_pushes))
            log_pushes = _log_sum(log_push[at], log_pushes)
    return total, slopes
