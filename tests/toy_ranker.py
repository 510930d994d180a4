"""The ranker that CONTRIBUTING.md adds."""

import numpy as np

from wekalr._utils.shapes import array_of
from wekalr._utils.stored import stored
from wekalr.base import Ranker, Training, heeds_the_offer
from wekalr.rankings.encodings import consensus


@stored("Constant", "labels_", ranks_=array_of(float, "labels"))
class Constant(Ranker):
    def __init__(self, *, reverse: bool = False) -> None:
        self.reverse = reverse

    def _fit(self, training: Training) -> None:
        ranks = consensus(training.preferences, training.weights)
        self.ranks_ = len(ranks) + 1 - ranks if self.reverse else ranks

    @heeds_the_offer
    def predict(self, X):
        return np.tile(self.ranks_, (len(self._read_features(X)), 1))
