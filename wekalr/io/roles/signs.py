"""Signs that columns hold rankings, for where neither the user nor the file says so."""

import re
import shlex
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import takewhile

import numpy as np

from wekalr._utils.types import Array
from wekalr.data.dataset import default_labels
from wekalr.errors import listed, shown
from wekalr.io import headers, limits, ranking_text
from wekalr.io.options import ReadOptions
from wekalr.io.rank_words import rank_in
from wekalr.io.raw_table import Column, RawTable
from wekalr.io.roles.column_types import ColumnTypes, blanked
from wekalr.io.roles.label_columns import LabelColumns, holds_permutations
from wekalr.rankings.encodings import has_ties

SAMPLE = 200
_WIDEST_NEAR_MISS = 50


class Signs:
    def __init__(
        self, table: RawTable, types: ColumnTypes, options: ReadOptions, features: list[Column]
    ) -> None:
        self._table, self._types, self._options, self._features = table, types, options, features

    def _may_be_labels(self, column: Column) -> bool:
        return column not in self._features and not headers.has_prefix(column.header, headers.AS_IS)

    def _sample(self, column: Column) -> Column:
        return replace(column, values=column.values.iloc[:SAMPLE])

    def ranking_texts(self, column: Column) -> Sequence[str | None]:
        codes = [] if self._options.unranked_code is None else [str(self._options.unranked_code)]
        return ranking_text.from_notation(
            self._types.texts(blanked(column, codes)), self._options.notation
        )

    def holds_rankings(self, column: Column) -> bool:
        return self._looks_ranked(column) and self._makes_sense(column)

    def _looks_ranked(self, column: Column) -> bool:
        if not self._may_be_labels(column):
            return False
        sample = self._sample(column)
        if self._options.notation == "spaces":  # then any words would pass for a chain
            return _share_with_all_labels(self.ranking_texts(sample)) > 0.5 and looks_like_rankings(
                self.ranking_texts(sample)
            )
        return looks_like_rankings(self._types.texts(sample))

    def _makes_sense(self, column: Column) -> bool:
        """Values like A>G, and text with a <TAG>, only look like rankings."""
        texts, last = self.ranking_texts(self._sample(column)), self._table.default_target
        if last is not None and column is not last:  # Weka's users put what is to be predicted last
            return _share_with_all_labels(texts) > 0.5
        mentions = [label for found in _label_sets(set(texts)) for label in found]
        return len(set(texts) - {None}) < 3 or len(set(mentions)) < len(mentions)

    def ranking_columns(self, columns: list[Column]) -> list[Column]:
        alike = [column for column in columns if self._looks_ranked(column)]
        found = [column for column in alike if self._makes_sense(column)]
        for column in alike if not found else ():
            self._table.notes.append(
                f"The values of {shown(column.header)} look like rankings but are not read "
                "as such; "
                f"--labels {shlex.quote(column.header)} would take them."
            )
        return found

    def label_columns(self, free: list[Column]) -> list[Column]:
        return self._grid(free) or self.trailing_columns(free) or self._in_rank_words(free)

    def _grid(self, free: list[Column]) -> list[Column]:
        """The columns of the one question whose answers are a ranking."""
        grids: dict[str, list[Column]] = {}
        for column in filter(self._may_be_labels, free):
            if column.item:
                grids.setdefault(column.question, []).append(column)
        ranked = [
            question
            for question, grid in grids.items()
            if len(grid) > 1 and self._ranks_items(grid)
        ]
        if len(ranked) > 1:
            raise self._table.header_error(
                f"the questions {listed(ranked)} hold rankings; name one with --labels"
            )
        return grids[ranked[0]] if ranked else []

    def _ranks_items(self, grid: list[Column]) -> bool:
        found = LabelColumns(self._table, self._types, grid, self._options)
        are_places = all(rank_in(column.item) for column in grid)
        return found.in_words or found.holds_top_ranks or (are_places and found.holds_names)

    def _in_rank_words(self, free: list[Column]) -> list[Column]:
        def holds_words(column: Column) -> bool:
            texts = set(self._types.texts(self._sample(column))) - {None}
            return bool(texts) and all(rank_in(text or "") is not None for text in texts)

        run = list(takewhile(holds_words, filter(self._may_be_labels, reversed(free))))[::-1]
        found = LabelColumns(self._table, self._types, run, self._options) if len(run) > 1 else None
        if found is None or not found.in_words or found.numbers is None:
            return []
        # Two columns of First and Second class are no ranking: they often hold the same.
        return run if 4 * has_ties(found.numbers).sum() < len(found.numbers) else []

    def trailing_columns(self, free: list[Column]) -> list[Column]:
        """Columns L1, L2, …, or the last columns if they hold a permutation in every row."""
        last = free[-1].header if free else ""
        if numbered := re.fullmatch(r"L([0-9]{1,4})", last):
            trailing = free[-int(numbered[1]) :]
            if [column.header for column in trailing] == default_labels(int(numbered[1])):
                return trailing
        numbers: list[Array] = []
        fitting = []
        for column in reversed(free[-limits.LABELS :]):
            found = self._types.numbers(column) if column not in self._features else None
            if found is None or not np.isin(found, np.arange(len(free) + 1)).all():
                break
            numbers.append(found)
            if len(numbers) > 1 and holds_permutations(np.column_stack(numbers)):
                fitting.append(len(numbers))
        if len(fitting) > 1:
            counts = " or ".join(map(str, fitting))
            raise self._table.error(
                f"the last {counts} columns may be the labels; say with --labels"
            )
        return free[-fitting[0] :] if fitting else []

    def refuse_near_misses(self, free: list[Column]) -> None:
        """Refuse last columns that mostly hold the same few values, each row in its own order."""
        rows: list[tuple[str | None, ...]] = []
        for count, column in enumerate(
            takewhile(self._may_be_labels, reversed(free[-_WIDEST_NEAR_MISS:])), 1
        ):
            texts = self._types.texts(self._sample(column))
            rows = [
                (*row, text) for row, text in zip(rows or [()] * len(texts), texts, strict=True)
            ]
            if count > 1 and _mostly_arrangements(rows):
                raise self._table.header_error(
                    f"the last {count} columns may be ranks or orderings. Say so with "
                    f"--labels {count} "
                    "and --columns, or name an ordinary class with --target"
                )


