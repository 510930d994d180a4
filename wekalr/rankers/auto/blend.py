"""Stacking: how much to trust each member, from its margins on held-out rows."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from wekalr._utils.types import Array
from wekalr.base import Training
from wekalr.rankings.costs import pair_stakes, regret_of_first, weigh_by
from wekalr.rankings.decoding import by_votes
from wekalr.rankings.pairs import as_pairwise

_MIN_SHARE = 0.03  # a member with less is not worth its time to fit and predict
_MAX_BIAS = 30  # in log-odds
_PRIOR = 2.0  # the penalty, in log-likelihood, for trusting one member alone
_CLEAR_SAVING = 2.0  # in standard errors
_MAX_ODDS = 1e4  # bounds the blend where no held-out pair is wrong


@dataclass(frozen=True)
class Blend:
    coefficients: Array
    shares: Array
    bias: float
    scores: Array  # each member's share of right answers, less that of wrong ones


def fit_blend(
    margins: Array,
    signs: Array,
    weights: Array,
    with_bias: bool = False,
    stakes: Array | None = None,
) -> Blend:
    """Fit a logistic regression of (rows, pairs) signs on (members, rows, pairs) margins.

    Its coefficients are not negative, and members with little share are dropped. With `stakes`, a
    pair counts by what it costs to get it wrong, so that the loss bounds the pairs' regret.
    """
    known = signs != 0
    count = len(margins)
    if not known.any():
        return Blend(np.zeros(count), np.zeros(count), 0.0, np.zeros(count))
    per_pair = weights / np.maximum(known.sum(axis=1), 1)
    importance = np.broadcast_to(per_pair[:, None], known.shape)[known]
    sign = signs[known]
    evidence = margins[:, known] * sign  # positive where a member is right
    scores = np.sign(evidence) @ importance / importance.sum()
    if stakes is not None:
        importance = weigh_by(stakes[known], np.broadcast_to(weights[:, None], known.shape)[known])
        importance = importance * (weights.sum() / importance.sum())
    scale = np.maximum(np.abs(evidence) @ importance / importance.sum(), 1e-12)
    scaled = evidence / scale[:, None]

    def loss(point: Array) -> tuple[float, Array]:
        # The prior favours even shares, but leaves the blend free to be as sure as the rows allow.
        blend = point[:-1]
        bias = point[-1]
        margin = blend @ scaled + bias * sign
        total = blend.sum() + 1e-9
        unevenness = blend @ blend / total**2
        pull = importance * expit(-margin)
        value = importance @ np.logaddexp(0, -margin) + _PRIOR * unevenness
        slope = 2 * _PRIOR * (blend / total**2 - unevenness / total)
        return value, np.append(slope - scaled @ pull, -sign @ pull)

    point = np.append(np.full(count, 1 / count), 0)
    allowed = np.ones(count, dtype=bool)
    while True:
        bounds = [(0, _MAX_ODDS if is_allowed else 0) for is_allowed in allowed]
        bounds.append((-_MAX_BIAS, _MAX_BIAS) if with_bias else (0, 0))
        point = minimize(loss, point, jac=True, bounds=bounds, tol=1e-10).x
        blend = point[:-1]
        minor = (blend > 0) & (blend < _MIN_SHARE * blend.sum())
        if not minor.any():
            return Blend(blend / scale, blend / max(blend.sum(), 1e-300), float(point[-1]), scores)
        allowed &= ~minor


def choose_by_regret(margins: Array, signs: Array, tested: Training) -> Blend:
    """Take the first member, unless another has clearly less regret.

    A few costly rows decide the regret, so a fitted blend would mostly follow their luck.
    """
    assert tested.costs is not None
    by_member = np.array([regrets_of_votes(each, tested) for each in margins])
    saved = by_member[0] - by_member
    deviations = saved.T - np.average(saved, axis=1, weights=tested.weights)
    errors = np.linalg.norm(tested.row_info.by_unit(deviations), axis=0)
    totals = saved @ tested.weights
    best = int(np.where(totals > _CLEAR_SAVING * errors, totals, 0).argmax())

    # Only its scale is fitted, which turns its margins into log-odds.
    stakes = pair_stakes(tested.costs)
    alone = [fit_blend(each[None], signs, tested.weights, stakes=stakes) for each in margins]
    shares = (np.arange(len(margins)) == best) * alone[best].shares
    scores = np.concatenate([each.scores for each in alone])
    return Blend(shares * alone[best].coefficients, shares, 0.0, scores)


def regrets_of_votes(odds: Array, tested: Training) -> Array:
    """Return each row's regret when labels are ranked by their summed pairwise probabilities."""
    assert tested.costs is not None
    ranks = by_votes(as_pairwise(expit(odds), expit(-odds), tested.n_labels))
    return np.nan_to_num(regret_of_first(tested.costs, ranks))
