"""What every file format is read into, before its columns are given their roles."""

from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from wekalr._utils.types import Array
from wekalr.errors import FormatError
from wekalr.io import headers


@dataclass(eq=False)
class Column:
    header: str
    values: pd.Series
    is_raw: bool = False  # the cells are a spreadsheet's text, whose type is still open
    place: int = 0  # in a sheet, from 0
    is_empty: bool = False  # it has no header and no value
    # What an export says of it.
    question: str = ""  # the text that respondents saw, if that is not its header
    item: str = ""  # if the question has a column for each of several items
    is_metadata: bool = False  # a timestamp, an address or the like
    is_id: bool = False
    is_nominal: bool = False
    is_index: bool = False  # of a DataFrame


@dataclass
class RawTable:
    path: str
    name: str
    columns: list[Column]
    lines: Any  # the line or spreadsheet row of each row
    header_line: int | None = None
    has_header: bool = True
    weights: Array | None = None  # Weka's
    counts: Array | None = None
    missing_is_unknown: bool = False  # the format has no blank ranks, only unknown ones
    default_target: Column | None = None  # set by a format that declares its columns' types
    label_count: int | None = None  # of the trailing label columns, if the file states it
    notes: list[str] = field(default_factory=list)  # what was inferred
    # Set by formats that declare their rankings.
    rankings: Array | None = None
    labels: list[str] = field(default_factory=list)
    named: Array | None = None  # see RankingParser.named

    def error(self, cause: str, row: int | None = None) -> FormatError:
        return FormatError(cause, self.path, None if row is None else self.lines[row])

    def header_error(self, cause: str) -> FormatError:
        return FormatError(cause, self.path, self.header_line)


def is_called(column: Column, name: str) -> bool:
    """A question's text names all its columns."""
    return name in (
        column.header,
        headers.plain_name(column.header),
        column.question or column.header,
    )
