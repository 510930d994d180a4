"""Small logit models that turn what a ranker says into probabilities.

Each weighs a few terms that are made from the ranker's answer. No weight is negative, so that noise
is not learned backwards. One model serves all pairs, and another all first places. Each pair and
each label then gets a correction, as far as the rows show that it needs one.
"""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax

from wekalr._utils.types import Array
from wekalr.data.row_info import RowInfo
from wekalr.rankings.pairs import AHEAD, BEHIND, TIED, as_pairwise

N_PAIR_TERMS = 14
N_FIRST_TERMS = 5
N_PAIR_CORRECTIONS = 3
_RIDGE = 0.05  # as much as a twentieth of a person
_CORRECTION_RIDGE = 1.0  # a prior standard deviation of 1, in log-odds
_ABSENT = -1e9


def _logit(ahead: Array, behind: Array, floor: float) -> Array:
    return np.asarray(np.log((ahead + floor) / (behind + floor)))


def pair_terms(pairwise: Array, ranks: Array, overall: Array) -> Array:
    """Return the (n, pairs, outcomes, terms) inputs. `overall` are the training rows' shares."""
    a, b = np.triu_indices(ranks.shape[1], 1)
    ahead = pairwise[:, a, b]
    behind = pairwise[:, b, a]
    gap = ranks[:, b] - ranks[:, a]
    margin = ahead - behind
    usual = np.broadcast_to(_logit(overall[a, b], overall[b, a], 0.01), gap.shape)
    leanings = [margin, _logit(ahead, behind, 0.02), _logit(ahead, behind, 1e-4), np.sign(gap)]
    leanings += [gap / ranks.shape[1], usual, np.sign(margin)]
    # A tree is surest in its smallest leaves, which are the least to be trusted.
    leanings += [np.tanh(3 * margin), margin * (1 - margin**2)]
    terms = np.zeros((*gap.shape, TIED + 1, N_PAIR_TERMS))
    terms[:, :, AHEAD, : len(leanings)] = np.stack(leanings, axis=-1) / 2
    terms[:, :, BEHIND] = -terms[:, :, AHEAD]
    tie = np.clip(1 - ahead - behind, 0, 1)
    ties = [
        np.ones(gap.shape),
        -np.ones(gap.shape),
        _logit(tie, 1 - tie, 0.01),
        gap == 0,
        margin**2,
    ]
    terms[:, :, TIED, len(leanings) :] = np.stack(ties, axis=-1)
    return terms


def _pair_correction_terms(log_odds: Array) -> Array:
    """Return the terms by which one pair may depart from (n, pairs, outcomes) pooled log-odds.

    They make it more or less sure, move it towards one label, and move it towards a tie.
    """
    terms = np.zeros((*log_odds.shape, N_PAIR_CORRECTIONS))
    terms[..., 0] = log_odds
    terms[:, :, AHEAD, 1] = 0.5
    terms[:, :, BEHIND, 1] = -0.5
    terms[:, :, TIED:, 2] = 1
    return terms


def pairwise_from(log_odds: Array, corrections: Array | None, n_labels: int) -> Array:
    """Return (n, m, m) probabilities, from the pooled log-odds and each pair's corrections."""
    if corrections is not None:
        log_odds = _corrected(log_odds, _pair_correction_terms(log_odds), corrections)
    shares = softmax(log_odds, axis=2)
    return as_pairwise(shares[:, :, AHEAD], shares[:, :, BEHIND], n_labels)


def log_unbeaten(pairwise: Array) -> Array:
    """Return the (n, m, m) logarithms of the chance that a label is not behind another."""
    return np.asarray(np.log(np.maximum(1 - pairwise.transpose(0, 2, 1), 1e-6)))


def first_terms(pairwise: Array, ranks: Array, overall: Array) -> Array:
    """Return the (n, labels, terms) inputs, from calibrated pairs and the overall first places."""
    unbeaten = log_unbeaten(pairwise)
    terms = [unbeaten.sum(axis=2), unbeaten.min(axis=2), ranks == 1, -np.log(ranks)]
    return np.stack([*terms, np.broadcast_to(np.log(overall), ranks.shape)], axis=-1)


