"""The feature-selection study, beside Sánchez-Maroño and Pérez-Sánchez's."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import pandas as pd

from wekalr.errors import counted
from wekalr.plots import figures
from wekalr.reports.blocks import Plot, Report, ReportTable, Section, with_sd
from wekalr.studies import papers
from wekalr.studies.definition.methods import FIRST_FOUR
from wekalr.studies.definition.readings import AS_WRITTEN
from wekalr.studies.report import general, verdicts
from wekalr.studies.report.comparison import SideBySide
from wekalr.studies.report.published import Published
from wekalr.studies.report.scores import Scores
from wekalr.studies.report.verdicts import Verdict

_SOURCE = (
    'After Sánchez-Maroño and Pérez-Sánchez, "Feature selection for label ranking", ESANN 2018.'
)
_FILTERS = ("cfs", "infogain", "relieff")
_METHODS = ["rpc-logistic", "rpc-j48", "rpc-svm", "lrt"]
_TOLERANCE = 0.005
_PLAIN_RULES = ("per-pair", "score-share", "pooled")
_STEPS = ("discard", f"discard {FIRST_FOUR}")
_INFERENCE = (
    'The paper states neither step. That its "70%" is the share discarded, so that each pair keeps '
    "its top 30% of those with a positive score, is well supported on the two sets with four "
    "labels. That only the pairs among the first four labels were filtered is merely plausible: it "
    "was found in a search of thousands of variants."
)
_BEST = {
    "cold": "rpc-svm",
    "diau": "rpc-svm",
    "heat": "rpc-svm",
    "german2005": "rpc-j48 infogain",
    "authorship": "rpc-svm relieff",
}


def report(every_level: Scores) -> Report:
    scores = every_level.where(drop_labels=every_level.levels[0])
    of_paper = _papers_methods(scores)
    counts = _counts(of_paper)
    rule, choice = _nearest_rule(counts)
    ran = [each for each in of_paper.values("rule") if each not in ("", FIRST_FOUR)]
    judged_rules = [rule, *(each for each in _STEPS if each in ran)]
    judged = [
        verdict
        for each in judged_rules
        for verdict in (
            *_count_verdicts(counts, each),
            *_score_verdicts(_under(of_paper, each), each),
        )
    ]
    others = [table for each in ran if each != rule for table in _table(of_paper, each)]
    tables = [replace(table, name="published") for table in _table(of_paper, rule)]
    sections = [
        verdicts.conclusions(judged),
        Section("Published and ours", [*tables, *_count_table(counts)], choice),
        Section(
            "Two steps that the paper may have taken",
            [*_gap_table(of_paper, counts, ran)],
            _INFERENCE,
        ),
        Section("The other readings of 70%", [*others], folded=True),
        *(
            SideBySide(part, f"all methods {reading}").section(
                f"All scores {general.reading_title(reading, scores)}".strip(), folded=True
            )
            for reading, part in _under(scores, rule).by("reading")
        ),
        *general.further_levels(every_level),
    ]
    findings = [
        *_distances(_under(of_paper, rule), counts, rule),
        *_with_steps(counts, ran),
        verdicts.tally(judged),
    ]
    return Report(findings, _count_plot(counts, rule), [s for s in sections if s.items], _SOURCE)


def published() -> list[Published]:
    table = papers.figures("selection-spearman")
    names = (table["method"] + " " + table["filter"]).str.removesuffix(" none")
    return [Published("spearman", table.assign(method=names, score=table["mean"], missing=0))]


def _papers_methods(scores: Scores) -> Scores:
    """Return the scores of the paper's methods on its datasets, under its names."""
    folds = scores.folds
    names = (folds["method"] + "-" + folds["learner"]).str.removesuffix("-")
    return replace(scores, folds=folds.assign(method=names, learner="")).where(
        reading=AS_WRITTEN, method=_METHODS, dataset=list(_BEST), filter=["none", *_FILTERS]
    )


