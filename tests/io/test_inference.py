"""Each kind of table that could be misread: how it reads, how it is refused, and its look-alike."""

import bz2
import csv
import gzip
import json
import pickle
import re

import numpy as np
import openpyxl
import pandas as pd
import pytest
import scipy.io.arff
from support import FIXTURES, advice, cli, nan, values_of, weka_load

import wekalr
from wekalr.errors import as_flags, command_text

RANKS = [[1, 2, 3], [2, 3, 1], [3, 1, 2]]
ARFF = "@relation r\n@attribute {}\n@attribute {}\n@data\n"
QUALTRICS = [
    ["StartDate", "IPAddress", "ResponseId", "Q1_1", "Q1_2", "Q1_3", "Q2"],
    [
        "Start Date",
        "IP Address",
        "Response ID",
        "Rank - them - Ice - cold",
        "Rank - them - Fog",
        "Rank - them - Sun",
        "Status",
    ],
    *([f"2024-03-0{n + 1}", f"10.0.0.{n}", f"R_{n}", *RANKS[n], 30 + n] for n in range(3)),
]
SURVEYMONKEY = [
    ["Respondent ID", "Start Date", "Rank them", "", "", "Age"],
    ["", "", "Ice", "Fog", "Sun", "Open-Ended Response"],
    *([100 + n, "01/02/2024 09:00:00 AM", *RANKS[n], 30 + n] for n in range(3)),
]


def as_csv(rows):
    return "".join(",".join(map(str, row)) + "\n" for row in rows)


@pytest.fixture
def read(tmp_path):
    def reader(text, name="table.csv", **options):
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return wekalr.read(tmp_path / name, **options)

    return reader


