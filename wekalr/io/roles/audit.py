"""Features that should be none: they give the answer away, or say who stands behind a row."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import product

import numpy as np

from wekalr._utils.types import Array
from wekalr.data.features import folded
from wekalr.data.people import is_count
from wekalr.io import words
from wekalr.io.raw_table import Column
from wekalr.io.roles.column_types import ColumnTypes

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
_KEEP = "If it is a feature, list the features with --keep, or start its header with as-is:"
_LEAK = f"repeats the answer, so a model would only read it back. --ignore leaves it out. {_KEEP}"


def _name(column: Column) -> str:
    name = column.question if column.item else column.header
    return " ".join(word for word in words.words_of(name) if word.isalnum() or word == "#")


def is_id(types: ColumnTypes, column: Column) -> bool:
    name = _name(column)
    if column.is_as_is or not (_ID.fullmatch(name) or _MAY_BE_ID.fullmatch(name)):
        return False
    numbers, counts = types.quick_numbers(column), dict(types.texts(column).counts)
    n_rows = len(types.table.lines) - counts.pop(None, 0)
    if not counts or (numbers is not None and (np.nan_to_num(numbers) % 1).any()):
        return False
    if name.endswith("id") and _ID.fullmatch(name):
        return True
    return len(counts) >= min(5, n_rows / 2) if _ID.fullmatch(name) else len(counts) == n_rows > 2


def objections(
    types: ColumnTypes,
    features: Sequence[Column],
    y: Array,
    labels: list[str],
    has_costs: bool = False,
) -> Iterator[tuple[Column, str]]:
    """Each such feature, with the cause."""
    features = [column for column in features if not column.is_as_is]
    for column in features:
        name = _name(column)
        numbers = (
            types.numbers(column) if _WEIGHT.fullmatch(name) or _COUNT.fullmatch(name) else None
        )
        known = np.zeros(0) if numbers is None else numbers[~np.isnan(numbers)]
        varies = len(known) > 1 and 0 <= known.min() < known.max()
        # A person's weight in kilograms or pounds, and the size of a problem, are features.
        if varies and _WEIGHT.fullmatch(name):
            if name != "weight" or known.min() < 20 or known.max() > 450:
                yield column, f"looks like sampling weights; say so with --weights. {_KEEP}"
        elif varies and is_count(known).all() and not (has_costs and name == "n"):
            yield column, f"looks like counts of people; say so with --counts. {_KEEP}"
        elif is_id(types, column):
            yield column, f"looks like an id; say so with --id or --group, or --ignore it. {_KEEP}"
    ranks = y[types.sampled_rows]
    ranks = ranks if y.ndim == 2 else ranks.sum(axis=1).astype(float)
    for column in _copies(types, features, np.nan_to_num(ranks, nan=np.inf), labels):
        yield column, _LEAK


def _copies(
    types: ColumnTypes, features: Sequence[Column], ranks: Array, labels: list[str]
) -> Iterator[Column]:
    index_of = {folded(label): at for at, label in enumerate(labels)}
    spelled = [words.words_of(label) for label in labels]
    stems = {
        said: at
        for each in (words.split_shared(labels)[1], spelled)
        for at, said in enumerate(each)
        if any(map(str.isalpha, said))
    }
    families: dict[words.Words, dict[int, Column]] = {}
    for column in features:
        said = words.words_of(f"{column.question} {column.item}" if column.item else column.header)
        for start, size in product(range(len(said)), set(map(len, stems))):
            if (at := stems.get(said[start : start + size])) is not None:
                families.setdefault((*said[:start], "", *said[start + size :]), {})[at] = column
        if types.quick_numbers(column) is None and _names_them(
            types.sample(column), ranks, index_of
        ):
            yield column
    for key, family in families.items():
        values = np.column_stack([_as_numbers(types, column) for column in family.values()])
        theirs = ranks[:, list(family)]
        if len(family) == len(labels) and _follows(values, theirs):
            yield from family.values()
        elif words.speaks_of_ranking(" ".join(key)):
            for at, column in enumerate(family.values()):
                if _beyond_chance(
                    lambda a, b: (a == b).all(axis=1), values[:, [at]], theirs[:, [at]]
                ):
                    yield column


def _as_numbers(types: ColumnTypes, column: Column) -> Array:
    """Yes and no, or any other texts, count in their alphabetical order."""
    if (numbers := types.quick_numbers(column)) is not None:
        return np.asarray(numbers[types.sampled_rows])
    texts = types.sample(column)
    order = {text: at for at, text in enumerate(sorted(filter(None, set(texts))))}
    return np.array([order.get(text or "", np.nan) for text in texts], dtype=float)


def _names_them(texts: list[str | None], ranks: Array, index_of: dict[str, int]) -> bool:
    """Whether the cells name the label in some one place, or those at one end."""
    lists = {
        text: [index_of[folded(text)]]
        if folded(text) in index_of
        else [index_of.get(folded(x)) for x in re.split("[;,|>=]", text) if x.strip()]
        for text in filter(None, set(texts))
    }
    rows = [row for row, text in enumerate(texts) if text and None not in (lists[text] or [None])]
    if not rows or 2 * len(rows) <= sum(map(bool, texts)):
        return False
    said = np.full((len(rows), len(index_of)), np.nan)
    for values, row in zip(said, rows, strict=True):
        named = np.array(lists[texts[row] or ""])
        values[named] = np.arange(len(named)) if len(named) == len(index_of) else 0
    ranks = ranks[rows]
    places, counts = np.unique(ranks[said == 0], return_counts=True)
    usual = places[counts.argmax()] if len(places) else np.nan
    return _follows(said, ranks) or _beyond_chance(
        lambda a, b: ((a == 0) == (b == usual)).all(axis=1), said, ranks
    )


def _follows(values: Array, ranks: Array) -> bool:
    """Whether each row's values, up or down, never contradict its ranks. Blanks go to one end."""

    def agree(values: Array, ranks: Array) -> Array:
        along = np.take_along_axis(values, np.lexsort((values, ranks)), axis=1)
        return np.asarray((along[:, 1:] >= along[:, :-1]).all(axis=1))

    ways = (np.nan_to_num(values, nan=np.inf), np.nan_to_num(values, nan=-np.inf))
    used = (ways[0] != ways[0][:, :1]).any(axis=1) & (ranks != ranks[:, :1]).any(axis=1)
    return any(
        _beyond_chance(agree, sign * way[used], ranks[used]) for way in ways for sign in (1, -1)
    )


def _beyond_chance(agree: Callable[[Array, Array], Array], values: Array, ranks: Array) -> bool:
    """Whether nearly all rows agree, and far more than do with the answers of other rows."""
    if len(values) < 4 or (share := agree(values, ranks).mean()) < 0.95:
        return False
    rng = np.random.default_rng(0)
    chance = np.mean([agree(rng.permutation(values), ranks).mean() for _ in range(20)])
    return bool(1 - share <= (1 - chance) / 10 and chance ** len(values) < 0.01)
