"""What is read unasked, what is only suggested, and that each suggestion can be pasted."""

import json
import re
import shlex

import numpy as np
import pandas as pd
import pytest
from support import advice, cli, nan

import wekalr
from wekalr.errors import as_flags, command_text

TREES = ["Ash", "Elm", "Fir", "Oak"]
RANKS = np.random.default_rng(0).random((24, 4)).argsort(axis=1) + 1
ORDERS = np.array(TREES)[RANKS.argsort(axis=1)]


@pytest.fixture
def saved(tmp_path):
    def save(table, **more):
        frame = pd.DataFrame(table).assign(**more)
        frame.to_csv(tmp_path / "my table.csv", index=False)
        return tmp_path / "my table.csv"

    return save


def grid(question, cells):
    return pd.DataFrame(cells, columns=[f"{question} [{tree}]" for tree in TREES])


def suggested(path, **options):
    return [wekalr.read(path, **each.options) for each in wekalr.suggest(path, **options)]


def place_of(expected, path, **options):
    """The first suggestion that gives these ranks, from 0."""
    readings = suggested(path, **options)
    fits = [bool(d.labels) and np.array_equal(d.y, expected, equal_nan=True) for d in readings]
    return fits.index(True)


@pytest.mark.parametrize(
    "question",
    [
        "Rank these trees: 1 - poor, 4 - excellent",
        "Rank these trees (1: meh; 4: love it)",
        "Rank these trees, giving four to the one you would plant",
        "Rank these trees from ugly to beautiful",
        "Ordena estos árboles, siendo 4 el que más te gusta",
        "Ordnen Sie die Bäume (1 - schlecht, 4 - sehr gut)",
        "Classez ces arbres du moins beau au plus beau",
        "Ordina gli alberi dal peggiore al migliore",
        "Расположите деревья по порядку",
        "请给这些树排序",
    ],
)
def test_words_that_are_not_understood_make_a_suggestion(saved, question):
    path = saved(grid(question, 5 - RANKS), age=range(30, 54))
    assert "--columns scores" in advice(path)
    assert "--columns scores" in advice(path, labels=question)
    assert (place_of(5 - RANKS, path), place_of(RANKS, path)) == (0, 1)
    assert wekalr.read(path, **wekalr.suggest(path)[1].options).costs is None


@pytest.mark.parametrize(
    "question", ["Rank these trees", "Q7. Rank these 4 trees", "Rank the trees (1 = best)"]
)
def test_a_plain_question_is_read_unasked_and_can_be_turned_round(saved, question):
    path = saved(grid(question, RANKS))
    first, second, *_, last = wekalr.suggest(path)
    assert (first.options, last.options) == ({}, {"labels": "none"})
    np.testing.assert_array_equal(wekalr.read(path).y, RANKS)
    np.testing.assert_array_equal(wekalr.read(path, **second.options).y, 5 - RANKS)
    assert wekalr.read(path, labels="none").X.shape == (24, 4)


def test_the_position_of_a_column_gives_no_order(saved):
    path = saved(pd.DataFrame(ORDERS[:, [2, 0, 1]], columns=["Bronze", "Gold", "Silver"]))
    assert "--places" in advice(path, labels=3, unranked="last")
    for options in ({"places": "Gold,Silver,Bronze"}, {"labels": ["Gold", "Silver", "Bronze"]}):
        np.testing.assert_array_equal(wekalr.read(path, unranked="last", **options).y, RANKS)


def test_places_may_be_the_users_words_in_the_cells_or_in_the_headers(saved):
    words = np.array(["am liebsten", "gern", "na ja, geht so", "nie"])
    path = saved(pd.DataFrame(words[RANKS - 1], columns=TREES), age=range(24))
    data = wekalr.read(path, places=list(words))
    assert (data.labels, data.y.tolist(), list(data.X)) == (TREES, RANKS.tolist(), ["age"])
    flags = [word for text in words for word in ("--places", text)]
    assert json.loads(cli("info", path, "--json", *flags).out)["labels"] == TREES
    with pytest.raises(wekalr.FormatError, match=r"'nie' .* one of `places=`"):
        wekalr.read(path, places=list(words[:3]))
    path = saved(pd.DataFrame(ORDERS[:, ::-1], columns=[f"Baum ({word})" for word in words[::-1]]))
    np.testing.assert_array_equal(wekalr.read(path, places=list(words)).y, RANKS)


@pytest.mark.parametrize("separator", [" / ", " then ", " - ", "+", " "])
def test_any_separator_can_be_named_and_is_suggested(saved, separator):
    path = saved({"age": range(24), "wish": [separator.join(order) for order in ORDERS]})
    assert "--separator" in advice(path)
    assert place_of(RANKS, path) == 0
    np.testing.assert_array_equal(wekalr.read(path, labels="wish", separator=separator).y, RANKS)