def fit_weights(terms: Array, chosen: Array, offered: Array, weights: Array) -> Array:
    """Return the likeliest weights of (cases, options, terms).

    `chosen` are shares of those `offered`.
    """
    # The options come first, since NumPy is slow to sum along a short last axis.
    terms = np.ascontiguousarray(terms.transpose(1, 0, 2))
    chosen = np.ascontiguousarray(chosen.T)
    barred = np.where(offered, 0, _ABSENT).T.copy()
    total = weights.sum()

    def loss(point: Array) -> tuple[float, Array]:
        logs = log_softmax(terms @ point + barred, axis=0)
        errors = (np.exp(logs) - chosen) * weights
        value = _RIDGE * point @ point / 2 - weights @ (chosen * logs).sum(axis=0)
        return value / total, (_RIDGE * point + np.tensordot(errors, terms, 2)) / total

    start = np.zeros(terms.shape[2])
    return np.asarray(
        minimize(loss, start, jac=True, method="L-BFGS-B", bounds=[(0, None)] * len(start)).x
    )


def _corrected(log_odds: Array, terms: Array, corrections: Array) -> Array:
    return np.asarray(log_odds + np.einsum("nqot,qt->nqo", terms, corrections))


def fit_pair_corrections(log_odds: Array, chosen: Array, row_info: RowInfo) -> Array:
    """Return each pair's corrections to (n, pairs, outcomes) log-odds."""
    # At -1, the first term cancels the log-odds. Any lower would turn them round.
    least = [-1, None, None]
    return _fit_corrections(log_odds, _pair_correction_terms(log_odds), least, chosen, row_info)


def fit_first_corrections(
    log_odds: Array, chosen: Array, offered: Array, row_info: RowInfo
) -> Array:
    """Return what to add to each label's (n, labels) log-odds of coming first."""
    n, m = log_odds.shape
    among_offered = np.where(offered, log_odds, _ABSENT)[:, None]
    terms = np.broadcast_to(np.eye(m), (n, 1, m, m))
    return np.ravel(_fit_corrections(among_offered, terms, [None] * m, chosen[:, None], row_info))


def _fit_corrections(
    log_odds: Array, terms: Array, least: Sequence[float | None], chosen: Array, row_info: RowInfo
) -> Array:
    """Return (questions, terms) corrections to (n, questions, options) log-odds.

    A question is a pair, or which label is first. `chosen` is all 0 where a row does not answer it.
    The likeliest corrections are shrunk by James and Stein's rule, which leaves none where the
    errors of the log-odds are no larger than chance.
    """
    # The rows come last, since NumPy is slow to sum along a short last axis.
    log_odds, terms, chosen = (
        np.moveaxis(each, 0, -1).copy() for each in (log_odds, terms, chosen)
    )
    has_answered = chosen.any(axis=1, keepdims=True)
    weights = row_info.weights * row_info.effective_size / row_info.weights.sum()

    def loss_and_row_slopes(corrections: Array) -> tuple[float, Array]:
        logs = log_softmax(log_odds + np.einsum("qotn,qt->qon", terms, corrections), axis=1)
        errors = np.exp(logs) * has_answered - chosen
        log_likelihood = weights @ (chosen * logs).sum(axis=(0, 1))
        return -float(log_likelihood), np.moveaxis(np.einsum("qon,qotn->qtn", errors, terms), -1, 0)

    def objective(flat: Array) -> tuple[float, Array]:
        loss, slopes = loss_and_row_slopes(flat.reshape(none.shape))
        penalty = _CORRECTION_RIDGE * flat @ flat / 2
        gradient = weights @ slopes.reshape(len(weights), -1) + _CORRECTION_RIDGE * flat
        return loss + float(penalty), gradient

    none = np.zeros((terms.shape[0], terms.shape[2]))
    bounds = [(bound, None) for bound in least] * len(none)
    likeliest = minimize(objective, none.ravel(), jac=True, bounds=bounds, tol=1e-7).x
    kept = _share_beyond_chance(loss_and_row_slopes(none)[1], row_info)
    return np.asarray(likeliest.reshape(none.shape) * kept[:, None])


def _share_beyond_chance(slopes: Array, row_info: RowInfo) -> Array:
    """Return, for each question, how much of its robust score statistic chance does not explain."""
    sums = np.tensordot(row_info.weights, slopes, 1)
    by_unit = row_info.by_unit(slopes.reshape(len(slopes), -1)).reshape(-1, *sums.shape)
    covariance = np.einsum("nqs,nqt->qst", by_unit, by_unit)
    precision = np.linalg.pinv(covariance, rcond=1e-9, hermitian=True)
    statistic = np.einsum("qs,qst,qt->q", sums, precision, sums)
    by_chance = np.einsum("qst,qts->q", precision, covariance)  # the number of free terms
    return np.asarray(np.maximum(statistic - by_chance, 0) / np.maximum(statistic, 1))
