"""XRFF, JSON, C4.5, libsvm and the other formats of Weka's users, each judged by its own program."""

import contextlib

import numpy as np
import pandas as pd
import pytest
import scipy.io
import scipy.sparse
from hypothesis import given
from hypothesis import strategies as st
from preflibtools.instances import CategoricalInstance
from sklearn.datasets import dump_svmlight_file, load_svmlight_file
from support import assert_same_data, cli, nan, values_of, weka_load

import wekalr
from wekalr.weka.bridge import jvm

NUMBERS = [4e-7, 0.1 + 0.2, -1e300, nan, 0.0, 5e-324]
CLASSES = pd.Series(pd.Categorical(list("qpqqpp"), ["q", "p"]), name="Class")
CONVERTERS = {"xrff": "XRFF", "json": "JSON", "names": "C45", "libsvm": "LibSVM"}


def by_weka(path):
    jvm.start()
    loader = jvm.java_class(f"weka.core.converters.{CONVERTERS[path.suffix[1:]]}Loader")()
    loader.setSource(jvm.java_class("java.io.File")(str(path)))
    return wekalr.from_instances(loader.getDataSet(), weights="weight")


def saved_by_weka(arff, path, class_index=None):
    instances = weka_load(arff)
    instances.setClassIndex(instances.numAttributes() - 1 if class_index is None else class_index)
    saver = jvm.java_class(f"weka.core.converters.{CONVERTERS[path.suffix[1:]]}Saver")()
    if class_index is not None:
        saver.setClassIndex(str(class_index + 1))
    saver.setInstances(instances)
    saver.setFile(jvm.java_class("java.io.File")(str(path)))
    saver.writeBatch()
    return path


def awkward(sparse=False):
    X = pd.DataFrame(
        {
            "n <1> & 'x'": pd.arrays.SparseArray(NUMBERS, fill_value=0.0) if sparse else NUMBERS,
            "kind": pd.Categorical(["?", "a b", "it's", None, 'Łódź "&"', "1:2"]),
            "text": pd.array(["a\nb <&>", None, "?", "'q'", "back\\slash", "x"], "string"),
            "day": pd.to_datetime(
                ["2020-01-02 03:04:05.678", None, *["1970-01-01 00:00:00.0"] * 4]
            ),
        }
    )
    return wekalr.Dataset(X, target=CLASSES, weights=[1, 0.1 + 0.2, 2, 1, 1, 4e-7], name="r & s")


@pytest.mark.parametrize("sparse", [False, True])
@pytest.mark.parametrize("ending", ["xrff", "json"])
def test_wekas_loader_and_ours_get_every_value_to_the_bit(tmp_path, ending, sparse):
    data = awkward(sparse)
    wekalr.write(data, path := tmp_path / f"a.{ending}")
    expected = values_of(data.X.assign(Class=data.target, weight=data.weights))
    assert values_of(by_weka(path)) == expected
    back = wekalr.read(path)
    assert values_of(back.X.assign(Class=back.target, weight=back.weights)) == expected
    assert (back.name, list(back.X)) == (data.name, list(data.X))
    assert isinstance(back.X.dtypes.iloc[0], pd.SparseDtype) == sparse


@pytest.mark.parametrize("ending", ["xrff", "json"])
@given(text=st.text(st.sampled_from("ab '\"\\nt\n\r\t?<&{,%:é@-"), min_size=1, max_size=5))
def test_any_text_comes_back_from_both_loaders_or_is_refused(tmp_path_factory, ending, text):
    X = pd.DataFrame({"s": pd.array([text], "string"), "c": pd.Categorical([text])})
    path = tmp_path_factory.mktemp("t") / f"a.{ending}"
    try:
        wekalr.write(wekalr.Dataset(X, target=[1.0]), path)
    except wekalr.DataError:
        assert text != text.strip() or text == "'?'"
        return
    assert values_of(wekalr.read(path).X) == values_of(by_weka(path))[:2] == [[text], [text]]


