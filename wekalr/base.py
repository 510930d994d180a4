"""What all our estimators share: a schema of features, and checked training data."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.exceptions import NotFittedError
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import column_or_1d

from wekalr._types import Array
from wekalr.data.features import Features, Schema, describe, encode, encode_as, level_text
from wekalr.errors import DataError, WekaLRError


class UnfittedError(WekaLRError, NotFittedError):  # type: ignore[misc]
    pass


class Estimator(BaseEstimator):  # type: ignore[misc]
    """Remembers the training features, and reads new rows the same way."""

    _schema: Schema
    _min_features = 1

    def _learn_features(self, X: Any) -> Features:
        # A fit that fails must not leave parts of the last one behind.
        for name in [name for name in vars(self) if name.endswith("_") or name == "_schema"]:
            delattr(self, name)
        return encode(X, self._min_features)

    def _set_schema(self, schema: Schema) -> None:
        """The last step of a fit."""
        self._schema = schema
        self.n_features_in_ = len(schema.features)
        if schema.named:
            self.feature_names_in_ = np.array(schema.names, dtype=object)

    def __sklearn_is_fitted__(self) -> bool:
        return "_schema" in vars(self)

    def _check_fitted(self) -> None:
        if not self.__sklearn_is_fitted__():
            raise UnfittedError(f"this {type(self).__name__} is not fitted yet; call fit first")

    def _read_features(self, X: Any) -> Features:
        self._check_fitted()
        return encode_as(X, self._schema, type(self).__name__)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags


class Selector(TransformerMixin, Estimator):  # type: ignore[misc]
    """Keeps some columns. Unlike scikit-learn's selectors, it leaves a DataFrame one."""

    support_: Array

    def get_support(self, indices: bool = False) -> Array:
        """A mask of the features kept, or their indices."""
        self._check_fitted()
        return np.flatnonzero(self.support_) if indices else self.support_.copy()

    def get_feature_names_out(self, input_features: Sequence[str] | None = None) -> Array:
        """The names of the features kept."""
        kept = self.get_support()
        names = self._schema.names if input_features is None else input_features
        return np.asarray(np.array(names, dtype=object)[kept])

    def transform(self, X: Any) -> Any:
        """The columns kept: a DataFrame with its types if given one, else an array."""
        kept = self.get_support(indices=True)
        if not isinstance(X, pd.DataFrame):
            values = self._read_features(X).values
            return np.asarray(X)[:, kept] if self._schema.level_counts.any() else values[:, kept]
        if self._schema.named and all(isinstance(name, str) for name in X.columns):
            names = list(self.get_feature_names_out())
            if absent := [name for name in names if name not in X.columns]:
                raise DataError(f"the column {absent[0]!r}, which was used in training, is missing")
            return X[names]
        self._read_features(X)
        return X.iloc[:, kept]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags


@dataclass(frozen=True)
class Target:
    """A class or a number to predict. NaN is missing."""

    values: Array  # class indices, or the numbers
    classes: Array | None = None  # in Weka's order

    @property
    def names(self) -> list[str] | None:
        return None if self.classes is None else [level_text(value) for value in self.classes]


def _column(y: Any, n_rows: int) -> Array:
    if y is None:
        raise DataError("this estimator requires y to be passed, but the target y is None")
    try:
        column = column_or_1d(y, warn=True)
    except ValueError as error:
        raise DataError(str(error)) from error
    if len(column) != n_rows:
        raise DataError(f"X has {n_rows} rows, but y has {len(column)}")
    return np.asarray(column)


def class_target(y: Any, n_rows: int) -> Target:
    """A categorical `y` keeps its order, which decides Weka's ties; other classes are sorted."""
    if isinstance(getattr(y, "dtype", None), pd.CategoricalDtype):
        categorical = pd.Categorical(y)
        describe(pd.Series(categorical), "y")
        codes = _column(categorical.codes, n_rows)
        return Target(np.where(codes < 0, np.nan, codes), np.asarray(categorical.categories))
    column = _column(y, n_rows)
    if pd.isna(column).any():
        raise DataError("Input y contains NaN; make y categorical to keep rows with no class")
    try:
        check_classification_targets(column)
    except ValueError as error:
        raise DataError(str(error)) from error
    classes, codes = np.unique(column, return_inverse=True)
    return Target(codes.astype(float), classes)


def number_target(y: Any, n_rows: int) -> Target:
    try:
        values = _column(y, n_rows).astype(float)
    except (TypeError, ValueError) as error:
        raise DataError(str(error)) from error
    if not np.isfinite(values).all():
        raise DataError(f"Input y contains NaN or infinity, in row {np.isfinite(values).argmin()}")
    return Target(values)


def any_target(y: Any, n_rows: int) -> Target:
    """Floats are numbers; everything else is a class."""
    dtype = getattr(y, "dtype", None) or np.asarray(y).dtype
    return (number_target if pd.api.types.is_float_dtype(dtype) else class_target)(y, n_rows)
