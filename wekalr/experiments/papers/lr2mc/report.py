"""The LR2MC study on real data, beside Brinker and Hüllermeier's."""

from collections.abc import Iterator
from functools import partial
from itertools import product

import pandas as pd

from wekalr.evaluation import statistics
from wekalr.experiments.definition.study import READINGS
from wekalr.experiments.report import blocks
from wekalr.experiments.report.blocks import Plot, ReportTable, Section, Verdict, number, score_grid
from wekalr.experiments.report.comparison import by_learner_and_reading, comparison_section
from wekalr.metrics import USUAL_METRICS
from wekalr.plots import figures

LEARNERS = ("j48", "rf")
PAIRWISE = {"rpc-hard", "lr2mc-2"}
BESIDE = r"rpc-soft|sampled-\d+"
VOTING_NOTE = "The published RPC is compared with hard voting; soft voting is shown beside it."
_SAMPLING_TOLERANCE = 0.01
_SCOPES = {"all": (0, 99), "m ≤ 4": (0, 4), "m > 4": (5, 99)}


def papers_methods(n_labels: int) -> list[str]:
    return ["rpc-hard", *(f"lr2mc-{k}" for k in range(2, n_labels + 1))]


def whole_datasets(
    summary: pd.DataFrame, learner: str, reading: str = "as-written"
) -> pd.DataFrame:
    """The rows of the paper's methods, on the datasets where all of them have run."""
    rows = summary[(summary["learner"] == learner) & (summary["reading"] == reading)]
    rows = rows[(rows["filter"] == "none") & rows["method"].isin(papers_methods(99))]
    return rows[rows.groupby("dataset")["method"].transform("size") == rows["labels"]]


def beside_published(table: pd.DataFrame) -> pd.DataFrame:
    """A published table in our method names, with a row for soft voting after each RPC."""
    names = table["method"].map(lambda name: ["rpc-hard", "rpc-soft"] if name == "rpc" else [name])
    return table.assign(method=names).explode("method", ignore_index=True)


def sections(summary: pd.DataFrame, results: pd.DataFrame) -> list[Section]:
    note = (
        "Each dataset runs as written and inverted, that is, with its ranks read as orderings in "
        "training and scoring alike. The files are right as written. That the paper read them "
        "inverted is an inference from how much nearer those scores come, not something it states."
    )
    found = [
        blocks.conclusions(list(_verdicts(summary))),
        Section("Published and ours", [*_published_tables(summary), *_k_plots(summary)], note),
        Section("Normalised ranks", [normalised_ranks(summary)]),
        Section("Random subsets against all", [_control_table(summary)]),
    ]
    for learner, reading, rows in by_learner_and_reading(summary):
        found.append(
            comparison_section(f"{learner}, {reading}", rows, USUAL_METRICS, BESIDE, folded=True)
        )
    return found


def _published_tables(summary: pd.DataFrame) -> list[ReportTable]:
    paper = blocks.published("lr2mc-real-j48-kendall")
    table = beside_published(paper).set_index(["dataset", "method"])["kendall"]
    ours = summary[(summary["learner"] == "j48") & (summary["filter"] == "none")]
    frame, gaps = pd.DataFrame({"published": table.map(number)}), []
    grid = table.unstack().reindex(columns=papers_methods(7))
    ranks = pd.DataFrame({"published": statistics.ranks(grid).mean()})
    for reading in READINGS:
        scores = (
            ours[ours["reading"] == reading]
            .set_index(["dataset", "method"])["kendall"]
            .reindex(table.index)
        )
        frame[reading] = scores.map(number)
        frame[f"{reading} - published"] = (scores - table).map(partial(number, signed=True))
        gap = (scores - table).drop("rpc-soft", level="method").dropna().abs()
        gaps += [f"{reading} {gap.mean():.3f} over {len(gap)} cells"] if len(gap) else []
        whole = whole_datasets(summary, "j48", reading)
        has_all = set(grid.index) == set(whole["dataset"])
        ranks[reading] = statistics.ranks(score_grid(whole, "kendall")).mean() if has_all else None
        ranks[f"{reading} - published"] = ranks[reading].astype(float) - ranks["published"]
    note = (
        f"{VOTING_NOTE} Mean absolute difference: "
        f"{'; '.join(gaps) or blocks.NOT_RUN}. The published "
        f"figures for RandomForest and the other metrics are {blocks.NOT_AVAILABLE}."
    )
    ranks_text = ranks.map(partial(number, digits=2)).reset_index(names="method")
    return [
        ReportTable("published", "Table 2: Kendall's tau with J48", frame.reset_index(), note),
        ReportTable(
            "published-ranks", "Table 2: average ranks", ranks_text, "Ours need all 12 datasets."
        ),
    ]


def _within(rows: pd.DataFrame, scope: str) -> pd.DataFrame:
    return rows[rows["labels"].between(*_SCOPES[scope])]