@pytest.mark.parametrize(
    ("text", "options", "careless", "flag", "labels", "ranks"),
    [
        ("x,ranking\n1,pq>r\n2,r>q>p\n", {"notation": "letters"}, {}, "--notation letters", "p q r", [[1, 1, 2], [3, 2, 1]]),
        ("x,best\n1,pq>rs\n2,pr>qs\n3,ps>qr\n", {"notation": "letters"}, None, "", "p q r s", [[1, 1, 2, 2], [1, 2, 1, 2], [1, 2, 2, 1]]),
        ("x,ranking\n1,pq>rs\n2,pr>qs\n", {"notation": "letters"}, {}, "--notation letters", "p q r s", [[1, 1, 2, 2], [1, 2, 1, 2]]),
        ("x,ranking\n1,A>B>AB\n2,AB>A>B\n", {}, None, "", "A AB B", [[1, 3, 2], [2, 1, 3]]),
        ("ranking\nice fog\nfog  ice\n", {"notation": "spaces"}, {}, "--notation spaces", "fog ice", [[2, 1], [1, 2]]),
        ("x,a,b,c\n9,0,1,0\n9,2,1,0\n", {"labels": 3, "columns": "ranks", "unranked": "last", "unranked_code": 0}, {"labels": 3, "columns": "ranks", "unranked": "last"}, "--unranked-code 0", "a b c", [[2, 1, 2], [2, 1, 3]]),
        ("x,a,b,c\n9,0,1,0\n9,2,1,0\n", {"labels": 3, "columns": "ranks"}, None, "", "a b c", [[1, 2, 1], [3, 2, 1]]),
        ("x,a,b,c\n9,0,1,2\n9,2,0,1\n", {"columns": "ranks", "unranked": "last"}, None, "", "a b c", [[1, 2, 3], [3, 1, 2]]),
        ("x,L1,L2\n9,-99.0,1\n9,1,2\n", {"columns": "ranks", "unranked": "unknown", "unranked_code": "-99"}, {"columns": "ranks"}, "--unranked-code", "L1 L2", [[nan, 1], [1, 2]]),
        ("a,b,c\n3,0,0\n2,3,1\n", {"labels": 3, "columns": "orderings", "unranked": "last", "unranked_code": 0}, {"labels": 3, "columns": "orderings"}, "--unranked-code", "L1 L2 L3", [[2, 2, 1], [3, 1, 2]]),
        ("x,a,b,c\n9,Rank 2,Rank 3,Rank 1\n9,Not ranked,Rank 1,\n", {"labels": 3, "unranked": "last"}, {"labels": 3}, "--unranked", "a b c", [[2, 3, 1], [2, 1, 2]]),
        ("Q [a],Q [b],Q [c],x\nsecond,third,first,9\n", {}, None, "", "a b c", [[2, 3, 1]]),
        ("Q [a],Q [b],Q [c]\n2. Wahl,3. Wahl,1. Wahl\n", {"labels": "Q", "columns": "ranks"}, {"labels": 3}, "--columns", "a b c", [[2, 3, 1]]),
        ("x,Q [1st],Q [2nd],Q [3rd]\n9,c,a,b\n8,a,c,b\n", {}, None, "", "a b c", [[2, 3, 1], [1, 3, 2]]),
        ("x,p,q,r\n9,T2,T3,T1\n", {"labels": 3, "columns": "orderings"}, {"labels": 3}, "--columns", "T1 T2 T3", [[3, 1, 2]]),
        ("x,p,q,r\n9,null,a,b\n8,b,a,null\n", {"labels": "p,q,r"}, {"labels": 3}, "--labels", "a b null", [[2, 3, 1], [2, 1, 3]]),
        ("x,p,q,r\n9,a,b,NA\n8,c,a,NA\n", {"labels": "p,q,r", "unranked": "last"}, None, "", "a b c", [[1, 2, 3], [2, 3, 1]]),
        ("x,a,b,c\n9,0.5,inf,0.5\n8,7,-2,30\n", {"labels": 3, "columns": "costs"}, {"labels": 3}, "--columns", "a b c", [[1, 2, 1], [2, 1, 3]]),
        ("x,a,b,c\n8,7,,30\n", {"labels": 3, "columns": "scores", "unranked": "last"}, {"labels": 3, "columns": "scores"}, "--unranked", "a b c", [[2, 3, 1]]),
        ("2,1,3\n0.5,1,2,2\n0.7,2,1,1\n", {"columns": "ranks"}, {}, "--columns", "L1 L2 L3", [[1, 2, 2], [2, 1, 1]]),
        ("3,1,2\n1,2,3\n1,3,2\n2,3,1\n", {"columns": "ranks"}, None, "", "L1 L2 L3", [[3, 1, 2], [1, 2, 3], [1, 3, 2], [2, 3, 1]]),
        ("A1 L1 L2\nDOUBLE NUMERIC NUMERIC\n\n0.5 2 1\n", {"columns": "ranks"}, None, "", "L1 L2", [[2, 1]]),
        ("smoker,town,liked\nsmoker,n,a>b\nother,n,b>a\n", {}, None, "", "a b", [[1, 2], [2, 1]]),
        ("b,c,a\na,b,c\nc,a,b\n", {"labels": 3, "columns": "orderings"}, {}, "--labels 3", "a b c", [[3, 1, 2], [1, 2, 3], [2, 3, 1]]),
        ("x,a,b,c\n9,1,2,\n8,2,3,1\n", {"labels": 3, "columns": "ranks", "unranked": "last"}, {}, "--labels a,b,c", "a b c", [[1, 2, 3], [2, 3, 1]]),
        ("Poll\nx\torder\nn\tc;a;b;\ns\tb;c;a;\n", {}, None, "", "a b c", [[2, 3, 1], [3, 1, 2]]),
        ("Poll\n\nwon\nc>b\na>b\nc>a\n", {"unranked": "unknown"}, {}, "--unranked", "a b c", [[nan, 2, 1], [1, 2, nan], [2, nan, 1]]),
        (",b>a\n1,a>b\n", {}, None, "", "a b", [[2, 1], [1, 2]]),
        ("p q\ny z\nz y\n", {"labels": "p,q"}, None, "", "y z", [[1, 2], [2, 1]]),
        ("made,by,us\nx,1,2\n0.5,2,1\n", {"header": 2, "columns": "ranks"}, None, "", "1 2", [[2, 1]]),
    ],
)  # fmt: skip
def test_a_kind_of_table(read, tmp_path, text, options, careless, flag, labels, ranks):
    data = read(text, **options)
    assert data.labels == labels.split()
    np.testing.assert_array_equal(data.y, ranks)
    if careless is not None:
        advised = advice(tmp_path / "table.csv", **careless)
        assert flag in advised or command_text(flag.split()) in advised


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
@pytest.mark.parametrize(
    ("rows", "first_label", "feature", "own"),
    [
        (QUALTRICS, "Ice - cold", "Q2", "IPAddress"),
        (
            [*QUALTRICS[:2], ['"{""ImportId"":""x""}"'] * 7, *QUALTRICS[2:]],
            "Ice - cold",
            "Q2",
            "IPAddress",
        ),
        (SURVEYMONKEY, "Ice", "Age", "Respondent ID"),
        (
            [
                ["Timestamp", "Email Address", "Rank [Ice]", "Rank [Fog]", "Rank [Sun]", "Age"],
                *([*row[:2], *row[3:]] for row in QUALTRICS[2:]),
            ],
            "Ice",
            "Age",
            "Email Address",
        ),
    ],
)
def test_survey_exports(tmp_path, rows, first_label, feature, own, suffix):
    path = tmp_path / f"export.{suffix}"
    path.write_text(as_csv(rows))
    if suffix == "xlsx":
        book = openpyxl.Workbook()
        for row in csv.reader(as_csv(rows).splitlines()):
            book.active.append([int(cell) if cell.isdigit() else cell or None for cell in row])
        book.save(path)
    data = wekalr.read(path)
    assert (data.labels, data.y.tolist()) == ([first_label, "Fog", "Sun"], RANKS)
    assert data.X.to_dict("list") == {feature: [30, 31, 32]} and own in " ".join(data.notes)
    assert list(wekalr.read(path, keep=[own], nominal=[own]).X) == [own]


