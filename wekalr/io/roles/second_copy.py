"""Columns beside a ranking column that give the same ranks again."""

from collections.abc import Sequence

import numpy as np

from wekalr.data.dataset import default_labels
from wekalr.errors import listed, shown
from wekalr.io import headers
from wekalr.io.raw_table import Column
from wekalr.io.roles.answers import Rankings
from wekalr.io.roles.column_types import ColumnTypes
from wekalr.io.roles.label_columns import LabelColumns, holds_permutations
from wekalr.io.tables import cells
from wekalr.rankings import encodings


def second_copy(types: ColumnTypes, columns: Sequence[Column], labels: list[str]) -> list[Column]:
    m, ranks = len(labels), {}
    for column in columns:
        if types.quick_numbers(column) is not None or all(
            text is None or cells.is_number(text) for text in types.texts(column).values
        ):
            numbers = types.plain_numbers(column, "a rank")
            if not (np.nan_to_num(numbers[types.sampled_rows], posinf=0, neginf=0) % 0.5).any():
                ranks[column] = numbers
    # One name too many, so that a longer run of L1, L2, … is not taken in part.
    for names in (set(labels), set(default_labels(m + 1))):
        named = [column for column in columns if column.header in names]
        if len(named) == m and all(column in ranks for column in named):
            return named
    for start in reversed(range(len(columns) - m + 1)):
        run = list(columns[start : start + m])
        if all(column in ranks for column in run) and all(
            holds_permutations(np.column_stack([ranks[column][:stop] for column in run]))
            for stop in (1, None)
        ):
            return run
    return []


def check_agreement(
    types: ColumnTypes, rankings: Rankings, column: Column, copy: LabelColumns, meaning: str | None
) -> None:
    """The ranking column settles whether its copy holds ranks or orderings."""
    labels, names = rankings.labels, [each.header for each in copy.columns]
    if copy.holds_names or headers.ordering_place(names[0]) is not None or meaning == "orderings":
        readings = [copy.as_orderings(labels if copy.holds_names else None).y]
    elif meaning in ("scores", "costs"):
        readings = [copy.as_costs(names).y]
    else:
        readings = [copy.as_ranks(names).y]
        is_open = meaning is None and not copy.wording.is_ours and names[0] not in labels
        if is_open and encodings.is_complete(readings[0]).all():
            readings.append(encodings.ranks_of(readings[0]))
    row, detail = None, "they have different numbers of labels"
    if readings[0].shape[1] == len(labels):
        expected = encodings.to_preferences(rankings.y)
        differing = ((encodings.to_preferences(y) != expected).any(axis=(1, 2)) for y in readings)
        wrong = min(differing, key=np.count_nonzero)
        if not wrong.any():
            types.table.notes.append(
                f"The columns {listed(names)} repeat the rankings, and are left out."
            )
            return
        row = int(wrong.argmax())
        detail = f"{shown(types.texts(column)[row] or cells.UNKNOWN)} against {copy.row_text(row)}"
    raise types.table.error(
        f"the ranking column and the columns {shown(','.join(names))} disagree: {detail}. Mend the "
        "file, leave one out with --ignore, or make the text a feature with --nominal",
        row,
    )
