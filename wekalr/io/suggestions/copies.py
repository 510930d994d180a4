"""Columns that give the same rankings again, as many published copies of the benchmarks have."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from wekalr._utils.types import Array
from wekalr.data.dataset import default_labels
from wekalr.errors import FormatError
from wekalr.io.layouts.answers import Rankings
from wekalr.io.layouts.layout import Layout, ranking_columns, under_wekalr_headers
from wekalr.io.layouts.rankings import read_layout
from wekalr.io.raw_table import Column
from wekalr.io.suggestions.list_columns import lists_in
from wekalr.io.suggestions.questions import find_questions
from wekalr.io.suggestions.sample import Sample
from wekalr.rankings.encodings import to_preferences


def second_copies(
    sample: Sample, layout: Layout, labels: list[str], columns: Sequence[Column]
) -> Iterator[tuple[Layout, bool]]:
    """Yield each layout that may be a copy, and whether its headers say that it must be."""
    types = sample.types
    columns = [column for column in columns if not column.is_as_is]
    if len(layout.columns) > 1:
        own_lists = ranking_columns(types, columns)
        yield from ((Layout([column]), True) for column in own_lists)
        for column in filter(sample.is_text, columns) if layout.is_ours else ():
            lists = None if column in own_lists else lists_in(sample, column)
            if lists and lists.are_surely_labels and lists.separator is None:
                yield Layout([column]), True
        return
    if own := under_wekalr_headers(sample.table, columns):
        yield own, True
        return
    # One name too many, so that a longer run of L1, L2, … is not taken in part.
    for names in (set(labels), set(default_labels(len(labels) + 1))):
        named = [column for column in columns if column.header in names]
        if len(named) == len(labels) and all(map(types.has_numbers_only, named)):
            values = [types.plain_numbers(column, "a rank") for column in named]
            yield Layout(named), not any(_are_no_ranks(each, len(labels)) for each in values)
            return
    numeric = [column for column in columns if not sample.is_text(column)]
    for question in find_questions(sample, numeric):
        if question.is_certain and len(question.columns) == len(labels):
            yield Layout(question.columns), False


def _are_no_ranks(numbers: Array, n_labels: int) -> bool:
    known = numbers[~np.isnan(numbers)]
    return bool(((known < 0) | (known > n_labels)).any() or (known % 0.5).any())


def compare(sample: Sample, rankings: Rankings, copy: Layout) -> tuple[Array, list[str]]:
    """Return the rows in which a copy differs, in the way that it best reads, and its labels."""
    options = sample.options
    if copy.holds:
        layouts = [copy]
    elif len(copy.columns) == 1:
        layouts = [replace(copy, holds="lists")]
    else:
        layouts = [replace(copy, holds="ranks"), replace(copy, holds="orderings")]
    best = np.ones(len(rankings.y), bool), rankings.labels
    for layout in layouts:
        with suppress(FormatError):
            other = read_layout(sample.types.on_a_copy(), layout, options)
            if len(other.labels) != len(rankings.labels):
                continue
            is_named_alike = set(other.labels) == set(rankings.labels)
            labels = other.labels if is_named_alike else rankings.labels
            order = [labels.index(label) for label in rankings.labels]
            theirs = to_preferences(other.y)[:, order][:, :, order]
            differs = (theirs != to_preferences(rankings.y)).any(axis=(1, 2))
            if differs.sum() < best[0].sum():
                best = differs, labels
    return best
