"""The part of the page on the items' own features."""

import numpy as np
import pandas as pd

from wekalr.errors import counted
from wekalr.evaluation.statistics import ALPHA
from wekalr.reports.blocks import ReportTable, Section, p_value, quoted
from wekalr.reports.survey.findings.item_features import ItemEffects
from wekalr.reports.survey.findings.survey import Findings
from wekalr.reports.survey.sections import phrases

_NOTE = (
    "These are a model's estimates, with the other features held as they are. Whatever goes with a "
    "feature and is not in the model, as quality may go with price, is part of its figure."
)


def item_features(findings: Findings) -> Section | None:
    if findings.item_effects is None:
        return None
    effects = findings.item_effects.table
    clear = effects[effects["p"] < ALPHA]
    sentences = []
    for direction, sign in (("lower", -1), ("higher", 1)):
        moving = clear[np.sign(clear["coef"]) == sign]
        opening = f"By a model, an item ranks {direction} where"
        numeric = moving.loc[moving["value"] == "", "feature"]
        if len(numeric):
            sentences.append(
                f"{opening} it has more of {phrases.some_of(numeric, 'feature', 'or')}."
            )
        nominal = moving[moving["value"] != ""].groupby(["feature", "reference"], sort=False)
        for (feature, reference), values in nominal["value"]:
            which = f"its {quoted(feature)} is {phrases.some_of(values, 'value', 'or')}"
            sentences.append(f"{opening} {which}, rather than {quoted(reference)}.")
    columns = {
        "feature": effects["feature"],
        "with": [
            f"{value}, rather than {reference}" if value else "one unit more"
            for value, reference in zip(effects["value"], effects["reference"], strict=True)
        ],
        "change in an item's odds": [
            f"{100 * change:+.3g}%" for change in np.expm1(effects["coef"].clip(upper=700))
        ],
        "test": list(map(p_value, effects["p"])),
    }
    table = ReportTable("item-features", "", pd.DataFrame(columns), _note(findings.item_effects))
    summary = " ".join(sentences) or "No feature of the items has a clear effect on their places."
    return Section("The items' own features", [table], summary)


def _note(effects: ItemEffects) -> str:
    sentences = [_NOTE]
    if effects.left_out:
        columns = phrases.some_of(effects.left_out, "column")
        sentences.append(f"The model could only be fitted without {columns}.")
    if effects.n_incomplete:
        answers = counted(effects.n_incomplete, "answer")
        sentences.append(f"It leaves out {answers} with a blank in some column.")
    return " ".join(sentences)
