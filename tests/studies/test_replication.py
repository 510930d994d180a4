import os
import platform
import shutil
import signal
import subprocess
import sys
import threading
import time
from contextlib import contextmanager

import numpy as np
import pandas as pd
import psutil
import pytest
from distributed import Client, LocalCluster, wait
from sklearn.linear_model import LogisticRegression
from support import cli, shared

import wekalr
from wekalr.metrics import METRICS, Metric
from wekalr.studies.definition.study import StudyFilter
from wekalr.studies.definition.study_file import opened_study
from wekalr.studies.running import executors
from wekalr.studies.running.jobs import Result, failure
from wekalr.studies.running.recording import Recorder
from wekalr.studies.running.store import Store
from wekalr.studies.running.tasks import Planner

STUDY = """
datasets = ["demo-commute", "demo-utility"]
[protocol]
folds = 3
[[methods]]
method = "rpc"
voting = ["hard", "soft"]
[[methods]]
k = [2, 3]
"""
OWN = '[[methods]]\nname = "mine"\nestimator = "my_ranker:Mine"\n'
RANKER = """
import os, pathlib, time
import numpy as np

class Mine:
    def fit(self, X, y):
        {action}
        self.ranks = y.mean(axis=0).argsort().argsort() + 1

    def predict(self, X):
        return np.tile(self.ranks, (len(X), 1))
"""
SCORES = ["dataset", "method", "repetition", "fold", "kendall", "spearman", "match", "hamming"]


def write_study(folder, action=None):
    (folder / "study.toml").write_text(STUDY + OWN * (action is not None))
    (folder / "my_ranker.py").write_text(RANKER.format(action=action))
    return folder / "study.toml"


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    """An undisturbed local run, with the user's method."""
    folder = tmp_path_factory.mktemp("finished")
    done = wekalr.replicate(write_study(folder, "pass"), folder / "out")
    return folder / "out", done.results


def test_a_study_gives_the_scores_of_evaluate(finished, commute):
    folder, results = finished
    for method, ranker in {
        "rpc-hard": wekalr.RPC(voting="hard"),
        "rpc-soft": wekalr.RPC(),
        "lr2mc-2": wekalr.LR2MC(k=2),
    }.items():
        ours = results[(results["dataset"] == "demo-commute") & (results["method"] == method)]
        np.testing.assert_array_equal(
            ours[SCORES[2:]], wekalr.evaluate(ranker, commute, folds=3).folds[SCORES[2:]]
        )
    assert (
        len(pd.read_json(folder / "results.jsonl", lines=True))
        == len(pd.read_csv(folder / "results.csv"))
        == 30
    )


@pytest.mark.slow
def test_only_what_is_missing_runs(finished, tmp_path):
    out = shutil.copytree(finished[0], tmp_path / "out")
    assert wekalr.replicate(write_study(tmp_path), out).n_missing == 0
    assert (
        "48 tasks: 24 already stored, 24 to run"
        in cli("replicate", tmp_path / "study.toml", "--out", out, "--repeats", 2, "--dry-run").out
    )
    edited = wekalr.replicate(write_study(tmp_path, "y = y[:1]"), out, n_jobs=1)
    mine = edited.results[edited.results["method"] == "mine"]
    assert edited.n_missing == len(mine) == 6
    assert mine["kendall"].mean() < finished[1].query("method == 'mine'")["kendall"].mean()
    assert "| mine |" in (out / "tables/scores-as-written-kendall.md").read_text()
    assert (
        wekalr.replicate(
            write_study(tmp_path, "y = y[:1]  # a comment"), out, dry_run=True
        ).n_missing
        == 6
    )


def test_changed_data_runs_again_but_another_format_does_not(finished, tmp_path, commute):
    (tmp_path / "study.toml").write_text(STUDY.replace('"demo-commute"', '"demo-commute.csv"'))
    changed = wekalr.Dataset(commute.X.replace(5.8, 5.9), commute.y, commute.labels)
    for data, missing in ((commute, 0), (changed, 12)):
        wekalr.write(data, tmp_path / "demo-commute.csv")
        assert (
            wekalr.replicate(tmp_path / "study.toml", finished[0], dry_run=True).n_missing
            == missing
        )


