"""The datasets of a study: files to cross-validate on, or problems generated per repetition."""

from dataclasses import dataclass, field
from functools import cached_property
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

from wekalr._checks import check_choice, check_count
from wekalr.data import registry
from wekalr.data.dataset import Dataset
from wekalr.data.generators import make_expected_utility
from wekalr.data.options import ReadOptions
from wekalr.data.reading import load
from wekalr.errors import SettingError
from wekalr.rankers.splits import Split, make_folds


@dataclass(frozen=True)
class Shape:
    rows: int
    features: int
    labels: int


@dataclass(frozen=True, eq=False)
class FileSource:
    name: str
    location: str
    options: dict[str, Any] = field(default_factory=dict)

    @cached_property
    def _loaded(self) -> Dataset:
        return load(self.location, **self.options)

    @property
    def shape(self) -> Shape:
        # A benchmark's is known, so a dry run downloads nothing.
        if known := registry.benchmarks().get(self.location):
            return Shape(known.rows, known.features, known.labels)
        data = self._loaded
        return Shape(len(data), data.X.shape[1], data.rankings.shape[1])

    def data(self, seed: int, repetition: int) -> Dataset:
        return self._loaded

    def n_splits(self, folds: int) -> int:
        return folds

    def splits(self, folds: int, seed: int, repetition: int) -> list[Split]:
        return make_folds(len(self._loaded), folds, seed, repetition)


@dataclass(frozen=True, eq=False)
class GeneratedSource:
    shape: Shape  # of the training data
    test_rows: int

    @property
    def name(self) -> str:
        unusual = (self.shape.features, self.test_rows) != (10, 1000)
        suffix = f"x{self.shape.features}+{self.test_rows}" if unusual else ""
        return f"utility-{self.shape.labels}x{self.shape.rows}{suffix}"

    def data(self, seed: int, repetition: int) -> Dataset:
        rows = self.test_rows + self.shape.rows
        return make_expected_utility(
            rows, self.shape.labels, self.shape.features, seed=[seed, repetition]
        )

    def n_splits(self, folds: int) -> int:
        return 1

    def splits(self, folds: int, seed: int, repetition: int) -> list[Split]:
        # Test rows come first, so that every training size is scored on the same ones.
        return [Split(np.arange(self.test_rows + self.shape.rows) >= self.test_rows)]


Source = FileSource | GeneratedSource


def as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def check_keys(entry: Any, allowed: list[str], what: str) -> None:
    if not isinstance(entry, dict):
        raise SettingError(f"{what} must be a table; got {entry!r}")
    if unknown := set(entry) - set(allowed):
        raise SettingError(f"unknown key {min(unknown)!r} in {what}; it takes {', '.join(allowed)}")


def parse_sources(entry: Any, folder: Path) -> list[Source]:
    """One entry of `datasets`. Paths are relative to the study file."""
    entry = {"path": entry} if isinstance(entry, str) else entry
    if isinstance(entry, dict) and "generator" in entry:
        check_keys(entry, ["generator", "rows", "labels", "features", "test_rows"], "a dataset")
        check_choice("generator", entry["generator"], ["expected-utility"])
        grid = product(as_list(entry.get("rows")), as_list(entry.get("labels", 7)))
        features = check_count("features", entry.get("features", 10))
        test_rows = check_count("test_rows", entry.get("test_rows", 1000))
        return [
            GeneratedSource(
                Shape(check_count("rows", rows), features, check_count("labels", m, 2)), test_rows
            )
            for rows, m in grid
        ]
    check_keys(entry, ["path", "name", *ReadOptions.__dataclass_fields__], "a dataset")
    options = dict(entry)
    location = options.pop("path", None)
    if not isinstance(location, str):
        raise SettingError("a dataset needs a path, or the name of a benchmark")
    name = str(options.pop("name", Path(location).name.split(".")[0]))
    is_ours = location in registry.benchmarks() or location in registry.demo_sets()
    return [FileSource(name, location if is_ours else str(folder / location), options)]
