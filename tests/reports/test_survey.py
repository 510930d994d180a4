import html
import itertools
import re

import numpy as np
import pandas as pd
import pytest
from support import ROOT, cli

import wekalr
from wekalr.reports.survey.findings.grouping import grouping_by
from wekalr.reports.survey.findings.survey import find
from wekalr.reports.survey.page import sections_of


def report(tmp_path, source, *flags):
    """Return the page, and the opening of each part by its title."""
    if isinstance(source, wekalr.Dataset):
        wekalr.write(source, tmp_path / "data.xarff")
        source = tmp_path / "data.xarff"
    done = cli("report", source, "-o", tmp_path / "page.html", *flags)
    assert done.status == 0, done.err
    page = (tmp_path / "page.html").read_text("utf-8")
    parts = re.findall(r"<summary>(.*?)</summary>\s*<p>(.*?)</p>", page)
    return page, {title: html.unescape(opening) for title, opening in parts}


def counted(rankings, counts, labels="ABCD"):
    labels = list(labels)[: len(rankings[0])]
    return wekalr.Dataset(np.zeros((len(counts), 0)), rankings, labels, counts=counts)


def test_each_part_opens_with_what_it_found(tmp_path):
    page, said = report(tmp_path, "demo-commute", "--by", "owns car", "--method", "linear")
    assert list(said) == [
        *("What was read", "The overall order", "First choices", "Who beats whom"),
        *("Worths", "Who differs", "Kinds of people", "Predicting new people"),
        "What the predictions rest on",
    ]
    assert said["The overall order"].startswith("“bus” has the best mean place")
    assert "differ by “owns car”" in said["Who differs"] and "that of “car”" in said["Who differs"]
    rests_on = said["What the predictions rest on"]
    assert "rest on “distance”" in rests_on and "shoe" not in rests_on
    assert said["Predicting new people"].endswith("The gain is clear.")
    assert "Kendall" not in page and not re.search(r'(src|href)="(?!data:)', page)
    again = report(tmp_path, "demo-commute", "--by", "owns car", "--method", "linear")[0]
    assert again == page


def test_noise_shows_nothing_and_neither_ids_nor_markup_get_in(tmp_path):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(
        {"<b>x": rng.normal(size=200), "<i>kind": pd.Categorical(rng.choice(["<u>", "v"], 200))}
    )
    X["said"] = pd.array([f"secret {n}" for n in range(200)], "string")
    ids = [f"secret{n}" for n in range(200)]
    data = wekalr.Dataset(X, rng.random((200, 3)), ["<script>", "a&b", "$x$"], ids=ids)
    page, said = report(tmp_path, data)
    del said["What was read"]
    assert len(said) == 6
    assert all(re.search("No item|no worth|no clear", opening) for opening in said.values())
    assert not re.search("<script|<b>|<i>|<u>|secret", page) and "&lt;script&gt;" in page


@pytest.mark.parametrize(
    "y, n_parts", [([[1, 2, 3], [2, 1, 3], [3, 2, 1]], 5), ([[1, 2, 3]] * 3, 4), ([[1, 2]] * 3, 3)]
)
def test_parts_that_do_not_apply_are_left_out(tmp_path, y, n_parts):
    _, said = report(tmp_path, counted(y, [50, 30, 9]))
    assert len(said) == n_parts and "89 answers" in said["What was read"]


def test_an_item_that_never_loses_leads(tmp_path):
    data = counted([[1, 2, 3], [1, 3, 2]], [80, 20], ["Wren", "Kite", "Owl"])
    _, said = report(tmp_path, data)
    assert said["The overall order"].startswith("“Wren” has the best mean place: 1.0")
    assert re.match("No worth is high enough for “Wren”.* other items, “Kite”", said["Worths"])


def test_a_share_counts_those_who_ranked_neither(tmp_path):
    _, said = report(tmp_path, counted([[1, 2, 2], [2, 1, 2], [2, 2, 1]], [580, 50, 370]))
    assert said["Who beats whom"].endswith(
        "of the 1,000 answers, 58% put “A” ahead of “B”, 5% put it behind and 37% put neither "
        "ahead."
    )


def test_an_item_that_divides_people_is_shown_as_such(tmp_path):
    others = np.array(list(itertools.permutations([2, 3, 4])))
    y = np.vstack([np.column_stack([np.full(6, place), others]) for place in (1, 5)])
    _, said = report(tmp_path, counted(y, [106] * 6 + [94] * 6))
    assert said["What divides people"] == (
        "“A” divides people: it is first in 53% of the 1,200 answers, and last in 47%."
    )
    assert re.search("By worth, “A” is below .* 53% put “A” ahead", said["Worths"])


