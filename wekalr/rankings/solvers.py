"""Compiled searches for the ordering that agrees with the most weight of votes.

Votes are a (count, width) array of label indices, best first, padded with -1. The solvers share a
file because Numba's cache notices changes only within one.
"""

import numpy as np

from wekalr._utils.jit import jit
from wekalr._utils.types import Array

TIE = 1e-12  # totals this close, relative to all the weight, count as equal


# Each entry point is compiled on its first use, so the usual case waits only for this one.
@jit
def dynamic_rows(votes: Array, weights: Array, n_labels: int) -> Array:
    """Return each row's best ordering for votes on pairs and triples, by dynamic programming."""
    orderings = np.empty((len(votes), n_labels), dtype=np.int64)
    gains = np.empty((n_labels, 1 << n_labels))
    best = np.empty(1 << n_labels)
    for row in range(len(votes)):
        _dynamic(votes[row], weights[row], gains, best, orderings[row])
    return orderings


@jit
def search_rows(votes: Array, weights: Array, n_labels: int, improve: bool, prove: bool) -> Array:
    """Return each row's ordering by Borda count, then local search, then branch and bound.

    The last two steps run only if `improve` and `prove` ask for them.
    """
    orderings = np.empty((len(votes), n_labels), dtype=np.int64)
    row_votes = np.empty(votes.shape[1:], dtype=np.int64)
    row_weights = np.empty(len(row_votes))
    sizes = np.empty(len(row_votes), dtype=np.int64)
    for row in range(len(votes)):
        count = 0
        slack = 0.0
        for vote in range(len(row_votes)):
            if weights[row, vote] > 0:
                row_weights[count] = weights[row, vote]
                sizes[count] = 0
                for place in range(votes.shape[2]):
                    row_votes[count, place] = votes[row, vote, place]
                    sizes[count] += votes[row, vote, place] >= 0
                slack += TIE * weights[row, vote]
                count += 1
        _borda(row_votes[:count], sizes, row_weights, slack, orderings[row])
        if improve:
            _improve(row_votes[:count], sizes, row_weights, slack, orderings[row])
        if prove:
            _branch_and_bound(row_votes[:count], sizes, row_weights, slack, orderings[row])
    return orderings


@jit
def _dynamic(votes: Array, weights: Array, gains: Array, best: Array, ordering: Array) -> None:
    """Fill in the best ordering.

    A pair is decided with its first label, a triple with its middle.
    """
    m = len(ordering)
    pairs = np.zeros((m, m))
    triples = np.zeros((m, m, m))
    slack = 0.0
    for vote in range(len(votes)):
        slack += TIE * weights[vote]
        if votes.shape[1] == 2 or votes[vote, 2] < 0:
            pairs[votes[vote, 0], votes[vote, 1]] += weights[vote]
        else:
            triples[votes[vote, 1], votes[vote, 0], votes[vote, 2]] += weights[vote]

    # gains[x, placed] is the weight won by putting x next. It is quadratic in the members of
    # `placed`, so each label doubles the table, with `best` as scratch for the differences.
    for x in range(m):
        gain = gains[x]
        around = triples[x]
        gain[0] = pairs[x].sum()
        for added in range(m):
            best[0] = around[added].sum() - pairs[x, added]
            for earlier in range(added):
                half = 1 << earlier
                lost = around[added, earlier] + around[earlier, added]
                for placed in range(half):
                    best[half + placed] = best[placed] - lost
            half = 1 << added
            for placed in range(half):
                gain[half + placed] = gain[placed] + best[placed]

    everything = (1 << m) - 1
    best[everything] = 0.0
    for placed in range(everything - 1, -1, -1):
        most = -np.inf
        for x in range(m):
            if not placed >> x & 1:
                most = max(most, gains[x, placed] + best[placed | 1 << x])
        best[placed] = most

    placed = 0
    for place in range(m):
        for x in range(m):
            if placed >> x & 1:
                continue
            if gains[x, placed] + best[placed | 1 << x] >= best[placed] - slack:
                ordering[place] = x
                placed |= 1 << x
                break


@jit
def _borda(votes: Array, sizes: Array, weights: Array, slack: float, ordering: Array) -> None:
    """Fill in the ordering by generalised Borda count.

    A vote on k labels spreads them evenly over the places, and leaves the others mid-way.
    """
    scores = np.zeros(len(ordering))
    for vote in range(len(votes)):
        k = sizes[vote]
        for place in range(k):
            scores[votes[vote, place]] += weights[vote] * (k - 1 - 2 * place) / (k + 1)
    for label in range(len(ordering)):
        place = label
        while place > 0 and scores[label] > scores[ordering[place - 1]] + slack:
            ordering[place] = ordering[place - 1]
            place -= 1
        ordering[place] = label


