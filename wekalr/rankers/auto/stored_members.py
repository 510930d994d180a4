"""The margins of the scikit-learn and Weka members that older AutoRanker files hold."""

from typing import Any

import numpy as np
import sklearn

from wekalr._utils.types import Array
from wekalr.data.features import Features

_SUREST = 0.98  # keeps a unanimous vote finite as log-odds


def margins(
    decomposition: str, models: list[Any], features: Features, numbers: Array, n_labels: int
) -> Array:
    first, second = np.triu_indices(n_labels, 1)
    # The caller's configuration must not change what the models are given.
    with sklearn.config_context(enable_metadata_routing=False, transform_output="default"):
        if decomposition == "pairs":
            return np.column_stack([_margins_of_pair(model, numbers) for model in models])
        if decomposition == "subsets":
            return _log_odds(2 * models[0].predict_pairwise(features)[:, first, second] - 1)
        if decomposition == "joint":
            return _log_odds(2 * models[0].predict_proba(numbers) - 1, 1 - 1e-6)
        outputs: Array = np.reshape(models[0].predict(numbers), (len(numbers), -1))
    if decomposition == "ranks":
        return np.asarray(outputs[:, first] - outputs[:, second])
    return _log_odds(outputs) if decomposition == "votes" else outputs


def _log_odds(vote: Array, surest: float = _SUREST) -> Array:
    return np.asarray(2 * np.arctanh(surest * np.clip(vote, -1, 1)))


def _margins_of_pair(model: Any, numbers: Array) -> Array:
    if isinstance(model, float):  # the pair had one class, or none
        return _log_odds(np.full(len(numbers), model))
    return np.asarray(model.decision_function(numbers))
