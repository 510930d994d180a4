"""SPSS and Stata: codes are codes, and a variable's type follows from its declaration."""

import datetime

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from support import advice, cli, values_of

import wekalr

RANKS = np.random.default_rng(0).random((30, 5)).argsort(axis=1) + 1
ITEMS = ["price", "taste", "brand", "size", "origin"]


@pytest.fixture(params=["sav", "dta"])
def saved(tmp_path, request):
    def save(table, labels, name="t", **settings):
        path = tmp_path / f"{name}.{request.param}"
        write = getattr(pyreadstat, f"write_{request.param}")
        write(pd.DataFrame(table), str(path), variable_value_labels=labels, **settings)
        return path

    return save


@pytest.mark.parametrize(
    ("texts", "codes"),
    [
        (["Least important", "2", "3", "4", "Most important"], 6 - RANKS),
        (["Most important", "2", "3", "4", "Least important"], RANKS),
        (["1 - least liked", "2", "3", "4", "5 - most liked"], 6 - RANKS),
        (["First", "Second", "Third", "Fourth", "Fifth"], RANKS),
    ],
)
def test_a_ranking_is_read_by_its_numbers_and_the_labels_say_which_end_is_best(saved, texts, codes):
    labels = {item: dict(enumerate(texts, 1)) for item in ITEMS}
    path = saved(pd.DataFrame(codes, columns=ITEMS), labels)
    for options in ({}, {"labels": 5}, {"labels": ITEMS}, {"columns": "ranks"}):
        data = wekalr.read(path, **options)
        assert (data.labels, data.y.tolist()) == (ITEMS, RANKS.tolist())


def test_labels_that_are_not_understood_make_a_suggestion(saved):
    texts = ["unwichtig", "eher unwichtig", "mittel", "wichtig", "sehr wichtig"]
    labels = {item: dict(enumerate(texts, 1)) for item in ITEMS}
    path = saved(pd.DataFrame(6 - RANKS, columns=ITEMS), labels)
    assert "--columns scores" in advice(path) and "--columns scores" in advice(path, labels=ITEMS)
    for options in (wekalr.suggest(path)[1].options, {"places": texts[::-1]}):
        assert wekalr.read(path, **options).y.tolist() == RANKS.tolist()


@pytest.mark.parametrize(
    ("labels", "codes", "expected"),
    [
        ({999: "keine Angabe"}, [31, 45, 999], [31, 45, None]),
        ({999: "sans réponse"}, [999, 999], [None, None]),
        ({-9: "-9. rechazó", -8: "-8. no sabe"}, [31, -8, -9], [31, None, None]),
        ({500: "ei vastausta"}, [31, 45, 60, 500], [31, 45, 60, None]),
        ({99: "99 or older"}, [31, 45, 99], [31, 45, 99]),
        ({0: "none"}, [0, 0, 2], [0, 0, 2]),
        ({1: "low", 7: "high", 99: "weiß nicht"}, [1, 7, 99], [1, 7, None]),
        ({-3: "bad", 0: "neither", 3: "good"}, [-3, 0, 3], [-3, 0, 3]),
        ({1: "north", 2: "south", 3: "east"}, [1, 4, 5, 6], ["north", "4", "5", "6"]),
        ({10: "north", 20: "south"}, [10, 20], ["north", "south"]),
        ({1: "other", 2: "other"}, [1, 2], ["other (1)", "other (2)"]),
    ],
)
def test_the_declaration_gives_the_type(saved, labels, codes, expected):
    assert values_of(wekalr.read(saved({"x": codes}, {"x": labels})).X) == [expected]


def test_predict_takes_any_batch(saved, tmp_path):
    labels = {
        "age": {999: "k. A."},
        "mood": {1: "low", 5: "high"},
        "town": {1: "north", 2: "south"},
    }
    table = {"age": range(20, 50), "mood": RANKS[:, 0], "town": [1, 2] * 15}
    table["ranking"] = np.where(RANKS[:, 0] > 2, "a>b", "b>a")
    assert cli("train", saved(table, labels), "--method", "lrt", "-o", tmp_path / "m").status == 0
    batch = saved({"age": [999, 999], "mood": [1, 5], "town": [2, 2]}, labels, "batch")
    assert cli("predict", tmp_path / "m", batch).out == "ranking\nb>a\na>b\n"


@pytest.mark.parametrize("missing", ["9", "verweigert"])
def test_missing_names_a_code_or_its_label(saved, missing):
    path = saved({"x": [1, 2, 9]}, {"x": {1: "ja", 2: "nein", 9: "verweigert"}})
    x = wekalr.read(path, missing=missing).X["x"]
    assert (values_of(x.to_frame()), list(x.cat.categories)) == (
        [["ja", "nein", None]],
        ["ja", "nein"],
    )


def test_a_labelled_date(saved):
    days = [datetime.date(2024, 3, 1), datetime.date(1900, 1, 1), datetime.date(1960, 1, 1)]
    path = saved({"day": days, "x": [1, 2, 3]}, {"day": {days[1]: "never"}})
    data = wekalr.read(path)
    (found,) = values_of(data.X[["day"]])
    assert found[0] == days[0] and found[1] is None and "'never'" in data.notes[0]
    wekalr.write(data, path.with_suffix(".arff"))
