"""Features as plain numbers, for learners that know nothing of nominal or missing values."""

import numpy as np

from wekalr._utils.types import Array
from wekalr.data.features import Features
from wekalr.errors import DataError, shown


def typical_values(features: Features, weights: Array) -> Array:
    """Return each feature's weighted mean or mode; 0 if it is always missing."""
    typical = np.zeros(features.values.shape[1])
    has_weight = weights > 0
    for feature, n_levels in enumerate(features.schema.level_counts):
        values = features.values[:, feature]
        known_weights = weights
        if not (known := has_weight & ~np.isnan(values)).all():
            values = values[known]
            known_weights = weights[known]
        if n_levels:
            typical[feature] = np.bincount(values.astype(int), known_weights, n_levels).argmax()
        elif len(values):
            typical[feature] = (values * known_weights).sum() / known_weights.sum()
    return typical


def filled(features: Features, typical: Array) -> Features:
    return Features(features.schema, np.where(np.isnan(features.values), typical, features.values))


def as_numbers(features: Features, typical: Array) -> Array:
    """Fill in the missing values, then one-hot encode."""
    return filled(features, typical).one_hot()


def too_large(features: Features, purpose: str) -> DataError:
    """Return an error that names the feature with the largest value."""
    row, at = np.unravel_index(np.nanargmax(np.abs(features.values)), features.values.shape)
    return DataError(
        f"the feature {shown(features.schema.names[at])} has the value "
        f"{features.values[row, at]:g}, which is too large {purpose}; rescale it or leave it out"
    )
