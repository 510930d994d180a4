from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from wekalr._utils.checks import check_choice
from wekalr.cli.options import Data, Incomplete, ReadingFlags, parse_k
from wekalr.errors import SettingError, warn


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
    manifest = write_folder(folder, data, chosen, rows, str(incomplete))
    needed = sum(len(entry["classes"]) > 1 for entry in manifest["subsets"])
    print(
        f"Wrote {len(chosen)} subsets to {folder}. {needed} have two or more "
        "classes, and need Weka."
    )
