"""Weka's filters of rows, as samplers in the manner of imbalanced-learn."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
import pandas as pd

from wekalr._utils.frames import as_pandas
from wekalr._utils.threads import interruptible
from wekalr._utils.types import Array
from wekalr.base import Estimator, in_place_of_dataset
from wekalr.data.dataset import Dataset
from wekalr.data.features import Feature, decode_column, describe, encode_as
from wekalr.data.row_info import is_weighted
from wekalr.errors import CannotWeigh
from wekalr.learners.targets import Target, any_target, target_like
from wekalr.weka.bridge.attributes import filter_rows
from wekalr.weka.bridge.schemes import Scheme
from wekalr.weka.estimators import TrainingInstances


class WekaSampler(Estimator):
    """Any Weka filter that adds, removes or shuffles rows.

    In a pipeline of imbalanced-learn, it changes the training rows and leaves new rows alone.

    Parameters
    ----------
    classname : str
        A full class name or a unique short one. Options may follow it.
    options : str or list of str
        Weka's options; none gives Weka's defaults.
    class_column : int, optional
        Where `y` stands among the columns that the options count, from 1. By default it is the
        last, so "last" is the class.

    See Also
    --------
    WekaFilter : The filters that change columns.

    References
    ----------
    Frank, Hall and Witten, "The WEKA workbench", online appendix to Data Mining, 4th edition, 2016.

    Examples
    --------
    >>> import wekalr
    >>> sampler = wekalr.WekaSampler("SpreadSubsample", "-M 1")
    >>> sampler.fit_resample([[1], [2], [3], [4]], ["a", "a", "a", "b"])[1].tolist()
    ['a', 'b']
    """

    _libraries = ("weka",)
    _takes_text = True
    _takes_sparse = True

    def __init__(
        self,
        classname: str = "weka.filters.supervised.instance.Resample",
        options: str | Sequence[str] = "",
        *,
        class_column: int | None = None,
    ) -> None:
        self.classname = classname
        self.options = options
        self.class_column = class_column

    def fit(self, X: Any, y: Any = None) -> Self:
        """Check that the filter takes these rows. A sampler learns nothing.

        Parameters
        ----------
        X : Dataset, or a DataFrame, array or sparse matrix of shape (n, features)
            The training rows.
        y : array of shape (n,), optional
            The class.

        Returns
        -------
        self
            The sampler.
        """
        self.fit_resample(X, y)
        return self

    def fit_resample(self, X: Any, y: Any = None) -> tuple[Any, Any]:
        """Return the rows that the filter gives, numbered anew.

        Parameters
        ----------
        X : Dataset, or a DataFrame, array or sparse matrix of shape (n, features)
            The rows to filter.
        y : array of shape (n,), optional
            Floats are a numeric class, anything else a nominal one.

        Returns
        -------
        X : DataFrame or ndarray
            The filtered features, in the type that was given.
        y : Series, ndarray or None
            Their classes, likewise.
        """
        scheme = Scheme.parse("filter", self.classname, self.options)
        y, weights = in_place_of_dataset(X, as_pandas(y), None)
        if weights is not None and is_weighted(weights):
            raise CannotWeigh("the rows have weights, which a sampler cannot pass on")
        features = self._learn_features(X)
        X = X.X if isinstance(X, Dataset) else as_pandas(X)
        target = None if y is None else any_target(y, len(features))
        data = TrainingInstances.of(features, target, None, self.class_column)
        frame, classes = interruptible(filter_rows, scheme, data.instances)
        self._set_schema(features.schema)
        for name in features.schema.names_of("date"):  # Weka got them as numbers
            frame[name] = decode_column(Feature(name, "date"), frame[name].to_numpy())
        kept = encode_as(frame, features.schema, type(self).__name__, takes_sparse=True)
        rows: Any = kept.values
        if isinstance(X, pd.DataFrame) and kept.is_sparse:
            rows = kept.to_frame().set_axis(X.columns, axis=1)
        elif isinstance(X, pd.DataFrame):
            pairs = zip(kept.to_frame().items(), X.items(), kept.values.T, strict=True)
            columns = [_typed_like(given, new, values) for (_, new), (_, given), values in pairs]
            rows = pd.concat(columns, axis=1).set_axis(X.columns, axis=1)
        return rows, None if target is None else _target_like(y, target, classes)


def _typed_like(given: pd.Series, new: pd.Series, values: Array) -> pd.Series:
    """Return a filtered column in the type of the given one.

    Weka knows only numbers and texts. `values` are the new column's, as it holds them.
    """
    kind = describe(given, "").kind
    if isinstance(given.dtype, pd.CategoricalDtype):
        codes = np.nan_to_num(values, nan=-1).astype(int)
        return pd.Series(pd.Categorical.from_codes(codes, dtype=given.dtype))
    if kind == "nominal":
        return pd.Series(values).map({0: False, 1: True}).astype(given.dtype)
    if zone := getattr(given.dtype, "tz", None):
        return new.dt.tz_localize("UTC").dt.tz_convert(zone).astype(given.dtype)
    has_new_fractions = pd.api.types.is_integer_dtype(given) and (values % 1 > 0).any()
    return new if has_new_fractions else new.astype(given.dtype)


def _target_like(y: Any, target: Target, filtered: pd.Series) -> Any:
    values = target_like(target, filtered, len(filtered)).values if len(filtered) else np.zeros(0)
    column: Any = values
    if isinstance(getattr(y, "dtype", None), pd.CategoricalDtype):
        codes = decode_column(Feature("", "nominal", tuple(target.names or ())), values).codes
        column = pd.Categorical.from_codes(codes, dtype=y.dtype)
    elif target.classes is not None:
        column = target.classes[values.astype(int)]
    return pd.Series(column, name=y.name).astype(y.dtype) if isinstance(y, pd.Series) else column
