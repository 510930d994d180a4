"""DataFrames, arrays and Parquet, whose columns come with their types."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from wekalr._checks import import_extra
from wekalr._files import atomic_file
from wekalr.data import limits
from wekalr.data.dataset import default_features
from wekalr.data.table import Column, Table
from wekalr.errors import DataError, FormatError

# In DataFrame.attrs, which Parquet keeps: a missing rank is unknown, not last.
UNRANKED_KEY = "wekalr.unranked"


def table_from_frame(source: Any, path: str = "the table", name: str = "data") -> Table:
    if np.ndim(source) != 2:
        raise DataError(f"expected a path, a DataFrame or a 2-D array, not {type(source).__name__}")
    frame = pd.DataFrame(source)
    has_header = not isinstance(frame.columns, pd.RangeIndex)
    names = map(str, frame.columns) if has_header else default_features(frame.shape[1])
    columns = [
        Column(header, values.reset_index(drop=True))
        for header, (_, values) in zip(names, frame.items(), strict=True)
    ]
    table = Table(path, name, columns, range(1, len(frame) + 1), has_header=has_header)
    table.missing_is_unknown = getattr(source, "attrs", {}).get(UNRANKED_KEY) == "unknown"
    return table


def read_parquet(path: Path) -> Table:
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


def write_parquet(path: Path, frame: pd.DataFrame) -> None:
    pyarrow = import_extra("pyarrow", "tables")
    with atomic_file(path) as draft:
        try:
            frame.to_parquet(draft, index=False)
        except (pyarrow.ArrowException, UnicodeError) as error:
            raise DataError(f"cannot write {path}: {error}") from error
