"""The outcomes of label pairs, listed as (0, 1), (0, 2), …, (1, 2), …

A pairwise array of shape (n, m, m) has, at ``[row, a, b]``, the probability that a precedes b.
What ``[a, b]`` and ``[b, a]`` leave of 1 is the probability of a tie. NaN marks a pair of which
nothing is known.
"""

import numpy as np

from wekalr._utils.types import Array
from wekalr.errors import DataError
from wekalr.rankings.encodings import to_preferences

AHEAD, BEHIND, TIED, UNKNOWN = range(4)


def check_ties_known(y: Array) -> None:
    if y.ndim == 3:
        raise DataError(
            "learning ties needs ranks, as a partial order cannot tell a tie from an unknown "
            'pair; pass ranks, or set ties="never"'
        )


def tied_pairs(y: Array) -> Array:
    """Return an (n, m, m) mask of where two labels have the same rank."""
    check_ties_known(y)
    return np.asarray((y[:, :, None] == y[:, None, :]) & ~np.eye(y.shape[1], dtype=bool))


def outcomes_of(y: Array, with_ties: bool) -> Array:
    """Return the (n, pairs) outcomes, each for the pair's first label.

    Without `with_ties`, a tie is unknown.
    """
    first, second = np.triu_indices(y.shape[1], 1)
    outcomes = np.full((len(y), len(first)), UNKNOWN, dtype=np.int8)
    preferences = to_preferences(y)
    outcomes[preferences[:, first, second]] = AHEAD
    outcomes[preferences[:, second, first]] = BEHIND
    if with_ties:
        outcomes[tied_pairs(y)[:, first, second]] = TIED
    return outcomes


def as_pairwise(ahead: Array, behind: Array, n_labels: int) -> Array:
    """Return the pairwise array of two (n, pairs) arrays of probabilities."""
    first, second = np.triu_indices(n_labels, 1)
    pairwise = np.zeros((len(ahead), n_labels, n_labels))
    pairwise[:, first, second] = ahead
    pairwise[:, second, first] = behind
    return pairwise


def shares_of(totals: Array, n_labels: int) -> Array:
    """Return the pairwise array of (n, pairs, outcomes) total weights."""
    known = totals[:, :, :UNKNOWN].sum(axis=2)
    known[known == 0] = np.nan
    return as_pairwise(totals[:, :, AHEAD] / known, totals[:, :, BEHIND] / known, n_labels)


def overall_shares(outcomes: Array, weights: Array, n_labels: int) -> Array:
    """Return the pairwise array, of one row, that sums up some weighted rows."""
    totals = np.array([np.bincount(pair, weights, UNKNOWN + 1) for pair in outcomes.T])
    return shares_of(totals[None], n_labels)


def even_if_unknown(pairwise: Array) -> Array:
    return np.nan_to_num(pairwise, nan=0.5)
