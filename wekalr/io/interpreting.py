"""From a table to a dataset: the layouts read it, and the suggestions fill in what it fixes."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from wekalr._utils.types import Array
from wekalr.data.dataset import Dataset, in_words
from wekalr.data.features import Schema
from wekalr.errors import listed, shown
from wekalr.io import headers
from wekalr.io.layouts import cost_columns, features, picks, positions
from wekalr.io.layouts.answers import Rankings
from wekalr.io.layouts.column_types import ColumnTypes
from wekalr.io.layouts.layout import Layout, declared_layout
from wekalr.io.layouts.rankings import read_layout, with_unranked_placed
from wekalr.io.layouts.roles import Roles
from wekalr.io.options import ReadOptions
from wekalr.io.raw_table import Column
from wekalr.io.suggestions import audit, copies, people
from wekalr.io.suggestions.choosing import Chooser
from wekalr.io.suggestions.odd_labels import odd_labels
from wekalr.io.suggestions.proposals import proposals
from wekalr.io.suggestions.sample import Sample
from wekalr.io.suggestions.settling import settled
from wekalr.io.words import on_one_line
from wekalr.rankings.encodings import usable_rows

_EXAMPLE_LENGTH = 300


class Interpretation:
    """One reading of a table. Unless `strict`, the options were given for another file."""

    def __init__(self, types: ColumnTypes, options: ReadOptions, strict: bool = True) -> None:
        self.roles = Roles(types, options, strict)
        self.table = self.roles.table
        self._types = self.roles.types
        self._options = self.roles.options
        self._problems = self.roles.problems
        self._sample = Sample(self._types, self._options)
        self._target = None
        if options.target is not None:
            self._target = self.roles.find(options.target, "--target")
            self.roles.take([self._target])
        self.roles.take_people()
        self._answers: list[Column] = []  # the columns that hold the rankings
        self._places: list[Column] = []  # those of them that a short row may lack
        said_to_be_features = {*self.roles.nominal, *(self.roles.kept or ())}
        open_columns = [c for c in self._answer_columns() if c not in said_to_be_features]
        self.chooser = Chooser(self._sample, open_columns)

    def _answer_columns(self) -> list[Column]:
        costs = set(cost_columns.cost_columns(self.roles.not_kept()).values())
        return [c for c in self.roles.free if not (c.is_metadata or c.is_index or c in costs)]

    def dataset(self) -> Dataset:
        """Return the dataset, or raise one error that names every problem."""
        self.has_rankings = False
        found = None
        with self._problems.collected():
            found = self._rankings()
        if found is None and not self._answers and self.has_rankings:
            self._problems.raise_all()  # the features are not known either
        with self._problems.collected():
            positions.check_row_lengths(self.table, self._places)
        data = self._ranking_data(found) if self.has_rankings else self._plain_data()
        date_format = self._options.date_format
        if date_format is not None and self.roles.strict and not self._types.used_date_format:
            raise self.table.error(
                f"no column holds dates like {date_format}, as --date-format says"
            )
        return data

    def _rankings(self) -> Rankings | None:
        table, options = self.table, self._options
        self.has_rankings = True
        found = None
        if table.rankings is not None:
            unclear = np.zeros(len(table.lines), bool)
            found = Rankings(table.rankings, table.labels, unclear, table.named, True, table.costs)
        elif self._target is not None or options.is_plain:
            pass
        elif options.has_picks:
            found = self._from_picks()
        elif (layout := self._layout()) is not None:
            found = self._from_layout(layout)
        elif costs := cost_columns.cost_columns(self.roles.not_kept()):
            self._take_answers(list(costs.values()))
            return cost_columns.read_costs(self._types, costs)
        if found is None:
            self.has_rankings = False
            return None
        if found.costs is None:
            found, used = cost_columns.with_costs_beside(self._types, found, self.roles.not_kept())
            self.roles.take(used)
        return found

    def _take_answers(self, columns: list[Column]) -> None:
        self._answers += columns
        self.roles.take(columns)

    def named_layout(self) -> Layout:
        """Return the layout that the user names or the file declares; it may have no columns."""
        layout = declared_layout(self._types, self.roles.free, self._options)
        count = self._options.label_count or self.table.label_count
        if layout.labels and not self.table.has_header:
            count = len(layout.labels)
        if layout.columns or not count:
            return layout
        others = [c for c in self._answer_columns() if not headers.is_ranking(c.header)]
        return replace(layout, columns=self.chooser.counted(others[-count:], count))

    def _layout(self) -> Layout | None:
        layout: Layout | None = self.named_layout()
        assert layout is not None
        is_named = bool(layout.columns)
        has_costs = bool(cost_columns.cost_columns(self.roles.not_kept()))
        if not is_named and (layout.labels or (self._options.describes_rankings and not has_costs)):
            layout = self.chooser.asked_for(layout)
        elif not is_named:
            layout = self.chooser.unasked()
        if layout is None:
            return None
        self._take_answers(layout.columns)
        self._places = layout.columns
        if not layout.is_ours and self._options.places is None:
            self._refuse_rival(layout.columns)
        layout = settled(self._sample, layout, is_named)
        if layout.holds != "orderings":
            self._places = []
        self.table.notes += _notes_on(layout, is_named, self._options)
        return layout

    def _refuse_rival(self, columns: list[Column]) -> None:
        if (rival := self.chooser.rival_of(columns)) is not None:
            items = listed(column.header for column in rival.shown)
            results = listed(column.header for column in rival.results)
            raise self.table.header_error(
                f"{items} seem to be only the items shown, and {results} to say which won. Say so "
                "with --shown, and --best, --worst or --points; or --ignore what is neither"
            )

    def _from_picks(self) -> Rankings:
        options, roles = self._options, self.roles
        items = roles.find_each(options.shown, "--shown")
        if options.points is not None:
            points = roles.find_each(options.points, "--points")
            self._take_answers(items + points)
            return self._checked(picks.read_points(self._types, options, items, points))
        best = None if options.best is None else roles.find(options.best, "--best")
        worst = None if options.worst is None else roles.find(options.worst, "--worst")
        answers = [column for column in (best, worst) if column]
        self._take_answers(items + answers)
        if not items:
            self._refuse_rival(answers)
        return self._checked(picks.read_picks(self._types, options, best, worst, items))

    def _from_layout(self, layout: Layout) -> Rankings:
        found = self._checked(read_layout(self._types, layout, self._options))
        count = self._options.label_count
        if len(layout.columns) == 1 and count not in (None, len(found.labels)):
            cause = f"--labels says {count}, but the rankings have {len(found.labels)}"
            raise self.table.header_error(cause)
        others = [column for column in self.chooser.columns if column not in self._answers]
        for copy, must_agree in copies.second_copies(self._sample, layout, found.labels, others):
            differs, labels = copies.compare(self._sample, found, copy)
            names = [column.header for column in copy.columns]
            if differs.any() and must_agree:
                self.roles.take(copy.columns)
                raise self.table.error(
                    f"{listed(c.header for c in layout.columns)} and {listed(names)} disagree. "
                    "Mend the file, --ignore one, or make it a feature with --nominal",
                    int(differs.argmax()),
                    {"ignore": names},
                )
            if not differs.any():
                self.roles.take(copy.columns)
                note = f"The columns {listed(names)} repeat the rankings, and are left out."
                self.table.notes.append(note)
                if layout.holds == "lists" and labels != found.labels:  # the copy gives their order
                    found = read_layout(self._types, replace(layout, labels=labels), self._options)
        return found

    def _checked(self, found: Rankings) -> Rankings:
        """Raise at once for odd labels: the rows that have one would seem to leave out another."""
        errors = [] if found.answers is None else list(odd_labels(self.table, found.answers))
        if errors:
            self._problems.found += errors[:-1]
            raise errors[-1]
        return found

    def _ranking_data(self, found: Rankings | None) -> Dataset:
        """`found` is None after a problem. The features are still looked over."""
        roles, options = self.roles, self._options
        y = None
        if found is not None:
            with self._problems.collected():
                y = with_unranked_placed(self.table, found, options)
        if self._answers:
            _infer_id(roles)
            self._group_by_person()
        columns = features.feature_columns(roles, self._answers)
        if self._answers and roles.kept is None:
            for objection in self._objections(columns, found, y):
                error = self.table.header_error(objection.cause, objection.remedy)
                self._problems.found.append(error)
        X = features.typed_features(roles, columns, mends_slips=True)
        target = self._typed_target()
        self._problems.raise_all(*_free_text_hint(X))
        assert found is not None
        costs = cost_columns.costs_to_keep(found, options, self.table.notes)
        data = roles.dataset(X, y=y, labels=found.labels, target=target, costs=costs)
        if self._answers and not found.is_stated:
            for row in np.flatnonzero(usable_rows(data.rankings, np.ones(len(data))))[:1]:
                data.notes.append(row_in_words(data, row, self.table.lines[row]))
        return data

    def _objections(
        self, columns: list[Column], found: Rankings | None, y: Array | None
    ) -> Iterator[audit.Objection]:
        types, options = self._types, self._options
        columns = [types.blank_out(column, options.missing_texts) for column in columns]
        yield from audit.misplaced_people(types, columns, options.columns in ("scores", "costs"))
        if not options.has_picks and not headers.is_reserved(self._answers[0].header):
            yield from audit.rest_of_question(types, columns, self._answers)
        if found is not None:
            y = found.y if y is None else y
            yield from audit.repeated_answers(types, columns, self.roles.ignored, y, found.labels)

    def _group_by_person(self) -> None:
        """Where a long table's id is a person and a task, one person's tasks belong together."""
        roles = self.roles
        for column in roles.id_parts:
            if roles.groups is None and people.is_id(self._types, column):
                roles.groups = roles.as_written(column, "group")
                roles.note_groups(roles.groups)

    def _typed_target(self) -> pd.Series | None:
        if self._target is not None:
            with self._problems.collected():
                return self.roles.typed(self._target).rename(
                    headers.plain_name(self._target.header)
                )
        return None

    def _plain_data(self) -> Dataset:
        """Every column passes through as it is."""
        roles, table = self.roles, self.table
        if self._target is None:
            self._take_last_attribute()
        columns = features.feature_columns(roles, [])
        self._types.keeps_other_dates = self._target is None
        X = features.typed_features(roles, columns, mends_slips=False)
        target = self._typed_target()
        self._problems.raise_all()
        ids = repeating_ids(self._types, columns)
        if ids is not None and roles.groups is None and roles.id_column is None:
            roles.groups = X[ids.header].rename(ids.header)
            roles.note_groups(roles.groups)
        data = roles.dataset(X, target=target)
        used = {*columns, self._target, roles.id_column}
        data.column_order = [headers.plain_name(c.header) for c in table.columns if c in used]
        return data

    def _take_last_attribute(self) -> None:
        table = self.table
        if table.default_target in self.roles.not_kept():
            self._target = table.default_target
            assert self._target is not None
            self.roles.take([self._target])
            name = shown(self._target.header)
            table.notes.append(f"There are no rankings; the last attribute, {name}, is the class.")
        else:
            table.notes.append(
                "No rankings were found (--labels), and no class is named (--target)."
            )
        if not self._options.is_plain and any(proposals(self.chooser, [], self.roles.id_column)):
            table.notes.append("It may hold rankings: `wekalr info` or `suggest` has suggestions.")


def _infer_id(roles: Roles) -> None:
    found = next((column for column in roles.not_kept() if people.is_id(roles.types, column)), None)
    if roles.id_column is None and found is not None:
        roles.id_column = found
        roles.take([found])
        roles.table.notes.append(f"The column {shown(found.header)} is taken as the id (--id).")


def repeating_ids(types: ColumnTypes, columns: Sequence[Column]) -> Column | None:
    """Return the column of plain data that tells which rows are one person's."""
    for column in columns:
        if people.is_id(types, column):
            counts = types.texts(column).counts
            if any(count > 1 for text, count in counts.items() if text is not None):
                return column
    return None


