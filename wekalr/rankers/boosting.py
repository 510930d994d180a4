"""Boosting for label ranking."""

from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.base import clone

from wekalr._utils.checks import check_count
from wekalr._utils.listeners import progress
from wekalr._utils.shapes import array_of, list_of
from wekalr._utils.stored import stored
from wekalr._utils.threads import check_not_stopped, map_in_threads
from wekalr._utils.types import Array
from wekalr.base import Training
from wekalr.data.dataset import part_of
from wekalr.data.features import Features
from wekalr.data.row_info import RowInfo, RowSelection
from wekalr.errors import counted
from wekalr.learners.fitting import fit_on
from wekalr.metrics import Truth, check_predictions
from wekalr.rankers.inputs import Inputs, check_learner
from wekalr.rankers.pairwise import PairwiseRanker
from wekalr.rankers.trees.lrt import LRT
from wekalr.rankings.decoding import by_votes
from wekalr.rankings.encodings import to_preferences

_DEPTH = 8


@stored(
    "BoostLR",
    "labels_",
    estimators_=list_of(object, "members"),
    estimator_weights_=array_of(float, "members", within=(0, np.inf)),
)
class BoostLR(PairwiseRanker):
    """AdaBoost.R2 with a ranking loss (Dery and Shmueli, 2020).

    Each round fits a ranker to rows drawn by weight, and gives more weight to the rows on which its
    Kendall's tau is low. The prediction is the members' weighted Borda count, and
    `predict_pairwise` gives their shares of the vote.

    Parameters
    ----------
    estimator : ranker, optional
        By default ``LRT(max_depth=8)``. It decides whether partial orders are taken.
    n_estimators : int
        The most rounds. Boosting ends early when a member's weighted loss is 0, or ½ or more.
    random_state : int
        The seed for drawing rows.
    n_jobs : int, optional
        The number of threads for predicting; rounds run one after another.

    Attributes
    ----------
    estimators_ : list of rankers
        The fitted members, in the order of the rounds.
    estimator_weights_ : ndarray
        The weight of each member's vote.
    labels_ : list of str
        The names of the labels, in the order of the predictions' columns.

    References
    ----------
    Dery and Shmueli, "BoostLR: a boosting-based learning ensemble for label ranking tasks", IEEE
    Access 8, 2020.

    Examples
    --------
    >>> import wekalr
    >>> data = wekalr.load("demo-commute")
    >>> ranker = wekalr.BoostLR(n_estimators=10).fit(data.X[:200], data.y[:200])
    >>> ranker.predict(data.X[200:201])
    array([[4., 3., 2., 1.]])
    """

    def __init__(
        self,
        estimator: Any = None,
        *,
        n_estimators: int = 50,
        random_state: int | None = 1,
        n_jobs: int | None = None,
    ) -> None:
        self.estimator = estimator
        self.n_estimators = n_estimators
        self.random_state = random_state
        self.n_jobs = n_jobs

    @property
    def _learner(self) -> Any:
        return LRT(max_depth=_DEPTH) if self.estimator is None else self.estimator

    def _check_settings(self, n_labels: int | None = None) -> None:
        super()._check_settings()
        check_count("n_estimators", self.n_estimators)
        check_learner(self._learner, "a ranker, like LRT()", n_labels)

    def _is_approximate(self, n_labels: int) -> bool:
        return False

    def _fit(self, training: Training) -> None:
        used = training.usable()
        rng = np.random.default_rng(self.random_state)
        inputs = Inputs(used.features)
        truth = Truth.of(used.rankings)
        chances = used.weights / used.weights.sum()
        votes = []
        no_features = np.empty((len(chances), 0))  # each member gets them in its own form
        equal_rows = replace(used.row_info.unweighted(), costs=None)
        unweighted = replace(used, row_info=equal_rows).to_dataset(no_features)
        self.estimators_: list[Any] = []
        with progress("Boosting", self.n_estimators) as advance:
            for _ in range(self.n_estimators):
                check_not_stopped()
                drawn = _sample(rng.multinomial(used.row_info.size, chances), used.row_info)
                member = clone(self._learner)
                fit_on(member, part_of(unweighted, drawn), inputs.rows_for(member, drawn.rows))
                loss = (
                    1
                    - truth.row_scores(self._ranks_of_member(member, inputs), ["kendall"])[
                        "kendall"
                    ]
                )
                loss /= loss.max() or 1
                error = float((chances * loss).sum())
                if not 0 < error < 0.5:
                    self.estimators_ = self.estimators_ or [member]
                    break
                odds = error / (1 - error)
                self.estimators_.append(member)
                votes.append(-np.log(odds))
                chances = chances * odds ** (1 - loss)
                chances /= chances.sum()
                advance()
        self.estimator_weights_ = np.array(votes or [1.0])

    def _contents(self) -> list[str]:
        votes = self.estimator_weights_
        member = " ".join(repr(self._learner).split())
        return [
            f"It kept {counted(len(votes), 'round')} of {member}. The strongest has "
            f"{votes.max() / votes.sum():.0%} of the vote."
        ]

    def _ranks_of_member(self, member: Any, inputs: Inputs) -> Array:
        rows = np.arange(len(inputs.features))
        predicted = member.predict(inputs.rows_for(member, rows))
        return check_predictions(predicted, (len(rows), len(self.labels_)))

    def _pairwise(self, features: Features) -> Array:
        inputs = Inputs(features)
        n_labels = len(self.labels_)
        by_member = map_in_threads(
            lambda member: self._ranks_of_member(member, inputs), self.estimators_, self.n_jobs
        )
        ahead = np.zeros((len(features), n_labels, n_labels))
        for ranks, weight in zip(by_member, self.estimator_weights_, strict=True):
            ahead += weight / self.estimator_weights_.sum() * to_preferences(ranks)
        # A member that ties a pair gives each label half.
        return np.asarray((1 - np.eye(n_labels) + ahead - ahead.transpose(0, 2, 1)) / 2)

    def _ranks(self, features: Features) -> Array:
        return by_votes(self._pairwise(features))


def _sample(draws: Array, row_info: RowInfo) -> RowSelection:
    """Return a bootstrap sample. Counted rows get new counts, which is quicker than repeats."""
    if row_info.are_counted:
        return RowSelection(np.flatnonzero(draws), draws[draws > 0])
    return RowSelection(np.repeat(np.arange(len(draws)), draws))
