import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm, rankdata
from sklearn.kernel_ridge import KernelRidge
from sklearn.neighbors import KNeighborsClassifier
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor, ExtraTreeRegressor
from support import cli
from with_costs import order_only, rare_timeouts

import wekalr
from wekalr import LR2MC, RPC, AutoRanker, Consensus, Dataset, Labelwise, Tuned
from wekalr.data.dataset import part_of
from wekalr.data.features import encode
from wekalr.data.row_info import RowSelection
from wekalr.metrics import regret
from wekalr.rankers.auto.expected_costs import CostForest, CostKernel
from wekalr.rankers.auto.normal_scores import NormalScores

USERS = [
    Consensus(),
    RPC(),
    RPC(DecisionTreeClassifier(max_depth=2, random_state=0)),
    LR2MC(),
    Labelwise(DecisionTreeRegressor(max_depth=3, random_state=0)),
    AutoRanker(budget=1),
]


@pytest.fixture(scope="module")
def data():
    return rare_timeouts()


@pytest.mark.parametrize("ranker", USERS, ids=repr)
def test_costs_avoid_the_rare_timeout_and_the_model_saves(ranker, data, tmp_path):
    test = rare_timeouts(3000, 1)
    without = regret(test, ranker.fit(order_only(data)).predict(test))
    predicted = ranker.fit(data).predict(test)
    assert regret(test, predicted) < without / 4
    wekalr.save_model(ranker, tmp_path / "m.wekalr")
    loaded = wekalr.load_model(tmp_path / "m.wekalr")
    assert (loaded.predict(test) == predicted).all() and loaded.describe() == ranker.describe()


@pytest.mark.parametrize("ranker", USERS, ids=repr)
def test_the_unit_of_the_costs_has_no_say(ranker, data):
    found = [
        ranker.fit(Dataset(data.X[:300], costs=data.costs[:300] * unit)).predict(data)
        for unit in (1, 2.0**-60)
    ]
    np.testing.assert_array_equal(*found)


def test_rpc_weighs_a_pair_by_its_difference_and_equal_costs_say_nothing():
    costs = np.array([[1, 2], [1, 3], [9, 2], [50, 50], [np.nan, 4]])
    ranker = RPC().fit(Dataset(np.empty((5, 0)), costs=costs))
    assert ranker.predict_pairwise(np.empty((1, 0)))[0, 0, 1] == pytest.approx(3 / 10)


@pytest.mark.parametrize("counted", [False, True])
@pytest.mark.parametrize("ranker", USERS[:5], ids=repr)
def test_evaluate_predicts_as_a_fit_on_the_training_rows_alone(ranker, counted, data):
    rng = np.random.default_rng(0)
    folds = np.arange(300) % 2
    costs = np.where(rng.random((300, 4)) < 0.1, np.nan, data.costs[:300].round())
    costs[folds == 0] *= 1000  # which must not scale the other fold's weights
    people = {"counts": rng.integers(1, 4, 300)} if counted else {"weights": rng.random(300) + 0.6}
    data = Dataset(data.X[:300], costs=costs, **people)
    result = wekalr.evaluate(ranker, data, folds, metrics="regret")
    expected = ranker.fit(part_of(data, RowSelection(np.flatnonzero(folds)))).predict(data.X[::2])
    np.testing.assert_array_equal(result.predictions[0, ::2], expected)


def test_a_learner_that_takes_no_weights_learns_the_order(data):
    ranker = RPC(KNeighborsClassifier())
    with pytest.warns(wekalr.WekaLRWarning, match="only the order"):
        found = ranker.fit(data).predict(data)
    np.testing.assert_array_equal(found, ranker.fit(order_only(data)).predict(data))


def test_tuned_takes_the_least_regret(data):
    grid = {"estimator": [wekalr.WekaClassifier("ZeroR"), wekalr.J48()]}
    tuned = Tuned(RPC(), grid, folds=2).fit(data)
    zero_r, j48 = (candidate["score"] for candidate in tuned.candidates_)
    assert 0 < j48 < zero_r and isinstance(tuned.best_params_["estimator"], wekalr.J48)
    assert tuned.describe().split()[0] == "regret"
    with pytest.raises(wekalr.SettingError, match="regret needs costs"):
        Tuned(RPC(), grid, metric="regret").fit(order_only(data))


