"""The subset models of any number of reductions, as one pool of (model, split) tasks.

They share one table in the JVM, and a model that two rankers need is trained once. Each model is
freed as soon as it has predicted, since a forest with many classes can take gigabytes.
"""

from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from wekalr._utils.clock import Stopwatch
from wekalr._utils.threads import interruptible, map_in_threads
from wekalr._utils.types import Array
from wekalr.bridge.subproblems import Subproblem
from wekalr.data.dataset import Dataset
from wekalr.data.features import encode
from wekalr.evaluation.folds import Split
from wekalr.rankers.reduction.base import Reduction
from wekalr.rankers.reduction.subset_models import Inputs, Trainer
from wekalr.rankings.decoding import SubsetOutput
from wekalr.rankings.encodings import check_some_usable, usable_rows
from wekalr.rankings.problems import Problem, subset_problem
from wekalr.rankings.subsets import Subset

_ProblemKey = tuple[Subset, str, str]  # the arguments of subset_problem
ModelKey = tuple[_ProblemKey, Hashable]


@dataclass(frozen=True)
class Vote:
    output: SubsetOutput | None  # None if the subset had no training rows
    fit_seconds: float
    predict_seconds: float
    engine: str | None = None  # None for a learner that is not Weka's, or with nothing to learn


@dataclass
class _Need:
    trainer: Trainer
    soft: bool = False


@dataclass(frozen=True)
class _Model:
    key: ModelKey
    need: _Need
    problem: Problem  # on all rows
    in_java: Subproblem | None


class SubsetPool:
    def __init__(self, data: Dataset, engine: str) -> None:
        self._data, self._engine = data, engine
        self._needs: dict[_ProblemKey, dict[Hashable, _Need]] = {}

    @cached_property
    def _preferences(self) -> Array:
        return self._data.preferences

    @cached_property
    def _inputs(self) -> Inputs:
        return Inputs(encode(self._data.X))

    @property
    def n_models(self) -> int:
        return sum(map(len, self._needs.values()))

    def add(self, ranker: Reduction) -> list[ModelKey]:
        """Take on a ranker's models, and return the keys of their votes."""
        ranker.check_settings(len(self._data.labels))
        plan, trainer = ranker.plan(len(self._data.labels)), Trainer(ranker.learner)
        ranker.warn_of_unused_rows(self._preferences, plan)
        keys = []
        for subset in plan.subsets:
            problem = (subset, plan.classes, plan.incomplete)
            need = self._needs.setdefault(problem, {}).setdefault(trainer.identity, _Need(trainer))
            need.soft |= ranker.uses_probabilities
            keys.append((problem, trainer.identity))
        return keys

    def votes(
        self, splits: Sequence[Split], n_jobs: int | None, advance: Callable[[], None]
    ) -> dict[tuple[ModelKey, int], Vote]:
        if not self._needs:
            return {}
        inputs, usable = self._inputs, usable_rows(self._preferences, self._data.weights)
        for split in splits:
            check_some_usable(usable & split.in_training)

        def vote(task: tuple[_Model, int]) -> tuple[tuple[ModelKey, int], Vote]:
            model, at = task
            return (model.key, at), _vote(model, inputs, splits[at], self._engine)

        tasks = ((model, at) for model in self._models() for at in range(len(splits)))
        return dict(map_in_threads(vote, tasks, n_jobs, advance))

    def _models(self) -> Iterator[_Model]:
        # Larger subsets take longer, so they go first.
        for key in sorted(self._needs, key=lambda key: -len(key[0])):
            problem = subset_problem(self._preferences, self._data.weights, *key)
            for identity, need in self._needs[key].items():
                yield _Model(
                    (key, identity), need, problem, need.trainer.in_java(self._inputs, problem)
                )

    def check_engines(self, key: ModelKey, split: Split) -> None:
        """Train with Weka too a model that the tree builder has grown."""
        problem = subset_problem(self._preferences, self._data.weights, *key[0])
        in_java = self._needs[key[0]][key[1]].trainer.in_java(self._inputs, problem)
        assert in_java is not None
        interruptible(in_java.check_engines, split.in_java)


def _vote(model: _Model, inputs: Inputs, split: Split, engine: str) -> Vote:
    watch, need = Stopwatch(), model.need
    if model.in_java and (found := model.in_java.answer(split.in_java, need.soft, engine)):
        predicting = max(watch.lap() - found.fit_seconds, 0)
        return Vote(found.output, found.fit_seconds, predicting, found.engine)
    fitted = need.trainer.fit(inputs, model.problem.within(split.in_training))
    fitting = watch.lap()
    if fitted is None:
        return Vote(None, fitting, 0)
    return Vote(fitted.output(inputs, split.test, need.soft), fitting, watch.lap())
