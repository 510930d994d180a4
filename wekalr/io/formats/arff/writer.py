"""Writing ARFF and XARFF that Weka reads back to the bit."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TextIO

import msgspec
import numpy as np
import pandas as pd

from wekalr._utils.types import Array
from wekalr.data.dataset import unused_name
from wekalr.data.features import Feature, describe, encode_column, level_text
from wekalr.data.sparse import is_sparse_dtype, stored_cells
from wekalr.io import headers
from wekalr.io.content import Content
from wekalr.io.formats.arff.header import COUNTS_COMMENT
from wekalr.io.formats.arff.tokens import MISSING, quote
from wekalr.io.formats.arff.weka_lr import FORM as WEKA_LR
from wekalr.io.formats.arff.weka_lr import texts_for_weka_lr
from wekalr.io.ranking_text import format_rankings
from wekalr.io.text_files import create_text

DATE_PATTERN = "yyyy-MM-dd'T'HH:mm:ss.SSSX"
_NOT_FINITE = {"nan": MISSING, "inf": "Infinity", "-inf": "-Infinity"}

Spelling = Callable[[str], str]  # how a format writes a name or a text


@dataclass
class WekaColumn:
    """A column as any of Weka's formats writes it. A missing cell is `MISSING`."""

    feature: Feature
    cells: Sequence[str]
    rows: Array | None = None  # of the cells, if the others are left out as Weka's internal 0
    arff_type: str | None = None  # of an attribute that is not a feature


def number_text(value: float) -> str:
    """Return the shortest text that gives the same float."""
    text = repr(value).removesuffix(".0")
    return _NOT_FINITE.get(text, text)


def number_texts(values: Array) -> list[str]:
    """Return `number_text` of each value, several times as fast."""
    listed = values.tolist()
    as_json = msgspec.json.encode(listed).decode()
    texts = (as_json[1:-1] + ",").replace(".0,", ",").split(",")[:-1]
    # JSON's digits are Python's, but not its exponents, and it lacks NaN and infinities.
    has_plain_digits = (values == 0) | ((abs(values) >= 1e-4) & (abs(values) < 1e15))
    for index in np.flatnonzero(~has_plain_digits).tolist():
        texts[index] = number_text(listed[index])
    return texts[: len(values)]


def _braced(values: Iterable[str]) -> str:
    return "{" + ",".join(map(quote, values)) + "}"


def encoded_column(feature: Feature, values: Array, spell: Spelling = quote) -> WekaColumn:
    if feature.kind == "nominal":
        tokens = np.array([*map(spell, feature.levels), MISSING], dtype=object)
        cells = tokens[np.nan_to_num(values, nan=-1).astype(int)].tolist()
    elif feature.kind == "date":
        cells = [
            MISSING if np.isnan(ms) else f"{np.datetime64(int(ms), 'ms')}Z"
            for ms in values.tolist()
        ]
    else:
        cells = number_texts(values)
    return WekaColumn(feature, cells)


def _text_cells(texts: Iterable[Any], spell: Spelling) -> list[str]:
    return [
        MISSING
        if pd.isna(text)
        else spell(level_text(text) if isinstance(text, bytes) else str(text))
        for text in texts
    ]


def weka_columns(named: dict[str, pd.Series], as_sparse: bool, spell: Spelling) -> list[WekaColumn]:
    columns = []
    for name, series in named.items():
        feature = describe(series, name)
        if feature.kind == "text":  # always written, since Weka has no text for an internal 0
            columns.append(WekaColumn(feature, _text_cells(series, spell)))
        elif as_sparse:
            is_bare = is_sparse_dtype(series.dtype)
            rows, values = stored_cells(series.array if is_bare else encode_column(series, feature))
            columns.append(encoded_column(feature, values.astype(float), spell))
            columns[-1].rows = rows
        else:
            columns.append(encoded_column(feature, encode_column(series, feature), spell))
    return columns


def dense_rows(columns: Sequence[WekaColumn]) -> Iterator[tuple[str, ...]]:
    return zip(*(column.cells for column in columns), strict=True)


def sparse_rows(columns: Sequence[WekaColumn], n_rows: int) -> list[list[tuple[int, str]]]:
    """Return each row's cells, each with the index of its column."""
    rows: list[list[tuple[int, str]]] = [[] for _ in range(n_rows)]
    for index, column in enumerate(columns):
        stated = range(n_rows) if column.rows is None else column.rows.tolist()
        for row, cell in zip(stated, column.cells, strict=True):
            rows[row].append((index, cell))
    return rows


def _targets_column(ranks: Array, labels: Sequence[str]) -> WekaColumn:
    inner = "".join(f"@attribute {quote(label)} numeric\n" for label in labels)
    cells = [f"'{','.join(map(number_text, row))}'" for row in ranks.tolist()]
    return WekaColumn(Feature("targets"), cells, arff_type=f"relational\n{inner}@end targets")


def write_arff(path: Path, content: Content) -> None:
    """Write plain ARFF, or Fantail's if the rankings do not come as columns."""
    if content.rankings is None:
        _write(path, content, content.columns)
        return
    leading = {headers.AS_IS + n if n == "targets" else n: s for n, s in content.leading.items()}
    _write(path, content, leading, _targets_column(content.rankings, content.labels))


def write_xarff(path: Path, content: Content) -> None:
    if content.rankings is None:
        _write(path, content, content.columns)
        return
    as_texts = texts_for_weka_lr if content.form == WEKA_LR else format_rankings
    cells = _text_cells(as_texts(content.rankings, content.labels), quote)
    feature = Feature(unused_name("L", content.leading))
    ranking = WekaColumn(feature, cells, arff_type=f"RANKING {_braced(content.labels)}")
    _write(path, content, content.leading, ranking)


def _write(path: Path, content: Content, named: dict[str, pd.Series], *last: WekaColumn) -> None:
    columns = [*weka_columns(named, content.is_sparse, quote), *last]
    with create_text(path) as stream:
        if content.weights_are_counts:
            stream.write(f"{COUNTS_COMMENT}\n")
        if content.remark:
            stream.write(f"% {content.remark}\n")
        write_relation(stream, content.name, columns, content.weights, content.is_sparse)


def _declaration(column: WekaColumn) -> str:
    feature = column.feature
    types = {"numeric": "numeric", "text": "string", "date": f'date "{DATE_PATTERN}"'}
    arff_type = column.arff_type or types.get(feature.kind) or _braced(feature.levels)
    return f"@attribute {quote(feature.name)} {arff_type}"


def write_relation(
    stream: TextIO,
    relation: str,
    columns: Sequence[WekaColumn],
    weights: Array | None = None,
    as_sparse: bool = False,
) -> None:
    declarations = "\n".join(map(_declaration, columns))
    stream.write(f"@relation {quote(relation)}\n\n{declarations}\n\n@data\n")
    if weights is None:
        stream.writelines(f"{','.join(row)}\n" for row in dense_rows(columns))
        return
    lines = map(",".join, dense_rows(columns))
    if as_sparse:
        lines = map(_sparse_line, sparse_rows(columns, len(weights)))
    for line, weight in zip(lines, weights.tolist(), strict=True):
        stream.write(f"{line}\n" if weight == 1 else f"{line},{{{number_text(weight)}}}\n")


def _sparse_line(cells: list[tuple[int, str]]) -> str:
    return "{" + ",".join(f"{index} {cell}" for index, cell in cells) + "}"
