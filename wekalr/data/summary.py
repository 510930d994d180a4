"""The facts that `wekalr info` shows."""

from typing import Any

import numpy as np

from wekalr.data.dataset import Dataset, is_weighted
from wekalr.data.features import describe
from wekalr.rankings import encodings


def summarise(data: Dataset) -> dict[str, Any]:
    summary: dict[str, Any] = {
        "name": data.name,
        "rows": len(data),
        "weighted": is_weighted(data.weights),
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
    ranks, exact = (y, np.ones(len(y), dtype=bool)) if y.ndim == 2 else encodings.to_ranks(y)
    known = (~np.isnan(ranks)).sum(axis=1)
    tied = exact & encodings.has_ties(ranks)
    stated = y[known > 0] if y.ndim == 3 else np.nan_to_num(y[known > 0])
    counts = encodings.preference_totals(y, np.ones(len(y)))
    totals = encodings.preference_totals(y, data.weights)
    compared = totals + totals.T
    shares = np.divide(totals, compared, out=np.full(totals.shape, np.nan), where=compared > 0)
    n_pairs = len(y) * len(data.labels) * (len(data.labels) - 1) / 2
    return summary | {
        "distinct_rankings": len(encodings.distinct_rows(stated)[0]),
        "rankings": {
            "complete": int((exact & ~tied & (known == len(data.labels))).sum()),
            "incomplete": int((exact & ~tied & (known > 0) & (known < len(data.labels))).sum()),
            "with_ties": int(tied.sum()),
            "partial_orders": int((~exact).sum()),
            "missing": int((known == 0).sum()),
        },
        "pairs_ordered": float(counts.sum() / n_pairs) if n_pairs else None,
        "pairwise": [[None if x != x else x for x in row] for row in shares.tolist()],
    }
