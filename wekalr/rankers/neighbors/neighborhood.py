"""The remembered training rows, and the nearest of them to other rows."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from wekalr._utils.shapes import NON_NEGATIVE, array_of
from wekalr._utils.stored import stored
from wekalr._utils.types import Array
from wekalr.errors import DataError
from wekalr.rankers.neighbors import local_models
from wekalr.rankers.neighbors.search import Layout, search_in
from wekalr.rankings import encodings, pairs

WEIGHTINGS = ("uniform", "dudani", "distance")


@stored(
    "Memory",
    weights=array_of(float, "rows", within=NON_NEGATIVE),
    numbers=array_of(float, "rows", "columns"),
    ranks=array_of(float, "rows", "labels", within=None),
)
@dataclass(eq=False)
class TrainingRows:
    numbers: Array
    ranks: Array
    weights: Array
    _finder = None

    @cached_property
    def _distinct(self) -> tuple[Array, Array]:
        """The distinct rankings, and which of them each row has."""
        first, ranking_of = encodings.distinct_rows(np.nan_to_num(self.ranks))
        return self.ranks[first], ranking_of

    def ranking_of(self, rows: Array) -> Array:
        return np.asarray(self._distinct[1][rows])

    def known_share(self) -> float:
        """Return the share of the pairs of labels that a row ranks, on average."""
        m = self.ranks.shape[1]
        counts = np.count_nonzero(~np.isnan(self.ranks), axis=1)
        return float((counts * (counts - 1)).mean() / (m * (m - 1)))

    @cached_property
    def chains(self) -> tuple[Array, Array, Array]:
        """The distinct rankings as `local_models` takes them."""
        ranks = self._distinct[0]
        counts = np.count_nonzero(~np.isnan(ranks), axis=1)
        return encodings.spread_ranks(ranks), encodings.orderings_of(ranks), counts

    @cached_property
    def outcomes(self) -> Array:
        return pairs.outcomes_of(self._distinct[0], True)

    def finder(self, layout: Layout) -> "Finder":
        """Return the search for neighbours, which is made at the first call."""
        if self._finder is None:
            self._finder = Finder(self, layout)
        return self._finder


class Finder:
    def __init__(self, memory: TrainingRows, layout: Layout) -> None:
        self._memory = memory
        self._search = search_in(memory.numbers, layout)

    def around(self, numbers: Array, count: int) -> "Neighborhood":
        distances, rows = self._search(numbers, count)
        if not np.isfinite(distances).all():
            raise DataError("the features are too large to compute with; rescale them")
        return Neighborhood(self._memory, rows, distances)

    def around_own(self, rows: Array, count: int) -> "Neighborhood":
        """Return the neighbours of some training rows, each without itself."""
        with_itself = self.around(self._memory.numbers[rows], count + 1)
        others = with_itself.rows != rows[:, None]
        others[others.all(axis=1), -1] = False  # its twins crowded it out
        neighbours = with_itself.rows[others].reshape(-1, count)
        return Neighborhood(
            self._memory, neighbours, with_itself.distances[others].reshape(-1, count)
        )


@dataclass(frozen=True, eq=False)
class Neighborhood:
    memory: TrainingRows
    rows: Array  # (n, k), the nearest first
    distances: Array

    def nearest(self, count: int) -> "Neighborhood":
        return Neighborhood(self.memory, self.rows[:, :count], self.distances[:, :count])

    def _weighted(self, weighting: str) -> tuple[Array, Array]:
        """Return the index of each neighbour's ranking, and the neighbour's weight."""
        distances = self.distances
        weights = np.ones(self.distances.shape)
        nearest = distances[:, :1]
        farthest = distances[:, -1:]
        if weighting == "dudani":
            np.divide(farthest - distances, farthest - nearest, weights, where=farthest > nearest)
        elif weighting == "distance":
            np.divide(nearest, distances, weights, where=distances > 0)
        return self.memory.ranking_of(self.rows), weights * self.memory.weights[self.rows]

    def centres(self, weighting: str, model: str) -> Array:
        fit = (
            local_models.mallows_centres if model == "mallows" else local_models.plackett_luce_ranks
        )
        return fit(*self.memory.chains, *self._weighted(weighting))

    def shares(self, weighting: str, with_ties: bool) -> Array:
        totals = local_models.outcome_totals(self.memory.outcomes, *self._weighted(weighting))
        totals[:, :, pairs.TIED] *= with_ties
        return pairs.shares_of(totals, self.memory.ranks.shape[1])
