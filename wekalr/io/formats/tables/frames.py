"""DataFrames, arrays and Parquet, whose columns come with their types."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from wekalr._utils.checks import import_extra
from wekalr._utils.files import atomic_file
from wekalr.data.dataset import default_features, unused_name
from wekalr.data.features import texts_of
from wekalr.errors import DataError, FormatError
from wekalr.io import limits
from wekalr.io.content import Content
from wekalr.io.options import ReadOptions
from wekalr.io.raw_table import Column, RawTable

# In DataFrame.attrs, which Parquet keeps: a missing rank is unknown, not last.
UNRANKED_KEY = "wekalr.unranked"


def table_from_frame(source: Any, path: str = "the table", name: str = "data") -> RawTable:
    if getattr(getattr(source, "dtype", None), "names", None):  # records, as from scipy.io.arff
        source = pd.DataFrame(source)
    if np.ndim(source) != 2:
        raise DataError(f"expected a path, a DataFrame or a 2-D array, not {type(source).__name__}")
    frame = pd.DataFrame(source)
    has_header = not isinstance(frame.columns, pd.RangeIndex)
    names = map(str, frame.columns) if has_header else default_features(frame.shape[1])
    columns = [
        Column(header, _as_text(values.reset_index(drop=True)))
        for header, (_, values) in zip(names, frame.items(), strict=True)
    ]
    columns = [*_index_columns(frame.index, columns), *columns]
    table = RawTable(path, name, columns, range(1, len(frame) + 1), has_header=has_header)
    table.missing_is_unknown = getattr(source, "attrs", {}).get(UNRANKED_KEY) == "unknown"
    return table


def _index_columns(index: pd.Index, columns: list[Column]) -> list[Column]:
    """Return the levels of an index that says more than the rows' numbers, and is not also a
    column.
    """
    if index.names == [None] and index.equals(pd.RangeIndex(len(index))):
        return []
    by_header = {column.header: column for column in columns}
    levels = []
    for at, name in enumerate(index.names):
        values = _as_text(pd.Series(index.get_level_values(at)))
        twin = by_header.get(str(name))
        if twin is not None and twin.values.equals(values):
            twin.is_index = True
        else:
            header = unused_name("index" if name is None else str(name), by_header)
            levels.append(by_header.setdefault(header, Column(header, values, is_index=True)))
    return levels


def _as_text(column: pd.Series) -> pd.Series:
    """Decode a column of scipy.io.arff, which gives values as bytes and a missing one as ?."""
    if column.dtype.kind not in "OS" or pd.api.types.infer_dtype(column) != "bytes":
        return column
    texts = [None if text == "?" else text for text in texts_of(column)]
    return pd.Series(pd.Categorical(texts))


def read_parquet(path: Path, options: ReadOptions) -> RawTable:
    parquet = import_extra("pyarrow.parquet", "tables")
    try:
        shape = parquet.read_metadata(path)
        size = sum(shape.row_group(at).total_byte_size for at in range(shape.num_row_groups))
        too_large = (
            shape.num_columns > limits.COLUMNS
            or shape.num_rows * shape.num_columns > limits.CELLS
            or size > limits.UNPACKED_BYTES
        )
        frame = None if too_large else pd.read_parquet(path)
    except MemoryError:
        raise
    except Exception as error:  # pyarrow raises all kinds on a damaged file
        raise FormatError(f"is not a readable Parquet file ({error})", path) from error
    if frame is None:
        raise FormatError("is past the limit on columns, cells or unpacked size", path)
    return table_from_frame(frame, str(path), path.stem)


def as_frame(content: Content) -> pd.DataFrame:
    frame = pd.DataFrame(content.columns)
    frame.attrs[UNRANKED_KEY] = "unknown"
    return frame


def write_parquet(path: Path, content: Content) -> None:
    pyarrow = import_extra("pyarrow", "tables")
    with atomic_file(path) as draft:
        try:
            as_frame(content).to_parquet(draft, index=False)
        except (pyarrow.ArrowException, UnicodeError) as error:
            raise DataError(f"cannot write {path}: {error}") from error
