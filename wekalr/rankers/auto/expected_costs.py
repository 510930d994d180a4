"""What each label is expected to cost above a row's cheapest, by a forest and a kernel together."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.sparse import csr_array
from scipy.spatial.distance import cdist

from wekalr._utils.batches import row_batches
from wekalr._utils.shapes import NON_NEGATIVE, array_of, number
from wekalr._utils.stored import stored
from wekalr._utils.threads import check_not_stopped
from wekalr._utils.types import Array
from wekalr.base import Training
from wekalr.rankings.costs import regrets

MOST_FEATURES_TRIED = 64
LANDMARKS = 800

# The average is fixed, since a few costly rows would decide a fitted one.
_FOREST_SHARE = 2 / 3
_SHARPNESS = 3.0  # at the mean distance between rows, the kernel has fallen to exp(-3)
_RIDGE = 0.3


@stored(
    "CostForest",
    roots=array_of(int, "trees", within=NON_NEGATIVE),
    features=array_of(int, "nodes", within=NON_NEGATIVE),
    thresholds=array_of(float, "nodes"),
    children=array_of(int, "nodes", 2, within=NON_NEGATIVE),
    leaves=array_of(int, "rows", "trees", within=NON_NEGATIVE),
    weights=array_of(float, "rows", within=(1e-300, np.inf)),
    targets=array_of(float, "rows", "labels"),
)
@dataclass(frozen=True, eq=False)
class CostForest:
    """Extremely randomised trees for all labels at once.

    scikit-learn grows them. They keep the leaf of each training row, which takes far less room than
    each leaf's means, and opens under any version of that library.
    """

    roots: Array
    features: Array
    thresholds: Array
    children: Array  # a leaf is its own child
    leaves: Array
    weights: Array
    targets: Array

    @classmethod
    def grown(
        cls, numbers: Array, targets: Array, weights: Array, n_trees: int, seed: int
    ) -> "CostForest":
        from sklearn.tree import ExtraTreeRegressor  # slow to import

        tried = min(max(numbers.shape[1] // 2, 1), MOST_FEATURES_TRIED)
        columns = np.asfortranarray(numbers, np.float32)
        rows = np.ascontiguousarray(columns)
        random_state = np.random.RandomState(np.random.MT19937(seed))
        parts: list[tuple[Any, ...]] = []
        root = 0
        for _ in range(n_trees):
            check_not_stopped()
            learner = ExtraTreeRegressor(max_features=tried, random_state=random_state)
            tree = learner.fit(columns, targets, weights, check_input=False).tree_
            children = np.column_stack([tree.children_left, tree.children_right])
            children = root + np.where(children < 0, np.arange(len(children))[:, None], children)
            features = np.maximum(tree.feature, 0)
            parts.append(
                ([root], features, tree.threshold.copy(), children, [root + tree.apply(rows)])
            )
            root += len(children)
        roots, features, thresholds, children, leaves = map(
            np.concatenate, zip(*parts, strict=True)
        )
        features, children, leaves = (
            each.astype(np.int32) for each in (features, children, leaves)
        )
        return cls(roots, features, thresholds, children, leaves.T.copy(), weights, targets)

    def estimates(self, numbers: Array) -> Array:
        n_rows, n_trees = self.leaves.shape
        cells = self.leaves.ravel(), np.repeat(np.arange(n_rows), n_trees)
        weights = self.weights[cells[1]]
        shares = weights / np.bincount(cells[0], weights)[cells[0]]
        in_leaves = csr_array((shares / n_trees, cells), (len(self.features), n_rows))
        parts = []
        for rows in row_batches(len(numbers), 4 * n_trees):
            reached = self._descend(numbers[rows].astype(np.float32))
            starts = np.arange(0, reached.size + 1, n_trees)
            shape = len(reached), len(self.features)
            by_leaf = csr_array((np.ones(reached.size), reached.ravel(), starts), shape)
            parts.append(by_leaf @ in_leaves @ self.targets)
        return np.concatenate(parts)

    def _descend(self, numbers: Array) -> Array:
        """Return the leaf of each row in each tree."""
        nodes = np.tile(self.roots, len(numbers))
        moving = np.arange(len(nodes))
        while len(moving):
            at = nodes[moving]
            goes_right = numbers[moving // len(self.roots), self.features[at]] > self.thresholds[at]
            nodes[moving] = self.children[at, goes_right.astype(int)]
            moving = moving[nodes[moving] != at]
        return nodes.reshape(len(numbers), len(self.roots))


@stored(
    "CostKernel",
    landmarks=array_of(float, "landmarks", "columns"),
    gamma=number(within=NON_NEGATIVE),
    coefficients=array_of(float, "landmarks", "labels"),
    means=array_of(float, "labels"),
)
@dataclass(frozen=True, eq=False)
class CostKernel:
    """Kernel ridge regression on city-block distances, by Nyström's method."""

    landmarks: Array
    gamma: float
    coefficients: Array
    means: Array

    @classmethod
    def fitted(cls, numbers: Array, targets: Array, weights: Array, seed: int) -> "CostKernel":
        landmarks = numbers[np.random.default_rng(seed).permutation(len(numbers))[:LANDMARKS]]
        distances = cdist(landmarks, landmarks, "cityblock")
        gamma = _SHARPNESS / (distances.mean() or 1.0)
        means = np.average(targets, axis=0, weights=weights)
        # Rows that repeat make the kernel singular, so a little is added to its diagonal.
        system = _RIDGE * np.exp(-gamma * distances) + 1e-8 * np.eye(len(landmarks))
        right_side = np.zeros((len(landmarks), targets.shape[1]))
        for rows in row_batches(len(numbers), len(landmarks)):
            likeness = np.exp(-gamma * cdist(numbers[rows], landmarks, "cityblock"))
            weighted = likeness.T * weights[rows]
            system += weighted @ likeness
            right_side += weighted @ (targets[rows] - means)
        return cls(landmarks, float(gamma), np.linalg.solve(system, right_side), means)

    def estimates(self, numbers: Array) -> Array:
        parts = [
            np.exp(-self.gamma * cdist(numbers[rows], self.landmarks, "cityblock"))
            @ self.coefficients
            for rows in row_batches(len(numbers), len(self.landmarks))
        ]
        return np.asarray(self.means + np.concatenate(parts))


