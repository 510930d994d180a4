import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.pipeline import make_pipeline
from support import ROOT, cli

import wekalr
from wekalr import WekaClassifier, WekaFilter, load_model, save_model
from wekalr.data.features import Feature, Schema
from wekalr.storage.migrations.models import upgraded
from wekalr.weka.bridge import jvm, serialisation

REFUSED = {
    *("AddExpression", "MathExpression", "SubsetByExpression", "NumericTransform", "KernelFilter"),
    *("BIFReader", "InputMappedClassifier"),
}
# What their defaults lack, or would take long over.
OPTIONS = {
    "CostSensitiveClassifier": '-cost-matrix "[0 1; 3 0]"',
    "MultiClassClassifierUpdateable": "-W weka.classifiers.functions.SGD",
    "InputMappedClassifier": "-M",
    "MultilayerPerceptron": "-N 5",
    "EM": "-N 2",
    "MergeManyValues": "-C 1",
    "MergeTwoValues": "-C 1",
    "ClassifierSubsetEval": "-T",
    "RemoveRange": "-R 2",
    "RemoveWithValues": "-C 1 -S -1",
}
UNTRAINED = {
    *("SerializedClassifier", "PrecomputedKernelMatrixKernel", "FixedDictionaryStringToWordVector"),
    *("ChangeDateFormat", "Transpose"),  # the first has a test below, and the second changes rows
}


def reloaded(model, folder):
    save_model(model, folder / "m.wekalr")
    return load_model(folder / "m.wekalr")


def estimators_for(kind, name, options):
    if kind == "classifier":
        return [WekaClassifier(name, options), wekalr.WekaRegressor(name, options)]
    if kind == "clusterer":
        return [wekalr.WekaClusterer(name, options)]
    if kind == "filter" and ".instance." not in name:
        return [WekaFilter(name, options)]
    nested = f'"{name} {options}"'
    search = "weka.attributeSelection." + ("BestFirst" if "Subset" in name else "Ranker")
    return [
        WekaClassifier(
            {
                "filter": f"FilteredClassifier -F {nested}",
                "kernel": f"SMO -K {nested}",
                "evaluator": f"AttributeSelectedClassifier -E {nested} -S {search}",
            }[kind]
        )
    ]


def first_fit(estimators, problems):
    for estimator in estimators:
        for X, y in problems:
            try:
                return estimator.fit(X, y), X
            except wekalr.WekaLRError:
                continue
    return None, None


