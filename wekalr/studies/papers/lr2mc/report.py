"""The LR2MC study on real data, beside Brinker and Hüllermeier's."""

from collections.abc import Iterator
from functools import partial
from itertools import product

import pandas as pd

from wekalr.errors import counted
from wekalr.evaluation import statistics
from wekalr.metrics import USUAL_METRICS
from wekalr.plots import figures
from wekalr.reports.blocks import (
    Plot,
    Report,
    ReportTable,
    Section,
    listed,
    number,
)
from wekalr.studies import papers
from wekalr.studies.definition.readings import AS_WRITTEN
from wekalr.studies.report import general, verdicts
from wekalr.studies.report.comparison import SideBySide
from wekalr.studies.report.published import Published
from wekalr.studies.report.scores import Scores
from wekalr.studies.report.verdicts import Verdict

SOURCE = (
    'After Brinker and Hüllermeier, "A Reduction of Label Ranking to Multiclass Classification".'
)
LEARNERS = ("j48", "rf")
PAIRWISE = ("rpc-hard", "lr2mc-2")
METHODS = ["rpc-hard", *(f"lr2mc-{k}" for k in range(2, 100))]
VOTING_NOTE = "The published RPC is set against hard voting."
_READING_NOTE = (
    "The files are right as written, and new methods should be compared on them so. That the "
    "paper read them inverted, with rows of unit length, is an inference from how much nearer "
    "those scores come, not something it states. It has no free parameter, and it holds on the "
    "sets that were not used to find it."
)
_BESIDE = r"rpc-soft|sampled-\d+"
_SAMPLING_TOLERANCE = 0.01
_SCOPES = {"all": (0, 99), "m ≤ 4": (0, 4), "m > 4": (5, 99)}


def report(every_level: Scores) -> Report:
    scores = every_level.where(drop_labels=every_level.levels[0])
    judged = list(_verdicts(scores))
    plots = list(_k_plots(scores))
    note = "" if scores.values("reading") == [AS_WRITTEN] else _READING_NOTE
    sections = [
        verdicts.conclusions(judged),
        Section("Published and ours", [*_published_tables(scores), *plots], note),
        Section("Normalised ranks", [*normalised_ranks(scores)], folded=True),
        Section("Random subsets against all", [*_control_table(scores)], folded=True),
        *comparisons(scores),
        *general.further_levels(every_level),
    ]
    findings = [*_distance(scores), *_leaders(scores), verdicts.tally(judged)]
    return Report(findings, next(iter(plots), None), [s for s in sections if s.items], SOURCE)


def published() -> list[Published]:
    table = papers.figures("lr2mc-real-j48-kendall").rename(columns={"kendall": "score"})
    caveat = (
        "The paper seems to have read the data inverted, with rows of unit length, so only that "
        "reading is comparable with it. On the data as written, compare with our runs of its "
        "methods."
    )
    return [Published("kendall", table.assign(missing=0), caveat)]


def in_prose(learner: str) -> str:
    return {"j48": "J48", "rf": "RandomForest"}.get(learner, learner)


def papers_methods(scores: Scores, learner: str) -> Scores:
    return scores.where(learner=learner, filter="none", method=METHODS)


def by_learner_and_reading(scores: Scores) -> Iterator[tuple[str, str, Scores]]:
    """Yield each learner's scores by reading, with those of any method that has no learner."""
    for learner in [name for name in scores.values("learner") if name] or [""]:
        for reading, part in scores.where(learner=[learner, ""]).by("reading"):
            if learner in part.values("learner"):
                yield learner, reading, part


def scope_of(learner: str, reading: str, scores: Scores) -> str:
    return ", ".join(filter(None, [in_prose(learner), general.reading_title(reading, scores)]))


def comparisons(scores: Scores) -> Iterator[Section]:
    for learner, reading, part in by_learner_and_reading(scores):
        title = f"All scores: {scope_of(learner, reading, scores)}".removesuffix(": ")
        yield SideBySide(part, f"{learner} {reading}", _BESIDE).section(title, folded=True)


