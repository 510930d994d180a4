"""The facts that `wekalr info` shows."""

from typing import Any

import numpy as np

from wekalr._utils.types import Array
from wekalr.data.dataset import Dataset
from wekalr.data.features import describe
from wekalr.data.row_info import is_weighted
from wekalr.rankings import encodings


def summarise(data: Dataset) -> dict[str, Any]:
    row_info = data.row_info
    summary: dict[str, Any] = {
        "name": data.name,
        "rows": len(data),
        "weighted": is_weighted(data.weights),
        "people": None if data.counts is None else row_info.size,
        "groups": None if row_info.groups is None else row_info.n_units,
        "features": [
            {"name": name, "type": describe(column, name).kind, "missing": int(column.isna().sum())}
            for name, column in data.X.items()
        ],
        "labels": data.labels,
        "target": None if data.target is None else data.target.name,
        "notes": data.notes,
    }
    if not data.labels:
        return summary
    y = data.rankings
    ranks, is_ranks = (y, np.ones(len(y), dtype=bool)) if y.ndim == 2 else encodings.to_ranks(y)
    n_ranked = (~np.isnan(ranks)).sum(axis=1)
    is_tied = is_ranks & encodings.has_ties(ranks)
    stated = y[n_ranked > 0] if y.ndim == 3 else np.nan_to_num(y[n_ranked > 0])
    counts = encodings.preference_totals(y, np.ones(len(y)))
    shares = pairwise_shares(data)
    n_pairs = len(y) * len(data.labels) * (len(data.labels) - 1) / 2
    return summary | {
        "distinct_rankings": len(encodings.distinct_rows(stated)[0]),
        "rankings": {
            "complete": int((is_ranks & ~is_tied & (n_ranked == len(data.labels))).sum()),
            "incomplete": int(
                (is_ranks & ~is_tied & (n_ranked > 0) & (n_ranked < len(data.labels))).sum()
            ),
            "with_ties": int(is_tied.sum()),
            "partial_orders": int((~is_ranks).sum()),
            "missing": int((n_ranked == 0).sum()),
        },
        "pairs_ordered": float(counts.sum() / n_pairs) if n_pairs else None,
        "pairwise": [
            [None if np.isnan(share) else share for share in row] for row in shares.tolist()
        ],
    }


def pairwise_shares(data: Dataset) -> Array:
    """Return the (m, m) shares by which a precedes b, among the rows that order them; else NaN."""
    totals = encodings.preference_totals(data.rankings, data.weights)
    compared = totals + totals.T
    shares = np.divide(totals, compared, out=np.full(totals.shape, np.nan), where=compared > 0)
    return np.asarray(shares)


def place_shares(data: Dataset) -> tuple[Array, int]:
    """Return how often each label takes each place, and the number of rows that this counts.

    Only a row that ranks every label says that. Tied labels share their places evenly.
    """
    y = data.rankings
    m = len(data.labels)
    ranks, exact = (y, True) if y.ndim == 2 else encodings.to_ranks(y)
    counted = exact & ~np.isnan(ranks).any(axis=1) & (data.weights > 0)
    ranks = ranks[counted]
    weights = data.weights[counted]
    shares = np.zeros((m, m))
    for label in range(m):
        first = (ranks < ranks[:, [label]]).sum(axis=1)
        n_tied = (ranks == ranks[:, [label]]).sum(axis=1)
        begins = np.bincount(first, weights / n_tied, m + 1)
        ends = np.bincount(first + n_tied, weights / n_tied, m + 1)
        shares[label] = (begins - ends).cumsum()[:m]
    return np.abs(shares) / (weights.sum() or np.nan), len(ranks)
