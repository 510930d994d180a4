"""Ordinary data, split and scored as Weka's Experimenter does it.

A prediction is a row for each test row: the number, or else the index of the class followed by each
class's probability. The two are kept apart, since scikit-learn's `predict` need not take the
likeliest class.
"""

from collections.abc import Iterable
from typing import Any

import numpy as np

from wekalr._utils.checks import check_count
from wekalr._utils.types import Array
from wekalr.data.dataset import Dataset
from wekalr.data.row_info import Side
from wekalr.errors import SettingError
from wekalr.evaluation.goals import NUMBERS, OF_PREDICTED_CLASSES, OF_PROBABILITIES, target_of
from wekalr.splitting.folds import Split, make_folds
from wekalr.weka.bridge.experimenter import classes_alone, folds_of_run, measured


def experimenter_folds(data: Dataset, folds: int, seed: int, repetition: int) -> list[Split]:
    """Weka's run `seed + repetition`. It would cut through groups, so such data gets our folds."""
    if not data.row_info.are_independent:
        return make_folds(data.row_info, folds, seed, repetition)
    if check_count("folds", folds, 2) > len(data):
        raise SettingError(f"there are more folds ({folds}) than rows ({len(data)})")
    target = target_of(data)
    instances = classes_alone(target.values, data.weights, target.names)
    sides = folds_of_run(instances, folds, seed + repetition)
    return [Split(Side(train), Side(test)) for train, test in sides]


def with_likeliest(probabilities: Array) -> Array:
    """A row that has no chance for any class is left unclassified."""
    classes = np.where(probabilities.sum(axis=1) > 0, probabilities.argmax(axis=1), np.nan)
    return np.column_stack([classes, probabilities])


def as_certain(classes: Array, n_classes: int) -> Array:
    return np.asarray(classes[:, None] == np.arange(n_classes), float)


class OrdinaryScorer:
    def __init__(self, data: Dataset, split: Split) -> None:
        self._target = target_of(data)
        self._sides = [
            (self._target.values[side.rows], data.row_info.weights_on(side))
            for side in (split.train, split.test)
        ]

    def scores(self, predicted: Array, names: Iterable[str]) -> dict[str, float]:
        """Return Weka's measures, which are NaN where they are not defined."""
        classes = self._target.names
        training, test = (classes_alone(*side, classes) for side in self._sides)
        if classes is None:
            scores = measured(training, test, predicted, NUMBERS.metrics)
        else:
            chosen = as_certain(predicted[:, 0], len(classes))
            scores = measured(training, test, chosen, OF_PREDICTED_CLASSES)
            scores |= measured(training, test, predicted[:, 1:], OF_PROBABILITIES)
        return {name: scores[name] for name in names}

    def weight(self, name: str) -> float:
        """Return the weight of the test rows that have a truth."""
        truth, weights = self._sides[1]
        return float(weights @ ~np.isnan(truth))

    def arguments(self, predicted: Array) -> tuple[Any, Any, Array]:
        """The truth, the predictions and the weights of the test rows that have a truth."""
        (truth, weights) = self._sides[1]
        classes = self._target.classes
        known = ~np.isnan(truth)
        truth = truth[known]
        found = predicted[known, 0]
        if classes is not None:
            names = np.append(classes.astype(object), ["?"])
            truth, found = (names[np.nan_to_num(x, nan=-1).astype(int)] for x in (truth, found))
        return truth, found, weights[known]
