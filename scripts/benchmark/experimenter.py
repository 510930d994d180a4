"""A study of ordinary data against Weka's Experimenter: whole commands, on one core.

The class of each set is the first label of a benchmark's ranking.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from timing import race, report

import wekalr
from wekalr.weka.bridge import command_line

DATASETS = ("glass", "vehicle", "segment")
SCHEMES = ("J48", "RandomForest")
RUNS = 10


def study(options) -> None:
    names = options.datasets or DATASETS
    cores = os.sched_getaffinity(0)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        paths = [_written(wekalr.load(each), folder) for each in names]
        (folder / "study.toml").write_text(
            f"datasets = {paths}\nprotocol = {{repeats = {RUNS}}}\n"
            f"methods = {{scheme = {list(SCHEMES)}}}"
        )
        contenders = {"weka": lambda: _wekas(paths, folder), "ours": lambda: _ours(folder)}
        os.sched_setaffinity(0, [min(cores)])
        try:
            seconds = race(contenders, options.rounds)
        finally:
            os.sched_setaffinity(0, cores)
    print(f" {', '.join(names)}; {' and '.join(SCHEMES)}; {RUNS} x 10 folds")
    report("the Experimenter / ours, with its report", seconds["weka"], seconds["ours"], ">= 4")


def _written(data: wekalr.Dataset, folder: Path) -> str:
    first = pd.Categorical.from_codes(data.y.argmin(axis=1), data.labels).remove_unused_categories()
    path = folder / f"{data.name}.arff"
    wekalr.write(wekalr.Dataset(data.X, target=first, name=data.name), path)
    return str(path)


def _ours(folder: Path) -> np.ndarray:
    shutil.rmtree(folder / "out", ignore_errors=True)
    command = [sys.executable, "-m", "wekalr", "replicate", "study.toml", "-o", "out", "-j", "1"]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    results = pd.read_csv(folder / "out/results.csv").sort_values("method", kind="stable")
    return results["percent_correct"].round(3).to_numpy()


def _wekas(paths: list[str], folder: Path) -> np.ndarray:
    found = []
    for scheme in SCHEMES:
        command = [
            *("weka.experiment.Experiment", "-r", "-L", "1", "-U", str(RUNS)),
            *(word for path in paths for word in ("-T", path)),
            *("-D", f"weka.experiment.InstancesResultListener -O {folder / 'weka.arff'}"),
            *("-P", "weka.experiment.CrossValidationResultProducer", "--"),
            *("-W", "weka.experiment.ClassifierSplitEvaluator", "--"),
            *("-W", f"weka.classifiers.trees.{scheme}"),
        ]
        subprocess.run(command_line.command_for(command), capture_output=True, check=True)
        found.append(wekalr.read(folder / "weka.arff").X["Percent_correct"].round(3))
    return np.concatenate(found)
