"""What a study's data asks to be predicted, and what that is scored by."""

from dataclasses import dataclass

from wekalr.data.dataset import Dataset
from wekalr.data.features import describe
from wekalr.errors import DataError, shown
from wekalr.learners.targets import Target, class_target, number_target
from wekalr.metrics import ALL_METRICS, METRICS, USUAL_METRICS

_ERRORS = (
    "root_mean_squared_error",
    "mean_absolute_error",
    "root_relative_squared_error",
    "relative_absolute_error",
)
METRICS_OF_CLASSES = (
    *("percent_correct", "kappa"),
    *("precision", "recall", "f_measure", "weighted_f_measure"),
)
METRICS_OF_PROBABILITIES = ("roc_area", "weighted_roc_area", *_ERRORS)
LOWER_IS_BETTER = frozenset(
    [*_ERRORS, *(name for name, metric in ALL_METRICS.items() if metric.lower_is_better)]
)


@dataclass(frozen=True, eq=False)
class Goal:
    name: str
    usual: tuple[str, ...]  # the metrics that a report shows, the leading one first
    _metrics: tuple[str, ...] = ()

    @property
    def metrics(self) -> list[str]:
        """Every fold that can be scored has the first of them."""
        return list(self._metrics or METRICS)


RANKINGS = Goal("rankings", USUAL_METRICS)
CLASSES = Goal(
    "classes",
    ("percent_correct", "kappa", "root_mean_squared_error", "weighted_roc_area"),
    (*METRICS_OF_CLASSES, *METRICS_OF_PROBABILITIES),
)
NUMBERS = Goal("numbers", (*_ERRORS[:3], "correlation"), (*_ERRORS, "correlation"))
GOALS = (RANKINGS, CLASSES, NUMBERS)


def goal_of(data: Dataset) -> Goal:
    if data.labels:
        return RANKINGS
    if data.target is None:
        raise DataError(
            f"{data.name} has neither rankings nor a class. Name the label columns with labels, "
            "or the column to predict with target"
        )
    kind = describe(data.target, str(data.target.name)).kind
    if kind not in ("nominal", "numeric"):
        raise DataError(f"the class {shown(data.target.name)} of {data.name} is {kind}")
    return CLASSES if kind == "nominal" else NUMBERS


def target_of(data: Dataset) -> Target:
    assert data.target is not None
    if goal_of(data) is NUMBERS:
        return number_target(data.target, len(data))
    return class_target(data.target.astype("category"), len(data))
