"""Finding the table in a sheet of text cells: past titles, empty rows and empty columns."""

import re
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from wekalr.errors import FormatError, counted, shown
from wekalr.io import limits
from wekalr.io.options import ReadOptions
from wekalr.io.raw_table import Column, RawTable
from wekalr.io.tables import cells, exports, header_line

Row = tuple[int, list[str]]  # a line number and its cells

_SUMMARY = re.compile(r"(grand |sub)?totals?:?|sum|mean|average", re.IGNORECASE)


def table_from_rows(
    numbered: Iterable[Row],
    path: Path,
    options: ReadOptions,
    notes: list[str],
    ragged: bool = False,
) -> RawTable:
    """`ragged` says that rows may stop at their last filled cell, as in Excel."""
    table = RawTable(str(path), path.name.split(".")[0] or "data", [], [], notes=notes)
    rows, empty = _filled_rows(numbered, path)
    rows = _from_count_line(rows, table, options) or _from_first_row(rows, table, options)
    width = max(_extent(row) for _, row in rows) if ragged else _checked_width(rows, path)
    _check_cells(len(rows) * width, path)
    top = [row for _, row in rows[: header_line.ROWS_SAMPLED]]
    heading = exports.heading_of(top, width) if table.has_header else exports.Heading(0, [])
    table.header_line, above = rows[0][0], rows[heading.n_rows - 1][0] if heading.n_rows else 0
    table.notes += filter(None, [heading.note])
    if table.has_header:
        _refuse_stray_rows(rows, width, path)

    # A line with no cells is only spacing, unless the table has one column.
    gaps = [
        line for line, n_cells in empty if line > above and (n_cells > 1 or ragged or width == 1)
    ]
    kept = [line for line in gaps if line < rows[-1][0]] if options.keeps_empty_rows else []
    if not table.has_header and (ragged or width == 1):
        kept = [line for line in kept if line > rows[0][0]]
    rows = rows[heading.n_rows :]
    if kept:
        rows = sorted([*rows, *((line, []) for line in kept)], key=lambda row: row[0])
        _check_cells(len(rows) * width, path)
        table.notes.append(f"{counted(len(kept), 'empty row')} kept, with every value missing.")
    if len(gaps) > len(kept):
        table.notes.append(f"{counted(len(gaps) - len(kept), 'empty row')} left out.")

    table.lines = [line for line, _ in rows]
    grid = [row if len(row) == width else (row + [""] * width)[:width] for _, row in rows]
    values = list(zip(*grid, strict=True)) or [()] * width
    columns = heading.columns or [Column("", pd.Series(dtype=object), is_raw=True) for _ in values]
    for place, (column, found) in enumerate(zip(columns, values, strict=True)):
        column.values, column.place = pd.Series(list(found), dtype=object), place
        column.is_empty = not column.header and not any(map(str.strip, found))
    table.columns = columns
    return table


def _filled_rows(numbered: Iterable[Row], path: Path) -> tuple[list[Row], list[tuple[int, int]]]:
    """The rows that hold something; and of each other one, its line and its number of cells."""
    rows, empty, n_cells = [], [], 0
    for line, row in numbered:
        n_cells += len(row)
        _check_cells(n_cells, path)
        if len(row) > limits.COLUMNS:
            raise FormatError(f"more columns than the limit of {limits.COLUMNS:,}", path, line)
        if "".join(row).strip().strip("\x1a"):
            rows.append((line, row))
        elif len(row) > 1 or rows:
            empty.append((line, len(row)))
    if not rows:
        raise FormatError("the file is empty", path)
    return rows, empty


def _from_count_line(rows: list[Row], table: RawTable, options: ReadOptions) -> list[Row] | None:
    """The rows under scikit-lr's line of counts, if there is one."""
    if (
        len(rows) < 2
        or options.header_line
        or not (counts := exports.stated_counts(rows[0][1], rows[1][1]))
    ):
        return None
    n_rows, n_features, n_labels = counts
    if n_rows != len(rows) - 1:
        if n_features + n_labels == 3:
            return None
        raise FormatError(
            f"states {n_rows} rows, but {len(rows) - 1} follow", table.path, rows[0][0]
        )
    table.has_header, table.label_count = False, n_labels
    table.notes.append(f"Line {rows[0][0]} is read as the numbers of rows, features and labels.")
    return rows[1:]


def _from_first_row(rows: list[Row], table: RawTable, options: ReadOptions) -> list[Row]:
    """The rows from the header on, or from the first row of data if there is no header."""
    if options.header == "none":
        table.has_header = False
        return rows
    if (line := options.header_line) is not None:
        rows = [row for row in rows if row[0] >= line]
        if not rows or rows[0][0] != line:
            raise FormatError(
                "--header names this line, but no row with values starts on it", table.path, line
            )
        return rows
    top = [row for _, row in rows[: header_line.MAX_TITLE_ROWS + header_line.ROWS_SAMPLED]]
    if exports.is_export(top):
        return rows
    titles = header_line.count_title_rows(top, options)
    line, below = rows[titles][0], top[titles + 1 : titles + header_line.ROWS_SAMPLED]
    found = exports.is_export(top[titles:]) or header_line.is_header(top[titles], below, options)
    if found is None:
        cause = f"this may be a header or a row of data; say --header {line} or --header none"
        raise FormatError(cause, table.path, line)
    table.has_header = found
    above = f"; {counted(titles, 'title row')} left out" if titles else ""
    if not found:
        table.notes.append(f"No line is taken as a header{above} (--header).")
    elif titles:
        table.notes.append(f"The header is taken to be line {line}{above} (--header).")
    return rows[titles:]


def _check_cells(count: int, path: Path) -> None:
    if count > limits.CELLS:
        raise FormatError(f"the rows are past the limit of {limits.CELLS:,} cells", path)


def _extent(row: list[str]) -> int:
    end = len(row)
    while not row[end - 1].strip():
        end -= 1
    return end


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


def _refuse_stray_rows(rows: list[Row], width: int, path: Path) -> None:
    header, last = rows[0][1], (rows[-1][1] + [""] * width)[:width]
    repeat = next((line for line, row in rows[1:] if row == header), None)
    if repeat is not None and not all(map(cells.is_number, header)):
        raise FormatError("the header is repeated; remove this row", path, repeat)
    if len(rows) > 2 and _SUMMARY.fullmatch(last[0].strip()) and not last[-1].strip():
        cause = f"this row, {shown(last[0])}, is a summary and not data; remove it"
        raise FormatError(cause, path, rows[-1][0])
