"""Training on some rows and predicting others: the one loop behind `evaluate` and the studies."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from sklearn.base import clone

from wekalr._utils.clock import Stopwatch
from wekalr._utils.threads import map_in_threads
from wekalr._utils.types import Array
from wekalr.base import Estimator, steps_of
from wekalr.data.dataset import Dataset
from wekalr.errors import SettingError
from wekalr.evaluation.folds import Split
from wekalr.evaluation.subset_pool import ModelKey, SubsetPool, Vote
from wekalr.learners.weighting import weight_arguments
from wekalr.metrics import check_predictions
from wekalr.rankers.reduction.base import Reduction, as_reduction


@dataclass(frozen=True)
class Outcome:
    ranks: Array
    # Of all the ranker's models, also those that it shared with another.
    fit_seconds: float
    predict_seconds: float
    record: dict[str, Any] = field(default_factory=dict)  # see Estimator.fold_record


def check_ranker(ranker: Any) -> None:
    if isinstance(ranker, type) or not (hasattr(ranker, "fit") and hasattr(ranker, "predict")):
        raise SettingError(
            f"a ranker is an object with fit and predict, like LR2MC(); got {ranker!r}"
        )


class SplitRunner:
    """Runs rankers on splits of one dataset. Reductions go through one pool of subset models."""

    def __init__(self, rankers: Sequence[Any], data: Dataset, n_jobs: int | None = None) -> None:
        self._rankers, self._data, self._n_jobs = rankers, data, n_jobs
        self._pool = SubsetPool(data)
        self._reductions: dict[int, tuple[Reduction, list[ModelKey]]] = {}
        for index, ranker in enumerate(rankers):
            check_ranker(ranker)
            if (reduction := as_reduction(ranker)) is not None:
                self._reductions[index] = reduction, self._pool.add(reduction)

    @property
    def steps_per_split(self) -> int:
        return self._pool.n_models + len(self._rankers)

    def run(
        self, splits: Sequence[Split], advance: Callable[[], None] = lambda: None
    ) -> list[list[Outcome]]:
        """For each ranker, its outcome on each split."""
        votes = self._pool.votes(splits, self._n_jobs, advance)

        def finish(task: tuple[int, int]) -> Outcome:
            index, at = task
            if index not in self._reductions:
                return self._fit_and_predict(self._rankers[index], splits[at])
            reduction, keys = self._reductions[index]
            return self._combine(reduction, [votes[key, at] for key in keys], splits[at])

        tasks = [(index, at) for index in range(len(self._rankers)) for at in range(len(splits))]
        done = map_in_threads(finish, tasks, self._n_jobs, advance)
        return [done[start : start + len(splits)] for start in range(0, len(done), len(splits))]

    def _combine(self, reduction: Reduction, votes: list[Vote], split: Split) -> Outcome:
        watch, outputs = Stopwatch(), [vote.output for vote in votes if vote.output is not None]
        ranks = reduction.combine(outputs, len(split.test), len(self._data.labels))
        predicting = watch.lap() + sum(vote.predict_seconds for vote in votes)
        return Outcome(ranks, sum(vote.fit_seconds for vote in votes), predicting)

    def _fit_and_predict(self, ranker: Any, split: Split) -> Outcome:
        data, train, test = self._data, split.train, split.test
        fitted = clone(ranker, safe=False)
        weights, watch = weight_arguments(fitted, data.weights[train]), Stopwatch()
        fitted.fit(data.X.iloc[train], data.rankings[train], **weights)
        fitting, predicted = watch.lap(), fitted.predict(data.X.iloc[test])
        predicting, ranks = watch.lap(), check_predictions(predicted, (len(test), len(data.labels)))
        return Outcome(ranks, fitting, predicting, _record_of(fitted))


def _record_of(fitted: Any) -> dict[str, Any]:
    """Of a pipeline's two ends: a selector further in would not name the data's columns."""
    steps = steps_of(fitted)
    ends = [step for step in (steps[0], steps[-1]) if isinstance(step, Estimator)]
    return {name: value for step in ends for name, value in step.fold_record().items()}
