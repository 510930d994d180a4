"""scikit-learn's own learners, stored through skops with a fixed list of trusted types."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from wekalr.errors import DataError

# Beside the estimators, arrays and builtins that skops itself trusts.
TRUSTED = (
    "numpy.dtype",
    "sklearn.calibration._CalibratedClassifier",
    "sklearn.calibration._SigmoidCalibration",
    "sklearn.neural_network._stochastic_optimizers.AdamOptimizer",
    "sklearn.neural_network._stochastic_optimizers.SGDOptimizer",
    "sklearn.metrics._dist_metrics.EuclideanDistance64",
    "sklearn.metrics._dist_metrics.ManhattanDistance64",
    "sklearn.neighbors._kd_tree.KDTree",
    "sklearn.neighbors._ball_tree.BallTree",
    "sklearn.tree._tree.Tree",
)


def dumps(learners: list[Any]) -> bytes:
    import skops.io  # slow to import, and Weka's models never need it

    try:
        return bytes(skops.io.dumps(learners))
    except Exception as error:  # skops raises all kinds on what it cannot store
        raise DataError(
            f"skops cannot store the learner ({type(error).__name__}: {error})"
        ) from error


def loads(content: bytes) -> list[Any]:
    import skops.io

    untrusted = sorted(set(skops.io.get_untrusted_types(data=content)) - set(TRUSTED))
    if untrusted:
        raise DataError(f"the type {', '.join(untrusted)} is not on the allow-list")
    learners: list[Any] = skops.io.loads(content, trusted=list(TRUSTED))
    for part in _parts(learners, set()):
        if hasattr(vars(part).get("tree_"), "children_left"):
            _check_tree(part.tree_, part.n_features_in_)
    return learners


def _parts(value: Any, seen: set[int]) -> Iterator[Any]:
    if id(value) in seen:
        return
    seen.add(id(value))
    if isinstance(value, list | tuple) or (isinstance(value, np.ndarray) and value.dtype == object):
        for item in value.flat if isinstance(value, np.ndarray) else value:
            yield from _parts(item, seen)
    elif type(value).__module__.startswith("sklearn.") and hasattr(value, "__dict__"):
        yield value
        for item in vars(value).values():
            yield from _parts(item, seen)


def _check_tree(tree: Any, n_features: int) -> None:
    """scikit-learn follows a tree's indices without checking them."""
    sound = 0 < tree.node_count <= tree.capacity
    if sound:
        inner = np.flatnonzero(tree.children_left != -1)
        children, features = (
            np.stack([tree.children_left, tree.children_right])[:, inner],
            tree.feature[inner],
        )
        sound = ((children > inner) & (children < tree.node_count)).all()
        sound = sound and ((features >= 0) & (features < n_features)).all()
    if not sound:
        raise DataError("a decision tree points outside itself")
