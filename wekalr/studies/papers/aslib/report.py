"""Selectors on ASlib's own folds, beside the figures of its result pages."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from wekalr._utils.types import Array
from wekalr.data.dataset import Dataset
from wekalr.datasets.loading import load
from wekalr.datasets.registry import locate
from wekalr.errors import counted
from wekalr.evaluation.scoring import single_best_for
from wekalr.io.formats.aslib import costs_with_features
from wekalr.metrics import GAP_CLOSED
from wekalr.rankings.costs import regret_of_first
from wekalr.reports.blocks import Report, ReportTable, Section, number
from wekalr.splitting.given import given_splits
from wekalr.studies.definition.readings import AS_WRITTEN
from wekalr.studies.report import general
from wekalr.studies.report.published import Published
from wekalr.studies.report.scores import Scores

# PAR10 of the best selector for each scenario, on the pages of coseal/aslib-r (2016–2021).
BEST_PUBLISHED = {
    "BNSL-2016": 1374.17,
    "CPMP-2015": 5225.06,
    "CSP-2010": 6488.162,
    "CSP-Minizinc-Time-2016": 2425.244,
    "GLUHACK-2018": 22144.779,
    "MAXSAT-PMS-2016": 1771.35,
    "MAXSAT12-PMS": 3273.928,
    "MIP-2016": 2367.473,
    "QBF-2016": 1828.31,
    "SAT11-HAND": 16446.063,
    "SAT12-HAND": 4259.409,
    "SAT15-INDU": 3649.287,
}
_PUBLISHED = "the best published selector"
_PAYING = ", paying for its features"
_SOURCE = (
    "The scenarios are from ASlib (Bischl et al., Artificial Intelligence, 2016), and the "
    "published figures from its result pages."
)
_NOTE = (
    "A run costs its time, or ten times the cutoff if it fails. PAR10 is the mean over all "
    "instances, unsolved ones too; lower is better. A method that pays for its features has the "
    "time to compute them added, where the scenario gives it, as the published selectors have. The "
    "published selector is the best of many for each scenario, picked after the fact."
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

    def closed_by(self, par10: float) -> float:
        return (self.single_best_by_fold - par10) / self.gap


def report(scores: Scores) -> Report:
    page = replace(general.report(scores), source=_SOURCE)
    plain = scores.where(dataset=list(BEST_PUBLISHED), reading=AS_WRITTEN, drop_labels=0.0)
    if not len(plain):
        return page
    free = plain.grid(GAP_CLOSED).T
    bounds = {name: Bounds.of(name) for name in free}
    paying = _paying_for_features(plain, bounds).rename(lambda method: method + _PAYING)
    published = {name: each.closed_by(BEST_PUBLISHED[name]) for name, each in bounds.items()}
    closed = pd.concat([free, paying, pd.DataFrame(published, [_PUBLISHED])])
    means = closed.mean(axis=1, skipna=False)
    if len(ours := means[free.index].dropna()):
        paid = means.get(ours.idxmax() + _PAYING, np.nan)
        if_paying = "" if np.isnan(paid) else f", and {paid:.2f} if it pays for its features"
        page.findings.insert(
            0,
            f"On average over {counted(len(bounds), 'scenario')}, {ours.idxmax()} closes "
            f"{ours.max():.2f} of the gap between the best single solver and the best possible "
            f"choice{if_paying}. The best published selectors close {means[_PUBLISHED]:.2f}.",
        )
    page.sections.insert(0, Section("Beside ASlib's figures", [_table(closed, means, bounds)]))
    return page


def _paying_for_features(scores: Scores, bounds: dict[str, Bounds]) -> pd.DataFrame:
    """Return the gap that each method closes if it pays, from its stored predictions."""
    closed: dict[str, dict[str, float]] = {name: {} for name in bounds}
    for name, its_scores in scores.by("dataset"):
        data = load(name)
        costs = pd.DataFrame(data.costs, data.ids)
        paid = costs_with_features(locate(name)[0], costs).to_numpy()
        for method, folds in its_scores.folds.groupby(scores.labels):
            if (folds["method"] != scores.baseline).all():  # which needs no features
                par10 = _mean_cost(paid, data, folds, scores)
                closed[name][method] = bounds[name].closed_by(par10)
    return pd.DataFrame(closed, dtype=float)


def _mean_cost(costs: Array, data: Dataset, folds: pd.DataFrame, scores: Scores) -> float:
    """Return NaN if the predictions are gone, or are not for the scenario's own folds."""
    assert data.costs is not None
    splits = given_splits(data, data.folds)
    chosen = []
    for index, fold, regret in folds[["fold", "regret"]].itertuples():
        ranks = None if scores.predictions_of is None else scores.predictions_of(index)
        rows = splits[fold % len(splits)].test.rows
        if ranks is None or len(ranks) != len(rows):
            return np.nan
        if not np.isclose(regret_of_first(data.costs[rows], ranks).mean(), regret):
            return np.nan
        chosen.append(regret_of_first(costs[rows], ranks) + costs[rows].min(axis=1))
    return float(np.concatenate(chosen).mean())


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
    return ReportTable("par10", "PAR10", frame, _NOTE, ["Lower is better."])


def published() -> list[Published]:
    """Return nothing, since the report's own table has the user's methods beside the figures."""
    return []
