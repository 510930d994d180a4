"""What users of Weka, and of its other wrappers, expect to work."""

import html
import re
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import sklearn
from sklearn.ensemble import BaggingClassifier, BaggingRegressor
from sklearn.metrics import precision_score, recall_score
from sklearn.utils.validation import has_fit_parameter
from support import cli, weka_process

import wekalr
from wekalr import WekaClassifier, WekaClusterer, WekaFilter, WekaRegressor
from wekalr.errors import command_text
from wekalr.weka.bridge.options import with_forward_slashes


@pytest.fixture
def weighted(favourite, tmp_path):
    X, y, _ = favourite
    weights = np.where(y == "walk", 9, 1) + np.arange(240) % 2
    wekalr.write(wekalr.Dataset(X, target=y, weights=weights), tmp_path / "weighted.arff")
    return tmp_path / "weighted.arff"


def test_a_dataset_brings_its_class_and_weights(weighted):
    output = weka_process("J48", "-t", weighted)
    on_training, by_folds = map(float, re.findall(r"Correctly Classified.* ([\d.]+) +%", output))
    data = wekalr.read(weighted)
    model = wekalr.J48().fit(data)
    assert model.describe().strip() in output.replace("\r", "")
    assert 100 * model.score(data) == pytest.approx(on_training, abs=1e-4)
    for keywords, expected in (({}, by_folds), ({"test": data}, on_training)):
        result = wekalr.weka_evaluate(wekalr.J48(), data, **keywords)
        assert round(result.summary["percent_correct"], 4) == expected
    assert wekalr.J48().fit(data.X, data.target).describe() != model.describe()
    with pytest.raises(wekalr.SettingError, match="pass it alone"):
        wekalr.J48().fit(data, data.target)


def test_the_other_estimators_take_a_dataset_too(weighted):
    data = wekalr.read(weighted)
    expected = WekaClusterer().fit(data.X, None, data.weights).describe()
    assert WekaClusterer().fit(data).describe() == expected
    assert WekaClusterer().fit(data.X).describe() != expected
    discretize = WekaFilter("supervised.attribute.Discretize")
    expected = discretize.fit_transform(data.X, data.target, data.weights)
    assert discretize.fit_transform(data).X.equals(expected)
    with pytest.raises(wekalr.WekaLRError, match="cannot use row weights"):
        wekalr.WekaSelector().fit(data)


