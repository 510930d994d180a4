"""Finding the table in a sheet of text cells: past titles, empty rows and empty columns."""

import math
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path

import numpy as np

from wekalr._utils.types import Array
from wekalr.errors import FormatError, counted, shown
from wekalr.io import headers, limits
from wekalr.io.formats.tables import cells, exports, header_line
from wekalr.io.options import ReadOptions
from wekalr.io.problems import Problem
from wekalr.io.raw_cells import Cells
from wekalr.io.raw_table import Column, RawTable

Row = tuple[int, list[str]]  # a line number and its cells
PlainRows = tuple[Array, Sequence[Cells]]  # line numbers, and cells by column
NextPlainRows = Callable[[list[str], int], PlainRows | None]

_BATCH_CELLS = 1 << 20
_BATCH_ROWS = 256  # with more, the garbage collector keeps looking them over
_SUMMARY = re.compile(r"(grand |sub)?totals?:?|sum|mean|average", re.IGNORECASE)


def table_from_rows(
    numbered: Iterable[Row],
    path: Path,
    options: ReadOptions,
    notes: list[str],
    ragged: bool = False,
    plain_rows: NextPlainRows = lambda header, width: None,
) -> RawTable:
    """Find the table among rows of text.

    `ragged` says that rows may stop at their last filled cell, as in Excel. `plain_rows` is a
    quicker way to the next rows, where there is one.
    """
    table = RawTable(str(path), path.name.split(".")[0] or "data", [], [], notes=notes)
    empty: list[tuple[int, int]] = []
    rest = _filled_rows(numbered, empty, path)
    rows = list(islice(rest, (options.header_line or 0) + header_line.TOP_ROWS))
    if not rows:
        raise FormatError("the file is empty", path)
    if ragged or (len(rows) > 1 and exports.stated_counts(rows[0][1], rows[1][1])):
        rows += rest
    rows = _from_count_line(rows, table, options) or _from_first_row(rows, table, options)
    width = _width(rows, rest, table, ragged)
    top = [row for _, row in rows[:3]]
    heading = exports.heading_of(top, width) if table.has_header else exports.Heading(0, [])
    table.header_line = rows[0][0]
    above = rows[heading.n_rows - 1][0] if heading.n_rows else 0
    table.notes += filter(None, [heading.note])
    table.columns = heading.columns or [Column("") for _ in range(width)]
    table.is_export = heading.is_export
    _fill(table, _batches(table, rows[heading.n_rows :], rest, plain_rows, top[0], ragged), top[0])

    empty_below_header = [(line, n_cells) for line, n_cells in empty if line > above]
    _settle_empty_rows(table, empty_below_header, options, ragged or width == 1)
    for place, column in enumerate(table.columns):
        column.place = place
        column.is_empty = not column.header and column.values.is_blank()
    return table


def _width(rows: list[Row], rest: Iterable[Row], table: RawTable, ragged: bool) -> int:
    """Return the number of columns. Where that needs all the rows, add the `rest` to `rows`."""
    if ragged:
        return max(_extent(row) for _, row in rows)
    if not table.has_header and len({len(row) for _, row in rows}) > 1:
        rows += rest  # a longer ballot may come at any time
        return _width_of_uneven_rows(rows, table)
    return _stated_width(rows)


def _settle_empty_rows(
    table: RawTable, empty: list[tuple[int, int]], options: ReadOptions, may_have_no_cells: bool
) -> None:
    """Keep the empty rows among the others if the options ask for that, and note what was done."""
    # A line with no cells is only spacing, unless a row of the table can look like that.
    gaps = [line for line, n_cells in empty if n_cells > 1 or may_have_no_cells]
    last = table.lines[-1] if len(table.lines) and options.keeps_empty_rows else 0
    first = (table.header_line or 0) if may_have_no_cells and not table.has_header else 0
    kept = [line for line in gaps if first < line < last]
    if kept:
        limits.check_cells((len(table.lines) + len(kept)) * len(table.columns), table.path)
        lines = np.concatenate([table.lines, kept])
        order = np.argsort(lines)
        table.keep_rows(np.where(order < len(table.lines), order, -1), lines[order])
        table.notes.append(f"{counted(len(kept), 'empty row')} kept, with every value missing.")
    if len(gaps) > len(kept):
        table.notes.append(f"{counted(len(gaps) - len(kept), 'empty row')} left out.")


def _filled_rows(
    numbered: Iterable[Row], empty: list[tuple[int, int]], path: Path
) -> Iterator[Row]:
    """Yield the rows that hold something. Of each other one, `empty` gets its line and length."""
    has_begun = False
    for line, row in numbered:
        if len(row) > limits.COLUMNS:
            limits.check_columns(len(row), path, line)
        if (row and row[0].isalnum()) or "".join(row).strip().strip("\x1a"):
            has_begun = True
            yield line, row
        elif len(row) > 1 or has_begun:
            empty.append((line, len(row)))


