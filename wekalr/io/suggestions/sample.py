"""A few hundred rows of a table, and what can be told from their cells."""

import zlib
from collections import Counter
from collections.abc import Hashable, Sequence
from enum import Enum
from functools import cache
from itertools import chain

import numpy as np

from wekalr._utils.types import Array
from wekalr.data.features import folded
from wekalr.io import limits
from wekalr.io.formats.tables import cells
from wekalr.io.layouts.column_types import ColumnTypes
from wekalr.io.options import ReadOptions
from wekalr.io.raw_table import Column
from wekalr.io.suggestions.vocabulary import NO_ANSWER, is_rank_word, place_in
from wekalr.io.words import words_of

Rows = Sequence[Sequence[Hashable]]

_USUAL_CODES = (98, 99, 999)
_LARGEST_SHARE_OF_SLIPS = 0.2


class Cells(Enum):
    NUMBERS = "numbers"
    RANK_WORDS = "places in English, like 1st choice"
    NAMES = "other text"


class Sample:
    def __init__(self, types: ColumnTypes, options: ReadOptions) -> None:
        self.types = types
        self.table = types.table
        self.options = options
        self.texts = cache(self._texts_of)
        self.ranks = cache(self._ranks_of)
        self.names = cache(self._names_of)
        self.hashes = cache(self._hashes_of)

    def is_text(self, column: Column) -> bool:
        return self.types.quick_numbers(column) is None

    def _texts_of(self, column: Column) -> list[str | None]:
        return self.types.sample(self.types.blank_out(column, self.options.unranked_texts))

    def _names_of(self, column: Column) -> frozenset[str]:
        """Return its different texts, but for those that stand for no answer."""
        return frozenset(x for x in set(self.texts(column)) if x and not NO_ANSWER.fullmatch(x))

    def _hashes_of(self, column: Column) -> Array:
        """Return a number for each name, and NaN elsewhere, so that columns compare quickly."""
        hash_of = {name: zlib.crc32(name.encode(errors="replace")) for name in self.names(column)}
        return np.array([hash_of.get(text or "", np.nan) for text in self.texts(column)])

    def _ranks_of(self, column: Column) -> Array | None:
        """Return the small whole number in each cell, if most have one. 0 and codes are NaN."""
        column = self.types.blank_out(column, self.options.unranked_texts).as_codes()
        if (numbers := self.types.quick_numbers(column)) is not None:
            numbers = numbers[self.types.sampled_rows]
            n_filled = int((numbers > 0).sum())
        else:
            number_of = {text: _number_in(text) for text in self.names(column)}
            numbers = np.array([number_of.get(text or "", np.nan) for text in self.texts(column)])
            n_filled = int((~np.isnan(self.hashes(column))).sum())
        # Beside the ranks of 60 or more labels, 99 is no code.
        is_code = (numbers[:, None] == _USUAL_CODES).any(axis=1)
        is_code &= ~((numbers > 60) & (numbers < 98)).any()
        is_rank = (numbers >= 1) & (numbers <= limits.LABELS) & (numbers == numbers.round())
        is_rank &= ~is_code
        if 2 * is_rank.sum() < n_filled - is_code.sum():
            return None
        return np.where(is_rank, numbers, np.nan)

    def cells_of(self, columns: Sequence[Column]) -> Cells:
        n_filled = n_words = n_names = 0
        for column in columns:
            for text, count in Counter(filter(None, self.texts(column))).items():
                n_filled += count
                if not cells.is_number(text) and is_rank_word(text):
                    n_words += count
                elif not cells.is_number(text):
                    n_names += count
        if 2 * n_names > n_filled:
            return Cells.NAMES
        return Cells.RANK_WORDS if n_words else Cells.NUMBERS

    def answers(self, columns: Sequence[Column]) -> list[list[str]]:
        """Return each row's texts, but for those that stand for no answer."""
        written = list(zip(*map(self.texts, columns), strict=True))
        answer_of = {name: folded(name) for column in columns for name in self.names(column)}
        rows = [[answer_of[text] for text in row if text in answer_of] for row in written]
        padding = padding_codes(rows)
        return [[text for text in row if text not in padding] for row in rows]


def _number_in(text: str) -> float:
    if cells.is_number(text):
        return cells.number_in(text)
    place = place_in(words_of(text))
    return np.nan if place is None or place.number is None else place.number


def padding_codes(rows: Sequence[Sequence[str]]) -> set[str]:
    """Return the texts that fill up short answers: they repeat, and only their like follow them."""
    repeating = set[str]()
    for row in rows:
        if len(set(row)) < len(row):
            repeating.update(text for text, count in Counter(row).items() if count > 1)
    codes = set[str]()
    for text in repeating:
        having = [row for row in rows if text in row]
        is_at_end = all(repeating.issuperset(row[row.index(text) :]) for row in having)
        if is_at_end and sum(row[0] not in repeating for row in having) > 1:
            codes.add(text)
    return codes


def repeats_by_chance(rows: Rows) -> float:
    """Return how many rows would have a value twice, if their cells were independent."""
    counts = Counter(chain(*rows))
    two_alike = sum(count**2 for count in counts.values()) / max(counts.total(), 1) ** 2
    return sum(1 - (1 - two_alike) ** (len(row) * (len(row) - 1) / 2) for row in rows)


def hardly_repeat(rows: Rows) -> bool:
    """Return whether few rows have a value twice, and far fewer than if the cells were ratings."""
    rows = [row for row in rows if len(row) > 1]
    n_repeating = sum(len(set(row)) < len(row) for row in rows)
    are_few = n_repeating <= max(1, _LARGEST_SHARE_OF_SLIPS * len(rows))
    return bool(rows) and are_few and 2 * n_repeating <= repeats_by_chance(rows)


def change_places(rows: Rows) -> bool:
    """Return whether what stands first in some rows stands later in others."""
    first = {row[0] for row in rows if row}
    later = {value for row in rows for value in row[1:]}
    return 4 * len(first & later) >= min(len(first), len(later)) > 0
