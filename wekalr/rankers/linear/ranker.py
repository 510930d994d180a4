"""A linear utility for each label, under one of three losses."""

from collections.abc import Sequence
from functools import partial
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit, softmax
from sklearn.utils.metaestimators import available_if

from wekalr._utils.checks import check_choice, check_positive
from wekalr._utils.process_wide import one_blas_thread
from wekalr._utils.shapes import array_of
from wekalr._utils.stored import stored
from wekalr._utils.types import Array
from wekalr.base import Training, heeds_the_offer
from wekalr.data.dataset import Dataset
from wekalr.data.features import Schema, schema_of
from wekalr.data.per_label import (
    check_per_label,
    family_columns,
    per_label_features,
    shared_terms,
    values_by_label,
)
from wekalr.rankers.linear.design import Design
from wekalr.rankers.linear.losses import pair_loss, plackett_luce_loss
from wekalr.rankers.linear.solver import Loss, minimise, with_intercept
from wekalr.rankers.scaled import SCALING_FIELDS, ScaledRanker
from wekalr.rankings.encodings import orderings_of, ranks_by_score
from wekalr.rankings.offers import log_odds_on_offer

# The hinge has no slope at its corner, so that is rounded, less and less.
_ROUNDINGS = {"log-linear": [0.0], "hinge": [1.0, 0.1, 1e-2, 1e-3, 1e-4]}
_LOSSES = ("plackett-luce", *_ROUNDINGS)
_LARGEST_C = 1e12  # it stands for no penalty, and keeps the coefficients finite


@stored(
    "LinearRanker",
    "labels_",
    coef_=array_of(float, "labels", "columns"),
    intercept_=array_of(float, "labels"),
    shared_coef_=dict,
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
        The larger it is, the weaker the penalty; ``float("inf")`` is none.
    per_label : "auto", str, list of str or None
        Features with a column for each label, like "price" for price.Bus and price.Car. Each gets
        one coefficient that all labels share, or one for each value if it is nominal. "auto" takes
        all that there are, and None takes none.

    Attributes
    ----------
    coef_ : ndarray of shape (m, columns)
        Each label's coefficients, for the scaled and centred columns.
    intercept_ : ndarray of shape (m,)
        Each label's utility where all those columns are 0.
    shared_coef_ : dict
        For each feature of `per_label`, how much one of its own units adds to a label's utility.
        A nominal one has an entry for each value, named like "brand = Acme".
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

    def __init__(
        self,
        *,
        loss: str = "plackett-luce",
        C: float = 1.0,
        per_label: str | Sequence[str] | None = "auto",
    ) -> None:
        self.loss = loss
        self.C = C
        self.per_label = per_label

    def _check_settings(self, n_labels: int | None = None) -> None:
        check_choice("loss", self.loss, _LOSSES)
        check_positive("C", self.C, np.inf)
        check_per_label(self.per_label)

    def _fit(self, training: Training) -> None:
        used = training.usable()
        self._learn_scaling(used.features, used.weights)
        numbers = self._numbers(used.features)
        schema = used.features.schema
        families = per_label_features(schema, used.labels, self.per_label)
        terms = shared_terms(schema, families)
        is_own = _own_columns(schema, families)

        # A feature's columns need one unit for all labels, where each has been scaled by itself.
        per_label = values_by_label(numbers * self._spread, terms, used.n_labels)
        variances = np.average((per_label**2).mean(axis=1), axis=0, weights=used.weights)
        is_number = np.array([term.level is None for term in terms], bool)
        units = np.where(is_number & (variances > 0), np.sqrt(variances), 1.0)

        design = Design(with_intercept(numbers[:, is_own]), per_label / units)
        weights = min(self.C, _LARGEST_C) * used.weights
        with one_blas_thread:
            own, shared = minimise(self._losses(used, weights), design, weights, used.n_labels)
        self.intercept_ = own[-1]
        self.coef_ = np.zeros((used.n_labels, numbers.shape[1]))
        self.coef_[:, is_own] = own[:-1].T
        self.shared_coef_ = {}
        for term, coefficient in zip(terms, (shared / units).tolist(), strict=True):
            self.shared_coef_[term.name] = coefficient
            labels = np.flatnonzero(term.positions >= 0)
            positions = term.positions[labels]
            self.coef_[labels, positions] = coefficient * self._spread[positions]

    def _contents(self) -> list[str]:
        wanted = self.per_label if self.shared_coef_ else None
        is_own = _own_columns(self._schema, per_label_features(self._schema, self.labels_, wanted))
        rows = [*compress(self._schema.one_hot_names, is_own), "(intercept)"]
        coefficients = np.vstack([self.coef_.T[is_own], self.intercept_])
        lines = [
            "Each label's utility rises by this much for a standard deviation of a numeric "
            "feature, or for a value of a nominal one:",
            pd.DataFrame(coefficients, rows, self.labels_).to_string(float_format="{:.2f}".format),
        ]
        if self.shared_coef_:
            lines.append(
                "These have a column for each label, and one effect for a unit or a value:"
            )
            lines.append(pd.Series(self.shared_coef_).to_string(float_format="{:.4g}".format))
        return lines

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

    @heeds_the_offer
    def predict(self, X: Any) -> Array:
        return ranks_by_score(self._utilities(X))

    @available_if(lambda self: self.loss != "hinge")  # type: ignore[untyped-decorator]
    @heeds_the_offer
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

    @available_if(lambda self: self.loss == "plackett-luce")  # type: ignore[untyped-decorator]
    def predict_first(self, X: Any) -> Array:
        """Predict the chance that each label comes first, under the Plackett-Luce loss.

        Parameters
        ----------
        X : Dataset, or a DataFrame or array of shape (n, features)
            The rows to predict. A Dataset also says which labels are on offer.

        Returns
        -------
        ndarray of shape (n, m)
            The chances, whose means over the rows are the labels' expected shares.
        """
        utilities = self._utilities(X)
        return np.asarray(softmax(log_odds_on_offer(utilities, self._available_in(X)), axis=1))


def _own_columns(schema: Schema, families: dict[str, list[int]]) -> Array:
    """Return a mask of the one-hot columns for which each label has its own coefficient."""
    is_own = ~np.isin(np.arange(len(schema.features)), family_columns(families))
    return np.repeat(is_own, schema.one_hot_widths)


def is_choice_model(ranker: Any, data: Dataset | None = None) -> bool:
    """Return whether it is a logit on features of the labels: as fitted, or else on some data."""
    if not isinstance(ranker, LinearRanker) or ranker.loss != "plackett-luce":
        return False
    if data is None:
        return bool(ranker.shared_coef_)
    return bool(per_label_features(schema_of(data.X), data.labels, ranker.per_label))
