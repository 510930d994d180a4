"""Tasks that share a split and its models travel to a worker together, with their data."""

import pickle
import threading
import time
import warnings
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import cloudpickle
import numpy as np

from wekalr.bridge import jvm
from wekalr.data import transforms
from wekalr.data.dataset import Dataset
from wekalr.errors import SettingError, WekaLRError, WekaLRWarning
from wekalr.experiments.fingerprints import library_versions
from wekalr.experiments.tasks import Planner, Task
from wekalr.metrics import Truth
from wekalr.rankers.splits import Split, SplitRunner

Result = dict[str, Any]

_pickling = threading.Lock()  # cloudpickle's list of modules to copy is global


@dataclass(frozen=True)
class Batch:
    planner: Planner
    tasks: list[Task]

    def payload(self) -> bytes:
        """All that a worker needs, the user's own code included: no shared disk is assumed."""
        first, protocol = self.tasks[0], self.planner.protocol
        source, repetition = first.cell.source, first.repetition
        built = [self.planner.ranker(task.cell.method, repetition) for task in self.tasks]
        job = _Job(
            [ranker for ranker, _ in built],
            [fingerprint.versions for _, fingerprint in built],
            self.planner.data(source, first.cell.reading, repetition),
            self.planner.splits(source, repetition)[first.fold],
            protocol.drop_labels,
            protocol.seed,
        )
        with _pickling:
            already = cloudpickle.list_registry_pickle_by_value()
            modules = {
                m for _, found in built for n, m in found.modules.items() if n not in already
            }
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
    groups: dict[Any, list[Task]] = {}
    for task in tasks:
        cell = task.cell
        key = (cell.source, cell.reading, task.repetition, task.fold, cell.method.sharing_group())
        groups.setdefault(key, []).append(task)
    return [Batch(planner, found) for found in groups.values()]


def failure(cause: str) -> Result:
    return {"status": "failed", "error": cause}


def _explain(error: BaseException) -> str:
    return str(error) if isinstance(error, WekaLRError) else f"{type(error).__name__}: {error}"


@dataclass(frozen=True)
class _Job:
    rankers: list[Any]
    versions: list[dict[str, str]]
    data: Dataset
    split: Split
    drop_labels: float
    seed: int

    def results(self, indices: list[int]) -> list[Result]:
        try:
            return self._run(indices)
        except (Exception, SystemExit) as error:
            if len(indices) == 1:
                return [failure(_explain(error))]
        # One task's fault must not take its companions with it.
        return [self.results([index])[0] for index in indices]

    def _run(self, indices: list[int]) -> list[Result]:
        for name, version in library_versions().items():
            if other := {self.versions[index].get(name, version) for index in indices} - {version}:
                raise WekaLRError(
                    f"the worker has {name} {version}, but the study has {min(other)}"
                )
        started, data, test = time.perf_counter(), self.data, self.split.test
        truth = Truth(data.rankings, data.weights)
        ranks = np.ones((len(data), len(data.labels)))
        data = transforms.without_labels(data, self.drop_labels, self.seed)
        outcomes = SplitRunner([self.rankers[index] for index in indices], data).run([self.split])
        shared = {
            "status": "done",
            "seconds": round((time.perf_counter() - started) / len(indices), 4),
            "java": jvm.running_version(),
        }
        results = []
        for (outcome,) in outcomes:
            ranks[test] = outcome.ranks
            scores = {
                name: truth.mean(by_row, test) for name, by_row in truth.row_scores(ranks).items()
            }
            known = {name: score for name, score in scores.items() if score == score}
            results.append(
                known | shared | {"selected": outcome.selected, "choice": outcome.choice}
            )
        return results


def run_payload(payload: bytes, n_tasks: int) -> list[Result]:
    """What a worker does: a result for each task, whatever goes wrong."""
    warnings.filterwarnings("ignore", category=WekaLRWarning)  # it would repeat for every task
    try:
        job: _Job = pickle.loads(payload)
    except Exception as error:
        return [failure(f"the worker cannot load the task: {_explain(error)}")] * n_tasks
    return job.results(list(range(n_tasks)))