def _is_under(table: pd.DataFrame, rule: str) -> "pd.Series[bool]":
    """Return which rows follow a rule.

    CFS has none for 70%, but may filter only the first labels.
    """
    cfs_rule = FIRST_FOUR if rule.endswith(FIRST_FOUR) else ""
    is_cfs = table["filter"] == "cfs"
    return is_cfs & (table["rule"] == cfs_rule) | ~is_cfs & table["rule"].isin(["", rule])


def _under(scores: Scores, rule: str) -> Scores:
    part = scores.where(_is_under(scores.folds, rule))
    return replace(part, folds=part.folds.assign(rule=""))


def _counts(scores: Scores) -> pd.DataFrame:
    """Return a row per dataset, filter and rule, from the folds of the first repetition."""
    keys = ["dataset", "filter", "rule"]
    folds = scores.where(repetition=0).folds
    folds = folds[folds["selected"].notna()].drop_duplicates([*keys, "fold"])
    ours = pd.DataFrame(
        [
            (*key, len(set().union(*kept)), kept.map(len).mean())
            for key, kept in folds.groupby(keys, sort=False)["selected"]
        ],
        columns=[*keys, "union", "mean"],
    )
    paper = papers.figures("selection-counts").melt(
        ["dataset", "features"], var_name="filter", value_name="published"
    )
    return paper.merge(ours.astype(dict.fromkeys(keys, str)), on=keys[:2])


def _nearest_rule(counts: pd.DataFrame) -> tuple[str, str]:
    ruled = counts[counts["rule"].isin(_PLAIN_RULES)]
    gaps = (ruled["union"] - ruled["published"]).abs().groupby(ruled["rule"], sort=False).mean()
    if len(gaps) < 2:
        return next(iter(gaps.index), _PLAIN_RULES[0]), ""
    rule = gaps.idxmin()
    differences = ", ".join(f"{name} {gap:.1f}" for name, gap in gaps.items())
    return rule, (
        f'The paper\'s "70% of features" is ambiguous. Of {len(gaps)} readings in which 70% are '
        f"kept, the main table uses {rule}, because its counts are nearest the published ones "
        f"(mean absolute difference: {differences})."
    )


def _count_table(counts: pd.DataFrame) -> Iterator[ReportTable]:
    if counts.empty:
        return
    pairs = zip(counts["union"], counts["mean"], strict=True)
    shown = counts.assign(
        kept=[f"{union} ({mean:.1f})" for union, mean in pairs],
        rule=counts["rule"].replace("", "ours"),
    )
    frame = shown.pivot(
        index=["filter", "dataset", "features", "published"], columns="rule", values="kept"
    )
    note = (
        "The union over pairs and folds, as the paper describes its counts, and in brackets the "
        "mean count per fold. CFS has no rule for 70%."
    )
    yield ReportTable("published-counts", "Table 1: features kept", frame.reset_index(), note)


def _count_gaps(counts: pd.DataFrame, rule: str) -> "pd.Series[float]":
    rows = counts[_is_under(counts, rule)]
    return (rows["union"] - rows["published"]).abs()


def _gap_table(scores: Scores, counts: pd.DataFrame, rules: list[str]) -> Iterator[ReportTable]:
    records = []
    for rule in rules if set(rules) - set(_PLAIN_RULES) else ():
        both = _beside_published(_under(scores, rule))
        gaps = _count_gaps(counts, rule)
        rho = (both["spearman"] - both["mean"]).abs().mean()
        records.append((rule, f"{gaps.mean():.1f}", len(gaps), f"{rho:.4f}", len(both)))
    if records:
        frame = pd.DataFrame(records, columns=["rule", "features kept", "counts", "rho", "scores"])
        yield ReportTable("published-gaps", "Mean absolute difference from Tables 1 and 2", frame)


def _with_steps(counts: pd.DataFrame, rules: list[str]) -> Iterator[str]:
    if _STEPS[-1] in rules:
        gaps = _count_gaps(counts, _STEPS[-1])
        yield (
            f"With two steps that we infer, the features kept are {gaps.mean():.1f} from the "
            f"published number on average, over {counted(len(gaps), 'count')}."
        )


