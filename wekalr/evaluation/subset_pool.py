"""The subset models of any number of reductions, as one pool of (model, split) tasks.

They share one table in the JVM, and a model that two rankers need is trained once. Each model is
freed as soon as it has predicted, since a forest with many classes can take gigabytes.
"""

from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from math import factorial
from typing import Any

import numpy as np

from wekalr._utils.clock import Stopwatch
from wekalr._utils.threads import interruptible, map_in_threads, thread_count
from wekalr._utils.types import Array
from wekalr.base import Training
from wekalr.data.dataset import Dataset
from wekalr.data.features import encode
from wekalr.data.row_info import RowInfo
from wekalr.learners.units import in_units
from wekalr.rankers.inputs import Inputs, units_to_resolve
from wekalr.rankers.reduction.base import Plan, Reduction
from wekalr.rankers.reduction.subset_models import Trainer
from wekalr.rankings.encodings import are_all_complete, check_some_usable, usable_rows
from wekalr.rankings.problems import MAX_ENUMERATED_K, SubsetProblem
from wekalr.rankings.subsets import Subset
from wekalr.splitting.folds import Split
from wekalr.weka.bridge.subproblems import WEKA, JavaSplit, Subproblem, Vote

_ProblemKey = tuple[Subset, Plan]
ModelKey = tuple[_ProblemKey, Hashable]

# The tree builder takes less time for fewer cells than it takes to hand out a task.
_LEAST_CELLS_PER_TASK = 20_000
_MOST_PROBABILITIES = 4_000_000


@dataclass
class _Need:
    trainer: Trainer
    inputs: Inputs
    engine: str
    soft: bool = False


@dataclass(frozen=True)
class _Model:
    key: ModelKey
    need: _Need
    problem: SubsetProblem  # on all rows, each with a weight of 1
    in_java: Subproblem | None


@dataclass(frozen=True, eq=False)
class _Fold:
    """A split in the form that subsets share."""

    split: Split
    weights: Array
    counts: Array | None

    @classmethod
    def of(cls, split: Split, row_info: RowInfo) -> "_Fold":
        counts: Any = None
        if row_info.are_counted:
            counts = np.zeros(len(row_info), np.int64)
            counts[split.train.rows] = row_info.take(split.train).counts
        return cls(split, row_info.training_weights(split.train), counts)

    @property
    def test(self) -> Array:
        return self.split.test.rows

    @cached_property
    def in_java(self) -> JavaSplit:
        return JavaSplit(self.weights, self.test, self.counts)


