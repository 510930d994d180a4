"""Any Weka classifier or regressor as a scikit-learn estimator."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Generic, Self, TypeVar

import numpy as np
from sklearn.base import ClassifierMixin, RegressorMixin

from wekalr._utils.checks import check_count
from wekalr._utils.files import atomic_file
from wekalr._utils.shapes import array_of
from wekalr._utils.stored import stored
from wekalr._utils.threads import interruptible
from wekalr._utils.types import Array, PathLike
from wekalr.base import Estimator
from wekalr.data.features import Features, Schema
from wekalr.data.row_info import is_weighted
from wekalr.errors import DataError, SettingError
from wekalr.io.replacing import WEKA_MODEL, check_replaceable
from wekalr.learners.targets import Target, class_target, number_target
from wekalr.learners.weighting import warn_if_not_counts
from wekalr.rankings.encodings import check_weights
from wekalr.weka.bridge.models import Model, Trained
from wekalr.weka.bridge.schemes import Scheme
from wekalr.weka.bridge.transfer import JavaTable

CLASSIFIER_FIELDS = {
    "_model": Model,
    "_weka_classes": np.ndarray,
    "_sorting": array_of(int, None),
    "classes_": np.ndarray,
}

M = TypeVar("M", bound=Trained)


@dataclass(frozen=True)
class TrainingInstances:
    """Weka's form of training data, without the rows of weight 0."""

    instances: Any
    rows: Array
    weighted: bool

    @classmethod
    def of(
        cls,
        features: Features,
        target: Target | None,
        sample_weight: Any,
        class_column: int | None = None,
    ) -> "TrainingInstances":
        weights = check_weights(sample_weight, len(features))
        warn_if_not_counts(weights)
        rows = np.flatnonzero(weights)
        if target is None:
            instances = JavaTable(features).unlabelled(rows, weights[rows])
        else:
            table = JavaTable(features, target.name, _index_of(class_column, features.schema))
            instances = table.labelled(rows, target.values[rows], weights[rows], target.names)
        return cls(instances, rows, is_weighted(weights[rows]))


def _index_of(class_column: int | None, schema: Schema) -> int | None:
    if class_column is None:
        return None
    if check_count("class_column", class_column) > (count := len(schema.features) + 1):
        raise SettingError(f"class_column is {class_column}, but X and y have only {count} columns")
    return int(class_column) - 1


class WekaScheme(Estimator):
    _libraries = ("weka",)
    _takes_text = True  # the scheme itself may not

    def _check_settings(self, n_labels: int | None = None) -> None:
        self._as_scheme()

    def _as_scheme(self) -> Scheme:
        raise NotImplementedError

    def describe(self) -> str:
        raise NotImplementedError

    def __str__(self) -> str:
        return self.describe() if self.__sklearn_is_fitted__() else repr(self)


class WekaModel(WekaScheme, Generic[M]):
    """A scheme whose trained Java object is kept."""

    _model: M

    @property
    def _bridge_model(self) -> M:
        return self._model

    def _adopt(self, model: M, schema: Schema, classes: Array | None = None) -> Self:
        self._model = model
        self._set_schema(schema)
        return self

    def _table(self, X: Any) -> tuple[JavaTable, Array]:
        features = self._read_features(X)
        return JavaTable(features), np.arange(len(features))

    def describe(self) -> str:
        """Return Weka's own description of the fitted model.

        Returns
        -------
        str
            The description, in lines that are ready to print.
        """
        self._check_fitted()
        return interruptible(self._model.description)  # a worker has stack enough for a deep tree

    def to_graphviz(self) -> str:
        """Return a fitted tree as a graph.

        Returns
        -------
        str
            The source of the graph, for Graphviz.
        """
        self._check_fitted()
        if (graph := interruptible(self._model.graph)) is None:
            raise SettingError(f"{self._as_scheme().title} is not a tree, so it has no graph")
        return graph

    def to_java(self) -> Any:
        """Return the fitted model as Weka holds it.

        Returns
        -------
        object
            The Java object, whose methods can be called through JPype.
        """
        self._check_fitted()
        return self._model.java

    def export(self, path: PathLike, *, force: bool = False) -> None:
        """Write the fitted model as a .model file that Weka opens.

        It replaces a file of another kind only with `force`.

        Parameters
        ----------
        path : path
            The file to write.
        force : bool
            Replace even a file of another kind.
        """
        check_replaceable(path, WEKA_MODEL, force=force)
        dates = self._fitted_schema.names_of("date")
        with atomic_file(path) as draft:
            draft.write_bytes(self._model.with_dates(dates).to_bytes())


