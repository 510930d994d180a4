"""Handing row weights to any estimator, or refusing to, and what they mean to Weka."""

import inspect
from typing import Any

import numpy as np
import sklearn
from sklearn.pipeline import Pipeline

from wekalr._utils.types import Array
from wekalr.data.row_info import is_weighted
from wekalr.errors import CannotWeigh, warn


def warn_if_not_counts(weights: Array) -> None:
    """Warn of weights that Weka would take for far too much or too little data.

    Shares that sum to 1 make Weka prune nearly all, and a survey's weights nearly nothing.
    """
    mean = weights[weights > 0].mean() if weights.any() else 1
    if mean < 0.5 or (mean > 10 and (weights != np.round(weights)).any()):
        warn(
            f"Weka takes row weights as counts of rows, and these average {mean:.1g}, so it sees "
            f"{'less' if mean < 1 else 'more'} data than there is. Unless they are counts, divide "
            "them by their mean, as reading a file does: weights / weights.mean()"
        )


def weight_arguments(estimator: Any, weights: Array) -> dict[str, Array]:
    """Return the keywords for `fit`.

    In a pipeline the last step must take weights, and others may.
    """
    if not is_weighted(weights):
        return {}
    names = _weight_names(estimator)
    if not names:
        raise CannotWeigh(
            f"the rows have weights, but {type(_last_step(estimator)).__name__}.fit takes "
            "no sample_weight"
        )
    if sklearn.get_config()["enable_metadata_routing"]:
        return {"sample_weight": weights}
    return dict.fromkeys(names, weights)


def _last_step(estimator: Any) -> Any:
    return _last_step(estimator[-1]) if isinstance(estimator, Pipeline) else estimator


def _weight_names(estimator: Any) -> list[str]:
    if isinstance(estimator, Pipeline):
        steps = [(name, step) for name, step in estimator.steps if hasattr(step, "fit")]
        names_by_step = [
            [f"{name}__{inner}" for inner in _weight_names(step)] for name, step in steps
        ]
        return [name for names in names_by_step for name in names] if names_by_step[-1] else []
    parameters = inspect.signature(estimator.fit).parameters
    if "sample_weight" in parameters:
        return ["sample_weight"]
    # Searches and other wrappers pass their keywords on.
    passes_on = any(p.kind is p.VAR_KEYWORD for p in parameters.values())
    inner = getattr(estimator, "estimator", None)
    return _weight_names(inner) if passes_on and hasattr(inner, "fit") else []
