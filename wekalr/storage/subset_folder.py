"""Subset folders: one ordinary ARFF file per label subset, for Weka's own command line."""

import json
import re
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from wekalr._files import atomic_folder
from wekalr._progress import progress
from wekalr._types import Array, PathLike
from wekalr.data import cells
from wekalr.data.arff_writer import ArffColumn, encoded_column, write_arff
from wekalr.data.dataset import Dataset, unused_name
from wekalr.data.features import Feature, Features, encode, encode_as
from wekalr.data.text_files import open_text
from wekalr.errors import FormatError, shown
from wekalr.rankings.decoding import SubsetOutput
from wekalr.rankings.problems import Problem, class_names, subset_problem
from wekalr.rankings.subsets import Subset

FORMAT_VERSION = 1
MANIFEST = "manifest.json"
_PREDICTION = re.compile(r"\s*([0-9]+)\s+(?:[0-9]+:\S*|\?)\s+(?:([0-9]+):(\S*)|(\?))(?:\s.*)?\s*")


def write_folder(
    folder: PathLike, data: Dataset, subsets: list[Subset], test: Dataset | None = None
) -> dict[str, Any]:
    """Write the folder, whole or not at all, and return its manifest."""
    features, preferences = encode(data.X), data.preferences
    training = _feature_columns(features)
    testing = None if test is None else _feature_columns(encode_as(test.X, features.schema, "it"))
    class_name = unused_name("class", features.schema.names)
    entries = []
    with atomic_folder(folder) as draft, progress("Writing", len(subsets)) as advance:
        for number, subset in enumerate(subsets):
            problem, stem = subset_problem(preferences, data.weights, subset), f"{number:05d}"
            target = Feature(class_name, "nominal", tuple(class_names(problem.orderings)))
            if len(problem.rows):
                columns = [
                    ArffColumn(
                        column.declaration, [column.cells[row] for row in problem.rows.tolist()]
                    )
                    for column in training
                ]
                columns.append(encoded_column(target, problem.classes))
                _write(draft / f"{stem}.train.arff", stem, columns, problem.weights)
            if len(problem.rows) and test is not None and testing is not None:
                unknown = encoded_column(target, np.full(len(test), np.nan))
                _write(draft / f"{stem}.test.arff", stem, [*testing, unknown], None)
            entries.append(_entry(stem, subset, problem))
            advance()
        ids = None if test is None else test.ids
        manifest = {
            "format_version": FORMAT_VERSION,
            "labels": data.labels,
            "test_rows": None if test is None else len(test),
            "test_ids": None if ids is None else {"name": ids.name, "values": cells.texts_of(ids)},
            "subsets": entries,
        }
        (draft / MANIFEST).write_text(json.dumps(manifest, indent=1) + "\n", "utf-8")
    return manifest


def _feature_columns(features: Features) -> list[ArffColumn]:
    # Dates go as the milliseconds that the bridge sends, so that both ways give one model.
    return [
        encoded_column(Feature(feature.name) if feature.kind == "date" else feature, values)
        for feature, values in zip(features.schema.features, features.values.T, strict=True)
    ]


def _write(path: Path, stem: str, columns: list[ArffColumn], weights: Array | None) -> None:
    with path.open("w", encoding="utf-8", newline="") as stream:
        write_arff(stream, f"subset-{stem}", columns, weights)


def _entry(stem: str, subset: Subset, problem: Problem) -> dict[str, Any]:
    classes = problem.orderings.tolist()
    return {
        "stem": stem,
        "labels": list(subset),
        "classes": classes,
        "constant": classes[0] if len(classes) == 1 else None,
    }


class SubsetFolder:
    """A folder in which Weka's command line has written its predictions."""

    def __init__(self, folder: PathLike) -> None:
        self._folder = Path(folder)
        self._path = self._folder / MANIFEST
        try:
            with open_text(self._path) as stream:
                self._parse(json.load(stream))
        except FormatError:
            raise
        except (ValueError, KeyError, TypeError, OverflowError) as error:
            cause = f"is not a manifest that `wekalr decompose` wrote ({error!r})"
            raise FormatError(cause, self._path, getattr(error, "lineno", None)) from error

    def _parse(self, manifest: dict[str, Any]) -> None:
        if manifest["format_version"] != FORMAT_VERSION:
            cause = f"has format version {manifest['format_version']}; it needs a later wekalr"
            raise FormatError(cause, self._path)
        self.labels = [str(label) for label in manifest["labels"]]
        self._n_rows = manifest["test_rows"] and int(manifest["test_rows"])
        ids = manifest["test_ids"]
        self.ids = (
            None if ids is None else pd.Series(ids["values"], name=ids["name"], dtype="string")
        )
        self._classes: dict[str, Array] = {}
        for entry in manifest["subsets"]:
            subset = sorted(set(entry["labels"]) & set(range(len(self.labels))))
            if len(subset) < 2 or any(sorted(ordering) != subset for ordering in entry["classes"]):
                raise ValueError(f"the classes of subset {entry['stem']} do not order its labels")
            if entry["classes"]:
                self._classes[f"{int(entry['stem']):05d}"] = np.array(entry["classes"], np.int16)

    def outputs(self) -> tuple[list[SubsetOutput], int]:
        """The output of every subset that casts a vote, and the number of rows."""
        n_rows, predicted = self._n_rows, {}
        for stem, orderings in self._classes.items():
            if len(orderings) > 1:
                path = self._folder / f"{stem}.pred"
                predicted[stem] = _read_predictions(path, class_names(orderings))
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
            SubsetOutput(o, predicted.get(stem, constant)) for stem, o in self._classes.items()
        ]
        return outputs, n_rows


def _read_predictions(path: Path, names: list[str]) -> Array:
    command = f"CLASS -t {path.stem}.train.arff -T {path.stem}.test.arff -p 0"
    if not path.is_file():
        raise FormatError(f"is missing; save there the output of Weka's {command}", path)
    classes: list[int] = []
    started = False
    with open_text(path) as stream:
        for number, line in enumerate(stream, 1):
            if "===" in line and ("cross-validation" in line or "training data" in line):
                raise FormatError(f"holds no predictions on test data; run {command}", path, number)
            if not started or not line.strip():
                started = started or line.split()[:1] == ["inst#"]
                continue
            found = _PREDICTION.fullmatch(line)
            if not found or int(found[1]) != len(classes) + 1:
                cause = f"expected prediction {len(classes) + 1}, found {shown(line.strip())}"
                raise FormatError(cause, path, number)
            if found[4]:
                raise FormatError("Weka left this row unclassified", path, number)
            index = int(found[2]) - 1
            # Weka cuts long class names short, so the number decides and the name is a check.
            if not (0 <= index < len(names) and names[index].startswith(found[3])):
                cause = f"{found[2]}:{found[3]} is no class of this subset; is the file another's?"
                raise FormatError(cause, path, number)
            classes.append(index)
    if not started:
        raise FormatError(f"holds no predictions; expected the output of Weka's {command}", path)
    return np.array(classes, dtype=int)
