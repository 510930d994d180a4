import choix
import numpy as np
import pandas as pd
import pytest
from scipy.special import softmax
from scipy.stats import norm
from statsmodels.stats.multitest import multipletests
from support import cli, nan

import wekalr

TRUE = np.array([0.6, 0.2, -0.1, -0.7])


def drawn(rng, n, logs=TRUE):
    return (-logs - rng.gumbel(size=(n, len(TRUE)))).argsort().argsort() + 1.0


def dataset(y, **people):
    return wekalr.Dataset(np.zeros((len(y), 0)), y, **people)


def test_the_estimates_equal_choix_and_counts_are_people():
    y, counts = drawn(np.random.default_rng(0), 40), np.arange(40) % 4
    expanded = np.repeat(y, counts, axis=0)
    found, one_by_one = wekalr.worths(dataset(y, counts=counts)), wekalr.worths(dataset(expanded))
    theirs = choix.ilsr_rankings(4, expanded.argsort().tolist())
    np.testing.assert_allclose(
        found.table[["log_worth", "worth"]].T, [theirs, softmax(theirs)], atol=1e-6
    )
    pd.testing.assert_frame_equal(found.table, one_by_one.table)
    gaps = found.differences
    plain = 2 * norm.sf(gaps["difference"].abs() / gaps["se"])
    np.testing.assert_allclose(gaps["p"], multipletests(plain, method="holm")[1])


def surveyed(kind, rng):
    """A person's five rows are alike, but each is a draw from the same model."""
    if kind == "repeated":
        y = np.repeat(drawn(rng, 100), 5, axis=0)
        y = np.where(rng.random((500, 1)) < 0.3, drawn(rng, 500), y)
        return dataset(y, groups=np.arange(500) // 5), np.arange(500) // 5 % 2
    y, people = (
        drawn(rng, 200),
        {"weights": rng.lognormal(0, 0.6, 200)} if kind == "weighted" else {},
    )
    y = np.minimum(y, 3) if kind == "top two" else y
    return dataset(y, **people), np.arange(200) % 3


@pytest.mark.parametrize("kind", ["plain", "top two", "repeated", "weighted"])
@pytest.mark.slow
def test_intervals_cover_and_the_test_keeps_its_level(kind):
    rng, covered, rejected = np.random.default_rng(1), [], []
    for _ in range(1000):
        data, by = surveyed(kind, rng)
        table = wekalr.worths(data).table
        covered.append((table["low"] < softmax(TRUE)) & (softmax(TRUE) < table["high"]))
        rejected.append(wekalr.worths(data, by=by).p_value < 0.05)
    print(kind, np.mean(covered, axis=0), np.mean(rejected))
    assert 0.93 <= np.mean(covered) <= 0.97 and 0.03 <= np.mean(rejected) <= 0.07


def test_groups_that_differ_are_found():
    rng = np.random.default_rng(0)
    y, town = np.vstack([drawn(rng, 60), drawn(rng, 61, -TRUE)]), ["n"] * 60 + ["s"] * 60 + [None]
    with pytest.warns(wekalr.WekaLRWarning, match="1 row with no 'town'"):
        found = wekalr.worths(wekalr.Dataset(pd.DataFrame({"town": town}), y), by="town")
    assert found.p_value < 1e-6
    pd.testing.assert_frame_equal(found.table.loc["n"], wekalr.worths(dataset(y[:60])).table)


def test_a_partial_order_is_the_choices_that_it_states():
    rng = np.random.default_rng(0)
    y = drawn(rng, 60)
    halves = [np.where(kept, y, nan) for kept in ([1, 1, 0, 0], [0, 0, 1, 1])]
    stated = dataset(halves[0]).preferences | dataset(halves[1]).preferences
    links = drawn(rng, 20)
    partial = dataset(np.concatenate([stated, dataset(links).preferences]))
    apart = dataset(np.vstack([*halves, links]), groups=[*range(60), *range(80)])
    pd.testing.assert_frame_equal(wekalr.worths(partial).table, wekalr.worths(apart).table)


def test_labels_that_have_no_finite_worth():
    with pytest.warns(wekalr.WekaLRWarning, match="never loses: 'L1'"):
        found = wekalr.worths(dataset([[1, 2, 3], [1, 3, 2], [1, 2, 3]]))
    assert found.table["worth"].to_dict() == pytest.approx({"L2": 2 / 3, "L3": 1 / 3})
    for y, cause in (
        (
            [[1, 2, nan, nan], [2, 1, nan, nan], [nan, nan, 1, 2], [nan, nan, 2, 1]],
            "never compared",
        ),
        ([[1, 2, 3, 4], [2, 1, 4, 3]], "only ever win"),
        ([[1, 2, 3]] * 3, "no two rankings disagree"),
    ):
        with pytest.raises(wekalr.DataError, match=cause):
            wekalr.worths(dataset(y))


def test_info_shows_the_order_with_its_intervals(commute):
    worth, low, high = wekalr.worths(commute).table.loc["bus"].iloc[:3]
    assert f"bus    {worth:.3f}  {low:.3f} to {high:.3f}" in cli("info", "demo-commute").out
