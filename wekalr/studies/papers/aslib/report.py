"""Selectors on ASlib's own folds, beside the figures of its result pages."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from wekalr.datasets.loading import load
from wekalr.errors import counted
from wekalr.evaluation.scoring import single_best_for
from wekalr.metrics import GAP_CLOSED
from wekalr.reports.blocks import Report, ReportTable, Section, number
from wekalr.splitting.given import given_splits
from wekalr.studies.definition.readings import AS_WRITTEN
from wekalr.studies.report import general
from wekalr.studies.report.published import Published
from wekalr.studies.report.scores import Scores

# PAR10 of the best selector for each scenario, on the pages of coseal/aslib-r (2016–2021).
BEST_PUBLISHED = {"MAXSAT12-PMS": 3274, "CSP-2010": 6488, "SAT11-HAND": 16446}
_PUBLISHED = "the best published selector"
_SOURCE = (
    "The scenarios are from ASlib (Bischl et al., Artificial Intelligence, 2016), and the "
    "published figures from its result pages."
)
_NOTE = (
    "A run costs its time, or ten times the cutoff if it fails. PAR10 is the mean over all "
    "instances, unsolved ones too; lower is better. Our methods do not pay for the time to compute "
    "their features. The published selector is the best of many for each scenario."
)


@dataclass(frozen=True)
class Bounds:
    """PAR10 with no selector."""

    best_possible: float
    single_best: float
    single_best_by_fold: float

    @classmethod
    def of(cls, name: str) -> "Bounds":
        data = load(name)
        assert data.costs is not None
        chosen = [
            data.costs[split.test.rows, single_best_for(data, split)[0].argmin()]
            for split in given_splits(data, data.folds)
        ]
        means = data.costs.min(axis=1).mean(), data.costs.mean(axis=0).min()
        return cls(*means, np.concatenate(chosen).mean())

    @property
    def gap(self) -> float:
        return self.single_best_by_fold - self.best_possible


def report(scores: Scores) -> Report:
    page = replace(general.report(scores), source=_SOURCE)
    plain = scores.where(dataset=list(BEST_PUBLISHED), reading=AS_WRITTEN, drop_labels=0.0)
    if not len(plain):
        return page
    closed = plain.grid(GAP_CLOSED).T
    bounds = {name: Bounds.of(name) for name in closed}
    closed.loc[_PUBLISHED] = {
        name: (scenario.single_best_by_fold - BEST_PUBLISHED[name]) / scenario.gap
        for name, scenario in bounds.items()
    }
    means = closed.mean(axis=1, skipna=False)
    if len(ours := means.drop(_PUBLISHED).dropna()):
        page.findings.append(
            f"On average over {counted(len(bounds), 'scenario')}, {ours.idxmax()} closes "
            f"{ours.max():.2f} of the gap between the best single solver and the best possible "
            f"choice. The best published selectors close {means[_PUBLISHED]:.2f}."
        )
    page.sections.insert(0, Section("Beside ASlib's figures", [_table(closed, means, bounds)]))
    return page


def _table(closed: pd.DataFrame, means: pd.Series, bounds: dict[str, Bounds]) -> ReportTable:
    def row(title: str, par10: list[float], mean: float) -> list[object]:
        return [title, *(number(each, digits=3) for each in par10), number(mean)]

    scenarios = bounds.values()
    rows = [
        row("the best solver for each instance", [each.best_possible for each in scenarios], 1),
        row(
            "the best single solver, on all rows", [each.single_best for each in scenarios], np.nan
        ),
        row("the same, on the training rows", [each.single_best_by_fold for each in scenarios], 0),
    ]
    for method, shares in closed.iterrows():
        par10 = [b.single_best_by_fold - shares[name] * b.gap for name, b in bounds.items()]
        rows.append(row(str(method), par10, means[method]))
    frame = pd.DataFrame(rows, columns=["PAR10", *bounds, "mean gap closed"], dtype=object)
    return ReportTable("par10", "PAR10", frame, _NOTE, ["Lower is better. Features cost nothing."])


def published() -> list[Published]:
    """Return nothing, since the report's own table has the user's methods beside the figures."""
    return []
