"""Writing a dataset in any format."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import permutations
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from wekalr._utils.checks import check_choice
from wekalr._utils.frames import as_pandas
from wekalr._utils.types import Array, PathLike
from wekalr.data.dataset import Dataset, check_dataset, is_sparse, replaced, unused_name
from wekalr.data.sparse import dense_frame, is_sparse_dtype
from wekalr.errors import DataError, FormatError, counted, warn
from wekalr.io import limits, written_columns
from wekalr.io.content import Content
from wekalr.io.formats.arff import weka_lr
from wekalr.io.formats.registry import (
    COLUMN_FORMS,
    FORMATS,
    Format,
    format_for_predictions,
    format_to_write,
)
from wekalr.io.formats.tables.delimited import text_of
from wekalr.io.formats.tables.frames import as_frame
from wekalr.io.ranking_text import check_labels, escape
from wekalr.io.reading import read
from wekalr.io.replacing import check_data_output
from wekalr.rankings import encodings


def write(
    data: Any,
    path: PathLike,
    *,
    write_as: str = "ranking",
    allow_loss: bool = False,
    force: bool = False,
) -> None:
    """Write a dataset, whole or not at all.

    Parameters
    ----------
    data : Dataset or DataFrame
        A DataFrame is first read, as by `read`.
    path : path
        Its ending picks the format: .xarff, .arff, .csv, .tsv, Weka's .xrff or .json, C4.5's
        .names, .libsvm, PrefLib's .soc, .soi, .toc or .toi (each also with .gz), .xlsx or .parquet.
    write_as : {"ranking", "ranks", "orderings", "fantail", "weka-lr"}
        One column like ``b>a>c``, a rank column per label, a column per place, or, in .arff,
        Fantail's relational attribute. "weka-lr" is .xarff as the original WEKA-LR loads it.
    allow_loss : bool
        Write, with a warning, even if the format cannot hold the ties, partial orders or features.
    force : bool
        Replace even a file of another kind, or a workbook with several sheets.

    Examples
    --------
    >>> import wekalr
    >>> wekalr.write(wekalr.load("demo-commute"), "commute.csv", write_as="ranks")
    >>> len(wekalr.read("commute.csv"))
    240
    """
    file_format = format_to_write(path, write_as)
    check_data_output(path, file_format, force=force)
    data = as_pandas(data)
    data = read(data) if isinstance(data, pd.DataFrame) else data
    check_dataset(data)
    simplify = weka_lr.for_weka_lr if write_as == weka_lr.FORM else file_format.simplify
    if simplify is not None:
        data, losses = simplify(data)
        _accept(losses, allow_loss, str(path))
    rankings = _fit_to_format(data, write_as, file_format, allow_loss, str(path))
    _check_limits(data, file_format, path)
    write_content(path, _content(data, rankings, write_as, file_format))


def _check_limits(data: Dataset, file_format: Format, path: PathLike) -> None:
    """Refuse what `read` would. The limits on text are checked as it is written."""
    try:
        n_sparse = sum(map(is_sparse_dtype, data.X.dtypes)) if file_format.has_sparse_rows else 0
        limits.check_cells(len(data) * (data.X.shape[1] - n_sparse + len(data.labels)), path)
        if data.labels:
            check_labels(data.labels, len(data), str(path), None)
            limits.check_pairs(len(data) * (data.rankings.ndim == 3), len(data.labels), path)
    except FormatError as error:
        raise DataError(f"cannot write {path}: {error.cause}") from None


def _content(data: Dataset, rankings: Array | None, form: str, file_format: Format) -> Content:
    if data.costs is not None and form == "orderings" and encodings.has_ties(data.costs).any():
        data = replaced(data, y=data.rankings)  # the costs would contradict the broken ties
    if file_format.simplify is not None:
        return Content(data.name, written_columns.features_and_class(data))
    as_sparse = file_format.has_sparse_rows and is_sparse(data)
    if not as_sparse and file_format.keeps_rows:
        data = replaced(data, X=dense_frame(data.X))
    is_declared = form in file_format.own_forms
    leading = written_columns.leading_columns(
        data, None if is_declared else form, file_format.has_row_weights
    )
    # Weka should see the counts, and would take a column of them for a feature.
    are_counts = written_columns.has_only_counts(data) or not file_format.keeps_rows
    weights = data.weights if are_counts else data.row_info.person_weights
    content = Content(
        data.name,
        leading,
        weights=weights,
        weights_are_counts=are_counts,
        form=form,
        is_sparse=as_sparse,
        remark=remark_on(data, form, file_format),
    )
    if is_declared or rankings is None:
        return replace(content, rankings=rankings, labels=data.labels)
    return replace(content, ranked=written_columns.ranking_columns(rankings, data.labels, form))


def remark_on(data: Dataset, form: str, file_format: Format) -> str:
    """Return why the original WEKA-LR cannot use a plain XARFF file; for any other, nothing."""
    is_plain_xarff = weka_lr.FORM in file_format.forms and form != weka_lr.FORM
    return weka_lr.remark_on(data) if is_plain_xarff and data.labels else ""


def to_frame(data: Dataset, *, write_as: str = "ranking", allow_loss: bool = False) -> pd.DataFrame:
    """Return a dataset as one DataFrame, which `read` turns back into the dataset.

    Parameters
    ----------
    data : Dataset
        The dataset.
    write_as : {"ranking", "ranks", "orderings"}
        One column like ``b>a>c``, a rank column per label, or a column per place.
    allow_loss : bool
        Go on, with a warning, even if that form cannot hold the ties or partial orders.

    Returns
    -------
    DataFrame
        The features, followed by the rankings.

    Examples
    --------
    >>> import wekalr
    >>> frame = wekalr.to_frame(wekalr.load("demo-commute"), write_as="ranks")
    >>> list(frame)[-4:]
    ['rank:walk', 'rank:bike', 'rank:bus', 'rank:car']
    """
    check_choice("write_as", write_as, COLUMN_FORMS)
    file_format = FORMATS["Parquet"]
    rankings = _fit_to_format(data, write_as, file_format, allow_loss, "a DataFrame")
    return as_frame(_content(data, rankings, write_as, file_format))


def write_predictions(
    path: PathLike,
    ranks: Array,
    labels: list[str],
    leading: dict[str, pd.Series],
    form: str = "ranking",
) -> None:
    """Write rankings after some columns that identify the rows."""
    if form in format_for_predictions(path, form).own_forms:
        X = pd.DataFrame(leading, index=range(len(ranks)))
        write(Dataset(X, ranks, labels, name="predictions"), path, force=True)
    else:
        write_content(
            path, _predicted(leading, written_columns.ranking_columns(ranks, labels, form))
        )


def predictions_as_csv(
    ranks: Array, labels: list[str], leading: dict[str, pd.Series], form: str
) -> Iterator[str]:
    content = _predicted(leading, written_columns.ranking_columns(ranks, labels, form))
    return text_of(content, ",")


def write_probabilities(
    path: PathLike, pairwise: Array, labels: list[str], leading: dict[str, pd.Series]
) -> None:
    """Write a column like P(a>b) for each order of each pair.

    What the two leave of 1 is a tie's.
    """
    columns = {
        f"P({escape(labels[a])}>{escape(labels[b])})": pd.Series(pairwise[:, a, b])
        for a, b in permutations(range(len(labels)), 2)
    }
    _write_numbers(path, leading, columns)


def write_first_chances(
    path: PathLike, chances: Array, labels: list[str], leading: dict[str, pd.Series]
) -> None:
    columns = {
        f"P({label} first)": pd.Series(chances[:, index]) for index, label in enumerate(labels)
    }
    _write_numbers(path, leading, columns)


def write_by_row(path: PathLike, frame: pd.DataFrame, starts_with_id: bool) -> None:
    """Write numbers for each row of a dataset."""
    n_leading = int(starts_with_id)
    leading = dict(frame.iloc[:, :n_leading].items())
    _write_numbers(path, leading, dict(frame.iloc[:, n_leading:].items()))


def _write_numbers(
    path: PathLike, leading: dict[str, pd.Series], columns: dict[str, pd.Series]
) -> None:
    content = _predicted(leading, columns)
    write_content(path, replace(content, leading=content.columns, ranked={}))


def _predicted(leading: dict[str, pd.Series], answers: dict[str, pd.Series]) -> Content:
    leading = {unused_name(name, answers): series for name, series in leading.items()}
    return Content("predictions", leading, answers, identifiers=leading)


def write_content(path: PathLike, content: Content) -> None:
    writer = format_to_write(path).write
    assert writer is not None
    if len(content.columns) + (content.rankings is not None) > limits.COLUMNS:
        raise DataError(f"cannot write {path}: more columns than the limit of {limits.COLUMNS:,}")
    writer(Path(path), content)


def _fit_to_format(
    data: Dataset, form: str, file_format: Format, allow_loss: bool, destination: str
) -> Array | None:
    """Return the rankings as the form can hold them, after saying what is lost."""
    if not data.labels and file_format.keeps_rows:
        return None
    rankings = data.rankings
    losses = [] if file_format.keeps_rows else _beside_rankings(data)
    holds_partial_orders = form in ("ranking", weka_lr.FORM) and file_format.keeps_rows
    if rankings.ndim == 3 and not holds_partial_orders:
        partial = rankings
        rankings, exact = encodings.to_ranks(partial)
        rankings[~exact] = [_longest_chain(row) for row in partial[~exact]]
        losses.append(
            f"part of the partial order in {(~exact).sum()} rows (the longest chain stays)"
        )
    if form == "orderings":
        losses += _lost_with_ties(data, rankings)
    _accept(losses, allow_loss, destination)
    return rankings


def _accept(losses: list[str], allow_loss: bool, destination: str) -> None:
    if losses and not allow_loss:
        raise DataError(
            f"writing {destination} would lose {' and '.join(losses)}. Plain XARFF keeps "
            "everything; to write anyway, give `allow_loss=True`"
        )
    if losses:
        warn(f"{destination} loses {' and '.join(losses)}")


def _lost_with_ties(data: Dataset, rankings: Array) -> list[str]:
    """Return what is lost where each place holds one label."""
    n_tied = encodings.has_ties(rankings).sum()
    if not n_tied:
        return []
    losses = [f"the ties in {n_tied} rows (tied labels go in declared order)"]
    if data.costs is not None and encodings.has_ties(data.costs).any():
        losses.append("the costs")
    return losses


def _beside_rankings(data: Dataset) -> list[str]:
    """Return what the dataset holds that a file of rankings alone would lose."""
    y = data.rankings
    unranked = ~y.any(axis=(1, 2)) if y.ndim == 3 else np.isnan(y).all(axis=1)
    n_empty = int((unranked | (data.weights == 0)).sum())
    held = {
        "the features": data.X.shape[1] or data.target is not None,
        "the ids": data.ids is not None,
        "the costs": data.costs is not None,
        "which labels are on offer": data.available is not None,
        "the groups": data.groups is not None and not data.groups.equals(data.ids),
        f"{counted(n_empty, 'row')} with no ranking or no weight": n_empty,
    }
    return [what for what, is_held in held.items() if is_held]


def _longest_chain(preferences: Array) -> Array:
    """Return ranks along a longest chain of a partial order, which invent no preference."""
    depth = np.zeros(len(preferences))
    for label in np.argsort(preferences.sum(axis=0)):
        depth[label] = depth[preferences[:, label]].max(initial=0) + 1
    ranks = np.full(len(depth), np.nan)
    candidates = np.ones(len(depth), dtype=bool)
    while candidates.any():
        label = (depth * candidates).argmax()
        ranks[label] = depth[label]
        candidates = preferences[:, label]
    return ranks
