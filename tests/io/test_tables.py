import csv
import io

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from support import assert_same_data, benchmark, cli, nan, shared, values_of

import wekalr
from wekalr.io.formats.arff.writer import number_text, number_texts
from wekalr.io.formats.tables import delimited
from wekalr.io.formats.tables.stretches import split_stretch
from wekalr.io.options import ReadOptions
from wekalr.io.raw_cells import RawCells

CLEAN = "x,kind,ranking\n1.5,red,b>a>c\n2.25,blue,c>a>b\n-3,red,a>b>c\n"


@pytest.fixture
def read(tmp_path):
    def reader(text, encoding="utf-8", **options):
        (tmp_path / "table.csv").write_bytes(text.encode(encoding))
        return wekalr.read(tmp_path / "table.csv", **options)

    return reader


@pytest.mark.parametrize(
    ("file", "name", "options"),
    [
        ("iris-fantail.arff", "iris", {}),
        ("iris-no-header.xls", "iris", {"labels": 3, "columns": "ranks"}),
        ("cold-no-header.csv", "cold", {"labels": 4, "columns": "orderings"}),
        ("cold-no-header.csv", "cold", {"columns": "orderings"}),
        ("glass-columns.csv", "glass", {"columns": "ranks"}),
        ("iris-ranking-and-ranks.txt", "iris", {}),
        ("stock-ranking-and-ranks.txt", "stock", {}),
        ("vehicle-columns.csv", "vehicle", {"columns": "ranks"}),
        ("wine-no-header.xls", "wine", {"labels": 3, "columns": "ranks"}),
    ],
)
def test_wild_copies_give_the_benchmarks_rankings(file, name, options):
    data = wekalr.read(shared(f"wild/{file}"), **options)
    expected = benchmark(name)
    np.testing.assert_array_equal(data.y, expected.y)
    np.testing.assert_allclose(data.X, expected.X, atol=1e-3)


def test_invert_mends_the_inverted_copy(tmp_path):
    source = shared("wild/cold-inverted.txt")
    cold = benchmark("cold")
    np.testing.assert_array_equal(wekalr.read(source).y, cold.y.argsort(axis=1) + 1)
    assert cli("convert", source, tmp_path / "cold.xarff", "--invert").status == 0
    np.testing.assert_array_equal(wekalr.read(tmp_path / "cold.xarff").y, cold.y)


def test_ranks_and_orderings_are_never_guessed(read):
    text = "x,a,b,c\n0.5,1,2,3\n0.7,2,3,1\n"
    assert read(text).labels == []
    with pytest.raises(wekalr.FormatError, match="Say which with `columns=`") as caught:
        read(text, labels=3)
    shown = [line.strip() for line in caught.value.cause.splitlines()]
    assert {"line 3: c > a > b", "line 3: L2 > L3 > L1"} <= set(shown)
    for table in (text, "x,a,b,c\n0.5,0,1,2\n0.7,1,2,0\n"):
        assert read(table, columns="ranks").y[1].tolist() == [2, 3, 1]
        assert read(table, columns="orderings").y[1].tolist() == [3, 1, 2]


