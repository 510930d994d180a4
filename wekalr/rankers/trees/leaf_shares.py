"""The shares of each pair's outcomes in some leaves of a tree, from only the rows that matter.

The loops run along the pairs, which lie side by side in `outcomes`, of shape (rows, pairs). Sums
have a line for each kind of outcome, but none for ties if there are none.
"""

import numpy as np

from wekalr._utils.jit import jit
from wekalr._utils.types import Array
from wekalr.rankings.pairs import AHEAD, BEHIND, TIED

# Rows of equal weight are counted in bytes, of which the processor adds far more at a time.
_FEWEST_COUNTED = 4
_MOST_COUNTED = 255


@jit
def running_sums(
    rows: Array, weights: Array, outcomes: Array, n_outcomes: int, stride: int
) -> Array:
    """Return the sums of the first 0, 1, 2, … strides of rows, so that a large node is quick."""
    running = np.zeros((len(rows) // stride + 1, n_outcomes, outcomes.shape[1]))
    counts = np.zeros(outcomes.shape[1], np.uint8)
    for at in range(1, len(running)):
        running[at] = running[at - 1]
        _add_rows(rows, weights, (at - 1) * stride, at * stride, outcomes, running[at], counts)
    return running


@jit
def _add_rows(
    rows: Array, weights: Array, start: int, end: int, outcomes: Array, sums: Array, counts: Array
) -> None:
    """Add the outcomes of a span of rows to `sums`. `counts` is scratch, all 0 between calls."""
    at = start
    n_outcomes, pairs = sums.shape
    while at < end:
        weight = weights[at]
        stop = at + 1
        while stop < min(end, at + _MOST_COUNTED) and weights[stop] == weight:
            stop += 1
        for outcome in range(n_outcomes):
            wanted = np.int8(outcome)
            if stop - at < _FEWEST_COUNTED:
                for place in range(at, stop):
                    row = rows[place]
                    for pair in range(pairs):
                        sums[outcome, pair] += weight * (outcomes[row, pair] == wanted)
                continue
            for place in range(at, stop):
                row = rows[place]
                for pair in range(pairs):
                    counts[pair] += np.uint8(outcomes[row, pair] == wanted)
            for pair in range(pairs):
                sums[outcome, pair] += weight * counts[pair]
                counts[pair] = 0
        at = stop


@jit
def paths_to(leaves: Array, parent: Array, spans: Array) -> tuple[Array, Array]:
    """Return the part of a tree above some leaves, and where they are in it.

    It has a line per node, parents first: the parent's line, and where its rows start and end.
    """
    line_of = np.full(len(parent), -1, np.int32)
    nodes = [0]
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
        lines[line, 1] = spans[node, 0]
        lines[line, 2] = spans[node, 1]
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
    """Add the leaves' shares to `totals`, of shape (leaves, kinds, pairs). `table` is scratch."""
    rest = lines[:, 1:].copy()
    needed = np.zeros(len(lines), np.bool_)
    counts = np.zeros(outcomes.shape[1], np.uint8)
    for line in leaves:
        needed[line] = True
        _clear(table, line)
    # Upwards, as far as the shares depend on the parent's. It takes its children's sums.
    for line in range(len(lines) - 1, -1, -1):
        if not needed[line]:
            continue
        sums = table[line]
        above = lines[line, 0]
        start = rest[line, 0]
        end = rest[line, 1]
        low = (start + stride - 1) // stride
        high = end // stride
        if low < high:
            _add_rows(rows, weights, start, low * stride, outcomes, sums, counts)
            sums += running[high] - running[low]
            start = high * stride
        _add_rows(rows, weights, start, end, outcomes, sums, counts)
        if line and (smoothing or _lacks_a_pair(sums)):
            if not needed[above]:
                needed[above] = True
                _clear(table, above)
            _add(sums, 1.0, table[above])
            if lines[line, 1] == lines[above, 1]:
                rest[above, 0] = lines[line, 2]
            else:
                rest[above, 1] = lines[line, 1]
    nothing = np.zeros(table.shape[1:])
    known = np.empty(table.shape[2])
    for line in np.flatnonzero(needed):
        if line and needed[lines[line, 0]]:
            _to_shares(table[line], table[lines[line, 0]], smoothing, known)
        else:
            _to_shares(table[line], nothing, 0.0, known)
    for at, line in enumerate(leaves):
        _add(table[line], 1.0, totals[at])


@jit
def _clear(table: Array, line: int) -> None:
    for outcome in range(table.shape[1]):
        for pair in range(table.shape[2]):
            table[line, outcome, pair] = 0.0


@jit
def _add(part: Array, weight: float, sums: Array) -> None:
    for outcome in range(len(sums)):
        for pair in range(part.shape[1]):
            sums[outcome, pair] += weight * part[outcome, pair]


@jit
def _known(sums: Array, pair: int) -> float:
    ordered = sums[AHEAD, pair] + sums[BEHIND, pair]
    return float(ordered + sums[TIED, pair] if len(sums) > TIED else ordered)


@jit
def _lacks_a_pair(sums: Array) -> bool:
    count = 0
    for pair in range(sums.shape[1]):
        count += _known(sums, pair) == 0
    return count > 0


@jit
def _to_shares(sums: Array, above: Array, prior: float, known: Array) -> None:
    """Turn sums into shares, with the parent's as a prior. `known` is scratch."""
    for pair in range(len(known)):
        known[pair] = _known(sums, pair)
    for outcome in range(len(sums)):
        for pair in range(len(known)):
            inherited = above[outcome, pair]
            # Unlike /, np.divide does not check for 0, which would keep the loop from using SIMD.
            share = np.divide(sums[outcome, pair] + prior * inherited, known[pair] + prior)
            sums[outcome, pair] = share if known[pair] else inherited
