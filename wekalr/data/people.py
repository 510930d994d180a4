"""Who stands behind each row: its weight, how many people gave it, and its group."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from wekalr._utils.types import Array
from wekalr.errors import DataError

MOST_PER_ROW = 10**15  # floats hold whole numbers up to here
_KEPT_BITS = 40


@dataclass(frozen=True, eq=False)
class Side:
    """Some rows of a table, such as those that train."""

    rows: Array
    counts: Array | None = None  # how many of each row's people; None is all of them


@dataclass(frozen=True, eq=False)
class People:
    weights: Array  # of whole rows: a person's weight times the row's count
    counts: Array | None = None
    groups: Array | None = None  # rows that belong together have the same number

    def __len__(self) -> int:
        return len(self.weights)

    @property
    def size(self) -> int:
        """The number of people."""
        return len(self) if self.counts is None else int(self.counts.sum())

    @property
    def are_independent(self) -> bool:
        """Whether each row is one person, whom no other row belongs to."""
        return self.groups is None and not self.are_counted

    @property
    def are_counted(self) -> bool:
        return self.counts is not None and bool((self.counts != 1).any())

    @property
    def each_weight(self) -> Array:
        """The weight of one of each row's people."""
        return self.weights if self.counts is None else self.weights / np.maximum(self.counts, 1)

    @property
    def mean_weight(self) -> float:
        """Of the people who have any."""
        has_weight = self.weights > 0
        size = has_weight.sum() if self.counts is None else self.counts[has_weight].sum()
        return float(self.weights.sum() / size) if size else 1.0

    def on(self, side: Side) -> "People":
        groups = None if self.groups is None else self.groups[side.rows]
        if side.counts is not None:
            return People(self.each_weight[side.rows] * side.counts, side.counts, groups)
        counts = None if self.counts is None else self.counts[side.rows]
        return People(self.weights[side.rows], counts, groups)

    def where(self, kept: Array) -> "People":
        return self.on(Side(np.flatnonzero(kept)))

    @classmethod
    def joined(cls, parts: Sequence["People"]) -> "People":
        def whole(name: str) -> Any:
            found = [getattr(part, name) for part in parts]
            return None if found[0] is None else np.concatenate(found)

        return cls(whole("weights"), whole("counts"), whole("groups"))

    @property
    def n_units(self) -> int:
        """The number of groups, or else of people, who answer independently."""
        return self.size if self.groups is None else len(np.unique(self.groups))

    def by_unit(self, values: Array) -> Array:
        """Weighted sums of values for each such unit, whose squares add up to a variance."""
        if self.groups is None:
            counts = 1 if self.counts is None else self.counts
            return np.asarray(values * (self.each_weight * np.sqrt(counts))[:, None])
        return np.asarray(pd.DataFrame(values * self.weights[:, None]).groupby(self.groups).sum())

    @property
    def effective_size(self) -> float:
        """Kish's: so many units of equal weight would tell as much."""
        return float(self.weights.sum() ** 2 / (self.by_unit(np.ones((len(self), 1))) ** 2).sum())

    def unweighted(self) -> "People":
        weights = np.ones(len(self)) if self.counts is None else self.counts.astype(float)
        return replace(self, weights=weights)

    def rescaled(self) -> "People":
        """With a mean weight of 1."""
        return replace(self, weights=self.weights / self.mean_weight)

    def for_training(self) -> "People":
        """Learners take a weight for an amount of evidence, so mere shares would starve them."""
        return self.rescaled() if self.mean_weight < 1 - 1e-9 else self

    def training_weights(self, side: Side) -> Array:
        """For every row: what a ranker gets that is fitted on a side, and 0 off it."""
        weights = np.zeros(len(self))
        weights[side.rows] = self.on(side).for_training().weights
        return weights


def sampling_weights(weights: Array, counts: Array | None) -> Array:
    """Each person's weight, at a mean of 1.

    The last bits are rounded off, or the unit of the weights would decide between equal splits.
    """
    people = People(weights if counts is None else weights * counts, counts)
    fractions, exponents = np.frexp(weights / people.mean_weight)
    return np.asarray(np.ldexp(np.round(fractions * 2.0**_KEPT_BITS), exponents - _KEPT_BITS))


def is_count(values: Array) -> Array:
    return np.asarray((values >= 0) & (values <= MOST_PER_ROW) & (values == np.floor(values)))


def check_counts(counts: Any, n_rows: int) -> Array:
    try:
        values = np.asarray(counts, dtype=float)
    except (TypeError, ValueError) as error:
        raise DataError(f"counts must be numbers: {error}") from error
    if values.shape != (n_rows,):
        raise DataError(f"expected {n_rows} counts, got an array of shape {values.shape}")
    if not (valid := is_count(values)).all():
        row = int(valid.argmin())
        raise DataError(f"row {row} has the count {values[row]:g}, which is no whole number ≥ 0")
    if values.sum() >= 2**63:
        raise DataError("the counts add up to more than can be counted")
    return values.astype(np.int64)


def numbered(groups: pd.Series) -> Array:
    """A number for each group. A row with a missing value is a group of its own."""
    numbers, known = pd.factorize(groups)
    return np.where(numbers < 0, len(known) + np.arange(len(numbers)), numbers)
