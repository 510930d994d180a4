"""Telling a column of categories from one of free text, alike for files and for frames."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping

import pandas as pd

MOST_LEVELS_OF_ANY_COLUMN = 20

_COMMENTS = {"comment", "comments", "remark", "remarks", "feedback", "notes", "why"}


def natural_order(names: Iterable[str]) -> list[str]:
    """Sort so that L2 comes before L10."""

    def key(name: str) -> tuple[list[tuple[int, str]], str]:
        parts = re.split(r"([0-9]+)", name)
        numbered = [(len(p.lstrip("0")), p.lstrip("0")) for p in parts[1::2]]
        keys = [(0, part) for part in parts]
        keys[1::2] = numbered
        return keys, name

    return sorted(names, key=key)


def has_too_many_levels(n_levels: int, n_values: int) -> bool:
    return n_levels > max(MOST_LEVELS_OF_ANY_COLUMN, n_values // 2)


def is_free_text(counts: Mapping[str, int], n_rows: int, header: str) -> bool:
    """Return whether a column with these counts of its texts has too many, or holds comments."""
    n_filled = sum(counts.values())
    if has_too_many_levels(len(counts), n_filled):
        return True
    header_words = re.findall(r"[^\W\d_]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", header).lower())
    is_for_comments = 2 * n_filled <= n_rows or not _COMMENTS.isdisjoint(header_words)
    # People who have nothing to say do so alike, in a word.
    phrases = [count for text, count in counts.items() if " " in text]
    are_individual = 2 * len(phrases) >= len(counts) and 4 * len(phrases) > 3 * sum(phrases)
    return is_for_comments and are_individual


def holds_strings(column: pd.Series) -> bool:
    may_be_text = column.dtype.kind in "OU" and not isinstance(column.dtype, pd.CategoricalDtype)
    return may_be_text and pd.api.types.infer_dtype(column) == "string"


def is_declared_text(column: pd.Series) -> bool:
    """Return whether it has the type "string", as a file's free text has, and no default."""
    return isinstance(column.dtype, pd.StringDtype) and column.dtype.na_value is pd.NA


def with_categories(frame: pd.DataFrame) -> pd.DataFrame:
    """Return a frame in which strings with few values are categories, as a CSV file's would be."""
    typed = frame
    for position, dtype in enumerate(frame.dtypes):
        if dtype.kind not in "OU":
            continue
        column = frame.iloc[:, position]
        if not holds_strings(column) or is_declared_text(column):
            continue
        counts = Counter(column.dropna())
        if counts and not is_free_text(counts, len(column), str(column.name)):
            levels = natural_order(counts)
            codes = pd.Index(levels, dtype=object).get_indexer(column.astype(object))
            typed = typed.copy(deep=False)
            typed.isetitem(position, pd.Categorical.from_codes(codes, levels))
    return typed
