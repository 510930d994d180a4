"""Weka's filters and attribute selection as scikit-learn transformers."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import TransformerMixin

from wekalr._utils.frames import as_pandas
from wekalr._utils.shapes import array_of, list_of, optional
from wekalr._utils.stored import stored
from wekalr._utils.threads import interruptible
from wekalr._utils.types import Array
from wekalr.base import Estimator, Selector, in_place_of_dataset, transforms_datasets
from wekalr.data.dataset import unused_name
from wekalr.data.features import Feature, Features, decode_column, encode
from wekalr.data.row_info import is_weighted
from wekalr.data.sparse import is_matrix
from wekalr.errors import SettingError
from wekalr.learners.targets import any_target
from wekalr.rankings.encodings import check_weights
from wekalr.weka.bridge.attributes import (
    TrainedFilter,
    count_without_class,
    select_attributes,
    uses_class,
)
from wekalr.weka.bridge.schemes import Scheme
from wekalr.weka.bridge.transfer import java_instances
from wekalr.weka.estimators import TrainingInstances


@transforms_datasets
@stored("WekaFilter", _filter=TrainedFilter, _class=optional(Feature), _names_out=list_of(str))
class WekaFilter(TransformerMixin, Estimator):  # type: ignore[misc]
    """Any Weka filter that changes columns. It learns from the training rows alone.

    Column numbers, and "last", count the columns of `X`. A supervised filter needs `y`: floats are
    a numeric class, anything else a nominal one. Filters that add, remove or shuffle rows are
    refused, since `y` would no longer match; `WekaSampler` takes them.

    Parameters
    ----------
    classname : str
        A full class name or a unique short one. Options may follow it.
    options : str or list of str
        Weka's options; none gives Weka's defaults.

    References
    ----------
    Frank, Hall and Witten, "The WEKA workbench", online appendix to Data Mining, 4th edition, 2016.

    Examples
    --------
    >>> import wekalr
    >>> wekalr.WekaFilter("Normalize").fit_transform([[2.0], [3.0], [6.0]]).tolist()
    [[0.0], [0.25], [1.0]]
    """

    _revision = 2
    _libraries = ("weka",)
    _takes_text = True
    _takes_sparse = True

    def __init__(
        self,
        classname: str = "weka.filters.unsupervised.attribute.Normalize",
        options: str | Sequence[str] = "",
    ) -> None:
        self.classname = classname
        self.options = options

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Learn from the training rows.

        Parameters
        ----------
        X : Dataset, or a DataFrame, array or sparse matrix of shape (n, features)
            The training rows.
        y : array of shape (n,), optional
            The class, for a supervised filter. Rankings are passed over.
        sample_weight : array of shape (n,), optional
            The weight of each row.

        Returns
        -------
        self
            The fitted estimator.
        """
        self._learn(X, y, sample_weight)
        return self

    def fit_transform(self, X: Any, y: Any = None, sample_weight: Any = None) -> Any:
        """Learn from the training rows, and filter them.

        Parameters
        ----------
        X : Dataset, or a DataFrame, array or sparse matrix of shape (n, features)
            The training rows.
        y : array of shape (n,), optional
            The class, for a supervised filter. Rankings are passed over.
        sample_weight : array of shape (n,), optional
            The weight of each row.

        Returns
        -------
        DataFrame or ndarray
            The filtered rows, as `transform` gives them.
        """
        return _like(X, self._learn(X, y, sample_weight))

    def _learn(self, X: Any, y: Any, sample_weight: Any) -> pd.DataFrame:
        y, sample_weight = in_place_of_dataset(X, y, sample_weight)
        scheme = Scheme.parse("filter", self.classname, self.options)
        java_filter = scheme.create()
        is_by_row = ".instance." in java_filter.getClass().getName()
        features = self._learn_features(X)
        self._class: Feature | None = None
        classes = np.full(len(features), np.nan)
        if y is not None and np.ndim(y) == 1 and uses_class(java_filter):
            count_without_class(java_filter, len(features.schema.features))
            target = any_target(y, len(features))
            name = unused_name("class", features.schema.names)
            kind = "numeric" if target.names is None else "nominal"
            self._class = Feature(name, kind, tuple(target.names or ()))
            classes = target.values
        weights = check_weights(sample_weight, len(features))
        instances = self._instances(features, classes, weights)
        self._filter, frame = interruptible(
            TrainedFilter.train, java_filter, scheme.title, instances, is_weighted(weights)
        )
        if is_by_row or len(frame) != len(features):
            raise SettingError(
                f"{scheme.title} works on rows, which a transformer must leave in place; "
                "use WekaSampler, or Weka's FilteredClassifier"
            )
        self._names_out = list(frame.columns)
        self._set_schema(features.schema)
        return frame

    def transform(self, X: Any) -> Any:
        """Filter new rows.

        Parameters
        ----------
        X : Dataset, or a DataFrame, array or sparse matrix of shape (n, features)
            Rows with the features seen in training.

        Returns
        -------
        Dataset, DataFrame, ndarray or sparse matrix
            The same kind as `X`. An array or a matrix has nominal values as their indices.
        """
        features = self._read_features(X)
        instances = self._instances(
            features, np.full(len(features), np.nan), np.ones(len(features))
        )
        return _like(X, interruptible(self._filter.apply, instances))

    def _instances(self, features: Features, classes: Array, weights: Array) -> Any:
        frame = features.to_frame()
        if self._class is not None:
            frame[self._class.name] = decode_column(self._class, classes)
        instances = java_instances(frame, weights, features.is_sparse)
        instances.setClassIndex(-1 if self._class is None else frame.shape[1] - 1)
        return instances

    def get_feature_names_out(self, input_features: Sequence[str] | None = None) -> Array:
        """Return the names that Weka gives the filtered columns.

        Parameters
        ----------
        input_features : list of str, optional
            It is passed over, since Weka names the columns after those seen in training.

        Returns
        -------
        ndarray of str
            The names, in the order of the columns.
        """
        self._check_fitted()
        return np.array(self._names_out, dtype=object)

    def to_java(self) -> Any:
        """Return the fitted filter as Weka holds it.

        Returns
        -------
        object
            The Java object, whose methods can be called through JPype.
        """
        self._check_fitted()
        return self._filter.java