@pytest.mark.slow
def test_a_failing_or_dying_task_is_recorded_and_the_rest_go_on(finished, tmp_path):
    class Failing:
        def __init__(self, how):
            self.how = how

        def fit(self, X, y):
            if len(X) == 160 and X.index[0] == 1:  # one fold of one dataset
                os._exit(9) if self.how == "dies" else np.empty(1 << 50)
            self.ranks = y.mean(axis=0).argsort().argsort() + 1

        def predict(self, X):
            return np.tile(self.ranks, (len(X), 1))

    out = shutil.copytree(finished[0], tmp_path / "out")
    hostile = "<b>=50%_|&$x$"
    with pytest.warns(wekalr.WekaLRWarning, match="2 of 36 tasks failed"):
        done = wekalr.replicate(
            write_study(tmp_path), out, add={"dies": Failing("dies"), hostile: Failing("memory")}
        )
    errors = done.results.set_index("method")["error"].dropna()
    assert "died" in errors["dies"] and "MemoryError" in errors[hostile]
    page = done.report.read_text()
    assert "2 tasks failed" in page and "&lt;b&gt;=50%" in page and "<b>" not in page
    table = out / "tables/scores-as-written-kendall"
    assert (
        r"\textless{}b\textgreater{}=50\%\_\textbar{}\&\$x\$"
        in table.with_suffix(".tex").read_text()
    )
    assert pd.read_csv(table.with_suffix(".csv"))["dies"][:2].notna().tolist() == [False, True]


def stalls_while(marker):
    """An action for the user's ranker: note its process, and wait until the test lets it go."""
    gate = f"pathlib.Path({str(marker)!r})"
    return (
        f"while {gate}.exists(): {gate}.with_name(f'{{os.getpid()}}.pid').touch(); time.sleep(0.1)"
    )


def stalled_process(folder):
    for _ in range(1200):
        for path in folder.glob("*.pid"):
            return psutil.Process(int(path.stem))
        time.sleep(0.1)
    raise AssertionError("no worker reached the user's ranker")


def test_no_more_than_a_second_of_work_waits_to_be_stored(tmp_path):
    def n_stored():
        return len(Store(tmp_path).records)

    with opened_study(write_study(tmp_path)) as study:
        planner = Planner(study)
        tasks = (task for cell in planner.cells(StudyFilter()) for task in planner.tasks(cell))
        with pytest.raises(KeyboardInterrupt), Recorder(Store(tmp_path), 1) as recorder:
            counts = []
            for seconds in (0.6, 0.6, 0.1, None, 0.1):
                done = Result({"status": "done", "seconds": seconds})
                recorder.add([(next(tasks), done if seconds else failure("it died"))])
                counts.append(n_stored())
            raise KeyboardInterrupt
    assert (counts, n_stored()) == ([0, 2, 2, 4, 4], 5)


@pytest.mark.slow
def test_a_killed_run_resumes_and_a_second_run_is_refused(finished, tmp_path):
    (tmp_path / "gate").touch()
    # The first of its tasks takes more than the second that a kill may lose.
    first = f"pathlib.Path({str(tmp_path / 'first')!r})"
    action = (
        f"if not {first}.exists(): {first}.touch(); time.sleep(1.1)\n        else:\n            "
    )
    study = write_study(tmp_path, action + stalls_while(tmp_path / "gate"))
    out = tmp_path / "out"
    with subprocess.Popen(
        [sys.executable, "-m", "wekalr", "replicate", study, "--out", out, "--jobs", "1"]
    ) as run:
        try:
            worker = stalled_process(tmp_path)
            with pytest.raises(wekalr.WekaLRError, match="in use"):
                wekalr.replicate(study, out)
        finally:
            run.send_signal(signal.SIGKILL)
    for _ in range(300):
        if not worker.is_running() or worker.status() == psutil.STATUS_ZOMBIE:
            break
        time.sleep(0.1)
    else:
        pytest.fail("the worker outlived its study")
    (tmp_path / "gate").unlink()
    with (out / "results.jsonl").open("a") as store:
        store.write('{"format_version": 1, "key": "cut sh')
    resumed = wekalr.replicate(study, out)
    assert 0 < resumed.n_missing < 30 and len(pd.read_json(out / "results.jsonl", lines=True)) == 30
    pd.testing.assert_frame_equal(resumed.results[SCORES], finished[1][SCORES])


@pytest.mark.slow
def test_dask_survives_a_killed_worker(finished, tmp_path):
    (tmp_path / "gate").touch()
    study = write_study(tmp_path, stalls_while(tmp_path / "gate"))
    shape = {
        "n_workers": 2,
        "threads_per_worker": 1,
        "host": "127.0.0.1",
        "dashboard_address": "127.0.0.1:0",
    }
    with (
        LocalCluster(**shape, local_directory=tmp_path / "dask") as cluster,
        Client(cluster) as client,
    ):
        command = [sys.executable, "-m", "wekalr", "replicate", study, "--out", tmp_path / "out"]
        with subprocess.Popen([*command, "--scheduler", cluster.scheduler_address]) as run:
            try:
                victim = stalled_process(tmp_path)
                assert victim.pid in client.run(os.getpid).values()
                victim.kill()
                (tmp_path / "gate").unlink()
                assert run.wait(300) == 0
            finally:
                run.kill()
    stored = pd.read_csv(tmp_path / "out/results.csv")
    pd.testing.assert_frame_equal(stored[SCORES], finished[1][SCORES], rtol=0, atol=1e-12)


