from pathlib import Path
from typing import Annotated

from typer import Argument

from wekalr._utils.files import check_output
from wekalr.cli.options import Data, Output, ReadingFlags, path_of
from wekalr.cli.output import note
from wekalr.errors import FormatError


def command(
    model_file: Annotated[Path, Argument(metavar="MODEL", help="A file that `train` wrote.")],
    source: Data,
    *,
    output: Output,
    reading: ReadingFlags,
) -> None:
    """Predict a ranking for each row. Columns are matched by name."""
    from wekalr.base import Ranker, steps_of
    from wekalr.io.formats import format_for_predictions
    from wekalr.io.model_input import ModelInput
    from wekalr.io.writing import write_predictions
    from wekalr.storage.model_file import input_schema, load_model

    format_for_predictions(output)
    check_output(output, path_of(source), model_file)
    model = load_model(model_file)
    ranker = steps_of(model)[-1]
    if not isinstance(ranker, Ranker):
        raise FormatError(f"holds a {type(ranker).__name__}, which is not a ranker", model_file)
    schema = input_schema(model)
    trained_on = getattr(steps_of(model)[0], "schema", schema)
    data = reading.load_features(source, ModelInput(schema, trained_on, ranker.labels_))
    ranks = model.predict(data.X if schema.named else data.X.to_numpy())
    write_predictions(
        output, ranks, ranker.labels_, {} if data.ids is None else {data.ids.name: data.ids}
    )
    note(f"Wrote {len(data)} rankings to {output}")
