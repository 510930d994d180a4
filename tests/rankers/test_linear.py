"""The linear losses, against the same objectives written plainly and solved by SciPy."""

import itertools
import math

import numpy as np
import pytest
from scipy import optimize
from support import nan

from wekalr import LinearRanker
from wekalr.rankers.linear.losses import pair_loss, plackett_luce_loss
from wekalr.rankings.encodings import orderings_of, ranks_by_score
from wekalr.rankings.pairs import outcomes_of

N = 24
D = 2
M = 4
C = 0.7


def problem(seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(3, 2, (N, D))
    y = ranks_by_score(X @ rng.normal(size=(D, M)) + rng.normal(0, 2, (N, M))).astype(float)
    y[:, :2][rng.random((N, 2)) < 0.3] = nan
    y[::5] = np.minimum(y[::5], 3)
    y[1::5] = np.maximum(y[1::5], 3)
    y[2::5] = np.ceil(y[2::5] / 2)
    y[3::5] = np.where(y[3::5] == 3, 2, y[3::5])
    y[:, 3] += 0.5 * (y[:, 2] == y[:, 3])  # so every row orders a pair
    return X, y, rng.random(N) + 0.75


def log_chance_of_ranks(utilities, ranks):
    """Sum the Plackett-Luce chances of all the orders that the ranks allow."""
    log_chances = []
    for order in itertools.permutations(np.flatnonzero(~np.isnan(ranks))):
        if (np.diff(ranks[list(order)]) >= 0).all():
            worst_first = utilities[list(order[::-1])]
            log_chances.append((worst_first - np.logaddexp.accumulate(worst_first)).sum())
    return np.logaddexp.reduce(log_chances)


def plain_loss(name, utilities, y, weights):
    total = 0.0
    for u, ranks, weight in zip(utilities, y, weights, strict=True):
        if name == "plackett-luce":
            total -= weight * log_chance_of_ranks(u, ranks)
            continue
        for a in range(M):
            beaten = u[ranks > ranks[a]]
            if name == "log-linear":
                total += weight * np.logaddexp(0, beaten - u[a]).sum()
            else:
                total += weight * np.maximum(0, 1 + beaten - u[a]).sum()
    return total


def design(X, weights):
    centred = X - np.average(X, axis=0, weights=weights)
    return np.column_stack([centred / np.average(centred**2, 0, weights) ** 0.5, np.ones(N)])


def hinge_optimum(columns, y, weights):
    """By the dual problem, which is smooth and has only bounds."""
    rows, a, b = np.nonzero(y[:, :, None] < y[:, None, :])
    vectors = (columns[rows][:, :, None] * (np.eye(M)[a] - np.eye(M)[b])[:, None]).reshape(
        len(a), -1
    )
    found = optimize.minimize(
        lambda t: (((t @ vectors) ** 2).sum() / 2 - t.sum(), vectors @ (t @ vectors) - 1),
        np.zeros(len(a)),
        jac=True,
        bounds=[(0, C * weight) for weight in weights[rows]],
        options={"ftol": 0, "gtol": 1e-10},
    )
    return found.x @ vectors


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("name", ["plackett-luce", "log-linear", "hinge"])
def test_each_loss_reaches_scipys_optimum(name, seed):
    X, y, weights = problem(seed)
    columns = design(X, weights)

    def objective(flat):
        return C * plain_loss(name, columns @ flat.reshape(-1, M), y, weights) + flat @ flat / 2

    if name == "hinge":
        expected = hinge_optimum(columns, y, weights)
    else:
        expected = optimize.minimize(objective, np.zeros((D + 1) * M)).x
    ranker = LinearRanker(loss=name, C=C).fit(X, y, weights)
    found = np.vstack([ranker.coef_.T, ranker.intercept_])
    assert objective(found.ravel()) == pytest.approx(objective(expected), rel=1e-5)
    np.testing.assert_allclose(found.ravel(), expected, atol=2e-3)
    np.testing.assert_array_equal(ranker.predict(X), ranks_by_score(columns @ found))


@pytest.mark.parametrize("size", [1, 300])
@pytest.mark.parametrize("name", ["plackett-luce", "log-linear", "hinge"])
def test_values_and_gradients(name, size):
    _, y, weights = problem(2)
    point = np.random.default_rng(0).normal(0, size, N * M)

    def loss(flat, rounding=0.5):
        if name == "plackett-luce":
            return plackett_luce_loss(flat.reshape(N, M), orderings_of(y), y, weights)
        outcomes = outcomes_of(y, False)
        return pair_loss(flat.reshape(N, M), outcomes, weights, rounding * (name == "hinge"))

    assert loss(point, 1e-9)[0] == pytest.approx(plain_loss(name, point.reshape(N, M), y, weights))
    slopes = optimize.approx_fprime(point, lambda flat: loss(flat)[0], 1e-6)
    np.testing.assert_allclose(loss(point)[1].ravel(), slopes, atol=1e-4)


@pytest.mark.parametrize("n_tied, n_behind", [(2, 1), (7, 30), (60, 1), (40, 900), (800, 200)])
def test_among_equals_every_tied_set_is_as_likely(n_tied, n_behind):
    y = np.repeat([[1.0, 2.0]], [n_tied, n_behind], axis=1)
    loss, _ = plackett_luce_loss(np.zeros(y.shape), orderings_of(y), y, np.ones(1))
    assert loss == pytest.approx(math.log(math.comb(n_tied + n_behind, n_tied)), abs=1e-8)


def test_only_the_hinge_has_no_probabilities(utility):
    assert not hasattr(LinearRanker(loss="hinge"), "predict_pairwise")
    ranker = LinearRanker().fit(utility.X, utility.y)
    wins = (ranker.predict_pairwise(utility.X) > 0.5).sum(axis=2)
    np.testing.assert_array_equal(5 - wins, ranker.predict(utility.X))
