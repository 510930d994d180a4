import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from wekalr.cli.options import Data, Force, ReadingFlags, check_data_output, path_of
from wekalr.cli.output import note
from wekalr.errors import FormatError, SettingError


def command(
    model_file: Annotated[Path, Argument(metavar="MODEL", help="A file that `train` wrote.")],
    source: Data,
    *,
    output: Annotated[
        Path | None, Option("--output", "-o", help="The file to write; by default, CSV is printed.")
    ] = None,
    write_as: Annotated[
        str, Option(metavar="ranking|ranks|orderings", help="The form of the rankings.")
    ] = "ranking",
    probabilities: Annotated[
        Path | None,
        Option(metavar="FILE", help="Also write how likely each label is to precede each other."),
    ] = None,
    first: Annotated[
        Path | None, Option(metavar="FILE", help="Also write how likely each label is to be first.")
    ] = None,
    force: Force = False,
    reading: ReadingFlags,
) -> None:
    """Predict a ranking for each row. Columns are matched by name."""
    from wekalr.base import Ranker, gives_pairwise, predict_pairwise, steps_of
    from wekalr.io.formats.registry import format_for_predictions
    from wekalr.io.model_input import ModelInput
    from wekalr.io.writing import (
        predictions_as_csv,
        write_first_chances,
        write_predictions,
        write_probabilities,
    )
    from wekalr.meta.calibration import Calibrated, first_place_probabilities
    from wekalr.storage.model_file import input_schema, load_model

    format_for_predictions(output or "output.csv", write_as)
    _check_outputs([output, probabilities, first], [path_of(source), model_file], force)
    model = load_model(model_file)
    ranker = steps_of(model)[-1]
    if not isinstance(ranker, Ranker):
        raise FormatError(f"holds a {type(ranker).__name__}, which is not a ranker", model_file)
    wants_probabilities = bool(probabilities or first)
    if wants_probabilities and not gives_pairwise(ranker):
        raise SettingError(
            f"the {type(ranker).__name__} in {model_file} gives no probabilities; "
            "train it again, and let it be calibrated"
        )
    if write_as == "orderings" and ranker._predicts_ties:
        raise SettingError("orderings cannot hold the ties that this model predicts; write ranks")
    schema = input_schema(model)
    trained_on = getattr(steps_of(model)[0], "_fitted_schema", schema)
    data = reading.load_features(source, ModelInput(schema, trained_on, ranker.labels_))
    X = data.X if schema.named else data.X.to_numpy()
    ids = {} if data.ids is None else {data.ids.name: data.ids}
    if output:
        write_predictions(output, model.predict(X), ranker.labels_, ids, write_as)
        note(f"Wrote {len(data)} rankings to {output}")
    else:
        sys.stdout.writelines(predictions_as_csv(model.predict(X), ranker.labels_, ids, write_as))
    if probabilities:
        write_probabilities(probabilities, predict_pairwise(model, X), ranker.labels_, ids)
        note(f"Wrote their pairwise probabilities to {probabilities}")
    if first:
        write_first_chances(first, first_place_probabilities(model, X), ranker.labels_, ids)
        note(f"Wrote each label's chance of being first to {first}")
    if wants_probabilities and not isinstance(ranker, Calibrated):
        note("The model is uncalibrated, so its probabilities may be far too sure; train it again.")


def _check_outputs(outputs: list[Path | None], inputs: list[Path], force: bool) -> None:
    from wekalr.io.formats.registry import format_for_predictions

    paths = [path for path in outputs if path]
    for path in paths:
        check_data_output(path, format_for_predictions(path), *inputs, force=force)
    if len({path.resolve() for path in paths}) < len(paths):
        raise SettingError("--output, --probabilities and --first need different files")
