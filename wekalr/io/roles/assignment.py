"""From a table to a dataset: which columns are the id, the target, the rankings, the features."""

from typing import Any

import numpy as np
import pandas as pd

from wekalr._utils.types import Array
from wekalr.data.dataset import Dataset, first_repeat, unused_name
from wekalr.errors import shown
from wekalr.io import headers
from wekalr.io.options import ReadOptions, split_names
from wekalr.io.raw_table import Column, RawTable
from wekalr.io.roles.column_types import ColumnTypes, as_nominal
from wekalr.io.roles.label_columns import Rankings
from wekalr.io.roles.ranking_finder import RankingFinder


class Roles:
    def __init__(self, table: RawTable, options: ReadOptions) -> None:
        self._table, self._options = table, options
        self._types = ColumnTypes(table)
        self._free = list(table.columns)
        names = [column.header for column in table.columns]
        self._nominal = [self._find(n, "--nominal") for n in options.nominal_names(names)]
        for name in split_names(options.ignore, names):
            self._find(name, "--ignore")
            self._free = [column for column in self._free if not _is_called(column, name)]
        if (repeat := first_repeat([column.header for column in self._free])) is not None:
            raise table.header_error(f"two columns are named {shown(repeat)}")
        self._ids = self._take_ids()

    def _find(self, name: str, flag: str) -> Column:
        for column in self._free:
            if _is_called(column, name):
                return column
        known = shown(", ".join(column.header for column in self._free), 300)
        raise self._table.header_error(f"{flag} names {shown(name)}, but the columns are {known}")

    def _take_ids(self) -> "pd.Series | None":
        if self._options.id is not None:
            column: Column | None = self._find(self._options.id, "--id")
        else:
            column = next((c for c in self._free if headers.has_prefix(c.header, headers.ID)), None)
        # pandas and R save their row names in a first column with no header.
        first = self._free[0] if self._free else None
        if first and first.header in ("", "Unnamed: 0") and not self._table.missing_is_unknown:
            self._free.remove(first)
            column = column or first
        if column is None:
            return None
        self._free = [other for other in self._free if other is not column]
        ids = (
            pd.Series(self._types.texts(column), dtype="string") if column.is_raw else column.values
        )
        return ids.rename(headers.plain_name(column.header) or "id")

    def _typed(self, column: Column) -> pd.Series:
        is_nominal = isinstance(column.values.dtype, pd.CategoricalDtype)
        if column in self._nominal and not is_nominal:
            return as_nominal(self._types.texts(column))
        return self._types.typed(column)

    def _dataset(
        self, columns: list[Column], y: Any = None, labels: Any = None, target: Any = None
    ) -> Dataset:
        table = self._table
        features: dict[str, pd.Series] = {}
        for column in columns:
            if column.is_raw and not column.header:
                raise table.header_error("a column has values but no name")
            features[unused_name(headers.plain_name(column.header), features)] = self._typed(column)
        if table.weights is not None and not table.weights.any():
            raise table.error("all row weights are zero")
        X = pd.DataFrame(features, index=pd.RangeIndex(len(table.lines)), copy=False)
        return Dataset(
            X, y, labels, weights=table.weights, ids=self._ids, target=target, name=table.name
        )

    def dataset(self) -> Dataset:
        table, target = self._table, None
        if self._options.target is not None:
            target = self._find(self._options.target, "--target")
        else:
            found = RankingFinder(table, self._types, self._free, self._options).find()
            if found is not None:
                return self._dataset(self._free, self._place_unranked(found), found.labels)
            if table.default_target in self._free:
                target = table.default_target
        if target is None:
            raise table.error(
                "found no rankings. Expected a column like b>a>c, or label columns given by "
                "--labels and --columns; for an ordinary class, name it with --target"
            )
        self._free.remove(target)
        values = self._typed(target).rename(headers.plain_name(target.header))
        return self._dataset(self._free, table.rankings, table.labels, values)

    def features_only(self, names: list[str], nominal: list[str]) -> Dataset:
        """Just the named columns, for predicting: rankings need not be there, or be readable."""
        by_name = {headers.plain_name(column.header): column for column in self._free}
        for name in names:
            if name not in by_name:
                cause = f"the column {shown(name)}, which was used in training, is missing"
                raise self._table.header_error(cause)
        self._nominal += [by_name[name] for name in nominal]
        return self._dataset([by_name[name] for name in names])

    def _place_unranked(self, found: Rankings) -> Array:
        if self._options.unranked is None and found.unclear.any():
            raise self._table.error(
                "the row leaves some labels unranked. Say with --unranked unknown or --unranked "
                "last (unranked= in Python) whether their place is unknown, or below the others",
                int(found.unclear.argmax()),
            )
        if self._options.unranked != "last":
            return found.y
        if found.y.ndim == 3:
            ranked = np.asarray(found.y.any(axis=1) | found.y.any(axis=2))
            return np.asarray(found.y | (ranked[:, :, None] & ~ranked[:, None, :]))
        unranked = np.isnan(found.y)
        last = np.nanmax(found.y, initial=0) + 1
        return np.where(unranked & ~unranked.all(axis=1, keepdims=True), last, found.y)


def _is_called(column: Column, name: str) -> bool:
    return name in (column.header, headers.plain_name(column.header))
