"""A ranker whose probabilities mean what they say."""

from collections.abc import Callable
from dataclasses import dataclass
from math import ceil
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import betaincinv, softmax
from sklearn.base import clone

from wekalr._utils.batches import row_batches
from wekalr._utils.frames import as_pandas
from wekalr._utils.listeners import progress
from wekalr._utils.process_wide import one_blas_thread
from wekalr._utils.shapes import array_of, optional
from wekalr._utils.stored import stored
from wekalr._utils.types import Array
from wekalr.base import (
    Ranker,
    Selector,
    Training,
    at_last_step,
    gives_pairwise,
    heeds_the_offer,
    predict_pairwise,
    predicts_ties,
    steps_of,
)
from wekalr.data.dataset import Dataset
from wekalr.data.row_info import RowInfo
from wekalr.errors import DataError, SettingError
from wekalr.evaluation.outcomes import SpotCheck
from wekalr.evaluation.runner import Choice, MetaRanker, fitted_on, predict_ranks
from wekalr.learners.fitting import fit_on
from wekalr.meta import calibrators
from wekalr.rankings import encodings, offers, pairs
from wekalr.rankings.abstaining import sure_pairs
from wekalr.splitting.folds import Split, inner_folds
from wekalr.splitting.loop import run_on_splits

LEAST_PEOPLE = 20
_ENOUGH_ROWS = 5_000
_MOST_PAIRS = 400_000
_SHORTFALLS = 0.1  # the share of samples whose sets may cover less than their level
_LEVELS = 1_000  # at which the sets' thresholds are kept


class TooFewRows(DataError):
    pass


@dataclass(frozen=True, eq=False)
class _HeldOut:
    rows: Training
    probabilities: Array
    ranks: Array
    # The shares of the rows that trained.
    overall: Array
    firsts: Array

    @property
    def available(self) -> Array | None:
        return self.rows.row_info.available

    @property
    def pair_terms(self) -> Array:
        return calibrators.pair_terms(self.probabilities, self.ranks, self.overall)


