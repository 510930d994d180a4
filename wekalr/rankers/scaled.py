"""The base of rankers that compute with features as plain, scaled numbers."""

import numpy as np

from wekalr._utils.shapes import array_of
from wekalr._utils.types import Array
from wekalr.base import Ranker
from wekalr.data.features import Features
from wekalr.learners.preparation import as_numbers, too_large, typical_values

_LEAST_SPREAD = 1e-162  # the root of the least float
SCALING_FIELDS = {
    "_typical": array_of(float, "features"),
    "_centre": array_of(float, "columns"),
    "_spread": array_of(float, "columns", within=(_LEAST_SPREAD, np.inf)),
}


class ScaledRanker(Ranker):
    """A ranker that fills in missing values, and gives each nominal level a 0/1 column."""

    def _learn_scaling(self, features: Features, weights: Array, scale: bool = True) -> None:
        """Learn the fill-in values and, with `scale`, how to standardise the numeric features."""
        self._typical = typical_values(features, weights)
        numbers = as_numbers(features, self._typical)
        schema = features.schema
        scaled = np.repeat(schema.level_counts == 0, schema.one_hot_widths) & (
            np.ptp(numbers, axis=0) > 0
        )
        with np.errstate(over="ignore", invalid="ignore"):
            centre = (numbers * (weights / weights.sum())[:, None]).sum(axis=0)
            variance = ((numbers - centre) ** 2 * (weights / weights.sum())[:, None]).sum(axis=0)
        if not np.isfinite(variance).all():
            raise too_large(features, "to compute with")
        self._centre = centre * scale
        self._spread = np.where(scaled & (variance > 0) & scale, np.sqrt(variance), 1.0)

    def _numbers(self, features: Features) -> Array:
        return np.asarray((as_numbers(features, self._typical) - self._centre) / self._spread)
