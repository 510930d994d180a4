"""A random forest of label-ranking trees."""

import math
from numbers import Integral, Real

import numpy as np

from wekalr._utils.checks import check_count
from wekalr._utils.listeners import progress
from wekalr._utils.stored import stored
from wekalr._utils.threads import map_in_threads
from wekalr._utils.types import Array
from wekalr.base import Training
from wekalr.data.features import Features
from wekalr.errors import SettingError, counted
from wekalr.rankers.pairwise import PairwiseRanker
from wekalr.rankers.trees import criteria, growth
from wekalr.rankers.trees.ensemble import Forest, RowTree
from wekalr.rankers.trees.splits import columns_of
from wekalr.rankings.pairs import shares_of


@stored("RankingForest", "labels_", _grove=Forest)
class RankingForest(PairwiseRanker):
    """Unpruned label-ranking trees on bootstrap samples, whose leaves' preferences are averaged.

    A leaf with no row that ranks a pair takes that pair's shares from the nearest node above it.
    Rankings may be incomplete or partial.

    Parameters
    ----------
    n_estimators : int
        The number of trees. Each draws as many people as there are, in proportion to their weights.
    max_features : {"sqrt", "log2"}, int, float or None
        How many random features a node tries, or what share of them; it goes on to others if none
        of those helps. None tries all, which is plain bagging.
    ties : {"never", "best", "pivot"}
        Whether to predict ties, and by which rule. LRT's criterion cannot see a tie, so with ties
        the trees split by the Gini impurity of each pair's three outcomes.
    random_state : int
        The seed of the samples and of the features tried.
    n_jobs : int, optional
        The number of threads; -1 is every core. It never changes the result.

    Attributes
    ----------
    labels_ : list of str
        The names of the labels, in the order of the predictions' columns.

    References
    ----------
    de Sá, Soares, Knobbe and Cortez, "Label ranking forests", Expert Systems 34, 2017.

    Examples
    --------
    >>> import wekalr
    >>> data = wekalr.load("demo-commute")
    >>> ranker = wekalr.RankingForest(50).fit(data.X[:200], data.y[:200])
    >>> ranker.predict(data.X[200:201])
    array([[4., 3., 2., 1.]])
    """

    def __init__(
        self,
        n_estimators: int = 100,
        *,
        max_features: str | float | None = "sqrt",
        ties: str = "never",
        random_state: int | None = 1,
        n_jobs: int | None = None,
    ) -> None:
        self.n_estimators = n_estimators
        self.max_features = max_features
        self.ties = ties
        self.random_state = random_state
        self.n_jobs = n_jobs

    def _check_settings(self, n_labels: int | None = None) -> None:
        super()._check_settings()
        check_count("n_estimators", self.n_estimators)
        self._n_tried(1)

    def _n_tried(self, n_features: int) -> int:
        match self.max_features:
            case None:
                return n_features
            case "sqrt":
                return max(1, math.isqrt(n_features))
            case "log2":
                return max(1, n_features.bit_length() - 1)
            case count if isinstance(count, Integral):
                return check_count("max_features", count)
            case share if isinstance(share, Real) and 0 < float(share) <= 1:
                return max(1, int(float(share) * n_features))
        raise SettingError(
            'max_features must be "sqrt", "log2", a whole number, a share up to 1, or None; got '
            f"{self.max_features!r}"
        )

    def _fit(self, training: Training) -> None:
        used = training.usable()
        rules = growth.Rules(
            max_features=self._n_tried(used.features.values.shape[1]), halfway=True
        )
        if self._predicts_ties:
            cells = criteria.outcome_cells(used.outcomes, True)
            rules = rules._replace(n_outcomes=3, min_rows=1.0)
        else:
            cells = criteria.margin_cells(used.rankings)
            rules = rules._replace(n_labels=used.n_labels)
        sample = growth.Sample(*columns_of(used.features), *cells, used.weights)
        order = growth.sorted_rows(sample.columns)
        chances = used.weights / used.weights.sum()

        def grow(rng: np.random.Generator) -> RowTree:
            draws = rng.multinomial(used.row_info.size, chances).astype(float)
            return RowTree.grown(sample._replace(weights=draws), order, rules, rng)

        generators = np.random.default_rng(self.random_state).spawn(self.n_estimators)
        with progress("Growing trees", self.n_estimators) as advance:
            trees = map_in_threads(grow, generators, self.n_jobs, advance)
        self._grove = Forest(np.ascontiguousarray(used.outcomes.T), trees)

    def _contents(self) -> list[str]:
        leaves = [int((tree.feature < 0).sum()) for tree in self._grove.trees]
        return [
            f"It has {counted(len(leaves), 'tree')} of {min(leaves):,} to {max(leaves):,} leaves, "
            f"grown on {counted(self._grove.outcomes.shape[1], 'row')}."
        ]

    def _pairwise(self, features: Features) -> Array:
        totals = self._grove.totals(features.values, self._schema.level_counts > 0, 0, self.n_jobs)
        return shares_of(totals, len(self.labels_))