def _like(X: Any, frame: pd.DataFrame) -> Any:
    """Return filtered rows in the form in which they came: a frame, a matrix or an array."""
    X = as_pandas(X)
    if isinstance(X, pd.DataFrame):
        return frame.set_axis(X.index)
    return encode(frame, takes_sparse=is_matrix(X)).values


@stored(
    "WekaSelector",
    support_=array_of(bool, "features"),
    scores_=optional(array_of(float, "features", within=None)),
    _report=str,
)
class WekaSelector(Selector):
    """Weka's attribute selection, for an ordinary class.

    Parameters
    ----------
    evaluator : str
        The class that rates features or sets of them, by its full or short name, with any options
        after it.
    search : str
        The class that searches among the features, likewise.

    Attributes
    ----------
    support_ : ndarray of bool
        The features kept.
    scores_ : ndarray or None
        Each feature's score, if the search ranks them.

    References
    ----------
    Frank, Hall and Witten, "The WEKA workbench", online appendix to Data Mining, 4th edition, 2016.

    Examples
    --------
    >>> import wekalr
    >>> data = wekalr.load("demo-commute")
    >>> best = [data.labels[index] for index in data.y.argmin(axis=1)]
    >>> selector = wekalr.WekaSelector("InfoGainAttributeEval", "Ranker -N 2")
    >>> list(selector.fit_transform(data.X, best))
    ['distance', 'owns car']
    """

    _libraries = ("weka",)
    _takes_rankings = False
    _takes_sparse = True

    def __init__(self, evaluator: str = "CfsSubsetEval", search: str = "BestFirst") -> None:
        self.evaluator = evaluator
        self.search = search

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Select features by an ordinary class.

        Parameters
        ----------
        X : Dataset, or a DataFrame, array or sparse matrix of shape (n, features)
            The training rows.
        y : array of shape (n,)
            The class. Floats are a numeric one, and anything else is nominal.
        sample_weight : array of shape (n,), optional
            The weight of each row.

        Returns
        -------
        self
            The fitted estimator.
        """
        y, sample_weight = in_place_of_dataset(X, y, sample_weight)
        features = self._learn_features(X)
        data = TrainingInstances.of(features, any_target(y, len(features)), sample_weight)
        evaluator = Scheme.parse("evaluator", self.evaluator)
        search = Scheme.parse("search", self.search)
        chosen, self.scores_, self._report = interruptible(
            select_attributes, evaluator, search, data.instances, data.weighted
        )
        self.support_ = np.isin(np.arange(features.values.shape[1]), chosen)
        self._set_schema(features.schema)
        return self

    def describe(self) -> str:
        """Return Weka's own report of the selection.

        Returns
        -------
        str
            The description, in lines that are ready to print.
        """
        self._check_fitted()
        return self._report
