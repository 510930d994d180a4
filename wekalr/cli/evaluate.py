from pathlib import Path
from typing import Annotated, Any

from typer import Option

from wekalr._utils.files import check_output
from wekalr.cli.options import (
    AsJson,
    Data,
    Engine,
    Jobs,
    RankerFlags,
    ReadingFlags,
    Seed,
    added_up,
    path_of,
)
from wekalr.cli.output import print_json, printable


def command(
    source: Data,
    *,
    method: RankerFlags,
    folds: Annotated[int, Option(help="The number of folds.")] = 10,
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
    reading: ReadingFlags,
) -> None:
    """Cross-validate a ranker."""
    from wekalr.evaluation.cross_validation import evaluate
    from wekalr.factory import settings_of
    from wekalr.io.formats import format_for_predictions

    ranker = method.build(seed)
    if predictions:
        format_for_predictions(predictions)
        check_output(predictions, path_of(source))
    data = reading.load_rankings(source)
    result = evaluate(
        ranker,
        data,
        folds,
        repeats,
        seed,
        drop_labels=drop_labels,
        n_jobs=jobs,
        engine=engine,
        metrics=added_up(metrics),
    )
    settings = settings_of(ranker, len(data.labels))
    if predictions:
        _write_predictions(predictions, data, result)
    if as_json:
        protocol = {"folds": folds, "repeats": repeats, "seed": seed, "drop_labels": drop_labels}
        print_json(
            {
                "scores": result.scores,
                "baseline": result.baseline,
                "folds": result.folds.to_dict("records"),
                "data": {"name": data.name, "rows": len(data), "labels": data.labels},
                "settings": settings | protocol,
                "versions": result.versions,
                "engine": result.engine,
            }
        )
        return
    print(
        f"{printable(data.name)}: {len(data)} rows, {data.X.shape[1]} features, "
        f"{len(data.labels)} labels"
    )
    print(
        ", ".join(
            f"{name} {value}"
            for name, value in settings.items()
            if value is not None and name != "approximate"
        )
        + " (approximate)" * settings["approximate"]
    )
    dropped = f", {drop_labels:.0%} of training labels dropped" if drop_labels else ""
    engine_used = f", engine {result.engine}" if result.engine else ""
    print(
        f"{repeats} x {folds} folds, seed {seed}{dropped}{engine_used}; the baseline always "
        "predicts the consensus\n"
    )
    print(result)
    if "choice" in result.folds:
        print("\nChosen in each fold:", *result.folds["choice"], sep="\n  ")


def _write_predictions(path: Path, data: Any, result: Any) -> None:
    import numpy as np
    import pandas as pd

    from wekalr.data.dataset import unused_name
    from wekalr.io.writing import write_predictions

    repeats, n_rows, n_labels = result.predictions.shape
    leading = {
        "repetition": pd.Series(np.repeat(np.arange(repeats), n_rows)),
        "fold": pd.Series(result.test_fold.ravel()),
    }
    if data.ids is not None:
        ids = pd.concat([data.ids] * repeats, ignore_index=True)
        leading = {unused_name(data.ids.name, leading): ids} | leading
    write_predictions(path, result.predictions.reshape(-1, n_labels), data.labels, leading)
