from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from wekalr.cli.options import (
    AllowLoss,
    Data,
    Force,
    ReadingFlags,
    WriteAs,
    check_data_output,
    path_of,
)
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
    force: Force = False,
    reading: ReadingFlags,
) -> None:
    """Convert a dataset to another format."""
    from wekalr.data import transforms
    from wekalr.io.formats.arff import weka_lr
    from wekalr.io.formats.registry import format_to_write
    from wekalr.io.writing import remark_on, write

    file_format = format_to_write(output, write_as)
    check_data_output(output, file_format, path_of(source), force=force)
    data = reading.load(source)
    data = transforms.without_labels(
        transforms.inverted(data) if invert else data, drop_labels, seed
    )
    write(data, output, write_as=write_as, allow_loss=allow_loss, force=force)
    is_for_weka_lr = write_as == weka_lr.FORM
    note(f"Wrote {len(weka_lr.for_weka_lr(data)[0] if is_for_weka_lr else data)} rows to {output}")
    if remark := remark_on(data, write_as, file_format):
        note(f"{remark} --write-as weka-lr writes one that it can.")