class WekaPredictor(WekaModel[Model]):
    class_column: int | None = None  # a parameter of those that take any scheme

    def _trained_target(self) -> Target:
        """Return the target that the model was trained on, without its values."""
        return Target(np.zeros(0), None, self._model.class_name)

    def _read_target(self, y: Any, n_rows: int) -> Target:
        raise NotImplementedError

    def _restore(self, fields: Mapping[str, Any], schema: Schema) -> None:
        super()._restore(fields, schema)
        self.class_column = self._model.class_column  # the header knows, and not every file says

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Train in Weka.

        Parameters
        ----------
        X : DataFrame or array of shape (n, features)
            The training rows. A column of text needs a scheme that takes string attributes.
        y : array of shape (n,)
            The class or the number of each row.
        sample_weight : array of shape (n,), optional
            Counts of rows. Refused if the scheme cannot use them.

        Returns
        -------
        self
            The fitted estimator.
        """
        features = self._learn_features(X)
        target = self._read_target(y, len(features))
        if target.classes is not None and len(target.classes) < 2:
            raise DataError("y has only one class, and Weka needs at least two")
        data = TrainingInstances.of(features, target, sample_weight, self.class_column)
        model = interruptible(Model.train, self._as_scheme(), data.instances, data.weighted)
        return self._adopt(model, features.schema, target.classes)


class WekaClassifierBase(ClassifierMixin, WekaPredictor):  # type: ignore[misc]
    def _read_target(self, y: Any, n_rows: int) -> Target:
        return class_target(y, n_rows)

    def _trained_target(self) -> Target:
        return Target(np.zeros(0), self._weka_classes, self._model.class_name)

    def _adopt(self, model: Model, schema: Schema, classes: Array | None = None) -> Self:
        assert classes is not None
        # scikit-learn's scorers assume sorted classes, whatever order Weka has them in.
        self._weka_classes = classes
        self._sorting = np.argsort(classes, kind="stable")
        self.classes_ = classes[self._sorting]
        return super()._adopt(model, schema, classes)

    def predict(self, X: Any) -> Array:
        """Predict the class of each row, as Weka's command line does.

        Parameters
        ----------
        X : DataFrame or array of shape (n, features)
            The rows to predict. Columns with names are matched by name.

        Returns
        -------
        ndarray of shape (n,)
            One of `classes_` for each row.
        """
        table, rows = self._table(X)
        return np.asarray(self._weka_classes[interruptible(self._model.classes, table, rows)])

    def predict_proba(self, X: Any) -> Array:
        """Predict the probability of each class.

        Parameters
        ----------
        X : DataFrame or array of shape (n, features)
            The rows to predict. Columns with names are matched by name.

        Returns
        -------
        ndarray of shape (n, classes)
            The probabilities, in the order of `classes_`.
        """
        table, rows = self._table(X)
        return interruptible(self._model.probabilities, table, rows)[:, self._sorting]


@stored("WekaClassifier", **CLASSIFIER_FIELDS)
class WekaClassifier(WekaClassifierBase):
    """Any Weka classifier.

    Parameters
    ----------
    classname : str
        A full class name or a unique short one. Options may follow it, as the Explorer copies
        them.
    options : str
        Weka's options; none gives Weka's defaults.
    class_column : int, optional
        Where `y` stands among the columns that the options count, from 1, like Weka's ``-c``. By
        default it is the last.

    Attributes
    ----------
    classes_ : ndarray
        Sorted. Weka has them in the order of `y`'s categories, if it has any.

    References
    ----------
    Frank, Hall and Witten, "The WEKA workbench", online appendix to Data Mining, 4th edition, 2016.

    Examples
    --------
    >>> import wekalr
    >>> data = wekalr.load("demo-commute")
    >>> best = [data.labels[index] for index in data.y.argmin(axis=1)]
    >>> wekalr.WekaClassifier("IBk", "-K 3").fit(data.X, best).predict(data.X[:3]).tolist()
    ['car', 'bus', 'bus']
    """

    def __init__(
        self,
        classname: str = "weka.classifiers.trees.J48",
        options: str = "",
        *,
        class_column: int | None = None,
    ) -> None:
        self.classname = classname
        self.options = options
        self.class_column = class_column

    def _as_scheme(self) -> Scheme:
        return Scheme.parse("classifier", self.classname, self.options)

    def _check_settings(self, n_labels: int | None = None) -> None:
        self._as_scheme().create()  # only Weka knows its names and options


@stored("WekaRegressor", _model=Model)
class WekaRegressor(RegressorMixin, WekaPredictor):  # type: ignore[misc]
    """Any Weka scheme that predicts a number. As in Weka, rows with no target are passed over.

    Parameters
    ----------
    classname : str
        A full class name or a unique short one. Options may follow it.
    options : str
        Weka's options; none gives Weka's defaults.
    class_column : int, optional
        Where `y` stands among the columns that the options count, from 1; by default last.

    References
    ----------
    Frank, Hall and Witten, "The WEKA workbench", online appendix to Data Mining, 4th edition, 2016.

    Examples
    --------
    >>> import wekalr
    >>> model = wekalr.WekaRegressor("LinearRegression").fit([[0], [1], [2]], [1.0, 3.0, 5.0])
    >>> model.predict([[10]]).round(3)
    array([21.])
    """

    def __init__(
        self,
        classname: str = "weka.classifiers.functions.LinearRegression",
        options: str = "",
        *,
        class_column: int | None = None,
    ) -> None:
        self.classname = classname
        self.options = options
        self.class_column = class_column

    def _as_scheme(self) -> Scheme:
        return Scheme.parse("classifier", self.classname, self.options)

    def _read_target(self, y: Any, n_rows: int) -> Target:
        return number_target(y, n_rows)

    def predict(self, X: Any) -> Array:
        """Predict a number for each row.

        Parameters
        ----------
        X : DataFrame or array of shape (n, features)
            The rows to predict. Columns with names are matched by name.

        Returns
        -------
        ndarray of shape (n,)
            The predictions.
        """
        table, rows = self._table(X)
        return interruptible(self._model.distributions, table, rows)[:, 0]
