"""The field's rankers: neighbours against scikit-lr, the forest against RPC, and growth."""

import json
import os
import subprocess
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.neighbors import NearestNeighbors
from threadpoolctl import threadpool_limits
from timing import SelfTimed, added_megabytes, race, report

import wekalr

# Each is evaluated here and in a fresh process. The ensembles are small, to keep the part short.
GROWING = [
    "wekalr.Consensus()",
    "wekalr.NeighborsRanker(10)",
    "wekalr.NeighborsRanker()",
    "wekalr.LinearRanker()",
    "wekalr.LinearRanker(loss='log-linear')",
    "wekalr.LinearRanker(loss='hinge')",
    "wekalr.Labelwise(RandomForestRegressor(5))",
    "wekalr.RankingForest(20)",
    "wekalr.RankingForest(20, ties='best')",
    "wekalr.BoostLR(n_estimators=10)",
]
_IMPORTS = "import wekalr; from sklearn.ensemble import RandomForestRegressor"


def neighbors(options) -> None:
    if not options.scikit_lr:
        print("  skipped: give --scikit-lr the Python of an environment with scikit-lr 0.3")
        return
    data = wekalr.load("segment")
    X = data.X.to_numpy()[::2]
    y = data.y[::2]
    X_test = data.X.to_numpy()[1::2]
    with tempfile.TemporaryDirectory() as folder:
        np.savez(path := Path(folder, "segment.npz"), X, y.astype(int), X_test)
        command = [options.scikit_lr, Path(__file__).with_name("scikit_lr.py"), path]
        pipe = subprocess.PIPE
        for n_jobs in (1, 2):  # scikit-lr searches with OpenMP, on every core unless it is told
            print(f" {n_jobs} of the cores for each")
            env = os.environ | {"OMP_NUM_THREADS": str(n_jobs)}
            with subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True, env=env) as process:
                for model in ("mallows", "plackett-luce"):
                    ranker = wekalr.NeighborsRanker(10, model=model, scale=False, n_jobs=n_jobs)
                    _race_neighbors(process, ranker, X, y, X_test, options.rounds)


def _race_neighbors(process, ranker, X, y, X_test, rounds: int) -> None:
    answers = {}
    model = ranker.model

    def theirs() -> SelfTimed:
        print(model.replace("-", "_"), file=process.stdin, flush=True)
        seconds, answers["theirs"] = json.loads(process.stdout.readline())
        return SelfTimed(seconds)

    def ours() -> None:
        answers["ours"] = ranker.fit(X, y).predict(X_test)

    race(contenders := {"theirs": theirs, "ours": ours}, 2)
    # Rows at equal distances may be taken in another order.
    assert (answers["ours"] == answers["theirs"]).all(axis=1).mean() >= 0.97
    seconds = race(contenders, 5 * rounds)
    report(f"{model}, scikit-lr / ours", seconds["theirs"], seconds["ours"], ">= 1")


def _fit(ranker, data) -> None:
    ranker.fit(data.X, data.y)


def forest(options) -> None:
    rankers = {"forest": wekalr.RankingForest(100), "rpc": wekalr.RPC(wekalr.RandomForest())}
    contenders = {name: partial(_fit, r, wekalr.load("segment")) for name, r in rankers.items()}
    race(contenders, 1)
    seconds = race(contenders, options.rounds)
    what = "RankingForest / RPC with RandomForest, fitting segment"
    report(what, seconds["forest"], seconds["rpc"], "<= 0.5")


def growth(options) -> None:
    sizes = {"large": 100_000, "small": 10_000}
    names = {}
    data = {name: wekalr.make_expected_utility(size, 5) for name, size in sizes.items()}
    exec(_IMPORTS, names)
    for code in GROWING:
        contenders = {name: partial(_fit, eval(code, names), data[name]) for name in sizes}
        contenders["small"]()
        seconds = race(contenders, options.rounds)
        print(f" {code}, 100,000 rows / 10,000")
        report("time", seconds["large"], seconds["small"], "<= 15")
        setup = (
            f"{_IMPORTS}; d = wekalr.make_expected_utility({{}}, 5); "
            f"r = {code}; r.fit(d.X[:300], d.y[:300])"
        )
        large, small = (added_megabytes(setup.format(n), "r.fit(d.X, d.y)") for n in sizes.values())
        report("memory", large, small, "<= 12", "MB")


def _in_boxes(n_rows: int) -> wekalr.Dataset:
    """50 labels, whose order goes by the signs of four features. Trees suit that best."""
    rng = np.random.default_rng(1)
    X = rng.normal(size=(n_rows, 8))
    utilities = rng.normal(size=(16, 50))
    noisy = utilities[(X[:, :4] > 0) @ [1, 2, 4, 8]] + rng.normal(0, 0.3, (n_rows, 50))
    return wekalr.Dataset(X, noisy)


def prediction_growth(options) -> None:
    data = _in_boxes(11_000)
    sizes = {"large": 10_000, "small": 1_000}
    for ranker in (wekalr.RankingForest(20), wekalr.AutoRanker()):
        fitted = {name: clone(ranker).fit(data.X[:n], data.y[:n]) for name, n in sizes.items()}
        assert all("trees" in each.describe() for each in fitted.values())
        print(f" {ranker!r}, 50 labels, trained on 10,000 rows / 1,000")
        for n_rows in (1, 1_000):
            contenders = {
                name: partial(_predict, each, data.X[-n_rows:]) for name, each in fitted.items()
            }
            race(contenders, 1)
            seconds = race(contenders, options.rounds)
            report(f"predicting {n_rows:,}", seconds["large"], seconds["small"], "<= 2")


def _predict(ranker, X) -> None:
    ranker.predict(X)


def wide_neighbors(options) -> None:
    rng = np.random.default_rng(1)
    made = wekalr.make_expected_utility(22_000, 5, 5)
    tables = {
        "a nominal feature of 500 values": made.X.assign(
            town=pd.Categorical(rng.integers(0, 500, len(made)))
        ),
        "100 numeric features": pd.DataFrame(rng.normal(size=(len(made), 100))),
    }
    for what, X in tables.items():
        print(f" {what}")
        numbers = pd.get_dummies(X, dtype=float).to_numpy()
        ours = wekalr.NeighborsRanker(10, scale=False).fit(X[2_000:], made.y[2_000:])
        theirs = NearestNeighbors(n_neighbors=10, algorithm="brute").fit(numbers[2_000:])
        contenders = {
            "ours": partial(_predict, ours, X[:2_000]),
            "theirs": partial(_search, theirs, numbers[:2_000]),
        }
        fits = {
            name: partial(_fit, wekalr.NeighborsRanker(), wekalr.Dataset(X[:n], made.y[:n]))
            for name, n in (("large", 20_000), ("small", 2_000))
        }
        with threadpool_limits(1):
            race(contenders | fits, 1)
            seconds = race(contenders | fits, options.rounds)
        what = "predicting / scikit-learn's search alone"
        report(what, seconds["ours"], seconds["theirs"], "<= 1.5")
        report("fitting 20,000 rows / 2,000", seconds["large"], seconds["small"], "<= 15")


def _search(search, numbers) -> None:
    search.kneighbors(numbers)
