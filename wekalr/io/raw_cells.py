"""A sheet's column of text, held by Arrow: a Python string for each cell takes far more room."""

from collections.abc import Sequence
from contextlib import suppress
from typing import TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wekalr._utils.types import Array
from wekalr.io.coded import Coded

Cells: TypeAlias = "Sequence[str] | pa.Array"

_TEXT = pa.string()
_EMPTY = pa.scalar("")
_NO_TEXT = pa.scalar(None, _TEXT)
# The texts that start with a 0 and another digit sort between these two.
_BEFORE_LEADING_ZEROS = pa.scalar("00")
_AFTER_LEADING_ZEROS = pa.scalar("0:")


class RawCells:
    """The cells of one column as they are written, before it has a type."""

    def __init__(self, cells: Cells = ()) -> None:
        self._batches: list[pa.Array] = []
        if len(cells):
            self.extend(cells)

    def extend(self, cells: Cells) -> None:
        self._batches.append(cells if isinstance(cells, pa.Array) else pa.array(cells, _TEXT))

    @property
    def _cells(self) -> pa.ChunkedArray:
        return pa.chunked_array(self._batches, _TEXT)

    @property
    def last(self) -> str:
        return str(self._cells[-1].as_py())

    def coded(self) -> Coded[str]:
        encoded = self._cells.combine_chunks().dictionary_encode()
        return Coded(encoded.dictionary.to_pylist(), np.array(encoded.indices, np.int32))

    def take(self, rows: Array) -> "RawCells":
        """Return the cells of some rows, where row -1 is a blank."""
        cells = self._cells.combine_chunks().take(pa.array(rows, pa.int64(), mask=rows < 0))
        return RawCells(cells.fill_null(_EMPTY))

    def is_blank(self) -> bool:
        return bool(pc.all(are_blank(self._cells), min_count=0).as_py())

    def has_comma(self) -> bool:
        return bool(pc.any(pc.match_substring(self._cells, ",")).as_py())

    def has_leading_zero(self) -> bool:
        """Return whether a cell starts like 007."""
        cells = self._cells
        is_after = pc.greater_equal(cells, _BEFORE_LEADING_ZEROS)
        is_before = pc.less(cells, _AFTER_LEADING_ZEROS)
        return bool(pc.any(pc.and_(is_after, is_before)).as_py())

    def plain_numbers(self) -> Array | None:
        """Return the cells as floats, or None unless each is empty or plainly a finite number."""
        cells = self._cells
        numbers = _as_floats(cells)
        if numbers is None:  # most columns need no trimming, which takes as long as the numbers
            is_empty = pc.equal(cells, _EMPTY)
            numbers = _as_floats(pc.if_else(is_empty, _NO_TEXT, pc.ascii_trim(cells, " ")))
        return numbers


def are_blank(cells: "pa.Array | pa.ChunkedArray") -> "pa.Array | pa.ChunkedArray":
    return pc.or_(pc.equal(cells, _EMPTY), pc.utf8_is_space(cells))


def _as_floats(cells: pa.ChunkedArray) -> Array | None:
    with suppress(pa.ArrowInvalid):
        numbers: Array = cells.cast(pa.float64()).to_numpy()
        # Arrow also takes texts like nan(1), which are no numbers here.
        if np.count_nonzero(~np.isfinite(numbers)) == cells.null_count:
            return numbers.copy()  # Arrow's own memory is read-only
    return None
