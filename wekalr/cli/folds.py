from pathlib import Path
from typing import Annotated

from typer import Option

from wekalr.cli.options import Quiet, added_up
from wekalr.cli.output import notes_shown
from wekalr.cli.replicate import MaxFolds, MaxRows, Names, Quick, Repeats, Study
from wekalr.errors import counted


def command(
    study: Study,
    *,
    out: Annotated[Path, Option("--out", "-o", metavar="FOLDER", help="A new or empty folder.")],
    quick: Quick = False,
    datasets: Names = None,
    readings: Names = None,
    max_rows: MaxRows = None,
    repeats: Repeats = None,
    max_folds: MaxFolds = None,
    quiet: Quiet = False,
) -> None:
    """Write a study's folds, for a method that runs in another program."""
    from wekalr.studies.definition.study import StudyFilter
    from wekalr.studies.definition.study_file import opened_study
    from wekalr.studies.running.elsewhere import INDEX, write_folds
    from wekalr.studies.running.tasks import Planner

    narrowing = StudyFilter.of(
        max_rows, repeats, datasets=added_up(datasets), readings=added_up(readings)
    )
    with notes_shown(not quiet), opened_study(study) as definition:
        planner = Planner(definition.with_readings(narrowing), max_folds=max_folds)
        count = write_folds(planner, planner.cells_to_run(narrowing, quick), out)
    print(f"Wrote {counted(count, 'split')}, which {out / INDEX} lists.")
