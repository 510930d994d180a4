"""From orderings of label subsets to one ranking per row."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from wekalr._utils.batches import interruptible_batches
from wekalr._utils.checks import check_choice, check_count
from wekalr._utils.clock import Stopwatch
from wekalr._utils.listeners import progress
from wekalr._utils.threads import check_not_stopped, map_in_threads
from wekalr._utils.types import Array
from wekalr.errors import DataError, SettingError, warn
from wekalr.rankings import solvers
from wekalr.rankings.encodings import distinct_rows, ranks_of

METHODS = ("exact", "borda", "local")
MAX_LABELS_DYNAMIC = 18
MAX_LABELS_BRANCH = 12
_SLOW_SECONDS = 10


def aggregate(
    orderings: Any, n_labels: int, *, weights: Any = None, method: str = "exact"
) -> Array:
    """Find, for each row, the ranking that disagrees with the fewest subset orderings.

    For orderings of pairs, that is the Kemeny ranking.

    Parameters
    ----------
    orderings : array of shape (n, subsets, k), or a list of such, one per k
        Label indices from 0, best first.
    n_labels : int
        The number of labels, m.
    weights : array of shape (subsets,) or (n, subsets), or a list of such, optional
        The penalty for disagreeing with each ordering; 1 by default.
    method : {"exact", "borda", "local"}
        "exact" gives the minimum and, of several, the lexicographically first ordering. It takes
        k ≤ 3 up to 18 labels, any k up to 12, and k = m. "borda" (generalised Borda count) and
        "local" (Borda, then local search) are approximate and have no limit.

    Returns
    -------
    ndarray of shape (n, m)
        Ranks from 1.

    Examples
    --------
    >>> import wekalr
    >>> wekalr.aggregate([[[2, 0], [0, 1], [2, 1]]], 3)
    array([[2., 3., 1.]])
    """
    n_labels = check_count("n_labels", n_labels, 2)
    try:
        votes = _as_votes(orderings, weights)
    except (TypeError, ValueError) as error:
        raise DataError(
            "orderings must be (n, subsets, k) arrays, each with weights of shape (subsets,) or "
            f"(n, subsets): {error}"
        ) from error
    if len({block.shape[:1] for block, _ in votes}) != 1:
        raise DataError("orderings must be one or more arrays with the same number of rows")
    for block, block_weights in votes:
        _check_votes(block, block_weights, n_labels)
    check_method(method, n_labels, [block.shape[2] for block, _ in votes])
    return solve(votes, n_labels, method)


def _as_votes(orderings: Any, weights: Any) -> list[tuple[Array, Array]]:
    """Return, for each k, the block of orderings and its (n, subsets) weights."""
    is_list = isinstance(orderings, list | tuple)
    if not is_list or any(np.ndim(block) != 3 for block in orderings):
        orderings = [orderings]
        weights = [weights]
    elif weights is None:
        weights = [None] * len(orderings)
    votes = []
    for block, given in zip(map(np.asarray, orderings), weights, strict=True):
        block_weights = np.asarray(1 if given is None else given, float)
        votes.append((block, np.broadcast_to(block_weights, block.shape[:2])))
    return votes


def _check_votes(block: Array, weights: Array, n_labels: int) -> None:
    if block.ndim != 3 or block.shape[2] < 2 or block.dtype.kind not in "iuf":
        raise DataError(
            f"orderings must be label indices of shape (n, subsets, k ≥ 2), not {block.shape}"
        )
    ascending = np.sort(block, axis=2)
    valid = (np.diff(ascending, axis=2) > 0).all(axis=2) & (block % 1 == 0).all(axis=2)
    valid &= (ascending[..., 0] >= 0) & (ascending[..., -1] < n_labels)
    if not valid.all():
        row, subset = np.argwhere(~valid)[0]
        raise DataError(
            f"row {row} has the ordering {block[row, subset].tolist()}, but an ordering lists "
            f"different label indices from 0 to {n_labels - 1}"
        )
    if not (np.isfinite(weights) & (weights >= 0)).all():
        raise DataError("weights must be finite and not negative")


def check_method(method: str, n_labels: int, sizes: Sequence[int]) -> None:
    """Refuse an unknown method, and exact aggregation past its limits."""
    check_choice("aggregation", method, METHODS)
    k = max(sizes)
    limit = MAX_LABELS_DYNAMIC if k <= 3 else MAX_LABELS_BRANCH
    if method == "exact" and min(sizes) < n_labels and n_labels > limit:
        raise SettingError(
            f"exact aggregation with k = {k} has a limit of {limit} labels, and there are "
            f'{n_labels}; choose the approximate aggregation "local" or "borda" (`aggregation=`), '
            f"or k = {n_labels}"
        )


def solve(votes: Sequence[tuple[Array, Array]], n_labels: int, method: str) -> Array:
    """Aggregate checked blocks of (n, count, k) orderings with their (n, count) weights."""
    n_rows = len(votes[0][0])
    width = max(block.shape[2] for block, _ in votes)
    weights = np.concatenate([block_weights for _, block_weights in votes], axis=1, dtype=float)
    if not weights.size:
        return np.tile(np.arange(1.0, n_labels + 1), (n_rows, 1))
    padded = np.full((*weights.shape, width), -1, dtype=np.int16)
    start = 0
    for block, _ in votes:
        padded[:, start : start + block.shape[1], : block.shape[2]] = block
        start += block.shape[1]

    row_keys = padded.reshape(n_rows, -1)
    if (weights != weights[0]).any():
        row_keys = np.hstack([row_keys, np.ascontiguousarray(weights).view(np.int16)])
    first, inverse = distinct_rows(row_keys)
    padded = padded[first]
    weights = np.ascontiguousarray(weights[first])

    if method == "exact" and all(block.shape[2] == n_labels for block, _ in votes):
        return ranks_of(_heaviest_vote(padded, weights))[inverse]
    if method == "exact" and width > 3:
        return ranks_of(_by_branch_and_bound(padded, weights, n_labels))[inverse]
    orderings = []
    for rows in interruptible_batches(len(first)):
        check_not_stopped()
        if method == "exact":
            orderings.append(solvers.dynamic_rows(padded[rows], weights[rows], n_labels))
        else:
            improve = method == "local"
            orderings.append(
                solvers.search_rows(padded[rows], weights[rows], n_labels, improve, False)
            )
    return ranks_of(np.concatenate(orderings))[inverse]


def _by_branch_and_bound(votes: Array, weights: Array, n_labels: int) -> Array:
    """Return each row's best ordering.

    One row can take seconds, so the search runs in a thread that Ctrl-C abandons.
    """
    watch = Stopwatch()
    spent = 0.0

    def search(row: int) -> Array:
        nonlocal spent
        ordering = solvers.search_rows(votes[row, None], weights[row, None], n_labels, True, True)
        spent_before = spent
        spent += watch.lap()
        if spent_before < _SLOW_SECONDS <= spent:
            warn(
                "exact aggregation is slow here, as the subsets disagree much; "
                "`aggregation='local'` is approximate, and far faster"
            )
        return ordering

    with progress("Aggregating", len(votes)) as advance:
        return np.concatenate(map_in_threads(search, range(len(votes)), None, advance))


def _heaviest_vote(votes: Array, weights: Array) -> Array:
    """Return each row's heaviest vote, which wins where k = m.

    A whole ranking agrees only with itself.
    """
    winners = np.tile(np.arange(votes.shape[2]), (len(votes), 1))
    if votes.shape[1] == 1:
        return np.where(weights > 0, votes[:, 0], winners)
    for row in np.flatnonzero(weights.any(axis=1)):
        totals: dict[tuple[int, ...], float] = {}
        for vote in np.flatnonzero(weights[row]):
            ordering = tuple(votes[row, vote].tolist())
            totals[ordering] = totals.get(ordering, 0.0) + weights[row, vote]
        enough = max(totals.values()) - solvers.TIE * weights[row].sum()
        winners[row] = min(ordering for ordering, total in totals.items() if total >= enough)
    return winners
