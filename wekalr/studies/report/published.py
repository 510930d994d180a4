"""The user's own methods beside a paper's figures."""

from collections.abc import Iterator
from dataclasses import dataclass

import pandas as pd

from wekalr.errors import counted
from wekalr.evaluation import statistics
from wekalr.reports.blocks import Report, ReportTable, Section, number, percent, slug
from wekalr.studies.report.general import reading_title
from wekalr.studies.report.scores import Scores


@dataclass(frozen=True, eq=False)
class Published:
    metric: str
    figures: pd.DataFrame  # dataset, method, score, and the percentage of labels `missing`
    caveat: str = ""


def add_own_methods(report: Report, own: Scores, published: list[Published]) -> None:
    tables = []
    findings = []
    for paper in published:
        for scope, ours, theirs in _grids(own, paper):
            tables.append(_table(scope, ours, theirs, paper))
            findings.append(_finding(scope, ours, theirs, paper))
    if tables:
        report.findings.append(findings[0])
        report.sections.insert(0, Section("Your methods beside the published figures", [*tables]))


def _grids(own: Scores, paper: Published) -> Iterator[tuple[str, pd.DataFrame, pd.DataFrame]]:
    """Yield tables of datasets by methods, for each reading and share of missing labels in both."""
    for level in own.levels:
        figures = paper.figures[paper.figures["missing"] == round(100 * level, 6)]
        theirs = figures.pivot(index="dataset", columns="method", values="score")
        for reading, part in own.where(drop_labels=level).by("reading"):
            ours = part.grid(paper.metric).dropna(how="all")
            if len(both := ours.index.intersection(theirs.index)):
                deleted = f"{percent(level)} of labels deleted" if level else ""
                parts = [paper.metric, reading_title(reading, own), deleted]
                beside = theirs.loc[both, figures["method"].unique()].dropna(axis=1, how="all")
                yield ", ".join(filter(None, parts)), ours.loc[both], beside


def _table(scope: str, ours: pd.DataFrame, theirs: pd.DataFrame, paper: Published) -> ReportTable:
    both = pd.concat([ours, theirs.add_suffix(" (published)")], axis=1)
    rows = []
    for dataset, scores in both.iterrows():
        best = statistics.best(scores)
        cells = (number(score, bold=name in best) for name, score in scores.items())
        rows.append([dataset, *cells])
    legend = "The best is in bold. The published figures come from other folds."
    return ReportTable(
        slug("yours-and-published", scope),
        f"Yours and the published: {scope}",
        pd.DataFrame(rows, columns=["dataset", *both], dtype=object),
        f"{legend} A small difference therefore means nothing. {paper.caveat}".strip(),
        [legend],
    )


def _finding(scope: str, ours: pd.DataFrame, theirs: pd.DataFrame, paper: Published) -> str:
    first = ours.iloc[:, 0].dropna()
    n_above = (first > theirs.max(axis=1)[first.index]).sum()
    return (
        f"{first.name} is above every published figure on {n_above} of "
        f"{counted(len(first), 'dataset')} ({scope}). {paper.caveat}"
    ).strip()
