import pickle
import sys
from contextlib import contextmanager
from unittest import mock

import numpy as np
import pandas as pd
import pytest
import scipy.stats
import sklearn
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, KFold, cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier
from support import benchmark, nan, quick, random_ranks, shared

import wekalr
from wekalr import (
    J48,
    LR2MC,
    LRT,
    RPC,
    SVM,
    AutoRanker,
    Logistic,
    PairwiseSelector,
    RandomForest,
)
from wekalr.rankings.encodings import ranks_by_score
from wekalr.registry import catalog
from wekalr.splitting.folds import Split

RANKERS = [
    *(quick(entry.estimator_class()) for entry in catalog.METHODS.values()),
    LR2MC(RandomForest(n_estimators=5), k=(2, 3), decode="kendall", incomplete="weight"),
    LR2MC(DecisionTreeClassifier(random_state=0), k=4, decode="match", classes="all"),
    RPC(Logistic()),
    RPC(SVM(C=10), voting="hard"),
]


@pytest.mark.parametrize("ranker", RANKERS, ids=lambda ranker: " ".join(repr(ranker).split()))
class TestContract:
    def test_clone_pickle_and_column_order(self, ranker, commute):
        with pytest.raises(NotFittedError):
            ranker.predict(commute.X)
        fitted = clone(ranker).fit(commute.X, commute.y)
        predicted = fitted.predict(commute.X)
        least = 0 if isinstance(ranker, wekalr.Consensus) else 0.6
        assert (np.sort(predicted) == [1, 2, 3, 4]).all()
        assert fitted.score(commute.X, commute.y) > least
        np.testing.assert_array_equal(
            pickle.loads(pickle.dumps(fitted)).predict(commute.X), predicted
        )
        np.testing.assert_array_equal(fitted.predict(commute.X.iloc[:, ::-1]), predicted)
        np.testing.assert_array_equal(
            clone(fitted).fit(commute.X, commute.preferences).predict(commute.X), predicted
        )

    def test_a_saved_model_predicts_the_same(self, ranker, commute, tmp_path):
        fitted = clone(ranker).fit(commute.X, commute.y)
        wekalr.save_model(fitted, tmp_path / "m.wekalr")
        loaded = wekalr.load_model(tmp_path / "m.wekalr")
        for method in {"predict", "predict_pairwise"} & set(dir(fitted)):
            np.testing.assert_array_equal(
                getattr(loaded, method)(commute.X), getattr(fitted, method)(commute.X)
            )

    @pytest.mark.slow
    def test_pipeline_in_worker_processes_equals_our_loop(self, ranker, commute):
        model = make_pipeline(PairwiseSelector(), ranker)
        ours = wekalr.evaluate(model, commute, folds=2)
        folds = [
            (np.flatnonzero(ours.test_fold[0] != f), np.flatnonzero(ours.test_fold[0] == f))
            for f in (0, 1)
        ]
        theirs = cross_val_score(
            model, commute.X, commute.y, cv=folds, n_jobs=2, error_score="raise"
        )
        np.testing.assert_allclose(theirs, ours.folds["kendall"])

    def test_shared_models_and_threads_change_nothing(self, ranker):
        data = wekalr.load("demo-incomplete")
        data.weights[:] = np.arange(240) % 3
        result = wekalr.evaluate(ranker, data, folds=2, n_jobs=2)
        test = result.test_fold[0] == 1
        fitted = clone(ranker).fit(data.X[~test], data.y[~test], data.weights[~test])
        np.testing.assert_array_equal(result.predictions[0, test], fitted.predict(data.X[test]))

    def test_weights_count(self, ranker):
        X = np.zeros((40, 1))
        y = np.tile([[4, 3, 2, 1], *[[1, 2, 3, 4]] * 3], (10, 1))
        fitted = clone(ranker).fit(X, y, np.tile([9, 1, 1, 1], 10))
        assert fitted.predict(X[:1]).tolist() == [[4, 3, 2, 1]]

    def test_bad_features(self, ranker, commute):
        with pytest.raises(wekalr.DataError, match="'remark' is free text"):
            clone(ranker).fit(
                commute.X.assign(remark=[f"hello {row}" for row in range(240)]), commute.y
            )
        fitted = clone(ranker).fit(commute.X, commute.y)
        with pytest.raises(wekalr.DataError, match="'age'"):
            fitted.predict(commute.X.drop(columns="age"))
        weather = commute.X["weather"].astype(object)
        is_odd = np.arange(240) % 3 == 0
        with pytest.warns(wekalr.WekaLRWarning, match="'snow'"):
            unseen = fitted.predict(commute.X.assign(weather=weather.mask(is_odd, "snow")))
        blank = fitted.predict(commute.X.assign(weather=weather.mask(is_odd)))
        np.testing.assert_array_equal(unseen, blank)
        with pytest.raises(wekalr.DataError, match="160 of the 240 values of 'weather'"):
            fitted.predict(commute.X.assign(weather=weather.where(is_odd, "snow")))
        shouted = commute.X.assign(weather=" " + weather.str.upper())
        np.testing.assert_array_equal(fitted.predict(shouted), fitted.predict(commute.X))

    def test_a_dataset_brings_its_labels_and_weights(self, ranker, commute, tmp_path):
        data = wekalr.Dataset(commute.X, commute.y, commute.labels, weights=np.arange(240) % 3)
        wekalr.save_model(clone(ranker).fit(data), tmp_path / "m.wekalr")
        loaded = wekalr.load_model(tmp_path / "m.wekalr")
        by_arrays = clone(ranker).fit(data.X, data.y, data.weights)
        assert loaded.labels_ == commute.labels
        np.testing.assert_array_equal(loaded.predict(data), by_arrays.predict(data.X))
        turned = wekalr.Dataset(data.X, data.y[:, ::-1], data.labels[::-1], weights=data.weights)
        assert loaded.score(turned) == pytest.approx(by_arrays.score(data.X, data.y, data.weights))

    @settings(max_examples=3)
    @given(factor=st.floats(1e-6, 1e7), seed=st.integers(0, 99))
    def test_the_unit_of_sampling_weights_changes_nothing(self, ranker, commute, factor, seed):
        frame = wekalr.to_frame(commute)[:80]
        weights = np.random.default_rng(seed).lognormal(size=80)
        plain, scaled = (
            wekalr.evaluate(ranker, wekalr.read(frame.assign(w=w), weights="w"), 2)
            for w in (weights, weights * factor)
        )
        np.testing.assert_array_equal(scaled.predictions, plain.predictions)
        assert scaled.scores["kendall"] == pytest.approx(plain.scores["kendall"])

    def test_weights_that_sum_to_one_are_rescaled(self, ranker, commute):
        weights = np.tile([0.5, 1.5], 120)
        found, expected = (
            clone(ranker).fit(commute.X, commute.y, w).predict(commute.X)
            for w in (weights / 256, weights)
        )
        np.testing.assert_array_equal(found, expected)
        data = wekalr.Dataset(commute.X, commute.y, weights=weights / 256)
        result = wekalr.evaluate(ranker, data, 2)
        test = result.test_fold[0] == 1
        fitted = clone(ranker).fit(data.X[~test], data.y[~test], data.weights[~test])
        np.testing.assert_array_equal(result.predictions[0, test], fitted.predict(data.X[test]))

    @settings(max_examples=2)
    @given(seed=st.integers(0, 99), depth=st.sampled_from(["boosted", "scaled", "selected"]))
    def test_no_group_is_on_both_sides_at_any_depth(self, ranker, seed, depth):
        rng = np.random.default_rng(seed)
        who = rng.integers(0, 30, 90)
        X = pd.DataFrame({"who": who * 1.0, "x": rng.random(90)})
        data = wekalr.Dataset(X, random_ranks(rng, 30, 4)[who], ids=who)
        inner = {
            "boosted": wekalr.BoostLR(ranker, n_estimators=1),
            "scaled": make_pipeline(StandardScaler(), ranker),
            "selected": make_pipeline(wekalr.RankingSelector(share=1), ranker),
        }[depth]
        with splits_seen() as seen:
            wekalr.evaluate(wekalr.Tuned(inner, {}, folds=2), data, folds=2, seed=seed)
        assert len(seen) >= 6 and all(people.groups is not None for people, _ in seen)
        for people, split in seen:
            assert not set(people.take(split.train).groups) & set(people.take(split.test).groups)
        has_own = isinstance(ranker, AutoRanker | wekalr.NeighborsRanker)
        assert (len(seen) > 6) == has_own


