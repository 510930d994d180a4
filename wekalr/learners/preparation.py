"""Features as plain numbers, for learners that know nothing of nominal or missing values."""

from typing import Any

import numpy as np

from wekalr._utils.state_checks import require, require_array
from wekalr._utils.types import Array
from wekalr.data.features import Features, Schema
from wekalr.errors import DataError, shown


def typical_values(features: Features, weights: Array) -> Array:
    """Each feature's weighted mean or mode; 0 if it is always missing."""
    typical = np.zeros(features.values.shape[1])
    has_weight = weights > 0
    for at, levels in enumerate(features.schema.level_counts):
        values = features.values[:, at]
        own = weights
        if not (known := has_weight & ~np.isnan(values)).all():
            values = values[known]
            own = weights[known]
        if levels:
            typical[at] = np.bincount(values.astype(int), own, levels).argmax()
        elif len(values):
            typical[at] = (values * own).sum() / own.sum()
    return typical


def check_typical(typical: Any, schema: Schema) -> None:
    levels = schema.level_counts
    require_array(typical, "_typical", float, levels.shape)
    modes = typical[levels > 0]
    require(((modes >= 0) & (modes < levels[levels > 0]) & (modes % 1 == 0)).all(), "_typical")


def filled(features: Features, typical: Array) -> Features:
    return Features(features.schema, np.where(np.isnan(features.values), typical, features.values))


def as_numbers(features: Features, typical: Array) -> Array:
    """Fill in the missing values, then one-hot encode."""
    return filled(features, typical).one_hot()


def too_large(features: Features, purpose: str) -> DataError:
    """It names the feature with the largest value."""
    row, at = np.unravel_index(np.nanargmax(np.abs(features.values)), features.values.shape)
    return DataError(
        f"the feature {shown(features.schema.names[at])} has the value "
        f"{features.values[row, at]:g}, which is too large {purpose}; rescale it or leave it out"
    )
