"""Whether the fitted models that a model file held inside another fit their places."""

from typing import Any

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.exceptions import NotFittedError
from sklearn.utils.validation import check_is_fitted

from wekalr.base import Estimator, Ranker, Selector, steps_of
from wekalr.data.features import Features, Schema, encode
from wekalr.rankers.inputs import Inputs
from wekalr.storage.checks.requirements import Damaged, require


def check_inner_model(model: Any, schema: Schema, what: str) -> None:
    """Require a fitted predictor that takes the rows which `Inputs` gives it."""
    steps = steps_of(model)
    require(steps and isinstance(steps[-1], BaseEstimator) and hasattr(steps[-1], "predict"), what)
    try:
        check_is_fitted(steps[-1])
    except NotFittedError:
        raise Damaged(f"{what} is not fitted") from None
    check_steps(model, what, Inputs(Features.blank(schema)).rows_for(model, np.arange(1)))


def check_labels(model: Any, n_labels: int, what: str) -> None:
    last = steps_of(model)[-1]
    require(not isinstance(last, Estimator) or isinstance(last, Ranker), what)
    require(not isinstance(last, Ranker) or len(last.labels_) == n_labels, what)


def _check_columns(step: Any, rows: Any, what: str) -> None:
    if hasattr(rows, "columns") and hasattr(step, "feature_names_in_"):
        require(list(step.feature_names_in_) == list(rows.columns), what)
    if isinstance(step, Estimator):
        require(encode(rows, takes_text=True).schema.features == step._fitted_schema.features, what)


def check_steps(model: Any, what: str, rows: Any = None) -> None:
    """Require that each step takes what the one before gives.

    `rows` are blank ones, as the first step gets them.
    """
    steps = steps_of(model)
    width = None
    for step in steps:
        require(step is steps[-1] or hasattr(step, "transform"), what)
        is_ours = isinstance(step, Estimator)
        require(not is_ours or step.__sklearn_is_fitted__(), what)
        if rows is None and step is steps[0] and is_ours:
            blank = Features.blank(step._fitted_schema)
            rows = blank.to_frame() if step._fitted_schema.named else blank.values
        if rows is not None:
            width = np.shape(rows.values if isinstance(rows, Features) else rows)[1]
            _check_columns(step, rows, what)
        require(width is None or getattr(step, "n_features_in_", width) == width, what)
        # Only a selector is sure to take a blank row.
        rows = step.transform(rows) if rows is not None and isinstance(step, Selector) else None
        is_known = is_ours and step is not steps[-1]
        width = len(step.get_feature_names_out()) if is_known else None
