"""Numeric features made about normal, so that a few huge values do not flatten all the others."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import ndtr, ndtri

from wekalr._utils.shapes import array_of
from wekalr._utils.stored import stored
from wekalr._utils.types import Array
from wekalr.data.features import Features

_LEVELS = ndtr(np.linspace(-3, 3, 25))
_RAREST = 1e-4  # keeps the score of a nearly weightless row finite


@stored(
    "NormalScores",
    knots=array_of(float, "features", len(_LEVELS)),
    scores=array_of(float, "features", len(_LEVELS)),
)
@dataclass(frozen=True, eq=False)
class NormalScores:
    """Some quantiles of each feature, and the normal scores of their mid-ranks."""

    knots: Array
    scores: Array

    @classmethod
    def of(cls, features: Features, weights: Array) -> "NormalScores":
        knots, scores = np.zeros((2, features.values.shape[1], len(_LEVELS)))
        for feature, column in enumerate(features.values.T):
            if not (known := ~np.isnan(column) & (weights > 0)).any():
                continue
            values, places = np.unique(column[known], return_inverse=True)
            shares = np.bincount(places, weights[known]) / weights[known].sum()
            up_to = np.cumsum(shares)
            chosen = np.searchsorted(up_to, _LEVELS)
            knots[feature] = values[chosen]
            scores[feature] = ndtri((up_to - shares / 2)[chosen].clip(_RAREST, 1 - _RAREST))
        return cls(knots, scores)

    def applied(self, features: Features) -> Features:
        """Return the features as normal scores. A value beyond the training rows' is clipped."""
        values = features.values.copy()
        for feature in np.flatnonzero(features.schema.level_counts == 0):
            values[:, feature] = np.interp(
                values[:, feature], self.knots[feature], self.scores[feature]
            )
        return replace(features, values=values)
