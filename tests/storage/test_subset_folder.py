import json

import arff
import numpy as np
import pandas as pd
import pytest
from support import benchmark, cli, predicted_indices, rows_of, weka_main, weka_process

import wekalr
from wekalr import J48, LR2MC, RandomForest


def decomposed(tmp_path, data, k):
    train = rows_of(data, slice(0, None, 2))
    test = rows_of(data, slice(1, None, 2))
    wekalr.write(train, tmp_path / "train.xarff")
    wekalr.write(test, tmp_path / "test.xarff")
    folder = tmp_path / "subsets"
    ran = cli(
        "decompose", tmp_path / "train.xarff", folder, "-k", k, "--test", tmp_path / "test.xarff"
    )
    assert ran.status == 0, ran.err
    return train, test, folder


def run_weka(folder, learner, weka=weka_main):
    """Write the predictions of each subset that needs Weka, and return them by number."""
    found = {}
    for number, entry in enumerate(json.loads((folder / "manifest.json").read_text())["subsets"]):
        if len(entry["classes"]) > 1:
            stem = folder / entry["stem"]
            files = ["-t", f"{stem}.train.arff", "-T", f"{stem}.test.arff"]
            output = weka(f"weka.classifiers.trees.{learner.__name__}", *files, "-p", 0)
            stem.with_suffix(".pred").write_text(output)
            found[number] = predicted_indices(output)
    return found


def assert_same_as_in_memory(tmp_path, data, k, learner, weka):
    train, test, folder = decomposed(tmp_path, data, k)
    ranker = LR2MC(learner(), k=k, n_jobs=2).fit(train.X, train.rankings, train.weights)
    from_files = run_weka(folder, learner, weka)
    assert set(from_files) == {
        at for at, model in enumerate(ranker.models_) if model and model.estimator
    }
    for number, indices in from_files.items():
        model = ranker.models_[number]
        names = np.array(
            [">".join(f"L{label + 1}" for label in ordering) for ordering in model.orderings]
        )
        np.testing.assert_array_equal(model.estimator.predict(test.X), names[indices])
    assert cli("aggregate", folder, "-o", tmp_path / "out.csv").status == 0
    np.testing.assert_array_equal(
        wekalr.read(tmp_path / "out.csv", labels=data.labels).y, ranker.predict(test.X)
    )


@pytest.mark.parametrize("learner", [J48, RandomForest])
@pytest.mark.parametrize(
    ("name", "k"), [("glass", 2), ("glass", 3), ("glass", 6), ("wine", 3), ("german2005", 3)]
)
def test_every_subset_equals_wekas_command_line(tmp_path, name, k, learner, request):
    own_process = request.config.getoption("--full") or k == 6
    assert_same_as_in_memory(
        tmp_path, benchmark(name), k, learner, weka_process if own_process else weka_main
    )


@pytest.mark.filterwarnings("ignore:.*left out")
@pytest.mark.parametrize("learner", [J48, RandomForest])
def test_weights_dates_missing_values_and_incomplete_rows(tmp_path, learner):
    data = wekalr.load("demo-incomplete")
    data.X["class"] = pd.to_datetime(np.arange(240) % 17, unit="D")
    data.weights[:] = np.arange(240) % 5 / 2
    assert_same_as_in_memory(tmp_path, data, 3, learner, weka_process)


def test_another_reader_reads_the_files(tmp_path, commute):
    train, test, folder = decomposed(tmp_path, commute, 2)
    training, testing = (
        arff.loads((folder / f"00001.{part}.arff").read_text()) for part in ("train", "test")
    )
    assert training["attributes"] == testing["attributes"]
    assert training["attributes"][-1] == ("class", ["L1>L3", "L3>L1"])
    assert [row[-1] == "L1>L3" for row in training["data"]] == list(train.y[:, 0] < train.y[:, 2])
    assert [(row[0], row[-1]) for row in testing["data"]] == [(x, None) for x in test.X["distance"]]


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda folder: (folder / "00001.pred").unlink(), "00001.pred: is missing"),
        (lambda folder: (folder / "00001.pred").write_text(""), "holds no predictions"),
        (lambda folder: (folder / "00002.pred").replace(folder / "00001.pred"), "another subset's"),
        (
            lambda folder: edit(folder / "00001.pred", lambda t: t.rstrip().rpartition("\n")[0]),
            "119 predictions",
        ),
        (
            lambda folder: edit(
                folder / "manifest.json", lambda t: t.replace('version": 1', 'version": 2')
            ),
            "later",
        ),
        (lambda folder: edit(folder / "manifest.json", lambda t: t[:50]), "not a manifest"),
    ],
)
def test_aggregate_refuses_a_damaged_folder(tmp_path, commute, damage, cause):
    *_, folder = decomposed(tmp_path, commute, 3)
    run_weka(folder, J48)
    damage(folder)
    ran = cli("aggregate", folder, "-o", tmp_path / "out.csv")
    assert ran.status == 1 and cause in ran.err and not (tmp_path / "out.csv").exists()


def edit(path, change):
    path.write_text(change(path.read_text()))


def test_the_recipe_holds_for_a_scheme_that_can_learn_row_by_row(tmp_path, commute):
    train, test, folder = decomposed(tmp_path, commute, 2)
    expected = LR2MC(wekalr.WekaClassifier("SGD"), k=2).fit(train.X, train.y).predict(test.X)
    for flags in ([], ["-force-batch-training"]):
        for path in folder.glob("*.train.arff"):
            stem = str(path).removesuffix(".train.arff")
            files = ["-t", path, "-T", f"{stem}.test.arff", "-p", 0]
            output = weka_main("weka.classifiers.functions.SGD", *files, *flags)
            (folder / f"{stem}.pred").write_text(output)
        assert cli("aggregate", folder, "-o", tmp_path / "out.csv").status == 0
        found = wekalr.read(tmp_path / "out.csv", labels=commute.labels).y
        assert np.array_equal(found, expected) == bool(flags)