@pytest.mark.parametrize("kind", ["classifier", "clusterer", "filter", "kernel", "evaluator"])
@pytest.mark.slow
def test_every_scheme(kind, commute, reviews, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    X = commute.X[:40]
    y = reviews[1][:40]
    numbers = X.select_dtypes("number").fillna(1).abs()
    problems = [
        (X, y),
        (numbers, y),
        (X.select_dtypes("category"), y),
        (numbers, np.arange(40) / 7),
        (reviews[0][:40], y),
        (reviews[0][["text"]][:40].fillna("no").map(lambda text: text[:9]), y),
    ]
    refused = set()
    untrained = set()
    titles = set()
    for name in wekalr.list_schemes(kind):
        titles.add(title := name.rpartition(".")[2])
        fitted, rows = first_fit(estimators_for(kind, name, OPTIONS.get(title, "")), problems)
        if fitted is None:
            untrained.add(title)
            continue
        try:
            loaded = reloaded(fitted, tmp_path)
        except wekalr.DataError:
            refused.add(title)
            continue
        found, expected = (
            pd.DataFrame(m.predict(rows) if hasattr(m, "predict") else m.transform(rows))
            for m in (loaded, fitted)
        )
        assert found.equals(expected), name
    assert (refused, untrained) == (REFUSED & titles, UNTRAINED & titles) and len(titles) > 4
    assert all(f"`{name}`" in (ROOT / "docs/formats.md").read_text("utf-8") for name in refused)


def test_long_values_dates_and_distances(tmp_path):
    levels = ["x" * 300, "y" * 300]
    X = pd.DataFrame({"c": pd.Categorical(levels * 9), "day": pd.date_range("2020", periods=18)})
    y = [0, 1] * 9
    minkowski = r'IBk -A "weka.core.neighboursearch.LinearNNSearch -A weka.core.MinkowskiDistance"'
    for model in (
        wekalr.J48(),
        WekaClassifier(minkowski),
        make_pipeline(WekaFilter("ChangeDateFormat -C 2"), wekalr.J48()),
    ):
        assert list(reloaded(model.fit(X, y), tmp_path).predict(X)) == y


@pytest.mark.slow
def test_a_deep_tree(tmp_path, request):
    X = np.arange(6000.0)[:, None]
    y = np.arange(6000) // 2 % 2
    tree = WekaClassifier("RandomTree").fit(X, y)
    if request.config.getoption("--full"):  # Weka takes half a minute to write it
        assert tree.describe().count("|   " * 2500)
    for again in (reloaded(tree, tmp_path), pickle.loads(pickle.dumps(tree))):
        assert list(again.predict(X)) == list(y)


def test_histogram_boosting(commute, tmp_path):
    ranker = wekalr.RPC(HistGradientBoostingClassifier(max_iter=3)).fit(commute.X, commute.y)
    found = reloaded(ranker, tmp_path).predict_pairwise(commute.X)
    np.testing.assert_array_equal(found, ranker.predict_pairwise(commute.X))
    ranker.models_[0].estimator._predictors[0][0].nodes["left"][0] = 10**6
    with pytest.raises(wekalr.DataError, match="scikit-learn tree is not valid"):
        save_model(ranker, tmp_path / "m.wekalr")


def test_a_ranker_on_counted_words(reviews, tmp_path):
    X, y, *_ = reviews
    ranks = np.where(y.cat.codes.to_numpy()[:, None], [1, 2], [2, 1])
    model = make_pipeline(WekaFilter("StringToWordVector"), wekalr.RPC()).fit(X, ranks)
    save_model(model, tmp_path / "m.wekalr")
    X.to_csv(tmp_path / "rows.csv", index=False)
    assert (
        cli(
            "predict", tmp_path / "m.wekalr", tmp_path / "rows.csv", "-o", tmp_path / "out.csv"
        ).status
        == 0
    )
    np.testing.assert_array_equal(
        wekalr.read(tmp_path / "out.csv", labels=["L1", "L2"]).y, model.predict(X)
    )


def test_a_released_filter_has_its_text_columns_down_as_numeric(reviews):
    X = reviews[0]
    fitted = WekaFilter("Normalize").fit(reviews[0])
    state = {name: getattr(fitted, name) for name in ("_filter", "_class", "_names_out")}
    older = WekaFilter("Normalize")
    schema = Schema((Feature("text"), Feature("stars")))
    older._restore(*upgraded("WekaFilter", state | {"_text_columns": ["text"]}, schema))
    pd.testing.assert_frame_equal(older.transform(X), fitted.transform(X))


def untrusted(made):
    return serialisation.read_objects(serialisation.to_bytes([made]), 1, trusted=False)[0]


def test_what_is_allowed_gives_no_way_round_the_list():
    jvm.start()
    wrapped = jvm.java_class("weka.core.SerializedObject")
    costs = jvm.java_class("weka.classifiers.CostMatrix")
    assert untrusted(wrapped("text", True)).getObject() == "text"
    with pytest.raises(wekalr.JavaError, match="holds no text"):
        untrusted(wrapped(jvm.java_class("java.util.ArrayList")()))
    with pytest.raises(wekalr.JavaError, match="expression"):
        untrusted(costs.parseMatlab("[0 a1; 1 0]"))
    words = jvm.java_class("weka.filters.unsupervised.attribute.StringToWordVector")()
    words.setDictionaryFileToSaveTo(jvm.java_class("java.io.File")("notes.txt"))
    assert untrusted(words).getDictionaryFileToSaveTo().getPath() == "-- set me --"


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--method", "lrt", "--export", "models"], "LRT has no subset models"),
        (["--learner", "svm", "--export", "models"], "only the models of a Weka learner"),
        (["--learner", "InputMappedClassifier"], "InputMappedClassifier is not on the allow-list"),
    ],
)
def test_train_refuses_before_it_reads_the_data(tmp_path, monkeypatch, flags, cause):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "rows.csv").touch()
    assert cause in cli("train", "rows.csv", "-o", "m.wekalr", *flags).err
    assert len(list(tmp_path.iterdir())) == 1
