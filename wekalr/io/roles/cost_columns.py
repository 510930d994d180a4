"""The labels' costs: in columns like cost:LABEL, or behind rankings that were read from costs."""

import numpy as np

from wekalr._utils.types import Array
from wekalr.errors import listed
from wekalr.io import headers, ranking_text
from wekalr.io.options import ReadOptions
from wekalr.io.raw_table import Column
from wekalr.io.roles.answers import Rankings
from wekalr.io.roles.column_types import ColumnTypes
from wekalr.rankings.costs import LARGEST, contradict
from wekalr.rankings.encodings import dense_ranks

# If a larger share of the rows disagrees, the columns are features, like prices.
_MOST_SLIPS = 0.2


class CostColumns:
    def __init__(self, types: ColumnTypes, free: list[Column]) -> None:
        self._types, self._table = types, types.table
        stated = [column for column in free if headers.has_prefix(column.header, headers.COST)]
        self.columns = stated if len(stated) > 1 else []
        self._labels = [column.header[len(headers.COST) :] for column in self.columns]

    def _numbers(self) -> Array:
        return np.column_stack([self._types.plain_numbers(c, "a cost") for c in self.columns])

    def as_rankings(self) -> Rankings:
        table, costs = self._table, self._numbers()
        ranking_text.check_labels(self._labels, len(costs), table.path, table.header_line)
        is_unclear = np.zeros(len(costs), bool)
        return Rankings(dense_ranks(costs), self._labels, is_unclear, is_stated=True, costs=costs)

    def beside(self, found: Rankings) -> Array | None:
        """The costs of rankings that were found elsewhere. None if the columns are features."""
        names = listed(column.header for column in self.columns)
        if sorted(self._labels) == sorted(found.labels):
            costs = self._numbers()[:, [self._labels.index(label) for label in found.labels]]
            differs = contradict(costs, found.y)
            if not differs.any():
                return costs
            if differs.sum() <= _MOST_SLIPS * len(differs):
                raise self._table.error(
                    f"the ranking is not that of {names}. Mend the file, or --ignore either",
                    int(differs.argmax()),
                )
        self._table.notes.append(f"{names} are not the costs behind the rankings, but features.")
        return None


def costs_to_keep(found: Rankings, options: ReadOptions, notes: list[str]) -> Array | None:
    costs = found.costs
    if costs is None or options.costs == "drop":
        return None
    is_last = options.unranked == "last" and np.isnan(costs).any()
    if is_last or (np.abs(costs) > LARGEST).any():
        notes.append(
            f"Only the order is kept, since {'a blank' if is_last else 'an infinite cost'} has no "
            "size. To keep the costs, write a penalty in its place."
        )
        return None
    if not found.is_stated:
        kept = "The scores are kept, negated, as costs" if options.columns == "scores" else None
        notes.append(f"{kept or 'The costs are kept'}, and most rankers use them (--costs drop).")
    return costs
