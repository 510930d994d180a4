"""A ranker that blends several learners, judged on the training rows alone."""

import math
from dataclasses import replace
from typing import Any

import numpy as np
from scipy.special import expit

from wekalr._utils.checks import check_count, check_positive
from wekalr._utils.listeners import progress
from wekalr._utils.process_wide import one_blas_thread
from wekalr._utils.shapes import array_of, list_of, number, optional
from wekalr._utils.stored import stored
from wekalr._utils.threads import map_in_threads
from wekalr._utils.types import Array
from wekalr.base import Training
from wekalr.data.features import Features
from wekalr.learners.preparation import too_large
from wekalr.rankers.auto import menu
from wekalr.rankers.auto.blend import choose_by_regret, fit_blend, regrets_of_votes
from wekalr.rankers.auto.members import Member, pair_signs
from wekalr.rankers.auto.normal_scores import NormalScores
from wekalr.rankers.pairwise import PairwiseRanker
from wekalr.rankers.scaled import SCALING_FIELDS, ScaledRanker
from wekalr.rankings.costs import by_mean_cost
from wekalr.rankings.decoding import by_votes, consensus_by
from wekalr.rankings.pairs import as_pairwise
from wekalr.splitting.folds import Split, all_tested, inner_folds
from wekalr.splitting.loop import run_on_splits

_MIN_ROWS = 10


def _mostly_has_costs(rows: Training) -> bool:
    if rows.costs is None:
        return False
    has_two = (~np.isnan(rows.costs)).sum(axis=1) > 1
    return bool(np.average(has_two, weights=rows.weights) >= 0.5)


