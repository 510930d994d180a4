"""The English words that wekalr knows: for places, for the two ends, and for no answer."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from wekalr.io.words import Words, words_of

GOOD = {"best", "most", "highest", "top", "greatest", "favourite", "favorite"}
BAD = {"worst", "least", "lowest", "bottom", "last"}
_END_OF = dict.fromkeys((*GOOD, "pos"), 1) | dict.fromkeys((*BAD, "neg"), -1)
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth"
_NUMBER_OF = {word: number for number, word in enumerate(_ORDINALS.split(), 1)}
_MIDDLE = {"middle", "mid"}
_RANKING = {
    *("rank", "ranks", "ranked", "ranking", "choice", "choices", "place", "preference", "pref"),
    *("preferences", "prefer", "priority", "priorities", "position", "pick", "order"),
}
_FILLER = {"my", "your", "the", "to", "no", "preferred", "important", "liked", "likely"}
_KNOWN = {*_END_OF, *_MIDDLE, *_RANKING, *_FILLER}

UNRANKED = re.compile(r"no (rank|ranking|preference)|(not |un)ranked", re.IGNORECASE)
NO_ANSWER = re.compile(
    r"(under|over)[ _-]?vote[sd]?|skip(ped)?|blank|empty|missing|none|nil|refused|abstain(ed)?"
    r"|spoil(t|ed)|exhausted|tied?|no (answer|response|rank|preference|choice|opinion|vote)"
    r"|(not |un)(ranked|answered|observed|selected|applicable)|do ?n.?t know|na|nan|null|n/a"
    r"|[-–—.*_]+|#[a-z/0]+[!?]|0|-[0-9]+|9[89]9*|\([^()]*\)|\[[^][]*\]|<[^<>]*>",
    re.IGNORECASE,
)


def number_of(word: str) -> int | None:
    """Return the number that a word like 2, 2nd or "second" stands for."""
    match = re.fullmatch(r"([0-9]{1,9})(st|nd|rd|th)?", word)
    return int(match[1]) if match else _NUMBER_OF.get(word)


def _is_ordinal(word: str) -> bool:
    return number_of(word) is not None and not word.isdecimal()


def speaks_of_ranking(text: str) -> bool:
    return any(word in _RANKING or word == "top" for word in words_of(text))


def end_named_by(words: Words) -> int:
    """Return -1 if the words speak of the worst, 1 if of the best, and else 0."""
    return min((_END_OF[word] for word in words if word in _END_OF), default=0)


def without_asides(header: str) -> str:
    return re.sub(r"\(.*?\)| of [0-9]+$", " ", header)


def subject_of(header: str) -> Words:
    """Return what the headers of one question's places share: all but the place and any aside."""
    words = list(words_of(without_asides(header)))
    numbered = [index for index, word in enumerate(words) if number_of(word) is not None]
    if numbered:
        del words[max(numbered, key=lambda index: (_is_ordinal(words[index]), index))]
    return tuple(word for word in words if word.isalnum() and word not in _KNOWN)


@dataclass(frozen=True)
class Place:
    """A place, like 3, "2nd choice", "4 (most preferred)", "second worst" or "middle"."""

    number: int | None
    end: int = 0  # 1 if it speaks of the best, -1 if of the worst
    counts_from_end: bool = False
    is_in_words: bool = False
    is_known: bool = True  # false if it has other words too, like "Team 1" or "4. Platz"


def place_in(words: Words) -> Place | None:
    """Return the place that some words may name. None if they have several numbers, or no place."""
    numbered = [index for index, word in enumerate(words) if number_of(word) is not None]
    others = {word for word in words if word.isalpha() and number_of(word) is None}
    end = end_named_by(words)
    is_known = others <= _KNOWN
    if not numbered and is_known and (end or others & _MIDDLE):
        return Place(None, end, counts_from_end=True, is_in_words=True)
    if len(numbered) != 1:
        return None
    word, *after = words[numbered[0] :]
    precedes_end = bool(after) and (after[0] in _END_OF or after[0] == "to")
    counts_from_end = bool(end) and _is_ordinal(word) and precedes_end
    is_in_words = bool(others) or _is_ordinal(word) or "#" in words
    return Place(number_of(word), end, counts_from_end, is_in_words, is_known)


def is_rank_word(text: str) -> bool:
    place = place_in(words_of(text))
    return bool(UNRANKED.fullmatch(text) or (place and place.is_known and place.is_in_words))


def counted_from_ends(places: Sequence[Place]) -> list[Place]:
    """Return the places, with those like Top 1 and Top 2 marked as counting from an end.

    The 4 in "4 best", beside 1, 2 and 3, does not count from an end, but is that end.
    """
    numbers = {end: {p.number for p in places if p.end == end} - {None} for end in (1, -1)}
    return [
        Place(p.number, p.end, True, True) if p.end and len(numbers[p.end]) > 1 else p
        for p in places
    ]


def ranks_of_places(places: Sequence[Place], size: int, direction: int) -> list[float] | None:
    """Return ranks, with 1 best.

    None if the places contradict each other or the `direction`.
    """
    places = counted_from_ends(places)
    highest = max((place.number or 0 for place in places), default=0)
    directions = {direction} - {0}
    for place in places:
        if place.end and not place.counts_from_end and place.number is not None:
            if 1 < place.number < highest:
                return None
            directions.add(place.end if place.number <= 1 else -place.end)
    if len(directions) > 1:
        return None
    size = max(size, highest)

    def rank(place: Place) -> float:
        if place.number is None and not place.end:
            return (size + 1) / 2
        number = 1 if place.number is None else place.number
        is_from_worst = place.end < 0 if place.counts_from_end else directions == {-1}
        return size + 1 - number if is_from_worst else number

    numbered = {(rank(place), place.number) for place in places if place.number is not None}
    return list(map(rank, places)) if len(dict(numbered)) == len(numbered) else None
