"""The LR2MC study on synthetic data, beside Brinker and Hüllermeier's."""

from collections.abc import Iterator
from functools import partial
from itertools import combinations

import pandas as pd

from wekalr.evaluation import statistics
from wekalr.experiments.papers.lr2mc import report as lr2mc_paper
from wekalr.experiments.report import blocks
from wekalr.experiments.report.blocks import Plot, ReportTable, Section, Verdict, number, score_grid
from wekalr.experiments.report.comparison import by_learner_and_reading, comparison_section
from wekalr.metrics import USUAL_METRICS
from wekalr.plots import figures

_GROWING_METRICS = ("match", "hamming")
_BEST_METHOD = {"j48": "lr2mc-4", "rf": "lr2mc-3"}


def _growing(summary: pd.DataFrame) -> pd.DataFrame:
    return summary[summary["dataset"].str.fullmatch(r"utility-7x\d+")].sort_values(
        "rows", kind="stable"
    )


def _more_labels(summary: pd.DataFrame) -> pd.DataFrame:
    return summary[summary["dataset"].str.fullmatch(r"utility-\d+x2000")].sort_values(
        "labels", kind="stable"
    )


def sections(summary: pd.DataFrame, results: pd.DataFrame) -> list[Section]:
    plain = summary[summary["reading"] == "as-written"]
    found = [
        blocks.conclusions(list(_verdicts(plain))),
        Section("Published and ours", [_published_table(plain), *_curves(plain)]),
        Section(
            "Normalised ranks in scenario two", [lr2mc_paper.normalised_ranks(_more_labels(plain))]
        ),
    ]
    for learner, reading, rows in by_learner_and_reading(summary):
        section = comparison_section(
            f"{learner}, {reading}", rows, USUAL_METRICS, lr2mc_paper.BESIDE, True
        )
        section.note = (
            "These datasets share their utility matrices, so the tests overstate the evidence."
        )
        found.append(section)
    return found


def _published_table(summary: pd.DataFrame) -> ReportTable:
    paper = lr2mc_paper.beside_published(blocks.published("lr2mc-synthetic-j48")).set_index(
        ["rows", "method"]
    )
    ours = _growing(summary[(summary["learner"] == "j48") & (summary["filter"] == "none")])
    ours = ours.set_index(["rows", "method"]).reindex(paper.index)
    frame = pd.DataFrame({"repetitions": ours["repetitions"].fillna(0).astype(int)})
    for metric in _GROWING_METRICS:
        error = ours[f"{metric}_sd"] / ours["repetitions"] ** 0.5
        frame[f"{metric} published"] = paper[metric].map(number)
        frame[f"{metric} ours"] = ours[metric].map(number)
        frame[f"{metric} difference"] = (ours[metric] - paper[metric]).map(
            partial(number, signed=True)
        )
        frame[f"{metric} standard error"] = error.map(number).where(error.notna(), "")
    note = (
        f"{lr2mc_paper.VOTING_NOTE} The standard error is of our mean; all cells share each "
        "repetition's utility matrix, so they err together. The published figures for RandomForest "
        f"and for scenario two are {blocks.NOT_AVAILABLE}."
    )
    return ReportTable("published", "Table 4: scenario one with J48", frame.reset_index(), note)


def _curves(summary: pd.DataFrame) -> Iterator[Plot]:
    for learner, _, rows in by_learner_and_reading(summary):
        if len(growing := _growing(rows)):
            panels = {metric: score_grid(growing, metric, by="rows") for metric in _GROWING_METRICS}
            draw = partial(
                figures.line_panels,
                panels=panels,
                x_label="training rows",
                y_label="score",
                log_x=True,
            )
            yield Plot(f"Scenario one: learning curves with {learner}", draw)
        if len(widening := _more_labels(rows)):
            panels = {
                metric: score_grid(widening, metric, by="labels")
                for metric in ("kendall", "spearman")
            }
            draw = partial(figures.line_panels, panels=panels, x_label="labels", y_label="score")
            yield Plot(f"Scenario two: score against labels and k, with {learner}", draw)


def _verdicts(summary: pd.DataFrame) -> Iterator[Verdict]:
    for learner, expected in _BEST_METHOD.items():
        rows = lr2mc_paper.whole_datasets(summary, learner)
        grids = {
            metric: score_grid(_growing(rows), metric, by="rows") for metric in _GROWING_METRICS
        }
        n_sizes = len(grids["match"])
        scope = f"{learner}, scenario one, {n_sizes} of 7 sizes"
        others = [
            f"{metric} at {size}: {statistics.best(scores)[0]}"
            for metric, grid in grids.items()
            for size, scores in grid.iterrows()
            if expected not in statistics.best(scores)
        ]
        claim = f"For Match and Hamming, {expected} is best at every size"
        yield Verdict(claim, scope, not others if n_sizes else None, "; ".join(others))
        swaps = [
            f"{metric}: {a} and {b}"
            for metric, grid in grids.items()
            for a, b in combinations(grid, 2)
            if {a, b} != lr2mc_paper.PAIRWISE
            and (grid[a] > grid[b]).any()
            and (grid[a] < grid[b]).any()
        ]
        claim = "The methods keep their order at every size, RPC and k = 2 aside"
        evidence = f"change places in {'; '.join(swaps)}" if swaps else ""
        yield Verdict(claim, scope, not swaps if n_sizes > 1 else None, evidence)
        yield from lr2mc_paper.correlation_verdicts(f"{learner}, scenario two", _more_labels(rows))
