"""A linear utility for each label, under one of three losses."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit
from sklearn.utils.metaestimators import available_if

from wekalr._utils.checks import check_choice, check_positive
from wekalr._utils.process_wide import one_blas_thread
from wekalr._utils.shapes import array_of
from wekalr._utils.stored import stored
from wekalr._utils.types import Array
from wekalr.base import Training
from wekalr.rankers.linear.losses import pair_loss, plackett_luce_loss
from wekalr.rankers.linear.solver import Loss, minimise, with_intercept
from wekalr.rankers.scaled import SCALING_FIELDS, ScaledRanker
from wekalr.rankings.encodings import orderings_of, ranks_by_score

# The hinge has no slope at its corner, so that is rounded, less and less.
_ROUNDINGS = {"log-linear": [0.0], "hinge": [1.0, 0.1, 1e-2, 1e-3, 1e-4]}
_LOSSES = ("plackett-luce", *_ROUNDINGS)


@stored(
    "LinearRanker",
    "labels_",
    coef_=array_of(float, "labels", "columns"),
    intercept_=array_of(float, "labels"),
    **SCALING_FIELDS,
)
class LinearRanker(ScaledRanker):
    """Sorts the labels by a utility that is linear in the scaled features.

    It minimises C times the rows' summed loss, plus half the squares of all coefficients and
    intercepts. Numeric features are standardised, nominal ones get a 0/1 column per level, and a
    missing value becomes the mean or the mode.

    Parameters
    ----------
    loss : {"plackett-luce", "log-linear", "hinge"}
        The Plackett-Luce model's negative log-likelihood (Cheng, Dembczyński and Hüllermeier,
        2010); the logistic loss of each preference (Dekel, Manning and Singer, 2003); or its hinge
        loss (Har-Peled, Roth and Zimak, 2002). The last two also take partial orders.
    C : float
        The larger it is, the weaker the penalty.

    Attributes
    ----------
    coef_ : ndarray of shape (m, columns)
        Each label's coefficients, for the scaled and centred columns.
    intercept_ : ndarray of shape (m,)
        Each label's utility where all those columns are 0.
    labels_ : list of str
        The names of the labels, in the order of the predictions' columns.

    References
    ----------
    Cheng, Dembczyński and Hüllermeier, "Label ranking methods based on the Plackett-Luce model",
    ICML 2010.

    Dekel, Manning and Singer, "Log-linear models for label ranking", NIPS 2003.

    Har-Peled, Roth and Zimak, "Constraint classification for multiclass classification and
    ranking", NIPS 2002.

    Examples
    --------
    >>> import wekalr
    >>> data = wekalr.load("demo-commute")
    >>> ranker = wekalr.LinearRanker().fit(data.X[:200], data.y[:200])
    >>> ranker.predict(data.X[200:201])
    array([[4., 3., 2., 1.]])
    """

    def __init__(self, *, loss: str = "plackett-luce", C: float = 1.0) -> None:
        self.loss = loss
        self.C = C

    def _check_settings(self, n_labels: int | None = None) -> None:
        check_choice("loss", self.loss, _LOSSES)
        check_positive("C", self.C)

    def _fit(self, training: Training) -> None:
        used = training.usable()
        self._learn_scaling(used.features, used.weights)
        columns = with_intercept(self._numbers(used.features))
        weights = self.C * used.weights
        with one_blas_thread:
            weight_matrix = minimise(self._losses(used, weights), columns, weights, used.n_labels)
        self.coef_ = weight_matrix[:-1].T.copy()
        self.intercept_ = weight_matrix[-1]

    def _contents(self) -> list[str]:
        rows = [*self._schema.one_hot_names, "(intercept)"]
        table = pd.DataFrame(np.vstack([self.coef_.T, self.intercept_]), rows, self.labels_)
        return [
            "Each label's utility rises by this much for a standard deviation of a numeric "
            "feature, or for a value of a nominal one:",
            table.to_string(float_format="{:.2f}".format),
        ]

    def _losses(self, rows: Training, weights: Array) -> list[Loss]:
        if self.loss == "plackett-luce":
            ranks = rows.ranks("the Plackett-Luce loss")
            orderings = orderings_of(ranks)
            return [partial(plackett_luce_loss, orderings=orderings, ranks=ranks, weights=weights)]
        return [
            partial(pair_loss, outcomes=rows.outcomes, weights=weights, rounding=rounding)
            for rounding in _ROUNDINGS[self.loss]
        ]

    def _utilities(self, X: Any) -> Array:
        features = self._read_features(X)
        return np.asarray(
            np.einsum("nc,mc->nm", self._numbers(features), self.coef_) + self.intercept_
        )

    def predict(self, X: Any) -> Array:
        return ranks_by_score(self._utilities(X))

    @available_if(lambda self: self.loss != "hinge")  # type: ignore[untyped-decorator]
    def predict_pairwise(self, X: Any) -> Array:
        """Predict how likely each label is to precede each other one.

        The hinge loss has no probabilities, and so lacks this method.

        Parameters
        ----------
        X : Dataset, or a DataFrame or array of shape (n, features)
            The rows to predict. Columns with names are matched by name.

        Returns
        -------
        ndarray of shape (n, m, m)
            At ``[row, a, b]``, the probability that label a precedes label b.
        """
        utilities = self._utilities(X)
        others = ~np.eye(len(self.labels_), dtype=bool)
        return np.asarray(expit(utilities[:, :, None] - utilities[:, None, :]) * others)
