"""Rough seconds for one subset model on one fold. They may be off threefold."""

import math
import re

from wekalr.bridge.schemes import Scheme
from wekalr.data.dataset import DataShape

# By scheme and engine: the seconds for 1,000 rows, 10 features and 6 classes, and the powers of
# those three. They are a least-squares fit, in logarithms, to the two LR2MC studies' datasets.
_TREES = {
    ("J48", "auto"): (1.7e-3, 1.1, 0.5, 0.2),
    ("J48", "weka"): (1.5e-2, 1.2, 0.3, 0.4),
    ("RandomForest", "auto"): (6e-2, 1.0, 0.0, 0.1),
    ("RandomForest", "weka"): (0.47, 1.0, 0.0, 0.4),
}


def has_builder(scheme: Scheme) -> bool:
    """Whether the tree builder may serve it. Only the JVM can tell for sure."""
    return _tree_name(scheme) is not None


def _tree_name(scheme: Scheme) -> str | None:
    return next((name for name, _ in _TREES if name.lower() == scheme.title.lower()), None)


def seconds_per_model(scheme: Scheme, shape: DataShape, k: int, engine: str) -> float:
    if (name := _tree_name(scheme)) is None:
        return seconds_of_any_learner(shape, k, engine)
    seconds, *powers = _TREES[name, engine]
    classes = min(math.factorial(min(k, 10)), shape.rows**0.75)
    sizes = (shape.rows / 1000, max(shape.features, 1) / 10, classes / 6)
    trees = re.search(r"-I +([0-9]+)", scheme.options)
    return seconds * math.prod(map(pow, sizes, powers)) * (int(trees[1]) / 100 if trees else 1)


def seconds_of_any_learner(shape: DataShape, k: int, engine: str) -> float:
    return 1e-7 * shape.sorting_steps * shape.features * k
