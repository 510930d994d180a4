"""Features in the form that each kind of learner takes."""

import threading
from typing import Any

import numpy as np

from wekalr._utils.types import Array
from wekalr.base import Estimator, wekalr_steps
from wekalr.data.features import Features
from wekalr.errors import SettingError
from wekalr.learners.preparation import too_large
from wekalr.learners.units import (
    J48_RESOLUTION,
    SKLEARN_RESOLUTION,
    SVM_RESOLUTION,
    WEKA_RESOLUTION,
    units_for,
)
from wekalr.weka.bridge.transfer import JavaTable
from wekalr.weka.estimators import WekaModel

# These compute in single precision.
_TREES = ("sklearn.tree", "sklearn.ensemble._forest", "sklearn.ensemble._gb")
_TREES_LARGEST = float(np.finfo(np.float32).max)


class Inputs:
    """Features in each form that a learner may want, made once and shared by all threads."""

    def __init__(self, features: Features) -> None:
        self.features = features
        self._forms: dict[str, Any] = {}
        self._lock = threading.Lock()

    def _form(self, name: str, make: Any) -> Any:
        with self._lock:
            if name not in self._forms:
                self._forms[name] = make()
            return self._forms[name]

    @property
    def table(self) -> JavaTable:
        table: JavaTable = self._form("table", lambda: JavaTable(self.features))
        return table

    def rows_for(self, estimator: Any, rows: Array) -> Any:
        if isinstance(estimator, Estimator) and estimator._is_library_class:
            return self.features.take(rows)
        if self.features.schema.named and _reads_categories(estimator):
            return self._form("frame", lambda: self.features.to_frame(dates=False)).iloc[rows]
        numbers = self._form("numbers", self.features.one_hot)[rows]
        if type(estimator).__module__.startswith(_TREES) and (abs(numbers) > _TREES_LARGEST).any():
            raise too_large(self.features.take(rows), f"for {type(estimator).__name__}")
        return numbers


def units_to_resolve(learner: Any, features: Features) -> Array | None:
    """Return the units in which a learner can tell the features' values apart."""
    title = learner._as_scheme().title if isinstance(learner, WekaModel) else None
    if title in ("RandomForest", "RandomTree"):
        return None  # they compare exactly, and draw their seeds from the text of a row
    if title == "J48":
        return units_for(features, J48_RESOLUTION)
    if title is None and isinstance(learner, Estimator):  # our SVM, which is slow to import
        return units_for(features, SVM_RESOLUTION)
    has_weka = any(isinstance(part, WekaModel) for part in parts_of(learner))
    return units_for(features, WEKA_RESOLUTION if has_weka else SKLEARN_RESOLUTION)


def parts_of(estimator: Any) -> list[Any]:
    return [estimator, *estimator.get_params().values()]


def _reads_categories(estimator: Any) -> bool:
    """Return whether the estimator, or one inside it, deals with a DataFrame's nominal columns
    itself.
    """
    from sklearn.compose import ColumnTransformer  # slow to import, and Weka never needs them
    from sklearn.preprocessing import OneHotEncoder, OrdinalEncoder

    return any(
        isinstance(part, Estimator | ColumnTransformer | OneHotEncoder | OrdinalEncoder)
        or hasattr(part, "categorical_features")
        for part in parts_of(estimator)
    )


def check_learner(learner: Any, wanted: str, n_labels: int | None = None) -> None:
    """Refuse a learner that is no estimator. `wanted` is like "a classifier, like J48()"."""
    if isinstance(learner, type) or not all(
        hasattr(learner, name) for name in ("fit", "predict", "get_params")
    ):
        raise SettingError(f"the learner must be {wanted}; got {learner!r}")
    for step in wekalr_steps(learner):
        step._check_settings(n_labels)
