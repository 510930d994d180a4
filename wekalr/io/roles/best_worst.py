"""Answers that name only the best and the worst, of all items or of those that were shown."""

from collections.abc import Callable
from string import ascii_lowercase

from wekalr.data.features import folded
from wekalr.io import words
from wekalr.io.coded import Coded, side_by_side
from wekalr.io.options import ReadOptions
from wekalr.io.ranking_text import Chain
from wekalr.io.raw_table import Column
from wekalr.io.roles.answers import CODE_HINT, Answers, Rankings
from wekalr.io.roles.column_types import ColumnTypes
from wekalr.io.roles.label_columns import LabelColumns, Names

Finder = Callable[[str, Names], str | None]  # from an answer and the items shown, to one of those


def read_best_worst(
    types: ColumnTypes,
    options: ReadOptions,
    ends: tuple[Column | None, Column | None],
    shown: list[Column],
    declared: list[str] | None,
) -> Rankings:
    given = LabelColumns(types, [column for column in ends if column], options)
    parts = [given, LabelColumns(types, shown, options)] if shown else [given]
    rows = side_by_side([part.names(declared) for part in parts])
    if shown:
        find = _way_of_naming(types, given.columns, shown, rows)
        rows = rows.map(lambda row: (tuple(x and find(x, row[1]) for x in row[0]), row[1]))

    def chains_of(row: tuple[Names, ...], items: Names = ()) -> list[Chain]:
        picks = iter(row[0])
        best, worst = ([x] if column and (x := next(picks)) else [] for column in ends)
        picked = set(map(folded, best + worst))
        others = [x for x in (row[1] if shown else items) if x and folded(x) not in picked]
        return [[best, others, worst]] if picked or not items else []

    answers = Answers(types, shown or given.columns, rows, chains_of, declared)
    found = answers.rankings(lambda row: chains_of(row, tuple(answers.labels)))
    found.unclear[:] = False  # what was not shown is unknown
    return found


def _way_of_naming(
    types: ColumnTypes, columns: list[Column], shown: list[Column], rows: Coded[tuple[Names, ...]]
) -> Finder:
    """An answer is an item's name, or the letter, number or header of the item's column."""
    differing = words.split_shared([column.header for column in shown])[1]
    place_of = {
        key: at
        for keys in (
            ascii_lowercase,
            map(str, range(1, len(shown) + 1)),
            map("".join, differing),
            ("".join(words.words_of(column.header)) for column in shown),
        )
        for at, key in zip(range(len(shown)), keys, strict=False)
    }

    def by_name(answer: str, items: Names) -> str | None:
        return next((item for item in items if item and folded(item) == folded(answer)), None)

    def by_place(answer: str, items: Names) -> str | None:
        said = words.words_of(answer)
        is_option = len(said) == 2 and said[0] in ("option", "item", "variety")
        at = place_of.get("".join(said), place_of.get(said[1]) if is_option else None)
        return None if at is None else items[at]

    answers = [(x, row, at) for row in rows.values for at, x in enumerate(row[0]) if x]
    misses = {way: [a for a in answers if not way(a[0], a[1][1])] for way in (by_name, by_place)}
    way = min(misses, key=lambda way: len(misses[way]))
    for answer, row, at in misses[way][:1]:
        cause = f"is none of the items shown in its row. {CODE_HINT}"
        raise types.table.cell_error(columns[at], rows.row_of(row), answer, cause)
    if not any(misses.values()) and any(
        by_name(x, r[1]) != by_place(x, r[1]) for x, r, _ in answers
    ):
        raise types.table.header_error(
            "the answers may be the items' names, or their places among the shown; rename the items"
        )
    return way
