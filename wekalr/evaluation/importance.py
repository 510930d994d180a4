"""Which features a ranker relies on."""

from typing import Any

import numpy as np
import pandas as pd

from wekalr._utils.checks import check_count
from wekalr._utils.listeners import progress
from wekalr._utils.types import Array
from wekalr.base import predicts_ties
from wekalr.data.dataset import Dataset, check_dataset, part_of
from wekalr.data.people import Side
from wekalr.errors import DataError, SettingError
from wekalr.evaluation.runner import check_ranker, fitted_on, ranks_by
from wekalr.evaluation.scoring import FoldScorer
from wekalr.metrics import Truth, chosen_metrics
from wekalr.splitting.folds import Split, folds_in_words, make_folds
from wekalr.splitting.loop import run_on_splits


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
    splits = make_folds(data.people, folds, seed, 0)
    metric = chosen_metrics([], predicts_ties(ranker))[0]
    if min(data.people.on(split.test).size for split in splits) < 2:
        raise SettingError(f"{folds} folds leave a fold with one row, which cannot be shuffled")
    counted = Truth(data.rankings, data.weights).counted(metric)
    splits = [split for split in splits if counted[split.test.rows].any()]
    if not splits:
        raise DataError(f"no row of {data.name} orders a pair of labels")
    rng, names = np.random.default_rng(seed), data.X.columns

    def falls_in(ranker: Any, split: Split) -> Array:
        held_out = _HeldOut(fitted_on(ranker, data, split.train), data, split.test, metric)
        whole, falls = held_out.score(held_out.X), np.empty((len(names), repeats))
        for at, name in enumerate(names):
            falls[at] = [whole - held_out.score_without(name, rng) for _ in range(repeats)]
            advance()
        return falls

    with progress("Shuffling features", len(splits) * (len(names) + 1)) as advance:
        falls = np.hstack(run_on_splits(falls_in, [ranker], splits, None, advance)[0])
    by_feature = pd.DataFrame(falls, pd.Index(data.X.columns, name="feature"))
    table = pd.DataFrame({"mean": by_feature.mean(axis=1), "sd": by_feature.std(axis=1)})
    table.attrs.update(metric=metric, notes=folds_in_words(data))
    return table


class _HeldOut:
    def __init__(self, fitted: Any, data: Dataset, test: Side, metric: str) -> None:
        self._fitted, self._labels, self._metric = fitted, data.labels, metric
        self._scorer, rows = FoldScorer(data, test), part_of(data, test)
        self.X, self._people = rows.X, rows.people

    def score(self, X: pd.DataFrame) -> float:
        ranks = ranks_by(self._fitted, X, self._labels)
        return self._scorer.scores(ranks, [self._metric])[self._metric]

    def score_without(self, name: str, rng: np.random.Generator) -> float:
        people, shuffled = self._people, self.X.copy(deep=False)
        if people.are_counted:  # a row takes the value of a random person, not of a random row
            others = rng.choice(
                len(people), len(people), p=people.unweighted().weights / people.size
            )
        else:
            others = rng.permutation(len(people))
        shuffled[name] = self.X[name].array[others]
        return self.score(shuffled)
