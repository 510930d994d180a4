from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from wekalr.cli.options import Engine, Jobs, Quiet, added_up
from wekalr.cli.output import duration, notes_shown
from wekalr.errors import counted
from wekalr.studies import papers

Names = Annotated[
    list[str] | None, Option(metavar="NAMES", help="Take only these, with commas between.")
]
Study = Annotated[
    str, Argument(metavar="STUDY", help=f"{', '.join(papers.names())} or a TOML file.")
]
Quick = Annotated[bool, Option("--quick", help="Take a small sample.")]
MaxRows = Annotated[int | None, Option(help="Leave out larger datasets.")]
Repeats = Annotated[int | None, Option(help="The number of repetitions, in place of the study's.")]
MaxFolds = Annotated[
    int | None, Option(help="Take only this many folds of sets with over 5,000 rows.")
]


def command(
    study: Study,
    *,
    out: Annotated[
        Path | None, Option("--out", "-o", metavar="FOLDER", help="For results and the report.")
    ] = None,
    quick: Quick = False,
    datasets: Names = None,
    learners: Names = None,
    methods: Names = None,
    readings: Names = None,
    max_rows: MaxRows = None,
    repeats: Repeats = None,
    max_folds: MaxFolds = None,
    baseline: Annotated[
        str | None, Option(metavar="METHOD", help="Mark significant differences against this one.")
    ] = None,
    jobs: Jobs = -1,
    engine: Engine = "auto",
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="Run on this Dask scheduler.")
    ] = None,
    dry_run: Annotated[
        bool, Option("--dry-run", help="Only count the tasks and estimate their time.")
    ] = False,
    force: Annotated[
        bool, Option("--force", help="Replace even files in the folder that no study wrote.")
    ] = False,
    rerun: Annotated[
        list[str] | None, Option(metavar="METHODS", help="Run these again, though they are stored.")
    ] = None,
    quiet: Quiet = False,
) -> None:
    """Run a study, or what is missing of it, and write a report."""
    from wekalr.studies.replication import replicate

    with notes_shown(not quiet):
        done = replicate(
            study,
            out,
            quick=quick,
            datasets=added_up(datasets),
            learners=added_up(learners),
            methods=added_up(methods),
            readings=added_up(readings),
            max_rows=max_rows,
            repeats=repeats,
            n_jobs=jobs,
            scheduler=scheduler,
            dry_run=dry_run,
            engine=engine,
            max_folds=max_folds,
            baseline=baseline,
            force=force,
            rerun=added_up(rerun),
        )
    if quick:
        print("This is a quick sample of the study, not its full protocol.")
    stored = f"{done.n_tasks} tasks: {done.n_tasks - done.n_missing} already stored"
    if dry_run:
        time = duration(done.estimated_seconds)
        print(f"{stored}, {done.n_missing} to run. Rough estimate: {time} on one core.")
        return
    print(f"{stored}, {done.n_missing - done.n_failed} run, {done.n_failed} failed.")
    if done.results is not None and (count := done.results["warnings"].explode().nunique()):
        print(f"The report lists {counted(count, 'warning')} from the tasks.")
    if done.n_compared:
        print(f"Weka also trained {done.n_compared} of the tree builder's models; all were equal.")
    print(f"Report: {done.report}" if done.report else f"Tables: {Path(out or '') / 'tables'}")
    raise typer.Exit(done.n_failed > 0)
