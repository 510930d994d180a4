import itertools
import math

import choix
import numpy as np
import pandas as pd
import pytest
from scipy.special import softmax
from scipy.stats import chi2_contingency, norm
from statsmodels.stats.multitest import multipletests
from statsmodels.tools.numdiff import approx_hess
from support import cli, nan, shared

import wekalr

TRUE = np.array([0.6, 0.2, -0.1, -0.7])


def drawn(rng, n, logs=TRUE):
    return (-logs - rng.gumbel(size=(n, len(TRUE)))).argsort().argsort() + 1.0


def dataset(y, **people):
    return wekalr.Dataset(np.zeros((len(y), 0)), y, **people)


def test_the_estimates_equal_choix_and_counts_are_people():
    y = drawn(np.random.default_rng(0), 40)
    counts = np.arange(40) % 4
    expanded = np.repeat(y, counts, axis=0)
    found = wekalr.worths(dataset(y, counts=counts))
    one_by_one = wekalr.worths(dataset(expanded))
    theirs = choix.ilsr_rankings(4, expanded.argsort().tolist())
    np.testing.assert_allclose(
        found.table[["log_worth", "worth"]].T, [theirs, softmax(theirs)], atol=1e-6
    )
    pd.testing.assert_frame_equal(found.table, one_by_one.table)
    gaps = wekalr.worths(dataset(y, counts=counts), errors="model").differences
    plain = 2 * norm.sf(gaps["difference"].abs() / gaps["se"])
    np.testing.assert_allclose(gaps["p"], multipletests(plain, method="holm")[1])


@pytest.mark.parametrize("places", [[1, 2, 2, 2, 3], [1, 1, 2, 2, 3], [1, 1, 1, 2, 2]])
def test_ties_leave_the_worths_unbiased_and_the_errors_right(places):
    """Every answer comes as often as the model says, so the estimates are the true worths."""
    true = np.array([0.4, 0.3, 0.15, 0.1, 0.05])
    orders = np.array(list(itertools.permutations(range(5))))

    def chances(worths):
        worst_first = worths[orders[:, ::-1]]
        return (worst_first / worst_first.cumsum(axis=1)).prod(axis=1)

    y = np.array(places)[orders.argsort()]
    counts = np.round(1e12 * chances(true))
    found = wekalr.worths(dataset(y, counts=counts), errors="model")
    np.testing.assert_allclose(found.table["worth"], true, atol=1e-7)

    answers = np.unique(y, axis=0, return_inverse=True)[1].ravel()

    def log_likelihood(logs):
        return counts @ np.log(np.bincount(answers, chances(np.exp(logs))))[answers]

    assert found.log_likelihood == pytest.approx(log_likelihood(np.log(true)))
    covariance = np.linalg.pinv(-approx_hess(np.log(true), log_likelihood, 1e-3), rcond=1e-4)
    np.testing.assert_allclose(found.table["se"], covariance.diagonal() ** 0.5, rtol=1e-4)


def of_camps(rng, sides):
    """Two opposed camps, which no one set of worths describes."""
    return drawn(rng, len(sides), 2 * TRUE * sides[:, None])


def surveyed(kind, rng, n, ballots):
    """Return a survey of n people, and groups that do not differ."""
    sides = rng.choice([1, -1], n, p=[0.6, 0.4])
    by = np.arange(n) % 3
    if kind == "real ballots":
        return dataset(rng.choice(ballots, n)), by
    if kind == "repeated":  # and one group gives more rows each
        who = np.repeat(np.arange(n), np.where(by == 0, 6, 2))
        return dataset(of_camps(rng, sides[who]), groups=who), by[who]
    y = of_camps(rng, sides)
    if kind == "weighted":
        return dataset(y, weights=rng.lognormal(by / 2, 0.5)), by
    if kind == "a label that only one group often sees":
        y[(by > 0) & (rng.random(n) < 0.8), 0] = nan
    if kind == "best and worst":
        y[y == 3] = 2
    return dataset(np.minimum(y, 3) if kind == "top two" else y), by