@pytest.mark.parametrize(
    "text",
    [
        CLEAN.replace(",", ";").replace(".", ","),
        "sep=;\n" + CLEAN.replace(",", ";"),
        CLEAN.replace(",", "\t").replace("\n", "\r\n"),
        "Survey 2024\n\n" + CLEAN,
        "Survey 2024,,\n,,\n" + CLEAN.replace("\n", "\n,,\n"),
        "# exported, by hand\n" + CLEAN,
        CLEAN.replace(",", " , ").replace(">", " > "),
        CLEAN.replace("\n", ",,\n"),
        CLEAN.replace(">", ";").replace("c\n", "c;\n"),
        ",x,kind,ranking\n0,1.5,red,b>a>c\n1,2.25,blue,c>a>b\n2,-3,red,a>b>c\n",
        "x,kind,ranking,a,b,c\n1.5,red,b>a>c,1,0,2\n2.25,blue,c>a>b,1,2,0\n-3,red,a>b>c,0,1,2\n",
        "x,kind,ranking,p,q,r\n1.5,red,b>a>c,2,1,3\n2.25,blue,c>a>b,3,1,2\n-3,red,a>b>c,1,2,3\n",
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_tables_as_people_save_them(read, text, encoding):
    data = read(text, encoding)
    assert values_of(data.X) == [[1.5, 2.25, -3], ["red", "blue", "red"]]
    assert data.labels == ["a", "b", "c"] and data.y.tolist() == [[2, 1, 3], [2, 3, 1], [1, 2, 3]]


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        (CLEAN.replace("2.25", "two"), 3, "'two'.*not a plain number"),
        (CLEAN.replace("2.25", '"1,250"'), 3, "thousands"),
        (CLEAN.replace("2.25", "12%"), 3, "not a plain number"),
        (CLEAN.replace("c>a>b", "c>a>zebra"), 3, "unknown label 'zebra'"),
        (CLEAN + "1,red,a>b>c\n" * 5 + "1,red,<i>a>b>c\n", 10, "unknown label '<i'"),
        ("1.5,2x,1,2\n1.5,2,2,1\n0.5,3,2,1\n", 1, "'2x'"),
        ("order,rank:a,rank:b\na>b,1,2\nb>a,1,2\n", 3, "disagree"),
        (CLEAN.replace(",blue", ""), 3, "2 values"),
        (CLEAN.replace("blue", '"blue'), 3, "quote"),
        (CLEAN + "Total,,\n", 5, "summary"),
        ("town,n\nAsh,3\nElm,4\nTotal,7\n", 4, "summary"),
        ("town;n\nAsh;81.835\nElm;412\n", 2, "thousands"),
        (CLEAN + CLEAN, 5, "header is repeated"),
        ("rank:a,rank:a\n1,2\n", 1, "two columns"),
        ("day,ranking\n01/02/2024,a>b\n", 2, "2024-12-31"),
        ("x,ranking,a,b\n1,a>b,1,2\n2,b>a,1,2\n", 3, "disagree"),
        ("x,rank:a,rank:b\n1,1,2\n2,1,99\n", 3, "from 1 to 2"),
        ("x,rank:a,rank:b,rank:c\n1,1,2,3\n2,1,0,2\n", 3, "from 0 here"),
        ("x,rank:a,rank:b\n1,1,2\n2,1,x\n", 3, "not a rank"),
        ("x,ordering:1,ordering:2\n1,a,b\n2,b,b\n", 3, "'b' twice"),
        ("x,ordering:1,ordering:2\n1,1,2\n2,2,1\n3,1,5\n", 4, "most rows order 2"),
    ],
)
def test_what_is_wrong_or_ambiguous_is_named(read, text, line, cause):
    with pytest.raises(wekalr.FormatError, match=cause) as caught:
        read(text)
    assert caught.value.line == line


@pytest.mark.parametrize(
    ("table", "options"),
    [
        ("first,second\n7,01,x,tea,milk\n8,02,y,water,\n", {"labels": "first,second"}),
        ("milk,tea,water\n7,01,x,2,1,\n8,02,y,,,1\n", {"labels": 3, "columns": "ranks"}),
        ("ranking\n7,01,x,tea;milk;\n8,02,y,water;\n", {}),
    ],
)
def test_surveys(read, table, options):
    text = "who,zip,note," + table
    options = options | {"id": "who", "nominal": "zip", "ignore": ["note"]}
    with pytest.raises(wekalr.FormatError, match="`unranked='last'`"):
        read(text, **options)
    data = read(text, unranked="last", **options)
    assert data.labels == ["milk", "tea", "water"] and data.y.tolist() == [[2, 1, 3], [2, 2, 1]]
    assert list(data.ids) == ["7", "8"] and values_of(data.X) == [["01", "02"]]
    np.testing.assert_array_equal(
        read(text, unranked="unknown", **options).y, [[2, 1, nan], [nan, nan, 1]]
    )


