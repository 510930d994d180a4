"""LR2MC, with k = 3 or m, as a competent user would do it without wekalr, on numeric features."""

import json
import os
import subprocess
from dataclasses import dataclass
from functools import cache
from itertools import combinations, permutations
from pathlib import Path

import numpy as np
from timing import SelfTimed

from wekalr.weka.bridge import jvm, settings
from wekalr.weka.bridge.installation import find_java


@dataclass
class SubsetFiles:
    orderings: np.ndarray
    train: Path
    test: Path


def _examples(y: np.ndarray, subset: tuple) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Rows, orderings and shares.

    A row stands for each ordering that does not contradict it.
    """
    if not np.isnan(y).any() and (np.diff(np.sort(y), axis=1) > 0).all():
        return np.arange(len(y)), np.array(subset)[y[:, subset].argsort(axis=1)], np.ones(len(y))
    every = np.array(list(permutations(subset)))
    pairs = combinations(range(len(subset)), 2)
    fits = ~np.any([y[:, every[:, a]] > y[:, every[:, b]] for a, b in pairs], axis=0)
    rows, kinds = np.nonzero(fits & ~fits.all(axis=1, keepdims=True))
    return rows, every[kinds], 1 / fits.sum(axis=1)[rows]


def write_subsets(
    folder: Path, X_train, y_train, X_test, weights=None, k: int = 3
) -> list[SubsetFiles]:
    folder.mkdir(parents=True, exist_ok=True)
    attributes = "".join(f"@attribute x{at} numeric\n" for at in range(X_train.shape[1]))
    train_rows, test_rows = (
        [",".join(map(repr, row)).replace("nan", "?") for row in X.tolist()]
        for X in (X_train, X_test)
    )
    written = []
    for number, subset in enumerate(combinations(range(y_train.shape[1]), k)):
        chosen, ordered, shares = _examples(y_train, subset)
        shares = shares if weights is None else weights[chosen] * shares
        orderings, classes = np.unique(ordered, axis=0, return_inverse=True)
        names = [">".join(f"L{label + 1}" for label in ordering) for ordering in orderings]
        header = f"@relation r\n{attributes}@attribute class {{{','.join(names)}}}\n@data\n"
        files = SubsetFiles(
            orderings, folder / f"{number}.train.arff", folder / f"{number}.test.arff"
        )
        rows = (
            f"{train_rows[row]},{names[at]}{f',{{{share!r}}}' * (share != 1)}\n"
            for row, at, share in zip(chosen, classes.ravel(), shares.tolist(), strict=True)
        )
        files.train.write_text(header + "".join(rows))
        files.test.write_text(header + "".join(f"{row},?\n" for row in test_rows))
        written.append(files)
    return written


@cache
def _all_positions(m: int) -> np.ndarray:
    return np.argsort(list(permutations(range(m))), axis=1).astype(np.int8).T.copy()


def over_all_rankings(votes: np.ndarray, m: int) -> np.ndarray:
    """Score all m! rankings. Each distinct vote's agreement with them is computed once."""
    positions = _all_positions(m)
    distinct, codes = np.unique(votes.reshape(-1, 3), axis=0, return_inverse=True)
    agrees = np.array(
        [(positions[a] < positions[b]) & (positions[b] < positions[c]) for a, b, c in distinct]
    )
    best = [
        agrees[row].sum(axis=0, dtype=np.uint8).argmax() for row in codes.reshape(len(votes), -1)
    ]
    return positions.T[best] + 1


def combine(subsets: list[SubsetFiles], classes: list, n_rows: int, m: int) -> np.ndarray:
    """A subset with one class has None for its predictions."""
    votes = [
        s.orderings[[0] * n_rows if c is None else c] for s, c in zip(subsets, classes, strict=True)
    ]
    if votes[0].shape[1] == m:
        return votes[0].argsort(axis=1) + 1
    return over_all_rankings(np.stack(votes, axis=1), m)


def _load(path: Path):
    jvm.start()
    from weka.core.converters import Loader

    data = Loader("weka.core.converters.ArffLoader").load_file(str(path))
    data.class_is_last()
    return data


def script_train(classname: str, subset: SubsetFiles):
    if len(subset.orderings) < 2:
        return None
    data = _load(subset.train)
    from weka.classifiers import Classifier

    model = Classifier(classname)
    model.build_classifier(data)
    return model


def script_predict(model, subset: SubsetFiles):
    return model and [
        int(model.distribution_for_instance(row).argmax()) for row in _load(subset.test)
    ]


def usual_script(classname: str, folder: Path, X_train, y_train, X_test) -> np.ndarray:
    subsets = write_subsets(folder, X_train, y_train, X_test)
    classes = [script_predict(script_train(classname, subset), subset) for subset in subsets]
    return combine(subsets, classes, len(X_test), y_train.shape[1])


def _java(*flags: str) -> list[str]:
    return [str(find_java().executable), *flags, "-cp", os.pathsep.join(settings.class_path())]


def command_line(classname: str, folder: Path, X_train, y_train, X_test) -> np.ndarray:
    def predict(subset: SubsetFiles):
        if len(subset.orderings) < 2:
            return None
        command = [
            *_java(f"-DWEKA_HOME={folder}"),
            classname,
            "-t",
            subset.train,
            "-T",
            subset.test,
            "-p",
            "0",
        ]
        output = subprocess.run(command, capture_output=True, text=True, check=True).stdout
        rows = filter(None, map(str.split, output.split("inst#")[1].splitlines()[1:]))
        return [int(row[2].split(":")[0]) - 1 for row in rows]

    subsets = write_subsets(folder, X_train, y_train, X_test)
    return combine(subsets, list(map(predict, subsets)), len(X_test), y_train.shape[1])


class Floor:
    """Floor.java, in a process of its own with the JVM flags that wekalr uses."""

    def __init__(self, classname: str, folder: Path, folds: list[tuple], k: int = 3) -> None:
        self._shapes = [(len(X_test), y.shape[1]) for _, y, X_test, *_ in folds]
        self._folds = [
            write_subsets(folder / f"floor-{at}", *fold, k=k) for at, fold in enumerate(folds)
        ]
        trained = [subset for fold in self._folds for subset in fold if len(subset.orderings) > 1]
        self.n_models = len(trained)
        files = [path for subset in trained for path in (subset.train, subset.test)]
        command = [
            *_java(*settings.java_flags(find_java(), in_python=False)),
            Path(__file__).with_name("Floor.java"),
            classname,
            *files,
        ]
        self.process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        )

    def build(self, n_models: int) -> tuple[float, list]:
        print(n_models, file=self.process.stdin, flush=True)
        seconds, *classes = (
            json.loads(self.process.stdout.readline()) for _ in range(n_models + 1)
        )
        return seconds, classes

    def __call__(self) -> SelfTimed:
        seconds, classes = self.build(self.n_models)
        ranks = [
            combine(fold, [classes.pop(0) if len(s.orderings) > 1 else None for s in fold], *shape)
            for fold, shape in zip(self._folds, self._shapes, strict=True)
        ]
        return SelfTimed(seconds, np.concatenate(ranks))
