"""No row or column shifts between a file and its predictions."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.pipeline import make_pipeline
from support import FIXTURES, cli, nan, values_of

import wekalr
from wekalr import LRT

SUFFIXES = ["xarff", "arff", "csv", "tsv", "xlsx", "parquet"]


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    """Trees on the first one, two and three of the features A1, A2 and A3."""
    folder = tmp_path_factory.mktemp("models")
    data = wekalr.make_expected_utility(80, 3, 3)
    for width in (1, 2, 3):
        wekalr.save_model(LRT().fit(data.X.iloc[:, :width], data.y), folder / f"{width}.wekalr")
    return folder


def predicted(model, path, *flags):
    out = path.with_name("predicted.xarff")
    ran = cli("predict", model, path, "-o", out, *flags)
    assert ran.status == 0, ran.err
    return wekalr.read(out).y


@pytest.mark.parametrize("suffix", SUFFIXES)
@given(
    width=st.integers(1, 3),
    cells=st.lists(
        st.lists(st.sampled_from([nan, nan, 0.1, 0.7]), min_size=3, max_size=3),
        min_size=1,
        max_size=6,
    ),
)
@pytest.mark.slow
def test_rows_in_equal_rows_out(models, tmp_path, suffix, width, cells):
    data = wekalr.Dataset(np.array(cells)[:, :width])
    path = tmp_path / f"rows.{suffix}"
    wekalr.write(data, path)
    found = wekalr.read(path, keep=list(data.X))  # so few values may look like rankings
    assert values_of(found.X) == values_of(data.X)
    model = models / f"{width}.wekalr"
    np.testing.assert_array_equal(predicted(model, path), wekalr.load_model(model).predict(data.X))


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
@pytest.mark.parametrize("width", [1, 3])
def test_an_empty_row_between_others_gets_its_ranking(models, tmp_path, suffix, width):
    X = pd.DataFrame(
        [[nan] * 3, [0.1, 0.7, 0.2], [nan] * 3, [0.8, 0.1, 0.1]], columns=["A1", "A2", "A3"]
    ).iloc[:, :width]
    path = tmp_path / f"rows.{suffix}"
    model = models / f"{width}.wekalr"
    (X.to_csv if suffix == "csv" else X.to_excel)(path, index=False)
    np.testing.assert_array_equal(predicted(model, path), wekalr.load_model(model).predict(X))
    assert len(wekalr.read(path)) == 2


@pytest.mark.parametrize(
    ("text", "row"),
    [
        ("0.1,,0.8", [0.1, nan, 0.8]),
        (",0.1,0.8", [nan, 0.1, 0.8]),
        ("0.1,0.8,", [0.1, 0.8, nan]),
        ("0.1,,0.8,2,1,3", [0.1, nan, 0.8]),
        ("0.1,0.1,0.8,L2>L1", [0.1, 0.1, 0.8]),
        ("7,0.1,0.1,0.8", None),
        ("0.1,0.8,2,1,3", None),
        ("0.1,0.8", None),
    ],
)
def test_with_no_header_columns_go_by_place(models, tmp_path, text, row):
    (tmp_path / "rows.csv").write_text(text + "\n")
    model = models / "3.wekalr"
    if row is None:
        assert (
            "the model takes 3"
            in cli("predict", model, tmp_path / "rows.csv", "-o", tmp_path / "out.csv").err
        )
    else:
        np.testing.assert_array_equal(
            predicted(model, tmp_path / "rows.csv"), wekalr.load_model(model).predict([row])
        )


def test_a_selectors_model_takes_the_width_that_it_was_trained_on(tmp_path):
    (tmp_path / "rows.csv").write_text("0.1,0.5,0.3,2,3,1\n0.9,0.5,0.3,1,2,3\n" * 9)
    cli(
        "train",
        tmp_path / "rows.csv",
        "--columns",
        "ranks",
        "--select",
        "cfs",
        "-o",
        tmp_path / "m",
    )
    assert wekalr.load_model(tmp_path / "m")[0].get_support().tolist() == [True, False, False]
    assert predicted(tmp_path / "m", tmp_path / "rows.csv")[:2].tolist() == [[2, 3, 1], [1, 2, 3]]


def test_a_released_model_keeps_its_numbering_of_a_file_with_an_empty_column(tmp_path):
    rows = Path(shutil.copy(FIXTURES / "v1-empty-column.csv", tmp_path))
    data = wekalr.read(rows, columns="ranks")
    assert list(data.X) == ["A1", "A2", "A3"] and data.X["A2"].isna().all()
    wekalr.save_model(
        wekalr.load_model(FIXTURES / "v1-empty-column.wekalr"), tmp_path / "again.wekalr"
    )
    cli("train", rows, "--columns", "ranks", "--method", "lrt", "-o", tmp_path / "new.wekalr")
    for model in (
        FIXTURES / "v1-empty-column.wekalr",
        tmp_path / "again.wekalr",
        tmp_path / "new.wekalr",
    ):
        np.testing.assert_array_equal(predicted(model, rows), data.y)


def test_pandas_true_is_an_arffs_true():
    X = pd.DataFrame({"windy": pd.Categorical(["TRUE", "FALSE"] * 2)})
    tree = LRT().fit(X, [[1, 2], [2, 1]] * 2)
    assert tree.predict(pd.DataFrame({"windy": [False, True]})).tolist() == [[2, 1], [1, 2]]


@pytest.mark.parametrize("names", [list("abc"), [0, 1, 2], [30, 10, 20]])
def test_names_beat_positions(names):
    data = wekalr.make_expected_utility(60, 3, 3, seed=2)
    X = data.X.set_axis(names, axis=1)
    y = pd.DataFrame(data.y, columns=names)
    for model in (
        LRT().fit(X, y),
        make_pipeline(wekalr.RankingSelector(share=0.6), LRT()).fit(X, y),
    ):
        assert model.score(X.iloc[:, ::-1], y.iloc[:, ::-1]) == model.score(X, y) > 0.8
    assert (
        wekalr.metrics.kendall(y, y.iloc[:, ::-1]) == 1 > wekalr.metrics.kendall(y, data.y[:, ::-1])
    )


def test_ranks_orderings_and_probabilities(tmp_path, monkeypatch, commute):
    monkeypatch.chdir(tmp_path)
    commute.X.assign(who=range(7, 247)).to_csv("rows.csv", index=False)
    cli("train", "demo-commute", "-o", "m.wekalr", "--method", "rpc", "--select", "cfs")
    model = wekalr.load_model("m.wekalr")
    predict = ["predict", "m.wekalr", "rows.csv", "--id", "who", "--probabilities", "p.csv"]
    for form in ("ranks", "orderings"):
        assert cli(*predict, "-o", "o.csv", "--write-as", form).status == 0
        assert (wekalr.read("o.csv").y == model.predict(commute.X)).all()
        assert pd.read_csv("o.csv").shape == (240, 5)
    found = pd.read_csv("p.csv", index_col="who")
    expected = model.predict_pairwise(commute.X)
    assert found.shape == (240, 12) and found.index[0] == 7
    assert found["P(car>bike)"].tolist() == pytest.approx(expected[:, 3, 1].tolist())
    assert "different files" in cli(*predict, "-o", "./p.csv").err


@pytest.mark.parametrize(
    ("method", "flags", "cause"),
    [
        (["lrt", "--no-calibrate"], ["--probabilities", "p.csv"], "gives no probabilities"),
        (["consensus", "--set", "ties=best"], ["--write-as", "orderings"], "cannot hold the ties"),
        (["lrt"], ["--write-as", "fantail"], "write_as must be one of"),
    ],
)
def test_what_a_model_cannot_give_is_refused_first(tmp_path, monkeypatch, method, flags, cause):
    monkeypatch.chdir(tmp_path)
    cli("train", "demo-commute", "-o", "m.wekalr", "--method", *method)
    ran = cli("predict", "m.wekalr", "demo-commute", "-o", "o.csv", *flags)
    assert ran.status == 2 and cause in ran.err and len(list(tmp_path.iterdir())) == 1


def test_a_model_reads_new_rows_as_it_read_its_own(tmp_path):
    rows = [f"{x},0{1 + x % 9}/02/2024,{'a>b' if x > 0 else 'b>a'}\n" for x in range(-5, 9)]
    (tmp_path / "in.csv").write_text("x,day,ranking\n-99,refused,a>b\n" + "".join(rows))
    (tmp_path / "new.csv").write_text("x,day\n-99,refused\n,13/02/2024\n-3,13/02/2024\n")
    flags = ["--missing", "-99,refused", "--date-format", "dd/MM/yyyy", "--method", "lrt"]
    for more in ([], ["--select", "infogain"], ["--tune", "max_depth=1,2"]):
        assert cli("train", tmp_path / "in.csv", *flags, *more, "-o", tmp_path / "m").status == 0
        ran = cli("predict", tmp_path / "m", tmp_path / "new.csv", "-o", tmp_path / "out.csv")
        assert ran.status == 0, ran.err
        assert (tmp_path / "out.csv").read_text().split()[1:] == ["a>b", "a>b", "b>a"]
        frame = pd.DataFrame({"x": [-99, -3], "day": pd.NaT})
        assert wekalr.load_model(tmp_path / "m").predict(frame).tolist() == [[1, 2], [2, 1]]


def test_predictions_read_back_with_the_models_labels(tmp_path, commute):
    cli("train", "demo-commute", "--method", "lrt", "-o", tmp_path / "m")
    cli("predict", tmp_path / "m", "demo-commute", "-o", tmp_path / "out.csv")
    found = wekalr.read(tmp_path / "out.csv")
    expected = wekalr.LRT().fit(commute).score(commute)
    assert found.labels == commute.labels
    assert wekalr.metrics.kendall(commute.y, found.y) == expected > 0.8