@pytest.mark.parametrize("ending", ["xrff", "json", "json.gz"])
def test_rankings_and_counts_come_back(tmp_path, commute, ending):
    data = wekalr.Dataset(commute.X, commute.y, commute.labels, counts=np.arange(240) % 3 + 1)
    wekalr.write(data, tmp_path / f"a.{ending}")
    assert_same_data(back := wekalr.read(tmp_path / f"a.{ending}"), data)
    np.testing.assert_array_equal(back.counts, data.counts)


@pytest.mark.parametrize("ending", ["xrff", "json"])
def test_what_weka_saves_reads_as_its_arff_does(tmp_path, ending):
    (tmp_path / "a.arff").write_text(
        "@relation r\n@attribute k {'?','a b'}\n@attribute n numeric\n@attribute s string\n"
        "@attribute d date 'yyyy-MM-dd HH'\n@data\n'?',1.5,'l1\\nl2','2020-01-02 03',{0.5}\n"
        "'a b',?,'it\\'s',?\n{0 'a b',2 '?'}\n"
    )
    expected = wekalr.read(tmp_path / "a.arff", target="k")
    data = wekalr.read(saved_by_weka(tmp_path / "a.arff", tmp_path / f"a.{ending}", 0))
    assert values_of(data.X) == values_of(expected.X) and data.target.equals(expected.target)
    assert data.weights.tolist() == [0.5, 1, 1]


def test_c45_in_both_directions(tmp_path):
    X = pd.DataFrame({"tiny n": NUMBERS, "kind": pd.Categorical(["a b", None, *"xyxy"])})
    wekalr.write(wekalr.Dataset(X, target=CLASSES), tmp_path / "a.names")
    expected = values_of(X.assign(Class=CLASSES))
    assert values_of(by_weka(tmp_path / "a.names"))[:3] == expected
    for name in ("a.names", "a.data"):
        back = wekalr.read(tmp_path / name)
        assert values_of(back.X.assign(Class=back.target)) == expected

    wekalr.write(wekalr.Dataset(X.assign(**{"tiny n": 1.5}), target=CLASSES), tmp_path / "b.arff")
    back = wekalr.read(saved_by_weka(tmp_path / "b.arff", tmp_path / "b.names"))
    assert values_of(back.X) == [[1.5] * 6, expected[1]] and list(back.target) == expected[2]


def test_c45_as_people_write_it_and_a_data_file_beside_prose(tmp_path):
    (tmp_path / "a.names").write_text(
        "| a remark\n>50K, <=50K.\n\nid: ignore.\nage: continuous. | years\njob: a\\,b,\n  St. Paul.\n"
    )
    (tmp_path / "a.data").write_text("7, 39, a\\,b, <=50K.\n\n8, ?, St. Paul, >50K\n")
    data = wekalr.read(tmp_path / "a.data")
    assert values_of(data.X) == [[39, None], ["a,b", "St. Paul"]]
    assert list(data.target) == ["<=50K", ">50K"]
    (tmp_path / "b.names").write_text("1. Title: Iris Plants\nIt has three classes.\n")
    (tmp_path / "b.data").write_text("5.1,3.5,setosa\n4.9,3.0,setosa\n")
    assert wekalr.read(tmp_path / "b.data").X.shape == (2, 3)


def test_c45s_other_file_is_not_replaced_unasked(tmp_path):
    (tmp_path / "a.data").write_text("x,c\n1,p\n2,q\n")
    convert = ["convert", tmp_path / "a.data", tmp_path / "a.names", "--target", "c", "--force"]
    assert "is the input" in cli(*convert).err
    with pytest.raises(wekalr.WekaLRError, match=r"a\.data exists"):
        wekalr.write(wekalr.read(tmp_path / "a.data", target="c"), tmp_path / "a.names")
    assert (tmp_path / "a.data").read_text() == "x,c\n1,p\n2,q\n"