@stored(
    "AutoRanker",
    "labels_",
    _consensus=array_of(float, "labels"),
    _tie_bias=number(),
    _uses_costs=bool,
    _normal=optional(NormalScores),
    choice_=str,
    candidates_=list_of(dict),
    _members=list_of(Member, "members"),
    _coefficients=array_of(float, "members"),
    _tie_coefficients=optional(array_of(float, "members")),
    **SCALING_FIELDS,
)
class AutoRanker(ScaledRanker, PairwiseRanker):
    """Blends linear and kernel models, trees and a neural network, by inner cross-validation.

    That is stacking. Each member gives log-odds for every label pair. A logistic regression with
    non-negative weights, fitted on held-out training rows, combines them; members with little
    weight are dropped. The prediction has the least expected Kendall loss: exactly up to 12 labels,
    and by local search above. Printing a fitted ranker shows what it chose.

    Given costs, and not asked for ties, it estimates the root of what each label costs above the
    cheapest, by a forest and a kernel, and puts the least first. It takes the expected cost itself,
    or a linear model, if that has clearly less regret on held-out rows. Numeric features become
    normal scores, since the sizes of problems often span many powers of ten.

    Parameters
    ----------
    budget : float
        How much work to do, in units of about a second on one core. Work is reckoned from the
        data's shape and never from the clock, so the result depends only on data and seed.
    ties : {"never", "best", "pivot"}
        Unless "never", a second blend learns whether each pair ties, and this rule ranks with ties.
    random_state : int
        The seed of the inner folds and the learners.
    n_jobs : int, optional
        The number of threads; -1 is every core. It never changes the result.

    Attributes
    ----------
    choice_ : str
        The members kept, with their shares of the blend.
    candidates_ : list of dict
        For each member tried: its `name`, its held-out pairwise `kendall`, and its `share`; with
        costs also its held-out `regret`.
    labels_ : list of str
        The names of the labels, in the order of the predictions' columns.

    References
    ----------
    Wolpert, "Stacked generalization", Neural Networks 5, 1992.

    Geurts, Ernst and Wehenkel, "Extremely randomized trees", Machine Learning 63, 2006.

    Examples
    --------
    >>> import wekalr
    >>> data = wekalr.load("demo-commute")
    >>> ranker = wekalr.AutoRanker(budget=0.5).fit(data.X[:200], data.y[:200])
    >>> ranker.predict(data.X[200:201])
    array([[4., 3., 2., 1.]])
    """

    _revision = 2

    choice_: str
    _coefficients: Array
    _tie_coefficients: Array | None
    _consensus: Array
    _normal: NormalScores | None

    def __init__(
        self,
        *,
        budget: float = 40.0,
        random_state: int = 1,
        n_jobs: int | None = None,
        ties: str = "never",
    ) -> None:
        self.budget = budget
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.ties = ties

    def _check_settings(self, n_labels: int | None = None) -> None:
        super()._check_settings()
        check_positive("budget", self.budget, math.inf)
        check_count("random_state", self.random_state, 0)

    def _fold_record(self) -> dict[str, Any]:
        return {"choice": self.choice_}

    def _fit(self, training: Training) -> None:
        used = training.usable()
        used = replace(used, row_info=used.row_info.rescaled())
        self._uses_costs = _mostly_has_costs(used) and not self._predicts_ties
        if used.costs is not None and self._uses_costs:
            self._consensus = by_mean_cost(used.costs, used.weights)
            self._normal = NormalScores.of(training.features, training.weights)
        else:
            used = replace(used, row_info=replace(used.row_info, costs=None))
            self._normal = None
            self._consensus = consensus_by(self.ties, used.rankings, used.weights)
        self._learn_scaling(self._normalised(training.features), training.weights)
        self._members: list[Member] = []
        self._coefficients = np.zeros(0)
        self._tie_coefficients = None
        self._tie_bias = 0.0
        self.candidates_: list[dict[str, Any]] = []
        if used.row_info.size >= _MIN_ROWS and len(self._centre):
            with one_blas_thread:
                self._blend(self._numbers(used.features), used)
        kept = sorted(
            (member for member in self.candidates_ if member["share"]),
            key=lambda member: -member["share"],
        )
        self.choice_ = (
            " + ".join(f"{member['share']:.0%} {member['name']}" for member in kept)
            or "the consensus ranking"
        )

    def _normalised(self, features: Features) -> Features:
        return features if self._normal is None else self._normal.applied(features)

    def _numbers(self, features: Features) -> Array:
        return super()._numbers(self._normalised(features))

    def _blend(self, numbers: Array, training: Training) -> None:
        shape = menu.Workload.of(training, numbers.shape[1])
        members = menu.affordable(shape, self.budget, self.random_state)
        splits = inner_folds(training.row_info, menu.FOLDS, self.random_state, shape.most_held_out)
        splits = splits[: shape.folds_used]

        def held_out(member: Member, split: Split) -> Array:
            fitted = member.fitted(numbers[split.train.rows], training.take(split.train))
            features = training.features.take(split.test.rows)
            rows = numbers[split.test.rows]
            return fitted.margins(features, rows, shape.labels, self._predicts_ties)

        with progress("Choosing", len(members) * len(splits)) as advance:
            by_member = run_on_splits(held_out, members, splits, self.n_jobs, advance)
        margins = np.array([np.concatenate(by_fold) for by_fold in by_member])
        if not np.isfinite(margins).all():
            raise too_large(training.features, "to compute with")
        tested = training.take(all_tested(splits))
        signs = pair_signs(tested)
        pairs = shape.pairs
        if tested.costs is None:
            ordering = fit_blend(margins[:, :, :pairs], signs[:, :pairs], tested.weights)
        else:
            ordering = choose_by_regret(margins, signs, tested)
        tying = fit_blend(margins[:, :, pairs:], signs[:, pairs:], tested.weights, with_bias=True)
        shares = ordering.shares + tying.shares
        self.candidates_ = [
            {
                "name": member.name,
                "kendall": float(score),
                "share": float(share and share / shares.sum()),
            }
            for member, score, share in zip(members, ordering.scores, shares, strict=True)
        ]
        if tested.costs is not None:
            for candidate, member_margins in zip(self.candidates_, margins, strict=True):
                candidate["regret"] = float(
                    np.average(regrets_of_votes(member_margins, tested), 0, tested.weights)
                )
        kept = [member for member, share in zip(members, shares, strict=True) if share]
        self._members = map_in_threads(
            lambda kept_member: kept_member.for_last_fit().fitted(numbers, training),
            kept,
            self.n_jobs,
        )
        self._coefficients = ordering.coefficients[shares > 0]
        self._tie_coefficients = tying.coefficients[shares > 0]
        self._tie_bias = tying.bias

    @property
    def _metric(self) -> str:
        return "regret" if self._uses_costs else "kendall"

    def _ranks(self, features: Features) -> Array:
        # Votes find the first label better than the best whole order does.
        return by_votes(self._pairwise(features)) if self._uses_costs else super()._ranks(features)

    def _pairwise(self, features: Features) -> Array:
        numbers = self._numbers(features)
        n_labels = len(self.labels_)
        first, second = np.triu_indices(n_labels, 1)
        odds, tie_odds = np.zeros((2, len(features), len(first)))
        if self._members and len(features):
            with one_blas_thread:
                for position, member in enumerate(self._members):
                    margins = member.margins(features, numbers, n_labels, self._predicts_ties)
                    odds += self._coefficients[position] * margins[:, : len(first)]
                    if self._predicts_ties and self._tie_coefficients is not None:
                        tie_odds += self._tie_coefficients[position] * margins[:, len(first) :]
            tie_odds += self._tie_bias
        else:
            odds += self._consensus[second] - self._consensus[first]
            tie_odds += np.where(odds, -np.inf, np.inf)
        ordered = expit(-tie_odds) if self._predicts_ties else 1.0
        return as_pairwise(ordered * expit(odds), ordered * expit(-odds), n_labels)

    def describe(self) -> str:
        """Describe the members tried, their held-out scores, and their shares of the blend.

        Returns
        -------
        str
            The description, in lines that are ready to print.
        """
        self._check_fitted()
        metric = self._metric
        form = ">8.4g" if self._uses_costs else ">8.3f"
        lines = [
            f"{member['share']:>5.0%} {member[metric]:{form}}  {member['name']}"
            for member in self.candidates_
        ]
        return "\n".join([f"{'share':>5} {metric:>8}  member", *lines]) if lines else self.choice_

    def __str__(self) -> str:
        return self.describe() if self.__sklearn_is_fitted__() else repr(self)