def _count_plot(counts: pd.DataFrame, rule: str) -> Plot | None:
    names = {"published": "published", "union": "our union over folds", "mean": "our mean per fold"}
    shown = counts[_is_under(counts, rule)].set_index("dataset")
    panels = {
        name: (100 * rows[list(names)].div(rows["features"], axis=0)).rename(columns=names)
        for name, rows in shown.groupby("filter")
    }
    draw = partial(figures.bar_panels, panels=panels, y_label="% of features kept")
    note = f"InfoGain and ReliefF use the rule {rule}."
    return Plot("features-kept", "Features kept", draw, note) if panels else None


def _beside_published(scores: Scores) -> pd.DataFrame:
    keys = ["dataset", "method", "filter"]
    ours = scores.summary[[*keys, "spearman", "spearman_sd"]].astype(dict.fromkeys(keys, str))
    return papers.figures("selection-spearman").merge(ours, on=keys)


def _table(scores: Scores, rule: str) -> Iterator[ReportTable]:
    if (both := _beside_published(_under(scores, rule))).empty:
        return
    both["published"] = list(map(with_sd, both["mean"], both["sd"]))
    both["ours"] = list(map(with_sd, both["spearman"], both["spearman_sd"]))
    rows = pd.MultiIndex.from_frame(both[["dataset", "filter"]].drop_duplicates())
    frame = both.pivot(index=["dataset", "filter"], columns="method", values=["published", "ours"])
    columns = [(who, m) for m in _METHODS for who in ("ours", "published") if (who, m) in frame]
    frame = frame.loc[rows, columns]
    frame.columns = [method if who == "ours" else f"{method}, published" for who, method in columns]
    title = f"Table 2: Spearman's rho, mean ± sd, with the rule {rule}"
    yield ReportTable(f"spearman-{rule}", title, frame.reset_index())


def _distances(scores: Scores, counts: pd.DataFrame, rule: str) -> Iterator[str]:
    if len(both := _beside_published(scores)):
        yield (
            "The mean absolute difference from the published Spearman's rho is "
            f"{(both['spearman'] - both['mean']).abs().mean():.3f}, over "
            f"{counted(len(both), 'cell')}."
        )
    shown = counts[_is_under(counts, rule)]
    for is_cfs, rows in shown.groupby(shown["filter"].map(lambda name: name == "cfs"), sort=False):
        union, mean = ((rows[name] - rows["published"]).abs().mean() for name in ("union", "mean"))
        yield (
            f"With {'CFS' if is_cfs else 'the other filters'}, the number of features kept is "
            f"{union:.1f} from the published count on average as a union over folds, and "
            f"{mean:.1f} as a mean per fold."
        )


def _count_verdicts(counts: pd.DataFrame, rule: str) -> Iterator[Verdict]:
    claim = "Selection drops over 25% of the features on four of the five sets"
    for name in _FILTERS:
        rows = counts[(counts["filter"] == name) & _is_under(counts, rule)]
        if len(rows) < len(_BEST):
            yield Verdict(claim, f"{name}, {rule}")
            continue
        union, mean = (int((rows[c] < 0.75 * rows["features"]).sum()) for c in ("union", "mean"))
        evidence = (
            f"It does on {union} by the union over folds, and on {mean} by the mean per fold."
        )
        outcome = verdicts.HOLDS if union >= 4 else verdicts.FAILS
        yield Verdict(claim, f"{name}, {rule}", outcome, evidence)


def _score_verdicts(scores: Scores, rule: str) -> Iterator[Verdict]:
    folds = scores.per_fold("spearman")
    claim = f"Performance holds or slightly improves (a mean loss in rho of up to {_TOLERANCE})"
    for name in _FILTERS:
        changes = [
            folds[f"{m} {name}"] - folds[m] for m in _METHODS if {m, f"{m} {name}"} <= {*folds}
        ]
        scope = f"{name}, {rule}"
        yield verdicts.loses_little(claim, scope, scores, changes, _TOLERANCE)
    for dataset, expected in _BEST.items():
        method = expected if " " in expected else f"{expected} with no selection"
        claim = f"{method} is best on {dataset}"
        part = scores.where(dataset=dataset)
        yield verdicts.is_best(claim, f"{dataset}, {rule}", part, ["spearman"], [expected])
