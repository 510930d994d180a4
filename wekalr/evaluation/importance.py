"""Which features a ranker relies on."""

from typing import Any

import numpy as np
import pandas as pd

from wekalr._utils.checks import check_count
from wekalr._utils.progress import progress
from wekalr._utils.types import Array
from wekalr.base import predicts_ties
from wekalr.data.dataset import Dataset, check_dataset
from wekalr.errors import DataError, SettingError
from wekalr.evaluation.folds import make_folds
from wekalr.evaluation.runner import check_ranker, fitted_on, ranks_by
from wekalr.metrics import Truth, chosen_metrics


def importance(
    ranker: Any, data: Dataset, *, folds: int = 5, repeats: int = 5, seed: int = 1
) -> pd.DataFrame:
    """How much Kendall's tau falls on held-out rows when one feature is shuffled among them.

    It shows what this ranker relies on, and not what causes the rankings. Of two features that say
    the same, both may look unimportant. A ranker that predicts ties is scored by tau_x.

    Parameters
    ----------
    ranker : object with fit and predict
        A copy is fitted for each fold.
    data : Dataset
    folds : int
        The folds are those of `evaluate` with the same seed.
    repeats : int
        How often each feature is shuffled in each fold.
    seed : int

    Returns
    -------
    DataFrame
        A row for each feature, in the data's order, with the `mean` and the `sd` (ddof 1) of its
        folds × repeats falls.

    References
    ----------
    Breiman, "Random forests", Machine Learning 45, 2001.

    Examples
    --------
    >>> import wekalr
    >>> table = wekalr.importance(wekalr.LRT(), wekalr.load("demo-commute"))
    >>> table["mean"].idxmax()
    'distance'
    """
    check_dataset(data)
    check_ranker(ranker)
    check_count("repeats", repeats)
    splits = make_folds(len(data), folds, seed, 0)
    metric = chosen_metrics([], predicts_ties(ranker))[0]
    if len(splits[-1].test) < 2:
        raise SettingError(f"{folds} folds leave a fold with one row, which cannot be shuffled")
    counted = Truth(data.rankings, data.weights).counted(metric)
    splits = [split for split in splits if counted[split.test].any()]
    if not splits:
        raise DataError(f"no row of {data.name} orders a pair of labels")
    rng, n_features = np.random.default_rng(seed), data.X.shape[1]
    falls = np.empty((n_features, len(splits), repeats))
    with progress("Shuffling features", len(splits) * (n_features + 1)) as advance:
        for fold, split in enumerate(splits):
            held_out = _HeldOut(fitted_on(ranker, data, split.train), data, split.test, metric)
            whole = held_out.score(held_out.X)
            advance()
            for at, name in enumerate(data.X.columns):
                falls[at, fold] = [
                    whole - held_out.score_without(name, rng) for _ in range(repeats)
                ]
                advance()
    falls = falls.reshape(n_features, len(splits) * repeats)
    by_feature = pd.DataFrame(falls, pd.Index(data.X.columns, name="feature"))
    table = pd.DataFrame({"mean": by_feature.mean(axis=1), "sd": by_feature.std(axis=1)})
    table.attrs["metric"] = metric
    return table


class _HeldOut:
    def __init__(self, fitted: Any, data: Dataset, rows: Array, metric: str) -> None:
        self._fitted, self._labels, self._metric = fitted, data.labels, metric
        self._truth = Truth(data.rankings[rows], data.weights[rows])
        self.X = data.X.iloc[rows]

    def score(self, X: pd.DataFrame) -> float:
        by_row = self._truth.row_scores(ranks_by(self._fitted, X, self._labels), [self._metric])
        return self._truth.mean(by_row[self._metric])

    def score_without(self, name: str, rng: np.random.Generator) -> float:
        shuffled = self.X.copy(deep=False)
        shuffled[name] = self.X[name].array[rng.permutation(len(self.X))]
        return self.score(shuffled)
