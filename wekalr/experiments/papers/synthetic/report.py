"""The LR2MC study on synthetic data, beside Brinker and Hüllermeier's."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import combinations

import pandas as pd

from wekalr.experiments import papers
from wekalr.experiments.papers.lr2mc import report as lr2mc_paper
from wekalr.experiments.papers.lr2mc.report import in_prose
from wekalr.experiments.report import general, verdicts
from wekalr.experiments.report.blocks import (
    Plot,
    Report,
    ReportTable,
    Section,
    counted,
    number,
    slug,
)
from wekalr.experiments.report.scores import Scores
from wekalr.experiments.report.verdicts import Verdict
from wekalr.plots import figures

_GROWING_METRICS = ("match", "hamming")
_BEST_K = {"j48": 4, "rf": 3}


def report(every_level: Scores) -> Report:
    scores = every_level.where(drop_labels=every_level.levels[0])
    plain = scores.where(reading=general.AS_WRITTEN)
    judged, plots = list(_verdicts(plain)), list(_curves(plain))
    note = (
        "These datasets share their utility matrices, so tests over datasets overstate the "
        "evidence."
    )
    ranks = lr2mc_paper.normalised_ranks(_more_labels(plain))
    sections = [
        verdicts.conclusions(judged),
        Section("Published and ours", [*_published_tables(plain), *plots]),
        Section("Normalised ranks in scenario two", [*ranks], folded=True),
        *(replace(section, note=note) for section in lr2mc_paper.comparisons(scores)),
        *general.further_levels(every_level),
    ]
    findings = [*_distance(plain), *_leaders(plain), verdicts.tally(judged)]
    source = (
        f"{lr2mc_paper.SOURCE} Scenario one has 7 labels and more and more training rows; scenario "
        "two has 2,000 rows and 3 to 7 labels."
    )
    return Report(findings, next(iter(plots), None), [s for s in sections if s.items], source)


def _growing(scores: Scores) -> Scores:
    return scores.where(scores.folds["dataset"].str.fullmatch(r"utility-7x\d+"))


def _more_labels(scores: Scores) -> Scores:
    return scores.where(scores.folds["dataset"].str.fullmatch(r"utility-\d+x2000"))


def _published(metric: str) -> pd.DataFrame:
    table = papers.figures("lr2mc-synthetic-j48").replace({"rpc": "rpc-hard"})
    return table.pivot(index="rows", columns="method", values=metric)[lr2mc_paper.METHODS[:7]]


def _published_cells(scores: Scores) -> Scores:
    return _growing(lr2mc_paper.papers_own(scores, "j48")).where(
        rows=list(_published("match").index)
    )


def _distance(scores: Scores) -> Iterator[str]:
    if len(ours := _published_cells(scores)):
        match, hamming = ((ours.grid(m, "rows") - _published(m)).stack() for m in _GROWING_METRICS)
        yield (
            f"With J48, our scores differ from the published ones by {match.mean():+.3f} in Match "
            f"and {hamming.mean():+.3f} in Hamming, on average over "
            f"{counted(match.count(), 'cell')}."
        )


def _leaders(scores: Scores) -> Iterator[str]:
    for learner in _BEST_K:
        if len(found := _growing(lr2mc_paper.papers_own(scores, learner))):
            wins = found.grid("match").idxmax(axis=1).value_counts()
            yield (
                f"With {in_prose(learner)} and 7 labels, {wins.idxmax()} has the highest Match of "
                f"the paper's methods at {wins.max()} of {counted(wins.sum(), 'training size')}."
            )


def _published_tables(scores: Scores) -> Iterator[ReportTable]:
    ours = _published_cells(scores)
    note = (
        f"{lr2mc_paper.VOTING_NOTE} The standard error is of our mean; all cells share each "
        "repetition's utility matrix, so they err together. The paper's figures for RandomForest "
        "and for scenario two are not available."
    )
    for metric in _GROWING_METRICS if len(ours) else ():
        means = ours.grid(metric, "rows")
        errors = ours.grid(f"{metric}_sd", "rows") / ours.grid("repetitions", "rows") ** 0.5
        parts = {"published": _published(metric).reindex_like(means), "ours": means}
        both = pd.concat(parts | {"standard error": errors}, names=["from", "rows"]).swaplevel()
        frame = both.sort_index(level=0, sort_remaining=False).dropna(how="all").map(number)
        title = f"Table 4: {metric.capitalize()} in scenario one, with J48"
        yield ReportTable(f"published-{metric}", title, frame.reset_index(), note)


def _curves(scores: Scores) -> Iterator[Plot]:
    for learner, _, found in lr2mc_paper.by_learner_and_reading(scores):
        draw, name = partial(figures.line_panels, y_label="score"), slug(learner)
        if len(growing := _growing(found)):
            panels = {m: growing.grid(m, "rows").sort_index() for m in _GROWING_METRICS}
            curves = partial(draw, panels=panels, x_label="training rows", log_x=True)
            yield Plot(
                f"rows-{name}", f"Scenario one: learning curves with {in_prose(learner)}", curves
            )
        if len(widening := _more_labels(found)):
            panels = {m: widening.grid(m, "labels").sort_index() for m in ("kendall", "spearman")}
            title = f"Scenario two: score against the number of labels, with {in_prose(learner)}"
            yield Plot(f"labels-{name}", title, partial(draw, panels=panels, x_label="labels"))


def _verdicts(scores: Scores) -> Iterator[Verdict]:
    for learner, k in _BEST_K.items():
        own = lr2mc_paper.papers_own(scores, learner)
        growing = _growing(own)
        scope = (
            f"{in_prose(learner)}, scenario one, {counted(len(growing.values('dataset')), 'size')}"
        )
        claim = f"For Match and Hamming, k = {k} is best with {in_prose(learner)}"
        yield verdicts.is_best(claim, scope, growing, _GROWING_METRICS, [f"lr2mc-{k}"])
        yield _order_is_kept(scope, growing)
        yield from lr2mc_paper.correlation_verdicts(
            f"{in_prose(learner)}, scenario two", _more_labels(own)
        )


def _order_is_kept(scope: str, scores: Scores) -> Verdict:
    """It fails if a method is surely ahead of another at one size, and surely behind at another."""
    claim = "The methods keep their order at every size, RPC and k = 2 aside"
    per_fold = {metric: scores.per_fold(metric) for metric in _GROWING_METRICS if len(scores)}
    pairs = {
        f"{a} and {b} in {metric}": list(scores.gaps(folds[a] - folds[b]).values())
        for metric, folds in per_fold.items()
        for a, b in combinations(folds, 2)
        if {a, b} != set(lr2mc_paper.PAIRWISE)
    }
    if not (pairs := {name: gaps for name, gaps in pairs.items() if len(gaps) > 1}):
        return Verdict(claim, scope)
    swapped = [
        n for n, gaps in pairs.items() if min(g.mean for g in gaps) < 0 < max(g.mean for g in gaps)
    ]
    if surely := [
        n for n in swapped if {gap.side(n_tests=len(pairs)) for gap in pairs[n]} >= {1, -1}
    ]:
        return Verdict(claim, scope, verdicts.FAILS, f"These change places: {'; '.join(surely)}.")
    if swapped:
        evidence = f"These change places, within sampling error: {'; '.join(swapped)}."
        return Verdict(claim, scope, verdicts.INCONCLUSIVE, evidence)
    return Verdict(claim, scope, verdicts.HOLDS, "No two methods change places.")
