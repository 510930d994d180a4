"""Features that have a column for each label, like price.Bus and price.Car."""

import os
from collections.abc import Sequence
from typing import Any

import numpy as np

from wekalr._utils.types import Array
from wekalr.data.features import Feature, Features, Schema
from wekalr.errors import SettingError, listed, shown

_JOINTS = "._: "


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
        return {
            name: columns
            for name, columns in found.items()
            if all(_is_number(schema.features[column]) for column in columns)
        }
    names = [wanted] if isinstance(wanted, str) else list(wanted or ())
    for name in names:
        if name not in found:
            needed = listed(f"{name}.{label}" for label in labels)
            raise SettingError(f"per_label names {shown(name)}, which needs the features {needed}")
        for feature in (schema.features[column] for column in found[name]):
            if not _is_number(feature):
                raise SettingError(
                    f"per_label needs numbers, and {shown(feature.name)} is {feature.kind}"
                )
    return {name: found[name] for name in names}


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


def split_per_label(
    features: Features, families: dict[str, list[int]], n_labels: int
) -> tuple[Features, Array]:
    """Return the other features, and the values of these as an (n, labels, features) array."""
    columns = np.array(list(families.values()), int).reshape(len(families), n_labels)
    others = np.setdiff1d(np.arange(len(features.schema.features)), columns)
    schema = Schema(tuple(features.schema.features[column] for column in others))
    return Features(schema, features.values[:, others]), features.values[:, columns.T]
