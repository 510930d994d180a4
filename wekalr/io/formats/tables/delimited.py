"""CSV and TSV."""

import csv
import io
import re
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Any, TextIO

import numpy as np

from wekalr.errors import FormatError
from wekalr.io import headers, limits
from wekalr.io.content import Content
from wekalr.io.formats.tables import cells
from wekalr.io.formats.tables.sheet import PlainRows, Row, table_from_rows
from wekalr.io.formats.tables.stretches import split_stretch
from wekalr.io.options import ReadOptions
from wekalr.io.ranking_text import is_chain
from wekalr.io.raw_table import RawTable
from wekalr.io.text_files import check_cells, create_text, open_text

_DELIMITERS = {"\t": "tabs", ";": "semicolons", ",": "commas", "|": "|", " ": "spaces"}
_SAMPLE_LINES = 200
_CELLS_WRITTEN_AT_ONCE = 1 << 19
_LEAST_ROWS_WRITTEN_AT_ONCE = 1_000
_CHARACTERS_READ_AT_ONCE = 1 << 19
_CHARACTERS_READ_FOR_A_COLUMN = 1 << 10  # each stretch costs some time for each column
_SAMPLE_CHARACTERS = 1 << 15
STATED_DELIMITER = re.compile(r'"?sep=(.)"?\s*')
_PADDING = re.compile(r" ((?=[\t,|])|(?<=[\t,|] ))")  # a space before or after a delimiter
_LONE_RANKING = re.compile(r"""ranking|"'?ranking:([^"]|"")*\"""")


def read_delimited(path: Path, options: ReadOptions, usual: str = ",") -> RawTable:
    """Read a table of text. `usual` is the delimiter that the file's ending stands for."""
    # The limit is global, and by default too low for a long text cell.
    csv.field_size_limit(max(csv.field_size_limit(), limits.LINE_LENGTH))
    notes: list[str] = []
    with open_text(path, "", options.encoding, notes) as stream:
        sample = list(islice(stream, (options.header_line or 1) - 1 + _SAMPLE_LINES))
        stated = STATED_DELIMITER.fullmatch(sample[0]) if sample else None
        lines = [line for line in sample[(options.header_line or 1) - 1 :] if line.strip()]
        delimiter = options.cell_delimiter or (stated[1] if stated else None)
        if delimiter is None:
            delimiter = _find_delimiter(lines, options, usual) or usual
            if delimiter != usual:
                notes.append(f"Cells are split at {_DELIMITERS[delimiter]} (`delimiter=`).")
        stream.seek(0)
        check_cells(stream, _usual_width(lines, delimiter)[0], path)
        source = _Lines(stream, delimiter)
        rows = islice(_rows(source, delimiter, path), bool(stated), None)
        table = table_from_rows(rows, path, options, notes, plain_rows=source.plain_rows)
    table.delimiter = delimiter
    return table


def _reader(lines: Iterable[str], delimiter: str) -> Any:
    if delimiter == " ":
        lines = (line.strip(" ") for line in lines)
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True)


class _Lines:
    """A file's lines. Between two rows, a stretch of plain ones can be split all at once."""

    def __init__(self, stream: TextIO, delimiter: str) -> None:
        self._stream = stream
        self._delimiter = delimiter
        self._waiting: deque[str] = deque()  # read, and found not to be plain
        self.count = 0
        self.has_ended = False

    def __iter__(self) -> Iterator[str]:
        while line := (self._waiting.popleft() if self._waiting else self._stream.readline()):
            self.count += 1
            yield line
        self.has_ended = True

    def plain_rows(self, header: list[str], width: int) -> PlainRows | None:
        """Return the next rows, unless one of them must be read by itself."""
        if self._waiting:
            return None
        n_characters = max(_CHARACTERS_READ_AT_ONCE, _CHARACTERS_READ_FOR_A_COLUMN * width)
        text = self._stream.read(n_characters) + self._stream.readline()
        columns = split_stretch(text, self._delimiter, width, header) if text else None
        if columns is None:
            self._waiting.extend(io.StringIO(text, newline=""))
            return None
        first_line = self.count + 1
        self.count += len(columns[0])
        return np.arange(first_line, self.count + 1), columns


def _rows(lines: _Lines, delimiter: str, path: Path) -> Iterator[Row]:
    line = 1
    try:
        for row in _reader(lines, delimiter):
            if lines.has_ended:  # the reader looks past the last line only inside quotes
                raise FormatError("a quote is opened and not closed", path, line)
            yield line, row
            line = lines.count + 1
    except (csv.Error, TypeError) as error:
        raise FormatError(f"is not a table of text ({error})", path, line) from error


