"""Any Weka classifier or regressor as a scikit-learn estimator."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Generic, Self, TypeVar, cast

import numpy as np
import pandas as pd
from sklearn.base import ClassifierMixin, RegressorMixin, is_classifier
from sklearn.utils.metaestimators import available_if

from wekalr._utils.checks import check_count
from wekalr._utils.files import atomic_file
from wekalr._utils.frames import as_pandas
from wekalr._utils.shapes import array_of
from wekalr._utils.stored import stored
from wekalr._utils.threads import interruptible
from wekalr._utils.types import Array, PathLike
from wekalr.base import Estimator, in_place_of_dataset
from wekalr.data.dataset import Dataset, with_typed_strings
from wekalr.data.features import Features, Schema
from wekalr.data.row_info import is_weighted
from wekalr.data.text_columns import with_categories
from wekalr.errors import DataError, SettingError
from wekalr.io.replacing import WEKA_MODEL, check_replaceable
from wekalr.learners.targets import Target, class_target, column_of, number_target, target_like
from wekalr.learners.trees import Trees
from wekalr.learners.weighting import warn_if_not_counts
from wekalr.rankings.encodings import check_weights
from wekalr.weka.bridge.models import Model, Trained, check_classified
from wekalr.weka.bridge.schemes import Scheme
from wekalr.weka.bridge.suitability import takes_text
from wekalr.weka.bridge.transfer import JavaTable
from wekalr.weka.bridge.trees import as_wekas, java_learner
from wekalr.weka.weighing import weighs_if_the_scheme_does

CLASSIFIER_FIELDS = {
    "_model": Model | Trees,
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


def trained_by_weka(
    scheme: Scheme, features: Features, instances: Any, weighted: bool
) -> Model | Trees:
    """Return a model to keep: as flat trees if they can hold it, and else as Weka's object."""
    model = Model.train(scheme, instances, weighted)
    return java_learner(scheme).compact(model, features)


def _index_of(class_column: int | None, schema: Schema) -> int | None:
    if class_column is None:
        return None
    if check_count("class_column", class_column) > (count := len(schema.features) + 1):
        raise SettingError(f"class_column is {class_column}, but X and y have only {count} columns")
    return int(class_column) - 1


class WekaScheme(Estimator):
    _libraries = ("weka",)
    _takes_text = True  # the scheme itself may not
    _takes_sparse = True

    def _check_settings(self, n_labels: int | None = None) -> None:
        self._as_scheme()

    def _as_scheme(self) -> Scheme:
        raise NotImplementedError

    def _typed(self, X: Any) -> Any:
        """Return rows whose strings of few values are categories, unless the scheme reads text."""
        X = as_pandas(X)
        if isinstance(X, Dataset):
            typed: Any = with_typed_strings(X)
        elif isinstance(X, pd.DataFrame):
            typed = with_categories(X)
        else:
            return X
        return X if typed is X or takes_text(self._as_scheme()) else typed

    def _learn_features(self, X: Any) -> Features:
        return super()._learn_features(self._typed(X))

    def describe(self) -> str:
        raise NotImplementedError

    def __str__(self) -> str:
        return self.describe() if self.__sklearn_is_fitted__() else repr(self)


class WekaModel(WekaScheme, Generic[M]):
    """A scheme whose trained Java object is kept."""

    _model: Any  # an M, or flat trees that stand for one

    @property
    def _bridge_model(self) -> M:
        return cast(M, self._model)

    def _adopt(self, model: M | Trees, schema: Schema, classes: Array | None = None) -> Self:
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
        return interruptible(self._bridge_model.description)  # a worker has stack for a deep tree

    def to_graphviz(self) -> str:
        """Return a fitted tree or Bayesian network as a graph.

        Returns
        -------
        str
            The source of the graph, for Graphviz.
        """
        self._check_fitted()
        if (graph := interruptible(self._bridge_model.graph)) is None:
            raise SettingError(
                f"{self._as_scheme().title} is not a tree or a network, so it has no graph"
            )
        return graph

    def to_java(self) -> Any:
        """Return the fitted model as Weka holds it.

        Returns
        -------
        object
            The Java object, whose methods can be called through JPype.
        """
        self._check_fitted()
        return self._bridge_model.java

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
            draft.write_bytes(self._bridge_model.with_dates(dates).to_bytes())


