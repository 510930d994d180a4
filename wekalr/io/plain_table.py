"""A table that another program wrote for wekalr, whose columns are taken by name."""

from pathlib import Path

from wekalr._utils.types import Array
from wekalr.errors import FormatError, listed, shown
from wekalr.io.layouts.column_types import ColumnTypes, Texts
from wekalr.io.opening import read_file
from wekalr.io.options import ReadOptions
from wekalr.io.raw_table import Column


class PlainTable:
    def __init__(self, path: Path, header: int | None = None) -> None:
        self._table = read_file(path, ReadOptions(header=header))
        if self._table.uneven_rows is not None:
            raise self._table.uneven_rows
        self._types = ColumnTypes(self._table)
        self.columns = self._table.columns
        self.lines = self._table.lines

    def find(self, *names: str) -> Column | None:
        """Return the column with the first of these headers that there is."""
        for name in names:
            matches = [column for column in self.columns if column.header == name]
            if len(matches) > 1:
                raise self._table.header_error(f"two columns are called {shown(name)}")
            if matches:
                return matches[0]
        return None

    def column(self, *names: str) -> Column:
        if (match := self.find(*names)) is None:
            headers = listed((column.header for column in self.columns), 8)
            raise self._table.header_error(f"has no column {shown(names[0])}, but {headers}")
        return match

    def texts(self, column: Column, known: list[str] | None = None) -> Texts:
        """Return a column's texts. NA is a missing value unless it is `known`."""
        return self._types.categories(column, known or ())

    def numbers(self, column: Column) -> Array:
        return self._types.plain_numbers(column, "a number")

    def error(self, cause: str, row: int | None = None) -> FormatError:
        return self._table.error(cause, row)
