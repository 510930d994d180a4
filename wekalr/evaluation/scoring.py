"""From the folds' predictions to scores and baselines, for every caller and every goal."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from wekalr._utils.types import Array
from wekalr.data.dataset import Dataset
from wekalr.evaluation.experimenter import OrdinaryScorer
from wekalr.metrics import ALL_METRICS, GAP_CLOSED, Truth
from wekalr.rankings.costs import by_mean_cost
from wekalr.rankings.decoding import consensus_by
from wekalr.splitting.folds import Split


class RankingScorer:
    """Scores predicted ranks on the test rows of one split."""

    def __init__(self, data: Dataset, split: Split) -> None:
        self.truth = Truth(data.row_info.take(split.test))

    def scores(self, predicted: Array, names: Iterable[str]) -> dict[str, float]:
        """Return NaN if no row can be scored. A metric that is not defined here is left out."""
        by_row = self.truth.row_scores(predicted, names)
        return {name: self.truth.mean(scores) for name, scores in by_row.items()}

    def weight(self, name: str) -> float:
        """Return the weight of the rows that a metric scores. A user's scores those of tau_x."""
        is_scored = self.truth.counted(name if name in ALL_METRICS else "tau_x")
        return float(self.truth.weights @ is_scored)


def scorer_for(data: Dataset, split: Split) -> RankingScorer | OrdinaryScorer:
    return RankingScorer(data, split) if data.labels else OrdinaryScorer(data, split)


def pooled_mean(scores: pd.Series, weights: pd.Series | None) -> float:
    """Return the mean over the folds that have a score. With no `weights`, each counts the same."""
    if weights is None:
        return float(scores.mean())
    weights = weights.where(scores.notna(), 0)
    return float(np.average(scores.fillna(0), weights=weights)) if weights.any() else np.nan


def as_equal_folds(scores: pd.Series, weights: pd.Series | None) -> pd.Series:
    """Return scores whose plain mean is the pooled one, and whose spread gives its error.

    This is the usual linearisation of a ratio. Tests over folds can then ignore the weights.
    """
    if weights is None:
        return scores
    mean = pooled_mean(scores, weights)
    return mean + (scores - mean) * weights / weights[scores.notna()].mean()


@dataclass(frozen=True, eq=False)
class FoldScores:
    by_fold: pd.DataFrame  # a column for each metric
    weights: pd.DataFrame  # the same for just the metrics whose folds count unequally

    @classmethod
    def concat(cls, parts: Sequence["FoldScores"]) -> "FoldScores":
        by_fold = pd.concat([part.by_fold for part in parts], ignore_index=True)
        weights = pd.concat([part.weights for part in parts], ignore_index=True)
        return cls(by_fold, weights)

    def mean(self, name: str) -> float:
        return pooled_mean(self.by_fold[name], self.weights.get(name))

    def as_equal_folds(self, name: str) -> pd.Series:
        return as_equal_folds(self.by_fold[name], self.weights.get(name))

    def summary(self) -> dict[str, dict[str, float]]:
        return {
            str(name): {"mean": self.mean(name), "sd": float(scores.std())}
            for name, scores in self.by_fold.items()
        }


class Scoring:
    """Scores any number of methods on one repetition's splits."""

    def __init__(
        self,
        data: Dataset,
        splits: Sequence[Split],
        training: Dataset | None = None,
        pools_rows: bool = False,
    ) -> None:
        """`training` is the data less any labels that were deleted, for the baselines.

        With weights, counts or groups, or with `pools_rows`, each fold counts by its weight.
        """
        self._pools_rows = pools_rows or not data.row_info.are_plain
        self._splits = splits
        self._training = data if training is None else training
        self.has_costs = data.costs is not None
        self.scorers = [scorer_for(data, split) for split in splits]

    def of_predictions(self, predictions: Sequence[Array], names: Sequence[str]) -> FoldScores:
        """Return the scores of a prediction for each split. An undefined one is NaN."""
        by_row = ["regret" if name == GAP_CLOSED else name for name in names]
        pairs = zip(self.scorers, predictions, strict=True)
        scores = [scorer.scores(predicted, by_row) for scorer, predicted in pairs]
        return self.of_scores(scores, names)

    def of_scores(self, scores: Sequence[dict[str, float]], names: Sequence[str]) -> FoldScores:
        """Return the same from each split's own scores, as a study stores them."""
        by_fold = {name: [fold.get(name) for fold in scores] for name in names}
        table = pd.DataFrame(by_fold, dtype=float)
        if GAP_CLOSED in names:
            table[GAP_CLOSED] = self._gap_closed([fold.get("regret") for fold in scores])
        weights = {name: each for name in names if (each := self.weights(name)) is not None}
        return FoldScores(table, pd.DataFrame(weights, index=table.index))

    def of_baseline(self, names: Sequence[str], with_ties: bool) -> FoldScores:
        """Return the scores of the training rows' consensus; for costs, of their cheapest label."""
        scores = []
        for scorer, split in zip(self.scorers, self._splits, strict=True):
            scores.append(scorer.scores(consensus_for(self._training, split, with_ties), names))
        if "regret" in names or GAP_CLOSED in names:
            for fold, regret in zip(scores, self._baseline_regrets, strict=True):
                fold["regret"] = regret
        return self.of_scores(scores, names)

    def weights(self, name: str) -> Array | None:
        """Return how much each fold counts in a metric's mean; None if each counts the same."""
        metric = ALL_METRICS.get(name)
        pools_rows = self._pools_rows or (metric is not None and metric.pools_rows)
        if not pools_rows or name == GAP_CLOSED:  # its folds' scores have their weights in them
            return None
        return np.array([scorer.weight(name) for scorer in self.scorers])

    @cached_property
    def _baseline_regrets(self) -> Array:
        pairs = zip(self.scorers, self._splits, strict=True)
        scores = (
            s.scores(single_best_for(self._training, split), ["regret"]) for s, split in pairs
        )
        return np.array([fold["regret"] for fold in scores])

    def _gap_closed(self, regrets: Sequence[float | None]) -> Array:
        """Return a score for each split, such that their mean is the share closed over all rows.

        One split's own gap can be 0, so each is measured against the mean gap.
        """
        weights = np.array([scorer.weight("regret") for scorer in self.scorers])
        mean_gap = np.nanmean(weights * self._baseline_regrets) if weights.any() else 0.0
        return np.asarray(1 - weights * np.array(regrets, float) / (mean_gap or np.nan))


def consensus_for(data: Dataset, split: Split, with_ties: bool) -> Array:
    """Return the baseline of the rankings, for each test row."""
    weights = data.row_info.training_weights(split.train)
    ranks = consensus_by("best" if with_ties else "never", data.rankings, weights)
    return np.tile(ranks, (len(split.test.rows), 1))


def single_best_for(data: Dataset, split: Split) -> Array:
    """Return the baseline of the costs; the consensus, if only the test rows have any."""
    weights = data.row_info.training_weights(split.train)
    if data.costs is None or np.isnan(data.costs[weights > 0]).all():
        return consensus_for(data, split, False)
    return np.tile(by_mean_cost(data.costs, weights), (len(split.test.rows), 1))
