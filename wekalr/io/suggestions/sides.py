"""Columns of names that are only the items shown, beside columns that say which of them won."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from wekalr.io.formats.tables import cells
from wekalr.io.layouts.picks import WaysToNameAnItem
from wekalr.io.problems import Keywords
from wekalr.io.raw_table import Column
from wekalr.io.suggestions.sample import Sample
from wekalr.io.suggestions.vocabulary import end_named_by
from wekalr.io.words import split_shared, words_of

_MOST_SHOWN = 26  # each has a letter
_MOST_WORDS_FOR_A_TIE = 3
_LEAST_SURPRISE = 0.02  # the chance that a feature would name an item shown in every row


@dataclass(frozen=True)
class Contest:
    shown: list[Column]
    results: list[Column]
    options: Keywords
    # The numbers 1 and 2 may name a side, but may as well code a person's sex.
    is_evident: bool


def contests(sample: Sample, shown: list[Column], columns: Sequence[Column]) -> Iterator[Contest]:
    """Yield each way in which other columns may hold the result, the likeliest first."""
    if not 2 <= len(shown) <= _MOST_SHOWN:
        return
    others = [column for column in columns if column not in shown and not column.is_as_is]
    names = {"shown": [column.header for column in shown]}
    picks = [column for column in others if _names_a_side(sample, shown, column)]
    end_of = {column: end_named_by(words_of(column.header)) for column in picks}
    picks.sort(key=lambda column: -end_of[column])
    is_evident = any(end_of[column] or sample.is_text(column) for column in picks)
    if len(picks) > 1:
        ends = {"best": picks[0].header, "worst": picks[-1].header}
        yield Contest(shown, [picks[0], picks[-1]], names | ends, is_evident)
    for column in picks:
        role = "worst" if end_of[column] < 0 else "best"
        yield Contest(shown, [column], names | {role: column.header}, is_evident)

    counts = [c for c in others if not sample.is_text(c) and sample.ranks(c) is not None]
    matching = list(_named_after_sides(shown, counts))
    # Headers like FTHG and FTAG do not show their sides, but they follow the teams.
    following = [column for column in counts if column.place > shown[-1].place][: len(shown)]
    for points in matching or [following]:
        if len(points) == len(shown) and (matching or len(shown) == 2):
            options = names | {"points": [column.header for column in points]}
            yield Contest(shown, points, options, is_evident=bool(matching))


def _names_a_side(sample: Sample, shown: list[Column], column: Column) -> bool:
    """Return whether its cells name now this and now that item shown, or a few words for a tie."""
    rows = zip(sample.texts(column), zip(*map(sample.texts, shown), strict=True), strict=True)
    answers = [(answer, items) for answer, items in rows if answer]
    labels = {item for _, items in answers for item in items}
    if len({answer for answer, _ in answers}) > len(labels) + _MOST_WORDS_FOR_A_TIE:
        return False
    sides = WaysToNameAnItem(shown)
    for way in sides.ways:
        winners = Counter[int]()
        odd = set[str]()
        for answer, items in answers:
            if item := way(answer, items):
                winners[items.index(item)] += 1
            else:
                odd.add(answer)
        are_ties = len(odd) <= _MOST_WORDS_FOR_A_TIE and not odd & labels
        has_other_numbers = any(cells.is_number(text) and text != "0" for text in odd)
        often_names = len(winners) > 1 and 3 * winners.total() > len(answers)
        if often_names and are_ties and not has_other_numbers:
            chance = min(len(shown) / len(labels), 1) ** winners.total()
            says_so = end_named_by(words_of(column.header)) != 0
            return way != sides.by_name or chance < (1 if says_so else _LEAST_SURPRISE)
    return False


def _named_after_sides(shown: list[Column], columns: list[Column]) -> Iterator[list[Column]]:
    """Yield columns like home_goals and away_goals, for the sides home_team and away_team."""
    families: dict[tuple[str, ...], dict[int, Column]] = defaultdict(dict)
    for side, side_words in enumerate(split_shared([column.header for column in shown])[1]):
        for column in columns:
            words = words_of(column.header)
            rest = tuple(word for word in words if word not in side_words)
            if side_words and len(rest) + len(side_words) == len(words):
                families[rest][side] = column
    for family in families.values():
        if len(family) == len(shown):
            yield list(family.values())
