"""CSV and TSV."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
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
    others = set(re.sub('"[^"]*"', "", "".join(lines)).partition("\n")[0]) & set("\t;,") - {usual}
    widths = {len(row) for row in _cells(lines, usual)[: _SAMPLE_LINES // 2]}
    if not others and len(widths) == 1 and widths != {1}:
        return usual  # the file is what its name says
    from clevercsv import Sniffer

    text = "".join(lines).replace("\x00", "")[:_SAMPLE_CHARACTERS]
    dialect = Sniffer().sniff(text[: text.rfind("\n") + 1] or text, delimiters=list(_DELIMITERS))
    found = dialect.delimiter if dialect is not None and dialect.delimiter else usual
    splits_values = found in " |" and (
        (found == " " and options.notation == "spaces") or _is_one_column(_cells(lines, found))
    )
    return usual if splits_values else found


def _cells(lines: list[str], delimiter: str) -> list[list[str]]:
    try:
        return list(_reader(lines, delimiter))
    except csv.Error:
        return []


def _is_one_column(rows: list[list[str]]) -> bool:
    """Whether spaces or bars seem to be inside values, as in New York or a>b|a>c."""
    last = [cell for cell in rows[-1] if cell] if rows else []
    values = [cells.is_number(cell) or is_chain(cell) for cell in last]
    if all(map(is_chain, last)) or not any(values):
        # Cells of text alone are a table only under a header that states a role.
        return not (rows and len(rows[0]) > 1 and any(map(headers.is_reserved, rows[0])))
    first_whole = next(row for row in rows if len(row) == len(rows[-1]))
    is_header = not any(cells.is_number(cell) or is_chain(cell) for cell in first_whole)
    return not (first_whole is rows[0] or is_header or all(values))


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
