"""Many trees on one table of pair outcomes, and the average of their leaves."""

from dataclasses import dataclass
from math import comb
from typing import Any

import numpy as np

from wekalr._utils.jit import jit
from wekalr._utils.state_checks import require, require_array, require_list, require_number
from wekalr._utils.stored import stored
from wekalr._utils.threads import map_in_threads, thread_count
from wekalr._utils.types import Array
from wekalr.rankers.trees import growth
from wekalr.rankers.trees.splits import SPLIT_FIELDS, Splits
from wekalr.rankings.pairs import UNKNOWN


@stored("RowTree", *SPLIT_FIELDS, "spans", "rows", "weights")
@dataclass(frozen=True, eq=False)
class RowTree(Splits):
    """A tree that remembers each node's rows, which take far less room than its pairs' shares."""

    spans: Array  # (nodes, 2): where in `rows` they start and end
    rows: Array
    weights: Array  # of `rows`

    @classmethod
    def grown(
        cls, sample: growth.Sample, order: Array, rules: growth.Rules, rng: np.random.Generator
    ) -> "RowTree":
        """On the rows that have weight."""
        own = order[(sample.weights > 0)[order]].reshape(len(order), -1)
        (feature, value, missing_left, left), spans, *_ = growth.grow(sample, own, rules, rng)
        rows, weights = own[-1].copy(), sample.weights[own[-1]]
        narrow = feature.astype(np.int32), value, missing_left, left.astype(np.int32)
        return cls(*narrow, spans, rows, weights)

    def check_state(self, n_features: int, n_rows: int) -> None:
        self.check_splits(n_features)
        require_array(self.rows, "a tree's row", int, [None], (0, n_rows - 1))
        require_array(self.weights, "a row's weight", float, self.rows.shape, (0, np.inf))
        require_array(self.spans, "a node's span", int, [len(self.left), 2], (0, len(self.rows)))
        require((self.spans[:, 0] <= self.spans[:, 1]).all(), "a node's span")


@stored("Grove", "outcomes", "trees")
@dataclass(frozen=True, eq=False)
class Grove:
    outcomes: Array  # (pairs, n)
    trees: list[RowTree]

    def check_state(self, n_trees: Any, n_features: int, n_labels: int) -> None:
        require_array(self.outcomes, "an outcome", int, [comb(n_labels, 2), None], (0, UNKNOWN))
        require_number(n_trees, "the number of trees", int, (1, np.inf))
        require_list(self.trees, "the list of trees", RowTree, n_trees)
        for tree in self.trees:
            tree.check_state(n_features, self.outcomes.shape[1])

    def totals(
        self, values: Array, is_nominal: Array, smoothing: float = 0, n_jobs: int | None = None
    ) -> Array:
        """(rows, pairs, 3): the mean over the trees of each outcome's share in the row's leaf.

        A node counts its parent's shares as `smoothing` more rows. In any case it takes them for a
        pair that none of its own rows ranks.
        """
        totals = np.zeros((len(self.outcomes), len(values), UNKNOWN))

        def leaves_of(tree: RowTree) -> Array:
            return tree.leaves(values, is_nominal).astype(np.int32)

        def add(pairs: slice) -> None:
            for tree, found in zip(self.trees, leaves, strict=True):
                nodes = tree.feature, tree.left, tree.spans, tree.rows, tree.weights
                _add_shares(*nodes, found, self.outcomes[pairs], float(smoothing), totals[pairs])

        # Threads share out the pairs, not the trees, so that every sum keeps its order.
        leaves, step = (
            map_in_threads(leaves_of, self.trees, n_jobs),
            len(totals) // thread_count(n_jobs) + 1,
        )
        map_in_threads(add, [slice(at, at + step) for at in range(0, len(totals), step)], n_jobs)
        return totals.transpose(1, 0, 2) / len(self.trees)


@jit
def _add_shares(
    feature: Array,
    left: Array,
    spans: Array,
    rows: Array,
    weights: Array,
    leaves: Array,
    outcomes: Array,
    smoothing: float,
    totals: Array,
) -> None:
    parent, needed = np.zeros(len(feature), np.int64), np.zeros(len(feature), np.bool_)
    needed[leaves] = True
    for inner in np.flatnonzero(feature >= 0)[::-1]:
        parent[left[inner]] = parent[left[inner] + 1] = inner
        needed[inner] = needed[left[inner]] or needed[left[inner] + 1]
    path_nodes = np.flatnonzero(needed)
    running, shares = np.zeros((len(rows) + 1, UNKNOWN)), np.empty((len(feature), UNKNOWN))
    for pair in range(len(outcomes)):
        for at in range(len(rows)):
            found = outcomes[pair, rows[at]]
            for outcome in range(UNKNOWN):
                running[at + 1, outcome] = running[at, outcome] + weights[at] * (found == outcome)
        shares[0] = 0.0
        for node in path_nodes:
            start, end, prior = spans[node, 0], spans[node, 1], smoothing * (node > 0)
            known = 0.0
            for outcome in range(UNKNOWN):
                known += running[end, outcome] - running[start, outcome]
            for outcome in range(UNKNOWN):
                own, inherited = (
                    running[end, outcome] - running[start, outcome],
                    shares[parent[node], outcome],
                )
                shares[node, outcome] = (
                    (own + prior * inherited) / (known + prior) if known else inherited
                )
        for row in range(len(leaves)):
            for outcome in range(UNKNOWN):
                totals[pair, row, outcome] += shares[leaves[row], outcome]
