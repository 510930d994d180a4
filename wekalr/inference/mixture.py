"""A mixture of Plackett-Luce models: its likelihood, its fit and the covariance of that."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import approx_fprime, minimize
from scipy.special import log_softmax, logsumexp, softmax

from wekalr._utils.threads import check_not_stopped
from wekalr._utils.types import Array
from wekalr.inference.derivatives import losses_by_row, slopes_by_row
from wekalr.inference.respondents import Respondents

# The prior: log-worths are normal round 0, and each segment has one more person than it seems to.
PRIOR_SD = 3.0
_PRIOR_PEOPLE = 1.0

_STEPS_OF_A_START = 20
_STARTS_FINISHED = 2
_MOST_STEPS = 500


@dataclass(frozen=True, eq=False)
class Mixture:
    point: Array  # a row for each segment: the log-odds of its share, and then its log-worths

    @property
    def shares(self) -> Array:
        return np.asarray(softmax(self.point[:, 0]))

    @property
    def log_worths(self) -> Array:
        return self.point[:, 1:]

    def assess(self, people: Respondents) -> tuple[Array, Array]:
        """Return each kind of respondent's log-likelihood, and its chance to be in each segment."""
        answers = people.orderings, people.ranks
        losses = np.array([losses_by_row(each.copy(), *answers) for each in self.log_worths])
        joint = log_softmax(self.point[:, :1]) - (people.answered @ losses.T).T.copy()
        log_likelihoods = logsumexp(joint, axis=0)
        return log_likelihoods, np.exp(joint - log_likelihoods).T

    def slopes_by_answer(self, people: Respondents, segment: int) -> Array:
        return slopes_by_row(self.log_worths[segment].copy(), people.orderings, people.ranks)


def _loss(flat: Array, people: Respondents) -> tuple[float, Array]:
    """Return the negative log-posterior, and its gradient."""
    check_not_stopped()
    mixture = Mixture(flat.reshape(-1, people.ranks.shape[1] + 1))
    log_likelihoods, membership = mixture.assess(people)
    members = membership * people.total_weights[:, None]
    by_answer = people.answered.T @ members

    gradient = mixture.point / PRIOR_SD**2
    sizes = members.sum(axis=0) + _PRIOR_PEOPLE
    gradient[:, 0] = sizes.sum() * mixture.shares - sizes
    for segment, weights in enumerate(by_answer.T):
        gradient[segment, 1:] += weights @ mixture.slopes_by_answer(people, segment)
    of_prior = (mixture.log_worths**2).sum() / PRIOR_SD**2 / 2
    of_prior -= _PRIOR_PEOPLE * log_softmax(mixture.point[:, 0]).sum()
    return float(of_prior - people.total_weights @ log_likelihoods), gradient.ravel()


def fit_mixture(
    people: Respondents, n_segments: int, n_starts: int, rng: np.random.Generator
) -> Mixture:
    """Try some random starts briefly, and follow the best to the end.

    The largest segment is first.
    """

    def descended(point: Array, steps: int) -> tuple[float, Array]:
        options = {"maxiter": steps, "maxcor": 30, "ftol": 1e-11}
        found = minimize(_loss, point.ravel(), (people,), "L-BFGS-B", jac=True, options=options)
        return found.fun, found.x

    n_labels = people.ranks.shape[1]
    best = descended(np.zeros(n_labels + 1), _MOST_STEPS)[1]
    if n_segments > 1:
        starts = best + rng.normal(size=(n_starts, n_segments, n_labels + 1))
        starts[:, :, 0] = 0
        tried = sorted((descended(each, _STEPS_OF_A_START) for each in starts), key=lambda x: x[0])
        finished = [descended(point, _MOST_STEPS) for _, point in tried[:_STARTS_FINISHED]]
        best = min(finished, key=lambda x: x[0])[1]
    point = best.reshape(n_segments, -1)
    return Mixture(point[np.argsort(-point[:, 0], kind="stable")])


def covariances(mixture: Mixture, people: Respondents) -> list[Array]:
    """Return the sandwich covariance of each segment's log-worths, with the prior's share in it."""
    n_segments, width = mixture.point.shape
    curvature = approx_fprime(mixture.point.ravel(), lambda x: _loss(x, people)[1], 1e-6)
    # Adding a number to all shares' log-odds changes nothing, so that direction is pinned.
    is_share = np.arange(n_segments * width) % width == 0
    curvature = (curvature + curvature.T) / 2 + np.outer(is_share, is_share)

    membership = mixture.assess(people)[1]
    scores = np.empty((len(membership), n_segments, width))
    scores[:, :, 0] = mixture.shares - membership
    for segment in range(n_segments):
        slopes = people.answered @ mixture.slopes_by_answer(people, segment)
        scores[:, segment, 1:] = membership[:, [segment]] * slopes
    weighted = scores.reshape(len(scores), -1) * (people.weights * np.sqrt(people.counts))[:, None]
    spread = weighted.T @ weighted + np.diag(~is_share / PRIOR_SD**2)
    inverse = np.linalg.pinv(curvature, hermitian=True)
    whole = (inverse @ spread @ inverse).reshape(n_segments, width, n_segments, width)
    return [whole[segment, 1:, segment, 1:] for segment in range(n_segments)]
