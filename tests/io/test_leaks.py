"""Features that would give the answer away on noise, and look-alikes that would not."""

import numpy as np
import pandas as pd
import pytest

import wekalr

ITEMS = ["air", "bus", "car", "sd", "van"]
LONG = {"long": "trip,mode,place", "columns": "ranks"}


def long_table(lengths):
    rng = np.random.default_rng(0)
    rows = [
        {"trip": trip, "mode": mode, "place": place, "price": rng.random(), "firm": mode[-1]}
        for trip in range(60)
        for place, mode in enumerate(rng.permutation(ITEMS)[: rng.choice(lengths)], 1)
    ]
    return pd.DataFrame(rows).assign(freq=lambda table: rng.integers(1, 9, len(table)))


@pytest.mark.parametrize("lengths", [[2], [2, 3, 4], [4, 5, 5]])
def test_a_price_that_is_blank_where_an_item_was_not_picked(lengths):
    table = long_table(lengths)
    with pytest.raises(wekalr.FormatError, match=r"'price\.air' repeats the answer"):
        wekalr.read(table, **LONG, unranked="last")
    assert (
        list(wekalr.read(table, **wekalr.suggest(table, **LONG, unranked="last")[0].options).X)
        == []
    )


def test_an_items_own_attributes_are_no_leak_and_no_count():
    data = wekalr.read(long_table([3, 4]), **LONG, unranked="unknown")
    assert {"firm.air", "freq.air", "price.air"} <= set(data.X) and data.counts is None


@pytest.mark.parametrize("suffix", ["csv", "xarff"])
@pytest.mark.parametrize("n_labels", [2, 5])
def test_ignoring_one_cost_makes_no_features_of_the_others(tmp_path, suffix, n_labels):
    rng = np.random.default_rng(0)
    labels = ITEMS[::-1][:n_labels]
    data = wekalr.Dataset(rng.random((30, 1)), labels=labels, costs=rng.random((30, n_labels)))
    wekalr.write(data, path := tmp_path / f"t.{suffix}")
    found = wekalr.read(path, ignore="cost:sd")
    assert (list(found.X), found.costs, found.y.tolist()) == (["A1"], None, data.y.tolist())
    if n_labels > 2:
        assert list(wekalr.read(wekalr.to_frame(data).drop(columns="cost:sd")).X) == ["A1"]


def test_ignoring_one_of_a_family_that_repeats_the_answer_is_not_enough():
    times = np.random.default_rng(0).random((30, 5))
    table = wekalr.to_frame(wekalr.Dataset(np.zeros((30, 0)), times, ITEMS))
    table[[f"time {item}" for item in ITEMS]] = times
    with pytest.raises(wekalr.FormatError, match="'time air' repeats the answer"):
        wekalr.read(table, ignore="time sd")
