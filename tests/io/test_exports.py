"""Real exports' ways to mislead: what is understood, what is refused, and the look-alikes."""

import re

import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest
from support import advice, assert_same_data, cli, nan, values_of

import wekalr
from wekalr.io import limits
from wekalr.io.suggestions.wording import wording_of

ORDERS = [x.split() for x in ("ox elk yak", "yak ox elk", "elk yak ox", "yak elk ox") * 3]
LABELS = ["elk", "ox", "yak"]
RANKS = [[order.index(label) + 1 for label in LABELS] for order in ORDERS]
CHAINS = [">".join(order) for order in ORDERS]


def table(**columns):
    return pd.DataFrame(columns).to_csv(index=False, lineterminator="\n")


def rows(header, *columns):
    return pd.concat(map(pd.DataFrame, columns), axis=1).to_csv(
        lineterminator="\n", index=False, header=header.split("/")
    )


@pytest.fixture
def read(tmp_path):
    def reader(text, name="t.csv", **options):
        (tmp_path / name).write_text(text)
        return wekalr.read(tmp_path / name, **options)

    return reader


@pytest.mark.parametrize(
    ("text", "direction"),
    [
        ("Rank the beasts", 0),
        ("Q3: Best beasts", 0),
        ("Your top 3 (best first)", 1),
        ("Pick at least 3 for your most frequent trip, as of last year", None),
        ("Pick at least 2 of the best films last year", None),
        ("Rank these 3 films", 0),
        ("Rank them from poor to excellent", None),
        ("Rank them: 1 - poor, 3 - excellent", None),
        ("Rank them, giving three to your pet", None),
        ("Rank them from 1 to 3, where 1 is the most useful", 1),
        ("Rank them, with 1 for the worst and 3 for the best", -1),
        ("Rank them (1 = most useful, 3 = least useful)", 1),
        ("Rank from 1 (worst) to 3 (best)", -1),
        ("Rank from least (1) to most (3) liked", -1),
        ("Rank, with 3 being your favourite", -1),
        ("best = 3", -1),
        ("Order from least to most important", -1),
        ("Order them, starting with the worst", -1),
        ("Put the best last", -1),
        ("The higher the number, the better", -1),
        ("higher is better", -1),
        ("Your least favourite beasts", None),
        ("Rang (3 = am besten)", None),
        ("Best to worst (3 = best)", None),
        ("Give each a score", None),
    ],
)
def test_which_end_a_question_says_is_best(text, direction):
    wording = wording_of(text)
    assert (wording.direction if wording.is_accounted_for else None) == direction


def reverse(lists):
    return [each[::-1] for each in lists]


def worded(*texts):
    return [[texts[rank - 1] for rank in row] for row in RANKS]


@pytest.mark.parametrize(
    ("text", "options", "careless", "flag"),
    [
        (rows("Worst/Middle/Best", reverse(ORDERS)), {}, {"labels": 3}, None),
        (rows("3rd pick/2nd pick/1st pick", reverse(ORDERS)), {}, {"labels": "3rd pick,2nd pick,1st pick"}, None),
        (rows("Pick 1 (worst)/Pick 2/Pick 3 (best)", reverse(ORDERS)), {}, {"labels": 3}, None),
        (rows("Most liked/Second/Least liked/age", ORDERS, range(40, 52)), {}, {"labels": 3}, None),
        (rows("worst_1/worst_2/worst_3", reverse(ORDERS)), {"labels": 3, "columns": "scores"}, {"labels": 3}, "--columns scores"),
        (rows("Q [elk]/Q [ox]/Q [yak]", worded("3 - best", 2, "1 - worst")), {}, {"columns": "ranks"}, None),
        (rows("Q [elk]/Q [ox]/Q [yak]", worded("Best", "2nd best", "Worst")), {}, {"labels": 3}, None),
        (rows("3 = best [elk]/3 = best [ox]/3 = best [yak]", worded(3, 2, 1)), {}, {"columns": "ranks"}, None),
        (rows("3 = gut [elk]/3 = gut [ox]/3 = gut [yak]", worded(3, 2, 1)), {"columns": "scores"}, {}, "--columns scores"),
        ("Ranks (3 is best)\n" + rows("elk/ox/yak", worded(3, 2, 1)), {"columns": "ranks"}, {}, "--columns"),
        (table(**{"Display Order": CHAINS[::-1], "answer": CHAINS}), {}, {"labels": 3}, None),
        (table(liked=[f"c({', '.join(map(repr, o))})" for o in ORDERS]), {"labels": "liked"}, {}, "--labels liked"),
        (table(ranking=["|".join(order) for order in ORDERS]), {}, {"labels": LABELS}, None),
        (table(x=range(12), q=[f"elk ({a}), ox ({b}), yak ({c})" for a, b, c in RANKS]), {"labels": "q"}, {}, "--labels q"),
        (rows("3rd/2nd/1st", [[LABELS.index(x) + 1 for x in o] for o in reverse(ORDERS)]), {"columns": "orderings"}, {}, "--columns orderings"),
        (table(x=range(12), q=list(map(str, RANKS))), {"columns": "ranks"}, {}, "--columns ranks"),
    ],
)  # fmt: skip
def test_words_are_understood_or_stop_the_read(read, tmp_path, text, options, careless, flag):
    data = read(text, **options)
    assert data.y.tolist() == RANKS and set(data.X) <= {"x", "age"}
    assert re.fullmatch(r"line [23]: (ox > elk > yak|L2 > L1 > L3)", data.notes[-1])
    if flag is None:
        assert read(text, **careless).y.tolist() == RANKS
    else:
        assert flag in advice(tmp_path / "t.csv", **careless)


