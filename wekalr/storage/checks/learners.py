"""Checks of stored Weka estimators, and of the SVM."""

from typing import Any

import numpy as np

from wekalr._utils.stored import form_of
from wekalr.data.features import Features, Schema
from wekalr.learners.trees import Trees
from wekalr.storage.checks.features import check_levels
from wekalr.storage.checks.requirements import require, require_list, require_permutations
from wekalr.storage.checks.shapes import check_fields
from wekalr.weka.bridge.trees import PLAIN_OPTIONS


def check_svm(svm: Any) -> None:
    require(svm.classes_.ndim == 1, "classes_")
    n_columns = svm._numbers(Features.blank(svm._schema)).shape[1]
    require(getattr(svm._svc, "n_features_in_", None) == n_columns, "_svc")
    require(np.array_equal(svm._svc.classes_, np.arange(len(svm.classes_))), "classes_")


def check_attributes(estimator: Any) -> None:
    if isinstance(estimator._model, Trees):
        _check_trees(estimator._model, estimator._schema)
    else:
        require(estimator._model.takes(estimator._schema), "the schema")


def _check_trees(trees: Trees, schema: Schema) -> None:
    """Require arrays whose every index is in range, since compiled code trusts them."""
    check_fields(vars(trees), form_of(Trees).shapes, {})  # type: ignore[union-attr]
    require(np.array_equal(trees.level_counts, schema.level_counts), "level_counts")
    require(not schema.names_of("text") and trees.class_name not in schema.names, "the schema")
    require(PLAIN_OPTIONS.fullmatch(trees.options), "options")
    n_nodes = len(trees.features)
    require(n_nodes and trees.features.max() < len(schema.features), "features")
    roots, _, _, n_needed = trees.links
    require(n_needed == n_nodes and (trees.is_forest or len(roots) == 1), "features")
    require(len(trees.lengths) == (n_nodes if trees.is_forest else 2 * n_nodes), "lengths")
    require(len(trees.totals) == (0 if trees.is_forest else 2 * n_nodes), "totals")
    require(trees.lengths.max() <= trees.n_classes, "lengths")
    require(trees.lengths.sum(dtype=np.int64) == len(trees.classes) < 2**31, "lengths")
    require(trees.classes.max(initial=0) < trees.n_classes, "classes")


def check_classifier(classifier: Any) -> None:
    classes = classifier._weka_classes
    require(classes.shape == (classifier._model.n_classes,), "_weka_classes")
    require(len(classifier._sorting) == len(classes), "_sorting")
    require_permutations(classifier._sorting, "_sorting")
    require(classifier.classes_.tolist() == classes[classifier._sorting].tolist(), "classes_")


def check_regressor(regressor: Any) -> None:
    require(not regressor._model.n_classes, "_model")


def check_clusterer(clusterer: Any) -> None:
    require(clusterer.labels_.max(initial=-1) < clusterer._model.count, "labels_")


def check_associator(associator: Any) -> None:
    if associator._rules is not None:
        columns = list(associator._rules.values())
        require_list(columns, "_rules", list)
        require(len(set(map(len, columns))) == 1, "_rules")


def check_filter(weka_filter: Any) -> None:
    if weka_filter._class is not None:
        check_levels(weka_filter._class)
