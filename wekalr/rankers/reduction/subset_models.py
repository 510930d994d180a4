"""Training one subset's model with any learner, and asking it about rows."""

import copy
from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from wekalr._utils.shapes import array_of, optional
from wekalr._utils.stored import stored
from wekalr._utils.types import Array
from wekalr.data.row_info import is_weighted
from wekalr.errors import CannotWeigh, DataError
from wekalr.learners.trees import Trees
from wekalr.learners.weighting import weight_arguments
from wekalr.rankers.inputs import Inputs, parts_of
from wekalr.rankings.decoding import SubsetOutput
from wekalr.rankings.problems import SubsetProblem, class_names
from wekalr.weka.bridge import jvm
from wekalr.weka.bridge.models import Model
from wekalr.weka.bridge.schemes import Scheme
from wekalr.weka.bridge.subproblems import BUILDER, WEKA, Subproblem
from wekalr.weka.bridge.suitability import check_takes_weights
from wekalr.weka.bridge.trees import java_learner
from wekalr.weka.estimators import WekaClassifierBase, trained_by_weka


def is_plain_weka(estimator: Any) -> bool:
    """Return whether the shared table can stand in for the estimator's own fit and predict."""
    is_plain = isinstance(estimator, WekaClassifierBase) and estimator._is_library_class
    return is_plain and estimator.class_column is None


@stored(
    "SubsetModel",
    "estimator",
    orderings=array_of(int, "classes", None),
    prior=optional(array_of(float, "classes", within=(0, 1))),
)
@dataclass(frozen=True, eq=False)
class SubsetModel:
    """The model of one label subset.

    Attributes
    ----------
    orderings : ndarray of shape (classes, k)
        The label indices of each class, best first. A tie of a and b is ``[a, ~b]``.
    estimator : classifier or None
        None if there was nothing to learn: one class, or no features.
    prior : ndarray of shape (classes,) or None
        The classes' shares, which stand in for a missing estimator.
    """

    orderings: Array
    estimator: Any = None
    prior: Array | None = None

    def output(self, inputs: Inputs, rows: Array, soft: bool) -> SubsetOutput:
        if self.prior is not None:
            shares = np.broadcast_to(self.prior, (len(rows), len(self.prior)))
            return SubsetOutput(self.orderings, np.full(len(rows), self.prior.argmax()), shares)
        if is_plain_weka(self.estimator):
            if not soft:
                return SubsetOutput(self.orderings, self.estimator._likeliest(inputs.table, rows))
            probabilities = self.estimator._probabilities(inputs.table, rows)
            return SubsetOutput(self.orderings, probabilities.argmax(axis=1), probabilities)
        X = inputs.rows_for(self.estimator, rows)
        if not (soft and hasattr(self.estimator, "predict_proba")):
            return SubsetOutput(self.orderings, self.codes_of(self.estimator.predict(X)))
        probabilities = np.zeros((len(rows), len(self.orderings)))
        probabilities[:, self.codes_of(self.estimator.classes_)] = self.estimator.predict_proba(X)
        return SubsetOutput(self.orderings, probabilities.argmax(axis=1), probabilities)

    def codes_of(self, predicted: Any) -> Array:
        values = np.ravel(predicted)
        known = (
            range(len(self.orderings))
            if values.dtype.kind in "iuf"
            else class_names(self.orderings)
        )
        codes = pd.Index(known).get_indexer(values)
        if (codes < 0).any():
            raise DataError(
                f"{type(self.estimator).__name__} predicted {values[codes.argmin()]!r}, which is "
                "not one of its classes; the learner must be a classifier"
            )
        return np.asarray(codes)


@contextmanager
def _blaming_shares(problem: SubsetProblem) -> Iterator[None]:
    """Explain a refusal of weights that come from incomplete rankings, not from the user."""
    try:
        yield
    except CannotWeigh as error:
        if not problem.has_shares:
            raise
        raise DataError(
            f"{error}. A row with an incomplete ranking counts as several weighted orderings; take "
            'another learner, or RPC, or leave such rows out with incomplete="skip"'
        ) from error


class Trainer:
    """Fits copies of one learner."""

    def __init__(self, estimator: Any, uses_builder: bool = False) -> None:
        self._estimator = clone(estimator)
        self._uses_builder = uses_builder
        self.engines: set[str] = set()  # those that have trained its models
        self._scheme = estimator._as_scheme() if is_plain_weka(estimator) else None
        # Equal Weka schemes give equal models, which can then be shared.
        self.identity: Hashable = self._scheme or self
        self.is_weka = self._scheme is not None

    @property
    def takes_weights(self) -> bool:
        try:
            if self._scheme is not None:
                with jvm.session():
                    check_takes_weights(java_learner(self._scheme).java_scheme, self._scheme.title)
            else:
                weight_arguments(self._estimator, np.zeros(1))
        except CannotWeigh:
            return False
        return True

    def in_java(self, inputs: Inputs, problem: SubsetProblem) -> Subproblem | None:
        """Return a quicker way to cross-validate a subset, if the learner is Weka's."""
        if self._scheme is None or not inputs.features.schema.features or not problem.has_choice:
            return None
        with _blaming_shares(problem):
            return Subproblem(java_learner(self._scheme), inputs.table, problem)

    def fit(
        self, inputs: Inputs, problem: SubsetProblem, counts: Array | None
    ) -> SubsetModel | None:
        """Return a subset's model; None if the subset has no rows, and so casts no vote."""
        if not len(problem.rows):
            return None
        if not problem.has_choice or not inputs.features.schema.features:
            totals = np.bincount(problem.classes, problem.weights, len(problem.orderings))
            return SubsetModel(problem.orderings, prior=totals / totals.sum())
        with _blaming_shares(problem):
            return self._learn(inputs, problem.in_pieces(counts))

    def _weka_model(
        self, scheme: Scheme, inputs: Inputs, problem: SubsetProblem, names: list[str]
    ) -> Model | Trees:
        examples = problem.rows, problem.classes, problem.weights
        if self._uses_builder and (
            trees := java_learner(scheme).grow(inputs.table, examples, names)
        ):
            self.engines.add(BUILDER)
            return trees
        self.engines.add(WEKA)
        instances = inputs.table.labelled(*examples, names)
        return trained_by_weka(scheme, inputs.features, instances, is_weighted(problem.weights))

    def _learn(self, inputs: Inputs, problem: SubsetProblem) -> SubsetModel:
        names = class_names(problem.orderings)
        if self._scheme is not None:
            model = self._weka_model(self._scheme, inputs, problem, names)
            fitted = copy.copy(self._estimator)._adopt(
                model, inputs.features.schema, np.array(names)
            )
            return SubsetModel(problem.orderings, fitted)
        fitted = clone(self._estimator)
        y = problem.classes
        if any(isinstance(part, WekaClassifierBase) for part in parts_of(fitted)):
            y = pd.Series(pd.Categorical.from_codes(y, names))
        fitted.fit(
            inputs.rows_for(fitted, problem.rows), y, **weight_arguments(fitted, problem.weights)
        )
        return SubsetModel(problem.orderings, fitted)
