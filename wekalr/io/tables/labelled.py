"""SPSS and Stata files, whose numbers may stand for labels."""

from pathlib import Path
from typing import Any

import pandas as pd

from wekalr._utils.checks import import_extra
from wekalr.data.features import level_text
from wekalr.errors import FormatError, listed, shown
from wekalr.io import limits, words
from wekalr.io.coded import RawCells
from wekalr.io.options import ReadOptions
from wekalr.io.raw_table import Column, RawTable
from wekalr.io.tables import cells
from wekalr.io.tables.exports import add_questions
from wekalr.io.tables.frames import table_from_frame


def read_labelled(path: Path, options: ReadOptions, reader: str) -> RawTable:
    read = getattr(import_extra("pyreadstat", "tables"), reader)
    try:
        _, about = read(str(path), metadataonly=True, encoding=options.encoding)
        limits.check_cells((about.number_rows or 0) * about.number_columns, path)
        frame, about = read(str(path), encoding=options.encoding)
    except (FormatError, MemoryError):
        raise
    except Exception as error:  # pyreadstat raises all kinds on a damaged file
        raise FormatError(f"is not a readable SPSS or Stata file ({error})", path) from error
    table = table_from_frame(frame, str(path), path.stem)
    add_questions(table.columns, [text or "" for text in about.column_labels])
    for column in table.columns:
        labels = about.variable_value_labels.get(column.header, {})
        if pd.api.types.infer_dtype(column.values) == "string":
            texts = (labels.get(text, text).strip() for text in column.values.fillna(""))
            column.values = RawCells([text and cells.guard(text) for text in texts])
        elif labels:
            _apply(labels, column, table.notes)
    return table


def _apply(labels: dict[Any, str], column: Column, notes: list[str]) -> None:
    values = column.values.astype(float)
    present = sorted(values.dropna().unique())
    named = [value for value in present if value in labels]
    bare = [value for value in present if value not in labels]
    are_ends = named and bare and named[0] < bare[0] and bare[-1] < named[-1]
    if len(named) >= len(bare) and not are_ends:
        text_of = {value: labels.get(value, level_text(value)) for value in present}
        levels = list(dict.fromkeys(text_of.values()))
        column.values = pd.Series(pd.Categorical(values.map(text_of), levels))
        return
    # A scale or a quantity, with words for some of its numbers.
    codes = [value for value in named if value and words.NO_ANSWER.fullmatch(labels[value])]
    column.values = values.mask(values.isin(codes))
    column.scale = ", ".join(f"{level_text(v)} = {labels[v]}" for v in named if v not in codes)
    if codes:
        texts = listed(labels[value] for value in codes)
        notes.append(f"{texts} in {shown(column.header)} is read as missing.")
