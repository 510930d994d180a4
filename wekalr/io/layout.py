"""From a dataset to named columns that read back as the same dataset."""

from contextlib import suppress

import numpy as np
import pandas as pd

from wekalr._utils.types import Array
from wekalr.data.dataset import Dataset, groups_by, is_weighted
from wekalr.errors import FormatError
from wekalr.io import headers, tools
from wekalr.io.coded import coded
from wekalr.io.options import ReadOptions
from wekalr.io.ranking_text import format_rankings
from wekalr.io.raw_table import Column, RawTable
from wekalr.io.roles import audit
from wekalr.io.roles.column_types import ColumnTypes, as_nominal
from wekalr.io.roles.label_columns import LabelColumns
from wekalr.io.roles.questions import Questions
from wekalr.io.roles.second_copy import second_copy
from wekalr.io.tables import cells
from wekalr.rankings import encodings


def people_columns(data: Dataset, has_row_weights: bool) -> dict[str, pd.Series]:
    """The folds, and the groups, weights and counts that the ids and row weights do not say."""
    columns, weights, implied = {}, data.people.each_weight, groups_by(data.ids)
    if data.groups is None and implied is not None:  # blanks, so each row is a group of its own
        columns[f"{headers.GROUP}none"] = pd.Series(np.full(len(data), np.nan))
    elif data.groups is not None and not data.groups.equals(implied):
        columns[f"{headers.GROUP}{data.groups.name}"] = data.groups
    if is_weighted(weights) and not has_row_weights:
        columns[headers.WEIGHT + data.weight_name] = pd.Series(weights)
    if data.counts is not None and not (has_row_weights and has_only_counts(data)):
        columns[headers.COUNT + data.count_name] = pd.Series(data.counts)
    if data.folds is not None:
        columns[f"{headers.FOLD}{data.folds.name}"] = data.folds
    return columns


def has_only_counts(data: Dataset) -> bool:
    return data.counts is not None and np.array_equal(data.weights, data.counts)


def leading_columns(
    data: Dataset, form: str | None, has_row_weights: bool = False
) -> dict[str, pd.Series]:
    """The id, the people's columns, the features, an ordinary target and the costs, each under a
    header that implies no other role.

    `form` is that of the ranking columns to follow, or None if the format declares its rankings.
    """
    columns = {} if data.ids is None else {f"{headers.ID}{data.ids.name}": data.ids}
    columns |= people_columns(data, has_row_weights)
    plain = [series for _, series in data.X.items()]
    plain += [] if data.target is None else [data.target]
    if not data.labels:
        return _in_their_order(data, plain, columns)
    lookalikes = set() if form is None else _lookalikes(data, plain, form)
    for series in plain:
        name = str(series.name)
        special = headers.is_reserved(name) or name in lookalikes or name in ("", "Unnamed: 0")
        columns[headers.AS_IS + name if special else name] = series
    return columns | cost_columns(data)


def cost_columns(data: Dataset) -> dict[str, pd.Series]:
    by_label = () if data.costs is None else zip(data.labels, data.costs.T, strict=True)
    return {headers.COST + label: pd.Series(costs) for label, costs in by_label}


def _in_their_order(
    data: Dataset, plain: list[pd.Series], ids: dict[str, pd.Series]
) -> dict[str, pd.Series]:
    """Ordinary data keeps its order of columns, and each name that does not itself state a role."""
    columns = dict(ids)
    for series in plain:
        name, is_numeric = str(series.name), pd.api.types.is_any_real_numeric_dtype(series)
        states_role = headers.is_reserved(name) and not (
            headers.is_ranking(name) and is_numeric and series.notna().any()
        )
        columns[headers.AS_IS + name if states_role or name in ("", "Unnamed: 0") else name] = (
            series
        )
    place_of = {name: place for place, name in enumerate(data.column_order)}
    if any(str(series.name) not in place_of for series in plain):
        return columns
    # Weka takes the last attribute for the class, so columns that the file lacked go first.
    names = sorted(columns, key=lambda name: place_of.get(headers.plain_name(name), -1))
    return {name: columns[name] for name in names}


def _lookalikes(data: Dataset, features: list[pd.Series], form: str) -> set[str]:
    """The features that a reader would give another role, refuse, or spell otherwise."""
    types = _as_read({str(series.name): series for series in features}, len(data))
    columns = types.table.columns
    tools.mark_columns(types.table)
    found = {column for column in columns if column.is_metadata or audit.is_id(types, column)}
    found |= {column for column, _ in audit.objections(types, columns, data.rankings, data.labels)}
    found |= {c for c in columns if types.quick_numbers(c) is None and types.is_tidied(c)}
    if form == "ranking":
        while copy := second_copy(types, [c for c in columns if c not in found], data.labels):
            found.update(copy)
    else:
        questions = Questions(types, ReadOptions()).in_cells(columns)
        found |= {question.columns[0] for question in questions if question.is_sure}
    return {column.header for column in found}


def _as_read(columns: dict[str, pd.Series], n_rows: int) -> ColumnTypes:
    typed = [Column(header, values) for header, values in columns.items()]
    return ColumnTypes(RawTable("", "", typed, range(n_rows)))


def ranking_columns(rankings: Array, labels: list[str], form: str) -> dict[str, pd.Series]:
    if form == "ranks":
        return {headers.RANK + label: pd.Series(rankings[:, at]) for at, label in enumerate(labels)}
    if form == "ranking":
        columns = {headers.RANKING: as_nominal(coded([format_rankings(rankings, labels)]))}
    else:
        orderings = encodings.orderings_of(rankings)
        orderings[np.isnan(np.sort(rankings, axis=1))] = -1
        columns = {
            f"{headers.ORDERING}{place}": pd.Series(pd.Categorical.from_codes(codes, labels))
            for place, codes in enumerate(orderings.T, 1)
        }
    # The labels are declared unless a reader finds the same ones: their order breaks ties.
    types = _as_read(columns, len(rankings))
    reader = LabelColumns(types, types.table.columns, ReadOptions())
    with suppress(FormatError):
        found = reader.as_cells(None) if form == "ranking" else reader.as_orderings(None)
        # A row that holds only such labels would read as the header again.
        is_same = found.labels == labels and columns.keys().isdisjoint(labels)
        if is_same and (form == "ranking" or not any(map(cells.is_number, labels))):
            return columns
    first = next(iter(columns))
    return {headers.declaring(first, labels): columns.pop(first)} | columns
