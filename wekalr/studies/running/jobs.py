"""What a worker does with a batch: a result for each task, whatever goes wrong."""

import math
import pickle
import platform
import tempfile
import warnings
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

import sklearn

from wekalr._utils.clock import Stopwatch
from wekalr._utils.types import Array
from wekalr._version import __version__
from wekalr.data import transforms
from wekalr.data.dataset import Dataset
from wekalr.errors import WekaLRError, WekaLRWarning
from wekalr.evaluation.experimenter import OrdinaryScorer
from wekalr.evaluation.goals import goal_of
from wekalr.evaluation.ordinary_fitting import OrdinaryFitter
from wekalr.evaluation.outcomes import Outcome, SpotCheck, engine_name
from wekalr.evaluation.runner import SplitRunner
from wekalr.evaluation.scoring import scorer_for
from wekalr.metrics import Truth
from wekalr.splitting.folds import Split
from wekalr.studies.definition.imports import importable
from wekalr.studies.definition.own_metrics import OwnMetric
from wekalr.studies.running.predictions import packed
from wekalr.weka.bridge import jvm
from wekalr.weka.bridge.subproblems import EnginesDiffer
from wekalr.weka.bridge.versions import library_versions

_MOST_WARNINGS = 20
_MOST_KEPT = 8
_MOST_KEPT_BYTES = 1 << 22  # datasets that a worker keeps between tasks; of each
_NOTHING_NOTED = {"compared": 0, "check_seconds": 0.0, "selected": None, "choice": None}


@dataclass(frozen=True)
class Result:
    fields: dict[str, Any]  # for the task's row
    predictions: bytes | None = None
    difference: str | None = None  # between the tree builder and Weka, which ends the study


def failure(cause: str) -> Result:
    return Result({"status": "failed", "error": cause})


def _explain(error: BaseException) -> str:
    return str(error) if isinstance(error, WekaLRError) else f"{type(error).__name__}: {error}"


class TaskScorer:
    def __init__(self, data: Dataset, split: Split) -> None:
        self._data = data
        self._split = split
        self._scorer = scorer_for(data, split)

    @cached_property
    def _defined(self) -> list[str]:
        """Return the metrics that all the rows together allow, so that all folds have the same."""
        return (
            Truth(self._data.row_info).metrics if self._data.labels else goal_of(self._data).metrics
        )

    def scores(self, predicted: Array) -> dict[str, float | None]:
        """Return every metric's score on the test rows; None where it is not defined."""
        scores_by_name = self._scorer.scores(predicted, self._defined)
        defined = {name: score for name, score in scores_by_name.items() if math.isfinite(score)}
        return dict.fromkeys(goal_of(self._data).metrics) | defined

    def own_score(self, metric: OwnMetric, predicted: Array) -> float:
        """Return a user's metric on the test rows that have something to score."""
        if isinstance(self._scorer, OrdinaryScorer):
            truth, predicted, weights = self._scorer.arguments(predicted)
        else:
            kept = self._scorer.truth.counted("tau_x")
            truth = self._data.rankings[self._split.test.rows[kept]]
            predicted = predicted[kept].astype(float)
            weights = self._scorer.truth.weights[kept]
        return metric.score(truth, predicted, weights) if len(truth) else math.nan

    def result(self, predicted: Array, **noted: Any) -> Result:
        fields = {**self.scores(predicted), "status": "done", **_NOTHING_NOTED, **noted}
        return Result(fields, packed(predicted, bool(self._data.labels)))


class _Loaded:
    """A dataset in a worker. The folds of ordinary data share its fitter's copy in the JVM."""

    def __init__(self, pickled: bytes, engine: str) -> None:
        self.data: Dataset = pickle.loads(pickled)
        self._engine = engine

    @cached_property
    def fitter(self) -> OrdinaryFitter | None:
        return None if self.data.labels else OrdinaryFitter(self.data, self._engine)


_kept = lru_cache(_MOST_KEPT)(_Loaded)


@dataclass(frozen=True)
class Job:
    rankers: list[Any]
    versions: list[dict[str, str]]
    pickled_data: bytes
    split: Split
    drop_labels: float
    seed: int
    engine: str
    check_seed: int | None
    # The caller's, which the worker must match or take on.
    wekalr_version: str = field(default_factory=lambda: __version__)
    sklearn_configuration: dict[str, Any] = field(default_factory=sklearn.get_config)

    @cached_property
    def _loaded(self) -> _Loaded:
        is_small = len(self.pickled_data) <= _MOST_KEPT_BYTES
        return (_kept if is_small else _Loaded)(self.pickled_data, self.engine)

    def results(self, indices: list[int]) -> list[Result]:
        try:
            return self._run(indices)
        except EnginesDiffer as error:
            return [Result({}, difference=str(error))] * len(indices)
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
        watch = Stopwatch()
        training = transforms.without_labels(self._loaded.data, self.drop_labels, self.seed)
        rankers = [self.rankers[index] for index in indices]
        check = None if self.check_seed is None else SpotCheck(self.check_seed)
        with (
            sklearn.config_context(**self.sklearn_configuration),
            warnings.catch_warnings(record=True) as caught,  # they would repeat for every task
        ):
            warnings.simplefilter("default", WekaLRWarning)
            runner = SplitRunner(rankers, training, None, self.engine, check, self._loaded.fitter)
            outcomes = [outcome for (outcome,) in runner.run([self.split])]
        shared = {
            "seconds": round(watch.lap() / len(indices), 4),
            "java": jvm.running_version(),
            "architecture": platform.machine(),
            "warnings": list(dict.fromkeys(str(each.message) for each in caught))[:_MOST_WARNINGS],
        }
        results = [self._result(outcome, shared) for outcome in outcomes]
        if check is not None:
            results[0].fields.update(compared=check.compared, check_seconds=round(check.seconds, 4))
        return results

    @cached_property
    def _scorer(self) -> TaskScorer:
        return TaskScorer(self._loaded.data, self.split)

    def _result(self, outcome: Outcome, shared: dict[str, Any]) -> Result:
        return self._scorer.result(
            outcome.predicted,
            fit_seconds=round(outcome.fit_seconds, 6),
            predict_seconds=round(outcome.predict_seconds, 6),
            engine=engine_name([outcome]),
            **shared | outcome.record,
        )


def run_payload(payload: bytes, n_tasks: int) -> list[Result]:
    try:
        job: Job = pickle.loads(payload)
    except Exception as error:
        return [failure(f"the worker cannot load the task: {_explain(error)}")] * n_tasks
    return job.results(list(range(n_tasks)))


def run_on_cluster(
    payload: bytes, n_tasks: int, folders: Sequence[str], user_files: dict[str, bytes]
) -> list[Result]:
    """Run a job on a worker that outlives the study, and that may not see the study's folders."""
    with tempfile.TemporaryDirectory() as copies:
        for name, source in user_files.items():
            Path(copies, name).parent.mkdir(parents=True, exist_ok=True)
            Path(copies, name).write_bytes(source)
        with importable([copies, *folders]):
            return run_payload(payload, n_tasks)
