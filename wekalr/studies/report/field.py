"""The report of a study of the field's rankers, with figures from several papers beside ours."""

from collections.abc import Iterable, Mapping
from functools import partial

import pandas as pd

from wekalr.errors import counted
from wekalr.plots import figures
from wekalr.reports.blocks import (
    Plot,
    Report,
    ReportTable,
    Section,
    TableCell,
    number,
    slug,
)
from wekalr.studies import papers
from wekalr.studies.definition.readings import AS_WRITTEN
from wekalr.studies.report import general
from wekalr.studies.report.published import Published
from wekalr.studies.report.scores import Scores

NEAR = 0.03  # other folds alone can move a figure on a small set this far

Counterparts = Mapping[tuple[str, str], str]  # a file of figures and its method: our method


def report(scores: Scores, counterparts: Counterparts, metric: str, source: str) -> Report:
    page = general.report(scores)
    both = beside_published(scores.summary, counterparts, metric)
    page.source = source
    if both.empty:
        return page
    gaps = both["ours"] - both["published"]
    page.findings.append(
        f"Of {counted(len(both), 'result')} with a published counterpart, ours is within {NEAR} of "
        f"it in {(gaps.abs() <= NEAR).sum()}, higher in {(gaps > NEAR).sum()}, and lower in "
        f"{(gaps < -NEAR).sum()}."
    )
    points = dict(list(both.groupby("pair", sort=False)))
    draw = partial(figures.against_published, points=points, metric=metric)
    plot = Plot(
        "published", "Ours against the published", draw, "A point is one dataset and level."
    )
    tables = [_table(rows, missing, metric) for missing, rows in both.groupby("missing")]
    note = (
        "The published figures are second-hand, from the repository alfaro96/scikit-lr, and come "
        "from other folds."
    )
    page.sections.append(Section("Published and ours", [plot, *tables], note))
    return page


def published(files: Iterable[str], metric: str) -> list[Published]:
    tables = pd.concat(papers.figures(file).assign(file=file) for file in dict.fromkeys(files))
    figures = tables[tables["metric"] == metric]
    named = figures.assign(method=figures["method"] + ", " + figures["file"])
    return [Published(metric, named, "They are second-hand, from alfaro96/scikit-lr.")]


def beside_published(
    summary: pd.DataFrame, counterparts: Counterparts, metric: str
) -> pd.DataFrame:
    theirs = pd.concat(
        papers.figures(file)
        .loc[lambda table, name=name: (table["method"] == name) & (table["metric"] == metric)]
        .assign(method=ours, pair=f"{ours} ({name}, {file})")
        for (file, name), ours in counterparts.items()
    ).rename(columns={"score": "published"})
    rows = summary[(summary["reading"] == AS_WRITTEN) & (summary["filter"] == "none")]
    rows = rows.assign(missing=(100 * rows["drop_labels"]).round(6), ours=rows[metric])
    keys = ["dataset", "method", "missing"]
    rows = rows[[*keys, "ours"]].drop_duplicates(keys).dropna()
    return theirs.astype({"missing": float}).merge(rows, on=keys)


def _table(rows: pd.DataFrame, missing: float, metric: str) -> ReportTable:
    cells = [
        TableCell(f"{number(ours)} ({number(theirs)})", bold=abs(ours - theirs) > NEAR)
        for ours, theirs in zip(rows["ours"], rows["published"], strict=True)
    ]
    frame = rows.assign(cell=cells).pivot(index="dataset", columns="pair", values="cell")
    note = f"Ours, with the published figure in brackets. A difference above {NEAR} is in bold."
    title = f"{metric} with {missing:g}% of labels deleted"
    frame = frame[rows["pair"].unique()].reset_index()
    return ReportTable(slug("published", f"{missing:g}"), title, frame, note, [note])
