import re

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from support import predicted_indices, weka_main

import wekalr
from wekalr import J48, weka_evaluate
from wekalr.weka.bridge import jvm

COSTS = np.array([[0, 1, 2, 3], [5, 0, 1, 1], [7, 2, 0, 4], [1.5, 9, 1, 0]])


@pytest.mark.parametrize("with_test", [False, True])
def test_costs_equal_the_command_line(favourite, tmp_path, with_test):
    X, y, path = favourite
    wekalr.write(wekalr.Dataset(X[:50], target=y[:50]), tmp_path / "test.arff")
    np.savetxt(tmp_path / "costs", COSTS, "%g", header="4 4", comments="")
    flags = ["-T", tmp_path / "test.arff"] * with_test
    output = weka_main("weka.classifiers.trees.J48", "-t", path, "-m", tmp_path / "costs", *flags)
    test = (X[:50], y[:50].astype(str)) if with_test else None
    result = weka_evaluate(J48(), X, y, test=test, costs=COSTS)
    assert result.total_cost == float(re.findall(r"Total Cost +(\S+)", output)[-1]) > 0
    assert result.total_cost == (result.confusion_matrix.to_numpy() * COSTS).sum()
    assert " ".join(output.split()).endswith(" ".join(result.text.split()[3:]))
    named = pd.DataFrame(COSTS, y.cat.categories, y.cat.categories).iloc[::-1, [2, 0, 1, 3]]
    assert weka_evaluate(J48(), X, y, test=test, costs=named).total_cost == result.total_cost


def test_each_rows_prediction_is_that_of_wekas_fold(favourite, tmp_path):
    X, y, _ = favourite
    X = X.assign(row=np.arange(240.0))
    y = y.mask(y.index % 17 == 0)
    wekalr.write(wekalr.Dataset(X, target=y), tmp_path / "a.arff")
    output = weka_main(
        "weka.classifiers.trees.J48", "-t", tmp_path / "a.arff", "-x", 7, "-s", 3, "-p", 6
    )
    rows = np.array(re.findall(r"\((\d+)\)", output), int)
    result = weka_evaluate(J48(), X, y, 7, 3)
    assert len(rows) == 240 and result.total_cost is None
    assert list(result.predictions[rows]) == list(y.cat.categories[predicted_indices(output)])
    stated = np.array(re.findall(r"(\S+) +\(\d+\)", output), float)
    np.testing.assert_allclose(result.probabilities.max(axis=1)[rows], stated, atol=5.1e-4)


def test_a_row_of_no_weight_has_no_prediction(favourite):
    X, y, _ = favourite
    result = weka_evaluate(J48(), X, y, sample_weight=np.arange(240) > 0)
    without = weka_evaluate(J48(), X[1:], y[1:])
    assert list(result.predictions) == [None, *without.predictions]
    pd.testing.assert_frame_equal(result.probabilities.dropna(), without.probabilities)


def test_a_test_set_gets_the_fitted_models_predictions(reviews):
    X, y, *_ = reviews
    bayes = wekalr.WekaClassifier("NaiveBayesMultinomialText")
    result = weka_evaluate(bayes, X[:40], y[:40], test=(X[40:], y[40:]))
    expected = bayes.fit(X[:40], y[:40]).predict_proba(X[40:])
    np.testing.assert_array_equal(result.probabilities[bayes.classes_], expected)
    line = wekalr.WekaRegressor()
    stars = X[["stars"]]
    result = weka_evaluate(
        line, stars[:40], stars[:40]["stars"] ** 2, test=(stars[40:], np.ones(40))
    )
    expected = line.fit(stars[:40], stars[:40]["stars"] ** 2).predict(stars[40:])
    np.testing.assert_array_equal(result.predictions, expected)


def test_mistakes(favourite):
    X, y, _ = favourite
    for costs in (COSTS[:3], COSTS * np.nan, pd.DataFrame(COSTS), "high"):
        with pytest.raises(wekalr.SettingError, match="each pair of the 4 classes"):
            weka_evaluate(J48(), X, y, costs=costs)
    with pytest.raises(wekalr.DataError, match="'tram', which training lacks"):
        weka_evaluate(J48(), X, y, test=(X[:1], ["tram"]))
    with pytest.raises(wekalr.SettingError, match="regressor has none"):
        weka_evaluate(wekalr.WekaRegressor(), X, np.arange(240), costs=COSTS)