@pytest.mark.parametrize("zero_based", [False, True])
def test_libsvm_from_0_or_from_1_with_its_queries(tmp_path, zero_based):
    X = np.array([[0.5, 0, 0], [0, 0, 0], [0, 4e-7, -3]])
    path = tmp_path / "a.txt"
    dump_svmlight_file(
        X, [1, -1, 1], str(path), zero_based=zero_based, query_id=[7, 7, 9], comment="c"
    )
    data = wekalr.read(path)
    assert list(data.X) == (["A0", "A1", "A2"] if zero_based else ["A1", "A2", "A3"])
    assert (data.X.to_numpy() == X).all() and list(data.groups) == [7, 7, 9]

    wekalr.write(data, tmp_path / "b.libsvm")
    matrix, y, queries = load_svmlight_file(
        tmp_path / "b.libsvm", zero_based=zero_based, query_id=True
    )
    assert (matrix.toarray() == X).all() and list(y) == [1, -1, 1] and list(queries) == [7, 7, 9]


def test_libsvm_keeps_every_bit_and_says_what_it_loses(tmp_path):
    data = wekalr.Dataset(pd.DataFrame({"n": NUMBERS, "m": 1.0}), target=CLASSES, weights=[2] * 6)
    with pytest.raises(wekalr.DataError, match="the weights and the categories' names in 'Class'"):
        wekalr.write(data, tmp_path / "a.libsvm")
    with pytest.warns(wekalr.WekaLRWarning):
        wekalr.write(data, tmp_path / "a.libsvm", allow_loss=True)
    expected = [values_of(data.X)[0], [1] * 6, [0, 1, 0, 0, 1, 1]]
    assert values_of(by_weka(tmp_path / "a.libsvm"))[:3] == expected
    matrix, _ = load_svmlight_file(tmp_path / "a.libsvm")
    np.testing.assert_array_equal(matrix.toarray()[:, 0], NUMBERS)


def test_a_test_file_that_lacks_the_first_or_last_index_keeps_its_columns(tmp_path):
    (tmp_path / "train.libsvm").write_text("1 0:1\n2 1:1\n3 2:1\n" * 3)
    (tmp_path / "test.libsvm").write_text("2 1:1\n")
    model = wekalr.WekaClassifier("IBk").fit(wekalr.read(tmp_path / "train.libsvm"))
    assert model.predict(wekalr.read(tmp_path / "test.libsvm")).tolist() == [2]
    other = wekalr.WekaClassifier("IBk").fit(pd.DataFrame({"age": [1, 2]}), [1, 2])
    with pytest.raises(wekalr.DataError, match="'age'"):
        other.predict(wekalr.read(tmp_path / "test.libsvm"))


def test_matlabs_matrices_stand_side_by_side(tmp_path):
    X = np.array([[4e-7, 0], [0.1 + 0.2, 0], [0, 5]])
    ranks = np.array([[1, 2, 3], [3, 1, 2], [2, 3, 1]], np.uint8)
    towns = np.array([["a"], ["b"], ["a"]], object)
    variables = {"X": X, "S": scipy.sparse.csc_array(X), "v": [7, 8, 9], "town": towns, "Y": ranks}
    scipy.io.savemat(tmp_path / "a.mat", variables | {"n": 3}, do_compression=True)
    data = wekalr.read(tmp_path / "a.mat", labels="Y", columns="ranks")
    assert list(data.X) == ["X1", "X2", "S1", "S2", "v", "town"] and (data.y == ranks).all()
    assert values_of(data.X) == [*X.T.tolist(), *X.T.tolist(), [7, 8, 9], ["a", "b", "a"]]

    scipy.io.savemat(tmp_path / "b.mat", {"train": X, "test": X[:2]})
    with pytest.raises(wekalr.FormatError, match=r"train \(3 × 2\), test \(2 × 2\).*sheet"):
        wekalr.read(tmp_path / "b.mat")
    assert len(wekalr.read(tmp_path / "b.mat", sheet="test")) == 2


