"""Weights, counts, groups and ids, from a table and back."""

import numpy as np
import pandas as pd
import pytest
from support import assert_same_data, weka_load

import wekalr

TABLE = "who,home,w,k,x,ranking\n1,p,2000,1,5,a>b\n1,p,6000,2,6,b>a\n2,q,1000,5,7,a>b\n"


@pytest.fixture
def path(tmp_path):
    (tmp_path / "in.csv").write_text(TABLE)
    return tmp_path / "in.csv"


def together(data):
    return None if data.groups is None else pd.factorize(data.groups)[0].tolist()


def test_sampling_weights_have_a_mean_of_one_over_the_people(path):
    data = wekalr.read(path, weights="w", id="who", group="home")
    assert list(data.X) == ["k", "x"] and data.weights == pytest.approx([2 / 3, 2, 1 / 3])
    assert list(data.groups) == ["p", "p", "q"] and data.counts is None
    both = wekalr.read(path, weights="w", counts="k")
    assert both.counts.tolist() == [1, 2, 5]
    assert both.weights == pytest.approx(np.array([2, 12, 5]) * 8 / 19)


def test_ids_that_repeat_are_groups_unless_told_otherwise(path):
    data = wekalr.read(path, id="who")
    assert together(data) == [0, 0, 1] and "`group=`" in " ".join(data.notes)
    assert together(wekalr.read(path, id="who", group="none")) is None
    assert together(wekalr.read(path, id="x")) is None
    blanks = wekalr.Dataset(np.zeros((4, 1)), [[1, 2]] * 4, groups=["p", None, None, "p"])
    assert pd.factorize(blanks.row_info.group_numbers)[0].tolist() == [0, 1, 2, 0]


@pytest.mark.parametrize(
    ("cell", "option", "cause"),
    [
        ("", "weights", "is blank"),
        ("-1", "weights", "holds '-1'"),
        ("many", "counts", "'many' in the column 'w' is not a count"),
        ("1.5", "counts", "whole number"),
    ],
)
def test_a_bad_weight_or_count_is_named(path, cell, option, cause):
    path.write_text(TABLE.replace("6000", cell))
    with pytest.raises(wekalr.FormatError, match=f"line 3: .*{cause}"):
        wekalr.read(path, **{option: "w"})


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "parquet", "arff", "xarff", None])
@pytest.mark.parametrize(
    "options",
    [
        {"weights": "w", "group": "home", "id": "who"},
        {"counts": "k", "id": "who"},
        {"weights": "w", "counts": "k", "id": "who", "group": "none"},
    ],
)
def test_they_survive_every_format(path, suffix, options):
    data = wekalr.read(path, **options)
    copy = wekalr.to_frame(data) if suffix is None else path.with_name(f"out.{suffix}")
    if suffix is not None:
        wekalr.write(data, copy)
    found = wekalr.read(copy)
    np.testing.assert_allclose(found.weights, data.weights, rtol=1e-15)
    found.weights = data.weights
    assert_same_data(found, data)
    assert together(found) == together(data) and list(found.ids) == list(data.ids)
    np.testing.assert_array_equal(found.counts, data.counts)


def test_wekas_weights_stay_as_written_and_weka_sees_counts_as_weights(path):
    data = wekalr.Dataset([[0], [1]], [[1, 2]] * 2, weights=[0.1, 7])
    copy = path.with_name("o.csv")
    wekalr.write(data, copy)
    found = wekalr.read(copy)
    assert found.weights.tolist() == [0.1, 7] and found.counts is None
    wekalr.write(wekalr.read(path, counts="k"), copy.with_suffix(".arff"))
    theirs = weka_load(copy.with_suffix(".arff"))
    assert [row.weight() for row in theirs] == [1, 2, 5] and theirs.attribute("count:n") is None


def test_a_feature_may_be_named_like_such_a_column(path):
    X = pd.DataFrame({"weight:kg": [70.0], "count:legs": [2.0], "group:blood": [0.0]})
    wekalr.write(data := wekalr.Dataset(X, [[1, 2]]), path)
    assert_same_data(wekalr.read(path), data)


@pytest.mark.parametrize("index", ["who", ["who", "home"]])
def test_an_index_is_the_id_in_a_frame_and_in_parquet(path, index):
    frame = pd.read_csv(path).set_index(index)
    copy = path.with_suffix(".parquet")
    frame.to_parquet(copy)
    wekalr.write(frame, path)
    for data in map(wekalr.read, (frame, copy, path)):
        assert (data.ids.name, list(map(int, data.ids)), together(data)) == (
            "who",
            [1, 1, 2],
            [0, 0, 1],
        )
        assert list(data.X) == list(frame)[:-1]
    assert wekalr.read(frame.reset_index()).ids is None
