"""One reading of a table: as rankings with their features, as plain data, or as rows to predict."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from wekalr._utils.types import Array
from wekalr.data.dataset import Dataset, in_words
from wekalr.data.features import Schema
from wekalr.errors import FormatError, listed, shown
from wekalr.io import headers
from wekalr.io.interpreting.ranking_reader import RankingReader
from wekalr.io.layouts import features, positions
from wekalr.io.layouts.answers import Rankings
from wekalr.io.layouts.column_types import ColumnTypes
from wekalr.io.layouts.cost_columns import costs_to_keep
from wekalr.io.layouts.rankings import with_unranked_placed
from wekalr.io.layouts.roles import Roles
from wekalr.io.options import ReadOptions
from wekalr.io.raw_table import Column
from wekalr.io.suggestions import audit, people
from wekalr.io.suggestions.proposals import proposals
from wekalr.io.words import on_one_line
from wekalr.rankings.encodings import orders_a_pair

_EXAMPLE_LENGTH = 300


class Interpretation:
    """Reads a table once. Unless `strict`, the options were given for another file."""

    def __init__(self, types: ColumnTypes, options: ReadOptions, strict: bool = True) -> None:
        self.roles = Roles(types, options, strict)
        self.table = self.roles.table
        self._options = self.roles.options
        self._problems = self.roles.problems
        self._target = None
        if options.target is not None:
            self._target = self.roles.find(options.target, "target")
            self.roles.take([self._target])
        self.roles.take_people()
        self.reader = RankingReader(self.roles)

    def dataset(self) -> Dataset:
        """Return the dataset, or raise one error that names every problem."""
        rankings = None
        try:
            rankings = self.reader.read()
        except FormatError as error:
            self._problems.errors.append(error)
            if not self.reader.answers:  # then the features are not known either
                self._problems.raise_all()
        with self._problems.collected():
            positions.check_row_lengths(self.table, self.reader.places)
        if rankings is None and not self.reader.answers:
            data = self._plain_data()
        else:
            data = self._ranking_data(rankings)
        pattern = self._options.date_format
        if pattern is not None and self.roles.strict and not self.roles.types.used_date_format:
            raise self.table.error(f"no column holds dates like {pattern}, as `date_format=` says")
        return data

    def _ranking_data(self, rankings: Rankings | None) -> Dataset:
        """Return the rankings with their features. After a problem, `rankings` is None."""
        roles = self.roles
        answers = self.reader.answers
        y = None
        if rankings is not None:
            with self._problems.collected():
                y = with_unranked_placed(self.table, rankings, self._options, roles.offer)
        if answers:
            _infer_id(roles)
            _group_by_person(roles)
        columns = features.feature_columns(roles, answers)
        # A format's declaration stands, and so do the features that the user has listed.
        if answers and roles.kept is None:
            for objection in self._objections(columns, rankings, y):
                error = self.table.header_error(objection.cause, objection.remedy)
                self._problems.errors.append(error)
        X = features.typed_features(roles, columns, mends_slips=True)
        target = self._typed_target()
        self._problems.raise_all(*_free_text_hint(X))

        assert rankings is not None
        costs = costs_to_keep(rankings, self._options, self.table.notes)
        data = roles.dataset(X, y=y, labels=rankings.labels, target=target, costs=costs)
        if answers and not rankings.is_stated:
            for row in np.flatnonzero(orders_a_pair(data.rankings))[:1]:
                data.notes.append(row_in_words(data, row, self.table.lines[row]))
        return data

    def _objections(
        self, columns: list[Column], rankings: Rankings | None, y: Array | None
    ) -> Iterator[audit.Objection]:
        types = self.roles.types
        options = self._options
        answers = self.reader.answers
        columns = [types.blank_out(c, options.missing_texts) for c in columns if not c.is_sparse]
        yield from audit.misplaced_people(types, columns, options.columns in ("scores", "costs"))
        if not options.has_picks and not headers.is_reserved(answers[0].header):
            yield from audit.rest_of_question(types, columns, answers)
        if rankings is not None:
            y = rankings.y if y is None else y
            yield from audit.repeated_answers(
                types, columns, self.roles.ignored, y, rankings.labels
            )

    def _typed_target(self) -> pd.Series | None:
        if self._target is not None:
            with self._problems.collected():
                values = self.roles.typed(self._target)
                return values.rename(headers.plain_name(self._target.header))
        return None

    def _plain_data(self) -> Dataset:
        """Return every column as it is."""
        roles = self.roles
        if self._target is None:
            self._take_last_attribute()
            if not self._options.is_plain and any(
                proposals(self.reader.chooser, [], roles.id_column)
            ):
                note = "It may hold rankings: `wekalr info` or `suggest` has suggestions."
                self.table.notes.append(note)
        columns = features.feature_columns(roles, [])
        roles.types.keeps_other_dates = self._target is None
        X = features.typed_features(roles, columns, mends_slips=False)
        target = self._typed_target()
        self._problems.raise_all()

        ids = people.repeating_ids(roles.types, columns)
        if ids is not None and roles.groups is None and roles.id_column is None:
            roles.groups = X[ids.header].rename(ids.header)
            roles.note_groups(roles.groups)
        data = roles.dataset(X, target=target)
        used = {*columns, self._target, roles.id_column}
        data.column_order = [headers.plain_name(c.header) for c in self.table.columns if c in used]
        return data

    def _take_last_attribute(self) -> None:
        last = self.table.default_target
        notes = self.table.notes
        if last is None or last not in self.roles.not_kept():
            notes.append("No rankings were found (`labels=`), and no class is named (`target=`).")
            return
        self._target = last
        self.roles.take([last])
        notes.append(
            f"There are no rankings; the last attribute, {shown(last.header)}, is the class."
        )


def features_only(
    types: ColumnTypes,
    options: ReadOptions,
    schema: Schema,
    id_name: str | None,
    needs_weights: bool,
) -> Dataset:
    """Return just a model's columns, for predicting: rankings need not be there, or be readable."""
    roles = Roles(types, options, strict=False)
    if needs_weights:
        roles.take_people()
    as_trained = [column for column in roles.free if headers.plain_name(column.header) == id_name]
    X = features.features_for_model(roles, schema)
    roles.problems.raise_all()
    if as_trained and not options.id:
        roles.id_column = as_trained[0]
    _infer_id(roles)
    return roles.dataset(X)


def _infer_id(roles: Roles) -> None:
    if roles.id_column is not None:
        return
    for column in roles.not_kept():
        if people.is_id(roles.types, column):
            roles.id_column = column
            roles.take([column])
            roles.table.notes.append(
                f"The column {shown(column.header)} is taken as the id (`id=`)."
            )
            return


def _group_by_person(roles: Roles) -> None:
    """Where a long table's id is a person and a task, one person's tasks belong together."""
    for column in roles.id_parts:
        if roles.groups is None and people.is_id(roles.types, column):
            roles.groups = roles.as_written(column, "group")
            roles.note_groups(roles.groups)


def _free_text_hint(X: dict[str, pd.Series]) -> Iterator[str]:
    texts = [name for name, values in X.items() if isinstance(values.dtype, pd.StringDtype)]
    if texts:
        yield f"No ranker takes free text, so add to `ignore=`: {listed(texts, 100)}"


def row_in_words(data: Dataset, row: int, line: int) -> str:
    """Return one row's ranking, which shows a person at once what no rule can."""
    text = on_one_line(in_words(data.rankings[row], data.labels))
    cut = text if len(text) <= _EXAMPLE_LENGTH else f"{text[:_EXAMPLE_LENGTH]}…"
    return f"line {line}: {cut}"
