"""The JVM's life cycle. It starts once per process, so most tests here use one of their own."""

import gc
import importlib.util
import signal
import subprocess
import sys
import time
import zipfile

import numpy as np
import pandas as pd
import pytest
from support import ROOT, run_python

import wekalr
from wekalr.errors import HeapFull
from wekalr.weka.bridge import jvm
from wekalr.weka.bridge.installation import HELPER_JAR
from wekalr.weka.bridge.schemes import Scheme
from wekalr.weka.bridge.suitability import training

FIT = (
    "import wekalr; data = wekalr.load('demo-commute'); ranker = wekalr.RPC().fit(data.X, data.y)\n"
)


def test_the_jar_is_built_from_the_source_for_java_11():
    spec = importlib.util.spec_from_file_location("build_jar", ROOT / "scripts/build_jar.py")
    script = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(script)
    with zipfile.ZipFile(HELPER_JAR) as jar:
        assert jar.read(script.HASH_ENTRY).decode() == script.source_hash(), (
            "run scripts/build_jar.py"
        )
        assert {jar.read(name)[7] for name in jar.namelist() if name.endswith(".class")} == {55}


@pytest.mark.slow
def test_a_fresh_process_is_silent_and_writes_only_to_its_cache(tmp_path):
    script = """
import logging, jpype
from wekalr import *
assert not jpype.isJVMStarted()
data = load("demo-commute")
for learner in (J48(), Logistic(), RandomForest(n_estimators=2)):
    LR2MC(learner).fit(data.X, data.y).predict(data.X)
WekaRegressor().fit(data.X, data.y[:, 0]).predict(data.X)
to_instances(data.X)
assert not logging.root.handlers
"""
    folders = {name: tmp_path / name for name in ("HOME", "TMPDIR", "work")}
    for folder in folders.values():
        folder.mkdir()
    java_home = f"-Duser.home={folders['HOME']} -Djava.io.tmpdir={folders['TMPDIR']}"
    done = run_python(
        script,
        folders["work"],
        WEKALR_CACHE=tmp_path / "cache",
        JAVA_TOOL_OPTIONS=java_home,
        **folders,
    )
    assert done.stdout + done.stderr == f"Picked up JAVA_TOOL_OPTIONS: {java_home}\n"
    assert not [path for folder in folders.values() for path in folder.iterdir()]
    assert list((tmp_path / "cache/numba").rglob("*.nbi")) and not list(
        (ROOT / "wekalr").rglob("*.nbi")
    )


@pytest.mark.slow
def test_configure_and_running_out_of_memory(tmp_path):
    with zipfile.ZipFile(tmp_path / "extra.jar", "w") as jar:
        jar.writestr("marker.txt", "")
    run_python(f"""
import numpy as np, pytest, wekalr
from wekalr.weka.bridge import jvm
wekalr.configure(heap="48m", jars=[{str(tmp_path / "extra.jar")!r}])
rng = np.random.default_rng(0)
with pytest.raises(wekalr.JavaError, match=r"out of memory.*configure.heap"):
    wekalr.RandomForest().fit(rng.random((3000, 2)), rng.integers(0, 500, 3000))
assert jvm.heap_megabytes() <= 48
runtime = jvm.java_class("java.lang.Runtime").getRuntime()
runtime.gc()
assert runtime.totalMemory() - runtime.freeMemory() < 20 << 20, "the failed model is kept"
assert jvm.java_class("java.lang.ClassLoader").getSystemResource("marker.txt")
wekalr.configure(heap="48m")
with pytest.raises(wekalr.JavaError, match="restart"):
    wekalr.configure(heap="1g")
{FIT}""")


def test_a_full_heap_is_not_taken_for_a_scheme_that_does_not_suit():
    # Asking Java why would need room, and JPype keeps for good a class that it had no room to wrap.
    frame = pd.DataFrame({"x": [0, 1], "class": pd.Categorical(["a", "b"])})
    instances = wekalr.to_instances(frame, "class").jobject
    scheme = Scheme("classifier", "LinearRegression", "")
    with pytest.raises(HeapFull, match=r"WEKALR_HEAP=8g$"), training(scheme, instances, False):
        raise jvm.java_class("java.lang.OutOfMemoryError")()


@pytest.mark.slow
def test_weka_packages_load_only_when_asked(tmp_path):
    package = tmp_path / "packages/toy"
    package.mkdir(parents=True)
    (package / "Description.props").write_text(
        "PackageName=toy\nVersion=1.0.0\nDepends=weka (>=3.7.1)\n"
    )
    with zipfile.ZipFile(package / "toy.jar", "w") as jar:
        jar.writestr("marker.txt", "")
    for wanted in (True, False):
        script = f"""
import wekalr
from wekalr.weka.bridge import jvm
wekalr.configure(packages={wanted})
{FIT}
manager = jvm.java_class("weka.core.WekaPackageClassLoaderManager")
loader = manager.getWekaPackageClassLoaderManager().getPackageClassLoader("toy")
assert (loader is not None) == {wanted}
"""
        run_python(script, WEKA_HOME=tmp_path)


@pytest.mark.slow
def test_a_jvm_that_the_wrapper_started_is_shared(tmp_path):
    script = (
        f"import weka.core.jvm as j; j.start()\n{FIT}assert ranker.score(data.X, data.y) "
        "> 0.8; j.stop()"
    )
    run_python(script, WEKA_HOME=tmp_path)


