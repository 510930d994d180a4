"""The frames of Polars and Arrow work wherever pandas' do."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from support import assert_same_data

import wekalr

pl = pytest.importorskip("polars")

KINDS = {
    "polars": pl.from_pandas,
    "lazy": lambda frame: pl.from_pandas(frame).lazy(),
    "table": pa.Table.from_pandas,
    "batch": pa.RecordBatch.from_pandas,
}


@pytest.fixture(params=KINDS)
def other(request):
    return KINDS[request.param]


@pytest.mark.parametrize("ranker", [wekalr.RPC(), wekalr.LinearRanker()], ids=repr)
def test_columns_are_matched_by_name(commute, other, ranker):
    expected = ranker.fit(commute.X, commute.y).predict(commute.X)
    ranker.fit(other(commute.X), other(pd.DataFrame(commute.y, columns=commute.labels)))
    assert list(ranker.feature_names_in_) == list(commute.X)
    assert list(ranker.labels_) == list(commute.labels)
    np.testing.assert_array_equal(ranker.predict(other(commute.X.iloc[:, ::-1])), expected)


def test_a_table_reads_as_pandas_does(other):
    table = pd.DataFrame({"x": [0.5, 1.5], "weight:w": [2.0, 3.0], "ranking": ["a>b", "b>a"]})
    data = wekalr.read(other(table))
    assert list(data.X) == ["x"] and data.weights.tolist() == [2, 3]
    assert_same_data(data, wekalr.read(table))


def test_wekas_estimators_take_them(favourite, other):
    X, y, _ = favourite
    X = X.select_dtypes("number")
    classes = pl.Series(y.name, y.astype(str).tolist())
    expected = wekalr.J48().fit(X, y.astype(str))
    model = wekalr.J48().fit(other(X), classes)
    assert model.describe() == expected.describe()
    np.testing.assert_array_equal(model.predict(other(X.iloc[:, ::-1])), expected.predict(X))


@pytest.mark.parametrize("as_frame", [lambda frame: frame, pl.from_pandas, pa.Table.from_pandas])
def test_strings_get_the_types_that_they_have_in_a_csv(tmp_path, as_frame):
    X = pd.DataFrame({"size": ["L10", "L2"] * 15, "remark": [f"remark {n}" for n in range(30)]})
    X.assign(ranking="a>b").to_csv(tmp_path / "a.csv", index=False)
    expected = wekalr.read(tmp_path / "a.csv").X["size"]
    assert list(expected.cat.categories) == ["L2", "L10"]
    ranks = np.tile([[1, 2], [2, 1]], (15, 1))
    for data in (
        wekalr.Dataset(as_frame(X), ranks),
        wekalr.read(as_frame(X.assign(ranking="a>b"))),
    ):
        pd.testing.assert_series_equal(data.X["size"], expected)
    sizes = as_frame(X[["size"]])
    np.testing.assert_array_equal(wekalr.LRT().fit(sizes, ranks).predict(sizes), ranks)
    with pytest.raises(wekalr.DataError, match="'remark' is free text"):
        wekalr.LRT().fit(as_frame(X), ranks)


def test_categories_from_arrow_can_be_changed_in_place():
    table = pa.table(pd.DataFrame({"region": pd.Categorical(["north", "south"])}))
    data = wekalr.Dataset(table, [[1, 2], [2, 1]])

    data.X.loc[0, "region"] = "south"

    assert data.X["region"].tolist() == ["south", "south"]
    assert table["region"].to_pylist() == ["north", "south"]