def _mostly_arrangements(rows: list[tuple[str | None, ...]]) -> bool:
    """Whether most rows repeat no value, and all rows together have as many as one row can."""
    filled = [[text for text in row if text is not None] for row in rows]
    values, width = {text for row in filled for text in row}, len(rows[0]) if rows else 0
    different = sum(len(set(row)) == len(row) > 1 for row in filled)
    if width == 2:  # any two columns of yes and no differ in half their rows
        return len(values) == 2 and different == len(rows) > 2 and len(set(rows)) > 1
    return len(values) == width and 2 * different > len(rows) and len(set(rows)) > 1


def _label_sets(texts: Iterable[str | None]) -> list[set[str]]:
    return [{part.strip() for part in re.split("[>|=;]", text)} - {""} for text in texts if text]


def _share_with_all_labels(texts: Sequence[str | None]) -> float:
    sets = _label_sets(texts)
    labels = set().union(*sets)
    return sum(found == labels for found in sets) / max(len(sets), 1)


def looks_like_rankings(texts: Sequence[str | None]) -> bool:
    """Whether most cells are like a>b, or all list the same labels like a;b;c."""
    filled = [text for text in texts if text is not None]
    if 2 * sum(map(ranking_text.is_chain, filled)) > len(filled):
        return True
    if not filled or not all(map(ranking_text.is_survey_list, filled)):
        return False
    return (
        len({frozenset(ranking_text.split_labels(text)) for text in filled}) == 1 < len(set(filled))
    )