@contextmanager
def splits_seen():
    """Every random split is made by this one method."""
    seen = []
    make = Split.holding_out

    def watched(test, people):
        seen.append((people, make(test, people)))
        return seen[-1][1]

    with mock.patch.object(Split, "holding_out", watched):
        yield seen


def test_grid_search_reaches_the_learner(utility):
    grid = {"k": [2, 3], "estimator__min_samples_leaf": [2, 200]}
    search = GridSearchCV(LR2MC(J48()), grid, cv=KFold(2)).fit(utility.X, utility.y)
    assert search.best_params_["estimator__min_samples_leaf"] == 2


@pytest.mark.parametrize("name", ["cold", "glass", "iris", "stock", "wine"])
@pytest.mark.parametrize(
    ("method", "ranker", "share"),
    [("rpc-j48", RPC(), 0.98), ("rpc-logistic", RPC(Logistic()), 0.95), ("lrt", LRT(), 0.95)],
)
def test_agreement_with_weka_lr(name, method, ranker, share):
    data = benchmark(name)
    expected = np.loadtxt(shared(f"reference/{name}.{method}.csv"), delimiter=",")
    predicted = clone(ranker).fit(data.X.iloc[::2], data.y[::2]).predict(data.X.iloc[1::2])
    assert (predicted == expected).all(axis=1).mean() >= share


