"""The scores of predictions for one side of a split, and those of the baseline."""

from collections.abc import Iterable, Sequence

import numpy as np

from wekalr._utils.types import Array
from wekalr.data.dataset import Dataset
from wekalr.data.people import People, Side
from wekalr.metrics import Truth
from wekalr.rankings.costs import by_mean_cost
from wekalr.rankings.decoding import consensus_by
from wekalr.splitting.folds import Split


class FoldScorer:
    def __init__(self, data: Dataset, test: Side) -> None:
        costs = None if data.costs is None else data.costs[test.rows]
        self.truth = Truth(data.rankings[test.rows], None, costs)
        self.truth.weights = People(data.weights, data.counts).on(test).weights  # maybe all 0

    def scores(self, ranks: Array, names: Iterable[str]) -> dict[str, float]:
        """NaN if no row can be scored. A metric that is not defined here is left out."""
        by_row = self.truth.row_scores(ranks, names)
        return {name: self.truth.mean(found) for name, found in by_row.items()}


def consensus_for(data: Dataset, split: Split, with_ties: bool) -> Array:
    """The baseline of the rankings, for each test row."""
    weights = People(data.weights, data.counts).training_weights(split.train)
    ranks = consensus_by("best" if with_ties else "never", data.rankings, weights)
    return np.tile(ranks, (len(split.test.rows), 1))


def single_best_for(data: Dataset, split: Split) -> Array:
    """The baseline of the costs; the consensus, if only the test rows have any."""
    weights = People(data.weights, data.counts).training_weights(split.train)
    if data.costs is None or np.isnan(data.costs[weights > 0]).all():
        return consensus_for(data, split, False)
    return np.tile(by_mean_cost(data.costs, weights), (len(split.test.rows), 1))


class CostGap:
    """What the baseline loses to always choosing the best label, over one repetition's splits."""

    def __init__(self, data: Dataset, training: Dataset, splits: Sequence[Split]) -> None:
        """`training` is the data, less any labels that were deleted."""
        self.weights, self.regrets = np.zeros(len(splits)), np.zeros(len(splits))
        for at, split in enumerate(splits):
            scorer = FoldScorer(data, split.test)
            self.weights[at] = scorer.truth.weights @ scorer.truth.counted("regret")
            self.regrets[at] = scorer.scores(single_best_for(training, split), ["regret"])["regret"]
        self._per_split = np.nanmean(self.weights * self.regrets) if self.weights.any() else 0.0

    def closed(self, regrets: Sequence[float] | Array) -> Array:
        """For each split, such that their mean is the share closed over all rows.

        One split's own gap can be 0, so each is measured against the mean gap.
        """
        return np.asarray(1 - self.weights * regrets / (self._per_split or np.nan))