@stored(
    "Calibrated",
    "labels_",
    "ranker_",
    _overall=array_of(float, "labels", "labels", within=(0, 1)),
    _firsts=array_of(float, "labels", within=(1e-300, 1)),
    _pair_weights=array_of(float, calibrators.N_PAIR_TERMS, within=(0, 1e6)),
    _first_weights=array_of(float, calibrators.N_FIRST_TERMS, within=(0, 1e6)),
    _pair_corrections=optional(
        array_of(float, "pairs", calibrators.N_PAIR_CORRECTIONS, within=(-1e6, 1e6))
    ),
    _first_corrections=optional(array_of(float, "labels", within=(-1e6, 1e6))),
    _thresholds=array_of(float, _LEVELS, within=(0, 1)),
)
class Calibrated(MetaRanker):
    """Gives any ranker probabilities that come true as often as they say.

    It learns from the ranker's predictions for rows that it was not trained on, in folds that keep
    groups whole. Of large data, a few thousand rows are enough. The ranker is then fitted to all
    rows, and its predictions stay as they are.

    Parameters
    ----------
    ranker : ranker
        The ranker to calibrate, or a Pipeline that ends in one. It need give no probabilities of
        its own.
    folds : int
        The number of folds from which it learns.
    random_state : int
        The seed of the folds.
    n_jobs : int, optional
        The number of threads; -1 is every core. It never changes the result.

    Attributes
    ----------
    ranker_ : ranker
        The ranker, fitted to all rows. Its attributes can be read here too.
    labels_ : list of str
        The names of the labels, in the order of the predictions' columns.

    See Also
    --------
    worths : The overall order, with intervals.

    References
    ----------
    Platt, "Probabilistic outputs for support vector machines", 1999.

    Vovk, "Cross-conformal predictors", Annals of Mathematics and Artificial Intelligence 74, 2015;
    and "Conditional validity of inductive conformal predictors", ACML 2012.

    Examples
    --------
    >>> import wekalr
    >>> data = wekalr.load("demo-commute")
    >>> model = wekalr.Calibrated(wekalr.LRT()).fit(data)
    >>> model.labels_[model.predict_first(data.X[:1]).argmax()]
    'car'
    """

    def __init__(
        self, ranker: Any, *, folds: int = 5, random_state: int = 1, n_jobs: int | None = None
    ) -> None:
        self.ranker = ranker
        self.folds = folds
        self.random_state = random_state
        self.n_jobs = n_jobs

    def __getattr__(self, name: str) -> Any:
        is_fitted_state = name.endswith("_") and not name.startswith(("_", "feature_names"))
        if not is_fitted_state or "ranker_" not in vars(self):
            raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}")
        return getattr(steps_of(self.ranker_)[-1], name)

    @property
    def _predicts_ties(self) -> bool:
        return predicts_ties(self.ranker)

    def _candidates(self) -> list[Any]:
        return [self.ranker]

    def _choose(self, data: Dataset, engine: str, check: SpotCheck | None) -> Choice:
        """Return the ranker itself.

        Where only rankings are scored, there is nothing to calibrate.
        """
        return Choice(self.ranker, {}, frozenset())

    def _fit(self, training: Training) -> None:
        if (size := training.usable().row_info.n_units) < LEAST_PEOPLE:
            raise TooFewRows(
                f"calibrating needs rankings of {LEAST_PEOPLE} people or groups, not {size}"
            )
        data = training.to_dataset(training.features.to_frame())
        self.ranker_ = fit_on(clone(self.ranker, safe=False), data)
        try:
            held_out = self._held_out(training, data)
        except DataError as error:
            raise TooFewRows(f"without the rows held out for calibrating, {error}") from error
        self._overall = _overall_shares(training)
        self._firsts = _first_shares(training)
        with one_blas_thread:
            self._fit_pairs(held_out)
            self._fit_firsts(held_out)

    def _held_out(self, training: Training, data: Dataset) -> list[_HeldOut]:
        most = min(_ENOUGH_ROWS, max(2 * _MOST_PAIRS // training.n_labels**2, 2 * LEAST_PEOPLE))
        splits = inner_folds(data.row_info, self.folds, self.random_state, most)
        sizes = np.cumsum([len(split.test.rows) for split in splits])
        if training.row_info.counts is None:
            splits = splits[: np.searchsorted(sizes, most) + 1]

        def predicted(ranker: Any, split: Split) -> _HeldOut:
            X = data.X.iloc[split.test.rows]
            trained = training.take(split.train)
            held_out = training.take(split.test)
            fitted = fitted_on(ranker, data, split.train)
            pairwise, ranks = _answers(fitted, X, data.labels, held_out.row_info.available)
            shares = _overall_shares(trained), _first_shares(trained)
            return _HeldOut(held_out, pairwise, ranks, *shares)

        with progress("Calibrating", len(splits)) as advance:
            return run_on_splits(predicted, [self.ranker], splits, self.n_jobs, advance)[0]

    def _fit_pairs(self, held_out: list[_HeldOut]) -> None:
        outcomes = np.concatenate([each.rows.outcomes for each in held_out])
        row_info = RowInfo.concat([each.rows.row_info for each in held_out])
        rows, pair = np.nonzero((outcomes != pairs.UNKNOWN) & (row_info.weights > 0)[:, None])
        if not len(rows):
            raise TooFewRows("none of the rows held out for calibrating orders a pair of labels")
        n_outcomes = pairs.TIED + self._predicts_ties
        terms = np.concatenate([each.pair_terms[:, :, :n_outcomes] for each in held_out])
        chosen = outcomes[:, :, None] == np.arange(n_outcomes)
        offered = np.ones((len(rows), n_outcomes), bool)
        self._pair_weights = calibrators.fit_weights(
            terms[rows, pair], chosen[rows, pair], offered, row_info.weights[rows]
        )
        log_odds = terms @ self._pair_weights
        self._pair_corrections = calibrators.fit_pair_corrections(log_odds, chosen, row_info)

    def _fit_firsts(self, held_out: list[_HeldOut]) -> None:
        terms = np.concatenate(
            [
                calibrators.first_terms(
                    self._pairwise(fold.pair_terms, fold.available), fold.ranks, fold.firsts
                )
                for fold in held_out
            ]
        )
        row_info = RowInfo.concat([each.rows.row_info for each in held_out])
        chosen, offered = encodings.first_places(
            np.concatenate([each.rows.preferences for each in held_out])
        )
        on_offer = True if row_info.available is None else row_info.available
        is_whole = (offered == on_offer).all(axis=1) & (row_info.weights > 0)
        is_seen = row_info.take(is_whole).n_units >= LEAST_PEOPLE
        used = is_whole if is_seen else offered.any(axis=1) & (row_info.weights > 0)
        row_info = row_info.take(used)
        self._first_weights = calibrators.fit_weights(
            terms[used], chosen[used], offered[used], row_info.weights
        )
        self._first_corrections = calibrators.fit_first_corrections(
            terms[used] @ self._first_weights, chosen[used], offered[used], row_info
        )
        # As for new rows: a ranker with few different answers must meet the thresholds exactly.
        chances = np.concatenate(
            [self._chances(fold.probabilities, fold.ranks, fold.available) for fold in held_out]
        )[used]
        # Where few rows show the first of all labels, the model's own chances must stand in.
        shares = (chosen[used] if is_seen else chances) * row_info.weights[:, None]
        self._thresholds = _thresholds(chances.ravel(), shares.ravel(), row_info.effective_size)

    def _rows(self, X: Any) -> pd.DataFrame:
        """Return new rows as a frame. The columns that a selector drops need not be there."""
        self._check_fitted()
        X = X.X if isinstance(X, Dataset) else X
        first = steps_of(self.ranker_)[0]
        X = as_pandas(X)
        if isinstance(X, pd.DataFrame) and isinstance(first, Selector) and self._schema.named:
            unneeded = set(self._schema.names) - {*first.get_feature_names_out(), *X.columns}
            X = X.assign(**dict.fromkeys(unneeded, np.nan))
        return self._read_features(X).to_frame()

    @heeds_the_offer
    def predict(self, X: Any) -> Array:
        rows = self._rows(X)
        return np.asarray(self.ranker_.predict(rows))

    def _pairwise(self, terms: Array, available: Array | None) -> Array:
        log_odds = terms[:, :, : pairs.TIED + self._predicts_ties] @ self._pair_weights
        pairwise = calibrators.pairwise_from(log_odds, self._pair_corrections, len(self.labels_))
        return offers.pairwise_on_offer(pairwise, available)

    def _calibrated_pairs(
        self, probabilities: Array, ranks: Array, available: Array | None
    ) -> Array:
        return self._pairwise(
            calibrators.pair_terms(probabilities, ranks, self._overall), available
        )

    def _chances(self, probabilities: Array, ranks: Array, available: Array | None) -> Array:
        terms = calibrators.first_terms(
            self._calibrated_pairs(probabilities, ranks, available), ranks, self._firsts
        )
        # Of labels that are alike in all else, a set then takes the one more often first.
        log_odds = terms @ self._first_weights + 1e-4 * self._firsts
        if self._first_corrections is not None:
            log_odds += self._first_corrections
        return np.asarray(softmax(offers.log_odds_on_offer(log_odds, available), axis=1))

    def _in_batches(self, X: Any, answer: Callable[[Array, Array, Array | None], Array]) -> Array:
        rows = self._rows(X)
        available = self._available_in(X)
        parts = []
        for batch in row_batches(len(rows), 4 * len(self.labels_) ** 2):
            on_offer = None if available is None else available[batch]
            pairwise, ranks = _answers(self.ranker_, rows.iloc[batch], self.labels_, on_offer)
            parts.append(answer(pairwise, ranks, on_offer))
        return np.concatenate(parts)

    def predict_pairwise(self, X: Any) -> Array:
        """Predict how likely each label is to precede each other one.

        For a ranker that predicts ties, what the two orders leave of 1 is that of a tie. For any
        other, it is the probability among those who order the pair.

        Parameters
        ----------
        X : Dataset, or a DataFrame or array of shape (n, features)
            The rows to predict. Columns with names are matched by name.

        Returns
        -------
        ndarray of shape (n, m, m)
            At ``[row, a, b]``, the probability that label a precedes label b.
        """
        return self._in_batches(X, self._calibrated_pairs)

    def predict_first(self, X: Any) -> Array:
        """Predict the chance that each label comes first.

        Parameters
        ----------
        X : Dataset, or a DataFrame or array of shape (n, features)
            The rows to predict. Columns with names are matched by name.

        Returns
        -------
        ndarray of shape (n, m)
            The chances, which sum to 1 in each row.
        """
        return self._in_batches(X, self._chances)

    def predict_set(self, X: Any, level: float = 0.9) -> Array:
        """Predict a set of labels that holds the true first one for a share of the people.

        That holds over all rows like the training rows, and not for each one. No set is empty.

        Parameters
        ----------
        X : Dataset, or a DataFrame or array of shape (n, features)
            The rows to predict. Columns with names are matched by name.
        level : float
            The least share of people whose first label is in their set.

        Returns
        -------
        ndarray of shape (n, m)
            Whether each label is in the row's set.
        """
        if not isinstance(level, Real) or not 0 < level < 1:
            raise SettingError(f"level must be above 0 and below 1; got {level!r}")
        chances = self.predict_first(X)
        least = self._thresholds[ceil(round(level * _LEVELS, 6)) - 1]
        is_in_set = chances >= np.minimum(least, chances.max(axis=1, keepdims=True))
        available = self._available_in(X)
        return np.asarray(is_in_set if available is None else is_in_set & available)

    def predict_partial(self, X: Any, level: float = 0.8) -> Array:
        """Predict a partial order, which leaves out the pairs that are not sure enough.

        Every pair that it orders has at least that probability, and so has every pair that those
        imply. So it has no cycle.

        Parameters
        ----------
        X : Dataset, or a DataFrame or array of shape (n, features)
            The rows to predict. Columns with names are matched by name.
        level : float
            The least probability of a pair, above 0.5 and at most 1.

        Returns
        -------
        ndarray of shape (n, m, m)
            Booleans, true at ``[row, a, b]`` where label a precedes label b.
        """
        if not isinstance(level, Real) or not 0.5 < level <= 1:
            raise SettingError(f"level must be above 0.5 and at most 1; got {level!r}")
        return self._in_batches(X, lambda *said: sure_pairs(self._calibrated_pairs(*said), level))

    def describe(self) -> str:
        self._check_fitted()
        last = steps_of(self.ranker_)[-1]
        return last.describe() if isinstance(last, Ranker) else super().describe()


def uncalibrated(model: Any) -> Any:
    """Return the fitted ranker inside a `Calibrated`; any other model as it is."""
    return getattr(model, "ranker_", model) if isinstance(model, Calibrated) else model


def first_place_probabilities(model: Any, X: Any) -> Array:
    """Return each label's chance to come first.

    A model that has no such chances of its own is taken at its pairwise probabilities.
    """
    ranker, X = at_last_step(model, X)
    if hasattr(ranker, "predict_first"):
        return np.asarray(ranker.predict_first(X))
    log_odds = calibrators.log_unbeaten(ranker.predict_pairwise(X)).sum(axis=2)
    return np.asarray(softmax(offers.log_odds_on_offer(log_odds, ranker._available_in(X)), axis=1))


def _answers(
    fitted: Any, X: pd.DataFrame, labels: list[str], available: Array | None
) -> tuple[Array, Array]:
    ranks = encodings.dense_ranks(predict_ranks(fitted, X, labels))
    ranks = offers.ranks_on_offer(ranks, available)
    if not gives_pairwise(fitted):
        return encodings.to_preferences(ranks).astype(float), ranks
    return np.clip(pairs.even_if_unknown(predict_pairwise(fitted, X)), 0, 1), ranks


def _overall_shares(rows: Training) -> Array:
    totals = encodings.preference_totals(rows.rankings, rows.weights) + 0.5
    return np.asarray(totals / (totals + totals.T))


def _first_shares(rows: Training) -> Array:
    first, offered = encodings.first_places(rows.preferences)
    return np.asarray((rows.weights @ first + 0.5) / (rows.weights @ offered + 1))


def _thresholds(chances: Array, weights: Array, size: float) -> Array:
    """Return, for each level, the chance that at least that share of new true labels reach.

    The share that the k-th of n reaches has a beta distribution. Its mean would fall short for
    every other sample, so a low quantile is taken.
    """
    order = np.argsort(-chances, kind="stable")
    order = order[weights[order] > 0]
    k = np.cumsum(weights[order]) / weights.sum() * size
    reached = betaincinv(k, size + 1 - k, _SHORTFALLS)
    at = np.searchsorted(reached, np.arange(1, _LEVELS + 1) / _LEVELS - 1e-12)
    return np.asarray(np.append(chances[order] * (1 - 1e-9), 0)[at])
