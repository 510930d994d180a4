"""When a stored result counts, and when its task runs again."""

import importlib
import json
import shutil
from functools import partial

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from support import FIXTURES

import wekalr
from wekalr import J48, LR2MC, LRT, RPC, SVM, PairwiseSelector
from wekalr.data.row_info import RowSelection
from wekalr.splitting.folds import Split
from wekalr.studies.definition.imports import importable
from wekalr.studies.definition.study import StudyFilter
from wekalr.studies.definition.study_file import opened_study
from wekalr.studies.running import keys
from wekalr.studies.running.digests import data_digest, digest, split_digest
from wekalr.studies.running.keys import KeyedRanker
from wekalr.studies.running.released_keys import released_digests
from wekalr.studies.running.store import Store
from wekalr.studies.running.tasks import Planner

RELEASED = FIXTURES / "v1-study"
ROWS = [json.loads(line) for line in (RELEASED / "results.jsonl").read_text().splitlines()]
MADE_WITH = {name: version for row in ROWS for name, version in row["versions"].items()}


@pytest.fixture
def versions(monkeypatch):
    """The libraries' versions as keys see them: at first, those of the released study."""
    stated = dict(MADE_WITH)
    monkeypatch.setattr(keys, "library_versions", lambda: stated)
    return stated


@pytest.fixture
def released(tmp_path):
    return shutil.copytree(RELEASED, tmp_path / "released")


def missing(folder, **narrowing):
    return wekalr.replicate(folder / "study.toml", folder, dry_run=True, **narrowing).n_missing


def digest_of(ranker):
    return KeyedRanker(ranker).digest


def runs_again(row):
    """The user's own method has no stored source, two have a new revision, and one took the former
    default for incomplete rankings."""
    is_revised = row["learner"] == "svm" or row["method"].startswith("auto")
    return is_revised or row["method"] in ("mine", "sampled")


@pytest.mark.slow
def test_the_released_study_resumes_and_only_changed_methods_run_again(released):
    done = wekalr.replicate(released / "study.toml", released, n_jobs=1)
    again = sum(map(runs_again, ROWS))
    assert (done.n_tasks, done.n_missing, done.n_failed) == (len(ROWS), again, 0)
    assert again < len(ROWS) / 2
    before = pd.read_csv(RELEASED / "results.csv", na_values="'")  # its mark for an empty text
    now = pd.read_csv(released / "results.csv")
    same = [name for name in before if name not in ("seconds", "java")]
    kept = ~before.apply(runs_again, axis=1) | (before["method"] == "mine")
    pd.testing.assert_frame_equal(now[same][kept], before[same][kept])
    assert set(now["drop_labels"]) == {0.3} and missing(released) == 0
    records = Store(released).records
    assert all(row.items() <= records[row["key"]].items() for row in ROWS)


@pytest.mark.slow
def test_running_the_released_study_anew_gives_its_scores(tmp_path):
    found = wekalr.replicate(RELEASED / "study.toml", tmp_path).results
    # scikit-learn's and Java's arithmetic may differ in the last bit between platforms.
    columns = ["kendall", "spearman", "match", "hamming"]
    before = pd.read_csv(RELEASED / "results.csv")
    steady = before["learner"].isin(["j48", "NaiveBayes"]) | (before["method"] == "lrt")
    np.testing.assert_allclose(found[columns][steady], before[columns][steady], rtol=0, atol=1e-12)


def test_released_rows_count_only_while_their_results_would_be_the_same(
    released, versions, monkeypatch
):
    def count(test):
        return sum(runs_again(row) or test(row) for row in ROWS)

    versions["wekalr"] = "9"
    assert missing(released) == count(lambda row: False)
    versions["weka"] = "9"
    assert missing(released) == count(
        lambda row: row["method"] != "lrt" and row["learner"] != "svm"
    )
    versions["weka"] = MADE_WITH["weka"]
    monkeypatch.setattr(J48, "_revision", 2)
    assert missing(released) == count(lambda row: row["learner"] == "j48")


@pytest.mark.slow
def test_a_study_of_the_second_release_resumes_where_its_results_hold(tmp_path):
    folder = shutil.copytree(FIXTURES / "v2-study", tmp_path / "study")
    rows = [json.loads(line) for line in (folder / "results.jsonl").read_text().splitlines()]
    before = pd.read_csv(folder / "summary.csv")
    # With labels deleted, two defaults are new. The method "weighted" has stored LR2MC's.
    moved = before["method"].isin(["consensus", "tuned"]) & (before["drop_labels"] > 0)
    assert missing(folder) == 2 * moved.sum() == 4

    text = (folder / "study.toml").read_text().replace('"lr2mc", ', "").replace('"consensus", ', "")
    text += 'incomplete = "skip"\n[[methods]]\nname = "lr2mc"\nincomplete = "skip"\n'
    text += '[[methods]]\nname = "consensus"\nmethod = "consensus"\naggregation = "borda"\n'
    (folder / "study.toml").write_text(text)
    done = wekalr.replicate(folder / "study.toml", folder)
    assert (done.n_tasks, done.n_missing) == (len(rows), 0)

    anew = wekalr.replicate(folder / "study.toml", tmp_path / "anew").results
    steady = anew["method"] != "auto"  # its network's arithmetic differs between processors
    np.testing.assert_allclose(anew["kendall"][steady], done.results["kendall"][steady], atol=1e-12)


