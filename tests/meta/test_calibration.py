import numpy as np
import pandas as pd
import pytest
from support import FIXTURES, cli, nan, quick

import wekalr
from wekalr import Calibrated
from wekalr.rankings.abstaining import sure_pairs
from wekalr.registry import catalog


def noisy(n, seed, signal=1.0):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n, 3))
    utilities = signal * X @ [[1, 0, -1, 0], [0, 1, 0, -0.5], [0, 0, 0, 0]] + rng.gumbel(
        size=(n, 4)
    )
    return wekalr.Dataset(X, -utilities)


def calibration_error(pairwise, data):
    a, b = np.triu_indices(len(data.labels), 1)
    said = pairwise[:, a, b].ravel()
    true = data.preferences[:, a, b].ravel()
    bins = np.array_split(np.argsort(said, kind="stable"), 10)
    return np.mean([abs(said[rows].mean() - true[rows].mean()) for rows in bins])


@pytest.mark.parametrize("ranker", [wekalr.RPC(), wekalr.LR2MC(), wekalr.LRT()], ids=repr)
def test_its_probabilities_come_true_on_new_rows(ranker):
    model = Calibrated(ranker).fit(noisy(2500, 0))
    new = noisy(4000, 1)
    np.testing.assert_array_equal(model.predict(new), ranker.fit(noisy(2500, 0)).predict(new))
    assert calibration_error(model.predict_pairwise(new), new) < 0.04  # 0.02 to 0.03 by sample
    if isinstance(ranker, wekalr.LR2MC):  # the others are near enough by themselves
        assert calibration_error(ranker.predict_pairwise(new), new) > 0.1
    first = model.predict_first(new)
    sets = model.predict_set(new)
    is_first = new.y == 1
    assert first.max(axis=1).mean() == pytest.approx(
        is_first[range(4000), first.argmax(axis=1)].mean(), abs=0.04
    )
    assert 0.88 < sets[is_first].mean() < 0.95 and sets.sum(axis=1).mean() < 3.3


