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
        """The column with the first of these headers that there is."""
        for name in names:
            found = [column for column in self.columns if column.header == name]
            if len(found) > 1:
                raise self._table.header_error(f"two columns are called {shown(name)}")
            if found:
                return found[0]
        return None

    def column(self, *names: str) -> Column:
        if (found := self.find(*names)) is None:
            held = listed((column.header for column in self.columns), 8)
            raise self._table.header_error(f"has no column {shown(names[0])}, but {held}")
        return found

    def texts(self, column: Column, known: list[str] | None = None) -> Texts:
        """NA is a text only if it is `known`."""
        return self._types.categories(column, known or ())

    def numbers(self, column: Column) -> Array:
        return self._types.plain_numbers(column, "a number")

    def error(self, cause: str, row: int | None = None) -> FormatError:
        return self._table.error(cause, row)
