"""The arrays of stored scikit-learn models, which their compiled code follows unchecked."""

from numbers import Integral
from typing import Any

import numpy as np

from wekalr._utils.types import Array
from wekalr.storage.checks.requirements import require, require_array, require_permutations
from wekalr.storage.parts import stored_parts

_TREE = "a scikit-learn tree"


def check_arrays(learners: list[Any]) -> None:
    for part in stored_parts(learners):
        held = vars(part)
        if "classes_" in held and isinstance(held.get("n_classes_"), Integral):
            require(np.shape(part.classes_) == (part.n_classes_,), "a scikit-learn model's classes")
        if hasattr(held.get("tree_"), "children_left"):
            _check_tree(part)
        for stage in held.get("_predictors", ()):
            require(part._bin_mapper.is_categorical_.shape == (part.n_features_in_,), _TREE)
            require_array(part._baseline_prediction, _TREE, float, [1, len(stage)])
            for tree in stage:
                _check_boosted_tree(tree, part._bin_mapper.is_categorical_)
        if "bin_thresholds_" in held:
            _check_bins(part)
        if "support_vectors_" in held:
            _check_support_vectors(part)
        if "_fit_method" in held:
            _check_neighbors(part)
        if "estimators_" in held and hasattr(part, "apply"):  # a forest checks X for its trees
            widths = {tree.n_features_in_ for tree in np.array(part.estimators_, object).flat}
            require(widths == {part.n_features_in_}, "a scikit-learn forest")


def _check_tree(model: Any) -> None:
    tree = model.tree_
    require(0 < tree.node_count <= tree.capacity, _TREE)
    left = tree.children_left
    _check_nodes(left != -1, left, tree.children_right, tree.feature, model.n_features_in_)
    n_classes = np.ravel(getattr(model, "n_classes_", 1))
    require(tree.n_outputs == model.n_outputs_ and (tree.n_classes == n_classes).all(), _TREE)
    require(np.isfinite(tree.value).all(), _TREE)


def _check_boosted_tree(tree: Any, is_categorical: Array) -> None:
    nodes = tree.nodes
    bitsets = tree.raw_left_cat_bitsets
    inner = nodes["is_leaf"] == 0
    _check_nodes(inner, nodes["left"], nodes["right"], nodes["feature_idx"], len(is_categorical))
    by_category = inner & (nodes["is_categorical"] != 0)
    require(is_categorical[nodes["feature_idx"][by_category]].all(), _TREE)
    used = nodes["bitset_idx"][by_category]
    require(bitsets.shape[1:] == (8,) and (used < len(bitsets)).all(), _TREE)
    require(np.isfinite(nodes["value"][~inner]).all(), _TREE)


def _check_bins(mapper: Any) -> None:
    require(mapper.is_categorical_.shape == (len(mapper.bin_thresholds_),), _TREE)
    for at in np.flatnonzero(mapper.is_categorical_):
        require_array(mapper.bin_thresholds_[at], _TREE, float, [None], (0, 255))


def _check_nodes(
    is_inner: Array, left: Array, right: Array, tested: Array, n_features: int
) -> None:
    inner = np.flatnonzero(is_inner)
    children = np.stack([left, right])[:, inner]
    features = tested[inner]
    require(len(is_inner) and ((children > inner) & (children < len(is_inner))).all(), _TREE)
    require(((features >= 0) & (features < n_features)).all(), _TREE)


def _check_support_vectors(model: Any) -> None:
    what = "a scikit-learn SVM"
    require_array(model.support_, what, int, [None], (0, model.shape_fit_[0] - 1))
    count = len(model.support_)
    n_classes = len(model.classes_) if hasattr(model, "classes_") else 2  # as libsvm regresses
    n_pairs = n_classes * (n_classes - 1) // 2
    require_array(model._n_support, what, int, [n_classes], (0, count))
    require(not hasattr(model, "classes_") or model._n_support.sum() == count, what)
    require_array(model._intercept_, what, float, [n_pairs])
    require({np.shape(model._probA), np.shape(model._probB)} in ({(0,)}, {(n_pairs,)}), what)
    require(model._dual_coef_.shape == (n_classes - 1, count), what)
    if isinstance(model.kernel, str) and model.kernel != "precomputed":
        require(model.support_vectors_.shape == (count, model.n_features_in_), what)


def _check_neighbors(model: Any) -> None:
    what = "a scikit-learn search for neighbours"
    n_rows = model._fit_X.shape[0]
    require(model._fit_X.shape == (model.n_samples_fit_, model.n_features_in_), what)
    if hasattr(model, "classes_") and not model.outputs_2d_:
        require_array(model._y, what, int, [n_rows], (0, len(model.classes_) - 1))
    if model._tree is None:
        return
    rows, order, nodes, bounds = map(np.asarray, model._tree.get_arrays())
    require_array(rows, what, float, model._fit_X.shape)
    require(order.shape == (n_rows,) and bounds.shape[1:] == (len(nodes), rows.shape[1]), what)
    require(len(bounds) == 1 + (model._fit_method == "kd_tree") and np.isfinite(bounds).all(), what)
    require_permutations(order, what)
    # The children of node i are 2i + 1 and 2i + 2, and share out its rows.
    start = nodes["idx_start"]
    end = nodes["idx_end"]
    inner = np.flatnonzero(nodes["is_leaf"] == 0)
    require(len(nodes) == 2 * len(inner) + 1 and (inner == np.arange(len(inner))).all(), what)
    require((start[0], end[0]) == (0, n_rows) and (start <= end).all(), what)
    require((start[1::2] == start[inner]).all() and (end[2::2] == end[inner]).all(), what)
    require((end[1::2] == start[2::2]).all(), what)
