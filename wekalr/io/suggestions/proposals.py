"""The options of each reading that may fit a table, the likeliest first."""

from collections.abc import Iterator, Sequence
from itertools import chain, zip_longest

from wekalr.data.text_columns import natural_order
from wekalr.io.options import SPELLED_OUT
from wekalr.io.problems import Keywords
from wekalr.io.raw_table import Column, RawTable
from wekalr.io.suggestions.choosing import Chooser
from wekalr.io.suggestions.list_columns import USUAL_SEPARATORS, lists_in
from wekalr.io.suggestions.long_tables import long_readings
from wekalr.io.suggestions.sample import Cells, Sample, hardly_repeat
from wekalr.io.suggestions.settling import holds_labels
from wekalr.io.suggestions.wording import Heading

_RANKS = {"columns": "ranks"}
_ORDERINGS = {"columns": "orderings"}
_SCORES = {"columns": "scores"}
_COSTS = {"columns": "costs"}
# Ranks that run the other way have no size. Where the words turn them round, costs turn them back.
_HIGH_IS_BEST = {"columns": "scores", "costs": "drop"}
_LOW_IS_BEST = {"columns": "costs", "costs": "drop"}
_MOST_NAMED = 6  # more trailing columns are counted


def proposals(
    chooser: Chooser, named: Sequence[Column], id_column: Column | None
) -> Iterator[Keywords]:
    """Yield the options of each reading.

    `named` are the columns that the user says hold rankings.
    """
    sample = chooser.sample
    questions = sorted(chooser.questions, key=lambda question: not question.is_certain)
    others = [question for question in questions if set(question.columns) != set(named)]
    yield from (contest.options for contest in chooser.contests if contest.is_evident)
    if named:
        yield from readings_of(sample, list(named))
    # Each question's likeliest reading comes before any one's second.
    in_turns = zip_longest(*(readings_of(sample, question.columns) for question in others))
    yield from filter(None, next(in_turns, ()))
    yield from [contest.options for contest in chooser.contests if not contest.is_evident][:1]
    yield from long_readings(sample, [*filter(None, [id_column]), *chooser.columns])
    yield from filter(None, chain.from_iterable(in_turns))


def readings_of(sample: Sample, columns: list[Column]) -> Iterator[Keywords]:
    if len(columns) > 1:
        yield from _readings_of_columns(sample, columns)
        return
    labels: Keywords = {"labels": _name_of(sample.table, columns)}
    lists = lists_in(sample, columns[0])
    if lists is not None and lists.separator not in (None, *USUAL_SEPARATORS):
        word_for = {sign: word for word, sign in SPELLED_OUT.items()}
        labels["separator"] = word_for.get(lists.separator or "", lists.separator)
    for meaning in ({}, _ORDERINGS, _RANKS, _HIGH_IS_BEST, _LOW_IS_BEST):
        yield labels | meaning


def _readings_of_columns(sample: Sample, columns: list[Column]) -> Iterator[Keywords]:
    heading = Heading(sample.table, columns)
    ends = [place.end if place.number is None else 0 for place in heading.places]
    if sorted(ends) == [-1, 1]:
        yield {"best": columns[ends.index(1)].header, "worst": columns[ends.index(-1)].header}
    if sample.cells_of(columns) is Cells.NAMES and holds_labels(sample, columns, heading):
        meanings = _meanings_of_names(sample, columns, heading)
    else:
        meanings = _meanings_of_numbers(sample, columns, heading)
    if meanings[0] == _ORDERINGS:
        columns = heading.by_number()
    labels = {"labels": _name_of(sample.table, columns)}
    # Ranks that count from 0 have only one 0 in a row.
    if any(row.count("0") > 1 for row in zip(*map(sample.texts, columns), strict=True)):
        yield labels | meanings[0] | {"unranked_code": ["0"]}
    for meaning in meanings:
        yield labels | meaning


def _meanings_of_names(sample: Sample, columns: list[Column], heading: Heading) -> list[Keywords]:
    meanings: list[Keywords] = [_ORDERINGS, _HIGH_IS_BEST, _LOW_IS_BEST]
    names = natural_order(frozenset().union(*map(sample.names, columns)))
    if len(names) <= len(columns) and not heading.places:  # they may be Gold, Silver and Bronze
        meanings.append({"places": names})
    return meanings


def _meanings_of_numbers(sample: Sample, columns: list[Column], heading: Heading) -> list[Keywords]:
    rows = sample.answers(columns)
    if not hardly_repeat(rows):
        if heading.is_grid_of_labels and not heading.speaks_of_ranking:  # likely ratings
            return [_SCORES, _RANKS, _COSTS]
        return [_RANKS, _SCORES, _COSTS]
    has_more_labels = len(set(chain(*rows))) > len(columns)
    if heading.names_places or (heading.is_numbered and has_more_labels):
        last_first = [column.header for column in reversed(heading.by_number())]
        return [_ORDERINGS, {"places": last_first}, _RANKS]
    if heading.is_grid_of_labels or sample.cells_of(columns) is Cells.RANK_WORDS:
        return [_RANKS, _HIGH_IS_BEST, _LOW_IS_BEST]
    return [_RANKS, _HIGH_IS_BEST, _LOW_IS_BEST, _ORDERINGS]


def _name_of(table: RawTable, columns: list[Column]) -> int | list[str]:
    """Return what `labels` takes for the columns: their question, their number or their headers."""
    question = columns[0].question
    grid = [column for column in table.columns if column.item and column.question == question]
    if set(grid) == set(columns):
        return [question]
    are_last = table.columns[-len(columns) :] == columns and len(columns) > 1
    if are_last and (len(columns) > _MOST_NAMED or not table.has_header):
        return len(columns)
    return [column.header for column in columns]
