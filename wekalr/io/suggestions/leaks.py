"""Features that give the answer away, so that a ranker would score well on noise."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import product

import numpy as np

from wekalr._utils.types import Array
from wekalr.data.features import folded
from wekalr.io.layouts.column_types import ColumnTypes
from wekalr.io.raw_table import Column
from wekalr.io.suggestions.vocabulary import speaks_of_ranking
from wekalr.io.words import Words, split_shared, words_of

_FEWEST_ROWS = 4
_NEARLY_ALL = 0.95
# For the share of blanks among the labels that come last, and its excess over the others' share.
_NOTABLE_SHARE = 0.2
_LARGE_GAP = 0.5


def leaks(
    types: ColumnTypes, columns: Sequence[Column], y: Array, labels: list[str]
) -> Iterator[list[Column]]:
    """Yield each column, or family of columns with one for each label, that repeats the answer."""
    columns = [column for column in columns if not column.is_as_is]
    ranks = y[types.sampled_rows]
    if y.ndim == 3:
        ranks = ranks.sum(axis=1).astype(float)
    for column in columns:
        is_text = types.quick_numbers(column) is None
        if is_text and _names_a_place(types.sample(column), ranks, labels):
            yield [column]
    for subject, family in _by_label(columns, labels).items():
        values = _as_numbers(types, list(family.values()))
        family_ranks = ranks[:, list(family)]
        is_whole = len(family) == len(labels)
        is_blank_if_last = len(family) > 1 and _is_blank_where_last(values, family_ranks, ranks)
        if is_blank_if_last or (is_whole and _follows(values, family_ranks)):
            yield list(family.values())
        elif speaks_of_ranking(" ".join(subject)):
            for index, column in enumerate(family.values()):
                if _beyond_chance(_are_same, values[:, index], family_ranks[:, index]):
                    yield [column]


def _by_label(columns: Sequence[Column], labels: list[str]) -> dict[Words, dict[int, Column]]:
    """Return columns like "time bus" and "time car", by their other words and their label."""
    label_of: dict[Words, int] = {}
    for names in (split_shared(labels)[1], list(map(words_of, labels))):
        label_of |= {name: index for index, name in enumerate(names) if any(map(str.isalpha, name))}
    lengths = set(map(len, label_of))
    families: dict[Words, dict[int, Column]] = defaultdict(dict)
    for column in columns:
        words = words_of(f"{column.question} {column.item}" if column.item else column.header)
        for start, length in product(range(len(words)), lengths):
            if (label := label_of.get(words[start : start + length])) is not None:
                families[(*words[:start], "", *words[start + length :])][label] = column
    return families


def _as_numbers(types: ColumnTypes, columns: list[Column]) -> Array:
    """Return the sampled rows as numbers, with texts such as yes and no in alphabetical order."""
    numbers = [types.quick_numbers(column.as_codes()) for column in columns]
    if all(each is not None for each in numbers):
        return np.column_stack([each[types.sampled_rows] for each in numbers if each is not None])
    texts = [types.sample(column) for column in columns]
    distinct = sorted({text for each in texts for text in each if text})
    number_of: dict[str | None, float] = {text: index for index, text in enumerate(distinct)}
    return np.array([[number_of.get(text, np.nan) for text in each] for each in texts]).T


def _is_blank_where_last(values: Array, family_ranks: Array, ranks: Array) -> bool:
    """Return whether blanks mark the last labels, as if an item not picked had no price."""
    worst = np.fmax.reduce(ranks, axis=1, keepdims=True)
    is_last = family_ranks == worst
    is_ahead = family_ranks < worst
    # A label that is always blank, and always last, tells nothing about any one row.
    is_blank = np.isnan(values)
    varies = is_blank.any(axis=0) & ~is_blank.all(axis=0)
    blank_if_last = is_blank[is_last & varies]
    blank_if_ahead = is_blank[is_ahead & varies]
    if min(blank_if_last.sum(), len(blank_if_ahead)) < 2 * _FEWEST_ROWS:
        return False
    if_last = blank_if_last.mean()
    if_ahead = blank_if_ahead.mean()
    is_hardly_ever_ahead = if_last >= max(_NOTABLE_SHARE, 10 * if_ahead)
    return bool(is_hardly_ever_ahead or if_last - if_ahead >= _LARGE_GAP)


def _names_a_place(texts: list[str | None], ranks: Array, labels: list[str]) -> bool:
    """Return whether the cells name the label in one place, those at one end, or all in order."""
    index_of = {folded(label): index for index, label in enumerate(labels)}
    named_by = {}
    for text in filter(None, set(texts)):
        parts = [text] if folded(text) in index_of else re.split("[;,|>=]", text)
        names = [folded(part) for part in parts if part.strip()]
        if names and all(name in index_of for name in names):
            named_by[text] = [index_of[name] for name in names]
    rows = [row for row, text in enumerate(texts) if text in named_by]
    if 2 * len(rows) <= sum(map(bool, texts)):
        return False
    stated_places = np.full((len(rows), len(labels)), np.nan)
    for places, row in zip(stated_places, rows, strict=True):
        named = named_by[texts[row] or ""]
        places[named] = np.arange(len(named)) if len(named) == len(labels) else 0
    ranks = ranks[rows]
    places, counts = np.unique(ranks[stated_places == 0], return_counts=True)
    usual = places[counts.argmax()] if len(places) else np.nan

    def agree(stated_places: Array, ranks: Array) -> Array:
        return np.asarray(((stated_places == 0) == (ranks == usual)).all(axis=1))

    return _follows(stated_places, ranks) or _beyond_chance(agree, stated_places, ranks)


def _follows(values: Array, ranks: Array) -> bool:
    """Return whether each row's values, up or down, never contradict its ranks.

    Blanks go to one end.
    """

    def agree(values: Array, ranks: Array) -> Array:
        # Labels of unknown place sort last, and their values do not count.
        order = np.lexsort((values, ranks))
        along = np.take_along_axis(np.where(np.isnan(ranks), np.nan, values), order, axis=1)
        return np.asarray(~(along[:, 1:] < along[:, :-1]).any(axis=1))

    for blank, sign in product((np.inf, -np.inf), (1, -1)):
        filled = sign * np.where(np.isnan(values), blank, values)
        telling = _varies(np.where(np.isnan(ranks), np.nan, filled)) & _varies(ranks)
        if _beyond_chance(agree, filled[telling], ranks[telling]):
            return True
    return False


def _varies(rows: Array) -> Array:
    return np.asarray(np.fmin.reduce(rows, axis=1) < np.fmax.reduce(rows, axis=1))


def _beyond_chance(agree: Callable[[Array, Array], Array], values: Array, ranks: Array) -> bool:
    """Return whether nearly all rows agree, and far more than do with the answers of other rows."""
    if len(values) < _FEWEST_ROWS or (share := agree(values, ranks).mean()) < _NEARLY_ALL:
        return False
    rng = np.random.default_rng(0)
    chance = np.mean([agree(rng.permutation(values), ranks).mean() for _ in range(20)])
    return bool(1 - share <= (1 - chance) / 10 and chance ** len(values) < 0.01)


def _are_same(values: Array, ranks: Array) -> Array:
    return np.asarray((values == ranks) | (np.isnan(values) & np.isnan(ranks)))
