"""The rows of a sparse ARFF file, read in the time and room that their stated cells need."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import compress
from typing import Any

import numpy as np

from wekalr._utils.types import Array
from wekalr.data.sparse import sparse_columns
from wekalr.errors import FormatError
from wekalr.io import headers
from wekalr.io.formats.arff.header import Attribute, Header
from wekalr.io.formats.arff.rows import Rows, plain_numbers
from wekalr.io.formats.arff.tokens import BadLine, split
from wekalr.io.raw_table import RawTable


def stays_sparse(attribute: Attribute) -> bool:
    return attribute.kind == "numeric" and not headers.is_reserved(attribute.name)


class SparseRows(Rows):
    """Numeric features become sparse columns. The tokens of the others wait until the end."""

    def __init__(self, header: Header, path: str, notation: str | None) -> None:
        super().__init__(header, path, notation)
        self._stays_sparse = np.array(list(map(stays_sparse, header.attributes)))
        # For each batch: the rows, the attributes and the values of its numbers.
        self._numbers = [(np.zeros(0, np.int32), np.zeros(0, np.int32), np.zeros(0))]
        self._tokens: dict[int, dict[int, str]] = defaultdict(dict)  # by attribute and row

    def add(self, lines: list[str], numbers: Sequence[int]) -> None:
        indices: list[int] = []
        tokens: list[str] = []
        lengths: list[int] = []
        row_lines = []
        for number, line in zip(numbers, lines, strict=True):
            try:
                words = split(line)
                if not words or words == ["\x1a"]:
                    continue
                row_indices, row_tokens = self._cells(words, self._n_rows + len(lengths))
            except BadLine as error:
                raise FormatError(str(error), self._path, number) from None
            indices += range(len(row_tokens)) if row_indices is None else row_indices
            tokens += row_tokens
            lengths.append(len(row_tokens))
            row_lines.append(number)

        attributes = np.array(indices, np.int32)
        rows = np.repeat(np.arange(len(lengths), dtype=np.int32), lengths)
        self._lines.append(np.array(row_lines, np.int32))
        is_number = self._stays_sparse[attributes]
        for cell in np.flatnonzero(~is_number).tolist():
            self._tokens[indices[cell]][self._n_rows + int(rows[cell])] = tokens[cell]
        rows = rows[is_number]
        attributes = attributes[is_number]
        cells = list(compress(tokens, is_number.tolist()))
        values = self._as_numbers(cells, attributes, self._lines[-1][rows])
        self._numbers.append((self._n_rows + rows, attributes, values))
        self._n_rows += len(lengths)

    def _as_numbers(self, cells: list[str], attributes: Array, lines: Array) -> Array:
        if (values := plain_numbers(cells)) is not None:
            return values
        return np.array(
            [
                self._convert(self._attributes[attribute], [cell], [line])[0]
                for cell, attribute, line in zip(cells, attributes, lines.tolist(), strict=True)
            ]
        )

    def _values(self) -> Iterator[Any]:
        from scipy.sparse import coo_array

        rows, attributes, values = map(np.concatenate, zip(*self._numbers, strict=True))
        self._numbers.clear()
        matrix = coo_array((values, (rows, attributes)), (self._n_rows, len(self._attributes)))
        lines = np.concatenate(self._lines)
        for index, column in enumerate(sparse_columns(matrix)):
            yield column if self._stays_sparse[index] else self._dense_values(index, lines)

    def _dense_values(self, index: int, lines: Array) -> Array:
        attribute = self._attributes[index]
        token_of = self._tokens.pop(index, {})
        if attribute.kind == "nominal" and attribute.values:  # there may be thousands of these
            rows = list(token_of)
            levels = np.zeros(self._n_rows)
            levels[rows] = self._convert(attribute, list(token_of.values()), lines[rows].tolist())
            return levels
        tokens = [token_of.get(row, self._omitted[index]) for row in range(self._n_rows)]
        return self._convert(attribute, tokens, lines.tolist())

    def table(self, notes: list[str]) -> RawTable:
        table = super().table(notes)
        table.is_sparse = True
        return table
