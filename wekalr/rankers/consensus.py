"""One ranking for every row."""

from typing import Any

import numpy as np

from wekalr._utils.checks import check_choice
from wekalr._utils.shapes import array_of
from wekalr._utils.stored import stored
from wekalr._utils.types import Array
from wekalr.base import Ranker, Training, heeds_the_offer
from wekalr.data.dataset import in_words
from wekalr.rankings import decoding, pairs
from wekalr.rankings.costs import by_mean_cost
from wekalr.rankings.encodings import borda_count


@stored(
    "Consensus",
    "labels_",
    ranks_=array_of(float, "labels"),
    _shares=array_of(float, "labels", "labels", within=(0, 1)),
)
class Consensus(Ranker):
    """Predicts the training rows' consensus, whatever the features. It is the baseline to beat.

    Given costs, and not asked for ties, it ranks the labels by their mean cost.

    Parameters
    ----------
    ties : {"never", "best", "pivot"}
        Unless "never", this rule ranks with ties, by each pair's shares of ahead, tied and behind.
    aggregation : {"shares", "borda"}
        How to rank without ties. "shares" goes by each pair's share of wins, however often the
        pair was compared. "borda" sums the wins minus losses of all rows, as the field's papers do.
        They are the same if every row ranks every label.

    Attributes
    ----------
    ranks_ : ndarray of shape (m,)
        The ranks that it predicts for every row.
    labels_ : list of str
        The names of the labels, in the order of the predictions' columns.

    References
    ----------
    Emond and Mason, "A new rank correlation coefficient with application to the consensus ranking
    problem", Journal of Multi-Criteria Decision Analysis 11, 2002.

    Aledo, Gámez and Rosete, "Utopia in the solution of the bucket order problem", Decision Support
    Systems 97, 2017.

    Examples
    --------
    >>> import wekalr
    >>> data = wekalr.load("demo-commute")
    >>> wekalr.Consensus().fit(data.X, data.y).ranks_
    array([4., 3., 1., 2.])
    """

    def __init__(self, *, ties: str = "never", aggregation: str = "shares") -> None:
        self.ties = ties
        self.aggregation = aggregation

    def _check_settings(self, n_labels: int | None = None) -> None:
        super()._check_settings()
        check_choice("aggregation", self.aggregation, ("shares", "borda"))

    def _is_approximate(self, n_labels: int) -> bool:
        return self._predicts_ties and decoding.searches_locally(self.ties, n_labels)

    def _fit(self, training: Training) -> None:
        shares = pairs.overall_shares(training.outcomes, training.weights, training.n_labels)
        if training.costs is not None and not self._predicts_ties:
            self.ranks_ = by_mean_cost(training.costs, training.weights)
        elif self.aggregation == "borda" and not self._predicts_ties:
            self.ranks_ = borda_count(training.rankings, training.weights)
        else:
            self.ranks_ = decoding.consensus_by(self.ties, training.rankings, training.weights)
        self._shares = pairs.even_if_unknown(shares)[0]

    def _contents(self) -> list[str]:
        return [f"It always predicts {in_words(self.ranks_, self.labels_)}."]

    @heeds_the_offer
    def predict(self, X: Any) -> Array:
        n_rows = len(self._read_features(X))
        return np.tile(self.ranks_, (n_rows, 1))

    @heeds_the_offer
    def predict_pairwise(self, X: Any) -> Array:
        """Give every row the training rows' share in which each label precedes each other one.

        Parameters
        ----------
        X : Dataset, or a DataFrame or array of shape (n, features)
            The rows to predict. Columns with names are matched by name.

        Returns
        -------
        ndarray of shape (n, m, m)
            At ``[row, a, b]``, the probability that label a precedes label b.
        """
        n_rows = len(self._read_features(X))
        return np.tile(self._shares, (n_rows, 1, 1))
