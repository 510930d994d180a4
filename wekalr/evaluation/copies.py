"""Test rows that are copies of training rows, which a ranker can score well on by memory alone."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import pandas as pd

from wekalr._utils.types import Array
from wekalr.data.dataset import Dataset
from wekalr.data.row_info import RowSelection
from wekalr.evaluation.scoring import FoldScores, Scoring
from wekalr.splitting.folds import Split

_FEWEST_MEASURED_VALUES = 10  # a feature with fewer is a scale, whose values people share
_BY_CHANCE = 0.01  # the share of rows that may have a twin by coincidence


class Copies:
    """Finds the rows that repeat in full. Rows of a few categories repeat honestly."""

    def __init__(self, data: Dataset) -> None:
        self._data = data

    @cached_property
    def _originals(self) -> Array | None:
        """A number for each row, which it shares with just its copies; None if there are none."""
        data = self._data
        if not data.X.shape[1]:
            return None
        hashes = pd.util.hash_pandas_object(data.X, index=False)
        if hashes.is_unique or not _is_continuous(data.X[~hashes.duplicated().to_numpy()]):
            return None
        answers = data.rankings.reshape(len(data), -1) if data.labels else data.target
        whole = pd.DataFrame(answers).reset_index(drop=True).assign(**{"": hashes.to_numpy()})
        return np.asarray(pd.factorize(pd.util.hash_pandas_object(whole, index=False))[0])

    def __bool__(self) -> bool:
        return self._originals is not None

    def among_tests(self, split: Split) -> Array:
        """Return a mask of the split's test rows that repeat another row, which trains."""
        if self._originals is None:
            return np.zeros(len(split.test.rows), bool)
        n_training = np.bincount(self._originals[split.train.rows], minlength=len(self._data))
        # Some of a counted row's people train while others are tested, and that is as it should be.
        is_on_both_sides = np.isin(split.test.rows, split.train.rows)
        return np.asarray(n_training[self._originals[split.test.rows]] > is_on_both_sides)

    def scores_without(
        self, splits: Sequence[Split], predictions: Sequence[Array], names: Sequence[str]
    ) -> FoldScores:
        """Return the scores of the other test rows. Each fold counts by how many it has left."""
        kept_splits = []
        kept_predictions = []
        for split, predicted in zip(splits, predictions, strict=True):
            is_new = ~self.among_tests(split)
            counts = None if split.test.counts is None else split.test.counts[is_new]
            if is_new.any():
                kept_splits.append(
                    Split(split.train, RowSelection(split.test.rows[is_new], counts))
                )
                kept_predictions.append(predicted[is_new])
        scoring = Scoring(self._data, kept_splits, pools_rows=True)
        return scoring.of_predictions(kept_predictions, names)


def _is_continuous(distinct: pd.DataFrame) -> bool:
    """Return whether two different people would hardly have all the same features."""
    two_alike = 1.0
    for _, values in distinct.items():
        shares = values.value_counts(normalize=True, dropna=False)
        is_measured = values.dtype.kind == "f" and (values.dropna() % 1).any()
        if is_measured and len(shares) >= _FEWEST_MEASURED_VALUES:
            return True
        two_alike *= float((shares**2).sum())
    return len(distinct) * two_alike < _BY_CHANCE
