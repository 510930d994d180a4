"""The tests of significance, against Demšar (2006), scikit-posthocs and Weka's Experimenter."""

import numpy as np
import pandas as pd
import pytest
import scikit_posthocs
from scipy import stats

from wekalr.evaluation import statistics
from wekalr.evaluation.gaps import Gap
from wekalr.weka.bridge import jvm

# The ranks of his Table 6, for C4.5 and three variants on 14 datasets.
DEMSAR = -pd.DataFrame(
    {
        "plain": [4, 1, 4, 4, 4, 1, 3, 2.5, 4, 2.5, 4, 3, 4, 3],
        "m": [3, 2, 1, 1, 2, 2.5, 2, 2.5, 3, 2.5, 2.5, 2, 1, 1],
        "cf": [2, 3, 2, 3, 3, 4, 4, 4, 2, 2.5, 1, 4, 2, 4],
        "m+cf": [1, 4, 3, 2, 1, 2.5, 1, 1, 1, 2.5, 2.5, 1, 3, 2],
    }
)


def test_demsars_example_of_friedman_and_nemenyi():
    found = statistics.compare(DEMSAR)
    assert found.mean_ranks[list(DEMSAR)].round(3).tolist() == [3.143, 2.0, 2.893, 1.964]
    assert round(found.critical_difference, 2) == 1.25 and found.nemenyi.groups == [(0, 3)]
    ties = (3 * (2**3 - 2) + 4**3 - 4) / (14 * (4**3 - 4))  # he does not correct for them
    assert round(stats.chi2.isf(found.friedman_p, 3) * (1 - ties), 2) == 9.28


def test_demsars_example_of_wilcoxon_splits_the_zeros():
    thousandths = pd.Series([5, -8, 17, 33, 6, -5, 7, 0, 63, 0, 22, 47, 9, 21])
    spread = np.sqrt(14 * 15 * 29 / 24 - 2 * (2**3 - 2) / 48)  # less two pairs of tied ranks
    expected = 2 * stats.norm.cdf((12 - 14 * 15 / 4) / spread)  # his R- is 12
    assert statistics.wilcoxon_p(thousandths / 1000) == pytest.approx(expected)
    assert (
        statistics.wilcoxon_p(pd.Series([0, 1, 2, 3, 4, 5])) == 2 / 2**5
    )  # an odd zero is dropped
    assert statistics.wilcoxon_p(pd.Series([0.0] * 5)) == 1


@pytest.mark.parametrize(
    "values", [[0, 0, 1, -1, 2, 2, 3, 5], [-3, -3, 1, -4, -2, -2], [1, 2, -3, 4]]
)
def test_few_differences_get_scipys_exact_p_value(values):
    expected = stats.wilcoxon(values, zero_method="zsplit", method=stats.PermutationMethod()).pvalue
    assert statistics.wilcoxon_p(pd.Series(values, dtype=float)) == pytest.approx(expected)


@pytest.mark.parametrize(("seed", "decimals"), [(0, 9), (1, 9), (2, 1), (3, 1)])
def test_p_values_equal_scikit_posthocs(seed, decimals, monkeypatch):
    scores = np.random.default_rng(seed).normal(size=(16, 5)) + np.arange(5) / 2
    grid = pd.DataFrame((scores * 10**decimals).round(), columns=[*"abcde"])
    # Zero differences stay, but in even numbers, of which Demšar drops none.
    grid = pd.concat([grid, grid], ignore_index=True) if decimals == 1 else grid
    found = statistics.compare(grid)
    # It leaves the method to SciPy, whose choice for ties differs between versions.
    stated = {"method": "approx" if decimals == 1 else "exact"}
    test = stats.wilcoxon
    monkeypatch.setattr(stats, "wilcoxon", lambda *data, **how: test(*data, **how | stated))
    long = grid.melt(var_name="method")
    wilcoxon = scikit_posthocs.posthoc_wilcoxon(
        long, "value", "method", zero_method="zsplit", p_adjust="holm"
    )
    nemenyi = scikit_posthocs.posthoc_nemenyi_friedman(grid)
    for ours, theirs in ((found.wilcoxon, wilcoxon), (found.nemenyi, nemenyi)):
        np.testing.assert_allclose(ours.p_values, theirs.reindex_like(ours.p_values), atol=1e-9)


@pytest.mark.parametrize("n_methods", [2, 3, 8])
def test_the_datasets_needed_are_the_fewest_on_which_a_pair_can_differ(n_methods):
    def clearest(n_datasets):
        grid = pd.DataFrame(np.outer(np.arange(1, n_datasets + 1), np.arange(n_methods)))
        return statistics.compare(grid.assign(partly_run=[1] + [np.nan] * (n_datasets - 1)))

    for name in ("wilcoxon", "nemenyi"):
        needed = getattr(clearest(2), name).datasets_needed
        few, enough = (getattr(clearest(n), name).p_values for n in (needed - 1, needed))
        assert few.min(axis=None) >= 0.05 > enough.min(axis=None)


def test_a_bar_never_joins_methods_that_differ():
    p = pd.DataFrame(1.0, [*"abcde"], [*"abcde"])
    for a, b in ("ab", "ce"):  # so a and c do not differ, but b lies between them
        p.at[a, b] = p.at[b, a] = 0.01
    assert statistics.PairTests(p, 2, allowed=True).groups == [(1, 3), (3, 4)]
    assert statistics.PairTests(p, 2, allowed=False).groups == [(0, 4)]
    assert statistics.compare(pd.DataFrame(np.ones((9, 3)))).nemenyi.groups == [(0, 2)]


def test_the_corrected_t_test_is_the_experimenters():
    jvm.start()
    rng = np.random.default_rng(0)
    sides = set()
    for shift in np.linspace(-1.5, 1.5, 41):
        ours, theirs = rng.normal(size=(2, 30)) + np.array([[shift], [0]])
        paired = jvm.java_class("weka.experiment.PairedStatsCorrected")(0.05, 1 / 9)
        for pair in zip(ours.tolist(), theirs.tolist(), strict=True):
            paired.add(*pair)
        paired.calculateDerived()
        gap = Gap.of_folds(ours - theirs, 1 / 9)
        p = 2 * stats.t.sf(abs(gap.mean) / gap.error, gap.freedom)
        assert p == pytest.approx(paired.differencesProbability)
        assert gap.side() == paired.differencesSignificance
        sides.add(gap.side())
    assert sides == {-1, 0, 1}


def test_a_mean_over_two_datasets_is_welchs_test():
    a, b = np.random.default_rng(0).normal(size=(2, 12)) * [[1], [3]]
    gap = Gap.mean_of([Gap.of_folds(a, 0), Gap.of_folds(b[:7], 0)], independent=True)
    welch = stats.ttest_ind(a, -b[:7], equal_var=False)
    assert (gap.mean / gap.error, gap.freedom) == pytest.approx((welch.statistic, welch.df))
    assert Gap.of_folds(a[:1], 0).side() == 0 == Gap.of_folds(np.zeros(5), 0).side()


def test_normalised_ranks_and_records():
    grid = pd.DataFrame({"a": [0.9, 0.5], "b": [0.8, 0.5], "c": [0.7, np.nan]})
    assert statistics.normalised_ranks(grid).tolist() == pytest.approx(
        [(1 / 6 + 0.5) / 2, (2 / 6 + 0.5) / 2, 0.5]
    )
    assert statistics.wins_ties_losses(grid).loc["a"].tolist() == ["", "1 / 1 / 0", "1 / 0 / 0"]
