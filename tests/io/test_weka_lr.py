import re
from itertools import combinations

import numpy as np
import pytest
from support import cli, nan

import wekalr
from wekalr.io.formats.arff.tokens import split, unquote


def pairs_for_weka_lr(path):
    """Each row's pairs by the rules of its loader, which takes each chain by itself."""
    header, rows = path.read_text("utf-8").split("@data\n")
    labels = [unquote(token) for token in split(re.search(r"RANKING \{(.*)\}\s*$", header)[1])]
    found = []
    for row in rows.splitlines():
        ranking = unquote(split(re.sub(r",\{.*\}$", "", row))[-1]).replace(" ", "")
        chains = [[labels.index(name) for name in chain.split(">")] for chain in ranking.split("|")]
        assert min(map(len, chains)) > 1
        found.append({pair for chain in chains for pair in combinations(chain, 2)})
    return found


def pairs_of(data):
    return [set(map(tuple, np.argwhere(row).tolist())) for row in data.preferences if row.any()]


def test_every_pair_of_ties_and_partial_orders_is_stated(tmp_path):
    rng = np.random.default_rng(0)
    ties = wekalr.Dataset(
        np.zeros((50, 1)), rng.permuted(np.tile([1, 1, 2, 3, 3, 4], (50, 1)), axis=1)
    )
    branched = np.triu(rng.random((50, 6, 6)) < 0.4, 1)
    branched[:, 0, 1] = True
    for data in (ties, wekalr.Dataset(np.zeros((50, 1)), branched, weights=[2] * 50)):
        wekalr.write(data, tmp_path / "a.xarff", write_as="weka-lr")
        assert pairs_for_weka_lr(tmp_path / "a.xarff") == pairs_of(data)
        np.testing.assert_array_equal(wekalr.read(tmp_path / "a.xarff").weights, data.weights)
        wekalr.write(data, tmp_path / "plain.xarff")
        assert pairs_for_weka_lr(tmp_path / "plain.xarff") != pairs_of(data)
        assert "only from several chains" in (tmp_path / "plain.xarff").read_text()


def test_what_it_cannot_take_is_a_loss(tmp_path):
    ranks = [[1, 2, 3], [nan, nan, nan], [1, nan, nan], [1, 1, 1], [2, nan, 1]]
    labels = ["green tea", "a=b", "green_tea"]
    data = wekalr.Dataset(np.arange(5)[:, None], ranks, labels, ids=list("vwxyz"), counts=[2] * 5)
    lost = "3 rows with no preference and the spelling of 'green tea', 'a=b' and the ids"
    with pytest.raises(wekalr.DataError, match=lost):
        wekalr.write(data, tmp_path / "a.xarff", write_as="weka-lr")
    with pytest.warns(wekalr.WekaLRWarning, match=lost):
        wekalr.write(data, tmp_path / "a.xarff", write_as="weka-lr", allow_loss=True)
    assert pairs_for_weka_lr(tmp_path / "a.xarff") == pairs_of(data)
    back = wekalr.read(tmp_path / "a.xarff")
    assert back.labels == ["green_tea_", "a_b", "green_tea"] and back.ids is None
    assert back.X["A1"].tolist() == [0, 4] and back.counts.tolist() == [2, 2]


def test_convert_says_where_plain_xarff_would_not_load(tmp_path):
    assert "WEKA-LR" not in cli("convert", "demo-commute", tmp_path / "a.xarff").err
    assert "WEKA-LR" not in (tmp_path / "a.xarff").read_text()
    dropping = ["convert", "demo-commute", tmp_path / "b.xarff", "--drop-labels", "0.5"]
    assert "some rows state no preference. --write-as weka-lr" in cli(*dropping).err
    expected = pairs_of(wekalr.read(tmp_path / "b.xarff"))
    ran = cli(*dropping, "--write-as", "weka-lr", "--allow-loss")
    assert f"Wrote {len(expected)} rows" in ran.err
    assert pairs_for_weka_lr(tmp_path / "b.xarff") == expected
