import io
import re

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.svm import SVC
from sklearn.utils.estimator_checks import check_estimator
from support import (
    nan,
    predicted_column,
    predicted_indices,
    split,
    values_of,
    weka_load,
    weka_main,
    weka_process,
)

import wekalr
from wekalr import (
    J48,
    SVM,
    Logistic,
    RandomForest,
    WekaClassifier,
    WekaFilter,
    WekaRegressor,
    WekaSelector,
)


@pytest.mark.parametrize(
    ("estimator", "command"),
    [
        (J48(), "trees.J48"),
        (
            J48(confidence=0.01, min_samples_leaf=5, binary_splits=True, laplace=True),
            "trees.J48 -C 0.01 -M 5 -B -A",
        ),
        (J48(unpruned=True), "trees.J48 -U"),
        (RandomForest(), "trees.RandomForest"),
        (
            RandomForest(n_estimators=3, max_features=1, max_depth=4, min_samples_leaf=3, seed=7),
            "trees.RandomForest -I 3 -K 1 -depth 4 -M 3 -S 7",
        ),
        (Logistic(), "functions.Logistic"),
        (Logistic(ridge=10, max_iter=3), "functions.Logistic -R 10 -M 3"),
        *(
            (WekaClassifier(f"weka.classifiers.{command}"), command)
            for command in (
                "rules.JRip -N 3",
                "rules.PART",
                "bayes.NaiveBayes -K",
                "lazy.IBk -K 3",
                "trees.REPTree",
                "meta.AdaBoostM1 -I 5",
                "meta.LogitBoost -I 3",
                "meta.Bagging -P 80 -I 5 -W weka.classifiers.trees.J48 -- -C 0.1 -M 3",
                'functions.SMO -C 2 -K "weka.classifiers.functions.supportVector.RBFKernel -G 0.5"',
                'meta.FilteredClassifier -F "weka.filters.supervised.attribute.Discretize -R '
                'first-last" -W weka.classifiers.trees.J48 -- -M 4',
            )
        ),
    ],
    ids=lambda value: value.split()[0] if isinstance(value, str) else "",
)
def test_classifiers_equal_the_command_line_and_survive_saving(
    favourite, estimator, command, tmp_path
):
    (X, y, path) = favourite
    (name, *options) = split(command)
    output = weka_main(
        f"weka.classifiers.{name}", "-t", path, "-T", path, "-p", 0, "-distribution", *options
    )
    wekalr.save_model(clone(estimator).fit(X, y), tmp_path / "m.wekalr")
    fitted = wekalr.load_model(tmp_path / "m.wekalr")
    assert list(fitted.predict(X)) == list(y.cat.categories[predicted_indices(output)])
    shares = [row.replace("*", "").split(",") for row in re.findall(r"\S+,\S+", output)]
    expected = pd.DataFrame(shares, columns=y.cat.categories, dtype=float)[fitted.classes_]
    np.testing.assert_allclose(fitted.predict_proba(X), expected, atol=5.1e-4)


@pytest.mark.parametrize("name", ["functions.LinearRegression", "trees.M5P"])
def test_regressors_equal_the_command_line(commute, tmp_path, name):
    X = commute.X.drop(columns="distance")
    y = commute.X["distance"]
    path = tmp_path / "r.arff"
    y = y.mask(y.index % 9 == 0)  # Weka passes over these rows
    wekalr.write(wekalr.Dataset(X, target=y), path)
    output = weka_main(f"weka.classifiers.{name}", "-t", path, "-T", path, "-p", 0)
    regressor = WekaRegressor(name.split(".")[1])
    np.testing.assert_allclose(
        regressor.fit(X, y).predict(X), np.array(predicted_column(output), float), atol=5.1e-4
    )
    stated = re.findall(
        r"Correlation coefficient +(\S+)", weka_main(f"weka.classifiers.{name}", "-t", path)
    )[-1]
    assert wekalr.weka_evaluate(regressor, X, y).summary["correlation"] == pytest.approx(
        float(stated), abs=1e-4
    )


def test_weka_evaluate_gives_the_explorers_numbers(favourite):
    X, y, path = favourite
    output = weka_process("J48", "-t", path, "-x", 10, "-s", 1).split("cross-validation ===")[-1]
    result = wekalr.weka_evaluate(J48(), X, y)
    matrix = np.loadtxt(io.StringIO(output.split("classified as")[1]), comments="|")
    np.testing.assert_array_equal(result.confusion_matrix, matrix)
    assert result.text.split("===", 2)[2].split() == output.split()
    np.testing.assert_allclose(result.per_class["recall"], matrix.diagonal() / matrix.sum(axis=1))


