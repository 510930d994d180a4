"""The datasets of a study: files to cross-validate on, or problems generated per repetition."""

from dataclasses import dataclass, field, fields
from functools import cached_property
from itertools import product
from pathlib import Path
from typing import Annotated, Any

import msgspec
import numpy as np

from wekalr._utils.checks import check_choice
from wekalr.data.dataset import Dataset, DataShape
from wekalr.data.people import Side
from wekalr.datasets import registry
from wekalr.datasets.generators import make_expected_utility
from wekalr.datasets.loading import load
from wekalr.experiments.definition.tables import Strict, as_list, checked
from wekalr.io.options import ReadOptions
from wekalr.splitting.folds import Split, folds_in_words, make_folds


@dataclass(frozen=True, eq=False)
class FileSource:
    name: str
    location: str
    options: dict[str, Any] = field(default_factory=dict)

    @cached_property
    def _loaded(self) -> Dataset:
        return load(self.location, **self.options)

    @property
    def shape(self) -> DataShape:
        # A benchmark's is known, so a dry run downloads nothing.
        if known := registry.benchmarks().get(self.location):
            return DataShape(known.rows, known.features, known.labels)
        data = self._loaded
        return DataShape(len(data), data.X.shape[1], data.rankings.shape[1])

    def data(self, seed: int, repetition: int) -> Dataset:
        return self._loaded

    def n_splits(self, folds: int) -> int:
        return folds

    def overlap(self, folds: int) -> float:
        """Test rows per training row, for the corrected t-test."""
        return 1 / (folds - 1)

    def splits(self, folds: int, seed: int, repetition: int) -> list[Split]:
        return make_folds(self._loaded.people, folds, seed, repetition)

    def folds_in_words(self) -> list[str]:
        return folds_in_words(self._loaded)


@dataclass(frozen=True, eq=False)
class GeneratedSource:
    shape: DataShape  # of the training data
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

    def overlap(self, folds: int) -> float:
        return 0.0  # each repetition has data of its own

    def splits(self, folds: int, seed: int, repetition: int) -> list[Split]:
        # Test rows come first, so that every training size is scored on the same ones.
        rows = np.arange(self.test_rows + self.shape.rows)
        return [Split(Side(rows[self.test_rows :]), Side(rows[: self.test_rows]))]

    def folds_in_words(self) -> list[str]:
        return []


Source = FileSource | GeneratedSource


_Count = Annotated[int, msgspec.Meta(ge=1)]
_Labels = Annotated[int, msgspec.Meta(ge=2)]


class _Generator(Strict, frozen=True):
    generator: str
    rows: _Count | list[_Count]
    labels: _Labels | list[_Labels] = 7
    features: _Count = 10
    test_rows: _Count = 1000


_File: Any = msgspec.defstruct(
    "_File",
    [
        ("path", str),
        ("name", str | int | float | None, None),
        *((option.name, option.type, option.default) for option in fields(ReadOptions)),
    ],
    bases=(Strict,),
)


def parse_sources(entry: str | dict[str, Any], folder: Path) -> list[Source]:
    """One entry of `datasets`. Paths are relative to the study file."""
    entry = {"path": entry} if isinstance(entry, str) else entry
    if "generator" in entry:
        made = checked(entry, _Generator, "a dataset")
        check_choice("generator", made.generator, ["expected-utility"])
        return [
            GeneratedSource(DataShape(rows, made.features, labels), made.test_rows)
            for rows, labels in product(as_list(made.rows), as_list(made.labels))
        ]
    file = checked(entry, _File, "a dataset")
    options = {key: value for key, value in entry.items() if key not in ("path", "name")}
    ReadOptions(**options)  # checks the values
    name = Path(file.path).name.split(".")[0] if file.name is None else str(file.name)
    is_ours = file.path in registry.benchmarks() or file.path in registry.demo_sets()
    return [FileSource(name, file.path if is_ours else str(folder / file.path), options)]