def test_a_command_shows_one_row_in_words(tmp_path):
    (tmp_path / "t.csv").write_text("x,Pick 1,Pick 2\n1,ox,elk\n2,yak,ox\n3,gnu,yak\n")
    said = cli("convert", tmp_path / "t.csv", tmp_path / "t.xarff", "--unranked", "last").err
    assert "line 2: ox > elk > gnu = yak\n" in said


FIRSTS = [order[0] for order in ORDERS]


@pytest.mark.parametrize(
    ("name", "values", "flag"),
    [
        ("winner", FIRSTS, "`ignore=`"),
        ("runner up", [order[1].upper() for order in ORDERS], "`ignore=`"),
        ("picked", [",".join(sorted(order[:2])) for order in ORDERS], "`ignore=`"),
        ("rank of ox", [row[1] for row in RANKS], "`ignore=`"),
        ("wgt", [1500, 2200, 900] * 4, "`weights=`"),
        ("Weight", [0.4, 1.1, 1.5] * 4, "`weights=`"),
        ("Number of voters", [3, 14, 1] * 4, "`counts=`"),
        ("weight", [61, 83.5, 70] * 4, None),
        ("frequency", [0.5, 2.5, 1] * 4, None),
        ("region_id", [1, 2, 2] * 4, None),
        ("uses", ["ox", "ox", "elk"] * 4, None),
    ],
)
def test_a_feature_that_should_be_none(read, tmp_path, name, values, flag):
    text = table(**{name: values}, ranking=CHAINS)
    if flag is None:
        assert list(read(text).X) == [name]
        return
    with pytest.raises(wekalr.FormatError, match=f"'{name}' .*{flag}.*`keep=`"):
        read(text)
    kept = read(text, keep=[name])
    for suffix in ("csv", "arff", "parquet"):
        wekalr.write(kept, tmp_path / f"out.{suffix}")
        assert_same_data(wekalr.read(tmp_path / f"out.{suffix}"), kept)


def test_the_questions_other_columns_are_no_features(read):
    with pytest.raises(wekalr.FormatError, match=r"'Pick 3'.* repeat the answer"):
        read(rows("Pick 1/Pick 2/Pick 3", ORDERS), labels="Pick 1,Pick 2", unranked="last")
    with pytest.raises(wekalr.FormatError, match="'time elk' repeats the answer"):
        read(rows("time elk/time ox/time yak/ranking", np.array(RANKS) * 1.7, CHAINS))


def test_an_id_is_known_by_its_name(read):
    data = read(table(ParticipantID=[7, 7, 8] * 4, x=range(12), ranking=CHAINS))
    assert (list(data.X), list(data.groups)[:3]) == (["x"], ["7", "7", "8"])
    text = table(No=range(12), respondent=list("abcdef") * 2, ranking=CHAINS)
    with pytest.raises(wekalr.FormatError, match=r"'respondent' looks like an id.*`group=`"):
        read(text)
    assert list(read(text, group="respondent").X) == []


