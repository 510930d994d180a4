"""The part of the page on the kinds of people."""

import numpy as np
import pandas as pd

from wekalr.errors import counted
from wekalr.reports.blocks import ReportTable, Section, listed, quoted
from wekalr.reports.survey.findings.answers import LEAST_PEOPLE
from wekalr.reports.survey.findings.segments import Segment
from wekalr.reports.survey.findings.survey import Findings
from wekalr.reports.survey.sections import phrases
from wekalr.reports.survey.sections.figures import percent, standings_of

_TITLE = "Kinds of people"
_MOST_COMPANIONS_TOLD = 2
_NOTE = (
    "Each answer is counted in its likeliest segment. The segments were made from these answers, "
    "so they differ by design, and somewhat more here than they would among new people. People "
    "need not fall into sharp camps: a range of tastes is cut into segments too."
)


def kinds_of_people(findings: Findings) -> Section | None:
    found = findings.segments
    n_segments = len(found.model.shares)
    if n_segments < 2 or not found.shown:
        return None
    sizes = listed([percent(segment.share) for segment in found.shown])
    reason = "As asked" if found.was_asked_for else "Since that fits new people better"
    sentences = [f"{reason}, a model sorts the people into {n_segments} segments."]
    if n_hidden := n_segments - len(found.shown):
        sentences.append(
            f"Not shown, with under {LEAST_PEOPLE} people: {counted(n_hidden, 'segment')}."
        )
    sentences.append(f"{'The others' if n_hidden else 'They'} have {sizes} of the answers.")

    size = findings.overview.common_size
    items = findings.standings.best_first
    places = {"item": [findings.names[item] for item in items]}
    for segment in found.shown:
        figures = standings_of(segment.standings, size)
        places[f"segment {segment.number}"] = [
            "" if np.isnan(segment.standings.values[item]) else figures.text(item) for item in items
        ]
    portraits = {
        "segment": [str(segment.number) for segment in found.shown],
        "answers": [f"{segment.n_answers:,}" for segment in found.shown],
        "what sets it apart": [_apart(findings, segment) for segment in found.shown],
    }
    if found.has_columns:
        portraits["who is in it"] = [_who(segment) for segment in found.shown]
    title = f"Each item's {phrases.standing_name(findings)}, by segment"
    parts = [
        ReportTable("segments", "", pd.DataFrame(portraits)),
        ReportTable("segments", title, pd.DataFrame(places), _NOTE),
    ]
    return Section(_TITLE, list(parts), " ".join(sentences))


def _apart(findings: Findings, segment: Segment) -> str:
    """Return the items that it puts furthest above and below where everybody does."""
    everybody = findings.standings.means
    gaps = np.nan_to_num(segment.standings.values - everybody.values)
    own = standings_of(segment.standings, findings.overview.common_size)
    overall = standings_of(everybody, findings.overview.common_size)
    sentences = []
    for item, side, sign in ((int(gaps.argmax()), "higher", 1), (int(gaps.argmin()), "lower", -1)):
        if sign * gaps[item] > 0:
            sentences.append(
                f"{quoted(findings.names[item])} stands {side}, with a "
                f"{phrases.standing_name(findings)} of {own.text(item)} against "
                f"{overall.text(item)} overall."
            )
    return " ".join(sentences)


def _who(segment: Segment) -> str:
    sentences = [
        f"It has {percent(each.share_of_holders)} of the {counted(each.n_holders, 'answer')} whose "
        f"{quoted(each.column)} is {quoted(each.value)}, and {percent(each.share_of_others)} of "
        "those with another value."
        for each in segment.companions[:_MOST_COMPANIONS_TOLD]
    ]
    return " ".join(sentences) or "No column clearly goes with it."
