"""A researcher's own class gets lists, tuning, selection, given folds, curves and metrics."""

import json
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from support import cli, shared

import wekalr
from wekalr.data.row_info import RowInfo
from wekalr.splitting.folds import make_folds, with_less_training
from wekalr.studies.definition.study_file import opened_study

# It keeps no parameter under its own name, and has no get_params.
MODULE = """
import wekalr

class Shallow:
    def __init__(self, depth=1, unused=()):
        self.tree = wekalr.LRT(max_depth=depth)
    def fit(self, X, y):
        self.tree.fit(X, y)
    def predict(self, X):
        return self.tree.predict(X)

def swaps(y_true, y_pred):
    return 1 - wekalr.metrics.kendall(y_true, y_pred)
swaps.greater_is_better = False
"""


@pytest.fixture
def write_study(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    Path("shallow.py").write_text(MODULE)
    yield lambda text: Path("study.toml").write_text(text)
    sys.modules.pop("shallow", None)


def table(name):
    return pd.read_csv(f"out/tables/{name}.csv", index_col=0)


@pytest.mark.slow
def test_lists_tuning_and_selection_work_as_for_ours(write_study):
    write_study(
        """
        datasets = "demo-commute"
        protocol = {folds = 3, metrics = ["shallow:swaps", "kendall"]}
        methods = [
            {estimator = "shallow:Shallow", params = {depth = [1, 4], unused = [[1, 2]]}},
            {estimator = "shallow:Shallow", tune = {depth = [1, 4]}},
            {estimator = "shallow:Shallow", select = "infogain", share = 0.4, tune = {depth = [3]}, name = "few"},
            {method = "lrt", max_depth = [1, 4]},
            {method = "lrt", tune = {max_depth = [1, 4]}},
            {method = "lrt", select = "infogain", share = 0.4, max_depth = 3, name = "ours"},
        ]"""
    )
    done = wekalr.replicate("study.toml", "out", n_jobs=1)
    scores = done.results.groupby("method", sort=False)["kendall"].agg(list)
    assert list(scores.index[:4]) == ["Shallow-1", "Shallow-4", "Shallow-tuned", "few"]
    assert scores.tolist()[:4] == scores.tolist()[4:] and len(set(map(tuple, scores))) >= 3
    np.testing.assert_allclose(done.results["shallow:swaps"], 1 - done.results["kendall"])
    by_own, by_kendall = (table(f"scores-as-written-{m}") for m in ("shallow-swaps", "kendall"))
    pd.testing.assert_frame_equal(by_own[1:], by_kendall[1:])  # the ranks and the marks
    assert by_own.at["(◦ / •)", "Shallow-4"] == "1 / 0"
    settings = table("methods")["settings"]
    assert settings["Shallow-4"] == "method shallow:Shallow, depth 4, unused [1, 2]"
    assert settings["lrt-4"] == "method lrt, max_depth 4"
    Path("out/predictions.sqlite").unlink()
    assert wekalr.replicate("study.toml", "out", dry_run=True).n_missing == done.n_tasks


@pytest.mark.parametrize(
    ("entry", "names"),
    [
        ('params = {depth = [1, 2]}, name = "d{depth}"', ["d1", "d2"]),
        (
            'params = {depth = [1, 2], unused = [[3, 4], []]}, name = "d{depth}"',
            ["d1-3+4", "d1-", "d2-3+4", "d2-"],
        ),
        ("tune = [{depth = [1]}, {depth = [2]}]", None),
    ],
)
def test_each_method_of_a_sweep_gets_its_own_name(write_study, entry, names):
    write_study(f'datasets = "demo-commute"\nmethods = {{estimator = "shallow:Shallow", {entry}}}')
    with opened_study("study.toml") as study:
        if names is None:
            with pytest.raises(wekalr.SettingError, match="both called"):
                study.methods(4)
        else:
            assert [method.name for method in study.methods(4)] == names


def test_the_commands_take_a_class(write_study):
    def printed(command, *flags):
        ran = cli(command, "demo-commute", "--folds", 3, "--json", *flags)
        assert ran.status == 0, ran.err
        return json.loads(ran.out)

    for command, part, own, ours in (
        ("evaluate", "scores", ["--set", "depth=3"], ["--set", "max_depth=3"]),
        ("evaluate", "scores", ["--tune", "depth=1,3"], ["--tune", "max_depth=1,3"]),
        ("explain", "importance", ["--select", "cfs"], ["--select", "cfs", "--set", "max_depth=1"]),
    ):
        found = printed(command, "--method", "shallow:Shallow", *own)
        assert found[part] == printed(command, "--method", "lrt", *ours)[part]
        assert found["settings"]["method"] == "shallow:Shallow"
    flags = ["--method", "shallow:Shallow", "--set", "depth=2"]
    assert cli("report", "demo-commute", "-o", "page.html", *flags).status == 0
    assert "shallow:Shallow, depth 2" in Path("page.html").read_text("utf-8")
    for ran, cause in (
        (cli("evaluate", "demo-commute", *flags, "--set", "dept=2"), "cannot make shallow:Shallow"),
        (cli("train", "demo-commute", *flags, "-o", "model"), "Shallow"),
    ):
        assert ran.status and cause in ran.err


@pytest.mark.slow
def test_given_folds_and_a_test_file_run_once_and_curves_use_fewer_rows(write_study, commute):
    folds = np.arange(240) % 4
    wekalr.write(wekalr.Dataset(commute.X.assign(part=folds), commute.y, commute.labels), "a.csv")
    for name, rows in (("b", slice(160)), ("later", slice(160, None))):
        wekalr.write(
            wekalr.Dataset(commute.X[rows], commute.y[rows], commute.labels), f"{name}.xarff"
        )
    write_study(
        """
        datasets = [{path = "a.csv", folds = "part"}, {path = "b.xarff", test = "later.xarff"}]
        protocol = {repeats = 3, train_share = [0.1, 1]}
        methods = {method = ["linear", "consensus"]}"""
    )
    found = wekalr.replicate("study.toml", "out", n_jobs=1).results.query("method == 'linear'")
    scores = found.groupby(["dataset", "train_share"])["kendall"].agg(list)
    by_folds = wekalr.evaluate(wekalr.LinearRanker(), commute, folds)
    by_file = wekalr.evaluate(
        wekalr.LinearRanker(), wekalr.read("b.xarff"), test=wekalr.read("later.xarff")
    )
    assert scores["a", 1] == pytest.approx(by_folds.folds["kendall"].tolist())
    assert scores["b", 1] == pytest.approx(by_file.folds["kendall"].tolist())
    assert np.mean(scores["a", 0.1]) < np.mean(scores["a", 1]) - 0.03
    curve = table("learning-curves-as-written")["linear"]["a"].tolist()
    assert [cell[:5] for cell in curve] == [f"{np.mean(scores['a', x]):.3f}" for x in (0.1, 1)]
    assert table("scores-as-written-kendall").at["a", "linear"] == curve[1]
    assert Path("out/figures/learning-curves-as-written.pdf").is_file()


@pytest.mark.parametrize(
    "known", [{}, {"groups": np.arange(200) // 4}, {"counts": np.full(200, 5)}], ids=list
)
def test_a_share_is_of_the_people_and_keeps_groups_whole(known):
    people = RowInfo(np.ones(200), **known)
    split = make_folds(people, 5, 1, 0)[0]
    small, large = (with_less_training(split, people, share, [1]) for share in (0.1, 0.5))
    assert small.test is split.test and set(large.train.rows) <= set(split.train.rows)
    assert [people.take(each.train).size / people.size for each in (small, large)] == [0.08, 0.4]
    if "counts" not in known:
        assert set(small.train.rows) < set(large.train.rows)
    if "groups" in known:
        assert set(np.bincount(large.train.rows // 4)) == {0, 4}


@pytest.mark.slow
def test_the_users_method_stands_beside_the_published_figures(write_study):
    shared("datasets")
    write_study(
        'extends = "baselines"\nmethods = {estimator = "shallow:Shallow", params = {depth = 9}}'
    )
    done = wekalr.replicate("study.toml", "out", datasets="iris", methods="Shallow", repeats=1)
    published = pd.read_csv(shared("published/field/cheng-2009.csv"))
    for missing, name in ((0, "kendall"), (60, "kendall-60-of-labels-deleted")):
        row = table(f"yours-and-published-{name}").loc["iris"].astype(float)
        ours = done.results[done.results["drop_labels"] == missing / 100]["kendall"].mean()
        theirs = published.query(f"dataset == 'iris' and method == 'LRT' and missing == {missing}")
        assert row["Shallow"] == round(ours, 3)
        assert row["LRT, cheng-2009 (published)"] == theirs["score"].item()
