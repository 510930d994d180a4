"""The part of the page on who differs, and how."""

from functools import partial

import numpy as np
import pandas as pd

from wekalr.errors import counted
from wekalr.plots import uncertainty
from wekalr.reports.blocks import Plot, ReportTable, Section, p_value, quoted
from wekalr.reports.survey.findings.answers import LEAST_PEOPLE
from wekalr.reports.survey.findings.groups import Comparison, Move
from wekalr.reports.survey.findings.survey import Findings
from wekalr.reports.survey.sections import phrases
from wekalr.reports.survey.sections.figures import INTERVAL, Figures, standings_of

_TITLE = "Who differs"
_MOST_COLUMNS_SHOWN = 3
_MOST_MOVES_TOLD = 2
_MOST_GROUPS_DRAWN = 8


def who_differs(findings: Findings) -> Section | None:
    groups = findings.groups
    if not groups.comparisons:
        return None
    differing = [each for each in groups.comparisons if each.differs]
    shown = groups.comparisons if groups.was_asked_for else differing[:_MOST_COLUMNS_SHOWN]
    parts = [part for comparison in shown for part in _parts(findings, comparison)]

    if differing:
        columns = phrases.some_of((each.column for each in differing), "column")
        largest_p = max(each.p_value or 0.0 for each in differing)
        bound = p_value(largest_p)
        if len(differing) > 1:
            bound = f"each {bound.replace('=', '≤')}"
        sentences = [f"The rankings differ by {columns} ({bound}).", *_how(findings, differing[0])]
    else:
        sentences = [_no_difference(groups.comparisons)]
    if groups.untested:
        sentences.append(f"No test was possible for {phrases.some_of(groups.untested, 'column')}.")
    return Section(_TITLE, parts, " ".join(sentences))


def _no_difference(comparisons: list[Comparison]) -> str:
    columns = phrases.some_of((each.column for each in comparisons), "column", "or")
    if len(comparisons) > 1:
        return f"The data shows no clear difference by {columns}, taken one at a time."
    if comparisons[0].p_value is None:
        return f"The answers do not allow a test of whether the rankings differ by {columns}."
    return f"The data shows no clear difference by {columns} ({p_value(comparisons[0].p_value)})."


def _figures(findings: Findings, comparison: Comparison) -> list[Figures]:
    return [standings_of(means, findings.overview.common_size) for means in comparison.standings]


def _how(findings: Findings, comparison: Comparison) -> list[str]:
    """Return a sentence for each of the items that move most."""
    figures = _figures(findings, comparison)

    def among(move: Move, group: int) -> str:
        n_answers = comparison.standings[group].n_answers[move.item]
        name = quoted(comparison.grouping.names[group])
        return f"{figures[group].text(move.item)} for {name} ({counted(n_answers, 'answer')})"

    sentences: list[str] = []
    for move in comparison.moves[:_MOST_MOVES_TOLD]:
        item = quoted(findings.names[move.item])
        lead = "Next is" if sentences else f"By {quoted(comparison.column)}, the clearest move is"
        sentences.append(
            f"{lead} that of {item}: its {phrases.standing_name(findings)} is "
            f"{among(move, move.fonder)}, and {among(move, move.cooler)}."
        )
    return sentences


def _left_out(comparison: Comparison) -> list[str]:
    grouping = comparison.grouping
    sentences = []
    if grouping.n_without_value:
        sentences.append(f"Left out, with no value: {counted(grouping.n_without_value, 'answer')}.")
    if grouping.n_left_out:
        sentences.append(f"Left out, in small groups: {counted(grouping.n_left_out, 'answer')}.")
    if any(np.isnan(means.values).any() for means in comparison.standings):
        sentences.append(f"A group has no figure for an item that under {LEAST_PEOPLE} of it saw.")
    return sentences


def _parts(findings: Findings, comparison: Comparison) -> list[ReportTable | Plot]:
    figures = _figures(findings, comparison)
    groups = comparison.grouping.names
    name = phrases.standing_name(findings)
    # Where only some items fit into the figure, those that move must be among them.
    items = list(findings.standings.best_first)
    if len(items) > uncertainty.MOST_SHOWN:
        items = list(dict.fromkeys([move.item for move in comparison.moves] + items))

    rows = [
        (
            findings.names[item],
            group,
            f"{means.n_answers[item]:,}",
            own.text(item),
            own.interval(item),
        )
        for item in items
        for group, means, own in zip(groups, comparison.standings, figures, strict=True)
        if not np.isnan(means.values[item])
    ]
    frame = pd.DataFrame(rows, columns=["item", "group", "answers with it", name, INTERVAL])
    title = f"By {quoted(comparison.column)}"
    is_told_above = comparison is findings.groups.comparisons[0]
    notes = [] if is_told_above else _how(findings, comparison)
    notes += _left_out(comparison)
    if len(groups) > _MOST_GROUPS_DRAWN:
        return [ReportTable("groups", title, frame, " ".join(notes))]

    size = findings.overview.common_size
    draw = partial(
        uncertainty.intervals,
        series={g: own.for_drawing(findings.names) for g, own in zip(groups, figures, strict=True)},
        labels=[findings.names[item] for item in items],
        x_label=f"{name}, in %" if size is None else name,
        n_places=size,
    )
    note = " ".join(notes + phrases.limit_of_figure(findings))
    return [Plot("groups", title, draw, note, shrinks=True), ReportTable("groups", "", frame)]
