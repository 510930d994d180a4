import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from support import nan, random_ranks

import wekalr
from wekalr import metrics


@given(seed=st.integers(0, 2**32), m=st.integers(2, 9), dropped=st.sampled_from([0, 0.4]))
def test_metrics_agree_with_scipy(seed, m, dropped):
    rng = np.random.default_rng(seed)
    truth, guess, weights = random_ranks(rng, 12, m), random_ranks(rng, 12, m), rng.random(12)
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
