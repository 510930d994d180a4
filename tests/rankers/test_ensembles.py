"""Labelwise, RankingForest and BoostLR."""

import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator, clone
from sklearn.linear_model import LinearRegression
from sklearn.tree import DecisionTreeClassifier
from support import nan, quick

import wekalr
from wekalr import LRT, BoostLR, Labelwise, LinearRanker, NeighborsRanker, RankingForest, metrics
from wekalr.rankings.encodings import ranks_by_score


def test_labelwise_spreads_the_positions_of_incomplete_rows():
    X = np.eye(3)
    y = [[1, 2, 3], [nan, 7, 5], [1, 1, 2]]
    models = Labelwise(LinearRegression()).fit(X, y).models_
    assert models[0].predict(X[[0, 2]]) == pytest.approx([1, 1.5])
    assert models[1].predict(X) == pytest.approx([2, 8 / 3, 1.5])
    assert models[2].predict(X) == pytest.approx([3, 4 / 3, 3])


def test_labelwise_with_wekas_regressor_and_scikit_learns(utility):
    X = utility.X.iloc[:, 1:]  # all of them would sum to 1
    weka = wekalr.WekaRegressor("LinearRegression -S 1 -C")
    found, expected = (Labelwise(each).fit(X, utility.y) for each in (weka, LinearRegression()))
    np.testing.assert_array_equal(found.predict(X), expected.predict(X))
    with pytest.raises(wekalr.SettingError, match="is a classifier"):
        Labelwise(wekalr.J48()).fit(X, utility.y)


def test_a_forest_beats_its_tree_and_depends_on_its_seed_alone(utility):
    train = slice(200)
    test = slice(200, None)
    tree, forest, threaded, other = (
        ranker.fit(utility.X[train], utility.y[train])
        for ranker in (
            LRT(),
            RankingForest(),
            RankingForest(n_jobs=2),
            RankingForest(random_state=2),
        )
    )
    X = utility.X[test]
    y = utility.y[test]
    assert forest.score(X, y) > tree.score(X, y) + 0.02
    np.testing.assert_array_equal(forest.predict_pairwise(X), threaded.predict_pairwise(X))
    assert (forest.predict_pairwise(X) != other.predict_pairwise(X)).any()


def test_a_forest_learns_a_nominal_feature_among_useless_ones():
    X = pd.DataFrame(np.zeros((60, 8)), columns=[*"abcdefgh"])
    X["level"] = pd.Categorical([*"pqr"] * 20)
    y = np.tile([[1, 2, 3], [3, 2, 1], [1, 2, 3]], (20, 1))
    np.testing.assert_array_equal(RankingForest(5, max_features=1).fit(X, y).predict(X), y)


class Taking(BaseEstimator):
    """Predicts the next of some fixed answers, and notes the rows that it was given."""

    answers = None
    seen = None

    def fit(self, X, y):
        self.ranks_ = np.array(next(self.answers))
        self.seen.append(X[:, 0])
        return self

    def predict(self, X):
        return np.tile(self.ranks_, (len(X), 1))


def test_boosting_follows_adaboost_r2(monkeypatch):
    monkeypatch.setattr(Taking, "answers", iter([[1, 2, 3], [2, 1, 3], [3, 2, 1]]))
    monkeypatch.setattr(Taking, "seen", [])
    kinds = np.repeat([0, 1, 2], [6000, 3000, 1000])
    y = np.array([[1, 2, 3], [2, 1, 3], [3, 2, 1]])[kinds]
    ranker = BoostLR(Taking()).fit(kinds[:, None], y)
    shares = np.array([0.6, 0.3, 0.1])
    weights = []
    for losses, drawn in zip(np.array([[0, 1 / 3, 1], [1 / 2, 0, 1]]), Taking.seen, strict=False):
        assert np.bincount(drawn.astype(int)) / 10_000 == pytest.approx(shares, abs=0.02)
        odds = shares @ losses / (1 - shares @ losses)
        weights.append(np.log(1 / odds))
        shares = shares * odds ** (1 - losses) / (shares @ odds ** (1 - losses))
    assert ranker.estimator_weights_ == pytest.approx(weights) and len(Taking.seen) == 3
    assert ranker.predict_pairwise([[0]])[0, 0, 1] == pytest.approx(weights[0] / sum(weights))


