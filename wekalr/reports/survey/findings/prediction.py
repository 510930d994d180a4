"""How well new people's rankings can be predicted from the other columns, and from which."""

from dataclasses import dataclass
from math import comb
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from wekalr.data.dataset import Dataset, part_of
from wekalr.evaluation.cross_validation import evaluate
from wekalr.evaluation.gaps import Gap
from wekalr.evaluation.importance import importance
from wekalr.evaluation.runner import fitted_on
from wekalr.evaluation.statistics import ALPHA
from wekalr.meta.calibration import LEAST_PEOPLE, Calibrated
from wekalr.rankers.consensus import Consensus
from wekalr.rankers.linear.ranker import LinearRanker
from wekalr.rankers.trees.forest import RankingForest
from wekalr.rankings.encodings import has_ties_above_last
from wekalr.splitting.folds import inner_folds

_FOLDS = 10
_INNER_FOLDS = 5
_ENOUGH_ROWS = 1_000  # for the figure of reliability
_BINS = 10
_MOST_PAIRS_FOR_A_FOREST = 200_000  # over all rows; past it, the page would take minutes


@dataclass(frozen=True, eq=False)
class Reliance:
    """What a model that helps relies on."""

    falls: pd.DataFrame  # by column, largest first: the mean and sd of the fall in pairs right
    clear_columns: list[str]
    reliability: pd.DataFrame  # by bin: the chance that was said, and how often it came true


@dataclass(frozen=True, eq=False)
class Prediction:
    """Shares of the pairs that a new person orders, which are predicted right."""

    ranker: Any
    by_model: Gap
    by_overall_order: Gap
    gain: Gap
    reliance: Reliance | None  # None unless the model clearly helps


def predict_new_people(
    data: Dataset, ranker: Any, seed: int, n_jobs: int | None
) -> Prediction | None:
    """Return None if there are too few people to tell. With no `ranker`, one is chosen."""
    if not data.X.shape[1] or data.row_info.n_units < 2 * LEAST_PEOPLE:
        return None

    def pairs_right(model: Any) -> "pd.Series[float]":
        scored = evaluate(model, data, _FOLDS, seed=seed, n_jobs=n_jobs, metrics="kendall")
        return (1 + scored._fold_scores.as_equal_folds("kendall")) / 2

    ranker, *rivals = _suited_to(data, seed) if ranker is None else [ranker]
    by_model = pairs_right(ranker)
    for rival in rivals:
        by_rival = pairs_right(rival)
        # Taking it for any lead at all would make the best of the luck of these folds.
        if _over_folds(by_rival - by_model).side() > 0:
            ranker = rival
            by_model = by_rival
    by_order = pairs_right(Consensus())

    gain = _over_folds(by_model - by_order)
    # On noise the overall order of the other folds does worse than a coin, which is easily beaten.
    helps = gain.side() > 0 and _over_folds(by_model).side(of=0.5) > 0
    reliance = _reliance(ranker, data, seed, n_jobs) if helps else None
    return Prediction(ranker, _over_folds(by_model), _over_folds(by_order), gain, reliance)


def _suited_to(data: Dataset, seed: int) -> list[Any]:
    """Return a linear ranker, which suits noisy answers, and a forest if that is quick."""
    # The exact likelihood takes no partial orders, and is slow on many ties.
    by_pairs = data.rankings.ndim == 3 or has_ties_above_last(data.rankings)
    linear = LinearRanker(loss="log-linear" if by_pairs else "plackett-luce")
    if len(data) * comb(len(data.labels), 2) > _MOST_PAIRS_FOR_A_FOREST:
        return [linear]
    return [linear, RankingForest(random_state=seed)]


def _over_folds(by_fold: "pd.Series[float]") -> Gap:
    return Gap.of_folds(by_fold.dropna().to_numpy(), 1 / (_FOLDS - 1))


def _reliance(ranker: Any, data: Dataset, seed: int, n_jobs: int | None) -> Reliance:
    in_tau = importance(ranker, data, folds=_INNER_FOLDS, seed=seed)
    falls = in_tau.sort_values("mean", ascending=False, kind="stable") / 2
    # Nadeau and Bengio's correction, as in Gap.
    errors = falls["sd"] * np.sqrt(1 / _INNER_FOLDS + 1 / (_INNER_FOLDS - 1))
    is_clear = falls["mean"] > stats.t.ppf(1 - ALPHA / 2, _INNER_FOLDS - 1) * errors
    return Reliance(falls, list(falls.index[is_clear]), _reliability(ranker, data, seed, n_jobs))


def _reliability(ranker: Any, data: Dataset, seed: int, n_jobs: int | None) -> pd.DataFrame:
    model = Calibrated(ranker, random_state=seed, n_jobs=n_jobs)
    parts = []
    n_rows = 0
    for split in inner_folds(data.row_info, _INNER_FOLDS, seed, _ENOUGH_ROWS):
        held_out = part_of(data, split.test)
        said = fitted_on(model, data, split.train).predict_pairwise(held_out)
        row, a, b = np.nonzero(held_out.preferences)
        chance = said[row, a, b] / (said[row, a, b] + said[row, b, a])
        is_right = np.where(chance == 0.5, 0.5, chance > 0.5)
        sureness = np.maximum(chance, 1 - chance)
        parts.append(np.column_stack([sureness, is_right, held_out.weights[row]]))
        n_rows += len(held_out)
        if n_rows >= _ENOUGH_ROWS:
            break

    sureness, is_right, weights = np.vstack(parts).T
    edges = np.quantile(sureness, np.arange(1, _BINS) / _BINS)
    bins = np.searchsorted(edges, sureness)
    sums = (
        pd.DataFrame({"said": sureness * weights, "true": is_right * weights}).groupby(bins).sum()
    )
    return sums.div(pd.Series(weights).groupby(bins).sum(), axis=0).dropna()
