from functools import cache

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from support import all_ranks, cli, nan, random_ranks

import wekalr
from wekalr import metrics


@given(seed=st.integers(0, 2**32), m=st.integers(2, 9), dropped=st.sampled_from([0, 0.4]))
def test_metrics_agree_with_scipy(seed, m, dropped):
    rng = np.random.default_rng(seed)
    truth = random_ranks(rng, 12, m)
    guess = random_ranks(rng, 12, m)
    weights = rng.random(12)
    truth[1:][rng.random((11, m)) < dropped] = nan
    known = ~np.isnan(truth)
    scored = known.sum(axis=1) > 1
    pairs = [
        (t[k], g[k]) for t, g, k in zip(truth[scored], guess[scored], known[scored], strict=True)
    ]
    by_row = {
        "kendall": [stats.kendalltau(t, g)[0] for t, g in pairs],
        "spearman": [stats.spearmanr(t, g)[0] for t, g in pairs],
        "match": [(stats.rankdata(t) == stats.rankdata(g)).all() for t, g in pairs],
        "hamming": [(stats.rankdata(t) == stats.rankdata(g)).mean() for t, g in pairs],
    }
    for name, values in by_row.items():
        found = getattr(metrics, name)(truth * 7 - 3, guess, sample_weight=weights)
        assert found == pytest.approx(np.average(values, weights=weights[scored]), abs=1e-12)


def test_ties_and_partial_orders_count_only_the_pairs_that_they_order():
    assert metrics.kendall([[1, 2, 2]], [[1, 3, 2]]) == metrics.match([[1, 2, 2]], [[1, 3, 2]]) == 1
    partial = np.zeros((1, 4, 4), dtype=bool)
    partial[0, 0, 1] = partial[0, 2, 3] = True
    assert metrics.kendall(partial, [[1, 2, 4, 3]]) == 0
    for metric in (metrics.spearman, metrics.hamming):
        for truth in ([[1, 2, 2, 3]], partial):
            with pytest.raises(wekalr.DataError, match="not defined"):
                metric(truth, [[1, 2, 3, 4]])


@pytest.mark.parametrize(
    ("truth", "guess", "cause"),
    [
        ([[1, nan]], [[1, 2]], "nothing to score"),
        ([[1, 2]], [[1, nan]], "row 0"),
        ([[1, 2]], [[1, 2, 3]], "shape"),
        ([1, 2], [1, 2], "shape"),
        ([[[0, 1], [1, 0]]], [[1, 2]], "cycle"),
    ],
)
def test_bad_input_is_refused(truth, guess, cause):
    with pytest.raises(wekalr.DataError, match=cause):
        metrics.kendall(truth, guess)


@cache
def fewest_steps(m, swapping):
    """From the sorted order to every other, by breadth-first search."""
    steps = {tuple(range(m)): 0}
    queue = [tuple(range(m))]
    for order in queue:
        for a, b in np.ndindex(m, m):
            changed = list(order)
            if swapping:
                changed[a], changed[b] = changed[b], changed[a]
            else:
                changed.insert(b, changed.pop(a))
            if tuple(changed) not in steps:
                steps[tuple(changed)] = steps[order] + 1
                queue.append(tuple(changed))
    return steps


@pytest.mark.parametrize("m", range(2, 7))
@pytest.mark.parametrize("unranked", [0, 2])
def test_the_distances_equal_brute_force(m, unranked):
    rng = np.random.default_rng(m)
    guesses = all_ranks(m)
    orders = [tuple(order) for order in guesses.argsort()]
    distances = {
        "footrule": np.abs(guesses - np.arange(1, m + 1)).sum(axis=1),
        "cayley": np.array([fewest_steps(m, True)[order] for order in orders]),
        "ulam": np.array([fewest_steps(m, False)[order] for order in orders]),
    }
    columns = rng.permutation(m + unranked)
    weights = rng.random(len(guesses))
    truth = np.tile([*range(m), *[nan] * unranked], (len(guesses), 1))[:, columns]
    guesses = np.hstack([guesses, rng.random((len(guesses), unranked)) * m])[:, columns]
    for name, distance in distances.items():
        expected = np.average(1 - distance / distance.max(), weights=weights)
        assert getattr(metrics, name)(truth, guesses, sample_weight=weights) == pytest.approx(
            expected
        )
        for pair in ([[1, 1, 2]], [[1, 2, 3]]), ([[1, 2, 3]], [[1, 1, 2]]):
            with pytest.raises(wekalr.DataError, match="not defined for ties"):
                getattr(metrics, name)(*pair)


