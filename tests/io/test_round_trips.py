import random

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, note
from hypothesis import strategies as st
from support import (
    assert_same_data,
    benchmark,
    nan,
    rows_of,
    shared,
    shared_names,
    values_of,
    weka_load,
)

import wekalr
from wekalr.datasets.registry import benchmarks
from wekalr.rankings.encodings import has_ties

FORMS = [
    ("xarff", "ranking"),
    ("xarff.gz", "ranking"),
    ("arff", "fantail"),
    *(
        (suffix, form)
        for suffix in ("arff", "csv", "tsv", "xlsx", "parquet")
        for form in ("ranking", "ranks", "orderings")
    ),
]
AWKWARD = [
    *(
        "?",
        "NA",
        "1",
        "2",
        "01",
        "1,5",
        "2024-01-01",
        "ranking",
        "rank:a",
        "ordering:1",
        "id:x",
        "as-is:x",
    ),
    *(
        "L",
        "L1",
        "L2",
        "targets",
        "a>b",
        "a;b",
        "'",
        "'1",
        "=a",
        "_x0041_",
        "Total",
        "Unnamed: 0",
        "sep=;",
    ),
]
texts = st.one_of(
    st.sampled_from(AWKWARD),
    st.text("ab1 \t\r\n'\"\\,;%{}>|=?#@\x00\x1a\xa0é", max_size=4),
    st.text(st.characters(codec="utf-8"), max_size=3),
)


@st.composite
def datasets(draw, form):
    n = draw(st.integers(1, 5))

    def column(values):
        return draw(st.lists(st.none() | values, min_size=n, max_size=n))

    kinds = [
        lambda: np.array(column(st.floats() | st.integers(0, 3)), dtype=float),
        lambda: pd.Categorical(column(texts)),
        lambda: pd.array(column(texts), dtype="string"),
        lambda: np.array(column(st.integers(-4 * 10**12, 4 * 10**12)), dtype="datetime64[ms]"),
    ]
    names = draw(st.lists(texts, max_size=4, unique=True))
    X = pd.DataFrame({name: draw(st.sampled_from(kinds))() for name in names}, index=range(n))
    labels = draw(st.lists(texts.filter(bool), min_size=2, max_size=4, unique=True))
    rng = np.random.default_rng(draw(st.integers(0, 1000)))
    y = rng.random((n, len(labels)))
    y = y if form == "orderings" else (y * draw(st.sampled_from([2, 1000]))).round()
    y[rng.random(y.shape) < draw(st.sampled_from([0, 0.4]))] = nan
    if form == "ranking" and draw(st.booleans()):
        y = (y[:, :, None] < y[:, None, :]) & (rng.random((n, len(labels), len(labels))) < 0.5)
    return wekalr.Dataset(X, y, labels)


@pytest.mark.parametrize(("suffix", "form"), FORMS)
@given(source=st.data())
@pytest.mark.slow
def test_hostile_datasets_survive(tmp_path, suffix, form, source):
    data = source.draw(datasets(form))
    path = tmp_path / f"data.{suffix}"
    wekalr.write(data, path, write_as=form)
    note(repr(path.read_bytes()[:300]))
    assert_same_data(wekalr.read(path), data)


LIKE_ANSWERS = ["id", "Choice 1", "Choice 2", "Timestamp", "Rank [a]", "Rank [b]", "Na", "aa", "AA"]


@st.composite
def plain_datasets(draw):
    n = draw(st.integers(1, 6))
    few = draw(st.lists(texts | st.sampled_from(LIKE_ANSWERS), min_size=1, max_size=3))

    def column(values):
        return draw(st.lists(st.none() | values, min_size=n, max_size=n))

    kinds = [
        lambda: np.array(column(st.floats() | st.integers(1, 3)), dtype=float),
        lambda: pd.Categorical(column(st.sampled_from(few))),
        lambda: pd.array(column(texts), dtype="string"),
    ]
    name = texts | st.sampled_from([*LIKE_ANSWERS, *few])
    names = draw(st.lists(name, min_size=1, max_size=4, unique=True))
    return wekalr.Dataset(pd.DataFrame({x: draw(st.sampled_from(kinds))() for x in names}))


