"""What a colleague gets with a model file."""

import zipfile

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.ensemble import BaggingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from support import FIXTURES, cli, split

import wekalr
from wekalr.registry import catalog

WORDS = "weka.filters.unsupervised.attribute.StringToWordVector"
TEXTS = pd.DataFrame({"text": ["good food", "so good", "bad food", "so bad"]})
MOODS = ["praise", "praise", "blame", "blame"]
HOLDING = {"neighbors", "forest", "auto", "rpc --learner svm", "lr2mc --learner IBk"}


def contents(path):
    with zipfile.ZipFile(path) as archive:
        return b"".join(map(archive.read, archive.namelist()))


@pytest.mark.parametrize("method", sorted({*catalog.METHODS, *HOLDING, "rpc --learner rf"}))
def test_train_says_which_files_hold_rows_and_none_holds_an_id(tmp_path, utility, method):
    ids = [f"person-{row // 2}" for row in range(60)]
    wekalr.write(wekalr.Dataset(utility.X[:60], utility.y[:60], ids=ids), tmp_path / "in.csv")
    budget = ["--budget", 3] * (method == "auto")
    ran = cli(
        "train", tmp_path / "in.csv", "--method", *method.split(), *budget, "-o", tmp_path / "m"
    )
    assert ran.status == 0 and ("training rows" in ran.err) == (method in HOLDING)
    assert b"person-" not in contents(tmp_path / "m")
    if method not in HOLDING:
        row = utility.X.iloc[7].to_numpy()
        assert not any(
            row.astype(form).tobytes() in contents(tmp_path / "m") for form in ("<f8", ">f8")
        )


def test_other_schemes_keep_no_rows_that_they_do_not_need(tmp_path, utility):
    for model in (wekalr.WekaClusterer("Canopy"), wekalr.WekaFilter("TimeSeriesDelta", "-R 1")):
        wekalr.save_model(model.fit(utility.X), tmp_path / "m")
        whole = contents(tmp_path / "m")
        held = [row.astype(">f8").tobytes() in whole for row in utility.X.to_numpy()]
        assert sum(held) < len(held) / 4  # some are Canopy's centres


def test_a_released_model_writes_no_file_when_fitted_again(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    loaded = wekalr.load_model(FIXTURES / "v2-dictionary.wekalr")
    assert split(split(loaded.options)[1]) == [WORDS, "-C"]
    assert clone(loaded).fit(TEXTS, MOODS).predict(TEXTS).tolist() == MOODS
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    "scheme",
    [
        'FilteredClassifier -F "attribute.StringToWordVector -dictionary {}" -W trees.J48',
        f'Bagging -W meta.FilteredClassifier -- -F "{WORDS} -C -dictionary {{}}"',
        f"""FilteredClassifier -F "weka.filters.MultiFilter -F \\"{WORDS} -dictionary {{}}\\"" """,
    ],
)
def test_options_lose_their_paths_at_any_depth(tmp_path, scheme):
    target = tmp_path / "written.txt"
    wekalr.save_model(
        wekalr.WekaClassifier(scheme.format(target)).fit(TEXTS, MOODS), tmp_path / "m"
    )
    target.unlink()  # its author's own fit wrote it
    loaded = wekalr.load_model(tmp_path / "m")
    loaded.fit(TEXTS, MOODS)
    assert not target.exists() and "written.txt" not in str(loaded.get_params())


def test_a_flag_is_a_path_only_for_the_scheme_that_takes_it_so(tmp_path, favourite):
    (tmp_path / "costs").write_text(
        "4 4\n" + "\n".join(" ".join(map(str, r)) for r in 1 - np.eye(4))
    )
    options = f"-C {tmp_path / 'costs'} -W weka.classifiers.trees.J48 -- -C 0.1"
    model = wekalr.WekaClassifier("CostSensitiveClassifier", options).fit(*favourite[:2])
    wekalr.save_model(model, tmp_path / "m")
    assert wekalr.load_model(tmp_path / "m").options == "-W weka.classifiers.trees.J48 -- -C 0.1"


def test_a_grid_and_a_pipelines_cache_lose_their_paths(tmp_path, utility):
    target = (tmp_path / "written").as_posix()
    learner = wekalr.WekaClassifier("CostSensitiveClassifier")
    grid = {"estimator__options": [f'-N {target} -cost-matrix "[0 1; 1 0]"']}
    cached = make_pipeline(StandardScaler(), LogisticRegression(), memory=f"{target}-cache")
    for model in (
        wekalr.Tuned(wekalr.RPC(learner), grid, folds=2),
        wekalr.RPC(BaggingClassifier(cached, 2, bootstrap=False)),
    ):
        wekalr.save_model(model.fit(utility), tmp_path / "m")
        loaded = wekalr.load_model(tmp_path / "m")
        assert str(target) in str(model.get_params()) and str(target) not in str(
            loaded.get_params()
        )
