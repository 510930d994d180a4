"""The tables and the public files in ../shared, which stand for the kinds in test_inference.py."""

import json
from collections import Counter

import numpy as np
import pytest
from preflibtools.instances import OrdinalInstance
from scipy.stats import rankdata
from support import SHARED, assert_same_data, nan, shared

import wekalr
from wekalr.errors import as_flags

FOLDERS = ("table-cases", "export-cases", "reading-cases")
CASES = {
    f"{folder}/{name}": case
    for folder in FOLDERS
    for index in [SHARED / folder / "cases.json"]
    for name, case in (json.loads(index.read_text()) if index.exists() else {"absent": {}}).items()
}


def assert_as_expected(data, case):
    if "labels" in case or "ranks" not in case:
        names = zip(case.get("labels", ()), data.labels, strict=True)
        assert all(part in label for part, label in names)
    if "ranks" in case:
        expected = rankdata(np.array(case["ranks"], float), "dense", axis=1, nan_policy="omit")
        np.testing.assert_array_equal(data.y, expected)
    for found, pairs in zip(
        data.preferences if "pairs" in case else (), case.get("pairs", ()), strict=True
    ):
        assert {data.labels[a] + data.labels[b] for a, b in np.argwhere(found)} == set(pairs)
    if "weights" in case:
        scale = np.mean(case["weights"]) if "weights" in case["options"] else 1
        np.testing.assert_allclose(data.weights * scale, case["weights"])
    facts = {
        "features": list(data.X),
        "target": getattr(data.target, "name", None),
        "ids": None if data.ids is None else list(data.ids),
        "rows": len(data),
        "missing_cells": data.X.isna().sum().sum(),
    }
    assert {name: facts[name] for name in facts if name in case} == {
        name: case[name] for name in facts if name in case
    }


@pytest.mark.parametrize("name", CASES)
def test_cases(name):
    path = shared(name)
    case = CASES[name]
    assert_as_expected(wekalr.read(path, **case["options"]), case)
    for careless in case.get("careless", ()):
        needed = [
            f"--{option.replace('_', '-')}"
            for option, value in case["options"].items()
            if careless.get(option) != value
        ]
        try:
            data = wekalr.read(path, **careless)
        except wekalr.FormatError as error:
            assert any(flag in as_flags(error.cause) for flag in needed), error.cause
            continue
        if "ranks" in case and not data.labels:
            commands = " ".join(each.command for each in wekalr.suggest(path, **careless))
            assert any(flag in commands for flag in needed), commands
        else:
            assert_as_expected(data, case)


def is_as_expected(path, options, case):
    try:
        assert_as_expected(wekalr.read(path, **options), case)
    except (AssertionError, ValueError):
        return False
    return True


@pytest.mark.parametrize("folder", ["reading-cases", ""])
def test_the_right_reading_is_mostly_among_the_first_four_suggestions(folder):
    shared(folder)
    missed = []
    n_cases = 0
    for name, case in CASES.items():
        if name.startswith(folder) and not is_as_expected(shared(name), {}, case):
            n_cases += 1
            first_four = wekalr.suggest(shared(name))[:4]
            if not any(is_as_expected(shared(name), each.options, case) for each in first_four):
                missed.append(name)
    assert n_cases > 5 and 5 * len(missed) <= n_cases, missed


def test_other_forms_in_use():
    german = wekalr.read(shared("wild/german2005-letters.txt"), notation="letters")
    assert german.y.shape == (412, 5) and (german.y.max(axis=1) == 5).sum() == 402
    with pytest.raises(wekalr.FormatError, match="--notation letters"):
        wekalr.read(shared("wild/german2005-letters.txt"))
    housing = wekalr.read(shared("wild/housing-kebi.txt"), columns="ranks")
    assert housing.X.shape == housing.y.shape == (9, 6) and list(housing.y[0]) == [
        3,
        6,
        5,
        4,
        2,
        1,
    ]
    words = wekalr.read(shared("wild/ranked-words.csv"), unranked="unknown")
    assert words.labels[:2] == ["Zebra", "Sloth"] and words.X.shape == (207, 0)
    np.testing.assert_array_equal(words.y[[0, 2]], [[5, 1, 3, 4, 2, 6], [nan] * 5 + [1]])
    cpu = wekalr.read(shared("wild/cpu.arff"))
    assert cpu.X.shape == (209, 6) and cpu.target[0] == 198


def assert_preflibtools_agrees(path, data):
    theirs = OrdinalInstance(str(path))
    assert list(theirs.alternatives_name.values()) == data.labels
    ours = Counter()
    for ranks, weight in zip(data.y, data.weights, strict=True):
        groups = (np.flatnonzero(ranks == rank) + 1 for rank in np.unique(ranks[~np.isnan(ranks)]))
        ours[tuple(map(frozenset, groups))] += weight
    assert ours == {tuple(map(frozenset, order)): n for order, n in theirs.multiplicity.items()}
    assert (theirs.num_voters, theirs.num_unique_orders) == (data.weights.sum(), len(ours))


@pytest.mark.parametrize("name", ["netflix.soc", "cities.soi", "education_qualities.toi"])
def test_preflibtools_agrees_on_public_files_and_on_our_copies(tmp_path, name):
    data = wekalr.read(shared(f"wild/{name}"))
    assert_preflibtools_agrees(shared(f"wild/{name}"), data)
    wekalr.write(data, tmp_path / name)
    assert_preflibtools_agrees(tmp_path / name, data)
    assert_same_data(wekalr.read(tmp_path / name), data)


@pytest.mark.parametrize(
    ("kind", "last"),
    [("soc", [1, 2, 3]), ("soi", [nan, 1, nan]), ("toc", [2, 1, 1]), ("toi", [1, nan, 1])],
)
def test_preflibtools_reads_each_kind_that_we_write(tmp_path, kind, last):
    data = wekalr.Dataset(
        np.zeros((3, 0)), [[2, 3, 1], [2, 3, 1], last], ["a: b", "c, d", "é"], weights=[1, 4, 2]
    )
    wekalr.write(data, tmp_path / f"out.{kind}")
    assert_preflibtools_agrees(tmp_path / f"out.{kind}", data)
    assert list(wekalr.read(tmp_path / f"out.{kind}").weights) == [5, 2]
    if kind != "soc":
        with pytest.raises(wekalr.DataError, match=f"need a .{kind} file"):
            wekalr.write(data, tmp_path / "out.soc")
