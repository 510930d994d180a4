"""Checks of how the stored fields of a ranker fit together."""

from itertools import combinations
from typing import Any

import numpy as np
from sklearn.base import is_classifier

from wekalr._utils.checks import check_choice
from wekalr.base import predicts_ties
from wekalr.data.features import Features
from wekalr.evaluation.runner import check_ranker
from wekalr.metrics import ALL_METRICS
from wekalr.rankers.reduction.subset_models import is_plain_weka
from wekalr.rankings.encodings import distinct_rows
from wekalr.rankings.problems import class_names
from wekalr.storage.checks.inner_models import check_inner_model, check_labels, check_steps
from wekalr.storage.checks.requirements import require, require_dense_ranks, require_number


def check_settings(ranker: Any) -> None:
    """Check a ranker that holds no other estimator, so that no option can reach Weka."""
    ranker._check_settings()


def check_linear(ranker: Any) -> None:
    for value in ranker.shared_coef_.values():
        require_number(value, "shared_coef_")


def check_consensus(ranker: Any) -> None:
    require_dense_ranks(ranker.ranks_, "ranks_", ranker._predicts_ties)


def check_neighbors(ranker: Any) -> None:
    ranks = ranker._memory.ranks
    places = range(1, len(ranker.labels_) + 1)
    require(np.isin(np.nan_to_num(ranks, nan=1), places).all(), "a rank")
    require(ranker.n_neighbors_ <= len(ranks), "n_neighbors_")


def check_labelwise(ranker: Any) -> None:
    for model in ranker.models_:
        if isinstance(model, float):
            require_number(model, "models_")
        else:
            check_inner_model(model, ranker._schema, "models_")
            require(not is_classifier(model), "models_")


def check_boosting(ranker: Any) -> None:
    require(ranker.estimator_weights_.any(), "estimator_weights_")
    for member in ranker.estimators_:
        check_inner_model(member, ranker._schema, "estimators_")
        check_labels(member, len(ranker.labels_), "estimators_")


def check_lr2mc(ranker: Any) -> None:
    _check_subsets(ranker, may_tie=False)
    ranker._check_decoding(len(ranker.labels_), list(map(len, ranker.subsets_)))


def check_rpc(ranker: Any) -> None:
    _check_subsets(ranker, may_tie=True)
    check_choice("voting", ranker.voting, ("soft", "hard"))
    require(ranker.subsets_ == list(combinations(range(len(ranker.labels_)), 2)), "subsets_")


def _check_subsets(ranker: Any, may_tie: bool) -> None:
    labels = range(len(ranker.labels_))
    require(0 < len(set(ranker.subsets_)) == len(ranker.subsets_), "subsets_")
    for subset, model in zip(ranker.subsets_, ranker.models_, strict=True):
        require(len(set(subset).intersection(labels)) == len(subset) > 1, "subsets_")
        if model is not None:
            _check_orderings(model.orderings, subset, may_tie)
            _check_subset_model(model, ranker._schema)


def _check_orderings(orderings: Any, subset: tuple[int, ...], may_tie: bool) -> None:
    what = "a subset's orderings"
    require(len(orderings) > 0 and orderings.shape[1] == len(subset), what)
    labels = np.maximum(orderings, ~orderings) if may_tie else orderings
    require((np.sort(labels, axis=1) == subset).all() and (orderings[:, 0] >= 0).all(), what)
    require(len(distinct_rows(orderings)[0]) == len(orderings), what)


def _check_subset_model(model: Any, schema: Any) -> None:
    estimator = model.estimator
    require((estimator is None) != (model.prior is None), "a subset's prior")
    if estimator is None:
        return
    check_inner_model(estimator, schema, "a subset's estimator")
    if is_plain_weka(estimator):
        weka_classes = estimator._weka_classes.tolist()
        require(weka_classes == class_names(model.orderings), "a subset's orderings")
    elif getattr(estimator, "classes_", None) is not None:
        model.codes_of(estimator.classes_)


def _check_wrapped(wrapper: Any, what: str) -> None:
    ranker = getattr(wrapper, what)
    check_ranker(ranker)
    check_steps(ranker, what, Features.blank(wrapper._schema).to_frame())
    check_labels(ranker, len(wrapper.labels_), what)


def check_calibrated(model: Any) -> None:
    _check_wrapped(model, "ranker_")
    require(model._predicts_ties == predicts_ties(model.ranker_), "ranker_")


def check_tuned(model: Any) -> None:
    check_choice("metric", model._metric(False), ALL_METRICS)
    for candidate in model.candidates_:
        require(isinstance(candidate.get("metric", ""), str), "candidates_")
        require(isinstance(candidate.get("params"), dict), "candidates_")
        require(isinstance(candidate.get("score"), float), "candidates_")
    _check_wrapped(model, "best_estimator_")
    require(model._predicts_ties or not predicts_ties(model.best_estimator_), "best_estimator_")
