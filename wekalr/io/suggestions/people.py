"""Columns whose names say that they tell who stands behind a row: ids, weights and counts."""

import re
from collections.abc import Sequence

import numpy as np

from wekalr.data.row_info import is_count
from wekalr.io.layouts.column_types import ColumnTypes
from wekalr.io.raw_table import Column
from wekalr.io.words import words_of

_PEOPLE = "respondent|participant|person|voter|rater|judge|interviewee"
_OWNERS = f"{_PEOPLE}|response|resp|subject|user|case|record|row|entry|submission|farmer|panelist"
_ID = re.compile(
    rf"(({_OWNERS}|unique) )?(id|uuid|identifier)|({_OWNERS}) (no|nr|number|code)|{_PEOPLE}"
)
_MAY_BE_ID = re.compile(
    rf".+ id|[a-z]{{1,2}}id|({_OWNERS})(id)?|no|nr|#|index|serial( no| number)?"
)
_WEIGHT = re.compile(
    r"((survey|sampl(e|ing)|design|final|case|post ?strat\w*|rak\w+|pop\w*|person|row|[pfa]) ?)?"
    r"(weights?|wt|wgt|wght)( (final|var|[0-9]+))?"
)
_COUNT = re.compile(
    r"n|counts?|freq|frequency|multiplicity|votes|voters"
    r"|(n|num|no|number|count)( of)? (votes|voters|ballots|people|respondents|responses)"
)
_BODY_WEIGHTS = (20, 450)  # in kilograms or pounds
_FEWEST_PEOPLE = 5  # a column "judge" with fewer values is a category


def _name(column: Column) -> str:
    """Return the header's words, or nothing for a column like freq.air, which tells of one item."""
    if column.is_sparse or column.item or column.is_as_is:
        return ""
    return " ".join(word for word in words_of(column.header) if word.isalnum() or word == "#")


def is_id(types: ColumnTypes, column: Column) -> bool:
    """Return whether a column looks like an id.

    A name like "id" is enough. One like "case" or "region id" needs a new value in each row.
    """
    name = _name(column)
    if not (_ID.fullmatch(name) or _MAY_BE_ID.fullmatch(name)):
        return False
    numbers = types.quick_numbers(column)
    if numbers is not None and (np.nan_to_num(numbers) % 1).any():
        return False
    counts = [count for text, count in types.texts(column).counts.items() if text is not None]
    if not _ID.fullmatch(name):
        return len(counts) == sum(counts) > 2
    is_many = len(counts) >= min(_FEWEST_PEOPLE, sum(counts) / 2)
    return bool(counts) and (name.endswith("id") or is_many)


def repeating_ids(types: ColumnTypes, columns: Sequence[Column]) -> Column | None:
    """Return the column of plain data that tells which rows are one person's."""
    for column in columns:
        if is_id(types, column):
            counts = types.texts(column).counts
            if any(count > 1 for text, count in counts.items() if text is not None):
                return column
    return None


def option_for(types: ColumnTypes, column: Column, has_costs: bool) -> str | None:
    """Return the option that should read the column, if it looks like no feature."""
    name = _name(column)
    is_named_so = _WEIGHT.fullmatch(name) or _COUNT.fullmatch(name)
    if not is_named_so or not types.has_numbers_only(column):
        return "group" if is_id(types, column) else None
    numbers = types.plain_numbers(column, "a number")
    known = numbers[~np.isnan(numbers)]
    if not 0 <= known.min() < known.max():
        return None
    if _WEIGHT.fullmatch(name):
        is_of_body = _BODY_WEIGHTS[0] <= known.min() and known.max() <= _BODY_WEIGHTS[1]
        return None if name == "weight" and is_of_body else "weights"
    is_problem_size = has_costs and name == "n"
    return "counts" if is_count(known).all() and not is_problem_size else None
