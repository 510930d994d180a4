"""Reading ARFF and XARFF, and the formats that can be put in their terms."""

from collections.abc import Iterable
from itertools import chain, islice
from pathlib import Path
from typing import TextIO

from wekalr.io import limits
from wekalr.io.formats.arff.header import Header, read_header
from wekalr.io.formats.arff.meka import take_meka_labels
from wekalr.io.formats.arff.rows import Rows
from wekalr.io.formats.arff.sparse_rows import SparseRows, stays_sparse
from wekalr.io.options import ReadOptions
from wekalr.io.raw_table import RawTable
from wekalr.io.text_files import check_cells, open_text

_BATCH_CHARACTERS = 1 << 17
_BATCH_CELLS = 1 << 20
_BATCH_ROWS = 1_000


def read_arff(path: Path, options: ReadOptions) -> RawTable:
    notes: list[str] = []
    with open_text(path, encoding=options.encoding, notes=notes) as stream:
        header = read_header(stream, str(path))
        is_sparse = _first_row(header, stream).startswith("{")
        check_cells(stream, _dense_width(header, is_sparse), path)
        rows = (SparseRows if is_sparse else Rows)(header, str(path), options.notation)
        number = header.data_line
        rows.add([header.first_row], [number])
        # Among dense rows, a short sparse one is as wide as any other once it is read.
        most = _BATCH_CHARACTERS if is_sparse else max(1, _BATCH_CELLS // len(header.attributes))
        while batch := stream.readlines(_BATCH_CHARACTERS):
            numbers = range(number + 1, number + 1 + len(batch))
            for start in range(0, len(batch), most):
                rows.add(batch[start : start + most], numbers[start : start + most])
            number += len(batch)
    return take_meka_labels(rows.table(notes), options)


def table_of_rows(
    header: Header, numbered_rows: Iterable[tuple[int, str]], path: Path, options: ReadOptions
) -> RawTable:
    """Return the table of another format, whose rows come as lines of ARFF with their numbers."""
    rest = iter(numbered_rows)
    first = list(islice(rest, 1))
    is_sparse = bool(first) and first[0][1].startswith("{")
    rows = (SparseRows if is_sparse else Rows)(header, str(path), options.notation)
    rest = chain(first, rest)
    width = _dense_width(header, is_sparse)
    most = min(_BATCH_ROWS, _BATCH_CELLS // max(width, 1) + 1)
    n_rows = 0
    while batch := list(islice(rest, most)):
        n_rows += len(batch)
        limits.check_cells(n_rows * width, path)
        rows.add([f"{line}\n" for _, line in batch], [number for number, _ in batch])
    return take_meka_labels(rows.table([]), options)


def _first_row(header: Header, stream: TextIO) -> str:
    """Look at the first row, and leave the stream where it was."""
    start = stream.tell()
    lines = map(str.strip, chain([header.first_row], iter(stream.readline, "")))
    first = next((line for line in lines if line and not line.startswith("%")), "")
    stream.seek(start)
    return first


def _dense_width(header: Header, is_sparse: bool) -> int:
    """Return how many cells each row takes in memory, whatever it holds."""
    dense = [each for each in header.attributes if not (is_sparse and stays_sparse(each))]
    return sum(len(each.values) if each.ranks_labels else 1 for each in dense)
