"""Made-up data with costs."""

import numpy as np

import wekalr


def rare_timeouts(n_rows=900, seed=0):
    """The first solver is the quickest, but where x0 > 0 it times out one time in five."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n_rows, 3))
    costs = 10 * np.exp(0.3 * X[:, 1:2] * np.linspace(-1, 1, 4) + rng.normal(0, 0.1, (n_rows, 4)))
    costs[:, 0] = np.where((X[:, 0] > 0) & (rng.random(n_rows) < 0.2), 1000, 3)
    return wekalr.Dataset(X, labels=list("abcd"), costs=costs)


def order_only(data):
    return wekalr.Dataset(data.X, data.y, data.labels)