class SubsetPool:
    def __init__(self, data: Dataset, engine: str) -> None:
        self._data = data
        self._engine = engine
        self._inputs: dict[bytes | None, Inputs] = {}
        self._needs: dict[_ProblemKey, dict[Hashable, _Need]] = {}

    @cached_property
    def _rows(self) -> Training:
        return Training.checked(encode(self._data.X), self._data, None)

    @cached_property
    def _unit_rows(self) -> Training:
        """The rows with weights of 1. The real ones differ by fold, and are put in last."""
        weights = (self._data.weights > 0).astype(float)
        return replace(self._rows, row_info=RowInfo(weights, rankings=self._rows.rankings))

    @cached_property
    def _is_complete(self) -> bool:
        return are_all_complete(self._data.rankings)

    def _inputs_for(self, learner: Any) -> Inputs:
        """Return the features in a learner's units, shared with other learners.

        The units go by all rows, but tell nothing of the labels.
        """
        units = units_to_resolve(learner, self._rows.features)
        key = None if units is None else units.tobytes()
        if key not in self._inputs:
            self._inputs[key] = Inputs(in_units(self._rows.features, units))
        return self._inputs[key]

    @property
    def n_models(self) -> int:
        return sum(map(len, self._needs.values()))

    def add(self, ranker: Reduction) -> list[ModelKey]:
        """Take on a ranker's models, and return the keys of their votes."""
        ranker._check_settings(len(self._data.labels))
        plan = ranker._plan_for(self._rows)
        trainer = Trainer(ranker._learner)
        inputs = self._inputs_for(ranker._learner)
        keys = []
        for subset in plan.subsets:
            problem = (subset, plan)
            needs = self._needs.setdefault(problem, {})
            need = needs.setdefault(trainer.identity, _Need(trainer, inputs, self._engine))
            need.soft |= ranker._uses_probabilities
            if ranker.engine == WEKA:
                need.engine = WEKA
            keys.append((problem, trainer.identity))
        return keys

    def splits_at_once(self, splits: Sequence[Split], n_jobs: int | None) -> int:
        """Return how many splits to run together, so that their probabilities fit in memory."""
        per_row = sum(
            min(factorial(len(subset)), self._most_classes(plan)) * need.soft
            for (subset, plan), needs in self._needs.items()
            for need in needs.values()
        )
        per_split = per_row * max(len(split.test.rows) for split in splits)
        return (
            max(thread_count(n_jobs), _MOST_PROBABILITIES // per_split)
            if per_split
            else len(splits)
        )

    def _most_classes(self, plan: Plan) -> int:
        is_one_per_row = plan.classes == "seen" and (plan.incomplete == "skip" or self._is_complete)
        return len(self._data) if is_one_per_row else factorial(MAX_ENUMERATED_K)

    def votes(
        self, splits: Sequence[Split], n_jobs: int | None, advance: Callable[[], None]
    ) -> dict[tuple[ModelKey, Split], Vote]:
        if not self._needs:
            return {}
        with_ties = all(plan.with_ties for _, plan in self._needs)
        usable = usable_rows(self._data.rankings, self._data.weights, with_ties)
        folds = [self._fold(split) for split in splits]
        for fold in folds:
            check_some_usable(usable & (fold.weights > 0))

        def vote(task: tuple[_Model, list[_Fold]]) -> list[tuple[tuple[ModelKey, Split], Vote]]:
            model, task_folds = task
            votes = _votes(model, [self._weighted_for(model.key, f) for f in task_folds])
            for _ in task_folds:
                advance()
            return [
                ((model.key, fold.split), fold_vote)
                for fold, fold_vote in zip(task_folds, votes, strict=True)
            ]

        def tasks() -> Iterator[tuple[_Model, list[_Fold]]]:
            for model in self._models():
                is_quick = model.need.engine != WEKA and model.in_java and model.in_java.has_builder
                step = (
                    1 + _LEAST_CELLS_PER_TASK // self._rows.features.values.size if is_quick else 1
                )
                for start in range(0, len(splits), step):
                    yield model, folds[start : start + step]

        return dict(pair for pairs in map_in_threads(vote, tasks(), n_jobs) for pair in pairs)

    def _problem(self, subset: Subset, plan: Plan) -> SubsetProblem:
        return plan.problem(subset, self._unit_rows)

    def _fold(self, split: Split) -> _Fold:
        return _Fold.of(split, self._data.row_info)

    def _weighted_for(self, key: ModelKey, fold: _Fold) -> _Fold:
        (subset, plan), _ = key
        if not plan.uses_costs:
            return fold
        return replace(fold, weights=plan.row_weights(subset, fold.weights, self._rows.costs))

    def _models(self) -> Iterator[_Model]:
        # Larger subsets take longer, so they go first.
        for key in sorted(self._needs, key=lambda key: -len(key[0])):
            problem = self._problem(*key)
            for identity, need in self._needs[key].items():
                in_java = need.trainer.in_java(need.inputs, problem)
                yield _Model((key, identity), need, problem, in_java)

    def check_engines(self, key: ModelKey, split: Split) -> None:
        """Have Weka train a model that the tree builder has grown, and compare the two."""
        problem = self._problem(*key[0])
        need = self._needs[key[0]][key[1]]
        in_java = need.trainer.in_java(need.inputs, problem)
        assert in_java is not None
        interruptible(in_java.check_engines, self._weighted_for(key, self._fold(split)).in_java)


def _votes(model: _Model, folds: list[_Fold]) -> list[Vote]:
    in_java: list[Vote | None] = [None] * len(folds)
    if model.in_java is not None:
        in_java = model.in_java.votes(
            [fold.in_java for fold in folds], model.need.soft, model.need.engine
        )
    return [vote or _vote_by_fit(model, fold) for vote, fold in zip(in_java, folds, strict=True)]


def _vote_by_fit(model: _Model, fold: _Fold) -> Vote:
    watch = Stopwatch()
    need = model.need
    fitted = need.trainer.fit(need.inputs, model.problem.within(fold.weights), fold.counts)
    fitting = watch.lap()
    if fitted is None:
        return Vote(None, fitting, 0)
    engine = WEKA if need.trainer.is_weka and fitted.estimator is not None else None
    return Vote(fitted.output(need.inputs, fold.test, need.soft), fitting, watch.lap(), engine)
