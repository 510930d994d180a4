"""The subset models of any number of reductions, as one pool of (model, split) tasks.

They share one table in the JVM, and a model that two rankers need is trained once. Each model is
freed as soon as it has predicted, since a forest with many classes can take gigabytes.
"""

from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from wekalr._utils.clock import Stopwatch
from wekalr._utils.threads import map_in_threads
from wekalr._utils.types import Array
from wekalr.bridge.models import Subproblem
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
    def __init__(self, data: Dataset) -> None:
        self._data = data
        self._needs: dict[_ProblemKey, dict[Hashable, _Need]] = {}

    @cached_property
    def _preferences(self) -> Array:
        return self._data.preferences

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
        inputs, usable = (
            Inputs(encode(self._data.X)),
            usable_rows(self._preferences, self._data.weights),
        )
        for split in splits:
            check_some_usable(usable & split.in_training)

        def vote(task: tuple[_Model, int]) -> tuple[tuple[ModelKey, int], Vote]:
            model, at = task
            return (model.key, at), _vote(model, inputs, splits[at])

        tasks = ((model, at) for model in self._models(inputs) for at in range(len(splits)))
        return dict(map_in_threads(vote, tasks, n_jobs, advance))

    def _models(self, inputs: Inputs) -> Iterator[_Model]:
        # Larger subsets take longer, so they go first.
        for key in sorted(self._needs, key=lambda key: -len(key[0])):
            problem = subset_problem(self._preferences, self._data.weights, *key)
            for identity, need in self._needs[key].items():
                yield _Model((key, identity), need, problem, need.trainer.in_java(inputs, problem))


def _vote(model: _Model, inputs: Inputs, split: Split) -> Vote:
    watch, need = Stopwatch(), model.need
    if model.in_java is not None and (found := model.in_java.output(split.in_java, need.soft)):
        output, fitting = found
        return Vote(output, fitting, max(watch.lap() - fitting, 0))
    fitted = need.trainer.fit(inputs, model.problem.within(split.in_training))
    fitting = watch.lap()
    if fitted is None:
        return Vote(None, fitting, 0)
    return Vote(fitted.output(inputs, split.test, need.soft), fitting, watch.lap())
