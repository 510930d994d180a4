import gzip
import json

import numpy as np
import pandas as pd
import pytest
from support import assert_same_data, nan, shared, shared_names, values_of, weka_load

import wekalr
from wekalr.io import limits

HEADER = (
    "@relation r\n@attribute x numeric\n@attribute c {a,'b c'}\n@attribute L RANKING "
    "{p,q,r}\n@data\n"
)


def read_text(tmp_path, text, name="data.xarff", **options):
    path = tmp_path / name
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return wekalr.read(path, **options)


@pytest.mark.parametrize("name", shared_names("arff-cases/good", "*.xarff"))
def test_good_cases(name):
    path = shared(f"arff-cases/good/{name}")
    expected = json.loads(path.with_suffix(".json").read_text("utf-8"))
    data = wekalr.read(path)
    rows = [
        [x.isoformat() if hasattr(x, "isoformat") else x for x in row]
        for row in zip(*values_of(data.X), strict=True)
    ]
    assert (list(data.X), data.labels, rows) == (
        expected["features"],
        expected["labels"],
        expected["rows"],
    )
    assert list(data.weights) == expected["weights"]
    for found, text in zip(data.preferences, expected["rankings"], strict=True):
        stated = np.zeros_like(found)
        for chain in filter(None, text.split("|")):
            places = [data.labels.index(label) for label in chain.split(">")]
            stated[places[:-1], places[1:]] = True
        reachable = sum(np.linalg.matrix_power(stated, n) for n in range(1, len(stated))) > 0
        np.testing.assert_array_equal(found, reachable)


@pytest.mark.parametrize("name", shared_names("arff-cases/bad", "*.xarff"))
def test_bad_cases(name):
    path = shared(f"arff-cases/bad/{name}")
    expected = json.loads(path.with_suffix(".json").read_text())
    with pytest.raises(wekalr.FormatError) as caught:
        wekalr.read(path)
    assert caught.value.path == str(path) and expected["line"] in (None, caught.value.line)
    assert (expected["mentions"] or "") in caught.value.cause


@pytest.mark.parametrize(
    ("declaration", "rows"),
    [
        ("numeric", ["1d", "2.5F", "0x1.8p1", "-Infinity", "NaN", "5.", "' 7 '", "1e400", "?"]),
        ("integer (0,9]", ["3 % a comment", "4,{2}", "{0 5}", "{0 6} {0.5}", "{}"]),
        (
            "string",
            [
                r"'a\tb\\\n\101\7\q'",
                '"it\'s"',
                "'%'",
                "'{'",
                "'?'",
                "?",
                "a\u00a0b",
                "a\u2028b",
                "a\\b",
            ],
        ),
        ("{'',' ','a,b',\"}\",é}", ["''", "' '", '"a,b"', "'}'", "é", "{}"]),
        ("date", ["2020-02-29T23:59:58", "?", "{}"]),
        ('date "yyyyMMddHHmm"', ["202001021530"]),
        (
            'date "EEE, d MMM yyyy h:mm a Z"',
            ["'Wed, 4 Jul 2001 12:08 AM -0700'", "'Thu, 5 July 2001 1:08 PM +0530'"],
        ),
        (
            "date \"dd.MM.yy 'o''clock' H s.S X\"",
            ['"01.02.03 o\'clock 4 5.6 Z"', '"01.02.98 o\'clock 4 5.600 +01"'],
        ),
        ('date "yyyy-DDD"', ["2020-366"]),
    ],
)
def test_values_are_those_of_wekas_loader(tmp_path, declaration, rows):
    text = f"@relation r\n@attribute x {declaration}\n@data\n" + "\n".join(rows) + "\n"
    data = read_text(tmp_path, text, "data.arff", target="x")
    expected = wekalr.from_instances(weka_load(tmp_path / "data.arff"), weights="w")
    assert values_of(data.target.to_frame()) == values_of(expected[["x"]])
    assert list(data.weights) == list(expected["w"])


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", "\r").encode(),
        lambda text: text.encode("utf-16"),
        lambda text: text.encode("latin-1"),
        lambda text: gzip.compress(text.encode("utf-8-sig")),
        lambda text: text.replace(">", " > ").encode(),
        lambda text: text.replace("q>", "'q'>").encode(),
        lambda text: text.replace("\n", " % note\n\n").encode(),
    ],
)
def test_other_ways_of_saving_read_the_same(tmp_path, save):
    text = (HEADER + "1,a,q>p>r\n2,'b c',r>p\n").replace("b c", "b é")
    assert_same_data(read_text(tmp_path, save(text), "saved.xarff"), read_text(tmp_path, text))


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("1,a,p>q>p", "'p' twice"),
        ("1,a,p>>q", "empty place"),
        ("1,a,p>q|q>r|r>p", "cycle"),
        ("1,a,p>z", "unknown label 'z'"),
        ("1,a", "2 values"),
        ("1,a,p>q,5", "4 values"),
        ("1_0,a,p>q", "not a number"),
        ("nan,a,p>q", "not a number"),
        ("١,a,p>q", "not a number"),
        ("1,'b c,p>q", "quote"),
        ("1,a,p>q,{-1}", "weight"),
        ("{1 a,0 1}", "out of order"),
        ("{3 a}", "not from 0 to 2"),
    ],
)
@pytest.mark.parametrize("good_rows", [1, 30_000])
def test_an_error_names_the_first_faulty_line(tmp_path, row, cause, good_rows):
    with pytest.raises(wekalr.FormatError, match=cause) as caught:
        read_text(tmp_path, HEADER + "1,a,p>q>r\n" * good_rows + f"{row}\nworse,a,p>q\n1\n")
    assert caught.value.line == good_rows + 6


