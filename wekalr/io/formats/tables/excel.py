"""Excel workbooks: .xlsx both ways, .xls to read."""

import io
import math
import re
import warnings
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from datetime import datetime
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from wekalr._utils.checks import import_extra
from wekalr._utils.files import atomic_file
from wekalr.errors import DataError, FormatError, WekaLRError, counted, shown
from wekalr.io import limits
from wekalr.io.content import Content
from wekalr.io.formats.tables import cells, xlsx_markup
from wekalr.io.formats.tables.sheet import Row, table_from_rows
from wekalr.io.options import ReadOptions
from wekalr.io.problems import Problem
from wekalr.io.raw_table import RawTable

_MAX_ROWS = 1_048_576
_MAX_COLUMNS = 16_384
_MAX_TEXT = 32_767
_ROWS_SAMPLED = 1000
_FIRST_DATE = np.datetime64("1900-03-01")  # Excel counts a 29 February 1900
# XML cannot hold these, so a workbook spells them _xHHHH_.
_UNWRITABLE = re.compile("[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")
_SPELLED = re.compile("_x([0-9A-Fa-f]{4})_")


def read_excel(path: Path, options: ReadOptions, legacy: bool = False) -> RawTable:
    sheet = options.sheet
    notes: list[str] = []
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # of styles and extensions, which hold no data
            rows = _xls_rows(path, sheet, notes) if legacy else _xlsx_rows(path, sheet, notes)
            return table_from_rows(rows, path, options, notes, ragged=True)
    except (WekaLRError, MemoryError):
        raise
    except Exception as error:  # the libraries raise all kinds on a damaged file
        raise FormatError(f"is not a readable Excel workbook ({error})", path) from error


def _pick_sheet(sheets: dict[str, Iterable[Any]], wanted: str | None, path: Path) -> str:
    """Return the sheet asked for, or the only one with a table, as against notes or nothing."""
    listed = ", ".join(map(shown, sheets))
    if wanted is not None:
        if wanted not in sheets:
            raise FormatError(f"has no sheet {shown(wanted)}; its sheets are {listed}", path)
        return wanted
    widths = {
        name: max(
            (sum(x not in (None, "") for x in row) for row in islice(rows, _ROWS_SAMPLED)),
            default=0,
        )
        for name, rows in sheets.items()
    }
    tables = [name for name in sheets if widths[name] >= min(2, max(widths.values()))]
    if len(tables) > 1 and any(widths.values()):
        cause = f"has several sheets ({listed}); name one with `sheet=`"
        raise Problem(cause, path, None, [{"sheet": name} for name in tables])
    return tables[0]


def _xlsx_rows(path: Path, sheet: str | None, notes: list[str]) -> Iterator[Row]:
    openpyxl = import_extra("openpyxl", "tables")
    with zipfile.ZipFile(path) as archive:
        if sum(entry.file_size for entry in archive.infolist()) > limits.UNPACKED_BYTES:
            raise FormatError(f"unpacks past the limit of {limits.UNPACKED_BYTES:,} bytes", path)
    content = path.read_bytes()

    def opened(data_only: bool) -> Any:
        book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=data_only)
        for page in book.worksheets:
            page.reset_dimensions()  # the stated size is often wrong
        return closing(book)

    with opened(data_only=False) as book, opened(data_only=True) as computed:
        name = _pick_sheet({page.title: page.values for page in book.worksheets}, sheet, path)
        markup = xlsx_markup.read_markup(content, name)
        merged = _Merged(markup.merged_ranges)
        _note_hidden(markup.n_hidden_rows, markup.n_hidden_columns, notes)
        results = enumerate(computed[name].iter_rows(), 1)
        for line, row in enumerate(book[name].iter_rows(), 1):
            if any(cell.data_type == "f" for cell in row):
                result = next(cells_there for number, cells_there in results if number == line)
                for cell, value in zip(row, result, strict=True):
                    if cell.data_type == "f" and _is_uncomputed(value, markup.needs_calculating):
                        cause = "a formula was never computed; open and save the file in Excel"
                        raise FormatError(cause, path, line)
                row = result
            yield line, merged.spread(line, [_xlsx_text(cell) for cell in row])


def _is_uncomputed(result: Any, needs_calculating: bool) -> bool:
    """Return whether a formula has no result.

    A program that writes formulas stores none, or stores 0 and asks Excel to calculate.
    """
    if result.data_type != "n":
        return False
    return result.value is None or (needs_calculating and result.value == 0)


def _note_hidden(n_rows: int, n_columns: int, notes: list[str]) -> None:
    if n_rows:
        notes.append(f"The sheet has {counted(n_rows, 'hidden row')}, read like any other.")
    if n_columns:
        notes.append(f"The sheet has {counted(n_columns, 'hidden column')}, read like any other.")


