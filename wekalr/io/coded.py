"""A column's cells, held so that memory and work go by its different values."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from typing import Any, Generic, TypeVar

import numpy as np

from wekalr._utils.types import Array

T = TypeVar("T", bound=Hashable)
U = TypeVar("U", bound=Hashable)


@dataclass(frozen=True, eq=False)
class Coded(Generic[T]):
    """A column as its distinct values, and for each row the index of its value."""

    values: list[T]  # the different ones, in the order of their first rows
    codes: Array

    def __getitem__(self, row: int) -> T:
        return self.values[int(self.codes[row])]

    def map(self, convert: Callable[[T], U]) -> "Coded[U]":
        converted = coded([list(map(convert, self.values))])
        return Coded(converted.values, converted.codes[self.codes])

    def array(self, convert: Callable[[T], Any], dtype: Any = float) -> Array:
        return np.asarray(np.fromiter(map(convert, self.values), dtype)[self.codes])

    def at(self, rows: Array | slice) -> list[T]:
        return [self.values[code] for code in self.codes[rows].tolist()]

    @cached_property
    def counts(self) -> dict[T, int]:
        return dict(zip(self.values, np.bincount(self.codes).tolist(), strict=True))

    @cached_property
    def first_rows(self) -> Array:
        return np.asarray(np.unique(self.codes, return_index=True)[1])

    def row_of(self, value: T) -> int:
        return int((self.codes == self.values.index(value)).argmax())


def coded(batches: Iterable[Sequence[T]]) -> Coded[T]:
    code_of: dict[T, int] = defaultdict(count().__next__)
    codes = [
        np.fromiter(map(code_of.__getitem__, batch), np.int32, len(batch)) for batch in batches
    ]
    return Coded(list(code_of), np.concatenate([np.zeros(0, np.int32), *codes]))


def side_by_side(columns: Sequence[Coded[T]]) -> Coded[tuple[T, ...]]:
    blocks = (slice(start, start + 4096) for start in range(0, len(columns[0].codes), 4096))
    return coded(list(zip(*(c.at(block) for c in columns), strict=True)) for block in blocks)
