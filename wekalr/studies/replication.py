"""Running a study: plan the tasks, run those that are missing, and report."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import msgspec
import pandas as pd

from wekalr._utils.checks import check_choice
from wekalr._utils.listeners import progress
from wekalr._utils.notebook import as_html
from wekalr._utils.threads import thread_count
from wekalr._utils.types import PathLike
from wekalr.errors import SettingError, warn
from wekalr.io.options import split_names
from wekalr.studies.definition.methods import StudyMethod
from wekalr.studies.definition.own_methods import OwnMethod
from wekalr.studies.definition.study import StudyFilter
from wekalr.studies.definition.study_file import opened_study
from wekalr.studies.report.folder import StudyFolder
from wekalr.studies.report.scores import Scores
from wekalr.studies.report.writing import write_report
from wekalr.studies.running import batches, elsewhere, executors, predictions, store
from wekalr.studies.running.jobs import Result
from wekalr.studies.running.recording import Recorder
from wekalr.studies.running.results import collect_results, other_levels
from wekalr.studies.running.spot_checks import with_spot_checks
from wekalr.studies.running.tasks import Cell, Planner, Task
from wekalr.weka.bridge.subproblems import ENGINES, EnginesDiffer


@dataclass(frozen=True, eq=False)
class Replication:
    """What `replicate` did.

    Attributes
    ----------
    n_tasks : int
        The tasks asked for. A task is one method on one fold.
    n_missing : int
        Those that the folder did not hold, and that ran (or, in a dry run, would).
    n_failed : int
        Those of them that failed; they run again next time.
    estimated_seconds : float
        A rough guess at the processor time of the missing tasks.
    results : DataFrame or None
        A row per task of the study that the folder holds; None in a dry run.
    report : Path or None
        The HTML page; None in a dry run, or without the [report] extra.
    n_compared : int
        How many of the tree builder's models Weka also trained in this run.
    """

    n_tasks: int
    n_missing: int
    n_failed: int
    estimated_seconds: float
    results: pd.DataFrame | None = None
    report: Path | None = None
    n_compared: int = 0
    _metrics: Sequence[str] = field(default=("kendall",), repr=False)

    def _repr_html_(self) -> str | None:
        if self.results is None or not self.results["counted"].any():
            return None
        scores = Scores(self.results[self.results["counted"]], list(self._metrics), {})
        return as_html(
            scores.overview(),
            f"Each method's mean {scores.lead}. {self.n_failed} of {self.n_tasks} tasks failed.",
        )


def replicate(
    study: PathLike,
    out: PathLike | None,
    *,
    add: Mapping[str, Any] | None = None,
    quick: bool = False,
    datasets: str | Sequence[str] | None = None,
    learners: str | Sequence[str] | None = None,
    methods: str | Sequence[str] | None = None,
    readings: str | Sequence[str] | None = None,
    max_rows: int | None = None,
    repeats: int | None = None,
    n_jobs: int | None = -1,
    scheduler: str | None = None,
    dry_run: bool = False,
    engine: str = "auto",
    max_folds: int | None = None,
    baseline: str | None = None,
    force: bool = False,
    rerun: str | Sequence[str] | None = None,
) -> Replication:
    """Run a study, or what is missing of it, and write its report.

    Parameters
    ----------
    study : str or path
        A TOML file, or a built-in study: "lr2mc", "synthetic", "selection", "baselines", "ties" or
        "aslib".
    out : path
        The folder for results and report. The report covers all that it holds of the study. In a
        dry run it may be None.
    add : dict of str to estimator, optional
        Your own methods, which run on the same folds: rankers or, for ordinary data, classifiers or
        regressors.
    quick : bool
        Run a small sample of the study.
    datasets : list of str, optional
        Run only the datasets with these names.
    learners : list of str, optional
        Run only these learners.
    methods : list of str, optional
        Run only these methods.
    readings : list of str, optional
        Run only these ways to read the data, such as "as-written".
    max_rows : int, optional
        Leave out larger datasets.
    repeats : int, optional
        The number of repetitions, in place of the study's.
    n_jobs : int
        The number of local worker processes; by default one per core.
    scheduler : str, optional
        The address of a Dask scheduler to run on instead.
    dry_run : bool
        Only count the tasks and estimate their time.
    engine : {"auto", "builder", "weka"}
        As for `evaluate`. With "auto", Weka also trains a small seeded sample of the tree builder's
        models, and a difference stops the run. Stored results count whichever engine made them.
    max_folds : int, optional
        Run and report only the first folds of the datasets with over 5,000 rows.
    baseline : str, optional
        The method that the report marks the others against, in place of the study's. By default it
        is your first own method, or else the study's first.
    force : bool
        Replace even files in `out` that no study wrote. The study's inputs are never replaced.
    rerun : list of str, optional
        Methods to run again, though their results are stored.

    Returns
    -------
    Replication
        The results of every task, and the path of the report.

    Examples
    --------
    >>> import wekalr
    >>> plan = wekalr.replicate("baselines", None, datasets="iris", methods="lrt", dry_run=True)
    >>> plan.n_tasks == plan.n_missing > 0
    True
    """
    check_choice("engine", engine, ENGINES)
    added = [OwnMethod(str(name), ranker) for name, ranker in (add or {}).items()]
    study_filter = StudyFilter.of(
        max_rows, repeats, datasets=datasets, learners=learners, methods=methods, readings=readings
    )
    if out is None and not dry_run:
        raise SettingError("give a folder for the results (`out=`)")
    folder = None if out is None else Path(out)
    n_workers = thread_count(n_jobs)
    with opened_study(study) as definition:
        protocol = msgspec.structs.replace(
            definition.protocol, baseline=baseline or definition.protocol.baseline
        )
        extended = replace(definition, entries=[*definition.entries, *added], protocol=protocol)
        planner = Planner(extended.with_readings(study_filter), engine, max_folds)
        cells = planner.cells_to_run(study_filter, quick)
        planner.check(cells, needs_java=scheduler is None and not dry_run)
        again = StudyFilter(methods=split_names(rerun, []))
        planner.study.check(again)
        stale = {cell.method for cell in cells if again.names_method(cell.method)}
        if dry_run or folder is None:
            return _dry_run(planner, cells, stale, store.Store(folder) if folder else None)
        study_folder = StudyFolder(folder, definition.input_files, force)
        return _run_and_report(planner, cells, stale, study_folder, n_workers, scheduler)


def _test_of_being_done(planner: Planner, stored: store.Store) -> Callable[[Task], bool]:
    """Return what tells whether a task is done. A user's metric also needs its predictions."""
    if not planner.study.own_metrics:
        return stored.is_done
    held = stored.predictions.keys()
    return lambda task: stored.is_done(task) and (stored.find(task) or {})["key"] in held