def test_a_grid_of_ratings_is_not_taken_for_ranks(read):
    text = "Q [a],Q [b],Q [c]\n3,3,1\n2,3,3\n"
    assert read(text).labels == []
    with pytest.raises(wekalr.FormatError, match="scores"):
        read(text, labels="Q")


def test_unranked_labels_go_below_all_that_a_row_names(read):
    text = "@relation r\n@attribute L RANKING {a,b,c,d}\n@data\nd\na>b|c\na>b|c>d\n?\n"
    for data in (
        read(text, "t.xarff", unranked="last"),
        read('"ranking:a;b;c;d"\n' + text.split("@data\n")[1], unranked="last"),
    ):
        found = [{"abcd"[a] + "abcd"[b] for a, b in np.argwhere(row)} for row in data.preferences]
        assert found == [{"da", "db", "dc"}, {"ab", "ad", "bd", "cd"}, {"ab", "cd"}, set()]


def test_an_arff_attribute_that_merely_holds_the_sign(read, tmp_path):
    text = ARFF.format("base {A>G,C>A,G>C}", "y numeric") + "A>G,1\nC>A,2\nG>C,3\n"
    data = read(text, "t.arff")
    assert (data.labels, data.target.name) == ([], "y")
    assert "--labels base" in advice(tmp_path / "t.arff")
    assert read(text, "t.arff", labels="base", unranked="last").labels == ["A", "C", "G"]
    last = ARFF.format("y numeric", "base string") + "1,A>G\n2,G>C\n3,C>A\n"
    assert read(last, "t.arff", unranked="unknown").labels
    news = ARFF.format("y numeric", "text string") + "".join(
        f"1,'<{n}> up {n}'\n" for n in range(3)
    )
    assert read(news, "t.arff").target.name == "text"


