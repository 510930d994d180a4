"""Predictions for rows in which only some labels are on offer."""

from typing import Any

import numpy as np

from wekalr._utils.types import Array
from wekalr.errors import DataError
from wekalr.rankings.encodings import dense_ranks, ranked_labels


def check_available(available: Any, n_rows: int) -> Array:
    values = np.asarray(available)
    if values.ndim != 2 or len(values) != n_rows or not np.isin(values, (0, 1)).all():
        raise DataError(
            f"available must be True or False for each of {n_rows} rows and each label; got the "
            f"shape {values.shape} and the type {values.dtype}"
        )
    values = values.astype(bool)
    if not (has_any := values.any(axis=1)).all():
        raise DataError(f"each row needs a label on offer, and row {has_any.argmin()} has none")
    return values


def ranked_but_unavailable(rankings: Array, available: Array) -> Array:
    """Return a mask of the rows that give a place to a label which is not on offer."""
    return np.asarray((ranked_labels(rankings) & ~available).any(axis=1))


def without_unavailable(rankings: Array, available: Array | None) -> Array:
    """Return rankings in which the labels that are not on offer have no place."""
    if available is None:
        return rankings
    if rankings.ndim == 3:
        return np.asarray(rankings & available[:, None] & available[:, :, None])
    return dense_ranks(np.where(available, rankings, np.nan))


def ranks_on_offer(ranks: Array, available: Array | None) -> Array:
    """Return the ranks with the labels that are not on offer last. All else keeps its order."""
    if available is None:
        return ranks
    return dense_ranks(ranks + ranks.shape[1] * ~available)


def pairwise_on_offer(pairwise: Array, available: Array | None) -> Array:
    """Return probabilities by which a label on offer surely precedes one that is not."""
    if available is None:
        return pairwise
    first = available[:, :, None]
    second = available[:, None, :]
    return np.where(first == second, pairwise, first)


def log_odds_on_offer(log_odds: Array, available: Array | None) -> Array:
    """Return log-odds of coming first that leave no chance to a label which is not on offer."""
    return log_odds if available is None else np.where(available, log_odds, -np.inf)