class WekaPredictor(WekaModel[Model]):
    class_column: int | None = None  # a parameter of those that take any scheme

    def _trained_target(self) -> Target:
        """Return the target that the model was trained on, without its values."""
        return Target(np.zeros(0), None, self._model.class_name)

    def _read_target(self, y: Any, n_rows: int) -> Target:
        raise NotImplementedError

    def _restore(self, fields: Mapping[str, Any], schema: Schema) -> None:
        super()._restore(fields, schema)
        # The header knows, and not every file says.
        self.class_column = None if isinstance(self._model, Trees) else self._model.class_column

    @weighs_if_the_scheme_does
    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Train in Weka.

        Parameters
        ----------
        X : Dataset, or a DataFrame, array or sparse matrix of shape (n, features)
            The training rows. A Dataset comes alone, and brings its class and weights. A column of
            free text needs a scheme that takes string attributes.
        y : array of shape (n,)
            The class or the number of each row.
        sample_weight : array of shape (n,), optional
            Counts of rows. Refused if the scheme cannot use them.

        Returns
        -------
        self
            The fitted estimator.
        """
        y, sample_weight = in_place_of_dataset(X, y, sample_weight)
        features = self._learn_features(X)
        target = self._read_target(y, len(features))
        if target.classes is not None and len(target.classes) < 2:
            raise DataError("y has only one class, and Weka needs at least two")
        data = TrainingInstances.of(features, target, sample_weight, self.class_column)
        model = interruptible(
            trained_by_weka, self._as_scheme(), features, data.instances, data.weighted
        )
        return self._adopt(model, features.schema, target.classes)

    def score(self, X: Any, y: Any = None, sample_weight: Any = None) -> float:
        """Score the predictions: a classifier's by their accuracy, and a regressor's by R².

        Parameters
        ----------
        X : Dataset, or a DataFrame, array or sparse matrix of shape (n, features)
            The rows to predict. A Dataset comes alone, and brings its class and weights.
        y : array of shape (n,)
            The true class or number of each row.
        sample_weight : array of shape (n,), optional
            The weight of each row.

        Returns
        -------
        float
            The score of the rows whose truth is known.
        """
        from sklearn.metrics import accuracy_score, r2_score  # slow to import

        y, sample_weight = in_place_of_dataset(X, y, sample_weight)
        predicted = self.predict(X)
        truth = column_of(as_pandas(y), len(predicted))
        is_known = ~pd.isna(truth)
        weights = check_weights(sample_weight, len(truth))[is_known]
        metric = accuracy_score if is_classifier(self) else r2_score
        return float(metric(truth[is_known].tolist(), predicted[is_known], sample_weight=weights))

    def _update(self, X: Any, y: Any, sample_weight: Any, classes: Any = None) -> Self:
        """Show Weka the rows one at a time, after starting from none, as its command line does."""
        y, sample_weight = in_place_of_dataset(X, y, sample_weight)
        scheme = self._as_scheme()
        is_first = not self.__sklearn_is_fitted__()
        if is_first:
            features = self._learn_features(X)
            trained = self._first_target(y, len(features), classes)
        else:
            features = self._read_features(X)
            trained = self._trained_target()
        target = target_like(trained, y, len(features))
        data = TrainingInstances.of(features, target, sample_weight, self.class_column)
        model = interruptible(Model.untrained, scheme, data.instances) if is_first else self._model
        interruptible(model.update, scheme, data.instances, data.weighted)
        return self._adopt(model, features.schema, trained.classes)

    def _first_target(self, y: Any, n_rows: int, classes: Any) -> Target:
        return self._read_target(y, n_rows)


def _rows_of(features: Features, rows: Array) -> Features:
    """Return some rows. They are not copied if they follow one another, as they mostly do."""
    if len(rows) and (np.diff(rows) == 1).all():
        return features.take(slice(rows[0], rows[-1] + 1))
    return features.take(rows)


def _is_updateable(estimator: WekaScheme) -> bool:
    return estimator._as_scheme().is_a("weka.classifiers.UpdateableClassifier")


class WekaClassifierBase(ClassifierMixin, WekaPredictor):  # type: ignore[misc]
    score = WekaPredictor.score  # the mixin's takes no Dataset

    def _read_target(self, y: Any, n_rows: int) -> Target:
        return class_target(y, n_rows)

    def _trained_target(self) -> Target:
        return Target(np.zeros(0), self._weka_classes, self._model.class_name)

    def _adopt(self, model: Model | Trees, schema: Schema, classes: Array | None = None) -> Self:
        assert classes is not None
        # scikit-learn's scorers assume sorted classes, whatever order Weka has them in.
        self._weka_classes = classes
        self._sorting = np.argsort(classes, kind="stable")
        self.classes_ = classes[self._sorting]
        return super()._adopt(model, schema, classes)

    @property
    def _bridge_model(self) -> Model:
        if not isinstance(self._model, Trees):
            return cast(Model, self._model)
        names = self._trained_target().names
        assert names is not None
        return interruptible(as_wekas, self._model, self._schema, names)

    def _likeliest(self, table: JavaTable, rows: Array) -> Array:
        """Return the index of each row's class, in Weka's order."""
        if isinstance(self._model, Trees):
            classes = self._model.likeliest(_rows_of(table.features, rows))
        else:
            classes = self._model.likeliest(table, rows)
        check_classified(classes >= 0)
        return classes

    def _probabilities(self, table: JavaTable, rows: Array) -> Array:
        if isinstance(self._model, Trees):
            probabilities = self._model.distributions(_rows_of(table.features, rows))
        else:
            probabilities = self._model.distributions(table, rows)
        check_classified(probabilities.sum(axis=1) > 0)
        return probabilities

    def predict(self, X: Any) -> Array:
        """Predict the class of each row, as Weka's command line does.

        Parameters
        ----------
        X : Dataset, or a DataFrame, array or sparse matrix of shape (n, features)
            The rows to predict. Columns with names are matched by name.

        Returns
        -------
        ndarray of shape (n,)
            One of `classes_` for each row.
        """
        table, rows = self._table(X)
        return np.asarray(self._weka_classes[interruptible(self._likeliest, table, rows)])

    def predict_proba(self, X: Any) -> Array:
        """Predict the probability of each class.

        Parameters
        ----------
        X : Dataset, or a DataFrame, array or sparse matrix of shape (n, features)
            The rows to predict. Columns with names are matched by name.

        Returns
        -------
        ndarray of shape (n, classes)
            The probabilities, in the order of `classes_`.
        """
        table, rows = self._table(X)
        return interruptible(self._probabilities, table, rows)[:, self._sorting]


@stored("WekaClassifier", **CLASSIFIER_FIELDS)
class WekaClassifier(WekaClassifierBase):
    """Any Weka classifier.

    Parameters
    ----------
    classname : str
        A full class name or a unique short one. Options may follow it, as the Explorer copies
        them.
    options : str or list of str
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
        options: str | Sequence[str] = "",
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

    def _first_target(self, y: Any, n_rows: int, classes: Any) -> Target:
        target = class_target(y, n_rows)
        if classes is not None:
            return replace(target, classes=pd.unique(np.asarray(classes)))
        if not isinstance(getattr(as_pandas(y), "dtype", None), pd.CategoricalDtype):
            raise SettingError("the first call of partial_fit needs `classes=`, or a categorical y")
        return target

    @available_if(_is_updateable)  # type: ignore[untyped-decorator]
    def partial_fit(
        self, X: Any, y: Any = None, classes: Any = None, sample_weight: Any = None
    ) -> Self:
        """Learn from more rows. Only a scheme that Weka can update has this method.

        Parameters
        ----------
        X : Dataset, or a DataFrame, array or sparse matrix of shape (n, features)
            The rows. The first call fixes the features and their categories.
        y : array of shape (n,)
            The class of each row.
        classes : array, optional
            All classes that will ever occur. The first call needs them, unless `y` is categorical.
        sample_weight : array of shape (n,), optional
            Counts of rows. Refused if the scheme cannot use them.

        Returns
        -------
        self
            The fitted estimator.
        """
        return self._update(X, y, sample_weight, classes)


