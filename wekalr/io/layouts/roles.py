"""The roles that the options and wekalr's headers give to columns, and the dataset they make."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from wekalr.data.columns import Columns
from wekalr.data.dataset import Conventions, Dataset, groups_by
from wekalr.data.sparse import ABSENT_IS_ZERO
from wekalr.errors import FormatError, listed, shown
from wekalr.io import headers
from wekalr.io.layouts.column_types import ColumnTypes, as_free_text, as_nominal
from wekalr.io.layouts.long_table import widen
from wekalr.io.layouts.offer_columns import offer_columns, read_offer
from wekalr.io.layouts.people_columns import read_counts, read_weights
from wekalr.io.options import Names, ReadOptions, split_names
from wekalr.io.problems import Problems
from wekalr.io.raw_table import Column, is_called


class Roles:
    """The columns of a table, as each gets its role.

    `free` holds those that have no role yet. Unless `strict`, a column that an option names may be
    absent.
    """

    def __init__(self, types: ColumnTypes, options: ReadOptions, strict: bool = True) -> None:
        self.types = types.on_a_copy()
        self.table = self.types.table
        self.options = options
        self.strict = strict
        self.problems = Problems()
        self.id_parts: list[Column] = []  # of a long table's id, if it has several
        if options.long is None:
            self._apply_lists(options)
        else:
            self._widen()
        self.id_column = self._take_id()
        self.offer = self.table.offer
        if stated := offer_columns(self.not_kept()):
            self.take(stated)
            self.offer = read_offer(self.types, stated)
        self.groups: pd.Series | str | None = None
        self._weights: pd.Series | None = None
        self._counts: pd.Series | None = None
        self._folds: pd.Series | None = None

    def _apply_lists(self, options: ReadOptions) -> None:
        self.nominal = self._named(options.nominal, "nominal")
        self.kept = None if options.keep is None else self._named(options.keep, "keep")
        self.ignored = self._named(options.ignore, "ignore")
        self.free = list(self.table.columns)
        self.take(self.ignored)

    def _widen(self) -> None:
        options = self.options
        # A name like price.bus is that of a column which only the wide table has.
        ignored = split_names(options.ignore, self.table.names())
        known = [x for x in ignored if any(is_called(column, x) for column in self.table.columns)]
        self._apply_lists(replace(options, ignore=known))
        *id_names, item_name, value_name = split_names(options.long, self.table.names())
        id_columns = [self.find(name, "long") for name in id_names]
        item_column = self.find(item_name, "long")
        values = self._named([value_name], "long")
        self.problems.raise_all()
        others = [c for c in self.free if c not in (*id_columns, item_column, *values)]
        roles = (options.id, options.weights, options.counts, options.group_column, options.target)
        constant = [c for c in others if any(role and is_called(c, role) for role in roles)]
        if self.kept is not None:
            others = [column for column in others if column in (*self.kept, *constant)]
        value = values[0] if values else None
        widen(
            self.types,
            id_columns,
            item_column,
            value,
            others,
            constant,
            self._typed_or_blank,
            options,
        )
        self.options = replace(options, labels=[value_name, *options.label_names([])])
        self._apply_lists(replace(options, ignore=[x for x in ignored if x not in known]))
        if len(id_columns) > 1:
            self.id_parts = self.table.columns[1 : 1 + len(id_columns)]
            self.take([column for column in self.id_parts if column in self.not_kept()])

    def _typed_or_blank(self, column: Column) -> pd.Series:
        with self.problems.collected():
            return self.typed(column)
        return pd.Series(np.full(len(self.table.lines), np.nan))

    def _named(self, names: Names, option: str) -> list[Column]:
        if names is None:
            return []
        columns = self.table.columns
        named = []
        for name in split_names(names, self.table.names()):
            called = [column for column in columns if is_called(column, name)]
            if self.strict and not called:
                self.problems.errors.append(self._unknown(name, option, columns))
            named += called
        return named

    def find(self, name: str, option: str) -> Column:
        for column in self.free:
            if is_called(column, name):
                return column
        raise self._unknown(name, option, self.free)

    def find_each(self, names: Names, option: str) -> list[Column]:
        return [self.find(name, option) for name in split_names(names, self.table.names())]

    def _unknown(self, name: str, option: str, columns: list[Column]) -> FormatError:
        known = shown(", ".join(column.header for column in columns), 300)
        return self.table.header_error(
            f"`{option}=` names {shown(name)}, but the columns are {known}"
        )

    def take(self, columns: Sequence[Column]) -> None:
        """Note that some columns have got a role, and so are no features."""
        taken = set(columns)
        self.free = [column for column in self.free if column not in taken]

    def not_kept(self) -> list[Column]:
        """Return the free columns that the user has not listed as features."""
        kept = set(self.kept or ())
        return [column for column in self.free if column not in kept]

    def _take_id(self) -> Column | None:
        """Take the column that an option or a header names as the id, or else a likely one."""
        free = self.not_kept()
        column: Column | None
        if self.options.id is not None:
            column = self.find(self.options.id, "id")
        else:
            column = next((c for c in free if headers.has_prefix(c.header, headers.ID)), None)

        row_names = self._unnamed_first_column(free)
        if row_names is not None:
            self.take([row_names])
            role = "is taken as the id" if column in (None, row_names) else "is left out"
            self.table.notes.append(f"The first column, which has no name, {role}.")
        column = column or row_names or self._marked_id(free)
        if column is not None:
            self.take([column])
        return column

    def _unnamed_first_column(self, free: list[Column]) -> Column | None:
        """Return the column in which pandas and R save their row names, if there is one."""
        if not free or free[0] is not self.free[0] or self.table.missing_is_unknown:
            return None
        return free[0] if free[0].header in ("", "Unnamed: 0") else None

    def _marked_id(self, free: list[Column]) -> Column | None:
        """Return a DataFrame's index, or else the column that a survey tool marks as the id."""
        for column in free:
            if column.is_index:
                self.table.notes.append(f"The index, {shown(column.header)}, is taken as the id.")
                return column
        for column in free:
            if column.is_id:
                self.table.notes.append(f"The column {shown(column.header)} is taken as the id.")
                return column
        return None

    def as_written(self, column: Column, unnamed: str) -> pd.Series:
        values = (
            as_free_text(self.types.categories(column)) if column.is_raw else column.as_series()
        )
        return pd.Series(values).rename(headers.plain_name(column.header) or unnamed)

    def _take_role(self, name: str | None, prefix: str, option: str) -> Column | None:
        """Take the column that an option names, or else the one whose header states the role."""
        table = self.table
        stated = [c for c in self.not_kept() if headers.has_prefix(c.header, prefix)]
        if name is None and len(stated) > 1:
            cause = f"several columns start with {prefix}; name one with `{option}=`"
            raise table.header_error(cause)
        self.take(stated)
        if name is None:
            if stated and table.costs is None:  # a scenario's headers are our own
                header = shown(stated[0].header)
                table.notes.append(f"The header {header} gives its column a role (`{option}=`).")
            return stated[0] if stated else None
        column = next((c for c in table.columns if is_called(c, name)), None)
        if column is not None:
            self.take([column])
        elif self.strict:
            self.problems.errors.append(self._unknown(name, option, table.columns))
        else:
            table.notes.append(
                f"There is no column {shown(name)}, so `{option}=` does not apply here."
            )
        return column

    def take_people(self) -> None:
        """Take the columns of counts, weights, groups and folds."""
        table = self.table
        types = self.types
        options = self.options
        counts = self._take_role(options.counts, headers.COUNT, "counts")
        weights = self._take_role(options.weights, headers.WEIGHT, "weights")
        groups = self._take_role(options.group_column, headers.GROUP, "group")
        folds = self._take_role(None, headers.FOLD, "folds")
        if folds is not None:
            self._folds = self.typed(folds).rename(headers.plain_name(folds.header))
        with self.problems.collected():
            self._counts = read_counts(table, types, counts)
        with self.problems.collected():
            self._weights = read_weights(table, types, weights, self._counts, bool(options.weights))
        shares = [each for each in (self._weights, self._counts) if each is not None]
        if shares and len(table.lines) and not np.prod(shares, axis=0).any():
            raise table.error("all row weights are zero")
        if options.group == "none":
            self.groups = "none"
        elif groups is not None:
            values = self.as_written(groups, "group")
            self.groups = "none" if values.isna().all() else values

    def typed(self, column: Column, known: Sequence[str] | None = None) -> pd.Series:
        """Return a feature's values with their type. `known` are the categories that a model has
        seen.
        """
        is_nominal = column in self.nominal or column.is_nominal
        column = self.types.blank_out(column, self.options.missing_texts)
        has_categories = column.shows_labels or (
            not column.is_raw and isinstance(column.values.dtype, pd.CategoricalDtype)
        )
        if is_nominal and not has_categories:
            return as_nominal(self.types.categories(column, known))
        self._note_missing_codes(column)
        return self.types.typed(column)

    def _note_missing_codes(self, column: Column) -> None:
        codes = [] if column.shows_labels else list(column.missing_codes)
        occurring = [x for x in codes if x in column.value_labels and (column.values == x).any()]
        if occurring:
            texts = listed(column.value_labels[code] for code in occurring)
            self.table.notes.append(f"{texts} in {shown(column.header)} is read as missing.")

    def dataset(self, features: dict[str, pd.Series], **answers: Any) -> Dataset:
        table = self.table
        options = self.options
        attrs = {ABSENT_IS_ZERO: True} if table.absent_is_zero else {}
        columns = Columns(list(features), list(features.values()), len(table.lines), attrs)
        X = columns if table.is_sparse else columns.as_frame()
        ids = None if self.id_column is None else self.as_written(self.id_column, "id")
        offer = self.offer
        if offer is not None and answers.get("labels"):
            offer = offer.reindex(columns=answers["labels"], fill_value=False)
        people = {"weights": self._weights, "counts": self._counts, "groups": self.groups}
        data = Dataset(X, ids=ids, name=table.name, available=offer, **people, **answers)
        if answers and self.groups is None and (repeated := groups_by(ids)) is not None:
            self.note_groups(repeated)
        is_last = options.unranked == "last"
        data.conventions = Conventions(
            tuple(options.missing_texts),
            options.date_format,
            is_last,
            table.is_sparse,
            self.offer is not None,
        )
        data.folds = self._folds
        data.notes = list(dict.fromkeys(table.notes))
        return data

    def note_groups(self, groups: pd.Series) -> None:
        self.table.notes.append(
            f"Rows with the same {shown(groups.name)} are taken to belong together (`group=`)."
        )
