"""Subset folders: one ordinary ARFF file per label subset, for Weka's own command line."""

import json
from pathlib import Path
from typing import Annotated, Any

import msgspec
import numpy as np
import pandas as pd

from wekalr._utils.files import atomic_folder
from wekalr._utils.listeners import progress
from wekalr._utils.types import Array, PathLike
from wekalr.data.dataset import Dataset, unused_name
from wekalr.data.features import Feature, Features, encode_as, encode_dataset, texts_of
from wekalr.data.matching import available_as, ranked_as
from wekalr.errors import FormatError
from wekalr.io import limits
from wekalr.io.formats.arff.writer import WekaColumn, encoded_column, write_relation
from wekalr.io.reading import read
from wekalr.io.text_files import open_text
from wekalr.io.writing import write
from wekalr.rankings.costs import stakes, weigh_by
from wekalr.rankings.decoding import SubsetOutput
from wekalr.rankings.problems import SubsetProblem, class_names, nothing_to_learn, subset_problem
from wekalr.rankings.subsets import Subset
from wekalr.storage.migrations.history import FormatHistory
from wekalr.storage.subset_predictions import file_of, read_classes

HISTORY = FormatHistory()
MANIFEST = "manifest.json"
_TRUTH = "truth.xarff"


def write_folder(
    folder: PathLike,
    data: Dataset,
    subsets: list[Subset],
    test: Dataset | None = None,
    incomplete: str = "weight",
    truth: Dataset | None = None,
) -> dict[str, Any]:
    """Write the folder, whole or not at all, and return its manifest.

    `truth` has the rankings of the test rows.
    """
    features = encode_dataset(data)
    preferences = data.preferences
    weights = data.row_info.for_training().weights
    training = _feature_columns(features)
    testing = None if test is None else _feature_columns(encode_as(test.X, features.schema, "it"))
    class_name = unused_name("class", features.schema.names)
    entries = []
    with atomic_folder(folder) as draft, progress("Writing", len(subsets)) as advance:
        for number, subset in enumerate(subsets):
            row_weights = (
                weights if data.costs is None else weigh_by(stakes(data.costs, subset), weights)
            )
            problem = subset_problem(preferences, row_weights, subset, "seen", incomplete)
            problem = problem.in_pieces(data.counts)
            stem = f"{number:05d}"
            target = Feature(class_name, "nominal", tuple(class_names(problem.orderings)))
            if len(problem.rows):
                columns = [
                    WekaColumn(column.feature, [column.cells[row] for row in problem.rows.tolist()])
                    for column in training
                ]
                columns.append(encoded_column(target, problem.classes))
                _write(draft / f"{stem}.train.arff", stem, columns, problem.weights)
            if len(problem.rows) and test is not None and testing is not None:
                unknown = encoded_column(target, np.full(len(test), np.nan))
                _write(draft / f"{stem}.test.arff", stem, [*testing, unknown], None)
            entries.append(_entry(stem, subset, problem))
            advance()
        if not any(entry["classes"] for entry in entries):
            raise nothing_to_learn(incomplete)
        if truth is not None:
            y = ranked_as(truth, data.labels, data.name)
            blank = np.zeros((len(truth), 0))
            available = available_as(truth, data.labels, data.name)
            kept = Dataset(blank, y, data.labels, weights=truth.weights, available=available)
            write(kept, draft / _TRUTH)
        ids = None if test is None else test.ids
        manifest = {
            "format_version": HISTORY.current,
            "labels": data.labels,
            "test_rows": None if test is None else len(test),
            "test_ids": None if ids is None else {"name": ids.name, "values": texts_of(ids)},
            "subsets": entries,
        }
        (draft / MANIFEST).write_text(json.dumps(manifest, indent=1) + "\n", "utf-8")
    return manifest