@pytest.mark.slow
def test_a_method_imports_its_helper_on_a_worker_that_cannot_see_it(tmp_path):
    (tmp_path / "late_helper.py").write_text("RANKS = [4, 3, 2, 1]")
    (tmp_path / "late_ranker.py").write_text(
        "class Late:\n"
        "    def fit(self, X, y):\n"
        "        import late_helper\n"
        "        self.ranks = late_helper.RANKS\n"
        "    def predict(self, X):\n"
        "        return [self.ranks] * len(X)\n"
    )
    (tmp_path / "study.toml").write_text(
        'datasets = "demo-commute"\nprotocol = {folds = 2}\n'
        'methods = [{estimator = "late_ranker:Late"}]'
    )
    hide_folder = "import wekalr.studies.running.jobs as jobs; usual = jobs.importable; "
    hide_folder += "jobs.importable = lambda folders: usual(folders[:1])"
    with lone_worker(tmp_path) as (_, address, _), Client(address) as client:
        client.run(exec, hide_folder, {})
        ran = cli(
            "replicate", tmp_path / "study.toml", "-o", tmp_path / "out", "--scheduler", address
        )
    assert ran.status == 0, ran.err
    data = wekalr.load("demo-commute")
    expected = wekalr.metrics.kendall(data.y, [[4, 3, 2, 1]] * len(data))
    assert pd.read_csv(tmp_path / "out/results.csv")["kendall"].mean() == pytest.approx(expected)


@contextmanager
def lone_worker(folder):
    """A scheduler's process and address, and one worker that nothing restarts."""
    dask = [sys.executable, "-m", "dask"]
    file = folder / "scheduler.json"
    common = ["--scheduler-file", file, "--host", "127.0.0.1", "--no-dashboard"]
    common += ["--dashboard-address", "127.0.0.1:0"]
    with (
        subprocess.Popen([*dask, "scheduler", *common, "--port", "0"]) as scheduler,
        subprocess.Popen([*dask, "worker", *common, "--no-nanny", "--nthreads", "1"]) as worker,
    ):
        try:
            with Client(scheduler_file=file, timeout=60) as client:
                client.wait_for_workers(1, timeout=60)
                address = client.scheduler.address
            yield scheduler, address, worker
        finally:
            worker.kill(), scheduler.kill()


@pytest.mark.slow
def test_dask_says_when_it_waits_for_workers_and_when_the_scheduler_is_lost(tmp_path):
    study = write_study(tmp_path, "os._exit(1)")
    command = [sys.executable, "-m", "wekalr", "replicate", study, "--out", tmp_path / "out"]
    with (
        lone_worker(tmp_path) as (scheduler, address, _),
        subprocess.Popen(
            [*command, "--scheduler", address],
            stderr=subprocess.PIPE,
            text=True,
            env=os.environ | {"DASK_DISTRIBUTED__COMM__TIMEOUTS__CONNECT": "3s"},
        ) as run,
    ):
        watchdog = threading.Timer(200, run.kill)
        watchdog.start()
        try:
            assert any("no workers" in line for line in run.stderr)
            scheduler.kill()
            said = run.stderr.read()
        finally:
            watchdog.cancel()
    assert run.returncode == 1 and "Traceback" not in said, said
    assert "lost the Dask scheduler" in said and "again to resume" in said


