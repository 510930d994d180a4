"""The decompositions that AutoRanker blends. Each gives a margin per row and label pair.

A margin is positive where the pair's first label is preferred. Its scale is left to the blend.
"""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from sklearn.base import clone

from wekalr._types import Array
from wekalr.data.features import Features
from wekalr.learners.weighting import weight_arguments

_SUREST = 0.98  # keeps a unanimous vote finite as log-odds


def pair_signs(preferences: Array) -> Array:
    """(n, pairs): 1 where the first label wins, -1 where the second does, 0 if unknown."""
    first, second = np.triu_indices(preferences.shape[1], 1)
    return np.asarray(preferences[:, first, second].astype(float) - preferences[:, second, first])


@dataclass(frozen=True)
class Rows:
    """The same rows as Weka takes them and as scaled numbers."""

    features: Features
    numbers: Array

    def take(self, rows: Array) -> "Rows":
        return Rows(self.features.take(rows), self.numbers[rows])


@dataclass(eq=False)
class Member:
    """A learner in a decomposition.

    ========  ==========================================================================
    pairs     a binary classifier per pair
    joint     one classifier with an output per pair; needs complete rankings
    votes     one regression with an output per pair, whose predictions average ±1
    signs     the same, with unbounded predictions
    ranks     one regression with an output per label, its wins minus losses
    subsets   an LR2MC or RPC
    ========  ==========================================================================
    """

    name: str
    decomposition: str
    learner: Any
    models: list[Any] = field(default_factory=list)

    def fitted(self, rows: Rows, preferences: Array, weights: Array) -> "Member":
        def fit(X: Any, y: Array, weights: Array) -> Any:
            model = clone(self.learner)
            return model.fit(X, y, **weight_arguments(model, weights))

        signs = pair_signs(preferences)
        if self.decomposition == "pairs":
            models = [
                fit(rows.numbers[sign != 0], sign[sign != 0], weights[sign != 0])
                if sign.min() < 0 < sign.max()
                else float(np.sign(sign.sum()))
                for sign in signs.T
            ]
        elif self.decomposition == "subsets":
            models = [fit(rows.features, preferences, weights)]
        else:
            scores = (preferences.sum(axis=2) - preferences.sum(axis=1)) / preferences.shape[1]
            y = {"ranks": scores, "joint": (signs > 0).astype(int)}.get(self.decomposition, signs)
            models = [fit(rows.numbers, y[:, 0] if y.shape[1] == 1 else y, weights)]
        return Member(self.name, self.decomposition, self.learner, models)

    def margins(self, rows: Rows, n_labels: int) -> Array:
        X, model = rows.numbers, self.models[0]
        first, second = np.triu_indices(n_labels, 1)
        if self.decomposition == "pairs":
            return np.column_stack([_pair_margin(each, X) for each in self.models])
        if self.decomposition == "subsets":
            return _log_odds(2 * model.predict_pairwise(rows.features)[:, first, second] - 1)
        if self.decomposition == "joint":
            return _log_odds(2 * model.predict_proba(X) - 1, 1 - 1e-6)
        predicted = np.asarray(model.predict(X)).reshape(len(X), -1)
        if self.decomposition == "ranks":
            return np.asarray(predicted[:, first] - predicted[:, second])
        return _log_odds(predicted) if self.decomposition == "votes" else predicted


def _log_odds(vote: Array, surest: float = _SUREST) -> Array:
    return np.asarray(2 * np.arctanh(surest * np.clip(vote, -1, 1)))


def _pair_margin(model: Any, X: Array) -> Array:
    if isinstance(model, float):  # the pair had one class, or none
        return _log_odds(np.full(len(X), model))
    return np.asarray(model.decision_function(X))
