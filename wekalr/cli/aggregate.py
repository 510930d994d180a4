from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from wekalr.cli.options import AGGREGATIONS, Force, Output, check_data_output
from wekalr.cli.output import note


def command(
    folder: Annotated[
        Path, Argument(metavar="FOLDER", help="From `decompose`, with Weka's NNNNN.pred files.")
    ],
    *,
    output: Output,
    aggregation: Annotated[
        str, Option(metavar=AGGREGATIONS, help="The last two are approximate.")
    ] = "exact",
    force: Force = False,
) -> None:
    """Turn Weka's predictions for the subsets into rankings."""
    from wekalr.io.formats import format_for_predictions
    from wekalr.io.writing import write_predictions
    from wekalr.rankings.aggregation import check_method
    from wekalr.rankings.decoding import decode
    from wekalr.storage.subset_folder import SubsetFolder

    check_data_output(output, format_for_predictions(output), *folder.glob("*.arff"), force=force)
    stored = SubsetFolder(folder)
    outputs, n_rows = stored.outputs()
    check_method(
        aggregation,
        len(stored.labels),
        [o.orderings.shape[1] for o in outputs] or [len(stored.labels)],
    )
    ranks = decode(outputs, n_rows, len(stored.labels), "hard", aggregation)
    write_predictions(
        output, ranks, stored.labels, {} if stored.ids is None else {stored.ids.name: stored.ids}
    )
    note(f"Wrote {n_rows} rankings to {output}{' (approximate)' * (aggregation != 'exact')}")