def _usual_width(lines: list[str], delimiter: str) -> tuple[int, int]:
    """Return the commonest number of cells that a delimiter makes, if above 1, and in how many
    rows.
    """
    widths = Counter[int]()
    with suppress(csv.Error):
        widths.update(len(row) for row in _reader(lines, delimiter) if len(row) > 1)
    return widths.most_common(1)[0] if widths else (1, 0)


def _find_delimiter(lines: list[str], options: ReadOptions, usual: str) -> str | None:
    """Return the delimiter, or None for one column.

    CleverCSV chooses among those that split the most lines alike.
    """
    first = lines[0].strip() if lines else ""
    if not first or _LONE_RANKING.fullmatch(first) or first in options.column_names([first]):
        return None
    without_quotes = re.sub('"[^"]*"', "q", "".join(lines))
    unquoted = re.findall(r"[^\r\n]+", without_quotes)  # splitlines would also cut at other signs
    unquoted = [_PADDING.sub("", line) for line in unquoted]
    even = {each: _usual_width(unquoted, each)[1] for each in _DELIMITERS}
    # These two also stand inside the values of a lone column, as in a>b|a>c and New York.
    even["|"] *= not all(map(is_chain, unquoted[-1].split("|")))
    even[" "] *= _has_cells_between_spaces(lines, options)
    candidates = [each for each in even if even[each] == max(even.values()) > 0]
    if len(candidates) < 2:
        return next(iter(candidates), None)
    is_ours = any(map(_is_our_header, first.split(usual)))
    if usual in candidates and (is_ours or len(lines) == 1):
        return usual
    from clevercsv import Sniffer

    text = "".join(lines)[:_SAMPLE_CHARACTERS].replace("\0", "")
    dialect = Sniffer().sniff(text, delimiters=candidates)
    return (dialect.delimiter or None) if dialect else None


def _is_our_header(cell: str) -> bool:
    return headers.is_reserved(cell.lstrip("\"'"))


def _has_cells_between_spaces(lines: list[str], options: ReadOptions) -> bool:
    first = lines[0].split()
    last = lines[-1].split()
    if options.notation == "spaces" or len(first) < 2 or len(last) < 2 or ">" in last:
        return False
    is_stated = '"' in lines[0] or options.label_count or len(options.label_names([])) > 1
    return bool(
        is_stated or any(map(cells.is_number, last)) or any(map(headers.is_reserved, first))
    )


def write_delimited(path: Path, content: Content, delimiter: str) -> None:
    with create_text(path) as stream:
        stream.writelines(text_of(content, delimiter))


def write_rows(path: Path, header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    quoted = _quoting(header)
    with create_text(path) as stream:
        for values in chain([header], rows):
            stream.write(",".join(quoted(cells.cell_text(value)) for value in values) + "\n")


def text_of(content: Content, delimiter: str) -> Iterator[str]:
    """Yield a table's text, some thousands of lines at a time."""
    header = list(content.columns)
    quoted = _quoting(header)
    yield delimiter.join(quoted(cells.cell_text(name)) for name in header) + "\n"
    n_rows = max(map(len, content.columns.values()), default=0)
    step = max(_LEAST_ROWS_WRITTEN_AT_ONCE, _CELLS_WRITTEN_AT_ONCE // max(len(header), 1))
    for start in range(0, n_rows, step):
        columns = cells.columns_of_texts(content.some_rows(slice(start, start + step)), quoted)
        yield "\n".join(map(delimiter.join, zip(*columns, strict=True))) + "\n"


def _quoting(header: Sequence[str]) -> Callable[[str], str]:
    # In a lone column, a reader has only the values to find a delimiter in.
    signs = _NEEDS_QUOTES if len(header) != 1 or headers.is_ranking(header[0]) else _ANY_DELIMITER
    return partial(_quoted, signs=signs)


_NEEDS_QUOTES = re.compile(r'[",;\t\r\n]')
_ANY_DELIMITER = re.compile(r'[",;\t\r\n| ]')


def _quoted(text: str, signs: re.Pattern[str]) -> str:
    # Unlike csv.writer, quote every delimiter: a spreadsheet that splits on another one must not
    # find a formula behind it.
    return '"' + text.replace('"', '""') + '"' if signs.search(text) else text
