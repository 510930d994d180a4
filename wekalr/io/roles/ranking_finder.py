"""Finding the rankings among a table's columns, without guessing what they mean."""

import shlex
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from itertools import takewhile

import numpy as np

from wekalr.data.dataset import default_labels, first_repeat
from wekalr.errors import FormatError, listed, shown
from wekalr.io import headers, words
from wekalr.io.options import ReadOptions
from wekalr.io.raw_table import Column, is_called
from wekalr.io.roles.answers import Rankings
from wekalr.io.roles.column_types import ColumnTypes
from wekalr.io.roles.label_columns import LabelColumns
from wekalr.io.roles.questions import Question, Questions
from wekalr.io.roles.second_copy import check_agreement, second_copy
from wekalr.io.roles.wording import Wording


class RankingFinder:
    """`taken` gets the columns that hold the rankings."""

    def __init__(
        self, types: ColumnTypes, free: list[Column], options: ReadOptions, features: list[Column]
    ) -> None:
        """`features` are the columns that the user has said are features."""
        self._table, self._types, self._options = types.table, types, options
        self._all, self._free = free, [c for c in free if not c.is_metadata and not c.is_index]
        self._open = [c for c in self._free if c not in features and not c.is_as_is]
        self._questions = Questions(types, options)
        self._is_listed = False
        self.taken: list[Column] = []

    @cached_property
    def found(self) -> list[Question]:
        return self._questions.among(self._open)

    def find(self) -> Rankings | None:
        chosen, labels = self._named_columns()
        column = chosen.pop() if len(chosen) == 1 else self._own_column()
        is_said = bool(column)
        chosen = (stated := self._stated_columns()) or chosen
        chosen = chosen or self._counted_columns(labels, is_said)
        is_said |= bool(chosen)
        if column is None and (stated or not chosen):
            alone = [q for q in self.found if q.is_sure and len(q.columns) == 1]
            in_cells = self._only([q for q in alone if q.columns[0] not in stated])
            column = next(iter(in_cells), None)
        if column is not None:
            return self._from_cells(column, chosen, labels, is_said)
        chosen = chosen or self._inferred_columns()
        if not chosen:
            if labels:
                raise self._no_such(labels)
            return None
        self.taken = chosen
        return self._from_columns(
            LabelColumns(self._types, chosen, self._options, self._is_listed), labels
        )

    def _stated_columns(self) -> list[Column]:
        ranks = [c for c in self._free if headers.has_prefix(c.header, headers.RANK)]
        places = {headers.ordering_place(c.header): c for c in self._free}
        places.pop(None, None)
        if ranks and places:
            raise self._table.header_error(
                "there are both rank: and ordering: columns; keep one kind"
            )
        ordered = sorted(place for place in places if place is not None)
        if ordered and ordered != list(range(ordered[0], ordered[0] + len(ordered))):
            raise self._table.header_error("the numbers of the ordering: columns have a gap")
        return ranks or [places[place] for place in ordered]

    def _own_column(self) -> Column | None:
        def is_numeric(column: Column) -> bool:
            numbers = self._types.numbers(column)
            return numbers is not None and not np.isnan(numbers).all()

        own = [c for c in self._free if headers.is_ranking(c.header) and not is_numeric(c)]
        return next(iter(self._only([Question([column], True) for column in own])), None)

    def _called(self, name: str, is_alone: bool) -> list[Column]:
        """A column by its header or its item; or all those of a question."""
        grid = [
            c
            for c in self._free
            if c.item
            and (f"{c.question} - ".startswith(f"{name} - ") or c.header.startswith(f"{name}_"))
        ]
        ways = (
            [c for c in self._all if name in (c.header, headers.plain_name(c.header))],
            grid if is_alone else [],
            [c for c in self._free if name == c.item or (is_called(c, name) and not c.item)],
            [c for c in self._all if is_called(c, name) and is_alone],
        )
        found = next(filter(None, ways), [])
        if len({column.question for column in found}) > 1:
            questions = dict.fromkeys(column.question for column in found)
            raise self._table.header_error(
                f"--labels names {shown(name)}, which fits the questions {listed(questions)}"
            )
        return found

    def _named_columns(self) -> tuple[list[Column], list[str]]:
        """--labels may name columns, labels, or the one and then the other."""
        known = [name for column in self._all for name in (column.header, column.question)]
        names = self._options.label_names(known)
        if first_repeat(names) is not None:
            raise self._table.header_error(f"--labels names {shown(first_repeat(names))} twice")
        leading = list(takewhile(bool, (self._called(x, at == 0) for at, x in enumerate(names))))
        columns, labels = [column for each in leading for column in each], names[len(leading) :]
        if len(names) == 1 and labels:
            raise self._no_such(names)
        if labels and not (len(labels) > 1 and self._mention(columns, labels)):
            return [], names
        self._is_listed = len(leading) > 1
        return columns, labels

    def _mention(self, columns: Sequence[Column], labels: list[str]) -> bool:
        texts = {text.lower() for c in columns for text in self._types.sample(c) if text}
        return any(label.lower() in text for label in labels for text in texts)

    def _no_such(self, names: list[str]) -> FormatError:
        absent = next((name for name in names if not self._called(name, False)), names[0])
        return self._table.header_error(
            f"--labels names {shown(absent)}, but no column has that name"
        )

    def _counted_columns(self, labels: list[str], has_cells: bool) -> list[Column]:
        """The last so many; or a question of that size, if the last cannot be one."""
        table, meaning = self._table, self._options.columns
        count = self._options.label_count or (None if labels else table.label_count)
        if count is None and (table.has_header or not labels):
            return []
        count = count or len(labels)
        in_cells = [q.columns[0] for q in self.found if q.is_sure and len(q.columns) == 1]
        others = [c for c in self._free if c not in in_cells and not headers.is_ranking(c.header)]
        last = others[-count:]
        fitting = [q for q in self.found if len(q.columns) == count]
        if any(q.columns == last and (q.is_sure or not in_cells) for q in fitting):
            return last
        are_ranks = all(self._questions.ranks(column) is not None for column in last)
        elsewhere = [
            q for q in fitting if q.is_sure and (not are_ranks or set(q.columns) & set(last))
        ]
        if elsewhere and meaning not in ("scores", "costs"):
            return self._noted(self._only(elsewhere))
        if has_cells or (
            in_cells and (len(last) < count or not (meaning and self._are_numbers(last)))
        ):
            return []
        if count > len(others):
            raise table.header_error(f"--labels asks for {count} of {len(others)} columns")
        return last

    def _are_numbers(self, columns: Sequence[Column]) -> bool:
        return all(self._types.numbers(column) is not None for column in columns)

    def _only(self, questions: list[Question]) -> list[Column]:
        if len(questions) > 1:
            raise self._table.header_error(
                f"{listed(question.name for question in questions)} hold rankings; name one with "
                "--labels. What --nominal names is a feature"
            )
        return questions[0].columns if questions else []

    def _noted(self, columns: list[Column]) -> list[Column]:
        names = listed(column.header for column in columns)
        self._table.notes.append(f"The label columns are taken to be {names} (--labels).")
        return columns

    def _inferred_columns(self) -> list[Column]:
        for question in self.found:
            wording = Wording(self._table, question.columns, None, False)
            ends = sorted(p.end for p in wording.header_places or () if p.number is None)
            if ends == [-1, 1] and len(self.found) > 1 and len(question.columns) == 2:
                raise wording.needs_ends()
        if columns := self._only([question for question in self.found if question.is_sure]):
            return self._noted(columns)
        for question in self.found:
            found = LabelColumns(self._types, question.columns, self._options)
            if len(found.columns) > 1 and not (found.holds_names or found.in_words):
                found.numbers()  # a bad cell is the likelier cause
            is_last = (
                len(found.columns) > 1 and question.columns == self._free[-len(found.columns) :]
            )
            name = len(question.columns) if is_last else shlex.quote(question.name)
            raise self._table.header_error(
                f"{listed(c.header for c in question.columns)} may hold rankings. Say so with "
                f"--labels {name}, and with --columns and --unranked as needed; or name an "
                "ordinary class with --target"
            )
        return []

    def _from_columns(self, found: LabelColumns, labels: list[str]) -> Rankings:
        table, first, meaning = self._table, found.columns[0].header, self._options.columns
        stated, names = None, self._label_names(found.columns, labels)
        if headers.has_prefix(first, headers.RANK):
            stated, names = "ranks", [c.header[len(headers.RANK) :] for c in found.columns]
        elif headers.ordering_place(first) is not None:
            stated = "orderings"
        if stated and meaning not in (None, stated):
            raise table.header_error(f"the headers say {stated}, but --columns says {meaning}")
        meaning = stated or meaning or self._inferred_meaning(found)
        if meaning == "orderings" or (meaning in ("scores", "costs") and found.holds_names):
            declared = headers.declared_labels(first) or (labels if found.holds_names else None)
            if found.holds_names and labels and not self._mention(found.columns, labels):
                raise self._no_such(labels)
            rankings = found.as_orderings(declared or None)
            if not declared and len(labels) == len(rankings.labels):
                rankings.labels = labels  # numbers refer to them by position
        elif labels and table.has_header:
            raise self._no_such(labels)
        elif meaning in ("scores", "costs"):
            rankings = found.as_costs(names)
        else:
            rankings = found.as_ranks(names) if meaning else found.undecided(names)
        if found.base == 0 or (found.base and not stated):
            table.notes.append(f"The numbers in the label columns count from {found.base}.")
        return replace(rankings, is_stated=bool(stated))

    def _label_names(self, columns: list[Column], labels: list[str]) -> list[str]:
        if not self._table.has_header:
            return labels or default_labels(len(columns))
        items = [column.item for column in columns]
        is_grid = all(items) and first_repeat(items) is None
        return items if is_grid else [column.header for column in columns]

    def _inferred_meaning(self, found: LabelColumns) -> str | None:
        """Only where the cells, or the kind of export, leave no doubt."""
        items = [column.item for column in found.columns]
        # In a grid, the items are either the labels or the places.
        of_labels = all(items) and not all(words.place_in(words.words_of(x), True) for x in items)
        of_labels &= not found.wording.names_places
        is_ranked = any(q.is_sure and set(q.columns) == set(self.taken) for q in self.found)
        if found.in_words or (of_labels and is_ranked and not found.holds_names):
            self._table.notes.append(
                "Each label column is read as the ranks of one label (--columns)."
            )
            return "ranks"
        if not found.holds_names:
            return None
        if of_labels:
            raise self._table.header_error(
                f"the columns are a grid of {listed(items)}, but their cells are not ranks that "
                "wekalr knows, like 1 or 1st choice. Write them as numbers, or say --columns "
                "orderings if the cells are the labels"
            )
        self._table.notes.append(
            "The label columns are read as orderings: each cell names a label."
        )
        return "orderings"

    def _from_cells(
        self, column: Column, chosen: list[Column], labels: list[str], is_said: bool
    ) -> Rankings:
        table, count = self._table, self._options.label_count
        if not is_said:
            table.notes.append(
                f"The rankings are taken to be the column {shown(column.header)} (--labels)."
            )
        if labels and not self._mention([column], labels) and any(self._types.sample(column)):
            raise self._no_such(labels)
        cells = LabelColumns(self._types, [column], self._options)
        declared = labels or headers.declared_labels(column.header)
        rankings = cells.as_cells(declared)
        if count not in (None, len(rankings.labels)):
            cause = f"--labels says {count}, but the rankings have {len(rankings.labels)}"
            raise table.header_error(cause)
        chosen = chosen or second_copy(self._types, self._open, rankings.labels)
        if not is_said:
            others = [q for q in self.found if q.is_sure and q.columns not in ([column], chosen)]
            self._only([Question([column], True), *others])
        if chosen:
            copy = LabelColumns(self._types, chosen, self._options)
            names = [c.header[len(headers.RANK) * copy.wording.is_ours :] for c in chosen]
            if set(names) == set(rankings.labels) and names != rankings.labels:
                rankings = cells.as_cells(names)
            check_agreement(self._types, rankings, column, copy, self._options.columns)
            if self._options.columns in ("scores", "costs") and names == rankings.labels:
                rankings.costs = None if copy.holds_names else copy.as_costs(names).costs
        self.taken = [column, *chosen]
        return rankings
