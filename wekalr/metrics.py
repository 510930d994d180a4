"""Agreement between true and predicted rankings; higher is better.

Every metric is a mean over rows. Rows whose truth orders no pair are left out. Two DataFrames
with the same set of columns are matched by name.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from wekalr._utils.types import Array
from wekalr.errors import DataError
from wekalr.rankings import encodings

__all__ = ["hamming", "kendall", "match", "spearman"]


def kendall(y_true: Any, y_pred: Any, *, sample_weight: Any = None) -> float:
    """Kendall's tau over the pairs that the truth orders.

    Parameters
    ----------
    y_true : array of shape (n, m) or (n, m, m)
        Ranks, with NaN for unknown places, or partial orders.
    y_pred : array of shape (n, m)
        Complete ranks. A tied pair counts as neither right nor wrong.
    sample_weight : array of shape (n,), optional
        Row weights.

    Returns
    -------
    float
        From -1 to 1.
    """
    return _score("kendall", y_true, y_pred, sample_weight)


def spearman(y_true: Any, y_pred: Any, *, sample_weight: Any = None) -> float:
    """Spearman's rho, with the prediction re-ranked over the truth's labels.

    Parameters
    ----------
    y_true : array of shape (n, m)
        Ranks, with NaN for unknown places. Ties and partial orders are refused.
    y_pred : array of shape (n, m)
        Complete ranks. Tied labels share their mean rank.
    sample_weight : array of shape (n,), optional
        Row weights.

    Returns
    -------
    float
        From -1 to 1.
    """
    return _score("spearman", y_true, y_pred, sample_weight)


def match(y_true: Any, y_pred: Any, *, sample_weight: Any = None) -> float:
    """The share of rows in which every pair that the truth orders is right: 1 − 0/1 loss.

    Parameters
    ----------
    y_true, y_pred, sample_weight
        As for `kendall`.

    Returns
    -------
    float
        From 0 to 1.
    """
    return _score("match", y_true, y_pred, sample_weight)


def hamming(y_true: Any, y_pred: Any, *, sample_weight: Any = None) -> float:
    """The share of labels at their true position.

    Parameters
    ----------
    y_true, y_pred, sample_weight
        As for `spearman`.

    Returns
    -------
    float
        From 0 to 1.
    """
    return _score("hamming", y_true, y_pred, sample_weight)


def _score(name: str, y_true: Any, y_pred: Any, sample_weight: Any) -> float:
    y_pred = encodings.in_order_of(y_pred, getattr(y_true, "columns", ()))
    truth = Truth(encodings.check_rankings(y_true, "y_true"), sample_weight)
    if name not in truth.metrics:
        row = int(truth.not_a_chain.argmax())
        raise DataError(
            f"{name} is not defined for ties or partial orders, as in row {row} of y_true: "
            f"{np.asarray(y_true)[row].tolist()}"
        )
    if not truth.weights.any():
        raise DataError("no row of y_true orders a pair of labels, so there is nothing to score")
    return truth.mean(truth.row_scores(y_pred, [name])[name])


class Truth:
    """True rankings, prepared once for scoring any number of predictions."""

    def __init__(self, y: Array, weights: Any = None) -> None:
        self.preferences = encodings.to_preferences(y)
        self.beaten_by = self.preferences.sum(axis=1)
        self.n_pairs = self.beaten_by.sum(axis=1)
        self.known = self.preferences.any(axis=2) | (self.beaten_by > 0)
        self.n_known = self.known.sum(axis=1)
        self.weights = encodings.check_weights(weights, len(y)) * (self.n_pairs > 0)
        self.not_a_chain = self.n_pairs != self.n_known * (self.n_known - 1) // 2
        all_chains = not self.not_a_chain.any()
        self.metrics = [name for name, m in METRICS.items() if all_chains or not m.needs_chains]

    def row_scores(self, y_pred: Any, names: Iterable[str] | None = None) -> dict[str, Array]:
        """Each row's score by some metrics; by default, by all that this truth defines."""
        found = Agreement(self, check_predictions(y_pred, self.known.shape))
        return {name: METRICS[name].by_row(found) for name in names or self.metrics}

    def mean(self, row_scores: Array, rows: Array | slice = slice(None)) -> float:
        """The weighted mean over some rows; NaN if none of them can be scored."""
        weights = self.weights[rows]
        total = weights.sum()
        return float((row_scores[rows] * weights).sum() / total) if total else float("nan")


class Agreement:
    """Predicted ranks beside the truth, with the counts that several metrics share."""

    def __init__(self, truth: Truth, predicted: Array) -> None:
        self.truth, self.predicted = truth, predicted
        self.ahead = encodings.to_preferences(predicted)
        self.behind = self.ahead.transpose(0, 2, 1)

    @cached_property
    def pairs_right(self) -> Array:
        return np.asarray(np.count_nonzero(self.truth.preferences & self.ahead, axis=(1, 2)))

    @cached_property
    def centred_ranks(self) -> tuple[Array, Array]:
        """Twice each known label's distance from the middle rank: predicted, and true."""
        truth = self.truth
        balance = (self.ahead.view(np.int8) - self.behind.view(np.int8)) * truth.known[:, :, None]
        actual = 2 * truth.beaten_by - truth.n_known[:, None] + 1
        return balance.sum(axis=1) * truth.known, actual * truth.known


def _kendall_rows(found: Agreement) -> Array:
    wrong = np.count_nonzero(found.truth.preferences & found.behind, axis=(1, 2))
    return np.asarray((found.pairs_right - wrong) / np.maximum(found.truth.n_pairs, 1))


def _spearman_rows(found: Agreement) -> Array:
    guess, actual = found.centred_ranks
    spread = np.sqrt((guess**2).sum(axis=1) * (actual**2).sum(axis=1).astype(float))
    return np.asarray((guess * actual).sum(axis=1) / np.maximum(spread, 1))


def _match_rows(found: Agreement) -> Array:
    return np.asarray(found.pairs_right == found.truth.n_pairs, dtype=float)


def _hamming_rows(found: Agreement) -> Array:
    guess, actual = found.centred_ranks
    placed = ((guess == actual) & found.truth.known).sum(axis=1)
    return np.asarray(placed / np.maximum(found.truth.n_known, 1))


@dataclass(frozen=True)
class Metric:
    by_row: Callable[[Agreement], Array]
    needs_chains: bool = False  # it is not defined for ties or partial orders


METRICS = {
    "kendall": Metric(_kendall_rows),
    "spearman": Metric(_spearman_rows, needs_chains=True),
    "match": Metric(_match_rows),
    "hamming": Metric(_hamming_rows, needs_chains=True),
}


def check_predictions(y_pred: Any, shape: tuple[int, ...]) -> Array:
    predicted = encodings.check_rankings(y_pred, "the prediction")
    if predicted.shape != shape:
        raise DataError(f"expected predicted ranks of shape {shape}, got {predicted.shape}")
    if np.isnan(predicted).any():
        row = int(np.isnan(predicted).any(axis=1).argmax())
        raise DataError(f"row {row} of the prediction lacks a rank: {predicted[row].tolist()}")
    return predicted
