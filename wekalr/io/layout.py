"""From a dataset to named columns that read back as the same dataset."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from wekalr._utils.types import Array
from wekalr.data.dataset import Dataset, default_labels
from wekalr.data.features import texts_of
from wekalr.errors import FormatError
from wekalr.io import headers, ranking_text
from wekalr.io.roles import ranking_finder
from wekalr.io.roles.column_types import as_nominal
from wekalr.io.tables import cells
from wekalr.rankings import encodings


def leading_columns(data: Dataset, form: str | None) -> dict[str, pd.Series]:
    """The id, the features and an ordinary target, with no header that implies another role.

    `form` is that of the ranking columns to follow, or None if the format declares its rankings.
    """
    columns = {} if data.ids is None else {f"{headers.ID}{data.ids.name}": data.ids}
    plain = [series for _, series in data.X.items()]
    plain += [] if data.target is None else [data.target]
    lookalikes = set()
    if form == "ranking" and data.labels:
        lookalikes = _rank_lookalikes(plain, data.labels)
    elif form is not None:
        texts = {c.name: texts_of(c.iloc[: ranking_finder.SAMPLE]) for c in plain}
        lookalikes = {name for name in texts if ranking_finder.looks_like_rankings(texts[name])}
    for series in plain:
        name = str(series.name)
        special = headers.is_reserved(name) or name in lookalikes or name in ("", "Unnamed: 0")
        columns[headers.AS_IS + name if special else name] = series
    return columns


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
