"""The one list of methods, learners and filters, by the names that users give them.

It imports none of them until asked, so that ``wekalr --help`` can read it.
"""

import inspect
import pkgutil
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Entry:
    location: str  # module:Class
    learner: str = ""  # a method's default learner, if it takes one
    regresses: bool = False  # whether that learner is a regressor
    fixed: Mapping[str, Any] = field(default_factory=dict)  # parameters that the name stands for
    unused: tuple[str, ...] = ()  # parameters that have no effect under this name

    @property
    def estimator_class(self) -> Any:
        return pkgutil.resolve_name(self.location)

    @property
    def parameters(self) -> list[str]:
        """The names of the parameters that a user may set."""
        declared = inspect.signature(self.estimator_class).parameters
        return [name for name in declared if name not in (*self.fixed, *self.unused)]


_PAIRWISE = "wekalr.selection.selectors:PairwiseSelector"

METHODS = {
    "lr2mc": Entry("wekalr.rankers.reduction.lr2mc:LR2MC", learner="j48"),
    "rpc": Entry("wekalr.rankers.reduction.rpc:RPC", learner="j48"),
    "lrt": Entry("wekalr.rankers.trees.lrt:LRT"),
    "consensus": Entry("wekalr.rankers.consensus:Consensus"),
    "neighbors": Entry("wekalr.rankers.neighbors.ranker:NeighborsRanker"),
    "linear": Entry("wekalr.rankers.linear.ranker:LinearRanker"),
    "labelwise": Entry(
        "wekalr.rankers.labelwise:Labelwise",
        learner="sklearn.ensemble:RandomForestRegressor",
        regresses=True,
    ),
    "forest": Entry("wekalr.rankers.trees.forest:RankingForest"),
    "boost": Entry("wekalr.rankers.boosting:BoostLR", unused=("estimator",)),
    "auto": Entry("wekalr.rankers.auto.ranker:AutoRanker"),
}
LEARNERS = {
    "j48": Entry("wekalr.weka.presets:J48"),
    "rf": Entry("wekalr.weka.presets:RandomForest"),
    "logistic": Entry("wekalr.weka.presets:Logistic"),
    "svm": Entry("wekalr.learners.svm:SVM"),
}
FILTERS = {
    "cfs": Entry(_PAIRWISE, fixed={"filter": "cfs"}, unused=("share", "rule")),
    "infogain": Entry(_PAIRWISE, fixed={"filter": "infogain"}),
    "relieff": Entry(_PAIRWISE, fixed={"filter": "relieff"}),
    "kendall-relieff": Entry("wekalr.selection.selectors:RankingSelector"),
}
# These take any of Weka's schemes by its own name, or another ranker.
WRAPPERS = (
    Entry("wekalr.meta.tuning:Tuned"),
    Entry("wekalr.meta.calibration:Calibrated"),
    Entry("wekalr.weka.estimators:WekaClassifier"),
    Entry("wekalr.weka.estimators:WekaRegressor"),
    Entry("wekalr.weka.unsupervised:WekaClusterer"),
    Entry("wekalr.weka.unsupervised:WekaAssociator"),
    Entry("wekalr.weka.transformers:WekaFilter"),
    Entry("wekalr.weka.transformers:WekaSelector"),
)
DEFAULT_METHOD = "lr2mc"


def estimator_classes() -> list[Any]:
    entries = (*METHODS.values(), *LEARNERS.values(), *FILTERS.values(), *WRAPPERS)
    return list(dict.fromkeys(entry.estimator_class for entry in entries))


def name_of(estimator: Any, entries: Mapping[str, Entry]) -> str | None:
    for name, entry in entries.items():
        is_same = entry.estimator_class is type(estimator)
        if is_same and entry.fixed.items() <= estimator.get_params(deep=False).items():
            return name
    return None
