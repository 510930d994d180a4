"""Tasks that share a split and its models travel to a worker together, with their data."""

import pickle
import threading
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from functools import cache, lru_cache

import cloudpickle

from wekalr.errors import SettingError
from wekalr.rankers.reduction.base import as_reduction
from wekalr.rankers.reduction.subset_models import Trainer
from wekalr.studies.running.jobs import Job
from wekalr.studies.running.keys import KeyedRanker
from wekalr.studies.running.tasks import Planner, Task

_pickling = threading.Lock()  # cloudpickle's list of modules to copy is global
_pickled = lru_cache(1)(cloudpickle.dumps)  # a dataset's folds come one after another


@dataclass(frozen=True)
class Batch:
    planner: Planner
    tasks: list[Task]
    check_seed: int | None = None  # if set, it picks a model for Weka to train too

    @property
    def user_files(self) -> dict[str, bytes]:
        """The user's modules, which a method may import only once it runs."""
        return {path: code for task in self.tasks for path, code in task.keyed.code.files.items()}

    def payload(self) -> bytes:
        """Return all that a worker needs, the user's code too, since it may share no disk."""
        first = self.tasks[0]
        keyed = [task.keyed for task in self.tasks]
        data, split = self.planner.split_of(first)
        job = Job(
            [each.ranker for each in keyed],
            [each.versions for each in keyed],
            _pickled(data),
            split,
            first.cell.drop_labels,
            self.planner.protocol.seed,
            self.planner.engine,
            self.check_seed,
        )
        with _pickling:
            already = cloudpickle.list_registry_pickle_by_value()
            modules = {m for each in keyed for m in each.code.modules if m.__name__ not in already}
            for module in modules:
                cloudpickle.register_pickle_by_value(module)
            try:
                return bytes(cloudpickle.dumps(job))
            except (TypeError, pickle.PicklingError) as error:
                raise SettingError(
                    f"the method {first.cell.method.name} cannot be sent to a worker: {error}"
                ) from error
            finally:
                for module in modules:
                    cloudpickle.unregister_pickle_by_value(module)


def group(planner: Planner, tasks: Iterable[Task]) -> list[Batch]:
    groups: dict[Hashable, list[Task]] = {}
    sharing = cache(_sharing_group)
    for task in tasks:
        cell = task.cell
        split = (cell.data, task.repetition, task.fold)
        groups.setdefault((split, sharing(task.keyed, cell.source.shape.labels)), []).append(task)
    return [Batch(planner, grouped) for grouped in groups.values()]


def _sharing_group(keyed: KeyedRanker, n_labels: int) -> Hashable:
    """Return a value that is equal for rankers that have models in common."""
    reduction = as_reduction(keyed.ranker)
    if reduction is None:
        return keyed
    return Trainer(reduction._learner).identity, tuple(reduction._model_counts(n_labels))
