"""The bridge: cross-validation with Weka as the engine, prediction, and growth with the rows."""

import tempfile
import tracemalloc
from functools import partial
from pathlib import Path

import baselines
import numpy as np
from timing import race, report, warm_up

import wekalr
from wekalr.evaluation.runner import SplitRunner
from wekalr.registry.factory import build_learner
from wekalr.splitting.folds import make_folds

# How many of the 10 folds are timed, so that the whole benchmark takes minutes and not hours.
FOLDS = {("glass", "j48"): 10, ("segment", "j48"): 2, ("cpu-small", "j48"): 2, ("glass", "rf"): 3}
SCRIPT_TARGETS = {("glass", "j48"): 4, ("segment", "j48"): 4, ("cpu-small", "j48"): 2.2}
COMMAND_LINE_TARGETS = {"glass": 100, "segment": 25, "cpu-small": 7}


def cross_validation(options) -> None:
    for learner in options.learners:
        for name in options.datasets or ("glass", "segment", "cpu-small"):
            with tempfile.TemporaryDirectory() as folder:
                _cross_validation(name, learner, options, Path(folder))


def _cross_validation(name: str, learner: str, options, folder: Path) -> None:
    data = wekalr.load(name)
    estimator = build_learner(learner)
    X = data.X.to_numpy()
    classname = estimator._as_scheme().name
    splits = make_folds(data.row_info, 10, 1, 0)[: options.folds or FOLDS.get((name, learner), 1)]
    folds = [
        (X[split.train.rows], data.y[split.train.rows], X[split.test.rows]) for split in splits
    ]

    def ours(n_jobs: int, n_subsets: int | None = None) -> np.ndarray:
        ranker = wekalr.LR2MC(estimator, k=3, n_subsets=n_subsets)
        if len(splits) == 10:  # the public function, with its scores and baseline
            predicted = wekalr.evaluate(ranker, data, n_jobs=n_jobs, engine="weka").predictions[0]
            return np.concatenate([predicted[split.test.rows] for split in splits])
        return np.concatenate(
            [
                found.predicted
                for found in SplitRunner([ranker], data, n_jobs, "weka").run(splits)[0]
            ]
        )

    floor = baselines.Floor(classname, folder, folds)
    sample = None if learner == "j48" else 1
    warm_up(lambda: floor.build(sample or floor.n_models), partial(ours, 1, sample))
    contenders = {
        "floor": floor,
        "one": partial(ours, 1),
        "two": partial(ours, 2),
        "script": lambda: np.concatenate(
            [baselines.usual_script(classname, folder, *fold) for fold in folds]
        ),
    }
    with floor.process:
        seconds = race(contenders, options.rounds)
    print(f" {name}, {learner}, {len(splits)} of 10 folds")
    small = name == "glass"
    report(
        "one thread / the floor",
        seconds["one"],
        seconds["floor"],
        "<= 1.25" if small else "<= 1.05",
    )
    report("one core / two", seconds["one"], seconds["two"], "" if small else ">= 1.7")
    report(
        "the usual script / two cores",
        seconds["script"],
        seconds["two"],
        f">= {SCRIPT_TARGETS.get((name, learner), 1.8)}",
    )
    if learner == "j48":
        first = SplitRunner([wekalr.LR2MC(estimator, k=3)], data).run(splits[:1])[0][0].ranks
        run = partial(baselines.command_line, classname, folder, *folds[0])
        once = race({"expected": lambda: first, "command line": run}, 1)["command line"]
        target = f">= {COMMAND_LINE_TARGETS.get(name, 1)}"
        report(
            "the command line (one fold, once) / two cores",
            once,
            seconds["two"] / len(splits),
            target,
        )


def prediction(options) -> None:
    data = wekalr.load("cpu-small")
    n_rows = 100_000
    sample = 10_000
    X = data.X.to_numpy()
    rng = np.random.default_rng(1)
    rows = X[rng.integers(len(X), size=n_rows)] + rng.normal(0, 0.01, (n_rows, X.shape[1])).round(6)
    ranker = wekalr.LR2MC(n_jobs=2).fit(X, data.y)
    with tempfile.TemporaryDirectory() as name:
        write = partial(baselines.write_subsets, Path(name))
        trained = write(X, data.y, rows[:1])
        models = [
            baselines.script_train("weka.classifiers.trees.J48", subset) for subset in trained
        ]
        # One training row per distinct ranking gives test files with the same headers.
        few = np.unique(data.y, axis=0, return_index=True)[1]

        def script() -> np.ndarray:
            subsets = write(X[few], data.y[few], rows[:sample])
            return baselines.combine(
                subsets, list(map(baselines.script_predict, models, subsets)), sample, 5
            )

        ranker.predict(rows)
        seconds = race(
            {"script": script, "ours": lambda: ranker.predict(rows)[:sample]}, options.rounds
        )
    what = f"the usual script (timed on {sample:,} rows) / ours, {n_rows:,} rows like cpu-small's"
    report(what, seconds["script"] * n_rows / sample, seconds["ours"], ">= 20")


def growth(options) -> None:
    """ZeroR learns and predicts in next to no time, so what is left is our own share."""
    sizes = {"large": 100_000, "small": 10_000}
    ranker = wekalr.LR2MC(wekalr.WekaClassifier("weka.classifiers.rules.ZeroR"))
    data = {name: wekalr.make_expected_utility(size, 5) for name, size in sizes.items()}

    def run(name: str) -> None:
        wekalr.evaluate(ranker, data[name])

    def peak(name: str) -> float:
        tracemalloc.start()  # and never stop, which races with JPype's own thread
        tracemalloc.reset_peak()
        before = tracemalloc.get_traced_memory()[0]
        run(name)
        return (tracemalloc.get_traced_memory()[1] - before) / 1e6

    run("large")
    seconds = race({name: partial(run, name) for name in sizes}, options.rounds)
    report("time, 100,000 rows / 10,000", seconds["large"], seconds["small"], "<= 12")
    report("Python's peak memory, the same", peak("large"), peak("small"), "<= 12", "MB")
