"""How older lines of a study's results differ from today's."""

from typing import Any

from wekalr.storage.migrations.history import FormatHistory
from wekalr.weka.bridge.subproblems import WEKA

Record = dict[str, Any]

# A key of version 1 covered every parameter that the class then had.
VERSION_1_PARAMETERS = {
    "LR2MC": "estimator k classes n_subsets sampling aggregation decode incomplete random_state",
    "RPC": "estimator voting",
    "LRT": "",
    "AutoRanker": "budget random_state",
    "J48": "confidence min_samples_leaf unpruned binary_splits laplace",
    "RandomForest": "n_estimators max_features max_depth min_samples_leaf seed",
    "Logistic": "ridge max_iter",
    "SVM": "C gamma",
    "WekaClassifier": "classname options",
    "WekaFilter": "classname options",
    "WekaSelector": "evaluator search",
    "PairwiseSelector": "filter share rule min_pairs",
    "RankingSelector": "share",
}


# Fields that no task writes any more. A study's results show them where stored lines have them.
RETIRED_FIELDS = ("weka_seconds",)


def _from_version_1(record: Record) -> Record:
    added = ("settings", "drop_labels", "architecture", "fit_seconds", "predict_seconds")
    engine = WEKA if record.get("learner") not in ("", "svm") else None
    return dict.fromkeys(added) | {"engine": engine, "compared": 0} | record


def _from_version_2(record: Record) -> Record:
    return {"warnings": []} | record


def fell_back_on_borda(record: Record) -> bool:
    """Return whether AutoRanker predicted the consensus, when that was the Borda count."""
    return record["format_version"] < 3 and record.get("choice") == "the consensus ranking"


HISTORY = FormatHistory(_from_version_1, _from_version_2)
