"""Helpers that several test files share."""

import contextlib
import io
import os
import subprocess
import sys
import textwrap
import warnings
from dataclasses import dataclass
from itertools import permutations, product
from pathlib import Path
from unittest import mock

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestRegressor

import wekalr
from wekalr.cli import main
from wekalr.errors import as_flags
from wekalr.weka.bridge import command_line, jvm

ROOT = Path(__file__).resolve().parents[1]
# Data that the repository may not hold lies beside it, or where fetch_test_data.py has put it.
SHARED = (
    ROOT.parent / "shared" if (ROOT.parent / "shared/datasets").is_dir() else ROOT / "tests/data"
)
FIXTURES = ROOT / "tests/fixtures"
nan = np.nan
UNIX_ONLY = pytest.mark.skipif(os.name == "nt", reason="needs what only Unix has")


def shared(relative):
    path = SHARED / relative
    if not path.exists():
        pytest.skip(f"needs {relative}, which is not in the repository; see CONTRIBUTING.md")
    return path


def shared_names(folder, pattern):
    """For parametrize: with no folder, one name that `shared` then skips."""
    return sorted(path.name for path in (SHARED / folder).glob(pattern)) or ["absent"]


def benchmark(name):
    shared("datasets")
    return wekalr.load(name)


@dataclass
class Ran:
    status: int
    out: str
    err: str


def cli(*arguments):
    """Run the command line in this process. A traceback would fail the test."""
    out = io.StringIO()
    err = io.StringIO()
    with (
        mock.patch.object(sys, "argv", ["wekalr", *map(str, arguments)]),
        contextlib.redirect_stdout(out),
        contextlib.redirect_stderr(err),
        warnings.catch_warnings(),
        pytest.raises(SystemExit) as ending,
    ):
        warnings.simplefilter("always", wekalr.WekaLRWarning)
        main()
    return Ran(int(ending.value.code or 0), out.getvalue(), err.getvalue())


def advice(path, **options):
    """For a file that must give no rankings: its refusal, or else its suggestions."""
    try:
        data = wekalr.read(path, **options)
    except wekalr.FormatError as error:
        return as_flags(error.cause)
    assert not data.labels and "suggestions" in data.notes[-1], data.notes
    return "\n".join(each.command for each in wekalr.suggest(path, **options))


def run_python(code, cwd=None, **environment):
    """Run a script in a fresh process, and check that it succeeds."""
    done = subprocess.run(
        [sys.executable, "-c", textwrap.dedent(code)],
        capture_output=True,
        text=True,
        cwd=cwd,
        env=os.environ | {name: str(value) for name, value in environment.items()},
        timeout=300,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done


def weka_process(*arguments):
    """The output of Weka's command line, in a Java process of its own."""
    command = command_line.command_for(list(map(str, arguments)))
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0 and done.stdout, done.stderr
    return done.stdout


def weka_main(classname, *arguments):
    """What a classifier's main method prints, without starting another JVM."""
    jvm.start()
    evaluation = jvm.java_class("weka.classifiers.Evaluation")
    return evaluation.evaluateModel(jvm.java_class(classname)(), list(map(str, arguments)))


def weka_load(path):
    """A file as Weka's own loader reads it."""
    jvm.start()
    with jvm.java_class("java.io.FileReader")(str(path)) as reader:
        return jvm.java_class("weka.core.Instances")(reader)


def predicted_column(output):
    rows = [line.split() for line in output.split("inst#")[1].splitlines()[1:] if line.strip()]
    return [row[2] for row in rows]


def predicted_indices(output):
    return np.array([int(cell.split(":")[0]) - 1 for cell in predicted_column(output)])


def all_ranks(m):
    """Every ranking of m labels, in the lexicographic order of their orderings."""
    return np.argsort(list(permutations(range(m))), axis=1) + 1


def all_tied_ranks(m):
    """Every ranking of m labels, with or without ties, as dense ranks."""
    every = product(range(1, m + 1), repeat=m)
    return np.array([ranks for ranks in every if len(set(ranks)) == max(ranks)])


def agreement(ranks, votes, weights):
    """The weight of the votes that each row of ranks agrees with."""
    return sum(
        weight * (np.diff(ranks[:, list(vote)], axis=1) > 0).all(axis=1)
        for vote, weight in zip(votes, weights, strict=True)
    )


def brute_force(votes, weights, m):
    candidates = all_ranks(m)
    return candidates[np.round(agreement(candidates, votes, weights), 9).argmax()]


def random_ranks(rng, n, m):
    return rng.random((n, m)).argsort(axis=1) + 1.0


def rows_of(data, rows):
    return data.take(rows)


def values_of(X):
    return [[None if pd.isna(value) else value for value in X[name]] for name in X]


def assert_same_data(found, expected):
    assert found.labels == expected.labels
    assert list(found.X.columns) == list(expected.X.columns)
    assert values_of(found.X) == values_of(expected.X)
    np.testing.assert_array_equal(found.rankings, expected.rankings)
    np.testing.assert_array_equal(found.weights, expected.weights)


def quick(estimator):
    """The estimator, with little work to do where that can be set."""
    less = {"budget": 0.3, "n_estimators": 8}
    if isinstance(estimator, wekalr.Labelwise):
        less["estimator"] = RandomForestRegressor(8, random_state=0)
    return estimator.set_params(**{k: v for k, v in less.items() if k in estimator.get_params()})


def split(options):
    jvm.start()
    return list(jvm.java_class("weka.core.Utils").splitOptions(options))
