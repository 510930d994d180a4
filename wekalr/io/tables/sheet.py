"""Finding the table in a sheet of text cells: past titles, empty rows and empty columns."""

import re
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from wekalr.data.dataset import default_features
from wekalr.errors import FormatError, shown
from wekalr.io import headers, limits
from wekalr.io.raw_table import Column, RawTable
from wekalr.io.tables import cells

Row = tuple[int, list[str]]  # a line number and its cells

_MAX_TITLE_ROWS = 20
_FRACTION = re.compile(r"[+-]?[0-9]*[.,][0-9]+")
_SUMMARY = re.compile(r"(grand |sub)?totals?:?|sum|mean|average", re.IGNORECASE)


def table_from_rows(numbered: Iterable[Row], path: Path, ragged: bool = False) -> RawTable:
    """`ragged` says that rows may stop at their last filled cell, as in Excel."""
    rows = _filled_rows(numbered, path)
    rows = rows[_count_title_rows(rows) :]
    width = max(_extent(row) for _, row in rows) if ragged else _checked_width(rows, path)
    _check_cells(len(rows) * width, path)
    grid = [(row + [""] * (width - len(row)))[:width] for _, row in rows]
    lines = [line for line, _ in rows]
    has_header = _is_header(grid[0], grid[1:200])
    if has_header:
        _refuse_stray_rows(grid, lines, path)
    columns = [list(found) for found in zip(*grid, strict=True) if "".join(found).strip()]
    names = default_features(len(columns))
    if has_header:
        names = [cells.literal(column.pop(0)) for column in columns]
    table = RawTable(str(path), path.name.split(".")[0] or "data", [], lines[has_header:])
    table.has_header, table.header_line = has_header, lines[0]
    for name, column in zip(names, columns, strict=True):
        table.columns.append(Column(name, pd.Series(column, dtype=object), is_raw=True))
    return table


def _filled_rows(numbered: Iterable[Row], path: Path) -> list[Row]:
    rows, n_cells = [], 0
    for line, row in numbered:
        n_cells += len(row)
        _check_cells(n_cells, path)
        if len(row) > limits.COLUMNS:
            raise FormatError(f"more columns than the limit of {limits.COLUMNS:,}", path, line)
        if "".join(row).strip().strip("\x1a"):
            rows.append((line, row))
    if not rows:
        raise FormatError("the file is empty", path)
    return rows


def _check_cells(count: int, path: Path) -> None:
    if count > limits.CELLS:
        raise FormatError(f"the rows are past the limit of {limits.CELLS:,} cells", path)


def _extent(row: list[str]) -> int:
    end = len(row)
    while not row[end - 1].strip():
        end -= 1
    return end


def _count_title_rows(rows: list[Row]) -> int:
    """Titles are the short rows of text above the header, or lone cells of text above the data."""
    top = [row for _, row in rows[: _MAX_TITLE_ROWS + 200]]
    filled = [[cell for cell in row if cell.strip()] for row in top]
    widest = max(map(len, filled))
    lone_cells = 0
    for count, row in enumerate(filled[:_MAX_TITLE_ROWS]):
        is_comment = row[0].startswith("#") and len(top[count]) != len(top[-1])
        if len(row) > max(1, widest // 2) and not is_comment:
            return count if _is_header(top[count], top[count + 1 :]) else lone_cells
        if cells.is_number(row[0]) or count + 1 == len(top):
            break
        lone_cells += lone_cells == count and (len(row) == 1 or is_comment)
    return lone_cells if widest > 1 else 0


def _checked_width(rows: list[Row], path: Path) -> int:
    """The first row sets the width. Empty cells past it are harmless; missing ones are not."""
    usual = Counter(len(row) for _, row in rows).most_common(1)[0][0]
    first = rows[0][1]
    width = max(_extent(first), min(usual, len(first)))
    for line, row in rows:
        if len(row) < width or (len(row) > width and _extent(row) > width):
            cause = f"the row has {len(row)} values, but line {rows[0][0]} has {width}"
            raise FormatError(cause, path, line)
    return width


def _is_header(first: list[str], below: list[list[str]]) -> bool:
    names = [cell.strip() for cell in first]
    if any(headers.is_reserved(cells.literal(cell)) for cell in first):
        return True
    if len(names) > 3 and names == [str(at) for at in range(len(names))]:  # pandas' default
        return True
    columns = [
        [row[at].strip() for row in below if at < len(row) and not cells.is_blank(row[at])]
        for at in range(len(names))
    ]
    named = [pair for pair in zip(names, columns, strict=True) if not cells.is_blank(pair[0])]
    over_numbers = [
        not cells.is_number(name)
        for name, column in named
        if column and 2 * sum(map(cells.is_number, column)) > len(column)
    ]
    if any(">" in name and all(">" in cell for cell in column) for name, column in named if column):
        return False
    if over_numbers:  # a fraction beside text is a row of data with a typing error
        return any(over_numbers) and not any(map(_FRACTION.fullmatch, names))
    values = {cell for column in columns for cell in column}
    return not any(name in values or cells.is_number(name) for name, _ in named)


def _refuse_stray_rows(grid: list[list[str]], lines: list[int], path: Path) -> None:
    if grid[0] in grid[1:] and not all(map(cells.is_number, grid[0])):
        raise FormatError(
            "the header is repeated; remove this row", path, lines[grid.index(grid[0], 1)]
        )
    last = grid[-1]
    if len(grid) > 2 and _SUMMARY.fullmatch(last[0].strip()) and not last[-1].strip():
        cause = f"this row, {shown(last[0])}, is a summary and not data; remove it"
        raise FormatError(cause, path, lines[-1])
