"""The jobs beside cross-validation: calibrating, explaining, predicting, saving and tables.

All times are processor time, with one thread of work.
"""

import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier
from sklearn.tree import DecisionTreeClassifier
from timing import SelfTimed, race, report

import wekalr
from wekalr import J48, LR2MC, RandomForest

DATASETS = ("segment", "cold", "calhousing")
WITH_BLANKS = ("cold", "segment", "vowel", "stock")
MOST_SUBSETS = 4  # the ratios do not depend on it, and Weka's forests are slow


def _processor_seconds() -> float:
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def _timed(work: Callable[[], Any], times: int) -> SelfTimed:
    start = _processor_seconds()
    for _ in range(times):
        work()
    return SelfTimed((_processor_seconds() - start) / times)


def _compare(what: str, ours: Any, baseline: Any, most: float, options, times: int = 1) -> None:
    _compare_all({what: (ours, most)}, baseline, options, times)


def _compare_all(jobs: dict[str, tuple[Any, float]], baseline: Any, options, times: int) -> None:
    """`jobs` has, by its name, each job and the most that its ratio may be."""
    contenders = {what: partial(_timed, work, times) for what, (work, _) in jobs.items()}
    contenders["baseline"] = partial(_timed, baseline, times)
    race(contenders, 1)  # to warm up
    seconds = race(contenders, options.rounds)
    for what, (_, most) in jobs.items():
        report(what, seconds[what], seconds["baseline"], f"<= {most}")


def _ranker(learner: Any, **settings: Any) -> LR2MC:
    return LR2MC(learner, n_subsets=MOST_SUBSETS, **settings)


def models(options) -> None:
    for name in options.datasets or DATASETS:
        data = wekalr.load(name)
        print(f" {name}, {len(data):,} rows")
        _fitting(data, options)
        _predicting(data, options)


def _fitting(data: wekalr.Dataset, options) -> None:
    jobs = {
        "Calibrated / Weka's fit": (partial(wekalr.Calibrated(LR2MC()).fit, data), 1.6),
        "J48: builder / Weka": (partial(LR2MC(engine="builder").fit, data), 0.12),
    }
    _compare_all(jobs, partial(LR2MC().fit, data), options, 1)

    forest = _ranker(RandomForest(), engine="builder")
    importance = partial(wekalr.importance, _ranker(RandomForest()), data, repeats=2)
    with tempfile.TemporaryDirectory() as folder:

        def save_and_load() -> None:
            wekalr.save_model(forest, Path(folder, "forest.wekalr"))
            wekalr.load_model(Path(folder, "forest.wekalr"))

        jobs = {
            "RandomForest: builder / Weka": (partial(forest.fit, data), 0.2),
            "importance with a forest / Weka's fit": (importance, 2),
            "saving and loading a forest / Weka's fit": (save_and_load, 0.15),
        }
        _compare_all(jobs, partial(_ranker(RandomForest()).fit, data), options, 1)


def _predicting(data: wekalr.Dataset, options) -> None:
    many = data.X.sample(20_000, replace=True, random_state=1)
    ours = partial(_ranker(RandomForest(), engine="builder").fit(data).predict, many)
    theirs = partial(_ranker(RandomForestClassifier(random_state=1)).fit(data).predict, many)
    _compare("20,000 rows with a forest / scikit-learn's", ours, theirs, 0.8, options)
    ours = partial(LR2MC(J48()).fit(data).predict, data.X[:1])
    theirs = partial(LR2MC(DecisionTreeClassifier(random_state=1)).fit(data).predict, data.X[:1])
    _compare("one row with J48 / scikit-learn's trees", ours, theirs, 1.5, options, 200)


def one_row_command(options) -> None:
    def run(*arguments: Any) -> None:
        subprocess.run([sys.executable, *map(str, arguments)], check=True, capture_output=True)

    for name in options.datasets or ("calhousing", "fried"):
        data = wekalr.load(name).take(slice(10_000))
        with tempfile.TemporaryDirectory() as folder:
            model = Path(folder, "forest.wekalr")
            wekalr.save_model(LR2MC(RandomForest(), engine="builder").fit(data), model)
            data.X[:1].to_csv(Path(folder, "row.csv"), index=False)
            predict = partial(run, "-m", "wekalr", "predict", model, Path(folder, "row.csv"))
            imports = partial(run, "-c", "import sklearn.tree, pandas")
            what = f"{name}, {model.stat().st_size / 1e6:.0f} MB: wekalr predict / imports"
            _compare(what, predict, imports, 2, options)


def flawed_data(options) -> None:
    rng = np.random.default_rng(1)
    for name in options.datasets or DATASETS[:2]:
        data = wekalr.load(name).take(slice(2_000))
        counts = rng.integers(1, 9, len(data))
        counted = wekalr.Dataset(data.X, data.y, counts=counts)
        expanded = data.take(np.repeat(np.arange(len(data)), counts))
        contenders = (partial(wekalr.evaluate, LR2MC(), each) for each in (counted, expanded))
        _compare(f"{name}: evaluate with counts / expanded", *contenders, 1, options)
    for name in options.datasets or WITH_BLANKS:
        data = wekalr.load(name)
        data = wekalr.Dataset(data.X.mask(rng.random(data.X.shape) < 0.05), data.y)
        evaluate = partial(wekalr.evaluate, _ranker(J48()), data)
        by_weka = partial(evaluate, engine="weka")
        _compare(f"{name}: evaluate with 5% blanks / Weka's", evaluate, by_weka, 0.33, options)


def csv(options) -> None:
    rng = np.random.default_rng(1)
    for n_rows in (100_000, 1_000_000):
        X = pd.DataFrame(rng.normal(size=(n_rows, 8)), columns=list("abcdefgh"))
        X[list("abcd")] = X[list("abcd")].round(2)
        X["age"] = rng.integers(18, 90, n_rows)
        X["region"] = pd.Categorical(rng.choice(["north", "south", "far west"], n_rows))
        data = wekalr.Dataset(X, rng.random((n_rows, 5)).argsort(axis=1) + 1)
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "ours.csv")
            by_pandas = partial(wekalr.to_frame(data).to_csv, Path(folder, "b.csv"), index=False)
            write = partial(wekalr.write, data, path)
            _compare(f"writing {n_rows:,} rows / pandas", write, by_pandas, 0.4, options)
            contenders = partial(wekalr.read, path), partial(pd.read_csv, path)
            _compare(f"reading {n_rows:,} rows / pandas", *contenders, 2, options)
