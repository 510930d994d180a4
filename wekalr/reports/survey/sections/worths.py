"""The part of the page on the Plackett-Luce model's worths."""

from functools import partial

import numpy as np
import pandas as pd

from wekalr.inference.choices import MEETS_NO_OTHER, NEVER_LOSES, NEVER_WINS
from wekalr.plots import uncertainty
from wekalr.reports.blocks import Plot, ReportTable, Section, quoted
from wekalr.reports.survey.findings.survey import Findings, WorthFindings
from wekalr.reports.survey.sections import phrases
from wekalr.reports.survey.sections.figures import INTERVAL, as_percentages

_SET_ASIDE = {
    NEVER_LOSES: "No worth is high enough for {}: no item that has one is ever ahead.",
    NEVER_WINS: "No worth is low enough for {}: no item that has one is ever behind.",
    MEETS_NO_OTHER: "There is no worth for {}: no item that has one is ever ahead or behind.",
}
_NOTE = (
    "The Plackett-Luce model gives each item one number, which allows for the rivals that it met. "
    "These worths add up to 100%. They are estimates, and no shares of people: by the model, an "
    "item with twice another's worth is ahead of it two times in three."
)


def worths(findings: Findings) -> Section | None:
    found = findings.worths
    if found is None:
        return None
    values, low, high = found.table.to_numpy().T
    figures = as_percentages(values, low, high)
    items = np.argsort(-values.round(12), kind="stable")[: np.isfinite(values).sum()]
    names = [findings.names[item] for item in items]

    sentences = _on_items_set_aside(found)
    among = "Among the other items" if found.set_aside else "By a model of the answers"
    if found.some_differ:
        highest = f"{quoted(names[0])} has the highest worth, {figures.text(items[0])}"
        sentences.append(f"{among}, {highest}.")
        sentences += _on_another_leader(findings, found, items[0])
    else:
        sentences.append(f"{among}, no worth is clearly above another.")
    sentences += phrases.against_the_order(findings, found.reversed_pairs, "worth")

    series = {"": figures.for_drawing(findings.names)}
    draw = partial(uncertainty.intervals, series=series, labels=names, x_label="worth, in %")
    columns = {
        "item": names,
        "worth": map(figures.text, items),
        INTERVAL: map(figures.interval, items),
    }
    note = " ".join([_NOTE, *phrases.limit_of_figure(findings)])
    parts: list[ReportTable | Plot] = [
        Plot("worths", "", draw, note, shrinks=True),
        ReportTable("worths", "", pd.DataFrame(columns)),
    ]
    return Section("Worths", parts, " ".join(sentences))


def _on_items_set_aside(found: WorthFindings) -> list[str]:
    sentences = []
    for cause, sentence in _SET_ASIDE.items():
        if names := [name for name, each in found.set_aside.items() if each == cause]:
            sentences.append(sentence.format(phrases.some_of(names, "item")))
    return sentences


def _on_another_leader(findings: Findings, found: WorthFindings, highest: int) -> list[str]:
    """Return a sentence for the reader who expects the leader of the overall order here."""
    leader = findings.standings.best_first[0]
    name = findings.names[leader]
    if leader == highest or name in found.set_aside or not findings.standings.some_differ:
        return []
    return [
        f"{quoted(name)} leads by {phrases.standing_name(findings)}, but the model weighs low "
        "places and rivals otherwise."
    ]
