"""DataFrames, arrays and Parquet, whose columns come with their types."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from wekalr._utils.files import atomic_file
from wekalr._utils.frames import as_pandas
from wekalr.data.dataset import Dataset, default_features, unused_name
from wekalr.data.features import texts_of
from wekalr.data.sparse import is_matrix, is_sparse_dtype
from wekalr.data.text_columns import holds_strings, natural_order
from wekalr.errors import DataError, FormatError
from wekalr.io import headers, limits
from wekalr.io.content import Content
from wekalr.io.options import ReadOptions
from wekalr.io.raw_table import Column, RawTable

# In DataFrame.attrs, which Parquet keeps: a missing rank is unknown, not last.
UNRANKED_KEY = "wekalr.unranked"


def table_from_frame(source: Any, path: str = "the table", name: str = "data") -> RawTable:
    source = as_pandas(source)
    has_no_names = is_matrix(source)
    if has_no_names:
        source = Dataset(source).X
    if getattr(getattr(source, "dtype", None), "names", None):  # records, as from scipy.io.arff
        source = pd.DataFrame(source)
    if np.ndim(source) != 2:
        raise DataError(f"expected a path, a DataFrame or a 2-D array, not {type(source).__name__}")
    frame = pd.DataFrame(source)
    has_header = not isinstance(frame.columns, pd.RangeIndex) and not has_no_names
    names = map(str, frame.columns) if has_header else default_features(frame.shape[1])
    is_ours = getattr(source, "attrs", {}).get(UNRANKED_KEY) == "unknown"
    columns = [
        _column(header, values, is_ours)
        for header, (_, values) in zip(names, frame.items(), strict=True)
    ]
    columns = [*_index_columns(frame.index, columns), *columns]
    table = RawTable(path, name, columns, range(1, len(frame) + 1), has_header=has_header)
    table.missing_is_unknown = is_ours
    return table


def _column(header: str, values: pd.Series, is_ours: bool) -> Column:
    """Return a frame's column. In a frame of our own, strings are known to be free text."""
    if is_sparse_dtype(values.dtype) and not headers.is_reserved(header):
        return Column(header, values.array)
    if isinstance(values.dtype, pd.SparseDtype):
        values = values.sparse.to_dense()
    values = _as_text(values.reset_index(drop=True))
    return Column(header, values, has_untyped_text=not is_ours and holds_strings(values))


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


def parquet_parts(folder: Path) -> list[Path]:
    """Return the files of a folder of Parquet, in order.

    Those of Spark's bookkeeping are left out.
    """
    found = (path.relative_to(folder) for path in folder.rglob("*.parquet") if path.is_file())
    names = [str(path) for path in found if not any(part[0] in "._" for part in path.parts)]
    return [folder / name for name in natural_order(names)]


def read_parquet(path: Path, options: ReadOptions) -> RawTable:
    """Read a file, or a folder of them, whose subfolders like year=2020 add columns."""
    from pyarrow import parquet

    parts = parquet_parts(path) if path.is_dir() else [path]
    n_cells = 0
    size = 0
    schemas = []
    for part in parts:
        with _as_format_error(part):
            shape = parquet.read_metadata(part)
            schemas.append(shape.schema.to_arrow_schema())
        n_cells += shape.num_rows * shape.num_columns
        size += sum(shape.row_group(i).total_byte_size for i in range(shape.num_row_groups))
        if (
            shape.num_columns > limits.COLUMNS
            or n_cells > limits.CELLS
            or size > limits.UNPACKED_BYTES
        ):
            raise FormatError("is past the limit on columns, cells or unpacked size", path)
        if set(schemas[-1].names) != set(schemas[0].names):  # pyarrow would go by the first alone
            raise FormatError(f"has other columns than {parts[0].name}", part)
    with _as_format_error(path):
        frame = _read_folder(path, parts, schemas) if path.is_dir() else pd.read_parquet(path)
    return table_from_frame(frame, str(path), path.resolve().stem if path.is_dir() else path.stem)


def _read_folder(folder: Path, parts: list[Path], schemas: list[Any]) -> pd.DataFrame:
    import pyarrow.dataset

    files = [part.as_posix() for part in parts]
    where = {"partitioning": "hive", "partition_base_dir": folder.as_posix()}
    with_partitions = pyarrow.dataset.dataset(files, **where).schema
    schema = pyarrow.unify_schemas([with_partitions, *schemas], promote_options="permissive")
    frame = pyarrow.dataset.dataset(files, schema, **where).to_table().to_pandas()
    # An index with no name only numbers the rows of each part.
    return frame.reset_index(drop=True) if frame.index.names == [None] else frame


@contextmanager
def _as_format_error(path: Path) -> Iterator[None]:
    try:
        yield
    except MemoryError:
        raise
    except Exception as error:  # pyarrow raises all kinds on a damaged file
        raise FormatError(f"is not a readable Parquet file ({error})", path) from error


def as_frame(content: Content) -> pd.DataFrame:
    frame = pd.DataFrame(content.columns)
    frame.attrs[UNRANKED_KEY] = "unknown"
    return frame


def write_parquet(path: Path, content: Content) -> None:
    import pyarrow

    with atomic_file(path) as draft:
        try:
            as_frame(content).to_parquet(draft, index=False)
        except (pyarrow.ArrowException, UnicodeError) as error:
            raise DataError(f"cannot write {path}: {error}") from error
