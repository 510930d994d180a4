"""Numeric features made about normal, so that a few huge values do not flatten all the others."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import ndtr, ndtri

from wekalr._utils.state_checks import require_array
from wekalr._utils.stored import stored
from wekalr._utils.types import Array
from wekalr.data.features import Features, Schema

_LEVELS = ndtr(np.linspace(-3, 3, 25))
_RAREST = 1e-4  # keeps the score of a nearly weightless row finite


@stored("NormalScores", "knots", "scores")
@dataclass(frozen=True, eq=False)
class NormalScores:
    """By feature: some quantiles of its known values, and the normal ones of their mid-ranks."""

    knots: Array
    scores: Array

    @classmethod
    def of(cls, features: Features, weights: Array) -> "NormalScores":
        knots, scores = np.zeros((2, features.values.shape[1], len(_LEVELS)))
        for at, column in enumerate(features.values.T):
            if not (known := ~np.isnan(column) & (weights > 0)).any():
                continue
            values, places = np.unique(column[known], return_inverse=True)
            shares = np.bincount(places, weights[known]) / weights[known].sum()
            up_to = np.cumsum(shares)
            chosen = np.searchsorted(up_to, _LEVELS)
            knots[at] = values[chosen]
            scores[at] = ndtri((up_to - shares / 2)[chosen].clip(_RAREST, 1 - _RAREST))
        return cls(knots, scores)

    def check_state(self, schema: Schema) -> None:
        require_array(self.knots, "a knot", float, [len(schema.features), len(_LEVELS)])
        require_array(self.scores, "a normal score", float, self.knots.shape)

    def applied(self, features: Features) -> Features:
        """A value beyond the training rows' counts as their most extreme."""
        values = features.values.copy()
        for at in np.flatnonzero(features.schema.level_counts == 0):
            values[:, at] = np.interp(values[:, at], self.knots[at], self.scores[at])
        return replace(features, values=values)