@pytest.mark.parametrize(
    ("name", "kendall"),
    [
        ("iris", 0.9644),
        ("wine", 0.8959),
        ("glass", 0.8929),
        ("stock", 0.9149),
        ("authorship", 0.8783),
    ],
)
def test_the_defaults_give_a_separate_implementations_scores(name, kendall):
    assert round(wekalr.evaluate(LR2MC(), benchmark(name)).scores["kendall"]["mean"], 4) == kendall


class Recorder(ClassifierMixin, BaseEstimator):
    def fit(self, X, y, sample_weight=None):
        self.examples_ = (X[:, 0].tolist(), y.tolist(), sample_weight)
        return self

    def predict(self, X):
        return np.zeros(len(X), dtype=int)


def test_the_two_treatments_of_incomplete_rows():
    X = np.arange(5.0)[:, None]
    y = [[3, 2, 1], [2, 1, nan], [1, 2, 2], [nan] * 3, [1, 2, 3]]
    with pytest.warns(wekalr.WekaLRWarning, match="3 of 5 rows"):
        (skipping,) = LR2MC(Recorder(), incomplete="skip").fit(X, y).models_
    assert skipping.orderings.tolist() == [[0, 1, 2], [2, 1, 0]]
    assert skipping.estimator.examples_ == ([0, 4], [1, 0], None)
    (weighting,) = LR2MC(Recorder()).fit(X, y, [1, 3, 1, 1, 1]).models_
    rows, classes, weights = weighting.estimator.examples_
    assert rows == [0, 1, 1, 1, 2, 2, 4] and weights.tolist() == [1, 1, 1, 1, 0.5, 0.5, 1]
    texts = ["".join(map(str, ordering)) for ordering in weighting.orderings[classes]]
    assert texts == ["210", "102", "120", "210", "012", "021", "012"]


@pytest.mark.filterwarnings("ignore:.*left out")
def test_lr2mc_learns_from_top_k_answers_and_from_pairs():
    whole = wekalr.make_expected_utility(500, 7, 3)
    train = slice(300)
    test = slice(300, None)
    top_two = np.minimum(whole.y, 3)
    pair = np.where(random_ranks(np.random.default_rng(0), 500, 7) <= 2, whole.y, nan)
    for y, least in ((top_two, 0.65), (pair, 0.55)):
        assert LR2MC().fit(whole.X[train], y[train]).score(whole.X[test], whole.y[test]) > least
    skipping = LR2MC(incomplete="skip")
    data = wekalr.Dataset(whole.X, pair)
    for work in (lambda: skipping.fit(data), lambda: wekalr.evaluate(skipping, data)):
        with pytest.raises(wekalr.DataError, match="nothing to learn"):
            work()
    for learner in (KNeighborsClassifier(), wekalr.WekaClassifier("OneR")):
        with pytest.raises(wekalr.DataError, match='incomplete="skip"'):
            wekalr.evaluate(LR2MC(learner), data)


