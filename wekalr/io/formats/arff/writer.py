"""Writing ARFF and XARFF that Weka reads back to the bit."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TextIO

import numpy as np
import pandas as pd

from wekalr._utils.types import Array
from wekalr.data.dataset import unused_name
from wekalr.data.features import Feature, describe, encode_column, level_text
from wekalr.io import headers
from wekalr.io.content import Content
from wekalr.io.formats.arff.header import COUNTS_COMMENT
from wekalr.io.formats.arff.tokens import MISSING, quote
from wekalr.io.ranking_text import format_rankings
from wekalr.io.text_files import create_text

_DATE_PATTERN = "yyyy-MM-dd'T'HH:mm:ss.SSSX"
_NOT_FINITE = {"nan": MISSING, "inf": "Infinity", "-inf": "-Infinity"}


@dataclass
class ArffColumn:
    declaration: str
    cells: Sequence[str]


def number_text(value: float) -> str:
    """Return the shortest text that gives the same float."""
    text = repr(value).removesuffix(".0")
    return _NOT_FINITE.get(text, text)


def _braced(values: Iterable[str]) -> str:
    return "{" + ",".join(map(quote, values)) + "}"


def encoded_column(feature: Feature, values: Array) -> ArffColumn:
    if feature.kind == "nominal":
        tokens = np.array([*map(quote, feature.levels), MISSING], dtype=object)
        kind = _braced(feature.levels)
        cells = tokens[np.nan_to_num(values, nan=-1).astype(int)].tolist()
    elif feature.kind == "date":
        kind = f'date "{_DATE_PATTERN}"'
        cells = [
            MISSING if np.isnan(ms) else f"{np.datetime64(int(ms), 'ms')}Z"
            for ms in values.tolist()
        ]
    else:
        kind = "numeric"
        cells = [number_text(value) for value in values.tolist()]
    return ArffColumn(f"@attribute {quote(feature.name)} {kind}", cells)


def _text_column(name: str, kind: str, texts: Iterable[str | None]) -> ArffColumn:
    cells = [MISSING if text is None else quote(text) for text in texts]
    return ArffColumn(f"@attribute {quote(name)} {kind}", cells)


def _series_column(name: str, series: pd.Series) -> ArffColumn:
    feature = describe(series, name)
    if feature.kind == "text":
        return _text_column(
            name,
            "string",
            (
                None if pd.isna(x) else level_text(x) if isinstance(x, bytes) else str(x)
                for x in series
            ),
        )
    return encoded_column(feature, encode_column(series, feature))


def _targets_column(ranks: Array, labels: Sequence[str]) -> ArffColumn:
    inner = "".join(f"@attribute {quote(label)} numeric\n" for label in labels)
    cells = [f"'{','.join(map(number_text, row))}'" for row in ranks.tolist()]
    return ArffColumn(f"@attribute targets relational\n{inner}@end targets", cells)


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
    name = unused_name("L", content.leading)
    kind = f"RANKING {_braced(content.labels)}"
    texts = format_rankings(content.rankings, content.labels)
    _write(path, content, content.leading, _text_column(name, kind, texts))


def _write(path: Path, content: Content, named: dict[str, pd.Series], *last: ArffColumn) -> None:
    columns = [_series_column(name, series) for name, series in named.items()]
    with create_text(path) as stream:
        if content.weights_are_counts:
            stream.write(f"{COUNTS_COMMENT}\n")
        write_relation(stream, content.name, [*columns, *last], content.weights)


def write_relation(
    stream: TextIO, relation: str, columns: Sequence[ArffColumn], weights: Array | None = None
) -> None:
    declarations = "\n".join(column.declaration for column in columns)
    stream.write(f"@relation {quote(relation)}\n\n{declarations}\n\n@data\n")
    rows = map(",".join, zip(*(column.cells for column in columns), strict=True))
    if weights is None:
        stream.writelines(f"{row}\n" for row in rows)
        return
    for row, weight in zip(rows, weights.tolist(), strict=True):
        stream.write(f"{row}\n" if weight == 1 else f"{row},{{{number_text(weight)}}}\n")
