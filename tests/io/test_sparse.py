"""Sparse data stays sparse, from a file or a matrix to Weka and back."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
import scipy.sparse
from support import cli, predicted_indices, weka_load, weka_process

import wekalr
from wekalr.data import sparse
from wekalr.data.columns import Columns


def word_counts(n_rows, n_columns, per_row=8):
    """Return counts of words, and a class that has words of its own."""
    rng = np.random.default_rng(0)
    classes = rng.integers(3, size=n_rows)
    rows = np.repeat(np.arange(n_rows), per_row)
    columns = rng.integers(n_columns, size=len(rows))
    columns[::per_row] = classes + 3 * rng.integers(4, size=n_rows)
    counts = scipy.sparse.csr_array((np.ones(len(rows)), (rows, columns)), (n_rows, n_columns))
    return counts, pd.Categorical.from_codes(classes, ["p", "q", "r"])


@pytest.fixture
def words(tmp_path):
    X, y = word_counts(120, 60)
    wekalr.write(wekalr.Dataset(X, target=y), tmp_path / "words.arff")
    return X, y, tmp_path / "words.arff"


def is_sparse(frame):
    return all(isinstance(dtype, pd.SparseDtype) for dtype in frame.dtypes)


def test_a_sparse_file_converts_to_the_same_cells(words, tmp_path):
    X, y, path = words
    instances = weka_load(path)
    assert sum(row.numValues() for row in instances) == X.nnz + np.count_nonzero(y.codes)
    np.testing.assert_array_equal([row.toDoubleArray()[:-1] for row in instances], X.toarray())
    assert cli("convert", path, tmp_path / "again.arff").status == 0
    assert (tmp_path / "again.arff").read_bytes() == path.read_bytes()
    assert is_sparse(wekalr.read(path).X)


def test_a_wide_file_needs_room_only_for_its_stated_cells(tmp_path):
    X, y = word_counts(30_000, 10_000, per_row=3)  # dense, 2.4 GB
    wekalr.write(wekalr.Dataset(X, target=y), tmp_path / "wide.arff")
    wekalr.WekaClassifier("ZeroR").fit(X[:2], y[:2])
    tracemalloc.start()
    try:
        data = wekalr.read(tmp_path / "wide.arff")
        accuracy = wekalr.WekaClassifier("NaiveBayesMultinomial").fit(data).score(data)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert accuracy > 0.99 and peak < 80e6
    with pytest.raises(wekalr.DataError, match=f"limit of {sparse.MOST_DENSE_CELLS:,} cells"):
        wekalr.LRT().fit(data.X, np.tile([1, 2], (len(data), 1)))


def test_sparse_columns_reach_weka_without_a_frame(words, monkeypatch):
    X, y, path = words
    expected = wekalr.weka_evaluate(wekalr.WekaClassifier("NaiveBayesMultinomial"), X, y)
    monkeypatch.delattr(Columns, "as_frame")
    for data in (wekalr.read(path), wekalr.Dataset(X, target=y)):
        model = wekalr.WekaClassifier("NaiveBayesMultinomial").fit(data)
        assert model.score(data) == model.score(X, y)
        assert wekalr.weka_evaluate(model, data).summary["kappa"] == expected.summary["kappa"]
        assert "120 rows, 60 features" in repr(data)


def test_a_change_to_the_frame_of_a_sparse_file_counts(words):
    X, y, path = words
    data = wekalr.read(path)
    model = wekalr.WekaClassifier("NaiveBayesMultinomial")
    model.fit(data)
    del data.X["A1"]
    assert model.fit(data).n_features_in_ == 59
    expected = model.predict_proba(data)
    data.X = data.X.iloc[:, ::-1]
    np.testing.assert_array_equal(model.predict_proba(data), expected)
    np.testing.assert_array_equal(model.fit(X[:, 1:], y).predict_proba(X[:, 1:]), expected)


@pytest.mark.parametrize("scheme", ["NaiveBayesMultinomial", "RandomForest", "SMO"])
def test_a_matrix_and_a_file_give_wekas_predictions(words, scheme):
    X, y, path = words
    expected = predicted_indices(weka_process(scheme, "-t", path, "-T", path, "-p", 0))
    data = wekalr.read(path)
    for predicted in (
        wekalr.WekaClassifier(scheme).fit(X, y).predict(X),
        wekalr.WekaClassifier(scheme).fit(X.tocoo(), y).predict(X.toarray()),
        wekalr.WekaClassifier(scheme).fit(data).predict(data),
    ):
        assert list(predicted) == list(y.categories[expected])


@pytest.mark.parametrize("class_column", [1, 7, 61])
def test_the_class_may_stand_anywhere_in_a_sparse_row(words, class_column):
    X, y, _ = words
    model = wekalr.WekaClassifier("J48", class_column=class_column)
    assert model.fit(X, y).describe() == model.fit(X.toarray(), y).describe()


def test_filters_and_selectors_keep_it_sparse(words):
    X, y, path = words
    data = wekalr.read(path)
    remove = wekalr.WekaFilter("Remove", "-R 1-10")
    for kept in (remove.fit_transform(data).X, remove.fit_transform(data.X)):
        assert is_sparse(kept)
        np.testing.assert_array_equal(kept, X.toarray()[:, 10:])
    selector = wekalr.WekaSelector("InfoGainAttributeEval", "Ranker -N 5").fit(X, y)
    selected = selector.transform(X)
    np.testing.assert_array_equal(selected.toarray(), selector.transform(X.toarray()))
    assert is_sparse(wekalr.from_instances(wekalr.to_instances(X)))


def test_a_frame_whose_gaps_stand_for_missing_values_keeps_them_missing():
    column = pd.arrays.SparseArray([1.0, np.nan, 0.0, 2.0])
    instances = wekalr.to_instances(pd.DataFrame({"x": column})).jobject
    np.testing.assert_array_equal([row.value(0) for row in instances], [1, np.nan, 0, 2])


@pytest.mark.parametrize("ranker", [wekalr.RPC(), wekalr.LRT(), wekalr.LinearRanker()], ids=repr)
def test_a_ranker_makes_its_own_dense_rows(words, ranker):
    X, y, _ = words
    ranks = (np.arange(3) + y.codes[:, None]) % 3 + 1
    expected = ranker.fit(X.toarray(), ranks).predict(X.toarray())
    np.testing.assert_array_equal(ranker.fit(X, ranks).predict(X), expected)


@pytest.mark.parametrize("command", ["info", "evaluate", "select"])
def test_a_command_says_the_same_of_sparse_and_dense_rows(words, tmp_path, command):
    X, y, _ = words
    ranks = (np.arange(3) + y.codes[:, None]) % 3 + 1
    said = []
    for features in (X, X.toarray()):
        wekalr.write(wekalr.Dataset(features, ranks), tmp_path / "a.xarff", force=True)
        ran = cli(command, tmp_path / "a.xarff")
        assert ran.status == 0, ran.err
        said.append([line for line in ran.out.splitlines() if " s" not in line[-3:]])
    assert said[0] == said[1]


@pytest.mark.parametrize(
    ("row", "cause"),
    [("{1 x}", "'x'"), ("{2 1,1 1}", "out of order"), ("{61 1}", "0 to 60"), ("{1 1", "}")],
)
def test_a_faulty_sparse_row_is_named(words, row, cause):
    path = words[2]
    text = path.read_text()
    path.write_text(f"{text}{row}\n")
    with pytest.raises(wekalr.FormatError, match=cause) as caught:
        wekalr.read(path)
    assert caught.value.line == text.count("\n") + 1
