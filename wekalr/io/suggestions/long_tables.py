"""Tables with a row for each id and item, and a column that ranks the items of an id."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
import pandas as pd

from wekalr._utils.types import Array
from wekalr.io.problems import Keywords
from wekalr.io.raw_table import Column
from wekalr.io.suggestions.sample import Sample
from wekalr.io.suggestions.vocabulary import speaks_of_ranking

_MOST_COLUMNS = 12  # that are tried in each role
_MOST_IDS = 50  # whose rows are looked at


def long_readings(sample: Sample, columns: Sequence[Column]) -> Iterator[Keywords]:
    """Yield the options for the first id, item and value that fit."""
    values = [c for c in columns if (ranks := sample.ranks(c)) is not None and 1 in ranks]
    values.sort(key=lambda column: not speaks_of_ranking(column.header))
    keys = [column for column in columns[:_MOST_COLUMNS] if None not in sample.texts(column)]
    if not values or len(keys) < 2:
        return
    codes = {column: _codes(sample, column) for column in [*keys, *values[:_MOST_COLUMNS]]}
    keys = [column for column in keys if 0 < codes[column].max() < len(codes[column]) / 2]
    for id_columns in [*zip(keys), *pairwise(keys)]:
        ids = _combined(*(codes[column] for column in id_columns))
        (rows,) = np.nonzero(ids < _MOST_IDS)
        items = [c for c in keys if c not in id_columns and _are_unique(ids[rows], codes[c][rows])]
        items.sort(key=lambda column: not sample.is_text(column))
        for value in values[:_MOST_COLUMNS] if items else ():
            # In a panel, the year and the wave go together; an item takes now this rank, now that.
            item = next(
                (c for c in items if _vary_freely(codes[c][rows], codes[value][rows])), None
            )
            if item and value not in id_columns:
                names = [column.header for column in (*id_columns, item, value)]
                if meanings := _meanings(sample, value, ids, rows):
                    yield from ({"long": names} | meaning for meaning in meanings)
                    return


def _meanings(sample: Sample, value: Column, ids: Array, rows: Array) -> list[Keywords]:
    """Return what the values may be: ranks, which hardly repeat in an id, or a lone 1."""
    numbers = sample.types.quick_numbers(value.as_codes())
    if numbers is None:
        numbers = sample.types.texts(value).array(_digits_in)
    by_id = pd.Series(numbers[rows]).where(numbers[rows] > 0).groupby(ids[rows])
    reverse = {"columns": "scores", "costs": "drop"}
    if (by_id.sum() == 1).all():
        return [reverse]
    are_ranks = (by_id.nunique() == by_id.count()) & (by_id.min() == 1) & (by_id.count() > 1)
    return [{"columns": "ranks"}, reverse] if are_ranks.mean() > 0.5 else []


def _digits_in(text: str | None) -> float:
    digits = "".join(filter(str.isdecimal, text or ""))
    return float(digits) if digits else np.nan


def _codes(sample: Sample, column: Column) -> Array:
    """Number the column's values from 0, in the order of their first rows."""
    numbers = sample.types.quick_numbers(column)
    if numbers is None:
        return sample.types.texts(column).codes
    return np.asarray(pd.factorize(numbers, use_na_sentinel=False)[0])


def _combined(first: Array, second: Array | None = None) -> Array:
    if second is None:
        return first
    return np.asarray(pd.factorize(first * (np.int64(second.max()) + 1) + second)[0])


def _are_unique(ids: Array, items: Array) -> bool:
    return bool(_combined(ids, items).max() + 1 == len(ids) >= 2 * (ids.max() + 1))


def _vary_freely(items: Array, values: Array) -> bool:
    return bool(_combined(items, values).max() + 1 > len(np.unique(items)))
