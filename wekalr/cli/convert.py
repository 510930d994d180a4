from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from wekalr._files import check_output
from wekalr.cli.options import AllowLoss, Data, Reading, WriteAs, path_of
from wekalr.cli.output import note


def command(
    source: Data,
    output: Annotated[
        Path, Argument(metavar="OUT", help="Ends in .xarff, .arff, .csv, .tsv, .xlsx or .parquet.")
    ],
    *,
    write_as: WriteAs = "ranking",
    allow_loss: AllowLoss = False,
    invert: Annotated[
        bool, Option("--invert", help="Mend a copy that has ranks and orderings swapped.")
    ] = False,
    drop_labels: Annotated[
        float, Option(metavar="P", help="Delete each label of each row with this probability.")
    ] = 0.0,
    seed: Annotated[int, Option(help="The seed for --drop-labels.")] = 1,
    reading: Reading,
) -> None:
    """Convert a dataset to another format."""
    from wekalr.data import transforms
    from wekalr.data.writing import check_writable, write

    check_writable(output, write_as)
    check_output(output, path_of(source))
    data = reading.load(source)
    data = transforms.without_labels(
        transforms.inverted(data) if invert else data, drop_labels, seed
    )
    write(data, output, write_as=write_as, allow_loss=allow_loss)
    note(f"Wrote {len(data)} rows to {output}")
