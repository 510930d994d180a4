"""Rough seconds for one fold on one core, for `--dry-run` and to order tasks.

They may be off threefold. A method that is not known here gets a guess from the data's size.
"""

import math
import re
from typing import Any

from wekalr.base import Selector, steps_of
from wekalr.data.dataset import DataShape
from wekalr.learners.svm import SVM
from wekalr.meta.calibration import Calibrated
from wekalr.meta.tuning import Tuned
from wekalr.rankers.auto.ranker import AutoRanker
from wekalr.rankers.boosting import BoostLR
from wekalr.rankers.labelwise import Labelwise
from wekalr.rankers.reduction.base import Reduction
from wekalr.rankers.trees.forest import RankingForest
from wekalr.selection.selectors import RankingSelector
from wekalr.weka.bridge.schemes import Scheme
from wekalr.weka.estimators import WekaModel

ORDINARY_K = 3  # a model of ordinary data is taken to cost as much as one of this many labels

# By scheme and engine: the seconds for 1,000 rows, 10 features and 6 classes, and the powers of
# those three. They are a least-squares fit, in logarithms, to the two LR2MC studies' datasets.
_TREES = {
    ("J48", "builder"): (1.7e-3, 1.1, 0.5, 0.2),
    ("J48", "weka"): (1.5e-2, 1.2, 0.3, 0.4),
    ("RandomForest", "builder"): (6e-2, 1.0, 0.0, 0.1),
    ("RandomForest", "weka"): (0.47, 1.0, 0.0, 0.4),
}


def has_builder(scheme: Scheme) -> bool:
    """Whether the tree builder may serve it. Only the JVM can tell for sure."""
    return _tree_name(scheme) is not None


def _tree_name(scheme: Scheme) -> str | None:
    return next((name for name, _ in _TREES if name.lower() == scheme.title.lower()), None)


def seconds_per_model(scheme: Scheme, shape: DataShape, k: int, engine: str) -> float:
    if (name := _tree_name(scheme)) is None:
        return _any_learner(shape, k)
    seconds, *powers = _TREES[name, "weka" if engine == "weka" else "builder"]
    classes = min(math.factorial(min(k, 10)), shape.rows**0.75)
    sizes = (shape.rows / 1000, max(shape.features, 1) / 10, classes / 6)
    trees = re.search(r"-I +([0-9]+)", scheme.options)
    return seconds * math.prod(map(pow, sizes, powers)) * (int(trees[1]) / 100 if trees else 1)


def _any_learner(shape: DataShape, k: int) -> float:
    return 1e-7 * shape.sorting_steps * shape.features * k


def _subset_model(learner: Any, shape: DataShape, k: int, engine: str) -> float:
    if isinstance(learner, WekaModel):
        return seconds_per_model(learner._as_scheme(), shape, k, engine)
    return 5e-8 * shape.rows**2 if isinstance(learner, SVM) else _any_learner(shape, k)


def seconds_of(model: Any, shape: DataShape, engine: str) -> float:
    return sum(_step(step, shape, engine) for step in steps_of(model))


def _step(step: Any, shape: DataShape, engine: str) -> float:
    match step:
        case Reduction():
            counts = step._model_counts(shape.labels)
            return sum(
                n * _subset_model(step._learner, shape, k, engine) for k, n in counts.items()
            )
        case WekaModel():
            return seconds_per_model(step._as_scheme(), shape, ORDINARY_K, engine)
        case Tuned():
            return step.folds * sum(seconds_of(each, shape, engine) for each in step._candidates())
        case Calibrated():
            return seconds_of(step.ranker, shape, engine)
        case BoostLR():
            return step.n_estimators * seconds_of(step._learner, shape, "weka")
        case AutoRanker():
            return min(step.budget, 2.0 + 3e-3 * shape.rows) + 1e-4 * shape.rows
        case Labelwise():
            return shape.labels * (0.1 + 3e-6 * shape.sorting_steps * shape.features)
        case RankingForest():
            per_tree = shape.sorting_steps * math.sqrt(shape.features) * (shape.labels**2 + 20)
            return 1e-9 * per_tree * step.n_estimators
        case Selector():
            is_relief = isinstance(step, RankingSelector) or vars(step).get("filter") == "relieff"
            return 2e-9 * shape.rows**2 * shape.features * is_relief
    return 2e-8 * shape.sorting_steps * max(shape.features, 1) * shape.labels
