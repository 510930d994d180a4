"""Reading a dataset from any format."""

import os
import re
from pathlib import Path
from typing import Any

from wekalr.data import registry
from wekalr.data.arff_reader import read_arff
from wekalr.data.dataset import Dataset
from wekalr.data.delimited import read_delimited
from wekalr.data.excel import read_excel
from wekalr.data.features import Schema
from wekalr.data.frames import read_parquet, table_from_frame
from wekalr.data.options import Names, ReadOptions
from wekalr.data.roles import Roles
from wekalr.data.table import Table
from wekalr.data.text_files import open_bytes
from wekalr.errors import FormatError

_ARFF_START = re.compile(rb"(?:\xef\xbb\xbf)?(?:\s|%[^\r\n]*+)*+@relation\s", re.IGNORECASE)
_EXCEL_MARKS = {b"PK\x03\x04": False, b"\xd0\xcf\x11\xe0": True}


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
    return Roles(read_table(source, sheet), options).dataset()


def load(name: str | os.PathLike[str], **options: Any) -> Dataset:
    """Load a benchmark, a demo set or a file.

    Parameters
    ----------
    name : str or path
        A name that ``wekalr datasets`` lists, or a path. A benchmark is looked for in the folder
        `WEKALR_DATA`, then in the cache, and is otherwise downloaded.
    **options
        As for `read`.

    Returns
    -------
    Dataset
    """
    path, known = registry.locate(name)
    if known is None:
        return read(path, **options)
    if path.suffix == ".csv":
        options["columns"] = options.get("columns") or "ranks"
    data = read(path, **options)
    data.name = known
    return data


def read_features(name: str, schema: Schema, options: ReadOptions) -> Dataset:
    """The columns that a model was trained on, from a file that need have no rankings."""
    table = read_table(registry.locate(name)[0], options.sheet)
    nominal = [feature.name for feature in schema.features if feature.kind == "nominal"]
    return Roles(table, options).features_only(schema.names, nominal)


def read_table(source: Any, sheet: str | None = None) -> Table:
    if not isinstance(source, str | os.PathLike):
        return table_from_frame(source)
    path = Path(source)
    with open_bytes(path) as stream:
        start = stream.read(1 << 16)
    suffix = format_suffix(path)
    if start[:4] in _EXCEL_MARKS:
        return read_excel(path, sheet, legacy=_EXCEL_MARKS[start[:4]])
    if sheet is not None:
        raise FormatError("is not an Excel workbook, so --sheet does not apply", path)
    if suffix == ".xlsx":
        raise FormatError("is not a readable Excel workbook", path)
    if suffix == ".parquet" or start.startswith(b"PAR1\x15"):
        return read_parquet(path)
    if suffix in (".arff", ".xarff") or _ARFF_START.match(start):
        return read_arff(path)
    return read_delimited(path)


def format_suffix(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix
