"""A column for each place, which holds the name or the number of the label in that place."""

import re
from dataclasses import replace
from itertools import chain

import numpy as np

from wekalr._utils.types import Array
from wekalr.data.dataset import default_labels
from wekalr.data.features import folded
from wekalr.errors import counted
from wekalr.io import headers, limits, ranking_text
from wekalr.io.coded import Coded
from wekalr.io.layouts.answers import CODE_HINT, Answers, Rankings
from wekalr.io.layouts.column_types import ColumnTypes
from wekalr.io.layouts.label_columns import LabelColumns, Names
from wekalr.io.layouts.layout import Layout, mention, no_such_column
from wekalr.io.options import ReadOptions
from wekalr.io.ranking_text import Chain

_LARGEST_SHARE_OF_SLIPS = 0.2  # of the rows that have a number; a code repeats far more often


def read_orderings(types: ColumnTypes, layout: Layout, options: ReadOptions) -> Rankings:
    label_columns = LabelColumns(types, layout.columns, options)
    declared = headers.declared_labels(layout.columns[0].header)
    if declared or label_columns.holds_names():
        if layout.labels and not mention(types, label_columns.columns, layout.labels):
            raise no_such_column(types.table, layout.labels)
        rankings, is_empty = _of_names(label_columns, declared or layout.labels, layout.is_ours)
    else:
        rankings, is_empty = _of_numbers(label_columns, layout)
    is_cut_short = len(rankings.labels) > len(layout.columns) or ~is_empty.any(axis=1)
    unclear = label_columns.unclear_rows(is_empty, np.isnan(rankings.y))
    unclear |= rankings.leaves_out & is_cut_short
    return replace(rankings, unclear=unclear, is_stated=layout.is_ours)


def _of_names(
    label_columns: LabelColumns, declared: list[str], is_ours: bool
) -> tuple[Rankings, Array]:
    rows = label_columns.names(declared)
    items_of = {} if is_ours else _several_in_one(rows, declared)
    if n_rows := sum(n for row, n in rows.counts.items() if items_of.keys() & set(row)):
        label_columns.table.notes.append(f"Items in one place tie, in {counted(n_rows, 'row')}.")

    def chains_of(row: Names) -> list[Chain]:
        return [[items_of.get(text, [text]) for text in row if text]]

    rankings = Answers(
        label_columns.types, label_columns.columns, rows, chains_of, declared
    ).rankings()
    is_empty = np.array([[text is None for text in row] for row in rows.values], bool)
    return rankings, is_empty.reshape(-1, len(label_columns.columns))[rows.codes]


def _several_in_one(rows: Coded[Names], declared: list[str]) -> dict[str, list[str]]:
    """Return the items of each cell that holds a list of what stands alone in other cells."""
    texts = [text for text in dict.fromkeys(chain(*rows.values)) if text is not None]
    alone = set(map(folded, declared or texts))
    items_of = {}
    for text in texts:
        items = [item for part in re.split("[;|,=]", text) if (item := part.strip())]
        if items == [text] or text in declared:
            continue
        is_known = [folded(item) in alone for item in items]
        is_list = all(is_known) or (any(is_known) and "," not in text)
        if is_list and not all(text in row for row in rows.values):
            items_of[text] = items
    return items_of


def _of_numbers(label_columns: LabelColumns, layout: Layout) -> tuple[Rankings, Array]:
    numbers = label_columns.numbers("a label's number")
    n_rows, width = numbers.shape
    is_empty = np.isnan(numbers)
    is_valid = (numbers >= 0) & (numbers <= limits.LABELS) & (numbers == numbers.round())
    label_columns.refuse(
        ~is_valid & ~is_empty, f"an ordering lists whole label numbers. {CODE_HINT}"
    )
    numbers = _at_first_places(label_columns, numbers, layout.is_ours)
    # A stray number must not add a label where most rows order the same ones.
    for start in (0, 1):
        is_usual = (numbers >= start) & (numbers < start + width)
        if 2 * is_usual.all(axis=1).sum() > n_rows:
            rule = f"most rows order {width} labels, from {start}"
            label_columns.refuse(~is_usual & ~np.isnan(numbers), rule)

    first = 0 if (numbers == 0).any() else 1
    if first == 0 or not layout.is_ours:
        label_columns.table.notes.append(f"The numbers in the label columns count from {first}.")
    labels = default_labels(max(width, int(np.nanmax(numbers, initial=0)) + 1 - first))
    if len(layout.labels) == len(labels):
        labels = layout.labels  # the numbers refer to them by position
    ranking_text.check_labels(labels, n_rows, label_columns.table.path, None)
    rows, places = np.nonzero(~np.isnan(numbers))
    ranks = np.full((n_rows, len(labels)), np.nan)
    ranks[rows, numbers[rows, places].astype(int) - first] = places
    return Rankings(ranks, labels, is_empty), np.isnan(numbers)


def _at_first_places(label_columns: LabelColumns, numbers: Array, is_strict: bool) -> Array:
    """Blank a number that its row has had before. One that often repeats is a code, and refused."""
    order = np.argsort(numbers, axis=1, kind="stable")
    ascending = np.take_along_axis(numbers, order, axis=1)
    is_repeat = np.zeros(numbers.shape, bool)
    np.put_along_axis(is_repeat, order[:, 1:], ascending[:, 1:] == ascending[:, :-1], axis=1)
    for number in np.unique(numbers[is_repeat]):
        repeats = is_repeat & (numbers == number)
        n_repeating = repeats.any(axis=1).sum()
        n_having = (numbers == number).any(axis=1).sum()
        is_slip = n_repeating <= max(1, _LARGEST_SHARE_OF_SLIPS * n_having)
        if is_strict or number == 0 or not is_slip:
            label_columns.refuse(repeats, f"an ordering cannot have a label twice. {CODE_HINT}")
    if n_rows := int(is_repeat.any(axis=1).sum()):
        label_columns.table.notes.append(
            f"An item named twice counts at its first place, in {counted(n_rows, 'row')}."
        )
    return np.where(is_repeat, np.nan, numbers)
