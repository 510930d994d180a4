"""From a dataset to named columns that read back as the same dataset."""

from contextlib import suppress
from itertools import chain
from pathlib import Path

import numpy as np
import pandas as pd

from wekalr._utils.types import Array
from wekalr.data.dataset import Dataset, groups_by, offer_labels, unused_name
from wekalr.data.row_info import is_weighted
from wekalr.data.sparse import is_sparse_dtype
from wekalr.errors import FormatError
from wekalr.io import headers
from wekalr.io.coded import coded
from wekalr.io.content import Content
from wekalr.io.formats.tables import cells, header_line, tools
from wekalr.io.formats.tables.delimited import STATED_DELIMITER
from wekalr.io.formats.tables.sheet import table_from_rows
from wekalr.io.layouts.column_types import ColumnTypes, as_nominal
from wekalr.io.layouts.layout import Layout
from wekalr.io.layouts.rankings import read_layout
from wekalr.io.layouts.spellings import slips
from wekalr.io.options import ReadOptions
from wekalr.io.ranking_text import format_rankings
from wekalr.io.raw_table import Column, RawTable
from wekalr.io.suggestions import audit, copies, people
from wekalr.io.suggestions.choosing import Chooser
from wekalr.io.suggestions.odd_labels import odd_labels
from wekalr.io.suggestions.sample import Sample
from wekalr.io.suggestions.settling import settled
from wekalr.rankings import encodings


def people_columns(data: Dataset, has_row_weights: bool) -> dict[str, pd.Series]:
    """Return the folds, and the groups, weights and counts that ids and row weights do not say."""
    columns = {}
    weights = data.row_info.person_weights
    implied = groups_by(data.ids)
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


def features_and_class(data: Dataset) -> dict[str, pd.Series]:
    """Return any groups, the features and the class, for a format that gives roles by place."""
    assert data.target is not None
    columns = {} if data.groups is None else {f"{headers.GROUP}{data.groups.name}": data.groups}
    columns |= dict(data.X.items())
    return columns | {unused_name(str(data.target.name), columns): data.target}


def has_only_counts(data: Dataset) -> bool:
    return data.counts is not None and np.array_equal(data.weights, data.counts)


def leading_columns(
    data: Dataset, form: str | None, has_row_weights: bool = False
) -> dict[str, pd.Series]:
    """Return the id, the people's columns, the features, an ordinary target and the costs.

    Each is under a header that implies no other role.

    `form` is that of the ranking columns to follow, or None if the format declares its rankings.
    """
    columns = {} if data.ids is None else {f"{headers.ID}{data.ids.name}": data.ids}
    columns |= people_columns(data, has_row_weights) | offer_columns(data)
    plain = [series for _, series in data.X.items()]
    plain += [] if data.target is None else [data.target]
    if not data.labels:
        return _plain_columns(data, plain, columns, is_arff=has_row_weights)
    lookalikes = set() if form is None else _lookalikes(data, plain, form)
    for series in plain:
        name = str(series.name)
        special = headers.is_reserved(name) or name in lookalikes or name in ("", "Unnamed: 0")
        columns[headers.AS_IS + name if special else name] = series
    return columns | cost_columns(data)


def offer_columns(data: Dataset) -> dict[str, pd.Series]:
    if data.available is None:
        return {}
    by_label = zip(offer_labels(data), data.available.T.astype(int), strict=True)
    return {headers.AVAILABLE + label: pd.Series(offered) for label, offered in by_label}


def cost_columns(data: Dataset) -> dict[str, pd.Series]:
    by_label = () if data.costs is None else zip(data.labels, data.costs.T, strict=True)
    return {headers.COST + label: pd.Series(costs) for label, costs in by_label}


def _plain_columns(
    data: Dataset, plain: list[pd.Series], roles: dict[str, pd.Series], is_arff: bool
) -> dict[str, pd.Series]:
    """Return plain data's columns in their order, with each name that gives its column no role."""
    place_of = {name: place for place, name in enumerate(data.column_order)}
    has_order = all(str(series.name) in place_of for series in plain)
    if has_order:
        plain = sorted(plain, key=lambda series: place_of[str(series.name)])
    types = _as_read({str(series.name): series for series in plain}, len(data))
    marked = _not_plain(types, is_arff)

    # A column "id" that repeats gives the groups by itself.
    unmarked = [column for column in types.table.columns if column.header not in marked]
    if data.ids is None and (ids := people.repeating_ids(types, unmarked)) is not None:
        if data.groups is None:
            roles = roles | {f"{headers.GROUP}none": pd.Series(np.full(len(data), np.nan))}
        elif data.groups.name == ids.header and data.groups.equals(ids.values):
            roles = {name: each for name, each in roles.items() if each is not data.groups}

    columns = dict(roles)
    for series in plain:
        name = str(series.name)
        columns[headers.AS_IS + name if name in marked else name] = series
    if not has_order:
        return columns
    # Weka takes the last attribute for the class, so columns that the file lacked go first.
    names = sorted(columns, key=lambda name: place_of.get(headers.plain_name(name), -1))
    return {name: columns[name] for name in names}


