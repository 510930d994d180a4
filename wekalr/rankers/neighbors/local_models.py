"""What the neighbours of each row say, compiled.

Each function takes the distinct training rankings, and for each row the indices of its neighbours'
rankings and their weights.
"""

import numpy as np

from wekalr._utils.jit import jit
from wekalr._utils.types import Array
from wekalr.rankings.pairs import UNKNOWN

_MALLOWS_ROUNDS = 100
_PLACKETT_LUCE_ROUNDS = 1_000
_PLACKETT_LUCE_STEP = 1e-6


@jit
def _merge(neighbours: Array, weights: Array, place_of: Array) -> tuple[Array, Array]:
    """Return each ranking once, with its summed weight.

    `place_of` is scratch, all -1 before and after.
    """
    distinct = np.empty_like(neighbours)
    summed = np.zeros(len(weights))
    count = 0
    for at, ranking in enumerate(neighbours):
        if place_of[ranking] < 0:
            place_of[ranking] = count
            distinct[count] = ranking
            count += 1
        summed[place_of[ranking]] += weights[at]
    place_of[distinct[:count]] = -1
    return distinct[:count], summed[:count]


@jit
def outcome_totals(outcomes: Array, neighbours: Array, weights: Array) -> Array:
    """Return the neighbours' weight for each outcome, of shape (rows, pairs, outcomes)."""
    totals = np.zeros((len(neighbours), outcomes.shape[1], UNKNOWN + 1))
    place_of = np.full(len(outcomes), -1)
    for row in range(len(neighbours)):
        rankings, summed = _merge(neighbours[row], weights[row], place_of)
        for at, ranking in enumerate(rankings):
            for pair in range(outcomes.shape[1]):
                totals[row, pair, outcomes[ranking, pair]] += summed[at]
    return totals


@jit
def _places(scores: Array) -> Array:
    """Return each label's place from 0, by rising score.

    Scores equal but for rounding go by index.
    """
    places = np.zeros(len(scores), np.int64)
    slack = 1e-11 * np.abs(scores).max()
    order = np.argsort(scores, kind="mergesort")
    start = 0
    while start < len(order):
        end = start + 1
        while end < len(order) and scores[order[end]] <= scores[order[start]] + slack:
            end += 1
        for at in range(start, end):
            places[order[at]] = start
            for other in range(start, end):
                places[order[at]] += order[other] < order[at]
        start = end
    return places


@jit
def _add_completed(
    spread: Array,
    order: Array,
    count: int,
    centre: Array,
    weight: float,
    totals: Array,
    gaps: Array,
) -> None:
    """Add the positions of a row whose unranked labels stand where they best fit the centre."""
    m = len(order)
    for label in order[count:]:
        gaps[label] = 0
        fewest = 0
        wrong = 0
        for at in range(count):
            wrong += 1 if centre[order[at]] > centre[label] else -1
            ends_bucket = at + 1 == count or spread[order[at]] != spread[order[at + 1]]
            if wrong < fewest and ends_bucket:
                gaps[label] = at + 1
                fewest = wrong
    for label in order[count:]:
        position = gaps[label] + 1
        for other in order[count:]:
            position += (gaps[other], centre[other]) < (gaps[label], centre[label])
        totals[label] += weight * position
        for later in order[gaps[label] : count]:
            totals[later] += weight
    for label in order[:count]:
        totals[label] += weight * spread[label] * (count + 1) / (m + 1)


