"""A ranker that blends decompositions and learners, judged on the training rows alone."""

import warnings
from collections.abc import Iterator
from numbers import Real
from typing import Any

import numpy as np
import sklearn
from scipy.optimize import minimize
from scipy.special import expit
from sklearn.exceptions import ConvergenceWarning
from threadpoolctl import threadpool_limits

from wekalr._utils.checks import check_count
from wekalr._utils.clock import setting_up
from wekalr._utils.progress import progress
from wekalr._utils.shared_context import SharedContext
from wekalr._utils.stored import stored
from wekalr._utils.threads import map_in_threads
from wekalr._utils.types import Array
from wekalr.base import Ranker, Training
from wekalr.data.dataset import DataShape, is_weighted
from wekalr.data.features import Features
from wekalr.errors import DataError, SettingError
from wekalr.learners.preparation import as_numbers, typical_values
from wekalr.rankers.auto.members import Member, Rows, pair_signs
from wekalr.rankings.decoding import decode_pairwise
from wekalr.rankings.encodings import consensus

_MIN_ROWS = 10
_MIN_SHARE = 0.03
_PRIOR = 2.0  # the cost, in log-likelihood, of trusting one member alone
_MAX_ODDS = 1e4  # bounds the blend where no held-out pair is wrong
_EXACT_LABELS = 12


@SharedContext
def _steady_arithmetic() -> Iterator[None]:
    """One BLAS thread, since sums split over more round differently; and no warnings about the
    iteration limits that the budget sets.
    """
    with (
        threadpool_limits(1),
        warnings.catch_warnings(action="ignore", category=ConvergenceWarning),
    ):
        yield


def _plain_sklearn() -> Any:
    """The members are ours, so the caller's configuration must not change what they are given."""
    return sklearn.config_context(enable_metadata_routing=False, transform_output="default")


