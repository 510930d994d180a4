"""From a table to a dataset: which columns are the id, the target, the rankings, the features."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from wekalr._utils.types import Array
from wekalr.data.dataset import Conventions, Dataset, first_repeat, groups_by, in_words, unused_name
from wekalr.data.features import Schema
from wekalr.errors import FormatError, counted, listed, shown
from wekalr.io import headers, tools
from wekalr.io.options import Names, ReadOptions, split_names
from wekalr.io.raw_table import Column, RawTable, is_called
from wekalr.io.roles import audit
from wekalr.io.roles.answers import Rankings
from wekalr.io.roles.best_worst import read_best_worst
from wekalr.io.roles.column_types import ColumnTypes, as_free_text, as_nominal
from wekalr.io.roles.cost_columns import CostColumns, costs_to_keep
from wekalr.io.roles.leftovers import check_leftovers, refuse_long_table
from wekalr.io.roles.long_table import widen
from wekalr.io.roles.people_columns import read_counts, read_weights
from wekalr.io.roles.ranking_finder import RankingFinder
from wekalr.rankings.encodings import to_preferences, usable_rows

_EXAMPLE_LENGTH = 300


class Roles:
    def __init__(self, table: RawTable, options: ReadOptions, strict: bool = True) -> None:
        """Unless `strict`, a column that an option names need not be there, except the id."""
        self._table, self._options, self._strict = table, options, strict
        self._types = ColumnTypes(table, options.date_format)
        self._apply_lists()
        if options.long is not None:
            self._widen()
        self._id_column = self._take_id()
        self._weights: pd.Series | None = None
        self._counts: pd.Series | None = None
        self._groups: pd.Series | str | None = None
        self._folds: pd.Series | None = None

    def _apply_lists(self) -> None:
        options = self._options
        self._nominal = self._named(options.nominal, "--nominal")
        self._kept = None if options.keep is None else self._named(options.keep, "--keep")
        ignored = self._named(options.ignore, "--ignore")
        self._free = [column for column in self._table.columns if column not in ignored]

    def _widen(self) -> None:
        options, (*keys, name) = self._options, split_names(self._options.long, [])
        ids, items = (self._find(key, "--long") for key in keys)
        value = next(iter(self._named([name], "--long")), None)
        others = [c for c in self._free if c not in (ids, items, value)]
        roles = (options.id, options.weights, options.counts, options.group_column, options.target)
        constant = [c for c in others if any(role and is_called(c, role) for role in roles)]
        others = [c for c in others if self._kept is None or c in (*self._kept, *constant)]
        widen(self._types, (ids, items), value, others, constant, self._typed)
        self._table.columns[0].is_id = True
        self._options = replace(options, ignore=None, labels=[name, *options.label_names([])])
        self._apply_lists()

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

    def _take_id(self) -> Column | None:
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
        self._free = [other for other in self._free if other is not column]
        return column

    def _infer_id(self, columns: Sequence[Column]) -> None:
        found = next((column for column in columns if audit.is_id(self._types, column)), None)
        if self._id_column is None and found is not None:
            self._id_column = found
            self._free.remove(found)
            self._table.notes.append(f"The column {shown(found.header)} is taken as the id (--id).")

    def _as_written(self, column: Column, unnamed: str) -> pd.Series:
        values = as_free_text(self._types.categories(column)) if column.is_raw else column.values
        return pd.Series(values).rename(headers.plain_name(column.header) or unnamed)

    def _take(self, name: str | None, prefix: str, flag: str) -> Column | None:
        """The column that an option names, or else the one whose header states the role."""
        table = self._table
        stated = [c for c in self._free if headers.has_prefix(c.header, prefix)]
        stated = [column for column in stated if column not in (self._kept or ())]
        if name is None and len(stated) > 1:
            raise table.header_error(f"several columns start with {prefix}; name one with {flag}")
        self._free = [column for column in self._free if column not in stated]
        if name is None:
            said = stated if table.costs is None else []  # a scenario's headers are our own
            table.notes += [
                f"The header {shown(c.header)} gives its column a role ({flag})." for c in said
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
        if (folding := self._take(None, headers.FOLD, "--folds")) is not None:
            self._folds = self._typed(folding).rename(headers.plain_name(folding.header))
        self._counts = read_counts(table, types, counted)
        self._weights = read_weights(table, types, weighing, self._counts, bool(options.weights))
        shares = [each for each in (self._weights, self._counts) if each is not None]
        if shares and len(table.lines) and not np.prod(shares, axis=0).any():
            raise table.error("all row weights are zero")
        groups = None if grouping is None else self._as_written(grouping, "group")
        is_blank = groups is not None and groups.isna().all()
        self._groups = "none" if options.group == "none" or is_blank else groups

    def _typed(self, column: Column, known: Sequence[str] | None = None) -> pd.Series:
        wanted = column in self._nominal or column.is_nominal
        column = self._types.blank_out(column, self._options.missing_texts)
        if wanted and (column.is_raw or not isinstance(column.values.dtype, pd.CategoricalDtype)):
            return as_nominal(self._types.categories(column, known))
        return self._types.typed(column)

    def _check_distinct(self, columns: Sequence[Column]) -> None:
        if (repeat := first_repeat([column.header for column in columns])) is not None:
            raise self._table.header_error(f"two columns are named {shown(repeat)}")

    def _dataset(
        self, columns: list[Column], schema: Schema | None = None, **answers: Any
    ) -> Dataset:
        table, options = self._table, self._options
        self._check_distinct(columns)
        levels = {each.name: each.levels for each in schema.features} if schema else {}
        features: dict[str, pd.Series] = {}
        for column in columns:
            if column.is_raw and not column.header:
                raise table.header_error("a column has values but no name")
            name = headers.plain_name(column.header)
            features[unused_name(name, features)] = self._typed(column, levels.get(name))
        X = pd.DataFrame(features, index=pd.RangeIndex(len(table.lines)), copy=False)
        ids = None if self._id_column is None else self._as_written(self._id_column, "id")
        if schema is None and self._groups is None and (repeated := groups_by(ids)) is not None:
            table.notes.append(
                f"Rows with the same {shown(repeated.name)} are taken to belong together (--group)."
            )
        people = {"weights": self._weights, "counts": self._counts, "groups": self._groups}
        data = Dataset(X, ids=ids, name=table.name, **people, **answers)
        data.conventions = Conventions(
            tuple(options.missing_texts), options.date_format, options.unranked == "last"
        )
        data.folds = self._folds
        data.notes = list(dict.fromkeys(table.notes))
        return data

    def dataset(self) -> Dataset:
        table, options = self._table, self._options
        target = None if options.target is None else self._find(options.target, "--target")
        self._take_people()
        if self._kept is None:
            self._check_distinct([column for column in self._free if not column.is_metadata])
        found, taken = self._rankings_and_costs(target is None)
        if found is None and target is None:
            target = self._ordinary_target()
        features = self._features(target, taken)
        if found is not None and taken:
            self._audit(features, found, taken)
        values = None
        if target is not None:
            values = self._typed(target).rename(headers.plain_name(target.header))
        if found is None:
            data = self._dataset(features, target=values)
            used = {*features, target, self._id_column}
            data.column_order = [headers.plain_name(c.header) for c in table.columns if c in used]
        else:
            y = self._place_unranked(found)
            costs = costs_to_keep(found, options, table.notes)
            data = self._dataset(features, y=y, labels=found.labels, target=values, costs=costs)
            if taken and not found.is_stated:
                data.notes += self._example(data)
        if options.date_format is not None and self._strict and not self._types.used_date_format:
            raise table.error(
                f"no column holds dates like {options.date_format}, as --date-format says"
            )
        return data

    def _rankings_and_costs(self, may_infer: bool) -> tuple[Rankings | None, list[Column]]:
        """With the columns that the rankings were inferred from."""
        table, options, free = self._table, self._options, self._free
        is_open = options.columns not in ("scores", "costs") or not options.labels
        stated = CostColumns(
            self._types, [c for c in free if is_open and c not in (self._kept or ())]
        )
        self._free = [column for column in free if column not in stated.columns]
        found, taken = None, list[Column]()
        if table.rankings is not None:
            is_unclear = np.zeros(len(table.lines), bool)
            found = Rankings(
                table.rankings, table.labels, is_unclear, table.named, True, table.costs
            )
        elif may_infer:
            found, taken = self._read_rankings()
        if stated.columns and found is None and may_infer:
            return stated.as_rankings(), stated.columns
        if stated.columns and found is not None and (costs := stated.beside(found)) is not None:
            return replace(found, costs=costs), taken
        self._free = free
        return found, taken

    def _read_rankings(self) -> tuple[Rankings | None, list[Column]]:
        """With the columns that they came from."""
        options = self._options
        if options.picks_ends:
            best = None if options.best is None else self._find(options.best, "--best")
            worst = None if options.worst is None else self._find(options.worst, "--worst")
            known = [column.header for column in self._free]
            items = [self._find(name, "--shown") for name in split_names(options.shown, known)]
            labels = options.label_names([]) or None
            found = read_best_worst(self._types, options, (best, worst), items, labels)
            return found, [*items, *filter(None, (best, worst))]
        features = [*self._nominal, *(self._kept or ())]
        finder = RankingFinder(self._types, self._free, options, features)
        return finder.find(), finder.taken

    def _features(self, target: Column | None, taken: list[Column]) -> list[Column]:
        """What is left, but for an id and a survey tool's own columns."""
        self._free = [c for c in self._free if c is not target and c not in taken]
        if taken:
            self._infer_id([column for column in self._free if column not in (self._kept or ())])
        if self._kept is not None:
            return [column for column in self._free if column in self._kept]
        is_export = self._table.is_export or bool(taken)
        own = [
            c
            for c in self._free
            if (c.is_metadata and is_export)
            or c.is_index
            or (taken and tools.belongs_to(c, taken[0]))
        ]
        if own:
            names = listed(column.header for column in own)
            self._table.notes.append(f"The export's own columns are left out: {names} (--keep).")
        return [column for column in self._free if column not in own]

    def _audit(self, features: list[Column], found: Rankings, taken: list[Column]) -> None:
        """What the user has listed as features stands."""
        if self._kept is None:
            features = [self._types.blank_out(c, self._options.missing_texts) for c in features]
            check_leftovers(self._types, self._options, features, taken, found.labels)
            has_costs = self._options.columns in ("scores", "costs")
            for column, cause in audit.objections(
                self._types, features, found.y, found.labels, has_costs
            ):
                raise self._table.header_error(f"the column {shown(column.header)} {cause}")

    def _example(self, data: Dataset) -> Iterator[str]:
        """One row in words, which shows a person at once what no rule can."""
        for row in np.flatnonzero(usable_rows(data.rankings, np.ones(len(data))))[:1].tolist():
            text = in_words(data.rankings[row], data.labels)
            cut = text if len(text) <= _EXAMPLE_LENGTH else f"{text[:_EXAMPLE_LENGTH]}…"
            yield f"line {self._table.lines[row]}: {cut}"

    def _ordinary_target(self) -> Column | None:
        table = self._table
        target = table.default_target if table.default_target in self._free else None
        if target is None and self._kept is None:
            refuse_long_table(self._types, [*filter(None, [self._id_column]), *self._free])
        if self._options.describes_rankings:
            raise table.error(
                "found no rankings. Expected a column like b>a>c, or label columns given by "
                "--labels and --columns, or by --long"
            )
        if target is not None and target not in (self._kept or ()):
            table.notes.append(
                f"There are no rankings; the last attribute, {shown(target.header)}, is the class."
            )
            return target
        table.notes.append("No rankings were found (--labels), and no class is named (--target).")
        return None

    def features_only(self, schema: Schema, id_name: str | None) -> Dataset:
        """Just a model's columns, for predicting: rankings need not be there, or be readable."""
        named = {c: headers.plain_name(c.header) for c in (*self._free, self._id_column) if c}
        used = [column for column in named if named[column] in schema.names]
        self._check_distinct(used)
        by_name = {named[column]: column for column in used}
        for name in schema.names:
            if name not in by_name:
                cause = f"the column {shown(name)}, which was used in training, is missing"
                raise self._table.header_error(cause)
        trained = next((column for column in named if named[column] == id_name), None)
        self._id_column = self._id_column if self._options.id else trained or self._id_column
        self._infer_id([column for column in self._free if column not in used])
        self._nominal += [by_name[name] for name in schema.names_of("nominal", "text")]
        return self._dataset([by_name[name] for name in schema.names], schema)

    def _place_unranked(self, found: Rankings) -> Array:
        if self._options.unranked is None:
            if found.unclear.any():
                raise self._table.error(
                    "the row leaves some labels unranked. Say with --unranked unknown or "
                    "--unranked last whether their place is unknown, or "
                    "below the others",
                    int(found.unclear.argmax()),
                )
            if n_rows := int(found.leaves_out.sum()):
                rows = counted(n_rows, "row")
                self._table.notes.append(
                    f"Labels left out, in {rows}, have an unknown place (--unranked)."
                )
        if self._options.unranked != "last":
            return found.y
        if found.named is not None:
            below = found.named[:, :, None] & ~found.named[:, None, :]
            return np.asarray(to_preferences(found.y) | below)
        unranked = np.isnan(found.y)
        last = np.nanmax(found.y, initial=0) + 1
        return np.where(unranked & ~unranked.all(axis=1, keepdims=True), last, found.y)
