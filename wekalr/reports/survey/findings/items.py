"""What the answers say of each item: its places, and whether it divides people."""

from dataclasses import dataclass
from math import comb

import numpy as np

from wekalr._utils.types import Array
from wekalr.evaluation.statistics import ALPHA
from wekalr.reports.survey.findings.answers import Answers
from wekalr.reports.survey.findings.means import Means, is_clear, z_of_sums

# An item divides people if a place near either end is this much commoner than one in the middle.
_ENDS_OVER_MIDDLE = 1.5
_LEAST_AT_AN_END = 0.2  # and if so many put it near each end
_MOST_PLACES = 12  # of more, each one has too few answers to say much


@dataclass(frozen=True, eq=False)
class Order:
    """The items in the order of a mean."""

    means: Means
    best_first: Array
    is_above: Array  # at [a, b], whether a is clearly above b; never, unless some items differ

    @property
    def some_differ(self) -> bool:
        return bool(self.is_above.any())

    @property
    def close_rivals(self) -> list[int]:
        """The items that the first is not clearly above."""
        first, *others = self.best_first.tolist()
        return [item for item in others if not self.is_above[first, item]]


@dataclass(frozen=True)
class Divide:
    """An item that people put near the top or near the bottom, and seldom between."""

    item: int
    near_top: float
    near_bottom: float


def order_by(means: Means, alpha: float = ALPHA) -> Order:
    z = means.z_of_gaps()
    some_differ = is_clear(z, comb(len(z), 2), alpha).any()
    best_first = np.argsort(-means.values.round(12), kind="stable")
    return Order(means, best_first, some_differ & is_clear(z))


def last_shares(answers: Answers) -> Array | None:
    """Return how often each item is last; None if few answers say that, as with a top three."""
    lasts = answers.lasts
    names_one = lasts.max(axis=1) == 1
    if np.average(names_one, weights=answers.people.weights) <= 0.5:
        return None
    return answers.means(lasts).values


def place_shares(answers: Answers) -> Array | None:
    """Return (items, places) shares; None unless all answers have the same few places."""
    size = answers.common_size
    if not answers.are_ranks or size is None or not 2 < size <= _MOST_PLACES:
        return None
    is_counted = answers.has[:, answers.shown]
    weights = answers.people.weights
    totals = [
        weights @ (answers.in_places(place, place + 1)[:, answers.shown] * is_counted)
        for place in range(size)
    ]
    return np.asarray(np.transpose(totals / (weights @ is_counted)))


def n_end_places(size: Array | int) -> Array:
    """Return how many places count as near the top of an answer, or as near its bottom."""
    return np.asarray(np.maximum(size // 3, 1))


def dividing_items(answers: Answers, alpha: float) -> list[Divide]:
    """Return the items that divide people, the most evenly first."""
    if not answers.are_ranks:
        return []
    n_end = n_end_places(answers.sizes)
    n_middle = answers.sizes - 2 * n_end
    near_top = answers.in_places(0, n_end)
    near_bottom = answers.in_places(answers.sizes - n_end, answers.sizes)
    is_counted = answers.has & (n_middle > 0)
    per_middle_place = is_counted * (1 - near_top - near_bottom) / np.maximum(n_middle, 1)

    divides = np.ones(len(answers.shown), bool)
    for near_end in (near_top, near_bottom):
        per_end_place = is_counted * near_end / n_end
        z = z_of_sums(per_end_place - per_middle_place, answers.people)
        divides &= is_clear(z, answers.shown.sum(), alpha)
        divides &= (
            answers.people.weights @ (per_end_place - _ENDS_OVER_MIDDLE * per_middle_place) > 0
        )

    tops = answers.means(near_top).values
    bottoms = answers.means(near_bottom).values
    has_two_camps = np.minimum(tops, bottoms) >= _LEAST_AT_AN_END
    items = np.flatnonzero(divides[answers.shown] & has_two_camps).tolist()
    found = [Divide(item, tops[item], bottoms[item]) for item in items]
    return sorted(found, key=lambda divide: -min(divide.near_top, divide.near_bottom))