def pairs_as_rows(wins):
    """For each pair of a, b, c and d, how often either label won."""
    y = np.full((2 * len(wins), 4), nan)
    for at, pair in enumerate(wins):
        y[2 * at : 2 * at + 2, ["abcd".index(label) for label in pair]] = [[1, 2], [2, 1]]
    return np.empty((len(y), 0)), y, np.ravel(list(wins.values()))


def test_the_consensus_follows_its_pairs_however_often_each_was_compared():
    wins = {"ab": (7, 3), "ac": (7, 3), "ad": (9, 1), "bc": (6, 4), "bd": (80, 20), "cd": (70, 30)}
    X, y, counts = pairs_as_rows(wins)
    assert wekalr.Consensus().fit(X, y, counts).ranks_.tolist() == [1, 2, 3, 4]
    assert AutoRanker().fit(X, y, counts).predict(X[:1]).tolist() == [[1, 2, 3, 4]]
    assert wekalr.Consensus(aggregation="borda").fit(X, y, counts).ranks_.tolist() == [3, 1, 2, 4]
    chain = pairs_as_rows({"dc": (6, 4), "cb": (90, 10), "ba": (2, 1)})
    assert wekalr.Consensus().fit(*chain).ranks_.tolist() == [4, 3, 2, 1]


@given(st.integers(0, 10**6))
def test_the_consensus_of_rows_that_rank_every_label_is_the_borda_count(seed):
    rng = np.random.default_rng(seed)
    y = np.minimum(random_ranks(rng, 6, 5), rng.integers(2, 6))
    weights = rng.integers(1, 3, 6)
    mean_ranks = weights @ scipy.stats.rankdata(y, axis=1)
    found = wekalr.Consensus().fit(np.empty((6, 0)), y, weights).ranks_
    np.testing.assert_array_equal(found, scipy.stats.rankdata(mean_ranks, "ordinal"))


def test_metadata_routing_gives_the_weights_to_score(utility):
    weights = np.arange(300) % 7 + 1.0
    folds = list(KFold(2).split(utility.X))
    with sklearn.config_context(enable_metadata_routing=True):
        found = cross_val_score(
            LRT(), utility.X, utility.y, cv=folds, params={"sample_weight": weights}
        )
    X = utility.X.to_numpy()
    y = utility.y
    expected = [LRT().fit(X[a], y[a], weights[a]).score(X[b], y[b], weights[b]) for a, b in folds]
    np.testing.assert_allclose(found, expected)


def test_classes_go_by_label_index_and_not_by_name():
    y = np.array([[*range(2, 12), 1], [2, 1, *range(3, 12)], [*range(1, 12)]])
    for m in (11, 20):
        wide = np.hstack([y, np.tile(np.arange(12, m + 1), (3, 1))])
        (model,) = LR2MC(k=m).fit(np.arange(3.0)[:, None], wide).models_
        assert model.orderings[:, 0].tolist() == [0, 1, 10]


def test_pairs_with_one_class_or_no_rows():
    X = np.arange(4.0)[:, None]
    y = [[2, nan, 1]] * 4
    ranker = RPC().fit(X, y)
    assert ranker.predict_pairwise(X)[0].tolist() == [[0, 0.5, 0], [0.5, 0, 0.5], [1, 0.5, 0]]
    assert ranker.predict(X)[0].tolist() == [3, 2, 1]
    assert LR2MC(k=2).fit(X, y).predict(X)[0].tolist() == [3, 1, 2]


