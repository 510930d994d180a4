"""Which kinds of people there are, by their rankings."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from wekalr._utils.checks import check_count
from wekalr._utils.notebook import as_html
from wekalr._utils.process_wide import one_blas_thread
from wekalr._utils.types import Array
from wekalr.data.dataset import Dataset, check_dataset
from wekalr.data.matching import ranked_as
from wekalr.errors import DataError, SettingError
from wekalr.inference.logit import MOST_COEFFICIENTS, Estimates
from wekalr.inference.mixture import Mixture, covariances, fit_mixture
from wekalr.inference.respondents import Respondents, respondents_of
from wekalr.inference.worth import worth_table

_MOST_CHOSEN = 8

_STARTS = 10
_STARTS_WHILE_CHOOSING = 3
_FOLDS = 3
_CELLS_FOR_CHOOSING = 60_000  # people times labels
_CLEAR_GAIN = 2.0  # in standard errors


@dataclass(frozen=True, eq=False, repr=False)
class Segments:
    """The result of `segments`. Printing gives each segment's share and worths.

    Attributes
    ----------
    shares : ndarray of shape (segments,)
        The share of the people in each segment, largest first.
    table : DataFrame
        By segment, from 1, and label: the `worth`, and its 95% interval from `low` to `high`.
        A label that nobody ranks has no worth, and is left out.
    membership : ndarray of shape (rows, segments)
        The chance that each row is of each segment. The rows of one group share theirs.
    """

    shares: Array
    table: pd.DataFrame
    membership: Array
    _labels: list[str]
    _mixture: Mixture
    _ids: "pd.Series | None"

    def score(self, data: Dataset) -> float:
        """Return the mean log-likelihood of a person.

        Parameters
        ----------
        data : Dataset
            Rankings of the same labels, best of other people than those that were fitted.

        Returns
        -------
        float
            The weighted mean over the people who order some pair. Higher is better.
        """
        check_dataset(data)
        people = _answering(ranked_as(data, self._labels, "the segments"), data)[0]
        return float(np.average(self._mixture.assess(people)[0], weights=people.total_weights))

    def to_frame(self) -> pd.DataFrame:
        """Return each row's likeliest segment and its membership, beside its id.

        Returns
        -------
        DataFrame
            Any id, `segment`, and a column like `P(segment 1)` for each.
        """
        columns = {"segment": self.membership.argmax(axis=1) + 1}
        for number, chances in enumerate(self.membership.T, 1):
            columns[f"P(segment {number})"] = chances
        frame = pd.DataFrame(columns)
        if self._ids is not None:
            frame.insert(0, self._ids.name, self._ids.array, allow_duplicates=True)
        return frame

    def _summary(self) -> pd.DataFrame:
        worths = self.table["worth"].unstack(0).loc[self.table.loc[1].index]
        return pd.concat([pd.DataFrame([self.shares], ["(share)"], worths.columns), worths])

    def __repr__(self) -> str:
        return str(self._summary().to_string(float_format="{:.3f}".format))

    def _repr_html_(self) -> str:
        return as_html(self._summary(), "The share of each segment, and its worths.")


def segments(data: Dataset, n: int | str = "auto", *, random_state: int = 1) -> Segments:
    """Find segments of people who rank alike, as a mixture of Plackett-Luce models.

    It has the likelihood of `worths`, so it takes top-k answers, ties, weights and counts. The rows
    of one group share a segment. Each log-worth has a normal prior with a standard deviation of 3,
    which keeps it finite in a small segment, and each segment gets one more person.

    Parameters
    ----------
    data : Dataset
        The rankings. The features are not used.
    n : int or "auto"
        The number of segments. "auto" adds one, up to 8, as long as that clearly raises the
        likelihood of held-out people.
    random_state : int
        The seed of the starts and of the held-out people. The order of the rows does not matter.

    Returns
    -------
    Segments
        Their shares and worths, and each row's membership.

    See Also
    --------
    worths : One set of worths for everybody.

    References
    ----------
    Gormley and Murphy, "Exploring voting blocs within the Irish electorate", JASA 103, 2008.

    Examples
    --------
    >>> import wekalr
    >>> camps = wekalr.Dataset([[0], [0]], [[1, 2, 3, 4], [4, 3, 2, 1]], counts=[70, 30])
    >>> wekalr.segments(camps).shares.round(1)
    array([0.7, 0.3])
    """
    check_dataset(data)
    return find_segments(data, n, random_state, _MOST_CHOSEN)


def find_segments(data: Dataset, n: int | str, random_state: int, most_chosen: int) -> Segments:
    check_count("random_state", random_state, 0)
    if isinstance(n, str) and n != "auto":
        raise SettingError(f'the number of segments must be "auto" or a whole number; got {n!r}')
    people, everybody, kind_of_row = _answering(data.rankings, data)
    people = people.with_mean_weight_of_one()
    most = min(int(people.counts.sum()), MOST_COEFFICIENTS // (len(data.labels) + 1))
    if not isinstance(n, str) and check_count("the number of segments", n) > most:
        raise SettingError(f"these people and labels allow at most {most:,} segments; got {n}")

    with one_blas_thread:
        n_segments = (
            _choose(people, min(most, most_chosen), random_state) if isinstance(n, str) else int(n)
        )
        rng = np.random.default_rng(random_state)
        mixture = fit_mixture(people, n_segments, _STARTS, rng)
        table = _table(mixture, people, data.labels)
        membership = mixture.assess(everybody)[1][kind_of_row]
    return Segments(mixture.shares, table, membership, data.labels, mixture, data.ids)


def _answering(rankings: Array, data: Dataset) -> tuple[Respondents, Respondents, Array]:
    """Return those who count, all respondents, and each row's kind among the latter."""
    everybody, kind_of_row = respondents_of(rankings, data.row_info)
    if not everybody.counts.any():
        raise DataError(f"no row of {data.name} that can be used orders a pair of labels")
    return everybody.with_counts(everybody.counts), everybody, kind_of_row