TAKEN_FOR_A_CLASSIFIER = "the check reads a classifier's tags wherever it finds predict_proba"
# The docs list these too.
EXCEPTIONS = {
    WekaClassifier: {},
    wekalr.WekaClusterer: {
        "check_sample_weight_equivalence_on_dense_data": "k-means draws its first centres from "
        "the rows",
        "check_estimator_sparse_array": TAKEN_FOR_A_CLASSIFIER,
        "check_estimator_sparse_matrix": TAKEN_FOR_A_CLASSIFIER,
    },
    WekaRegressor: {
        "check_sample_weight_equivalence_on_dense_data": (
            "Weka's LinearRegression counts rows, not weights, when it drops features"
        )
    },
}


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("kind", EXCEPTIONS)
def test_scikit_learns_checks(kind):
    results = check_estimator(kind(), on_fail=None)
    failed = {r["check_name"]: repr(r["exception"]) for r in results if r["status"] == "failed"}
    alike = {name.replace("on_sparse_data", "on_dense_data") for name in failed}
    assert len(results) > 40 and alike == set(EXCEPTIONS[kind]), failed


@pytest.mark.parametrize(
    ("estimator", "cause"),
    [
        (WekaClassifier("J84"), "unknown Weka classifier 'J84'"),
        (WekaClassifier("RandomForrest"), "did you mean RandomForest"),
        (WekaClassifier("SimpleKMeans"), "but a Weka clusterer; WekaClusterer takes it"),
        (WekaFilter("weka.classifiers.trees.J48"), "WekaClassifier or WekaRegressor takes it"),
        (wekalr.WekaClusterer("Apriori"), "WekaAssociator takes it"),
        (WekaClassifier("ADTree"), "package alternatingDecisionTrees, which `wekalr packages"),
        (WekaClassifier("java.lang.String"), "not a Weka classifier"),
        (WekaClassifier("J48", "-Z 3"), "Illegal options: -Z 3"),
        (WekaClassifier("Bagging", "-W weka.classifiers.trees.J48 -- -Z"), "-Z"),
        (J48(min_samples_leaf="2 -U"), "whole number"),
        (WekaFilter("Discretize"), "ambiguous"),
        (WekaFilter("Randomize"), "works on rows"),
        (WekaSelector("PrincipalComponents", "Ranker"), "WekaFilter"),
    ],
)
def test_bad_schemes_and_options(favourite, estimator, cause):
    with pytest.raises(wekalr.SettingError, match=cause):
        estimator.fit(*favourite[:2])


def test_wekas_own_message_arrives(favourite):
    with pytest.raises(wekalr.JavaError, match=r"multi-valued nominal class.*WekaRegressor"):
        WekaClassifier("LinearRegression").fit(*favourite[:2])
    with pytest.raises(wekalr.JavaError, match=r"numeric class.*WekaClassifier"):
        WekaRegressor("J48").fit(favourite[0], np.arange(240))


def test_a_fitted_model_shows_itself(favourite):
    tree = J48().fit(*favourite[:2])
    assert "owns car = yes" in str(tree) and tree.to_graphviz().startswith("digraph")
    assert f"Size of the tree : \t{tree.to_java().measureTreeSize():.0f}" in tree.describe()
    with pytest.raises(wekalr.SettingError, match="not a tree"):
        Logistic().fit(*favourite[:2]).to_graphviz()


def test_a_filter_equals_the_command_line(favourite, tmp_path):
    (X, y, path) = favourite
    name = "weka.filters.supervised.attribute.Discretize"
    (tmp_path / "out.arff").write_text(weka_process(name, "-i", path, "-c", "last"))
    expected = wekalr.read(tmp_path / "out.arff").X
    pd.testing.assert_frame_equal(WekaFilter(name).fit(X, y).transform(X[100:]), expected[100:])


def test_a_filter_learns_from_the_training_rows_alone():
    assert WekaFilter("Normalize").fit([[0.0], [4.0]]).transform([[2.0], [8.0]]).tolist() == [
        [0.5],
        [2],
    ]
    words = WekaFilter("StringToWordVector").fit(pd.DataFrame({"text": ["a b", "b c"]}))
    assert words.transform(pd.DataFrame({"text": ["c z"]})).to_dict("list") == {
        "a": [0],
        "b": [0],
        "c": [1],
    }


def test_a_selector_equals_the_command_line(favourite):
    X, y, path = favourite
    output = weka_process(
        "weka.attributeSelection.GainRatioAttributeEval",
        "-i",
        path,
        "-s",
        "weka.attributeSelection.Ranker -N 2",
    )
    expected = sorted(
        int(at) - 1 for at in re.search(r"Selected attributes: (\S+)", output)[1].split(",")
    )
    pd.testing.assert_frame_equal(
        WekaSelector("GainRatioAttributeEval", "Ranker -N 2").fit_transform(X, y),
        X.iloc[:, expected],
    )


def test_instances_both_ways(favourite):
    X, y, path = favourite
    frame = X.assign(best=y)
    instances = wekalr.to_instances(frame, "best")
    assert instances.class_attribute.name == "best" and instances.jobject.equalHeaders(
        _with_class(weka_load(path))
    )
    frame = frame.assign(
        when=pd.to_datetime(["2020-01-01", None] * 120), text=["a", None, "b"] * 80
    )
    assert values_of(wekalr.from_instances(wekalr.to_instances(frame))) == values_of(frame)
    with pytest.raises(wekalr.DataError, match="weights"):
        wekalr.from_instances(wekalr.to_instances(X, weights=np.arange(240)))


