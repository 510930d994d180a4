import numpy as np
import pandas as pd
import pytest
from support import nan

import wekalr

COSTS = np.array([[0.1, 5, 3], [7, 7, 7], [nan, 2, -8e-9], [4, 0, 1 / 3], [9, 8, 7], [1, 2, 3]])
TABLE = pd.DataFrame({"size": [1.5, 2, 3, 4, 5, 7], **dict(zip("abc", COSTS.T, strict=True))})
HOW = {"labels": "a,b,c", "unranked": "unknown"}


@pytest.mark.parametrize(("meaning", "sign"), [("costs", 1), ("scores", -1)])
def test_costs_and_scores_are_kept_unless_dropped(meaning, sign):
    data = wekalr.read(TABLE, columns=meaning, **HOW)
    np.testing.assert_array_equal(data.costs, sign * COSTS)
    dropped = wekalr.read(TABLE, columns=meaning, costs="drop", **HOW)
    np.testing.assert_array_equal(dropped.y, data.y)
    assert dropped.costs is None and "`costs='drop'`" in " ".join(data.notes)
    long = TABLE.reset_index().melt(["index", "size"])
    found = wekalr.read(long, long="index,variable,value", columns=meaning, unranked="unknown")
    np.testing.assert_array_equal(found.costs, sign * COSTS)


def test_a_failure_with_no_size_leaves_only_the_order():
    data = wekalr.read(TABLE, columns="costs", labels=3, unranked="last")
    assert data.costs is None and data.y[2, 0] == 3 and "write a penalty" in " ".join(data.notes)


@pytest.mark.parametrize(
    ("ending", "form"),
    [
        *((ending, "ranking") for ending in ("csv", "xarff", "arff", "xlsx", "parquet")),
        *(("csv", "ranks"), ("arff", "ranks"), ("arff", "fantail")),
    ],
)
def test_costs_and_folds_survive_conversion(tmp_path, ending, form):
    X = pd.DataFrame({"size": TABLE["size"], "cost:a": 2.5, "cost:b": 1.5})
    data = wekalr.Dataset(X, labels=["b", "a", "c>d"], costs=COSTS)
    data.folds = pd.Series([1, 2, 1, 2, 1, 2], name="part")
    wekalr.write(data, path := tmp_path / f"d.{ending}", write_as=form)
    found = wekalr.read(path)
    np.testing.assert_allclose(found.costs, COSTS, 1e-15)
    np.testing.assert_array_equal(found.y, data.y)
    assert (found.labels, list(found.X)) == (data.labels, list(X))
    assert found.folds.tolist() == data.folds.tolist()


def test_a_format_that_loses_the_costs_says_so(tmp_path):
    data = wekalr.Dataset(np.empty((6, 0)), costs=COSTS)
    for name, form in (("d.toi", "ranking"), ("d.csv", "orderings")):
        with pytest.raises(wekalr.DataError, match="the costs"):
            wekalr.write(data, tmp_path / name, write_as=form)


def test_cost_headers_are_enough_and_must_agree_with_a_ranking():
    table = TABLE.rename(columns=lambda name: name if name == "size" else f"cost:{name}")
    np.testing.assert_array_equal(wekalr.read(table).costs, COSTS)
    frame = wekalr.to_frame(wekalr.read(table))
    frame.loc[5, "cost:a"] = 99
    with pytest.raises(wekalr.FormatError, match="the ranking is not that of"):
        wekalr.read(frame)
    prices = frame.assign(**{f"cost:{name}": [2.5, 1.5] * 3 for name in "abc"})
    assert wekalr.read(prices).costs is None and "cost:a" in wekalr.read(prices).X
