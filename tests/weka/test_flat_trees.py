"""The flat form of J48's and RandomForest's models, and which engine grows them.

`bridge/test_tree_builder.py` compares that form with Weka on generated cases and the benchmarks.
"""

import io
import json
import pickle
import zipfile

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from support import cli, predicted_indices, run_python, weka_process

import wekalr
from wekalr import J48, LR2MC, RPC, RandomForest
from wekalr.learners.trees import Trees
from wekalr.studies.running.keys import KeyedRanker
from wekalr.weka.bridge.models import Model

LEARNERS = [J48(), RandomForest(n_estimators=7)]


@pytest.fixture
def flawed(commute):
    rng = np.random.default_rng(0)
    X = commute.X.mask(rng.random(commute.X.shape) < 0.1)
    return wekalr.Dataset(X, commute.y, commute.labels, weights=rng.uniform(0.5, 3, 240).round(3))


@pytest.fixture
def trained_by_weka(monkeypatch):
    """The number of models that Weka has trained, as a list with an entry for each."""
    calls = []
    train = Model.train.__func__
    monkeypatch.setattr(
        Model, "train", classmethod(lambda *given: calls.append(1) or train(*given))
    )
    return calls


@pytest.mark.parametrize("learner", LEARNERS, ids=repr)
def test_weka_trains_the_kept_models_and_no_others(flawed, trained_by_weka, learner):
    answers = {}
    for engine, n_models in (("auto", 4), ("builder", 0), ("weka", 4 * 6 + 4 * 5)):
        trained_by_weka.clear()
        ranker = LR2MC(learner, engine=engine)
        model = wekalr.Calibrated(ranker).fit(flawed)
        falls = wekalr.importance(ranker, flawed, repeats=1)
        assert len(trained_by_weka) == n_models and ranker.engine == engine
        texts = [each.estimator.describe() for each in model.models_]
        answers[engine] = model.predict_pairwise(flawed).tobytes(), falls.to_dict(), texts
    assert answers["auto"] == answers["builder"] == answers["weka"]


def test_a_rankers_own_engine_holds_in_cross_validation(commute):
    assert wekalr.evaluate(RPC(engine="weka"), commute).engine == "weka"
    assert wekalr.evaluate(RPC(engine="builder"), commute).engine == "builder"
    with pytest.raises(wekalr.SettingError, match="engine"):
        RPC(engine="fast").fit(commute)


def test_the_engine_is_no_part_of_a_studys_key():
    assert KeyedRanker(LR2MC(engine="builder")).digest == KeyedRanker(LR2MC()).digest


@pytest.mark.parametrize("learner", LEARNERS, ids=repr)
def test_counted_rows_go_to_the_builder_and_get_wekas_answers(flawed, learner):
    y = np.where(np.arange(240)[:, None] % 5 == np.arange(4), np.nan, flawed.y)
    data = wekalr.Dataset(flawed.X, y, counts=np.arange(240) % 7 * 30 + 1)

    class Fitted(LR2MC):  # a subclass is fitted fold by fold
        pass

    ours = wekalr.evaluate(LR2MC(learner), data, folds=2)
    assert ours.engine == "builder"
    np.testing.assert_equal(ours.scores, wekalr.evaluate(Fitted(learner), data, folds=2).scores)


@pytest.mark.parametrize("learner", LEARNERS, ids=repr)
@pytest.mark.parametrize("how", [{}, {"split": 0.66}, {"test": True}])
def test_weka_evaluate_says_the_same_with_either_engine(flawed, trained_by_weka, learner, how):
    classes = pd.Categorical.from_codes(flawed.y.argmin(axis=1), flawed.labels)
    weights = flawed.weights * (np.arange(240) % 11 > 0)
    data = wekalr.Dataset(flawed.X, target=classes, weights=weights)
    how = {"test": data.take(np.arange(50))} if "test" in how else how
    costs = 1 + np.arange(16).reshape(4, 4)
    ours = wekalr.weka_evaluate(learner, data, seed=3, costs=costs, **how)
    assert not trained_by_weka
    wekas = wekalr.weka_evaluate(learner, data, seed=3, costs=costs, engine="weka", **how)
    assert (ours.text, ours.summary, ours.total_cost) == (
        wekas.text,
        wekas.summary,
        wekas.total_cost,
    )
    pd.testing.assert_frame_equal(ours.probabilities, wekas.probabilities, check_exact=True)


