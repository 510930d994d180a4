"""The base of rankers that compute with features as plain, scaled numbers."""

import numpy as np

from wekalr._utils.state_checks import array_of
from wekalr._utils.types import Array
from wekalr.base import Ranker
from wekalr.data.features import Features
from wekalr.learners.preparation import as_numbers, check_typical, too_large, typical_values

_LEAST_SPREAD = 1e-162  # the root of the least float
SCALING_FIELDS = {
    "_typical": object,
    "_centre": array_of(float, "columns"),
    "_spread": array_of(float, "columns", within=(_LEAST_SPREAD, np.inf)),
}


class OnNumbers(Ranker):
    """Missing values become the mean or the mode, and nominal features a 0/1 column per level."""

    def _learn_scaling(self, features: Features, weights: Array, scale: bool = True) -> None:
        """With `scale`, numeric features get a weighted mean of 0 and a standard deviation of 1."""
        self._typical = typical_values(features, weights)
        numbers = as_numbers(features, self._typical)
        levels = features.schema.level_counts
        scaled = np.repeat(levels == 0, np.maximum(levels, 1)) & (np.ptp(numbers, axis=0) > 0)
        with np.errstate(over="ignore", invalid="ignore"):
            centre = (numbers * (weights / weights.sum())[:, None]).sum(axis=0)
            variance = ((numbers - centre) ** 2 * (weights / weights.sum())[:, None]).sum(axis=0)
        if not np.isfinite(variance).all():
            raise too_large(features, "to compute with")
        self._centre = centre * scale
        self._spread = np.where(scaled & (variance > 0) & scale, np.sqrt(variance), 1.0)

    def check_state(self) -> None:
        super().check_state()
        check_typical(self._typical, self._schema)

    def _numbers(self, features: Features) -> Array:
        return np.asarray((as_numbers(features, self._typical) - self._centre) / self._spread)