def _batches(
    table: RawTable,
    read: list[Row],
    rest: Iterator[Row],
    plain_rows: NextPlainRows,
    first: list[str],
    ragged: bool,
) -> Iterator[PlainRows]:
    """Yield the rows that have been read, and then the rest."""
    width = len(table.columns)
    size = min(_BATCH_CELLS // width, _BATCH_ROWS)
    for start in range(0, len(read), size):
        yield _by_column(table, read[start : start + size], first, ragged)
    while True:
        if (plain := plain_rows(first, width)) is not None:
            yield plain
        elif batch := list(islice(rest, size)):
            yield _by_column(table, batch, first, ragged)
        else:
            return


def _by_column(table: RawTable, batch: list[Row], first: list[str], ragged: bool) -> PlainRows:
    """Empty cells past the width are harmless. Rows that stop early are noted, and filled up."""
    width = len(table.columns)
    numbers, grid = zip(*batch, strict=True)
    if first in grid and table.has_header and not all(map(cells.is_number, first)):
        cause = "the header is repeated; remove this row"
        raise FormatError(cause, table.path, numbers[grid.index(first)])
    if set(map(len, grid)) != {width}:
        if not ragged:
            _check_widths(table, batch)
        grid = tuple((row + [""] * width)[:width] for row in grid)
    return np.array(numbers), list(zip(*grid, strict=True))


def _fill(table: RawTable, batches: Iterator[PlainRows], first: list[str]) -> None:
    """Add the rows to the table's columns."""
    lines = [np.zeros(0, np.int32)]
    n_rows = 0
    for numbers, by_column in batches:
        lines.append(numbers)
        n_rows += len(numbers)
        limits.check_cells(n_rows * len(table.columns), table.path)
        for column, column_cells in zip(table.columns, by_column, strict=True):
            column.values.extend(column_cells)
    table.lines = np.concatenate(lines, dtype=np.int32)
    if table.has_header and n_rows > 1 and not headers.has_as_is(first):
        _refuse_summary_row(table)


def _refuse_summary_row(table: RawTable) -> None:
    title = table.columns[0].values.last
    if not _SUMMARY.fullmatch(title.strip()):
        return
    if not table.columns[-1].values.last.strip() or any(map(_ends_in_its_sum, table.columns)):
        raise table.error(f"this row, {shown(title)}, is a summary and not data; remove it", -1)


def _ends_in_its_sum(column: Column) -> bool:
    *above, last = column.values.coded().at(slice(None))
    terms = [cells.number_in(cell) for cell in above if cells.is_number(cell)]
    if len(terms) < 2 or not cells.is_number(last):
        return False
    return any(terms) and math.isclose(sum(terms), cells.number_in(last), rel_tol=1e-4)


def _check_widths(table: RawTable, rows: list[Row]) -> None:
    width = len(table.columns)
    for line, row in rows:
        if _extent(row) > width:
            raise _uneven(table, (line, row), table.header_line, width)
        if len(row) < (table.shortest_row or width):
            table.shortest_row = len(row)
            table.uneven_rows = table.uneven_rows or _uneven(
                table, (line, row), table.header_line, width
            )


def _width_of_uneven_rows(rows: list[Row], table: RawTable) -> int:
    """Return the widest row's width. The error to keep is about a row that is unlike most."""
    usual = Counter(len(row) for _, row in rows).most_common(1)[0][0]
    usual_line = next(line for line, row in rows if len(row) == usual)
    odd = next((each for each in rows if not _extent(each[1]) <= usual <= len(each[1])), None)
    if odd is not None:
        table.uneven_rows = _uneven(table, odd, usual_line, usual)
    return max(_extent(row) for _, row in rows)


def _uneven(table: RawTable, odd: Row, usual_line: int | None, width: int) -> Problem:
    line, row = odd
    cause = f"the row has {len(row)} values, but line {usual_line} has {width}"
    return Problem(cause, table.path, line)


def _from_count_line(rows: list[Row], table: RawTable, options: ReadOptions) -> list[Row] | None:
    """Return the rows under scikit-lr's line of counts, if there is one."""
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
    table.has_header = False
    table.label_count = n_labels
    table.notes.append(f"Line {rows[0][0]} is read as the numbers of rows, features and labels.")
    return rows[1:]


def _from_first_row(rows: list[Row], table: RawTable, options: ReadOptions) -> list[Row]:
    """Return the rows from the header on, or from the first row of data if there is no header."""
    if options.header == "none":
        table.has_header = False
        return rows
    if (line := options.header_line) is not None:
        rows = [row for row in rows if row[0] >= line]
        if not rows or rows[0][0] != line:
            raise FormatError(
                "`header=` names this line, but no row with values starts on it", table.path, line
            )
        return rows
    top = [row for _, row in rows[: header_line.TOP_ROWS]]
    if exports.has_several_headers(top):
        return rows
    titles = header_line.count_title_rows(top, options)
    line = rows[titles][0]
    below = top[titles + 1 : titles + header_line.ROWS_SAMPLED]
    has_header = exports.has_several_headers(top[titles:]) or header_line.is_header(
        top[titles], below, options
    )
    if has_header is None:
        cause = f"this may be a header or a row of data; say `header={line}` or `header='none'`"
        raise Problem(cause, table.path, line, [{"header": line}, {"header": "none"}])
    table.has_header = has_header
    table.titles = " ".join(chain(*top[:titles]))
    above = f"; {counted(titles, 'title row')} left out" if titles else ""
    if not has_header:
        table.notes.append(f"No line is taken as a header{above} (`header=`).")
    elif titles:
        table.notes.append(f"The header is taken to be line {line}{above} (`header=`).")
    return rows[titles:]


def _extent(row: list[str]) -> int:
    end = len(row)
    while not row[end - 1].strip():
        end -= 1
    return end


def _stated_width(rows: list[Row]) -> int:
    usual = Counter(len(row) for _, row in rows).most_common(1)[0][0]
    return max(_extent(rows[0][1]), min(usual, len(rows[0][1])))
