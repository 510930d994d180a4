"""Scores as training labels go missing, and as the training rows grow."""

from collections.abc import Iterator
from functools import partial

import pandas as pd

from wekalr.errors import counted
from wekalr.plots import figures
from wekalr.reports.blocks import (
    SPREAD_NOTE,
    Plot,
    ReportTable,
    Section,
    number,
    percent,
    slug,
    with_sd,
)
from wekalr.studies.report.general import reading_title
from wekalr.studies.report.scores import Scores


def _grids(scores: Scores, column: str, metric: str) -> pd.DataFrame:
    """Return a table of datasets by (a column's value in per cent, method)."""
    values = sorted(scores.folds[column].unique())
    grids = {round(100 * x, 9): scores.where(None, **{column: x}).grid(metric) for x in values}
    return pd.concat(grids, axis=1)


def missing_labels(scores: Scores) -> Iterator[Section]:
    """Yield the means over the datasets that have every method at every level, for each reading."""
    for reading, part in scores.by("reading"):
        lead = part.lead
        whole = _grids(part, "drop_labels", lead).dropna()
        if whole.empty or len(part.levels) < 2:
            continue
        spreads = _grids(part, "drop_labels", f"{lead}_sd").loc[whole.index]
        methods = whole.columns.unique(1)
        means, sds = (each.mean().unstack().reindex(columns=methods) for each in (whole, spreads))
        x_label = "% of training labels deleted"
        name = slug("missing-labels", reading)
        draw = partial(
            figures.line_panels,
            panels={"": means},
            spreads={"": sds},
            x_label=x_label,
            y_label=lead,
        )
        frame = means.T.map(number).rename(columns="{:g}% deleted".format)
        note = (
            f"The mean over the {counted(len(whole), 'dataset')} on which everything has run. A "
            "bar is the mean of their standard deviations over the folds."
        )
        yield Section(
            ", ".join(filter(None, ["As labels go missing", reading_title(reading, scores)])),
            [
                Plot(name, f"Mean {lead} against the share of missing labels", draw, note),
                ReportTable(name, f"Mean {lead}", frame.reset_index(names="method")),
            ],
        )


def learning_curves(scores: Scores) -> Iterator[Section]:
    for level in scores.levels:
        deleted = f"{percent(level)} of labels deleted" if len(scores.levels) > 1 else ""
        for reading, part in scores.where(drop_labels=level).by("reading"):
            if len(part.values("train_share")) > 1:
                title = ", ".join(
                    filter(None, ["Learning curves", reading_title(reading, scores), deleted])
                )
                name = slug("learning-curves", reading, deleted)
                yield Section(title, _curves(part.on_shared_repetitions("train_share"), name))


def _curves(scores: Scores, name: str) -> list[ReportTable | Plot]:
    lead = scores.lead
    grids = [_grids(scores, "train_share", column) for column in (lead, f"{lead}_sd")]
    methods = grids[0].columns.unique(1)
    means, sds = (
        {dataset: row.unstack().reindex(columns=methods) for dataset, row in grid.iterrows()}
        for grid in grids
    )
    draw = partial(
        figures.line_panels, panels=means, spreads=sds, x_label="% of training rows", y_label=lead
    )
    rows = [
        [
            dataset,
            f"{share:g}%",
            *(
                None if pd.isna(mean) else with_sd(mean, sds[dataset].at[share, method])
                for method, mean in row.items()
            ),
        ]
        for dataset, panel in means.items()
        for share, row in panel.iterrows()
    ]
    frame = pd.DataFrame(rows, columns=["dataset", "training rows", *methods], dtype=object)
    how = "Each fold trains on a random share of its training rows, and tests as usual."
    note = f"{SPREAD_NOTE} {how}"
    title = f"{scores.titled(lead)} against the share of training rows"
    return [Plot(name, title, draw, note), ReportTable(name, title, frame, note, [SPREAD_NOTE])]
