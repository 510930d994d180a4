"""The datasets of a study: files, or problems that are generated per repetition."""

from dataclasses import dataclass, field, fields
from functools import cached_property
from itertools import product
from pathlib import Path
from typing import Annotated, Any

import msgspec
import numpy as np

from wekalr._utils.checks import check_choice
from wekalr.data.dataset import Dataset, DataShape
from wekalr.data.row_info import RowSelection
from wekalr.datasets import registry
from wekalr.datasets.generators import make_expected_utility
from wekalr.datasets.loading import load, load_dataset, load_with_folds
from wekalr.errors import SettingError, shown
from wekalr.evaluation.copies import Copies
from wekalr.evaluation.experimenter import experimenter_folds
from wekalr.evaluation.goals import CLASSES, RANKINGS, Goal, goal_of, target_of
from wekalr.io.formats import aslib
from wekalr.io.options import ReadOptions
from wekalr.io.reading import no_rankings
from wekalr.splitting.folds import Split, folds_in_words, make_folds
from wekalr.splitting.given import given_splits, with_test_rows
from wekalr.studies.definition.tables import Strict, as_list, checked


@dataclass(frozen=True, eq=False)
class FileSource:
    """A dataset in a file, whose folds are drawn anew for each repetition."""

    name: str
    location: str
    options: dict[str, Any] = field(default_factory=dict)

    @cached_property
    def _loaded(self) -> Dataset:
        return load(self.location, **self.options)

    @property
    def _known(self) -> registry.Benchmark | None:
        """Return the benchmark of this name, whose size a dry run knows without downloading it."""
        return None if "target" in self.options else registry.benchmarks().get(self.location)

    @cached_property
    def goal(self) -> Goal:
        if self._known:
            return RANKINGS
        if not self._loaded.labels and self._loaded.target is None:
            cause = "has neither rankings nor a class. Name them with labels, or with target"
            raise no_rankings(Path(self.location), ReadOptions(**self.options), cause)
        return goal_of(self._loaded)

    @cached_property
    def shape(self) -> DataShape:
        """Return the data's size, in which classes count as labels, and a number as none."""
        if known := self._known:
            return DataShape(known.rows, known.features, known.labels)
        data = self._loaded
        labels = data.labels or target_of(data).names or ()
        return DataShape(len(data), data.X.shape[1], len(labels))

    @property
    def has_costs(self) -> bool:
        return not self._known and self._loaded.costs is not None

    @property
    def has_equal_folds(self) -> bool:
        """Return whether every fold counts the same in every metric."""
        return bool(self._known) or (self._loaded.row_info.are_plain and not self.has_costs)

    @cached_property
    def may_have_copies(self) -> bool:
        """Return whether rows repeat. The benchmarks' do too, but their published figures include
        them.
        """
        return not self._known and bool(Copies(self._loaded))

    @property
    def files(self) -> list[Path]:
        return [Path(self.location)]

    def data(self, seed: int, repetition: int) -> Dataset:
        return self._loaded

    def repeats(self, wanted: int) -> int:
        return wanted

    def n_splits(self, folds: int) -> int:
        return folds

    def overlap(self, folds: int) -> float:
        """Return test rows per training row, for the corrected t-test."""
        return 1 / (folds - 1)

    def splits(self, folds: int, seed: int, repetition: int) -> list[Split]:
        if self.goal is RANKINGS:
            return make_folds(self._loaded.row_info, folds, seed, repetition)
        return experimenter_folds(self._loaded, folds, seed, repetition)

    def protocol_in_words(self, folds: int) -> str:
        is_stratified = self.goal is CLASSES and self._loaded.row_info.are_independent
        protocol = f"{folds}-fold cross-validation"
        return f"stratified {protocol}" if is_stratified else protocol

    def folds_in_words(self) -> list[str]:
        return folds_in_words(self._loaded)


