"""Inputs at the edge: many classes, many labels, large partial orders, and a slow search."""

import os
import signal
import tempfile
import threading
import time
from itertools import combinations
from pathlib import Path

import numpy as np
from timing import added_megabytes, report

import wekalr

_RANDOM = """
import numpy as np, wekalr
rng = np.random.default_rng(1)
X, y = rng.random(({rows}, 10)), rng.random(({rows}, {labels})).argsort(axis=1) + 1.0
"""


def extremes(options) -> None:
    _many_classes()
    _many_labels()
    _large_partial_orders()
    _interrupted_search()


def _many_classes() -> None:
    """Java's heap is kept small, so that its garbage does not hide Python's arrays."""
    setup = _RANDOM.format(rows=6000, labels=10) + (
        "wekalr.configure(heap='1g'); ranker = wekalr.LR2MC(wekalr.J48(), k=10, decode='match')\n"
        "wekalr.evaluate(ranker, wekalr.Dataset(X[:50], y[:50])); ranker.fit(X[:50], y[:50])\n"
    )
    evaluating = added_megabytes(setup, "wekalr.evaluate(ranker, wekalr.Dataset(X, y))")
    fitting = added_megabytes(setup, "ranker.fit(X[:5400], y[:5400]).predict(X[5400:])")
    what = "k = m = 10, match, 6,000 rows: memory of evaluate / one fit and predict"
    report(what, evaluating, fitting, "<= 1", "MB")


def _many_labels() -> None:
    setup = _RANDOM.format(rows=10_000, labels=100) + "wekalr.LRT().fit(X[:20], y[:20])"
    used = added_megabytes(setup, "wekalr.LRT(max_depth=3).fit(X, y)")
    report("LRT on 10,000 rows and 100 labels: memory / the limit", used, 400, "<= 1", "MB")


def _large_partial_orders() -> None:
    rng = np.random.default_rng(1)
    labels = np.array([f"L{at + 1}" for at in range(1000)])
    halves = (np.split(rng.permutation(labels), 2) for _ in range(1000))
    rows = [f"{at},{'>'.join(one)}|{'>'.join(other)}" for at, (one, other) in enumerate(halves)]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "data.csv").write_text("\n".join(["x,ranking", *rows]))
        start = time.perf_counter()
        data = wekalr.read(Path(folder, "data.csv"))
        seconds = time.perf_counter() - start
    assert (data.rankings.sum(axis=(1, 2)) == 500 * 499).all()
    report("reading 1,000 partial orders on 1,000 labels / the limit", seconds, 60, "<= 1")


def _interrupted_search() -> None:
    rng = np.random.default_rng(1)
    subsets = np.array(list(combinations(range(12), 5)))
    votes = rng.permuted(np.tile(subsets, (50, 1, 1)), axis=2)
    wekalr.aggregate(votes[:1, :5], 12, method="local")
    signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Timer(1, os.kill, [os.getpid(), signal.SIGINT]).start()
    sent = time.perf_counter() + 1
    try:
        wekalr.aggregate(votes, 12)
    except KeyboardInterrupt:
        report("Ctrl-C in branch and bound / the limit", time.perf_counter() - sent, 2, "<= 1")
    else:
        raise AssertionError("the search ended before it was interrupted")
