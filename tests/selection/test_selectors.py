from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from sklearn.pipeline import make_pipeline
from support import benchmark, nan, random_ranks

import wekalr
from wekalr import LRT, RPC, PairwiseSelector, RankingSelector, selection
from wekalr.rankings.encodings import ranks_by_score
from wekalr.selection.rules import apply_rule
from wekalr.splitting.folds import make_folds

FILTERS = ("cfs", "infogain", "relieff")
STUDY_SETS = ("cold", "diau", "heat", "german2005", "authorship")


def wekas_answers(X, classes, weights=None):
    def ranked(evaluator):
        return wekalr.WekaSelector(evaluator, "Ranker").fit(X, classes, weights).scores_

    if weights is not None:
        return ranked("InfoGainAttributeEval")
    chosen = wekalr.WekaSelector().fit(X, classes).get_support(indices=True)
    return chosen, ranked("InfoGainAttributeEval"), ranked("ReliefFAttributeEval")


def assert_pairs_equal_weka(data, pairs):
    cfs, gain, relief = (PairwiseSelector(name).fit(data.X, data.rankings) for name in FILTERS)
    for a, b in pairs:
        at = cfs.pairs_.index((a, b))
        ahead = data.preferences[:, a, b]
        behind = data.preferences[:, b, a]
        if not (ahead.any() and behind.any()):
            assert not cfs.pair_support_[at].any()
            continue
        chosen, gains, reliefs = wekas_answers(data.X[ahead | behind], behind[ahead | behind])
        np.testing.assert_array_equal(np.flatnonzero(cfs.pair_support_[at]), chosen)
        np.testing.assert_allclose(gain.pair_scores_[at], gains, rtol=0, atol=1e-9)
        np.testing.assert_allclose(relief.pair_scores_[at], reliefs, rtol=0, atol=1e-9)


@pytest.mark.parametrize("name", STUDY_SETS)
def test_filters_equal_weka_on_the_study_sets(name, request):
    data = benchmark(name)
    pairs = list(combinations(range(len(data.labels)), 2))
    assert_pairs_equal_weka(data, pairs if request.config.getoption("--full") else pairs[1::7])


def test_filters_equal_weka_where_pairs_have_different_rows():
    assert_pairs_equal_weka(wekalr.load("demo-incomplete"), combinations(range(4), 2))


def messy_problem(seed):
    """Ties, duplicates, missing values, unused levels, and constant and empty features."""
    rng = np.random.default_rng(seed)
    n = rng.integers(8, 700 if seed % 5 == 0 else 200)
    n_classes = rng.integers(2, 6)
    classes = np.r_[0, 1, rng.integers(0, n_classes, n - 2)]
    columns = {}
    for at in range(rng.integers(2, 12)):
        values = (classes * rng.choice([0, 0.5, 2]) + rng.normal(size=n)).round(rng.integers(0, 3))
        values[rng.random(n) < rng.choice([0, 0, 0.2, 0.7])] = nan
        nominal = pd.Categorical.from_codes(
            np.nan_to_num(abs(values) // 1 % 3, nan=-1).astype(int), list("abcd")
        )
        columns[f"x{at}"] = nominal if rng.random() < 0.4 else values
    columns |= {"constant": np.ones(n), "empty": np.full(n, nan), "twin": columns["x0"]}
    return pd.DataFrame(columns), classes


@pytest.mark.parametrize("batch", range(4))
def test_filters_equal_weka_on_generated_data(batch, request):
    count = 250 if request.config.getoption("--full") else 15
    for seed in range(batch * count, (batch + 1) * count):
        X, classes = messy_problem(seed)
        chosen, gains, reliefs = wekas_answers(X, classes)
        assert list(selection.cfs(X, classes)) == list(chosen), seed
        np.testing.assert_allclose(selection.info_gain(X, classes), gains, 0, 1e-9, err_msg=seed)
        np.testing.assert_allclose(selection.relieff(X, classes), reliefs, 0, 1e-9, err_msg=seed)


@pytest.mark.parametrize("seed", range(5))
def test_a_weight_repeats_a_row(seed):
    X, classes = messy_problem(seed)
    weights = np.random.default_rng(seed).integers(0, 4, len(X))
    rows = np.repeat(np.arange(len(X)), weights)
    for run in (selection.cfs, selection.info_gain):
        found = run(X, classes, sample_weight=weights)
        np.testing.assert_allclose(found, run(X.iloc[rows], classes[rows]), atol=1e-9)


def test_cut_points_that_agree_to_six_decimals():
    classes = np.repeat([0, 1, 0, 1], 30)
    X = np.repeat([1, 2, 3, 4], 30)[:, None] * 1e-9
    with pytest.raises(wekalr.JavaError, match="duplicate bin range"):
        wekas_answers(X, classes)
    assert selection.info_gain(X, classes)[0] == pytest.approx(1)
    assert list(selection.cfs(X, classes)) == [0]


def test_the_ranking_filter_is_wekas_regression_relieff_for_two_labels():
    X, classes = messy_problem(3)
    y = np.where((classes == 0)[:, None], [1, 2], [2, 1])
    expected = wekalr.WekaSelector("ReliefFAttributeEval", "Ranker").fit(X, y[:, 0] * 1.0).scores_
    np.testing.assert_allclose(RankingSelector().fit(X, y).scores_, expected, atol=1e-9)


def five_among_fifty():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(800, 50))
    informative = [3, 11, 27, 40, 49]
    return X, ranks_by_score(X[:, informative] + rng.normal(0, 0.2, (800, 5))), informative


