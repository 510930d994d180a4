"""All that is known of each row beside its features, in one record."""

from collections.abc import Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from wekalr._utils.types import Array
from wekalr.errors import DataError
from wekalr.rankings.encodings import check_row_numbers
from wekalr.rankings.pieces import examples_per_row

MOST_PER_ROW = 10**15  # floats hold whole numbers up to here
_KEPT_BITS = 40


@dataclass(frozen=True, eq=False)
class RowSelection:
    """Some rows of a table, such as those that train."""

    rows: Array
    counts: Array | None = None  # how many of each row's people; None is all of them


@dataclass(frozen=True, eq=False)
class RowInfo:
    """What is known of each row beside its features.

    Each field is an array or a Series with an entry for each row, or None.

    `take` and `concat` go through all fields, so a new one needs only its line here.
    """

    weights: Array  # of whole rows: a person's weight times the row's count
    counts: Array | None = field(default=None, metadata={"if_absent": 1})
    groups: Any = None  # rows that belong together have the same value
    rankings: Array | None = None  # (n, m) ranks, or (n, m, m) partial orders
    costs: Array | None = None
    available: Array | None = field(default=None, metadata={"if_absent": True})  # labels on offer
    target: "pd.Series | None" = None
    ids: "pd.Series | None" = None
    folds: "pd.Series | None" = None

    def __len__(self) -> int:
        return len(self.weights)

    def take(self, rows: RowSelection | Array) -> "RowInfo":
        """Return some rows, by their numbers or a mask; or some of the people of some rows."""
        selection = as_selection(rows)
        taken = {
            row_field.name: _taken(getattr(self, row_field.name), selection.rows)
            for row_field in fields(self)
        }
        if selection.counts is not None:
            taken |= {"weights": self.weights_on(selection), "counts": selection.counts}
        return RowInfo(**taken)

    @classmethod
    def concat(cls, parts: Sequence["RowInfo"]) -> "RowInfo":
        """Return the rows of one part after another. What a part lacks is missing in its rows."""
        joined = {}
        for row_field in fields(cls):
            arrays = [getattr(part, row_field.name) for part in parts]
            filler = row_field.metadata.get("if_absent", np.nan)
            joined[row_field.name] = _joined(arrays, list(map(len, parts)), filler)
        return cls(**joined)

    def renumbered(self) -> "RowInfo":
        """Return a copy whose Series count their rows from 0."""
        return self.concat([self])

    def weights_on(self, selection: RowSelection) -> Array:
        if selection.counts is None:
            return np.asarray(self.weights[selection.rows])
        return np.asarray(self.person_weights[selection.rows] * selection.counts)

    def training_weights(self, selection: RowSelection) -> Array:
        """Return, for every row, what a ranker gets that is fitted on some rows; 0 elsewhere."""
        weights = np.zeros(len(self))
        weights[selection.rows] = (
            RowInfo(self.weights, self.counts).take(selection).for_training().weights
        )
        return weights

    def one_by_one(self, most_pieces: int | None = None) -> RowSelection:
        """Return a row for each person, or else each row in several pieces."""
        counts = np.ones(len(self), np.int64) if self.counts is None else self.counts
        n_pieces = (
            examples_per_row(counts) if most_pieces is None else np.minimum(counts, most_pieces)
        )
        rows = np.repeat(np.arange(len(self)), n_pieces)
        piece = np.arange(len(rows)) - (np.cumsum(n_pieces) - n_pieces)[rows]
        people_per_piece, left_over = np.divmod(counts[rows], n_pieces[rows])
        return RowSelection(rows, people_per_piece + (piece < left_over))

    @cached_property
    def group_numbers(self) -> Array | None:
        """A number for each row's group. A row with a missing value is a group of its own."""
        if self.groups is None:
            return None
        numbers, known = pd.factorize(self.groups)
        return np.where(numbers < 0, len(known) + np.arange(len(numbers)), numbers)

    @property
    def size(self) -> int:
        """The number of people."""
        return len(self) if self.counts is None else int(self.counts.sum())

    @property
    def are_independent(self) -> bool:
        """Whether each row is one person, whom no other row belongs to."""
        return self.groups is None and not self.are_counted

    @property
    def are_plain(self) -> bool:
        """Whether there are no weights, no counts and no group of several rows."""
        return not is_weighted(self.weights) and not self.are_counted and self.n_units == len(self)

    @property
    def are_counted(self) -> bool:
        return self.counts is not None and bool((self.counts != 1).any())

    @property
    def person_weights(self) -> Array:
        """The weight of one of each row's people."""
        return self.weights if self.counts is None else self.weights / np.maximum(self.counts, 1)

    @property
    def mean_weight(self) -> float:
        """The mean weight of the people who have any."""
        has_weight = self.weights > 0
        size = has_weight.sum() if self.counts is None else self.counts[has_weight].sum()
        return float(self.weights.sum() / size) if size else 1.0

    @property
    def n_units(self) -> int:
        """The number of groups, or else of people, who answer independently."""
        return self.size if self.group_numbers is None else len(np.unique(self.group_numbers))

    def by_unit(self, values: Array) -> Array:
        """Return weighted sums of values for each such unit, whose squares add up to a variance."""
        if self.groups is None:
            counts = 1 if self.counts is None else self.counts
            return np.asarray(values * (self.person_weights * np.sqrt(counts))[:, None])
        weighted = pd.DataFrame(values * self.weights[:, None])
        return np.asarray(weighted.groupby(self.group_numbers).sum())

    @property
    def effective_size(self) -> float:
        """Kish's effective size: so many units of equal weight would tell as much."""
        return float(self.weights.sum() ** 2 / (self.by_unit(np.ones((len(self), 1))) ** 2).sum())

    def unweighted(self) -> "RowInfo":
        weights = np.ones(len(self)) if self.counts is None else self.counts.astype(float)
        return replace(self, weights=weights)

    def rescaled(self) -> "RowInfo":
        """Return the rows with a mean weight of 1."""
        return replace(self, weights=self.weights / self.mean_weight)

    def for_training(self) -> "RowInfo":
        """Return the rows with weights that average at least 1.

        Learners take a weight for an amount of evidence, so mere shares would starve them.
        """
        return self.rescaled() if self.mean_weight < 1 - 1e-9 else self


