import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from wekalr.cli.options import Data, Force, ReadingFlags, check_data_output, path_of
from wekalr.cli.output import note, print_table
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
        Path | None,
        Option(metavar="FILE", help="Also write each label's chance to be first; print shares."),
    ] = None,
    force: Force = False,
    reading: ReadingFlags,
) -> None:
    """Predict a ranking for each row. Columns are matched by name."""
    from wekalr.base import Estimator, predict_pairwise, steps_of
    from wekalr.data.dataset import Dataset
    from wekalr.data.matching import available_as
    from wekalr.io.formats.registry import format_for_predictions
    from wekalr.io.model_input import ModelInput
    from wekalr.io.writing import (
        predictions_as_csv,
        write_first_chances,
        write_predictions,
        write_probabilities,
    )
    from wekalr.meta.calibration import Calibrated, first_place_probabilities
    from wekalr.rankers.linear.ranker import is_choice_model
    from wekalr.rankings.offers import pairwise_on_offer, without_unavailable
    from wekalr.storage.model_file import input_schema, load_model

    format_for_predictions(output or "output.csv", write_as)
    _check_outputs([output, probabilities, first], [path_of(source), model_file], force)
    model = load_model(model_file)
    ranker = steps_of(model)[-1]
    wants_probabilities = bool(probabilities or first)
    _check_ranker(ranker, model_file, wants_probabilities, write_as)
    schema = input_schema(model)
    trained_on = getattr(steps_of(model)[0], "_fitted_schema", schema)
    data = reading.load_features(
        source, ModelInput(schema, trained_on, ranker.labels_, bool(first))
    )
    available = available_as(data, ranker.labels_, "the model")
    X = data.X if schema.named else data.X.to_numpy()
    if available is not None and all(isinstance(step, Estimator) for step in steps_of(model)):
        X = Dataset(X, labels=ranker.labels_, available=available)
    ranks = without_unavailable(model.predict(X), available)
    ids = {} if data.ids is None else {data.ids.name: data.ids}
    if output:
        write_predictions(output, ranks, ranker.labels_, ids, write_as)
        note(f"Wrote {len(data)} rankings to {output}")
    else:
        sys.stdout.writelines(predictions_as_csv(ranks, ranker.labels_, ids, write_as))
    if probabilities:
        pairwise = pairwise_on_offer(predict_pairwise(model, X), available)
        write_probabilities(probabilities, pairwise, ranker.labels_, ids)
        note(f"Wrote their pairwise probabilities to {probabilities}")
    if first:
        chances = first_place_probabilities(model, X)
        if available is not None:
            chances = chances * available / (chances * available).sum(axis=1, keepdims=True)
        write_first_chances(first, chances, ranker.labels_, ids)
        note(f"Wrote each label's chance of being first to {first}")
        _print_shares(chances, data.weights, ranker.labels_, has_standard_output=bool(output))
    if wants_probabilities and not isinstance(ranker, Calibrated) and not is_choice_model(ranker):
        note("The model is uncalibrated, so its probabilities may be far too sure; train it again.")


def _check_ranker(ranker: Any, model_file: Path, wants_probabilities: bool, write_as: str) -> None:
    """Refuse a model that cannot give what is asked for."""
    from wekalr.base import Ranker, gives_pairwise

    if not isinstance(ranker, Ranker):
        raise FormatError(f"holds a {type(ranker).__name__}, which is not a ranker", model_file)
    if wants_probabilities and not gives_pairwise(ranker):
        raise SettingError(
            f"the {type(ranker).__name__} in {model_file} gives no probabilities; "
            "train it again, and let it be calibrated"
        )
    if write_as == "orderings" and ranker._predicts_ties:
        raise SettingError("orderings cannot hold the ties that this model predicts; write ranks")


def _print_shares(chances: Any, weights: Any, labels: list[str], has_standard_output: bool) -> None:
    """Print the expected share of each label, where the rankings do not get mixed up with them."""
    if not len(chances):
        return
    shares = weights @ chances / weights.sum()
    rows = [(label, f"{share:6.1%}") for label, share in zip(labels, shares, strict=True)]
    with redirect_stdout(sys.stdout if has_standard_output else sys.stderr):
        print_table([("label", "expected share"), *rows])


def _check_outputs(outputs: list[Path | None], inputs: list[Path], force: bool) -> None:
    from wekalr.io.formats.registry import format_for_predictions

    paths = [path for path in outputs if path]
    for path in paths:
        check_data_output(path, format_for_predictions(path), *inputs, force=force)
    if len({path.resolve() for path in paths}) < len(paths):
        raise SettingError("--output, --probabilities and --first need different files")
