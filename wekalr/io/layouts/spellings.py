"""Texts that differ only in letter case: which of them are slips of the pen."""

import unicodedata
from collections import defaultdict
from collections.abc import Mapping

from wekalr.data.features import folded

# The genotypes AA, Aa and aa are three values. A slip is far rarer than the usual spelling.
_USUAL_PER_SLIP = 10


def alike_but_for_case(counts: Mapping[str, int]) -> list[list[str]]:
    """Return each set of several spellings, the commonest first."""
    spellings = defaultdict(list)
    for text in sorted(counts, key=lambda text: -counts[text]):
        spellings[folded(text)].append(text)
    return [each for each in spellings.values() if len(each) > 1]


def slips(counts: Mapping[str, int]) -> dict[str, str]:
    """Return the usual spelling of each text that is a rare slip beside it."""
    usual_of = {}
    for usual, *others in alike_but_for_case(counts):
        n_others = sum(counts[text] for text in others)
        is_lone_slip = n_others == 1 and counts[usual] > 1
        are_rare = is_lone_slip or _USUAL_PER_SLIP * n_others <= counts[usual]
        for text in others:
            if are_rare or _composed(text) == _composed(usual):
                usual_of[text] = usual
    return usual_of


def _composed(text: str) -> str:
    """Return the text with one coding for each accent, which has two that look the same."""
    return unicodedata.normalize("NFC", text)
