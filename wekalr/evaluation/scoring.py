"""The scores of predictions for one side of a split."""

from collections.abc import Iterable

from wekalr._utils.types import Array
from wekalr.data.dataset import Dataset
from wekalr.data.people import People, Side
from wekalr.metrics import Truth


class FoldScorer:
    def __init__(self, data: Dataset, test: Side) -> None:
        self.truth = Truth(data.rankings[test.rows])
        self.truth.weights = People(data.weights, data.counts).on(test).weights  # maybe all 0

    def scores(self, ranks: Array, names: Iterable[str]) -> dict[str, float]:
        """NaN if no row can be scored. A metric that is not defined here is left out."""
        by_row = self.truth.row_scores(ranks, names)
        return {name: self.truth.mean(found) for name, found in by_row.items()}