def test_preflibs_categories_are_tied_places(tmp_path):
    instance = CategoricalInstance()
    instance.alternatives_name = {1: "tea", 2: "milk", 3: "water"}
    instance.categories_name = {1: "yes", 2: "maybe", 3: "no"}
    instance.multiplicity = {((1, 3), (), (2,)): 4, ((), (2,), (1,)): 1}
    instance.preferences = list(instance.multiplicity)
    instance.num_alternatives = instance.num_categories = 3
    instance.recompute_cardinality_param()
    instance.write(str(tmp_path / "a.cat"))
    data = wekalr.read(tmp_path / "a.cat")
    np.testing.assert_array_equal(data.y, [[1, 2, 1], [2, 1, nan]])
    assert data.labels == ["tea", "milk", "water"] and data.counts.tolist() == [4, 1]


def test_a_folder_of_parquet_files_is_one_table(tmp_path, commute):
    frame = wekalr.to_frame(commute)
    (folder := tmp_path / "parts").mkdir()
    for part in range(12):
        frame[20 * part : 20 * part + 20].to_parquet(folder / f"part.{part}.parquet")
    (folder / "_SUCCESS").touch()
    assert_same_data(wekalr.read(folder), commute)
    assert cli("evaluate", folder, "--method", "consensus").status == 0
    frame.assign(more=1).to_parquet(folder / "part.12.parquet")
    with pytest.raises(wekalr.FormatError, match=r"part\.12\.parquet: has other columns"):
        wekalr.read(folder)

    frame.to_parquet(tmp_path / "by_car", partition_cols=["owns car"])
    by_car = wekalr.read(tmp_path / "by_car").X["owns car"]
    assert by_car.value_counts().to_dict() == frame["owns car"].value_counts().to_dict()


@pytest.mark.parametrize(
    ("count", "rows"), [(3, "1,0,1,0.5\n0,0,0,7\n"), (-3, "{0 0.5,1 1,3 1}\n{0 7}\n")]
)
def test_mekas_labels_are_ranked_with_the_relevant_ones_ahead(tmp_path, count, rows):
    labels = "".join(f"@attribute {name} {{0,1}}\n" for name in "abc")
    attributes = [labels, "@attribute x numeric\n"][:: np.sign(count)]
    path = tmp_path / "a.arff"
    path.write_text(
        f"@relation 'music: -C {count} -split-number 1'\n{''.join(attributes)}@data\n{rows}"
    )
    data = wekalr.read(path)
    assert (data.name, data.labels, values_of(data.X)) == ("music", list("abc"), [[0.5, 7]])
    assert data.y.tolist() == [[1, 2, 1], [1, 1, 1]] and data.target is None
    assert wekalr.read(path, target="x").X.shape == (2, 3)


def test_a_filters_option_in_the_relations_name_is_not_mekas(tmp_path):
    name = "'a: b-weka.filters.unsupervised.attribute.AddID -C 2'"
    (tmp_path / "a.arff").write_text(
        f"@relation {name}\n@attribute a {{0,1}}\n@attribute b {{0,1}}\n@data\n0,1\n"
    )
    assert wekalr.read(tmp_path / "a.arff").target.name == "b"


@pytest.fixture(scope="module")
def whole_files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("whole")
    for ending in ("xrff", "json", "arff"):
        wekalr.write(awkward(sparse=True), folder / f"a.{ending}")
    plain = wekalr.Dataset(np.arange(12).reshape(6, 2) / 7, target=pd.Categorical([1, 2] * 3))
    for ending in ("libsvm", "names"):
        wekalr.write(plain, folder / f"a.{ending}")
    scipy.io.savemat(
        folder / "a.mat", {"X": plain.X.to_numpy(), "S": scipy.sparse.eye(6)}, do_compression=True
    )
    return folder


