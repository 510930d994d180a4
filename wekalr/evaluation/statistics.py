"""Comparing methods over datasets, after Demšar (2006).

A grid has a row per dataset and a column per method.
"""

from dataclasses import dataclass
from itertools import combinations, count
from math import comb, sqrt
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats
from scipy.spatial.distance import squareform

ALPHA = 0.05
_MOST_ENUMERATED = 13
_MOST_EXACT = 50
WILCOXON_METHOD = (
    f"Its p-values are exact up to {_MOST_ENUMERATED} datasets, and up to {_MOST_EXACT} if no "
    "differences tie or are zero; otherwise they come from the normal approximation."
)
_SAME = 10  # decimals to which two means of the same fold scores agree


def ranks(grid: pd.DataFrame) -> pd.DataFrame:
    """Rank the methods on each dataset. 1 is best, and ties share their mean rank."""
    return grid.round(_SAME).rank(axis=1, ascending=False)


def normalised_ranks(grid: pd.DataFrame) -> pd.Series:
    """Return each method's mean rank, with the ranks rescaled to sum to one per dataset."""
    ranked = ranks(grid)
    return ranked.div(ranked.sum(axis=1), axis=0).mean()


def best(scores: pd.Series) -> list[str]:
    rounded = scores.dropna().round(_SAME)
    return list(rounded.index[rounded == rounded.max()])


def wins_ties_losses(grid: pd.DataFrame) -> pd.DataFrame:
    def record(method: str, other: str) -> str:
        difference = (grid[method].round(_SAME) - grid[other].round(_SAME)).dropna()
        counts = (difference > 0).sum(), (difference == 0).sum(), (difference < 0).sum()
        return "" if method == other or difference.empty else " / ".join(map(str, counts))

    return pd.DataFrame([[record(a, b) for b in grid] for a in grid], grid.columns, grid.columns)


@dataclass(frozen=True, eq=False)
class PairTests:
    """One test's p-values for all pairs, adjusted for their number. Methods go best first."""

    p_values: pd.DataFrame
    datasets_needed: int  # with fewer, no scores whatever could make a pair differ
    allowed: bool = True  # false for a test that must follow Friedman's, if that found nothing

    def differ(self, a: str, b: str) -> bool:
        return self.allowed and bool(self.p_values.at[a, b] < ALPHA)

    @property
    def groups(self) -> list[tuple[int, int]]:
        """The longest runs of methods, as first and last place, of which no two differ."""
        names = list(self.p_values)
        runs = []
        reached = 0
        for first in range(len(names)):
            last = first
            while last + 1 < len(names) and not any(
                self.differ(name, names[last + 1]) for name in names[first : last + 1]
            ):
                last += 1
            if last > max(first, reached):
                runs.append((first, last))
            reached = max(reached, last)
        return runs


@dataclass(frozen=True, eq=False)
class Comparison:
    n_datasets: int
    mean_ranks: pd.Series  # best first
    friedman_p: float | None  # None for two methods
    critical_difference: float
    nemenyi: PairTests
    wilcoxon: PairTests


def compare(grid: pd.DataFrame) -> Comparison | None:
    """Test the methods that have every score: by Friedman and Nemenyi, and by Wilcoxon."""
    full = grid.dropna(axis=1).round(_SAME)
    n, k = full.shape
    if n < 2 or k < 2:
        return None
    mean_ranks = ranks(full).mean().sort_values(kind="stable")
    friedman_p = _friedman(full)
    full = full[mean_ranks.index]
    allowed = friedman_p is None or friedman_p < ALPHA

    def square(p_values: list[float]) -> pd.DataFrame:
        return pd.DataFrame(squareform(np.array(p_values)) + np.eye(k), full.columns, full.columns)

    spread = sqrt(k * (k + 1) / 12)
    q = stats.studentized_range.ppf(1 - ALPHA, k, np.inf)
    gaps = [(b - a) * sqrt(n) / spread for a, b in combinations(mean_ranks, 2)]
    nemenyi = PairTests(
        square(stats.studentized_range.sf(gaps, k, np.inf)),
        int((q * spread / (k - 1)) ** 2) + 1,
        allowed,
    )
    wilcoxon = PairTests(
        square(holm([wilcoxon_p(full[a] - full[b]) for a, b in combinations(full, 2)])),
        next(size for size in count(1) if 2 / 2**size * comb(k, 2) < ALPHA),
    )
    return Comparison(n, mean_ranks, friedman_p, q * spread / sqrt(n), nemenyi, wilcoxon)


def _friedman(full: pd.DataFrame) -> float | None:
    if full.shape[1] < 3:
        return None
    all_tied = (full.nunique(axis=1) == 1).all()
    return 1.0 if all_tied else float(stats.friedmanchisquare(*full.to_numpy().T).pvalue)


def wilcoxon_p(differences: pd.Series) -> float:
    """Return the two-sided p-value of Wilcoxon's signed-rank test.

    The ranks of zero differences are split between the sides, less one if they are odd.
    """
    values = np.array(sorted(differences.round(_SAME), key=abs))
    values = values[np.count_nonzero(values == 0) % 2 :]
    if len(values) > _MOST_ENUMERATED and values.any():
        is_plain = values.all() and len(np.unique(np.abs(values))) == len(values)
        method = "exact" if is_plain and len(values) <= _MOST_EXACT else "approx"
        return float(stats.wilcoxon(values, zero_method="zsplit", method=method).pvalue)
    # SciPy can try every choice of signs too, but takes seconds for it where ranks tie.
    signed = (stats.rankdata(np.abs(values)) * np.sign(values))[values != 0]
    sums = np.zeros(1)
    for rank in signed:
        sums = np.concatenate([sums + rank, sums - rank])
    return float((np.abs(sums) >= abs(signed.sum())).mean())


def holm(p_values: Any) -> list[float]:
    """Return p-values adjusted for their number, by Holm's method."""
    order = np.argsort(p_values, kind="stable")
    adjusted = np.empty(len(p_values))
    adjusted[order] = np.maximum.accumulate(np.sort(p_values) * np.arange(len(order), 0, -1))
    return list(np.minimum(adjusted, 1))
