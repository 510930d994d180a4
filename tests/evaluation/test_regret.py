import numpy as np
import pandas as pd
import pytest
from support import nan
from with_costs import order_only, rare_timeouts

import wekalr
from wekalr import Dataset, metrics


def test_regret_by_hand():
    costs = [[1, 5, 3], [7, 7, 7], [nan, 2, 8], [4, 0, 6], [nan, nan, 1]]
    ranks = [[2, 1, 3], [1, 2, 3], [1, 3, 2], [1, 2, 1], [1, 2, 3]]
    assert metrics.regret(costs, ranks) == (4 + 0 + 6 + 5) / 4
    assert metrics.regret(costs, ranks, sample_weight=[3, 1, 0, 0, 9]) == 3
    data = Dataset(np.empty((5, 0)), labels=list("abc"), costs=costs)
    for predicted in (
        pd.DataFrame(ranks, columns=list("abc"))[list("cab")],
        Dataset(data.X, np.array(ranks)[:, ::-1], list("cba")),
    ):
        assert metrics.regret(data, predicted) == 15 / 4
    with pytest.raises(wekalr.DataError, match="has no costs"):
        metrics.regret(order_only(data), ranks)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"costs": [[1, np.inf]]}, "finite penalty"),
        ({"costs": [[1, 2]], "y": [[2, 1]]}, "not in the order of its costs"),
        ({"costs": [[1, 2]], "y": [[1, 2, 3]]}, "shape"),
        ({"costs": [["a", "b"]]}, "must be numbers"),
    ],
)
def test_bad_costs_are_refused(arguments, cause):
    with pytest.raises(wekalr.DataError, match=cause):
        Dataset([[0]], **arguments)


def test_regret_and_the_gap_are_over_all_rows():
    made = rare_timeouts(300)
    rng = np.random.default_rng(0)
    weights = rng.random(300) + 0.5
    folds = rng.choice(3, 300, p=[0.1, 0.3, 0.6])
    data = Dataset(made.X, costs=made.costs, weights=weights)
    result = wekalr.evaluate(wekalr.RPC(), data, folds)
    excess = made.costs - made.costs.min(axis=1, keepdims=True)
    rows = np.arange(300)
    single = np.array([(weights * (folds != at) @ made.costs).argmin() for at in range(3)])[folds]
    ours, baseline = (
        np.average(excess[rows, first], weights=weights)
        for first in (result.predictions[0].argmin(axis=1), single)
    )
    assert result.scores["regret"]["mean"] == pytest.approx(ours)
    assert result.baseline["regret"]["mean"] == pytest.approx(baseline)
    assert result.scores["gap_closed"]["mean"] == pytest.approx(1 - ours / baseline)
    assert result.baseline["gap_closed"]["mean"] == pytest.approx(0, abs=1e-12)
    with_ties = wekalr.evaluate(wekalr.RPC(ties="best"), data, folds)
    assert with_ties.baseline["regret"] == result.baseline["regret"]
    plain = wekalr.evaluate(wekalr.RPC(), Dataset(made.X, made.y, weights=weights), folds)
    assert result.baseline["kendall"] == plain.baseline["kendall"]
    alone = wekalr.evaluate(wekalr.RPC(), data, folds, metrics="gap_closed")
    assert alone.scores == {"gap_closed": result.scores["gap_closed"]}
    assert "regret" not in wekalr.evaluate(wekalr.RPC(), order_only(data), 2).scores


def test_test_rows_bring_their_costs_by_the_labels_names():
    data = rare_timeouts(300)
    test = rare_timeouts(100, 1)
    turned = Dataset(test.X, labels=test.labels[::-1], costs=test.costs[:, ::-1])
    for training in (data, order_only(data)):
        found = wekalr.evaluate(wekalr.RPC(), training, test=turned).scores["regret"]["mean"]
        assert found == pytest.approx(
            metrics.regret(test, wekalr.RPC().fit(training).predict(test))
        )
    assert "regret" not in wekalr.evaluate(wekalr.RPC(), data, test=order_only(test)).scores


def test_a_deleted_label_takes_its_cost_along():
    data = rare_timeouts(60)
    left = wekalr.data.transforms.without_labels(data, 0.5, 1)
    np.testing.assert_array_equal(left.costs, np.where(np.isnan(left.y), nan, data.costs))


@pytest.mark.slow
def test_a_study_follows_the_direction_and_the_costs(tmp_path):
    data = rare_timeouts(302)
    study = tmp_path / "study.toml"
    wekalr.write(data, tmp_path / "runs.csv")
    study.write_text(
        'datasets = "runs.csv"\nprotocol = {folds = 10}\nmethods = {method = ["rpc", "lrt"]}'
    )
    done = wekalr.replicate(study, tmp_path / "out", n_jobs=1)
    expected = wekalr.evaluate(wekalr.RPC(), data)
    for name in ("regret", "gap_closed"):
        np.testing.assert_allclose(done.results[name][:10], expected.folds[name])
    row = (tmp_path / "out/tables/scores-as-written-regret.md").read_text("utf-8").splitlines()[2]
    _, _, rpc, lrt, _ = row.split("|")
    assert "**" in rpc and "•" in lrt
    wekalr.write(Dataset(data.X, costs=data.costs**2, labels=data.labels), tmp_path / "runs.csv")
    assert wekalr.replicate(study, tmp_path / "out", dry_run=True).n_missing == 20
