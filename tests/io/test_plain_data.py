"""Data with no rankings passes through: it is not refused, and no value changes in silence."""

import re
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest
from support import values_of, weka_load

import wekalr

LIKERT = ["Disagree", "Neutral", "Agree"]


@pytest.fixture
def read(tmp_path):
    def reader(table, **options):
        text = table if isinstance(table, str) else pd.DataFrame(table).to_csv(index=False)
        (tmp_path / "t.csv").write_text(text)
        return wekalr.read(tmp_path / "t.csv", **options)

    return reader


@pytest.mark.parametrize(
    "table",
    [
        {"genotype": ["AA"] * 40 + ["Aa", "aa"], "x": range(42)},
        {"element": ["Na", "Cl", "K", "Nan", "Null"], "mass": [23, 35.5, 39, 0, 0]},
        {"income": [3, 5, 8, 2], "renter": [1, 0, 0, 1], "owner": [0, 1, 1, 0]},
        {"x": [0.1, 0.7, None, 0.1], "y": [0.7, None, 0.1, 0.7], "z": [1, 2, 3, 4]},
        {"children": ["0", "1", "2", "3+", "3+", "1"], "x": range(6)},
        {"day": ["01/02/2024", "03/02/2024"], "x": [1, 2]},
        {"base": ["A>G", "C>T", "G>A", "T>C"], "x": range(4)},
        {"path": ["home>garden"] * 3, "x": range(3)},
        {"card": ["12345678901234567891", "12345678901234567892"], "x": [1, 2]},
        {"home price": [1, 2, 3]},
    ],
)
def test_a_table_arrives_in_arff_as_it_was(read, tmp_path, table):
    wekalr.write(read(table), tmp_path / "t.arff")
    theirs = weka_load(tmp_path / "t.arff")
    for at, (name, values) in enumerate(table.items()):
        attribute = theirs.attribute(at)
        found = [
            None
            if row.isMissing(at)
            else row.value(at)
            if attribute.isNumeric()
            else row.stringValue(at)
            for row in theirs
        ]
        assert (attribute.name(), found) == (name, list(values))


@pytest.mark.parametrize("header", ["2011,2016,2021", "2021,2016,2011", "5,10,15"])
def test_a_header_of_years_or_steps_is_no_row(read, header):
    data = read(f"town,{header}\nAsh,81,34,73\nElm,69,32,50\nFir,24,61,69\n")
    assert (list(data.X), len(data)) == (["town", *header.split(",")], 3)


def test_a_first_row_that_may_be_the_header_is_suggested_as_one(read, tmp_path):
    assert len(read("dose,3,7,20\nlow,81,34,73\nhigh,69,32,50\n")) == 3
    assert {"header": 1} in [each.options for each in wekalr.suggest(tmp_path / "t.csv")]


@pytest.mark.parametrize("seed", range(10))
def test_a_questionnaire_with_no_ranking_is_plain_data(read, seed):
    rng = np.random.default_rng(seed)
    questions = {
        "How do you rate your last order [{}]": range(1, 6),
        "Do you agree? [{}]": LIKERT,
        "In which class did you travel? [{}]": ["First", "Second"],
        "What priority should we give to {}": ["Highest", "Middle", "Lowest"],
        "Which do you prefer? {}": ["A", "B"],
    }
    table = {
        question.format(item): rng.choice(list(answers), 30)
        for question, answers in questions.items()
        for item in ["air", "bus", "rail"][: rng.integers(2, 4)]
    }
    table |= {f"choice {task}": rng.choice(["left", "right", "neither"], 30) for task in (1, 2, 3)}
    data = read(table)
    assert data.labels == [] and values_of(data.X) == [list(each) for each in table.values()]


def test_a_slip_in_case_is_mended_only_in_a_feature_beside_rankings(read):
    table = {"town": ["North"] * 20 + ["north"], "sound": ["hid"] * 20 + ["hId"]}
    plain = read(table, target="sound")
    assert plain.X["town"].nunique() == plain.target.nunique() == 2
    ranked = read(table | {"gene": ["AA", "AA", "Aa"] * 7, "ranking": "a>b"})
    assert ranked.X.nunique().tolist() == [1, 1, 2]
    assert "'north' and 'North'" in " ".join(ranked.notes)


def test_what_does_change_is_said(read):
    data = read("zip,land,x\n01067,north,Na\n20095,NA,2\n")
    assert values_of(data.X) == [[1067, 20095], ["north", None], [None, 2]]
    assert "no leading 0" in " ".join(data.notes) and "'NA' is read as missing" in " ".join(
        data.notes
    )


def test_a_list_of_two_codes_is_no_decimal(read):
    with pytest.raises(wekalr.FormatError, match=r"line 4: '1,3' .* list of two codes"):
        read('pets,x\n1,5\n3,6\n"1,3",7\n')
    assert read('size,x\n1,5\n"2,5",7\n').X["size"].tolist() == [1, 2.5]


def test_a_repeated_id_makes_groups_and_stays_a_column(read, tmp_path):
    rng = np.random.default_rng(0)
    people = pd.DataFrame({"id": range(60), "x": rng.random(60), "y": rng.choice(["p", "q"], 60)})
    table = pd.concat([people] * 4)
    wekalr.write(data := read(table, target="y"), tmp_path / "t.arff")
    assert [a.name() for a in weka_load(tmp_path / "t.arff").enumerateAttributes()] == list(table)
    assert list(wekalr.read(tmp_path / "t.arff").groups) == list(data.groups) == list(table["id"])
    (tmp_path / "s.toml").write_text(
        'datasets = "t.arff"\nprotocol.folds = 4\n[[methods]]\nscheme = "IBk"'
    )
    results = wekalr.replicate(tmp_path / "s.toml", tmp_path / "out", n_jobs=1).results
    assert results["percent_correct"].mean() < 65

    wekalr.write(read(table, group="none"), tmp_path / "t.arff")
    assert wekalr.read(tmp_path / "t.arff").groups is None


def rewritten(path, **replacements):
    with zipfile.ZipFile(path) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in parts.items():
            for pattern, text in replacements.values():
                content = re.sub(pattern, text, content)
            archive.writestr(name, content)


def test_a_formula_that_was_never_computed_is_no_zero(tmp_path):
    book = openpyxl.Workbook()
    path = tmp_path / "t.xlsx"
    for row in (["a", "b"], [1, "=A2-1"]):
        book.active.append(row)
    book.save(path)
    rewritten(path, result=(rb"</f><v ?/>|</f><v></v>", b"</f><v>0</v>"))  # as XlsxWriter saves
    with pytest.raises(wekalr.FormatError, match="line 2: a formula was never computed"):
        wekalr.read(path)
    rewritten(path, flag=(rb'fullCalcOnLoad="1"', b""))
    assert wekalr.read(path).X["b"].tolist() == [0]


def test_hidden_rows_and_columns_get_a_note(tmp_path):
    book = openpyxl.Workbook()
    path = tmp_path / "t.xlsx"
    for row in (["a", "b", "c"], [1, 2, 3], [4, 5, 6]):
        book.active.append(row)
    book.save(path)
    assert "hidden" not in " ".join(wekalr.read(path).notes)
    book.active.row_dimensions[3].hidden = True
    book.active.column_dimensions.group("B", "C", hidden=True)
    book.save(path)
    data = wekalr.read(path)
    assert data.X.shape == (2, 3)
    assert "1 hidden row" in data.notes[0] and "2 hidden columns" in data.notes[1]
