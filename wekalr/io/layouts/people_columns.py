"""The columns that say who stands behind the rows: weights and counts."""

import numpy as np
import pandas as pd

from wekalr._utils.types import Array
from wekalr.data.row_info import is_count, sampling_weights
from wekalr.errors import shown
from wekalr.io import headers
from wekalr.io.layouts.column_types import ColumnTypes
from wekalr.io.raw_table import Column, RawTable


def read_counts(table: RawTable, types: ColumnTypes, column: Column | None) -> "pd.Series | None":
    if column is None:
        return None if table.counts is None else pd.Series(table.counts)
    if table.counts is not None:
        raise table.header_error(f"has counts of its own, beside {shown(column.header)}")
    values = types.plain_numbers(column, "a count")
    _check(table, types, column, is_count(values), "a count is a whole number of 0 or more")
    return pd.Series(values, name=headers.plain_name(column.header))


def read_weights(
    table: RawTable,
    types: ColumnTypes,
    column: Column | None,
    counts: "pd.Series | None",
    rescale: bool,
) -> "pd.Series | None":
    """Return each person's weight."""
    if column is None:
        return None if table.weights is None else pd.Series(table.weights)
    if table.weights is not None:
        raise table.header_error(f"has row weights of its own, beside {shown(column.header)}")
    values = types.plain_numbers(column, "a weight")
    is_valid = np.isfinite(values) & (values >= 0)
    _check(table, types, column, is_valid, "a weight is a number of 0 or more")
    if rescale:
        values = sampling_weights(values, None if counts is None else counts.to_numpy())
    return pd.Series(values, name=headers.plain_name(column.header))


def _check(table: RawTable, types: ColumnTypes, column: Column, is_valid: Array, rule: str) -> None:
    if not is_valid.all():
        row = int(is_valid.argmin())
        text = types.texts(column)[row]
        fault = "is blank" if text is None else f"holds {shown(text)}"
        raise table.error(f"the column {shown(column.header)} {fault}, but {rule}", row)