def as_selection(rows: RowSelection | Array) -> RowSelection:
    if isinstance(rows, RowSelection):
        return rows
    return RowSelection(np.flatnonzero(rows) if rows.dtype == bool else rows)


def _taken(values: Any, rows: Array) -> Any:
    if values is None:
        return None
    return values.iloc[rows] if isinstance(values, pd.Series) else values[rows]


def _joined(parts: list[Any], lengths: list[int], filler: float) -> Any:
    present = next((part for part in parts if part is not None), None)
    if present is None:
        return None
    filled = [
        _blank_like(present, length, filler) if part is None else part
        for part, length in zip(parts, lengths, strict=True)
    ]
    if isinstance(present, pd.Series):
        return pd.concat(filled, ignore_index=True).rename(present.name)
    return np.concatenate(filled)


def _blank_like(values: Any, length: int, filler: float) -> Any:
    if isinstance(values, pd.Series):
        return values.iloc[:0].reindex(range(length))
    return np.full((length, *values.shape[1:]), filler)


def is_weighted(weights: Array) -> bool:
    return bool((weights != 1).any())


def sampling_weights(weights: Array, counts: Array | None) -> Array:
    """Return each person's weight, at a mean of 1.

    The last bits are rounded off, or the unit of the weights would decide between equal splits.
    """
    people = RowInfo(weights if counts is None else weights * counts, counts)
    fractions, exponents = np.frexp(weights / people.mean_weight)
    return np.asarray(np.ldexp(np.round(fractions * 2.0**_KEPT_BITS), exponents - _KEPT_BITS))


def is_count(values: Array) -> Array:
    return np.asarray((values >= 0) & (values <= MOST_PER_ROW) & (values == np.floor(values)))


def check_counts(counts: Any, n_rows: int) -> Array:
    values = check_row_numbers(counts, n_rows, "counts")
    if not (valid := is_count(values)).all():
        row = int(valid.argmin())
        raise DataError(
            f"counts must be non-negative whole numbers; got {values[row]:g} in row {row}"
        )
    if values.sum() >= 2**63:
        raise DataError(f"the counts must add up to under 2**63; got {values.sum():g}")
    return values.astype(np.int64)
