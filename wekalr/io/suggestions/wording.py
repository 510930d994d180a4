"""What a question's words say about which end is best, and what its headers say about places."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from wekalr.data.features import level_text
from wekalr.io.raw_table import Column, RawTable
from wekalr.io.suggestions.vocabulary import BAD, GOOD, Place, place_in, speaks_of_ranking
from wekalr.io.words import split_shared, words_of

_ENDS = "|".join(sorted(GOOD | BAD))
_END = rf"(?P<end>{_ENDS})\b"
_FEW = r"(?:[^\W\d]+ ){0,3}?"  # words, but no number
_NUMBER = r"[0-9]+(?:st|nd|rd|th)?\b"
_LINK = r"(?:=|is|being|means|for|as|[(:–-])"
_LOW = "low(?:er|est)?|small(?:er|est)?|fewer"
_HIGH = "high(?:er|est)?|large[rs]?t?|bigger|more"

# Each puts one `end` at the start of the order. A `late` word or a number `n` above 1 puts it last.
_STATEMENTS = {
    "1 (worst) to 4 (best)": rf"\b(?:from )?(?P<n>{_NUMBER}) {_LINK} {_FEW}{_END}\D*?"
    rf"{_NUMBER} {_LINK} {_FEW}(?P<other>{_ENDS})\b",
    "higher is better": rf"\b(?:(?P<late>{_HIGH})|{_LOW}) {_FEW}(?:is|are|=|means?|(?:, )?the) "
    rf"{_FEW}(?P<end>better|best|more|most|worse|worst|less|least)\b",
    "best first": rf"\b{_END} {_FEW}(?:first|(?:on|at|to) (?:the )?top"
    r"|(?P<late>last(?! [^\W\d]{4})|(?:on|at|to) (?:the )?bottom))\b",
    "start with the best": rf"\b(?:start|begin)\w* (?:with|from) {_FEW}{_END}",
    "4 = best": rf"(?<!top )\b(?P<n>{_NUMBER}) (?:points? )?"
    rf"(?:=|is|being|means|indicates|represents) {_FEW}(?P<end>first|{_ENDS})\b",
    "best = 4": rf"\b{_END} {_FEW}= (?P<n>{_NUMBER})",
    "best (1) to worst (4)": rf"\b(?:from {_FEW})?{_END} {_FEW}\( (?P<n>{_NUMBER}) \) {_FEW}"
    rf"(?P<other>{_ENDS}) {_FEW}\( {_NUMBER} \)",
    "best to worst": rf"\b(?:from {_FEW})?{_END} {_FEW}(?:to|[-–→>]) {_FEW}(?P<other>{_ENDS})\b",
}
# Outside those statements, any of these may turn the order round.
_MAY_REVERSE = re.compile(
    r"\b(worst|worse|(?<!at )least|lowest|reverse\w*|invert\w*|(a|de)scending|increasing"
    r"|dislike\w*|hate\w*|avoid|(high|low)er (numbers?|ranks?|is))\b|[0-9] =|= [0-9]"
)
_HAS_UNKNOWN_ENDS = re.compile(r"\bfrom .* to\b|\b(start|begin)\w* with\b|\b(first|last|bottom)$")
_SCORING = re.compile(r"\b(scores?|ratings?|rate|stars)\b|(^|[0-9(] |give )points?\b")
# These numbers are no scale: that of the question, and that of the items to rank.
_HARMLESS_NUMBER = re.compile(
    r"^[0-9]+( \. [0-9]+)* [.:)]|\b(q|question) [0-9]+( (\. )?[0-9]+)*"
    r"|\b(top|these|following|all|up to) [0-9]+|\bof [0-9]+$"
)
_RANGE = re.compile(r"\b(from )?1 (to|[-–]) [0-9]+")
_SPELLED = ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"]
_DIGITS_OF = {word: str(number) for number, word in enumerate(_SPELLED, 1)}


@dataclass(frozen=True)
class Wording:
    direction: int = 0  # 1 if the first or lowest is said to be best, -1 if worst
    may_reverse: bool = False  # a word about the direction is not understood
    has_stray_number: bool = False  # as in "1 - poor, 4 - excellent", in any language

    @property
    def is_accounted_for(self) -> bool:
        return not self.may_reverse and not self.has_stray_number


def wording_of(*texts: str) -> Wording:
    directions = set[int]()

    def take_statement(match: re.Match[str]) -> str:
        parts = match.groupdict()
        is_bad = parts["end"] in {*BAD, "worse", "less"}
        if parts.get("other") and (parts["other"] in BAD) == is_bad:
            return match[0]
        number = int((parts.get("n") or "1").rstrip("stndrh"))
        is_late = bool(parts.get("late")) or number > 1
        directions.add(1 if is_bad == is_late else -1)
        return "."

    rests = []
    for text in texts:
        rest = " ".join(_DIGITS_OF.get(word, word) for word in words_of(text))
        rest = _HARMLESS_NUMBER.sub(".", rest)
        for statement in _STATEMENTS.values():
            rest = re.sub(statement, take_statement, rest)
        rests.append(rest.rstrip(" .)?!"))
    if directions:
        rests = [_RANGE.sub(".", rest) for rest in rests]
    doubts = [_MAY_REVERSE] if directions else [_MAY_REVERSE, _HAS_UNKNOWN_ENDS, _SCORING]
    may_reverse = len(directions) > 1 or any(each.search(r) for each in doubts for r in rests)
    has_stray_number = any(re.search("[0-9]", rest) for rest in rests)
    return Wording(0 if may_reverse else sum(directions), may_reverse, has_stray_number)


class Heading:
    """The headers of one question's columns."""

    def __init__(self, table: RawTable, columns: Sequence[Column]) -> None:
        self._table = table
        self._columns = columns
        self.names = [column.item or column.header for column in columns]
        self.shared, differing = split_shared(self.names)
        self.questions = list(dict.fromkeys(column.question for column in columns))
        places = [place for words in differing if (place := place_in(words))]
        # The place that each header may name, if all do.
        self.places: list[Place] = places if len(places) == len(columns) else []
        self.numbers = [place.number for place in self.places if place.number is not None]

    @property
    def speaks_of_ranking(self) -> bool:
        return speaks_of_ranking(" ".join([self.shared, *self.questions]))

    @property
    def names_places(self) -> bool:
        """Whether the headers are surely places, like Choice 1 or Second, and not Q1_1."""
        if not self.places or not all(place.is_known for place in self.places):
            return False
        return any(place.is_in_words for place in self.places) or speaks_of_ranking(self.shared)

    @property
    def is_numbered(self) -> bool:
        """Whether the headers count the columns, from 0 or from 1, in any order."""
        size = len(self._columns)
        counts = (list(range(size)), list(range(1, size + 1)))
        return self._table.has_header and sorted(self.numbers) in counts

    @property
    def is_grid_of_labels(self) -> bool:
        return all(column.item for column in self._columns) and not self.places

    def by_number(self) -> list[Column]:
        """Return the columns in the order of their headers' numbers, if those are places."""
        has_numbers = self.names_places and len(self.numbers) == len(self._columns)
        if not (self.is_numbered or has_numbers):
            return list(self._columns)
        number_of = dict(zip(self._columns, self.numbers, strict=True))
        return sorted(self._columns, key=number_of.__getitem__)

    def wording(self, *more: str) -> Wording:
        """Return what the question says of the direction.

        A title or an item's name may hold any word, so there only a whole statement counts.
        """
        return wording_of(self.shared, *self.questions, *self._statements_elsewhere, *more)

    @cached_property
    def _statements_elsewhere(self) -> list[str]:
        texts = [self._table.titles, *([] if self.places else self.names)]
        directions = {wording_of(text).direction for text in texts} - {0}
        return ["1 = best" if direction > 0 else "1 = worst" for direction in directions]


def scale_of(column: Column) -> str:
    """Return what a variable's value labels say of its codes, like "1 = least important"."""
    statements = []
    for code, label in column.value_labels.items():
        number = level_text(code)
        text = re.sub(rf"^\W*{number}\b\W*", "", label)
        place = place_in(words_of(text))
        repeats_code = place and place.is_known and not place.end and place.number == code
        if repeats_code and code == 1:
            statements.append("1 = best")
        elif text and not repeats_code and code not in column.missing_codes:
            statements.append(f"{number} = {text}")
    return ", ".join(statements)
