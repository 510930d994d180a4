"""Weka's own evaluation: by cross-validation, on a test set, or of clusters by their classes."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from wekalr._utils.types import Array
from wekalr.weka.bridge import jvm
from wekalr.weka.bridge.models import Clusters, Model
from wekalr.weka.bridge.schemes import Scheme
from wekalr.weka.bridge.suitability import training
from wekalr.weka.bridge.transfer import doubles

ERRORS = {
    "mean_absolute_error": "meanAbsoluteError",
    "root_mean_squared_error": "rootMeanSquaredError",
    "relative_absolute_error": "relativeAbsoluteError",
    "root_relative_squared_error": "rootRelativeSquaredError",
    "instances": "numInstances",
}
CLASSIFICATION = {
    "correct": "correct",
    "incorrect": "incorrect",
    "percent_correct": "pctCorrect",
    "kappa": "kappa",
}
PER_CLASS = {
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
        The measures over all rows, by Weka's names for them.
    confusion_matrix : DataFrame or None
        A row for each true class and a column for each predicted one, or for each cluster; None for
        regression.
    per_class : DataFrame or None
        The precision, recall and other measures of each class; None for regression.
    text : str
        The report as the Explorer prints it.
    total_cost : float or None
        None if no cost matrix was given.
    predictions : ndarray
        For each row, in the order given. It is missing for a row that was not tested, and for one
        that the scheme left unclassified. A clusterer predicts the class of the row's cluster.
    probabilities : DataFrame or None
        The same rows, with a column for each class, sorted as `classes_` is; None unless the scheme
        is a classifier.
    truth : ndarray
        What the same rows were scored against.
    weights : ndarray
        How much each of them counted.
    cluster_classes : list or None
        The class that Weka assigns to each cluster, or None for a cluster that gets none.
    """

    summary: dict[str, float]
    text: str
    predictions: Array
    truth: Array
    weights: Array
    confusion_matrix: pd.DataFrame | None = None
    per_class: pd.DataFrame | None = None
    total_cost: float | None = None
    probabilities: pd.DataFrame | None = None
    cluster_classes: list[Any] | None = None

    def __repr__(self) -> str:
        return self.text


