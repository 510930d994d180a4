"""What people prefer, and whether groups of them differ."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import linalg, special, stats

from wekalr._utils.notebook import as_html
from wekalr._utils.types import Array
from wekalr.data.dataset import Dataset, check_dataset
from wekalr.errors import DataError, SettingError, counted, listed, shown, warn
from wekalr.evaluation.statistics import holm
from wekalr.inference.choices import Choices, choices_of
from wekalr.inference.logit import Estimates, Logit

MOST_GROUPS = 50


@dataclass(frozen=True, eq=False, repr=False)
class Worths:
    """The result of `worths`. Printing gives the table.

    Attributes
    ----------
    table : DataFrame
        By label, or by (value of `by`, label): the `worth`, which sums to 1, with `low` and `high`
        of its 95% interval; the `log_worth`, which sums to 0, with its `se`.
    differences : DataFrame
        By each pair of labels, likewise: the `difference` of their log-worths, its `se`, and `p`,
        adjusted by Holm's method over the pairs.
    p_value : float or None
        With `by`, that of "all groups rank alike".
    log_likelihood : float
    notes : list of str
        The labels, rows and groups that were left out.
    """

    table: pd.DataFrame
    differences: pd.DataFrame
    p_value: float | None
    log_likelihood: float
    notes: list[str]

    def _closing(self) -> list[str]:
        tested = (
            [] if self.p_value is None else [f"Do all groups rank alike? p = {self.p_value:.3g}"]
        )
        return [*tested, *self.notes]

    def __repr__(self) -> str:
        return "\n".join([self.table.to_string(float_format="{:.3f}".format), *self._closing()])

    def _repr_html_(self) -> str:
        return as_html(self.table, " ".join(["Worths, with 95% intervals.", *self._closing()]))


def worths(data: Dataset, *, by: Any = None) -> Worths:
    """Estimate each label's worth under the Plackett-Luce model: its chance to be ranked first.

    Counts are people. With groups or sampling weights, the errors are sandwich ones. A label that
    never wins or never loses has no finite estimate, and is set aside with a warning.

    Parameters
    ----------
    data : Dataset
    by : str or array of shape (n,), optional
        A feature's name, or a value for each row. Each value gets its own worths, and a score test
        says whether they differ.

    Returns
    -------
    Worths

    See Also
    --------
    effects : How features move the worths.

    References
    ----------
    Plackett, "The analysis of permutations", Applied Statistics 24, 1975.

    Examples
    --------
    >>> import wekalr
    >>> wekalr.worths(wekalr.load("demo-commute")).table["worth"].idxmax()
    'bus'
    """
    check_dataset(data)
    found = estimate_worths(data, by)
    for note in found.notes:
        warn(note)
    return found


def estimate_worths(data: Dataset, by: Any = None) -> Worths:
    """The same, for a caller that shows the notes itself."""
    if by is None:
        return _of_rows(data, np.ones(len(data), bool))
    column = values_by(data, by)
    codes, levels = pd.factorize(column, sort=True)
    if not 2 <= len(levels) <= MOST_GROUPS:
        raise DataError(
            f"{shown(column.name)} has {counted(len(levels), 'value')}, and groups need from 2 to "
            f"{MOST_GROUPS}; effects takes a number as it is"
        )
    pooled = choices_of(data, codes >= 0)
    p_value = _p_of_ranking_alike(pooled, codes[pooled.rows])
    n_missing, found = int((codes < 0).sum()), {}
    notes = [f"{counted(n_missing, 'row')} with no {shown(column.name)} left out."] * bool(
        n_missing
    )
    for code, level in enumerate(levels):
        try:
            found[level] = _of_rows(data, codes == code)
            notes += [f"For {shown(level)}: {note}" for note in found[level].notes]
        except DataError as error:
            notes.append(f"There are no worths for {shown(level)}: {error}.")
    if not found:
        raise DataError(" ".join(notes))
    return Worths(
        pd.concat({level: each.table for level, each in found.items()}, names=[column.name]),
        pd.concat({level: each.differences for level, each in found.items()}, names=[column.name]),
        p_value,
        sum(each.log_likelihood for each in found.values()),
        notes,
    )


def values_by(data: Dataset, by: Any) -> pd.Series:
    if not isinstance(by, str):
        if np.shape(by) != (len(data),):
            raise SettingError(f"by must be a feature's name, or {len(data)} values, one a row")
        return pd.Series(by).reset_index(drop=True).rename(getattr(by, "name", None) or "group")
    for column in (data.X.get(by), data.target, data.groups):
        if column is not None and column.name == by:
            return column
    raise SettingError(
        f"`by=` names {shown(by)}, but the features are {listed(data.X, 10) or 'none'}"
    )


def _of_rows(data: Dataset, kept: Array) -> Worths:
    choices = choices_of(data, kept)
    m = len(choices.labels)
    logs = Logit(choices).fit().mapped((np.eye(m) - 1 / m)[:, :-1])
    labels = pd.Index(choices.labels, name="label")
    return Worths(
        _table(logs, labels), _differences(logs, labels), None, logs.log_likelihood, choices.notes
    )


def _table(logs: Estimates, labels: pd.Index) -> pd.DataFrame:
    """An interval is drawn round the worth's log-odds, so it stays between 0 and 1."""
    worth = special.softmax(logs.values)
    slopes = (np.eye(len(worth)) - worth) / (1 - worth)[:, None]
    reach = stats.t.ppf(0.975, logs.degrees_of_freedom) * logs.mapped(slopes).errors
    low, high = (special.expit(special.logit(worth) + side * reach) for side in (-1, 1))
    columns = {
        "worth": worth,
        "low": low,
        "high": high,
        "log_worth": logs.values,
        "se": logs.errors,
    }
    return pd.DataFrame(columns, labels)


def _differences(logs: Estimates, labels: pd.Index) -> pd.DataFrame:
    a, b = np.triu_indices(len(labels), 1)
    gaps, spread = logs.values[a] - logs.values[b], logs.covariance
    errors = np.sqrt(spread[a, a] + spread[b, b] - 2 * spread[a, b])
    columns = {"difference": gaps, "se": errors, "p": holm(logs.p_values(gaps, errors))}
    return pd.DataFrame(
        columns, pd.MultiIndex.from_arrays([labels[a], labels[b]], names=["label", "other"])
    )


def _p_of_ranking_alike(choices: Choices, codes: Array) -> float:
    """The score test, which needs no group to have estimates of its own."""
    model, weights = Logit(choices), choices.row_info.weights
    point, masks = model.fit().values, [codes == code for code in np.unique(codes)]
    own = [model.derivatives(point, weights * mask)[2] for mask in masks]
    # A group's score, less the part that the common estimate takes up.
    taken_up = np.vstack(own) @ np.linalg.inv(sum(own))
    scores = model.scores(point)
    beyond = np.hstack([scores * mask[:, None] for mask in masks]) - scores @ taken_up.T
    variance = linalg.block_diag(*own) - taken_up @ np.hstack(own)
    sizes, axes = np.linalg.eigh(variance)
    axes = axes[:, sizes > 1e-9 * np.max(own)]
    if choices.needs_sandwich:
        units = choices.row_info.by_unit(beyond)
        variance = units.T @ units
    total = weights @ beyond @ axes
    statistic = total @ np.linalg.pinv(axes.T @ variance @ axes, hermitian=True) @ total
    return float(stats.chi2.sf(statistic, len(total))) if len(total) else 1.0
