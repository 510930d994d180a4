import json
import zipfile

import numpy as np
import pandas as pd
import pytest
import skops.io
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from sklearn.tree import DecisionTreeClassifier
from support import FIXTURES, cli, predicted_indices, run_python, weka_process

import wekalr
from wekalr import LR2MC, LRT, RPC, PairwiseSelector, load_model, save_model
from wekalr._utils import stored as stored_module
from wekalr._utils.stored import form_of, stored
from wekalr.base import Training
from wekalr.data.features import encode
from wekalr.rankers.auto import menu
from wekalr.registry import catalog
from wekalr.storage import model_file
from wekalr.storage.migrations.history import FormatHistory
from wekalr.storage.migrations.models import ADDED_FIELDS
from wekalr.weka.bridge import jvm, serialisation


@pytest.mark.slow
def test_every_ranker_predicts_the_same_in_another_process(tmp_path, commute):
    X = commute.X.fillna({"age": 40})
    models = [
        LR2MC(k=(2, 4), decode="match"),
        LR2MC(wekalr.RandomForest(n_estimators=3)),
        RPC(wekalr.SVM()),
        RPC(RandomForestClassifier(3)),
        RPC(KNeighborsClassifier()),
        RPC(make_pipeline(StandardScaler(), LogisticRegression())),
        RPC(make_pipeline(wekalr.WekaSelector(), wekalr.WekaFilter(), wekalr.Logistic())),
        make_pipeline(PairwiseSelector(), LRT()),
        make_pipeline(wekalr.RankingSelector(), wekalr.AutoRanker(n_jobs=2)),
    ]
    for at, model in enumerate(models):
        save_model(model.fit(X, commute.y), tmp_path / f"{at}.wekalr")
        np.save(tmp_path / f"{at}.npy", model.predict(X))
    script = f"""
import numpy as np, wekalr
X = wekalr.load("demo-commute").X.fillna({{"age": 40}})
for at in range({len(models)}):
    assert (wekalr.load_model(f"{{at}}.wekalr").predict(X) == np.load(f"{{at}}.npy")).all(), at
"""
    run_python(script, tmp_path)


def test_every_member_of_auto_ranker_can_be_saved(tmp_path, utility):
    ranker = wekalr.AutoRanker(budget=0.01).fit(utility.X, utility.y)
    training = Training.checked(encode(utility.X[:50]), utility.y[:50], None)
    numbers = ranker._numbers(training.features)
    members = menu.affordable(menu.Workload.of(training, 6), 1e6, 1)
    ranker._members = [member.fitted(numbers, training) for member in members]
    ranker._coefficients = ranker._tie_coefficients = np.ones(len(members))
    save_model(ranker, tmp_path / "m.wekalr")
    found = load_model(tmp_path / "m.wekalr").predict_pairwise(utility.X)
    np.testing.assert_allclose(found, ranker.predict_pairwise(utility.X))


def rankings_in(path):
    return path.read_text().splitlines()[1:]


@pytest.mark.parametrize("name", ["lr2mc", "lrt"])
def test_version_1_model_files_still_open(tmp_path, name):
    assert (
        cli(
            "predict",
            FIXTURES / f"v1-{name}.wekalr",
            FIXTURES / "rows.csv",
            "-o",
            tmp_path / "out.csv",
        ).status
        == 0
    )
    assert rankings_in(tmp_path / "out.csv") == rankings_in(FIXTURES / f"v1-{name}.csv")


RELEASED = {
    f"{folder}/{name}": outputs
    for folder in ("v1-models", "v2-models", "v3-models")
    for name, outputs in json.loads((FIXTURES / folder / "expected.json").read_text()).items()
}


@pytest.mark.filterwarnings("ignore:the model was made with scikit-learn")
@pytest.mark.parametrize("name", RELEASED)
def test_every_released_type_gives_its_predictions_also_when_saved_again(tmp_path, commute, name):
    model = load_model(FIXTURES / f"{name}.wekalr")
    save_model(model, tmp_path / "again.wekalr")
    for each in (model, load_model(tmp_path / "again.wekalr")):
        for method, expected in RELEASED[name].items():
            found = getattr(each, method)(commute.X[200 : 200 + len(expected)])
            found = encode(found).values if isinstance(found, pd.DataFrame) else found
            if found.dtype.kind == "f":
                np.testing.assert_allclose(found, np.array(expected, float), rtol=0, atol=1e-9)
            else:
                assert found.tolist() == expected


