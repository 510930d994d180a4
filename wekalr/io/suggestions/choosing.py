"""Choosing the layout to read: the one that the user names, or the only one that the file fixes."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property

from wekalr.errors import FormatError, listed
from wekalr.io.layouts.layout import Layout, no_such_column
from wekalr.io.raw_table import Column
from wekalr.io.suggestions.questions import Question, find_questions
from wekalr.io.suggestions.sample import Cells, Sample
from wekalr.io.suggestions.settling import settled
from wekalr.io.suggestions.sides import Contest, contests
from wekalr.io.suggestions.wording import Heading


class Chooser:
    """Looks for rankings among the `columns` that are not known to be something else."""

    def __init__(self, sample: Sample, columns: Sequence[Column]) -> None:
        self.sample = sample
        self.columns = columns

    @cached_property
    def questions(self) -> list[Question]:
        return find_questions(self.sample, self.columns)

    @cached_property
    def contests(self) -> list[Contest]:
        of_names = (q for q in self.questions if self.sample.cells_of(q.columns) is Cells.NAMES)
        return [each for q in of_names for each in contests(self.sample, q.columns, self.columns)]

    def fixed_layouts(self) -> Iterator[Layout]:
        """Yield each layout of which the file fixes both the labels and which end is best."""
        for question in self.questions:
            if question.is_certain and self.rival_of(question.columns) is None:
                with suppress(FormatError):
                    yield settled(self.sample, Layout(question.columns), is_named=False)

    def unasked(self) -> Layout | None:
        """Return the layout to apply where no option speaks of rankings. The default is none."""
        layouts = list(self.fixed_layouts())
        return layouts[0] if len(layouts) == 1 else None

    def asked_for(self, layout: Layout) -> Layout:
        """Return the columns for options that speak of rankings, but do not name them."""
        options = self.sample.options
        certain = [question.columns for question in self.questions if question.is_certain]
        if options.notation or options.separator:
            certain = [columns for columns in certain if len(columns) == 1]
        if len(certain) > 1:
            certain = [each.columns for each in self.fixed_layouts()] or certain
        if len(certain) == 1:
            return replace(layout, columns=certain[0])
        if certain:
            first = listed(columns[0].question or columns[0].header for columns in certain)
            cause = f"{first} may all hold rankings; name one with `labels=`"
            raise self.sample.table.header_error(cause)
        if layout.labels:
            raise no_such_column(self.sample.table, layout.labels)
        raise self.sample.table.error(
            "found no rankings. Expected a column like b>a>c, or label columns given by "
            "`labels=` and `columns=`, or by `long=`"
        )

    def counted(self, last: list[Column], count: int) -> list[Column]:
        """Return the `last` columns, unless they are no question and the count fits one that is."""
        if any(question.columns == last for question in self.questions):
            return last
        are_numbers = len(last) == count and not any(map(self.sample.is_text, last))
        if are_numbers and self.sample.options.columns in ("scores", "costs"):
            return last
        certain = [question.columns for question in self.questions if question.is_certain]
        fitting = [columns for columns in certain if len(columns) == count]
        lists = [columns for columns in certain if len(columns) == 1]
        are_ranks = len(last) == count and all(self.sample.ranks(c) is not None for c in last)
        if len(fitting) == 1 and (not are_ranks or set(fitting[0]) & set(last)):
            return fitting[0]
        if len(lists) == 1 and not (are_ranks and self.sample.options.columns):
            return lists[0]
        if len(last) < count:
            cause = f"`labels=` asks for {count} of {len(last)} columns"
            raise self.sample.table.header_error(cause)
        return last

    def rival_of(self, columns: Sequence[Column]) -> Contest | None:
        """Return a contest with some of these columns. As orderings, its left side would win."""
        if len(columns) < 2 or not any(map(self.sample.is_text, columns)):
            return None
        for contest in self.contests:
            if not contest.is_evident or {*contest.shown, *contest.results}.isdisjoint(columns):
                continue
            # The ages of a winner and a loser look like points too.
            is_ordered = Heading(self.sample.table, contest.shown).names_places
            if "points" not in contest.options or not (is_ordered or self.sample.options.columns):
                return contest
        return None
