"""From answers that name labels, in any layout, to the labels and the ranks."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import pairwise
from typing import Any

import numpy as np

from wekalr._utils.types import Array
from wekalr.data.features import folded
from wekalr.errors import FormatError, counted, listed, shown
from wekalr.io import headers, limits, ranking_text, words
from wekalr.io.coded import Coded
from wekalr.io.ranking_text import Chain, RankingParser, natural_order
from wekalr.io.raw_table import Column
from wekalr.io.roles.column_types import ColumnTypes, usual_spellings

CODE_HINT = "If a code stands for an unranked label, name it with --unranked-code"
_HANDFUL, _BATCH = 5, 4096


@dataclass
class Rankings:
    y: Array
    labels: list[str]
    unclear: Array  # rows that leave out a label without saying whether it is unknown or last
    named: Array | None = None  # see RankingParser.named
    is_stated: bool = False  # by the format, or by wekalr's headers and syntax
    costs: Array | None = None

    @property
    def leaves_out(self) -> Array:
        named = ~np.isnan(self.y) if self.named is None else self.named
        return np.asarray(named.any(axis=1) & ~named.all(axis=1))


def parsed(types: ColumnTypes, texts: Coded[str | None], labels: list[str]) -> Rankings:
    """From rankings as wekalr writes them. Any row that leaves a label out is unclear."""
    table = types.table
    ranking_text.check_labels(labels, len(texts.codes), table.path, table.header_line)
    parser, lines = RankingParser(labels, table.path), np.asarray(table.lines)[texts.first_rows]
    for start in range(0, len(lines), _BATCH):
        parser.feed(texts.values[start : start + _BATCH], lines[start : start + _BATCH].tolist())
    y, named = parser.result(), parser.named()
    if y.ndim == 3:
        limits.check_pairs(len(texts.codes), len(labels), table.path)
    found = Rankings(y[texts.codes], labels, y, None if named is None else named[texts.codes])
    found.unclear = found.leaves_out
    return found


class Answers:
    """Each row's answer, which `chains_of` spells out. Under wekalr's headers, it is strict."""

    def __init__(
        self,
        types: ColumnTypes,
        columns: Sequence[Column],
        rows: Coded[Any],
        chains_of: Callable[[Any], list[Chain]],
        declared: Sequence[str] | None,
    ) -> None:
        self._types, self._table, self._columns = types, types.table, columns
        self._rows, self._chains_of = rows, chains_of
        self._is_strict = headers.is_reserved(columns[0].header)
        self._names = rows.map(
            lambda row: tuple(sorted(x for chain in chains_of(row) for tied in chain for x in tied))
        )
        counts = Counter[str]()
        for names, count in self._names.counts.items():
            for name in dict.fromkeys(filter(None, names)):
                counts[name] += count
        self.respelled = self._spellings(counts, declared)
        for odd, usual in list(self.respelled.items())[:1]:
            self._table.notes.append(
                f"Items that differ only in case, like {shown(odd)} and {shown(usual)}, are one."
            )
        self._sets = self._names.map(
            lambda names: frozenset(self.respelled.get(name, name) for name in names if name)
        )
        self.labels = list(declared) if declared else self._inferred_labels()
        known = set(self.labels)
        if odd := next((x for x in counts if self.respelled.get(x, x) not in known), ""):
            raise self._error(odd, f"the labels are {shown(', '.join(self.labels), 200)}")

    def rankings(self, chains_of: Callable[[Any], list[Chain]] | None = None) -> Rankings:
        """`chains_of` takes the place of the first, for answers that depend on the labels."""
        respelled, n_twice = self.respelled, 0

        def text_of(row: Any) -> str | None:
            nonlocal n_twice
            chains = [
                [[respelled.get(name, name) for name in tied] for tied in chain if tied]
                for chain in (chains_of or self._chains_of)(row)
            ]
            if len(chains) == 1 and not self._is_strict:
                once = _at_first_places(chains[0])
                n_twice += self._rows.counts[row] * (once != chains[0])
                chains = [once]
            return ranking_text.as_text(chains) or None

        found = parsed(self._types, self._rows.map(text_of), self.labels)
        if n_twice:
            self._table.notes.append(
                f"An item named twice counts at its first place, in {counted(n_twice, 'row')}."
            )
        return found

    def _spellings(self, counts: Counter[str], declared: Sequence[str] | None) -> dict[str, str]:
        if declared:
            alike = Counter(map(folded, declared))
            label_of = {folded(x): x for x in declared if alike[folded(x)] == 1}
            return {x: label_of[folded(x)] for x in counts if label_of.get(folded(x), x) != x}
        # Two spellings that mostly stand side by side are two labels.
        respelled, rows = usual_spellings(counts), self._names.counts
        for odd, usual in list(respelled.items())[: limits.LABELS]:
            if (
                2 * sum(n for row, n in rows.items() if odd in row and usual in row)
                >= counts[usual]
            ):
                del respelled[odd]
        return respelled

    def _inferred_labels(self) -> list[str]:
        """Those that the rows name, in natural order, unless one may be a code or a slip."""
        rows = Counter({named: n for named, n in self._sets.counts.items() if named})
        labels, table = natural_order(frozenset().union(*rows)), self._table
        if joined := _joined_letters(list(rows)) if len(self._columns) == 1 else None:
            raise table.error(
                f"{shown(joined)} may be one label, or letters that tie. Say --notation letters "
                "for ties, or list the labels with --labels",
                self._row_of(joined),
            )
        if max(map(len, rows), default=0) < 2 and len(self._columns) == 1:
            raise table.error(
                "no row ranks two labels; a ranking is written like b>a>c, or with --notation "
                "spaces like b a c"
            )
        ranking_text.check_labels(labels, len(table.lines), table.path, table.header_line)
        counts = Counter[str]()
        for named, n in rows.items():
            counts.update(dict.fromkeys(named, n))
        twice = {x for names in self._names.values for x, y in pairwise(names) if x == y}
        for label in labels if not self._is_strict and not all(map(str.isdecimal, labels)) else ():
            is_usual = 2 * counts[label] > rows.total() and label not in twice
            if (words.NO_ANSWER.fullmatch(label) and not is_usual) or self._pads(label, twice):
                raise self._error(label, f"it may stand for no answer. {CODE_HINT}")
        usual, n_usual = rows.most_common(1)[0]
        n_odd = sum(n for named, n in rows.items() if named - usual)
        is_longest = len(usual) == max(map(len, rows))
        if 2 * n_usual > rows.total() and n_odd and (is_longest or 4 * n_odd < n_usual):
            odd = min(next(named for named in rows if named - usual) - usual)
            if len(usual) > 2 or counts[odd] <= _HANDFUL:  # a pair may well be popular
                raise self._error(
                    odd, f"most rows rank {shown(', '.join(natural_order(usual)), 200)}"
                )
        for rare in (label for label in labels if counts[label] <= _HANDFUL):
            for twin in (
                x for x in labels if counts[x] >= 3 * counts[rare] and _are_twins(rare, x)
            ):
                if not any(rare in named and twin in named for named in rows):
                    raise self._error(rare, f"it is rare, and much like {shown(twin)}")
        return labels

    def _pads(self, label: str, twice: set[str]) -> bool:
        """Whether it fills the end of short answers, as a code does."""
        if label not in twice:
            return False
        chains = (chain for row in self._rows.values for chain in self._chains_of(row))
        lists = ([name for tied in chain for name in tied] for chain in chains)
        ends = [(row[0], set(row[row.index(label) :])) for row in lists if label in row]
        return all(end <= twice for _, end in ends) and sum(x != label for x, _ in ends) > 1

    def _row_of(self, label: str) -> int:
        return self._names.row_of(next(names for names in self._names.values if label in names))

    def _error(self, name: str, cause: str) -> FormatError:
        row = self._row_of(name)
        texts = {column: self._types.texts(column)[row] or "" for column in self._columns}
        column = max(texts, key=lambda column: (texts[column] == name, name in texts[column]))
        first = listed((column.header for column in self._columns), 2)
        return self._table.error(
            f"unknown label {shown(name)} in the column {shown(column.header)}: {cause}. If it is "
            f"right, list all labels with --labels, after any columns ({first}) named there",
            row,
        )


def _at_first_places(chain: Chain) -> Chain:
    place_of = {name: at for at, tied in reversed(list(enumerate(chain))) for name in tied}
    kept = ([x for x in dict.fromkeys(tied) if place_of[x] == at] for at, tied in enumerate(chain))
    return [tied for tied in kept if tied]


def _are_twins(one: str, other: str) -> bool:
    """Alike but for a slip. Site A and Site B, or V12 and V2, are not."""
    parts = [words.words_of(name) for name in (one, other)]
    a, b = ("".join(filter(str.isalnum, each)) for each in parts)
    differing = {word for word in set(parts[0]) ^ set(parts[1]) if word.isalnum()}
    if a == b or all(len(word) < 3 or word.isdecimal() for word in differing):
        return a == b != "" and not a.isdecimal()
    alike = sum(block.size for block in SequenceMatcher(None, a, b).get_matching_blocks())
    return alike >= 3 and len(a) + len(b) - 2 * alike <= 2


def _joined_letters(rows: list[frozenset[str]]) -> str | None:
    """A label, if the labels make more sense as groups of one-letter labels."""
    labels = frozenset().union(*rows)
    letters = "".join(labels)
    if len(set(letters)) == len(letters) or not letters.isalnum():
        return None  # no letter stands in two labels
    spelled = ["".join(sorted("".join(named))) for named in rows]
    if any(len(set(row)) < len(row) for row in spelled):
        return None
    # Every row has the same letters, or letters that are joined here stand alone elsewhere.
    if len(set(spelled)) > 1 and not any(len(x) > 1 and labels >= set(x) for x in labels):
        return None
    return next(x for named in rows for x in sorted(named) if len(x) > 1)
