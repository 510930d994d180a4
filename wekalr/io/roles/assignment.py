"""From a table to a dataset: which columns are the id, the target, the rankings, the features."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from wekalr._utils.types import Array
from wekalr.data.dataset import Conventions, Dataset, first_repeat, groups_by, unused_name
from wekalr.data.features import Schema
from wekalr.errors import FormatError, listed, shown
from wekalr.io import headers
from wekalr.io.options import Names, ReadOptions, split_names
from wekalr.io.raw_table import Column, RawTable, is_called
from wekalr.io.roles.column_types import ColumnTypes, as_nominal, blanked
from wekalr.io.roles.label_columns import Rankings
from wekalr.io.roles.people_columns import read_counts, read_weights
from wekalr.io.roles.ranking_finder import RankingFinder
from wekalr.rankings.encodings import to_preferences


class Roles:
    def __init__(self, table: RawTable, options: ReadOptions, strict: bool = True) -> None:
        """Unless `strict`, a column that an option names need not be there, except the id."""
        self._table, self._options, self._strict = table, options, strict
        self._types = ColumnTypes(table, options.date_format)
        self._nominal = self._named(options.nominal, "--nominal")
        self._kept = None if options.keep is None else self._named(options.keep, "--keep")
        ignored = self._named(options.ignore, "--ignore")
        self._free = [column for column in table.columns if column not in ignored]
        self._ids = self._take_ids()
        self._weights: pd.Series | None = None
        self._counts: pd.Series | None = None
        self._groups: pd.Series | str | None = None

    def _named(self, names: Names, flag: str) -> list[Column]:
        columns = self._table.columns
        known = [name for column in columns for name in (column.header, column.question)]
        found = {
            name: [c for c in columns if is_called(c, name)] for name in split_names(names, known)
        }
        for name in found:
            if self._strict and not found[name]:
                raise self._unknown(name, flag, columns)
        return [column for each in found.values() for column in each]

    def _find(self, name: str, flag: str) -> Column:
        for column in self._free:
            if is_called(column, name):
                return column
        raise self._unknown(name, flag, self._free)

    def _unknown(self, name: str, flag: str, columns: list[Column]) -> FormatError:
        known = shown(", ".join(column.header for column in columns), 300)
        return self._table.header_error(f"{flag} names {shown(name)}, but the columns are {known}")

    def _take_ids(self) -> "pd.Series | None":
        free = [column for column in self._free if column not in (self._kept or ())]
        if self._options.id is not None:
            column: Column | None = self._find(self._options.id, "--id")
        else:
            column = next((c for c in free if headers.has_prefix(c.header, headers.ID)), None)
        # pandas and R save their row names in a first column with no header.
        first = free[0] if free and free[0] is self._free[0] else None
        if first and first.header in ("", "Unnamed: 0") and not self._table.missing_is_unknown:
            self._free.remove(first)
            role = "is left out" if column not in (None, first) else "is taken as the id"
            self._table.notes.append(f"The first column, which has no name, {role}.")
            column = column or first
        index = [c for c in free if c.is_index and c in self._free]
        if index and column is None:
            column = index[0]
            self._table.notes.append(f"The index, {shown(column.header)}, is taken as the id.")
        if column is None and (column := next((c for c in free if c.is_id), None)):
            self._table.notes.append(f"The column {shown(column.header)} is taken as the id.")
        self._id_column = column
        if column is None:
            return None
        self._free = [other for other in self._free if other is not column]
        return self._as_written(column, "id")

    def _as_written(self, column: Column, unnamed: str) -> pd.Series:
        values = column.values
        if column.is_raw:
            values = pd.Series(self._types.texts(column), dtype="string")
        return values.rename(headers.plain_name(column.header) or unnamed)

    def _take(self, name: str | None, prefix: str, flag: str) -> Column | None:
        """The column that an option names, or else the one whose header states the role."""
        table = self._table
        stated = [c for c in self._free if headers.has_prefix(c.header, prefix)]
        stated = [column for column in stated if column not in (self._kept or ())]
        if name is None and len(stated) > 1:
            raise table.header_error(f"several columns start with {prefix}; name one with {flag}")
        self._free = [column for column in self._free if column not in stated]
        if name is None:
            table.notes += [
                f"The header {shown(c.header)} gives its column a role ({flag})." for c in stated
            ]
            return next(iter(stated), None)
        column = next((c for c in table.columns if is_called(c, name)), None)
        if column is None and self._strict:
            raise self._unknown(name, flag, table.columns)
        if column is None:
            table.notes.append(f"There is no column {shown(name)}, so {flag} does not apply here.")
        self._free = [other for other in self._free if other is not column]
        return column

    def _take_people(self) -> None:
        table, types, options = self._table, self._types, self._options
        counted = self._take(options.counts, headers.COUNT, "--counts")
        weighing = self._take(options.weights, headers.WEIGHT, "--weights")
        grouping = self._take(options.group_column, headers.GROUP, "--group")
        self._counts = read_counts(table, types, counted)
        self._weights = read_weights(table, types, weighing, self._counts, bool(options.weights))
        shares = [each for each in (self._weights, self._counts) if each is not None]
        if shares and len(table.lines) and not np.prod(shares, axis=0).any():
            raise table.error("all row weights are zero")
        groups = None if grouping is None else self._as_written(grouping, "group")
        is_blank = groups is not None and groups.isna().all()
        self._groups = "none" if options.group == "none" or is_blank else groups
        if self._groups is None and (ids := groups_by(self._ids)) is not None:
            table.notes.append(
                f"Rows with the same {shown(ids.name)} are taken to belong together (--group)."
            )

    def _typed(self, column: Column) -> pd.Series:
        wanted = column in self._nominal or column.is_nominal
        column = blanked(column, self._options.missing_texts)
        if wanted and not isinstance(column.values.dtype, pd.CategoricalDtype):
            return as_nominal(self._types.texts(column))
        return self._types.typed(column)

    def _check_distinct(self, columns: Sequence[Column]) -> None:
        if (repeat := first_repeat([column.header for column in columns])) is not None:
            raise self._table.header_error(f"two columns are named {shown(repeat)}")

    def _dataset(
        self, columns: list[Column], y: Any = None, labels: Any = None, target: Any = None
    ) -> Dataset:
        table = self._table
        self._check_distinct(columns)
        features: dict[str, pd.Series] = {}
        for column in columns:
            if column.is_raw and not column.header:
                raise table.header_error("a column has values but no name")
            features[unused_name(headers.plain_name(column.header), features)] = self._typed(column)
        X = pd.DataFrame(features, index=pd.RangeIndex(len(table.lines)), copy=False)
        people = {"weights": self._weights, "counts": self._counts, "groups": self._groups}
        data = Dataset(X, y, labels, ids=self._ids, target=target, name=table.name, **people)
        options = self._options
        data.conventions = Conventions(
            tuple(options.missing_texts), options.date_format, options.unranked == "last"
        )
        data.notes = list(dict.fromkeys(table.notes))
        return data

    def dataset(self) -> Dataset:
        table, options = self._table, self._options
        target = None if options.target is None else self._find(options.target, "--target")
        self._take_people()
        own = [
            c
            for c in self._free
            if (c.is_metadata or c.is_index) and c is not target and c not in (self._kept or ())
        ]
        self._free = [column for column in self._free if column not in own]
        if self._kept is None:
            self._check_distinct(self._free)
        if own and self._kept is None:
            table.notes.append(
                f"The export's own columns are left out: {listed(c.header for c in own)} (--keep)."
            )
        found = None
        if target is None or table.rankings is not None:
            found = RankingFinder(
                table, self._types, self._free, options, [*self._nominal, *(self._kept or ())]
            ).find()
        if found is None and target is None:
            target = self._ordinary_target()
        features = [
            c for c in self._free if c is not target and (self._kept is None or c in self._kept)
        ]
        values = (
            None
            if target is None
            else self._typed(target).rename(headers.plain_name(target.header))
        )
        if found is not None:
            data = self._dataset(features, self._place_unranked(found), found.labels, values)
        else:
            data = self._dataset(features, target=values)
            data.column_order = [
                headers.plain_name(c.header)
                for c in table.columns
                if c in (*features, target, self._id_column)
            ]
        if options.date_format is not None and self._strict and not self._types.used_date_format:
            raise table.error(
                f"no column holds dates like {options.date_format}, as --date-format says"
            )
        return data

    def _ordinary_target(self) -> Column | None:
        table = self._table
        if self._options.describes_rankings:
            raise table.error(
                "found no rankings. Expected a column like b>a>c, or label columns given by "
                "--labels and --columns"
            )
        target = table.default_target if table.default_target in self._free else None
        if target is not None and target not in (self._kept or ()):
            table.notes.append(
                f"There are no rankings; the last attribute, {shown(target.header)}, is the class."
            )
            return target
        table.notes.append("No rankings were found (--labels), and no class is named (--target).")
        return None

    def features_only(self, schema: Schema) -> Dataset:
        """Just a model's columns, for predicting: rankings need not be there, or be readable."""
        used = [
            c
            for c in (*self._free, self._id_column)
            if c and headers.plain_name(c.header) in schema.names
        ]
        self._check_distinct(used)
        by_name = {headers.plain_name(column.header): column for column in used}
        for name in schema.names:
            if name not in by_name:
                cause = f"the column {shown(name)}, which was used in training, is missing"
                raise self._table.header_error(cause)
        self._nominal += [by_name[name] for name in schema.names_of("nominal", "text")]
        return self._dataset([by_name[name] for name in schema.names])

    def _place_unranked(self, found: Rankings) -> Array:
        if self._options.unranked is None and found.unclear.any():
            raise self._table.error(
                "the row leaves some labels unranked. Say with --unranked unknown or --unranked "
                "last (unranked= in Python) whether their place is unknown, or below the others",
                int(found.unclear.argmax()),
            )
        if self._options.unranked != "last":
            return found.y
        if found.named is not None:
            below = found.named[:, :, None] & ~found.named[:, None, :]
            return np.asarray(to_preferences(found.y) | below)
        unranked = np.isnan(found.y)
        last = np.nanmax(found.y, initial=0) + 1
        return np.where(unranked & ~unranked.all(axis=1, keepdims=True), last, found.y)
