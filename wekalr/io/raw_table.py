"""What every file format is read into, before its columns are given their roles."""

from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from wekalr._utils.types import Array
from wekalr.errors import FormatError


@dataclass(eq=False)
class Column:
    header: str
    values: pd.Series
    is_raw: bool = False  # the cells are a spreadsheet's text, whose type is still open


@dataclass
class RawTable:
    path: str
    name: str
    columns: list[Column]
    lines: Any  # the line or spreadsheet row of each row
    header_line: int | None = None
    has_header: bool = True
    weights: Array | None = None
    missing_is_unknown: bool = False  # the format has no blank ranks, only unknown ones
    default_target: Column | None = None
    # Set by formats that declare their rankings.
    rankings: Array | None = None
    labels: list[str] = field(default_factory=list)

    def error(self, cause: str, row: int | None = None) -> FormatError:
        return FormatError(cause, self.path, None if row is None else self.lines[row])

    def header_error(self, cause: str) -> FormatError:
        return FormatError(cause, self.path, self.header_line)
