"""The pieces that a report is made of."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from wekalr.experiments import papers

NOT_AVAILABLE = "not available"
NOT_RUN = "not run"


@dataclass(frozen=True)
class ReportTable:
    name: str  # of its files
    title: str
    frame: pd.DataFrame
    note: str = ""


@dataclass(frozen=True)
class Plot:
    title: str
    draw: Callable[[Any], None]  # onto a matplotlib Figure
    note: str = ""


@dataclass
class Section:
    title: str
    items: list[ReportTable | Plot] = field(default_factory=list)
    note: str = ""
    folded: bool = False


@dataclass(frozen=True)
class Verdict:
    claim: str
    scope: str
    holds: bool | None  # None if the results cannot test it
    evidence: str = ""


def conclusions(verdicts: list[Verdict]) -> Section:
    words = {True: "holds", False: "does not hold", None: "not tested"}
    rows = [(v.claim, v.scope, words[v.holds], v.evidence) for v in verdicts]
    frame = pd.DataFrame(rows, columns=["conclusion", "scope", "verdict", "evidence"])
    note = (
        "Verdicts are computed from the mean scores in this folder, with no test of significance."
    )
    return Section("The paper's conclusions", [ReportTable("conclusions", "Verdicts", frame, note)])


def published(name: str) -> pd.DataFrame:
    return pd.read_csv(papers.figures_file(name))


def number(value: float, signed: bool = False, digits: int = 3) -> str:
    return NOT_RUN if pd.isna(value) else f"{round(value, digits) + 0:{'+' * signed}.{digits}f}"


def column_labels(summary: pd.DataFrame) -> pd.Series:
    """Each row's method, with its learner, filter and rule where the rows differ in them."""
    labels = summary["method"].astype(str)
    for part, default in (("learner", ""), ("filter", "none"), ("rule", "")):
        stated = summary[part] != default
        if part != "learner" or summary.loc[stated, part].nunique() > 1:
            labels = labels.where(~stated, labels + " " + summary[part].astype(str))
    return labels


def score_grid(summary: pd.DataFrame, metric: str, by: str = "dataset") -> pd.DataFrame:
    """Datasets × methods, in the study's order."""
    labelled = summary.assign(label=column_labels(summary))
    widest_first = labelled.sort_values("labels", ascending=False, kind="stable")
    grid = labelled.pivot(index=by, columns="label", values=metric)
    return grid.reindex(index=labelled[by].unique(), columns=widest_first["label"].unique())