def test_voting_sums_probabilities_or_wins(utility):
    X = utility.X.to_numpy()
    y = utility.y
    soft, hard = np.zeros((2, *y.shape))
    for a, b in zip(*np.triu_indices(5, 1), strict=True):
        loses = y[:, a] > y[:, b]
        first = (
            LogisticRegression().fit(X, loses).predict_proba(X)[:, 0]
            if np.ptp(loses * 1)
            else 1.0 - loses
        )
        soft[:, [a, b]] += np.column_stack([first, 1 - first])
        hard[:, [a, b]] += np.column_stack([first >= 0.5, first < 0.5])
    for voting, votes in (("soft", soft), ("hard", hard)):
        predicted = RPC(LogisticRegression(), voting=voting).fit(X, y).predict(X)
        np.testing.assert_array_equal(predicted.argsort(), np.argsort(-votes, kind="stable"))


@pytest.mark.parametrize(
    ("settings", "m", "cause"),
    [
        ({"k": 1}, 4, "from 2 to 4"),
        ({"k": 5}, 4, "from 2 to 4"),
        ({"k": 2.5}, 4, "whole number"),
        ({"k": 8}, 20, "20,000"),
        ({"k": 3}, 19, "local"),
        ({"k": 4}, 13, "local"),
        ({"k": 9, "classes": "all"}, 9, "at most 8"),
        ({"decode": "soft"}, 4, "decode must be"),
        ({"n_jobs": 0}, 4, "n_jobs"),
    ],
)
def test_bad_settings_are_refused_before_training(settings, m, cause):
    class Untrainable(Recorder):
        def fit(self, X, y):
            raise AssertionError

    with pytest.raises(wekalr.SettingError, match=cause):
        LR2MC(Untrainable(), **settings).fit(
            np.zeros((9, 1)), random_ranks(np.random.default_rng(0), 9, m)
        )


def test_weights_are_refused_by_a_learner_that_would_ignore_them(utility):
    for learner in (KNeighborsClassifier(), wekalr.WekaClassifier("OneR")):
        with pytest.raises(wekalr.DataError, match="weight"):
            RPC(learner).fit(utility.X, utility.y, np.arange(300))


@pytest.mark.parametrize("n_jobs", [1, 2])
def test_worker_threads_route_metadata_as_their_caller_does(utility, n_jobs):
    weights = np.arange(300) % 7 + 1.0
    with sklearn.config_context(enable_metadata_routing=True):
        learner = make_pipeline(
            StandardScaler().set_fit_request(sample_weight=False),
            LogisticRegression().set_fit_request(sample_weight=True),
        )
        ranker = RPC(learner, n_jobs=n_jobs).fit(utility.X, utility.y, weights)
    scaler = next(model.estimator for model in ranker.models_ if model.estimator)[0]
    np.testing.assert_allclose(scaler.mean_, utility.X.mean())


def test_our_own_estimators_are_unmoved_by_scikit_learns_configuration(commute):
    data = wekalr.Dataset(commute.X, commute.y, weights=np.arange(240) % 3 + 1)
    model = make_pipeline(PairwiseSelector(), AutoRanker(budget=2))
    expected = wekalr.evaluate(model, data, folds=2).scores
    with sklearn.config_context(enable_metadata_routing=True, transform_output="pandas"):
        assert wekalr.evaluate(model, data, folds=2).scores == expected


def test_the_loop_calls_the_fit_of_a_subclass_that_has_its_own(utility):
    class Contrary(RPC):
        def fit(self, X, y):
            return super().fit(X, -y)

    with pytest.raises(wekalr.DataError, match="when read in reverse"):
        wekalr.evaluate(Contrary(), utility, folds=2)


def test_a_wrapped_weka_learner_grows_the_same_forests(commute):
    forest = RandomForest(n_estimators=3)
    plain, wrapped = (
        LR2MC(each).fit(commute.X, commute.y) for each in (forest, make_pipeline(forest))
    )
    np.testing.assert_array_equal(
        wrapped.predict_pairwise(commute.X), plain.predict_pairwise(commute.X)
    )


def test_fifty_labels_with_a_sample_and_local_search():
    data = wekalr.make_expected_utility(150, 50, 3)
    ranker = LR2MC(n_subsets=500, sampling="balanced", aggregation="local").fit(
        data.X[:100], data.y[:100]
    )
    assert len(ranker.subsets_) == 500 and ranker.score(data.X[100:], data.y[100:]) > 0.75


