"""Checks of a stored schema, and of what an estimator has learned about its features."""

from typing import Any

from wekalr.data.dataset import first_repeat
from wekalr.data.features import Feature, Schema
from wekalr.errors import shown
from wekalr.storage.checks.requirements import require
from wekalr.storage.checks.shapes import check_shape


def check_schema(schema: Any) -> None:
    check_shape(schema, "a schema", Schema, {})
    require(first_repeat(schema.names) is None, "a schema")
    for feature in schema.features:
        check_levels(feature)


def check_levels(feature: Feature) -> None:
    what = f"the feature {shown(feature.name)}"
    require(first_repeat(feature.levels) is None, what)
    require(feature.kind == "nominal" or not feature.levels, what)


def check_typical_values(estimator: Any) -> None:
    """Require that the value which stands in for a missing nominal one is a level."""
    if estimator._typical is None:
        return
    n_levels = estimator._schema.level_counts
    modes = estimator._typical[n_levels > 0]
    require(((modes >= 0) & (modes < n_levels[n_levels > 0]) & (modes % 1 == 0)).all(), "_typical")


def check_units(estimator: Any) -> None:
    """Require that no nominal feature is rescaled, and no other turned round."""
    if estimator._units is None:
        return
    origins, factors = estimator._units
    is_nominal = estimator._schema.level_counts > 0
    require((factors > 0).all(), "_units")
    require((origins[is_nominal] == 0).all() and (factors[is_nominal] == 1).all(), "_units")
