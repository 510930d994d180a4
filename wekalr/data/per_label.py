"""Features that have a column for each label, like price.Bus and price.Car."""

import os
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain
from typing import Any

import numpy as np

from wekalr._utils.types import Array
from wekalr.data.features import Feature, Schema
from wekalr.errors import SettingError, listed, shown

_JOINTS = "._: "


@dataclass(frozen=True, eq=False)
class SharedTerm:
    """What one shared coefficient multiplies: a feature, or one value of a nominal feature."""

    feature: str
    level: str | None
    positions: Array  # each label's column of `Features.one_hot`, or -1 if it lacks the value

    @property
    def name(self) -> str:
        return self.feature if self.level is None else f"{self.feature} = {self.level}"


def check_per_label(wanted: Any) -> None:
    names = wanted if isinstance(wanted, list | tuple) else [wanted]
    if wanted is not None and not all(isinstance(name, str) for name in names):
        raise SettingError(f'per_label must be "auto", None or names of features; got {wanted!r}')


def per_label_features(
    schema: Schema, labels: Sequence[str], wanted: str | Sequence[str] | None = "auto"
) -> dict[str, list[int]]:
    """Return, by each such feature's name, the position of its column for each label."""
    check_per_label(wanted)
    found = _families(schema, labels)
    if wanted == "auto":
        return {name: columns for name, columns in found.items() if _are_alike(schema, columns)}
    names = [wanted] if isinstance(wanted, str) else list(wanted or ())
    for name in names:
        if name not in found:
            needed = listed(f"{name}.{label}" for label in labels)
            raise SettingError(f"per_label names {shown(name)}, which needs the features {needed}")
        if not _are_alike(schema, found[name]):
            kinds = sorted({schema.features[column].kind for column in found[name]})
            raise SettingError(
                "per_label needs columns that are all numeric or all nominal; those of "
                f"{shown(name)} are {' and '.join(kinds)}"
            )
    return {name: found[name] for name in names}


def _are_alike(schema: Schema, columns: list[int]) -> bool:
    features = [schema.features[column] for column in columns]
    return all(map(_is_number, features)) or all(each.kind == "nominal" for each in features)


def _is_number(feature: Feature) -> bool:
    return feature.kind == "numeric" or feature.levels == ("False", "True")


def _families(schema: Schema, labels: Sequence[str]) -> dict[str, list[int]]:
    """Find names that end in each label. The labels may share a prefix, as ch.Bus and ch.Car do."""
    prefix = os.path.commonprefix(list(labels))  # noqa: RUF071
    cut = max(map(prefix.rfind, _JOINTS)) + 1
    position_of = {name: position for position, name in enumerate(schema.names)}
    families: dict[str, list[int]] = {}
    for endings in (labels, [label[cut:] for label in labels]):
        for header in schema.names:
            start = header.removesuffix(endings[0])
            if start != header and len(start) > 1 and start[-1] in _JOINTS:
                columns = [position_of.get(start + ending, -1) for ending in endings]
                taken = {column for family in families.values() for column in family}
                if min(columns) >= 0 and taken.isdisjoint(columns):
                    families.setdefault(start[:-1], columns)
    return families


def shared_terms(schema: Schema, families: dict[str, list[int]]) -> list[SharedTerm]:
    """Return a term for each feature of numbers, and one for each value of a nominal feature."""
    widths = schema.one_hot_widths
    ends = np.cumsum(widths)
    terms = []
    for name, columns in families.items():
        features = [schema.features[column] for column in columns]
        if all(map(_is_number, features)):
            # Of False and True, the second column is the number.
            terms.append(SharedTerm(name, None, ends[columns] - 1))
            continue
        positions: dict[str, Array] = defaultdict(partial(np.full, len(columns), -1))
        for label, column in enumerate(columns):
            first_position = ends[column] - widths[column]
            for position, level in enumerate(features[label].levels, first_position):
                positions[level][label] = position
        terms += [SharedTerm(name, level, by_label) for level, by_label in positions.items()]
    return terms


def values_by_label(one_hot: Array, terms: list[SharedTerm], n_labels: int) -> Array:
    """Return the terms' values, as an (n, labels, terms) array."""
    positions = np.array([term.positions for term in terms], int).reshape(-1, n_labels).T
    return np.where(positions >= 0, one_hot[:, positions], 0.0)


def family_columns(families: dict[str, list[int]]) -> list[int]:
    return list(chain(*families.values()))
