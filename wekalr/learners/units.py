"""Rescaling the features that a learner could not resolve, since no ranking depends on a unit."""

from dataclasses import replace
from typing import Any

import numpy as np

from wekalr._utils.state_checks import require, require_array
from wekalr._utils.types import Array
from wekalr.data.features import Features, Schema

# J48 makes no cut between values that are within 1e-5, and other schemes of Weka's are alike.
WEKAS_LEAST_SPREAD = 1e-3
# scikit-learn's trees make none within 1e-7, and compute with about seven digits.
SKLEARNS_LEAST_SPREAD = 1e-5
SKLEARNS_LEAST_RELATIVE_SPREAD = 1e-4


def units_for(features: Features, least_spread: float, least_relative: float = 0) -> Array | None:
    """Return each feature's origin and factor, of shape (2, features); None if all can stay.

    A feature's spread is the range of the middle half of its different values. Factors are powers
    of two, which round nothing.
    """
    origins = np.zeros(len(features.schema.features))
    factors = np.ones(len(origins))
    for at, feature in enumerate(features.schema.features):
        if feature.kind not in ("numeric", "date"):
            continue
        low, middle, high = _quartiles(features.values[:, at])
        spread = high - low
        is_far_from_zero = spread < least_relative * abs(middle)
        if spread > 1e-300 and (spread < least_spread or is_far_from_zero):
            origins[at] = middle if is_far_from_zero else 0
            factors[at] = 2.0 ** -np.round(np.log2(spread))
    return np.stack([origins, factors]) if origins.any() or (factors != 1).any() else None


def _quartiles(values: Array) -> tuple[float, float, float]:
    distinct = np.unique(values[~np.isnan(values)])
    if not len(distinct):
        return 0, 0, 0
    quarter = len(distinct) // 4
    return distinct[quarter], distinct[len(distinct) // 2], distinct[-1 - quarter]


def needs_other_units(features: Features) -> bool:
    """Return whether any kind of learner would get some feature rescaled."""
    return units_for(features, WEKAS_LEAST_SPREAD, SKLEARNS_LEAST_RELATIVE_SPREAD) is not None


def in_units(features: Features, units: Array | None) -> Features:
    if units is None:
        return features
    origins, factors = units
    return replace(features, values=(features.values - origins) * factors)


def rescaled_names(schema: Schema, units: Array | None) -> dict[str, tuple[float, float]]:
    """Return the origin and the factor of each feature that is rescaled."""
    pairs = () if units is None else zip(schema.names, map(tuple, units.T.tolist()), strict=True)
    return {
        name: (origin, factor) for name, (origin, factor) in pairs if (origin, factor) != (0, 1)
    }


def check_units(units: Any, schema: Schema) -> None:
    if units is not None:
        require_array(units, "_units", float, [2, len(schema.features)])
        is_nominal = schema.level_counts > 0
        require((units[1] > 0).all() and (units[:, is_nominal].T == (0, 1)).all(), "_units")