def test_what_was_inferred_is_said(read, tmp_path):
    text = "Café survey\n\nx;;a;b;c\n1,5;;1;0;2\n;;;;\n2,5;;0;2;1\n".encode("cp1252")
    notes = " ".join(read(text, columns="ranks").notes)
    for fact in (
        "cp1252",
        "semicolons",
        "line 3",
        "1 empty row",
        "1 empty column",
        "'a', 'b', 'c'",
        "from 0",
        "decimal",
    ):
        assert fact in notes
    path = tmp_path / "table.csv"
    out = tmp_path / "out.xarff"
    said = cli("convert", path, out, "--columns", "ranks").err
    assert said == f"note: {path}: {as_flags(notes)}\nWrote 2 rows to {out}\n"
    assert "note" not in cli("info", out).err + cli("convert", path, out, "--quiet").err
    shown = cli("info", path, "--quiet").out
    assert "cp1252" in shown and re.search(r"\nx +numeric", shown)
    assert read("x,ranking\n1,a>b\n").notes == [] == wekalr.load("demo-commute").notes


def test_encodings_and_delimiters_can_be_stated(read):
    text = "x:ranking\nŁódź:a>b\n"
    assert list(read(text.encode("cp1250"), encoding="cp1250", delimiter=":").X["x"]) == ["Łódź"]
    with pytest.raises(wekalr.FormatError, match="`encoding=`"):
        read(b"x,ranking\n\x81,a>b\n")
    with pytest.raises(wekalr.FormatError, match="`encoding='utf-16-le'`"):
        read("x,ranking\n1,a>b\n".encode("utf-16-le"))
    assert read("x,ranking\n1,a>b\n".encode("utf-16-le"), encoding="utf-16-le").labels == ["a", "b"]
    assert list(read("x,ranking\n\xa0€😀é😀,a>b\n").X["x"]) == ["€😀é😀"]


@pytest.mark.parametrize("pattern", ["dd/MM/yyyy", "%d/%m/%Y"])
def test_missing_codes_and_dates(read, pattern):
    text = "n,day,kind,ranking\n-99.0,02/03/2024,refused,a>b\n1,-99,x,b>a\n"
    data = read(text, missing=[-99, "refused"], date_format=pattern)
    assert values_of(data.X) == [[None, 1], [pd.Timestamp(2024, 3, 2), None], [None, "x"]]
    with pytest.raises(wekalr.FormatError, match="line 3: '02/30/2024'"):
        read(text.replace("1,-99", "1,02/30/2024"), date_format=pattern)
    typed = read(ARFF.format("n numeric", "c {no,x}") + "-99,no\n1,x\n", "t.arff", missing="-99,no")
    assert values_of(typed.X) == [[None, 1]] and list(typed.target.cat.categories) == ["x"]


def test_a_repeated_flag_adds_up(tmp_path):
    (tmp_path / "in.csv").write_text('ID,Age,"a,b",c,d,ranking\n1,2,3,4,5,a>b\n')
    for flags, left in (
        (["--ignore", "ID", "--ignore", "a,b", "--ignore", "Age,c"], ["d"]),
        (["--keep", "c", "--keep", "ID"], ["ID", "c"]),
    ):
        facts = json.loads(cli("info", tmp_path / "in.csv", "--json", *flags).out)
        assert [feature["name"] for feature in facts["features"]] == left


@pytest.mark.parametrize(
    "text",
    [
        "town\nNew York\nLos Angeles\n",
        "street\n12 Main\n14 High\n",
        "home town\nNew York\nSan Jose\n",
    ],
)
def test_a_one_column_file_is_not_split_on_its_spaces(read, text):
    header, *rows = text.splitlines()
    assert read(text).X.to_dict("list") == {header: rows}


