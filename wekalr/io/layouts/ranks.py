"""A column for each label, which holds its rank, score or cost."""

import numpy as np

from wekalr._utils.types import Array
from wekalr.data.dataset import default_labels, first_repeat
from wekalr.data.features import folded
from wekalr.io import headers, ranking_text
from wekalr.io.layouts.answers import CODE_HINT, Rankings
from wekalr.io.layouts.column_types import ColumnTypes, code_remedies
from wekalr.io.layouts.label_columns import LabelColumns
from wekalr.io.layouts.layout import Layout, no_such_column
from wekalr.io.options import ReadOptions
from wekalr.rankings.encodings import dense_ranks


def read_ranks(types: ColumnTypes, layout: Layout, options: ReadOptions) -> Rankings:
    labels = _label_names(types, layout)
    ranking_text.check_labels(labels, len(types.table.lines), types.table.path, None)
    is_worded = bool(layout.number_of)
    columns = layout.columns if is_worded else [column.as_codes() for column in layout.columns]
    label_columns = LabelColumns(types, columns, options)
    meaning = "a rank" if layout.holds == "ranks" else "a number"
    if is_worded:
        numbers = _numbers_of_words(label_columns, layout.number_of, meaning)
    else:
        numbers = label_columns.numbers(meaning)
    is_blank = np.isnan(numbers)
    unclear = label_columns.unclear_rows(is_blank, is_blank, is_worded)

    if layout.holds != "ranks":
        sign = -1 if layout.holds == "scores" else 1
        costs = sign * numbers + 0.0  # a score of 0 must not become -0
        return Rankings(dense_ranks(costs), labels, unclear, costs=costs)
    if not is_worded:
        _check_ranks(label_columns, numbers)
        if (numbers == 0).any():
            types.table.notes.append("The numbers in the label columns count from 0.")
    ranks = -numbers if layout.is_reversed else numbers
    return Rankings(ranks, labels, unclear, is_stated=layout.is_ours)


def _label_names(types: ColumnTypes, layout: Layout) -> list[str]:
    if headers.has_prefix(layout.columns[0].header, headers.RANK) and not layout.labels:
        return [column.header[len(headers.RANK) :] for column in layout.columns]
    if not types.table.has_header:
        return layout.labels or default_labels(len(layout.columns))
    if layout.labels:
        raise no_such_column(types.table, layout.labels)
    items = [column.item for column in layout.columns]
    if all(items) and first_repeat(items) is None:
        return items
    return [column.header for column in layout.columns]


def _numbers_of_words(
    label_columns: LabelColumns, number_of: dict[str, float], meaning: str
) -> Array:
    columns = []
    for column in label_columns.columns:
        texts = label_columns.types.texts(column)
        odd = [text for text in texts.values if text and folded(text) not in number_of]
        if odd:
            remedies = code_remedies("unranked_code", odd)
            cause = f"is not {meaning} like the others, or one of `places=`. {CODE_HINT}"
            raise label_columns.types.text_error(column, odd[0], cause, *remedies)
        columns.append(texts.array(lambda text: number_of[folded(text)] if text else np.nan))
    return np.column_stack(columns)


def _check_ranks(label_columns: LabelColumns, ranks: Array) -> None:
    """Refuse numbers that are likelier to be codes than ranks."""
    n_labels = ranks.shape[1]
    rule = f"a rank of {n_labels} labels is from 1 to {n_labels}, or from 0. {CODE_HINT}"
    label_columns.refuse(
        (ranks < 0) | (ranks > n_labels), f"{rule}; for scores or costs, say so with `columns=`"
    )

    n_zeros = (ranks == 0).sum(axis=1)
    has_blank = np.isnan(ranks).any(axis=1)
    counts_from_one = (ranks == n_labels).any(axis=1) | ((n_zeros == 0) & ~has_blank)
    if counts_from_one.any():
        label_columns.refuse(
            ranks == 0, f"ranks count from 0 here but from 1 elsewhere. {CODE_HINT}"
        )
    if label_columns.options.unranked is not None and not has_blank.any():
        rule = (
            "no cell is blank, so `unranked=` has nothing to place. If 0 is unranked, say "
            "`unranked_code=0`; if ranks count from 0, leave `unranked=` out"
        )
        label_columns.refuse((ranks == 0) & (n_zeros > 1)[:, None], rule)
