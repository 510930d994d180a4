"""Checks of stored Weka estimators, and of the SVM."""

from typing import Any

import numpy as np

from wekalr.data.features import Features
from wekalr.storage.checks.features import check_levels
from wekalr.storage.checks.requirements import require, require_list, require_permutations


def check_svm(svm: Any) -> None:
    require(svm.classes_.ndim == 1, "classes_")
    n_columns = svm._numbers(Features.blank(svm._schema)).shape[1]
    require(getattr(svm._svc, "n_features_in_", None) == n_columns, "_svc")
    require(np.array_equal(svm._svc.classes_, np.arange(len(svm.classes_))), "classes_")


def check_attributes(estimator: Any) -> None:
    require(estimator._model.takes(estimator._schema), "the schema")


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
