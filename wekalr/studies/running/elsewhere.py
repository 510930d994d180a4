"""Methods that another program runs: the folds that it gets, and the predictions that it gives."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from wekalr._utils.files import atomic_folder
from wekalr._utils.listeners import progress
from wekalr._utils.types import Array
from wekalr.data import transforms
from wekalr.data.dataset import Dataset, part_of, unused_name
from wekalr.errors import DataError, FormatError, listed, shown
from wekalr.evaluation.experimenter import as_certain
from wekalr.evaluation.goals import target_of
from wekalr.evaluation.sanity import check_are_ranks, check_not_inverted, rows_without_ranks
from wekalr.io import headers, written_columns
from wekalr.io.content import Content
from wekalr.io.formats.tables.cells import is_code
from wekalr.io.plain_table import PlainTable
from wekalr.io.ranking_text import RankingParser
from wekalr.io.writing import write_content
from wekalr.splitting.folds import Split
from wekalr.studies.definition.own_methods import ExternalPredictions
from wekalr.studies.running.jobs import Result, TaskScorer
from wekalr.studies.running.tasks import Cell, Planner, Task

INDEX = "folds.csv"
_SPLIT = "split"
_ROW = "row"
_PREDICTION = "prediction"
_LISTED = ("dataset", "reading", "drop_labels", "train_share", "repetition", "fold")


def _name_of(task: Task) -> str:
    """Return a split's name, which follows from the values, the deleted labels and both sides'
    rows.
    """
    return f"s{task.split_digest[:12]}"


def write_folds(planner: Planner, cells: Sequence[Cell], folder: Path) -> int:
    """Write a training and a test file for each split, and a list of them. Return their number."""
    tasks = {_name_of(task): task for cell in cells for task in planner.tasks(cell)}
    index = []
    with atomic_folder(folder) as draft, progress("Writing", len(tasks)) as advance:
        for name, task in tasks.items():
            files = {side: f"{name}.{side}.csv" for side in ("train", "test")}
            for file, content in zip(files.values(), _sides(planner, task), strict=True):
                write_content(draft / file, content)
            index.append({_SPLIT: name, **{key: task.columns[key] for key in _LISTED}, **files})
            advance()
        write_content(draft / INDEX, Content("folds", dict(pd.DataFrame(index).items())))
    return len(tasks)


def _sides(planner: Planner, task: Task) -> tuple[Content, Content]:
    data, split = planner.split_of(task)
    training = transforms.without_labels(data, task.cell.drop_labels, planner.protocol.seed)
    train = part_of(training, split.train)
    test = part_of(data, split.test)
    if data.labels:
        form = "ranks" if train.rankings.ndim == 2 else "ranking"
        answers = written_columns.ranking_columns(train.rankings, data.labels, form)
        answers |= written_columns.cost_columns(train)
    else:
        assert train.target is not None
        answers = {str(train.target.name): train.target}
    people = written_columns.people_columns(train, False)
    if train.groups is not None:  # also if they are the ids, which are not written
        people[f"{headers.GROUP}{train.groups.name}"] = train.groups
    places = {_SPLIT: pd.Series([_name_of(task)] * len(test)), _ROW: pd.Series(split.test.rows + 1)}
    taken = {*places, *people, *answers}
    names = {}
    for name in data.X:
        names[name] = unused_name(name, taken | set(data.X)) if name in taken else name
    known, asked = (dict(side.X.rename(columns=names).items()) for side in (train, test))
    return Content("train", people | known, answers), Content("test", places | asked)


def results_from_files(planner: Planner, cells: Sequence[Cell]) -> dict[str, Result]:
    """Return the results by task key, and refuse predictions that do not fit the folds."""
    results = {}
    opened = cache(_PredictionFile)
    for cell in cells:
        if not isinstance(method := cell.method.own, ExternalPredictions):
            continue
        file = opened(Path(method.path))
        once = []
        for task in planner.tasks(cell):
            data, split = planner.split_of(task)
            predicted = file.predictions(task, data, split)
            results[task.key] = TaskScorer(data, split).result(predicted)
            if data.labels and not task.repetition:  # so that no row counts twice
                once.append((data.rankings[split.test.rows], predicted))
        if once and not method.trust_order:
            file.check_order(cell, *map(np.concatenate, zip(*once, strict=True)))
    return results


class _PredictionFile:
    def __init__(self, path: Path) -> None:
        if not path.is_file():
            raise FormatError(
                "no such file. `wekalr folds` writes the folds for the program that is to make it",
                path,
            )
        self._path = path
        self._table = PlainTable(path, header=1)
        names = self._table.texts(self._table.column(_SPLIT))
        self._rows = self._table.numbers(self._table.column(_ROW))
        ends = np.cumsum(np.bincount(names.codes))
        places = np.split(np.argsort(names.codes, kind="stable"), ends[:-1])
        self._places = dict(zip(names.values, places, strict=False))
        self._numbers_by_header: dict[str, Array] = {}

    def predictions(self, task: Task, data: Dataset, split: Split) -> Array:
        places = self._places_of(task, split.test.rows + 1)
        if data.labels:
            return self._ranks(places, data.labels)
        if (names := target_of(data).names) is None:
            return self._numbers(places, _PREDICTION)[:, None]
        return self._classes(places, names)

    def _places_of(self, task: Task, wanted: Array) -> Array:
        """Return where in the file each test row stands."""
        name = _name_of(task)
        which = f"{name} ({task.cell.source.name}, repetition {task.repetition}, fold {task.fold})"
        if (places := self._places.get(name)) is None:
            raise self._table.error(
                f"has no predictions for the split {which}. They must be made on the folds that "
                "`wekalr folds` writes for the study as it is now: other data, another seed or "
                "another protocol gives other folds"
            )
        rows = pd.Index(self._rows[places])
        for is_odd, cause in (
            (~rows.isin(wanted), "is not a test row of"),
            (rows.duplicated(), "is predicted twice in"),
        ):
            if is_odd.any():
                place = places[is_odd.argmax()]
                raise self._table.error(
                    f"row {self._rows[place]:.0f} {cause} the split {which}", place
                )
        if len(absent := np.setdiff1d(wanted, rows)):
            raise self._table.error(f"has no prediction for row {absent[0]} of the split {which}")
        return np.asarray(places[rows.get_indexer(wanted)])

    def _numbers(self, places: Array, *names: str) -> Array:
        column = self._table.column(*names)
        if column.header not in self._numbers_by_header:
            self._numbers_by_header[column.header] = self._table.numbers(column)
        numbers = self._numbers_by_header[column.header][places]
        if not (is_given := np.isfinite(numbers)).all():
            cause = f"the column {shown(column.header)} lacks a number"
            raise self._table.error(cause, places[is_given.argmin()])
        return np.asarray(numbers)

    def _ranks(self, places: Array, labels: list[str]) -> Array:
        if column := self._table.find(_PREDICTION, headers.RANKING):
            parser = RankingParser(labels, str(self._path))
            parser.feed(
                self._table.texts(column).at(places), [self._table.lines[p] for p in places]
            )
            ranks = parser.result()
            if ranks.ndim == 3 or np.isnan(ranks).any():
                place = None if ranks.ndim == 3 else places[np.isnan(ranks).any(axis=1).argmax()]
                raise self._table.error(f"a prediction must rank all of {listed(labels)}", place)
            return ranks
        # R turns the colon into a full stop.
        spellings = [(f"{headers.RANK}{label}", f"rank.{label}", label) for label in labels]
        ranks = np.column_stack([self._numbers(places, *names) for names in spellings])
        try:
            check_are_ranks(ranks)
        except DataError as error:
            raise self._table.error(
                str(error), places[rows_without_ranks(ranks).argmax()]
            ) from None
        return ranks

    def _classes(self, places: Array, names: list[str]) -> Array:
        texts = self._table.texts(self._table.column(_PREDICTION), names).at(places)
        index_of = {name: index for index, name in enumerate(names)}
        for text in set(texts) - index_of.keys():
            alike = [index for index, name in enumerate(names) if is_code(text or "", [name])]
            if len(alike) != 1:
                cause = f"{shown(text or '')} is none of the classes {listed(names)}"
                raise self._table.error(cause, places[texts.index(text)])
            index_of[text or ""] = alike[0]
        classes = np.array([index_of[text or ""] for text in texts])
        wanted = [f"probability:{name}" for name in names]
        if not any(map(self._table.find, wanted)):
            return np.column_stack([classes, as_certain(classes, len(names))])
        chances = np.column_stack([self._numbers(places, header) for header in wanted])
        if (is_odd := (chances < 0).any(axis=1) | (np.abs(chances.sum(axis=1) - 1) > 0.02)).any():
            raise self._table.error("the probabilities must add up to 1", places[is_odd.argmax()])
        return np.column_stack([classes, chances])

    def check_order(self, cell: Cell, truth: Array, predicted: Array) -> None:
        try:
            check_not_inverted((truth, predicted))
        except DataError as error:
            raise self._table.error(
                f"on {cell.source.name}, {error}. If they are meant so, say trust_order = true"
            ) from None