@stored("WekaRegressor", _model=Model)
class WekaRegressor(RegressorMixin, WekaPredictor):  # type: ignore[misc]
    """Any Weka scheme that predicts a number. As in Weka, rows with no target are passed over.

    Parameters
    ----------
    classname : str
        A full class name or a unique short one. Options may follow it.
    options : str or list of str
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

    score = WekaPredictor.score  # the mixin's takes no Dataset

    def __init__(
        self,
        classname: str = "weka.classifiers.functions.LinearRegression",
        options: str | Sequence[str] = "",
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

    @available_if(_is_updateable)  # type: ignore[untyped-decorator]
    def partial_fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Learn from more rows. Only a scheme that Weka can update has this method.

        Parameters
        ----------
        X : Dataset, or a DataFrame, array or sparse matrix of shape (n, features)
            The rows. The first call fixes the features and their categories.
        y : array of shape (n,)
            The number of each row.
        sample_weight : array of shape (n,), optional
            Counts of rows. Refused if the scheme cannot use them.

        Returns
        -------
        self
            The fitted estimator.
        """
        return self._update(X, y, sample_weight)

    def predict(self, X: Any) -> Array:
        """Predict a number for each row.

        Parameters
        ----------
        X : Dataset, or a DataFrame, array or sparse matrix of shape (n, features)
            The rows to predict. Columns with names are matched by name.

        Returns
        -------
        ndarray of shape (n,)
            The predictions.
        """
        table, rows = self._table(X)
        return interruptible(self._bridge_model.distributions, table, rows)[:, 0]
