"""Reading ranks from the columns that hold them: rank columns or ordering columns."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from wekalr._utils.types import Array
from wekalr.data.dataset import default_labels, first_repeat
from wekalr.errors import listed, shown
from wekalr.io import headers, limits, ranking_text
from wekalr.io.options import ReadOptions
from wekalr.io.rank_words import rank_in
from wekalr.io.raw_table import Column, RawTable
from wekalr.io.roles.column_types import ColumnTypes, blanked
from wekalr.io.tables import cells
from wekalr.rankings import encodings


@dataclass
class Rankings:
    y: Array
    labels: list[str]
    unclear: Array  # rows that leave out a label without saying whether it is unknown or last
    named: Array | None = None  # see RankingParser.named


def holds_permutations(values: Array) -> bool:
    """Whether every row holds each of 1…m, or each of 0…m−1, once."""
    steps = np.arange(values.shape[1])
    ascending = np.sort(values, axis=1)
    return bool(len(values) and ((ascending == steps).all() or (ascending == steps + 1).all()))


_CODE_HINT = "If a code stands for an unranked label, name it with --unranked-code"


class LabelColumns:
    def __init__(
        self, table: RawTable, types: ColumnTypes, columns: Sequence[Column], options: ReadOptions
    ) -> None:
        self._table, self._types, self._options = table, types, options
        codes = [] if options.unranked_code is None else [str(options.unranked_code)]
        self.columns = [blanked(column, codes) for column in columns]
        self._is_coded = self.columns != list(columns)
        self.in_words = self._read_rank_words()
        numbers = [types.numbers(column) for column in self.columns]
        known = [found for found in numbers if found is not None]
        self.numbers = np.column_stack(known) if len(known) == len(columns) else None
        self.base: int | None = None  # what the numbers were found to count from

    def _read_rank_words(self) -> bool:
        """Put numbers in place of words like 1st choice, if that is what all the cells hold."""
        meaning = self._options.columns
        places = all(
            rank_in(c.item or c.header) or headers.ordering_place(c.header) for c in self.columns
        )
        if meaning not in (None, "ranks") or (places and meaning is None):
            return False
        if all(self._types.numbers(column) is not None for column in self.columns):
            return False
        texts = [self._types.texts(column) for column in self.columns]
        distinct = {text for column in texts for text in column if text is not None}
        ranks = {
            t: cells.number_in(t) if cells.is_number(t) else rank_in(t, meaning == "ranks")
            for t in distinct
        }
        words = [rank for text, rank in ranks.items() if not cells.is_number(text)]
        if None in words or not words:
            return False
        digits = {text: "" if rank != rank else f"{rank:g}" for text, rank in ranks.items()}
        self.columns = [
            replace(
                column,
                values=pd.Series([digits.get(t or "", "") for t in found], dtype=object),
                is_raw=True,
            )
            for column, found in zip(self.columns, texts, strict=True)
        ]
        return True

    @property
    def holds_names(self) -> bool:
        """Whether the cells are label names, and not numbers with a typing error among them."""
        if self.numbers is not None:
            return False
        texts = [text for c in self.columns for text in self._types.texts(c) if text is not None]
        return 2 * sum(map(cells.is_number, texts)) < len(texts)

    @property
    def holds_top_ranks(self) -> bool:
        """Whether each row has 1 to k once each, for a k of its own, and is blank otherwise."""
        if self.numbers is None:
            return False
        ascending = np.sort(self.numbers, axis=1)
        in_place = ascending == np.arange(1, ascending.shape[1] + 1)
        return bool((in_place | np.isnan(ascending)).all() and in_place[:, 1:].any())

    def as_ranks(self, labels: list[str]) -> Rankings:
        ranks, m = self._numbers("a rank"), len(labels)
        ranking_text.check_labels(labels, len(ranks), self._table.path, self._table.header_line)
        cause = (
            f"a rank of {m} labels is from 1 to {m}, or from 0. {_CODE_HINT}; for scores "
            "or costs, say so with --columns"
        )
        self._refuse((ranks < 0) | (ranks > m), ranks, cause)
        zeros, unranked = (ranks == 0).sum(axis=1), np.isnan(ranks)
        from_one = (ranks == m).any(axis=1) | ((zeros == 0) & ~unranked.any(axis=1))
        if zeros.any() and from_one.any():
            self._refuse(
                ranks == 0, ranks, f"ranks count from 0 here but from 1 elsewhere. {_CODE_HINT}"
            )
        if self._options.unranked is not None and not unranked.any():
            cause = (
                "no cell is blank, so --unranked has nothing to place. If 0 is unranked, say "
                "--unranked-code 0; if ranks count from 0, leave --unranked out"
            )
            self._refuse((ranks == 0) & (zeros > 1)[:, None], ranks, cause)
        self.base = 0 if zeros.any() else 1
        return Rankings(ranks, labels, self._unclear(unranked, unranked))

    def as_costs(self, labels: list[str], sign: int) -> Rankings:
        """Lower is better; scores come with the sign -1."""
        costs = sign * self._numbers("a number")
        ranking_text.check_labels(labels, len(costs), self._table.path, self._table.header_line)
        return Rankings(
            encodings.dense_ranks(costs), labels, self._unclear(np.isnan(costs), np.isnan(costs))
        )

    def _rows_of_names(self, declared: list[str] | None) -> list[tuple[str | None, ...]]:
        """NA is a blank, unless it is a declared label or stands once in every row."""
        rows = list(zip(*map(self._types.texts, self.columns), strict=True))
        if not rows or not all(column.is_raw for column in self.columns):
            return rows
        raw = list(zip(*([cell.strip() for cell in c.values] for c in self.columns), strict=True))
        filled = [row for row in raw if any(row)]
        blanks = {cell for cell in set().union(*raw) if cells.is_blank(cell)} - {"", cells.UNKNOWN}
        names = {
            cell
            for cell in blanks
            # A blank that is always last is how R pads a shorter list.
            if cell in (declared or ())
            or (
                not declared
                and all(r.count(cell) == 1 for r in filled)
                and any(
                    any(t for t in row[r.index(cell) :])
                    for r, row in zip(raw, rows, strict=True)
                    if cell in r
                )
            )
        }
        if names and not declared:
            self._table.notes.append(
                f"{listed(sorted(names))} stands once in every row, and is read as a label."
            )
        return [
            tuple(cell if cell in names else text for cell, text in zip(*pair, strict=True))
            for pair in zip(raw, rows, strict=True)
        ]

    def as_orderings(self, declared: list[str] | None) -> Rankings:
        table = self._table
        indices = None if declared or self.holds_names else self._numbers("a label's number")
        if indices is None:
            rows = self._rows_of_names(declared)
            named = [[label for label in row if label is not None] for row in rows]
            labels = declared or ranking_text.infer_labels(named, table.path, table.lines)
            indices = self._label_indices(rows, labels)
        else:
            indices, labels = self._from_zero(indices)
        ranking_text.check_labels(labels, len(indices), table.path, table.header_line)
        row, place = np.nonzero(~np.isnan(indices))
        ranks = np.full((len(indices), len(labels)), np.nan)
        ranks[row, indices[row, place].astype(int)] = place + 1
        repeats = (~np.isnan(ranks)).sum(axis=1) < (~np.isnan(indices)).sum(axis=1)
        if repeats.any():
            at = int(repeats.argmax())
            twice = first_repeat([labels[int(x)] for x in indices[at] if x == x])
            raise table.error(f"the ordering has {shown(twice)} twice. {_CODE_HINT}", at)
        unclear = self._unclear(np.isnan(indices), np.isnan(ranks))
        if len(labels) > len(self.columns):
            unclear |= ~np.isnan(indices).all(axis=1)
        return Rankings(ranks, labels, unclear)

    def undecided(self, labels: list[str]) -> Rankings:
        """The rankings if both readings agree; otherwise an error that shows where they part."""
        values = self._numbers("a rank or a label's number")
        as_ranks = encodings.dense_ranks(values)
        complete = encodings.is_complete(as_ranks)
        as_orderings = encodings.ranks_of(as_ranks)
        differs = (as_ranks != as_orderings).any(axis=1) & complete
        if holds_permutations(values) and not differs.any():
            return self.as_ranks(labels)
        question = "the label columns may hold ranks or orderings"
        advice = "Say which with --columns ranks or --columns orderings (columns= in Python)"
        if (np.nan_to_num(values) % 1 > 0).any() or (values > len(labels)).any():
            differs[:] = False  # an example of orderings would be nonsense
        if not differs.any():
            advice = "Say which with --columns (columns= in Python)"
            raise self._table.error(
                f"the label columns may hold ranks, orderings, scores or costs. {advice}"
            )
        row = int(differs.argmax())
        one, other = ranking_text.format_rankings(
            np.stack([as_ranks[row], as_orderings[row]]), labels
        )
        raise self._table.error(
            f"{question}: {_row_text(values[row])} is {one} as ranks, but {other} as "
            f"orderings. {advice}",
            row,
        )

    def _numbers(self, meaning: str) -> Array:
        if self.numbers is not None:
            return self.numbers
        return np.column_stack([self._types.plain_numbers(c, meaning) for c in self.columns])

    def _from_zero(self, indices: Array) -> tuple[Array, list[str]]:
        valid = np.isnan(indices) | (
            (indices >= 0) & (indices <= limits.LABELS) & (indices == indices.round())
        )
        self._refuse(~valid, indices, f"an ordering lists whole label numbers. {_CODE_HINT}")
        first = self.base = 0 if (indices == 0).any() else 1
        width, rows = indices.shape[1], indices - first
        # A stray number must not add a label where most rows order the same ones.
        for start in (0, 1):
            usual = (indices >= start) & (indices < start + width)
            if 2 * usual.all(axis=1).sum() > len(indices):
                cause = f"most rows order {width} labels, numbered from {start}"
                self._refuse(~usual & ~np.isnan(indices), indices, cause)
        return rows, default_labels(max(width, int(np.nanmax(rows, initial=0)) + 1))

    def _label_indices(self, rows: Sequence[Sequence[str | None]], labels: list[str]) -> Array:
        index: dict[str | None, float] = {label: at for at, label in enumerate(labels)}
        index[None] = np.nan
        for row, named in enumerate(rows):
            if unknown := [label for label in named if label not in index]:
                raise self._table.error(f"unknown label {shown(unknown[0])}", row)
        found = np.array([[index[label] for label in row] for row in rows], dtype=float)
        return found.reshape(len(rows), len(self.columns))

    def _unclear(self, empty_cells: Array, unranked: Array) -> Array:
        if self._table.missing_is_unknown and not (self._is_coded or self.in_words):
            return np.zeros(len(unranked), dtype=bool)
        blank = empty_cells.copy()
        for at, column in enumerate(self.columns):
            if column.is_raw and blank[:, at].any():
                blank[:, at] &= [cell.strip() != cells.UNKNOWN for cell in column.values]
        return np.asarray(blank.any(axis=1) & unranked.any(axis=1) & ~unranked.all(axis=1))

    def _refuse(self, faulty: Array, values: Array, cause: str) -> None:
        if faulty.any():
            row = int(faulty.any(axis=1).argmax())
            raise self._table.error(
                f"the label columns hold {_row_text(values[row])}, but {cause}", row
            )


def _row_text(values: Array) -> str:
    return ",".join(f"{value:g}" if value == value else "" for value in values[:30])
