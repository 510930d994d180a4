from typing import Annotated

from typer import Option

from wekalr.cli.options import (
    AsJson,
    Data,
    Engine,
    Force,
    Jobs,
    Plot,
    RankerFlags,
    ReadingFlags,
    Seed,
    path_of,
)
from wekalr.cli.output import print_json, print_table, printable
from wekalr.errors import FormatError


def command(
    source: Data,
    *,
    method: RankerFlags,
    folds: Annotated[int, Option(help="The number of folds.")] = 5,
    repeats: Annotated[int, Option(help="How often to shuffle each feature in each fold.")] = 5,
    seed: Seed = 1,
    jobs: Jobs = -1,
    plot: Plot = None,
    as_json: AsJson = False,
    engine: Engine = "auto",
    force: Force = False,
    reading: ReadingFlags,
) -> None:
    """Show which features a ranker relies on."""
    from wekalr import plots
    from wekalr.evaluation.importance import importance
    from wekalr.plots import rendering

    ranker = method.build(seed, jobs, engine)
    if plot:
        rendering.check_figure_path(plot, path_of(source), force=force)
    data = reading.load_rankings(source)
    if not data.X.shape[1]:
        raise FormatError("has no features, so there is nothing to explain", source)
    table = importance(ranker, data, folds=folds, repeats=repeats, seed=seed)
    metric = table.attrs["metric"]
    notes = table.attrs["notes"]
    if as_json:
        protocol = {"folds": folds, "repeats": repeats, "seed": seed}
        settings = method.stated(ranker, len(data.labels)) | protocol
        document = {"importance": table.to_dict("index"), "metric": metric, "settings": settings}
        print_json(document | {"notes": notes})
    else:
        print(f"How far {metric} falls on held-out rows when a feature is shuffled")
        print(f"({folds} folds, {repeats} shuffles in each, seed {seed})")
        print(*map(printable, notes), "", sep="\n")
        rows = table.sort_values("mean", ascending=False, kind="stable").itertuples()
        print_table(
            [("feature", "  mean", "   sd"), *((n, f"{m:z6.3f}", f"{sd:.3f}") for n, m, sd in rows)]
        )
    if plot:
        rendering.save(plots.importance(table), plot)
