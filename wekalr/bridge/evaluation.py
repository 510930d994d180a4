"""Weka's own cross-validation."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from wekalr.bridge import jvm
from wekalr.bridge.models import check_takes_weights
from wekalr.bridge.schemes import Scheme

_ERRORS = {
    "mean_absolute_error": "meanAbsoluteError",
    "root_mean_squared_error": "rootMeanSquaredError",
    "relative_absolute_error": "relativeAbsoluteError",
    "root_relative_squared_error": "rootRelativeSquaredError",
    "instances": "numInstances",
}
_CLASSIFICATION = {
    "correct": "correct",
    "incorrect": "incorrect",
    "percent_correct": "pctCorrect",
    "kappa": "kappa",
}
_PER_CLASS = {
    "tp_rate": "truePositiveRate",
    "fp_rate": "falsePositiveRate",
    "precision": "precision",
    "recall": "recall",
    "f_measure": "fMeasure",
    "mcc": "matthewsCorrelationCoefficient",
    "roc_area": "areaUnderROC",
    "prc_area": "areaUnderPRC",
}


@dataclass(frozen=True, eq=False, repr=False)
class WekaEvaluation:
    """The Explorer's numbers. Printing gives its text.

    Attributes
    ----------
    summary : dict of str to float
    confusion_matrix : DataFrame or None
        A row for each true class and a column for each predicted one; None for regression.
    per_class : DataFrame or None
    text : str
    """

    summary: dict[str, float]
    confusion_matrix: pd.DataFrame | None
    per_class: pd.DataFrame | None
    text: str

    def __repr__(self) -> str:
        return self.text


def cross_validate(
    scheme: Scheme,
    instances: Any,
    classes: Sequence[Any] | None,
    weighted: bool,
    folds: int,
    seed: int,
) -> WekaEvaluation:
    classifier = scheme.create()
    with jvm.session(scheme.title), jvm.collector_paused:
        if weighted:
            check_takes_weights(classifier, scheme.title)
        result = jvm.java_class("weka.classifiers.Evaluation")(instances)
        result.crossValidateModel(
            classifier, instances, folds, jvm.java_class("java.util.Random")(seed)
        )
        first = {"correlation": "correlationCoefficient"} if classes is None else _CLASSIFICATION
        summary = {name: float(getattr(result, call)()) for name, call in (first | _ERRORS).items()}
        text = result.toSummaryString("=== Summary ===\n", False)
        if classes is None:
            return WekaEvaluation(summary, None, None, text)
        matrix = pd.DataFrame(np.array(result.confusionMatrix()), classes, classes)
        details = {
            name: [float(getattr(result, call)(at)) for at in range(len(classes))]
            for name, call in _PER_CLASS.items()
        }
        text = "\n".join([text, result.toClassDetailsString(), result.toMatrixString()])
    matrix = matrix.rename_axis(index="true", columns="predicted")
    return WekaEvaluation(summary, matrix, pd.DataFrame(details, classes), text)
