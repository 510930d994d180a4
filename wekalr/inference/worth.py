"""What people prefer, and whether groups of them differ."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from scipy import special, stats

from wekalr._utils.checks import check_choice
from wekalr._utils.frames import as_pandas
from wekalr._utils.notebook import as_html
from wekalr._utils.types import Array
from wekalr.data.dataset import Dataset, check_dataset
from wekalr.errors import DataError, SettingError, counted, listed, shown, warn
from wekalr.evaluation.statistics import holm
from wekalr.inference.choices import choices_of
from wekalr.inference.group_test import p_of_ranking_alike
from wekalr.inference.logit import ERRORS, Estimates, Logit, errors_of, two_sided_p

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
        That of the rankings under the fitted worths.
    notes : list of str
        The labels, rows and groups that were left out.
    set_aside : dict
        Without `by`, the labels that have no finite worth, each with the cause.
    """

    table: pd.DataFrame
    differences: pd.DataFrame
    p_value: float | None
    log_likelihood: float
    notes: list[str]
    set_aside: dict[str, str] = field(default_factory=dict)

    def _closing(self) -> list[str]:
        tested = (
            [] if self.p_value is None else [f"Do all groups rank alike? p = {self.p_value:.3g}"]
        )
        return [*tested, *self.notes]

    def __repr__(self) -> str:
        return "\n".join([self.table.to_string(float_format="{:.3f}".format), *self._closing()])

    def _repr_html_(self) -> str:
        return as_html(self.table, " ".join(["Worths, with 95% intervals.", *self._closing()]))


def worths(data: Dataset, *, by: Any = None, errors: str = "robust") -> Worths:
    """Estimate each label's worth under the Plackett-Luce model: its chance to be ranked first.

    Counts are people, and the rows of a group count as one person's. A label that never wins or
    never loses has no finite estimate, and is set aside with a warning.

    Parameters
    ----------
    data : Dataset
        The rankings.
    by : str or array of shape (n,), optional
        A feature's name, or a value for each row. Each value gets its own worths, and a score test
        says whether they differ.
    errors : {"robust", "model"}
        Robust errors, intervals and tests hold whether or not the rankings follow the model.
        "model" assumes that they do, and gives the errors of R's packages.

    Returns
    -------
    Worths
        The worths with their intervals, and the differences between labels.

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
    check_choice("errors", errors, ERRORS)
    result = estimate_worths(data, by, errors)
    for note in result.notes:
        warn(note)
    return result


def estimate_worths(data: Dataset, by: Any = None, errors: str = "robust") -> Worths:
    """Return the worths with no warnings, for a caller that shows the notes itself."""
    if by is None:
        return _of_rows(data, np.ones(len(data), bool), errors)
    column = values_by(data, by)
    codes, levels = pd.factorize(column, sort=True)
    if not 2 <= len(levels) <= MOST_GROUPS:
        raise DataError(
            f"{shown(column.name)} has {counted(len(levels), 'value')}, and groups need from 2 to "
            f"{MOST_GROUPS}; effects takes a number as it is"
        )
    pooled = choices_of(data, codes >= 0)
    p_value = p_of_ranking_alike(pooled, codes[pooled.rows], errors)
    n_missing = int((codes < 0).sum())
    by_level = {}
    notes = []
    if n_missing:
        notes.append(f"{counted(n_missing, 'row')} with no {shown(column.name)} left out.")
    for code, level in enumerate(levels):
        try:
            by_level[level] = _of_rows(data, codes == code, errors)
            notes += [f"For {shown(level)}: {note}" for note in by_level[level].notes]
        except DataError as error:
            notes.append(f"There are no worths for {shown(level)}: {error}.")
    if not by_level:
        raise DataError(" ".join(notes))
    return Worths(
        pd.concat({level: each.table for level, each in by_level.items()}, names=[column.name]),
        pd.concat(
            {level: each.differences for level, each in by_level.items()}, names=[column.name]
        ),
        p_value,
        sum(each.log_likelihood for each in by_level.values()),
        notes,
    )


def values_by(data: Dataset, by: Any) -> pd.Series:
    if not isinstance(by, str):
        by = as_pandas(by)
        if np.shape(by) != (len(data),):
            raise SettingError(f"by must be a feature's name, or {len(data)} values, one a row")
        return pd.Series(by).reset_index(drop=True).rename(getattr(by, "name", None) or "group")
    for column in (data.X.get(by), data.target, data.groups):
        if column is not None and column.name == by:
            return column
    raise SettingError(
        f"`by=` names {shown(by)}, but the features are {listed(data.X, 10) or 'none'}"
    )


def _of_rows(data: Dataset, kept: Array, errors: str) -> Worths:
    choices = choices_of(data, kept)
    m = len(choices.labels)
    logs = Logit(choices).fit((np.eye(m) - 1 / m)[:, :-1], errors)
    labels = pd.Index(choices.labels, name="label")
    return Worths(
        worth_table(logs, labels),
        _differences(logs, labels),
        None,
        logs.log_likelihood,
        choices.notes,
        choices.set_aside,
    )


def worth_table(logs: Estimates, labels: pd.Index) -> pd.DataFrame:
    """Return the worths with intervals, which are drawn round the log-odds to stay in 0 to 1."""
    worth = special.softmax(logs.values)
    slopes = (np.eye(len(worth)) - worth) / (1 - worth)[:, None]
    odds_errors = errors_of(slopes @ logs.covariance @ slopes.T)
    reach = stats.t.ppf(0.975, logs.degrees_of_freedom) * odds_errors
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
    gaps = logs.values[a] - logs.values[b]
    spread = logs.covariance
    errors = np.sqrt(spread[a, a] + spread[b, b] - 2 * spread[a, b])
    degrees_of_freedom = np.minimum(logs.degrees_of_freedom[a], logs.degrees_of_freedom[b])
    p_values = two_sided_p(gaps, errors, degrees_of_freedom)
    columns = {"difference": gaps, "se": errors, "p": holm(p_values)}
    return pd.DataFrame(
        columns, pd.MultiIndex.from_arrays([labels[a], labels[b]], names=["label", "other"])
    )
