"""Reading ranks from the columns that hold them: rank columns or ordering columns."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from wekalr._utils.types import Array
from wekalr.data.dataset import default_labels, first_repeat
from wekalr.errors import shown
from wekalr.io import limits, ranking_text
from wekalr.io.raw_table import Column, RawTable
from wekalr.io.roles.column_types import ColumnTypes
from wekalr.io.tables import cells
from wekalr.rankings import encodings


@dataclass
class Rankings:
    y: Array
    labels: list[str]
    unclear: Array  # rows that leave out a label without saying whether it is unknown or last


def holds_permutations(values: Array) -> bool:
    """Whether every row holds each of 1…m, or each of 0…m−1, once."""
    steps = np.arange(values.shape[1])
    ascending = np.sort(values, axis=1)
    return bool(len(values) and ((ascending == steps).all() or (ascending == steps + 1).all()))


class LabelColumns:
    def __init__(self, table: RawTable, types: ColumnTypes, columns: Sequence[Column]) -> None:
        self._table, self._types, self.columns = table, types, list(columns)
        numbers = [types.numbers(column) for column in columns]
        known = [found for found in numbers if found is not None]
        self.numbers = np.column_stack(known) if len(known) == len(columns) else None

    @property
    def holds_names(self) -> bool:
        """Whether the cells are label names, and not numbers with a typing error among them."""
        if self.numbers is not None:
            return False
        texts = [text for c in self.columns for text in self._types.texts(c) if text is not None]
        return 2 * sum(map(cells.is_number, texts)) < len(texts)

    def as_ranks(self, labels: list[str]) -> Rankings:
        ranks, m = self._numbers("a rank"), len(labels)
        ranking_text.check_labels(labels, len(ranks), self._table.path, self._table.header_line)
        self._refuse(
            (ranks < 0) | (ranks > m), ranks, f"a rank of {m} labels is from 1 to {m}, or from 0"
        )
        has_zero = (ranks == 0).any(axis=1)
        from_one = (ranks == m).any(axis=1) | (~has_zero & ~np.isnan(ranks).any(axis=1))
        if has_zero.any() and from_one.any():
            cause = "ranks count from 0 here but from 1 elsewhere; leave an unranked label blank"
            self._refuse(ranks == 0, ranks, cause)
        unranked = np.isnan(ranks)
        return Rankings(ranks, labels, self._unclear(unranked, unranked))

    def as_orderings(self, declared: list[str] | None) -> Rankings:
        table = self._table
        listed = None if declared or self.holds_names else self._numbers("a label's number")
        if listed is None:
            rows = list(zip(*map(self._types.texts, self.columns), strict=True))
            named = [[label for label in row if label is not None] for row in rows]
            labels = declared or ranking_text.infer_labels(named, table.path, table.lines)
            listed = self._label_indices(rows, labels)
        else:
            listed, labels = self._from_zero(listed)
        ranking_text.check_labels(labels, len(listed), table.path, table.header_line)
        row, place = np.nonzero(~np.isnan(listed))
        ranks = np.full((len(listed), len(labels)), np.nan)
        ranks[row, listed[row, place].astype(int)] = place + 1
        repeats = (~np.isnan(ranks)).sum(axis=1) < (~np.isnan(listed)).sum(axis=1)
        if repeats.any():
            at = int(repeats.argmax())
            twice = first_repeat([labels[int(x)] for x in listed[at] if x == x])
            raise table.error(f"the ordering has {shown(twice)} twice", at)
        unclear = self._unclear(np.isnan(listed), np.isnan(ranks))
        if len(labels) > len(self.columns):
            unclear |= ~np.isnan(listed).all(axis=1)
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
        if not differs.any():
            raise self._table.error(f"{question}. {advice}")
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
        for column in self.columns:
            for row, text in enumerate(self._types.texts(column)):
                if text is not None and not cells.NUMBER.fullmatch(text):
                    cause = f"{shown(text)} in the column {shown(column.header)} is not {meaning}"
                    raise self._table.error(cause, row)
        # Numbers kept as text or as a nominal attribute.
        texts = [self._types.texts(column) for column in self.columns]
        return np.array(
            [[np.nan if t is None else float(t.replace("−", "-")) for t in c] for c in texts]
        ).T

    def _from_zero(self, listed: Array) -> tuple[Array, list[str]]:
        valid = np.isnan(listed) | (
            (listed >= 0) & (listed <= limits.LABELS) & (listed == listed.round())
        )
        self._refuse(~valid, listed, "an ordering lists whole label numbers")
        first = 0 if (listed == 0).any() else 1
        width, rows = listed.shape[1], listed - first
        # A stray number must not add a label where most rows order the same ones.
        for start in (0, 1):
            usual = (listed >= start) & (listed < start + width)
            if 2 * usual.all(axis=1).sum() > len(listed):
                cause = f"most rows order {width} labels, numbered from {start}"
                self._refuse(~usual & ~np.isnan(listed), listed, cause)
        return rows, default_labels(max(width, int(np.nanmax(rows, initial=0)) + 1))

    def _label_indices(self, rows: Sequence[Sequence[str | None]], labels: list[str]) -> Array:
        index: dict[str | None, float] = {label: at for at, label in enumerate(labels)}
        index[None] = np.nan
        for row, listed in enumerate(rows):
            if unknown := [label for label in listed if label not in index]:
                raise self._table.error(f"unknown label {shown(unknown[0])}", row)
        indices = np.array([[index[label] for label in row] for row in rows], dtype=float)
        return indices.reshape(len(rows), len(self.columns))

    def _unclear(self, empty_cells: Array, unranked: Array) -> Array:
        if self._table.missing_is_unknown:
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
