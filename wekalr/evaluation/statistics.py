"""Comparing methods over datasets. A grid has a row per dataset and a column per method."""

from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

ALPHA = 0.05
_SAME = 10  # decimals to which two means of the same fold scores agree


def ranks(grid: pd.DataFrame) -> pd.DataFrame:
    """1 is best; ties share their mean rank."""
    return grid.round(_SAME).rank(axis=1, ascending=False)


def normalised_ranks(grid: pd.DataFrame) -> pd.Series:
    """Ranks rescaled to sum to one per dataset, averaged over the datasets that have the method."""
    ranked = ranks(grid)
    return ranked.div(ranked.sum(axis=1), axis=0).mean()


def best(scores: pd.Series) -> list[Any]:
    rounded = scores.dropna().round(_SAME)
    return list(rounded.index[rounded == rounded.max()])


def wins_ties_losses(grid: pd.DataFrame) -> pd.DataFrame:
    def record(method: str, other: str) -> str:
        difference = (grid[method].round(3) - grid[other].round(3)).dropna()
        counts = (difference > 0).sum(), (difference == 0).sum(), (difference < 0).sum()
        return "" if method == other or difference.empty else " / ".join(map(str, counts))

    return pd.DataFrame([[record(a, b) for b in grid] for a in grid], grid.columns, grid.columns)


@dataclass(frozen=True)
class Comparison:
    mean_ranks: pd.Series  # best first
    friedman_p: float
    differing: set[frozenset[str]]

    @property
    def groups(self) -> list[tuple[int, int]]:
        """The longest runs of methods, as first and last place, of which no two differ."""
        names, runs, reached = list(self.mean_ranks.index), [], 0
        for first in range(len(names)):
            last = first
            while last + 1 < len(names) and not any(
                frozenset((name, names[last + 1])) in self.differing
                for name in names[first : last + 1]
            ):
                last += 1
            if last > max(first, reached):
                runs.append((first, last))
            reached = max(reached, last)
        return runs


def compare(grid: pd.DataFrame) -> Comparison | None:
    """Friedman's test, then Wilcoxon's with Holm's correction, on the columns with no gaps."""
    full = grid.dropna(axis=1).round(_SAME)
    if full.shape[0] < 2 or full.shape[1] < 3:
        return None
    all_tied = (full.nunique(axis=1) == 1).all()
    friedman_p = 1.0 if all_tied else float(stats.friedmanchisquare(*full.to_numpy().T).pvalue)
    differing: set[frozenset[str]] = set()
    if friedman_p < ALPHA:
        tested = sorted((_wilcoxon(full[a] - full[b]), a, b) for a, b in combinations(full, 2))
        for passed, (p, a, b) in enumerate(tested):
            if p * (len(tested) - passed) >= ALPHA:
                break
            differing.add(frozenset((a, b)))
    return Comparison(ranks(full).mean().sort_values(kind="stable"), friedman_p, differing)


def _wilcoxon(differences: pd.Series) -> float:
    nonzero = np.array([d for d in differences.round(_SAME) if d])
    return float(stats.wilcoxon(nonzero).pvalue) if len(nonzero) else 1.0
