import json

import numpy as np
import pandas as pd
import pytest
from sklearn.inspection import permutation_importance
from sklearn.pipeline import make_pipeline
from support import cli

import wekalr
from wekalr.splitting.folds import make_folds


@pytest.fixture(scope="module")
def planted():
    """Three features set the rankings, one of them nominal, and three are noise."""
    rng = np.random.default_rng(0)
    n = 400
    X = pd.DataFrame(rng.normal(size=(n, 4)), columns=["strong", "noise", "weak", "more noise"])
    X["group"], X["team"] = (pd.Categorical(rng.choice(list("xyz"), n)) for _ in range(2))
    utility = np.column_stack([2 * X["strong"], X["weak"], 2 * (X["group"] == "x"), np.zeros(n)])
    return wekalr.Dataset(X, (-utility - rng.normal(0, 0.2, (n, 4))).argsort().argsort() + 1)


@pytest.mark.parametrize(
    "ranker",
    [wekalr.RPC(), wekalr.LinearRanker(), make_pipeline(wekalr.RankingSelector(), wekalr.LRT())],
    ids=["rpc", "linear", "pipeline"],
)
def test_what_sets_the_ranking_comes_above_noise(planted, ranker):
    table = wekalr.importance(ranker, planted, folds=3, repeats=3)
    assert list(table.index) == list(planted.X) and list(table) == ["mean", "sd"]
    strong, *others = table["mean"][["strong", "weak", "group"]]
    assert strong > max(others) and min(others) > 0.1
    assert table["mean"][["noise", "more noise", "team"]].abs().max() < 0.03


@pytest.mark.parametrize("weighted", [False, True])
def test_it_agrees_with_scikit_learn_within_sampling_error(planted, weighted):
    X = planted.X
    y = planted.y
    repeats = 15
    weights = np.where(X["strong"] > 1, 8.0, 1.0) if weighted else np.ones(len(y))
    data = wekalr.Dataset(X, y, weights=weights)
    theirs = []
    ours = wekalr.importance(wekalr.LRT(), data, folds=2, repeats=repeats)
    for split in make_folds(wekalr.Dataset(X, y).row_info, 2, 1, 0):
        train = split.train.rows
        test = split.test.rows
        ranker = wekalr.LRT().fit(X.iloc[train], y[train], weights[train])
        how = {"n_repeats": repeats, "random_state": 0, "sample_weight": weights[test]}
        theirs.append(permutation_importance(ranker, X.iloc[test], y[test], **how).importances)
    theirs = np.hstack(theirs)
    error = np.sqrt((ours["sd"] ** 2 + theirs.var(axis=1)) / theirs.shape[1])
    assert ((ours["mean"] - theirs.mean(axis=1)).abs() <= 3 * error).all()
    np.testing.assert_allclose(ours["sd"], theirs.std(axis=1, ddof=1), rtol=0.5)


def test_the_seed_decides_and_the_data_is_left_alone(planted):
    before = planted.X.copy()
    one, same, other = (
        wekalr.importance(wekalr.LRT(), planted, folds=2, repeats=1, seed=s) for s in (1, 1, 2)
    )
    assert one.equals(same) and not one.equals(other) and planted.X.equals(before)
    assert not wekalr.importance(wekalr.Consensus(), planted, folds=2).to_numpy().any()


def test_folds_of_one_row_are_refused_since_every_fall_would_be_0(planted):
    with pytest.raises(wekalr.SettingError, match="cannot be shuffled"):
        wekalr.importance(wekalr.LRT(), planted, folds=201)


def test_explain_prints_and_draws_it(tmp_path, commute):
    flags = ["demo-commute", "--method", "lrt", "--folds", 2, "--repeats", 2]
    ran = cli("explain", *flags, "--json", "--plot", tmp_path / "a.svg")
    expected = wekalr.importance(wekalr.LRT(), commute, folds=2, repeats=2)
    assert json.loads(ran.out)["importance"] == expected.to_dict("index")
    assert "shoe size" in (tmp_path / "a.svg").read_text()
    assert cli("explain", *flags).out.splitlines()[4].startswith("distance ")
    tying = cli("explain", "demo-commute", "--method", "consensus", "--set", "ties=best")
    assert "tau_x" in tying.out
    assert "must end in" in cli("explain", *flags, "--plot", tmp_path / "a.gif").err