def test_frames_and_arrays(commute):
    for form in ("ranking", "ranks", "orderings"):
        assert_same_data(wekalr.read(wekalr.to_frame(commute, write_as=form)), commute)
    data = wekalr.read(np.array([[0.5, 2, 3, 1]]), labels=["a", "b", "c"], columns="orderings")
    assert data.labels == ["a", "b", "c"] and data.y.tolist() == [[3, 1, 2]]


@pytest.mark.parametrize("suffix", ["xarff", "csv", "xlsx", "parquet"])
def test_an_id_never_turns_into_a_feature(read, tmp_path, suffix):
    wekalr.write(read("n,x,ranking\n007,1,a>b\n", id="n"), tmp_path / f"out.{suffix}")
    for options in ({}, {"id": "n"}):
        data = wekalr.read(tmp_path / f"out.{suffix}", **options)
        assert list(data.X) == ["x"] and data.ids.name == "n" and list(data.ids) == ["007"]


def test_text_never_becomes_a_formula(tmp_path):
    texts = ["=1+1", "+A1", "-x", "@SUM(A1)", "\t=1", "\r=1", " =1", "x;=1", "#N/A"]
    X = pd.DataFrame({"=name": pd.Categorical(texts)})
    data = wekalr.Dataset(X, [[1, 2]] * len(texts), ["=a", "-b"])
    for name in ("out.csv", "out.xlsx"):
        wekalr.write(data, tmp_path / name)
        assert_same_data(wekalr.read(tmp_path / name), data)
    with (tmp_path / "out.csv").open(newline="") as stream:
        assert not [
            cell for row in csv.reader(stream) for cell in row if cell.lstrip()[0] in "=+-@"
        ]
    assert {
        cell.data_type
        for row in openpyxl.load_workbook(tmp_path / "out.xlsx").active
        for cell in row
    } == {"s"}


def test_workbooks_with_several_sheets_or_unsaved_formulas(tmp_path):
    book = openpyxl.Workbook()
    path = tmp_path / "book.xlsx"
    for page, x in ((book.active, "=1+1"), (book.create_sheet("good"), 2)):
        for row in (["A title"], [], ["x", "ranking"], [x, "b>a"]):
            page.append(row)
    book.create_sheet("notes").append(["Ask me first"])
    book.save(path)
    assert wekalr.read(path, sheet="good").X["x"].tolist() == [2]
    for sheet, cause in ((None, "`sheet=`"), ("other", "no sheet"), ("Sheet", "line 4: a formula")):
        with pytest.raises(wekalr.FormatError, match=cause):
            wekalr.read(path, sheet=sheet)
    del book["Sheet"]
    book.save(path)
    assert wekalr.read(path).X["x"].tolist() == [2]


def test_a_loss_stops_the_conversion_unless_allowed(tmp_path):
    partial = np.zeros((1, 4, 4), dtype=bool)
    partial[0, 0, 1] = partial[0, 2, 3] = True
    for y, form, lost, kept in (
        ([[1, 1]], "orderings", "ties", [[1, 2]]),
        (partial, "ranks", "partial order", [[1, 2, nan, nan]]),
    ):
        data = wekalr.Dataset([[0]], y)
        path = tmp_path / f"{form}.csv"
        with pytest.raises(wekalr.DataError, match=lost):
            wekalr.write(data, path, write_as=form)
        assert not path.exists()
        with pytest.warns(wekalr.WekaLRWarning, match=lost):
            wekalr.write(data, path, write_as=form, allow_loss=True)
        np.testing.assert_array_equal(wekalr.read(path).y, kept)


def test_a_failed_write_leaves_the_old_file(tmp_path):
    path = tmp_path / "out.csv"
    path.write_text("old")
    with pytest.raises(wekalr.DataError, match="Unicode"):
        wekalr.write(
            wekalr.Dataset(pd.DataFrame({"x": pd.Series(["\ud800"], dtype=object)}), target=[1]),
            path,
        )
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