def test_a_key_covers_groups_counts_and_both_sides(commute):
    def keys_of(**facts):
        data = wekalr.Dataset(commute.X, commute.y, **facts)
        return data_digest(data)

    twos = np.full(240, 2)
    found = [
        keys_of(),
        keys_of(weights=twos),
        keys_of(counts=twos),
        keys_of(ids=np.arange(240) // 2),
    ]
    assert len(set(found)) == 4 and keys_of(ids=np.arange(240)) == found[0]
    train = RowSelection(np.arange(3))
    tests = [[3, 4], [3], [4]]
    splits = [Split(train, RowSelection(np.array(rows))) for rows in tests]
    splits += [Split(train, RowSelection(np.array([3, 4]), np.array([1, n]))) for n in (1, 2)]
    assert len({split_digest(split, 5) for split in splits}) == 5


def test_rows_of_a_later_format_or_of_none_are_refused(tmp_path):
    shutil.copy(FIXTURES / "v1-results.jsonl", tmp_path / "results.jsonl")
    assert [record["fold"] for record in Store(tmp_path).records.values()] == [8, 9]
    for line, cause in (
        ('{"format_version": 4}', "later wekalr"),
        ('{"format_version": 2}', "not a stored"),
    ):
        (tmp_path / "results.jsonl").write_text(line + "\n")
        with pytest.raises(wekalr.FormatError, match=cause):
            Store(tmp_path)


def test_the_keys_are_pinned(versions):
    """A change here throws away every user's stored results."""
    with opened_study(RELEASED / "study.toml") as study:
        planner = Planner(study)
        cells = [cell for cell in planner.cells(StudyFilter()) if cell.method.own is None]
        found = [
            task.key_with(task.keyed.as_before.digest)
            if cell.method.name == "sampled"
            else task.key
            for cell in cells
            for task in planner.tasks(cell)
        ]
    assert (found[0], digest(found)) == (
        "62f5e94dbbeb34c8632c7d5f4e7853ea",
        "d86912ac6fbd4b3670802ddb345ce339",
    )


def test_a_key_follows_only_the_libraries_that_a_ranker_uses(versions):
    rankers = {
        "weka": RPC(),
        "scikit-learn": RPC(SVM()),
        "": make_pipeline(PairwiseSelector(), LRT()),
    }
    for library in ("weka", "scikit-learn", "wekalr"):
        before = {name: digest_of(ranker) for name, ranker in rankers.items()}
        versions[library] = "99"
        assert {name for name in rankers if digest_of(rankers[name]) != before[name]} == {
            library
        } & set(rankers)


def test_a_later_parameter_changes_no_key_until_it_is_set(monkeypatch, released, versions):
    def later(self, *, max_depth=None, depth=None):
        self.max_depth = max_depth
        self.depth = depth

    before = digest_of(LRT())
    monkeypatch.setattr(LRT, "__init__", later)
    assert (
        digest_of(LRT()) == before != digest_of(LRT(depth=2))
        and missing(released, methods="lrt") == 0
    )
    assert released_digests(KeyedRanker(LRT(depth=2)), [MADE_WITH]) == []


class Mine:
    def __init__(self, setting):
        self.setting = setting

    def fit(self, X, y):
        pass

    def predict(self, X):
        pass


def closure(value):
    return lambda: value


def test_different_settings_give_different_keys():
    a = LogisticRegression()
    b = LogisticRegression(C=2)
    settings = [
        *(
            [a, b, a],
            [a, b, b],
            1,
            1.0,
            "1.0",
            True,
            None,
            {1: 2},
            {"1": 2},
            np.arange(3),
            np.arange(4),
        ),
        *(
            lambda: 1,
            lambda: 2,
            closure(1),
            closure(2),
            partial(closure, 1),
            partial(closure, 2),
            np.sin,
            np.cos,
        ),
    ]
    rankers = [
        *map(Mine, settings),
        LR2MC(),
        LR2MC(k=2),
        LR2MC(J48(laplace=True)),
        RPC(),
        RPC(a),
        RPC(b),
    ]
    found = list(map(digest_of, rankers))
    assert len(set(found)) == len(rankers) and found == list(map(digest_of, rankers))
    assert digest_of(LR2MC(n_jobs=2)) == digest_of(LR2MC(J48()))


def test_code_with_no_source_or_an_edited_one_never_keeps_its_key(tmp_path):
    text = "class Ranker:\n    def fit(self, X, y):\n        return 1\n"
    typed = {"__name__": "a_notebook"}
    exec(text, typed)
    assert digest_of(typed["Ranker"]()) != digest_of(typed["Ranker"]())
    (tmp_path / "edited.py").write_text(text)
    with importable([str(tmp_path)]):
        ranker = importlib.import_module("edited").Ranker()
        assert digest_of(ranker) == digest_of(ranker)
        (tmp_path / "edited.py").write_text(text.replace("1", "2"))
        assert digest_of(ranker) != digest_of(ranker)
