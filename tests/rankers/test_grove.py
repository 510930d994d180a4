import numpy as np
import pytest

import wekalr
from wekalr.rankings.pairs import UNKNOWN


def shares_by_hand(tree, outcomes, leaf, smoothing):
    """Down from the root, counting every node's rows anew."""
    path = [leaf]
    while path[0]:
        is_parent = (tree.feature >= 0) & np.isin(tree.left, [path[0], path[0] - 1])
        path.insert(0, np.flatnonzero(is_parent)[0])
    shares = np.zeros((len(outcomes), UNKNOWN))
    for node in path:
        own = slice(*tree.spans[node])
        counts = np.stack(
            [(outcomes[:, tree.rows[own]] == each) @ tree.weights[own] for each in range(UNKNOWN)],
            1,
        )
        known = counts.sum(axis=1) > 0
        prior = smoothing * (node > 0)
        blend = counts + prior * shares
        shares[known] = blend[known] / (counts.sum(axis=1, keepdims=True)[known] + prior)
    return shares


@pytest.mark.parametrize("smoothing", [0, 0.5])
@pytest.mark.parametrize(("n_labels", "unknown"), [(3, 0), (3, 0.4), (18, 0), (18, 0.7)])
def test_the_shares_are_those_of_each_rows_path(n_labels, unknown, smoothing):
    rng = np.random.default_rng(n_labels)
    data = wekalr.make_expected_utility(420, n_labels, 3)
    X = data.X.to_numpy()
    y = np.where(rng.random(data.y.shape) < unknown, np.nan, data.y // 1.5)
    grove = wekalr.RankingForest(3, ties="pivot").fit(X[:400], y[:400])._grove
    is_nominal = np.zeros(3, bool)
    expected = [
        [
            shares_by_hand(t, grove.outcomes, leaf, smoothing)
            for leaf in t.leaves(X[400:], is_nominal)
        ]
        for t in grove.trees
    ]
    found = grove.totals(X[400:], is_nominal, smoothing, 2)
    np.testing.assert_allclose(found, np.mean(expected, axis=0), atol=1e-13)
    np.testing.assert_allclose(grove.totals(X[-1:], is_nominal, smoothing), found[-1:], atol=1e-13)
