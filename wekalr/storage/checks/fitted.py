"""Giving an estimator its stored state, with every check that applies to it."""

from collections.abc import Callable, Mapping
from math import comb
from typing import Any

from wekalr._utils.checks import check_choice
from wekalr._utils.shapes import list_of
from wekalr._utils.stored import StoredForm, form_of
from wekalr._utils.threads import thread_count
from wekalr.base import Estimator, Ranker
from wekalr.data.features import Schema
from wekalr.rankings.decoding import TIE_RULES
from wekalr.storage.checks import auto, learners, rankers, trees
from wekalr.storage.checks.features import check_typical_values, check_units
from wekalr.storage.checks.requirements import require
from wekalr.storage.checks.shapes import check_fields, check_shape

_OF_CLASSIFIERS = [learners.check_attributes, learners.check_classifier]
# By the stored name of a class, the checks that its declared shapes cannot express. None may call
# `check_settings` of an estimator that holds another, which would hand a stranger's options to
# Weka.
CHECKS: dict[str, list[Callable[[Any], None]]] = {
    "LR2MC": [check_units, rankers.check_lr2mc],
    "RPC": [check_units, rankers.check_rpc],
    "LRT": [trees.check_lrt],
    "Consensus": [rankers.check_consensus],
    "NeighborsRanker": [rankers.check_settings, check_typical_values, rankers.check_neighbors],
    "LinearRanker": [rankers.check_settings, check_typical_values, rankers.check_linear],
    "Labelwise": [check_units, check_typical_values, rankers.check_labelwise],
    "RankingForest": [trees.check_ranking_forest],
    "BoostLR": [rankers.check_boosting],
    "AutoRanker": [check_typical_values, auto.check_auto_ranker],
    "Tuned": [rankers.check_tuned],
    "Calibrated": [rankers.check_calibrated],
    "SVM": [check_typical_values, learners.check_svm],
    "J48": _OF_CLASSIFIERS,
    "RandomForest": _OF_CLASSIFIERS,
    "Logistic": _OF_CLASSIFIERS,
    "WekaClassifier": _OF_CLASSIFIERS,
    "WekaRegressor": [learners.check_attributes, learners.check_regressor],
    "WekaClusterer": [learners.check_attributes, learners.check_clusterer],
    "WekaAssociator": [learners.check_associator],
    "WekaFilter": [learners.check_filter],
}


def restore_checked(
    estimator: Estimator, form: StoredForm, fields: Mapping[str, Any], schema: Schema
) -> None:
    """Restore a fitted state. The estimators inside it must have been checked already."""
    require(estimator._takes_text or not schema.names_of("text"), "the schema")
    sizes = {"features": len(schema.features), "columns": len(schema.one_hot_names)}
    if isinstance(estimator, Ranker):
        check_shape(fields["labels_"], "labels_", list_of(str, "labels"), sizes)
        require(sizes["labels"] >= 2, "labels_")
        sizes["pairs"] = comb(sizes["labels"], 2)
        check_choice("ties", estimator.ties, TIE_RULES)
        thread_count(getattr(estimator, "n_jobs", None))
    check_fields(fields, form.shapes, sizes)

    estimator._restore(fields, schema)
    for inherited in filter(None, map(form_of, type(estimator).__mro__)):
        for check in CHECKS.get(inherited.name, []):
            check(estimator)