class _Merged:
    """Gives each cell of a merged range the value of its first. A merged title stays one cell."""

    def __init__(self, ranges: Iterable[tuple[int, int, int, int]]) -> None:
        """Take ranges, each as its first and last row, from 1, and a slice of columns."""
        self._waiting = sorted(ranges, reverse=True)
        self._open: list[tuple[int, int, int, str]] = []

    def spread(self, line: int, row: list[str]) -> list[str]:
        is_title = not self._open and sum(map(bool, row)) == 1
        while self._waiting and self._waiting[-1][0] <= line:
            _, last, start, stop = self._waiting.pop()
            if not is_title and start < len(row):
                self._open.append((last, start, min(stop, _MAX_COLUMNS), row[start]))
        for _, start, stop, value in self._open:
            row += [""] * (stop - len(row))
            row[start:stop] = [value] * (stop - start)
        self._open = [each for each in self._open if each[0] > line]
        return row


def _xlsx_text(cell: Any) -> str:
    if not isinstance(cell.value, str):
        marked = cell.value is None and hasattr(cell, "style_array") and cell.data_type != "n"
        return cells.GUARD if marked and cell.style_array.quotePrefix else _value_text(cell.value)
    text = _SPELLED.sub(lambda match: chr(int(match[1], 16)), cell.value)
    return cells.guard(text) if cell.style_array.quotePrefix else text


def _value_text(value: Any) -> str:
    if isinstance(value, datetime):
        return cells.cell_text(np.datetime64(value, "ms"))
    return value if isinstance(value, str) else cells.cell_text(value)


def _xls_rows(path: Path, sheet: str | None, notes: list[str]) -> Iterator[Row]:
    xlrd = import_extra("xlrd", "tables")
    book = xlrd.open_workbook(
        file_contents=path.read_bytes(), logfile=io.StringIO(), formatting_info=True
    )
    sheets: dict[str, Iterable[Any]] = {
        p.name: map(p.row_values, range(p.nrows)) for p in book.sheets()
    }
    page = book.sheet_by_name(_pick_sheet(sheets, sheet, path))
    hidden_rows = [at for at, row in page.rowinfo_map.items() if row.hidden and at < page.nrows]
    hidden_columns = [
        at for at, each in page.colinfo_map.items() if each.hidden and at < page.ncols
    ]
    _note_hidden(len(hidden_rows), len(hidden_columns), notes)
    readers = {
        xlrd.XL_CELL_DATE: lambda value: xlrd.xldate_as_datetime(value, book.datemode),
        xlrd.XL_CELL_BOOLEAN: bool,
        xlrd.XL_CELL_ERROR: xlrd.error_text_from_code.get,
    }
    merged = _Merged(
        (top + 1, bottom, left, right) for top, bottom, left, right in page.merged_cells
    )
    for line, row in enumerate(page.get_rows(), 1):
        values = [readers[c.ctype](c.value) if c.ctype in readers else c.value for c in row]
        yield line, merged.spread(line, [_value_text(value) for value in values])


def write_excel(path: Path, content: Content) -> None:
    openpyxl = import_extra("openpyxl", "tables")
    header = list(content.columns)
    grid = [header, *cells.rows_of_values(content)]
    longest = max((len(_spell(v)) for row in grid for v in row if isinstance(v, str)), default=0)
    if len(grid) > _MAX_ROWS or len(header) > _MAX_COLUMNS or longest > _MAX_TEXT:
        raise DataError(
            f"cannot write {path}: a sheet holds at most {_MAX_ROWS:,} rows, {_MAX_COLUMNS:,} "
            f"columns and {_MAX_TEXT:,} characters in a cell"
        )
    with atomic_file(path) as draft:
        draft.write_bytes(_workbook(openpyxl, grid))


def _workbook(openpyxl: Any, grid: list[Any]) -> bytes:
    book = openpyxl.Workbook(write_only=True)
    packed = io.BytesIO()
    page = book.create_sheet("data")
    try:
        for row in grid:
            page.append([_xlsx_cell(openpyxl.cell.WriteOnlyCell(page), value) for value in row])
        book.save(packed)
    except Exception as error:
        # The sheet goes to a temporary file first, through lxml if that is installed.
        if type(error).__name__ != "SerialisationError":
            raise
        with suppress(Exception):
            page.close()
        raise OSError(f"its temporary file failed with {error}") from error
    return packed.getvalue()


def _spell(text: str) -> str:
    return _UNWRITABLE.sub(lambda match: f"_x{ord(match[0]):04X}_", text)


def _xlsx_cell(cell: Any, value: Any) -> Any:
    if isinstance(value, str):
        cell.value = _spell(value)
        cell.data_type = "s"
        if cells.needs_guard(value):
            cell.quotePrefix = True  # Excel's own, invisible, apostrophe
    elif isinstance(value, float) and math.isfinite(value):
        cell.value = repr(value)  # openpyxl would round a float to 16 digits
        cell.data_type = "n"
    elif isinstance(value, np.datetime64) and value >= _FIRST_DATE:
        cell.value = value.item()
    elif isinstance(value, int) and abs(value) < 10**15:
        cell.value = value
    elif value is not None:
        cell.value = cells.cell_text(value)
        cell.data_type = "s"
    return cell