@jit
def mallows_centres(
    spread: Array, orderings: Array, counts: Array, neighbours: Array, weights: Array
) -> Array:
    """Return each row's central ranking under the Mallows model, as ranks from 1.

    `spread` is from `spread_ranks`, and `counts` are the numbers of ranked labels.
    """
    m = spread.shape[1]
    place_of = np.full(len(spread), -1)
    ranks = np.empty((len(neighbours), m))
    totals = np.empty(m)
    gaps = np.empty(m, np.int64)
    for row in range(len(neighbours)):
        completeness = counts[neighbours[row]] / m
        row_weights = weights[row] * completeness
        if not row_weights.any():
            row_weights = completeness if completeness.any() else completeness + 1
        rankings, summed = _merge(neighbours[row], row_weights, place_of)
        totals[:] = 0.0
        for at, ranking in enumerate(rankings):
            for label in range(m):
                position = spread[ranking, label]
                totals[label] += summed[at] * ((m + 1) / 2 if np.isnan(position) else position)
        centre = _places(totals)
        for _ in range(_MALLOWS_ROUNDS if completeness.min() < 1 else 0):
            totals[:] = 0.0
            for at, i in enumerate(rankings):
                _add_completed(spread[i], orderings[i], counts[i], centre, summed[at], totals, gaps)
            previous = centre
            centre = _places(totals)
            if (centre == previous).all():
                break
        ranks[row] = centre + 1
    return ranks


@jit
def _strengths(orders: Array, counts: Array, ranks: Array, weights: Array) -> Array:
    """Return the Plackett-Luce strengths, by Hunter's MM algorithm.

    `ranks` are those of the labels in `orders`, in the same places.
    """
    n_rankings, m = orders.shape
    wins = np.zeros(m)
    strengths = np.full(m, 1 / m)
    sums = np.empty(m)
    stage = np.empty(m)
    n_winners = np.zeros(n_rankings, np.int64)  # the labels above the last bucket
    for i in range(n_rankings):
        for at in range(counts[i]):
            if ranks[i, at] < ranks[i, counts[i] - 1]:
                n_winners[i] += 1
                wins[orders[i, at]] += weights[i]
    for _ in range(_PLACKETT_LUCE_ROUNDS if wins.any() else 0):
        sums[:] = 0.0
        # Each label gets weight / the summed strengths of every stage that it takes part in.
        for i in range(n_rankings):
            below = 0.0
            so_far = 0.0
            for at in range(counts[i] - 1, n_winners[i] - 1, -1):
                stage[at] = 0.0
                so_far += strengths[orders[i, at]]
            for at in range(n_winners[i] - 1, -1, -1):
                below = so_far if ranks[i, at] != ranks[i, at + 1] else below
                total = strengths[orders[i, at]] + below
                stage[at] = weights[i] / total if total > 0 else 0.0
                so_far += strengths[orders[i, at]]
            above = 0.0
            so_far = 0.0
            previous = 0.0
            for at in range(counts[i]):
                above = so_far if ranks[i, at] != previous else above
                sums[orders[i, at]] += above + stage[at]
                so_far += stage[at]
                previous = ranks[i, at]
        total = 0.0
        step = 0.0
        for label in range(m):
            sums[label] = wins[label] / sums[label] if wins[label] and sums[label] else 0.0
            total += sums[label]
        for label in range(m):
            strength = sums[label] / total
            step = max(step, abs(strength - strengths[label]))
            strengths[label] = strength
        if step < _PLACKETT_LUCE_STEP:
            break
    return strengths


@jit
def plackett_luce_ranks(
    spread: Array, orderings: Array, counts: Array, neighbours: Array, weights: Array
) -> Array:
    """Return ranks from 1, by the strengths of the most likely Plackett-Luce model."""
    m = spread.shape[1]
    place_of = np.full(len(spread), -1)
    ranks = np.empty((len(neighbours), m))
    for row in range(len(neighbours)):
        rankings, summed = _merge(neighbours[row], weights[row], place_of)
        # Unsigned indices are quicker, as Numba checks a signed one for being negative.
        orders = orderings[rankings].astype(np.uint32)
        in_order = spread[rankings]
        for at, ranking in enumerate(rankings):
            in_order[at] = spread[ranking][orders[at]]
        strengths = _strengths(orders, counts[rankings], in_order, summed)
        ranks[row] = _places(-np.log(np.maximum(strengths, 1e-300))) + 1
    return ranks
