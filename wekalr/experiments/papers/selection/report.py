"""The feature-selection study, beside Sánchez-Maroño and Pérez-Sánchez's."""

from collections.abc import Iterator
from functools import partial

import pandas as pd

from wekalr.evaluation import statistics
from wekalr.experiments.report import blocks
from wekalr.experiments.report.blocks import Plot, ReportTable, Section, Verdict, number
from wekalr.experiments.report.comparison import comparison_section
from wekalr.metrics import USUAL_METRICS, chosen_metrics
from wekalr.plots import figures
from wekalr.selection.rules import RULES

_FILTERS = ("cfs", "infogain", "relieff")
_CELL = ["dataset", "method", "filter"]
_TOLERANCE = 0.005
_BEST = {
    "cold": ("rpc-svm", "none"),
    "diau": ("rpc-svm", "none"),
    "heat": ("rpc-svm", "none"),
    "german2005": ("rpc-j48", "infogain"),
    "authorship": ("rpc-svm", "relieff"),
}


def sections(summary: pd.DataFrame, results: pd.DataFrame) -> list[Section]:
    counts = _counts(results[results["counted"] & (results["reading"] == "as-written")])
    gaps = (
        counts[list(RULES)]
        .sub(counts["published"], axis=0)
        .drop("cfs", level="filter")
        .dropna()
        .abs()
        .mean()
    )
    rule = str(gaps.idxmin()) if gaps.notna().all() else RULES[0]
    choice = (
        '"70% of features" is ambiguous, and all three readings were run. The main '
        f"table uses {rule}, "
        "chosen because its counts are nearest the published ones (mean absolute difference: "
        f"{', '.join(f'{name} {gap:.1f}' for name, gap in gaps.items())})."
        if gaps.notna().all()
        else f'No reading of "70% of features" has counts yet; the main table uses {rule}.'
    )
    scores = _scores(summary, rule)
    others = [
        _score_table(_scores(summary, other), other, f"spearman-{other}")
        for other in RULES
        if other != rule
    ]
    main = summary[summary["rule"].isin(["", rule])].assign(rule="")
    return [
        blocks.conclusions(list(_verdicts(counts, scores, rule))),
        Section(
            "Published and ours",
            [_count_table(counts), _count_plot(counts), _score_table(scores, rule, "published")],
            choice,
        ),
        Section("The other readings of 70%", [*others], folded=True),
        *(
            comparison_section(
                f"all methods, {reading}",
                rows,
                chosen_metrics(["spearman", *USUAL_METRICS]),
                folded=True,
            )
            for reading, rows in main.groupby("reading", sort=False)
        ),
    ]


def _counts(results: pd.DataFrame) -> pd.DataFrame:
    """The size of the union over pairs and over the folds of the first repetition."""
    paper = blocks.published("selection-counts").melt(
        ["dataset", "features"], var_name="filter", value_name="published"
    )
    counts = paper.set_index(["dataset", "filter"])
    papers_methods = results["method"].isin(["rpc", "lrt"]) & (results["repetition"] == 0)
    for rule in RULES:
        rows = results[
            papers_methods & results["selected"].notna() & results["rule"].isin(["", rule])
        ]
        sizes = {
            key: len(set().union(*found))
            for key, found in rows.groupby(["dataset", "filter"])["selected"]
        }
        counts[rule] = [sizes.get(key, float("nan")) for key in counts.index]
    return counts


def _count_table(counts: pd.DataFrame) -> ReportTable:
    frame = counts[["features", "published"]].copy()
    for rule in RULES:
        pairs = zip(counts[rule], counts["published"], strict=True)
        frame[rule] = [
            blocks.NOT_RUN if pd.isna(n) else f"{n:.0f} ({n - paper:+.0f})" for n, paper in pairs
        ]
    note = (
        "The union over pairs and folds, and its difference from the published count. "
        "CFS has no rule."
    )
    return ReportTable("published-counts", "Table 1: features kept", frame.reset_index(), note)


def _count_plot(counts: pd.DataFrame) -> Plot:
    shares = counts.drop(columns="features").div(counts["features"], axis=0) * 100
    panels = {name: shares.xs(name, level="filter") for name in _FILTERS}
    panels["cfs"] = panels["cfs"][["published", RULES[0]]].rename(columns={RULES[0]: "ours (CFS)"})
    return Plot(
        "Features kept", partial(figures.bar_panels, panels=panels, y_label="% of features")
    )


def _scores(summary: pd.DataFrame, rule: str) -> pd.DataFrame:
    ours = summary[summary["rule"].isin(["", rule]) & (summary["reading"] == "as-written")]
    names = (ours["method"].astype(str) + "-" + ours["learner"].astype(str)).str.removesuffix("-")
    ours = (
        ours.assign(method=names)
        .drop_duplicates(_CELL)
        .set_index(_CELL)[["spearman", "spearman_sd"]]
    )
    return blocks.published("selection-spearman").join(ours, on=_CELL).set_index(_CELL)


def _score_table(scores: pd.DataFrame, rule: str, name: str) -> ReportTable:
    def with_sd(mean: str, sd: str) -> list[str]:
        pairs = zip(scores[mean], scores[sd], strict=True)
        return [blocks.NOT_RUN if pd.isna(m) else f"{m:.3f} ± {s:.3f}" for m, s in pairs]

    difference = scores["spearman"] - scores["mean"]
    frame = pd.DataFrame(
        {"published": with_sd("mean", "sd"), "ours": with_sd("spearman", "spearman_sd")},
        scores.index,
    )
    frame["difference"] = difference.map(partial(number, signed=True))
    note = (
        f"Mean absolute difference: {number(difference.abs().mean())} over "
        f"{difference.count()} cells."
    )
    return ReportTable(
        name, f"Table 2: Spearman's rho, mean ± sd, with the rule {rule}", frame.reset_index(), note
    )


def _verdicts(counts: pd.DataFrame, scores: pd.DataFrame, rule: str) -> Iterator[Verdict]:
    ours = scores["spearman"]
    for name in _FILTERS:
        scope = name if name == "cfs" else f"{name}, {rule}"
        dropped = (1 - counts[rule] / counts["features"]).xs(name, level="filter")
        holds = bool((dropped > 0.25).sum() >= 4) if dropped.notna().all() else None
        evidence = ", ".join(
            f"{dataset} {share:.0%}" for dataset, share in dropped.dropna().items()
        )
        yield Verdict(
            "Selection drops over 25% of the features on four of the five sets",
            scope,
            holds,
            evidence,
        )
        change = (ours.xs(name, level="filter") - ours.xs("none", level="filter")).dropna()
        claim = f"Performance holds or slightly improves (mean loss up to {_TOLERANCE})"
        if change.empty:
            yield Verdict(claim, scope, None)
            continue
        evidence = (
            f"rho changes by {change.mean():+.3f} over {len(change)} of 20 cells, at worst "
            f"{change.min():+.3f}"
        )
        yield Verdict(claim, scope, bool(change.mean() >= -_TOLERANCE), evidence)
    for dataset, expected in _BEST.items():
        cells, claim = ours[dataset], f"{expected[0]} with the filter {expected[1]} is best"
        if cells.isna().any():
            yield Verdict(claim, dataset, None)
            continue
        evidence = (
            f"it has {cells[expected]:.4f}; the best is {' with '.join(cells.idxmax())}, "
            f"{cells.max():.4f}"
        )
        yield Verdict(claim, dataset, expected in statistics.best(cells), evidence)
