"""Groups stay whole, and counts are dealt, in every validation."""

import json
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import all_ranks, cli, quick, random_ranks

import wekalr
from wekalr.data.row_info import RowInfo
from wekalr.registry import catalog
from wekalr.splitting.folds import inner_folds, make_folds


def noise_by_person(n_people=80, seed=0):
    """Five rows a person, with rankings that no feature predicts for a new one."""
    rng = np.random.default_rng(seed)
    who = np.repeat(np.arange(n_people), 5)
    X = pd.DataFrame(rng.random((n_people, 2))[who], columns=["height", "shoe"])
    return wekalr.Dataset(X, random_ranks(rng, n_people, 4)[who], ids=pd.Series(who, name="who"))


def tau(result):
    return result.scores["kendall"]["mean"]


def test_a_person_is_never_scored_by_their_own_rows(tmp_path):
    data = noise_by_person()
    result = wekalr.evaluate(wekalr.LRT(), data)
    assert abs(tau(result)) < 0.15 and "same 'who' stay in one fold: 80 groups" in str(result)
    assert wekalr.importance(wekalr.LRT(), data)["mean"].abs().max() < 0.1

    wekalr.write(data, path := tmp_path / "rows.csv")
    grouped, loose = (
        json.loads(cli("evaluate", path, "--method", "lrt", "--json", *flags).out)
        for flags in ([], ["--group", "none"])
    )
    assert grouped["scores"] == result.scores and loose["scores"]["kendall"]["mean"] > 0.8
    assert "one fold" in grouped["notes"][0] and "are copies" in loose["notes"][0]
    assert "stay in one fold" in cli("explain", path, "--method", "lrt").out


def test_inner_validation_finds_nothing_in_noise_by_person():
    data = noise_by_person()
    tuned = wekalr.Tuned(wekalr.LRT(), {"max_depth": [1, 30]}).fit(data)
    assert max(each["score"] for each in tuned.candidates_) < 0.15
    auto = wekalr.AutoRanker(budget=3).fit(data)
    assert max(each["kendall"] for each in auto.candidates_) < 0.2
    assert wekalr.NeighborsRanker().fit(data).n_neighbors_ > 5
    assert wekalr.NeighborsRanker().fit(data.X, data.y).n_neighbors_ <= 5


def test_too_few_groups_are_named():
    data = noise_by_person(3)
    with pytest.raises(wekalr.SettingError, match=r"more folds \(10\) than groups \(3\)"):
        wekalr.evaluate(wekalr.LRT(), data)
    assert wekalr.NeighborsRanker().fit(data).n_neighbors_ <= 10
    with pytest.raises(wekalr.DataError, match="`group='none'`"):
        wekalr.NeighborsRanker().fit(noise_by_person(1))


def voters(with_features):
    """Few lines, of which some stand for many people."""
    rng = np.random.default_rng(0)
    ranks = all_ranks(4)
    counts = rng.poisson(400 * 0.25 ** (np.abs(ranks - [1, 2, 3, 4]).sum(axis=1) / 2)) + 1
    if not with_features:
        return np.empty((24, 0)), ranks, counts
    return np.repeat([[0.0], [1.0]], 24, axis=0), np.vstack([ranks, 5 - ranks]), np.tile(counts, 2)


@pytest.mark.parametrize("with_features", [False, True])
@pytest.mark.parametrize("method", catalog.METHODS)
def test_counts_score_as_the_people_one_by_one(method, with_features):
    X, y, counts = voters(with_features)
    people = np.random.default_rng(0).permutation(np.repeat(np.arange(len(y)), counts))
    ranker = quick(catalog.METHODS[method].estimator_class())
    dealt = wekalr.evaluate(ranker, wekalr.Dataset(X, y, counts=counts), 3)
    expanded = wekalr.evaluate(ranker, wekalr.Dataset(X[people], y[people]), 3)
    assert tau(dealt) > 0.6 or (with_features and method == "consensus")
    # On the expanded data, the neighbours' search for a size may stop too soon.
    assert -0.03 < tau(dealt) - tau(expanded) < (1 if method == "neighbors" else 0.03)


def test_preflibs_counts_are_dealt_in_memory_that_grows_with_the_lines(tmp_path):
    names = "".join(f"# ALTERNATIVE NAME {n}: {name}\n" for n, name in enumerate("abc", 1))
    (path := tmp_path / "votes.soc").write_text(f"{names}{9 * 10**11}: 1,2,3\n{10**11}: 3,2,1\n")
    data = wekalr.read(path)
    tracemalloc.start()
    result = wekalr.evaluate(wekalr.Consensus(), data)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert tau(result) == pytest.approx(0.8, abs=1e-4) and peak < 50e6

    flags = ["--method", "consensus", "--folds", 3, "--predictions", tmp_path / "out.csv"]
    assert "people behind the rows are dealt" in cli("evaluate", path, *flags).out
    written = pd.read_csv(tmp_path / "out.csv")
    assert written.groupby("row")["count"].sum().tolist() == [9 * 10**11, 10**11]


@given(st.integers(0, 10**6), st.booleans(), st.booleans(), st.integers(2, 5))
def test_each_person_is_tested_once_and_never_also_trains(seed, has_groups, has_counts, folds):
    rng = np.random.default_rng(seed)
    counts = np.append(rng.integers(0, 9, 25), [1] * 5) if has_counts else np.ones(30, int)
    groups = np.append(rng.integers(0, 12, 25), range(5)) if has_groups else None
    weights = rng.random(30) * counts
    people = RowInfo(weights, counts if has_counts else None, groups)
    tested = np.zeros(30)
    outer = make_folds(people, folds, seed, 0)
    for split in [*outer, *inner_folds(people, folds, seed, 3)]:
        on_train, on_test = (
            np.bincount(side.rows, people.take(side).weights, 30)
            for side in (split.train, split.test)
        )
        np.testing.assert_allclose(on_train + on_test, weights)
        tested += on_test * (split in outer)
        assert (np.diff(split.train.rows) > 0).all()
        if has_groups:
            assert not set(groups[split.train.rows]) & set(groups[split.test.rows])
    np.testing.assert_allclose(tested, weights)
    if not has_groups:
        assert np.ptp([people.take(split.test).size for split in outer]) <= 1


def test_groups_or_counts_of_one_leave_the_folds_as_they_are(utility):
    plain = wekalr.evaluate(wekalr.LRT(), utility)
    for facts in ({"groups": np.arange(300)}, {"counts": np.ones(300)}, {"ids": np.arange(300)}):
        found = wekalr.evaluate(wekalr.LRT(), wekalr.Dataset(utility.X, utility.y, **facts))
        np.testing.assert_array_equal(found.test_fold, plain.test_fold)
        assert found.scores == plain.scores