def test_a_fitted_model_is_scored_as_it_is_like_wekas_l(tmp_path, favourite):
    X, y, path = favourite
    fitted = wekalr.J48().fit(X[:40], y[:40])
    fitted.export(tmp_path / "tree.model")
    theirs = weka_main("weka.classifiers.trees.J48", "-l", tmp_path / "tree.model", "-T", path)
    result = wekalr.weka_evaluate(fitted, test=(X, y))
    assert result.text.split("=== Summary ===")[1].split("\n\n")[1] in theirs
    for found in (result, wekalr.weka_evaluate(fitted, X, y, test=(X, y))):
        assert found.summary["percent_correct"] == pytest.approx(100 * fitted.score(X, y))
        assert list(found.probabilities) == list(fitted.classes_) != list(y.cat.categories)
        np.testing.assert_array_equal(found.probabilities, fitted.predict_proba(X))
        assert list(found.confusion_matrix) == list(y.cat.categories)
    assert (
        wekalr.weka_evaluate(wekalr.J48(), X, y, test=(X, y)).summary["correct"]
        > result.summary["correct"]
    )
    with pytest.raises(wekalr.SettingError, match="needs a Dataset with a class, or X and y"):
        wekalr.weka_evaluate(wekalr.J48(), test=(X, y))


def test_a_loaded_model_keeps_the_meaning_of_its_column_numbers(tmp_path, favourite):
    X, y, _ = favourite
    path = tmp_path / "first.arff"
    model = tmp_path / "first.model"
    wekalr.write(wekalr.Dataset(pd.concat([y, X], axis=1)), path)
    scheme = ["-F", "weka.filters.unsupervised.attribute.Remove -R 3-6", "-c", 1]
    theirs = weka_main("weka.classifiers.meta.FilteredClassifier", "-t", path, "-d", model, *scheme)
    correct = float(re.findall(r"Correctly Classified Instances +(\d+)", theirs)[-1])
    loaded = wekalr.load_weka_model(model)
    wekalr.save_model(loaded, tmp_path / "m.wekalr")
    for each in (loaded, wekalr.load_model(tmp_path / "m.wekalr"), clone(loaded)):
        assert wekalr.weka_evaluate(each, X, y).summary["correct"] == correct
    assert wekalr.weka_evaluate(loaded, X.iloc[:, ::-1], y).summary["correct"] == correct
    np.testing.assert_array_equal(clone(loaded).fit(X, y).predict(X), loaded.predict(X))
    scored = wekalr.weka_evaluate(loaded, test=(X, y))
    assert scored.summary["percent_correct"] == pytest.approx(100 * loaded.score(X, y))


@pytest.mark.parametrize(("percent", "seed"), [(66, 1), (29, 4), (50.625, 2)])
def test_a_percentage_split_equals_the_command_line(favourite, percent, seed):
    X, y, path = favourite
    flags = ["-t", path, "-split-percentage", percent, "-s", seed]
    output = weka_main("weka.classifiers.trees.RandomForest", *flags)
    result = weka_evaluate(wekalr.RandomForest(), X, y, seed=seed, split=percent / 100)
    assert " ".join(output.split()).endswith(" ".join(result.text.split()[3:]))
    tested = ~pd.isna(result.predictions)
    assert tested.sum() == result.summary["instances"] == int(240 - 2.4 * percent + 0.499)
    assert (result.predictions == y)[tested].sum() == result.summary["correct"]
    assert list(result.truth[tested]) == list(y[tested])


@pytest.mark.parametrize("split", [66, 0, 0.001, "half"])
def test_a_split_is_a_share_that_leaves_rows_on_both_sides(favourite, split):
    with pytest.raises(wekalr.SettingError, match="split"):
        weka_evaluate(J48(), *favourite[:2], split=split)


@pytest.mark.parametrize("n_clusters", [3, 6])
def test_classes_to_clusters_equal_the_command_line(favourite, n_clusters):
    X, y, path = favourite
    result = weka_evaluate(wekalr.WekaClusterer(f"SimpleKMeans -N {n_clusters}"), X, y)
    output = jvm.java_class("weka.clusterers.ClusterEvaluation").evaluateClusterer(
        jvm.java_class("weka.clusterers.SimpleKMeans")(),
        ["-N", str(n_clusters), "-t", str(path), "-c", "last"],
    )
    table = [line.split() for line in re.findall(r"^([ \d]+) \| ", output, re.MULTILINE)]
    assert result.confusion_matrix.to_numpy().tolist() == np.array(table, float).tolist()
    named = re.findall(r"Cluster \d+ <-- (.*)", output)
    assert result.cluster_classes == [None if name == "No class" else name for name in named]
    stated = re.search(r"Incorrectly clustered instances :\s+(\S+)\s+(\S+)", output).groups()
    assert (result.predictions != y).sum() == result.summary["incorrect"] == float(stated[0])
    assert result.summary["percent_incorrect"] == pytest.approx(float(stated[1]), abs=1e-4)
    fitted = wekalr.WekaClusterer(f"SimpleKMeans -N {n_clusters}").fit(X)
    assert weka_evaluate(fitted, test=(X, y)).confusion_matrix.equals(result.confusion_matrix)
