import html
import re

import numpy as np
import pandas as pd
import pytest
from support import cli

import wekalr


def report(tmp_path, source, *flags):
    if isinstance(source, wekalr.Dataset):
        wekalr.write(source, tmp_path / "data.xarff")
        source = tmp_path / "data.xarff"
    done = cli("report", source, "-o", tmp_path / "page.html", "--method", "linear", *flags)
    assert done.status == 0, done.err
    page = (tmp_path / "page.html").read_text("utf-8")
    parts = re.findall(r"<summary>(.*?)</summary>\s*<p>(.*?)</p>", page)
    return page, {title: html.unescape(opening) for title, opening in parts}


def test_each_part_opens_with_what_it_found(tmp_path):
    page, said = report(tmp_path, "demo-commute", "--by", "owns car")
    assert list(said) == [
        *("What was read", "The overall order", "First choices", "Who beats whom"),
        *("Who differs", "What matters", "Predicting new people"),
    ]
    assert (
        "“bus” is preferred" in said["The overall order"]
        and "differ by “owns car”" in said["Who differs"]
    )
    assert "most on “distance”" in said["What matters"] and "shoe" not in said["What matters"]
    assert said["Predicting new people"].startswith("People's other answers help")
    assert "Kendall" not in page and not re.search(r'(src|href)="(?!data:)', page)


def test_noise_shows_nothing_and_neither_ids_nor_markup_get_in(tmp_path):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(
        {"<b>x": rng.normal(size=200), "<i>kind": pd.Categorical(rng.choice(["<u>", "v"], 200))}
    )
    X["said"] = pd.array([f"secret {n}" for n in range(200)], "string")
    ids = [f"secret{n}" for n in range(200)]
    data = wekalr.Dataset(X, rng.random((200, 3)), ["<script>", "a&b", "$x$"], ids=ids)
    page, said = report(tmp_path, data)
    openings = [
        "The data shows no",
        "No item is",
        "No item clearly",
        "The data shows no",
        "No other",
        "The data does not",
    ]
    assert all(map(str.startswith, list(said.values())[1:], openings)) and len(said) == 7
    assert not re.search("<script|<b>|<i>|<u>|secret", page) and "&lt;script&gt;" in page


@pytest.mark.parametrize("y", [[[1, 2, 3], [2, 1, 3], [3, 2, 1]], [[1, 2, 3]] * 3])
def test_with_no_features_their_parts_are_left_out(tmp_path, y):
    _, said = report(tmp_path, wekalr.Dataset(np.zeros((3, 0)), y, counts=[50, 30, 9]))
    assert len(said) == 4 and "89 rankings" in said["What was read"]


def test_a_group_in_which_few_people_answered_is_left_out(tmp_path):
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"team": pd.Categorical(["north"] * 40 + ["south"] * 40 + ["board"] * 8)})
    y = rng.random((88, 3))
    y[80:] = [[1, 2, 3], [3, 2, 1], *[[np.nan] * 3] * 6]
    page, _ = report(tmp_path, wekalr.Dataset(X, y), "--by", "team")
    text = re.sub(r'"data:[^"]*"', "", page.partition("Who differs")[2].partition("</details>")[0])
    assert "north" in text and "board" not in text
