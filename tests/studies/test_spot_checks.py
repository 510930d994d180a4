"""A study has Weka train a sample of the tree builder's models."""

import os
import shutil
import struct
import subprocess
import sys
import zipfile
from dataclasses import replace

import msgspec
import numpy as np
import pandas as pd
import pytest
from support import ROOT

import wekalr
from wekalr.metrics import METRICS
from wekalr.studies.definition.study import StudyFilter
from wekalr.studies.definition.study_file import opened_study
from wekalr.studies.running import batches
from wekalr.studies.running.spot_checks import with_spot_checks
from wekalr.studies.running.tasks import Planner
from wekalr.weka.bridge.installation import HELPER_JAR

STUDY = """
datasets = ["demo-utility", { generator = "expected-utility", rows = 80, labels = 3 }]
[protocol]
folds = 3
[[methods]]
method = "rpc"
learner = ["j48", "rf -I 3", "logistic"]
"""


@pytest.mark.slow
def test_each_dataset_and_learner_is_checked_and_the_engine_is_no_part_of_the_key(tmp_path):
    (tmp_path / "study.toml").write_text(STUDY)
    done = wekalr.replicate(tmp_path / "study.toml", tmp_path / "auto")
    groups = done.results.groupby(["learner", "engine", "dataset"])["compared"].sum()
    assert {key[:2] for key in groups.index} == {
        ("j48", "builder"),
        ("rf -I 3", "builder"),
        ("logistic", "weka"),
    }
    assert (groups.drop("logistic") >= 1).all() and done.n_compared == groups.sum() >= 4

    assert (
        f"equal to Weka's,{done.n_compared}" in (tmp_path / "auto/tables/settings.csv").read_text()
    )

    assert (
        wekalr.replicate(
            tmp_path / "study.toml", tmp_path / "auto", engine="weka", dry_run=True
        ).n_missing
        == 0
    )
    wekas = wekalr.replicate(tmp_path / "study.toml", tmp_path / "weka", engine="weka")
    assert set(wekas.results["engine"]) == {"weka"} and wekas.n_compared == 0
    pd.testing.assert_frame_equal(
        wekas.results[list(METRICS)], done.results[list(METRICS)], check_exact=True
    )


@pytest.mark.slow
def test_a_fault_planted_in_the_builder_stops_a_study(tmp_path):
    copy = shutil.copytree(ROOT / "wekalr", tmp_path / "faulty/wekalr")
    shutil.copytree(ROOT / "arff_datasets", tmp_path / "faulty/arff_datasets")
    with (
        zipfile.ZipFile(HELPER_JAR) as jar,
        zipfile.ZipFile(copy / "weka/bridge/helper.jar", "w") as faulty,
    ):
        for name in jar.namelist():
            content = jar.read(name)
            if name.endswith("C45Splitter.class"):  # values must be further apart for a cut
                assert content.count(struct.pack(">d", 1e-5)) == 1
                content = content.replace(struct.pack(">d", 1e-5), struct.pack(">d", 0.05))
            faulty.writestr(name, content)
    (tmp_path / "study.toml").write_text(STUDY)
    command = [
        sys.executable,
        "-m",
        "wekalr",
        "replicate",
        "study.toml",
        "-o",
        "out",
        "--learners",
        "j48",
    ]
    ran = subprocess.run(
        command,
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(copy.parent)},
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert ran.returncode == 1 and ran.stderr.count("\n") == 1
    assert "tree builder and Weka's J48 differ" in ran.stderr and "--engine weka" in ran.stderr
    assert not (tmp_path / "out/report.html").exists()


def test_the_sample_is_seeded_and_takes_a_small_share_of_a_long_study():
    def checked(seed):
        text = {"datasets": ["utility-7x250"], "repeats": 100}
        with opened_study("synthetic") as study:
            planner = Planner(
                replace(study, protocol=msgspec.structs.replace(study.protocol, seed=seed))
            )
            tasks = [
                task for cell in planner.cells(StudyFilter(**text)) for task in planner.tasks(cell)
            ]
            found = with_spot_checks(batches.group(planner, tasks))
        assert all(batch.check_seed is not None for batch in found[:2])
        return [batch.check_seed for batch in found]

    seeds = checked(1)
    assert seeds == checked(1) != checked(2)
    assert 2 < len(set(seeds)) < len(seeds) / 5


@pytest.mark.slow
def test_a_tuned_method_is_compared_with_weka_and_warnings_are_listed_once(tmp_path):
    (tmp_path / "study.toml").write_text(
        'datasets = "demo-incomplete"\n[protocol]\nfolds = 2\n'
        '[[methods]]\nmethod = "rpc"\nselect = "infogain"\ntune = { share = [0.2, 0.4] }\n'
        '[[methods]]\nlearner = "logistic"\nincomplete = "skip"\n'
    )
    done = wekalr.replicate(tmp_path / "study.toml", tmp_path / "out", n_jobs=1)
    assert done.n_compared >= 1 and done.n_failed == 0
    assert done.report.read_text("utf-8").count("166 of 240 rows are left out") == 1


@pytest.mark.slow
@pytest.mark.parametrize("goal", ["rankings", "classes"])
def test_a_result_stands_where_only_wekas_model_overfills_the_heap(goal, tmp_path, monkeypatch):
    rng = np.random.default_rng(0)
    X = rng.random((2400, 2))
    if goal == "rankings":
        data = wekalr.Dataset(X, rng.random((len(X), 6)).argsort(axis=1) + 1)
        method = 'learner = "rf"\nk = 6'
    else:
        data = wekalr.Dataset(X, target=pd.Series(rng.integers(0, 500, len(X)), dtype="category"))
        method = 'scheme = "RandomForest"'
    wekalr.write(data, tmp_path / "d.xarff")
    study = tmp_path / "study.toml"
    study.write_text(f'datasets = "d.xarff"\n[protocol]\nfolds = 2\n[[methods]]\n{method}\n')
    roomy = wekalr.replicate(study, tmp_path / "roomy", n_jobs=1, repeats=1)
    monkeypatch.setenv("WEKALR_HEAP", "128m")
    tight = wekalr.replicate(study, tmp_path / "tight", n_jobs=1, repeats=1)
    assert (roomy.n_compared, tight.n_compared, tight.n_failed) == (1, 0, 0)
    score = "kendall" if goal == "rankings" else "percent_correct"
    assert tight.results[score].tolist() == roomy.results[score].tolist()
    assert "was not compared with Weka" in tight.report.read_text("utf-8")
