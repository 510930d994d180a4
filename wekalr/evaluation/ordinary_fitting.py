"""Training a classifier or regressor on some rows of ordinary data, and predicting others."""

from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.pipeline import Pipeline
from sklearn.utils import get_tags

from wekalr._utils.clock import Stopwatch
from wekalr._utils.threads import interruptible
from wekalr._utils.types import Array
from wekalr.data.dataset import Dataset, part_of
from wekalr.data.features import Features, encode, level_text
from wekalr.data.row_info import RowSelection, is_weighted
from wekalr.errors import DataError, shown, warn
from wekalr.evaluation.experimenter import (
    as_certain,
    with_likeliest,
)
from wekalr.evaluation.goals import target_of
from wekalr.evaluation.outcomes import Outcome, SpotCheck, engines_in
from wekalr.learners.preparation import filled, typical_values
from wekalr.learners.weighting import weight_arguments
from wekalr.rankers.inputs import Inputs, parts_of
from wekalr.splitting.folds import Split
from wekalr.weka.bridge.models import Model
from wekalr.weka.bridge.schemes import Scheme
from wekalr.weka.bridge.subproblems import BUILDER, WEKA, check_same
from wekalr.weka.bridge.trees import java_learner
from wekalr.weka.estimators import WekaPredictor


class OrdinaryFitter:
    """Its splits share one copy of the features in the JVM."""

    def __init__(self, data: Dataset, engine: str = "auto") -> None:
        self._data = data
        self._engine = engine
        self._target = target_of(data)

    @cached_property
    def _inputs(self) -> Inputs:
        return Inputs(encode(self._data, takes_text=True, takes_sparse=True))

    def fit_and_predict(self, model: Any, split: Split, check: SpotCheck | None) -> Outcome:
        training = self._data.row_info.take(split.train)
        rows = split.train.rows
        weights = training.weights
        if training.are_counted:
            selection = training.one_by_one()
            rows = rows[selection.rows]
            weights = training.weights_on(selection)
        rows = rows[weights > 0]
        weights = weights[weights > 0]
        is_weka = isinstance(model, WekaPredictor) and model._is_library_class
        if is_weka and model.class_column is None:
            return self._run_scheme(model._as_scheme(), rows, weights, split.test.rows, check)
        known = ~np.isnan(self._target.values[rows])
        return self._run_estimator(model, rows[known], weights[known], split.test.rows)

    def _run_scheme(
        self, scheme: Scheme, rows: Array, weights: Array, test: Array, check: SpotCheck | None
    ) -> Outcome:
        in_weka = partial(self._run_weka, scheme, rows, weights, test)
        built = interruptible(self._run_builder, scheme, rows, weights, test)
        if built is None:
            return interruptible(in_weka)
        if check is not None and check.is_due:
            with check.comparing():
                wekas = interruptible(in_weka)
                check_same(scheme.title, built.predicted, wekas.predicted, "the class")
        return built

    def _run_builder(
        self, scheme: Scheme, rows: Array, weights: Array, test: Array
    ) -> Outcome | None:
        classes = self._target.values[rows]
        names = self._target.names
        if self._engine == WEKA or names is None:
            return None
        learner = java_learner(scheme)
        watch = Stopwatch()
        predict = learner.build(self._inputs.table, (rows, classes, weights), names, test)
        if predict is None:
            return None
        fitting = watch.lap()
        return Outcome(with_likeliest(predict()), fitting, watch.lap(), frozenset([BUILDER]))

    def _run_weka(self, scheme: Scheme, rows: Array, weights: Array, test: Array) -> Outcome:
        table = self._inputs.table
        target = self._target
        watch = Stopwatch()
        instances = table.labelled(rows, target.values[rows], weights, target.names)
        model = Model.train(scheme, instances, is_weighted(weights))
        fitting = watch.lap()
        distributions = model.distributions(table, test)
        predicted = distributions if target.names is None else with_likeliest(distributions)
        return Outcome(predicted, fitting, watch.lap(), frozenset([WEKA]))

    def _run_estimator(self, model: Any, rows: Array, weights: Array, test: Array) -> Outcome:
        watch = Stopwatch()
        fitted = clone(model, safe=False)
        X, X_test = self._features_for(fitted, rows, weights, test)
        assert self._data.target is not None
        y = self._data.target.iloc[rows]
        # Only Weka has a use for the order of the classes, and some estimators refuse categories.
        y = y if engines_in(fitted) else np.asarray(y)
        fitted.fit(X, y, **weight_arguments(fitted, weights))
        fitting = watch.lap()
        predicted = self._predicted(fitted, X_test)
        return Outcome(predicted, fitting, watch.lap(), engines_in(fitted))

    def _features_for(self, model: Any, rows: Array, weights: Array, test: Array) -> list[Any]:
        inputs = self._inputs
        features = inputs.features
        if features.is_sparse and _takes_matrix(model, features):
            return [features.values[side] for side in (rows, test)]
        if features.is_sparse:
            features = features.dense()
            inputs = Inputs(features)
        if not hasattr(model, "get_params") or features.schema.names_of("text"):
            return [part_of(self._data, RowSelection(side)).X for side in (rows, test)]
        if np.isnan(features.values).any() and _refuses_missing_values(model):
            warn(
                f"{type(model).__name__} takes no missing values, so it gets the mean or the "
                "commonest value of the training rows in their place"
            )
            inputs = Inputs(filled(features, typical_values(features.take(rows), weights)))
        return [inputs.rows_for(model, side) for side in (rows, test)]

    def _predicted(self, fitted: Any, X: Any) -> Array:
        predictions = np.ravel(fitted.predict(X))
        names = self._target.names
        if len(predictions) != len(X):
            raise DataError(f"predict gave {len(predictions)} values for {len(X)} rows")
        if names is None:
            if not np.isfinite(numbers := predictions.astype(float)).all():
                raise DataError("predict gave a value that is not a finite number")
            return numbers[:, None]
        classes = _indices(predictions, names)
        probabilities = as_certain(classes, len(names))
        if hasattr(fitted, "predict_proba") and hasattr(fitted, "classes_"):
            probabilities[:] = 0
            probabilities[:, _indices(fitted.classes_, names)] = fitted.predict_proba(X)
        return np.column_stack([classes, probabilities])


def _takes_matrix(model: Any, features: Features) -> bool:
    """Return whether a model can have sparse features just as they are."""
    if not hasattr(model, "__sklearn_tags__") or not get_tags(model).input_tags.sparse:
        return False
    has_categories = features.schema.names_of("nominal", "text")
    return not has_categories and not np.isnan(features.values.data).any()


def _refuses_missing_values(model: Any) -> bool:
    """Return whether a model needs them filled in. A pipeline is left to deal with them."""
    parts = [part for part in parts_of(model) if hasattr(part, "__sklearn_tags__")]
    return bool(parts) and not any(
        isinstance(part, Pipeline | type) or get_tags(part).input_tags.allow_nan for part in parts
    )


def _indices(classes: Any, names: list[str]) -> Array:
    indices = pd.Index(names).get_indexer([level_text(value) for value in classes])
    if (indices < 0).any():
        raise DataError(
            f"predict gave {shown(classes[indices.argmin()])}, which is not one of the classes"
        )
    return np.asarray(indices)
