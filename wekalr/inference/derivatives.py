"""Second derivatives of `plackett_luce_loss` by the utilities, compiled."""

import numpy as np

from wekalr._utils.jit import jit
from wekalr._utils.types import Array
from wekalr.rankers.linear.losses import n_ranked, start_of_tied_set
from wekalr.rankers.linear.tied_sets import tied_set_derivatives

_LEAST_UTILITY = -300.0  # below the best; its square must still be a number


@jit
def _add_tied_set(
    strength: Array, tied: Array, rest: Array, weight: float, slopes: Array, bends: Array
) -> tuple[float, float, float]:
    """Add the terms of a set of tied labels, but for those that lie among the rest alone.

    Return its loss, and the push and the bend that it gives the rest, as `_add_row` keeps them.
    """
    of_rest = 0.0
    for label in rest:
        of_rest += strength[label]
    log_rates = np.empty(len(tied))
    for place, label in enumerate(tied):
        log_rates[place] = np.log(strength[label] / of_rest)
    tied_slopes = np.empty(len(tied))
    n_curved = len(tied) if len(bends) else 0
    curvature = np.empty((n_curved, n_curved))
    log_chance = tied_set_derivatives(log_rates, tied_slopes, curvature)

    push = 0.0
    for place, label in enumerate(tied):
        slopes[label] -= weight * tied_slopes[place]
        push += tied_slopes[place]
    bend = push
    for place in range(n_curved):
        with_all_tied = 0.0
        for other in range(n_curved):
            with_all_tied += curvature[place, other]
        bend += with_all_tied
        for later in range(place + 1, n_curved):
            bends[tied[place], tied[later]] -= weight * curvature[place, later]
        for label in rest:
            bends[tied[place], label] += weight * with_all_tied * strength[label] / of_rest
    return -log_chance, push / of_rest, bend / of_rest**2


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

    With empty `bends`, the curvature is skipped. A choice gives each label from its place onwards a
    slope of its strength times a push, and each pair of them a curvature of their strengths times a
    bend. The two rows of `scratch` hold those by place.
    """
    count = n_ranked(order, rank)
    scratch[:] = 0.0
    end = start_of_tied_set(order, rank, count)  # the last labels were not chosen
    of_rest = 0.0
    for place in range(end, count):
        of_rest += strength[order[place]]
    loss = 0.0
    chance = 1.0
    while end:
        start = start_of_tied_set(order, rank, end)
        for place in range(start, end):
            of_rest += strength[order[place]]
        if start + 1 == end:
            share = 1 / of_rest
            scratch[0, start] += share
            scratch[1, start] += share**2
            slopes[order[start]] -= weight
            chance *= strength[order[start]] * share
        else:
            tied = order[start:end]
            rest = order[end:count]
            tied_loss, push, bend = _add_tied_set(strength, tied, rest, weight, slopes, bends)
            scratch[0, end] += push
            scratch[1, end] += bend
            loss += tied_loss
        if chance < 1e-100 or start == 0:  # logarithms are dear
            loss -= np.log(chance)
            chance = 1.0
        end = start

    pushes = 0.0
    bending = 0.0
    for place in range(count):
        a = order[place]
        pushes += scratch[0, place]
        bending += scratch[1, place]
        slopes[a] += weight * strength[a] * pushes
        if len(bends):
            factor = weight * strength[a] * bending
            for later in range(place + 1, count):
                bends[a, order[later]] -= factor * strength[order[later]]
    return weight * loss


@jit
def _complete(bends: Array) -> None:
    """Fill in a curvature from one cell of each pair, as it is symmetric and its rows sum to 0."""
    for a in range(len(bends)):
        for b in range(a):
            bends[a, b] = bends[b, a] = both = bends[a, b] + bends[b, a]
            bends[a, a] -= both
            bends[b, b] -= both


@jit
def curvatures(utilities: Array, orderings: Array, ranks: Array, weights: Array) -> Array:
    """Return each row's second derivatives, of shape (n, m, m)."""
    n, m = utilities.shape
    bends = np.zeros((n, m, m))
    scratch = np.empty((2, m))
    slopes = np.zeros(m)
    for row in range(n):
        best = utilities[row][~np.isnan(ranks[row])].max()
        strength = np.exp(np.clip(utilities[row] - best, _LEAST_UTILITY, 0.0))
        _add_row(strength, orderings[row], ranks[row], weights[row], scratch, slopes, bends[row])
        _complete(bends[row])
    return bends


@jit
def summed_derivatives(
    utilities: Array, orderings: Array, ranks: Array, weights: Array
) -> tuple[float, Array, Array]:
    """Return the loss, slopes and curvature of all rows, where they have the same utilities."""
    m = len(utilities)
    loss = 0.0
    bends = np.zeros((m, m))
    scratch = np.empty((2, m))
    slopes = np.zeros(m)
    strength = np.exp(np.maximum(utilities - utilities.max(), _LEAST_UTILITY))
    for row in range(len(ranks)):
        loss += _add_row(strength, orderings[row], ranks[row], weights[row], scratch, slopes, bends)
    _complete(bends)
    return loss, slopes, bends


@jit
def losses_by_row(utilities: Array, orderings: Array, ranks: Array) -> Array:
    """Return each row's negative log-likelihood, where all rows have the same utilities."""
    m = len(utilities)
    losses = np.empty(len(ranks))
    scratch = np.empty((2, m))
    slopes = np.zeros(m)
    no_bends = np.empty((0, 0))
    strength = np.exp(np.maximum(utilities - utilities.max(), _LEAST_UTILITY))
    for row in range(len(ranks)):
        losses[row] = _add_row(strength, orderings[row], ranks[row], 1.0, scratch, slopes, no_bends)
    return losses


@jit
def slopes_by_row(utilities: Array, orderings: Array, ranks: Array) -> Array:
    """Return each row's slopes, where all rows have the same utilities."""
    n, m = ranks.shape
    slopes = np.zeros((n, m))
    scratch = np.empty((2, m))
    no_bends = np.empty((0, 0))
    strength = np.exp(np.maximum(utilities - utilities.max(), _LEAST_UTILITY))
    for row in range(n):
        _add_row(strength, orderings[row], ranks[row], 1.0, scratch, slopes[row], no_bends)
    return slopes
