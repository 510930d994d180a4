"""Splitting headers and cells into words. What the words mean is in `suggestions`."""

import re
from collections.abc import Sequence
from itertools import takewhile

Words = tuple[str, ...]

_WORD = re.compile(r"[0-9]+(?:(?:st|nd|rd|th)(?![a-z]))?|[^\W\d_]+|[^\w\s]")


def words_of(text: str) -> Words:
    """Return the text's words in lower case, its numbers and its signs. rankBike_2 has three."""
    spaced = re.sub("(?<=[a-z])(?=[A-Z])", " ", text)
    return tuple(_WORD.findall(spaced.lower()))


def split_shared(texts: Sequence[str]) -> tuple[str, list[Words]]:
    """Return the words with which all texts start and end, and those that each has between."""
    differing = [words_of(text) for text in texts]
    start = _common_start(differing)
    differing = [words[len(start) :] for words in differing]
    end = _common_start([words[::-1] for words in differing])[::-1]
    differing = [words[: len(words) - len(end)] for words in differing]
    return " ".join(start + end), differing


def _common_start(texts: Sequence[Words]) -> Words:
    alike = takewhile(lambda words: len(set(words)) == 1, zip(*texts, strict=False))
    return tuple(words[0] for words in alike)


def on_one_line(text: str) -> str:
    """Return a header as it can be typed, with a space for each line break or tab."""
    if text.isprintable():
        return text
    return re.sub(r"\s*[\t\r\n]\s*", " ", text)