@pytest.mark.parametrize(
    "own",
    [
        "id/submitdate/lastpage/startlanguage/seed",
        "#/Start Date (UTC)/Submit Date (UTC)/Network ID/Tags",
        "_id/start/end/_uuid/_submission_time",
        "Id/Start time/Completion time/Email/Name",
    ],
)
def test_a_tools_own_columns_are_left_out(read, own):
    data = read(
        rows(
            f"{own}/age/liked",
            [[n, "1/2/25 9:00", 3, "en", n] for n in range(12)],
            range(12),
            CHAINS,
        )
    )
    assert list(data.X) == ["age"] and data.ids.name == own.split("/")[0]


@pytest.mark.parametrize("marks", [("IP Address", "Survey Preview", "Spam"), (0, 1, 8)])
def test_previews_and_spam_are_left_out(read, marks):
    head = "Status,ResponseId,Q1_1,Q1_2,Q1_2_TEXT\nResponse Type,Response ID,Rank - a,Rank - b,Rank - b - Text\n"
    body = "".join(f"{marks[n % 3]},R_{n},{1 + n % 2},{2 - n % 2},\n" for n in range(6))
    data = read(head + body)
    assert (list(data.ids), list(data.X)) == (["R_0", "R_3"], []) and "4 rows left out" in " ".join(
        data.notes
    )
    assert len(read(head + body, ignore="Status")) == 6


TOP_TWO = "Pick 1,Pick 2\n" + "Moose,Otter\nOtter,Heron\nHeron,Moose\n" * 3


@pytest.mark.parametrize(
    ("last", "cause"),
    [
        ("Heron,Mooose", "'Mooose' in the column 'Pick 2'.*much like 'Moose'.*`labels=`"),
        ("Heron,no answer", "'no answer' in the column 'Pick 2'.*`unranked_code=`"),
        ("#REF!,Heron", "'#REF!' in the column 'Pick 1'.*`unranked_code=`"),
    ],
)
def test_an_odd_label_is_named_by_line_and_column(read, last, cause):
    with pytest.raises(wekalr.FormatError, match=f"line 11: .*{cause}"):
        read(TOP_TWO + last, unranked="last")
    labels = ["Moose", "Otter", "Heron", *(set(last.split(",")) - {"Heron"})]
    assert (
        read(TOP_TWO + last, unranked="last", labels=["Pick 1", "Pick 2", *labels]).labels == labels
    )


def test_a_code_is_known_by_how_it_pads(read):
    text = rows(
        "Pick 1/Pick 2/Pick 3", [*ORDERS[:2], ["ox", "leer", "leer"], ["elk", "leer", "leer"]]
    )
    with pytest.raises(wekalr.FormatError, match=r"'leer'.*`unranked_code=`"):
        read(text, unranked="last", labels=3)
    assert read(text, unranked="last", unranked_code="leer,x").y[2].tolist() == [2, 1, 2]


@pytest.mark.parametrize("header", ["elk/ox/yak", "Q [elk]/Q [ox]/Q [yak]"])
@pytest.mark.parametrize("bad", ["2x", "?!"])
@pytest.mark.parametrize("texts", [(1, 2, 3), ("1st", "2nd", "3rd")])
def test_one_bad_cell_does_not_drop_its_column(read, header, bad, texts):
    cells = worded(*texts)
    cells[4][2] = bad
    with pytest.raises(
        wekalr.FormatError, match=r"line 6: .* in the column '.*yak.?' is not a rank"
    ):
        read(rows(header, cells), labels=3, columns="ranks")
    with pytest.raises(wekalr.FormatError, match=r"line 6: .* in the column '.*yak.?' is not a"):
        read(rows(header, cells))


def test_slips_in_a_ballot_are_settled_with_a_note(read):
    text = rows("Pick 1/Pick 2/Pick 3", [*ORDERS[:4], ["ox", "OX", "yak"], ["elk; yak", "ox", ""]])
    data = read(text, unranked="unknown")
    np.testing.assert_array_equal(data.y[4:], [[nan, 1, 2], [1, 2, 1]])
    assert all(fact in " ".join(data.notes) for fact in ("only in case", "named twice", "tie"))


def test_chains_that_leave_labels_out(read, tmp_path):
    text = "x,{}\n1,a>b\n2,c>a\n3,b>c\n"
    assert read(text.format("liked")).labels == [] and "--unranked" in advice(tmp_path / "t.csv")
    data = read(text.format("ranking"))
    np.testing.assert_array_equal(data.y[0], [1, 2, nan])
    assert "unknown place" in data.notes[0]