def _dry_run(
    planner: Planner, cells: list[Cell], stale: set[StudyMethod], stored: store.Store | None
) -> Replication:
    started = {record["dataset"] for record in stored.records.values()} if stored else set()
    elsewhere.results_from_files(planner, cells)
    is_done = _test_of_being_done(planner, stored) if stored else None
    n_tasks = 0
    n_missing = 0
    seconds = 0.0
    for cell in cells:
        count = missing = cell.repeats * planner.n_splits(cell.source)
        if is_done and cell.source.name in started and cell.method not in stale:
            missing = sum(not is_done(task) for task in planner.tasks(cell))
        n_tasks += count
        n_missing += missing
        seconds += missing * planner.seconds(cell)
    return Replication(n_tasks, n_missing, 0, seconds)


def _run_and_report(
    planner: Planner,
    cells: list[Cell],
    stale: set[StudyMethod],
    folder: StudyFolder,
    n_workers: int,
    scheduler: str | None,
) -> Replication:
    tasks = [task for cell in cells for task in planner.tasks(cell)]
    from_files = elsewhere.results_from_files(planner, cells)
    folder.check()
    with store.opened(folder.path) as stored:
        folder.claim(predictions.FILE_NAME)
        is_done = _test_of_being_done(planner, stored)
        missing = [task for task in tasks if task.cell.method in stale or not is_done(task)]
        to_run = {task.key: task for task in reversed(missing) if task.key not in from_files}
        with Recorder(stored, planner.protocol.seed) as recorder:
            recorder.add((task, from_files[task.key]) for task in missing if task.key in from_files)
            _run(planner, list(to_run.values()), recorder, n_workers, scheduler)
        n_compared = sum(stored.records[key].get("compared", 0) for key in to_run)
        results, keys = collect_results(planner, stored)
        report = write_report(
            planner,
            results,
            lambda row: stored.predictions.ranks(keys[row]),
            other_levels(planner, stored),
            folder,
        )
    failed = [task for task in missing if not stored.is_done(task)]
    if failed:
        warn(
            f"{len(failed)} of {len(tasks)} tasks failed, and will run again next time. The first "
            f"was {failed[0].cell.method.name} on {failed[0].cell.source.name}: "
            f"{stored.records[failed[0].key]['error']}"
        )
    seconds = sum(planner.seconds(task.cell) for task in missing)
    counts = len(tasks), len(missing), len(failed)
    return Replication(*counts, seconds, results, report, n_compared, planner.metrics)


def _run(
    planner: Planner, tasks: list[Task], recorder: Recorder, n_workers: int, scheduler: str | None
) -> None:
    grouped = batches.group(planner, tasks)
    if not grouped:
        return
    # Repetition by repetition, so that a run that is cut short has whole ones; longest first.
    grouped.sort(
        key=lambda batch: (batch.tasks[0].repetition, -planner.seconds(batch.tasks[0].cell))
    )
    grouped = with_spot_checks(grouped)
    work = sum(planner.seconds(task.cell) for task in tasks)
    with progress(f"Running {len(tasks):,} tasks", work) as advance:

        def keep(batch: batches.Batch, results: list[Result]) -> None:
            if difference := next(filter(None, (result.difference for result in results)), None):
                raise EnginesDiffer(
                    f"{difference} of {batch.tasks[0].cell.source.name}. Do not use this folder's "
                    "results of the engine 'builder'; run the study in a new folder with "
                    "`engine='weka'`, and please report this"
                )
            recorder.add(zip(batch.tasks, results, strict=True))
            advance(sum(planner.seconds(task.cell) for task in batch.tasks))

        if scheduler is None:
            executors.run_locally(grouped, keep, n_workers)
        else:
            executors.run_on_dask(grouped, keep, scheduler)
