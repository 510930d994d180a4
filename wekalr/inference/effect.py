"""How features move people's preferences."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np
import pandas as pd
from scipy import linalg
from scipy.sparse.csgraph import connected_components

from wekalr._utils.checks import check_choice
from wekalr._utils.notebook import as_html
from wekalr._utils.types import Array
from wekalr.data.dataset import Dataset, check_dataset
from wekalr.data.features import Features, Schema, encode
from wekalr.data.per_label import family_columns, per_label_features, shared_terms, values_by_label
from wekalr.errors import SettingError, counted, listed, shown, warn
from wekalr.inference.choices import Choices, choices_of
from wekalr.inference.logit import ERRORS, INTERCEPT, Logit, two_sided_p
from wekalr.rankings.encodings import ranked_labels, usable_rows

ALL_LABELS = "(all)"
_DAY = 86_400_000  # milliseconds


@dataclass(frozen=True, eq=False, repr=False)
class Effects:
    """The result of `effects`. Printing gives the table.

    Attributes
    ----------
    table : DataFrame
        By (feature, label): the `coef`, its `se` and its `p`. A value of a nominal feature is named
        like "town = north", the intercepts are "(intercept)", and a coefficient for all labels has
        the label "(all)".
    reference : str
        The label whose coefficients are 0.
    reference_levels : dict
        For each nominal feature, the value that its others are compared with.
    log_likelihood : float
        That of the rankings under the fitted model.
    notes : list of str
        The labels and rows that were left out.
    """

    table: pd.DataFrame
    reference: str
    reference_levels: dict[str, str]
    log_likelihood: float
    notes: list[str]
    _n_incomplete: int

    def _closing(self) -> list[str]:
        levels = "".join(f", {name} = {level}" for name, level in self.reference_levels.items())
        return [f"Against the label {self.reference}{levels}.", *self.notes]

    def __repr__(self) -> str:
        return "\n".join([self.table.to_string(float_format="{:.4g}".format), *self._closing()])

    def _repr_html_(self) -> str:
        return as_html(self.table, " ".join(self._closing()), None)


def effects(
    data: Dataset,
    *,
    reference: str | None = None,
    per_label: str | Sequence[str] | None = "auto",
    errors: str = "robust",
) -> Effects:
    """Fit the rank-ordered logit, with no penalty.

    A coefficient is the rise in a label's log-odds against the reference, for one unit of a
    feature, or one day of a date. Rows with a missing feature are left out, with a warning. Counts,
    groups and weights are treated as in `worths`.

    Parameters
    ----------
    data : Dataset
        The rankings, and the features whose effects are wanted.
    reference : str, optional
        A label; by default the last.
    per_label : "auto", str, list of str or None
        Features with a column for each label, like "price" for price.Bus and price.Car. Each gets
        one coefficient or, if it is nominal, one for each value but the first. "auto" takes all
        that there are, and None takes none.
    errors : {"robust", "model"}
        As in `worths`.

    Returns
    -------
    Effects
        The coefficients, with their errors and p-values.

    Raises
    ------
    DataError
        If features are collinear, or separate some choices without fail.

    See Also
    --------
    worths : The same model with no features.
    LinearRanker : The same with a penalty, for predicting.

    References
    ----------
    Beggs, Cardell and Hausman, "Assessing the potential demand for electric cars", Journal of
    Econometrics 17, 1981.

    Examples
    --------
    >>> import wekalr
    >>> data = wekalr.load("demo-commute")
    >>> data.X = data.X[["distance"]]
    >>> bool(wekalr.effects(data).table.loc[("distance", "walk"), "coef"] < 0)
    True
    """
    check_dataset(data)
    check_choice("errors", errors, ERRORS)
    all_features = encode(data.X)
    families = per_label_features(all_features.schema, data.labels, per_label)
    features = _without(all_features, family_columns(families))
    y = data.rankings
    is_ranked = ranked_labels(y)
    blanks = [np.isnan(features.values)]
    blanks += [np.isnan(all_features.values[:, family]) & is_ranked for family in families.values()]
    has_blank = np.asarray(np.hstack(blanks).any(axis=1))
    choices = _with_last(choices_of(data, ~has_blank), reference)
    n_left_out = int((has_blank & usable_rows(y, data.weights)).sum())
    notes = [f"{counted(n_left_out, 'row')} with a missing feature left out."] if n_left_out else []

    names, columns, reference_levels = _design(features.take(choices.rows))
    shared, by_label, shared_levels = _shared_design(all_features, families, data.labels, choices)
    # Standardised columns keep the steps well conditioned; the estimates go back to their units.
    centre = columns.mean(axis=0)
    spread = _spread(columns, 0)
    back = np.block(
        [
            [np.ones((1, 1)), -centre[None] / spread],
            [np.zeros((len(names), 1)), np.diag(1 / spread)],
        ]
    )
    scaled = np.column_stack([np.ones(len(columns)), (columns - centre) / spread])
    units = _spread(by_label, (0, 1))
    others = choices.labels[:-1]
    model = Logit(choices, scaled, by_label / units, [INTERCEPT, *names, *shared])
    in_own_units = linalg.block_diag(np.kron(back, np.eye(len(others))), np.diag(1 / units))
    estimates = model.fit(in_own_units, errors)

    terms = [(name, label) for name in (INTERCEPT, *names) for label in others]
    index = pd.MultiIndex.from_tuples(
        [*terms, *((name, ALL_LABELS) for name in shared)], names=["feature", "label"]
    )
    table = {
        "coef": estimates.values,
        "se": estimates.errors,
        "p": two_sided_p(estimates.values, estimates.errors, estimates.degrees_of_freedom),
    }
    for note in (notes := notes + choices.notes):
        warn(note)
    return Effects(
        pd.DataFrame(table, index),
        choices.labels[-1],
        reference_levels | shared_levels,
        estimates.log_likelihood,
        notes,
        n_left_out,
    )


def _spread(values: Array, axis: int | tuple[int, int]) -> Array:
    return np.asarray(np.where(np.ptp(values, axis=axis) > 0, values.std(axis=axis), 1.0))


def _with_last(choices: Choices, reference: str | None) -> Choices:
    labels = choices.labels
    if reference is None:
        return choices
    if reference not in labels:
        cause = choices.set_aside.get(reference, "is not a label")
        raise SettingError(
            f"the reference {shown(reference)} {cause}; choose among {listed(labels)}"
        )
    order = sorted(range(len(labels)), key=lambda index: labels[index] == reference)
    ranks = np.ascontiguousarray(choices.ranks[:, order])
    return replace(choices, labels=[labels[index] for index in order], ranks=ranks)


def _design(features: Features) -> tuple[list[str], Array, dict[str, str]]:
    """Return the columns' names and values, and each nominal feature's reference value."""
    names = []
    columns = [np.zeros((len(features), 0))]
    reference_levels = {}
    for feature, values in zip(features.schema.features, features.values.T, strict=True):
        if feature.kind == "nominal":
            first, *others = np.unique(values).astype(int)
            reference_levels[feature.name] = feature.levels[first]
            names += [f"{feature.name} = {feature.levels[code]}" for code in others]
            columns.append(values[:, None] == np.array(others))
        else:
            names.append(feature.name)
            columns.append(values[:, None] / (_DAY if feature.kind == "date" else 1))
    return names, np.hstack(columns), reference_levels


def _without(features: Features, columns: list[int]) -> Features:
    others = np.setdiff1d(np.arange(len(features.schema.features)), columns)
    schema = Schema(tuple(features.schema.features[column] for column in others))
    return Features(schema, features.values[:, others])


def _shared_design(
    features: Features, families: dict[str, list[int]], labels: list[str], choices: Choices
) -> tuple[list[str], Array, dict[str, str]]:
    """Return the same as `_design` for the labels' own features, with values for each label."""
    terms = shared_terms(features.schema, families)
    values = values_by_label(features.take(choices.rows).one_hot(), terms, len(labels))
    values = np.nan_to_num(values[:, list(map(labels.index, choices.labels))])
    label_has = ((values != 0) & ~np.isnan(choices.ranks)[:, :, None]).any(axis=0)
    is_kept = np.ones(len(terms), bool)
    reference_levels = {}
    for name in dict.fromkeys(term.feature for term in terms if term.level is not None):
        levels = np.flatnonzero([term.feature == name for term in terms])
        # Only values that some label exchanges can be compared, and the intercepts take up the
        # rest. So each set of such values has its own reference.
        share_a_label = label_has[:, levels].T @ label_has[:, levels]
        set_of_level = connected_components(share_a_label)[1]
        _, firsts, sizes = np.unique(set_of_level, return_index=True, return_counts=True)
        is_kept[levels[firsts]] = False
        if references := [str(terms[level].level) for level in levels[firsts[sizes > 1]]]:
            reference_levels[name] = " or ".join(references)
    names = [term.name for term in compress(terms, is_kept)]
    return names, values[:, :, is_kept], reference_levels