@pytest.mark.parametrize("learner", ["j48", "rf"])
def test_wekas_command_line_runs_a_model_that_the_builder_grew(flawed, tmp_path, learner):
    wekalr.write(flawed, data := tmp_path / "data.xarff")
    flags = ["--learner", learner, "--engine", "builder", "--export", tmp_path / "models"]
    assert cli("train", data, "-o", tmp_path / "m.wekalr", "--no-calibrate", *flags).status == 0
    assert cli("decompose", data, "--test", data, tmp_path / "parts").status == 0
    scheme = {"j48": "J48", "rf": "RandomForest"}[learner]
    test = ["-T", tmp_path / "parts/00000.test.arff", "-p", 0, "-distribution"]
    from_ours = weka_process(scheme, "-l", tmp_path / "models/00000.model", *test)
    from_wekas = weka_process(scheme, "-t", tmp_path / "parts/00000.train.arff", *test)
    assert from_ours.split("inst#")[1] == from_wekas.split("inst#")[1]
    assert len(set(predicted_indices(from_ours))) > 2


def test_a_stored_forest_predicts_with_no_java(commute, tmp_path):
    model = LR2MC(RandomForest(n_estimators=5)).fit(commute)
    wekalr.save_model(model, tmp_path / "m.wekalr")
    printed = run_python(
        f"""
        import jpype, wekalr
        model = wekalr.load_model({str(tmp_path / "m.wekalr")!r})
        print(model.predict(wekalr.load("demo-commute")).tolist(), jpype.isJVMStarted())
        """
    ).stdout
    assert printed.strip() == f"{model.predict(commute).tolist()} False"
    assert (pickle.loads(pickle.dumps(model)).predict(commute) == model.predict(commute)).all()


def test_a_scheme_with_other_options_stays_wekas_object(favourite):
    X, y, _ = favourite
    assert isinstance(wekalr.WekaClassifier("J48 -C 0.1").fit(X, y)._model, Trees)
    assert isinstance(wekalr.WekaClassifier("J48 -S").fit(X, y)._model, Model)
    assert isinstance(wekalr.WekaClassifier("J48", class_column=1).fit(X, y)._model, Model)


def with_field(source, target, name, change):
    """Copy a classifier's model file, with one field of its trees changed."""
    with zipfile.ZipFile(source) as archive:
        entries = {entry: archive.read(entry) for entry in archive.namelist()}
    manifest = json.loads(entries["manifest.json"])
    fields = manifest["model"]["fitted"]["_model"]["fields"]
    changed = change(getattr(wekalr.load_model(source)._model, name))
    fields[name] = changed
    if isinstance(changed, np.ndarray):
        np.save(stream := io.BytesIO(), changed)
        entries["changed.npy"] = stream.getvalue()
        fields[name] = {"type": "npy", "entry": "changed.npy"}
    with zipfile.ZipFile(target, "w") as archive:
        for entry, content in (entries | {"manifest.json": json.dumps(manifest)}).items():
            archive.writestr(entry, content)


@pytest.mark.parametrize("learner", LEARNERS, ids=repr)
@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("features", lambda old: np.where(old == old.max(), 5, old)),
        ("features", lambda old: np.append(old[:-1], 0)),
        ("features", lambda old: old - 3),
        ("thresholds", lambda old: old[:-1]),
        ("shares", lambda old: old * np.nan),
        ("lengths", lambda old: old + 1),
        ("lengths", lambda old: np.append(old, 0)),
        ("classes", lambda old: old + 1),
        ("classes", lambda old: old.astype(float)),
        ("totals", lambda old: np.append(old, 1.0)),
        ("level_counts", lambda old: old[::-1].copy()),
        ("n_classes", lambda old: old + 1),
        ("is_forest", lambda old: not old),
        ("options", lambda old: "-W weka.classifiers.misc.SerializedClassifier"),
    ],
)
def test_arrays_that_no_fit_leaves_are_refused(favourite, tmp_path, learner, name, change):
    wekalr.save_model(clone(learner).fit(*favourite[:2]), tmp_path / "good.wekalr")
    with_field(tmp_path / "good.wekalr", tmp_path / "same.wekalr", name, lambda old: old)
    wekalr.load_model(tmp_path / "same.wekalr")
    with_field(tmp_path / "good.wekalr", tmp_path / "bad.wekalr", name, change)
    with pytest.raises(wekalr.FormatError, match="damaged"):
        wekalr.load_model(tmp_path / "bad.wekalr")
