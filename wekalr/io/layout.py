"""From a dataset to named columns that read back as the same dataset."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from wekalr._utils.types import Array
from wekalr.data.dataset import Dataset, default_labels, groups_by, is_weighted
from wekalr.data.features import texts_of
from wekalr.errors import FormatError
from wekalr.io import headers, ranking_text
from wekalr.io.roles import signs
from wekalr.io.roles.column_types import as_nominal
from wekalr.io.tables import cells
from wekalr.rankings import encodings


def people_columns(data: Dataset, has_row_weights: bool) -> dict[str, pd.Series]:
    """The groups, weights and counts, where the ids and a format's row weights do not say them."""
    columns, weights, implied = {}, data.people.each_weight, groups_by(data.ids)
    if data.groups is None and implied is not None:  # blanks, so each row is a group of its own
        columns[f"{headers.GROUP}none"] = pd.Series(np.full(len(data), np.nan))
    elif data.groups is not None and not data.groups.equals(implied):
        columns[f"{headers.GROUP}{data.groups.name}"] = data.groups
    if is_weighted(weights) and not has_row_weights:
        columns[headers.WEIGHT + data.weight_name] = pd.Series(weights)
    if data.counts is not None and not (has_row_weights and has_only_counts(data)):
        columns[headers.COUNT + data.count_name] = pd.Series(data.counts)
    return columns


def has_only_counts(data: Dataset) -> bool:
    return data.counts is not None and np.array_equal(data.weights, data.counts)


def leading_columns(
    data: Dataset, form: str | None, has_row_weights: bool = False
) -> dict[str, pd.Series]:
    """The id, the people's columns, the features and an ordinary target, each under a header that
    implies no other role.

    `form` is that of the ranking columns to follow, or None if the format declares its rankings.
    """
    columns = {} if data.ids is None else {f"{headers.ID}{data.ids.name}": data.ids}
    columns |= people_columns(data, has_row_weights)
    plain = [series for _, series in data.X.items()]
    plain += [] if data.target is None else [data.target]
    if not data.labels:
        return _in_their_order(data, plain, columns)
    lookalikes = set()
    if form == "ranking":
        lookalikes = _rank_lookalikes(plain, data.labels)
    elif form is not None:
        texts = {c.name: texts_of(c.iloc[: signs.SAMPLE]) for c in plain}
        lookalikes = {name for name in texts if signs.looks_like_rankings(texts[name])}
    for series in plain:
        name = str(series.name)
        special = headers.is_reserved(name) or name in lookalikes or name in ("", "Unnamed: 0")
        columns[headers.AS_IS + name if special else name] = series
    return columns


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


def _rank_lookalikes(columns: list[pd.Series], labels: list[str]) -> set[str]:
    """Features that a reader would take for a second copy of the rankings."""
    names, m = [str(column.name) for column in columns], len(labels)
    groups = [set(group) & set(names) for group in (labels, default_labels(m + 1))]
    found = {name for group in groups if len(group) >= m for name in group}
    first_row = [
        column.iloc[0] if len(column) and pd.api.types.is_any_real_numeric_dtype(column) else None
        for column in columns
    ]
    for start in range(len(columns) - m + 1):
        run = {None if pd.isna(value) else value for value in first_row[start : start + m]}
        if run in (set(range(m)), set(range(1, m + 1))):
            block = np.sort(
                pd.concat(columns[start : start + m], axis=1).to_numpy(float, na_value=np.nan)
            )
            if (block == block[0]).all():
                found.update(names[start : start + m])
    return found


def ranking_columns(rankings: Array, labels: list[str], form: str) -> dict[str, pd.Series]:
    if form == "ranks":
        return {headers.RANK + label: pd.Series(rankings[:, at]) for at, label in enumerate(labels)}
    lines = range(len(rankings))
    if form == "ranking":
        texts = ranking_text.format_rankings(rankings, labels)
        header = _header(headers.RANKING, labels, lambda: ranking_text.labels_in(texts, "", lines))
        return {header: as_nominal(texts)}
    orderings = encodings.orderings_of(rankings)
    orderings[np.isnan(np.sort(rankings, axis=1))] = -1

    def inferred() -> list[str]:
        rows = [[labels[at] for at in row if at >= 0] for row in orderings.tolist()]
        return (
            [] if any(map(cells.is_number, labels)) else ranking_text.infer_labels(rows, "", lines)
        )

    names = [f"{headers.ORDERING}{place}" for place in range(1, len(labels) + 1)]
    names[0] = _header(names[0], labels, inferred)
    return {
        name: pd.Series(pd.Categorical.from_codes(orderings[:, at], labels))
        for at, name in enumerate(names)
    }


def _header(plain: str, labels: list[str], inferred: Callable[[], list[str]]) -> str:
    """Declare the labels unless a reader finds the same ones: their order breaks ties."""
    try:
        if inferred() == labels:
            return plain
    except FormatError:
        pass
    return headers.declaring(plain, labels)