@pytest.mark.slow
def test_a_result_that_died_with_its_worker_is_not_awaited(tmp_path, monkeypatch):
    monkeypatch.setattr(executors, "_FETCH_SECONDS", 1)
    with lone_worker(tmp_path) as (_, address, worker), Client(address) as client:
        wait(future := client.submit(list, "ab"))
        assert executors._results_of(future, None) == ["a", "b"]
        worker.kill()
        assert executors._results_of(future, None) is None


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (STUDY.replace("folds", "fold"), "unknown key 'fold'"),
        (STUDY.replace("voting", "votes"), "votes does not apply"),
        (STUDY.replace('"soft"', '"sotf"'), "voting must be"),
        (STUDY + "[[methods]]\nk = 2\n", "both called"),
        (STUDY + '[[methods]]\nestimator = "nowhere:X"\n', "cannot make nowhere:X"),
        (STUDY + 'learner = "J49"', "unknown Weka classifier 'J49'"),
        (STUDY + 'learner = "j48 -Z"', "Illegal options"),
        (STUDY + 'select = "infogain"\nrule = "poled"', "rule must be one of"),
        (STUDY + 'select = "kendall-relieff"\nshare = 7', "share must be"),
        (STUDY + '[[methods]]\nmethod = "auto"\nbudget = "lots"', "budget must be"),
        (STUDY + "[quick]\ndatasets = 3", r"datasets in \[quick\]: expected array"),
        (
            STUDY + '[quick]\ndatasets = ["demo-comute"]',
            r"under \[quick\], 'demo-comute' is not among",
        ),
        (STUDY.replace('["demo-commute", "demo-utility"]', "3"), "line 2: datasets in the study"),
        (STUDY.replace("folds = 3", "drop_labels = [0, 1]"), "drop_labels must be"),
        (STUDY.replace("folds = 3", 'folds = "3"'), "line 4: folds in"),
    ],
)
@pytest.mark.parametrize("dry_run", [False, True])
def test_a_bad_study_is_refused_before_it_runs(tmp_path, text, cause, dry_run):
    (tmp_path / "study.toml").write_text(text)
    with pytest.raises(wekalr.WekaLRError, match=cause):
        wekalr.replicate(tmp_path / "study.toml", tmp_path / "out", dry_run=dry_run)
    assert not (tmp_path / "out").exists()


@pytest.mark.slow
def test_the_studys_folder_is_on_the_path_only_during_the_run(tmp_path):
    action = "import late; pathlib.Path(late.__file__).with_name(late.NAME).touch()"
    study = write_study(tmp_path, action)
    path = sys.path.copy()
    for name in ("first", "second"):
        (tmp_path / "late.py").write_text(f"NAME = {name!r}")
        done = wekalr.replicate(
            study, tmp_path / "out", methods="mine", datasets="demo-utility", n_jobs=1
        )
        assert done.n_missing == 3 and (tmp_path / name).exists()
        assert sys.path == path and not {"my_ranker", "late"} & set(sys.modules)


@pytest.mark.slow
def test_levels_of_drop_labels_stay_apart(tmp_path, utility):
    def run(levels):
        text = 'datasets = "demo-utility"\n[[methods]]\nmethod = "lrt"\n[protocol]\nfolds = 2\n'
        text += f"drop_labels = {levels}"
        (tmp_path / "study.toml").write_text(text)
        return wekalr.replicate(tmp_path / "study.toml", tmp_path, n_jobs=1)

    assert "also holds" not in run(0.3).report.read_text()
    assert "drop_labels = [0.3, 0.6]" in run(0.6).report.read_text()
    done = run([0, 0.3, 0.6])
    stored = pd.read_json(tmp_path / "results.jsonl", lines=True)
    assert (done.n_tasks, done.n_missing) == (6, 2) and stored["drop_labels"].nunique() == 3
    for level, name in ((0, "0"), (0.3, "30"), (0.6, "60")):
        expected = wekalr.evaluate(wekalr.LRT(), utility, 2, drop_labels=level)
        assert list(done.results.query("drop_labels == @level")["kendall"]) == list(
            expected.folds["kendall"]
        )
        table = pd.read_csv(
            tmp_path / f"tables/scores-as-written-{name}-of-labels-deleted-kendall.csv"
        )
        assert table["lrt"][0].startswith(f"{expected.scores['kendall']['mean']:.3f}")


def test_rows_say_where_and_how_long(finished):
    stored = pd.read_json(finished[0] / "results.jsonl", lines=True)
    assert set(stored["architecture"]) == {platform.machine()} and set(stored["drop_labels"]) == {0}
    assert (stored[["fit_seconds", "predict_seconds"]] > 0).all(axis=None)


def test_a_later_metric_is_scored_from_the_stored_predictions(
    finished, tmp_path, monkeypatch, utility
):
    def first_is_right(found):
        return found.truth.beaten_by.argmin(axis=1) == found.predicted.argmin(axis=1)

    monkeypatch.setitem(METRICS, "first", Metric(first_is_right))
    done = wekalr.replicate(write_study(tmp_path), shutil.copytree(finished[0], tmp_path / "out"))
    found = done.results.query("dataset == 'demo-utility' and method == 'lr2mc-3'")["first"]
    result = wekalr.evaluate(wekalr.LR2MC(k=3), utility, 3, metrics="first")
    right = result.predictions[0].argmin(axis=1) == utility.y.argmin(axis=1)
    assert done.n_missing == 0 and "first" in result.scores
    np.testing.assert_allclose(
        found, [right[result.test_fold[0] == fold].mean() for fold in range(3)]
    )


