"""Means as the page shows them: rounded so that their intervals show."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from wekalr._utils.types import Array
from wekalr.reports.survey.findings.means import Means

INTERVAL = "95% interval"
_MOST_DECIMALS = 3
_ROUNDING = 1e-9


@dataclass(frozen=True, eq=False)
class Figures:
    """A value with its interval for each item, in per cent or in places."""

    table: Array  # (items, 3): the value, and the low and high ends
    decimals: Array
    are_percentages: bool

    def text(self, item: int) -> str:
        return self._in_words(item, 0)

    def interval(self, item: int) -> str:
        return f"{self._in_words(item, 1)} to {self._in_words(item, 2)}"

    def _in_words(self, item: int, column: int) -> str:
        number = self.table[item, column]
        if self.are_percentages:
            return percent(number / 100, self.decimals[item])
        return f"{number:.{self.decimals[item]}f}"

    def for_drawing(self, names: list[str]) -> pd.DataFrame:
        """Return the rounded numbers. From exact ones, a left-out group's could be worked out."""
        factors = 10.0 ** self.decimals[:, None]
        return pd.DataFrame(np.round(self.table * factors) / factors, names)


def percent(share: float, decimals: int = 0) -> str:
    """Return a share in per cent, which is 0 or 100 only if that is exactly so."""
    step = 10.0**-decimals
    rounded = round(100 * share, decimals)
    if rounded == 0 and share > _ROUNDING:
        return f"<{step:.{decimals}f}%"
    if rounded == 100 and share < 1 - _ROUNDING:
        return f">{100 - step:.{decimals}f}%"
    return f"{abs(rounded):.{decimals}f}%"


def as_percentages(shares: Array, low: Array, high: Array) -> Figures:
    table = 100 * np.column_stack([shares, low, high])
    return Figures(table, _decimals(table, least=0), True)


def shares_of(means: Means) -> Figures:
    return as_percentages(means.values, *means.interval())


def standings_of(means: Means, common_size: int | None) -> Figures:
    """Return mean places if all answers are as long, and else shares of the other items beaten."""
    if common_size is None:
        return shares_of(means)
    low, high = means.interval()
    table = common_size - (common_size - 1) * np.column_stack([means.values, high, low])
    return Figures(table, _decimals(table, least=1), False)


def _decimals(table: Array, least: int) -> Array:
    """Return the decimals that show most intervals well, and more for one that would vanish."""
    widths = np.maximum(table[:, 2] - table[:, 1], 10.0**-_MOST_DECIMALS)
    known = widths[~np.isnan(table[:, 0])]
    usual = max(np.ceil(-np.log10(np.median(known) / 2)), least) if len(known) else least
    return np.asarray(np.fmax(np.ceil(-np.log10(widths)), usual).astype(int))
