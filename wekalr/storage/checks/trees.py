"""Checks of stored label-ranking trees and forests."""

from typing import Any

import numpy as np

from wekalr.storage.checks.requirements import require, require_number, require_permutations


def _check_splits(tree: Any, n_features: int) -> None:
    """Require that the nodes form one tree, in which every row reaches a leaf."""
    require(tree.feature.max(initial=-1) < n_features, "a tree's feature")
    inner = np.flatnonzero(tree.feature >= 0)
    children = tree.left[inner].astype(np.int64)
    require(len(tree.feature) == 2 * len(inner) + 1 and (inner < children).all(), "a tree's child")
    require_permutations(np.concatenate([children - 1, children]), "a tree's child")


def check_lrt(ranker: Any) -> None:
    tree = ranker._tree
    _check_splits(tree, ranker.n_features_in_)
    is_leaf = tree.feature < 0
    require_permutations(tree.ordering[is_leaf], "a leaf's ordering")
    require(ranker.n_leaves_ == is_leaf.sum(), "n_leaves_")
    values = tree.value[~is_leaf]
    n_levels = ranker._schema.level_counts[tree.feature[~is_leaf]]
    is_valid = np.where(n_levels, (values >= 0) & (values < n_levels), np.isfinite(values))
    require(is_valid.all(), "a tree's value")


def check_forest(forest: Any, n_trees: Any, n_features: int) -> None:
    require_number(n_trees, "the number of trees", int, (1, np.inf))
    require(len(forest.trees) == n_trees, "the list of trees")
    for tree in forest.trees:
        _check_splits(tree, n_features)
        require(tree.rows.max(initial=-1) < forest.outcomes.shape[1], "a tree's row")
        starts, ends = tree.spans.T
        require((starts <= ends).all() and ends.max() <= len(tree.rows), "a node's span")


def check_ranking_forest(ranker: Any) -> None:
    check_forest(ranker._grove, ranker.n_estimators, ranker.n_features_in_)
