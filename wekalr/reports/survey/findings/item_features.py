"""What the items' own features, such as their prices, do to the choices."""

import warnings
from contextlib import suppress
from dataclasses import dataclass

import pandas as pd

from wekalr.data.dataset import replaced
from wekalr.data.features import schema_of
from wekalr.data.per_label import family_columns, per_label_features
from wekalr.errors import DataError, WekaLRWarning
from wekalr.evaluation.statistics import holm
from wekalr.inference.effect import ALL_LABELS, Effects, effects
from wekalr.reports.survey.findings.answers import Answers


@dataclass(frozen=True, eq=False)
class ItemEffects:
    """The effects of the features that have a column for each item.

    Attributes
    ----------
    table : DataFrame
        For each effect the `feature`, the `coef`, and a `p` that is adjusted for their number. A
        nominal feature's has a `value`, and the `reference` that this is compared with.
    left_out : list of str
        The columns without which the model had to be fitted.
    n_incomplete : int
        The answers that it left out, as they lack a value.
    """

    table: pd.DataFrame
    left_out: list[str]
    n_incomplete: int


def item_effects(answers: Answers, free_text: list[str]) -> ItemEffects | None:
    """Return the effects, or None if there are none.

    The model has all other columns if it can be fitted so. Otherwise it does without the people's
    own, and at last without the nominal ones, since a rare value may always win or always lose.
    """
    X = answers.data.X.drop(columns=free_text)
    families = per_label_features(schema_of(X), answers.data.labels)
    # What never changes for any item cannot be told from the items themselves.
    changing = {name: columns for name, columns in families.items() if _changes(X.iloc[:, columns])}
    if not changing:
        return None
    of_items = X.iloc[:, family_columns(changing)]
    of_people = answers.own_columns.drop(columns=free_text)
    numeric = of_items.select_dtypes(exclude="category")
    for used in (of_items.join(of_people), of_items, numeric):
        with suppress(DataError), warnings.catch_warnings():
            warnings.simplefilter("ignore", WekaLRWarning)
            found = effects(replaced(answers.data, X=used))
            table = _shared_effects(found)
            left_out = [name for name in X if name not in used]
            return ItemEffects(table, left_out, found._n_incomplete) if len(table) else None
    return None


def _changes(columns: pd.DataFrame) -> bool:
    return bool((columns.nunique() > 1).any())


def _shared_effects(found: Effects) -> pd.DataFrame:
    rows = []
    for (name, label), coefficient, p in found.table[["coef", "p"]].itertuples():
        if label == ALL_LABELS:
            feature = next((x for x in found.reference_levels if name.startswith(f"{x} = ")), name)
            value = name[len(f"{feature} = ") :]
            rows.append((feature, value, found.reference_levels.get(feature, ""), coefficient, p))
    table = pd.DataFrame(rows, columns=["feature", "value", "reference", "coef", "p"])
    return table.assign(p=holm(table["p"].to_numpy(float)))
