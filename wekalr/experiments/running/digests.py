"""Digests of descriptions, arrays and datasets. Stored keys rest on them, so they never change."""

import hashlib
import json
from typing import Any

import numpy as np

from wekalr._utils.types import Array
from wekalr.data.dataset import Dataset
from wekalr.data.features import describe, encode_column


def digest(description: Any) -> str:
    return hashlib.sha256(json.dumps(description, sort_keys=True).encode()).hexdigest()[:32]


def array_digest(array: Array) -> str:
    plain = (
        np.where(np.isnan(array), np.nan, array).astype("<f8") if array.dtype.kind == "f" else array
    )
    return hashlib.sha256(f"{array.shape}".encode() + plain.tobytes()).hexdigest()[:32]


def data_digest(data: Dataset) -> str:
    """Of the values, so that the same data has one digest in every file format."""
    columns = []
    for name, column in data.X.items():
        feature = describe(column, name)
        is_text = feature.kind == "text"
        values = (
            digest(list(map(str, column)))
            if is_text
            else array_digest(encode_column(column, feature))
        )
        columns.append([name, feature.kind, feature.levels, values])
    return digest([columns, array_digest(data.rankings), array_digest(data.weights)])
