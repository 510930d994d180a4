"""Rankings as text: ``b>a>c``, ``b;a;c;``, ``a=b>c`` and ``a>b|c>d``."""

import math
import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import pairwise, product

import numpy as np

from wekalr._utils.types import Array
from wekalr.data.dataset import first_repeat
from wekalr.errors import FormatError, shown
from wekalr.io import limits
from wekalr.rankings import encodings

Chain = list[list[str]]  # groups of tied labels, best first

_ESCAPE = re.compile(r"\\([\\>|;=\s])")
_TO_ESCAPE = re.compile(r"[\\>|;=]|^\s|\s\Z")
_CHAIN = re.compile(r"[^>]*[^>\s=<-]\s*>\s*[^>=\s].*", re.DOTALL)
_MORE_THAN_A_CHAIN = re.compile(r"[\\|;=]")
_PIECES = re.compile(r"\\[\\>|;=\s]|.", re.DOTALL)


class BadRanking(Exception):
    """A cell is not a ranking. The caller knows the file and the line."""


@lru_cache(maxsize=4096)
def escape(label: str) -> str:
    return _TO_ESCAPE.sub(r"\\\g<0>", label)


def _split(text: str, separator: str) -> list[str]:
    if "\\" not in text:
        return text.split(separator)
    parts = [""]
    for piece in _PIECES.findall(text):
        if piece == separator:
            parts.append("")
        else:
            parts[-1] += piece
    return parts


def _label(text: str) -> str:
    if "\\" not in text:
        return text.strip()
    pieces = _PIECES.findall(text.lstrip())
    while pieces and pieces[-1].isspace():
        pieces.pop()
    return _ESCAPE.sub(r"\1", "".join(pieces))


def split_labels(text: str) -> list[str]:
    """Return the labels of a list like ``a;b;c`` or ``a;b;c;``."""
    labels = [_label(part) for part in _split(text, ";")]
    return labels[:-1] if len(labels) > 1 and not labels[-1] else labels


def is_chain(text: str) -> bool:
    return ">" in text and bool(_CHAIN.fullmatch(text))


def is_survey_list(text: str) -> bool:
    return len(_split(text, ";")) > 1 and len(_split(text, ">")) == len(_split(text, "|")) == 1


def parse(text: str, declared: Iterable[str] = ()) -> list[Chain]:
    """Split a cell into chains. Declared labels may hold ``=`` and ``;`` with no escape."""
    if not _MORE_THAN_A_CHAIN.search(text):
        return [[[part.strip()] for part in text.split(">")]]
    if text in declared and not re.search(r"[>|\\]", text):
        return [[[text]]]
    if is_survey_list(text):
        return [[[label] for label in split_labels(text)]]
    return [
        [
            [_label(part)] if _label(part) in declared else [*map(_label, _split(part, "="))]
            for part in _split(chain, ">")
        ]
        for chain in _split(text, "|")
    ]


def as_text(chains: list[Chain]) -> str:
    return "|".join(">".join("=".join(map(escape, tied)) for tied in chain) for chain in chains)


def _checked(chains: list[Chain], text: str) -> list[Chain]:
    for chain in chains:
        labels = [label for group in chain for label in group]
        if "" in labels:
            raise BadRanking(f"the ranking {shown(text)} has an empty place")
        if len(set(labels)) < len(labels):
            raise BadRanking(f"the ranking {shown(text)} has {shown(first_repeat(labels))} twice")
    return chains


def from_notation(cells: Sequence[str | None], notation: str | None) -> Sequence[str | None]:
    """Return cells like ``e>abd`` or ``tea milk water`` in the usual notation."""

    def usual(text: str) -> str:
        if notation == "spaces":
            return ">".join(text.replace(">", " ").split())
        return re.sub(r"(?<=[^>|;=])(?=[^>|;=])", "=", "".join(text.split()))

    if notation is None:
        return cells
    converted = {cell: cell and usual(cell) for cell in set(cells)}
    return [converted[cell] for cell in cells]


def check_labels(labels: Sequence[str], n_rows: int, path: str, line: int | None) -> None:
    if not 2 <= len(labels) <= limits.LABELS:
        cause = f"a ranking has from 2 labels to a limit of {limits.LABELS:,}, not {len(labels):,}"
    elif (repeat := first_repeat(labels)) is not None:
        cause = f"the label {shown(repeat)} is declared twice"
    elif "" in labels:
        cause = "a label has an empty name"
    elif n_rows * len(labels) > limits.CELLS:
        cause = f"the ranks are past the limit of {limits.CELLS:,} cells"
    else:
        return
    raise FormatError(cause, path, line)


