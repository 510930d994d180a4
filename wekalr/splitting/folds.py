"""Which rows train, and which are tested.

A group stays on one side. Where there are no groups, a row's people are dealt among the folds.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from wekalr._utils.checks import check_count
from wekalr._utils.types import Array
from wekalr.data.dataset import Dataset
from wekalr.data.row_info import RowInfo, Side
from wekalr.errors import DataError, SettingError, counted, shown

_MOST_DEALT_EVENLY = 10**9  # NumPy's limit; so many people fill the folds evenly by chance


@dataclass(frozen=True, eq=False)
class Split:
    train: Side  # Weka's models depend on the order, which is the file's unless Weka drew them
    test: Side

    @classmethod
    def holding_out(cls, test: Side, people: RowInfo) -> "Split":
        """Everybody else trains."""
        if test.counts is None or people.counts is None:
            rest = np.bincount(test.rows, minlength=len(people)) == 0
            return cls(Side(np.flatnonzero(rest)), test)
        left = people.counts.copy()
        left[test.rows] -= test.counts
        return cls(_those_counted(left, np.flatnonzero(left)), test)


def make_folds(people: RowInfo, folds: int, seed: int, repetition: int) -> list[Split]:
    """Each person is tested once. Test rows are in the order of the file."""
    n_units, noun = _units(people)
    if check_count("folds", folds, 2) > n_units:
        raise SettingError(f"there are more folds ({folds}) than {noun} ({n_units})")
    rng = np.random.default_rng([check_count("the seed", seed, 0), repetition])
    tests = (_some_of(test, np.argsort(test.rows)) for test in _drawn(people, folds, rng))
    return [Split.holding_out(test, people) for test in tests]


def inner_folds(
    people: RowInfo, folds: int, seed: int | None, most_tested: int | None = None
) -> list[Split]:
    """The same folds for a ranker's own use, but fewer where the groups are few.

    A fold tests its first `most_tested` rows, in whole groups, and its other rows train.
    """
    n_units, noun = _units(people)
    if n_units < 2 and noun == "groups":
        raise DataError(
            "all training rows are of one group, so none can be held out to choose settings on. "
            "If the rows are independent, say so with `group='none'`"
        )
    tests = _drawn(people, min(folds, n_units), np.random.default_rng(seed))
    return [Split.holding_out(_first(test, people, most_tested), people) for test in tests]


def with_less_training(split: Split, people: RowInfo, share: float, seed: Sequence[int]) -> Split:
    """A random share of the training people, in whole groups. A smaller share lies within a larger.

    The people of counted rows are drawn anew for each share.
    """
    if share == 1:
        return split
    rng = np.random.default_rng(seed)
    training = people.take(split.train)
    size = max(round(share * training.n_units), 1)
    if training.groups is None and training.counts is not None and training.are_counted:
        if training.size < _MOST_DEALT_EVENLY:
            counts = rng.multivariate_hypergeometric(training.counts, size)
        else:
            counts = rng.binomial(training.counts, share)
        return Split(Side(split.train.rows[counts > 0], counts[counts > 0]), split.test)
    units = np.arange(len(training)) if training.group_numbers is None else training.group_numbers
    kept = np.isin(units, rng.permutation(np.unique(units))[:size])
    return Split(_some_of(split.train, kept), split.test)


def all_tested(splits: Sequence[Split]) -> Side:
    """The test rows of one split after another."""
    counts = [split.test.counts for split in splits if split.test.counts is not None]
    rows = np.concatenate([split.test.rows for split in splits])
    return Side(rows, np.concatenate(counts) if counts else None)


def folds_in_words(data: Dataset, are_drawn: bool = True) -> list[str]:
    """What sets the folds of this data apart from a plain shuffle of its rows."""
    people = data.row_info
    if data.groups is not None:
        groups = counted(people.n_units, "group")
        return [f"Rows with the same {shown(data.groups.name)} stay in one fold: {groups}."]
    if people.are_counted and are_drawn:
        return [f"The {people.size:,} people behind the rows are dealt among the folds."]
    return []


def _units(people: RowInfo) -> tuple[int, str]:
    """How many things go to the folds one by one, and what they are."""
    if people.groups is not None:
        return people.n_units, "groups"
    return people.n_units, "people" if people.are_counted else "rows"


def _drawn(people: RowInfo, folds: int, rng: np.random.Generator) -> Iterator[Side]:
    """Each fold's test rows, in random order."""
    if people.group_numbers is not None:
        return _whole_groups(people.group_numbers, folds, rng)
    if people.counts is not None and people.are_counted:
        return _dealt(people.counts, folds, rng)
    return map(Side, np.array_split(rng.permutation(len(people)), folds))


def _whole_groups(groups: Array, folds: int, rng: np.random.Generator) -> Iterator[Side]:
    distinct, group_of = np.unique(groups, return_inverse=True)
    turn_of = np.argsort(rng.permutation(len(distinct)))[group_of]
    rows = np.argsort(turn_of, kind="stable")
    first_turns = [turns[0] for turns in np.array_split(np.arange(len(distinct)), folds)]
    return map(Side, np.split(rows, np.searchsorted(turn_of[rows], first_turns[1:])))


def _dealt(counts: Array, folds: int, rng: np.random.Generator) -> Iterator[Side]:
    left = counts.copy()
    for folds_left in range(folds, 0, -1):
        if (total := int(left.sum())) < _MOST_DEALT_EVENLY:
            hand = rng.multivariate_hypergeometric(left, -(-total // folds_left))
        else:
            hand = rng.binomial(left, 1 / folds_left)
        left -= hand
        yield _those_counted(hand, rng.permutation(np.flatnonzero(hand)))


def _those_counted(counts: Array, rows: Array) -> Side:
    return Side(rows, counts[rows])


def _some_of(side: Side, places: Array | slice) -> Side:
    return Side(side.rows[places], None if side.counts is None else side.counts[places])


def _first(test: Side, people: RowInfo, most: int | None) -> Side:
    if most is None or people.group_numbers is None:
        return _some_of(test, slice(most))
    groups = people.group_numbers[test.rows]
    return _some_of(test, np.isin(groups, groups[:most]))
