"""Checks of what a model file held. Compiled code follows indices and shapes unchecked."""

import math
from collections.abc import Callable, Sequence
from types import FunctionType
from typing import Any

import numpy as np

from wekalr.errors import DataError

# What the compiled loops take.
_DTYPES = {float: ("f8",), int: ("i1", "i2", "i4", "i8"), bool: ("?",)}


# A size is a number, None for any, or a name. "labels", "features" and "columns", which counts a
# nominal feature's levels, are known. Any other name is set by the first field that has it.
Size = int | str | None
Shape = Callable[[Any, str, dict[str, int]], None]
_FINITE = (-math.inf, math.inf)


class Damaged(DataError):
    """A model file's contents are not as wekalr writes them."""


def require(holds: object, what: str) -> None:
    if not holds:
        raise Damaged(f"{what} is not valid")


def require_array(
    value: Any,
    what: str,
    kind: type,
    shape: Sequence[int | None],
    within: tuple[float, float] | None = _FINITE,
) -> None:
    """None in `shape` is any length. Unless `within` is None, values are finite and within it."""
    require(
        type(value) is np.ndarray
        and value.dtype in _DTYPES[kind]
        and value.ndim == len(shape)
        and all(wanted in (None, size) for wanted, size in zip(shape, value.shape, strict=True)),
        what,
    )
    if within is not None and value.size:
        least = float(value.min())
        most = float(value.max())
        require(math.isfinite(least) and math.isfinite(most), what)
        require(within[0] <= least and most <= within[1], what)


def require_list(value: Any, what: str, kinds: Any = object, length: int | None = None) -> None:
    require(
        isinstance(value, list | tuple)
        and length in (None, len(value))
        and all(isinstance(item, kinds) for item in value),
        what,
    )


def require_number(
    value: Any, what: str, kinds: Any = int | float, within: tuple[float, float] = (-1e308, 1e308)
) -> None:
    require(isinstance(value, kinds) and within[0] <= value <= within[1], what)


def require_permutations(rows: Any, what: str) -> None:
    require((np.sort(rows, axis=-1) == np.arange(rows.shape[-1])).all(), what)


def require_ranks(ranks: Any, what: str, n_labels: int, with_ties: bool) -> None:
    """One complete row of dense ranks."""
    require_array(ranks, what, float, [n_labels])
    places = np.unique(ranks)
    require_permutations(places - 1, what)
    require(with_ties or len(places) == n_labels, what)


def require_shape(value: Any, what: str, shape: Any, sizes: dict[str, int]) -> None:
    if isinstance(shape, FunctionType):
        shape(value, what, sizes)
    else:
        require(isinstance(value, shape), what)


def _size(wanted: Size, found: int, sizes: dict[str, int]) -> int | None:
    return sizes.setdefault(wanted, found) if isinstance(wanted, str) else wanted


def array_of(kind: type, *axes: Size, within: tuple[float, float] | None = _FINITE) -> Shape:
    def check(value: Any, what: str, sizes: dict[str, int]) -> None:
        require(type(value) is np.ndarray and value.ndim == len(axes), what)
        wanted = [_size(axis, found, sizes) for axis, found in zip(axes, value.shape, strict=True)]
        require_array(value, what, kind, wanted, within)

    return check


def list_of(kinds: Any, length: Size = None) -> Shape:
    def check(value: Any, what: str, sizes: dict[str, int]) -> None:
        require_list(value, what, kinds)
        require(_size(length, len(value), sizes) in (None, len(value)), what)

    return check


def optional(shape: Any) -> Shape:
    def check(value: Any, what: str, sizes: dict[str, int]) -> None:
        if value is not None:
            require_shape(value, what, shape, sizes)

    return check
