from pathlib import Path
from typing import Annotated

from typer import Option

from wekalr._utils.files import check_new_folder
from wekalr.cli.options import (
    Data,
    Engine,
    Force,
    Jobs,
    Output,
    RankerFlags,
    ReadingFlags,
    Seed,
    path_of,
)
from wekalr.cli.output import note


def command(
    source: Data,
    *,
    output: Output,
    method: RankerFlags,
    seed: Seed = 1,
    jobs: Jobs = -1,
    export: Annotated[
        Path | None,
        Option(metavar="FOLDER", help="Also write each subset's Weka .model file here."),
    ] = None,
    calibrate: Annotated[
        bool, Option(help="Learn honest probabilities, which trains up to five more times.")
    ] = True,
    engine: Engine = "auto",
    force: Force = False,
    reading: ReadingFlags,
) -> None:
    """Train a ranker on all rows, and save it."""
    from wekalr.base import steps_of
    from wekalr.io.replacing import MODEL, check_replaceable
    from wekalr.learners.fitting import fit_on
    from wekalr.meta.calibration import Calibrated, TooFewRows
    from wekalr.rankers.linear.ranker import is_choice_model
    from wekalr.storage.disclosure import rows_in_words
    from wekalr.storage.exporting import export_models, exportable
    from wekalr.storage.model_file import check_storable, save_model

    model = method.build(seed, jobs, engine)
    check_replaceable(output, MODEL, path_of(source), force=force)
    ranker = steps_of(model)[-1]
    if export:
        exportable(ranker)
        check_new_folder(export)
    check_storable(model)
    data = reading.load_rankings(source)
    if calibrate and is_choice_model(ranker, data):
        note("The probabilities are the choice model's own, so that they follow each feature.")
        calibrate = False
    fitted = None
    try:
        fitted = Calibrated(model, random_state=seed).fit(data) if calibrate else None
    except TooFewRows as error:
        note(f"The probabilities are left uncalibrated: {error}.")
    model = fit_on(model, data) if fitted is None else fitted
    save_model(model, output, force=force)
    note(f"Wrote {output}")
    if held := rows_in_words(model):
        note(held)
    if export:
        export_models(model, export)
    print(steps_of(model)[-1].describe())