def assert_same_plain_data(found, expected):
    def columns_of(data):
        table = data.X if data.target is None else data.X.assign(**{data.target.name: data.target})
        return dict(zip(table, values_of(table), strict=True))

    assert list(columns_of(found).items()) == list(columns_of(expected).items())
    assert (found.labels, found.groups is None) == ([], expected.groups is None)


@pytest.mark.parametrize("suffix", ["arff", "csv", "tsv", "xlsx", "parquet"])
@given(data=plain_datasets())
@pytest.mark.slow
def test_hostile_plain_data_survives(tmp_path, suffix, data):
    wekalr.write(data, path := tmp_path / f"data.{suffix}")
    note(repr(path.read_bytes()[:300]))
    assert_same_plain_data(wekalr.read(path), data)


@pytest.mark.parametrize("name", shared_names("ordinary", "*.arff"))
def test_ucis_sets_go_to_every_format_and_back(tmp_path, name):
    data = wekalr.read(source := shared(f"ordinary/{name}"))
    for suffix in ("arff", "xarff", "arff.gz", "csv", "tsv", "xlsx", "parquet"):
        wekalr.write(data, tmp_path / f"data.{suffix}")
        copy = wekalr.read(tmp_path / f"data.{suffix}")
        assert_same_plain_data(copy, data)
        wekalr.write(copy, tmp_path / "back.arff")
        rows = [list(map(str, weka_load(path))) for path in (source, tmp_path / "back.arff")]
        assert rows[0] == rows[1]


@pytest.mark.parametrize("form", ["ranking", "orderings"])
@pytest.mark.parametrize(
    "labels", [["a>b", "c", "d"], ["\\=1", "a|\r%", "b|b;"], ["0\x1f", "1", "2"]]
)
def test_blank_texts_and_labels_like_rankings_survive(tmp_path, form, labels):
    X = pd.DataFrame({"t": pd.Categorical(["", "\xa0", "n"]), "empty": pd.Categorical([""] * 3)})
    data = wekalr.Dataset(X, [[1, 2, 3]] * 3, labels)
    wekalr.write(data, tmp_path / "data.tsv", write_as=form)
    assert_same_data(wekalr.read(tmp_path / "data.tsv"), data)


def test_a_label_may_have_its_columns_name(tmp_path):
    data = wekalr.Dataset(pd.DataFrame(index=[0, 1]), [[1, 2], [nan, 1]], ["a", "ranking"])
    wekalr.write(data, tmp_path / "data.csv", write_as="ranking")
    assert_same_data(wekalr.read(tmp_path / "data.csv"), data)


@pytest.mark.parametrize("name", benchmarks())
def test_benchmarks_survive(tmp_path, name, request):
    data = benchmark(name)
    known = benchmarks()[name]
    assert (*data.X.shape, len(data.labels)) == (known.rows, known.features, known.labels)
    data = data if request.config.getoption("--full") else rows_of(data, slice(25))
    for suffix, form in [
        pair for pair in FORMS if pair[1] != "orderings" or not has_ties(data.y).any()
    ]:
        wekalr.write(data, tmp_path / f"data.{suffix}", write_as=form)
        assert_same_data(wekalr.read(tmp_path / f"data.{suffix}"), data)


@pytest.mark.parametrize(("suffix", "form"), [pair for pair in FORMS if pair[0] != "tsv"])
def test_a_mutated_file_gives_a_dataset_or_a_format_error(tmp_path, suffix, form, request):
    data = rows_of(wekalr.load("demo-incomplete"), slice(4))
    path = tmp_path / f"data.{suffix}"
    data.X["when"] = pd.to_datetime(["2020-01-02"] * 4)
    data.weights[1] = 2 if "arff" in suffix else 1
    wekalr.write(data, path, write_as=form)
    count = 25 if suffix in ("xlsx", "parquet") else 150
    check_mutations(path, count * (20 if request.config.getoption("--full") else 1))


