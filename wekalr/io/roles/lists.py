"""Rankings that stand in one cell: chains, and lists like ``b, a, c`` or ``['b', 'a', 'c']``."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise

from wekalr.data.features import folded
from wekalr.io import ranking_text
from wekalr.io.ranking_text import Chain

_BRACKETS = re.compile(r"c?\((.*)\)|\[(.*)\]|\{(.*)\}", re.DOTALL)
_QUOTED = re.compile(r"""\s*(?:'((?:[^'\\]|\\.)*)'|"((?:[^"\\]|\\.)*)")[,\s]*""")
_NUMBERED = (
    re.compile(r"#?(?P<n>[0-9]{1,4})(?:st|nd|rd|th)? ?(?:[):=]|[.–-] )\s*(?P<name>.+)"),
    re.compile(r"(?P<name>.+?)\s*[:=(]\s*(?P<n>[0-9]{1,4})\)?"),
)


@dataclass(frozen=True)
class Syntax:
    separator: str | None = None  # None is that of `ranking_text`
    numbering: re.Pattern[str] | None = None  # for items like "2. Bus", which state their place
    declared: Collection[str] = ()

    def chains(self, text: str) -> list[Chain]:
        if self.separator is None:
            return ranking_text.parse(text, self.declared)
        places: dict[float, list[str]] = {}
        for at, item in enumerate(self.items(text)):
            found = self.numbering and self.numbering.fullmatch(item)
            places.setdefault(int(found["n"]) if found else at + 1, []).append(
                found["name"] if found else item
            )
        return [[places[place] for place in sorted(places)]]

    def items(self, text: str) -> list[str]:
        if self.separator is None:
            return [name for chain in self.chains(text) for tied in chain for name in tied]
        if bracketed := _BRACKETS.fullmatch(text):
            text = bracketed[bracketed.lastindex or 0]
        if text and not _QUOTED.sub("", text):
            return [re.sub(r"\\(.)", r"\1", a or b).strip() for a, b in _QUOTED.findall(text)]
        return [item for part in text.split(self.separator) if (item := part.strip())]


def has_fixed_order(lists: Iterable[Sequence[str]]) -> bool:
    """Whether one order fits them all, as it does boxes that were ticked."""
    order = TopologicalSorter[str]()
    for items in lists:
        for before, after in pairwise(items):
            order.add(after, before)
    try:
        order.prepare()
    except CycleError:
        return False
    return True


def syntax_of(texts: Sequence[str], declared: Collection[str], is_ours: bool) -> Syntax:
    """That under which some different cells name the same labels most often."""
    usual = Syntax(declared=declared)
    has_chains = any(">" in text.replace("->", "") for text in texts)
    if is_ours and not has_chains and has_fixed_order(map(usual.items, texts)):
        separators = [",", "\n"]  # wekalr writes a|b for a tie, in the labels' order
    else:
        separators = [";", "|", ",", "\n", "->", "→"]
    separators += [" "] * all(map(_BRACKETS.fullmatch, texts))
    lists = [Syntax(each) for each in separators if any(each in text for text in texts)]
    is_plain_list = not has_chains and any(each.separator in (";", "|") for each in lists)
    is_escaped = any("\\" in text for text in texts)
    candidates = [_with_numbering(each, texts) for each in lists]
    candidates = candidates if is_plain_list and not is_escaped else [usual, *candidates]
    known = set(map(folded, declared))

    def merit(syntax: Syntax) -> tuple[float, bool]:
        names = [folded(x) for t in texts for c in syntax.chains(t) for tied in c for x in tied]
        if not names or (syntax.separator == ";" and all(text[-1] == ";" for text in texts)):
            return (float("inf") if names else 0, True)
        share = sum(name in known for name in names) if known else len(names) ** 2 / len(set(names))
        return share / len(names), len(names) > len(texts)

    return usual if is_ours and is_escaped else max(candidates, key=merit)


def _with_numbering(syntax: Syntax, texts: Sequence[str]) -> Syntax:
    """Numbers state places if they vary; otherwise they are part of the names."""
    items = {item for text in texts for item in syntax.items(text)}
    for pattern in _NUMBERED:
        names = {found and found["name"] for found in map(pattern.fullmatch, items)}
        if None not in names and 1 < len(names) < len(items):
            return replace(syntax, numbering=pattern)
    return syntax
