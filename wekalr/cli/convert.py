from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from wekalr._utils.files import check_output
from wekalr.cli.options import AllowLoss, Data, ReadingFlags, WriteAs, path_of
from wekalr.cli.output import note


def command(
    source: Data,
    output: Annotated[
        Path,
        Argument(metavar="OUT", help="Its ending picks the format, such as .xarff, .csv or .xlsx."),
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
    reading: ReadingFlags,
) -> None:
    """Convert a dataset to another format."""
    from wekalr.data import transforms
    from wekalr.io.formats import format_to_write
    from wekalr.io.writing import write

    format_to_write(output, write_as)
    check_output(output, path_of(source))
    data = reading.load(source)
    data = transforms.without_labels(
        transforms.inverted(data) if invert else data, drop_labels, seed
    )
    write(data, output, write_as=write_as, allow_loss=allow_loss)
    note(f"Wrote {len(data)} rows to {output}")