@given(seed=st.integers(0, 2**32), m=st.integers(2, 6))
def test_tau_x_and_top1_equal_their_definitions(seed, m):
    rng = np.random.default_rng(seed)
    truth, guess = rng.integers(m, size=(2, 12, m)).astype(float)
    truth[rng.random((12, m)) < 0.2] = nan
    truth[0] = range(m)
    taus = []
    firsts = []
    for t, g in zip(truth, guess, strict=True):
        t, g = t[~np.isnan(t)], g[~np.isnan(t)]
        if len(t) > 1:  # Emond and Mason's score matrices
            first, second = (np.where(r[:, None] <= r, 1, -1) - np.eye(len(t)) for r in (t, g))
            taus.append((first * second).sum() / (len(t) * (len(t) - 1)))
        if len(set(t)) > 1:
            firsts.append(np.mean(t[g == g.min()] == t.min()))
    assert metrics.tau_x(truth, guess) == pytest.approx(np.mean(taus))
    assert metrics.top1(truth, guess) == pytest.approx(np.mean(firsts))


def test_metrics_are_chosen_by_name(utility):
    result = wekalr.evaluate(wekalr.LRT(), utility, folds=2, metrics=["ulam", "top1"])
    assert list(result.scores) == ["ulam", "top1"]
    expected = metrics.ulam(utility.y, result.predictions[0])
    assert result.scores["ulam"]["mean"] == pytest.approx(expected)
    flags = ("evaluate", "demo-utility", "--method", "lrt", "--folds", 2, "--metrics")
    assert f"{expected:.4f}" in cli(*flags, "ulam,top1").out
    assert "a metric must be" in cli(*flags, "ulan").err


def test_two_datasets_are_matched_by_their_labels_and_ids():
    X = np.zeros((3, 0))
    ids = np.array(["p", "q", "r"])
    y = np.array([[1, 2, 3], [3, 1, 2], [2, 3, 1]])
    predicted = np.tile([1, 3, 2], (3, 1))
    predicted[0] = [1, 2, 3]
    truth = wekalr.Dataset(X, y, ["a", "b", "c"], weights=[5, 1, 1], ids=ids)
    turned = wekalr.Dataset(X, predicted[::-1, ::-1], ["c", "b", "a"], ids=ids[::-1])
    for name in metrics.METRICS:
        expected = getattr(metrics, name)(y, predicted, sample_weight=[5, 1, 1])
        assert getattr(metrics, name)(truth, turned) == pytest.approx(expected)
    with pytest.raises(wekalr.DataError, match="ranks 'c'"):
        metrics.kendall(truth, wekalr.Dataset(X, predicted, ["a", "b", "d"]))
    with pytest.raises(wekalr.DataError, match="ids"):
        metrics.kendall(truth, wekalr.Dataset(X, predicted, truth.labels, ids=[1, 2, 3]))


def test_completeness_and_correctness_by_hand():
    truth = [[1, 2, 3, 4], [1, 2, np.nan, 2], [1, 2, 3, 4], [1, 1, 1, 1]]
    predicted = np.zeros((4, 4, 4), bool)
    predicted[0, 0, 1] = predicted[0, 0, 2] = predicted[0, 3, 2] = True  # two right, one wrong
    predicted[1, 1, 0] = predicted[1, 1, 3] = True  # one wrong, and one that the truth ties
    weights = {"sample_weight": [1, 2, 1, 5]}
    assert wekalr.metrics.completeness(truth, predicted, **weights) == (3 / 6 + 2 * 1 / 2 + 0) / 4
    assert wekalr.metrics.correctness(truth, predicted, **weights) == pytest.approx((1 / 3 - 2) / 3)
    assert np.isnan(wekalr.metrics.correctness(truth[2:], predicted[2:]))
