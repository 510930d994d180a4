"""Compiled searches for a ranking with ties. A bucket is a set of tied labels.

Each takes one row's `margin`, P(a ahead) − P(b ahead), and fills in a rank for each label.
"""

import numpy as np

from wekalr._utils.jit import jit
from wekalr._utils.types import Array

_SLACK = 1e-11  # sums that are equal but for rounding must count as equal


@jit
def best_rows(margins: Array, ties: Array) -> Array:
    """Return the bucket orders of the highest expected tau_x.

    It recurses over sets of labels, which are bit masks.
    """
    n_rows, m = margins.shape[:2]
    ranks = np.empty((n_rows, m))
    size = 1 << m
    lowest = np.zeros(size, dtype=np.int64)  # each set's lowest label
    for labels in range(2, size, 2):
        lowest[labels] = lowest[labels >> 1] + 1
    within = np.zeros(size)  # the gain of tying a set
    lead = np.zeros(size)
    best = np.zeros(size)
    first = np.zeros(size, dtype=np.int64)  # the best first bucket of a set
    net = np.zeros(m)
    for row in range(n_rows):
        for labels in range(1, size):
            within[labels] = within[labels & (labels - 1)]
            net[:] = 0.0
            for b in range(m):
                if labels >> b & 1:
                    within[labels] += ties[row, lowest[labels], b] * (b != lowest[labels])
                    for a in range(m):
                        net[a] += margins[row, a, b]
            # Margins inside a bucket cancel, so its lead over the rest is the sum of its nets.
            most = -np.inf
            bucket = labels & -labels
            while bucket:
                lead[bucket] = lead[bucket & (bucket - 1)] + net[lowest[bucket]]
                value = within[bucket] + lead[bucket] + best[labels ^ bucket]
                if value > most + _SLACK:
                    most = value
                    first[labels] = bucket
                bucket = (bucket - labels) & labels
            best[labels] = most
        labels = size - 1
        rank = 1
        while labels:
            for a in range(m):
                if first[labels] >> a & 1:
                    ranks[row, a] = rank
            labels ^= first[labels]
            rank += 1
    return ranks


@jit
def _cut(margin: Array, tie: Array, ranks: Array) -> None:
    """Keep the order of the ranks, and find the best places at which to cut it into buckets."""
    m = len(ranks)
    order = np.argsort(ranks, kind="mergesort")
    best = np.zeros(m + 1)
    start_of = np.zeros(m + 1, dtype=np.int64)
    gain = np.zeros(m)  # of tying all from a start up to the current end
    for end in range(1, m + 1):
        added = 0.0
        best[end] = -np.inf
        for start in range(end - 1, -1, -1):
            if start < end - 1:
                added += tie[order[start], order[end - 1]] - margin[order[start], order[end - 1]]
            gain[start] += added
            if best[start] + gain[start] > best[end] + _SLACK:
                best[end] = best[start] + gain[start]
                start_of[end] = start
    end = m
    while end:
        for at in range(start_of[end], end):
            ranks[order[at]] = start_of[end]
        end = start_of[end]


@jit
def _move(margin: Array, tie: Array, ranks: Array, label: int) -> bool:
    """Move a label into the best bucket or gap, and say if that was better."""
    m = len(ranks)
    order = np.argsort(ranks, kind="mergesort")
    value = 0.0
    current_value = 0.0
    for other in range(m):
        if other != label:
            value += margin[label, other]
            side = np.sign(ranks[other] - ranks[label])
            current_value += side * margin[label, other] if side else tie[label, other]
    best_value = value
    target = ranks[order[0]] - 1
    at = 0
    while at < m:
        rank = ranks[order[at]]
        passed = 0.0
        tied = 0.0
        while at < m and ranks[order[at]] == rank:
            if order[at] != label:
                passed += margin[label, order[at]]
                tied += tie[label, order[at]]
            at += 1
        if value - passed + tied > best_value:
            best_value = value - passed + tied
            target = rank
        value -= 2 * passed
        if value > best_value:
            best_value = value
            target = (rank + ranks[order[at]]) / 2 if at < m else rank + 1
    if best_value <= current_value + _SLACK:
        return False
    ranks[label] = target
    return True


@jit
def searched_rows(margins: Array, ties: Array) -> Array:
    """Start from the Borda order, and cut it and move single labels while that helps."""
    ranks = np.empty(margins.shape[:2])
    for row in range(len(ranks)):
        ranks[row] = -margins[row].sum(axis=1)
        moved = True
        while moved:
            _cut(margins[row], ties[row], ranks[row])
            moved = False
            for label in range(margins.shape[1]):
                moved |= _move(margins[row], ties[row], ranks[row], label)
    return ranks


@jit
def _side(margin: Array, bucket: Array, label: int | np.intp) -> int:
    """Return -1 if the label goes before the bucket, 1 if after it, and 0 if it joins."""
    total = 0.0
    for member in np.flatnonzero(bucket):
        total += margin[member, label]
    mean = total / bucket.sum()  # a share of ¾ is a margin of ½
    return int(mean > 0.5 + _SLACK) - int(mean < -0.5 - _SLACK)


@jit
def pivot_rows(margins: Array, compared: Array) -> Array:
    """Return bucket orders by the pivot rule of Aledo, Gámez and Rosete.

    Labels that were never `compared` come last.
    """
    n_rows, m = margins.shape[:2]
    ranks = np.full((n_rows, m), float(m))
    for row in range(n_rows):
        margin = margins[row]
        size = np.abs(margin)
        doubt = np.minimum(size, 1 - size).sum(axis=1)
        pending = [(compared[row].copy(), 0)]
        while pending:
            rest, first_place = pending.pop()
            if not rest.any():
                continue
            pivot = np.flatnonzero(rest & (doubt <= doubt[rest].min() + _SLACK))[0]
            bucket = np.arange(m) == pivot
            for label in np.flatnonzero(rest & ~bucket):
                bucket[label] = _side(margin, bucket, label) == 0
            sides = np.zeros(m, dtype=np.int64)
            for label in np.flatnonzero(rest & ~bucket):
                sides[label] = _side(margin, bucket, label)
            before = sides < 0
            after = sides > 0
            for label in np.flatnonzero(rest & (sides == 0)):
                ranks[row, label] = first_place + before.sum()
            pending.append((before, first_place))
            pending.append((after, first_place + rest.sum() - after.sum()))
    return ranks
