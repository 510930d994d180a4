"""Running a study: plan the tasks, run those that are missing, and report."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import pandas as pd

from wekalr._progress import progress
from wekalr._types import PathLike
from wekalr.bridge.threads import thread_count
from wekalr.data.options import split_names
from wekalr.errors import SettingError, warn
from wekalr.experiments import batches, cost, executors, store
from wekalr.experiments.methods import OwnMethod
from wekalr.experiments.report.writing import write_report
from wekalr.experiments.results import collect_results
from wekalr.experiments.study import Narrowing, load_study
from wekalr.experiments.tasks import Cell, Planner, Task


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
    """

    n_tasks: int
    n_missing: int
    n_failed: int
    estimated_seconds: float
    results: pd.DataFrame | None = None
    report: Path | None = None


def replicate(
    study: PathLike,
    out: PathLike,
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
) -> Replication:
    """Run a study, or what is missing of it, and write its report.

    Parameters
    ----------
    study : {"lr2mc", "synthetic", "selection"} or path
        A published study, or a TOML file.
    out : path
        The folder for results and report. The report covers all that it holds of the study.
    add : dict of str to ranker, optional
        Your own methods, which run on the same folds.
    quick : bool
        Run a small sample of the study.
    datasets, learners, methods, readings : list of str, optional
        Run only these.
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

    Returns
    -------
    Replication
    """
    definition = load_study(study)
    own = [OwnMethod(str(name), ranker) for name, ranker in (add or {}).items()]
    definition = replace(definition, entries=[*definition.entries, *own])
    names = (split_names(given, []) or None for given in (datasets, learners, methods, readings))
    narrowing = Narrowing(next(names), next(names), next(names), next(names), max_rows, repeats)
    definition.check(narrowing)
    planner, folder, n_workers = Planner(definition), Path(out), thread_count(n_jobs)
    cells = planner.cells(narrowing.over(definition.quick) if quick else narrowing)
    if not cells:
        raise SettingError("nothing of the study is left to run with these choices")
    planner.check(cells)
    if dry_run:
        return _dry_run(planner, cells, store.Store(folder))

    tasks = [task for cell in cells for task in planner.tasks(cell)]
    with store.opened(folder) as stored:
        missing = [task for task in tasks if not stored.is_done(task.key)]
        _run(planner, missing, stored, n_workers, scheduler)
        results = collect_results(planner, stored)
        report = write_report(definition, planner, results, folder)
    failed = [task for task in missing if not stored.is_done(task.key)]
    if failed:
        warn(
            f"{len(failed)} of {len(tasks)} tasks failed, and will run again next time. The first "
            f"was {failed[0].cell.method.name} on {failed[0].cell.source.name}: "
            f"{stored.records[failed[0].key]['error']}"
        )
    seconds = sum(cost.seconds(task.cell) for task in missing)
    return Replication(len(tasks), len(missing), len(failed), seconds, results, report)


def _dry_run(planner: Planner, cells: list[Cell], stored: store.Store) -> Replication:
    started = {record["dataset"] for record in stored.records.values()}
    n_tasks, n_missing, seconds = 0, 0, 0.0
    for cell in cells:
        count = missing = cell.repeats * cell.source.n_splits(planner.protocol.folds)
        if cell.source.name in started:
            missing = sum(not stored.is_done(task.key) for task in planner.tasks(cell))
        n_tasks, n_missing = n_tasks + count, n_missing + missing
        seconds += missing * cost.seconds(cell)
    return Replication(n_tasks, n_missing, 0, seconds)


def _run(
    planner: Planner, tasks: list[Task], stored: store.Store, n_workers: int, scheduler: str | None
) -> None:
    distinct = {task.key: task for task in reversed(tasks)}
    grouped = batches.group(planner, distinct.values())
    if not grouped:
        return
    # Repetition by repetition, so that a run that is cut short has whole ones; longest first.
    grouped.sort(key=lambda batch: (batch.tasks[0].repetition, -cost.seconds(batch.tasks[0].cell)))
    with progress("Running", len(distinct)) as advance:

        def keep(batch: batches.Batch, results: list[batches.Result]) -> None:
            records = []
            for task, result in zip(batch.tasks, results, strict=True):
                versions = planner.ranker(task.cell.method, task.repetition)[1].versions
                context = {"seed": planner.protocol.seed, "versions": versions}
                records.append({"key": task.key, **task.columns, **result, **context})
                advance()
            stored.add(records)

        if scheduler is None:
            executors.run_locally(grouped, keep, n_workers)
        else:
            executors.run_on_dask(grouped, keep, scheduler)
