"""Reading a dataset from any format."""

import os
from pathlib import Path
from typing import Any

from wekalr.data.dataset import Dataset
from wekalr.data.features import Schema
from wekalr.errors import FormatError
from wekalr.io.formats import format_to_read
from wekalr.io.options import Names, ReadOptions
from wekalr.io.raw_table import RawTable
from wekalr.io.roles.assignment import Roles
from wekalr.io.tables.frames import table_from_frame


def read(
    source: Any,
    *,
    columns: str | None = None,
    labels: int | Names = None,
    unranked: str | None = None,
    id: str | None = None,
    ignore: Names = None,
    nominal: Names = None,
    sheet: str | None = None,
    target: str | None = None,
) -> Dataset:
    """Read XARFF, ARFF, CSV, TSV, Excel or Parquet, or a table in memory.

    Parameters
    ----------
    source : path, DataFrame or array
        Text files may be gzipped.
    columns : {"ranks", "orderings"}, optional
        What the label columns hold. Needed wherever the table does not say.
    labels : int or list of str, optional
        The number of trailing label columns, or their names, or the name of the ranking column.
        Beside a ranking column, names that are not columns declare the labels and their order.
    unranked : {"unknown", "last"}, optional
        What a blank rank means. Needed if the table has any.
    id : str, optional
        The column that identifies rows.
    ignore, nominal : list of str, optional
        Columns to leave out, and columns to read as nominal whatever they look like.
    sheet : str, optional
        The sheet of a workbook that has several.
    target : str, optional
        The column to predict, for ordinary data with no rankings.

    Returns
    -------
    Dataset

    Raises
    ------
    FormatError
        If the input is malformed or ambiguous.
    """
    options = ReadOptions(columns, labels, unranked, id, ignore, nominal, sheet, target)
    return Roles(_read_table(source, options), options).dataset()


def read_features(path: Path, schema: Schema, options: ReadOptions) -> Dataset:
    """The columns that a model was trained on, from a file that need have no rankings."""
    nominal = [feature.name for feature in schema.features if feature.kind == "nominal"]
    return Roles(_read_table(path, options), options).features_only(schema.names, nominal)


def _read_table(source: Any, options: ReadOptions) -> RawTable:
    if not isinstance(source, str | os.PathLike):
        return table_from_frame(source)
    path = Path(source)
    found = format_to_read(path)
    if options.sheet is not None and not found.has_sheets:
        raise FormatError("is not an Excel workbook, so --sheet does not apply", path)
    return found.read(path, options)