@stored(
    "AutoRanker",
    *("labels_", "choice_", "candidates_", "_members", "_coefficients"),
    *("_consensus", "_typical", "_centre", "_spread"),
)
class AutoRanker(Ranker):
    """Blends several decompositions and learners, weighted by inner cross-validation.

    Each member gives log-odds for every label pair. A logistic regression with non-negative
    weights, fitted on held-out training rows, combines them; members with little weight are
    dropped. The prediction has the least expected Kendall loss: exactly up to 12 labels, and by
    local search above. Printing a fitted ranker shows what it chose.

    Parameters
    ----------
    budget : float
        How much work to do, in units of about a second on one core. Work is reckoned from the
        data's shape and never from the clock, so the result depends only on data and seed.
    random_state : int
        The seed of the inner folds and the learners.
    n_jobs : int, optional
        The number of threads; -1 is every core. It never changes the result.

    Attributes
    ----------
    choice_ : str
        The members kept, with their shares of the blend.
    candidates_ : list of dict
        For each member tried: its `name`, its held-out pairwise `kendall`, and its `share`.
    labels_ : list of str
    """

    libraries = ("weka", "scikit-learn")

    choice_: str
    _coefficients: Array
    _consensus: Array

    def __init__(
        self, *, budget: float = 40.0, random_state: int = 1, n_jobs: int | None = None
    ) -> None:
        self.budget = budget
        self.random_state = random_state
        self.n_jobs = n_jobs

    def check_settings(self, n_labels: int | None = None) -> None:
        if not isinstance(self.budget, Real) or not float(self.budget) > 0:
            raise SettingError(f"budget must be a number above 0; got {self.budget!r}")
        check_count("random_state", self.random_state, 0)

    def estimated_seconds(self, shape: DataShape) -> float:
        return 10.0 + 1e-3 * shape.rows

    def is_approximate(self, n_labels: int) -> bool:
        return n_labels > _EXACT_LABELS

    def fold_record(self) -> dict[str, Any]:
        return {"choice": self.choice_}

    def _fit(self, training: Training) -> None:
        used = training.usable()
        features, preferences = used.features, used.preferences
        weights = used.weights / used.weights.mean()
        self._consensus = consensus(preferences, weights)
        self._learn_scaling(features, weights)
        self._members: list[Member] = []
        self._coefficients = np.zeros(0)
        self.candidates_: list[dict[str, Any]] = []
        if len(weights) >= _MIN_ROWS and len(self._centre):
            with _steady_arithmetic, _plain_sklearn():
                self._blend(self._rows(features), preferences, weights)
        kept = sorted((c for c in self.candidates_ if c["share"]), key=lambda c: -c["share"])
        self.choice_ = (
            " + ".join(f"{c['share']:.0%} {c['name']}" for c in kept) or "the consensus ranking"
        )

    def _learn_scaling(self, features: Features, weights: Array) -> None:
        self._typical = typical_values(features, weights)
        numbers, levels = as_numbers(features, self._typical), features.schema.level_counts
        is_numeric = np.repeat(levels == 0, np.maximum(levels, 1))
        self._centre = numbers.mean(axis=0)
        varies = np.ptp(numbers, axis=0) > 0
        self._spread = np.where(is_numeric & varies, numbers.std(axis=0), 1.0)

    def _rows(self, features: Features) -> Rows:
        return Rows(features, (as_numbers(features, self._typical) - self._centre) / self._spread)

    def _blend(self, rows: Rows, preferences: Array, weights: Array) -> None:
        with setting_up:
            from wekalr.rankers.auto import menu  # imports much of scikit-learn

        signs, (n_rows, n_labels) = pair_signs(preferences), preferences.shape[:2]
        shape = menu.Workload(
            n_rows, rows.numbers.shape[1], n_labels, bool(signs.all()), is_weighted(weights)
        )
        members = menu.affordable(shape, self.budget, self.random_state)
        order = np.random.default_rng(self.random_state).permutation(n_rows)
        folds = np.array_split(order, menu.FOLDS)[: shape.folds_used]

        def held_out(task: tuple[Member, Array]) -> Array:
            member, test = task
            train = np.setdiff1d(order, test)
            fitted = member.fitted(rows.take(train), preferences[train], weights[train])
            return fitted.margins(rows.take(test), n_labels)

        tasks = [(member, test) for member in members for test in folds]
        with progress("Choosing", len(tasks)) as advance:
            found = np.concatenate(map_in_threads(held_out, tasks, self.n_jobs, advance))
        tested = np.concatenate(folds)
        known = signs[tested] != 0
        # Positive where a member is right.
        evidence = (found.reshape(len(members), *known.shape) * signs[tested])[:, known]
        importance = (weights[tested, None] * known / known.sum(axis=1, keepdims=True))[known]
        if not np.isfinite(evidence).all():
            raise DataError("the features are too large to compute with; rescale them")
        coefficients, shares = _stack(evidence, importance)
        self.candidates_ = [
            {
                "name": member.name,
                "kendall": float(np.average(np.sign(right), weights=importance)),
                "share": float(share),
            }
            for member, right, share in zip(members, evidence, shares, strict=True)
        ]
        kept = [member for member, share in zip(members, shares, strict=True) if share]
        self._members = map_in_threads(
            lambda m: m.fitted(rows, preferences, weights), kept, self.n_jobs
        )
        self._coefficients = coefficients[shares > 0]

    def predict_pairwise(self, X: Any) -> Array:
        """The probability that label a precedes label b, at ``[row, a, b]``."""
        rows = self._rows(self._read_features(X))
        n_rows, n_labels = len(rows.numbers), len(self.labels_)
        first, second = np.triu_indices(n_labels, 1)
        odds = np.zeros((n_rows, len(first)))
        if self._members and n_rows:
            with _steady_arithmetic, _plain_sklearn():
                for member, coefficient in zip(self._members, self._coefficients, strict=True):
                    odds += coefficient * member.margins(rows, n_labels)
        else:
            odds += self._consensus[second] - self._consensus[first]
        pairwise = np.zeros((n_rows, n_labels, n_labels))
        pairwise[:, first, second], pairwise[:, second, first] = expit(odds), expit(-odds)
        return pairwise

    def predict(self, X: Any) -> Array:
        """Complete ranks from 1, of shape (n, m), with no ties."""
        pairwise = self.predict_pairwise(X)
        return decode_pairwise(
            pairwise, "kendall", "local" if self.is_approximate(pairwise.shape[1]) else "exact"
        )

    def describe(self) -> str:
        """The members tried, their held-out scores, and their shares of the blend."""
        self.check_fitted()
        lines = [f"{c['share']:>5.0%} {c['kendall']:>8.3f}  {c['name']}" for c in self.candidates_]
        return (
            "\n".join([f"{'share':>5} {'kendall':>8}  member", *lines]) if lines else self.choice_
        )

    def __str__(self) -> str:
        return self.describe() if self.__sklearn_is_fitted__() else repr(self)


def _stack(evidence: Array, importance: Array) -> tuple[Array, Array]:
    """Each member's coefficient, and its share of the blend."""
    scale = np.maximum(np.abs(evidence) @ importance / importance.sum(), 1e-12)
    scaled = evidence / scale[:, None]

    def loss(blend: Array) -> tuple[float, Array]:
        # The prior favours even shares, but leaves the blend free to be as sure as the rows allow.
        margin, total = blend @ scaled, blend.sum() + 1e-9
        unevenness = blend @ blend / total**2
        value = importance @ np.logaddexp(0, -margin) + _PRIOR * unevenness
        slope = 2 * _PRIOR * (blend / total**2 - unevenness / total)
        return value, slope - scaled @ (importance * expit(-margin))

    blend, allowed = np.full(len(scaled), 1 / len(scaled)), np.ones(len(scaled), dtype=bool)
    while True:
        bounds = [(0, _MAX_ODDS * ok) for ok in allowed]
        blend = minimize(loss, blend * allowed, jac=True, bounds=bounds, tol=1e-10).x
        minor = (blend > 0) & (blend < _MIN_SHARE * blend.sum())
        if not minor.any():
            return blend / scale, blend / max(blend.sum(), 1e-300)
        allowed &= ~minor
