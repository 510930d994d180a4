"""Ranking by pairwise comparison."""

from collections.abc import Sequence
from typing import Any

from wekalr._utils.checks import check_choice
from wekalr._utils.stored import stored
from wekalr._utils.types import Array
from wekalr.rankers.reduction.base import REDUCTION_FIELDS, Plan, Reduction
from wekalr.rankings import decoding
from wekalr.rankings.decoding import SubsetOutput
from wekalr.rankings.subsets import check_subsets, choose_subsets


@stored("RPC", **REDUCTION_FIELDS)
class RPC(Reduction):
    """One binary model per label pair; labels are sorted by their summed votes.

    Equal sums go in declared order. A pair with one class gives that label a whole vote, and a pair
    with no rows gives each label half. Given costs, a row weighs as the pair's difference in cost.

    Parameters
    ----------
    estimator : classifier, optional
        Any scikit-learn classifier; `J48` by default.
    voting : {"soft", "hard"}
        Sum probabilities, as WEKA-LR does, or wins. A learner with no `predict_proba` votes 0 or 1.
    ties : {"never", "best", "pivot"}
        Unless "never", each pair has a third class for a tie, and this rule turns the votes into
        ranks with ties: the highest expected tau_x, or the pivot rule.
    n_jobs : int, optional
        The number of threads; -1 is every core. It never changes the result.
    engine : {"auto", "builder", "weka"}
        What grows J48's and RandomForest's trees, which are the same either way. By "auto", Weka
        grows those that are kept, and the faster tree builder those that are thrown away.

    Attributes
    ----------
    subsets_ : list of tuple
        The label indices of each pair.
    models_ : list
        For each pair, its `orderings` and fitted `estimator`; None if it had no rows.
    labels_ : list of str
        The names of the labels, in the order of the predictions' columns.

    References
    ----------
    Hüllermeier, Fürnkranz, Cheng and Brinker, "Label ranking by learning pairwise preferences",
    Artificial Intelligence 172, 2008.

    Examples
    --------
    >>> import wekalr
    >>> data = wekalr.load("demo-commute")
    >>> ranker = wekalr.RPC(wekalr.Logistic()).fit(data.X[:200], data.y[:200])
    >>> ranker.predict(data.X[200:201])
    array([[4., 3., 2., 1.]])
    """

    def __init__(
        self,
        estimator: Any = None,
        *,
        voting: str = "soft",
        n_jobs: int | None = None,
        ties: str = "never",
        engine: str = "auto",
    ) -> None:
        self.estimator = estimator
        self.voting = voting
        self.n_jobs = n_jobs
        self.ties = ties
        self.engine = engine

    def _check_settings(self, n_labels: int | None = None) -> None:
        super()._check_settings()
        check_choice("voting", self.voting, ("soft", "hard"))
        if n_labels is not None:
            self._model_counts(n_labels)

    def _model_counts(self, n_labels: int) -> dict[int, int]:
        return {2: check_subsets(n_labels, [2])[0]}

    def _plan(self, n_labels: int) -> Plan:
        return Plan(choose_subsets(n_labels, [2]), with_ties=self._predicts_ties)

    def _is_approximate(self, n_labels: int) -> bool:
        return self._predicts_ties and decoding.searches_locally(self.ties, n_labels)

    @property
    def _uses_probabilities(self) -> bool:
        check_choice("voting", self.voting, ("soft", "hard"))
        return self.voting == "soft"

    def _combine(self, outputs: Sequence[SubsetOutput], n_rows: int, n_labels: int) -> Array:
        votes = decoding.pairwise_probabilities(outputs, n_rows, n_labels, self._uses_probabilities)
        if self._predicts_ties:
            return decoding.ranks_from_pairs(votes, self.ties)
        return decoding.by_votes(votes)
