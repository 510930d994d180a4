"""From answers that name labels, in any layout, to the labels and the ranks."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from wekalr._utils.types import Array
from wekalr.data.features import folded
from wekalr.data.text_columns import natural_order
from wekalr.errors import FormatError, counted, listed, shown
from wekalr.io import headers, limits, ranking_text
from wekalr.io.coded import Coded
from wekalr.io.layouts.column_types import ColumnTypes, code_remedies
from wekalr.io.layouts.spellings import slips
from wekalr.io.problems import Keywords
from wekalr.io.ranking_text import Chain, RankingParser
from wekalr.io.raw_table import Column

CODE_HINT = "If a code stands for an unranked label, name it with `unranked_code=`"
BATCH = 4096


@dataclass
class Rankings:
    y: Array
    labels: list[str]
    unclear: Array  # rows that leave out a label without saying whether it is unknown or last
    named: Array | None = None  # see RankingParser.named
    is_stated: bool = False  # by the format, or by wekalr's headers and syntax
    costs: Array | None = None
    answers: "Answers | None" = None  # if the labels are whichever names occur in them

    @property
    def is_named(self) -> Array:
        """Which labels each row names."""
        return ~np.isnan(self.y) if self.named is None else self.named

    @property
    def leaves_out(self) -> Array:
        return np.asarray(self.is_named.any(axis=1) & ~self.is_named.all(axis=1))


def parsed(types: ColumnTypes, texts: Coded[str | None], labels: list[str]) -> Rankings:
    """Read rankings as wekalr writes them. Any row that leaves a label out is unclear."""
    table = types.table
    ranking_text.check_labels(labels, len(texts.codes), table.path, table.header_line)
    parser = RankingParser(labels, table.path)
    lines = np.asarray(table.lines)[texts.first_rows]
    for start in range(0, len(lines), BATCH):
        parser.feed(texts.values[start : start + BATCH], lines[start : start + BATCH].tolist())
    y = parser.result()
    named = parser.named()
    if y.ndim == 3:
        limits.check_pairs(len(texts.codes), len(labels), table.path)
    rankings = Rankings(y[texts.codes], labels, y, None if named is None else named[texts.codes])
    rankings.unclear = rankings.leaves_out
    return rankings


class Answers:
    """Each row's answer, which `chains_of` spells out. Under wekalr's headers, it is strict."""

    def __init__(
        self,
        types: ColumnTypes,
        columns: Sequence[Column],
        rows: Coded[Any],
        chains_of: Callable[[Any], list[Chain]],
        declared: Sequence[str],
    ) -> None:
        self._types = types
        self._rows = rows
        self._chains_of = chains_of
        self._is_declared = bool(declared)
        self.columns = columns
        self.is_strict = headers.is_reserved(columns[0].header)
        # Each row's names, as they are spelled and in their order.
        self.written = rows.map(lambda row: _names_in(chains_of(row)))
        counts = Counter[str]()
        for names, n_rows in self.written.counts.items():
            counts.update(dict.fromkeys(names, n_rows))

        self.respelled = _as_declared(counts, declared) if declared else self._slips(counts)
        for odd, usual in list(self.respelled.items())[:1]:
            types.table.notes.append(
                f"Items that differ only in case, like {shown(odd)} and {shown(usual)}, are one."
            )
        occurring = {self.respelled.get(name, name) for name in counts}
        self.labels = list(declared) or natural_order(occurring)
        known = set(self.labels)
        unknown = [name for name in counts if self.respelled.get(name, name) not in known]
        if unknown:
            cause = f"the labels are {shown(', '.join(self.labels), 200)}"
            remedies = code_remedies("unranked_code", unknown)
            raise self.unknown_label(unknown[0], cause, *remedies)

    def _slips(self, counts: Counter[str]) -> dict[str, str]:
        """Return the usual spelling of each slip.

        Under wekalr's headers, a label that is rare may also be one that we wrote so.
        """
        usual_of = slips(counts)
        if not self.is_strict:
            return usual_of
        return {odd: usual for odd, usual in usual_of.items() if not self.co_occur(odd, usual)}

    def co_occur(self, one: str, other: str) -> bool:
        return any(one in names and other in names for names in self.written.values)

    def rankings(self, chains_of: Callable[[Any], list[Chain]] | None = None) -> Rankings:
        """Return the rankings.

        `chains_of` replaces the first, where answers depend on the labels.
        """
        respelled = self.respelled
        n_twice = 0

        def text_of(row: Any) -> str | None:
            nonlocal n_twice
            chains = [
                [[respelled.get(name, name) for name in tied] for tied in chain if tied]
                for chain in (chains_of or self._chains_of)(row)
            ]
            if len(chains) == 1 and not self.is_strict:
                once = _at_first_places(chains[0])
                if once != chains[0]:
                    n_twice += self._rows.counts[row]
                chains = [once]
            return ranking_text.as_text(chains) or None

        parsed_rankings = parsed(self._types, self._rows.map(text_of), self.labels)
        parsed_rankings.answers = None if self._is_declared else self
        if n_twice:
            self._types.table.notes.append(
                f"An item named twice counts at its first place, in {counted(n_twice, 'row')}."
            )
        return parsed_rankings

    def row_of(self, name: str) -> int:
        return self.written.row_of(next(names for names in self.written.values if name in names))

    def unknown_label(self, name: str, cause: str, *remedies: Keywords) -> FormatError:
        row = self.row_of(name)
        texts = {column: self._types.texts(column)[row] or "" for column in self.columns}
        column = max(texts, key=lambda column: (texts[column] == name, name in texts[column]))
        first = listed((column.header for column in self.columns), 2)
        return self._types.table.error(
            f"unknown label {shown(name)} in the column {shown(column.header)}: {cause}. If it is "
            f"right, list all labels with `labels=`, after any columns ({first}) named there",
            row,
            *remedies,
        )


def _names_in(chains: list[Chain]) -> tuple[str, ...]:
    return tuple(name for chain in chains for tied in chain for name in tied if name)


def _as_declared(counts: Counter[str], declared: Sequence[str]) -> dict[str, str]:
    """Return the declared label for each name that differs from just one of them, in its case."""
    n_alike = Counter(map(folded, declared))
    label_of = {folded(label): label for label in declared if n_alike[folded(label)] == 1}
    matches = {name: label_of.get(folded(name), name) for name in counts}
    return {name: label for name, label in matches.items() if label != name}


def _at_first_places(chain: Chain) -> Chain:
    place_of = {name: place for place, tied in reversed(list(enumerate(chain))) for name in tied}
    kept = (
        [x for x in dict.fromkeys(tied) if place_of[x] == place] for place, tied in enumerate(chain)
    )
    return [tied for tied in kept if tied]
