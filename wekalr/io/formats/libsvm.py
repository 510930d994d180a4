"""The sparse rows of libsvm and svmlight, like "1 qid:3 2:0.5 7:1"."""

import io
import re
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from wekalr.data.dataset import Dataset, replaced
from wekalr.data.features import Feature, describe, encode_column
from wekalr.data.sparse import sparse_columns
from wekalr.errors import DataError, FormatError, listed
from wekalr.io import headers, limits
from wekalr.io.content import Content
from wekalr.io.formats.arff import writer
from wekalr.io.formats.arff.tokens import MISSING
from wekalr.io.losses import with_numbers_and_categories
from wekalr.io.options import ReadOptions
from wekalr.io.raw_table import Column, RawTable
from wekalr.io.text_files import create_text, open_text

START = rb"(?:#.*\n)*+[-+\d.eE]+(?:[ \t]+qid:\d+)?(?:[ \t]+\d+:[-+\d.eE]+)+[ \t]*(?:#.*)?\r?\n"
_CLASS = "class"


def read_libsvm(path: Path, options: ReadOptions) -> RawTable:
    """Name each feature by its index as written, so that files from 0 and from 1 need no guess."""
    with open_text(path, encoding=options.encoding) as stream:
        stripped = (line.partition("#")[0].strip() for line in stream)
        rows = {number: line for number, line in enumerate(stripped, 1) if line}
    if not rows:
        raise FormatError("the file is empty", path)
    try:
        matrix, classes, queries = _parsed("\n".join(rows.values()))
    except (ValueError, OverflowError):
        raise _first_fault(rows, path) from None
    limits.check_columns(matrix.shape[1], path)
    table = RawTable(str(path), path.name.split(".")[0], [], list(rows), missing_is_unknown=True)
    if 0 < len(queries) < len(rows):
        raise table.error(
            "the row has no qid, but others do", ["qid:" in x for x in rows.values()].index(False)
        )

    if len(queries):
        table.columns.append(Column(f"{headers.GROUP}qid", pd.Series(queries)))
    first = 0 if (matrix.indices == 0).any() else 1
    for index, values in enumerate(sparse_columns(matrix)):
        if index >= first:
            table.columns.append(Column(f"A{index}", values))
    table.default_target = Column(_CLASS, pd.Series(classes))
    table.columns.append(table.default_target)
    table.is_sparse = True
    table.absent_is_zero = True
    if _CLASS not in options.column_names():
        table.notes.append(
            f"The class is read as a number; `nominal='{_CLASS}'` makes it a category."
        )
    return table


def _parsed(text: str) -> Any:
    from sklearn.datasets import load_svmlight_file  # slow to import

    return load_svmlight_file(io.BytesIO(text.encode()), zero_based=True, query_id=True)


def _first_fault(rows: dict[int, str], path: Path) -> FormatError:
    """Find the line by halving, since scikit-learn's error names none."""
    numbers = list(rows)
    while len(numbers) > 1:
        half = numbers[: len(numbers) // 2]
        try:
            _parsed("\n".join(rows[number] for number in half))
            numbers = numbers[len(half) :]
        except (ValueError, OverflowError):
            numbers = half
    cause = "expected one number, and then pairs like 3:0.5 whose indices ascend"
    return FormatError(cause, path, numbers[0])


def for_libsvm(data: Dataset) -> tuple[Dataset, list[str]]:
    """Return what the format can hold of a dataset, and what is lost."""
    if data.target is None or describe(data.target, "").kind not in ("numeric", "nominal"):
        raise DataError("libsvm's files need a class or a number; name one with `target=`")
    kept, losses = with_numbers_and_categories(data, keeps_groups=True)
    assert kept.target is not None
    named = [*kept.X.items(), (kept.target.name, kept.target)]
    numbered = [str(name) for name, column in named if _level_numbers(describe(column, "")) is None]
    if numbered:
        losses.append(f"the categories' names in {listed(numbered)} (they become 0, 1, …)")
    kept = replaced(
        kept,
        X=pd.DataFrame({name: _as_numbers(column) for name, column in named[:-1]}, kept.X.index),
    )
    kept.target = _as_numbers(named[-1][1]).rename(named[-1][0])
    if kept.groups is not None:
        texts = kept.groups.astype(str).str.removesuffix(".0")
        if not texts.str.fullmatch("0|[1-9][0-9]{0,8}").all():
            losses.append("the groups' names (they become 1, 2, …)")
            texts = pd.Series(kept.row_info.group_numbers) + 1
        kept.groups = texts.astype(int).rename("qid")
    return kept, losses


def _level_numbers(feature: Feature) -> list[float] | None:
    """Return the numbers that a feature's categories spell, if they all spell different ones."""
    if not all(re.fullmatch(r"[+-]?[0-9]+(\.[0-9]+)?", level) for level in feature.levels):
        return None
    numbers = list(map(float, feature.levels))
    return numbers if len(set(numbers)) == len(numbers) else None


def _as_numbers(column: pd.Series) -> pd.Series:
    feature = describe(column, "")
    if feature.kind != "nominal":
        return column
    numbers = np.array([*(_level_numbers(feature) or range(len(feature.levels))), np.nan])
    return pd.Series(numbers[np.nan_to_num(encode_column(column, feature), nan=-1).astype(int)])


def write_libsvm(path: Path, content: Content) -> None:
    """Write indices from 1, or from 0 if the features came from such a file."""
    *features, target = content.columns
    queries = content.columns[features.pop(0)] if features[:1] == [f"{headers.GROUP}qid"] else None
    first = 0 if features == [f"A{index}" for index in range(len(features))] else 1
    (classes,) = writer.weka_columns({target: content.columns[target]}, False, str)
    named = content.columns
    columns = writer.weka_columns({name: named[name] for name in features}, True, str)
    with create_text(path) as stream:
        for row, cells in enumerate(writer.sparse_rows(columns, len(classes.cells))):
            words = [classes.cells[row]]
            if queries is not None:
                words.append(f"qid:{queries.iloc[row]}")
            words += [f"{index + first}:{cell}" for index, cell in cells]
            stream.write(" ".join(words).replace(MISSING, "NaN") + "\n")
