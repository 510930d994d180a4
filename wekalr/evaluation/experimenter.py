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
from wekalr.data.row_info import RowSelection
from wekalr.errors import SettingError
from wekalr.evaluation.goals import METRICS_OF_CLASSES, METRICS_OF_PROBABILITIES, NUMBERS, target_of
from wekalr.splitting.folds import Split, make_folds
from wekalr.weka.bridge.experimenter import classes_alone, folds_of_run, measured


def experimenter_folds(data: Dataset, folds: int, seed: int, repetition: int) -> list[Split]:
    """Return the folds of Weka's run `seed + repetition`.

    Those would cut through groups, so such data gets our own folds.
    """
    if not data.row_info.are_independent:
        return make_folds(data.row_info, folds, seed, repetition)
    if check_count("folds", folds, 2) > len(data):
        raise SettingError(f"there are more folds ({folds}) than rows ({len(data)})")
    target = target_of(data)
    instances = classes_alone(target.values, data.weights, target.names)
    sides = folds_of_run(instances, folds, seed + repetition)
    return [Split(RowSelection(train), RowSelection(test)) for train, test in sides]


def with_likeliest(probabilities: Array) -> Array:
    """Put each row's likeliest class before its probabilities; NaN if all of them are 0."""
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
            scores = measured(training, test, chosen, METRICS_OF_CLASSES)
            scores |= measured(training, test, predicted[:, 1:], METRICS_OF_PROBABILITIES)
        return {name: scores[name] for name in names}

    def weight(self, name: str) -> float:
        """Return the weight of the test rows that have a truth."""
        truth, weights = self._sides[1]
        return float(weights @ ~np.isnan(truth))

    def arguments(self, predicted: Array) -> tuple[Any, Any, Array]:
        """Return the truth, the predictions and the weights of the test rows that have a truth."""
        truth, weights = self._sides[1]
        classes = self._target.classes
        known = ~np.isnan(truth)
        truth = truth[known]
        predictions = predicted[known, 0]
        if classes is not None:
            names = np.append(classes.astype(object), ["?"])
            truth = names[truth.astype(int)]
            predictions = names[np.nan_to_num(predictions, nan=-1).astype(int)]
        return truth, predictions, weights[known]
