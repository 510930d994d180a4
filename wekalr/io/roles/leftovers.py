"""Columns that a reading passes over, though they seem to be part of the answers."""

import shlex
from itertools import permutations

from wekalr.errors import listed
from wekalr.io import words
from wekalr.io.coded import side_by_side
from wekalr.io.options import ReadOptions
from wekalr.io.raw_table import Column
from wekalr.io.roles.column_types import ColumnTypes
from wekalr.io.roles.questions import Questions, family_of
from wekalr.io.roles.wording import Wording

_MOST_TRIED = 12


def check_leftovers(
    types: ColumnTypes,
    options: ReadOptions,
    features: list[Column],
    taken: list[Column],
    labels: list[str],
) -> None:
    table, wording = types.table, Wording(types.table, taken, None, False)
    features = [column for column in features if not column.is_as_is]
    if options.picks_ends:
        found = [] if options.shown else Questions(types, options).among(features)
        for question in (q for q in found if len(q.columns) > 2 and not q.is_sure):
            names = listed(column.header for column in question.columns)
            cause = "may be the items shown; say so with --shown, or --ignore them"
            raise table.header_error(f"{names} {cause}")
    elif wording.is_ours or len(taken) < 2:
        return
    elif not (wording.names_places or taken[0].item):
        ends = [column for column in features if words.names_an_end(column.header)]
        picks = {text.lower() for column in ends for text in types.sample(column) if text}
        are_picks = all(len(text) == 1 for text in picks) or picks <= set(map(str.lower, labels))
        if len(ends) > 1 and picks and are_picks:
            raise Wording(table, ends, None, False).needs_ends()
    elif len(family := set(map(family_of, taken))) == 1:
        rest = [c for c in features if family_of(c) in family]
        if rest := [c for c in rest if c.item or words.place_in(words.words_of(c.header), True)]:
            raise table.header_error(
                f"the question's other columns, {listed(c.header for c in rest)}, would be "
                "features, and repeat the answer. Add them with --labels, or --ignore them; "
                "--keep lists the features"
            )


def refuse_long_table(types: ColumnTypes, columns: list[Column]) -> None:
    """Refuse a column of ranks beside an id and an item, each pair of which has one row."""
    n_rows, named = (
        len(types.table.lines),
        (c for c in columns if words.speaks_of_ranking(c.header)),
    )
    for rank in [column for column in named if types.quick_numbers(column) is not None][:1]:
        others = [c for c in columns[:_MOST_TRIED] if c is not rank]
        repeating = [c for c in others if 1 < len(types.texts(c).values) <= n_rows / 2]
        for ids, items in permutations(repeating, 2):
            pairs, places = (
                side_by_side([types.texts(ids), types.texts(c)]) for c in (items, rank)
            )
            has_no_ties = all(n == 1 or row[1] is None for row, n in places.counts.items())
            if types.quick_numbers(items) is None and len(pairs.values) == n_rows and has_no_ties:
                names = shlex.quote(",".join(column.header for column in (ids, items, rank)))
                raise types.table.header_error(
                    f"it seems to have a row for each id and item. Say so with --long {names}; or "
                    "name an ordinary class with --target"
                )
