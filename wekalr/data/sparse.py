"""Features that are mostly 0: SciPy's matrices, and the DataFrames that hold their columns."""

import sys
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import pandas as pd
from pandas._libs.sparse import IntIndex  # the only quick way to make thousands of columns

from wekalr._utils.types import Array
from wekalr.errors import DataError

MOST_DENSE_CELLS = 250_000_000

# In DataFrame.attrs: the file named only the columns that have a value, so any other is all 0.
ABSENT_IS_ZERO = "wekalr.absent_is_zero"

_DTYPE = pd.SparseDtype(np.float64, 0.0)


def is_matrix(X: Any) -> bool:
    """Return whether this is a sparse matrix, without importing SciPy to find out."""
    return "scipy.sparse" in sys.modules and bool(sys.modules["scipy.sparse"].issparse(X))


def is_sparse_dtype(dtype: Any) -> bool:
    """Return whether a column holds numbers, and leaves out those that are 0."""
    if dtype is _DTYPE:
        return True
    return isinstance(dtype, pd.SparseDtype) and dtype.kind in "fiu" and dtype.fill_value == 0


def has_sparse_columns(frame: pd.DataFrame) -> bool:
    return any(map(is_sparse_dtype, frame.dtypes))


def any_is_sparse(columns: Iterable[Any]) -> bool:
    return any(is_sparse_dtype(column.dtype) for column in columns)


def sparse_column(n_rows: int, rows: Array, values: Array) -> Any:
    """Return a column that is 0 but for some rows, which must ascend."""
    index = IntIndex(n_rows, rows.astype(np.int32, copy=False), check_integrity=False)
    return pd.arrays.SparseArray._simple_new(values, index, _DTYPE)


def zeros(n_rows: int) -> Any:
    return sparse_column(n_rows, np.zeros(0), np.zeros(0))


def is_numbered(name: str) -> bool:
    """Return whether a feature is named by its index, like A17, as those of libsvm are."""
    return name[:1] == "A" and name[1:].isdecimal()


def sparse_columns(matrix: Any) -> Iterator[Any]:
    by_column = matrix.tocsc().astype(np.float64)
    by_column.sum_duplicates()
    for start, end in zip(by_column.indptr[:-1], by_column.indptr[1:], strict=True):
        rows = by_column.indices[start:end]
        yield sparse_column(matrix.shape[0], rows, by_column.data[start:end])


def stored_cells(column: Any) -> tuple[Array, Array]:
    """Return the rows and the values of a column's cells that are not known to be 0."""
    if is_sparse_dtype(column.dtype):
        return column.sp_index.indices, column.sp_values
    (rows,) = np.nonzero(column)
    return rows, column[rows].astype(float)


def matrix_of(columns: Iterable[Any], n_rows: int) -> Any:
    """Return sparse columns and arrays of numbers side by side, as a matrix of sparse rows."""
    from scipy.sparse import csc_array

    cells = list(map(stored_cells, columns))
    starts = np.cumsum([0, *(len(rows) for rows, _ in cells)], dtype=np.int32)
    rows = np.concatenate([np.zeros(0, np.int32), *(rows for rows, _ in cells)], dtype=np.int32)
    values = np.concatenate([np.zeros(0), *(values for _, values in cells)])
    matrix = csc_array((values, rows, starts), shape=(n_rows, len(cells))).tocsr()
    matrix.eliminate_zeros()
    return matrix


def check_can_be_dense(shape: tuple[int, ...]) -> None:
    if shape[0] * shape[1] > MOST_DENSE_CELLS:
        raise DataError(
            f"this needs dense rows, and {shape[0]:,} rows of {shape[1]:,} features are past the "
            f"limit of {MOST_DENSE_CELLS:,} cells; keep fewer features"
        )


def dense_frame(frame: pd.DataFrame) -> pd.DataFrame:
    if not any(isinstance(dtype, pd.SparseDtype) for dtype in frame.dtypes):
        return frame
    check_can_be_dense(frame.shape)
    columns = {
        name: column.to_numpy() if isinstance(column.dtype, pd.SparseDtype) else column
        for name, column in frame.items()
    }
    return pd.DataFrame(columns, index=frame.index)