@pytest.mark.slow
def test_a_process_ends_whose_jvm_was_started_in_a_thread():
    script = (
        f"from concurrent.futures import *\nThreadPoolExecutor().submit(exec, {FIT!r}).result()"
    )
    run_python(script)


@pytest.mark.slow
def test_workers_of_every_kind(tmp_path):
    (tmp_path / "main.py").write_text(f"""
import gc, multiprocessing, joblib, pytest
def grow():
    import abc, collections.abc
    known = [reference() for reference in abc._get_dump(collections.abc.Sequence)[0]]
    assert tuple in known and not any(type(kind).__module__ == "_jpype" for kind in known)
    held = [bytes([1]) * 10**8 for _ in range(5)]
    return gc.collect() >= 0 and len(held)
if __name__ == "__main__":
    {FIT}
    expected = ranker.predict(data.X)
    for method in ("spawn", "forkserver"):
        with multiprocessing.get_context(method).Pool(1) as pool:
            assert (pool.apply(ranker.predict, [data.X]) == expected).all()
    calls = [joblib.delayed(wekalr.RPC().fit)(data.X, data.y) for _ in range(4)]
    fits = joblib.Parallel(2, prefer="threads")(calls)
    assert all((fitted.predict(data.X) == expected).all() for fitted in fits)
    in_java = wekalr.RPC(wekalr.WekaClassifier("Logistic")).fit(data.X, data.y)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(grow).get(60) == 5
        # J48's trees predict without Java, and Logistic does not.
        assert (pool.apply_async(ranker.predict, [data.X]).get(60) == expected).all()
        for work, arguments in ((wekalr.RPC().fit, [data.X, data.y]), (in_java.predict, [data.X])):
            with pytest.raises(wekalr.JavaError, match="fork"):
                pool.apply_async(work, arguments).get(60)
""")
    subprocess.run([sys.executable, tmp_path / "main.py"], check=True, timeout=300)


@pytest.mark.parametrize(
    "estimator",
    [
        "wekalr.LR2MC(forest, n_jobs=2).fit(big.X, big.y)",
        "wekalr.evaluate(wekalr.RPC(forest), big)",
        "forest.fit(big.X, big.y[:, 0])",
    ],
)
@pytest.mark.slow
def test_ctrl_c_ends_a_long_fit_and_the_next_one_works(estimator):
    script = f"""{FIT}
big, forest = wekalr.make_expected_utility(30_000), wekalr.RandomForest(n_estimators=2000)
try:
    print("fitting", flush=True)
    {estimator}
except KeyboardInterrupt:
    {FIT}
    print(ranker.score(data.X, data.y) > 0.8)
"""
    with subprocess.Popen(
        [sys.executable, "-c", script], stdout=subprocess.PIPE, text=True
    ) as process:
        try:
            assert process.stdout.readline() == "fitting\n"
            time.sleep(1.5)
            process.send_signal(signal.SIGINT)
            assert process.communicate(timeout=60)[0] == "True\n" and process.returncode == 0
        finally:
            process.kill()


@pytest.mark.slow
def test_ctrl_c_stops_the_tree_builder_itself():
    run_python("""
import os, signal, threading, pytest, wekalr
big = wekalr.make_expected_utility(30_000)
ranker = wekalr.RPC(wekalr.RandomForest(n_estimators=10**5))
wekalr.evaluate(wekalr.RPC(), wekalr.make_expected_utility(50))
threading.Timer(2, os.kill, [os.getpid(), signal.SIGINT]).start()
with pytest.raises(KeyboardInterrupt):
    wekalr.evaluate(ranker, big)
for worker in [thread for thread in threading.enumerate() if thread.name == "wekalr-worker"]:
    worker.join(30)
    assert not worker.is_alive()
""")


@pytest.mark.slow
def test_javas_locale_does_not_change_a_forest():
    script = """
import wekalr
data = wekalr.load("demo-utility")
data.X[:] -= 1  # Swedish has its own minus sign
ranker = wekalr.RPC(wekalr.RandomForest(n_estimators=2))
for engine in ("auto", "weka"):
    print(wekalr.evaluate(ranker, data, 2, engine=engine).scores)
"""
    swedish = "-Duser.language=sv -Duser.country=SE"
    assert run_python(script, _JAVA_OPTIONS=swedish).stdout == run_python(script).stdout


@pytest.mark.parametrize("switch", [gc.disable, gc.enable])
def test_training_leaves_pythons_collector_as_it_was(switch, commute):
    switch()
    wekalr.evaluate(wekalr.RPC(n_jobs=2), commute)
    assert gc.isenabled() == (switch is gc.enable)


@pytest.mark.slow
def test_two_thousand_fits_leave_the_heaps_flat():
    X = np.random.default_rng(0).random((200, 5))
    y = np.arange(200) % 2

    def after(fits):
        for _ in range(fits):
            wekalr.J48().fit(X, y).predict(X)
        gc.collect()
        runtime = jvm.java_class("java.lang.Runtime").getRuntime()
        runtime.gc()
        threads = jvm.java_class("java.lang.Thread").getAllStackTraces().size()
        # Not tracemalloc: stopping it races with JPype's own thread, and can crash Python.
        blocks = sys.getallocatedblocks()
        return np.array([blocks, runtime.totalMemory() - runtime.freeMemory(), threads])

    before = after(100)
    growth = after(2000) - before
    # Keeping one object per fit would take 2,000 blocks, and each fit's features 16 MB.
    assert (growth < [1_500, 4_000_000, 5]).all(), growth
