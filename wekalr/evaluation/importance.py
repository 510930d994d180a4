"""Which features a ranker relies on."""

from typing import Any

import numpy as np
import pandas as pd

from wekalr._utils.checks import check_count
from wekalr._utils.listeners import progress
from wekalr._utils.types import Array
from wekalr.base import predicts_ties
from wekalr.data.dataset import Dataset, check_dataset, part_of
from wekalr.errors import DataError, SettingError
from wekalr.evaluation.runner import check_ranker, fitted_on, predict_ranks
from wekalr.evaluation.scoring import Scoring, pooled_mean
from wekalr.metrics import Truth, chosen_metrics
from wekalr.splitting.folds import folds_in_words, make_folds
from wekalr.splitting.loop import run_on_splits


def importance(
    ranker: Any, data: Dataset, *, folds: int = 5, repeats: int = 5, seed: int = 1
) -> pd.DataFrame:
    """Compute the permutation importance of each feature, on held-out rows.

    That is how much Kendall's tau falls when the feature is shuffled among the rows.

    It shows what this ranker relies on, and not what causes the rankings. Of two features that say
    the same, both may look unimportant. A ranker that predicts ties is scored by tau_x.

    Parameters
    ----------
    ranker : object with fit and predict
        A copy is fitted for each fold.
    data : Dataset
        The features and rankings.
    folds : int
        The folds are those of `evaluate` with the same seed.
    repeats : int
        How often each feature is shuffled in each fold.
    seed : int
        The seed of the folds and the shuffles.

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
    splits = make_folds(data.row_info, folds, seed, 0)
    metric = chosen_metrics([], predicts_ties(ranker))[0]
    if min(data.row_info.take(split.test).size for split in splits) < 2:
        raise SettingError(f"{folds} folds leave a fold with one row, which cannot be shuffled")
    counted = Truth(data.row_info).counted(metric)
    splits = [split for split in splits if counted[split.test.rows].any()]
    if not splits:
        raise DataError(f"no row of {data.name} orders a pair of labels")
    rng = np.random.default_rng(seed)
    names = data.X.columns
    scoring = Scoring(data, splits)

    def falls_in(ranker: Any, fold: int) -> Array:
        fitted = fitted_on(ranker, data, splits[fold].train)
        held_out = part_of(data, splits[fold].test)

        def score(X: pd.DataFrame) -> float:
            return scoring.scorers[fold].scores(predict_ranks(fitted, X, data.labels), [metric])[
                metric
            ]

        unshuffled = score(held_out.X)
        falls = np.empty((len(names), repeats))
        for position, name in enumerate(names):
            falls[position] = [
                unshuffled - score(_shuffled(held_out, name, rng)) for _ in range(repeats)
            ]
            advance()
        return falls

    with progress("Shuffling features", len(splits) * (len(names) + 1)) as advance:
        falls = np.hstack(run_on_splits(falls_in, [ranker], range(len(splits)), None, advance)[0])
    by_feature = pd.DataFrame(falls, pd.Index(names, name="feature"))
    table = pd.DataFrame({"mean": by_feature.mean(axis=1), "sd": by_feature.std(axis=1)})
    if (weights := scoring.weights(metric)) is not None:
        of_each_fall = pd.Series(np.repeat(weights, repeats))
        table["mean"] = [
            pooled_mean(feature_falls, of_each_fall) for _, feature_falls in by_feature.iterrows()
        ]
    table.attrs.update(metric=metric, notes=folds_in_words(data))
    return table


def _shuffled(data: Dataset, name: str, rng: np.random.Generator) -> pd.DataFrame:
    row_info = data.row_info
    if row_info.are_counted:  # a row takes the value of a random person, not of a random row
        others = rng.choice(
            len(row_info), len(row_info), p=row_info.unweighted().weights / row_info.size
        )
    else:
        others = rng.permutation(len(row_info))
    shuffled = data.X.copy(deep=False)
    shuffled[name] = data.X[name].array[others]
    return shuffled