@pytest.mark.parametrize(
    ("text", "features", "labels"),
    [
        ("my order\na > b\nb>a\n", [], ["a", "b"]),
        ("my order\na>b\nb>a\n", [], ["a", "b"]),
        ("ale>green tea\ngreen tea>ale\n", [], ["ale", "green tea"]),
        ('order\n"a;b;"\n"b;a;"\n', [], ["a", "b"]),
        ('"x\ty",ranking\n"p\tq",a>b\n"r\ts",b>a\n', ["x\ty"], ["a", "b"]),
        ("x order\n1.5 a;b;\n2.5 b;a;\n", ["x"], ["a", "b"]),
        ("Survey\n\nx;order\nso, so;a>b\nso, so;b>a\n", ["x"], ["a", "b"]),
    ],
)
def test_a_delimiter_inside_rankings_or_values_is_not_the_files(read, text, features, labels):
    data = read(text)
    assert (list(data.X), list(data.labels)) == (features, labels)
    assert data.y.tolist() == [[1, 2], [2, 1]]


def test_ordinary_data_keeps_its_columns(tmp_path):
    text = "@relation 'm: -C 2'\n@attribute y1 {0,1}\n@attribute y2 {0,1}\n@attribute Text string\n@attribute ranking numeric\n@data 1,0,'a <b> c',5\n1,1,'d <e> f',6\n"
    (tmp_path / "in.arff").write_text(text)
    for flags in (["--labels", "none"], ["--target", "y1"]):
        assert cli("convert", tmp_path / "in.arff", tmp_path / "out.arff", *flags).status == 0
        assert (
            weka_load(tmp_path / "out.arff").toString()
            == weka_load(tmp_path / "in.arff").toString()
        )
    (tmp_path / "in.csv").write_text("a,b\n1.5,x\n?,?\n2.5,y\n")
    assert cli("convert", tmp_path / "in.csv", tmp_path / "out.csv").status == 0
    assert (tmp_path / "out.csv").read_text() == (tmp_path / "in.csv").read_text()
    assert "has no rankings" in cli("evaluate", tmp_path / "in.csv").err


def test_what_scipy_reads_is_text(tmp_path):
    (tmp_path / "t.arff").write_text(ARFF.format("c {x,y}", "ranking {a>b,b>a}") + "x,a>b\n?,b>a\n")
    records = scipy.io.arff.loadarff(tmp_path / "t.arff")[0]
    for source in (records, pd.DataFrame(records)):
        data = wekalr.read(source)
        assert values_of(data.X) == [["x", None]] and data.labels == ["a", "b"]


@pytest.mark.parametrize(
    ("content", "kind"),
    [
        (bz2.compress(b"x,ranking\n"), "bzip2"),
        (gzip.compress(b"RDX3\nX\n\x00\x00"), "R's data"),
        ((FIXTURES / "v1-lrt.wekalr").read_bytes(), "a wekalr model"),
        (b"\xac\xed\x00\x05sr", "a Weka model"),
        (pickle.dumps([1]), "pickle"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_kind_of_file_that_we_do_not_read_is_named(read, content, kind):
    with pytest.raises(wekalr.FormatError, match=kind):
        read(content, "data")


@pytest.mark.parametrize(
    ("line", "cause"),
    [("2: 1,4", "no alternative 4"), ("2: 1,{2,1}", "1 twice"), ("2,1,2", "expected a comment")],
)
def test_a_faulty_preflib_line_is_named(read, line, cause):
    with pytest.raises(wekalr.FormatError, match=f"line 3: .*{cause}"):
        read(f"# ALTERNATIVE NAME 1: a\n# ALTERNATIVE NAME 2: b\n{line}\n", "t.toi")


def test_a_preflib_file_that_is_cut_short_is_refused(read):
    with pytest.raises(wekalr.FormatError, match="9 voters, but its counts add up to 2"):
        read(
            "# NUMBER VOTERS: 9\n# ALTERNATIVE NAME 1: a\n# ALTERNATIVE NAME 2: b\n2: 1,2\n",
            "t.soc",
        )


def test_preflib_does_not_lose_features_unasked(tmp_path, commute):
    with pytest.raises(wekalr.DataError, match="would lose the features"):
        wekalr.write(commute, tmp_path / "out.soc")
