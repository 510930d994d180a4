"""CFS: a best-first search for features that predict the class but not each other."""

from collections.abc import Callable
from functools import cache

import numpy as np

from wekalr._utils.types import Array
from wekalr.selection.entropy import associations

# Weka's BestFirst stops after this many fruitless expansions, and keeps as many open subsets.
_PATIENCE = 5
_MIN_IMPROVEMENT = 1e-5


def _as_weka_stores(values: Array) -> Array:
    return values.astype(np.float32).astype(float)


def choose(bins: Array, n_bins: Array, relevance: Array, weights: Array) -> Array:
    """Return a mask of the features chosen, given their symmetrical uncertainty with the class."""

    @cache
    def redundancy(feature: int) -> Array:
        uncertainties = associations(bins, n_bins, bins[feature], n_bins[feature], weights)[1]
        # Weka counts independent features as wholly redundant, which keeps useless ones out.
        return _as_weka_stores(np.where(uncertainties == 0, 1.0, uncertainties))

    relevance = _as_weka_stores(relevance)
    chosen = _search(relevance, redundancy)
    # The locally predictive step: add what is closer to the class than to anything chosen.
    for feature in np.argsort(-relevance, kind="stable").tolist():
        if feature not in chosen and all(
            redundancy(kept)[feature] <= relevance[feature] for kept in chosen
        ):
            chosen += (feature,)
    return np.isin(np.arange(len(relevance)), chosen)


def _search(relevance: Array, redundancy: Callable[[int], Array]) -> tuple[int, ...]:
    best: tuple[int, ...] = ()
    best_merit = 0.0
    fruitless = 0
    frontier = [(best_merit, best)]
    while frontier and fruitless < _PATIENCE:
        _, subset = frontier.pop(0)
        members = list(subset)
        overlap = np.zeros(len(relevance))
        inner = 0.0
        for member in members:
            inner += overlap[member]
            overlap += redundancy(member)
        merits = (relevance[members].sum() + relevance) / np.sqrt(
            len(members) + 1 + 2 * (inner + overlap)
        )
        fruitless += 1
        for feature, merit in enumerate(merits.tolist()):
            if feature in subset:
                continue
            if len(frontier) < _PATIENCE or merit > frontier[-1][0]:
                frontier.append((merit, tuple(sorted((*subset, feature)))))
                frontier = sorted(frontier, key=lambda entry: -entry[0])[:_PATIENCE]
            if merit - best_merit > _MIN_IMPROVEMENT:
                best = tuple(sorted((*subset, feature)))
                best_merit = merit
                fruitless = 0
    return best
