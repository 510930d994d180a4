from pathlib import Path
from typing import TYPE_CHECKING, Annotated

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
    from wekalr.data.row_info import is_weighted
    from wekalr.registry.describing import settings_in_words
    from wekalr.evaluation.cross_validation import DEFAULT_FOLDS, evaluate
    from wekalr.io.formats.registry import format_for_predictions

    ranker = method.build(seed)
    if test and folds:
        raise SettingError("give either --folds or --test, not both")
    if predictions:
        inputs = map(path_of, filter(None, [source, test]))
        check_data_output(predictions, format_for_predictions(predictions), *inputs, force=force)
    column = folds if folds and not folds.lstrip("-").isdecimal() else None
    if column:
        data, fold_of = reading.load_with_folds(source, column)
    else:
        data = reading.load_rankings(source)
        fold_of = int(folds or DEFAULT_FOLDS)
        if data.folds is not None and not folds and not test and repeats == 1:
            column = str(data.folds.name)
            fold_of = data.folds
    later = reading.load_rankings(test, strict=False) if test else None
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
        test=later,
    )
    settings = method.stated(ranker, len(data.labels))
    if predictions:
        _write_predictions(predictions, data if later is None else later, data.labels, result)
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
    print(
        f"{printable(data.name)}: {len(data)} rows, {data.X.shape[1]} features, "
        f"{len(data.labels)} labels{', weighted' * is_weighted(data.weights)}"
    )
    print(printable(settings_in_words(settings)))
    dropped = f", {drop_labels:.0%} of training labels dropped" if drop_labels else ""
    engine_used = f", engine {result.engine}" if result.engine else ""
    how = f"{repeats} x {len(result.folds) // repeats} folds{f' by {column}' * bool(column)}"
    if later is not None:
        how = f"tested on the {len(later)} rows of {later.name}"
    print(
        f"{printable(how)}, seed {seed}{dropped}{engine_used}; the baseline always predicts the "
        "consensus\n"
    )
    print(result)
    if "choice" in result.folds:
        print("\nChosen in each fold:", *result.folds["choice"], sep="\n  ")


def _write_predictions(
    path: Path, data: "Dataset", labels: list[str], result: "Evaluation"
) -> None:
    """A line for each time that a row was tested, with its count where that was dealt."""
    import numpy as np
    import pandas as pd

    from wekalr.data.dataset import unused_name
    from wekalr.io.writing import write_predictions

    parts = []
    people = data.row_info
    for each in result.tested:
        places = {"repetition": each.repetition, "fold": each.fold}
        counts = people.take(each.test).counts
        parts.append(pd.DataFrame(places, each.test.rows))
        if counts is not None:
            parts[-1] = parts[-1].assign(row=each.test.rows + 1, count=counts)
    table = pd.concat(parts)
    order = np.lexsort([table["fold"], table.index, table["repetition"]])
    table = table.iloc[order]
    if data.ids is not None:
        table.insert(0, unused_name(data.ids.name, table), data.ids.array[table.index])
    ranks = np.concatenate([each.ranks for each in result.tested])[order]
    write_predictions(path, ranks, labels, dict(table.reset_index(drop=True).items()))