def test_a_place_that_nobody_filled_belongs_to_its_question(saved):
    table = pd.DataFrame(ORDERS[:, :2], columns=["choice 1", "choice 2"]).assign(**{"choice 3": ""})
    data = wekalr.read(saved(table), unranked="last")
    assert (data.y.tolist(), list(data.X)) == (np.minimum(RANKS, 3).tolist(), [])


def test_rows_of_places_may_be_of_unequal_length(tmp_path):
    path = tmp_path / "ballots.csv"
    ballots = "Oak\nElm,Oak\nAsh,Oak,Elm\nOak,Ash\nElm\nAsh,Elm\n"
    expected = [[2, 2, 1], [3, 1, 2], [1, 3, 2], [2, 3, 1], [2, 1, 2], [1, 2, 3]]
    for header in ("", "Choice 1,Choice 2,Choice 3\n"):
        path.write_text(header + ballots)
        data = wekalr.read(path, labels=3, columns="orderings", unranked="last")
        assert data.y.tolist() == expected
        assert place_of(expected, path) == 0
    path.write_text(ballots + "Counted on Monday\n")
    assert "may be a footer" in advice(path, labels=3, columns="orderings", unranked="last")
    path.write_text("a,b,c\n1,2,3\n4,5\n")
    with pytest.raises(wekalr.FormatError, match="line 3: the row has 2 values, but line 1 has 3"):
        wekalr.read(path)


def matches():
    """Two sides, and their goals."""
    goals = np.random.default_rng(1).integers(0, 3, (24, 2))
    expected = np.full((24, 4), nan)
    for row, (sides, (home, away)) in enumerate(zip(RANKS.argsort(axis=1), goals, strict=True)):
        expected[row, sides[:2]] = 1 + (home < away), 1 + (away < home)
    outcome = np.sign(goals[:, 0] - goals[:, 1])
    return {"home team": ORDERS[:, 0], "away team": ORDERS[:, 1]}, goals, outcome, expected


@pytest.mark.parametrize(
    "words",
    [("draw", "home", "away"), ("D", "H", "A"), ("X", "1", "2"), ("tie (both bad)", "a", "b")],
)
def test_two_sides_and_a_winner(saved, words):
    sides, _, outcome, expected = matches()
    path = saved(sides, result=np.array(words)[outcome])
    options = {"shown": list(sides), "best": "result"}
    np.testing.assert_array_equal(wekalr.read(path, **options, draw=words[0]).y, expected)
    assert place_of(expected, path) == 0
    assert "--draw" in advice(path, **options)
    for careless in ({"labels": list(sides)}, {"labels": list(sides), "columns": "orderings"}):
        assert "--shown" in advice(path, **careless, unranked="unknown")


def test_a_winner_by_name_beside_sides_that_are_called_like_places(saved):
    sides, _, outcome, expected = matches()
    winners = np.choose(outcome % 3, ["nobody", *sides.values()])
    path = saved(dict(zip(["choice 1", "choice 2"], sides.values(), strict=True)), picked=winners)
    assert wekalr.read(path).labels == [] and place_of(expected, path) == 0


def test_two_sides_and_their_points(saved):
    sides, goals, _, expected = matches()
    path = saved(sides | {"away goals": goals[:, 1], "home goals": goals[:, 0]})
    data = wekalr.read(path, shown=list(sides), points="home goals,away goals")
    np.testing.assert_array_equal(data.y, expected)
    assert list(data.X) == [] and place_of(expected, path) == 0
    assert "--points" in advice(path, labels=list(sides), unranked="unknown")


def test_a_long_table_whose_id_takes_two_columns(saved):
    rows = [
        {"person": f"p{row // 3}", "task": row % 3, "tree": tree, "Platz": RANKS[row, at]}
        for row in range(24)
        for at, tree in enumerate(TREES)
    ]
    path = saved(rows)
    data = wekalr.read(path, long="person,task,tree,Platz", columns="ranks")
    assert (data.y.tolist(), list(data.X), data.ids[4]) == (RANKS.tolist(), [], "p1 / 1")
    assert list(data.groups) == [f"p{row // 3}" for row in range(24)]
    assert wekalr.suggest(path)[0].options["long"] == ["person", "task", "tree", "Platz"]
    assert place_of(5 - RANKS, path) == 1


