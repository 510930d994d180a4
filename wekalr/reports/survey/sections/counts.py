"""The parts of the page that only count: places, first choices and pairs."""

from functools import partial

import numpy as np
import pandas as pd

from wekalr.errors import counted
from wekalr.plots import grids, uncertainty
from wekalr.plots.uncertainty import MOST_SHOWN
from wekalr.reports.blocks import Plot, ReportTable, Section, listed, quoted
from wekalr.reports.survey.findings.answers import LEAST_PEOPLE
from wekalr.reports.survey.findings.items import Order, n_end_places
from wekalr.reports.survey.findings.survey import Findings, Overview
from wekalr.reports.survey.sections import phrases
from wekalr.reports.survey.sections.figures import (
    INTERVAL,
    Figures,
    percent,
    shares_of,
    standings_of,
)

_COLUMN_KINDS = {
    "numeric": "with numbers",
    "nominal": "with categories",
    "date": "with dates",
    "text": "of free text",
}
_MOST_DIVIDES_TOLD = 2  # in sentences; the table has all


def what_was_read(overview: Overview) -> Section:
    opening = f"The data has {counted(overview.n_answers, 'answer')} on {overview.n_items:,} items"
    if overview.n_units is not None:
        opening += f", from {overview.n_units:,} people or groups"
    opening += "."
    if overview.is_weighted:
        opening += " All shares and means are weighted."

    sizes = overview.common_size or f"{overview.least_size} to {overview.greatest_size}"
    facts = {"items in an answer": str(sizes)}
    if overview.n_with_ties:
        facts["answers with ties or unplaced items"] = f"{overview.n_with_ties:,}"
    if overview.n_unanswered:
        facts["left out, as blank, all tied or of no weight"] = f"{overview.n_unanswered:,}"
    if overview.column_kinds:
        kinds = [f"{n:,} {_COLUMN_KINDS[kind]}" for kind, n in overview.column_kinds.items()]
        facts["other columns"] = listed(kinds)
    if overview.free_text:
        facts["free text, which is not used"] = listed(list(map(quoted, overview.free_text)))
    if overview.rare_items:
        rare = [f"{name} ({counted(n, 'answer')})" for name, n in overview.rare_items.items()]
        facts[f"items with no figures, as under {LEAST_PEOPLE} people saw them"] = listed(rare)
    frame = pd.DataFrame(facts.items(), columns=["what", "found"])
    return Section("What was read", [ReportTable("read", "", frame)], opening)


def _table_of(findings: Findings, order: Order, figures: Figures, name: str) -> pd.DataFrame:
    items = order.best_first
    return pd.DataFrame(
        {
            "item": [findings.names[item] for item in items],
            "answers with it": [f"{n:,}" for n in order.means.n_answers[items]],
            name: map(figures.text, items),
            INTERVAL: map(figures.interval, items),
        }
    )


def _lead(findings: Findings, order: Order, figures: Figures) -> str:
    """Return a sentence on how far the first item is ahead."""
    second = order.best_first[1]
    runner_up = f"Next is {quoted(findings.names[second])}, at {figures.text(second)}"
    if not order.close_rivals:
        return f"{runner_up}, and the lead is clear."
    rivals = phrases.some_of((findings.names[item] for item in order.close_rivals), "item")
    return f"{runner_up}. The lead over {rivals} could be chance."


def places(findings: Findings) -> Section:
    order = findings.standings
    size = findings.overview.common_size
    figures = standings_of(order.means, size)
    name = phrases.standing_name(findings)
    first = order.best_first[0]
    leader = quoted(findings.names[first])
    base = phrases.answers_with(findings, order.means.n_answers[first], "it")
    if not order.some_differ:
        sentences = [f"No item has a clearly better {name} than another."]
    elif size is None:
        beaten = f"on average {figures.text(first)} of the other items in {base}"
        sentences = [
            f"{leader} stands highest, and beats {beaten}.",
            _lead(findings, order, figures),
        ]
    else:
        place = f"{figures.text(first)} of {size}, over {base}"
        sentences = [f"{leader} has the best mean place: {place}.", _lead(findings, order, figures)]
    sentences += phrases.against_the_order(findings, findings.reversed_pairs, name)

    notes = ["Each line is the range in which the value for all such people most likely lies."]
    if findings.overview.n_with_ties:
        notes.append("Items that are tied, or left unplaced at the end, share their places.")
    if order.means.n_answers.min() < findings.overview.n_answers:
        notes.append("An item that met weaker rivals does better here.")
    notes += phrases.limit_of_figure(findings)
    draw = partial(
        uncertainty.intervals,
        series={"": figures.for_drawing(findings.names)},
        labels=[findings.names[item] for item in order.best_first],
        x_label=f"{name}, in %" if size is None else name,
        n_places=size,
    )
    parts: list[ReportTable | Plot] = [
        Plot("places", "", draw, " ".join(notes), shrinks=True),
        ReportTable("places", "", _table_of(findings, order, figures, name)),
        *_place_grid(findings),
    ]
    return Section("The overall order", parts, " ".join(sentences))


