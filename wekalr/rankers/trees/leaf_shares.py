"""The shares of each pair's outcomes in some leaves of a tree, from only the rows that matter.

The loops run along the pairs, which lie side by side in `outcomes`, of shape (rows, pairs).
"""

import numpy as np

from wekalr._utils.jit import jit
from wekalr._utils.types import Array
from wekalr.rankings.pairs import AHEAD, BEHIND, TIED, UNKNOWN


@jit
def running_sums(rows: Array, weights: Array, outcomes: Array, stride: int) -> Array:
    """The sums of the first 0, 1, 2, … strides of rows, which make a large node as quick as any."""
    running = np.zeros((len(rows) // stride + 1, UNKNOWN, outcomes.shape[1]))
    for at in range(1, len(running)):
        running[at] = running[at - 1]
        _add_rows(rows, weights, (at - 1) * stride, at * stride, outcomes, running[at])
    return running


@jit
def _add_rows(
    rows: Array, weights: Array, start: int, end: int, outcomes: Array, sums: Array
) -> None:
    for at in range(start, end):
        row, weight = rows[at], weights[at]
        for pair in range(outcomes.shape[1]):
            found = outcomes[row, pair]
            sums[AHEAD, pair] += weight * (found == AHEAD)
            sums[BEHIND, pair] += weight * (found == BEHIND)
            sums[TIED, pair] += weight * (found == TIED)


@jit
def paths_to(leaves: Array, parent: Array, spans: Array) -> tuple[Array, Array]:
    """The part of a tree above some leaves, and where they are in it.

    It has a line per node, parents first: the parent's line, and where its rows start and end.
    """
    line_of, nodes = np.full(len(parent), -1, np.int32), [0]
    line_of[0] = 0
    for node in leaves:
        while line_of[node] < 0:
            line_of[node] = 0
            nodes.append(node)
            node = parent[node]
    in_order = np.sort(np.array(nodes))
    line_of[in_order] = np.arange(len(in_order))
    lines = np.empty((len(in_order), 3), np.int64)
    for line, node in enumerate(in_order):
        lines[line, 0] = line_of[parent[node]]
        lines[line, 1], lines[line, 2] = spans[node, 0], spans[node, 1]
    return lines, line_of[leaves]


@jit
def add_shares(
    lines: Array,
    leaves: Array,
    rows: Array,
    weights: Array,
    outcomes: Array,
    running: Array,
    stride: int,
    smoothing: float,
    table: Array,
    totals: Array,
) -> None:
    """Add the leaves' shares to their totals, of shape (leaves, 3, pairs). `table` is scratch."""
    rest, needed = lines[:, 1:].copy(), np.zeros(len(lines), np.bool_)
    for line in leaves:
        needed[line], table[line] = True, 0.0
    # Upwards, as far as the shares depend on the parent's. It takes its children's sums.
    for line in range(len(lines) - 1, -1, -1):
        if not needed[line]:
            continue
        sums, above = table[line], lines[line, 0]
        start, end = rest[line, 0], rest[line, 1]
        low, high = (start + stride - 1) // stride, end // stride
        if low < high:
            _add_rows(rows, weights, start, low * stride, outcomes, sums)
            sums += running[high] - running[low]
            start = high * stride
        _add_rows(rows, weights, start, end, outcomes, sums)
        if line and (smoothing or _lacks_a_pair(sums)):
            if not needed[above]:
                needed[above], table[above] = True, 0.0
            _add(sums, table[above])
            if lines[line, 1] == lines[above, 1]:
                rest[above, 0] = lines[line, 2]
            else:
                rest[above, 1] = lines[line, 1]
    for line in np.flatnonzero(needed):
        above = lines[line, 0]
        _to_shares(table[line], table[above], bool(line and needed[above]), smoothing)
    for at, line in enumerate(leaves):
        _add(table[line], totals[at])


@jit
def _add(part: Array, sums: Array) -> None:
    for outcome in range(UNKNOWN):
        for pair in range(part.shape[1]):
            sums[outcome, pair] += part[outcome, pair]


@jit
def _lacks_a_pair(sums: Array) -> bool:
    count = 0
    for pair in range(sums.shape[1]):
        count += sums[AHEAD, pair] + sums[BEHIND, pair] + sums[TIED, pair] == 0
    return count > 0


@jit
def _to_shares(sums: Array, above: Array, inherits: bool, smoothing: float) -> None:
    prior = smoothing * inherits
    for pair in range(sums.shape[1]):
        known = sums[AHEAD, pair] + sums[BEHIND, pair] + sums[TIED, pair]
        ahead = above[AHEAD, pair] if inherits else 0.0
        behind = above[BEHIND, pair] if inherits else 0.0
        tied = above[TIED, pair] if inherits else 0.0
        # Unlike /, np.divide does not check for 0, which would keep the loop from running in SIMD.
        own_ahead = np.divide(sums[AHEAD, pair] + prior * ahead, known + prior)
        own_behind = np.divide(sums[BEHIND, pair] + prior * behind, known + prior)
        own_tied = np.divide(sums[TIED, pair] + prior * tied, known + prior)
        sums[AHEAD, pair] = own_ahead if known else ahead
        sums[BEHIND, pair] = own_behind if known else behind
        sums[TIED, pair] = own_tied if known else tied
