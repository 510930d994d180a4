"""The class or number that an ordinary learner predicts, checked."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import column_or_1d

from wekalr._utils.frames import as_pandas
from wekalr._utils.types import Array
from wekalr.data.features import describe, level_text, texts_of
from wekalr.errors import DataError, shown


@dataclass(frozen=True)
class Target:
    """A class or a number to predict. NaN is missing."""

    values: Array  # class indices, or the numbers
    classes: Array | None = None  # in Weka's order
    name: str | None = None

    @property
    def names(self) -> list[str] | None:
        return None if self.classes is None else [level_text(value) for value in self.classes]


def column_of(y: Any, n_rows: int) -> Array:
    if y is None:
        raise DataError("this estimator requires y to be passed, but the target y is None")
    try:
        column = column_or_1d(y, warn=True)
    except ValueError as error:
        raise DataError(str(error)) from error
    if len(column) != n_rows:
        raise DataError(f"X has {n_rows} rows, but y has {len(column)}")
    return np.asarray(column)


def _name(y: Any) -> str | None:
    name = y.columns[0] if isinstance(y, pd.DataFrame) else getattr(y, "name", None)
    return name if isinstance(name, str) and name else None


def class_target(y: Any, n_rows: int) -> Target:
    """Encode classes. A categorical `y` keeps its order, which decides Weka's ties.

    Other classes are sorted.
    """
    y = as_pandas(y)
    if isinstance(getattr(y, "dtype", None), pd.CategoricalDtype):
        categorical = pd.Categorical(y)
        describe(pd.Series(categorical), "y")
        codes = column_of(categorical.codes, n_rows)
        return Target(
            np.where(codes < 0, np.nan, codes), np.asarray(categorical.categories), _name(y)
        )
    column = column_of(y, n_rows)
    if pd.isna(column).any():
        raise DataError("Input y contains NaN; make y categorical to keep rows with no class")
    try:
        check_classification_targets(column)
    except ValueError as error:
        raise DataError(str(error)) from error
    classes, codes = np.unique(column, return_inverse=True)
    return Target(codes.astype(float), classes, _name(y))


def number_target(y: Any, n_rows: int) -> Target:
    """Encode numbers. A missing one stays NaN, as Weka passes over its row."""
    y = as_pandas(y)
    column = column_of(y, n_rows)
    try:
        values = np.where(pd.isna(column), np.nan, column).astype(float)
    except (TypeError, ValueError) as error:
        raise DataError(str(error)) from error
    if np.isinf(values).any():
        raise DataError(f"Input y contains infinity, in row {np.isinf(values).argmax()}")
    if np.isnan(values).all():
        raise DataError("Input y contains NaN in every row")
    return Target(values, name=_name(y))


def target_like(trained: Target, y: Any, n_rows: int) -> Target:
    """Return the target of test rows, with the classes of training."""
    if trained.names is None:
        return number_target(y, n_rows)
    values = column_of(np.asarray(as_pandas(y), object), n_rows)
    texts = pd.Series(texts_of(pd.Series(values)), dtype=object)
    codes = pd.Index(trained.names).get_indexer(texts)
    if len(unseen := texts[(codes < 0) & texts.notna()]):
        raise DataError(
            f"the test rows have the class {shown(unseen.iloc[0])}, which training lacks; make y "
            "categorical, with every class among its categories"
        )
    return replace(trained, values=np.where(codes < 0, np.nan, codes))


def any_target(y: Any, n_rows: int) -> Target:
    """Encode floats as numbers, and everything else as classes."""
    y = as_pandas(y)
    dtype = getattr(y, "dtype", None) or np.asarray(y).dtype
    return (number_target if pd.api.types.is_float_dtype(dtype) else class_target)(y, n_rows)