def _notes_on(layout: Layout, is_named: bool, options: ReadOptions) -> Iterator[str]:
    if layout.is_ours:
        return
    names = listed(column.header for column in layout.columns)
    is_list = len(layout.columns) == 1
    if is_list and not is_named:
        yield f"The rankings are taken to be the column {names} (--labels)."
    elif not is_named or options.label_count:
        yield f"The label columns are taken to be {names} (--labels)."
    if options.columns is None and layout.holds == "ranks":
        yield "Each label column is read as the ranks of one label (--columns)."
    if options.columns is None and layout.holds == "orderings":
        yield "The label columns are read as orderings: each cell names a label."
    if layout.is_reversed and options.columns != "scores":
        yield "By the question's words, the highest or last is best (--columns)."


def _free_text_hint(X: dict[str, pd.Series]) -> Iterator[str]:
    texts = [name for name, values in X.items() if isinstance(values.dtype, pd.StringDtype)]
    if texts:
        yield f"No ranker takes free text, so --ignore that too: {listed(texts, 100)}"


def row_in_words(data: Dataset, row: int, line: int) -> str:
    """Return one row's ranking, which shows a person at once what no rule can."""
    text = on_one_line(in_words(data.rankings[row], data.labels))
    cut = text if len(text) <= _EXAMPLE_LENGTH else f"{text[:_EXAMPLE_LENGTH]}…"
    return f"line {line}: {cut}"


def features_only(
    types: ColumnTypes, options: ReadOptions, schema: Schema, id_name: str | None
) -> Dataset:
    """Return just a model's columns, for predicting: rankings need not be there, or be readable."""
    roles = Roles(types, options, strict=False)
    as_trained = [c for c in roles.free if headers.plain_name(c.header) == id_name]
    X = features.features_for_model(roles, schema)
    roles.problems.raise_all()
    if as_trained and not options.id:
        roles.id_column = as_trained[0]
    _infer_id(roles)
    return roles.dataset(X)
