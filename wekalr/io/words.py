"""What the words of a survey mean: places, which end is best, and codes for no answer."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile

Words = tuple[str, ...]

_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth"
_NUMBER_OF = {word: number for number, word in enumerate(_ORDINALS.split(), 1)}
_GOOD = {"best", "most", "highest", "top", "greatest", "favourite", "favorite", "pos"}
_BAD = {"worst", "least", "lowest", "bottom", "last", "neg"}
_MIDDLE = {"middle", "mid"}
_RANKING = {
    *("rank", "ranks", "ranked", "ranking", "choice", "choices", "place", "preference", "pref"),
    *("preferences", "prefer", "priority", "priorities", "position", "pick", "order"),
}
_FILLER = {"my", "your", "the", "to", "no", "preferred", "important", "liked", "likely"}
_KNOWN = _GOOD | _BAD | _MIDDLE | _RANKING | _FILLER

_WORD = re.compile(r"[0-9]+(?:(?:st|nd|rd|th)(?![a-z]))?|[^\W\d_]+|[^\w\s]")
_NUMBER = re.compile(r"([0-9]{1,9})(st|nd|rd|th)?")

UNRANKED = re.compile(r"no (rank|ranking|preference)|(not |un)ranked", re.IGNORECASE)
NO_ANSWER = re.compile(
    r"(under|over)[ _-]?vote[sd]?|skip(ped)?|blank|empty|missing|none|nil|refused|abstain(ed)?"
    r"|spoil(t|ed)|exhausted|tied?|no (answer|response|rank|preference|choice|opinion|vote)"
    r"|(not |un)(ranked|answered|observed|selected|applicable)|do ?n.?t know"
    r"|[-–—.*_]+|#[a-z/0]+[!?]|0|-[0-9]+|9[89]9*",
    re.IGNORECASE,
)
_AS_SHOWN = re.compile(
    r"\b(display(ed)?|presentation|presented|shown|viewing|random\w*) (order|position)\b"
    r"|\b(order|position) (of |in which \w+ \w+ )?(display|presentation|presented|shown)"
)


def words_of(text: str) -> Words:
    """Its words in lower case, its numbers and its signs. rankBike_2 has three."""
    return tuple(_WORD.findall(re.sub("(?<=[a-z])(?=[A-Z])", " ", text).lower()))


def _number(word: str) -> int | None:
    return int(found[1]) if (found := _NUMBER.fullmatch(word)) else _NUMBER_OF.get(word)


def _is_ordinal(word: str) -> bool:
    return _number(word) is not None and not word.isdecimal()


def speaks_of_ranking(text: str) -> bool:
    return any(word in _RANKING or word == "top" for word in words_of(text))


def names_an_end(text: str) -> bool:
    return not (_GOOD | _BAD).isdisjoint(words_of(text))


def is_display_order(text: str) -> bool:
    return bool(_AS_SHOWN.search(" ".join(words_of(text))))


def subject_of(header: str) -> Words:
    """What the headers of one question's places share: all but the place and any brackets."""
    words = list(words_of(re.sub(r"\(.*?\)| of [0-9]+$", " ", header)))
    numbered = [at for at, word in enumerate(words) if _number(word) is not None]
    if numbered:
        del words[max(numbered, key=lambda at: (_is_ordinal(words[at]), at))]
    return tuple(word for word in words if word.isalnum() and word not in _KNOWN)


def split_shared(texts: Sequence[str]) -> tuple[str, list[Words]]:
    """The words with which all the texts start and end, and those that each has between."""
    own, shared = [words_of(text) for text in texts], []
    for _ in range(2):
        alike = list(takewhile(lambda each: len(set(each)) == 1, zip(*own, strict=False)))
        shared.append([each[0] for each in alike])
        own = [words[len(alike) :][::-1] for words in own]
    return " ".join([*shared[0], *reversed(shared[1])]), own


@dataclass(frozen=True)
class Place:
    """Like 3, "2nd choice", "4 (most preferred)", "second worst" or "middle"."""

    number: int | None
    end: int = 0  # 1 if it speaks of the best, -1 if of the worst
    counts_from_end: bool = False
    is_in_words: bool = False


def place_in(words: Words, surely: bool = False) -> Place | None:
    """None if the words may mean something else, like "Team 1", unless they `surely` do not."""
    numbered = [at for at, word in enumerate(words) if _number(word) is not None]
    others = {word for word in words if word.isalpha() and _number(word) is None}
    end = -1 if others & _BAD else 1 if others & _GOOD else 0
    if not numbered:
        return (
            Place(None, end, True, True) if others <= _KNOWN and (end or others & _MIDDLE) else None
        )
    if len(numbered) > 1 or not (surely or others <= _KNOWN):
        return None
    word, after = words[numbered[0]], words[numbered[0] + 1 :]
    counts = bool(end and after) and _is_ordinal(word) and after[0] in {*_GOOD, *_BAD, "to"}
    return Place(_number(word), end, counts, bool(others) or _is_ordinal(word) or "#" in words)


