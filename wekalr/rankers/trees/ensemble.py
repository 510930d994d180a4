"""Many trees on one table of pair outcomes, and the average of their leaves."""

from dataclasses import dataclass
from functools import cached_property
from math import comb
from typing import Any

import numpy as np

from wekalr._utils.state_checks import require, require_array, require_list, require_number
from wekalr._utils.stored import stored
from wekalr._utils.threads import map_in_threads
from wekalr._utils.types import Array
from wekalr.rankers.trees import growth
from wekalr.rankers.trees.leaf_shares import add_shares, paths_to, running_sums
from wekalr.rankers.trees.splits import SPLIT_FIELDS, Splits
from wekalr.rankings.pairs import TIED, UNKNOWN

_PAIRS_AT_ONCE = 128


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
        rows = own[-1].copy()
        weights = sample.weights[own[-1]]
        narrow = feature.astype(np.int32), value, missing_left, left.astype(np.int32)
        return cls(*narrow, spans, rows, weights)

    @cached_property
    def _parents(self) -> Array:
        parent = np.zeros(len(self.left), np.int64)
        inner = np.flatnonzero(self.feature >= 0)
        parent[self.left[inner]] = parent[self.left[inner] + 1] = inner
        return parent

    def paths(self, values: Array, is_nominal: Array) -> tuple[Array, Array]:
        return paths_to(self.leaves(values, is_nominal), self._parents, self.spans)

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
        paths = map_in_threads(lambda tree: tree.paths(values, is_nominal), self.trees, n_jobs)
        has_sums = smoothing > 0 or self._looks_far
        stride = self._stride if has_sums else 2**40
        sums = self._running_sums if has_sums else None

        def of_block(block: int) -> Array:
            outcomes = self._blocks[block]
            totals = np.zeros((len(values), self._kinds, outcomes.shape[1]))
            table = np.empty((max(len(lines) for lines, _ in paths), *totals.shape[1:]))
            for at, (tree, found) in enumerate(zip(self.trees, paths, strict=True)):
                running = sums[block][at] if sums else totals[:0]
                sample = tree.rows, tree.weights, outcomes
                add_shares(*found, *sample, running, stride, float(smoothing), table, totals)
            return totals.transpose(0, 2, 1)

        # Threads share out the pairs, not the trees, so that every sum keeps its order.
        blocks = map_in_threads(of_block, range(len(self._blocks)), n_jobs)
        shares = np.zeros((len(values), len(self.outcomes), UNKNOWN))
        np.concatenate(blocks, axis=1, out=shares[:, :, : self._kinds])
        return np.divide(shares, len(self.trees), out=shares)

    @cached_property
    def _kinds(self) -> int:
        return TIED + bool((self.outcomes == TIED).any())

    @cached_property
    def _blocks(self) -> list[Array]:
        """The outcomes by row, for as many pairs at a time as stay in the processor's cache."""
        starts = range(0, len(self.outcomes), _PAIRS_AT_ONCE)
        return [np.ascontiguousarray(self.outcomes[at : at + _PAIRS_AT_ONCE].T) for at in starts]

    @property
    def _stride(self) -> int:
        """At this one, a tree's running sums take about as much room as the tree."""
        return max(len(self.outcomes) // 4, 16)

    @cached_property
    def _looks_far(self) -> bool:
        """Whether a leaf's shares may depend on many rows, even with no smoothing."""
        leaves = (tree.spans[tree.feature < 0] for tree in self.trees)
        is_large = any((spans[:, 1] - spans[:, 0]).max() > 2 * self._stride for spans in leaves)
        return is_large or bool((self.outcomes == UNKNOWN).any())

    @cached_property
    def _running_sums(self) -> list[list[Array]]:
        return [
            [
                running_sums(tree.rows, tree.weights, block, self._kinds, self._stride)
                for tree in self.trees
            ]
            for block in self._blocks
        ]
