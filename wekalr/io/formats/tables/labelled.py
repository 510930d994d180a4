"""SPSS and Stata files, whose numbers may stand for labels."""

from pathlib import Path
from typing import Any

import pandas as pd

from wekalr._utils.checks import import_extra
from wekalr.data.features import describe
from wekalr.errors import FormatError, listed, shown
from wekalr.io import limits
from wekalr.io.formats.tables import cells
from wekalr.io.formats.tables.exports import add_questions
from wekalr.io.formats.tables.frames import table_from_frame
from wekalr.io.options import ReadOptions
from wekalr.io.raw_cells import RawCells
from wekalr.io.raw_table import Column, RawTable


def read_labelled(path: Path, options: ReadOptions, reader: str) -> RawTable:
    frame, about = _read(path, reader, encoding=options.encoding)
    table = table_from_frame(frame, str(path), path.stem)
    add_questions(table.columns, [text or "" for text in about.column_labels])
    labelled_dates = []
    for column in table.columns:
        labels = about.variable_value_labels.get(column.header, {})
        if pd.api.types.infer_dtype(column.values) == "string":
            column.values = _text_cells(column, labels, options.missing_texts)
        elif labels and describe(column.values, column.header).kind == "numeric":
            # Stata also labels its kinds of missing value, which have letters for codes.
            numbered = {code: text for code, text in labels.items() if not isinstance(code, str)}
            column.values = column.values.astype(float)
            column.value_labels = {float(code): text for code, text in numbered.items()}
            column.measure = about.variable_measure.get(column.header, "")
        elif labels:
            labelled_dates.append(column)
    if labelled_dates:
        codes, about = _read(
            path, reader, encoding=options.encoding, disable_datetime_conversion=True
        )
        for column in labelled_dates:
            labels = about.variable_value_labels[column.header]
            _blank_labelled_dates(column, codes[column.header], labels, table.notes)
    return table


def _read(path: Path, reader: str, **settings: Any) -> tuple[pd.DataFrame, Any]:
    read = getattr(import_extra("pyreadstat", "tables"), reader)
    try:
        _, about = read(str(path), metadataonly=True, **settings)
        limits.check_cells((about.number_rows or 0) * about.number_columns, path)
        frame, about = read(str(path), **settings)
    except (FormatError, MemoryError):
        raise
    except Exception as error:  # pyreadstat raises all kinds on a damaged file
        raise FormatError(f"is not a readable SPSS or Stata file ({error})", path) from error
    return frame, about


def _text_cells(column: Column, labels: dict[Any, str], missing: list[str]) -> RawCells:
    codes = column.values.fillna("")
    texts = ("" if code in missing else labels.get(code, code).strip() for code in codes)
    return RawCells([text and cells.guard(text) for text in texts])


def _blank_labelled_dates(
    column: Column, codes: pd.Series, labels: dict[Any, str], notes: list[str]
) -> None:
    """Blank the dates that have a value label, since those are codes, like 0 for "never"."""
    is_code = codes.isin(list(labels))
    if is_code.any():
        column.values = column.values.mask(is_code, None)
        texts = listed(labels[code] for code in codes[is_code].unique())
        notes.append(f"{texts} in {shown(column.header)} is read as missing.")
