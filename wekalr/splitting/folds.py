"""Which rows train, and which are tested.

A group stays on one side. Where there are no groups, a row's people are dealt among the folds.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from wekalr._utils.checks import check_count
from wekalr._utils.types import Array
from wekalr.data.dataset import Dataset
from wekalr.data.row_info import RowInfo, RowSelection
from wekalr.errors import DataError, SettingError, counted, shown

_MOST_DEALT_EVENLY = 10**9  # NumPy's limit; so many people fill the folds evenly by chance


@dataclass(frozen=True, eq=False)
class Split:
    train: (
        RowSelection  # Weka's models depend on the order, which is the file's unless Weka drew them
    )
    test: RowSelection

    @classmethod
    def holding_out(cls, test: RowSelection, row_info: RowInfo) -> "Split":
        """Return the split in which everybody else trains."""
        if test.counts is None or row_info.counts is None:
            rest = np.bincount(test.rows, minlength=len(row_info)) == 0
            return cls(RowSelection(np.flatnonzero(rest)), test)
        left = row_info.counts.copy()
        left[test.rows] -= test.counts
        return cls(_counted_rows(left, np.flatnonzero(left)), test)


def make_folds(row_info: RowInfo, folds: int, seed: int, repetition: int) -> list[Split]:
    """Return folds that test each person once. Test rows are in the order of the file."""
    n_units, noun = _count_units(row_info)
    if check_count("folds", folds, 2) > n_units:
        raise SettingError(f"there are more folds ({folds}) than {noun} ({n_units})")
    rng = np.random.default_rng([check_count("the seed", seed, 0), repetition])
    tests = (
        _subselection(test, np.argsort(test.rows))
        for test in _random_test_sets(row_info, folds, rng)
    )
    return [Split.holding_out(test, row_info) for test in tests]


def inner_folds(
    row_info: RowInfo, folds: int, seed: int | None, most_tested: int | None = None
) -> list[Split]:
    """Return folds for a ranker's own use, which are fewer where the groups are few.

    A fold tests its first `most_tested` rows, in whole groups, and its other rows train.
    """
    n_units, noun = _count_units(row_info)
    if n_units < 2 and noun == "groups":
        raise DataError(
            "all training rows are of one group, so none can be held out to choose settings on. "
            "If the rows are independent, say so with `group='none'`"
        )
    tests = _random_test_sets(row_info, min(folds, n_units), np.random.default_rng(seed))
    return [Split.holding_out(_first_rows(test, row_info, most_tested), row_info) for test in tests]


def with_less_training(split: Split, row_info: RowInfo, share: float, seed: Sequence[int]) -> Split:
    """Return the split with a random share of its training people, in whole groups.

    A smaller share lies within a larger.

    The people of counted rows are drawn anew for each share.
    """
    if share == 1:
        return split
    rng = np.random.default_rng(seed)
    training = row_info.take(split.train)
    size = max(round(share * training.n_units), 1)
    if training.groups is None and training.counts is not None and training.are_counted:
        if training.size < _MOST_DEALT_EVENLY:
            counts = rng.multivariate_hypergeometric(training.counts, size)
        else:
            counts = rng.binomial(training.counts, share)
        return Split(RowSelection(split.train.rows[counts > 0], counts[counts > 0]), split.test)
    units = np.arange(len(training)) if training.group_numbers is None else training.group_numbers
    kept = np.isin(units, rng.permutation(np.unique(units))[:size])
    return Split(_subselection(split.train, kept), split.test)


def all_tested(splits: Sequence[Split]) -> RowSelection:
    """Return the test rows of one split after another."""
    counts = [split.test.counts for split in splits if split.test.counts is not None]
    rows = np.concatenate([split.test.rows for split in splits])
    return RowSelection(rows, np.concatenate(counts) if counts else None)


def folds_in_words(data: Dataset, are_drawn: bool = True) -> list[str]:
    """Return notes on what sets this data's folds apart from a plain shuffle of its rows."""
    row_info = data.row_info
    if data.groups is not None:
        groups = counted(row_info.n_units, "group")
        return [f"Rows with the same {shown(data.groups.name)} stay in one fold: {groups}."]
    if row_info.are_counted and are_drawn:
        return [f"The {row_info.size:,} people behind the rows are dealt among the folds."]
    return []


def _count_units(row_info: RowInfo) -> tuple[int, str]:
    """Return how many things go to the folds one by one, and what they are."""
    if row_info.groups is not None:
        return row_info.n_units, "groups"
    return row_info.n_units, "people" if row_info.are_counted else "rows"


def _random_test_sets(
    row_info: RowInfo, folds: int, rng: np.random.Generator
) -> Iterator[RowSelection]:
    """Return each fold's test rows, in random order."""
    if row_info.group_numbers is not None:
        return _whole_groups(row_info.group_numbers, folds, rng)
    if row_info.counts is not None and row_info.are_counted:
        return _deal_people(row_info.counts, folds, rng)
    return map(RowSelection, np.array_split(rng.permutation(len(row_info)), folds))


def _whole_groups(groups: Array, folds: int, rng: np.random.Generator) -> Iterator[RowSelection]:
    distinct, group_of = np.unique(groups, return_inverse=True)
    turn_of = np.argsort(rng.permutation(len(distinct)))[group_of]
    rows = np.argsort(turn_of, kind="stable")
    first_turns = [turns[0] for turns in np.array_split(np.arange(len(distinct)), folds)]
    return map(RowSelection, np.split(rows, np.searchsorted(turn_of[rows], first_turns[1:])))


def _deal_people(counts: Array, folds: int, rng: np.random.Generator) -> Iterator[RowSelection]:
    left = counts.copy()
    for folds_left in range(folds, 0, -1):
        if (total := int(left.sum())) < _MOST_DEALT_EVENLY:
            hand = rng.multivariate_hypergeometric(left, (total + folds_left - 1) // folds_left)
        else:
            hand = rng.binomial(left, 1 / folds_left)
        left -= hand
        yield _counted_rows(hand, rng.permutation(np.flatnonzero(hand)))


def _counted_rows(counts: Array, rows: Array) -> RowSelection:
    return RowSelection(rows, counts[rows])


def _subselection(selection: RowSelection, places: Array | slice) -> RowSelection:
    return RowSelection(
        selection.rows[places], None if selection.counts is None else selection.counts[places]
    )


def _first_rows(test: RowSelection, row_info: RowInfo, most: int | None) -> RowSelection:
    if most is None or row_info.group_numbers is None:
        return _subselection(test, slice(most))
    groups = row_info.group_numbers[test.rows]
    return _subselection(test, np.isin(groups, groups[:most]))