@jit
def _improve(votes: Array, sizes: Array, weights: Array, slack: float, ordering: Array) -> None:
    """Move one label at a time to its best place, until no move gains."""
    m = len(ordering)
    position = np.empty(m, dtype=np.int64)
    starts = np.zeros(m + 1, dtype=np.int64)
    for vote in range(len(votes)):
        for place in range(sizes[vote]):
            starts[votes[vote, place] + 1] += 1
    for label in range(m):
        starts[label + 1] += starts[label]
        position[ordering[label]] = label
    votes_on = np.empty(starts[m], dtype=np.int64)
    filled = starts.copy()
    for vote in range(len(votes)):
        for place in range(sizes[vote]):
            votes_on[filled[votes[vote, place]]] = vote
            filled[votes[vote, place]] += 1

    won = np.empty(m + 1)
    moved = True
    while moved:
        moved = False
        for label in range(m):
            old_place = position[label]
            won[:] = 0.0
            # A vote whose other labels are in order is won on one stretch of places.
            for vote in votes_on[starts[label] : starts[label + 1]]:
                previous = -1
                low = -1
                high = m
                in_order = True
                for other in votes[vote, : sizes[vote]]:
                    if other == label:
                        low = previous + 1
                        continue
                    other_place = position[other] - (position[other] > old_place)
                    in_order = in_order and other_place > previous
                    if low >= 0 and high == m:
                        high = other_place + 1
                    previous = other_place
                if in_order:
                    won[low] += weights[vote]
                    won[high] -= weights[vote]
            for place in range(1, m):
                won[place] += won[place - 1]
            target = old_place
            for place in range(m):
                if won[place] > won[target] + slack:
                    target = place
            step = 1 if target > old_place else -1
            for place in range(old_place, target, step):
                ordering[place] = ordering[place + step]
                position[ordering[place]] = place
                moved = True
            ordering[target] = label
            position[label] = target


@jit
def _branch_and_bound(
    votes: Array, sizes: Array, weights: Array, slack: float, ordering: Array
) -> None:
    """Search prefixes in lexicographic order. `ordering` comes in as the first one to beat.

    Of a run of votes on one subset only one can be won, once identical ones are merged. That
    tightens the bound when every class of a subset votes with its probability.
    """
    m = len(ordering)
    count = len(votes)
    members = np.zeros(count, dtype=np.int64)
    run = np.zeros(count, dtype=np.int64)
    before = np.zeros((m, count), dtype=np.int64)  # the labels that a vote wants before a label
    merged = weights.copy()
    position = np.empty(m, dtype=np.int64)
    for place in range(m):
        position[ordering[place]] = place
    to_reach = -slack
    for vote in range(count):
        agrees = True
        for place in range(sizes[vote]):
            label = votes[vote, place]
            before[label, vote] = members[vote]
            members[vote] |= 1 << label
            agrees = agrees and (place == 0 or position[votes[vote, place - 1]] < position[label])
        to_reach += weights[vote] * agrees
        twin = vote - 1
        run[vote] = run[twin] if vote and members[twin] == members[vote] else vote
        while twin >= run[vote]:
            place = 0
            while place < sizes[vote] and votes[twin, place] == votes[vote, place]:
                place += 1
            if place == sizes[vote]:
                merged[vote] += merged[twin]
                merged[twin] = 0.0
                break
            twin -= 1

    alive = np.empty((m + 1, count), dtype=np.int64)
    n_alive = np.zeros(m + 1, dtype=np.int64)
    prefix = np.full(m + 1, -1)
    for vote in range(count):
        alive[0, vote] = vote
    n_alive[0] = count
    depth = 0
    placed = 0
    while depth >= 0:
        prefix[depth] += 1
        label = prefix[depth]
        if label == m:
            depth -= 1
            if depth >= 0:
                placed &= ~(1 << prefix[depth])
            continue
        if placed >> label & 1:
            continue
        kept = 0
        bound = 0.0
        current = -1
        heaviest = 0.0
        for vote in alive[depth, : n_alive[depth]]:
            if before[label, vote] & ~placed == 0:
                alive[depth + 1, kept] = vote
                kept += 1
                if run[vote] != current:
                    bound += heaviest
                    current = run[vote]
                    heaviest = 0.0
                heaviest = max(heaviest, merged[vote])
        bound += heaviest
        if bound < to_reach:
            continue
        if depth == m - 1:
            for place in range(m):
                ordering[place] = prefix[place]
            if count == 0:
                return
            to_reach = bound + slack  # later orderings lose ties
            continue
        placed |= 1 << label
        depth += 1
        n_alive[depth] = kept
        prefix[depth] = -1