def test_boxes_that_were_ticked_are_no_ranking(read):
    data = read(table(pets=["cat;dog;eel", "cat;eel", "dog;eel", "cat;dog"] * 3, liked=CHAINS))
    assert (list(data.X), data.labels) == (["pets"], LABELS)


def test_categories_comments_and_countries(read, tmp_path):
    comments = ["my boss Ann is rude", "", "", "call me on Monday", *[""] * 8]
    text = table(
        kind=["Red", *["red"] * 10, " red"],
        land=["NA", "ZA", "BW"] * 4,
        said=comments,
        ranking=CHAINS,
    )
    data = read(text)
    assert values_of(data.X[:3])[:2] == [["red"] * 3, ["NA", "ZA", "BW"]]
    assert data.X["said"].dtype == "string" and "Ann" not in cli("info", tmp_path / "t.csv").out
    kept = read(text, nominal="kind", missing="NA")
    assert values_of(kept.X[:3])[:2] == [["Red", "red", "red"], [None, "ZA", "BW"]]
    wekalr.write(kept, tmp_path / "out.csv")
    assert_same_data(wekalr.read(tmp_path / "out.csv"), kept)


def test_merged_cells_and_errors_in_a_workbook(tmp_path):
    book = openpyxl.Workbook()
    path = tmp_path / "t.xlsx"
    for row in (
        ["Beasts"],
        ["farm", "Rank them"],
        [None, *LABELS],
        ["Dale", 2, 1, 3],
        [None, 3, 2, 1],
        ["#REF!", 1, 2, 3],
    ):
        book.active.append(row)
    for cells in ("A1:D1", "A2:A3", "B2:D2", "A4:A5"):
        book.active.merge_cells(cells)
    book.save(path)
    with pytest.raises(
        wekalr.FormatError, match=r"line 6: '#REF!' in the column 'farm'.*`missing='#REF!'`"
    ):
        wekalr.read(path)
    data = wekalr.read(path, missing="#REF!")
    assert (values_of(data.X), data.labels) == ([["Dale", "Dale", None]], LABELS)
    assert data.y.tolist() == [[2, 1, 3], [3, 2, 1], [1, 2, 3]]


@pytest.mark.parametrize("suffix", ["sav", "dta"])
def test_value_labels(tmp_path, suffix):
    path = tmp_path / f"t.{suffix}"
    write = getattr(pyreadstat, f"write_{suffix}")
    frame = pd.DataFrame(4 - np.array(RANKS), columns=["q_1", "q_2", "q_3"])
    frame = frame.assign(age=[31, 45, -9] * 4, herd=[2, 1] * 6)
    ends = {1: "least liked", 3: "most liked"}
    labels = dict.fromkeys(frame.columns[:3], ends) | {
        "age": {-9: "Refused"},
        "herd": {1: "small", 2: "big"},
    }
    texts = [*(f"Rank them - {label}" for label in LABELS), "Age", "Herd"]
    write(frame, str(path), column_labels=texts, variable_value_labels=labels)
    data = wekalr.read(path)
    assert (data.labels, data.y.tolist()) == (LABELS, RANKS)
    assert values_of(data.X[:3]) == [[31, 45, None], ["big", "small", "big"]]
    path.write_bytes(path.read_bytes()[:200])
    with pytest.raises(wekalr.FormatError, match="not a readable SPSS or Stata"):
        wekalr.read(path)


def test_preflibs_old_layout_and_narrowest_type(read, tmp_path):
    data = read("3\n1,elk \n2,ox, wild\n3,yak\n7,7,2\n5,2,{1,3}\n2,3\n", "t.toi")
    assert (data.labels, list(data.counts)) == (["elk", "ox, wild", "yak"], [5, 2])
    np.testing.assert_array_equal(data.y, [[2, 1, 2], [nan, nan, 1]])
    wekalr.write(read(table(ranking=CHAINS)), tmp_path / "out.toi")
    assert "# DATA TYPE: soc\n" in (tmp_path / "out.toi").read_text()


LONG = "trip,age,mode,fare,place,w\n1,30,bus,2.5,2,1\n1,30,Car,4,1,1\n2,41,car,5,2,3\n2,41,bus,2,1,3\n3,52,car,6,1,2\n"


