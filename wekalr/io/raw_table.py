"""What every file format is read into, before its columns are given their roles."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from wekalr._utils.types import Array
from wekalr.errors import FormatError, shown
from wekalr.io import headers
from wekalr.io.coded import RawCells


@dataclass(eq=False)
class Column:
    header: str
    values: Any = field(default_factory=RawCells)  # or a Series, if the format has types
    place: int = 0  # in a sheet, from 0
    is_empty: bool = False  # it has no header and no value
    # What an export says of it.
    question: str = ""  # the text that respondents saw, if that is not its header
    item: str = ""  # if the question has a column for each of several items
    scale: str = ""  # what some of its numbers stand for, like "1 = best"
    is_metadata: bool = False  # a timestamp, an address or the like
    is_id: bool = False
    is_nominal: bool = False
    is_index: bool = False  # of a DataFrame
    lines: Any = None  # of its cells, if those are not their rows'

    @property
    def is_raw(self) -> bool:
        """Whether the cells are a spreadsheet's text, whose type is still open."""
        return isinstance(self.values, RawCells)

    @property
    def is_as_is(self) -> bool:
        return headers.has_prefix(self.header, headers.AS_IS)

    def take(self, rows: Array) -> "Column":
        """Row -1 is a blank."""
        if self.is_raw:
            return replace(self, values=self.values.take(rows))
        return replace(self, values=pd.Series(self.values.array.take(rows, allow_fill=True)))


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
    titles: str = ""  # the text above the header
    is_export: bool = False  # surely a survey tool's
    notes: list[str] = field(default_factory=list)  # what was inferred
    # Set by formats that declare their rankings.
    rankings: Array | None = None
    labels: list[str] = field(default_factory=list)
    named: Array | None = None  # see RankingParser.named
    costs: Array | None = None

    def error(self, cause: str, row: int | None = None) -> FormatError:
        return FormatError(cause, self.path, None if row is None else self.lines[row])

    def cell_error(self, column: Column, row: int, text: object, cause: str) -> FormatError:
        line = (self.lines if column.lines is None else column.lines)[row]
        where = f"{shown(text)} in the column {shown(column.header)}"
        return FormatError(f"{where} {cause}", self.path, line)

    def keep_rows(self, rows: Array, lines: Any = None) -> None:
        self.columns = [column.take(rows) for column in self.columns]
        self.lines = np.asarray(self.lines)[rows] if lines is None else lines

    def header_error(self, cause: str) -> FormatError:
        return FormatError(cause, self.path, self.header_line)


def is_called(column: Column, name: str) -> bool:
    """A question's text names all its columns."""
    return name in (
        column.header,
        headers.plain_name(column.header),
        column.question or column.header,
    )
