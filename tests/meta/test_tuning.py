import json

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.pipeline import make_pipeline
from support import benchmark, cli

import wekalr
from wekalr import LR2MC, LRT, NeighborsRanker, PairwiseSelector, Tuned

GRID = {"k": [2, 3], "estimator__min_samples_leaf": [60, 2]}


def test_each_candidate_scores_what_evaluate_gives_it(commute):
    tuned = Tuned(LR2MC(wekalr.J48()), GRID, folds=3, random_state=4).fit(commute.X, commute.y)
    rankers = [LR2MC(wekalr.J48()).set_params(**c["params"]) for c in tuned.candidates_]
    scores = [wekalr.evaluate(r, commute, 3, seed=4).scores["kendall"]["mean"] for r in rankers]
    assert [c["score"] for c in tuned.candidates_] == pytest.approx(scores) and len(scores) == 4
    best = rankers[np.argmax(scores)].fit(commute.X, commute.y)
    assert tuned.best_params_["estimator__min_samples_leaf"] == 2
    np.testing.assert_array_equal(
        tuned.predict_pairwise(commute.X), best.predict_pairwise(commute.X)
    )


def test_the_inner_folds_are_shuffled():
    iris = benchmark("iris")
    tuned = Tuned(LR2MC(), {"k": [3]}, folds=3).fit(iris.X, iris.y)
    assert tuned.candidates_[0]["score"] > 0.85


@pytest.mark.parametrize(
    "tuned",
    [
        Tuned(LR2MC(wekalr.J48()), GRID, folds=2),
        Tuned(make_pipeline(PairwiseSelector(), LRT()), {"lrt__max_depth": [1, 4]}, folds=2),
    ],
)
def test_each_fold_chooses_on_its_own_rows_and_the_choice_is_saved(tuned, commute, tmp_path):
    result = wekalr.evaluate(tuned, commute, folds=2)
    test = result.test_fold[0] == 1
    wekalr.save_model(clone(tuned).fit(commute.X[~test], commute.y[~test]), tmp_path / "m")
    loaded = wekalr.load_model(tmp_path / "m")
    np.testing.assert_array_equal(loaded.predict(commute.X[test]), result.predictions[0, test])
    chosen = ", ".join(f"{name}={value}" for name, value in loaded.best_params_.items())
    assert result.folds["choice"][1] == chosen


@pytest.mark.parametrize(
    ("grid", "cause"),
    [
        ({"size": [1]}, "cannot tune size"),
        ({"n_neighbors": 3}, "list"),
        ({"model": ["x"]}, "model"),
    ],
)
def test_a_bad_grid_is_refused(grid, cause, utility):
    with pytest.raises(wekalr.SettingError, match=cause):
        Tuned(NeighborsRanker(), grid).fit(utility.X, utility.y)


@pytest.mark.slow
def test_the_flag_and_a_studys_key_tune_alike(tmp_path, utility):
    tuned = Tuned(NeighborsRanker(), {"n_neighbors": [200, 5]})
    expected = wekalr.evaluate(tuned, utility, folds=2)
    flags = ("--method", "neighbors", "--tune", "n_neighbors=200,5", "--folds", 2, "--json")
    assert json.loads(cli("evaluate", "demo-utility", *flags).out)["scores"] == expected.scores
    (tmp_path / "study.toml").write_text(
        'datasets = "demo-utility"\nprotocol.folds = 2\n'
        '[[methods]]\nmethod = "neighbors"\ntune = {n_neighbors = [200, 5]}'
    )
    results = wekalr.replicate(tmp_path / "study.toml", tmp_path, n_jobs=1).results
    assert list(results["kendall"]) == pytest.approx(list(expected.folds["kendall"]))
    assert list(results["choice"]) == ["n_neighbors=5"] * 2