def _choose(people: Respondents, most: int, seed: int) -> int:
    rng = np.random.default_rng([seed, 1])
    n_labels = people.ranks.shape[1]
    share_used = min(1, _CELLS_FOR_CHOOSING / n_labels / people.counts.sum())
    by_fold = rng.multinomial(rng.binomial(people.counts, share_used), [1 / _FOLDS] * _FOLDS).T
    if not by_fold.any(axis=1).all():
        return 1
    splits = [
        (people.with_counts(by_fold.sum(axis=0) - held_out), people.with_counts(held_out))
        for held_out in by_fold
    ]
    weights = np.concatenate([test.weights for _, test in splits])
    counts = np.concatenate([test.counts for _, test in splits])

    def held_out_scores(n_segments: int) -> Array:
        by_split = [
            fit_mixture(train, n_segments, _STARTS_WHILE_CHOOSING, rng).assess(test)[0]
            for train, test in splits
        ]
        return np.concatenate(by_split)

    n_segments = 1
    scores = held_out_scores(1)
    while n_segments < most:
        with_one_more = held_out_scores(n_segments + 1)
        gains = with_one_more - scores
        mean_gain = np.average(gains, weights=weights * counts)
        error = np.sqrt(counts @ (weights * (gains - mean_gain)) ** 2) / (weights @ counts)
        if mean_gain <= _CLEAR_GAIN * error:
            break
        n_segments += 1
        scores = with_one_more
    return n_segments


def _table(mixture: Mixture, people: Respondents, labels: list[str]) -> pd.DataFrame:
    # All that is known of any other label is the prior, which would blur every interval.
    is_ranked = ~np.isnan(people.ranks).all(axis=0)
    index = pd.Index(labels, name="label")[is_ranked]
    effective_size = people.total_weights.sum() ** 2 / (people.counts @ people.weights**2)
    tables = {}
    for segment, covariance in enumerate(covariances(mixture, people)):
        freedom = np.full(len(index), max(effective_size * mixture.shares[segment] - 1, 1))
        log_worths = mixture.log_worths[segment, is_ranked]
        estimates = Estimates(log_worths, covariance[is_ranked][:, is_ranked], np.nan, freedom)
        tables[segment + 1] = worth_table(estimates, index)[["worth", "low", "high"]]
    return pd.concat(tables, names=["segment"])
