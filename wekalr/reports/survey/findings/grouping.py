"""Dividing the answers into groups by a column, with numbers and dates cut into ranges."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from math import floor, log10

import numpy as np
import pandas as pd

from wekalr._utils.types import Array
from wekalr.data.features import describe, encode_column, level_text
from wekalr.data.row_info import RowInfo
from wekalr.reports.survey.findings.answers import LEAST_PEOPLE
from wekalr.reports.survey.findings.means import count_answers

NO_VALUE = -1
LEFT_OUT = -2
_MOST_UNCUT_VALUES = 8
_N_RANGES = 3
_MOST_MOVED = 0.05  # the share of people whom the rounding of a cut may move to the next range
_MILLISECONDS_A_DAY = 86_400_000


@dataclass(frozen=True, eq=False)
class Grouping:
    names: list[str]
    codes: Array  # each row's group, or NO_VALUE, or LEFT_OUT
    n_without_value: int  # answers
    n_left_out: int


def grouping_by(column: pd.Series, people: RowInfo, most_groups: int) -> Grouping:
    """Return the largest groups, and none in which too few people answered."""
    codes, names = _codes_and_names(column, people)
    has_value = codes != NO_VALUE
    if people.group_numbers is None:
        counts = None if people.counts is None else people.counts[has_value]
        n_units = np.bincount(codes[has_value], counts, len(names))
    else:
        memberships = np.unique(np.stack([codes, people.group_numbers])[:, has_value], axis=1)
        n_units = np.bincount(memberships[0], minlength=len(names))
    largest = np.argsort(-n_units, kind="stable")[:most_groups]
    kept = np.sort(largest[n_units[largest] >= LEAST_PEOPLE])

    new_codes = np.where(np.isin(codes, kept), np.searchsorted(kept, codes), LEFT_OUT)
    new_codes[~has_value] = NO_VALUE
    n_without_value, n_left_out = count_answers(new_codes[:, None] == [NO_VALUE, LEFT_OUT], people)
    return Grouping([names[code] for code in kept], new_codes, n_without_value, n_left_out)


def _codes_and_names(column: pd.Series, people: RowInfo) -> tuple[Array, list[str]]:
    feature = describe(column, str(column.name))
    if feature.kind == "nominal":
        codes, levels = pd.factorize(column, sort=True)
        return codes, list(map(level_text, levels))
    if feature.kind == "text":
        codes, levels = pd.factorize(column.astype("string"), sort=True)
        return codes, list(levels)

    values = encode_column(column, feature)
    values = np.where(np.isfinite(values), values, np.nan)
    is_date = feature.kind == "date"
    if is_date:
        values = values // _MILLISECONDS_A_DAY
    in_words = _day_in_words if is_date else _number_in_words
    codes, distinct = pd.factorize(values, sort=True)
    if len(distinct) <= _MOST_UNCUT_VALUES:
        # Values that differ only by rounding have one name, and so are one group.
        merged, names = pd.factorize(np.array(list(map(in_words, distinct)), object))
        return np.append(merged, NO_VALUE)[codes], list(names)

    has_value = codes != NO_VALUE
    sizes = np.bincount(codes[has_value], people.unweighted().weights[has_value])
    cuts = _cuts(distinct, sizes, rounds=not is_date)
    ranges = np.where(has_value, np.searchsorted(cuts, values, side="right"), NO_VALUE)
    return ranges, _range_names(cuts, in_words, is_date)


def _cuts(distinct: Array, sizes: Array, rounds: bool) -> list[float]:
    """Return the first values of all ranges but the lowest, such that they are about as large."""
    shares_below = np.append(0, np.cumsum(sizes)) / sizes.sum()
    cuts = set()
    for target in np.arange(1, _N_RANGES) / _N_RANGES:
        first = 1 + int(np.abs(shares_below[1:-1] - target).argmin())
        cuts.add(_roundest(first, distinct, shares_below) if rounds else float(distinct[first]))
    return sorted(cuts)


def _roundest(first: int, distinct: Array, shares_below: Array) -> float:
    """Return the number with the fewest digits that cuts nearly where ``distinct[first]`` does."""
    exact = float(distinct[first])
    fewest = -floor(log10(np.abs(distinct).max())) - 1
    for digits in range(fewest, fewest + 17):
        cut = round(exact, digits) + 0.0
        place = np.searchsorted(distinct, cut)
        is_near = abs(shares_below[place] - shares_below[first]) <= _MOST_MOVED
        if is_near and 0 < place < len(distinct):
            return cut
    return exact


def _range_names(cuts: list[float], in_words: Callable[[float], str], is_date: bool) -> list[str]:
    """No name has the least or the greatest value, which is one person's."""
    below, onwards = ("before", "or later") if is_date else ("under", "or more")
    ends = list(map(in_words, cuts))
    between = [f"{low} to {below} {high}" for low, high in pairwise(ends)]
    return [f"{below} {ends[0]}", *between, f"{ends[-1]} {onwards}"]


def _number_in_words(number: float) -> str:
    return f"{number:.12g}"


def _day_in_words(day: float) -> str:
    return str(np.datetime64(int(day), "D"))
