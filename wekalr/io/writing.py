"""Writing a dataset in any format."""

from collections.abc import Container
from pathlib import Path

import numpy as np
import pandas as pd

from wekalr._checks import check_choice
from wekalr._types import Array, PathLike
from wekalr.data import arff_writer, headers, layout
from wekalr.data.dataset import Dataset, is_weighted, unused_name
from wekalr.data.delimited import write_delimited
from wekalr.data.excel import write_excel
from wekalr.data.frames import write_parquet
from wekalr.data.ranking_text import format_rankings
from wekalr.data.reading import format_suffix
from wekalr.data.text_files import create_text
from wekalr.errors import DataError, SettingError, warn
from wekalr.rankings import encodings

FORMS = ("ranking", "ranks", "orderings", "fantail")
_DELIMITERS = {".csv": ",", ".txt": ",", ".tsv": "\t"}
_ARFF = (".xarff", ".arff")
_BINARY = (".xlsx", ".parquet")


def write(
    data: Dataset, path: PathLike, *, write_as: str = "ranking", allow_loss: bool = False
) -> None:
    """Write a dataset, whole or not at all.

    Parameters
    ----------
    data : Dataset
    path : path
        Its ending picks the format: .xarff, .arff, .csv, .tsv (each also with .gz), .xlsx or
        .parquet.
    write_as : {"ranking", "ranks", "orderings", "fantail"}
        One column like ``b>a>c``, a rank column per label, a column per place, or, in .arff,
        Fantail's relational attribute.
    allow_loss : bool
        Write, with a warning, even if the format cannot hold the weights, ties or partial orders.
    """
    path = Path(path)
    suffix = check_writable(path, write_as)
    rankings = _fit_to_format(data, write_as, suffix in _ARFF, allow_loss, str(path))
    own_type = suffix == ".xarff" or write_as == "fantail"
    leading = layout.leading_columns(data, None if own_type else write_as)
    if rankings is None or not own_type:
        ranked = {} if rankings is None else layout.ranking_columns(rankings, data.labels, write_as)
        write_columns(path, leading, ranked, data.name, data.weights)
        return
    if write_as == "fantail":
        leading = {headers.AS_IS + n if n == "targets" else n: s for n, s in leading.items()}
        last = arff_writer.targets_column(rankings, data.labels)
    else:
        kind = f"RANKING {arff_writer.braced(data.labels)}"
        texts = format_rankings(rankings, data.labels)
        last = arff_writer.text_column(unused_name("L", leading), kind, texts)
    columns = [arff_writer.series_column(name, series) for name, series in leading.items()]
    with create_text(path) as stream:
        arff_writer.write_arff(stream, data.name, [*columns, last], data.weights)


def to_frame(data: Dataset, *, write_as: str = "ranking", allow_loss: bool = False) -> pd.DataFrame:
    """A dataset as one DataFrame, which `read` turns back into the dataset.

    Parameters
    ----------
    data : Dataset
    write_as : {"ranking", "ranks", "orderings"}
    allow_loss : bool
        As for `write`.

    Returns
    -------
    DataFrame
    """
    check_choice("write_as", write_as, FORMS[:3])
    rankings = _fit_to_format(data, write_as, False, allow_loss, "a DataFrame")
    ranked = {} if rankings is None else layout.ranking_columns(rankings, data.labels, write_as)
    return layout.as_frame(layout.leading_columns(data, write_as) | ranked)


def write_predictions(
    path: PathLike, ranks: Array, labels: list[str], leading: dict[str, pd.Series]
) -> None:
    """Write a `ranking` of label names after some columns that identify the rows."""
    if format_suffix(Path(path)) == ".xarff":
        X = pd.DataFrame(leading, index=range(len(ranks)))
        write(Dataset(X, ranks, labels, name="predictions"), path)
        return
    leading = {unused_name(name, [headers.RANKING]): series for name, series in leading.items()}
    ranking = pd.Series(format_rankings(ranks, labels), dtype="category")
    write_columns(Path(path), leading, {headers.RANKING: ranking}, "predictions", None, leading)


def check_writable(path: PathLike, write_as: str = "ranking") -> str:
    """Refuse a format or a form that cannot be written; return the format's suffix."""
    check_choice("write_as", write_as, FORMS)
    suffix = format_suffix(Path(path))
    zipped = Path(path).suffix.lower() == ".gz"
    if suffix not in (*_ARFF, *_DELIMITERS, *(() if zipped else _BINARY)):
        raise SettingError(
            f"cannot write {path}: the name must end in .xarff, .arff, .csv or .tsv (with or "
            "without .gz), .xlsx or .parquet"
        )
    if (suffix == ".xarff" and write_as != "ranking") or (
        write_as == "fantail" and suffix != ".arff"
    ):
        raise SettingError(f"{suffix} cannot be written as {write_as}; .arff can")
    return suffix


def write_columns(
    path: Path,
    leading: dict[str, pd.Series],
    ranked: dict[str, pd.Series],
    relation: str,
    weights: Array | None = None,
    identifiers: Container[str] = (),
) -> None:
    suffix, named = check_writable(path), leading | ranked
    if suffix in _ARFF:
        columns = [arff_writer.series_column(name, series) for name, series in named.items()]
        with create_text(path) as stream:
            arff_writer.write_arff(stream, relation, columns, weights)
    elif suffix == ".parquet":
        write_parquet(path, layout.as_frame(named))
    elif suffix == ".xlsx":
        write_excel(path, list(named), layout.as_rows(leading, ranked, identifiers))
    else:
        write_delimited(
            path, list(named), layout.as_rows(leading, ranked, identifiers), _DELIMITERS[suffix]
        )


def _fit_to_format(
    data: Dataset, form: str, keeps_weights: bool, allow_loss: bool, destination: str
) -> Array | None:
    """The rankings as the form can hold them, after saying what is lost."""
    losses = []
    if is_weighted(data.weights) and not keeps_weights:
        losses.append("the row weights")
    rankings = data.rankings if data.labels else None
    if rankings is not None and rankings.ndim == 3 and form != "ranking":
        partial = rankings
        rankings, exact = encodings.to_ranks(partial)
        rankings[~exact] = [_longest_chain(row) for row in partial[~exact]]
        losses.append(
            f"part of the partial order in {(~exact).sum()} rows (the longest chain stays)"
        )
    if (
        rankings is not None
        and form == "orderings"
        and (tied := encodings.has_ties(rankings)).any()
    ):
        losses.append(f"the ties in {tied.sum()} rows (tied labels go in declared order)")
    if losses and not allow_loss:
        raise DataError(
            f"writing {destination} would lose {' and '.join(losses)}. XARFF keeps everything; "
            "to write anyway, give --allow-loss (allow_loss=True in Python)"
        )
    if losses:
        warn(f"{destination} loses {' and '.join(losses)}")
    return rankings


def _longest_chain(preferences: Array) -> Array:
    """Ranks along a longest chain of a partial order, which invent no preference."""
    depth = np.zeros(len(preferences))
    for label in np.argsort(preferences.sum(axis=0)):
        depth[label] = depth[preferences[:, label]].max(initial=0) + 1
    ranks, candidates = np.full(len(depth), np.nan), np.ones(len(depth), dtype=bool)
    while candidates.any():
        label = (depth * candidates).argmax()
        ranks[label], candidates = depth[label], preferences[:, label]
    return ranks
