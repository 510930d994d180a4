"""Mixtures of Plackett-Luce models, judged by simulation, brute force and real ballots."""

from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from support import cli, nan, shared

import wekalr

SHARES = [0.5, 0.3, 0.2]
LOG_WORTHS = 0.6 * np.array([[5, 4, 3, 2, 1, 0], [0, 1, 2, 3, 4, 5], [2, 0, 5, 4, 0, 2]])


def survey(seed, n=1_500, shares=SHARES, rows_each=1):
    """Return ranks, and the segment of each row."""
    rng = np.random.default_rng(seed)
    segment = np.repeat(rng.choice(len(shares), n, p=shares), rows_each)
    utilities = LOG_WORTHS[segment] + rng.gumbel(size=(len(segment), 6))
    return (-utilities).argsort(axis=1).argsort(axis=1) + 1.0, segment


def dataset(ranks, **keywords):
    return wekalr.Dataset(np.zeros((len(ranks), 0)), ranks, **keywords)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("answer", [lambda y: y, lambda y: np.minimum(y, 4)], ids=["all", "top 3"])
def test_three_segments_come_back(seed, answer):
    ranks, segment = survey(seed)
    found = wekalr.segments(dataset(answer(ranks)))
    np.testing.assert_allclose(found.shares, SHARES, atol=0.05)
    assert (found.membership.argmax(axis=1) == segment).mean() > 0.75
    true_worths = (np.exp(LOG_WORTHS) / np.exp(LOG_WORTHS).sum(axis=1, keepdims=True)).ravel()
    assert (
        pd.Series(true_worths, found.table.index)
        .between(found.table["low"], found.table["high"])
        .mean()
        > 0.7
    )


def test_one_population_and_pure_noise_give_one_segment():
    rng = np.random.default_rng(0)
    for seed in range(5):
        noise = rng.random((300, 5)).argsort(axis=1) + 1
        for ranks in (survey(seed, 500, [1.0])[0], noise):
            assert wekalr.segments(dataset(ranks)).shares.tolist() == [1]


def test_one_segment_has_the_worths_and_their_intervals():
    data = dataset(np.minimum(survey(0)[0], 3), weights=np.arange(1_500) % 3 + 1)
    expected = wekalr.worths(data).table[["worth", "low", "high"]]
    np.testing.assert_allclose(wekalr.segments(data, 1).table, expected, atol=2e-4)


def test_the_score_is_the_mean_log_likelihood_by_brute_force():
    found = wekalr.segments(dataset(survey(0, 300)[0]), 2)
    worths = found.table["worth"].to_numpy().reshape(2, 6)

    def chance(ranks):
        """Of all orderings of the ranked labels that agree with the ranks, in each segment."""
        total = np.zeros(2)
        for order in permutations(np.flatnonzero(~np.isnan(ranks))):
            if (np.diff(ranks[list(order)]) >= 0).all():
                ordered = worths[:, list(order)]
                total += (ordered / ordered[:, ::-1].cumsum(axis=1)[:, ::-1]).prod(axis=1)
        return total

    y = np.array([[1, 2, 2, 3, nan, nan], [2, 2, 1, 2, 2, 2], [nan, 3, 1, 1, 2, nan], [nan] * 6])
    of_people = np.log([chance(y[0]) * chance(y[1]) @ found.shares, chance(y[2]) @ found.shares])
    data = dataset(y, groups=list("aabc"), weights=[2, 2, 1, 1])
    assert found.score(data) == pytest.approx(np.average(of_people, weights=[2, 1]), abs=1e-9)


@pytest.mark.parametrize("rows_each", [1, 3])
def test_the_order_of_the_rows_does_not_matter(rows_each):
    ranks = survey(1, 300, rows_each=rows_each)[0]
    ranks[np.random.default_rng(0).random(ranks.shape) < 0.2] = nan
    person = np.arange(len(ranks)) // rows_each
    data = dataset(ranks, groups=person, weights=1 + person % 4 / 10)
    order = np.random.default_rng(0).permutation(len(data))
    found = wekalr.segments(data)
    shuffled = wekalr.segments(data.take(order))
    assert len(found.shares) > 1 and found.table.equals(shuffled.table)
    np.testing.assert_array_equal(found.membership[order], shuffled.membership)
    np.testing.assert_array_equal(
        found.membership, np.repeat(found.membership[::rows_each], rows_each, 0)
    )