@pytest.mark.parametrize(
    "kind",
    [
        "real ballots",
        "top two",
        "best and worst",
        "repeated",
        "weighted",
        "a label that only one group often sees",
    ],
)
@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:For .* Set aside")
def test_intervals_cover_and_the_test_keeps_its_level_under_no_model(kind, request):
    if not request.config.getoption("--full"):
        pytest.skip("runs with --full")
    ballots = None
    if kind == "real ballots":
        options = {"labels": 9, "columns": "orderings", "unranked": "last", "unranked_code": 0}
        ballots = wekalr.read(shared("choices/dublin-west.csv"), **options).y
    rng = np.random.default_rng(1)
    covered = []
    rejected = []
    of_everybody = wekalr.worths(surveyed(kind, rng, 300_000, ballots)[0]).table["worth"]
    for _ in range(1000):
        data, by = surveyed(kind, rng, 240, ballots)
        table = wekalr.worths(data).table
        covered.append((table["low"] < of_everybody) & (of_everybody < table["high"]))
        rejected.append(wekalr.worths(data, by=by).p_value < 0.05)
    print(kind, np.mean(covered, axis=0), np.mean(rejected))
    # The manual says that unlike questions raise the level to between 6 and 7%.
    most = 0.08 if "only one group" in kind else 0.07
    assert 0.93 <= np.mean(covered) <= 0.97 and 0.03 <= np.mean(rejected) <= most


def test_the_errors_are_those_of_resampling_the_people():
    rng = np.random.default_rng(0)
    y = of_camps(rng, rng.choice([1, -1], 400))
    resampled = [
        choix.ilsr_rankings(4, rng.choice(y, 400).argsort().tolist(), tol=1e-4) for _ in range(200)
    ]
    spread = np.std(resampled, axis=0)
    np.testing.assert_allclose(wekalr.worths(dataset(y)).table["se"], spread, rtol=0.12)
    by_model = wekalr.worths(dataset(y), errors="model").table["se"]
    assert not np.allclose(by_model, spread, rtol=0.12)


def test_with_two_labels_the_test_is_pearsons():
    table = np.array([[60, 40], [45, 55], [30, 20]])
    data = dataset([[1, 2], [2, 1]] * 3, counts=table.ravel())
    found = wekalr.worths(data, by=np.arange(6) // 2).p_value
    assert found == pytest.approx(chi2_contingency(table).pvalue)


@pytest.mark.filterwarnings("ignore::wekalr.WekaLRWarning")
def test_a_small_group_is_found_with_weights_too_but_one_odd_person_proves_little():
    rng = np.random.default_rng(0)
    is_few = np.arange(300) < 7
    y = of_camps(rng, np.where(is_few, -3, 3))
    for weights in (None, rng.uniform(0.99, 1.01, 300)):
        p_value = wekalr.worths(dataset(y, weights=weights), by=is_few).p_value
        assert 1 / math.comb(300, 7) * 0.99 < p_value < 1e-10
    # Any of the 294 could have been the group of one.
    p_value = wekalr.worths(dataset(y[6:]), by=is_few[6:]).p_value
    assert p_value == pytest.approx(1 / 294, abs=0.003)


def test_one_heavy_person_does_not_make_a_difference_certain():
    y = np.tile([[1, 2, 3], [2, 1, 3], [3, 2, 1], [1, 3, 2]], (2, 1))
    data = dataset(y, weights=[1] * 7 + [50])
    with pytest.warns(wekalr.WekaLRWarning, match="nearly all the weight"):
        assert wekalr.worths(data, by=np.arange(8) // 4).p_value > 0.2


def test_a_label_that_one_person_saw_has_a_wide_interval():
    y = drawn(np.random.default_rng(0), 200)
    y[0] = [1, 3, 4, 2]
    y[1:, 3] = nan
    robust, by_model = (wekalr.worths(dataset(y), errors=e).table for e in ("robust", "model"))
    assert robust.loc["L4", "se"] >= 0.99 * by_model.loc["L4", "se"]
    assert robust.loc["L4", "low"] < 0.01 and robust.loc["L4", "high"] > 0.9


def test_groups_that_differ_are_found():
    rng = np.random.default_rng(0)
    y = np.vstack([drawn(rng, 60), drawn(rng, 61, -TRUE)])
    town = ["n"] * 60 + ["s"] * 60 + [None]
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