SAMPLES = {
    "a.toi": "# DATA TYPE: toi\n# NUMBER ALTERNATIVES: 3\n# NUMBER VOTERS: 5\n"
    + "".join(f"# ALTERNATIVE NAME {at}: {name}\n" for at, name in enumerate("abc", 1))
    + "3: 1,{2,3}\n2: 3,1\n",
    "forms.csv": "Timestamp,Age,Rank [a],Rank [b]\n3/4/2024 9:00:00,3,1st,2nd\n"
    "3/4/2024 9:05:00,5,2nd,1st\n",
    "qualtrics.csv": "StartDate,ResponseId,Q1,Q2_1,Q2_2\n"
    "Start Date,Response ID,Age,Rank - a,Rank - b\n"
    + ",".join(f'"{{""ImportId"":""q{at}""}}"' for at in range(5))
    + "\n2024-03-04 09:00:00,R_1,3,1,2\n2024-03-04 09:05:00,R_2,5,2,1\n",
}


@pytest.mark.filterwarnings("ignore::wekalr.WekaLRWarning")
@pytest.mark.parametrize("name", SAMPLES)
def test_so_does_a_mutated_export(tmp_path, name, request):
    (tmp_path / name).write_text(SAMPLES[name])
    assert wekalr.read(tmp_path / name).labels[:2] == ["a", "b"]
    check_mutations(tmp_path / name, 3000 if request.config.getoption("--full") else 100)


def check_mutations(path, count):
    original = path.read_bytes()
    rng = random.Random(1)
    refused = 0
    pieces = [
        b"",
        *(bytes([byte]) for byte in b"\n\r ,;'\"\\%{}>|=?@:-.09e\x00\xff"),
        b"1e999",
        b"{0 1}",
    ]
    for _ in range(count):
        content = bytearray(original)
        for _ in range(rng.randint(1, 3)):
            at = rng.randrange(len(content) + 1)
            copied = rng.randrange(len(original))
            content[at : at + rng.choice([0, 1, 1, 5, 60])] = rng.choice(
                [*pieces, original[copied : copied + 20]]
            )
        path.write_bytes(content)
        try:
            data = wekalr.read(path)
        except wekalr.FormatError as error:
            assert error.path == str(path) and (error.line or 1) <= len(content.splitlines()) + 1
            refused += 1
        else:  # whatever was made of it is a sound dataset
            wekalr.write(data, copy := path.with_name("copy.xarff"))
            if data.labels:
                assert_same_data(wekalr.read(copy), data)
    assert refused


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
def test_a_lone_ranking_column_whose_header_ends_in_a_space(tmp_path, suffix):
    data = wekalr.Dataset(np.zeros((1, 0)), [[1, 2, nan]], ["b", "a", "c "])
    wekalr.write(data, tmp_path / f"data.{suffix}")
    assert_same_data(wekalr.read(tmp_path / f"data.{suffix}"), data)


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "parquet", "xarff", "xrff", "json"])
def test_what_was_read_can_be_changed_in_place(tmp_path, suffix):
    X = pd.DataFrame({"age": [30.0, 41.0], "region": pd.Categorical(["north", "south"])})
    path = tmp_path / f"survey.{suffix}"
    wekalr.write(wekalr.Dataset(X, [[1, 2], [2, 1]], weights=[0.5, 2]), path)
    data = wekalr.read(path)

    data.X.loc[0, "age"] = 31
    data.X.loc[0, "region"] = "south"
    data.weights[0] = 3

    assert data.X.to_numpy().tolist() == [[31, "south"], [41, "south"]]
    assert data.weights.tolist() == [3, 2]
