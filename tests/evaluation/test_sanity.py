import numpy as np
import pytest

import wekalr


class Mine:
    def __init__(self, change):
        self.change = change

    def fit(self, X, y):
        self.tree = wekalr.LRT().fit(X, y)

    def predict(self, X):
        return self.change(self.tree.predict(X))


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda ranks: ranks.argsort(axis=1), "not ranks"),
        (lambda ranks: 1 / ranks, "not ranks"),
        (lambda ranks: ranks.argsort(axis=1) + 1, "as orderings"),
        (lambda ranks: 5 - ranks, "in reverse"),
    ],
)
def test_what_is_not_meant_as_ranks_is_not_scored(commute, change, cause):
    with pytest.raises(wekalr.DataError, match=cause):
        wekalr.evaluate(Mine(change), commute, 3)


def test_a_poor_method_is_only_poor(commute):
    assert (
        wekalr.evaluate(Mine(np.copy), commute, 3).scores
        == wekalr.evaluate(wekalr.LRT(), commute, 3).scores
    )
    guessing = Mine(lambda ranks: np.random.default_rng(0).permuted(ranks, axis=1))
    assert abs(wekalr.evaluate(guessing, commute, 10).scores["kendall"]["mean"]) < 0.1
