"""Digests of descriptions, arrays and datasets. Stored keys rest on them, so they never change."""

import hashlib
import json
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from wekalr._utils.types import Array
from wekalr.data.dataset import Dataset, is_ordinary_data
from wekalr.data.features import describe, encode_column
from wekalr.data.row_info import is_weighted
from wekalr.errors import FormatError
from wekalr.splitting.folds import Split


def digest(description: Any) -> str:
    return hashlib.sha256(json.dumps(description, sort_keys=True).encode()).hexdigest()[:32]


def array_digest(array: Array) -> str:
    plain = (
        np.where(np.isnan(array), np.nan, array).astype("<f8") if array.dtype.kind == "f" else array
    )
    return hashlib.sha256(f"{array.shape}".encode() + plain.tobytes()).hexdigest()[:32]


def data_digest(data: Dataset) -> str:
    """Return a digest of the values, which is the same in every file format."""
    columns = [_column_digest(column, name) for name, column in data.X.items()]
    answers = (
        _column_digest(data.target, "") if is_ordinary_data(data) else array_digest(data.rankings)
    )
    parts: list[Any] = [columns, answers, array_digest(data.weights)]
    row_info = data.row_info
    if not row_info.are_independent or is_weighted(data.weights):
        parts += [_numbers_digest(row_info.counts), _numbers_digest(row_info.group_numbers)]
    if data.available is not None:
        parts += ["available", array_digest(data.available)]
    return digest(parts if data.costs is None else [*parts, "costs", array_digest(data.costs)])


def _column_digest(column: pd.Series, name: str) -> list[Any]:
    feature = describe(column, name)
    if feature.kind == "text":
        values = digest(list(map(str, column)))
    else:
        values = array_digest(encode_column(column, feature))
    return [name, feature.kind, feature.levels, values]


def split_digest(split: Split, n_rows: int) -> str:
    """Return a digest of both sides, or of the training rows where all the others are tested."""
    in_training = np.bincount(split.train.rows, minlength=n_rows) > 0
    is_rest = np.array_equal(split.test.rows, np.flatnonzero(~in_training))
    is_in_order = bool((np.diff(split.train.rows) > 0).all())
    if is_rest and is_in_order and split.test.counts is None and split.train.counts is None:
        return array_digest(in_training)
    sides = (split.train, split.test)
    return digest([_numbers_digest(part) for side in sides for part in (side.rows, side.counts)])


def _numbers_digest(numbers: Array | None) -> str | None:
    return None if numbers is None else array_digest(numbers.astype("<i8"))


def file_digest(path: Path) -> str:
    try:
        with path.open("rb") as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest()
    except OSError as error:
        raise FormatError(f"cannot be read: {error.strerror}", path) from error
