"""Rankers that are asked for ties, from training to files and reports."""

import json

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from support import cli, quick

import wekalr
from wekalr import RPC, metrics
from wekalr.registry import catalog

RANKERS = [
    *(
        quick(entry.estimator_class(ties=ties))
        for name, entry in catalog.METHODS.items()
        if "ties" in entry.parameters and name != "consensus"
        for ties in ("best", "pivot")
    ),
    RPC(LogisticRegression(), ties="best", voting="hard"),
    RPC(wekalr.SVM(), ties="best"),
]


@pytest.fixture(scope="module")
def tied():
    kinds = np.arange(160) % 4
    y = np.array([[1, 2, 2, 3], [2, 1, 1, 1], [1, 1, 1, 1], [4, 3, 2, 1]], dtype=float)[kinds]
    return wekalr.Dataset(pd.DataFrame({"kind": pd.Categorical.from_codes(kinds, [*"pqrs"])}), y)


@pytest.mark.parametrize("ranker", RANKERS, ids=lambda ranker: " ".join(repr(ranker).split()))
def test_ties_are_learnt_from_incomplete_rows_and_saved(ranker, tied, tmp_path):
    y = np.where(np.random.default_rng(0).random(tied.y.shape) < 0.2, np.nan, tied.y)
    wekalr.save_model(clone(ranker).fit(tied.X, y), tmp_path / "m")
    loaded = wekalr.load_model(tmp_path / "m")
    np.testing.assert_array_equal(loaded.predict(tied.X), tied.y)
    assert loaded.score(tied.X, tied.y) == 1 > metrics.kendall(tied.y, [[1, 2, 3, 4]] * 160)
    np.testing.assert_allclose(loaded.predict_pairwise(tied.X), tied.preferences, atol=0.3)
    assert wekalr.evaluate(ranker, tied, folds=2).scores["tau_x"]["mean"] == 1
    with pytest.raises(wekalr.DataError, match="cannot tell a tie"):
        clone(ranker).fit(tied.X, tied.preferences)


@pytest.mark.parametrize("learner", [wekalr.J48(), wekalr.RandomForest(n_estimators=3)])
def test_rpcs_three_classes_are_the_same_from_the_builder_and_from_weka(learner, commute):
    data = wekalr.Dataset(commute.X, (commute.y + 1) // 2)
    ranker = RPC(learner, ties="best")
    fast, weka = (wekalr.evaluate(ranker, data, 3, engine=engine) for engine in ("auto", "weka"))
    np.testing.assert_array_equal(fast.predictions, weka.predictions)
    test = fast.test_fold[0] == 0
    fitted = clone(ranker).fit(data.X[~test], data.y[~test])
    np.testing.assert_array_equal(fitted.predict(data.X[test]), fast.predictions[0, test])
    assert {len(model.estimator.classes_) for model in fitted.models_} == {3}


def test_without_being_asked_no_ranker_ties(tied):
    assert (np.sort(RPC().fit(tied.X, tied.y).predict(tied.X)) == [1, 2, 3, 4]).all()


@pytest.mark.slow
def test_the_commands_and_studies_carry_ties_through(tied, tmp_path):
    source = tmp_path / "tied.csv"
    flags = ("--method", "rpc", "--set", "ties=best")
    wekalr.write(tied, source)
    printed = json.loads(cli("evaluate", source, *flags, "--json", "--folds", 2).out)
    assert next(iter(printed["scores"].items())) == ("tau_x", {"mean": 1, "sd": 0})
    cli("train", source, *flags, "-o", tmp_path / "m")
    cli("predict", tmp_path / "m", source, "-o", tmp_path / "predicted.csv")
    cli("evaluate", source, *flags, "--predictions", tmp_path / "held-out.csv")
    np.testing.assert_array_equal(
        wekalr.read(tmp_path / "predicted.csv", labels=tied.labels).y, tied.y
    )
    assert (
        pd.read_csv(tmp_path / "held-out.csv", dtype=str).isin(["L1>L2>L4|L1>L3>L4"]).any(axis=None)
    )

    (tmp_path / "study.toml").write_text(
        'datasets = "tied.csv"\n[[methods]]\nmethod = "rpc"\nties = ["never", "best"]'
    )
    done = wekalr.replicate(tmp_path / "study.toml", tmp_path / "out", n_jobs=1)
    means = done.results.groupby("method")["tau_x"].mean()
    assert means["rpc-best"] == 1 and means["rpc-never"] == pytest.approx(14 / 24, abs=1e-9)
    report = (tmp_path / "out/report.html").read_text("utf-8")
    assert report.lower().index("tau_x") < report.lower().index("kendall")