def counted_from_ends(places: Sequence[Place]) -> list[Place]:
    """Top 1 and Top 2 count from an end, while 4 in "4 best" beside 1, 2 and 3 is that end."""
    numbers = {end: {p.number for p in places if p.end == end} - {None} for end in (1, -1)}
    return [
        Place(p.number, p.end, True, True) if p.end and len(numbers[p.end]) > 1 else p
        for p in places
    ]


def ranks_of_places(places: Sequence[Place], size: int, direction: int) -> list[float] | None:
    """Ranks, with 1 best; None if the places contradict each other or the stated `direction`."""
    places = counted_from_ends(places)
    highest = max((place.number or 0 for place in places), default=0)
    said = {direction} - {0}
    for place in places:
        if place.end and not place.counts_from_end and place.number is not None:
            said.add(place.end if place.number <= 1 else -place.end * (place.number == highest))
    if len(said) > 1 or 0 in said:
        return None
    size = max(size, highest)

    def rank(place: Place) -> float:
        if place.number is None and not place.end:
            return (size + 1) / 2
        number = 1 if place.number is None else place.number
        is_from_worst = place.end < 0 if place.counts_from_end else said == {-1}
        return size + 1 - number if is_from_worst else number

    numbered = {(rank(place), place.number) for place in places if place.number is not None}
    return list(map(rank, places)) if len(dict(numbered)) == len(numbered) else None


_END = rf"(?P<end>{'|'.join(sorted((_GOOD | _BAD) - {'pos', 'neg'}))})\b"
_FEW = r"(?:[^\W\d]+ ){0,3}?"
_N = r"(?P<n>[0-9]+)(?:st|nd|rd|th)?\b"
_UPPER, _LOWER = "high(?:er|est)?|large[rs]?t?|bigger|more", "low(?:er|est)?|small(?:er|est)?|fewer"
# Each says that an end of the order is at the start or, by the group `late`, away from it.
_STATEMENTS = [
    rf"\b(?:(?P<late>{_UPPER})|{_LOWER}) {_FEW}(?:is|are|=|means?|(?:, )?the) {_FEW}"
    r"(?P<end>better|best|more|most|worse|worst|less|least)\b",
    rf"\b{_END} {_FEW}(?:first|(?:on|at) (?:the )?top"
    r"|(?P<late>last(?! [^\W\d]{4})|(?:on|at) (?:the )?bottom))\b",
    rf"\b(?:start|begin)\w* (?:with|from) {_FEW}{_END}",
    rf"(?<!top )\b{_N} (?:points? )?(?:=|is|being|means|indicates|represents) {_FEW}"
    + _END.replace("(?P<end>", "(?P<end>first|"),
    rf"\b{_END} {_FEW}= {_N}",
    rf"(?<!top )\b{_N} (?P<weak>for|as|[(:–-]) {_FEW}{_END}",
    rf"\b{_END} {_FEW}(?P<weak>\() {_N} \)",
    rf"\b{_END} {_FEW}(?:to|[-–→>]) {_FEW}(?P<other>{'|'.join(sorted(_GOOD | _BAD))})\b",
]
_UNEXPLAINED = re.compile(
    r"\b(worst|worse|(?<!at )least|lowest|reverse\w*|invert\w*|(a|de)scending|increasing"
    r"|dislike\w*|hate\w*|avoid|(high|low)er (numbers?|ranks?|is))\b|[0-9] =|= [0-9]"
)
_SCORING = re.compile(r"\b(scores?|ratings?|rate|stars)\b|(^|[0-9(] |give )points?\b")


def direction_in(text: str, size: int) -> int | None:
    """1 if a question says that the first or the lowest is best, -1 if the worst, 0 if neither.

    None if it holds a word that may turn the order round, and that is not understood.
    """
    rest = re.sub(r"^(q |question )?[0-9]+ [.:)–-]", "", " ".join(words_of(text)))
    said, unsure = set[int](), dict[int, int]()

    def take(match: re.Match[str]) -> str:
        found = match.groupdict()
        number, end = (
            int(found.get("n") or 0),
            -1 if found["end"] in {*_BAD, "worse", "less"} else 1,
        )
        if found.get("other") and (found["other"] in _BAD) == (end < 0):
            return match[0]
        direction = -end if found.get("late") or number > 1 else end
        if found.get("weak") and number > 1:  # as in "pick 3 for your best"
            unsure[number] = direction
            return match[0] if not said else "."
        said.add(direction)
        return "."

    for statement in _STATEMENTS:
        rest = re.sub(statement, take, rest)
    if said and unsure:
        said |= set(unsure.values())
        rest = re.sub(f"{_STATEMENTS[-3]}", ".", re.sub(_STATEMENTS[-2], ".", rest))
    if len(said) > 1 or _UNEXPLAINED.search(rest):
        return None
    return said.pop() if said else None if size in unsure or _SCORING.search(rest) else 0