@stored("ExpectedCosts", "power", "n_trees", "seed", forest=CostForest, kernel=CostKernel)
@dataclass(frozen=True, eq=False)
class ExpectedCosts:
    """Estimates a power of each label's regret. The root is far less noisy where runs time out."""

    power: float
    n_trees: int
    seed: int
    forest: CostForest | None = None
    kernel: CostKernel | None = None

    def fitted(self, numbers: Array, training: Training) -> "ExpectedCosts":
        assert training.costs is not None
        targets = _targets(training.costs, training.weights, self.power)
        forest = CostForest.grown(numbers, targets, training.weights, self.n_trees, self.seed)
        kernel = CostKernel.fitted(numbers, targets, training.weights, self.seed)
        return replace(self, forest=forest, kernel=kernel)

    def margins(self, numbers: Array) -> Array:
        assert self.forest is not None and self.kernel is not None
        estimates = _FOREST_SHARE * self.forest.estimates(numbers)
        estimates += (1 - _FOREST_SHARE) * self.kernel.estimates(numbers)
        first, second = np.triu_indices(estimates.shape[1], 1)
        return np.asarray(estimates[:, second] - estimates[:, first])


def _targets(costs: Array, weights: Array, power: float) -> Array:
    """Return the regrets to a power, in no unit. An unknown one gets its label's mean."""
    is_known = ~np.isnan(costs) & ((~np.isnan(costs)).sum(axis=1, keepdims=True) > 1)
    excess = np.where(is_known, regrets(costs), 0)
    # In single precision, the last bits that the unit of the costs leaves cannot turn a split.
    targets = (excess / (excess.max() or 1.0)).astype(np.float32).astype(float) ** power
    known_weights = weights @ is_known
    means = np.divide(
        weights @ targets, known_weights, np.ones(costs.shape[1]), where=known_weights > 0
    )
    return np.ascontiguousarray(np.where(is_known, targets, means))
