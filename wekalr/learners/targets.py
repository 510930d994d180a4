"""The class or number that an ordinary learner predicts, checked."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import column_or_1d

from wekalr._utils.types import Array
from wekalr.data.features import describe, level_text
from wekalr.errors import DataError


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
