"""Many trees on one table of pair outcomes, and the average of their leaves."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from wekalr._utils.shapes import NON_NEGATIVE, array_of, list_of
from wekalr._utils.stored import stored
from wekalr._utils.threads import map_in_threads
from wekalr._utils.types import Array
from wekalr.rankers.trees import growth
from wekalr.rankers.trees.leaf_shares import add_shares, paths_to, running_sums
from wekalr.rankers.trees.splits import SPLIT_FIELDS, Splits
from wekalr.rankings.pairs import TIED, UNKNOWN

_PAIRS_AT_ONCE = 128


@stored(
    "RowTree",
    **SPLIT_FIELDS,
    spans=array_of(int, "nodes", 2, within=NON_NEGATIVE),
    rows=array_of(int, "rows", within=NON_NEGATIVE),
    weights=array_of(float, "rows", within=NON_NEGATIVE),
)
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
        """Grow a tree on the rows that have weight."""
        own_order = order[(sample.weights > 0)[order]].reshape(len(order), -1)
        (feature, value, missing_left, left), spans, *_ = growth.grow(sample, own_order, rules, rng)
        rows = own_order[-1].copy()
        weights = sample.weights[own_order[-1]]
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


@stored("Grove", outcomes=array_of(int, "pairs", None, within=(0, UNKNOWN)), trees=list_of(RowTree))
@dataclass(frozen=True, eq=False)
class Forest:
    """The trees, and the outcome of each pair in each training row."""

    outcomes: Array  # (pairs, n)
    trees: list[RowTree]

    def totals(
        self, values: Array, is_nominal: Array, smoothing: float = 0, n_jobs: int | None = None
    ) -> Array:
        """Return the (rows, pairs, 3) mean, over the trees, of each outcome's share in a row's
        leaf.

        A node counts its parent's shares as `smoothing` more rows. In any case it takes them for a
        pair that none of its own rows ranks.
        """
        paths = map_in_threads(lambda tree: tree.paths(values, is_nominal), self.trees, n_jobs)
        has_sums = smoothing > 0 or self._needs_running_sums
        stride = self._stride if has_sums else 2**40
        sums = self._running_sums if has_sums else None

        def of_block(block: int) -> Array:
            outcomes = self._blocks[block]
            totals = np.zeros((len(values), self._n_outcomes, outcomes.shape[1]))
            table = np.empty((max(len(lines) for lines, _ in paths), *totals.shape[1:]))
            for number, (tree, tree_paths) in enumerate(zip(self.trees, paths, strict=True)):
                running = sums[block][number] if sums else totals[:0]
                sample = tree.rows, tree.weights, outcomes
                add_shares(*tree_paths, *sample, running, stride, float(smoothing), table, totals)
            return totals.transpose(0, 2, 1)

        # Threads share out the pairs, not the trees, so that every sum keeps its order.
        blocks = map_in_threads(of_block, range(len(self._blocks)), n_jobs)
        shares = np.zeros((len(values), len(self.outcomes), UNKNOWN))
        np.concatenate(blocks, axis=1, out=shares[:, :, : self._n_outcomes])
        return np.divide(shares, len(self.trees), out=shares)

    @cached_property
    def _n_outcomes(self) -> int:
        return TIED + bool((self.outcomes == TIED).any())

    @cached_property
    def _blocks(self) -> list[Array]:
        """The outcomes by row, for as many pairs at a time as stay in the processor's cache."""
        starts = range(0, len(self.outcomes), _PAIRS_AT_ONCE)
        return [np.ascontiguousarray(self.outcomes[at : at + _PAIRS_AT_ONCE].T) for at in starts]

    @property
    def _stride(self) -> int:
        """The rows between running sums, which then take about as much room as the tree."""
        return max(len(self.outcomes) // 4, 16)

    @cached_property
    def _needs_running_sums(self) -> bool:
        """Whether a leaf's shares may depend on many rows, even with no smoothing."""
        leaves = (tree.spans[tree.feature < 0] for tree in self.trees)
        is_large = any((spans[:, 1] - spans[:, 0]).max() > 2 * self._stride for spans in leaves)
        return is_large or bool((self.outcomes == UNKNOWN).any())

    @cached_property
    def _running_sums(self) -> list[list[Array]]:
        return [
            [
                running_sums(tree.rows, tree.weights, block, self._n_outcomes, self._stride)
                for tree in self.trees
            ]
            for block in self._blocks
        ]
