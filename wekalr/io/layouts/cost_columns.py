"""The labels' costs: in columns like cost:LABEL, or behind rankings that were read from costs."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from wekalr._utils.types import Array
from wekalr.errors import listed
from wekalr.io import headers, ranking_text
from wekalr.io.layouts.answers import Rankings
from wekalr.io.layouts.column_types import ColumnTypes
from wekalr.io.options import ReadOptions
from wekalr.io.raw_table import Column
from wekalr.rankings.costs import LARGEST, rows_against_costs
from wekalr.rankings.encodings import dense_ranks

# If a larger share of the rows disagrees, the columns are features, like prices.
_MOST_SLIPS = 0.2


def cost_columns(columns: Sequence[Column]) -> dict[str, Column]:
    """Return the columns headed cost:LABEL by their labels, if there are several."""
    headed = [column for column in columns if headers.has_prefix(column.header, headers.COST)]
    by_label = {column.header[len(headers.COST) :]: column for column in headed}
    return by_label if len(by_label) > 1 else {}


def _numbers(types: ColumnTypes, columns: Sequence[Column]) -> Array:
    return np.column_stack([types.plain_numbers(column, "a cost") for column in columns])


def read_costs(types: ColumnTypes, by_label: dict[str, Column]) -> Rankings:
    costs = _numbers(types, list(by_label.values()))
    ranking_text.check_labels(list(by_label), len(costs), types.table.path, types.table.header_line)
    unclear = np.zeros(len(costs), bool)
    return Rankings(dense_ranks(costs), list(by_label), unclear, is_stated=True, costs=costs)


def with_costs_beside(
    types: ColumnTypes, rankings: Rankings, free: Sequence[Column]
) -> tuple[Rankings, list[Column]]:
    """Return rankings with any costs that stand beside them, and the columns of those costs.

    Ignored columns are compared too: the costs that are left still give the answer away.
    """
    table = types.table
    by_label = cost_columns(table.columns)
    present = [position for position, label in enumerate(rankings.labels) if label in by_label]
    columns = [by_label[rankings.labels[position]] for position in present]
    used = [column for column in columns if column in free]
    if len(columns) < 2 or not used:
        return rankings, []

    names = listed(column.header for column in used)
    costs = _numbers(types, columns)
    y = rankings.y[:, present] if rankings.y.ndim == 2 else rankings.y[:, present][:, :, present]
    differs = rows_against_costs(costs, y)
    if differs.sum() > _MOST_SLIPS * len(differs):
        table.notes.append(f"{names} are not the costs behind the rankings, but features.")
        return rankings, []
    if len(used) < len(rankings.labels):
        table.notes.append(f"{names} are left out: only some labels have their costs (`keep=`).")
        return rankings, used
    if differs.any():
        cause = f"the ranking is not that of {names}. Mend the file, or name either in `ignore=`"
        raise table.error(cause, int(differs.argmax()), {"ignore": [c.header for c in used]})
    return replace(rankings, costs=costs), used


def costs_to_keep(rankings: Rankings, options: ReadOptions, notes: list[str]) -> Array | None:
    costs = rankings.costs
    if costs is None or options.costs == "drop":
        return None
    is_last = options.unranked == "last" and np.isnan(costs).any()
    if is_last or (np.abs(costs) > LARGEST).any():
        notes.append(
            f"Only the order is kept, since {'a blank' if is_last else 'an infinite cost'} has no "
            "size. To keep the costs, write a penalty in its place."
        )
        return None
    if not rankings.is_stated:
        kept = "The scores are kept, negated, as costs" if options.columns == "scores" else None
        notes.append(f"{kept or 'The costs are kept'}, and most rankers use them (`costs='drop'`).")
    return costs
