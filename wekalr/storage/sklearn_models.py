"""scikit-learn's own learners, stored through skops with a fixed list of trusted types."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from wekalr._utils.types import Array
from wekalr.errors import DataError

# Beside the estimators, arrays and builtins that skops itself trusts.
TRUSTED = (
    "functools.partial",  # of a trusted function only
    "numpy.dtype",
    "sklearn._loss.loss.HalfTweedieLossIdentity",
    "sklearn.calibration._CalibratedClassifier",
    "sklearn.calibration._SigmoidCalibration",
    "sklearn.ensemble._hist_gradient_boosting.predictor.TreePredictor",
    "sklearn.gaussian_process._gpc._BinaryGaussianProcessClassifierLaplace",
    *(
        f"sklearn.gaussian_process.kernels.{name}"
        for name in ("ConstantKernel", "Matern", "Product", "RBF", "Sum", "WhiteKernel")
    ),
    "sklearn.neural_network._stochastic_optimizers.AdamOptimizer",
    "sklearn.neural_network._stochastic_optimizers.SGDOptimizer",
    "sklearn.metrics._dist_metrics.EuclideanDistance64",
    "sklearn.metrics._dist_metrics.ManhattanDistance64",
    "sklearn.neighbors._kd_tree.KDTree",
    "sklearn.neighbors._ball_tree.BallTree",
    "sklearn.tree._tree.Tree",
    "sklearn.utils.validation.check_array",
)
_STRAY = "a decision tree points outside itself"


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
        for stage in vars(part).get("_predictors", ()):
            for tree in stage:
                _check_boosted_tree(tree, part.n_features_in_)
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
    if not 0 < tree.node_count <= tree.capacity:
        raise DataError(_STRAY)
    left = tree.children_left
    _check_nodes(left != -1, left, tree.children_right, tree.feature, n_features)


def _check_boosted_tree(tree: Any, n_features: int) -> None:
    nodes = tree.nodes
    inner = nodes["is_leaf"] == 0
    _check_nodes(inner, nodes["left"], nodes["right"], nodes["feature_idx"], n_features)
    bitsets = nodes["bitset_idx"][inner & (nodes["is_categorical"] != 0)]
    if (bitsets >= len(tree.raw_left_cat_bitsets)).any() or tree.raw_left_cat_bitsets.shape[1:] != (
        8,
    ):
        raise DataError(_STRAY)


def _check_nodes(
    is_inner: Array, left: Array, right: Array, tested: Array, n_features: int
) -> None:
    """scikit-learn follows a tree's indices without checking them."""
    inner = np.flatnonzero(is_inner)
    children, features = np.stack([left, right])[:, inner], tested[inner]
    goes_down = len(is_inner) and ((children > inner) & (children < len(is_inner))).all()
    if not goes_down or not ((features >= 0) & (features < n_features)).all():
        raise DataError(_STRAY)
