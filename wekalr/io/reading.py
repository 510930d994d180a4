"""Reading a dataset from any format."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from wekalr._utils.notes import announce
from wekalr.data.dataset import Dataset
from wekalr.errors import FormatError
from wekalr.io.formats import format_to_read
from wekalr.io.model_input import ModelInput
from wekalr.io.options import Names, PredictOptions, ReadOptions
from wekalr.io.raw_table import RawTable
from wekalr.io.roles import positions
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
    encoding: str | None = None,
    delimiter: str | None = None,
    header: int | str | None = None,
    notation: str | None = None,
    unranked_code: str | float | None = None,
    missing: str | float | Sequence[str | float] | None = None,
    date_format: str | None = None,
    keep: Names = None,
) -> Dataset:
    """Read XARFF, ARFF, CSV, TSV, Excel, Parquet or PrefLib, or a table in memory.

    What you say comes first, then what the file declares, and only then inference. Whatever was
    inferred is in the dataset's `notes`.

    Parameters
    ----------
    source : path, DataFrame or array
        Text files may be gzipped.
    columns : {"ranks", "orderings", "scores", "costs"}, optional
        What the label columns hold. Needed wherever the table does not say. A higher score is
        better, and so is a lower cost.
    labels : int or list of str, optional
        The number of trailing label columns, or their names, or the name of the ranking column
        or of a survey's question.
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
    encoding, delimiter : str, optional
        Of a text file, such as "cp1250" and ";".
    header : int or "none", optional
        The header's line, from 1.
    notation : {"letters", "spaces"}, optional
        For rankings like ``e>f>abcd``, where joined letters tie, or like ``tea milk water``.
    unranked_code : str or number, optional
        What stands for a blank in the label columns, such as 0, -99 or inf.
    missing : list of str or number, optional
        What stands for a missing value in the features.
    date_format : str, optional
        The pattern of the features that are dates: Java's, like dd/MM/yyyy, or strftime's.
    keep : list of str, optional
        The features. All other columns are ignored.

    Returns
    -------
    Dataset

    Raises
    ------
    FormatError
        If the input is malformed or ambiguous.
    """
    options = ReadOptions(
        columns,
        labels,
        unranked,
        id,
        ignore,
        nominal,
        sheet,
        target,
        encoding,
        delimiter,
        header,
        notation,
        unranked_code,
        missing,
        date_format,
        keep,
    )
    table = _read_table(source, options)
    positions.settle_columns(table)
    data = Roles(table, options).dataset()
    announce(table.path, data.notes)
    return data


def read_features(path: Path, model: ModelInput, given: ReadOptions) -> Dataset:
    """Each row's values of a model's features, from a file that need have no rankings."""
    options = PredictOptions(**vars(given), features=tuple(model.needed.names))
    table = _read_table(path, options)
    positions.settle_for_model(table, model, options)
    data = Roles(table, options, strict=False).features_only(model.needed)
    announce(table.path, data.notes)
    return data


def _read_table(source: Any, options: ReadOptions) -> RawTable:
    if not isinstance(source, str | os.PathLike):
        return table_from_frame(source)
    path = Path(source)
    found = format_to_read(path)
    if options.sheet is not None and "sheet" not in found.options:
        raise FormatError("is not an Excel workbook, so --sheet does not apply", path)
    for flag in ("delimiter", "header", "encoding"):
        if getattr(options, flag) is not None and flag not in found.options:
            raise FormatError(f"is of a format that --{flag} does not apply to", path)
    return found.read(path, options)