def with_a_divisive_label(n, seed):
    """Half love the last label and half hate it, which no linear utility describes."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n, 2))
    utilities = X @ [[3, -3, 0, 0, 0], [0, 0, 2, 0, 2]] + [1, 1, 0, -1, 0] + rng.gumbel(size=(n, 5))
    utilities[:, 4] += rng.choice([-4, 4], n) + 2 * (X[:, 0] > 0)
    return wekalr.Dataset(X, -utilities)


@pytest.mark.parametrize("ranker", [wekalr.LinearRanker(), wekalr.RPC()], ids=repr)
def test_each_pair_and_each_first_place_is_calibrated_by_itself(ranker):
    model = Calibrated(ranker).fit(with_a_divisive_label(5000, 0))
    new = with_a_divisive_label(20_000, 1)
    said = model.predict_pairwise(new)
    for a, b in zip(*np.triu_indices(5, 1), strict=True):
        for rows in np.array_split(np.argsort(said[:, a, b], kind="stable"), 2):
            # Each half was learned from 2,500 rows, so its standard error is about 0.011.
            true = new.preferences[rows, a, b].mean()
            assert said[rows, a, b].mean() == pytest.approx(true, abs=0.045)
    first = model.predict_first(new).mean(axis=0)
    np.testing.assert_allclose(first, (new.y == 1).mean(axis=0), atol=0.02)


def test_people_whom_it_has_seen_do_not_make_it_sure():
    people = noisy(80, 0, signal=0)
    rows = np.arange(400) // 5
    data = wekalr.Dataset(people.X.iloc[rows], people.y[rows], groups=rows)
    said = Calibrated(wekalr.RankingForest(20)).fit(data).predict_pairwise(noisy(500, 1, 0))
    assert np.abs(said[:, 0, 1:] - 0.5).mean() < 0.08


def test_ties_get_their_share():
    data, new = (
        wekalr.Dataset(each.X, np.minimum(each.y, 2)) for each in (noisy(600, 0), noisy(2000, 1))
    )
    said = Calibrated(wekalr.RankingForest(20, ties="best")).fit(data).predict_pairwise(new)
    is_tied = new.y[:, 0] == new.y[:, 1]
    assert (1 - said[:, 0, 1] - said[:, 1, 0]).mean() == pytest.approx(is_tied.mean(), abs=0.05)


@pytest.mark.parametrize("name", catalog.METHODS)
def test_any_ranker_is_calibrated_and_saved(name, tmp_path):
    made = noisy(60, 0)
    y = np.where(np.random.default_rng(0).random((60, 4)) < 0.3, nan, made.y)
    data = wekalr.Dataset(made.X, y, list("abcd"), counts=np.arange(60) % 3)
    model = Calibrated(quick(catalog.METHODS[name].estimator_class()), folds=2).fit(data)
    wekalr.save_model(model, tmp_path / "m")
    loaded = wekalr.load_model(tmp_path / "m")
    for method in ("predict", "predict_pairwise", "predict_first", "predict_set"):
        np.testing.assert_array_equal(getattr(loaded, method)(data), getattr(model, method)(data))
    np.testing.assert_allclose(loaded.predict_first(data).sum(axis=1), 1)
    assert loaded.labels_ == list("abcd")


def test_train_calibrates_unless_it_cannot_or_is_told_not_to(tmp_path, commute):
    model = tmp_path / "m"
    first = tmp_path / "first.csv"
    wekalr.write(
        wekalr.Dataset(commute.X[:10], commute.y[:10], commute.labels), tmp_path / "few.csv"
    )
    for source, flags, is_calibrated in (
        ("demo-commute", ["--select", "cfs"], True),
        ("demo-commute", ["--no-calibrate"], False),
        (tmp_path / "few.csv", [], False),
    ):
        said = cli("train", source, "-o", model, *flags).err
        assert ("left uncalibrated" in said) == (not flags)
        assert isinstance(wekalr.load_model(model), Calibrated) == is_calibrated
        ignored = ["--ignore", "shoe size"] * is_calibrated  # the selector drops it
        done = cli("predict", model, "demo-commute", "--first", first, *ignored)
        assert done.status == 0 and ("uncalibrated" in done.err) != is_calibrated
        assert (
            pd.read_csv(first).to_numpy().argmax(axis=1) == commute.y.argmin(axis=1)
        ).mean() > 0.4
    old = cli(
        "predict", FIXTURES / "v2-models/RPC.wekalr", "demo-commute", "--probabilities", first
    )
    assert "uncalibrated" in old.err


def test_a_partial_order_has_only_sure_pairs_and_they_come_true(commute):
    model = wekalr.Calibrated(wekalr.RPC()).fit(commute.take(range(140)))
    test = commute.take(range(140, 240))
    chances = model.predict_pairwise(test)
    before = np.ones_like(chances, bool)
    for level in (0.6, 0.8, 0.95):
        sure = model.predict_partial(test, level)
        assert (chances[sure] >= level).all() and sure.sum() > 0.9 * (chances >= level).sum()
        assert test.preferences[sure].mean() >= level and sure.sum() < before.sum()
        before = sure
    with pytest.raises(wekalr.SettingError, match=r"above 0\.5"):
        model.predict_partial(test, 0.5)
    (line,) = wekalr.plots.abstention(model, test).axes[0].lines
    scores = [
        metric(test, sure) for metric in (wekalr.metrics.completeness, wekalr.metrics.correctness)
    ]
    assert scores in line.get_xydata().tolist()


def test_on_noise_almost_no_pair_is_ordered():
    rng = np.random.default_rng(0)
    noise = wekalr.Dataset(rng.normal(size=(400, 4)), rng.random((400, 5)))
    for ranker in (wekalr.RPC(), wekalr.RankingForest(n_estimators=10)):
        sure = wekalr.Calibrated(ranker).fit(noise).predict_partial(rng.normal(size=(500, 4)))
        assert sure.mean() < 0.001


def test_sure_pairs_are_transitive_even_where_the_probabilities_go_round():
    rng = np.random.default_rng(0)
    upper = np.triu(rng.beta(0.3, 0.3, (300, 6, 6)), 1)
    pairwise = upper + np.tril(1 - upper.transpose(0, 2, 1), -1)
    sure = sure_pairs(pairwise, 0.7)
    assert (pairwise[sure] >= 0.7).all() and sure.any(axis=(1, 2)).all()
    assert not ((sure @ sure) & ~sure).any() and not (sure & sure.transpose(0, 2, 1)).any()
    circle = np.array([[[0, 0.9, 0.2], [0.1, 0, 0.85], [0.8, 0.15, 0]]])
    assert np.argwhere(sure_pairs(circle, 0.7)[0]).tolist() == [[0, 1]]