def _with_class(instances):
    instances.setClassIndex(instances.numAttributes() - 1)
    return instances


def test_discovery():
    assert "weka.classifiers.trees.J48" in wekalr.list_schemes("classifier")
    assert "weka.attributeSelection.BestFirst" in set(wekalr.list_schemes()) - set(
        wekalr.list_schemes("filter")
    )
    assert "-C <pruning confidence>" in wekalr.scheme_options("j48")


def test_the_svm_fills_in_and_encodes():
    X = pd.DataFrame({"x": [0, 1, nan, 5, 4], "c": pd.Categorical(["b", "b", "a", None, "c"])})
    by_hand = np.array([[0, 0, 1, 0], [1, 0, 1, 0], [2.5, 1, 0, 0], [5, 0, 1, 0], [4, 0, 0, 1]])
    y = [0, 0, 1, 1, 1]
    svm = SVM().fit(X, y)
    expected = SVC(C=1, gamma=1 / 4).fit(by_hand, y)
    np.testing.assert_allclose(svm._svc.dual_coef_, expected.dual_coef_)
    assert list(svm.predict(X)) == list(expected.predict(by_hand)) and not hasattr(
        svm, "predict_proba"
    )


def test_the_svm_makes_one_column_of_a_feature_with_two_values():
    X = pd.DataFrame({"c": pd.Categorical([*"abbab"]), "x": [0, 1, 2, 5, 4]})
    by_hand = np.array([[0, 0], [1, 1], [1, 2], [0, 5], [1, 4]])
    y = [0, 0, 1, 1, 1]
    expected = SVC(C=1, gamma=1 / 2).fit(by_hand, y)
    np.testing.assert_allclose(SVM().fit(X, y)._svc.dual_coef_, expected.dual_coef_)


@pytest.mark.parametrize(
    "command",
    [
        "bayes.NaiveBayesMultinomialText -W",
        "meta.FilteredClassifier -F weka.filters.unsupervised.attribute.StringToWordVector "
        "-W weka.classifiers.functions.Logistic -- -R 1",
        "functions.SGDText -F 1 -E 5",
    ],
)
def test_text_schemes_equal_the_command_line_and_survive_saving(reviews, command, tmp_path):
    (X, y, train, test) = reviews
    (name, *options) = split(f"weka.classifiers.{command}")
    output = weka_main(
        name, "-t", train, "-T", test, "-p", 0, "-distribution", "-force-batch-training", *options
    )
    data = wekalr.read(train)
    fitted = WekaClassifier(f"weka.classifiers.{command}").fit(data.X, data.target)
    wekalr.save_model(fitted, tmp_path / "m.wekalr")
    for model in (fitted, wekalr.load_model(tmp_path / "m.wekalr")):
        assert list(model.predict(X[40:])) == list(y.cat.categories[predicted_indices(output)])
        praise = np.array(re.findall(r"([\d.]+),\S+", output), float)
        np.testing.assert_allclose(model.predict_proba(X[40:])[:, 1], praise, atol=5.1e-4)
        assert model.score(X[40:], y[40:]) > 0.75


def test_the_advice_on_text_works(reviews):
    X, y, *_ = reviews
    with pytest.raises(wekalr.DataError, match="'text' is free text") as refusal:
        J48().fit(X, y)
    advised = re.search(r"scheme '(.*?)'", str(refusal.value))[1]
    assert WekaClassifier(advised).fit(X, y).score(X, y) > 0.8


@pytest.mark.parametrize(("weight", "said"), [(0.001, "less"), (1234.5, "more")])
def test_weights_that_are_no_counts_get_a_warning(commute, favourite, weight, said):
    X = commute.X
    ranks = commute.y
    weights = np.full(240, weight)
    for work in (
        lambda w: J48().fit(*favourite[:2], w),
        lambda w: wekalr.RPC().fit(X, ranks, w),
        lambda w: wekalr.PairwiseSelector().fit(X, ranks, w),
        lambda w: wekalr.evaluate(wekalr.LR2MC(), wekalr.Dataset(X, ranks, weights=w), 2),
    )[: 1 if weight < 1 else None]:  # rankers and their selectors rescale small weights
        with pytest.warns(wekalr.WekaLRWarning) as caught:
            work(weights)
        assert any(f"{said} data" in str(each.message) for each in caught)
        work(weights / weights.mean())  # a warning would be an error


def test_a_filters_column_numbers_count_the_features_alone(favourite):
    X, y, _ = favourite
    assert list(wekalr.WekaFilter("Remove", "-R last").fit_transform(X, y)) == list(X)[:-1]
    assert (
        wekalr.WekaFilter("Copy", "-R last").fit_transform(X, y).iloc[:, -1].equals(X["shoe size"])
    )
    cut = wekalr.WekaFilter("supervised.attribute.Discretize", "-R last").fit_transform(X, y)
    assert cut["shoe size"].dtype == "category" and cut["age"].dtype == float
    inner = '-F "weka.filters.supervised.attribute.Discretize -R last"'
    with pytest.raises(wekalr.SettingError, match="would be the class"):
        wekalr.WekaFilter("weka.filters.MultiFilter", inner).fit(X, y)
