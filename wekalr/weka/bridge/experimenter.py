"""The folds and the measures of Weka's Experimenter, which need only the rows' classes."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from wekalr._utils.types import Array
from wekalr.data.features import Features, Schema
from wekalr.weka.bridge import jvm
from wekalr.weka.bridge.evaluation import CLASSIFICATION, ERRORS, PER_CLASS
from wekalr.weka.bridge.transfer import JavaTable, doubles

# By the method of Weka's Evaluation that gives each.
_CALLS = (
    CLASSIFICATION
    | ERRORS
    | {
        "correlation": "correlationCoefficient",
        "weighted_f_measure": "weightedFMeasure",
        "weighted_roc_area": "weightedAreaUnderROC",
    }
)


def classes_alone(values: Array, weights: Array, names: Sequence[str] | None) -> Any:
    """Return instances with no features."""
    table = JavaTable(Features(Schema(()), np.zeros((len(values), 0))))
    return table.labelled(np.arange(len(values)), values, weights, names)


def folds_of_run(instances: Any, folds: int, run: int) -> list[tuple[Array, Array]]:
    """Return each fold's training and test rows, in the order in which a scheme gets them."""
    with jvm.session():
        in_java = jvm.java_class("wekalr.Shuffles").ofRun(instances, folds, run)
        sides = [np.array(side, np.intp) for side in in_java]
    return list(zip(sides[::2], sides[1::2], strict=True))


def measured(
    training: Any, test: Any, distributions: Array, names: Sequence[str]
) -> dict[str, float]:
    """Return Weka's measures. As in the Experimenter, a measure of one class is of the first."""
    with jvm.session():
        result = jvm.java_class("wekalr.Scored").evaluation(training, test, doubles(distributions))
        return {
            name: float(
                getattr(result, PER_CLASS[name])(0)
                if name in PER_CLASS
                else getattr(result, _CALLS[name])()
            )
            for name in names
        }