def _place_grid(findings: Findings) -> list[Plot]:
    if findings.place_shares is None:
        return []
    items = findings.standings.best_first[:MOST_SHOWN]
    names = [findings.names[item] for item in items]
    draw = partial(grids.draw_places, shares=findings.place_shares[items], names=names)
    note = "Each cell is a share, in %, of the answers that have the item."
    return [Plot("place-shares", "How often each item takes each place", draw, note, shrinks=True)]


def first_choices(findings: Findings) -> Section | None:
    if findings.overview.greatest_size == 2:  # the mean places have said it all
        return None
    order = findings.firsts
    figures = shares_of(order.means)
    first = order.best_first[0]
    if order.some_differ:
        base = phrases.answers_with(findings, order.means.n_answers[first], "it")
        opening = (
            f"{quoted(findings.names[first])} has the largest share of first places: "
            f"{figures.text(first)} of {base}."
        )
        if order.means.values[order.best_first[1]] > 0:
            opening += f" {_lead(findings, order, figures)}"
    else:
        opening = "No item comes first clearly more often than another."

    frame = _table_of(findings, order, figures, "first")
    if findings.lasts is not None:
        lasts = findings.lasts[order.best_first]
        balances = np.round(100 * (order.means.values[order.best_first] - lasts))
        frame["last"] = list(map(percent, lasts))
        frame["best minus worst, in points"] = [f"{x:+.0f}" if x else "0" for x in balances]
    note = "Each share is of the answers that have the item."
    if findings.overview.n_with_ties:
        note += " Items that tie for a place share it."
    return Section("First choices", [ReportTable("first", "", frame, note)], opening)


def who_beats_whom(findings: Findings) -> Section | None:
    pairs = findings.pairs
    if not pairs.n_shown:
        return None
    n_clear = int(pairs.clearly_beats.sum())
    if n_clear:
        widest = phrases.head_to_head(findings, *pairs.widest_of(pairs.clearly_beats))
        opening = (
            f"There is a clear winner in {n_clear:,} of {counted(pairs.n_shown, 'pair')} of items. "
            f"The widest gap is this: {widest}."
        )
    else:
        opening = "No item clearly beats another: each majority could be chance."

    notes = [
        "Each cell is the share, in %, of the answers with both items that put the item of the "
        "row ahead of the item of the column."
    ]
    if findings.overview.n_with_ties:
        notes.append("Where some put neither ahead, a pair's two cells add up to under 100.")
    if np.isnan(pairs.ahead).sum() > len(pairs.ahead):
        notes.append(f"A pair that under {LEAST_PEOPLE} people saw has a dash, and is not counted.")
    notes += phrases.limit_of_figure(findings)
    items = findings.standings.best_first[:MOST_SHOWN]
    names = [findings.names[item] for item in items]
    draw = partial(grids.draw_pairs, shares=pairs.ahead[np.ix_(items, items)], names=names)
    plot = Plot("pairs", "", draw, " ".join(notes), shrinks=True)
    return Section("Who beats whom", [plot], opening)


def _ends_in_words(size: int | None) -> tuple[str, str]:
    if size is None:
        return "in the top third", "in the bottom third"
    n_places = int(n_end_places(size))
    if n_places == 1:
        return "first", "last"
    return f"among the first {n_places}", f"among the last {n_places}"


def dividing_items(findings: Findings) -> Section | None:
    if not findings.divides:
        return None
    top, bottom = _ends_in_words(findings.overview.common_size)
    n_answers = findings.standings.means.n_answers
    sentences = []
    rows = []
    for divide in findings.divides:
        name = findings.names[divide.item]
        near_top = percent(divide.near_top)
        near_bottom = percent(divide.near_bottom)
        base = phrases.answers_with(findings, n_answers[divide.item], "it")
        sentences.append(
            f"{quoted(name)} divides people: it is {top} in {near_top} of {base}, and {bottom} in "
            f"{near_bottom}."
        )
        rows.append((name, f"{n_answers[divide.item]:,}", near_top, near_bottom))
    note = (
        "Such an item is seldom put in the middle, so its mean place and its worth describe few "
        "people."
    )
    frame = pd.DataFrame(rows, columns=["item", "answers with it", top, bottom])
    table = ReportTable("divides", "", frame, note)
    return Section("What divides people", [table], " ".join(sentences[:_MOST_DIVIDES_TOLD]))
