"""A table's columns outside a DataFrame, which is slow to make and to read if they are many."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
import pandas as pd

from wekalr.data.sparse import is_sparse_dtype


@dataclass(frozen=True, eq=False)
class Columns:
    """Each column is a Series or, since making one takes long, a bare array of numbers."""

    headers: list[Any]
    values: list[Any]
    n_rows: int
    attrs: Mapping[Any, Any] = field(default_factory=dict)  # as in a DataFrame

    @classmethod
    def of_frame(cls, frame: pd.DataFrame) -> Self:
        values = [
            array if is_bare(array) else frame.iloc[:, position]
            for position, array in enumerate(frame._iter_column_arrays())
        ]
        return cls(frame.columns.tolist(), values, len(frame), frame.attrs)

    def as_frame(self) -> pd.DataFrame:
        by_header = dict(zip(self.headers, self.values, strict=True))
        frame = pd.DataFrame(by_header, index=pd.RangeIndex(self.n_rows), copy=False)
        frame.attrs.update(self.attrs)
        return frame

    def __len__(self) -> int:
        return self.n_rows

    @property
    def has_names(self) -> bool:
        return all(isinstance(header, str) for header in self.headers)


def is_bare(column: Any) -> bool:
    """Return whether a column is an array of numbers, dense or sparse, and no Series."""
    if isinstance(column, np.ndarray):
        return column.dtype.kind in "fiu"
    return is_sparse_dtype(column.dtype)