@dataclass(frozen=True, eq=False)
class SplitSource(FileSource):
    """A dataset with a column of folds, a test file or folds of its own, which runs only once."""

    column: str | None = None
    test: str | None = None

    @cached_property
    def _given(self) -> tuple[Dataset, list[Split]]:
        if self.column is not None:
            data, fold_of = load_with_folds(self.location, self.options, self.column)
            return data, given_splits(data, fold_of)
        training = load(self.location, **self.options)
        if self.test is None:
            return training, given_splits(training, training.folds)
        both, split = with_test_rows(training, load_dataset(self.test, self.options, False))
        return both, [split]

    @cached_property
    def _loaded(self) -> Dataset:
        return self._given[0]

    @property
    def _known(self) -> None:
        return None

    @property
    def files(self) -> list[Path]:
        return [Path(name) for name in (self.location, self.test) if name]

    def repeats(self, wanted: int) -> int:
        return min(wanted, 1)

    def n_splits(self, folds: int) -> int:
        return len(self._given[1])

    def overlap(self, folds: int) -> float:
        splits = self._given[1]
        return sum(len(s.test.rows) for s in splits) / sum(len(s.train.rows) for s in splits)

    def splits(self, folds: int, seed: int, repetition: int) -> list[Split]:
        return self._given[1]

    def protocol_in_words(self, folds: int) -> str:
        return "the given folds" if self.test is None else "scoring on the given test rows"

    def folds_in_words(self) -> list[str]:
        if self.test is not None:
            return ["It is scored once, on its test file, which allows no test of significance."]
        giver = "The scenario" if self.column is None else f"The column {shown(self.column)}"
        sentence = f"{giver} gives its folds, which run once."
        return [sentence, *folds_in_words(self._loaded, False)]


@dataclass(frozen=True, eq=False)
class GeneratedSource:
    shape: DataShape  # of the training data
    test_rows: int
    goal = RANKINGS
    has_costs = False
    has_equal_folds = True
    may_have_copies = False
    files = ()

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

    def repeats(self, wanted: int) -> int:
        return wanted

    def n_splits(self, folds: int) -> int:
        return 1

    def overlap(self, folds: int) -> float:
        return 0.0  # each repetition has data of its own

    def splits(self, folds: int, seed: int, repetition: int) -> list[Split]:
        # Test rows come first, so that every training size is scored on the same ones.
        rows = np.arange(self.test_rows + self.shape.rows)
        return [Split(RowSelection(rows[self.test_rows :]), RowSelection(rows[: self.test_rows]))]

    def protocol_in_words(self, folds: int) -> str:
        return "drawing training and test rows anew"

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
        ("folds", str | None, None),
        ("test", str | None, None),
        *((option.name, option.type, option.default) for option in fields(ReadOptions)),
    ],
    bases=(Strict,),
)


def parse_sources(entry: str | dict[str, Any], folder: Path) -> list[Source]:
    """Return the sources of one entry of `datasets`, whose paths are relative to the study file."""
    entry = {"path": entry} if isinstance(entry, str) else entry
    if "generator" in entry:
        made = checked(entry, _Generator, "a dataset")
        check_choice("generator", made.generator, ["expected-utility"])
        return [
            GeneratedSource(DataShape(rows, made.features, labels), made.test_rows)
            for rows, labels in product(as_list(made.rows), as_list(made.labels))
        ]
    file = checked(entry, _File, "a dataset")
    options = {k: v for k, v in entry.items() if k not in ("path", "name", "folds", "test")}
    ReadOptions(**options)  # checks the values
    name = Path(file.path).name.split(".")[0] if file.name is None else str(file.name)
    location = _located(file.path, folder)
    has_folds = location in registry.scenarios() or Path(location, aslib.FOLDS).is_file()
    if file.folds is None and file.test is None and not has_folds:
        return [FileSource(name, location, options)]
    if file.folds is not None and file.test is not None:
        raise SettingError(f"{name} has both folds and test; give one of them")
    return [
        SplitSource(name, location, options, file.folds, file.test and _located(file.test, folder))
    ]


def _located(name: str, folder: Path) -> str:
    is_ours = name in registry.public_sets() or name in registry.demo_sets()
    return name if is_ours else str(folder / name)