def _feature_columns(features: Features) -> list[WekaColumn]:
    # Dates go as the milliseconds that the bridge sends, so that both ways give one model.
    return [
        encoded_column(Feature(feature.name) if feature.kind == "date" else feature, values)
        for feature, values in zip(features.schema.features, features.values.T, strict=True)
    ]


def _write(path: Path, stem: str, columns: list[WekaColumn], weights: Array | None) -> None:
    with path.open("w", encoding="utf-8", newline="") as stream:
        write_relation(stream, f"subset-{stem}", columns, weights)


def _entry(stem: str, subset: Subset, problem: SubsetProblem) -> dict[str, Any]:
    classes = problem.orderings.tolist()
    return {
        "stem": stem,
        "labels": list(subset),
        "classes": classes,
        "constant": classes[0] if len(classes) == 1 else None,
    }


class _Ids(msgspec.Struct):
    name: str
    values: list[str | None]


class _Subset(msgspec.Struct):
    stem: Annotated[str, msgspec.Meta(pattern="^[0-9]+$")]
    labels: list[int]
    classes: list[list[int]]


class _Manifest(msgspec.Struct):
    labels: list[str]
    test_rows: Annotated[int, msgspec.Meta(ge=0, le=limits.LINES)] | None
    test_ids: _Ids | None
    subsets: list[_Subset]

    def __post_init__(self) -> None:
        for entry in self.subsets:
            subset = sorted(set(entry.labels) & set(range(len(self.labels))))
            if len(subset) < 2 or any(sorted(ordering) != subset for ordering in entry.classes):
                raise ValueError(f"the classes of subset {entry.stem} do not order its labels")


class SubsetFolder:
    """A folder in which Weka's command line, or another program, has written its predictions."""

    def __init__(self, folder: PathLike) -> None:
        self._folder = Path(folder)
        self._path = self._folder / MANIFEST
        with open_text(self._path, encoding="utf-8") as stream:
            text = stream.read()
        try:
            document = HISTORY.upgraded(msgspec.json.decode(text, type=dict), self._path)
            manifest = msgspec.convert(document, _Manifest)
        except msgspec.DecodeError as error:
            cause = f"is not a manifest that `wekalr decompose` wrote ({error})"
            raise FormatError(cause, self._path) from error
        self.labels = manifest.labels
        self._n_rows = manifest.test_rows
        ids = manifest.test_ids
        self.ids = None if ids is None else pd.Series(ids.values, name=ids.name, dtype="string")
        self._classes: dict[str, Array] = {
            entry.stem: np.array(entry.classes, np.int16)
            for entry in manifest.subsets
            if entry.classes
        }

    def truth(self) -> Dataset | None:
        """Return the test rows' rankings and weights, if they had any."""
        path = self._folder / _TRUTH
        truth = read(path) if path.is_file() else None
        if truth is not None and (len(truth), truth.labels) != (self._n_rows, self.labels):
            raise FormatError(f"does not have the test rows and labels of {MANIFEST}", path)
        return truth

    def outputs(self) -> tuple[list[SubsetOutput], int]:
        """Return the output of every subset that casts a vote, and the number of rows."""
        n_rows = self._n_rows
        predicted = {}
        for stem, orderings in self._classes.items():
            if len(orderings) > 1:
                path = file_of(self._folder, stem)
                predicted[stem] = read_classes(path, class_names(orderings))
                n_rows = len(predicted[stem]) if n_rows is None else n_rows
                if len(predicted[stem]) != n_rows:
                    cause = (
                        f"has {len(predicted[stem])} predictions, but there are {n_rows} test rows"
                    )
                    raise FormatError(cause, path)
        if n_rows is None:
            raise FormatError(
                "there are no test rows; run `wekalr decompose` with --test", self._path
            )
        constant = np.zeros(n_rows, dtype=int)
        outputs = [
            SubsetOutput(classes, predicted.get(stem, constant))
            for stem, classes in self._classes.items()
        ]
        return outputs, n_rows