@pytest.mark.parametrize(
    "selector",
    [
        PairwiseSelector("cfs", min_pairs=3),
        PairwiseSelector("infogain", share=0.1, rule="pooled"),
        PairwiseSelector("relieff", share=0.04),
        PairwiseSelector("infogain", rule="score-share"),
        RankingSelector(share=0.1),
    ],
    ids=repr,
)
def test_informative_features_come_first(selector):
    X, y, informative = five_among_fifty()
    assert list(selector.fit(X, y).get_support(indices=True)) == informative
    np.testing.assert_array_equal(selector.transform(X), X[:, informative])


def test_test_rows_cannot_change_a_folds_selection(utility):
    model = make_pipeline(PairwiseSelector("relieff", share=0.3, rule="pooled"), LRT())
    test = make_folds(utility.row_info, 2, 1, 0)[0].test.rows
    X = utility.X.copy()
    y = utility.y.copy()
    y[test] = random_ranks(np.random.default_rng(0), len(test), 5)
    before = wekalr.evaluate(model, utility, folds=2).folds["selected"]
    unused = next(name for name in X if name not in {*before[0], *before[1]})
    X.loc[test, unused] = y[test, 0]  # now by far the best feature, in the test rows alone
    after = wekalr.evaluate(model, wekalr.Dataset(X, y), folds=2).folds["selected"]
    assert after[0] == before[0] and unused in after[1]


def test_the_three_rules():
    scores = np.array([[0.5, 0.2, 0.2, 0.1, -1], [0, 0, 0, 0, 0.9], [0, 0, 0, 0, 0]])

    def kept(rule, share):
        return [list(np.flatnonzero(row)) for row in apply_rule(scores, share, rule)]

    assert kept("per-pair", 0.3) == [[0, 1], [0, 4], [0, 1]]
    assert kept("score-share", 0.7) == [[0, 1], [4], []]
    assert kept("score-share", 0.71) == [[0, 1, 2], [4], []]
    assert kept("pooled", 0.5) == [[0, 1, 2]] * 3
    assert apply_rule(np.ones((1, 100)), 0.07, "per-pair").sum() == 7


def test_a_dataframe_keeps_its_categories(commute):
    reduced = PairwiseSelector().fit_transform(commute.X, commute.y)
    assert "shoe size" not in reduced and reduced["weather"].dtype == commute.X["weather"].dtype


@pytest.mark.parametrize("name", FILTERS)
@pytest.mark.parametrize("ranker", [RPC(), RPC(wekalr.SVM()), LRT(), wekalr.AutoRanker()], ids=repr)
def test_an_empty_selection_warns_and_predicts_one_ranking(name, ranker, utility):
    y = np.tile([2, 1, nan], (len(utility), 1))  # one pair has one class, and two have no rows
    with pytest.warns(wekalr.WekaLRWarning, match="no feature was selected"):
        model = make_pipeline(PairwiseSelector(name), ranker).fit(utility.X, y)
    predicted = model.predict(utility.X)
    assert len(np.unique(predicted, axis=0)) == 1 and predicted[0, 1] < predicted[0, 0]