def test_wekas_folds_are_not_drawn_through_groups(favourite):
    data = wekalr.Dataset(favourite[0], target=favourite[1], groups=np.arange(240) // 2)
    with pytest.raises(wekalr.SettingError, match="belong together"):
        wekalr.weka_evaluate(wekalr.J48(), data)


def test_options_may_be_a_list(favourite, tmp_path):
    X, y, _ = favourite
    search = 'weka.core.neighboursearch.LinearNNSearch -A "weka.core.ManhattanDistance -R 1,4"'
    model = WekaClassifier("IBk", ["-K", 3, "-A", search]).fit(X, y)
    assert list(model.to_java().getOptions())[1] == "3"
    assert "ManhattanDistance -R 1,4" in list(model.to_java().getOptions())[-1]
    wekalr.save_model(model, tmp_path / "a.wekalr")
    assert (wekalr.load_model(tmp_path / "a.wekalr").predict(X) == model.predict(X)).all()


def test_a_path_in_a_list_of_options_is_taken_out_of_a_strangers_model(reviews, tmp_path):
    X, y, *_ = reviews
    words = ["-dictionary", str(tmp_path / "words.txt")]
    wekalr.save_model(
        sklearn.pipeline.make_pipeline(WekaFilter("StringToWordVector", words), wekalr.J48()).fit(
            X, y
        ),
        tmp_path / "a.wekalr",
    )
    assert wekalr.load_model(tmp_path / "a.wekalr")[0].options == ""


@pytest.mark.parametrize("scheme", ["NaiveBayesUpdateable", "HoeffdingTree -G 20"])
def test_partial_fit_gives_the_model_of_wekas_command_line(favourite, scheme):
    X, y, path = favourite
    model = WekaClassifier(scheme)
    for rows in np.array_split(np.arange(240), 5):
        model.partial_fit(X.iloc[rows], np.asarray(y)[rows], classes=y.cat.categories)
    name, *options = scheme.split()
    assert model.describe().strip() in weka_process(name, "-t", path, "-no-cv", *options).replace(
        "\r", ""
    )
    assert list(model.classes_) == sorted(y.cat.categories)


def test_partial_fit_of_regressors_and_clusterers_and_where_there_is_none(favourite):
    X, y, _ = favourite
    numbers = X["distance"]
    neighbors = (
        WekaRegressor("IBk").partial_fit(X[:100], numbers[:100]).partial_fit(X[100:], numbers[100:])
    )
    assert (neighbors.predict(X) == WekaRegressor("IBk").fit(X, numbers).predict(X)).all()
    in_parts = WekaClusterer("Cobweb").partial_fit(X[:30]).partial_fit(X[30:60])
    assert in_parts.describe() == WekaClusterer("Cobweb").partial_fit(X[:60]).describe()
    assert not hasattr(WekaClassifier("J48"), "partial_fit") and not hasattr(
        WekaClusterer(), "partial_fit"
    )
    with pytest.raises(wekalr.SettingError, match="classes="):
        WekaClassifier("IBk").partial_fit(X, list(y))


def test_a_clusterers_probabilities_are_wekas(favourite):
    X = favourite[0]
    model = WekaClusterer("EM -N 3").fit(X)
    expected = [
        list(model.to_java().distributionForInstance(row)) for row in wekalr.to_instances(X).jobject
    ]
    assert (
        model.predict_proba(X).tolist() == expected and 0.5 < np.mean(np.max(expected, axis=1)) < 1
    )


def test_a_bayesian_networks_graph_has_its_arcs(favourite):
    search = "weka.classifiers.bayes.net.search.local.TAN"
    model = WekaClassifier("BayesNet", ["-Q", search]).fit(*favourite[:2])
    names = dict(re.findall(r'(N\d+) \[label="(.*)"', model.to_graphviz()))
    arcs = {(names[a], names[b]) for a, b in re.findall(r"(N\d+)->(N\d+)", model.to_graphviz())}
    network = html.unescape(model.to_java().graph())
    definitions = re.findall(r"<FOR>'?(.*?)'?</FOR>(.*?)<TABLE>", network, re.S)
    assert arcs == {
        (p, child) for child, given in definitions for p in re.findall("<GIVEN>'?(.*?)'?<", given)
    }
    assert len(arcs) == 9
    with pytest.raises(wekalr.SettingError, match="not a tree"):
        wekalr.plots.tree(model)


def test_the_precision_recall_curve_passes_through_each_thresholds_scores(favourite):
    result = wekalr.weka_evaluate(WekaClassifier("NaiveBayes"), *favourite[:2])
    (axes,) = wekalr.plots.precision_recall(result).axes
    is_walk = result.truth == "walk"
    is_taken = result.probabilities["walk"] >= 0.3
    point = [recall_score(is_walk, is_taken), precision_score(is_walk, is_taken)]
    assert np.isclose(axes.lines[0].get_xydata(), point).all(axis=1).any()


def test_bagging_draws_the_rows_of_a_scheme_that_cannot_weigh_them(favourite):
    X = favourite[0][["distance", "age"]]
    y = np.asarray(favourite[1])
    assert BaggingClassifier(WekaClassifier("OneR"), 3, random_state=0).fit(X, y).score(X, y) > 0.5
    assert (
        BaggingRegressor(WekaRegressor("M5P"), 2, random_state=0)
        .fit(X, X["age"].fillna(0))
        .estimators_
    )
    assert has_fit_parameter(WekaClassifier("J48"), "sample_weight")
    with pytest.raises(wekalr.WekaLRError, match="OneR cannot use row weights"):
        WekaClassifier("OneR").fit(X, y, sample_weight=np.arange(240) % 2 + 1)


def test_class_assigner_drops_no_feature(favourite):
    assert list(WekaFilter("ClassAssigner").fit_transform(*favourite[:2])) == list(favourite[0])


@pytest.mark.parametrize("output", ["pandas", "polars"])
def test_a_dataset_is_transformed_whatever_output_scikit_learn_is_set_to(commute, output):
    pytest.importorskip(output)
    selector = wekalr.RankingSelector(share=0.4)
    with sklearn.config_context(transform_output=output):
        for data in (selector.fit_transform(commute), selector.transform(commute)):
            assert isinstance(data.X, pd.DataFrame) and list(data.X) == ["distance", "weather"]
            assert (data.y == commute.y).all()


def test_wekas_command_line_fails_when_weka_does(favourite, tmp_path):
    (tmp_path / "bad.xrff").write_text("<dataset")
    assert cli("weka", "weka.core.converters.XRFFLoader", tmp_path / "bad.xrff").status == 1
    assert cli("weka", "weka.classifiers.trees.J48", "-t", tmp_path / "absent.arff").status == 1
    assert cli("weka", "weka.classifiers.trees.J48", "-h").status == 0
    assert cli("weka", "weka.classifiers.trees.J48", "-t", favourite[2], "-no-cv").status == 0


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        (
            r'-F "a.B -stopwords C:\new\table 1.txt -R 1"',
            r'-F "a.B -stopwords C:/new/table 1.txt -R 1"',
        ),
        (r'-F "a.B -h \"a.C -f D:\\\\new\\\\t\" -R 1"', r'-F "a.B -h \"a.C -f D:/new/t\" -R 1"'),
        (
            r'-E ".\d+a\b" -delimiters " \r\n\t.,;:\"x"',
            r'-E ".\d+a\b" -delimiters " \r\n\t.,;:\"x"',
        ),
    ],
)
def test_the_backslashes_of_a_windows_path_are_not_escapes(typed, meant):
    assert with_forward_slashes(typed) == meant


def test_a_file_in_nested_options_is_found(reviews, tmp_path):
    (tmp_path / "new").mkdir()
    (tmp_path / "new/table.txt").write_text("good\n")
    handler = f"weka.core.stopwords.WordsFromFile -stopwords {tmp_path / 'new/table.txt'}"
    words = WekaFilter("StringToWordVector", f'-stopwords-handler "{handler}"').fit_transform(
        reviews[0]
    )
    assert "fine" in words and "good" not in words


def test_a_command_is_quoted_for_the_shell_of_windows():
    words = ["wekalr", r"C:\a\b.csv", "it's", "a,b", "R&D x", 'a"b', "C:\\a b\\", ""]
    expected = r'''wekalr C:\a\b.csv "it's" "a,b" "R&D x" "a\"b" "C:\a b\\" ""'''
    assert command_text(words, for_windows=True) == expected


def test_redirected_output_is_utf8_whatever_the_locale(tmp_path, monkeypatch):
    wekalr.write(wekalr.Dataset([[0]], [[1, 2]], ["Łódź", "b"]), tmp_path / "a.xarff")
    for name, value in {"LC_ALL": "POSIX", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}.items():
        monkeypatch.setenv(name, value)
    output = subprocess.check_output([sys.executable, "-m", "wekalr", "info", tmp_path / "a.xarff"])
    assert "Łódź".encode() in output
