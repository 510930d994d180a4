"""Extremely randomised trees on the known outcomes of label pairs."""

from dataclasses import dataclass, replace

import numpy as np

from wekalr._utils.shapes import NON_NEGATIVE, number
from wekalr._utils.stored import stored
from wekalr._utils.threads import check_not_stopped
from wekalr._utils.types import Array
from wekalr.base import Training
from wekalr.rankers.trees import criteria, growth
from wekalr.rankers.trees.ensemble import Forest, RowTree
from wekalr.rankings.pairs import AHEAD, BEHIND, TIED

MAX_PAIRS = 45  # with more, each tree splits by a random sample of them
_FLOOR = 0.01  # keeps a unanimous vote finite as log-odds


@stored(
    "PairTrees",
    "n_trees",
    "max_features",
    "min_rows",
    "seed",
    smoothing=number(within=NON_NEGATIVE),
    grove=Forest,
    with_ties=bool,
)
@dataclass(frozen=True, eq=False)
class PairTrees:
    n_trees: int
    max_features: int
    min_rows: float
    smoothing: float
    seed: int
    grove: Forest | None = None
    with_ties: bool = False

    def fitted(self, numbers: Array, training: Training) -> "PairTrees":
        outcomes = training.outcomes
        rng = np.random.default_rng(self.seed)
        columns = np.ascontiguousarray(numbers.T)
        trees: list[RowTree] = []
        order = growth.sorted_rows(columns)
        is_nominal = np.zeros(len(columns), dtype=bool)
        rules = growth.Rules(
            n_outcomes=2 + training.with_ties,
            min_rows=float(self.min_rows),
            max_features=self.max_features,
            random_cuts=True,
        )
        for _ in range(self.n_trees):
            check_not_stopped()
            if not trees or outcomes.shape[1] > MAX_PAIRS:
                pairs = rng.permutation(outcomes.shape[1])[:MAX_PAIRS]
                cells, n_pairs = criteria.outcome_cells(outcomes[:, pairs], training.with_ties)
            sample = growth.Sample(columns, is_nominal, cells, n_pairs, training.weights)
            trees.append(RowTree.grown(sample, order, rules, rng))
        grove = Forest(np.ascontiguousarray(outcomes.T), trees)
        return replace(self, grove=grove, with_ties=training.with_ties)

    def margins(self, numbers: Array) -> Array:
        assert self.grove is not None
        is_nominal = np.zeros(numbers.shape[1], dtype=bool)
        shares = self.grove.totals(numbers, is_nominal, self.smoothing)
        ahead = shares[:, :, AHEAD]
        behind = shares[:, :, BEHIND]
        tied = shares[:, :, TIED]
        margins = [np.log((ahead + _FLOOR) / (behind + _FLOOR))]
        if self.with_ties:
            margins.append(np.log((tied + _FLOOR) / (ahead + behind + _FLOOR)))
        return np.hstack(margins)