def test_noise_closes_no_gap():
    rng = np.random.default_rng(0)
    data = Dataset(rng.normal(size=(1500, 3)), costs=rng.exponential(size=(1500, 3)))
    for ranker in (RPC(), AutoRanker(budget=0.5)):
        closed = wekalr.evaluate(ranker, data, 2).scores["gap_closed"]["mean"]
        assert abs(closed) < 0.14  # three standard errors


def test_auto_learns_as_well_from_sizes_that_span_many_powers_of_ten():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(3300, 6))
    costs = np.exp(X @ rng.normal(0, 0.4, (6, 3)))
    found = [
        regret(costs[300:], AutoRanker(budget=1).fit(train).predict(features[300:]))
        for features in (X, np.exp(5 * X))
        for train in [Dataset(features[:300], costs=costs[:300])]
    ]
    baseline = costs.mean(axis=0).min() - costs.min(axis=1).mean()
    assert max(found) < 0.02 * baseline


def test_normal_scores_are_those_of_the_mid_ranks_among_repeated_rows():
    sizes = np.array([5, 1e12, 0, 5, np.nan, 7])
    counts = np.array([2, 1, 3, 1, 4, 0])
    features = encode(
        pd.DataFrame({"size": sizes, "kind": pd.Categorical(list("abcabc")), "blank": np.nan})
    )
    found = NormalScores.of(features, counts * 1.0).applied(features).values
    expected = norm.ppf((rankdata(np.repeat(sizes[:4], counts[:4])) - 0.5) / 7)
    np.testing.assert_allclose(np.repeat(found[:4, 0], counts[:4]), expected)
    assert np.isnan(found[4, 0]) and found[0, 0] < found[5, 0] < found[1, 0]
    np.testing.assert_array_equal(found[:, 1:], features.values[:, 1:])


def test_the_subsets_for_wekas_command_line_have_the_same_weights(tmp_path):
    costs = [[1, 2], [1, 3], [9, 2], [50, 50]]
    wekalr.write(Dataset([[1], [2], [3], [4]], costs=costs), tmp_path / "d.xarff")
    assert cli("decompose", tmp_path / "d.xarff", "-k", "2", tmp_path / "out").status == 0
    np.testing.assert_allclose(
        wekalr.read(tmp_path / "out/00000.train.arff").weights, [0.3, 0.6, 2.1]
    )


def test_the_cost_forest_gives_the_means_of_scikit_learns_trees():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(260, 4)).round()
    targets = rng.random((200, 3))
    weights = rng.uniform(0.5, 2, 200)
    random_state = np.random.RandomState(np.random.MT19937(7))
    trees = [
        ExtraTreeRegressor(max_features=2, random_state=random_state).fit(X[:200], targets, weights)
        for _ in range(5)
    ]
    expected = np.mean([tree.predict(X[200:]) for tree in trees], axis=0)
    forest = CostForest.grown(X[:200], targets, weights, 5, 7)
    np.testing.assert_allclose(forest.estimates(X[200:]), expected)


def test_the_cost_kernel_is_kernel_ridge_regression():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(90, 4))
    targets = rng.random((70, 3))
    weights = rng.uniform(0.5, 2, 70)
    ours = CostKernel.fitted(X[:70], targets, weights, 1)
    theirs = KernelRidge(alpha=0.3, kernel="laplacian", gamma=ours.gamma)
    expected = theirs.fit(X[:70], targets - ours.means, weights).predict(X[70:]) + ours.means
    np.testing.assert_allclose(ours.estimates(X[70:]), expected, atol=1e-6)


def test_auto_takes_the_expected_cost_where_its_root_would_choose_the_risky_label():
    rng = np.random.default_rng(0)
    risky = np.where(rng.random(3_000) < 0.1, 1_000.0, 0.0)  # 100 on average, and 3.2 by the root
    data = Dataset(np.ones((3_000, 1)), costs=np.column_stack([risky, np.full(3_000, 30.0)]))
    assert AutoRanker().fit(data).predict(data.X[:1]).tolist() == [[2, 1]]


def test_a_cost_forest_whose_descent_would_not_end_is_refused(tmp_path):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(100, 2))
    model = AutoRanker(budget=0.5).fit(
        Dataset(X, costs=np.column_stack([X[:, 0] ** 2, np.ones(100)]))
    )
    wekalr.save_model(model, tmp_path / "m.wekalr")
    model._members[0].models[0].forest.children[1] = 0
    with pytest.raises(wekalr.DataError, match="a tree"):
        wekalr.save_model(model, tmp_path / "m.wekalr")
