"""The error for a damaged model, and the simple tests that raise it."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from wekalr._utils.shapes import FINITE, Bounds
from wekalr.errors import DataError

# What the compiled loops take.
_DTYPES = {float: ("f8",), int: ("i1", "i2", "i4", "i8"), bool: ("?",)}
_LARGEST = 1e308  # a whole number may be larger, and then fails to become a float


class Damaged(DataError):
    """A model file's contents are not as wekalr writes them."""


def require(holds: object, what: str) -> None:
    if not holds:
        raise Damaged(f"{what} is not valid")


def require_array(
    value: Any, what: str, kind: type, shape: Sequence[int | None], within: Bounds | None = FINITE
) -> None:
    """Require an array, whose values are finite and within bounds unless `within` is None.

    None in `shape` is any length.
    """
    require(type(value) is np.ndarray and value.dtype in _DTYPES[kind], what)
    require(value.ndim == len(shape), what)
    for wanted, size in zip(shape, value.shape, strict=True):
        require(wanted in (None, size), what)
    if within is not None and value.size:
        least = float(value.min())
        most = float(value.max())
        require(math.isfinite(least) and math.isfinite(most), what)
        require(within[0] <= least and most <= within[1], what)


def require_list(value: Any, what: str, kinds: Any = object, length: int | None = None) -> None:
    require(isinstance(value, list | tuple) and length in (None, len(value)), what)
    require(all(isinstance(item, kinds) for item in value), what)


def require_number(
    value: Any, what: str, kinds: Any = int | float, within: Bounds = FINITE
) -> None:
    require(isinstance(value, kinds) and abs(value) <= _LARGEST, what)
    require(within[0] <= value <= within[1], what)


def require_permutations(rows: Any, what: str) -> None:
    require((np.sort(rows, axis=-1) == np.arange(rows.shape[-1])).all(), what)


def require_dense_ranks(ranks: Any, what: str, with_ties: bool) -> None:
    places = np.unique(ranks)
    require_permutations(places - 1, what)
    require(with_ties or len(places) == len(ranks), what)