def test_boosting_keeps_a_first_member_that_is_perfect():
    X = np.repeat([[0.0], [1.0]], 20, axis=0)
    ranker = BoostLR().fit(X, ranks_by_score(np.hstack([X, 1 - X])))
    assert len(ranker.estimators_) == 1 and ranker.predict([[1]]).tolist() == [[1, 2]]


def _log_agreement(y, weights):
    """The weight of the rows' preferences, times log2 of the share that a greedy ordering keeps."""
    wins = np.tensordot(weights, y[:, :, None] < y[:, None, :], 1)
    remaining = list(range(y.shape[1]))
    kept = 0
    while remaining:
        best = max(remaining, key=lambda label: (wins - wins.T)[label, remaining].sum())
        remaining.remove(best)
        kept += wins[best, remaining].sum()
    return wins.sum() * np.log2(kept / wins.sum())


@pytest.mark.parametrize("seed", range(20))
def test_lrt_finds_the_best_cut_though_it_skips_most(seed):
    rng = np.random.default_rng(seed)
    X = rng.random((40, 6))
    weights = rng.uniform(0.5, 1, 40)
    y = ranks_by_score(X @ rng.random((6, 5)) + rng.random((40, 5)) / 2)
    y[np.arange(40), rng.integers(5, size=40)] = nan
    qualities = {
        (feature, value): sum(_log_agreement(y[side], weights[side]) for side in (left, ~left))
        for feature, column in enumerate(X.T)
        for value in np.sort(column)[1:-2]
        for left in [column <= value]
    }
    tree = LRT(max_depth=1).fit(X, y, sample_weight=weights)._tree
    assert qualities[tree.feature[0], tree.value[0]] == pytest.approx(max(qualities.values()))


def test_lrt_stops_at_its_depth(commute):
    lines = str(LRT(max_depth=2).fit(commute.X, commute.y)).splitlines()
    assert max(line.count("|") for line in lines) == 1


@pytest.mark.parametrize(
    ("ranker", "takes_them"),
    [
        *((each, True) for each in (RankingForest(), BoostLR(), wekalr.AutoRanker())),
        *((LinearRanker(loss=loss), True) for loss in ("log-linear", "hinge")),
        *((each, False) for each in (LinearRanker(), NeighborsRanker(), Labelwise())),
    ],
    ids=repr,
)
def test_partial_orders_are_learnt_or_refused(ranker, takes_them, utility):
    ranker = quick(clone(ranker))
    orders = utility.preferences.copy()
    orders[:, :2, 2:] = orders[:, 2:, :2] = False
    if takes_them:
        assert metrics.kendall(orders, ranker.fit(utility.X, orders).predict(utility.X)) > 0.8
    else:
        with pytest.raises(wekalr.DataError, match="partial order"):
            ranker.fit(utility.X, orders)


@pytest.mark.parametrize(
    ("ranker", "huge"),
    [
        (Labelwise(), -1e39),
        (wekalr.RPC(DecisionTreeClassifier()), 1e39),
        (LinearRanker(), 1e200),
    ],
    ids=repr,
)
def test_a_feature_that_is_too_large_is_named(ranker, huge, utility):
    X = utility.X.assign(size=np.where(np.arange(len(utility)) == 7, huge, nan))
    X.loc[8, "size"] = 0
    with pytest.raises(
        wekalr.DataError, match=r"'size' has the value -?1e\+\d+, which is too large"
    ):
        ranker.fit(X, utility.y)