def test_counts_are_people_and_the_unit_of_the_weights_has_no_say():
    ranks = survey(2, 200)[0]
    counts = np.arange(200) % 4
    expected = wekalr.segments(dataset(np.repeat(ranks, counts, axis=0)))
    counted = wekalr.segments(dataset(ranks, counts=counts, weights=np.full(200, 1024.0)))
    assert counted.table.equals(expected.table) and len(counted.membership) == 200


def test_worths_stay_finite_and_a_row_with_no_answer_gets_the_shares():
    ranks = [[1, 2, 3]] * 30 + [[3, 2, 1]] * 2 + [[nan] * 3]
    found = wekalr.segments(dataset(ranks), 2)
    assert ((found.table > 0) & (found.table < 1)).all(axis=None)
    np.testing.assert_allclose(found.membership[-1], found.shares)
    with pytest.raises(wekalr.SettingError, match="at most 32 segments"):
        wekalr.segments(dataset(ranks), 33)


def test_partial_orders_are_taken():
    ranks, segment = survey(0, 400, [0.5, 0.5])
    preferences = dataset(ranks).preferences
    first_half = np.arange(6) % 2 == 0
    found = wekalr.segments(dataset(preferences & (first_half[:, None] == first_half)), 2)
    assert abs((found.membership.argmax(axis=1) == segment).mean() - 0.5) > 0.4


@pytest.mark.parametrize(("n", "least"), [(1, -7.482), (2, -7.138), (4, -6.950)])
def test_dublin_wests_held_out_ballots(n, least):
    path = shared("choices/dublin-west.csv")
    data = wekalr.read(path, labels=9, columns="orderings", unranked="last", unranked_code=0)
    found = wekalr.segments(data.take(slice(0, None, 2)), n)
    assert round(found.score(data.take(slice(1, None, 2))), 3) >= least


def test_the_report_tells_of_segments_by_counts_and_writes_the_membership(tmp_path):
    ranks, segment = survey(0, 600, [0.7, 0.3])
    rng = np.random.default_rng(1)  # the survey's own seed would tie the ages to its draws
    is_young = rng.random(600) < np.where(segment == 1, 0.8, 0.3)
    X = pd.DataFrame({"age": np.where(is_young, "young", "old"), "shoe": rng.integers(36, 46, 600)})
    wekalr.write(wekalr.Dataset(X, ranks, ids=np.arange(600) * 7), tmp_path / "a.csv")
    flags = ["-o", tmp_path / "a.html", "--membership", tmp_path / "m.csv", "--method", "consensus"]
    assert cli("report", tmp_path / "a.csv", *flags).status == 0
    members = pd.read_csv(tmp_path / "m.csv")
    assert members["id"].tolist() == list(range(0, 4_200, 7))
    in_second = members["segment"] == 2
    part = (tmp_path / "a.html").read_text("utf-8").split("Kinds of people")[-1]
    assert f"{1 - in_second.mean():.0%} and {in_second.mean():.0%} of the answers" in part
    assert f"It has {in_second[is_young].mean():.0%} of the {is_young.sum()} answers whose" in part
    assert f"mean place of {ranks[in_second, 5].mean():.1f}" in part
    assert "“shoe” is" not in part

    assert cli("report", tmp_path / "a.csv", *flags, "--segments", 1).status == 0
    assert "Kinds of people" not in (tmp_path / "a.html").read_text("utf-8")


def test_a_label_that_nobody_ranks_gets_no_worth_and_moves_no_other():
    y = np.array([[1, 2, 3, 4], [2, 1, 3, 4], [4, 3, 2, 1], [3, 4, 2, 1]])
    counts = [50, 20, 30, 10]
    without = wekalr.segments(wekalr.Dataset(np.zeros((4, 1)), y, counts=counts), 2)
    y = np.column_stack([y, np.full(4, np.nan)])
    found = wekalr.segments(wekalr.Dataset(np.zeros((4, 1)), y, counts=counts), 2)
    pd.testing.assert_frame_equal(found.table, without.table, atol=1e-3)
    assert "L5" not in repr(found)
