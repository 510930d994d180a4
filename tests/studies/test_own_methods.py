"""What could mislead a researcher about their own method."""

import sqlite3
from contextlib import closing

import numpy as np
import pandas as pd
import pytest
from support import shared

import wekalr
from wekalr.datasets import registry
from wekalr.evaluation import statistics
from wekalr.studies.running.digests import data_digest
from wekalr.studies.running.keys import KeyedRanker
from wekalr.studies.running.predictions import Predictions, packed

STUDY = """
datasets = "demo-commute"
[protocol]
folds = 2
[[methods]]
method = "consensus"
[[methods]]
name = "mine"
estimator = "from_file:Stated"
params = {path = "order.txt"}
depends = ["notes.txt"]
"""
RANKER = """
import numpy as np
class Stated:
    def __init__(self, path): self.path = path
    def fit(self, X, y): self.ranks = np.loadtxt(self.path)
    def predict(self, X): return np.tile(self.ranks, (len(X), 1))
"""


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    files = {"study.toml": STUDY, "from_file.py": RANKER, "order.txt": "4 3 1 2", "notes.txt": "a"}
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    return tmp_path


def test_a_method_follows_its_files_and_is_compared_on_shared_folds(folder):
    def missing(**more):
        return wekalr.replicate("study.toml", "out", dry_run=True, **more).n_missing

    first = wekalr.replicate("study.toml", "out", n_jobs=1).results
    assert (missing(), missing(rerun="consensus")) == (0, 2)
    for name, text in (("notes.txt", "b"), ("order.txt", "4 3 2 1")):
        before = (folder / name).read_text()
        (folder / name).write_text(text)
        assert missing() == 2
        (folder / name).write_text(before)
    more = wekalr.replicate(
        "study.toml", "out", n_jobs=1, methods="consensus", repeats=3, rerun="consensus"
    )
    assert more.n_missing == 6
    shown = pd.read_csv("out/tables/scores-as-written-kendall.csv")["consensus"][0]
    own = first.query("method == 'consensus'")["kendall"]
    assert shown.startswith(f"{own.mean():.3f} ± {own.std():.3f}")
    assert "that all share" in more.report.read_text("utf-8")


def test_a_file_in_wekas_options_is_in_the_key(folder):
    ranker = wekalr.RPC(wekalr.WekaClassifier("NaiveBayesMultinomialText", "-stopwords notes.txt"))
    before = KeyedRanker(ranker).digest
    (folder / "notes.txt").write_text("b")
    assert KeyedRanker(ranker).digest != before


def test_wins_and_ranks_name_the_same_winner():
    grid = pd.DataFrame({"a": [0.9011, 0.8012, 0.70], "b": [0.9009, 0.8008, 0.71]})
    assert statistics.ranks(grid).mean().idxmin() == "a"
    assert statistics.wins_ties_losses(grid).at["a", "b"] == "2 / 0 / 1"


@pytest.mark.parametrize(
    "damage", ["UPDATE predictions SET ranks = NULL", "DROP TABLE predictions"]
)
def test_damaged_predictions_get_advice(tmp_path, damage):
    stored = Predictions(tmp_path)
    stored.add({"key": packed(np.array([[1.0, 2.0]]))})
    with closing(sqlite3.connect(tmp_path / "predictions.sqlite")) as database, database:
        database.execute(damage)
    with pytest.raises(wekalr.FormatError, match="delete it, which loses no score"):
        stored.ranks("key")


@pytest.mark.parametrize(("rows", "is_compared"), [(214, True), (40, False)])
def test_published_figures_go_by_a_files_content(folder, rows, is_compared):
    glass = wekalr.load(shared("datasets/glass.xarff"))
    wekalr.write(wekalr.Dataset(glass.X[:rows], glass.y[:rows], glass.labels), "glass.csv")
    (folder / "study.toml").write_text('extends = "baselines"\ndatasets = "glass.csv"')
    done = wekalr.replicate("study.toml", "out", n_jobs=1, methods="lrt", repeats=1)
    page = done.report.read_text("utf-8")
    assert ("with a published counterpart" in page) == is_compared
    assert ("glass (other data)" in page) != is_compared


@pytest.mark.slow
@pytest.mark.parametrize("known", registry.benchmarks().values(), ids=lambda known: known.name)
def test_each_benchmark_is_known_by_its_values(known):
    data = wekalr.read(shared(f"datasets/{known.file}"), **known.options)
    assert data_digest(data) == known.values
