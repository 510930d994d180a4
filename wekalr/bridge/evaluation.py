"""Weka's own evaluation, by cross-validation or on a test set."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from wekalr._utils.types import Array
from wekalr.bridge import jvm
from wekalr.bridge.schemes import Scheme
from wekalr.bridge.suitability import training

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
    total_cost : float or None
        None if no cost matrix was given.
    predictions : ndarray
        For each tested row, in the order given. It is missing for a row of weight 0, and for one
        that the scheme left unclassified.
    probabilities : DataFrame or None
        The same rows, with a column for each class; None for regression.
    """

    summary: dict[str, float]
    confusion_matrix: pd.DataFrame | None
    per_class: pd.DataFrame | None
    text: str
    total_cost: float | None
    predictions: Array
    probabilities: pd.DataFrame | None

    def __repr__(self) -> str:
        return self.text


@dataclass(frozen=True)
class Trial:
    """A scheme, its training rows and how to score it."""

    scheme: Scheme
    instances: Any
    weighted: bool
    classes: Array | None
    costs: Array | None

    def cross_validated(
        self, folds: int, seed: int, rows: Array, index: pd.Index
    ) -> WekaEvaluation:
        """`rows` are the places of the training rows in `index`."""
        with training(self.scheme, self.instances, self.weighted) as classifier:
            result, random = self._evaluation(), jvm.java_class("java.util.Random")(seed)
            result.crossValidateModel(classifier, self.instances, folds, random)
            order = np.array(jvm.java_class("wekalr.Scored").testOrder(self.instances, folds, seed))
            return self._summarised(result, rows[order], index)

    def tested(self, test: Any, index: pd.Index) -> WekaEvaluation:
        with training(self.scheme, self.instances, self.weighted) as classifier:
            result = self._evaluation()
            classifier.buildClassifier(self.instances)
            result.evaluateModel(classifier, test)
            return self._summarised(result, np.arange(len(index)), index)

    def _evaluation(self) -> Any:
        matrix = None
        if self.costs is not None:
            matrix = jvm.java_class("weka.classifiers.CostMatrix")(len(self.costs))
            for (true, predicted), cost in np.ndenumerate(self.costs):
                matrix.setElement(true, predicted, float(cost))
        return jvm.java_class("weka.classifiers.Evaluation")(self.instances, matrix)

    def _summarised(self, result: Any, rows: Array, index: pd.Index) -> WekaEvaluation:
        classes, scored = self.classes, jvm.java_class("wekalr.Scored")
        first = {"correlation": "correlationCoefficient"} if classes is None else _CLASSIFICATION
        summary = {name: float(getattr(result, call)()) for name, call in (first | _ERRORS).items()}
        text = result.toSummaryString("=== Summary ===\n", False)
        predicted = np.full(len(index), np.nan)
        predicted[rows] = scored.predicted(result.predictions())
        if classes is None:
            return WekaEvaluation(summary, None, None, text, None, predicted, None)
        matrix = pd.DataFrame(np.array(result.confusionMatrix()), classes, classes)
        details = {
            name: [float(getattr(result, call)(at)) for at in range(len(classes))]
            for name, call in _PER_CLASS.items()
        }
        shares = np.full((len(index), len(classes)), np.nan)
        shares[rows] = np.array(scored.distributions(result.predictions()))
        codes = np.nan_to_num(predicted, nan=-1).astype(int)
        return WekaEvaluation(
            summary,
            matrix.rename_axis(index="true", columns="predicted"),
            pd.DataFrame(details, classes),
            "\n".join([text, result.toClassDetailsString(), result.toMatrixString()]),
            None if self.costs is None else float(result.totalCost()),
            classes[codes]
            if (codes >= 0).all()
            else np.append(classes.astype(object), [None])[codes],
            pd.DataFrame(shares, index, classes),
        )
