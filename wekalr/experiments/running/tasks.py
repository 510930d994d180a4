"""A study's tasks: one method on one fold, under a key that says what its result depends on."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from wekalr.data import transforms
from wekalr.data.dataset import Dataset
from wekalr.errors import SettingError
from wekalr.experiments.fingerprints import Fingerprint, array_digest, data_digest, digest
from wekalr.experiments.methods import Method
from wekalr.experiments.sources import Source
from wekalr.experiments.study import Narrowing, Protocol, Study
from wekalr.rankers.reduction import Reduction
from wekalr.rankers.splits import Split


@dataclass(frozen=True)
class Cell:
    """One method on one reading of one dataset."""

    source: Source
    reading: str
    method: Method
    repeats: int


@dataclass(frozen=True)
class Task:
    cell: Cell
    repetition: int
    fold: int
    key: str

    @property
    def columns(self) -> dict[str, Any]:
        cell, shape = self.cell, self.cell.source.shape
        return {
            "dataset": cell.source.name,
            "rows": shape.rows,
            "features": shape.features,
            "labels": shape.labels,
            "reading": cell.reading,
            **cell.method.identity,
            "repetition": self.repetition,
            "fold": self.fold,
        }


class Planner:
    def __init__(self, study: Study) -> None:
        self._study = study
        self.protocol: Protocol = study.protocol
        self._methods: dict[int, list[Method]] = {}
        self._rankers: dict[tuple[Method, int], tuple[Any, Fingerprint]] = {}
        self._split_keys: dict[tuple[Source, str, int], list[str]] = {}

    def cells(self, narrowing: Narrowing) -> list[Cell]:
        readings = [r for r in self.protocol.readings if r in (narrowing.readings or [r])]
        repeats = narrowing.repeats or self.protocol.repeats
        return [
            Cell(source, reading, method, repeats)
            for source in filter(narrowing.keeps_source, self._study.sources)
            for reading in readings
            for method in filter(narrowing.keeps_method, self._methods_for(source.shape.labels))
        ]

    def _methods_for(self, n_labels: int) -> list[Method]:
        if n_labels not in self._methods:
            self._methods[n_labels] = self._study.methods(n_labels)
        return self._methods[n_labels]

    def check(self, cells: Iterable[Cell]) -> None:
        """Refuse wrong settings once, here, and not in each of thousands of tasks."""
        for method, n_labels in {cell.method: cell.source.shape.labels for cell in cells}.items():
            try:
                ranker = self.ranker(method, 0)[0]
                last = ranker[-1] if hasattr(ranker, "steps") else ranker
                if method.own is None and isinstance(last, Reduction):
                    last._plan(n_labels)
            except SettingError as error:
                raise SettingError(f"the method {method.name}: {error}") from error

    def ranker(self, method: Method, repetition: int) -> tuple[Any, Fingerprint]:
        key = (method, repetition * method.samples_subsets)
        if key not in self._rankers:
            ranker = method.build(self.protocol.seed, repetition)
            self._rankers[key] = ranker, Fingerprint(ranker)
        return self._rankers[key]

    def data(self, source: Source, reading: str, repetition: int) -> Dataset:
        data = source.data(self.protocol.seed, repetition)
        return transforms.inverted(data) if reading == "inverted" else data

    def splits(self, source: Source, repetition: int) -> list[Split]:
        return source.splits(self.protocol.folds, self.protocol.seed, repetition)

    def tasks(self, cell: Cell) -> Iterator[Task]:
        for repetition in range(cell.repeats):
            yield from self.tasks_of(cell, repetition)

    def tasks_of(self, cell: Cell, repetition: int) -> list[Task]:
        ranker = self.ranker(cell.method, repetition)[1].digest
        splits = self._keys_of_splits(cell.source, cell.reading, repetition)
        return [
            Task(cell, repetition, at, digest([ranker, split])) for at, split in enumerate(splits)
        ]

    def repeats_planned(self, cell: Cell) -> int:
        """How many repetitions of the cell's dataset have had their tasks listed."""
        return max((r + 1 for source, _, r in self._split_keys if source is cell.source), default=0)

    def _keys_of_splits(self, source: Source, reading: str, repetition: int) -> list[str]:
        key, protocol = (source, reading, repetition), self.protocol
        if key not in self._split_keys:
            data = data_digest(self.data(*key))
            dropping = [protocol.drop_labels, protocol.seed] if protocol.drop_labels else None
            self._split_keys[key] = [
                digest([data, dropping, array_digest(split.in_training)])
                for split in self.splits(source, repetition)
            ]
        return self._split_keys[key]
