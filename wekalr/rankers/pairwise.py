"""The base of rankers that estimate each pair's outcomes, and rank from those."""

from collections.abc import Callable
from typing import Any

import numpy as np

from wekalr._utils.batches import row_batches
from wekalr._utils.threads import map_in_threads, thread_count
from wekalr._utils.types import Array
from wekalr.base import Ranker, heeds_the_offer
from wekalr.data.features import Features
from wekalr.rankings.decoding import ranks_from_pairs, searches_locally
from wekalr.rankings.pairs import even_if_unknown


def in_batches(answer: Callable[[Features], Array], features: Features, row_size: int) -> Array:
    """Answer for a few rows at a time, where each needs scratch of `row_size` numbers."""
    batches = row_batches(len(features), row_size)
    return np.concatenate([answer(features.take(rows)) for rows in batches])


class PairwiseRanker(Ranker):
    """A subclass has `_fit` and `_pairwise`."""

    n_jobs: int | None

    def _pairwise(self, features: Features) -> Array:
        """Return a pairwise array, as `rankings.pairs` describes it."""
        raise NotImplementedError

    def _ranks(self, features: Features) -> Array:
        parts = np.array_split(self._pairwise(features), thread_count(self.n_jobs))
        ranks = map_in_threads(lambda part: ranks_from_pairs(part, self.ties), parts, self.n_jobs)
        return np.concatenate(ranks)

    @heeds_the_offer
    def predict(self, X: Any) -> Array:
        return in_batches(self._ranks, self._read_features(X), self._row_size)

    @heeds_the_offer
    def predict_pairwise(self, X: Any) -> Array:
        """Predict how likely each label is to precede each other one.

        What the two orders of a pair leave of 1 is the probability of a tie.

        Parameters
        ----------
        X : Dataset, or a DataFrame or array of shape (n, features)
            The rows to predict. Columns with names are matched by name.

        Returns
        -------
        ndarray of shape (n, m, m)
            At ``[row, a, b]``, the probability that label a precedes label b.
        """
        return even_if_unknown(in_batches(self._pairwise, self._read_features(X), self._row_size))

    @property
    def _row_size(self) -> int:
        return len(self.labels_) ** 2

    def _is_approximate(self, n_labels: int) -> bool:
        return searches_locally(self.ties, n_labels)
