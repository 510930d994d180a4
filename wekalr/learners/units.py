"""Rescaling the features that a learner could not resolve, since no ranking depends on a unit."""

from dataclasses import dataclass, replace

import numpy as np

from wekalr._utils.shapes import array_of, optional
from wekalr._utils.types import Array
from wekalr.data.features import Features, Schema


@dataclass(frozen=True)
class Resolution:
    """The spreads of a feature within which a learner tells its values apart."""

    least: float
    least_relative: float = 0  # to the feature's distance from zero
    most: float = np.inf


# J48 makes no cut between values that are within 1e-5.
J48_RESOLUTION = Resolution(1e-3)
# Weka's other schemes are alike, and also take variances as differences of large sums.
WEKA_RESOLUTION = Resolution(1e-3, 1e-4)
# scikit-learn's trees make no cut within 1e-7, and compute with about seven digits.
SKLEARN_RESOLUTION = Resolution(1e-5, 1e-4)
# The RBF kernel has one width. Far past it, no row is like any other.
SVM_RESOLUTION = Resolution(1e-3, 1e-4, 1e5)


UNITS_SHAPE = optional(array_of(float, 2, "features"))


def units_for(features: Features, resolution: Resolution) -> Array | None:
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
        is_far_from_zero = spread < resolution.least_relative * abs(middle)
        is_resolved = resolution.least <= spread <= resolution.most and not is_far_from_zero
        if spread > 1e-300 and not is_resolved:
            origins[at] = middle if is_far_from_zero else 0
            factors[at] = 2.0 ** -np.round(np.log2(spread))
    return np.stack([origins, factors]) if origins.any() or (factors != 1).any() else None


def _quartiles(values: Array) -> tuple[float, float, float]:
    distinct = np.unique(values[~np.isnan(values)])
    if not len(distinct):
        return 0, 0, 0
    quarter = len(distinct) // 4
    return distinct[quarter], distinct[len(distinct) // 2], distinct[-1 - quarter]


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
