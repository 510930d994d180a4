"""The difference between two methods that ran on the same folds, and its sampling error."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import inf, sqrt

import numpy as np
from scipy import stats

from wekalr._utils.types import Array
from wekalr.evaluation.statistics import ALPHA

_NOISE = 1e-10  # a smaller gap is rounding


@dataclass(frozen=True)
class Gap:
    mean: float
    error: float  # the standard error; infinite where one fold is all there is
    freedom: float  # the degrees of freedom of that estimate

    @classmethod
    def of_folds(cls, differences: Array, test_per_training_row: float) -> "Gap":
        """Return the mean gap, with Nadeau and Bengio's error for folds that share training rows.

        The ratio is 0 where each difference comes from data of its own.
        """
        count = len(differences)
        mean = float(np.mean(differences))
        if count < 2:
            return cls(mean, inf, 1)
        variance = float(np.var(differences, ddof=1)) * (1 / count + test_per_training_row)
        return cls(mean, sqrt(variance), count - 1)

    @classmethod
    def mean_of(cls, gaps: Sequence["Gap"], independent: bool) -> "Gap":
        """Return the mean gap over datasets.

        Unless they are independent, their errors are taken to add up in full.
        """
        mean = float(np.mean([gap.mean for gap in gaps]))
        errors = [gap.error for gap in gaps]
        variance = sum(error**2 for error in errors)
        if not independent or not 0 < variance < inf:
            return cls(mean, float(np.mean(errors)), min(gap.freedom for gap in gaps))
        freedom = 1 / sum((gap.error**2 / variance) ** 2 / gap.freedom for gap in gaps)  # Welch
        return cls(mean, sqrt(variance) / len(gaps), freedom)

    def reach(self, n_tests: int = 1) -> float:
        """Return half the width of the interval round the mean."""
        return float(stats.t.isf(ALPHA / 2 / n_tests, self.freedom) * self.error)

    def side(self, of: float = 0.0, n_tests: int = 1) -> int:
        """Return 1 or -1 if the gap is surely above or below a value, and else 0."""
        is_sure = abs(self.mean - of) > max(self.reach(n_tests), _NOISE)
        return int(np.sign(self.mean - of)) if is_sure else 0

    def __str__(self) -> str:
        error = (
            f"{self.error:.{3 if self.error >= 5e-4 else 4}f}" if self.error < inf else "unknown"
        )
        return f"{self.mean:+.{3 if abs(self.mean) >= 5e-4 else 4}f} (standard error {error})"