@pytest.mark.parametrize("ending", ["xrff", "json", "mat"])
def test_a_file_that_is_cut_off_is_refused(whole_files, tmp_path, ending):
    content = (whole_files / f"a.{ending}").read_bytes()
    for length in range(3, len(content) - 2, 37):
        (tmp_path / f"a.{ending}").write_bytes(content[:length])
        with pytest.raises(wekalr.FormatError):
            wekalr.read(tmp_path / f"a.{ending}")


@pytest.mark.parametrize("ending", ["xrff", "json", "arff", "libsvm", "names", "data", "mat"])
def test_a_damaged_file_reads_or_gets_our_error(whole_files, tmp_path, ending):
    for name in ("a.names", "a.data"):
        (tmp_path / name).write_bytes((whole_files / name).read_bytes())
    rng = np.random.default_rng(0)
    n_refused = 0
    for _ in range(12 if ending == "mat" else 60):  # each takes a process
        content = bytearray((whole_files / f"a.{ending}").read_bytes())
        content[rng.integers(len(content))] = rng.choice(list(b'\0\xff9"<{:,? \n'))
        (tmp_path / f"a.{ending}").write_bytes(content)
        n_refused += 1
        with contextlib.suppress(wekalr.FormatError):
            wekalr.read(tmp_path / f"a.{ending}")
            n_refused -= 1
    assert n_refused > 3


@pytest.mark.parametrize(
    ("name", "text", "line", "cause"),
    [
        ("a.libsvm", "1 1:2\n# c\n2 1:1\n1 3:\n1 1:1\n", 4, "pairs like"),
        ("a.libsvm", "1 2:1 1:1\n", 1, "ascend"),
        ("a.libsvm", "1 qid:1 1:1\n1 1:1\n", 2, "no qid"),
        ("a.libsvm", "1 2000000000:1\n", None, "limit"),
        ("a.json", '{"rows": []}', None, "not in Weka's form"),
        (
            "a.json",
            '{"header": {"relation": "r", "attributes": [{"name": "x", "type": "numeric"}]},\n"data": [\n{"values": ["1"]},\n{"values": ["one"]}]}',
            4,
            "'one' is not a number",
        ),
        (
            "a.xrff",
            '<dataset><header><attributes><attribute name="x" type="numeric"/></attributes></header><body><instances>\n<instance><value>one</value></instance></instances></body></dataset>',
            2,
            "'one' is not a number",
        ),
    ],
)
def test_a_fault_is_named_with_its_line(tmp_path, name, text, line, cause):
    (tmp_path / name).write_text(text)
    with pytest.raises(wekalr.FormatError, match=cause) as caught:
        wekalr.read(tmp_path / name)
    assert caught.value.line == line


@pytest.mark.parametrize(
    "doctype", ['[<!ENTITY secret SYSTEM "{uri}">]', 'SYSTEM "{uri}"', '[<!ENTITY secret "ha">]']
)
def test_xrff_reads_no_other_file(tmp_path, doctype):
    (tmp_path / "secret").write_text('<!ENTITY secret "hidden">')
    (tmp_path / "a.xrff").write_text(
        f'<?xml version="1.0"?><!DOCTYPE dataset {doctype.format(uri=(tmp_path / "secret").as_uri())}>'
        '<dataset><header><attributes><attribute name="x" type="string"/></attributes></header>'
        "<body><instances><instance><value>&secret;</value></instance></instances></body></dataset>"
    )
    with pytest.raises(wekalr.FormatError, match="uses the entity 'secret'"):
        wekalr.read(tmp_path / "a.xrff")


def test_damage_that_crashes_scipy_gets_one_error(tmp_path):
    scipy.io.savemat(tmp_path / "a.mat", {"X": np.eye(3)})
    content = bytearray((tmp_path / "a.mat").read_bytes())
    content[-80] = 0  # the type of the matrix's numbers
    (tmp_path / "a.mat").write_bytes(content)
    with pytest.raises(wekalr.FormatError, match="not a readable MATLAB file"):
        wekalr.read(tmp_path / "a.mat")
