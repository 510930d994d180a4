from pathlib import Path
from typing import Annotated

from typer import Option

from wekalr._utils.files import check_new_folder, check_output
from wekalr.cli.options import Data, Jobs, Output, RankerFlags, ReadingFlags, Seed, path_of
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
    reading: ReadingFlags,
) -> None:
    """Train a ranker on all rows, and save it."""
    from wekalr.base import steps_of
    from wekalr.learners.weighting import weight_arguments
    from wekalr.storage.exporting import export_models, exportable
    from wekalr.storage.model_file import check_storable, save_model

    model = method.build(seed, jobs)
    check_output(output, path_of(source))
    ranker = steps_of(model)[-1]
    if export:
        exportable(ranker)
        check_new_folder(export)
    check_storable(model)
    data = reading.load_rankings(source)
    model.fit(data.X, data.rankings, **weight_arguments(model, data.weights))
    ranker.labels_ = data.labels
    save_model(model, output)
    note(f"Wrote {output}")
    if export:
        export_models(model, export)
    print(ranker.describe())
