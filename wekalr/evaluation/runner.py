"""Training on some rows and predicting others: the one loop behind `evaluate` and the studies."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from sklearn.base import clone

from wekalr._checks import check_count
from wekalr._types import Array
from wekalr.bridge.models import JavaSplit, Subproblem
from wekalr.bridge.threads import map_in_threads
from wekalr.data.dataset import Dataset
from wekalr.data.features import encode
from wekalr.errors import DataError, SettingError
from wekalr.learners.base import Selector
from wekalr.learners.weighting import weight_arguments
from wekalr.metrics import check_predictions
from wekalr.rankers.lr2mc import LR2MC
from wekalr.rankers.reduction import Reduction
from wekalr.rankers.rpc import RPC
from wekalr.rankers.subset_models import Inputs, Trainer
from wekalr.rankings.decoding import SubsetOutput
from wekalr.rankings.problems import Problem, subset_problem
from wekalr.rankings.subsets import Subset


@dataclass(frozen=True)
class Split:
    in_training: Array  # a mask, so training rows keep their order in the file

    @property
    def train(self) -> Array:
        return np.flatnonzero(self.in_training)

    @cached_property
    def test(self) -> Array:
        return np.flatnonzero(~self.in_training)

    @cached_property
    def in_java(self) -> JavaSplit:
        return JavaSplit(self.in_training)


@dataclass(frozen=True)
class Outcome:
    ranks: Array
    selected: list[str] | None = None  # the features that a selector kept
    choice: str | None = None  # what an AutoRanker chose


def make_folds(n_rows: int, folds: int, seed: int, repetition: int) -> list[Split]:
    if check_count("folds", folds, 2) > n_rows:
        raise SettingError(f"there are more folds ({folds}) than rows ({n_rows})")
    order = np.random.default_rng([check_count("the seed", seed, 0), repetition]).permutation(
        n_rows
    )
    return [
        Split(np.bincount(test, minlength=n_rows) == 0) for test in np.array_split(order, folds)
    ]


def check_ranker(ranker: Any) -> None:
    if isinstance(ranker, type) or not (hasattr(ranker, "fit") and hasattr(ranker, "predict")):
        raise SettingError(
            f"a ranker is an object with fit and predict, like LR2MC(); got {ranker!r}"
        )


@dataclass
class _Need:
    trainer: Trainer
    soft: bool = False


_Task = tuple[Hashable, _Need, Problem, Subproblem | None, int]


class SplitRunner:
    """Runs rankers on splits of one dataset.

    LR2MC and RPC share one table in the JVM, one pool of (subset, split) tasks, and every model
    that two of them have in common. Each model is freed as soon as it has predicted.
    """

    def __init__(self, rankers: Sequence[Any], data: Dataset, n_jobs: int | None = None) -> None:
        self._rankers, self._data, self._n_jobs = rankers, data, n_jobs
        self._needs: dict[tuple[Subset, str, str], dict[Hashable, _Need]] = {}
        self._keys: dict[int, list[Hashable]] = {}
        for index, ranker in enumerate(rankers):
            check_ranker(ranker)
            if type(ranker) in (LR2MC, RPC):  # a subclass may fit in its own way
                if not self._keys:
                    self._preferences, self._inputs = data.preferences, Inputs(encode(data.X))
                self._keys[index] = self._register(ranker)

    def _register(self, ranker: Reduction) -> list[Hashable]:
        plan = ranker._plan(len(self._data.labels))
        trainer = ranker._trainer()
        ranker._warn_of_unused_rows(self._preferences, plan)
        keys: list[Hashable] = []
        for subset in plan.subsets:
            problem = (subset, plan.classes, plan.incomplete)
            need = self._needs.setdefault(problem, {}).setdefault(trainer.identity, _Need(trainer))
            need.soft |= ranker._is_soft
            keys.append((problem, trainer.identity))
        return keys

    @property
    def steps_per_split(self) -> int:
        return sum(map(len, self._needs.values())) + len(self._rankers)

    def run(
        self, splits: Sequence[Split], advance: Callable[[], None] = lambda: None
    ) -> list[list[Outcome]]:
        """For each ranker, its outcome on each split."""
        outputs = self._subset_outputs(splits, advance) if self._keys else {}

        def finish(task: tuple[int, int]) -> Outcome:
            index, at = task
            if index not in self._keys:
                return self._fit_and_predict(self._rankers[index], splits[at])
            votes = [found for key in self._keys[index] if (found := outputs[key, at]) is not None]
            return Outcome(
                self._rankers[index]._combine(votes, len(splits[at].test), len(self._data.labels))
            )

        tasks = [(index, at) for index in range(len(self._rankers)) for at in range(len(splits))]
        done = map_in_threads(finish, tasks, self._n_jobs, advance)
        return [done[start : start + len(splits)] for start in range(0, len(done), len(splits))]

    def _subset_outputs(
        self, splits: Sequence[Split], advance: Callable[[], None]
    ) -> dict[Hashable, SubsetOutput | None]:
        informative = self._preferences.any(axis=(1, 2)) & (self._data.weights > 0)
        if not all((informative & split.in_training).any() for split in splits):
            raise DataError("no training row orders a pair of labels")

        def tasks() -> Iterator[_Task]:
            # Larger subsets take longer, so they go first.
            for key in sorted(self._needs, key=lambda key: -len(key[0])):
                whole = subset_problem(self._preferences, self._data.weights, *key)
                for identity, need in self._needs[key].items():
                    in_java = need.trainer.in_java(self._inputs, whole)
                    for at in range(len(splits)):
                        yield (key, identity), need, whole, in_java, at

        def train(task: _Task) -> tuple[Hashable, SubsetOutput | None]:
            key, need, whole, in_java, at = task
            output = None if in_java is None else in_java.output(splits[at].in_java, need.soft)
            if output is None:
                model = need.trainer.fit(self._inputs, whole.within(splits[at].in_training))
                output = (
                    None
                    if model is None
                    else model.output(self._inputs, splits[at].test, need.soft)
                )
            return (key, at), output

        return dict(map_in_threads(train, tasks(), self._n_jobs, advance))

    def _fit_and_predict(self, ranker: Any, split: Split) -> Outcome:
        data, train, test = self._data, split.train, split.test
        fitted = clone(ranker, safe=False)
        weights = weight_arguments(fitted, data.weights[train])
        fitted.fit(data.X.iloc[train], data.rankings[train], **weights)
        ranks = check_predictions(fitted.predict(data.X.iloc[test]), (len(test), len(data.labels)))
        steps = [step for _, step in getattr(fitted, "steps", [("", fitted)])]
        selected = (
            list(steps[0].get_feature_names_out()) if isinstance(steps[0], Selector) else None
        )
        return Outcome(ranks, selected, getattr(steps[-1], "choice_", None))
