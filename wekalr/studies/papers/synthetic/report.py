"""The LR2MC study on synthetic data, beside Brinker and Hüllermeier's."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import combinations, product
from typing import Any

import pandas as pd

from wekalr.errors import counted
from wekalr.plots import figures
from wekalr.reports.blocks import (
    Plot,
    Report,
    ReportTable,
    Section,
    number,
    slug,
)
from wekalr.studies import papers
from wekalr.studies.definition.readings import AS_WRITTEN
from wekalr.studies.papers.lr2mc import report as lr2mc_paper
from wekalr.studies.papers.lr2mc.report import in_prose, scope_of
from wekalr.studies.report import general, verdicts
from wekalr.studies.report.published import Published
from wekalr.studies.report.scores import Scores
from wekalr.studies.report.verdicts import Verdict

_GROWING_METRICS = ("match", "hamming")
_BEST_K = {"j48": 4, "rf": 3}
_READING_NOTE = (
    "That the paper's learners saw only nine of the ten probabilities is an inference, not "
    "something it states. It fits well, but another loss of the same size could fit too. New "
    "methods should be compared on the data as written."
)


def report(every_level: Scores) -> Report:
    scores = every_level.where(drop_labels=every_level.levels[0])
    judged = list(_verdicts(scores))
    plots = list(_curves(scores))
    note = (
        "These datasets share their utility matrices, so tests over datasets overstate the "
        "evidence."
    )
    inference = _READING_NOTE if "nine-features" in scores.values("reading") else ""
    ranks = lr2mc_paper.normalised_ranks(_more_labels(scores))
    sections = [
        verdicts.conclusions(judged),
        Section("Published and ours", [*_published_tables(scores), *plots], inference),
        Section("Normalised ranks in scenario two", [*ranks], folded=True),
        *(replace(section, note=note) for section in lr2mc_paper.comparisons(scores)),
        *general.further_levels(every_level),
    ]
    findings = [*_distance(scores), *_leaders(scores), verdicts.tally(judged)]
    source = (
        f"{lr2mc_paper.SOURCE} Scenario one has 7 labels and more and more training rows; scenario "
        "two has 2,000 rows and 3 to 7 labels."
    )
    return Report(findings, next(iter(plots), None), [s for s in sections if s.items], source)


def published() -> list[Published]:
    table = papers.figures("lr2mc-synthetic-j48")
    table = table.assign(dataset="utility-7x" + table["rows"].astype(str), missing=0)
    caveat = (
        "The paper's learners seem to have seen nine of the ten features, so only that reading is "
        "comparable with it. On the data as written, compare with our runs of its methods."
    )
    return [Published(name, table.assign(score=table[name]), caveat) for name in _GROWING_METRICS]


def _growing(scores: Scores) -> Scores:
    return scores.where(scores.folds["dataset"].str.fullmatch(r"utility-7x\d+"))


def _more_labels(scores: Scores) -> Scores:
    return scores.where(scores.folds["dataset"].str.fullmatch(r"utility-\d+x2000"))


def _published(metric: str) -> pd.DataFrame:
    table = papers.figures("lr2mc-synthetic-j48").replace({"rpc": "rpc-hard"})
    return table.pivot(index="rows", columns="method", values=metric)[lr2mc_paper.METHODS[:7]]


def _published_cells(scores: Scores) -> Scores:
    return _growing(lr2mc_paper.papers_methods(scores, "j48")).where(
        rows=list(_published("match").index)
    )


def _distance(scores: Scores) -> Iterator[str]:
    for reading, ours in _published_cells(scores).by("reading"):
        gaps = [(ours.grid(m, "rows") - _published(m)).stack().dropna() for m in _GROWING_METRICS]
        yield (
            f"With {scope_of('j48', reading, scores)}, our scores differ from the published ones "
            f"by {gaps[0].mean():+.3f} in Match and {gaps[1].mean():+.3f} in Hamming, on average "
            f"over {counted(len(gaps[0]), 'cell')} each. The mean absolute difference is "
            f"{pd.concat(gaps).abs().mean():.3f}."
        )


def _leaders(scores: Scores) -> Iterator[str]:
    for learner, (reading, part) in product(_BEST_K, scores.by("reading")):
        if len(growing := _growing(lr2mc_paper.papers_methods(part, learner))):
            who, count = lr2mc_paper.most_often_best(grid := growing.grid("match"))
            yield (
                f"With {scope_of(learner, reading, scores)} and 7 labels, {who} the highest Match "
                f"of the paper's methods at {count} of {counted(len(grid), 'training size')}."
            )


def _published_tables(scores: Scores) -> Iterator[ReportTable]:
    ours = _published_cells(scores)
    note = (
        f"{lr2mc_paper.VOTING_NOTE} The standard error is of our mean; all cells share each "
        "repetition's utility matrix, so they err together. The paper's figures for RandomForest "
        "and for scenario two are not available."
    )
    for metric in _GROWING_METRICS if len(ours) else ():
        parts = {"published": _published(metric).loc[sorted(ours.values("rows"))]}
        for reading, part in ours.by("reading"):
            title = general.reading_title(reading, scores)
            parts[title or "ours"] = part.grid(metric, "rows")
            errors = part.grid(f"{metric}_sd", "rows") / part.grid("repetitions", "rows") ** 0.5
            parts[", ".join(filter(None, [title, "standard error"]))] = errors
        both = pd.concat(parts, names=["from", "rows"]).swaplevel()
        frame = both.sort_index(level=0, sort_remaining=False).dropna(how="all").map(number)
        title = f"Table 4: {metric.capitalize()} in scenario one, with J48"
        yield ReportTable(f"published-{metric}", title, frame.reset_index(), note)


def _curves(scores: Scores) -> Iterator[Plot]:
    for learner, reading, part in lr2mc_paper.by_learner_and_reading(scores):
        scope = scope_of(learner, reading, scores)
        name = slug(learner, "" if reading == AS_WRITTEN else reading)
        note = "A bar is the standard deviation over the repetitions."
        if len(growing := _growing(part)):
            draw = _against(growing, "rows", _GROWING_METRICS, x_label="training rows", log_x=True)
            yield Plot(f"rows-{name}", f"Scenario one: learning curves with {scope}", draw, note)
        if len(widening := _more_labels(part)):
            draw = _against(widening, "labels", ("kendall", "spearman"), x_label="labels")
            title = f"Scenario two: score against the number of labels, with {scope}"
            yield Plot(f"labels-{name}", title, draw, note)


def _against(scores: Scores, by: str, metrics: tuple[str, ...], **how: Any) -> Any:
    means, sds = (
        {metric: scores.grid(metric + ending, by).sort_index() for metric in metrics}
        for ending in ("", "_sd")
    )
    return partial(figures.line_panels, panels=means, spreads=sds, y_label="score", **how)


def _verdicts(scores: Scores) -> Iterator[Verdict]:
    for (learner, k), (reading, part) in product(_BEST_K.items(), scores.by("reading")):
        of_paper = lr2mc_paper.papers_methods(part, learner)
        whose = scope_of(learner, reading, scores)
        growing = _growing(of_paper)
        scope = f"{whose}, scenario one, {counted(len(growing.values('dataset')), 'size')}"
        claim = f"For Match and Hamming, k = {k} is best with {in_prose(learner)}"
        yield verdicts.is_best(claim, scope, growing, _GROWING_METRICS, [f"lr2mc-{k}"])
        yield _order_is_kept(scope, growing)
        yield from lr2mc_paper.correlation_verdicts(
            f"{whose}, scenario two", _more_labels(of_paper)
        )


def _order_is_kept(scope: str, scores: Scores) -> Verdict:
    """Judge the claim, which fails if a method is surely ahead of another at only some sizes.

    It must also be surely behind that one at another size.
    """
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
