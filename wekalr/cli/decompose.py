from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from wekalr._utils.checks import check_choice
from wekalr.cli.options import Data, Incomplete, ReadingFlags, parse_k
from wekalr.cli.output import note
from wekalr.errors import DataError, SettingError, as_flags, warn

if TYPE_CHECKING:
    from wekalr.data.dataset import Dataset


def command(
    source: Data,
    folder: Annotated[Path, Argument(metavar="FOLDER", help="A new or empty folder.")],
    *,
    k: Annotated[
        list[str] | None,
        Option("-k", "--k", metavar="K", help="The subset size (3), or several, like 2,3."),
    ] = None,
    test: Annotated[
        str | None, Option(metavar="DATA", help="Also write test files for these rows.")
    ] = None,
    incomplete: Incomplete = "weight",
    reading: ReadingFlags,
) -> None:
    """Write one ordinary ARFF file per label subset."""
    from wekalr.data.features import encode_dataset
    from wekalr.io.model_input import ModelInput
    from wekalr.rankings import aggregation, problems, subsets
    from wekalr.storage.subset_folder import write_folder

    check_choice("incomplete", incomplete, problems.TREATMENTS)
    data = reading.load_rankings(source)
    n_labels = data.rankings.shape[1]
    sizes = subsets.subset_sizes(parse_k(k), n_labels)
    chosen = subsets.choose_subsets(n_labels, sizes)
    try:
        aggregation.check_method("exact", n_labels, sizes)
    except SettingError as limit:
        warn(f"for `wekalr aggregate`: {limit}")
    if incomplete == "skip":
        problems.warn_of_skipped(data.preferences, chosen)
    schema = encode_dataset(data).schema
    rows = (
        None
        if test is None
        else reading.load_features(test, ModelInput(schema, schema, data.labels))
    )
    truth = None if test is None or rows is None else _rankings_of(test, rows, data, reading)
    manifest = write_folder(folder, data, chosen, rows, str(incomplete), truth)
    needed = sum(len(entry["classes"]) > 1 for entry in manifest["subsets"])
    print(
        f"Wrote {len(chosen)} subsets to {folder}. {needed} have two or more "
        "classes, and need Weka."
    )


def _rankings_of(
    test: str, rows: "Dataset", data: "Dataset", reading: ReadingFlags
) -> "Dataset | None":
    """Return the test rows' rankings. They need have none, so a failure is only noted."""
    from wekalr.data.matching import ranked_as

    try:
        truth = replace(reading, quiet=True).load(test, strict=False)
        if not truth.labels:
            return None
        ranked_as(truth, data.labels, data.name)
        if len(truth) != len(rows):
            raise DataError(f"{test} has empty rows")
    except DataError as error:
        if not reading.quiet:
            note(f"note: `wekalr aggregate` will give no scores: {as_flags(error)}")
        return None
    return truth
