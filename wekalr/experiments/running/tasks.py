"""A study's tasks: one method on one fold, under a key that says what its result depends on."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import product
from typing import Any

from wekalr._utils.checks import check_count
from wekalr.base import own_steps, predicts_ties
from wekalr.data.dataset import Dataset
from wekalr.errors import JavaError, SettingError
from wekalr.experiments.definition.methods import StudyMethod
from wekalr.experiments.definition.readings import READINGS
from wekalr.experiments.definition.sources import Source
from wekalr.experiments.definition.study import Narrowing, Study
from wekalr.experiments.running import costs
from wekalr.experiments.running.digests import data_digest, digest, split_digest
from wekalr.experiments.running.keys import KeyedRanker
from wekalr.metrics import chosen_metrics
from wekalr.rankings.encodings import is_complete
from wekalr.splitting.folds import Split

LARGE_ROWS = 5_000  # max_folds applies above this
_OVERHEAD_SECONDS = 0.005


@dataclass(frozen=True)
class Cell:
    """One method on one reading of one dataset, with one share of its training labels deleted."""

    source: Source
    reading: str
    drop_labels: float
    method: StudyMethod
    repeats: int


@dataclass(frozen=True)
class Task:
    cell: Cell
    repetition: int
    fold: int
    keyed: KeyedRanker
    split_digest: str  # of the data's values, the labels deleted and both sides
    is_complete: bool  # whether every training row puts every label in a place of its own

    @cached_property
    def key(self) -> str:
        return self.key_with(self.keyed.digest)

    def key_with(self, ranker_digest: str) -> str:
        return digest([ranker_digest, self.split_digest])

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
            "drop_labels": cell.drop_labels,
            "repetition": self.repetition,
            "fold": self.fold,
        }


class Planner:
    def __init__(self, study: Study, engine: str = "auto", max_folds: int | None = None) -> None:
        self._max_folds = None if max_folds is None else check_count("max_folds", max_folds)
        self.study, self.protocol, self.engine = study, study.protocol, engine
        self._methods = cache(study.methods)
        self._rankers: dict[tuple[StudyMethod, int], KeyedRanker] = {}
        self._split_digests: dict[tuple[Source, str, float, int], list[tuple[str, bool]]] = {}
        self._seconds: dict[tuple[StudyMethod, Source], float] = {}

    def cells(self, narrowing: Narrowing) -> list[Cell]:
        readings = [r for r in self.protocol.readings if r in (narrowing.readings or [r])]
        repeats = narrowing.repeats or self.protocol.repeats
        return [
            Cell(source, reading, level, method, repeats)
            for source in filter(narrowing.keeps_source, self.study.sources)
            for reading, level in product(readings, self.protocol.drop_levels)
            for method in filter(narrowing.keeps_method, self._methods(source.shape.labels))
        ]

    def check(self, cells: Iterable[Cell], needs_java: bool) -> None:
        """Refuse wrong settings once, here, and not in each of thousands of tasks.

        Limits that depend on the number of labels count only for the cells that are to run.
        """
        labels: dict[StudyMethod, int | None] = dict.fromkeys(
            c.method for c in self.cells(Narrowing())
        )
        labels |= {cell.method: cell.source.shape.labels for cell in cells}
        for method, n_labels in labels.items():
            try:
                for step in own_steps(self.ranker(method, 0).ranker):
                    step.check_settings(n_labels)
            except SettingError as error:
                place = "" if self.study.path is None else f"{self.study.path}: "
                raise SettingError(f"{place}the method {method.name}: {error}") from error
            except JavaError:
                if needs_java and n_labels is not None:
                    raise

    def ranker(self, method: StudyMethod, repetition: int) -> KeyedRanker:
        key = (method, repetition * method.samples_subsets)
        if key not in self._rankers:
            self._rankers[key] = KeyedRanker(
                method.build(self.protocol.seed, repetition), depends=method.depends
            )
        return self._rankers[key]

    def seconds(self, cell: Cell) -> float:
        """A rough guess for one fold on one core. A model that methods share counts for each."""
        key, shape = (cell.method, cell.source), cell.source.shape
        if key not in self._seconds:
            ranker = self.ranker(cell.method, 0).ranker
            self._seconds[key] = _OVERHEAD_SECONDS + costs.seconds_of(ranker, shape, self.engine)
        return self._seconds[key]

    def data(self, source: Source, reading: str, repetition: int) -> Dataset:
        return READINGS[reading].apply(source.data(self.protocol.seed, repetition))

    def splits(self, source: Source, repetition: int) -> list[Split]:
        splits = source.splits(self.protocol.folds, self.protocol.seed, repetition)
        return splits[: self.n_splits(source)]

    def n_splits(self, source: Source) -> int:
        whole = source.n_splits(self.protocol.folds)
        return min(whole, self._max_folds or whole) if source.shape.rows > LARGE_ROWS else whole

    @cached_property
    def metrics(self) -> list[str]:
        """Those that the report shows, the leading one first."""
        rankers = [self.ranker(cell.method, 0).ranker for cell in self.cells(Narrowing())]
        with_ties = any(map(predicts_ties, {id(each): each for each in rankers}.values()))
        shown = chosen_metrics(self.protocol.metrics, with_ties)
        return chosen_metrics([self.protocol.metric or shown[0], *shown])

    def tasks(self, cell: Cell) -> Iterator[Task]:
        for repetition in range(cell.repeats):
            yield from self.tasks_of(cell, repetition)

    def tasks_of(self, cell: Cell, repetition: int) -> list[Task]:
        keyed = self.ranker(cell.method, repetition)
        splits = self._digests_of_splits(cell, repetition)
        return [Task(cell, repetition, at, keyed, *split) for at, split in enumerate(splits)]

    def repeats_planned(self, cell: Cell) -> int:
        """How many repetitions of the cell's dataset have had their tasks listed."""
        return max(
            (r + 1 for source, *_, r in self._split_digests if source is cell.source), default=0
        )

    def _digests_of_splits(self, cell: Cell, repetition: int) -> list[tuple[str, bool]]:
        """Each with whether its training rankings are complete."""
        key = (cell.source, cell.reading, cell.drop_labels, repetition)
        if key not in self._split_digests:
            data = self.data(cell.source, cell.reading, repetition)
            values, y = data_digest(data), data.rankings
            dropping = [cell.drop_labels, self.protocol.seed] if cell.drop_labels else None
            complete = not dropping and y.ndim == 2 and bool(is_complete(y).all())
            self._split_digests[key] = [
                (digest([values, dropping, split_digest(split, len(data))]), complete)
                for split in self.splits(cell.source, repetition)
            ]
        return self._split_digests[key]
