"""Sparse data: reading a file of word counts and training NaiveBayesMultinomial on it.

Both sides run in a fresh process. Start-up is set aside by taking off a run on a tiny file.
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
import scipy.sparse
from timing import report

import wekalr
from wekalr.weka.bridge import command_line

# A child inherits its parent's peak of memory, so the parent must be small.
LAUNCHER = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""
JOBS = {"Weka's default: one fit and ten folds": [], "one fit alone": ["-no-cv"]}
OURS = """
import sys, wekalr
data = wekalr.read(sys.argv[1])
model = wekalr.WekaClassifier("NaiveBayesMultinomial").fit(data)
accuracy = model.score(data)
if "-no-cv" not in sys.argv:
    accuracy = wekalr.weka_evaluate(model, data).summary["percent_correct"] / 100
print(f"Correctly Classified Instances {round(accuracy * len(data))}")
"""


def word_counts(options) -> None:
    with tempfile.TemporaryDirectory() as folder:
        tiny = _written(Path(folder, "tiny.arff"), 10, 20)
        usual = _written(Path(folder, "usual.arff"), 5_000, 20_000)
        long = _written(Path(folder, "long.arff"), 50_000, 20_000)
        for job, flags in JOBS.items():
            print(f" {job}")
            rounds = [_beyond_start_up([usual, long], tiny, flags) for _ in range(options.rounds)]
            _report(np.array(rounds))


def _report(costs: np.ndarray) -> None:
    """`costs` are by round, side, file and measure."""
    for measure, (name, unit, target) in enumerate([("time", "s", 1.5), ("memory", "MB", 2)]):
        weka, ours = costs[..., measure].transpose(1, 2, 0)
        report(f"{name} / Weka's, 5,000 x 20,000", ours[0], weka[0], f"<= {target}", unit)
        report(f"{name} / Weka's, ten times the rows", ours[1], weka[1], f"<= {target}", unit)
        report(f"{name} for ten times the cells", ours[1], ours[0], "<= 12", unit)


def _written(path: Path, n_rows: int, n_columns: int) -> Path:
    rng = np.random.default_rng(1)
    rows = np.repeat(np.arange(n_rows), 50)
    words = rng.integers(n_columns, size=len(rows))
    counts = scipy.sparse.csr_array((np.ones(len(rows)), (rows, words)), (n_rows, n_columns))
    classes = pd.Categorical.from_codes(rng.integers(4, size=n_rows), list("abcd"))
    wekalr.write(wekalr.Dataset(counts, target=classes), path)
    return path


def _beyond_start_up(paths: list[Path], tiny: Path, flags: list[str]) -> list[np.ndarray]:
    by_side = []
    answers = []
    for command_for in (_wekas, _ours):
        _, start_up = _run(command_for(tiny) + flags)
        runs = [_run(command_for(path) + flags) for path in paths]
        answers.append([n_correct for n_correct, _ in runs])
        by_side.append(np.array([costs for _, costs in runs]) - start_up)
    assert answers[0] == answers[1], answers
    return by_side


def _wekas(path: Path) -> list[str]:
    return command_line.command_for(["NaiveBayesMultinomial", "-t", str(path), "-o"])


def _ours(path: Path) -> list[str]:
    return [sys.executable, "-c", OURS, str(path)]


def _run(command: list[str]) -> tuple[int, np.ndarray]:
    """Return the number of rows that are right, and the seconds and megabytes that it took."""
    start = time.perf_counter()
    output = subprocess.check_output([sys.executable, "-c", LAUNCHER, *command], text=True)
    seconds = time.perf_counter() - start
    n_correct = int(output.split("Correctly Classified Instances")[-1].split()[0])
    return n_correct, np.array([seconds, int(output.split()[-1]) / 1000])
