"""What the items' own features, such as their prices, do to the choices."""

import warnings
from contextlib import suppress

import pandas as pd

from wekalr.data.dataset import replaced
from wekalr.errors import DataError, WekaLRWarning
from wekalr.evaluation.statistics import holm
from wekalr.inference.effect import ALL_LABELS, effects
from wekalr.reports.survey.findings.answers import Answers


def item_effects(answers: Answers, free_text: list[str]) -> "pd.DataFrame | None":
    """Return each such feature's `coef` and its `p`, adjusted for their number; None with none.

    The model allows for the people's own columns too, unless it then cannot be fitted.
    """
    data = answers.data
    if answers.own_columns.shape[1] == data.X.shape[1]:
        return None
    for left_out in (free_text, list(answers.own_columns)):
        with suppress(DataError), warnings.catch_warnings():
            warnings.simplefilter("ignore", WekaLRWarning)
            table = effects(replaced(data, X=data.X.drop(columns=left_out))).table
            shared = table.xs(ALL_LABELS, level="label")
            return shared.assign(p=holm(shared["p"].to_numpy()))
    return None
