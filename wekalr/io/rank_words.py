"""Ranks as survey tools write them: 1st choice, First, Ranked #3, No Rank."""

import math
import re

_ORDINALS = (
    *("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth"),
    *("tenth", "eleventh", "twelfth"),
)
_PLACES = {word: place for place, word in enumerate(_ORDINALS, 1)}
_RANK_WORDS = {"rank", "ranked", "choice", "place", "preference", "priority", "position", "pick"}
_FILLERS = {
    "my",
    "best",
    "worst",
    "top",
    "most",
    "least",
    "highest",
    "lowest",
    "preferred",
    "important",
    "favourite",
    "favorite",
}
_UNRANKED = re.compile(r"no (rank|ranking|preference)|(not |un)ranked", re.IGNORECASE)
_TOKEN = re.compile(r"([0-9]+)(st|nd|rd|th)?|[^\W\d]+|#", re.IGNORECASE)


def rank_in(text: str, surely: bool = False) -> float | None:
    """The rank that some text states, NaN for "not ranked", or None if it may mean something else.

    "Team 1" and "First class" are names, unless the text is `surely` a rank.
    """
    if _UNRANKED.fullmatch(text):
        return math.nan
    tokens = list(_TOKEN.finditer(text.lower()))
    places = [int(t[1][:9]) if t[1] else _PLACES[t[0]] for t in tokens if t[1] or t[0] in _PLACES]
    others = {t[0] for t in tokens if not t[1] and t[0] not in _PLACES}
    is_ordinal = any(t[2] or t[0] in _PLACES for t in tokens)
    says_rank = others <= {"#", *_RANK_WORDS, *_FILLERS} and (is_ordinal or others)
    return (
        float(places[0])
        if len(places) == 1 and (says_rank or (surely and (others or is_ordinal)))
        else None
    )
