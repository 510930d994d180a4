"""Checks of a stored AutoRanker and its members."""

from math import comb
from typing import Any

import numpy as np

from wekalr._utils.stored import form_of
from wekalr._utils.types import Array
from wekalr.data.features import Features
from wekalr.storage.checks.inner_models import check_inner_model
from wekalr.storage.checks.requirements import (
    Damaged,
    require,
    require_array,
    require_dense_ranks,
    require_list,
)
from wekalr.storage.checks.shapes import Sizes, check_shape
from wekalr.storage.checks.trees import check_forest

_MODEL = "a member's model"


def check_auto_ranker(ranker: Any) -> None:
    require_dense_ranks(ranker._consensus, "_consensus", with_ties=True)
    blank = Features.blank(ranker._schema)
    numbers = ranker._numbers(blank)
    n_labels = len(ranker.labels_)
    for member in ranker._members:
        if member.decomposition == "own":
            sizes = {"labels": n_labels, "pairs": comb(n_labels, 2), "columns": numbers.shape[1]}
            _check_member(member, sizes)
        else:
            require(ranker._tie_coefficients is None, "_members")
            _check_older_member(member, blank, numbers, n_labels)
    for candidate in ranker.candidates_:
        require(isinstance(candidate.get("name"), str), "candidates_")
        figures = [candidate.get("share"), candidate.get(ranker._metric)]
        require_list(figures, "candidates_", int | float)


def _check_member(member: Any, sizes: Sizes) -> None:
    require_list(member.models, _MODEL, length=1)
    (model,) = member.models
    form = form_of(type(model))
    if form is None or form.name not in _CHECKS_OF_MODELS:
        raise Damaged(f"{_MODEL} is not valid")
    check_shape(model, _MODEL, type(model), sizes)
    _CHECKS_OF_MODELS[form.name](model, sizes)


def _check_pair_trees(trees: Any, sizes: Sizes) -> None:
    check_forest(trees.grove, trees.n_trees, sizes["columns"])


def _check_network(network: Any, sizes: Sizes) -> None:
    require(len(network.layers) == len(network.widths) + 1, "the list of layers")
    n_inputs = (sizes["columns"], *network.widths)
    n_outputs = (*network.widths, None)
    for layer, inputs, outputs in zip(network.layers, n_inputs, n_outputs, strict=True):
        require_array(layer, "a layer", float, [inputs + 1, outputs])
    require(network.layers[-1].shape[1] / sizes["pairs"] in (1, 2), "a layer")


def _check_utilities(utilities: Any, sizes: Sizes) -> None:
    require(utilities.expansion != "kernel" or utilities.landmarks is not None, "landmarks")
    n_terms = utilities._columns(np.zeros((1, sizes["columns"]))).shape[1]
    require(len(utilities.coefficients) == n_terms + 1, "coefficients")


def _check_expected_costs(model: Any, sizes: Sizes) -> None:
    forest = model.forest
    nodes = np.arange(len(forest.features))
    require(len(forest.roots) and forest.features.max(initial=0) < sizes["columns"], "a tree")
    for indices in (forest.roots, forest.children, forest.leaves):
        require(indices.size and indices.max() < len(nodes), "a tree")
    require((forest.children >= nodes[:, None]).all(), "a tree")  # so that every descent ends
    require(len(model.kernel.landmarks), "landmarks")


_CHECKS_OF_MODELS = {
    "ExpectedCosts": _check_expected_costs,
    "PairTrees": _check_pair_trees,
    "PairNetwork": _check_network,
    "Utilities": _check_utilities,
}


def _check_older_member(member: Any, blank: Features, numbers: Array, n_labels: int) -> None:
    """Check the scikit-learn or Weka models of a member by having them predict a blank row."""
    n_pairs = comb(n_labels, 2)
    require_list(member.models, _MODEL, length=n_pairs if member.decomposition == "pairs" else 1)
    if member.decomposition == "subsets":
        check_inner_model(member.models[0], blank.schema, _MODEL)
    try:
        margins = member.margins(blank, numbers, n_labels, with_ties=False)
    except Exception as error:  # scikit-learn's models may fail in any way
        raise Damaged(f"{_MODEL} cannot predict: {error}") from error
    require(margins.shape == (1, n_pairs) and np.isfinite(margins).all(), _MODEL)