def test_one_run_names_every_problem_and_one_suggestion_mends_them(saved):
    table = grid("Rank these trees", RANKS).assign(
        age=["refused", *range(30, 53)],
        income=[*range(23), "k.A."],
        visited=["01/02/2024"] * 24,
        wgt=[0.5, 1.5] * 12,
        favourite=ORDERS[:, 0],
        comment=[f"my own words {row}" for row in range(24)],
    )
    with pytest.raises(wekalr.FormatError) as caught:
        wekalr.read(path := saved(table))
    problems = caught.value.cause.split("These readings fit")[0]
    assert all(f"'{name}'" in problems for name in table.columns[4:])
    data = suggested(path)[0]
    assert (data.y.tolist(), list(data.X)) == (RANKS.tolist(), ["age", "income", "comment"])
    assert data.weights[0] == 0.5 and data.X["age"].isna().sum() == 1


def test_two_columns_with_one_header_do_not_stop_a_survey(tmp_path):
    (path := tmp_path / "t.csv").write_text("Other,x,Other,ranking\np,1,q,a>b\nr,2,s,b>a\n")
    assert wekalr.read(path).X.to_dict("list") == {
        "Other": ["p", "r"],
        "x": [1, 2],
        "Other_2": ["q", "s"],
    }
    assert list(wekalr.read(path, ignore="Other").X) == ["x"]
    assert list(wekalr.read(path, ignore="Other_2").X) == ["Other", "x"]


AWKWARD = (
    "Which of these trees, if any, would you like to see in the park?\nIt's 'up' to $you: 4 = gut"
)


@pytest.mark.parametrize(
    "table",
    [
        grid(AWKWARD, RANKS),
        pd.DataFrame(RANKS, columns=[f"{AWKWARD} {tree}" for tree in TREES]).assign(x=9),
        pd.DataFrame({"-": ["\n".join(order) for order in ORDERS], "n": range(24)}),
    ],
)
def test_each_command_is_shown_and_can_be_pasted(saved, table):
    suggestions = wekalr.suggest(path := saved(table))
    printed = cli("info", path).out
    assert len(suggestions) > 2
    for each in suggestions:
        assert f"  {each.command}\n      {each.example}\n" in printed
        facts = json.loads(cli(*shlex.split(each.command)[1:], "--json").out)
        data = wekalr.read(path, **each.options)
        assert (facts["labels"], facts["notes"]) == (data.labels, list(map(as_flags, data.notes)))
    first = wekalr.read(path, **suggestions[0].options)
    np.testing.assert_array_equal(first.y, RANKS)


def test_a_command_that_needs_rankings_stops_and_lists_the_readings(saved):
    path = saved(pd.DataFrame(RANKS, columns=TREES), x=range(24))
    assert cli("convert", path, path.with_suffix(".arff")).status == 0
    ran = cli("evaluate", path)
    assert ran.status == 1 and "no ranking;" not in ran.err
    assert command_text(["--labels", "Ash,Elm,Fir,Oak", "--columns", "ranks"]) + "\n" in ran.err
    line, order = re.search(r"ranks\n +line (\d+): (.*)", ran.err).groups()
    assert order == " > ".join(ORDERS[int(line) - 2])


def test_a_table_in_memory_gets_a_call():
    first = wekalr.suggest(pd.DataFrame(RANKS, columns=TREES))[0]
    table = pd.DataFrame(RANKS, columns=TREES)
    assert eval(first.command, {"wekalr": wekalr, "table": table}).y.tolist() == RANKS.tolist()


def test_noise_has_no_suggestion_but_itself(saved):
    rng = np.random.default_rng(2)
    for _ in range(20):
        table = {f"x{at}": rng.integers(1, 6, 40) for at in range(1, 6)}
        table |= {name: rng.choice(["yes", "no", "maybe"], 40) for name in ("p", "q", "r")}
        assert [each.options for each in wekalr.suggest(saved(table))] == [{}]


@pytest.mark.parametrize("code", ["(none)", "[leer]", "<blank>"])
def test_a_text_in_brackets_is_no_label(saved, code):
    table = pd.DataFrame(ORDERS[:, :3], columns=["choice 1", "choice 2", "choice 3"])
    table.iloc[::3, 2] = code
    assert command_text(["--unranked-code", code]) in advice(saved(table), unranked="last")


def test_labels_that_differ_in_case_are_one_only_if_one_is_a_slip(saved):
    table = pd.DataFrame(ORDERS[:, :2], columns=["choice 1", "choice 2"])
    table.iloc[12:] = table.iloc[12:].replace("Oak", "OAK")
    path = saved(table)
    assert "no row has both" in advice(path, unranked="last")
    data = wekalr.read(path, labels=TREES, unranked="last")
    np.testing.assert_array_equal(data.y, np.minimum(RANKS, 3))
    genotypes = saved({"ranking": ["AA>Aa>aa", "aa>AA>Aa"]})
    assert wekalr.read(genotypes).labels == ["AA", "Aa", "aa"]
