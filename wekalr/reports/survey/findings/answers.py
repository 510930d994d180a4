"""Where each item stands in each answer."""

from dataclasses import replace
from functools import cached_property

import numpy as np
import pandas as pd

from wekalr._utils.types import Array
from wekalr.data.dataset import Dataset, dataset_from_rows, replaced
from wekalr.data.features import schema_of
from wekalr.data.per_label import family_columns, per_label_features
from wekalr.rankings import encodings
from wekalr.reports.survey.findings.means import Means, count_units, means_of

LEAST_PEOPLE = 5  # behind any figure, so that nobody's own answer shows


class Answers:
    """The rows that put some item ahead of another.

    Attributes
    ----------
    data : Dataset
        Those rows. Their costs are dropped, as the page speaks of rankings alone.
    has : ndarray of shape (n, m)
        Whether an answer has an item.
    sizes : ndarray of shape (n, 1)
        How many items each answer has.
    n_ahead, n_behind : ndarray of shape (n, m)
        How many items are ahead of an item, and how many behind it.
    shown : ndarray of shape (m,)
        Whether enough people saw an item for it to have figures.
    """

    def __init__(self, data: Dataset) -> None:
        answered = data.take(encodings.usable_rows(data.rankings, data.weights))
        self.data = replaced(answered, y=answered.rankings)
        self.people = self.data.row_info
        shape = (len(self.data), len(data.labels))
        self.n_ahead = np.empty(shape)
        self.n_behind = np.empty(shape)
        for item in range(len(data.labels)):
            is_ahead, is_behind = self.against_each(item)
            self.n_behind[:, item] = is_ahead.sum(axis=1)
            self.n_ahead[:, item] = is_behind.sum(axis=1)
        self.has = self.n_ahead + self.n_behind > 0
        self.sizes = self.has.sum(axis=1, keepdims=True)
        # Figures of everybody give nobody away in particular, however few they are.
        self.least_people = min(LEAST_PEOPLE, self.people.n_units)
        self.shown = count_units(self.has, self.people) >= self.least_people

    def against_each(self, item: int) -> tuple[Array, Array]:
        """Return where an item is ahead of each other one, and where it is behind."""
        y = self.data.rankings
        if y.ndim == 3:
            return y[:, item], y[:, :, item]
        return y[:, [item]] < y, y[:, [item]] > y

    @cached_property
    def own_columns(self) -> pd.DataFrame:
        """The columns that describe the people, without those that there are for each item."""
        X = self.data.X
        families = per_label_features(schema_of(X), self.data.labels)
        return X.drop(columns=X.columns[family_columns(families)])

    @property
    def are_ranks(self) -> bool:
        return bool(self.data.rankings.ndim == 2)

    @cached_property
    def common_size(self) -> int | None:
        """The number of items in an answer, if that is the same in all."""
        sizes = np.unique(self.sizes)
        return int(sizes[0]) if len(sizes) == 1 else None

    @cached_property
    def standings(self) -> Array:
        """The share of an answer's other items that an item is ahead of. A tie counts half."""
        return np.asarray(0.5 + (self.n_behind - self.n_ahead) / (self.sizes - 1) / 2)

    @property
    def firsts(self) -> Array:
        return _shared(self.has & (self.n_ahead == 0))

    @property
    def lasts(self) -> Array:
        return _shared(self.has & (self.n_behind == 0))

    def in_places(self, start: Array | int, end: Array | int) -> Array:
        """Return how much of an item lies in a range of places from 0. Tied items share theirs."""
        own_end = self.sizes - self.n_behind
        overlap = np.minimum(own_end, end) - np.maximum(self.n_ahead, start)
        return np.asarray(np.maximum(overlap, 0) / (own_end - self.n_ahead))

    def means(self, values: Array, rows: Array | None = None) -> Means:
        """Return each shown item's mean over the answers that have it, or over some of those."""
        is_counted = self.has[:, self.shown]
        values = values[:, self.shown]
        if rows is None:
            return means_of(values, is_counted, self.people)
        return means_of(values[rows], is_counted[rows], self.people.take(rows))

    @cached_property
    def of_shown_items(self) -> Dataset:
        """The rankings of the shown items alone."""
        y = self.data.rankings[:, self.shown]
        y = encodings.dense_ranks(y) if self.are_ranks else y[:, :, self.shown]
        names = np.array(self.data.labels, object)[self.shown].tolist()
        return dataset_from_rows(self.data.X, replace(self.people, rankings=y), names)


def _shared(holders: Array) -> Array:
    return np.asarray(holders / holders.sum(axis=1, keepdims=True))