@pytest.mark.slow
def test_ctrl_c_ends_a_run_and_its_workers_quietly(tmp_path):
    (tmp_path / "gate").touch()
    study = write_study(tmp_path, stalls_while(tmp_path / "gate"))
    command = [
        sys.executable,
        "-m",
        "wekalr",
        "replicate",
        study,
        "--out",
        tmp_path,
        "--methods",
        "mine",
    ]
    with subprocess.Popen(
        command, stderr=subprocess.PIPE, text=True, start_new_session=True
    ) as run:
        try:
            worker = stalled_process(tmp_path)
            os.killpg(run.pid, signal.SIGINT)
            said = run.communicate(timeout=60)[1]
        finally:
            run.kill()
    assert (run.returncode, said.strip()) == (130, "interrupted") and not worker.is_running()


def test_the_full_protocols(tmp_path):
    # Per learner, RPC twice and every k: for the 12 sets 24 + 47 methods, and 6 controls.
    expected = {
        "lr2mc": 77 * 2 * 2 * 50,
        "synthetic": (7 * 8 + 4 + 5 + 6 + 7) * 2 * 2 * 100,
        "selection": 5 * 4 * (10 + 5) * 5,
    }
    for study, count in expected.items():
        assert wekalr.replicate(study, tmp_path, dry_run=True).n_tasks == count


def test_a_narrowed_paper_study_with_an_added_method(tmp_path):
    shared("datasets")
    (tmp_path / "more.toml").write_text('extends = "lr2mc"\n[[methods]]\nmethod = "lrt"\n')
    ran = cli(
        "replicate", tmp_path / "more.toml", "--out", tmp_path, "--quick", "--datasets", "wine"
    )
    published = pd.read_csv(tmp_path / "tables/published.csv").set_index(["dataset", "from"])
    assert (
        ran.status == 0
        and "sample" in ran.out
        and "This is a sample" in (tmp_path / "report.html").read_text()
    )
    assert published["lr2mc-3"]["wine"].tolist()[:2] == [0.838, 0.896] and len(published) == 3
    assert "lrt" in pd.read_csv(tmp_path / "tables/scores-j48-inverted-unit-rows-kendall.csv")


def test_the_generator():
    data = wekalr.make_expected_utility(50, 4, seed=3)
    rng = np.random.default_rng([3])
    utility = rng.random((4, 10))
    draws = rng.random((50, 10))
    np.testing.assert_allclose(data.X, draws / draws.sum(axis=1, keepdims=True))
    np.testing.assert_array_equal(data.y.argsort(axis=1), np.argsort(-draws @ utility.T, axis=1))


@pytest.mark.slow
def test_max_folds_shortens_only_large_sets_and_the_report_says_so(tmp_path):
    wekalr.write(wekalr.make_expected_utility(5001, 3, 2), tmp_path / "large.csv")
    (tmp_path / "study.toml").write_text(
        'datasets = ["large.csv", "demo-utility"]\n[[methods]]\nmethod = "consensus"'
    )
    short = wekalr.replicate(tmp_path / "study.toml", tmp_path, max_folds=2, n_jobs=1)
    folds = short.results.groupby("dataset")["fold"].agg(list).to_dict()
    assert folds == {"large": [0, 1], "demo-utility": list(range(10))}
    assert "first 2 of 10 folds" in short.report.read_text("utf-8")
    whole = wekalr.replicate(tmp_path / "study.toml", tmp_path, n_jobs=1)
    assert whole.n_missing == 8 and "of 10 folds" not in whole.report.read_text("utf-8")


@pytest.mark.slow
def test_a_study_names_a_scikit_learn_learner(tmp_path, utility):
    (tmp_path / "study.toml").write_text(
        'datasets = "demo-utility"\nprotocol.folds = 2\n[[methods]]\nmethod = "rpc"\n'
        'learner = "sklearn.linear_model:LogisticRegression"\nlearner_params = {C = 0.01}'
    )
    results = wekalr.replicate(tmp_path / "study.toml", tmp_path, n_jobs=1).results
    expected = wekalr.evaluate(wekalr.RPC(LogisticRegression(C=0.01)), utility, folds=2)
    assert list(results["kendall"]) == pytest.approx(list(expected.folds["kendall"]))
