"""What AutoRanker blends. Each member gives a margin per row and label pair.

A margin is positive where the pair's first label is preferred. Its scale is left to the blend.
A member that learns ties gives as many margins again, which are positive where a pair ties.
"""

from dataclasses import dataclass, field, replace
from math import comb
from typing import Any

import numpy as np

from wekalr._utils.shapes import list_of
from wekalr._utils.stored import stored
from wekalr._utils.types import Array
from wekalr.base import Training
from wekalr.data.features import Features
from wekalr.rankers.auto import stored_members
from wekalr.rankings.costs import pair_stakes, weigh_by
from wekalr.rankings.pairs import AHEAD, BEHIND, TIED


def pair_signs(training: Training) -> Array:
    """Return what the margins should say: 1 or -1, and 0 where that is unknown."""
    outcomes = training.outcomes
    signs = (outcomes == AHEAD).astype(np.int8) - (outcomes == BEHIND)
    if not training.with_ties:
        return np.asarray(signs)
    return np.hstack([signs, (outcomes == TIED) - np.abs(signs)])


@stored("Member", "name", "learner", decomposition=str, models=list_of(object))
@dataclass(eq=False)
class Member:
    """A named learner, which takes each row's known pairs and leaves out the rest."""

    name: str
    learner: Any
    decomposition: str = "own"  # any other is one of `stored_members`
    models: list[Any] = field(default_factory=list)
    by_stakes: bool = False  # whether it weighs a row by its labels' mean difference in cost
    last_learner: Any = None  # a more thorough one, for the fit that is kept

    def for_last_fit(self) -> "Member":
        return replace(self, learner=self.last_learner or self.learner)

    def fitted(self, numbers: Array, training: Training) -> "Member":
        if self.by_stakes and training.costs is not None:
            weights = weigh_by(pair_stakes(training.costs).mean(axis=1), training.weights)
            training = replace(training, row_info=replace(training.row_info, weights=weights))
        return replace(self, models=[self.learner.fitted(numbers, training)])

    def margins(self, features: Features, numbers: Array, n_labels: int, with_ties: bool) -> Array:
        if self.decomposition != "own":
            return stored_members.margins(
                self.decomposition, self.models, features, numbers, n_labels
            )
        margins: Array = self.models[0].margins(numbers)
        if with_ties and margins.shape[1] == comb(n_labels, 2):  # the closer, the likelier a tie
            return np.hstack([margins, -np.abs(margins)])
        return margins