def test_every_estimator_of_the_catalog_is_declared():
    names = [form_of(kind).name for kind in catalog.estimator_classes()]
    released = {name.partition("/")[2].partition("-")[0] for name in RELEASED}
    assert len(set(names)) == len(names) and set(names) >= released - {"Pipeline"}


def test_a_released_model_keeps_the_defaults_that_it_was_fitted_with():
    assert load_model(FIXTURES / "v2-models/LR2MC.wekalr").incomplete == "skip"
    assert load_model(FIXTURES / "v2-models/Consensus.wekalr").aggregation == "borda"


def test_a_later_field_gets_its_default(monkeypatch):
    monkeypatch.setattr("wekalr._utils.stored._forms", dict(stored_module._forms))
    monkeypatch.setitem(ADDED_FIELDS, "LRT", {"depth_": 7})
    stored("LRT", "labels_", "_tree", "n_leaves_", depth_=int)(LRT)
    assert load_model(FIXTURES / "v1-models/LRT.wekalr").depth_ == 7


def test_an_older_format_goes_through_its_upgrade_steps(monkeypatch):
    def to_2(manifest):
        return manifest | {"labels": [label.upper() for label in manifest["labels"]]}

    def to_3(manifest):
        return manifest | {"labels": [label + "x" for label in manifest["labels"]]}

    monkeypatch.setattr(model_file, "HISTORY", FormatHistory(to_2, to_3))
    assert load_model(FIXTURES / "v1-models/LRT.wekalr").labels_[0] == "WALKx"


@pytest.mark.parametrize("fault", [AttributeError, TypeError, KeyError, ValueError])
def test_a_fault_of_ours_is_not_blamed_on_the_file(monkeypatch, fault):
    def broken(*_):
        raise fault

    monkeypatch.setattr(LRT, "_set_schema", broken)
    with pytest.raises(fault) as caught:
        load_model(FIXTURES / "v1-models/LRT.wekalr")
    assert not isinstance(caught.value, wekalr.WekaLRError)


def test_released_subset_folders_still_open(tmp_path):
    assert cli("aggregate", FIXTURES / "v1-subsets", "-o", tmp_path / "out.csv").status == 0
    assert rankings_in(tmp_path / "out.csv") == rankings_in(FIXTURES / "v1-lr2mc.csv")
    assert cli("aggregate", FIXTURES / "v2-subsets", "-o", tmp_path / "out.csv").status == 0
    assert rankings_in(tmp_path / "out.csv") == rankings_in(FIXTURES / "v2-subsets.csv")


def rewritten(source, target, change):
    with zipfile.ZipFile(source) as archive:
        entries = {name: archive.read(name) for name in archive.namelist()}
    manifest = json.loads(entries.pop("manifest.json"))
    change(manifest, entries)
    with zipfile.ZipFile(target, "w") as archive:
        for name, content in (entries | {"manifest.json": json.dumps(manifest)}).items():
            archive.writestr(name, content)
    return target


def java_object(name):
    def change(manifest, entries):
        jvm.start()
        entries["00000.model"] = serialisation.to_bytes([jvm.java_class(name)()])

    return change


def skops_object(made, version=None):
    def change(manifest, entries):
        entries["sklearn.skops"] = skops.io.dumps([made])
        manifest["versions"]["scikit-learn"] = version or manifest["versions"]["scikit-learn"]

    return change