def normalised_ranks(summary: pd.DataFrame) -> ReportTable:
    records = []
    for learner, reading, rows in by_learner_and_reading(summary):
        whole = rows[rows["dataset"].isin(whole_datasets(rows, learner, reading)["dataset"])]
        whole = whole[~whole["method"].str.fullmatch(BESIDE)]
        for metric, scope in product(USUAL_METRICS, _SCOPES):
            if len(scoped := _within(whole, scope)):
                found = statistics.normalised_ranks(score_grid(scoped, metric)).map(number)
                sets = f"{scope} ({scoped['dataset'].nunique()})"
                where = {"learner": learner, "reading": reading, "metric": metric, "datasets": sets}
                records.append(where | {"published": blocks.NOT_AVAILABLE} | found.to_dict())
    note = (
        "Ranks are rescaled to sum to one per dataset, then averaged; lower is better. Only "
        "datasets on which all the paper's methods have run count."
    )
    return ReportTable(
        "normalised-ranks", "Mean normalised rank", pd.DataFrame(records or {"datasets": []}), note
    )


def _control(summary: pd.DataFrame) -> pd.DataFrame:
    keys = ["learner", "reading", "dataset", "k"]
    split = summary["method"].str.extract(r"^(lr2mc|sampled)-(\d+)$")
    rows = summary.assign(family=split[0], k=split[1])[summary["filter"] == "none"]
    full, sampled = (
        rows[rows["family"] == f].set_index(keys)["kendall"] for f in ("lr2mc", "sampled")
    )
    both = pd.concat({"all": full, "sampled": sampled}, axis=1, join="inner")
    return both.assign(difference=both["sampled"] - both["all"])


def _control_table(summary: pd.DataFrame) -> ReportTable:
    note = (
        "Where C(m, k) is above C(m, 2): all subsets, and C(m, 2) drawn anew for each repetition."
    )
    return ReportTable(
        "random-subsets", "Kendall's tau", _control(summary).map(number).reset_index(), note
    )


def _k_plots(summary: pd.DataFrame) -> Iterator[Plot]:
    paper = blocks.published("lr2mc-real-j48-kendall").assign(reading="published", learner="j48")
    for learner in LEARNERS:
        rows = pd.concat([summary[summary["filter"] == "none"], paper])
        rows = rows[(rows["learner"] == learner) & rows["method"].isin(papers_methods(99)[1:])]
        rows = rows.assign(k=rows["method"].str.removeprefix("lr2mc-").astype(int))
        panels = {
            name: found.pivot(index="k", columns="reading", values="kendall")
            for name, found in rows.groupby("dataset", sort=False)
            if (found["reading"] != "published").any()
        }
        if panels:
            draw = partial(figures.line_panels, panels=panels, x_label="k", y_label="Kendall's tau")
            yield Plot(f"Score against k, with {learner}", draw)


def best_by_rank(
    claim: str, scope: str, rows: pd.DataFrame, metrics: tuple[str, ...], expected: set[str]
) -> Verdict:
    if not expected & set(rows["method"]):
        return Verdict(claim, scope, None)
    winners = {
        m: statistics.best(-statistics.normalised_ranks(score_grid(rows, m))) for m in metrics
    }
    evidence = "; ".join(f"{metric}: {' = '.join(names)}" for metric, names in winners.items())
    holds = all(expected & set(names) for names in winners.values())
    return Verdict(
        claim, scope, holds, f"best normalised rank on {rows['dataset'].nunique()} sets, {evidence}"
    )


def correlation_verdicts(scope: str, rows: pd.DataFrame) -> Iterator[Verdict]:
    metrics = ("kendall", "spearman")
    claim = "For Kendall and Spearman, pairwise methods are best up to 4 labels"
    yield best_by_rank(claim, scope, _within(rows, "m ≤ 4"), metrics, PAIRWISE)
    claim = "For Kendall and Spearman, k = 3 is best above 4 labels"
    yield best_by_rank(claim, scope, _within(rows, "m > 4"), metrics, {"lr2mc-3"})


def _verdicts(summary: pd.DataFrame) -> Iterator[Verdict]:
    control = _control(summary).reset_index()
    for learner, reading in product(LEARNERS, READINGS):
        scope, rows = f"{learner}, {reading}", whole_datasets(summary, learner, reading)
        yield from correlation_verdicts(scope, rows)
        claim = "For Match and Hamming, k = 4 or 5 is best"
        yield best_by_rank(claim, scope, rows, ("match", "hamming"), {"lr2mc-4", "lr2mc-5"})
        claim = (
            "At most C(m, 2) random subsets do about as well as all (mean loss up to "
            f"{_SAMPLING_TOLERANCE})"
        )
        change = control[(control["learner"] == learner) & (control["reading"] == reading)][
            "difference"
        ]
        if change.empty:
            yield Verdict(claim, scope, None)
            continue
        evidence = (
            f"Kendall's tau changes by {change.mean():+.3f} over {len(change)} cases, at worst "
            f"{change.min():+.3f}"
        )
        yield Verdict(claim, scope, bool(change.mean() >= -_SAMPLING_TOLERANCE), evidence)
