"""Answers that pick from the items shown: a winner, the best and the worst, or points for each."""

from collections.abc import Sequence
from string import ascii_lowercase

import numpy as np

from wekalr.data.features import folded
from wekalr.io.coded import Coded, coded, side_by_side
from wekalr.io.formats.tables.cells import is_code
from wekalr.io.layouts.answers import CODE_HINT, Answers, Rankings
from wekalr.io.layouts.column_types import ColumnTypes, code_remedies
from wekalr.io.layouts.label_columns import LabelColumns, Names
from wekalr.io.options import ReadOptions, code_texts
from wekalr.io.ranking_text import Chain
from wekalr.io.raw_table import Column
from wekalr.io.words import split_shared, words_of
from wekalr.rankings.encodings import dense_ranks

Row = tuple[Names, ...]  # the answers, and then any items shown

_DRAW = "\0draw"  # stands in a row for any of the texts of `draw`


class WaysToNameAnItem:
    """The ways in which an answer can name one of the items shown in its row."""

    def __init__(self, shown: Sequence[Column]) -> None:
        differing = ["".join(words) for words in split_shared([c.header for c in shown])[1]]
        self._side_of: dict[str, int] = {}
        for side in range(len(shown)):
            self._side_of[ascii_lowercase[side % 26]] = side
            self._side_of[str(side + 1)] = side
        # What the headers say outweighs the position: option_b may stand before option_a.
        for side, column in enumerate(shown):
            self._side_of[differing[side]] = side
            self._side_of["".join(words_of(column.header))] = side
        initials = [word[:1] for word in differing]
        are_distinct = len(set(initials)) == len(initials)
        self._side_of_initial = {x: side for side, x in enumerate(initials) if are_distinct}
        self.ways = (self.by_name, self.by_column, self.by_initial)

    def by_name(self, answer: str, items: Names) -> str | None:
        if answer in items:
            return answer
        return next((item for item in items if item and folded(item) == folded(answer)), None)

    def by_column(self, answer: str, items: Names) -> str | None:
        """Return the item whose column the answer names, like left, B or Option 2."""
        words = words_of(answer)
        side = self._side_of.get("".join(words))
        if side is None and len(words) == 2 and words[0] in ("option", "item", "variety"):
            side = self._side_of.get(words[1])
        return None if side is None else items[side]

    def by_initial(self, answer: str, items: Names) -> str | None:
        """Return the item whose column's initial is the answer, like H for the home team."""
        side = self._side_of_initial.get(folded(answer))
        return None if side is None else items[side]


def read_picks(
    types: ColumnTypes,
    options: ReadOptions,
    best: Column | None,
    worst: Column | None,
    shown: list[Column],
) -> Rankings:
    """Return rankings in which the items that were not picked tie between best and worst."""
    declared = options.label_names([])
    picks = LabelColumns(types, [column for column in (best, worst) if column], options)
    rows = _rows_of(picks, shown, declared)

    def chains_of(row: Row, labels: Names = ()) -> list[Chain]:
        """Return the row's order. With no `labels`, an unanswered row still names its items."""
        first = row[0][0] if best else None
        last = row[0][-1] if worst else None
        if labels and first is None and last is None:
            return []
        top = [] if first in (None, _DRAW) else [str(first)]
        bottom = [] if last in (None, _DRAW) else [str(last)]
        items = row[1] if shown else labels
        picked = top + bottom if shown else _in_any_case(top + bottom, items)
        return [[top, [item for item in items if item and item not in picked], bottom]]

    answers = Answers(types, shown or picks.columns, rows, chains_of, declared)
    rankings = answers.rankings(lambda row: chains_of(row, tuple(answers.labels)))
    rankings.unclear[:] = False  # what was not shown is unknown
    return rankings


def _rows_of(picks: LabelColumns, shown: list[Column], declared: list[str]) -> Coded[Row]:
    """Return each row's answers, with any draw marked, beside the items that it was shown."""
    types = picks.types
    options = picks.options
    draws = code_texts(options.draw, [x for c in picks.columns for x in types.sample(c) if x])

    def marked(answers: Names) -> Names:
        return tuple(_DRAW if x and is_code(x, draws) else x for x in answers)

    answers = picks.names(declared).map(marked)
    if not shown:
        return side_by_side([answers])
    items = LabelColumns(types, shown, options).names(declared)
    return _with_items_named(types, picks.columns, shown, side_by_side([answers, items]))


def _in_any_case(picked: list[str], labels: Names) -> list[str]:
    """Return the labels that some answers stand for, which may be slips in letter case."""
    slips = {folded(answer) for answer in picked if answer not in labels}
    return picked + [label for label in labels if label and folded(label) in slips]


def _with_items_named(
    types: ColumnTypes, columns: list[Column], shown: list[Column], rows: Coded[Row]
) -> Coded[Row]:
    """Return the rows with an item's name for each answer. All must name it in the same way."""
    answers = [
        (answer, row, index)
        for row in rows.values
        for index, answer in enumerate(row[0])
        if answer and answer != _DRAW
    ]
    ways = WaysToNameAnItem(shown).ways
    items_by = {way: [way(answer, row[1]) for answer, row, _ in answers] for way in ways}
    way = min(ways, key=lambda way: items_by[way].count(None))
    misses = [each for each, item in zip(answers, items_by[way], strict=True) if item is None]
    if misses:
        answer, row, index = misses[0]
        odd = list(dict.fromkeys(each[0] for each in misses))
        option = "draw" if len(shown) == 2 else "unranked_code"
        remedies = code_remedies(option, odd)
        cause = f"is none of the items shown in its row. For a tie, say `draw=`. {CODE_HINT}"
        raise types.table.cell_error(columns[index], rows.row_of(row), answer, cause, *remedies)
    if any(None not in items and items != items_by[way] for items in items_by.values()):
        raise types.table.header_error(
            "the answers may be the items' names, or their places among the shown; rename the items"
        )

    def named(row: Row) -> Row:
        picked = tuple(way(x, row[1]) if x and x != _DRAW else x for x in row[0])
        return picked, row[1]

    return rows.map(named)


def read_points(
    types: ColumnTypes, options: ReadOptions, shown: list[Column], points: list[Column]
) -> Rankings:
    """Return rankings by points: more are better, equal ones tie, and none is an unknown place."""
    if len(points) != len(shown):
        cause = (
            f"`points=` needs a column for each of the {len(shown)} shown, but has {len(points)}"
        )
        raise types.table.header_error(cause)
    declared = options.label_names([])
    numbers = LabelColumns(types, points, options).numbers("a number of points")
    places = np.nan_to_num(dense_ranks(-numbers)).astype(int)
    names = LabelColumns(types, shown, options).names(declared)
    rows = coded([list(zip(names.at(slice(None)), map(tuple, places.tolist()), strict=True))])

    def chains_of(row: tuple[Names, tuple[int, ...]]) -> list[Chain]:
        placed = list(zip(*row, strict=True))
        every_place = range(1, len(shown) + 1)
        return [
            [
                [item for item, item_place in placed if item and item_place == place]
                for place in every_place
            ]
        ]

    rankings = Answers(types, shown, rows, chains_of, declared).rankings()
    rankings.unclear[:] = False
    return rankings