def test_a_long_table(read):
    options = {"long": "trip,mode,place", "columns": "ranks", "unranked": "last", "weights": "w"}
    data = read(LONG, **options)
    assert (list(data.ids), data.labels, list(data.weights)) == (
        ["1", "2", "3"],
        ["bus", "car"],
        [0.5, 1.5, 1],
    )
    assert data.y.tolist() == [[2, 1], [1, 2], [2, 1]]
    assert list(data.X) == ["age", "fare.bus", "fare.car"]
    assert values_of(data.X) == [[30, 41, 52], [2.5, 2, None], [4, 5, 6]]
    assert read(
        LONG, **options | {"long": "trip,mode,fare", "columns": "costs", "ignore": "place"}
    ).y[0].tolist() == [1, 2]
    for old, new, cause in (
        ("2,41,bus", "2,41,car", "line 5: '2' has 'car' again"),
        ("2,1,3\n", "2,1,4\n", "line 5: '4' in the column 'w' differs"),
        ("2,1,3\n", "2,x,3\n", "line 5: 'x' in the column 'place.bus'"),
    ):
        with pytest.raises(wekalr.FormatError, match=cause):
            read(LONG.replace(old, new), **options)


def test_best_and_worst_of_those_shown(read):
    text = "p1,p2,p3,top,flop\nox,elk,yak,2,1\nyak,gnu,ox,3,Not observed\nelk,ox,gnu,,\n"
    options = {"shown": "p1,p2,p3", "best": "top", "worst": "flop"}
    with pytest.raises(wekalr.FormatError, match="`shown=`"):
        rounds = "ox,elk,yak,A,B\nyak,gnu,ox,C,A\nelk,ox,gnu,B,C\ngnu,yak,elk,A,C\n"
        read(f"p,q,r,best,worst\n{rounds}", labels=3, columns="orderings")
    with pytest.raises(wekalr.FormatError, match="line 3: 'Not observed' in the column 'flop'"):
        read(text, **options)
    data = read(text, **options, unranked_code="Not observed")
    np.testing.assert_array_equal(data.y, [[1, nan, 3, 2], [nan, 2, 1, 2], [nan] * 4])


def test_predict_prints_each_rows_id(tmp_path):
    (tmp_path / "t.csv").write_text(
        table(who=list("abcdefghijkl"), x=[1, 2, 3, 4] * 3, ranking=CHAINS)
    )
    (tmp_path / "new.csv").write_text("x,who\n2,Ann\n1,007\n")
    cli(
        "train",
        tmp_path / "t.csv",
        "--id",
        "who",
        "--method",
        "neighbors",
        "--set",
        "n_neighbors=1",
        "-o",
        tmp_path / "m",
    )
    assert (
        cli("predict", tmp_path / "m", tmp_path / "new.csv").out
        == "who,ranking\nAnn,yak>ox>elk\n007,ox>elk>yak\n"
    )


@pytest.mark.parametrize("name", ["t.csv", "t.xarff", "t.parquet"])
def test_write_refuses_what_read_would(tmp_path, monkeypatch, name):
    with pytest.raises(wekalr.DataError, match="limit of 1,000"):
        wekalr.write(wekalr.Dataset([[0]], [range(1001)]), tmp_path / name)
    monkeypatch.setattr(limits, "CELLS", 5)
    with pytest.raises(wekalr.DataError, match="limit of 5 cells"):
        wekalr.write(wekalr.Dataset([[0], [1]], [[1, 2], [2, 1]]), tmp_path / name)
    assert not list(tmp_path.iterdir())


def test_a_line_too_long_to_read_is_not_written(tmp_path):
    X = pd.DataFrame({"text": pd.array(["x" * (limits.LINE_LENGTH + 1)], "string")})
    with pytest.raises(wekalr.DataError, match="longer than the limit"):
        wekalr.write(wekalr.Dataset(X, [[1, 2]]), tmp_path / "t.xarff")


def test_an_accent_is_the_same_however_it_is_coded(tmp_path):
    text = "who,drink,place\n1,café,1\n1,tea,2\n2,tea,1\n2,café,2\n3,cafe\u0301,1\n3,tea,2\n"
    (tmp_path / "in.csv").write_text(text, "utf-8")
    data = wekalr.read(tmp_path / "in.csv", long="who,drink,place", columns="ranks")
    assert data.labels == ["café", "tea"] and data.y.tolist() == [[1, 2], [2, 1], [1, 2]]
