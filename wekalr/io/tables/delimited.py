"""CSV and TSV."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, dropwhile, islice
from pathlib import Path
from typing import Any

from wekalr.errors import FormatError
from wekalr.io import headers, limits
from wekalr.io.content import Content
from wekalr.io.options import ReadOptions
from wekalr.io.ranking_text import is_chain
from wekalr.io.raw_table import RawTable
from wekalr.io.tables import cells
from wekalr.io.tables.sheet import Row, table_from_rows
from wekalr.io.text_files import create_text, open_text

_DELIMITERS = {"\t": "tabs", ";": "semicolons", ",": "commas", "|": "|", " ": "spaces"}
_SAMPLE_LINES, _SAMPLE_CHARACTERS = 200, 1 << 15
_LONE_RANKING = re.compile(r"""ranking|"'?ranking:([^"]|"")*\"""")


def read_delimited(path: Path, options: ReadOptions, usual: str = ",") -> RawTable:
    """`usual` is the delimiter that the file's ending stands for."""
    # The limit is global, and by default too low for a long text cell.
    csv.field_size_limit(max(csv.field_size_limit(), limits.LINE_LENGTH))
    notes: list[str] = []
    with open_text(path, "", options.encoding, notes) as stream:
        sample = list(islice(stream, (options.header_line or 1) - 1 + _SAMPLE_LINES))
        stated = re.fullmatch(r'"?sep=(.)"?\s*', sample[0]) if sample else None
        delimiter = options.separator or (stated[1] if stated else None)
        if delimiter is None:
            delimiter = _find_delimiter(sample[(options.header_line or 1) - 1 :], usual, options)
            if delimiter != usual:
                notes.append(f"Cells are split at {_DELIMITERS[delimiter]} (--delimiter).")
        stream.seek(0)
        rows = islice(_rows(stream, delimiter, path), bool(stated), None)
        return table_from_rows(rows, path, options, notes)


def _reader(lines: Iterable[str], delimiter: str) -> Any:
    if delimiter == " ":
        lines = (line.strip(" ") for line in lines)
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True)


def _rows(lines: Iterable[str], delimiter: str, path: Path) -> Iterator[Row]:
    ended = False

    def watched() -> Iterator[str]:
        nonlocal ended
        yield from lines
        ended = True

    line = 1
    try:
        reader = _reader(watched(), delimiter)
        for row in reader:
            if ended:  # the reader looks past the last line only inside quotes
                raise FormatError("a quote is opened and not closed", path, line)
            yield line, row
            line = reader.line_num + 1
    except (csv.Error, TypeError) as error:
        raise FormatError(f"is not a table of text ({error})", path, line) from error


def _find_delimiter(sample: list[str], usual: str, options: ReadOptions) -> str:
    """A table of one column gets the usual one."""
    lines = [line for line in sample if line.strip()]
    first = lines[0].strip() if lines else ""
    if not first or _LONE_RANKING.fullmatch(first) or first in options.column_names([first]):
        return usual
    # The Sniffer would split rankings like a;b;c; at their semicolons.
    evident = (each for each in ("\t", usual, " ", ";") if _is_evident(each, lines))
    candidates = chain(evident, map(_sniff, [lines]))
    return next((each for each in candidates if _makes_columns(each, lines, options)), usual)


def _sniff(lines: list[str]) -> str:
    from clevercsv import Sniffer

    text = "".join(lines).replace("\x00", "")[:_SAMPLE_CHARACTERS]
    dialect = Sniffer().sniff(text[: text.rfind("\n") + 1] or text, delimiters=list(_DELIMITERS))
    return str(dialect.delimiter or "") if dialect is not None else ""


def _makes_columns(delimiter: str, lines: list[str], options: ReadOptions) -> bool:
    """The check of sense: | and spaces also stand inside the values of a single column."""
    if delimiter == "|":
        rows = _cells(lines, delimiter)
        return not (rows and all(map(is_chain, rows[-1])))  # as in a>b|a>c
    if delimiter == " ":
        has_columns = '"' in lines[0] or options.label_count or len(options.label_names([])) > 1
        return options.notation != "spaces" and bool(has_columns or _is_table(_cells(lines, " ")))
    return bool(delimiter)


def _is_evident(delimiter: str, lines: list[str]) -> bool:
    """Whether it splits the rows under any titles alike, and the first holds no rival."""
    rows = list(dropwhile(lambda row: len(row) < 2, _cells(lines, delimiter)))[: _SAMPLE_LINES // 2]
    if 2 * len(rows) < min(len(lines), _SAMPLE_LINES // 2) or len(set(map(len, rows))) != 1:
        return False
    unquoted = re.sub('"[^"]*"', "", "".join(lines)).splitlines()
    first = next((line for line in unquoted if delimiter in line), None)
    rivals = set() if delimiter == "\t" else set(_DELIMITERS) - {delimiter, " "}
    return first is not None and not rivals & set(first)


def _cells(lines: list[str], delimiter: str) -> list[list[str]]:
    try:
        return list(_reader(lines, delimiter))
    except csv.Error:
        return []


def _is_table(rows: list[list[str]]) -> bool:
    """Whether spaces stand between cells, and not inside one column's values, as in New York."""
    arrows = {tuple(i for i, cell in enumerate(row) if ">" in cell) for row in rows} - {()}
    if not rows or len(rows[-1]) < 2 or ">" in rows[-1] or len(arrows) > 1:
        return False
    values = [_is_value(cell) for cell in rows[-1] if cell]
    if not any(values):  # text alone needs a header that states a role
        return len(rows[0]) > 1 and any(map(headers.is_reserved, rows[0]))
    first_whole = next(row for row in rows if len(row) == len(rows[-1]))
    is_header = not any(map(_is_value, first_whole))
    return first_whole is rows[0] or is_header or all(values)


def _is_value(cell: str) -> bool:
    return cells.is_number(cell) or is_chain(cell) or cell.endswith(";")


def write_delimited(path: Path, content: Content, delimiter: str) -> None:
    write_rows(path, list(content.columns), cells.rows_of_values(content), delimiter)


def write_rows(
    path: Path, header: Sequence[str], rows: Iterable[Sequence[Any]], delimiter: str
) -> None:
    def line(values: Sequence[Any]) -> str:
        return delimiter.join([_quoted(cells.cell_text(value)) for value in values]) + "\n"

    with create_text(path) as stream:
        stream.write(line(header))
        stream.writelines(map(line, rows))


_NEEDS_QUOTES = re.compile(r'[",;\t\r\n]')


def _quoted(text: str) -> str:
    # Unlike csv.writer, quote every delimiter: a spreadsheet that splits on another one must not
    # find a formula behind it.
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text