@given(st.lists(st.floats() | st.sampled_from([-0.0, 1e-4, 1e15, 2.0**53 + 2, 100.0]), max_size=8))
def test_numbers_are_written_in_pythons_own_digits(numbers):
    assert number_texts(np.array(numbers)) == [number_text(number) for number in numbers]


@given(
    st.lists(
        st.from_regex(r"-?[0-9]{1,25}(\.[0-9]{1,25})?(e-?[0-9]{1,3})?", fullmatch=True)
        | st.sampled_from(["-0", "1e-0", "-0e1", ".5", "+1", "", " 2"]),
        min_size=1,
        max_size=4,
    )
)
def test_numbers_are_read_as_python_reads_them(texts):
    expected = np.array([float(text or "nan") for text in texts])
    numbers = RawCells(texts).plain_numbers()
    if np.isinf(expected).any():
        assert numbers is None
    else:
        assert numbers.tobytes() == expected.tobytes()


@pytest.mark.parametrize("text", ["nan", "nan(1)", "inf", "0x10", "1_000", "1 2", "1d5", "\u0663"])
def test_other_spellings_are_no_plain_numbers(text):
    assert RawCells(["1", text]).plain_numbers() is None
    assert RawCells(["", text]).plain_numbers() is None


_CELLS = st.text('ab" \t,\n\r\x85\xa0\ufeff', max_size=3)
_QUOTED_CELLS = _CELLS.map(lambda cell: '"' + cell.replace('"', '""') + '"')


@settings(max_examples=1_000)
@given(
    st.lists(st.tuples(*[st.just("x") | _CELLS | _QUOTED_CELLS] * 2), min_size=1, max_size=3),
    st.sampled_from(["\n", "\r\n", "\r"]),
)
def test_a_stretch_is_split_as_python_splits_it_or_not_at_all(rows, ending):
    text = "".join(",".join(row) + ending for row in rows)
    columns = split_stretch(text, ",", 2, ["a", "b"])
    assume(columns is not None)
    # The last line shows that no quote was left open.
    reader = csv.reader(io.StringIO(f"{text}end", newline=""), skipinitialspace=True)
    *expected, last = reader
    assert [list(row) for row in zip(*(c.to_pylist() for c in columns), strict=True)] == expected
    assert last == ["end"]
    assert reader.line_num == len(expected) + 1
    assert ["a", "b"] not in expected
    assert all("".join(row).strip() for row in expected)


@pytest.mark.parametrize(
    "odd",
    [
        "",
        " , ,",
        '7,"x\ny",a>b',
        "7, x,a>b",
        "7,x,a>b,,",
        "7,x",
        "n,t,ranking",
        "7,x,a>b,9",
        '7,"x,""y",a>b',
        '7,x,"a>b',
        "7,\0,a>b",
    ],
)
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_a_long_file_reads_alike_in_stretches_and_row_by_row(tmp_path, monkeypatch, odd, ending):
    lines = [f"{row},{'xy'[row % 2]},a>b" for row in range(3_000)]
    lines[2_000] = odd
    (tmp_path / "a.csv").write_bytes(ending.join(["n,t,ranking", *lines]).encode())

    def outcome():
        try:
            table = delimited.read_delimited(tmp_path / "a.csv", ReadOptions())
        except wekalr.FormatError as error:
            return str(error)
        cells = [column.values.coded().at(slice(None)) for column in table.columns]
        return cells, list(table.lines), table.notes, table.shortest_row

    monkeypatch.setattr(delimited, "_CHARACTERS_READ_AT_ONCE", 500)
    monkeypatch.setattr(delimited, "_CHARACTERS_READ_FOR_A_COLUMN", 1)
    in_stretches = outcome()
    monkeypatch.setattr(delimited._Lines, "plain_rows", lambda *arguments: None)
    assert in_stretches == outcome()
