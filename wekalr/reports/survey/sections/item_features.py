"""The part of the page on the items' own features."""

import numpy as np
import pandas as pd

from wekalr.evaluation.statistics import ALPHA
from wekalr.reports.blocks import ReportTable, Section, p_value
from wekalr.reports.survey.findings.survey import Findings
from wekalr.reports.survey.sections import phrases

_NOTE = (
    "These are a model's estimates, with the other features held as they are. Whatever goes with a "
    "feature and is not in the data, as quality may go with price, is part of its figure."
)


def item_features(findings: Findings) -> Section | None:
    effects = findings.item_effects
    if effects is None:
        return None
    clear = effects[effects["p"] < ALPHA]
    sentences = []
    for direction, names in (
        ("lower", clear.index[clear["coef"] < 0]),
        ("higher", clear.index[clear["coef"] > 0]),
    ):
        if len(names):
            features = phrases.some_of(names, "feature", "or")
            sentences.append(
                f"By a model, an item ranks {direction} where it has more of {features}."
            )
    columns = {
        "feature": effects.index,
        "change in an item's odds, for one unit more": [
            f"{100 * change:+.3g}%" for change in np.expm1(effects["coef"].clip(upper=700))
        ],
        "test": list(map(p_value, effects["p"])),
    }
    table = ReportTable("item-features", "", pd.DataFrame(columns), _NOTE)
    summary = " ".join(sentences) or "No feature of the items has a clear effect on their places."
    return Section("The items' own features", [table], summary)
