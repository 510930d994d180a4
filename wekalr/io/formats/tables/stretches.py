"""Splitting many lines of a CSV file at once, where that gives what splitting each would."""

from collections.abc import Iterable

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from wekalr.io.raw_cells import are_blank

_LINE_ENDS = ("\n", "\r")
_ODD_SIGNS = "\0\x1a\ufeff"  # which may start or end a file


def split_stretch(
    text: str, delimiter: str, width: int, header: list[str]
) -> list[pa.Array] | None:
    """Return the cells of whole lines, by column.

    Return None if some row needs a closer look: one that is uneven or blank, runs over several
    lines, has a space before a cell, or repeats the header.
    """
    if delimiter == " " or not delimiter.isascii() or any(sign in text for sign in _ODD_SIGNS):
        return None
    lines = text if text.endswith(_LINE_ENDS) else text + "\n"
    columns = _split(lines, delimiter, width)
    if columns is None:
        return None
    if '"' in text and _ends_a_line_in_quotes(lines, columns):
        return None
    if " " in text and pc.any(pc.starts_with(pa.chunked_array(columns), " ")).as_py():
        return None
    if _some_row_passes(map(are_blank, columns)):
        return None
    if _some_row_passes(map(pc.equal, columns, header)):
        return None
    return columns


def _split(lines: str, delimiter: str, width: int) -> list[pa.Array] | None:
    # In Arrow's own memory, since its reading thread may be the last to let go of it.
    content = pa.scalar(lines).as_buffer()
    names = list(map(str, range(width)))
    reading = pyarrow.csv.ReadOptions(
        use_threads=False, block_size=content.size, column_names=names
    )
    parsing = pyarrow.csv.ParseOptions(delimiter=delimiter, ignore_empty_lines=False)
    as_text = pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()))
    try:
        table = pyarrow.csv.read_csv(content, reading, parsing, as_text)
    except pa.ArrowInvalid:
        return None
    return [column.combine_chunks() for column in table.columns]


def _ends_a_line_in_quotes(lines: str, columns: list[pa.Array]) -> bool:
    n_lines = len(lines.encode().splitlines())  # a text's splitlines also cuts at other signs
    last_cell: str = columns[-1][-1].as_py()
    return len(columns[0]) != n_lines or last_cell.endswith(_LINE_ENDS)


def _some_row_passes(tests: Iterable[pa.Array]) -> bool:
    """Return whether a row passes the test of every column. The first few mostly settle it."""
    passes_all = pa.scalar(True)
    for passes in tests:
        passes_all = pc.and_(passes_all, passes)
        if not pc.any(passes_all).as_py():
            return False
    return True
