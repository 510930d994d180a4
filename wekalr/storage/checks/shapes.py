"""Checking values against the shapes that their classes declare."""

from collections.abc import Mapping
from dataclasses import is_dataclass
from typing import Any

import numpy as np

from wekalr._utils import shapes
from wekalr._utils.stored import form_of
from wekalr.storage.checks.requirements import require, require_array, require_number

Sizes = dict[str, int]


def check_fields(fields: Mapping[str, Any], declared: Mapping[str, Any], sizes: Sizes) -> None:
    """Check each field, and add the sizes that they set to `sizes`."""
    for name, shape in declared.items():
        check_shape(fields[name], name, shape, sizes)


def check_shape(value: Any, what: str, shape: Any, sizes: Sizes) -> None:
    match shape:
        case shapes.OptionalShape():
            if value is not None:
                check_shape(value, what, shape.shape, sizes)
        case shapes.ArrayShape():
            require(type(value) is np.ndarray and value.ndim == len(shape.axes), what)
            axes = zip(shape.axes, value.shape, strict=True)
            wanted = [_wanted_size(axis, size, sizes) for axis, size in axes]
            require_array(value, what, shape.kind, wanted, shape.within)
        case shapes.SequenceShape():
            require(type(value) in shape.containers, what)
            require(_wanted_size(shape.length, len(value), sizes) in (None, len(value)), what)
            for item in value:
                check_shape(item, what, shape.item, sizes)
        case shapes.NumberShape():
            require_number(value, what, shape.kind, shape.within)
        case shapes.ChoiceShape():
            require(isinstance(value, str) and value in shape.choices, what)
        case _:
            require(isinstance(value, shape), what)
            if is_dataclass(shape) and (form := form_of(type(value))) is not None:
                # Two trees need not have as many nodes, so the sizes set inside stay there.
                check_fields(vars(value), form.shapes, dict(sizes))


def _wanted_size(declared: shapes.Size, size: int, sizes: Sizes) -> int | None:
    return sizes.setdefault(declared, size) if isinstance(declared, str) else declared
