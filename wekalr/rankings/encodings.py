"""Ranks, orderings and preference arrays, and the conversions between them."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from wekalr._utils.frames import as_pandas
from wekalr._utils.types import Array
from wekalr.errors import DataError

_ROWS_PER_BLOCK = 16_384


def check_rankings(y: Any, name: str = "y") -> Array:
    """Return `y` as (n, m) float ranks or as an (n, m, m) boolean partial order."""
    if y is None:
        raise DataError(f"this requires {name} to be passed, but the target {name} is None")
    y = as_pandas(y)
    try:
        array = y.to_numpy(float, na_value=np.nan) if hasattr(y, "columns") else np.asarray(y)
        ranks = array if array.ndim == 3 else array.astype(float, copy=False)
    except (TypeError, ValueError) as error:
        raise DataError(f"{name} must hold numbers, one rank per label: {error}") from error
    if ranks.ndim not in (2, 3) or ranks.shape[1] < 2:
        raise DataError(
            f"{name} must be an (n, m) array of ranks of at least 2 labels; "
            f"its shape is {ranks.shape}"
        )
    if ranks.ndim == 3:
        return _check_partial_orders(ranks, name)
    if (is_infinite := np.isinf(ranks).any(axis=1)).any():
        row = int(is_infinite.argmax())
        raise DataError(f"row {row} of {name} has an infinite rank: {ranks[row].tolist()}")
    return ranks


def in_order_of(table: Any, names: Sequence[Any]) -> Any:
    """Reorder a DataFrame that has just these columns. Return anything else as it is."""
    table = as_pandas(table)
    present = list(map(str, table.columns.tolist())) if hasattr(table, "columns") else []
    wanted = [str(name) for name in names]
    if present == wanted or sorted(present) != sorted(wanted) or len(set(present)) < len(present):
        return table
    place_of = {name: place for place, name in enumerate(present)}
    return table.iloc[:, [place_of[name] for name in wanted]]


def _check_partial_orders(array: Array, name: str) -> Array:
    if array.shape[1] != array.shape[2] or not (
        array.dtype == bool or np.isin(array, (0, 1)).all()
    ):
        raise DataError(f"a three-dimensional {name} must be an (n, m, m) boolean array")
    closed = transitive_closure(array.astype(bool, copy=False))
    if (in_cycle := closed.diagonal(axis1=1, axis2=2)).any():
        row, label = np.argwhere(in_cycle)[0]
        raise DataError(f"row {row} of {name} has a cycle, through label {label}")
    return closed


def check_row_numbers(values: Any, n_rows: int, name: str) -> Array:
    """Return one float for each row. Errors call the values by `name`."""
    try:
        array = np.array(values, dtype=float)
    except (TypeError, ValueError) as error:
        raise DataError(f"{name} must be numbers: {error}") from error
    if array.shape != (n_rows,):
        raise DataError(f"expected {n_rows} {name}, got an array of shape {array.shape}")
    return array


def check_weights(weights: Any, n_rows: int) -> Array:
    """Return row weights as floats, all 1 for None."""
    if weights is None:
        return np.ones(n_rows)
    array = check_row_numbers(weights, n_rows, "row weights")
    is_valid = np.isfinite(array) & (array >= 0)
    if not is_valid.all():
        row = int(is_valid.argmin())
        raise DataError(f"weights must be finite and not negative; got {array[row]} in row {row}")
    if n_rows and not array.any():
        raise DataError("all row weights are zero")
    return array


def ranked_labels(y: Array) -> Array:
    """Return an (n, m) mask of the labels that have a place in each row."""
    if y.ndim == 3:
        return np.asarray(y.any(axis=1) | y.any(axis=2))
    return np.asarray(~np.isnan(y))


def orders_a_pair(y: Array) -> Array:
    """Return a mask of the rows that put some label ahead of another."""
    if y.ndim == 3:
        return np.asarray(y.any(axis=(1, 2)))
    return np.asarray(np.fmin.reduce(y, 1) < np.fmax.reduce(y, 1))


def usable_rows(y: Array, weights: Array, with_ties: bool = False) -> Array:
    """Return a mask of the rows that have weight and order a pair or, if asked, tie one."""
    ties_a_pair = with_ties and y.ndim == 2 and has_ties(y)
    return np.asarray((orders_a_pair(y) | ties_a_pair) & (weights > 0))


def check_some_usable(usable: Array) -> None:
    if not usable.any():
        raise DataError("no training row orders a pair of labels")


def transitive_closure(preferences: Array) -> Array:
    from wekalr.rankings import closure  # Numba is slow to import, and most files never need it

    return closure.transitive_closure(preferences)


def to_preferences(y: Array) -> Array:
    """Return the (n, m, m) form of checked rankings."""
    return y if y.ndim == 3 else y[:, :, None] < y[:, None, :]


def to_ranks(preferences: Array) -> tuple[Array, Array]:
    """Return ranks for partial orders, and for each row whether they say exactly the same."""
    compared = ranked_labels(preferences)
    ranks = dense_ranks(np.where(compared, preferences.sum(axis=1), np.nan))
    return ranks, (to_preferences(ranks) == preferences).all(axis=(1, 2))


def dense_ranks(ranks: Array) -> Array:
    """Renumber each row 1, 2, …, keeping ties and NaN."""
    dense = np.empty(ranks.shape)
    for start in range(0, len(ranks), _ROWS_PER_BLOCK):  # in blocks, to keep the scratch small
        rows = slice(start, start + _ROWS_PER_BLOCK)
        order = np.argsort(ranks[rows], axis=1)
        ascending = np.take_along_axis(ranks[rows], order, axis=1)
        steps = np.ones(order.shape, dtype=np.int16)
        steps[:, 1:] = ascending[:, 1:] != ascending[:, :-1]
        np.put_along_axis(dense[rows], order, steps.cumsum(axis=1), axis=1)
    dense[np.isnan(ranks)] = np.nan
    return dense


def spread_ranks(ranks: Array) -> Array:
    """Return position r among a row's c labels as r(m + 1)/(c + 1).

    Tied labels share their mean position.
    """
    preferences = to_preferences(ranks)
    known = ~np.isnan(ranks)
    balance = preferences.sum(axis=1) - preferences.sum(axis=2)
    scale = (ranks.shape[1] + 1) / (known.sum(axis=1, keepdims=True) + 1)
    return np.where(known, (ranks.shape[1] + 1 + balance * scale) / 2, np.nan)


def first_places(preferences: Array) -> tuple[Array, Array]:
    """Return each row's first labels, as shares of 1, and a mask of the labels that it compares."""
    is_beaten = preferences.any(axis=1)
    beats = preferences.any(axis=2)
    first = beats & ~is_beaten
    return first / np.maximum(first.sum(axis=1, keepdims=True), 1), np.asarray(beats | is_beaten)


