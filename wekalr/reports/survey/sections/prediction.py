"""The parts of the page on how well new people are predicted, and from what."""

from functools import partial

import numpy as np
import pandas as pd

from wekalr.plots import explaining, uncertainty
from wekalr.reports.blocks import Plot, ReportTable, Section, quoted
from wekalr.reports.survey.findings.prediction import Reliance
from wekalr.reports.survey.findings.survey import Findings
from wekalr.reports.survey.sections import phrases
from wekalr.reports.survey.sections.figures import INTERVAL, as_percentages


def predicting(findings: Findings) -> Section | None:
    found = findings.prediction
    if found is None:
        return None
    means = np.array([found.by_model.mean, found.by_overall_order.mean])
    reaches = np.array([found.by_model.reach(), found.by_overall_order.reach()])
    figures = as_percentages(means, np.maximum(means - reaches, 0), np.minimum(means + reaches, 1))
    sentences = [
        f"From the other columns, a model gets right {figures.text(0)} of the pairs of items that "
        f"a new person orders. One order for everybody gets {figures.text(1)}."
    ]
    if found.reliance is not None:
        sentences.append("The gain is clear.")
    else:
        sentences.append("So this model shows no clear gain.")
        if any(comparison.differs for comparison in findings.groups.comparisons):
            sentences.append("Groups can differ and yet have much the same likeliest order.")

    gain = found.gain
    decimals = 1 if gain.reach() >= 0.001 else 2
    ends = [f"{100 * (gain.mean + side * gain.reach()):+.{decimals}f}" for side in (-1, 1)]
    rows = [
        ("from the other columns", figures.text(0), figures.interval(0)),
        ("by one order for everybody", figures.text(1), figures.interval(1)),
        ("the gain, in points", f"{100 * gain.mean:+.{decimals}f}", " to ".join(ends)),
    ]
    frame = pd.DataFrame(rows, columns=["predicted", "pairs right", INTERVAL])
    note = "Each person was predicted by a model that had not seen them. A coin gets 50% right."
    parts: list[ReportTable | Plot] = [ReportTable("prediction", "", frame, note)]
    if found.reliance is not None:
        parts.append(_reliability(found.reliance))
    return Section("Predicting new people", parts, " ".join(sentences))


def _reliability(reliance: Reliance) -> Plot:
    bins = reliance.reliability
    points_off = 100 * (bins["said"] - bins["true"]).abs().mean()
    note = (
        "The model also gives a chance that one item is ahead of another. Points near the line "
        f"mean that such chances can be taken at their word; here they are {points_off:.1f} "
        "points off on average."
    )
    draw = partial(uncertainty.reliability, bins=bins)
    return Plot("reliability", "Can its chances be trusted?", draw, note, shrinks=True)


def what_it_relies_on(findings: Findings) -> Section | None:
    reliance = None if findings.prediction is None else findings.prediction.reliance
    if reliance is None:
        return None
    if not reliance.clear_columns:
        opening = "The model clearly needs no single column, as others can stand in for each."
    else:
        most, *others = reliance.clear_columns
        also = f", and also on {phrases.some_of(others, 'column')}" if others else ""
        opening = f"The predictions clearly rest on {quoted(most)}{also}."
    note = (
        "Each column was in turn shuffled among people, to see how much worse the predictions get. "
        "That shows what the model relies on, and not what causes the rankings."
    )
    x_label = "fall in the % of pairs right, when it is shuffled (mean ± sd)"
    draw = partial(explaining.draw_importance, table=100 * reliance.falls, x_label=x_label)
    plot = Plot("importance", "", draw, note, shrinks=True)
    return Section("What the predictions rest on", [plot], opening)
