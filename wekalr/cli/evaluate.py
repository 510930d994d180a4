from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from wekalr.cli.options import (
    AsJson,
    Data,
    Engine,
    Force,
    Jobs,
    RankerFlags,
    ReadingFlags,
    Seed,
    added_up,
    check_data_output,
    path_of,
)
from wekalr.cli.output import print_json, printable
from wekalr.errors import SettingError

if TYPE_CHECKING:
    from wekalr.data.dataset import Dataset
    from wekalr.evaluation.cross_validation import Evaluation


def command(
    source: Data,
    *,
    method: RankerFlags,
    folds: Annotated[
        str | None,
        Option(
            metavar="N|COLUMN", help="A number (10), or each row's column. A scenario has its own."
        ),
    ] = None,
    test: Annotated[
        str | None, Option(metavar="DATA", help="Train on all rows, and score on these instead.")
    ] = None,
    repeats: Annotated[int, Option(help="How often to repeat, on other folds.")] = 1,
    seed: Seed = 1,
    drop_labels: Annotated[
        float, Option(metavar="P", help="Delete training labels with this probability.")
    ] = 0.0,
    jobs: Jobs = -1,
    engine: Engine = "auto",
    metrics: Annotated[
        list[str] | None,
        Option(metavar="NAMES", help="Report these, like kendall,tau_x,footrule,cayley,ulam,top1."),
    ] = None,
    predictions: Annotated[
        Path | None, Option(help="Write each row's prediction to this file.")
    ] = None,
    as_json: AsJson = False,
    force: Force = False,
    reading: ReadingFlags,
) -> None:
    """Score a ranker, by cross-validation or on a second file."""
    from wekalr.evaluation.cross_validation import evaluate
    from wekalr.io.formats.registry import format_for_predictions
    from wekalr.registry.describing import settings_in_words

    ranker = method.build(seed)
    if test and folds:
        raise SettingError("give either --folds or --test, not both")
    if predictions:
        inputs = map(path_of, filter(None, [source, test]))
        check_data_output(predictions, format_for_predictions(predictions), *inputs, force=force)
    data, fold_of, column = _data_and_folds(source, folds, reading, not test and repeats == 1)
    test_data = reading.load_rankings(test, strict=False) if test else None
    result = evaluate(
        ranker,
        data,
        fold_of,
        repeats,
        seed,
        drop_labels=drop_labels,
        n_jobs=jobs,
        engine=engine,
        metrics=added_up(metrics),
        test=test_data,
    )
    settings = method.stated(ranker, len(data.labels))
    if predictions:
        _write_predictions(
            predictions, data if test_data is None else test_data, data.labels, result
        )
    if as_json:
        split = {"test": test} if test else {"folds": column or fold_of}
        protocol = split | {"repeats": repeats, "seed": seed, "drop_labels": drop_labels}
        print_json(
            {
                "scores": result.scores,
                "baseline": result.baseline,
                "folds": result.folds.to_dict("records"),
                "data": {"name": data.name, "rows": len(data), "labels": data.labels},
                "settings": settings | protocol,
                "versions": result.versions,
                "engine": result.engine,
                "notes": result.notes,
            }
        )
        return
    how = f"{repeats} x {len(result.folds) // repeats} folds"
    if column:
        how += f" by {column}"
    if test_data is not None:
        how = f"tested on the {len(test_data)} rows of {test_data.name}"
    how += f", seed {seed}"
    if drop_labels:
        how += f", {drop_labels:.0%} of training labels dropped"
    _print_result(data, settings_in_words(settings), how, result)


def _data_and_folds(
    source: str, folds: str | None, reading: ReadingFlags, takes_own_folds: bool
) -> tuple["Dataset", Any, str | None]:
    """Return the data, a number of folds or each row's fold, and the name of their column."""
    from wekalr.evaluation.cross_validation import DEFAULT_FOLDS

    if folds and not folds.lstrip("-").isdecimal():
        return *reading.load_with_folds(source, folds), folds
    data = reading.load_rankings(source)
    if data.folds is not None and not folds and takes_own_folds:
        return data, data.folds, str(data.folds.name)
    return data, int(folds or DEFAULT_FOLDS), None


def _print_result(data: "Dataset", settings: str, how: str, result: "Evaluation") -> None:
    from wekalr.data.row_info import is_weighted

    shape = f"{len(data)} rows, {data.X.shape[1]} features, {len(data.labels)} labels"
    if is_weighted(data.weights):
        shape += ", weighted"
    if result.engine:
        how += f", engine {result.engine}"
    print(f"{printable(data.name)}: {shape}")
    print(printable(settings))
    print(f"{printable(how)}; the baseline always predicts the consensus\n")
    print(result)
    if "choice" in result.folds:
        print("\nChosen in each fold:", *result.folds["choice"], sep="\n  ")


def _write_predictions(
    path: Path, data: "Dataset", labels: list[str], result: "Evaluation"
) -> None:
    """Write a line for each time that a row was tested, with its count where that was dealt."""
    import numpy as np
    import pandas as pd

    from wekalr.data.dataset import unused_name
    from wekalr.io.writing import write_predictions

    parts = []
    row_info = data.row_info
    for fold in result._tested:
        places = {"repetition": fold.repetition, "fold": fold.fold}
        counts = row_info.take(fold.test).counts
        parts.append(pd.DataFrame(places, fold.test.rows))
        if counts is not None:
            parts[-1] = parts[-1].assign(row=fold.test.rows + 1, count=counts)
    table = pd.concat(parts)
    order = np.lexsort([table["fold"], table.index, table["repetition"]])
    table = table.iloc[order]
    if data.ids is not None:
        table.insert(0, unused_name(data.ids.name, table), data.ids.array[table.index])
    ranks = np.concatenate([fold.ranks for fold in result._tested])[order]
    write_predictions(path, ranks, labels, dict(table.reset_index(drop=True).items()))
