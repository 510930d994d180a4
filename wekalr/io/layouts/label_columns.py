"""The cells of one question's columns, as numbers or as names."""

from collections.abc import Sequence
from itertools import chain

import numpy as np

from wekalr._utils.types import Array
from wekalr.errors import listed
from wekalr.io.coded import Coded, side_by_side
from wekalr.io.formats.tables import cells
from wekalr.io.layouts.answers import CODE_HINT
from wekalr.io.layouts.column_types import ColumnTypes, are_country_codes, code_remedies
from wekalr.io.options import ReadOptions
from wekalr.io.raw_table import Column

Names = tuple[str | None, ...]


class LabelColumns:
    """Some columns, in which the codes for an unranked label are blanks."""

    def __init__(self, types: ColumnTypes, columns: Sequence[Column], options: ReadOptions) -> None:
        self.table = types.table
        self.types = types
        self.options = options
        self.columns = [types.blank_out(column, options.unranked_texts) for column in columns]
        self._has_codes = self.columns != list(columns)

    def holds_names(self) -> bool:
        """Return whether most cells are text, as against numbers with a slip among them."""
        n_filled = 0
        n_texts = 0
        for column in self.columns:
            if (numbers := self.types.quick_numbers(column)) is not None:
                n_filled += int((~np.isnan(numbers)).sum())
                continue
            for text, count in self.types.texts(column).counts.items():
                if text is not None:
                    n_filled += count
                    n_texts += 0 if cells.is_number(text) else count
        return 2 * n_texts > n_filled

    def numbers(self, meaning: str) -> Array:
        meaning = f"{meaning}. {CODE_HINT}"
        by_column = [self.types.plain_numbers(c, meaning, "unranked_code") for c in self.columns]
        return np.column_stack(by_column)

    def names(self, declared: Sequence[str]) -> Coded[Names]:
        """Return each row's names. NA is a blank, unless it is declared or stands as only a label
        would.
        """
        if not all(column.is_raw for column in self.columns):
            return side_by_side([self.types.texts(column) for column in self.columns])
        written = side_by_side([self.types.cells(c).map(cells.stripped) for c in self.columns])
        rows = [row for row in written.values if any(row)]
        used = set(chain(*rows)) | {""}
        blanks = set(filter(cells.is_blank, used)) - {"", cells.UNKNOWN}
        has_countries = are_country_codes([cell for cell in used if not cells.is_blank(cell)])

        def is_label(blank: str) -> bool:
            times = {row.count(blank) for row in rows}
            # A blank that is always last is how R pads a shorter list.
            after = (cell for row in rows if blank in row for cell in row[row.index(blank) :])
            is_once = times == {1} or (times == {0, 1} and has_countries)
            return is_once and not all(map(cells.is_blank, after))

        labels = blanks.intersection(declared) if declared else set(filter(is_label, blanks))
        if labels and not declared:
            self.table.notes.append(f"{listed(sorted(labels))} is read as a label (`labels=`).")
        text_of = {cell: cell if cell in labels else cells.text_of(cell) for cell in used}
        return written.map(lambda row: tuple(map(text_of.__getitem__, row)))

    def unclear_rows(self, is_empty: Array, is_unranked: Array, is_worded: bool = False) -> Array:
        """Return the rows with a blank that may mean "unknown" or "last". A ? means the former."""
        if self.table.missing_is_unknown and not (self._has_codes or is_worded):
            return np.zeros(len(is_unranked), dtype=bool)
        is_blank = is_empty.copy()
        for position, column in enumerate(self.columns):
            if column.is_raw and is_blank[:, position].any():
                written = self.types.cells(column)
                is_blank[:, position] &= written.array(lambda c: c.strip() != cells.UNKNOWN, bool)
        is_partly_ranked = is_unranked.any(axis=1) & ~is_unranked.all(axis=1)
        return np.asarray(is_blank.any(axis=1) & is_partly_ranked)

    def row_text(self, row: int) -> str:
        return ",".join(self.types.texts(column)[row] or "" for column in self.columns[:30])

    def refuse(self, is_faulty: Array, rule: str) -> None:
        """Raise an error for the first faulty cell, if there is one."""
        if not is_faulty.any():
            return
        odd = set[str]()
        for column, rows in zip(self.columns, is_faulty.T, strict=True):
            odd.update(filter(None, self.types.texts(column).at(rows)))
        remedies = code_remedies("unranked_code", sorted(odd))
        row, position = map(int, np.unravel_index(is_faulty.argmax(), is_faulty.shape))
        text = self.types.texts(self.columns[position])[row]
        cause = f"does not fit: the label columns hold {self.row_text(row)}, but {rule}"
        raise self.table.cell_error(self.columns[position], row, text, cause, *remedies)
