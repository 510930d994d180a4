"""The shapes that a class declares for its stored fields. `storage.checks` enforces them.

A plain type, or a union of types, is a shape too.
"""

import math
from dataclasses import dataclass
from typing import Any

# A size is a number, None for any, or a name. "features" and "columns", which counts a nominal
# feature's levels, are known, and for a ranker so are "labels" and "pairs". Any other name is set
# by the first field that has it, and holds for the later fields and all that is inside them.
Size = int | str | None
Bounds = tuple[float, float]
FINITE = (-math.inf, math.inf)
NON_NEGATIVE = (0, math.inf)


@dataclass(frozen=True)
class ArrayShape:
    kind: type
    axes: tuple[Size, ...]
    within: Bounds | None  # None also allows NaN and infinities


@dataclass(frozen=True)
class SequenceShape:
    containers: tuple[type, ...]
    item: Any
    length: Size


@dataclass(frozen=True)
class NumberShape:
    kind: Any
    within: Bounds


@dataclass(frozen=True)
class ChoiceShape:
    choices: tuple[str, ...]


@dataclass(frozen=True)
class OptionalShape:
    shape: Any


def array_of(kind: type, *axes: Size, within: Bounds | None = FINITE) -> ArrayShape:
    return ArrayShape(kind, axes, within)


def list_of(item: Any, length: Size = None) -> SequenceShape:
    return SequenceShape((list, tuple), item, length)


def tuple_of(item: Any) -> SequenceShape:
    return SequenceShape((tuple,), item, None)


def number(kind: Any = int | float, within: Bounds = FINITE) -> NumberShape:
    return NumberShape(kind, within)


def one_of(*choices: str) -> ChoiceShape:
    return ChoiceShape(choices)


def optional(shape: Any) -> OptionalShape:
    return OptionalShape(shape)