@dataclass(frozen=True)
class WekaScorer:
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
        """Score by Weka's own folds. `rows` are the positions of the instances in `index`."""
        with training(scheme, instances, weighted) as classifier:
            result = self._evaluation(instances)
            random = jvm.java_class("java.util.Random")(seed)
            result.crossValidateModel(classifier, instances, folds, random)
            return self._summarised(result, rows[shuffled_order(instances, seed, folds)], index)

    def of_probabilities(
        self, instances: Any, folds: list[tuple[Any, Any, Array]], rows: Array, index: pd.Index
    ) -> WekaEvaluation:
        """Score by each fold's training and test instances, and the latter's probabilities."""
        with jvm.session():
            result = self._evaluation(instances)
            for trained_on, test, probabilities in folds:
                result.setPriors(trained_on)
                jvm.java_class("wekalr.Scored").add(result, test, doubles(probabilities))
            return self._summarised(result, rows, index)

    def test(
        self, model: Model, trained_on: Any, test: Any, rows: Array, index: pd.Index
    ) -> WekaEvaluation:
        """Score a trained model.

        With no training instances, Weka leaves out the relative errors.
        """
        with jvm.session(), jvm.synchronized(model.java):
            result = self._evaluation(test if trained_on is None else trained_on)
            if trained_on is None:
                result.useNoPriors()
            result.evaluateModel(model.java, test)
            return self._summarised(result, rows, index)

    def match_clusters(
        self, model: Clusters, test: Any, rows: Array, index: pd.Index
    ) -> WekaEvaluation:
        """Match clusters to classes. As in Weka, each row counts once, whatever its weight."""
        assert self.classes is not None
        with jvm.session(), jvm.synchronized(model.java):
            result = jvm.java_class("weka.clusterers.ClusterEvaluation")()
            result.setClusterer(model.java)
            result.evaluateClusterer(test)
            clusters = np.array(result.getClusterAssignments()).astype(int)
            class_of = np.array(result.getClassesToClusters(), int)
            actual = np.array(test.attributeToDoubleArray(test.classIndex()))
            text = str(result.clusterResultsToString())
        known = (clusters >= 0) & ~np.isnan(actual)
        table = np.zeros((len(self.classes), model.count))
        np.add.at(table, (actual[known].astype(int), clusters[known]), 1)
        predicted = np.append(class_of, [-1])[clusters]
        incorrect = float((predicted != actual)[known].sum())
        return WekaEvaluation(
            {
                "incorrect": incorrect,
                "percent_incorrect": 100 * incorrect / len(rows),
                "instances": float(len(rows)),
            },
            text,
            self._named(_placed(predicted, rows, index)),
            self._named(_placed(actual, rows, index)),
            np.nan_to_num(_placed(np.ones(len(rows)), rows, index)),
            pd.DataFrame(table, self.classes).rename_axis(index="true", columns="cluster"),
            cluster_classes=self._named(class_of).tolist(),
        )

    def _named(self, values: Array) -> Array:
        """Return the classes that indices stand for; or numbers as they are."""
        if self.classes is None:
            return values
        codes = np.nan_to_num(values, nan=-1).astype(int)
        if (codes >= 0).all():
            return np.asarray(self.classes[codes])
        return np.asarray(np.append(self.classes.astype(object), [None])[codes])

    def _evaluation(self, instances: Any) -> Any:
        matrix = None
        if self.costs is not None:
            matrix = jvm.java_class("weka.classifiers.CostMatrix")(len(self.costs))
            for (true, predicted), cost in np.ndenumerate(self.costs):
                matrix.setElement(true, predicted, float(cost))
        return jvm.java_class("weka.classifiers.Evaluation")(instances, matrix)

    def _summarised(self, result: Any, rows: Array, index: pd.Index) -> WekaEvaluation:
        classes = self.classes
        scored = jvm.java_class("wekalr.Scored")
        first = {"correlation": "correlationCoefficient"} if classes is None else CLASSIFICATION
        summary = {name: float(getattr(result, call)()) for name, call in (first | ERRORS).items()}
        text = result.toSummaryString("=== Summary ===\n", False)
        predicted, actual, weights = (
            _placed(np.array(read(result.predictions())), rows, index)
            for read in (scored.predicted, scored.actual, scored.weights)
        )
        by_row = self._named(predicted), self._named(actual), np.nan_to_num(weights)
        if classes is None:
            return WekaEvaluation(summary, text, *by_row)
        matrix = pd.DataFrame(np.array(result.confusionMatrix()), classes, classes)
        details = {
            name: [float(getattr(result, call)(number)) for number in range(len(classes))]
            for name, call in PER_CLASS.items()
        }
        shares = _placed(np.array(scored.distributions(result.predictions())), rows, index)
        return WekaEvaluation(
            summary,
            "\n".join([text, result.toClassDetailsString(), result.toMatrixString()]),
            *by_row,
            matrix.rename_axis(index="true", columns="predicted"),
            pd.DataFrame(details, classes),
            None if self.costs is None else float(result.totalCost()),
            pd.DataFrame(shares, index, classes).iloc[:, np.argsort(classes, kind="stable")],
        )


def _placed(values: Array, rows: Array, index: pd.Index) -> Array:
    placed = np.full((len(index), *values.shape[1:]), np.nan)
    placed[rows] = values
    return placed


def shuffled_order(instances: Any, seed: int, folds: int = 1) -> Array:
    """Return the order in which the Explorer tests rows, or, with one fold, cuts them in two."""
    with jvm.session():
        return np.array(jvm.java_class("wekalr.Shuffles").order(instances, folds, seed))
