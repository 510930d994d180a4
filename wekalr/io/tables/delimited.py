"""CSV and TSV."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

from wekalr.errors import FormatError
from wekalr.io import limits
from wekalr.io.content import Content
from wekalr.io.options import ReadOptions
from wekalr.io.raw_table import RawTable
from wekalr.io.tables import cells
from wekalr.io.tables.sheet import Row, table_from_rows
from wekalr.io.text_files import create_text, open_text

_DELIMITERS = "\t;,| "
_SAMPLE_LINES = 200


def read_delimited(path: Path, options: ReadOptions) -> RawTable:
    # The limit is global, and by default too low for a long text cell.
    csv.field_size_limit(max(csv.field_size_limit(), limits.LINE_LENGTH))
    with open_text(path, newline="") as stream:
        sample = list(islice(stream, _SAMPLE_LINES))
        stated = re.fullmatch(r'"?sep=(.)"?\s*', sample[0]) if sample else None
        delimiter = stated[1] if stated else _find_delimiter(sample)
        stream.seek(0)
        rows = islice(_rows(stream, delimiter, path), bool(stated), None)
        return table_from_rows(rows, path)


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


def _find_delimiter(sample: list[str]) -> str:
    """The one that splits the most rows into the same number of cells."""

    def fit(delimiter: str) -> tuple[bool, bool, float]:
        try:
            rows = [row for row in _reader(sample, delimiter) if "".join(row).strip(" \t,;")]
        except csv.Error:
            return False, False, 0.0
        widths = Counter(len(row) for row in rows if len(row) > 1)
        share = max(widths.values(), default=0) / max(len(rows), 1)
        # Quotes that close in the middle of a cell betray a wrong delimiter.
        return _quotes_fit(sample, delimiter), delimiter in "\t;," and share >= 0.5, share

    # A lone ranking column, whose cells may hold ; or |
    if sample and re.fullmatch(r'ranking|"\'?ranking:([^"]|"")*"', sample[0].strip()):
        return ","
    fits = {delimiter: fit(delimiter) for delimiter in _DELIMITERS}
    plausible = [delimiter for delimiter in fits if fits[delimiter][2] >= 0.5]
    best = max(plausible, key=fits.__getitem__, default=",")
    return "," if fits[","][0] > fits[best][0] else best


def _quotes_fit(sample: list[str], delimiter: str) -> bool:
    pieces = "".join(sample).split('"')
    ends = delimiter + "\r\n"
    for at in range(0, len(pieces), 2):  # the text between quoted cells
        between = pieces[at] if delimiter == " " else pieces[at].strip(" ")
        after_quote, before_quote = at > 0, at + 1 < len(pieces)
        if between and (
            (after_quote and between[0] not in ends) or (before_quote and between[-1] not in ends)
        ):
            return False
    return True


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
