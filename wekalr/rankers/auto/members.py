"""The decompositions that AutoRanker blends. Each gives a margin per row and label pair.

A margin is positive where the pair's first label is preferred. Its scale is left to the blend.
A member that learns ties gives as many margins again, which are positive where a pair ties.
"""

from dataclasses import dataclass, field, replace
from math import comb
from typing import Any, Protocol

import numpy as np
from sklearn.base import clone

from wekalr._utils.stored import stored
from wekalr._utils.types import Array
from wekalr.base import Training
from wekalr.data.features import Features
from wekalr.learners.weighting import weight_arguments
from wekalr.rankings.pairs import AHEAD, BEHIND, TIED

_SUREST = 0.98  # keeps a unanimous vote finite as log-odds


def pair_signs(training: Training) -> Array:
    """What the margins should say: 1 or -1, and 0 where that is unknown."""
    outcomes = training.outcomes
    signs = (outcomes == AHEAD).astype(np.int8) - (outcomes == BEHIND)
    if not training.with_ties:
        return np.asarray(signs)
    return np.hstack([signs, (outcomes == TIED) - np.abs(signs)])


@dataclass(frozen=True)
class Rows:
    """The same rows as Weka takes them and as scaled numbers."""

    features: Features
    numbers: Array

    def take(self, rows: Array) -> "Rows":
        return Rows(self.features.take(rows), self.numbers[rows])


def _fit(learner: Any, X: Any, y: Array, weights: Array) -> Any:
    model = clone(learner)
    return model.fit(X, y, **weight_arguments(model, weights))


class _PerPair:
    """A binary classifier per pair."""

    def models(self, learner: Any, rows: Rows, training: Training) -> list[Any]:
        return [
            _fit(learner, rows.numbers[sign != 0], sign[sign != 0], training.weights[sign != 0])
            if sign.min() < 0 < sign.max()
            else float(np.sign(sign.sum()))
            for sign in pair_signs(training).T
        ]

    def margins(self, models: list[Any], rows: Rows, n_labels: int) -> Array:
        return np.column_stack([_pair_margin(model, rows.numbers) for model in models])


class _Subsets:
    """An LR2MC or RPC."""

    def models(self, learner: Any, rows: Rows, training: Training) -> list[Any]:
        return [_fit(learner, rows.features, training.rankings, training.weights)]

    def margins(self, models: list[Any], rows: Rows, n_labels: int) -> Array:
        first, second = np.triu_indices(n_labels, 1)
        return _log_odds(2 * models[0].predict_pairwise(rows.features)[:, first, second] - 1)


class _Signs:
    """One regression with an output per pair, whose predictions are unbounded."""

    def targets(self, training: Training) -> Array:
        return pair_signs(training).astype(float)

    def models(self, learner: Any, rows: Rows, training: Training) -> list[Any]:
        y = self.targets(training)
        return [_fit(learner, rows.numbers, y[:, 0] if y.shape[1] == 1 else y, training.weights)]

    def margins(self, models: list[Any], rows: Rows, n_labels: int) -> Array:
        return np.asarray(models[0].predict(rows.numbers)).reshape(len(rows.numbers), -1)


class _Votes(_Signs):
    """The same, but its predictions are averages of ±1."""

    def margins(self, models: list[Any], rows: Rows, n_labels: int) -> Array:
        return _log_odds(super().margins(models, rows, n_labels))


class _Ranks(_Signs):
    """One regression with an output per label, its wins minus losses."""

    def targets(self, training: Training) -> Array:
        balance = training.preferences.sum(axis=2) - training.preferences.sum(axis=1)
        return np.asarray(balance / training.n_labels)

    def margins(self, models: list[Any], rows: Rows, n_labels: int) -> Array:
        first, second = np.triu_indices(n_labels, 1)
        predicted = super().margins(models, rows, n_labels)
        return np.asarray(predicted[:, first] - predicted[:, second])


class _Joint(_Signs):
    """One classifier with an output per pair. It needs complete rankings."""

    def targets(self, training: Training) -> Array:
        return (pair_signs(training) > 0).astype(int)

    def margins(self, models: list[Any], rows: Rows, n_labels: int) -> Array:
        return _log_odds(2 * models[0].predict_proba(rows.numbers) - 1, 1 - 1e-6)


class _Own:
    """One of our learners, which take each row's known pairs and leave out the rest."""

    def models(self, learner: Any, rows: Rows, training: Training) -> list[Any]:
        return [learner.fitted(rows.numbers, training)]

    def margins(self, models: list[Any], rows: Rows, n_labels: int) -> Array:
        return np.asarray(models[0].margins(rows.numbers))


class _Decomposition(Protocol):
    def models(self, learner: Any, rows: Rows, training: Training) -> list[Any]: ...

    def margins(self, models: list[Any], rows: Rows, n_labels: int) -> Array: ...


# By the names that model files hold.
_DECOMPOSITIONS: dict[str, _Decomposition] = {
    "pairs": _PerPair(),
    "subsets": _Subsets(),
    "signs": _Signs(),
    "votes": _Votes(),
    "ranks": _Ranks(),
    "joint": _Joint(),
    "own": _Own(),
}


@stored("Member", "name", "decomposition", "learner", "models")
@dataclass(eq=False)
class Member:
    """A learner in a decomposition."""

    name: str
    decomposition: str
    learner: Any
    models: list[Any] = field(default_factory=list)

    def fitted(self, rows: Rows, training: Training) -> "Member":
        models = _DECOMPOSITIONS[self.decomposition].models(self.learner, rows, training)
        return replace(self, models=models)

    def margins(self, rows: Rows, n_labels: int, with_ties: bool) -> Array:
        found = _DECOMPOSITIONS[self.decomposition].margins(self.models, rows, n_labels)
        if with_ties and found.shape[1] == comb(n_labels, 2):  # the closer, the likelier a tie
            return np.hstack([found, -np.abs(found)])
        return found


def _log_odds(vote: Array, surest: float = _SUREST) -> Array:
    return np.asarray(2 * np.arctanh(surest * np.clip(vote, -1, 1)))


def _pair_margin(model: Any, X: Array) -> Array:
    if isinstance(model, float):  # the pair had one class, or none
        return _log_odds(np.full(len(X), model))
    return np.asarray(model.decision_function(X))