def stray_tree():
    tree = DecisionTreeClassifier().fit([[0], [1]], [0, 1])
    tree.tree_.children_left[0] = 10**6
    return tree


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda manifest, _: manifest.update(format_version=99), "format version 99.*later wekalr"),
        (
            lambda manifest, _: manifest["model"].update(type="Popen"),
            "Popen is not on the allow-list",
        ),
        (lambda _, entries: entries.clear(), "damaged"),
        (lambda manifest, _: manifest.pop("format_version"), "damaged"),
        (lambda manifest, _: manifest.update(schemas=[3]), "damaged.*schema"),
        (lambda manifest, _: manifest["model"].update(schema=7), "damaged.*schema number 7"),
        (lambda manifest, _: manifest["model"].pop("fitted"), "no fitted model"),
        (lambda manifest, _: manifest["model"]["fitted"].pop("subsets_"), "no 'subsets_'"),
        (lambda manifest, _: manifest["model"]["params"].update(x=1), "'x', which needs a later"),
        (java_object("java.util.PriorityQueue"), "PriorityQueue is not on the allow-list"),
        (
            java_object("weka.classifiers.misc.SerializedClassifier"),
            "SerializedClassifier is not on",
        ),
        (
            java_object("weka.filters.unsupervised.attribute.AddExpression"),
            "AddExpression is not on",
        ),
        (skops_object(FunctionTransformer(print)), "builtins.print is not on the allow-list"),
        (skops_object(FunctionTransformer(print), "0.1"), "install scikit-learn==0.1"),
        (skops_object(stray_tree()), "scikit-learn tree is not valid"),
    ],
)
def test_bad_files_are_refused(tmp_path, change, cause):
    with pytest.raises(wekalr.FormatError, match=cause):
        load_model(rewritten(FIXTURES / "v1-lr2mc.wekalr", tmp_path / "m.wekalr", change))


def test_a_truncated_file_is_refused(tmp_path):
    whole = (FIXTURES / "v1-lr2mc.wekalr").read_bytes()
    for length in (0, 10, len(whole) // 2, len(whole) - 1):
        (tmp_path / "m.wekalr").write_bytes(whole[:length])
        with pytest.raises(wekalr.FormatError, match="truncated"):
            load_model(tmp_path / "m.wekalr")


class Mine(DecisionTreeClassifier):
    pass


@pytest.mark.parametrize(
    "learner", [Mine(), wekalr.WekaClassifier("weka.classifiers.misc.InputMappedClassifier -M")]
)
def test_save_refuses_what_load_would(tmp_path, utility, learner):
    with pytest.raises(wekalr.DataError, match="allow-list"):
        save_model(RPC(learner).fit(utility.X, utility.y), tmp_path / "m.wekalr")
    assert not list(tmp_path.iterdir())


def test_train_and_predict_match_columns_by_name(tmp_path, commute):
    model = tmp_path / "m.wekalr"
    rows = tmp_path / "rows.csv"
    out = tmp_path / "out.csv"
    assert cli("train", "demo-commute", "-o", model, "--select", "cfs").status == 0
    X = (
        commute.X.astype({"weather": str})
        .drop(columns="shoe size")
        .iloc[:, ::-1]
        .assign(who=range(240), extra="x")
    )
    X.loc[0, "weather"] = "hail"
    X.to_csv(rows, index=False)
    ran = cli("predict", model, rows, "-o", out, "--id", "who")
    commute_without = commute.X.assign(weather=commute.X["weather"].where(commute.X.index > 0))
    expected = (
        make_pipeline(PairwiseSelector(), LR2MC())
        .fit(commute.X, commute.y)
        .predict(commute_without)
    )
    assert (
        ran.status == 0
        and "'hail'" in ran.err
        and list(pd.read_csv(out)) == ["who", "ranking:walk;bike;bus;car"]
    )
    np.testing.assert_array_equal(wekalr.read(out, labels=commute.labels).y, expected)
    X.drop(columns="distance").to_csv(rows, index=False)
    assert "'distance'" in cli("predict", model, rows, "-o", out).err


def test_weka_opens_an_exported_model(tmp_path, commute):
    cli("train", "demo-commute", "-o", tmp_path / "m.wekalr", "--export", tmp_path / "models")
    cli("decompose", "demo-commute", tmp_path / "subsets", "--test", "demo-commute")
    output = weka_process(
        "J48",
        "-l",
        tmp_path / "models/00002.model",
        "-T",
        tmp_path / "subsets/00002.test.arff",
        "-p",
        0,
    )
    estimator = load_model(tmp_path / "m.wekalr").models_[2].estimator
    np.testing.assert_array_equal(
        estimator.classes_[predicted_indices(output)], estimator.predict(commute.X)
    )
