"""People and their answers, in an order that does not depend on that of the rows."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from wekalr._utils.types import Array
from wekalr.data.row_info import RowInfo
from wekalr.inference.choices import lines_of
from wekalr.rankings import encodings


@dataclass(frozen=True, eq=False)
class Respondents:
    """Those who gave the same answers, and have the same weight, are one kind of respondent."""

    ranks: Array  # the different answers
    answered: Any  # a sparse matrix: how often each kind gave each answer
    weights: Array  # of one person of each kind
    counts: Array  # how many people are of each kind

    @cached_property
    def orderings(self) -> Array:
        return encodings.orderings_of(self.ranks)

    @property
    def total_weights(self) -> Array:
        return np.asarray(self.weights * self.counts)

    def with_counts(self, counts: Array) -> "Respondents":
        """Return some of the people, without the kinds and the answers that none of them has."""
        kept = np.flatnonzero(counts)
        answered = self.answered[kept]
        given = np.unique(answered.indices)
        return Respondents(self.ranks[given], answered[:, given], self.weights[kept], counts[kept])

    def with_mean_weight_of_one(self) -> "Respondents":
        return replace(self, weights=self.weights / np.average(self.weights, weights=self.counts))


def respondents_of(rankings: Array, row_info: RowInfo) -> tuple[Respondents, Array]:
    """Return the respondents, and each row's kind of respondent.

    Those with no weight, or with no answer that orders a pair, have a count of 0.
    """
    n_rows = len(rankings)
    ranks, rows = lines_of(rankings) if rankings.ndim == 3 else (rankings, np.arange(n_rows))
    is_usable = encodings.orders_a_pair(ranks)
    ranks = ranks[is_usable]
    rows = rows[is_usable]
    # NaN has many bit patterns, so it becomes 0 here, which is no rank.
    firsts, answers = encodings.distinct_rows(np.nan_to_num(ranks))

    counts = np.ones(n_rows, np.int64) if row_info.counts is None else row_info.counts
    person_of = row_info.group_numbers
    if person_of is None:
        person_of = np.arange(n_rows)
        weights = row_info.person_weights
        times = np.ones(len(rows))
    else:
        # A group is one person, whose weight is that of their heaviest row.
        person_of = np.unique(person_of, return_inverse=True)[1]
        weights = np.zeros(person_of.max() + 1)
        np.maximum.at(weights, person_of, row_info.person_weights)
        its_weight = weights[person_of[rows]]
        times = np.divide(
            row_info.weights[rows], its_weight, counts[rows] * 1.0, where=its_weight > 0
        )
        counts = np.ones(len(weights), np.int64)
    answered = csr_array((times, (person_of[rows], answers)), (len(weights), len(firsts)))
    counts = counts * (weights > 0) * (answered.sum(axis=1) > 0)

    # Each answer gets an arbitrary number, and people with other answers a different sum of those.
    factors = 1e3 * np.random.default_rng(0).random(ranks.shape[1])
    fingerprints = answered @ np.sin((np.nan_to_num(ranks[firsts]) * factors).sum(axis=1))
    _, examples, kind_of = np.unique(
        np.column_stack([fingerprints, weights]), return_index=True, return_inverse=True, axis=0
    )
    counts_by_kind = np.zeros(len(examples), np.int64)
    np.add.at(counts_by_kind, kind_of, counts)
    respondents = Respondents(ranks[firsts], answered[examples], weights[examples], counts_by_kind)
    return respondents, kind_of[person_of]