def _not_plain(types: ColumnTypes, is_arff: bool) -> set[str]:
    """Return the headers that a reader would not take for those of plain features."""
    table = types.table
    if is_arff and table.columns:
        table.default_target = table.columns[-1]
    else:
        tools.mark_columns(table)
    marked = {column for column in table.columns if column.is_metadata and table.is_export}
    for column in table.columns:
        is_number = headers.is_ranking(column.header) and types.has_numbers_only(column)
        if column.header in ("", "Unnamed: 0") or (
            headers.is_reserved(column.header) and not is_number
        ):
            marked.add(column)
    if not is_arff and table.columns and not _header_is_found(table):
        marked.add(table.columns[0])
    others = [c for c in table.columns if c not in marked and not c.is_sparse]
    for layout in Chooser(Sample(types, ReadOptions()), others).fixed_layouts():
        marked.update(layout.columns)
    return {column.header for column in marked}


def _header_is_found(table: RawTable) -> bool:
    """Return whether a sheet's reader would take the first line, and no other, for the header."""
    names = [column.header for column in table.columns]
    is_like_header = table.columns[0].values.isin([names[0]]).to_numpy()
    rows = np.arange(len(table.lines))
    telling = (rows < header_line.TOP_ROWS) | (rows == len(rows) - 1)
    telling[rows[is_like_header][: header_line.TOP_ROWS]] = True
    content = Content("", {column.header: column.values[telling] for column in table.columns})
    grid = [list(map(cells.cell_text, row)) for row in (names, *cells.rows_of_values(content))]
    try:
        read_back = table_from_rows(enumerate(grid, 1), Path(), ReadOptions(), [])
    except (FormatError, UnicodeError):  # the writer refuses text that is not Unicode
        return False
    has_all_rows = len(read_back.lines) == telling.sum()
    is_whole = has_all_rows and [column.header for column in read_back.columns] == names
    return is_whole and not STATED_DELIMITER.fullmatch(names[0])


def _lookalikes(data: Dataset, features: list[pd.Series], form: str) -> set[str]:
    """Return the features that a reader would give another role, refuse, or spell otherwise."""
    types = _as_read({str(series.name): series for series in features}, len(data))
    columns = [column for column in types.table.columns if not column.is_sparse]
    tools.mark_columns(types.table)
    marked = {column for column in columns if column.is_metadata or people.is_id(types, column)}
    for objection in chain(
        audit.misplaced_people(types, columns, has_costs=False),
        audit.repeated_answers(types, columns, [], data.rankings, data.labels),
    ):
        marked.update(objection.columns)
    for column in columns:
        if types.quick_numbers(column) is None:
            counts = {text: count for text, count in types.texts(column).counts.items() if text}
            if slips(counts) or types.turns_into_text(column):
                marked.add(column)
    sample = Sample(types, ReadOptions())
    n_written = 1 if form == "ranking" else len(data.labels)
    layout = Layout([Column(headers.RANKING) for _ in range(n_written)])
    while more := list(
        copies.second_copies(sample, layout, data.labels, _unmarked(columns, marked))
    ):
        marked.update(column for copy, _ in more for column in copy.columns)
    return {column.header for column in marked}


def _unmarked(columns: list[Column], marked: set[Column]) -> list[Column]:
    return [c for c in columns if c not in marked and not headers.is_reserved(c.header)]


def _as_read(columns: dict[str, pd.Series], n_rows: int) -> ColumnTypes:
    typed = [
        Column(header, values.array if is_sparse_dtype(values.dtype) else values)
        for header, values in columns.items()
    ]
    return ColumnTypes(RawTable("", "", typed, range(n_rows)))


def ranking_columns(rankings: Array, labels: list[str], form: str) -> dict[str, pd.Series]:
    if form == "ranks":
        return {
            headers.RANK + label: pd.Series(rankings[:, index])
            for index, label in enumerate(labels)
        }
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
    holds = "orderings" if form == "orderings" else None
    with suppress(FormatError):
        layout = settled(Sample(types, ReadOptions()), Layout(types.table.columns, holds), True)
        read_back = read_layout(types, layout, ReadOptions())
        for error in odd_labels(types.table, read_back.answers) if read_back.answers else ():
            raise error
        # A row that holds only such labels would read as the header again.
        is_same = read_back.labels == labels and columns.keys().isdisjoint(labels)
        if is_same and (form == "ranking" or not any(map(cells.is_number, labels))):
            return columns
    first = next(iter(columns))
    return {headers.declaring(first, labels): columns.pop(first)} | columns
