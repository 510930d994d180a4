"""Models that pass between Weka and wekalr."""

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from support import (
    FIXTURES,
    predicted_column,
    predicted_indices,
    weka_load,
    weka_main,
)

import wekalr
from wekalr import load_weka_model
from wekalr.weka.bridge import jvm, serialisation

J48 = "weka.classifiers.trees.J48"


@pytest.mark.parametrize(
    ("name", "target", "ending"),
    [
        ("trees.J48", "best", ".model"),
        ("trees.RandomForest", "weather", ".model.gz"),
        ("functions.SMO", "owns car", ".model"),
        ("trees.M5P", "distance", ".model"),
    ],
)
def test_a_model_from_the_command_line_predicts_the_same(favourite, tmp_path, name, target, ending):
    (X, y, _) = favourite
    saved = tmp_path / f"m{ending}"
    name = f"weka.classifiers.{name}"
    table = X.assign(best=y, weather=X["weather"].cat.rename_categories(lambda name: name[:3]))
    wekalr.write(wekalr.Dataset(table), path := tmp_path / "a.arff")
    at = ["-c", list(table).index(target) + 1]
    weka_main(name, "-t", path, "-d", saved, "-no-cv", *at)
    output = weka_main(name, "-l", saved, "-T", path, "-p", 0, *at)
    loaded = load_weka_model(saved)
    rows = table.drop(columns=target)
    wekalr.save_model(loaded, tmp_path / "m.wekalr")
    again = clone(loaded).fit(rows, table[target])
    for model in (loaded, wekalr.load_model(tmp_path / "m.wekalr"), *[again] * ("J48" in name)):
        found = model.predict(rows.iloc[:, ::-1])
        if target == "distance":
            np.testing.assert_allclose(
                found, np.array(predicted_column(output), float), atol=5.1e-4
            )
        else:
            assert list(found) == list(table[target].cat.categories[predicted_indices(output)])


def test_a_text_model_with_its_class_first(reviews, tmp_path):
    X, y, *_ = reviews
    path = tmp_path / "a.arff"
    saved = tmp_path / "m.model"
    name = "weka.classifiers.meta.FilteredClassifier"
    wekalr.write(wekalr.Dataset(pd.concat([y, X], axis=1)), path)
    words = "weka.filters.unsupervised.attribute.StringToWordVector"
    weka_main(name, "-t", path, "-c", 1, "-d", saved, "-no-cv", "-F", words)
    output = weka_main(name, "-l", saved, "-T", path, "-c", 1, "-p", 0)
    assert list(load_weka_model(saved).predict(X[::-1]))[::-1] == list(
        y.cat.categories[predicted_indices(output)]
    )


def test_a_clusterer_that_left_columns_out(favourite, tmp_path):
    X, _, path = favourite
    expected = wekalr.WekaClusterer().fit(X)
    # As the Explorer saves it: the whole header, and then the attributes to ignore.
    header = weka_load(path).stringFreeStructure()
    (tmp_path / "b.model").write_bytes(
        serialisation.to_bytes([expected.to_java(), header, jvm.array("int", [5])])
    )
    assert list(load_weka_model(tmp_path / "b.model").predict(X)) == list(expected.labels_)


def test_an_exported_model_evaluates_on_the_file_that_it_was_trained_from(favourite, tmp_path):
    X, y, _ = favourite
    dated = X.assign(day=pd.Timestamp("2020-01-01") + pd.to_timedelta(y.cat.codes % 2, "D"))
    wekalr.write(wekalr.Dataset(dated, target=y), tmp_path / "a.arff")
    data = wekalr.read(tmp_path / "a.arff")
    tree = wekalr.J48().fit(data.X, data.target)
    tree.export(tmp_path / "m.model")
    output = weka_main(J48, "-l", tmp_path / "m.model", "-T", tmp_path / "a.arff", "-p", 0)
    assert "day" in tree.describe()
    for model in (tree, load_weka_model(tmp_path / "m.model")):
        assert list(model.predict(data.X)) == list(y.cat.categories[predicted_indices(output)])


def test_trust_lifts_the_allow_list(favourite, tmp_path):
    X, y, _ = favourite
    model = wekalr.WekaClassifier(
        "FilteredClassifier -F weka.filters.unsupervised.attribute.AddExpression"
    ).fit(X, y)
    model.export(tmp_path / "m.model")
    with pytest.raises(wekalr.FormatError, match=r"AddExpression is not on.*trusted=True"):
        load_weka_model(tmp_path / "m.model")
    assert list(load_weka_model(tmp_path / "m.model", trusted=True).predict(X)) == list(
        model.predict(X)
    )


def test_other_files_are_refused(favourite, tmp_path):
    model = wekalr.J48().fit(*favourite[:2])._bridge_model
    for content, cause in (
        (favourite[2].read_bytes(), "not one of Weka's binary"),
        ((FIXTURES / "v1-lrt.wekalr").read_bytes(), "load_model opens"),
        (serialisation.to_bytes([model.java]), "lacks the header"),
        (serialisation.to_bytes([model.header]), "no classifier or clusterer"),
        (model.to_bytes()[:900], "truncated|cannot read"),
        (model.to_bytes().replace(b"trees.J48", b"trees.J99"), "not installed.*J99"),
    ):
        (tmp_path / "m.model").write_bytes(content)
        with pytest.raises(wekalr.FormatError, match=cause):
            load_weka_model(tmp_path / "m.model")


def test_a_class_index_past_the_attributes_is_refused(tmp_path):
    tree = wekalr.J48().fit([[0], [1], [2], [3]], [0, 0, 1, 1])
    model = tree._bridge_model
    field = model.header.getClass().getDeclaredField("m_ClassIndex")
    field.setAccessible(True)
    field.setInt(model.header, 7)
    (tmp_path / "a.model").write_bytes(model.to_bytes())
    with pytest.raises(wekalr.FormatError, match="which attribute is the class"):
        wekalr.load_weka_model(tmp_path / "a.model")