def _published() -> pd.DataFrame:
    table = papers.figures("lr2mc-real-j48-kendall").replace({"rpc": "rpc-hard"})
    return table.pivot(index="dataset", columns="method", values="kendall")[METHODS[:7]]


def _ours(scores: Scores) -> dict[str, pd.DataFrame]:
    """Return, by reading, the cells of the published table that have run."""
    paper = _published()
    ours = papers_methods(scores, "j48").where(dataset=list(paper.index))
    return {
        general.reading_title(reading, scores) or "ours": part.grid("kendall")
        for reading, part in ours.by("reading")
    }


def _distance(scores: Scores) -> Iterator[str]:
    gaps = {name: (grid - _published()).stack().dropna() for name, grid in _ours(scores).items()}
    parts = []
    for name, gap in gaps.items():
        reading = "" if name == "ours" else f" {name}"
        parts.append(f"{gap.abs().mean():.3f}{reading} ({len(gap)} cells)")
    if parts:
        yield (
            "With J48, the mean absolute difference from the published Kendall's tau is "
            f"{listed(parts)}."
        )


def _leaders(scores: Scores) -> Iterator[str]:
    reading = scores.values("reading")[0]
    for learner in LEARNERS:
        if len(part := papers_methods(scores, learner).where(reading=reading)):
            grid = part.grid("kendall")
            who, count = most_often_best(grid)
            yield (
                f"With {scope_of(learner, reading, scores)}, {who} the highest Kendall's tau of "
                f"the paper's methods most often: on {count} of {counted(len(grid), 'dataset')}."
            )


def most_often_best(grid: pd.DataFrame) -> tuple[str, int]:
    """Return words like "a has" or "a and b each have", and in how many rows they are best."""
    wins = pd.Series([name for _, row in grid.iterrows() for name in statistics.best(row)])
    leaders = statistics.best(counts := wins.value_counts(sort=False))
    return f"{listed(leaders)} {'has' if len(leaders) == 1 else 'each have'}", int(counts.max())


def _published_tables(scores: Scores) -> Iterator[ReportTable]:
    if not (ours := _ours(scores)):
        return
    paper = _published()
    ran = paper.index.intersection(pd.concat(ours.values()).index)
    both = pd.concat({"published": paper.loc[ran], **ours}, names=["from", "dataset"]).swaplevel()
    frame = both.sort_index(level=0, sort_remaining=False).dropna(axis=1, how="all").map(number)
    note = (
        f"{VOTING_NOTE} The paper's figures for RandomForest and other metrics are not available."
    )
    yield ReportTable("published", "Table 2: Kendall's tau with J48", frame.reset_index(), note)
    whole = {name: grid for name, grid in ours.items() if grid.count().sum() == paper.count().sum()}
    if whole:
        grids = {"published": paper, **whole}
        ranks = pd.DataFrame({name: statistics.ranks(grid).mean() for name, grid in grids.items()})
        frame = ranks.T.map(partial(number, digits=2)).reset_index(names="from")
        note = "The published row is recomputed from the paper's rounded scores."
        yield ReportTable("published-ranks", "Table 2: average ranks", frame, note)


def _within(scores: Scores, scope: str) -> Scores:
    return scores.where(scores.folds["labels"].between(*_SCOPES[scope]))


def normalised_ranks(scores: Scores) -> Iterator[ReportTable]:
    records = []
    for learner, reading, part in by_learner_and_reading(scores):
        of_paper = papers_methods(part, learner).summary
        complete = of_paper["dataset"][
            of_paper.groupby("dataset")["method"].transform("size") == of_paper["labels"]
        ]
        whole = part.where(~part.folds["method"].str.fullmatch(_BESIDE), dataset=list(complete))
        for scope, metric in product(_SCOPES, USUAL_METRICS):
            if len(scoped := _within(whole, scope)):
                grid = scoped.grid(metric)
                where = {
                    "scope": scope_of(learner, reading, scores),
                    "datasets": f"{scope} ({len(grid)})",
                    "metric": metric,
                }
                records.append(where | statistics.normalised_ranks(grid).map(number).to_dict())
    note = (
        "As in the paper, ranks are rescaled to sum to one per dataset, then averaged; lower is "
        "better. A large k runs on few datasets, so the verdicts do not rest on this table. Only "
        "datasets on which all the paper's methods have run count. Its own figures are not "
        "available."
    )
    if records:
        yield ReportTable("normalised-ranks", "Mean normalised rank", pd.DataFrame(records), note)


