"""Whether a variable of SPSS or Stata is a category or a number, going by its value labels.

The type never depends on the codes that occur, so that any batch of rows reads alike.
"""

import re

import numpy as np

from wekalr.data.features import level_text
from wekalr.io.raw_table import Column, RawTable
from wekalr.io.suggestions.vocabulary import NO_ANSWER

_CONVENTIONAL_CODE = re.compile(r"9+[6-9]|77+|88+|99+[0-9]")
_CODES_OF_ONE_DIGIT = (8, 9)
_FEWEST_VALUES_OF_A_SCALE = 3


def settle_value_labels(table: RawTable) -> None:
    """Say of each labelled variable whether it is nominal, and which of its codes are no number."""
    for column in table.columns:
        labels = column.value_labels
        if labels:
            missing = [code for code in labels if _stands_for_no_answer(code, labels)]
            points = sorted(labels.keys() - missing)
            column.is_nominal = _are_categories(points, column)
            if len(points) == 1 and _lies_far_outside(points[0], column):
                missing += points
            column.missing_codes = tuple(missing)


def _is_a_quantity(code: float, label: str) -> bool:
    """Return whether the label has a number, like "90 or older". That of "99.

    Refused" does not count.
    """
    code_text = re.escape(level_text(code))
    return bool(re.search("[0-9]", re.sub(rf"^\W*{code_text}\s*[.)\]:=-]", "", label)))


def _stands_for_no_answer(code: float, labels: dict[float, str]) -> bool:
    """Return whether a code means no answer, as negative ones and 98, 99 or 999 usually do."""
    if code == 0 or _is_a_quantity(code, labels[code]):
        return False
    if code < 0:
        return -code not in labels or bool(NO_ANSWER.fullmatch(labels[code]))  # -3 to 3 is a scale
    if code in _CODES_OF_ONE_DIGIT and not any(0 <= other < 8 for other in labels):
        return True
    return bool(_CONVENTIONAL_CODE.fullmatch(level_text(code)) or NO_ANSWER.fullmatch(labels[code]))


def _are_categories(codes: list[float], column: Column) -> bool:
    """Return whether labelled codes are categories. A scale labels only its ends and its middle."""
    if len(codes) < 2:
        return False
    steps = set(np.diff(codes))
    if steps == {1} or len(codes) > 3:
        return True
    if all(_is_a_quantity(code, column.value_labels[code]) for code in codes):
        return False
    ends_in_code = len(codes) == 3 and codes[-1] in _CODES_OF_ONE_DIGIT
    starts_a_scale = codes[0] <= 1 or column.measure == "scale"
    return len(steps) > 1 or ends_in_code or not starts_a_scale


def _lies_far_outside(code: float, column: Column) -> bool:
    """Return whether it is further above the other values than twice their range."""
    others = column.values[~column.values.isin(list(column.value_labels))].dropna()
    is_quantity = _is_a_quantity(code, column.value_labels[code])
    if is_quantity or others.nunique() < _FEWEST_VALUES_OF_A_SCALE:
        return False
    return bool(code - others.max() > 2 * (others.max() - others.min()))