def test_lrt_splits_nominal_values_against_the_rest_and_prints():
    X = pd.DataFrame({"c": pd.Categorical([*"aabbbcc", None])})
    y = pd.DataFrame(
        np.where((X["c"] == "b").to_numpy()[:, None], [2, 1], [1, 2]), columns=["p", "q"]
    )
    tree = LRT().fit(X, y)
    assert str(tree) == "c = b: q>p (3)\nc != b: p>q (5)"
    np.testing.assert_array_equal(tree.predict(X), y)


def test_lrt_takes_a_weight_as_repeated_rows(commute):
    weights = np.arange(240) % 4
    rows = np.repeat(np.arange(240), weights)
    assert str(LRT().fit(commute.X, commute.y, weights)) == str(
        LRT().fit(commute.X.iloc[rows], commute.y[rows])
    )


def test_lrt_has_no_recursion_limit():
    n = sys.getrecursionlimit() + 100  # the tree peels off every third level, one at a time
    levels = np.repeat(np.arange(3 * n), 2)
    X = pd.DataFrame({"c": pd.Categorical(levels)})
    y = np.where(levels[:, None] % 3, [1, 2], [2, 1])
    tree = pickle.loads(pickle.dumps(LRT().fit(X, y)))
    assert max(line.count("|") for line in str(tree).splitlines()) > sys.getrecursionlimit()
    np.testing.assert_array_equal(tree.predict(X), y)


def test_auto_ranker_suits_its_choice_to_the_data():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(400, 4))
    linear = AutoRanker(budget=3).fit(X, ranks_by_score(X))
    boxes = AutoRanker(budget=3).fit(
        X, ranks_by_score(np.sign(X * X[:, [1, 2, 3, 0]]) + np.arange(4) / 9)
    )

    def share(ranker, *words):
        return sum(
            c["share"] for c in ranker.candidates_ if any(word in c["name"] for word in words)
        )

    assert share(linear, "linear") > 0.5 > share(boxes, "linear")
    assert len(AutoRanker(budget=1e-9).fit(X, ranks_by_score(X)).candidates_) == 1


def test_auto_ranker_with_a_label_that_always_wins():
    X = np.random.default_rng(0).normal(size=(200, 3))
    y = ranks_by_score(np.column_stack([X, np.full(200, 9)]))
    ranker = AutoRanker(budget=1).fit(X[:150], y[:150])
    assert all(member["kendall"] > 0.8 for member in ranker.candidates_)
    assert ranker.score(X[150:], y[150:]) > 0.95


def test_folds_scores_and_baseline_of_evaluate(utility):
    class Constant:  # no scikit-learn estimator
        def fit(self, X, y):
            self.ranks = y.mean(axis=0).argsort(kind="stable").argsort() + 1

        def predict(self, X):
            return np.tile(self.ranks, (len(X), 1))

    result = wekalr.evaluate(Constant(), utility, folds=7, repeats=2, seed=5)
    scores = []
    for repetition in range(2):
        for test in np.array_split(np.random.default_rng([5, repetition]).permutation(300), 7):
            scores.append(
                wekalr.metrics.spearman(utility.y[test], result.predictions[repetition, test])
            )
    np.testing.assert_allclose(result.folds["spearman"], scores)
    assert result.scores["spearman"] == pytest.approx(
        {"mean": np.mean(scores), "sd": np.std(scores, ddof=1)}
    )
    assert result.baseline == result.scores


def test_evaluate_leaves_out_what_ties_make_undefined(utility):
    with pytest.warns(wekalr.WekaLRWarning, match="spearman and hamming"):
        result = wekalr.evaluate(
            LRT(), wekalr.Dataset(utility.X, np.minimum(utility.y, 3)), folds=2
        )
    assert list(result.scores) == ["kendall", "match"]


def test_dropping_labels_leaves_the_test_rows_whole(utility):
    result = wekalr.evaluate(LRT(), utility, folds=2, drop_labels=0.6)
    assert result.scores["kendall"]["mean"] == pytest.approx(
        wekalr.metrics.kendall(utility.y, result.predictions[0])
    )
    assert (
        result.scores["kendall"]["mean"]
        < wekalr.evaluate(LRT(), utility, folds=2).scores["kendall"]["mean"]
    )