def _sampling_changes(scores: Scores) -> dict[str, pd.Series]:
    """Return, by k, a sample's Kendall's tau less that of all subsets."""
    folds = scores.where(filter="none").per_fold("kendall")
    return {
        f"k = {k}": folds[f"sampled-{k}"] - folds[f"lr2mc-{k}"]
        for k in range(2, 100)
        if f"sampled-{k}" in folds and f"lr2mc-{k}" in folds
    }


def _control_table(scores: Scores) -> Iterator[ReportTable]:
    frames = {
        scope_of(learner, reading, scores): pd.DataFrame(changes).groupby("dataset").mean()
        for learner, reading, part in by_learner_and_reading(scores)
        if (changes := _sampling_changes(part))
    }
    if frames:
        frame = (
            pd.concat(frames, names=["scope"]).dropna(how="all").map(partial(number, signed=True))
        )
        note = (
            "C(m, 2) subsets, drawn anew for each repetition, minus all subsets where those are "
            "more."
        )
        yield ReportTable("random-subsets", "Change in Kendall's tau", frame.reset_index(), note)


def _k_plots(scores: Scores) -> Iterator[Plot]:
    for learner in LEARNERS:
        with_k = papers_methods(scores, learner).where(method=METHODS[1:])
        means = {}
        sds = {}
        for reading, part in with_k.by("reading"):
            name = general.reading_title(reading, scores) or "ours"
            means[name] = part.grid("kendall")
            sds[name] = part.grid("kendall_sd")
        if learner == "j48":
            means["published"] = _published()[METHODS[1:7]]
        if datasets := with_k.values("dataset"):
            draw = partial(
                figures.line_panels,
                panels={name: _by_k(means, name) for name in datasets},
                spreads={name: _by_k(sds, name) for name in datasets},
                x_label="k",
                y_label="Kendall's tau",
            )
            title = f"Score against the subset size k, with {in_prose(learner)}"
            note = "A bar is the standard deviation over the folds."
            yield Plot(f"k-{learner}", title, draw, note)


def _by_k(grids: dict[str, pd.DataFrame], dataset: str) -> pd.DataFrame:
    rows = {name: grid.loc[dataset] for name, grid in grids.items() if dataset in grid.index}
    frame = pd.DataFrame(rows).dropna(how="all")
    return frame.rename(index=lambda method: int(method.removeprefix("lr2mc-"))).sort_index()


def correlation_verdicts(scope: str, scores: Scores) -> Iterator[Verdict]:
    metrics = ("kendall", "spearman")
    claim = "For Kendall and Spearman, pairwise methods are best up to 4 labels"
    yield verdicts.is_best(claim, scope, _within(scores, "m ≤ 4"), metrics, PAIRWISE)
    claim = "For Kendall and Spearman, k = 3 is best above 4 labels"
    yield verdicts.is_best(claim, scope, _within(scores, "m > 4"), metrics, ["lr2mc-3"])


def _verdicts(scores: Scores) -> Iterator[Verdict]:
    for learner, (reading, part) in product(LEARNERS, scores.by("reading")):
        scope = scope_of(learner, reading, scores)
        of_paper = papers_methods(part, learner)
        yield from correlation_verdicts(scope, of_paper)
        claim = "For Match and Hamming, k = 4 or 5 is best"
        yield verdicts.is_best(claim, scope, of_paper, ("match", "hamming"), ("lr2mc-4", "lr2mc-5"))
        claim = (
            "At most C(m, 2) random subsets do about as well as all (a mean loss in Kendall's tau "
            f"of up to {_SAMPLING_TOLERANCE})"
        )
        changes = list(_sampling_changes(part.where(learner=learner)).values())
        yield verdicts.loses_little(claim, scope, part, changes, _SAMPLING_TOLERANCE)
