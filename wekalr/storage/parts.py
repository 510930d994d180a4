"""Walking through all that a model file holds of a model."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from wekalr._utils.stored import form_of
from wekalr.base import Estimator


def stored_parts(model: Any) -> Iterator[Any]:
    """Yield each object of a stored class or of scikit-learn's, once."""
    pending = [model]
    seen = {}
    while pending:
        value = pending.pop()
        if id(value) in seen:
            continue
        seen[id(value)] = value  # held on to, so that its id is not used again
        if isinstance(value, list | tuple):
            pending += value
        elif isinstance(value, np.ndarray):
            pending += list(value.flat) if value.dtype == object else []
        elif isinstance(value, dict):
            pending += value.values()
        elif (form := form_of(type(value))) is not None:
            yield value
            pending += [getattr(value, name, None) for name in form.shapes]
            pending += value.get_params(False).values() if isinstance(value, Estimator) else []
        elif type(value).__module__.startswith("sklearn.") and hasattr(value, "__dict__"):
            yield value
            pending += vars(value).values()
