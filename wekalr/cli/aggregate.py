from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from wekalr.cli.options import AGGREGATIONS, Force, Output, check_data_output
from wekalr.cli.output import note, print_table


def command(
    folder: Annotated[
        Path,
        Argument(metavar="FOLDER", help="From `decompose`, with NNNNN.pred or NNNNN.csv files."),
    ],
    *,
    output: Output,
    aggregation: Annotated[
        str, Option(metavar=AGGREGATIONS, help="The last two are approximate.")
    ] = "exact",
    force: Force = False,
) -> None:
    """Turn the predictions for the subsets into rankings, and score them."""
    from wekalr.io.formats.registry import format_for_predictions
    from wekalr.io.writing import write_predictions
    from wekalr.metrics import USUAL_METRICS, Truth
    from wekalr.rankings.aggregation import check_method
    from wekalr.rankings.decoding import decode
    from wekalr.rankings.offers import without_unavailable
    from wekalr.storage.subset_folder import SubsetFolder

    inputs = [*folder.glob("*arff"), *folder.glob("[0-9]" * 5 + ".csv")]
    check_data_output(output, format_for_predictions(output), *inputs, force=force)
    stored = SubsetFolder(folder)
    truth = stored.truth()
    outputs, n_rows = stored.outputs()
    check_method(
        aggregation,
        len(stored.labels),
        [o.orderings.shape[1] for o in outputs] or [len(stored.labels)],
    )
    ranks = decode(outputs, n_rows, len(stored.labels), "hard", aggregation)
    offered = without_unavailable(ranks, None if truth is None else truth.available)
    write_predictions(
        output, offered, stored.labels, {} if stored.ids is None else {stored.ids.name: stored.ids}
    )
    caveat = "" if aggregation == "exact" else " (approximate)"
    note(f"Wrote {n_rows} rankings to {output}{caveat}")
    if truth is not None and (known := Truth(truth.row_info)).counted("kendall").any():
        scores = known.row_scores(ranks, USUAL_METRICS)
        print_table([(name, f"{known.mean(by_row):.4f}") for name, by_row in scores.items()])