def test_ties_stay_ranks_and_other_partial_orders_do_not(tmp_path):
    tied = read_text(tmp_path, HEADER + "1,a,q>p|q>r\n1,a,p|r\n1,a,q=r>p\n")
    np.testing.assert_array_equal(tied.y, [[2, 1, 2], [1, nan, 1], [2, 1, 1]])
    partial = read_text(tmp_path, HEADER.replace("q,r}", "q,r,s}") + "1,a,p>q|r>s\n")
    with pytest.raises(wekalr.DataError, match=r"data\.preferences"):
        _ = partial.y


@pytest.mark.parametrize("form", ["ranking", "ranks", "orderings", "fantail"])
def test_what_we_write_loads_in_weka_to_the_bit(tmp_path, form):
    numbers = [5e-324, 1.7976931348623157e308, -0.0, 0.1 + 0.2, np.inf, 1e22]
    texts = ["?", "it's", "a\\b\n", "%{,}", "", "\x1e東"]
    dates = pd.to_datetime(["1969-12-31 23:59:59.999", None, *["2024-02-29 01:02:03.004"] * 4])
    X = pd.DataFrame({"a b": numbers, "%": pd.Categorical(texts), "'": texts, "when": dates})
    data = wekalr.Dataset(X, [[1, 2, nan]] * 6, ["x y", "?", "a>b"], weights=[1, 2, 0.1, 1, 0, 1])
    wekalr.write(data, tmp_path / "out.arff", write_as=form)
    instances = weka_load(tmp_path / "out.arff")
    if form == "fantail":
        instances.deleteAttributeAt(4)
    loaded = wekalr.from_instances(instances, weights="w")
    assert values_of(loaded[list(X)]) == values_of(X) and list(loaded["w"]) == list(data.weights)
    assert loaded["a b"].to_numpy().tobytes() == np.array(numbers).tobytes()
    assert_same_data(wekalr.read(tmp_path / "out.arff"), data)


def test_ordinary_arff_reads_with_its_class(tmp_path):
    text = "@relation r\n@attribute x numeric\n@attribute class {b,a}\n@data\n1,a\n2,b\n"
    for options in ({}, {"target": "class"}):
        data = read_text(tmp_path, text, "plain.arff", **options)
        assert list(data.X) == ["x"] and list(data.target.cat.categories) == ["b", "a"]
    with pytest.raises(wekalr.DataError, match="no rankings"):
        _ = data.y


