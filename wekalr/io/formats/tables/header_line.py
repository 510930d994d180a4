"""Inferring which row of a sheet is its header, if any is."""

import re
from collections.abc import Callable
from itertools import pairwise, takewhile

from wekalr.io import headers
from wekalr.io.formats.tables import cells
from wekalr.io.options import ReadOptions
from wekalr.io.ranking_text import is_chain

MAX_TITLE_ROWS = 20
ROWS_SAMPLED = 200
TOP_ROWS = MAX_TITLE_ROWS + ROWS_SAMPLED
_ROWS_PER_CATEGORY = 3  # with so many, a column has likely shown all its values
_YEARS = frozenset(range(1600, 2101))
_FRACTION = re.compile(r"[+-]?[0-9]*[.,][0-9]+")


def count_title_rows(top: list[list[str]], options: ReadOptions) -> int:
    """Count the short rows of text above the header, or lone cells of text above the data."""
    filled = [[cell for cell in row if cell.strip()] for row in top]
    widest = max(map(len, filled))
    lone_cells = 0
    for count, row in enumerate(filled[:MAX_TITLE_ROWS]):
        is_comment = row[0].startswith("#") and len(top[count]) != len(top[-1])
        if len(row) > max(1, widest // 2) and not is_comment:
            return count if is_header(top[count], top[count + 1 :], options) else lone_cells
        if cells.is_number(row[0]) or is_chain(row[0]) or count + 1 == len(top):
            break
        if widest > 1 and _is_short_ballot(row, filled[count + 1 :]):
            break
        lone_cells += lone_cells == count and (len(row) == 1 or is_comment)
    if widest > 1:
        return lone_cells
    return _count_titles_above_chains(filled)


def _count_titles_above_chains(filled: list[list[str]]) -> int:
    """Count the titles above a lone ranking column. Like its header, they name no label."""
    chains = " ".join(row[0] for row in filled if is_chain(row[0]))
    if 2 * sum(is_chain(row[0]) for row in filled) < len(filled) or headers.is_reserved(
        cells.literal(filled[0][0])
    ):
        return 0
    above = takewhile(
        lambda row: row[0].strip() not in chains and not cells.is_blank(row[0]), filled
    )
    return max(len(list(above)) - 1, 0)


def _is_short_ballot(row: list[str], below: list[list[str]]) -> bool:
    """Return whether each cell recurs in several rows, which a title does not."""
    return all(sum(cell in other for other in below) > 1 for cell in row)


def is_header(first: list[str], below: list[list[str]], options: ReadOptions) -> bool | None:
    """Return whether a row is the header; None if as much speaks for that as against it."""
    names = [cell.strip() for cell in first]
    if _has_standard_names(first):
        return True
    columns = [_filled_cells(below, position) for position in range(len(names))]
    values = {cell for column in columns for cell in column}
    if _has_given_names(names, values, options):
        return True
    named = [pair for pair in zip(names, columns, strict=True) if not cells.is_blank(pair[0])]
    if any(all(map(_has_ranking_sign, [name, *column])) for name, column in named if column):
        return False
    if _heads_a_series(names, below):
        return True
    above_numbers = [name for name, column in named if _mostly(cells.is_number, column)]
    if above_numbers:
        # A fraction beside text is a row of data with a typing error.
        has_text = not all(map(cells.is_number, above_numbers))
        return has_text and not any(map(_FRACTION.fullmatch, names))
    if any(cells.is_number(name) for name, _ in named):
        return False
    return _is_header_of_text(named, values)


def _filled_cells(rows: list[list[str]], position: int) -> list[str]:
    column = [row[position].strip() for row in rows if position < len(row)]
    return [cell for cell in column if cell not in cells.BLANKS]


def _has_standard_names(first: list[str]) -> bool:
    """Return whether a row has wekalr's headers, or pandas' defaults."""
    if any(headers.is_reserved(cells.literal(cell)) for cell in first):
        return True
    names = [cell.strip() for cell in first]
    return len(names) > 3 and names == [str(position) for position in range(len(names))]


def _has_given_names(names: list[str], values: set[str], options: ReadOptions) -> bool:
    """Return whether a row has names that the user gave."""
    given = options.column_names(names) & set(names)
    may_be_labels = given & values & set(options.label_names(names))
    return bool(given) and not may_be_labels and not any(map(cells.is_number, given))


def _is_header_of_text(named: list[tuple[str, list[str]]], values: set[str]) -> bool | None:
    """Judge a row where all is text: a value recurs below it, and a name mostly does not."""
    n_recurring = 0
    n_new = 0
    for name, column in named:
        n_distinct = len(set(column))
        # A header "left" recurs in a column that says which side won, but never in its own.
        has_shown_all = _ROWS_PER_CATEGORY * n_distinct <= len(column)
        if name in column or (name in values and not has_shown_all):
            n_recurring += 1
        elif not is_chain(name) and (n_distinct < len(column) or _mostly(is_chain, column)):
            n_new += 1
    if n_recurring and n_new == n_recurring:
        return None
    return n_new >= n_recurring


def _heads_a_series(names: list[str], below: list[list[str]]) -> bool:
    """Return whether a row's numbers are years in order, or even steps like weeks 1, 2, 3."""
    numbers = _numbers_in(names)
    numbers_below = map(_numbers_in, below)
    if _are_years(numbers):
        return 4 * sum(map(_are_years, numbers_below)) <= len(below)
    steps = {after - before for before, after in pairwise(numbers)}
    if len(numbers) < 3 or len(steps) > 1 or min(steps) <= 0:
        return False
    # The ranks 1, 2 and 3 are even steps too, but other rows then hold the same numbers.
    has_text = any(name and not cells.is_number(name) for name in names)
    n_alike = sum(set(each) <= set(numbers) for each in numbers_below)
    return has_text and 4 * n_alike < len(below)


def _numbers_in(row: list[str]) -> list[float]:
    return [cells.number_in(cell) for cell in row if cells.is_number(cell)]


def _are_years(numbers: list[float]) -> bool:
    is_in_order = sorted(set(numbers)) in (numbers, numbers[::-1])
    return len(numbers) > 1 and is_in_order and _YEARS.issuperset(numbers)


def _has_ranking_sign(cell: str) -> bool:
    return ">" in cell or cell.endswith(";")


def _mostly(test: Callable[[str], bool], column: list[str]) -> bool:
    return 2 * sum(map(test, column)) > len(column)
