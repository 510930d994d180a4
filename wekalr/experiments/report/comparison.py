"""In every report: scores with ranks, wins and losses, and a critical-difference diagram."""

import re
from collections.abc import Iterator, Sequence
from functools import partial

import pandas as pd

from wekalr.evaluation import statistics
from wekalr.experiments.report.blocks import Plot, ReportTable, Section, number, score_grid
from wekalr.plots import figures


def by_learner_and_reading(summary: pd.DataFrame) -> Iterator[tuple[str, str, pd.DataFrame]]:
    """A method with no learner, like a user's own, stands beside each learner's."""
    for learner in [name for name in summary["learner"].unique() if name] or [""]:
        for reading, rows in summary[summary["learner"].isin([learner, ""])].groupby(
            "reading", sort=False
        ):
            if (rows["learner"] == learner).any():
                yield learner, reading, rows


def slug(*parts: str) -> str:
    return re.sub(r"[^a-z0-9]+", "-", "-".join(parts).lower()).strip("-")


def comparison_section(
    title: str,
    summary: pd.DataFrame,
    metrics: Sequence[str],
    unranked: str = "(?!)",
    folded: bool = False,
) -> Section:
    """The first metric leads. Methods whose name matches `unranked` are shown with no rank."""
    section = Section(title, folded=folded)
    for metric in (name for name in metrics if summary[name].notna().any()):
        grid = score_grid(summary, metric)
        ranks = statistics.ranks(grid.loc[:, [not re.fullmatch(unranked, name) for name in grid]])
        text = grid.map(lambda score: "" if pd.isna(score) else number(score))
        text[ranks.columns] += ranks.map(lambda rank: "" if pd.isna(rank) else f" ({rank:g})")
        text.loc["(mean rank)"] = ranks.mean().map("{:.2f}".format)
        frame = text.reset_index(names="dataset", allow_duplicates=True)
        section.items.append(
            ReportTable(slug("scores", title, metric), f"{metric}: mean (rank)", frame)
        )

    lead = next((name for name in metrics if summary[name].notna().any()), metrics[0])
    grid = score_grid(summary, lead)
    if grid.shape[1] > 1:
        frame = statistics.wins_ties_losses(grid).reset_index(names="method", allow_duplicates=True)
        note = (
            "The row's method against the column's, over datasets. Equal to three "
            "decimals is a tie."
        )
        section.items.append(
            ReportTable(slug("wins", title), f"{lead}: wins / ties / losses", frame, note)
        )
    if comparison := statistics.compare(grid):
        note = (
            f"Over the methods that ran on all {len(grid)} datasets. Friedman's p is "
            f"{comparison.friedman_p:.2g}. A bar joins methods that Wilcoxon's test, with Holm's "
            f"correction, cannot tell apart at {statistics.ALPHA}."
        )
        draw = partial(figures.critical_difference, comparison=comparison)
        section.items.append(Plot(f"{lead}: critical-difference diagram", draw, note))
    return section
