"""What every file format is read into, before its columns are given their roles."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from wekalr._utils.types import Array
from wekalr.errors import shown
from wekalr.io import headers
from wekalr.io.problems import Keywords, Problem
from wekalr.io.raw_cells import RawCells
from wekalr.io.words import on_one_line


@dataclass(eq=False)
class Column:
    header: str
    values: Any = field(default_factory=RawCells)  # or a Series or SparseArray, if typed
    place: int = 0  # in a sheet, from 0
    is_empty: bool = False  # it has no header and no value
    has_untyped_text: bool = False  # a frame's strings, which may be categories or dates
    # What an export says of it.
    question: str = ""  # the text that respondents saw, if that is not its header
    item: str = ""  # if the question has a column for each of several items
    is_metadata: bool = False  # a timestamp, an address or the like
    is_id: bool = False
    is_nominal: bool = False
    is_index: bool = False  # of a DataFrame
    lines: Any = None  # of its cells, if those are not their rows'
    # In SPSS and Stata the values are codes, and some codes have labels.
    value_labels: dict[float, str] = field(default_factory=dict)
    measure: str = ""  # SPSS's level of measurement: nominal, ordinal or scale
    missing_codes: tuple[float, ...] = ()  # those that are no number, if it is read as numbers

    @property
    def is_raw(self) -> bool:
        """Whether the cells are a spreadsheet's text, whose type is still open."""
        return isinstance(self.values, RawCells)

    @property
    def is_sparse(self) -> bool:
        """Whether it is one of a sparse file's numbers, which are features unless named."""
        return isinstance(self.values, pd.arrays.SparseArray)

    @property
    def is_as_is(self) -> bool:
        return headers.has_prefix(self.header, headers.AS_IS)

    @property
    def shows_labels(self) -> bool:
        """Whether its codes are read as the texts of their value labels."""
        return self.is_nominal and bool(self.value_labels)

    def as_series(self) -> pd.Series:
        """Return the values of a column that has a type."""
        return pd.Series(self.values.to_dense() if self.is_sparse else self.values)

    def as_codes(self) -> "Column":
        return replace(self, is_nominal=False) if self.shows_labels else self

    def take(self, rows: Array) -> "Column":
        """Return the column with some rows, in which row -1 is a blank."""
        if self.is_raw:
            return replace(self, values=self.values.take(rows))
        return replace(self, values=pd.Series(self.as_series().array.take(rows, allow_fill=True)))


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
    delimiter: str | None = None  # of a text file
    titles: str = ""  # the text above the header
    is_export: bool = False  # surely a survey tool's
    is_sparse: bool = False  # its rows leave out the zeros
    absent_is_zero: bool = False  # it has no column for a feature that is 0 throughout
    notes: list[str] = field(default_factory=list)  # what was inferred
    # If some lines stop early: the cells in the shortest, and the error unless the rest are places.
    shortest_row: int | None = None
    uneven_rows: Problem | None = None
    # Set by formats that declare their rankings.
    rankings: Array | None = None
    labels: list[str] = field(default_factory=list)
    named: Array | None = None  # see RankingParser.named
    costs: Array | None = None
    offer: "pd.DataFrame | None" = None  # of a long table: by label, which ids have a row for it

    def error(self, cause: str, row: int | None = None, *remedies: Keywords) -> Problem:
        line = None if row is None else self.lines[row]
        return Problem(cause, self.path, line, remedies)

    def cell_error(
        self, column: Column, row: int, text: object, cause: str, *remedies: Keywords
    ) -> Problem:
        line = (self.lines if column.lines is None else column.lines)[row]
        where = f"{shown(text)} in the column {shown(column.header)}"
        return Problem(f"{where} {cause}", self.path, line, remedies)

    def header_error(self, cause: str, *remedies: Keywords) -> Problem:
        return Problem(cause, self.path, self.header_line, remedies)

    def keep_rows(self, rows: Array, lines: Any = None) -> None:
        self.columns = [column.take(rows) for column in self.columns]
        self.lines = np.asarray(self.lines)[rows] if lines is None else lines

    def cut_short_columns(self) -> list[Column]:
        """Return the columns that some line of the file does not reach."""
        if self.shortest_row is None:
            return []
        return [column for column in self.columns if column.place >= self.shortest_row]

    def names(self) -> list[str]:
        """Return every text by which an option may name a column."""
        written = [name for column in self.columns for name in (column.header, column.question)]
        return written + [on_one_line(name) for name in written]


def is_called(column: Column, name: str) -> bool:
    """Return whether a name calls this column. A question's text names all its columns."""
    names = (column.header, headers.plain_name(column.header), column.question or column.header)
    return name in names or name in map(on_one_line, names)