class RankingParser:
    """Turns cells into ranks, a batch at a time. None is a missing ranking."""

    def __init__(self, labels: Sequence[str], path: str) -> None:
        self._index = {label: index for index, label in enumerate(labels)}
        self._plain = {
            label: position for label, position in self._index.items() if label == escape(label)
        }
        self._path = path
        self._batches = [np.zeros((0, len(labels)), dtype=np.int16)]
        self._partial: dict[int, Array] = {}
        self._named: dict[int, Array] = {}  # for the rows whose ranks do not show it
        self._n_rows = 0

    def feed(self, cells: Sequence[str | None], lines: Sequence[int]) -> None:
        code_of = {cell: code for code, cell in enumerate(dict.fromkeys(cells))}
        codes = np.fromiter(map(code_of.__getitem__, cells), np.intp, len(cells))
        ranks = self.all_complete(list(code_of))
        if ranks is None:
            ranks = np.zeros((len(code_of), len(self._index)), dtype=np.int16)
            for cell, code in code_of.items():
                try:
                    odd = None if cell is None else self._parse_into(cell, ranks[code])
                except BadRanking as error:
                    raise FormatError(str(error), self._path, lines[cells.index(cell)]) from None
                if odd is not None:
                    for row in (np.flatnonzero(codes == code) + self._n_rows).tolist():
                        self._named[row] = odd[0]
                        if odd[1] is not None:
                            self._partial[row] = odd[1]
                    limits.check_pairs(len(self._partial), len(self._index), self._path)
        self._batches.append(ranks[codes])
        self._n_rows += len(cells)

    def all_complete(self, cells: Sequence[str | None]) -> Array | None:
        """Return the ranks quickly, if every cell is a plain chain of all labels."""
        m = len(self._index)
        texts = [cell or "" for cell in cells]
        if {text.count(">") for text in texts} != {m - 1}:
            return None
        try:
            named = map(self._plain.__getitem__, ">".join(texts).split(">"))
            orderings = np.fromiter(named, np.intp, len(texts) * m).reshape(-1, m)
        except KeyError:
            return None
        ranks = np.zeros(orderings.shape, dtype=np.int16)
        np.put_along_axis(ranks, orderings, np.arange(1, m + 1, dtype=np.int16), axis=1)
        return ranks if ranks.all() else None

    def _parse_into(self, cell: str, ranks: Array) -> tuple[Array, Array | None] | None:
        """Fill in a row of ranks. Where they do not say all, return a mask of the labels named,
        and any preferences that ranks cannot express, as packed bits.
        """
        try:
            chains = [
                [[self._index[label] for label in group] for group in chain]
                for chain in _checked(parse(cell, self._index), cell)
            ]
        except KeyError as error:
            raise BadRanking(
                f"unknown label {shown(error.args[0])} in the ranking {shown(cell)}; "
                f"the labels are {shown(', '.join(self._index), 200)}"
            ) from None
        if len(chains) == 1 or all(len(chain) == 1 for chain in chains):
            for chain in chains:
                for place, group in enumerate(chain, 1):
                    for label in group:
                        ranks[label] = place
            return None
        stated = np.zeros((len(ranks), len(ranks)), dtype=bool)
        for chain in chains:
            for better, worse in pairwise(chain):
                for label in better:
                    stated[label, worse[0] if len(worse) == 1 else worse] = True
        (stated,) = encodings.transitive_closure(stated[None])
        if stated.diagonal().any():
            raise BadRanking(f"the ranking {shown(cell)} has a cycle")
        as_ranks, exact = encodings.to_ranks(stated[None])
        named = np.zeros(len(ranks), dtype=bool)
        named[[label for chain in chains for group in chain for label in group]] = True
        if not exact[0]:
            return named, np.packbits(stated, axis=1)
        ranks[:] = np.nan_to_num(as_ranks[0])
        return None if (named == (ranks > 0)).all() else (named, None)

    def named(self) -> Array | None:
        """Return which labels each row names, or None if each names those that it ranks."""
        if not self._named:
            return None
        named = np.concatenate(self._batches) > 0
        named[list(self._named)] = list(self._named.values())
        return named

    def result(self) -> Array:
        """Return ranks, or preferences if any row needs them."""
        ranks = np.concatenate(self._batches, dtype=float)
        ranks[ranks == 0] = np.nan
        if not self._partial:
            return ranks
        limits.check_pairs(len(ranks), len(self._index), self._path)
        preferences = encodings.to_preferences(ranks)
        for row, partial in self._partial.items():
            preferences[row] = np.unpackbits(partial, axis=1, count=len(partial))
        return preferences


def format_rankings(rankings: Array, labels: Sequence[str]) -> list[str | None]:
    """Return the text of each row, with ties and partial orders as chains; None if nothing is
    known.
    """
    names = [escape(label) for label in labels]
    first, inverse = encodings.distinct_rows(rankings)
    describe = _ranks_text if rankings.ndim == 2 else _partial_text
    texts = [describe(row, names) or None for row in rankings[first]]
    return [texts[code] for code in inverse.tolist()]


def _ranks_text(ranks: Array, names: list[str]) -> str:
    tied: dict[float, list[str]] = {}
    for name, rank in zip(names, ranks.tolist(), strict=True):
        if not math.isnan(rank):
            tied.setdefault(rank, []).append(name)
    groups = [tied[rank] for rank in sorted(tied)]
    if all(len(group) == 1 for group in groups):
        return ">".join([group[0] for group in groups])
    if len(groups) == 1:
        return "|".join(groups[0])
    return _chains_text([pair for step in pairwise(groups) for pair in product(*step)])


def _partial_text(preferences: Array, names: list[str]) -> str:
    numbers = preferences.astype(np.float32)  # NumPy multiplies booleans far more slowly
    direct = preferences & (numbers @ numbers == 0)
    order = np.argsort(preferences.sum(axis=0), kind="stable")
    return _chains_text([(names[a], names[b]) for a in order for b in np.flatnonzero(direct[a])])


def _chains_text(steps: Sequence[tuple[str, ...]]) -> str:
    chains: list[list[str]] = []
    ending_in: dict[str, list[str]] = {}
    for better, worse in steps:
        chain = ending_in.pop(better, None)
        if chain is None:
            chains.append(chain := [better])
        chain.append(worse)
        ending_in[worse] = chain
    return "|".join(">".join(chain) for chain in chains)
