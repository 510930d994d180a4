"""Any Weka classifier or regressor as a scikit-learn estimator."""

from typing import Any, Self

import numpy as np
from sklearn.base import ClassifierMixin, RegressorMixin

from wekalr._utils.checks import check_count
from wekalr._utils.files import atomic_file
from wekalr._utils.stored import stored
from wekalr._utils.threads import interruptible
from wekalr._utils.types import Array, PathLike
from wekalr.base import Estimator
from wekalr.bridge.evaluation import WekaEvaluation, cross_validate
from wekalr.bridge.models import Model
from wekalr.bridge.schemes import Scheme
from wekalr.bridge.transfer import JavaTable
from wekalr.data.dataset import DataShape, is_weighted
from wekalr.data.features import Features, Schema, encode
from wekalr.errors import DataError, SettingError
from wekalr.learners import model_costs
from wekalr.learners.targets import Target, class_target, number_target
from wekalr.rankings.encodings import check_weights

CLASSIFIER_FIELDS = ("_model", "_weka_classes", "_sorting", "classes_")


def training_instances(features: Features, target: Target, sample_weight: Any) -> tuple[Any, bool]:
    """Weka's form of training data, without rows of weight 0, and whether it is weighted."""
    weights = check_weights(sample_weight, len(features))
    rows = np.flatnonzero(weights)
    instances = JavaTable(features).labelled(rows, target.values[rows], weights[rows], target.names)
    return instances, is_weighted(weights[rows])


class WekaModel(Estimator):
    libraries = ("weka",)

    _model: Model

    def check_settings(self, n_labels: int | None = None) -> None:
        self.scheme()

    @property
    def bridge_model(self) -> Model:
        return self._model

    def scheme(self) -> Scheme:
        raise NotImplementedError

    def _target(self, y: Any, n_rows: int) -> Target:
        raise NotImplementedError

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Train in Weka.

        Parameters
        ----------
        X : DataFrame or array of shape (n, features)
        y : array of shape (n,)
        sample_weight : array of shape (n,), optional
            Refused if the scheme cannot use it.

        Returns
        -------
        self
        """
        features = self._learn_features(X)
        target = self._target(y, len(features))
        if target.classes is not None and len(target.classes) < 2:
            raise DataError("y has only one class, and Weka needs at least two")
        instances, weighted = training_instances(features, target, sample_weight)
        model = interruptible(Model.train, self.scheme(), instances, weighted)
        return self.adopt(model, features.schema, target.classes)

    def adopt(self, model: Model, schema: Schema, classes: Array | None) -> Self:
        self._model = model
        self._set_schema(schema)
        return self

    def _table(self, X: Any) -> tuple[JavaTable, Array]:
        features = self._read_features(X)
        return JavaTable(features), np.arange(len(features))

    def describe(self) -> str:
        """Weka's own description of the fitted model."""
        self.check_fitted()
        return self._model.description()

    def to_graphviz(self) -> str:
        """The Graphviz source of a fitted tree."""
        self.check_fitted()
        if (graph := self._model.graph()) is None:
            raise SettingError(f"{self.scheme().title} is not a tree, so it has no graph")
        return graph

    def to_java(self) -> Any:
        """The fitted Java object."""
        self.check_fitted()
        return self._model.classifier

    def export(self, path: PathLike) -> None:
        """Write the fitted model as a .model file that Weka opens."""
        self.check_fitted()
        with atomic_file(path) as draft:
            draft.write_bytes(self._model.to_bytes())

    def __str__(self) -> str:
        return self.describe() if self.__sklearn_is_fitted__() else repr(self)


class WekaClassifierBase(ClassifierMixin, WekaModel):  # type: ignore[misc]
    def _target(self, y: Any, n_rows: int) -> Target:
        return class_target(y, n_rows)

    def seconds_per_model(self, shape: DataShape, k: int, engine: str) -> float:
        return model_costs.seconds_per_model(self.scheme(), shape, k, engine)

    def adopt(self, model: Model, schema: Schema, classes: Array | None) -> Self:
        assert classes is not None
        # scikit-learn's scorers assume sorted classes, whatever order Weka has them in.
        self._weka_classes, self._sorting = classes, np.argsort(classes, kind="stable")
        self.classes_ = classes[self._sorting]
        return super().adopt(model, schema, classes)

    def predict(self, X: Any) -> Array:
        """The class of each row, as Weka's command line gives it."""
        table, rows = self._table(X)
        return np.asarray(self._weka_classes[interruptible(self._model.classes, table, rows)])

    def predict_proba(self, X: Any) -> Array:
        """The probability of each of `classes_`, for each row."""
        table, rows = self._table(X)
        return interruptible(self._model.probabilities, table, rows)[:, self._sorting]


@stored("WekaClassifier", *CLASSIFIER_FIELDS)
class WekaClassifier(WekaClassifierBase):
    """Any Weka classifier.

    Parameters
    ----------
    classname : str
        A full class name or a unique short one. Options may follow it, as the Explorer copies
        them.
    options : str
        Weka's options; none gives Weka's defaults.

    Attributes
    ----------
    classes_ : ndarray
        Sorted. Weka has them in the order of `y`'s categories, if it has any.
    """

    def __init__(self, classname: str = "weka.classifiers.trees.J48", options: str = "") -> None:
        self.classname = classname
        self.options = options

    def scheme(self) -> Scheme:
        return Scheme.parse("classifier", self.classname, self.options)

    def check_settings(self, n_labels: int | None = None) -> None:
        self.scheme().create()  # only Weka knows its names and options


@stored("WekaRegressor", "_model")
class WekaRegressor(RegressorMixin, WekaModel):  # type: ignore[misc]
    """Any Weka scheme that predicts a number.

    Parameters
    ----------
    classname, options : str
        As for `WekaClassifier`.
    """

    def __init__(
        self, classname: str = "weka.classifiers.functions.LinearRegression", options: str = ""
    ) -> None:
        self.classname = classname
        self.options = options

    def scheme(self) -> Scheme:
        return Scheme.parse("classifier", self.classname, self.options)

    def _target(self, y: Any, n_rows: int) -> Target:
        return number_target(y, n_rows)

    def predict(self, X: Any) -> Array:
        """The number predicted for each row."""
        table, rows = self._table(X)
        return interruptible(self._model.distributions, table, rows)[:, 0]


def weka_evaluate(
    estimator: WekaModel,
    X: Any,
    y: Any,
    folds: int = 10,
    seed: int = 1,
    *,
    sample_weight: Any = None,
) -> WekaEvaluation:
    """Cross-validate with Weka's own folds and statistics, like ``-x FOLDS -s SEED``.

    Parameters
    ----------
    estimator : WekaClassifier, WekaRegressor, J48, RandomForest or Logistic
    X : DataFrame or array of shape (n, features)
    y : array of shape (n,)
    folds, seed : int
    sample_weight : array of shape (n,), optional

    Returns
    -------
    WekaEvaluation
        With `summary`, `confusion_matrix`, `per_class` and `text`.
    """
    if not isinstance(estimator, WekaModel):
        raise SettingError(f"weka_evaluate needs a Weka scheme, not {type(estimator).__name__}")
    features = encode(X, 1)
    if check_count("folds", folds, 2) > len(features):
        raise SettingError(f"there are more folds ({folds}) than rows ({len(features)})")
    target = estimator._target(y, len(features))
    instances, weighted = training_instances(features, target, sample_weight)
    scheme, seed = estimator.scheme(), check_count("the seed", seed, 0)
    return interruptible(
        cross_validate, scheme, instances, target.classes, weighted, int(folds), seed
    )
