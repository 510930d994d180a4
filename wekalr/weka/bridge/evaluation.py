"""Weka's own evaluation, by cross-validation or on a test set."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from wekalr._utils.types import Array
from wekalr.weka.bridge import jvm
from wekalr.weka.bridge.models import Model
from wekalr.weka.bridge.schemes import Scheme
from wekalr.weka.bridge.suitability import training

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
        The same rows, with a column for each class, sorted as `classes_` is; None for regression.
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
class Scoring:
    """How to score a scheme."""

    classes: Array | None
    costs: Array | None

    def cross_validate(
        self,
        scheme: Scheme,
        instances: Any,
        weighted: bool,
        folds: int,
        seed: int,
        rows: Array,
        index: pd.Index,
    ) -> WekaEvaluation:
        """`rows` are the places of the instances in `index`."""
        with training(scheme, instances, weighted) as classifier:
            result, random = self._evaluation(instances), jvm.java_class("java.util.Random")(seed)
            result.crossValidateModel(classifier, instances, folds, random)
            order = np.array(jvm.java_class("wekalr.Scored").testOrder(instances, folds, seed))
            return self._summarised(result, rows[order], index)

    def test(self, model: Model, trained_on: Any, test: Any, index: pd.Index) -> WekaEvaluation:
        """The relative errors need the training instances. With None, Weka leaves them out."""
        with jvm.session(), jvm.synchronized(model.java):
            result = self._evaluation(test if trained_on is None else trained_on)
            if trained_on is None:
                result.useNoPriors()
            result.evaluateModel(model.java, test)
            return self._summarised(result, np.arange(len(index)), index)

    def _evaluation(self, instances: Any) -> Any:
        matrix = None
        if self.costs is not None:
            matrix = jvm.java_class("weka.classifiers.CostMatrix")(len(self.costs))
            for (true, predicted), cost in np.ndenumerate(self.costs):
                matrix.setElement(true, predicted, float(cost))
        return jvm.java_class("weka.classifiers.Evaluation")(instances, matrix)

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
            pd.DataFrame(shares, index, classes).iloc[:, np.argsort(classes, kind="stable")],
        )
