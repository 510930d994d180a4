"""Inferring which row of a sheet is its header, if any is."""

import re
from collections.abc import Callable
from itertools import takewhile

from wekalr.io import headers
from wekalr.io.options import ReadOptions
from wekalr.io.ranking_text import is_chain
from wekalr.io.tables import cells

MAX_TITLE_ROWS = 20
ROWS_SAMPLED = 200
TOP_ROWS = MAX_TITLE_ROWS + ROWS_SAMPLED
_FRACTION = re.compile(r"[+-]?[0-9]*[.,][0-9]+")


def count_title_rows(top: list[list[str]], options: ReadOptions) -> int:
    """Titles are the short rows of text above the header, or lone cells of text above the data."""
    filled = [[cell for cell in row if cell.strip()] for row in top]
    widest = max(map(len, filled))
    lone_cells = 0
    for count, row in enumerate(filled[:MAX_TITLE_ROWS]):
        is_comment = row[0].startswith("#") and len(top[count]) != len(top[-1])
        if len(row) > max(1, widest // 2) and not is_comment:
            return count if is_header(top[count], top[count + 1 :], options) else lone_cells
        if cells.is_number(row[0]) or is_chain(row[0]) or count + 1 == len(top):
            break
        lone_cells += lone_cells == count and (len(row) == 1 or is_comment)
    if widest > 1:
        return lone_cells
    # Above a lone ranking column, a line that names no label is a title or the header.
    chains = " ".join(row[0] for row in filled if is_chain(row[0]))
    if 2 * sum(is_chain(row[0]) for row in filled) < len(filled) or headers.is_reserved(
        cells.literal(filled[0][0])
    ):
        return 0
    above = takewhile(
        lambda row: row[0].strip() not in chains and not cells.is_blank(row[0]), filled
    )
    return max(len(list(above)) - 1, 0)


def is_header(first: list[str], below: list[list[str]], options: ReadOptions) -> bool | None:
    """None if as much speaks for it as against it."""
    names = [cell.strip() for cell in first]
    if any(headers.is_reserved(cells.literal(cell)) for cell in first):
        return True
    if len(names) > 3 and names == [str(at) for at in range(len(names))]:  # pandas' default
        return True
    columns = [
        [row[at].strip() for row in below if at < len(row) and not cells.is_blank(row[at])]
        for at in range(len(names))
    ]
    values = {cell for column in columns for cell in column}
    given = options.column_names(names) & set(names)
    if given - values and not given & values and not any(map(cells.is_number, given)):
        return True
    named = [pair for pair in zip(names, columns, strict=True) if not cells.is_blank(pair[0])]
    if any(all(map(_has_ranking_sign, [name, *column])) for name, column in named if column):
        return False
    if over_numbers := [
        not cells.is_number(name) for name, column in named if _mostly(cells.is_number, column)
    ]:
        # A fraction beside text is a row of data with a typing error.
        return any(over_numbers) and not any(map(_FRACTION.fullmatch, names))
    if any(cells.is_number(name) for name, _ in named):
        return False
    # All is text. A value recurs below it, and a name mostly does not.
    recurring = sum(name in values for name, _ in named)
    new = sum(
        name not in values and (len(set(column)) < len(column) or _mostly(is_chain, column))
        for name, column in named
        if not is_chain(name)
    )
    return True if not recurring else None if new == recurring else new > recurring


def _has_ranking_sign(cell: str) -> bool:
    return ">" in cell or cell.endswith(";")


def _mostly(test: Callable[[str], bool], column: list[str]) -> bool:
    return 2 * sum(map(test, column)) > len(column)
