"""A study's tasks: one method on one fold, under a key that says what its result depends on."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from itertools import product
from typing import Any

from wekalr._utils.checks import check_count
from wekalr.base import predicts_ties, wekalr_steps
from wekalr.data.dataset import Dataset
from wekalr.data.transforms import without_labels
from wekalr.errors import FormatError, JavaError, SettingError
from wekalr.evaluation.copies import Copies
from wekalr.evaluation.goals import LOWER_IS_BETTER, RANKINGS
from wekalr.evaluation.scoring import Scoring
from wekalr.metrics import METRICS_OF_COSTS, chosen_metrics
from wekalr.rankings.encodings import are_all_complete
from wekalr.splitting.folds import Split, with_less_training
from wekalr.studies.definition.methods import StudyMethod
from wekalr.studies.definition.readings import READINGS
from wekalr.studies.definition.sources import Source
from wekalr.studies.definition.study import Study, StudyFilter
from wekalr.studies.running import timing
from wekalr.studies.running.digests import data_digest, digest, split_digest
from wekalr.studies.running.keys import KeyedRanker
from wekalr.studies.running.revisions import CLASSES_WITH_REVISIONS, revisions_for

LARGE_ROWS = 5_000  # max_folds applies above this
_OVERHEAD_SECONDS = 0.005
_MOST_HELD = 32  # repetitions of a dataset, for the tasks that run at about the same time


@dataclass(frozen=True)
class Cell:
    """One method on one reading of one dataset, with one share of its training rows and labels."""

    source: Source
    reading: str
    drop_labels: float
    train_share: float
    method: StudyMethod
    repeats: int

    @property
    def data(self) -> Hashable:
        """Return a value that is equal for cells with the same splits of the same rows."""
        return self.source, self.reading, self.drop_labels, self.train_share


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
        cell = self.cell
        shape = self.cell.source.shape
        return {
            "dataset": cell.source.name,
            "rows": shape.rows,
            "features": shape.features,
            "labels": shape.labels,
            "reading": cell.reading,
            **cell.method.identity,
            "drop_labels": cell.drop_labels,
            "train_share": cell.train_share,
            "repetition": self.repetition,
            "fold": self.fold,
        }


class Planner:
    def __init__(self, study: Study, engine: str = "auto", max_folds: int | None = None) -> None:
        self._max_folds = None if max_folds is None else check_count("max_folds", max_folds)
        self.study = study
        self.protocol = study.protocol
        self.engine = engine
        self._methods = cache(study.methods)
        self._rankers: dict[tuple[StudyMethod, int], KeyedRanker] = {}
        self._split_digests: dict[Hashable, list[tuple[str, bool]]] = {}
        self.repeats_planned: dict[Source, int] = defaultdict(int)  # whose tasks have been listed
        self._data = lru_cache(_MOST_HELD)(self._read)
        self._splits = lru_cache(_MOST_HELD)(self._draw)
        self._scorings = lru_cache(_MOST_HELD)(self._make_scoring)
        self._copies = lru_cache(_MOST_HELD)(self._find_copies)
        self._seconds: dict[tuple[StudyMethod, Source], float] = {}

    def cells(self, study_filter: StudyFilter) -> list[Cell]:
        readings = [r for r in self.protocol.readings if r in (study_filter.readings or [r])]
        repeats = study_filter.repeats or self.protocol.repeats
        return [
            Cell(source, *way, method, source.repeats(repeats))
            for source in filter(study_filter.keeps_source, self.study.sources)
            for way in product(readings, self.protocol.drop_levels, self.protocol.shares)
            for method in filter(study_filter.keeps_method, self._methods(source.shape.labels))
        ]

    def cells_to_run(self, study_filter: StudyFilter, quick: bool) -> list[Cell]:
        study = self.study
        with self._naming_the_file(""):
            study.check_goal()
        study.check(study_filter)
        try:
            study.check(study.quick)
        except SettingError as error:
            raise FormatError(f"under [quick], {error}", study.path or study.title) from error
        cells = self.cells(study_filter.over(study.quick) if quick else study_filter)
        if not cells:
            raise SettingError("nothing of the study is left to run with these choices")
        return cells

    @contextmanager
    def _naming_the_file(self, part: str) -> Iterator[None]:
        try:
            yield
        except SettingError as error:
            place = "" if self.study.path is None else f"{self.study.path}: "
            raise SettingError(f"{place}{part}{error}") from error

    def check(self, cells: Iterable[Cell], needs_java: bool) -> None:
        """Refuse wrong settings once, here, and not in each of thousands of tasks.

        Limits that depend on the number of labels count only for the cells that are to run.
        """
        labels: dict[StudyMethod, int | None] = dict.fromkeys(
            c.method for c in self.cells(StudyFilter())
        )
        labels |= {cell.method: cell.source.shape.labels for cell in cells}
        for method, n_labels in labels.items():
            try:
                with self._naming_the_file(f"the method {method.name}: "):
                    for step in wekalr_steps(self.ranker(method, 0).ranker):
                        step._check_settings(n_labels)
            except JavaError:
                if needs_java and n_labels is not None:
                    raise

    def ranker(self, method: StudyMethod, repetition: int) -> KeyedRanker:
        key = (method, repetition if method.samples_subsets else 0)
        if key not in self._rankers:
            self._rankers[key] = KeyedRanker(
                method.build(self.protocol.seed, repetition), depends=method.depends
            )
        return self._rankers[key]

    def seconds(self, cell: Cell) -> float:
        """Return a rough guess for one fold on one core. A model that methods share counts for
        each.
        """
        key = (cell.method, cell.source)
        shape = cell.source.shape
        if key not in self._seconds:
            ranker = self.ranker(cell.method, 0).ranker
            self._seconds[key] = _OVERHEAD_SECONDS + timing.seconds_of(ranker, shape, self.engine)
        return self._seconds[key]

    def _read(self, source: Source, reading: str, repetition: int) -> Dataset:
        return READINGS[reading].apply(source.data(self.protocol.seed, repetition))

    def _draw(self, source: Source, share: float, repetition: int) -> list[Split]:
        seed = self.protocol.seed
        splits = source.splits(self.protocol.folds, seed, repetition)[: self.n_splits(source)]
        if share == 1:
            return splits
        row_info = source.data(seed, repetition).row_info
        return [
            with_less_training(split, row_info, share, [seed, repetition, fold, 1])
            for fold, split in enumerate(splits)
        ]

    def split_of(self, task: Task) -> tuple[Dataset, Split]:
        """Return a task's data, which still has all its labels, and its split."""
        cell = task.cell
        repetition = task.repetition
        data = self._data(cell.source, cell.reading, repetition)
        return data, self._splits(cell.source, cell.train_share, repetition)[task.fold]

    def n_splits(self, source: Source) -> int:
        whole = source.n_splits(self.protocol.folds)
        return min(whole, self._max_folds or whole) if source.shape.rows > LARGE_ROWS else whole

    @cached_property
    def metrics(self) -> list[str]:
        """Return the metrics that the report shows, the leading one first."""
        usual = list(self.study.goal.usual)
        if self.study.goal is RANKINGS:
            rankers = [self.ranker(cell.method, 0).ranker for cell in self.cells(StudyFilter())]
            with_ties = any(map(predicts_ties, {id(each): each for each in rankers}.values()))
            usual = chosen_metrics(None, with_ties, self.study.has_costs)
            if not all(source.has_costs for source in self.study.sources):
                usual.sort(key=lambda name: name in METRICS_OF_COSTS)  # lead with one that all have
        shown = self.protocol.metrics or usual
        return list(dict.fromkeys([self.protocol.metric or shown[0], *shown]))

    @property
    def lead_by_row(self) -> str:
        """Return the first metric that any set of rows has, with or without costs."""
        goal = self.study.goal
        return next((name for name in self.metrics if name in goal.metrics), goal.usual[0])

    @property
    def lower_is_better(self) -> frozenset[str]:
        users = {metric.name for metric in self.study.own_metrics if metric.lower_is_better}
        return LOWER_IS_BETTER | users

    def scoring(self, cell: Cell, repetition: int) -> Scoring:
        """Return what pools the scores of one repetition. All methods share it."""
        return self._scorings(
            cell.source, cell.reading, cell.drop_labels, cell.train_share, repetition
        )

    def _make_scoring(
        self, source: Source, reading: str, drop_labels: float, train_share: float, repetition: int
    ) -> Scoring:
        data = self._data(source, reading, repetition)
        training = without_labels(data, drop_labels, self.protocol.seed)
        return Scoring(data, self._splits(source, train_share, repetition), training)

    def copies(self, cell: Cell, repetition: int) -> Copies:
        """Return what finds the repeated rows of one repetition. All methods share it."""
        return self._copies(cell.source, cell.reading, repetition)

    def _find_copies(self, source: Source, reading: str, repetition: int) -> Copies:
        return Copies(self._data(source, reading, repetition))

    def tasks(self, cell: Cell) -> Iterator[Task]:
        for repetition in range(cell.repeats):
            yield from self.tasks_of(cell, repetition)

    def tasks_of(self, cell: Cell, repetition: int) -> list[Task]:
        keyed = self.ranker(cell.method, repetition)
        classes = tuple(filter(keyed.holds, CLASSES_WITH_REVISIONS))
        splits = self._digests_of_splits(cell, repetition, classes)
        return [Task(cell, repetition, fold, keyed, *split) for fold, split in enumerate(splits)]

    def _digests_of_splits(
        self, cell: Cell, repetition: int, classes: tuple[str, ...]
    ) -> list[tuple[str, bool]]:
        """Return each split's digest, and whether its training rankings are complete."""
        key = (cell.data, repetition, classes)
        source = cell.source
        if key not in self._split_digests:
            self.repeats_planned[source] = max(self.repeats_planned[source], repetition + 1)
            data = self._data(source, cell.reading, repetition)
            values = data_digest(data)
            dropping = [cell.drop_labels, self.protocol.seed] if cell.drop_labels else None
            complete = not dropping and bool(data.labels) and are_all_complete(data.rankings)
            revised = revisions_for(data, has_deleted_labels=bool(dropping), classes=classes)
            self._split_digests[key] = [
                (digest([values, dropping, split_digest(split, len(data)), *revised]), complete)
                for split in self._splits(source, cell.train_share, repetition)
            ]
        return self._split_digests[key]