def by_age(n_items=4, n=600, strength=1.0):
    rng = np.random.default_rng(0)
    age = np.round(rng.uniform(18, 80, n), 1) * 1.1
    utilities = np.linspace(3, -3, n_items) + rng.gumbel(size=(n, n_items))
    utilities[:, 1] += strength * (age - age.mean()) / age.std()
    return wekalr.Dataset(pd.DataFrame({"age": age}), -utilities)


def test_a_number_is_tested_in_a_few_round_ranges(tmp_path):
    for flags in ([], ["--by", "age"]):
        page, said = report(tmp_path, by_age(), *flags)
        assert re.match(
            r"The rankings differ by “age” .* “L2”: .* for “\d\d or more” .* for “under \d\d” ",
            said["Who differs"],
        )
        assert "Left out" not in page


def test_failing_to_predict_is_not_taken_to_show_that_nothing_matters(tmp_path):
    page, said = report(tmp_path, by_age(n=1000, strength=0.5), "--method", "consensus")
    assert "differ by “age”" in said["Who differs"]
    assert "no clear gain. Groups can differ" in said["Predicting new people"]
    assert "matter" not in re.sub('"data:[^"]*"', "", page)


def test_with_scores_the_overall_order_is_that_of_the_rankings(tmp_path):
    rng = np.random.default_rng(0)
    costs = np.array([1, 2, 3]) + rng.normal(0, 0.5, (300, 3))
    costs[:6, 0] = 1000  # so the usual winner has the highest mean cost
    data = wekalr.Dataset(rng.normal(size=(300, 2)), costs=costs)
    opening = report(tmp_path, data, "--method", "linear")[1]["Predicting new people"]
    by_model, by_order = re.findall(r"([\d.]+)%", opening)
    assert by_model == by_order and "no clear gain" in opening


def test_it_chooses_a_ranker_that_suits_the_data(tmp_path):
    page, said = report(tmp_path, by_age(n_items=100, n=60))
    assert "Predicting new people" in said and "method linear" in page
    x = np.random.default_rng(0).uniform(-1, 1, (200, 1))
    page, _ = report(tmp_path, wekalr.Dataset(x, np.where(abs(x) > 0.5, [1, 2, 3], [3, 2, 1])))
    assert "method forest" in page


def test_no_flag_or_parameter_is_on_the_page(tmp_path):
    page, _ = report(tmp_path, ROOT / "arff_datasets/commute-survey.csv")
    text = re.sub('"data:[^"]*"|<style>.*</style>', "", page, flags=re.DOTALL)
    assert not re.search("--[a-z]|`", text)


def test_a_group_in_which_few_people_answered_is_left_out(tmp_path):
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"team": pd.Categorical(["north"] * 40 + ["south"] * 40 + ["board"] * 8)})
    y = rng.random((88, 3))
    y[80:] = [[1, 2, 3], [3, 2, 1], *[[np.nan] * 3] * 6]
    page, _ = report(tmp_path, wekalr.Dataset(X, y), "--by", "team")
    text = re.sub(r'"data:[^"]*"', "", page.partition("Who differs")[2].partition("</details>")[0])
    assert "north" in text and "board" not in text


def test_a_group_has_no_figure_for_an_item_that_few_of_it_saw():
    y = np.random.default_rng(0).random((80, 3))
    y[42:, 2] = np.nan
    data = wekalr.Dataset(pd.DataFrame({"team": ["north"] * 40 + ["south"] * 40}), y)
    parts = {part.title: part for part in sections_of(find(data, wekalr.Consensus(), "team", 1, 1))}
    table = parts["Who differs"].items[-1].frame
    assert table.loc[table["item"] == "L3", "group"].tolist() == ["north"]


def test_dates_are_cut_into_ranges_of_days():
    days = pd.Series(pd.date_range("2024-01-01", periods=90), name="day")
    grouping = grouping_by(days, wekalr.Dataset(days.to_frame()).row_info, 50)
    assert grouping.names == [
        "before 2024-01-31",
        "2024-01-31 to before 2024-03-01",
        "2024-03-01 or later",
    ]
    assert np.bincount(grouping.codes).tolist() == [30, 30, 30]
