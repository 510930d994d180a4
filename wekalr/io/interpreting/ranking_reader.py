"""Finding and reading a table's rankings."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from wekalr.errors import listed
from wekalr.io import headers
from wekalr.io.layouts import picks
from wekalr.io.layouts.answers import Rankings
from wekalr.io.layouts.cost_columns import cost_columns, read_costs, with_costs_beside
from wekalr.io.layouts.layout import Layout, declared_layout
from wekalr.io.layouts.rankings import read_layout
from wekalr.io.layouts.roles import Roles
from wekalr.io.options import ReadOptions
from wekalr.io.raw_table import Column
from wekalr.io.suggestions import copies
from wekalr.io.suggestions.choosing import Chooser
from wekalr.io.suggestions.odd_labels import odd_labels
from wekalr.io.suggestions.sample import Sample
from wekalr.io.suggestions.settling import settled


class RankingReader:
    """Takes the columns of the rankings out of the free ones, and notes them in `answers`."""

    def __init__(self, roles: Roles) -> None:
        self._roles = roles
        self._table = roles.table
        self._types = roles.types
        self._options = roles.options
        self._sample = Sample(roles.types, roles.options)
        self._costs = cost_columns(roles.not_kept())
        self.answers: list[Column] = []
        self.places: list[Column] = []  # those of the answers that a short row may lack
        features = {*roles.nominal, *(roles.kept or ())}
        candidates = [c for c in self._candidates() if c not in features and not c.is_sparse]
        self.chooser = Chooser(self._sample, candidates)

    def _candidates(self) -> list[Column]:
        costs = set(self._costs.values())
        return [c for c in self._roles.free if not (c.is_metadata or c.is_index or c in costs)]

    def _take(self, columns: list[Column]) -> None:
        self.answers += columns
        self._roles.take(columns)

    def read(self) -> Rankings | None:
        """Return the rankings with any costs, or None for plain data."""
        table = self._table
        options = self._options
        if table.rankings is not None:
            unclear = np.zeros(len(table.lines), bool)
            rankings = Rankings(
                table.rankings, table.labels, unclear, table.named, True, table.costs
            )
        elif options.target is not None or options.is_plain:
            return None
        elif options.has_picks:
            rankings = self._checked(self._from_picks())
        elif (layout := self._layout()) is not None:
            rankings = self._without_copies(layout, self._from_layout(layout))
        elif self._costs:
            self._take(list(self._costs.values()))
            return read_costs(self._types, self._costs)
        else:
            return None
        if rankings.costs is None:
            rankings, used = with_costs_beside(self._types, rankings, self._roles.not_kept())
            self._roles.take(used)
        return rankings

    def named_layout(self) -> Layout:
        """Return the layout that the user names or the file declares. It may have no columns."""
        layout = declared_layout(self._types, self._roles.free, self._options)
        count = self._options.label_count or self._table.label_count
        if layout.labels and not self._table.has_header:
            count = len(layout.labels)
        if layout.columns or not count:
            return layout
        others = [column for column in self._candidates() if not headers.is_ranking(column.header)]
        return replace(layout, columns=self.chooser.counted(others[-count:], count))

    def _layout(self) -> Layout | None:
        named = self.named_layout()
        if named.columns:
            layout = named
        elif named.labels or (self._options.describes_rankings and not self._costs):
            layout = self.chooser.asked_for(named)
        elif (fixed := self.chooser.unasked()) is not None:
            layout = fixed
        else:
            return None
        self._take(layout.columns)
        self.places = layout.columns  # until more is known, short rows are no further problem
        if not layout.is_ours and self._options.places is None:
            self._refuse_rival(layout.columns)
        layout = settled(self._sample, layout, is_named=bool(named.columns))
        if layout.holds != "orderings":
            self.places = []
        self._table.notes += _notes_on(layout, bool(named.columns), self._options)
        return layout

    def _refuse_rival(self, columns: list[Column]) -> None:
        if (rival := self.chooser.rival_of(columns)) is not None:
            items = listed(column.header for column in rival.shown)
            results = listed(column.header for column in rival.results)
            raise self._table.header_error(
                f"{items} seem to be only the items shown, and {results} to say which won. Say so "
                "with `shown=`, and `best=`, `worst=` or `points=`; or name in `ignore=` what "
                "is neither"
            )

    def _from_picks(self) -> Rankings:
        options = self._options
        roles = self._roles
        shown = roles.find_each(options.shown, "shown")
        if options.points is not None:
            points = roles.find_each(options.points, "points")
            self._take(shown + points)
            return picks.read_points(self._types, options, shown, points)
        best = None if options.best is None else roles.find(options.best, "best")
        worst = None if options.worst is None else roles.find(options.worst, "worst")
        ends = [column for column in (best, worst) if column]
        self._take(shown + ends)
        if not shown:
            self._refuse_rival(ends)
        return picks.read_picks(self._types, options, best, worst, shown)

    def _from_layout(self, layout: Layout) -> Rankings:
        rankings = self._checked(read_layout(self._types, layout, self._options))
        count = self._options.label_count
        if len(layout.columns) == 1 and count not in (None, len(rankings.labels)):
            cause = f"`labels=` says {count}, but the rankings have {len(rankings.labels)}"
            raise self._table.header_error(cause)
        return rankings

    def _checked(self, rankings: Rankings) -> Rankings:
        """Stop at odd labels, since a row with one would also seem to leave a label out."""
        errors = [] if rankings.answers is None else list(odd_labels(self._table, rankings.answers))
        if errors:
            self._roles.problems.errors += errors[:-1]
            raise errors[-1]
        return rankings

    def _without_copies(self, layout: Layout, rankings: Rankings) -> Rankings:
        """Leave out columns that repeat the rankings. A column for each label gives their order."""
        others = [column for column in self.chooser.columns if column not in self.answers]
        for copy, must_agree in copies.second_copies(self._sample, layout, rankings.labels, others):
            differs, labels = copies.compare(self._sample, rankings, copy)
            if differs.any() and not must_agree:
                continue
            self._roles.take(copy.columns)
            names = [column.header for column in copy.columns]
            if differs.any():
                ours = listed(column.header for column in layout.columns)
                raise self._table.error(
                    f"{ours} and {listed(names)} disagree. Mend the file, name one in `ignore=`, "
                    "or make it a feature with `nominal=`",
                    int(differs.argmax()),
                    {"ignore": names},
                )
            self._table.notes.append(
                f"The columns {listed(names)} repeat the rankings, and are left out."
            )
            if layout.holds == "lists" and labels != rankings.labels:
                rankings = read_layout(self._types, replace(layout, labels=labels), self._options)
        return rankings


def _notes_on(layout: Layout, is_named: bool, options: ReadOptions) -> Iterator[str]:
    if layout.is_ours:
        return
    names = listed(column.header for column in layout.columns)
    is_list = len(layout.columns) == 1
    if is_list and not is_named:
        yield f"The rankings are taken to be the column {names} (`labels=`)."
    elif not is_named or options.label_count:
        yield f"The label columns are taken to be {names} (`labels=`)."
    if options.columns is None and layout.holds == "ranks":
        yield "Each label column is read as the ranks of one label (`columns=`)."
    if options.columns is None and layout.holds == "orderings":
        yield "The label columns are read as orderings: each cell names a label."
    if layout.is_reversed and options.columns != "scores":
        yield "By the question's words, the highest or last is best (`columns=`)."
