"""Weighted means of shares, with intervals and tests that assume no model."""

from dataclasses import dataclass

import numpy as np
from scipy import stats

from wekalr._utils.types import Array
from wekalr.data.row_info import RowInfo
from wekalr.evaluation.statistics import ALPHA

_ROUNDING = 1e-12


@dataclass(frozen=True, eq=False)
class Means:
    """A mean between 0 and 1 for each item. It is NaN where no answer counts."""

    values: Array
    influence: Array  # (units, items); its products are the covariance
    n_answers: Array
    n_units: Array
    effective_size: Array

    def interval(self) -> tuple[Array, Array]:
        """Return Wilson's 95% interval, for as many people as would give a share this error."""
        freedom = np.maximum(self.effective_size - 1, 1)
        variance = (self.influence**2).sum(axis=0) * self.effective_size / freedom
        of_one_person = self.values * (1 - self.values)
        # One more person might have answered quite otherwise, even if all agree so far.
        variance += of_one_person / self.effective_size**2
        size = np.divide(
            of_one_person, variance, self.effective_size.copy(), where=of_one_person > _ROUNDING
        )
        t = stats.t.ppf(1 - ALPHA / 2, freedom)
        middle = (self.values * size + t**2 / 2) / (size + t**2)
        reach = t * np.sqrt(size * of_one_person + t**2 / 4) / (size + t**2)
        return np.clip(middle - reach, 0, 1), np.clip(middle + reach, 0, 1)

    def z_of_gaps(self) -> Array:
        """Return, at ``[a, b]``, by how many standard errors a's mean is above b's."""
        covariance = self.influence.T @ self.influence
        variances = covariance.diagonal()
        gaps = np.subtract.outer(self.values, self.values)
        sizes = np.minimum.outer(self.effective_size, self.effective_size)
        # If there were no gap, it would itself be part of the spread.
        squares = np.add.outer(variances, variances) - 2 * covariance + gaps**2 / sizes
        return z_scores(gaps, squares)


def means_of(values: Array, is_counted: Array, people: RowInfo) -> Means:
    """Return the mean of each column, over the rows that count in it."""
    totals = people.weights @ is_counted
    totals[totals == 0] = np.nan
    means = np.clip(people.weights @ (values * is_counted) / totals, 0, 1)
    influence = people.by_unit(np.where(is_counted, values - means, 0)) / totals
    effective_size = totals**2 / (people.by_unit(is_counted) ** 2).sum(axis=0)
    n_answers = count_answers(is_counted, people)
    return Means(means, influence, n_answers, count_units(is_counted, people), effective_size)


def count_answers(is_counted: Array, people: RowInfo) -> Array:
    return np.asarray(
        is_counted.sum(axis=0) if people.counts is None else people.counts @ is_counted
    )


def count_units(is_counted: Array, people: RowInfo) -> Array:
    """Return how many people or groups of rows count in each column."""
    if people.groups is None:
        return count_answers(is_counted, people)
    return np.asarray((people.by_unit(is_counted) > 0).sum(axis=0))


def z_of_sums(values: Array, people: RowInfo) -> Array:
    """Return by how many standard errors the weighted sum of each column is above 0."""
    shares = people.weights / people.weights.sum()
    squares = (people.by_unit(values) ** 2).sum(axis=0) / people.weights.sum() ** 2
    return z_scores(shares @ values, squares)


def z_scores(gaps: Array, variances: Array) -> Array:
    is_gap = np.abs(gaps) > _ROUNDING
    return np.asarray(
        np.divide(gaps, np.sqrt(np.abs(variances)), np.zeros(gaps.shape), where=is_gap)
    )


def is_clear(z: Array, n_tests: int = 1, alpha: float = ALPHA) -> Array:
    """Return whether z is above 0 beyond chance, by Bonferroni's rule over two-sided tests."""
    return np.asarray(z > stats.norm.isf(alpha / 2 / max(n_tests, 1)))
