"""What a worker does with a batch: a result for each task, whatever goes wrong."""

import pickle
import platform
import warnings
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import sklearn

from wekalr._utils.clock import Stopwatch
from wekalr._utils.types import Array
from wekalr._version import __version__
from wekalr.bridge import jvm
from wekalr.bridge.versions import library_versions
from wekalr.data import transforms
from wekalr.data.dataset import Dataset
from wekalr.errors import WekaLRError, WekaLRWarning
from wekalr.evaluation.folds import Split
from wekalr.evaluation.runner import Outcome, SplitRunner
from wekalr.experiments.definition.imports import importable
from wekalr.experiments.running.predictions import packed
from wekalr.metrics import METRICS, Truth


@dataclass(frozen=True)
class Result:
    fields: dict[str, Any]  # for the task's row
    predictions: bytes | None = None


def failure(cause: str) -> Result:
    return Result({"status": "failed", "error": cause})


def _explain(error: BaseException) -> str:
    return str(error) if isinstance(error, WekaLRError) else f"{type(error).__name__}: {error}"


def fold_scores(data: Dataset, test: Array, ranks: Array) -> dict[str, float | None]:
    """Every metric's score on the test rows; None where it is not defined."""
    truth, everyone = Truth(data.rankings, data.weights), np.ones((len(data), len(data.labels)))
    everyone[test] = ranks
    found = {name: truth.mean(by_row, test) for name, by_row in truth.row_scores(everyone).items()}
    return dict.fromkeys(METRICS) | {name: score for name, score in found.items() if score == score}


@dataclass(frozen=True)
class Job:
    rankers: list[Any]
    versions: list[dict[str, str]]
    data: Dataset
    split: Split
    drop_labels: float
    seed: int
    # The caller's, which the worker must match or take on.
    wekalr_version: str = field(default_factory=lambda: __version__)
    sklearn_configuration: dict[str, Any] = field(default_factory=sklearn.get_config)

    def results(self, indices: list[int]) -> list[Result]:
        try:
            return self._run(indices)
        except (Exception, SystemExit) as error:
            if len(indices) == 1:
                return [failure(_explain(error))]
        # One task's fault must not take its companions with it.
        return [self.results([index])[0] for index in indices]

    def _check_versions(self, indices: list[int]) -> None:
        for name, version in library_versions().items():
            wanted = [{"wekalr": self.wekalr_version, **self.versions[index]} for index in indices]
            if other := {each.get(name, version) for each in wanted} - {version}:
                raise WekaLRError(
                    f"the worker has {name} {version}, but the study has {min(other)}"
                )

    def _run(self, indices: list[int]) -> list[Result]:
        self._check_versions(indices)
        watch, training = (
            Stopwatch(),
            transforms.without_labels(self.data, self.drop_labels, self.seed),
        )
        with sklearn.config_context(**self.sklearn_configuration):
            outcomes = SplitRunner([self.rankers[index] for index in indices], training).run(
                [self.split]
            )
        shared = {
            "status": "done",
            "seconds": round(watch.lap() / len(indices), 4),
            "java": jvm.running_version(),
            "architecture": platform.machine(),
        }
        return [self._result(outcome, shared) for (outcome,) in outcomes]

    def _result(self, outcome: Outcome, shared: dict[str, Any]) -> Result:
        fields = (
            fold_scores(self.data, self.split.test, outcome.ranks)
            | shared
            | {
                "fit_seconds": round(outcome.fit_seconds, 6),
                "predict_seconds": round(outcome.predict_seconds, 6),
                "selected": None,
                "choice": None,
                **outcome.record,
            }
        )
        return Result(fields, packed(outcome.ranks))


def run_payload(payload: bytes, n_tasks: int, folders: Sequence[str] = ()) -> list[Result]:
    """`folders` are put on Python's path meanwhile, for a worker that outlives the study."""
    warnings.filterwarnings("ignore", category=WekaLRWarning)  # it would repeat for every task
    with importable(folders):
        try:
            job: Job = pickle.loads(payload)
        except Exception as error:
            return [failure(f"the worker cannot load the task: {_explain(error)}")] * n_tasks
        return job.results(list(range(n_tasks)))
