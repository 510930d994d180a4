"""Agreement between true and predicted rankings; higher is better.

Every metric is a mean over rows. Rows whose truth orders no pair are left out.
"""

from typing import Any

import numpy as np

from wekalr._types import Array
from wekalr.errors import DataError
from wekalr.rankings import encodings

__all__ = ["hamming", "kendall", "match", "spearman"]

NAMES = ("kendall", "spearman", "match", "hamming")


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
    truth = Truth(encodings.check_rankings(y_true, "y_true"), sample_weight)
    if name not in truth.metrics:
        row = int(truth.not_a_chain.argmax())
        raise DataError(
            f"{name} is not defined for ties or partial orders, as in row {row} of y_true: "
            f"{np.asarray(y_true)[row].tolist()}"
        )
    if not truth.weights.any():
        raise DataError("no row of y_true orders a pair of labels, so there is nothing to score")
    return truth.mean(truth.row_scores(y_pred)[name])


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
        self.metrics = ("kendall", "match") if self.not_a_chain.any() else NAMES

    def row_scores(self, y_pred: Any) -> dict[str, Array]:
        predicted = check_predictions(y_pred, self.known.shape)
        ahead = encodings.to_preferences(predicted)
        behind = ahead.transpose(0, 2, 1)
        right = np.count_nonzero(self.preferences & ahead, axis=(1, 2))
        wrong = np.count_nonzero(self.preferences & behind, axis=(1, 2))
        scores = {
            "kendall": (right - wrong) / np.maximum(self.n_pairs, 1),
            "match": (right == self.n_pairs).astype(float),
        }
        if self.metrics == NAMES:
            # Labels ahead minus labels behind is twice the distance from the middle rank.
            balance = (ahead.view(np.int8) - behind.view(np.int8)) * self.known[:, :, None]
            guess = balance.sum(axis=1) * self.known
            actual = (2 * self.beaten_by - self.n_known[:, None] + 1) * self.known
            spread = np.sqrt((guess**2).sum(axis=1) * (actual**2).sum(axis=1).astype(float))
            scores["spearman"] = (guess * actual).sum(axis=1) / np.maximum(spread, 1)
            placed = ((guess == actual) & self.known).sum(axis=1)
            scores["hamming"] = placed / np.maximum(self.n_known, 1)
        return {name: scores[name] for name in self.metrics}

    def mean(self, row_scores: Array, rows: Array | slice = slice(None)) -> float:
        """The weighted mean over some rows; NaN if none of them can be scored."""
        weights = self.weights[rows]
        total = weights.sum()
        return float((row_scores[rows] * weights).sum() / total) if total else float("nan")


def check_predictions(y_pred: Any, shape: tuple[int, ...]) -> Array:
    predicted = encodings.check_rankings(y_pred, "the prediction")
    if predicted.shape != shape:
        raise DataError(f"expected predicted ranks of shape {shape}, got {predicted.shape}")
    if np.isnan(predicted).any():
        row = int(np.isnan(predicted).any(axis=1).argmax())
        raise DataError(f"row {row} of the prediction lacks a rank: {predicted[row].tolist()}")
    return predicted