def test_input_past_a_limit_is_refused(tmp_path, monkeypatch):
    wide = "".join(f"@attribute a{at} numeric\n" for at in range(50_000))
    labels = ",".join(f"l{at}" for at in range(limits.LABELS + 1))
    for text in (
        gzip.compress(HEADER.encode() + b"\n" * limits.LINES, 1),
        HEADER + "x" * (limits.LINE_LENGTH + 1),
        f"@relation r\n@attribute L RANKING {{{labels}}}\n@data\n",
        f"@relation r\n{wide}@attribute L RANKING {{a,b}}\n@data\n".replace("numeric", "{p,q}")
        + "{}\n" * 10_000,
    ):
        with pytest.raises(wekalr.FormatError, match="limit"):
            read_text(tmp_path, text)
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 100_000)
    with pytest.raises(wekalr.FormatError, match="limit"):
        read_text(tmp_path, gzip.compress(b"\n" * 200_000) + gzip.compress(b"\n"))


@pytest.mark.parametrize(
    "rewrite",
    [
        lambda text: "\ufeff" + text,
        lambda text: text.replace("\n", "\n\n  \n"),
        lambda text: text.replace("\n", " % a remark\n"),
        lambda text: text.rstrip(),
        lambda text: text.replace("@attribute", "@AttriBute").replace("@data", "@DATA"),
        lambda text: text.replace("{", " {  ").replace("}", " } "),
        lambda text: text.replace("numeric", "real [0, 100]"),
        lambda text: text.replace("numeric", "integer"),
        lambda text: text.replace("1.5,", "'1.5',\t"),
        lambda text: text.replace("1.5,", "15E-1,,"),
        lambda text: text.replace("1.5,a,", "1.5\ta\t"),
        lambda text: text.replace("q>p>r", "'q>p>r',"),
        lambda text: text.replace("q>p>r", "q>p|p>r"),
        lambda text: text.replace("1.5,a,q>p>r", "{0 1.5, 2 q>p>r}"),
    ],
)
def test_each_way_to_spell_a_file_gives_its_values(tmp_path, rewrite):
    data = read_text(tmp_path, rewrite(HEADER + "1.5,a,q>p>r\n?,'b c',r>p\n7,?,?\n0,a,q,{3}\n"))
    assert values_of(data.X) == [[1.5, None, 7, 0], ["a", "b c", None, "a"]]
    assert data.labels == ["p", "q", "r"] and data.weights.tolist() == [1, 1, 1, 3]
    np.testing.assert_array_equal(data.y[:3], [[2, 1, 3], [2, nan, 1], [nan, nan, nan]])
    assert not data.preferences[3].any()


def test_odd_names_dates_and_a_ranking_that_is_not_last(tmp_path):
    data = read_text(
        tmp_path,
        "@relation r\n@attribute 'größe (cm)' {1,2,'?'}\n@attribute L RANKING {x,y}\n"
        "@attribute 'it\\'s' string\n@attribute day date 'dd/MM/yyyy'\n"
        "@data\n'?',y>x,'a, b',31/01/2020\n2,x>y,?,?\n",
    )
    assert list(data.X) == ["größe (cm)", "it's", "day"]
    assert values_of(data.X) == [["?", "2"], ["a, b", None], [pd.Timestamp(2020, 1, 31), None]]
    assert data.y.tolist() == [[2, 1], [1, 2]]


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("", None, "empty"),
        (HEADER.removesuffix("@data\n"), None, "@data"),
        (HEADER.replace(" c ", " x "), 3, "'x'"),
        (HEADER + "1,a\n", 6, "3"),
        (HEADER + "one,a,p>q>r\n", 6, "not a number"),
        (HEADER + "1,z,p>q>r\n", 6, "not a declared value"),
        (HEADER + "1,a,p>z\n", 6, "unknown label 'z'"),
        (HEADER + "1,a,p>q|q>r|r>p\n", 6, "cycle"),
    ],
)
def test_a_faulty_file_is_refused_with_its_line_and_cause(tmp_path, text, line, cause):
    with pytest.raises(wekalr.FormatError, match=cause) as caught:
        read_text(tmp_path, text)
    assert caught.value.line == line