def has_ties(ranks: Array) -> Array:
    ascending = np.sort(ranks, axis=1)
    return np.asarray((ascending[:, 1:] == ascending[:, :-1]).any(axis=1))


def has_ties_above_last(y: Array) -> bool:
    """Return whether any row ties labels that are ahead of another one."""
    ranks = y if y.ndim == 2 else to_ranks(y)[0]
    last = np.fmax.reduce(ranks, axis=1, keepdims=True)
    return bool(has_ties(np.where(ranks < last, ranks, np.nan)).any())


def is_complete(ranks: Array) -> Array:
    """Return, for each row, whether it ranks every label with no tie."""
    return np.asarray(~np.isnan(ranks).any(axis=1) & ~has_ties(ranks))


def ranks_of(orderings: Array) -> Array:
    """Return ranks from complete orderings."""
    return np.argsort(orderings, axis=1) + 1.0


def orderings_of(ranks: Array) -> Array:
    """Return orderings from ranks; ties go in declared order, and unknown labels last."""
    return np.argsort(ranks, axis=1, kind="stable")


def firsts_among(is_known: Array, ranks: Array) -> Array:
    """Return a mask of the known labels that are ranked highest.

    With none known, it holds all labels.
    """
    among_known = np.where(is_known, ranks, np.inf)
    return np.asarray(among_known == among_known.min(axis=1, keepdims=True))


def ranks_by_score(scores: Array) -> Array:
    """Rank labels by falling score, ties in declared order."""
    # Sums that are equal but for rounding must tie.
    return ranks_of(orderings_of(-np.round(scores, 12)))


def preference_totals(y: Array, weights: Array) -> Array:
    """Return the (m, m) total weight of the rows in which label a precedes label b."""
    rows = (y[:, a] if y.ndim == 3 else y[:, a, None] < y for a in range(y.shape[1]))
    return np.array([np.einsum("i,ij->j", weights, beaten) for beaten in rows])


def borda_count(y: Array, weights: Array) -> Array:
    """Return the ranks of the labels by pairwise wins minus losses, summed over all rows."""
    totals = preference_totals(y, weights)
    return np.asarray(ranks_by_score((totals - totals.T).sum(axis=1)[None])[0])


def consensus(y: Array, weights: Array) -> Array:
    """Return one ranking, in which a pair counts the same however often it was compared.

    The labels get the scores whose differences are nearest, by least squares, to each compared
    pair's share of wins minus losses. That is the Borda count if every row ranks every label.
    """
    if y.ndim == 2 and not np.isnan(y).any():
        return borda_count(y, weights)
    totals = preference_totals(y, weights)
    if y.ndim == 3:
        compared = totals + totals.T
    else:
        ranked = ~np.isnan(y)
        compared = np.array(
            [np.einsum("i,ij->j", weights * is_ranked, ranked) for is_ranked in ranked.T]
        )
        np.fill_diagonal(compared, 0)
    margins = totals - totals.T
    is_compared = compared > 0
    if len(np.unique(compared[np.triu_indices(len(compared), 1)])) == 1:
        return np.asarray(ranks_by_score(margins.sum(axis=1)[None])[0])
    shares = np.divide(margins, compared, out=np.zeros(margins.shape), where=is_compared)
    laplacian = np.diag(is_compared.sum(axis=1)) - is_compared
    scores: Array = np.linalg.lstsq(laplacian, shares.sum(axis=1), rcond=1e-9)[0]
    return np.asarray(ranks_by_score(np.round(scores, 9)[None])[0])


def distinct_rows(array: Array) -> tuple[Array, Array]:
    """Return the index of the first of each set of identical rows, and each row's set."""
    flat = np.ascontiguousarray(array).reshape(len(array), int(np.prod(array.shape[1:])))
    as_bytes = flat.view(np.dtype((np.void, flat.shape[1] * flat.itemsize))).ravel()
    _, first, inverse = np.unique(as_bytes, return_index=True, return_inverse=True)
    return first, inverse


def are_all_complete(y: Array) -> bool:
    """Return whether every row puts every label in a place of its own."""
    return y.ndim == 2 and bool(is_complete(y).all())
