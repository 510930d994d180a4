"""Small logit models that turn what a ranker says into probabilities.

Each weighs a few readings of the ranker's answer. No weight is negative, so that noise is not
learned backwards.
"""

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax

from wekalr._utils.types import Array
from wekalr.rankings.pairs import AHEAD, BEHIND, TIED, as_pairwise

N_PAIR_TERMS, N_FIRST_TERMS = 14, 5
_RIDGE = 0.05  # as much as a twentieth of a person
_ABSENT = -1e9


def _logit(ahead: Array, behind: Array, floor: float) -> Array:
    return np.asarray(np.log((ahead + floor) / (behind + floor)))


def pair_terms(pairwise: Array, ranks: Array, overall: Array) -> Array:
    """(n, pairs, outcomes, terms). `overall` are the shares of the training rows, for any row."""
    a, b = np.triu_indices(ranks.shape[1], 1)
    ahead, behind = pairwise[:, a, b], pairwise[:, b, a]
    gap, margin = ranks[:, b] - ranks[:, a], ahead - behind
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


def pairwise_from(terms: Array, weights: Array, n_labels: int, with_ties: bool) -> Array:
    shares = softmax(terms[:, :, : TIED + with_ties] @ weights, axis=2)
    return as_pairwise(shares[:, :, AHEAD], shares[:, :, BEHIND], n_labels)


def log_unbeaten(pairwise: Array) -> Array:
    """(n, m, m): of the chance that a label is not behind another."""
    return np.asarray(np.log(np.maximum(1 - pairwise.transpose(0, 2, 1), 1e-6)))


def first_terms(pairwise: Array, ranks: Array, overall: Array) -> Array:
    """(n, labels, terms), from calibrated pairs and the training rows' shares of first places."""
    unbeaten = log_unbeaten(pairwise)
    terms = [unbeaten.sum(axis=2), unbeaten.min(axis=2), ranks == 1, -np.log(ranks)]
    return np.stack([*terms, np.broadcast_to(np.log(overall), ranks.shape)], axis=-1)


def fit_weights(terms: Array, chosen: Array, offered: Array, weights: Array) -> Array:
    """The likeliest weights of (cases, options, terms). `chosen` are shares of those `offered`."""
    barred, total = np.where(offered, 0, _ABSENT), weights.sum()

    def loss(point: Array) -> tuple[float, Array]:
        logs = log_softmax(terms @ point + barred, axis=1)
        errors = (np.exp(logs) - chosen) * weights[:, None]
        value = _RIDGE * point @ point / 2 - weights @ (chosen * logs).sum(axis=1)
        return value / total, (_RIDGE * point + np.tensordot(errors, terms, 2)) / total

    start = np.zeros(terms.shape[2])
    return np.asarray(
        minimize(loss, start, jac=True, method="L-BFGS-B", bounds=[(0, None)] * len(start)).x
    )
