"""Which columns look like a ranking question, where neither the user nor the file says so."""

import re
import shlex
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import chain

import numpy as np

from wekalr._utils.types import Array
from wekalr.data.dataset import default_labels
from wekalr.data.features import folded
from wekalr.errors import shown
from wekalr.io import limits, ranking_text, tools, words
from wekalr.io.options import ReadOptions
from wekalr.io.raw_table import Column
from wekalr.io.roles import lists
from wekalr.io.roles.column_types import ColumnTypes
from wekalr.io.roles.label_columns import holds_permutations, is_rank_word
from wekalr.io.roles.wording import Wording
from wekalr.io.tables import cells

_MOST_ALIKE = 50
_CODES = (-999, -99, -9, 98, 99, 999)
_MOST, _WORST = 0.8, -1  # a share of rows; and what stands for a place that has no number


@dataclass(frozen=True)
class Question:
    columns: list[Column]
    is_sure: bool  # otherwise it is only ever named in an error

    @property
    def name(self) -> str:
        """What --labels takes for it."""
        questions = {column.question if column.item else "" for column in self.columns}
        if len(questions) == 1 and (question := questions.pop()) and len(self.columns) > 1:
            return question
        return ",".join(column.header for column in self.columns)


def family_of(column: Column) -> tuple[str, ...]:
    """What the columns of one question share."""
    return ("[", column.question) if column.item else words.subject_of(column.header)


class Questions:
    def __init__(self, types: ColumnTypes, options: ReadOptions) -> None:
        self._table, self._types, self._options = types.table, types, options
        self._sample, self.ranks = cache(self._sample_of), cache(self._ranks_of)

    def among(self, columns: Sequence[Column]) -> list[Question]:
        """Each column is in at most one. Headers are asked first, and then the cells alone."""
        found, left = list[Question](), [column for column in columns if not column.is_as_is]
        ways = (self._numbered, self._by_header, self.in_cells, self._of_ranks, self._of_names)
        for way in ways:
            found += way(left)
            taken = {column for question in found for column in question.columns}
            firsts = [question.columns[0] for question in found if question.is_sure]
            left = [
                c
                for c in left
                if c not in taken and not any(tools.belongs_to(c, x) for x in firsts)
            ]
        last = self._table.default_target
        if last is None or self._options.describes_rankings:
            return found
        # Weka's users put what is to be predicted last.
        return [q for q in found if last in q.columns or (q.is_sure and len(q.columns) == 1)]

    def _sample_of(self, column: Column) -> list[str | None]:
        codes = self._options.unranked_texts
        texts = self._types.sample(column)
        return (
            [None if t is None or cells.is_code(t, codes) else t for t in texts] if codes else texts
        )

    def _ranks_of(self, column: Column) -> Array | None:
        """The sampled cells, if most could be ranks. Any others are NaN."""
        numbers = self._types.quick_numbers(column)
        if numbers is not None and not self._options.unranked_texts:
            values = numbers[self._types.sampled_rows]
            n_filled = (~np.isnan(values)).sum()
        else:
            texts = self._sample(column)
            rank_of = {text: _rank_in(text) for text in set(texts)}
            values = np.array([rank_of[text] for text in texts], dtype=float)
            n_filled = sum(not _is_no_answer(text) for text in texts)
        is_code = np.isin(values, _CODES) & ~((values > 50) & (values < 98)).any()
        values, n_filled = np.where(is_code, np.nan, values), n_filled - is_code.sum()
        is_worst = (values == _WORST) & (numbers is None)
        fits = is_worst | ((values >= 0) & (values <= limits.LABELS) & (values == values.round()))
        return np.where(fits, values, np.nan) if 2 * fits.sum() > n_filled or not n_filled else None

    def _has_words(self, column: Column) -> bool:
        is_text = self._types.quick_numbers(column) is None
        return is_text and any(map(is_rank_word, filter(None, set(self._sample(column)))))

    def _numbered(self, columns: list[Column]) -> Iterator[Question]:
        """L1, L2, … at the end."""
        if columns and (last := re.fullmatch("L([0-9]{1,4})", columns[-1].header)):
            run = columns[-int(last[1]) :]
            if len(run) > 1 and [c.header for c in run] == default_labels(int(last[1])):
                yield Question(run, True)

    def _by_header(self, columns: list[Column]) -> Iterator[Question]:
        families: dict[tuple[str, ...], list[Column]] = {}
        for column in columns if self._table.has_header else ():
            families.setdefault(family_of(column), []).append(column)
            said = words.words_of(column.header)
            for end in {said[0], said[-1]} if len(said) > 1 and not column.item else ():
                if words.speaks_of_ranking(end):  # as in rank_Bike
                    families.setdefault(("_", end), []).append(column)
        taken = set[Column]()
        for key, family in sorted(families.items(), key=lambda each: each[0][:1] == ("_",)):
            if not key:  # with no subject, as Choice 1 has; but Order and Position are no places
                family = [c for c in family if words.place_in(words.words_of(_bare(c.header)))]
            if 1 < len(family) <= limits.LABELS and taken.isdisjoint(family):
                is_sure = self._judge(family, key)
                if is_sure is not None:
                    taken.update(family)
                    yield Question(family, is_sure)

    def _judge(self, family: list[Column], key: tuple[str, ...]) -> bool | None:
        """Whether they surely are a question; None if they are none."""
        wording, is_grid = Wording(self._table, family, None, False), bool(family[0].item)
        speaks = words.speaks_of_ranking(f"{family[0].question} {_bare(family[0].header)}")
        if not (is_grid or speaks or wording.names_places):
            return None
        ranks = [found for column in family if (found := self.ranks(column)) is not None]
        if 2 * len(ranks) <= len(family) or any(
            self.ranks(column) is None and wording.names_places for column in family
        ):
            rows = self._names(family)
            places = wording.header_places or []
            numbers = sorted(place.number for place in places if place.number is not None)
            has_gap = len(numbers) == len(places) and numbers[-1:] > [len(places)]
            is_plain = is_grid or speaks or not key
            shares = _share_values(rows) or (is_plain and wording.names_places and len(rows) < 4)
            share, are_places = _share_without_repeats(rows), is_plain and wording.names_places
            if not shares or not (are_places or share > 0.5):
                return None
            return share >= _MOST and bool(places) and (are_places or is_grid) and not has_gap
        values = np.column_stack(ranks)
        values = np.where((values == 0) & ((values == 0).sum(axis=1) > 1).any(), np.nan, values)
        values = values[~np.isnan(values).all(axis=1)]
        ascending = np.sort(values, axis=1)
        fits = ~(ascending[:, 1:] == ascending[:, :-1]).any(axis=1)
        if not wording.names_places:
            fits &= ~(values > len(family)).any(axis=1)
        if not len(values) or np.isnan(ascending[:, 1:]).all():
            return None
        is_in_words = any(map(self._has_words, family))
        if fits.mean() >= _MOST or (is_in_words and is_grid):
            return is_grid or speaks or is_in_words or not key
        return False if fits.mean() > 0.5 or (is_grid and speaks) else None

    def in_cells(self, columns: list[Column]) -> Iterator[Question]:
        for column in columns:
            if (
                self._types.quick_numbers(column) is None
                and (found := self._holds(column)) is not None
            ):
                yield Question([column], found)

    def _holds(self, column: Column) -> bool | None:
        """Whether its cells surely are rankings; None if they are none."""
        notation, written = self._options.notation, self._sample(column)
        if notation == "letters" and not any(">" in (text or "") for text in written):
            return None
        texts = list(filter(None, ranking_text.from_notation(written, notation)))
        distinct = list(dict.fromkeys(texts))
        if not any(
            re.search("[>;,|\n→]|^\\[", text) and not cells.is_number(text) for text in distinct
        ):
            return None
        syntax = lists.syntax_of(distinct, (), False)
        named = {
            t: [folded(x) for c in syntax.chains(t) for tied in c for x in tied] for t in distinct
        }
        mentions = Counter(chain(*named.values()))
        sets = Counter(frozenset(named[text]) for text in texts)
        usual, n_usual = sets.most_common(1)[0]
        is_whole = 2 * n_usual > len(texts) and len(usual) > 1
        recur = len(distinct) < 3 or mentions.total() > len(mentions)
        if syntax.separator is None and 2 * sum(map(ranking_text.is_chain, texts)) > len(texts):
            # Values like A>G, and text with a <TAG>, only look like rankings.
            is_amid_arff = self._table.default_target not in (None, column)
            if (
                is_whole and len(usual) == len(mentions)
                if is_amid_arff or notation == "spaces"
                else recur
            ):
                return True
            self._table.notes.append(
                f"The values of {shown(column.header)} look like rankings but are not read as "
                f"such; --labels {shlex.quote(column.header)} would take them."
            )
            return None
        if notation or _share_without_repeats(named.values()) <= 0.5:
            return None
        varies = not lists.has_fixed_order(list(dict.fromkeys(x)) for x in named.values())
        if is_whole and varies:
            return True
        speaks = words.speaks_of_ranking(f"{column.header} {column.question}")
        if mentions.total() < 2 * len(mentions) or not (varies or speaks):
            return None
        return varies and (speaks or self._options.describes_rankings)

    def _of_ranks(self, columns: list[Column]) -> Iterator[Question]:
        """Ranks under any headers, with or without other columns between."""
        ranks = {
            c: r for c in columns if (r := self.ranks(c)) is not None and not np.isnan(r).all()
        }
        worded = [c for c in ranks if self._has_words(c)]
        if len(worded) > 1 and not any(
            cells.is_number(t or "") for c in worded for t in self._sample(c)
        ):
            # Two columns of First and Second class are no ranking: they often hold the same.
            rows = np.column_stack([ranks[column] for column in worded]).tolist()
            if _share_without_repeats([x for x in row if x == x] for row in rows) > 0.75:
                yield Question(worded, True)
                return
        fitting = [c for c in ranks if np.nanmedian(ranks[c]) <= len(ranks)]
        for start, stop in _windows([ranks[column] for column in fitting]):
            run = fitting[start:stop]
            is_last = run == columns[-len(run) :]
            numbers = [self._types.quick_numbers(column) for column in run]
            known = [found for found in numbers if found is not None]
            values = np.column_stack([ranks[column] for column in run])
            n_orders = len(np.unique(np.nan_to_num(values), axis=0))
            if len(known) == len(run) and holds_permutations(np.column_stack(known)):
                # A column that is always highest may be a feature, and 0,1 be one-hot.
                is_constant = len(values) > 1 and (values[:, [0, -1]] == values.max()).all(0).any()
                if is_last or (len(run) > 2 and n_orders > 2):
                    yield Question(run, not is_constant or len(run) == 2)
            elif n_orders > 1 and (
                len(run) > 2 or (self._table.default_target is None and is_last)
            ):
                yield Question(run, any(column in worded for column in run))

    def _names(self, columns: Sequence[Column]) -> list[list[str]]:
        rows = zip(*map(self._sample, columns), strict=True)
        return [[folded(t) for t in row if t and not _is_no_answer(t)] for row in rows]

    def _of_names(self, columns: list[Column]) -> Iterator[Question]:
        """Columns that hold the same few values, each row in an order of its own."""
        alike: list[tuple[set[str | None], list[Column]]] = []
        for column in (c for c in columns if self._types.quick_numbers(c) is None):
            own = set(self._sample(column)) - {None}
            group = next((each for each in alike[-_MOST_ALIKE:] if each[0] & own), None)
            if group is None:
                alike.append((own, [column]))
            else:
                group[0].update(own)
                group[1].append(column)
        for values, run in ((values, run[-_MOST_ALIKE:]) for values, run in alike):
            code_of = {text: code for code, text in enumerate(values)}
            codes = np.array([[code_of.get(text, np.nan) for text in self._sample(c)] for c in run])
            clashes = (codes[:, None] == codes).sum(axis=2) * ~np.eye(len(run), dtype=bool)
            while len(run) > 1 and not _are_arrangements(self._names(run), len(run)):
                at = int(clashes.sum(axis=1).argmax())  # a feature, like the item that one owns
                run, clashes = run[:at] + run[at + 1 :], np.delete(np.delete(clashes, at, 0), at, 1)
            if len(run) > 1:
                yield Question(run, False)


def _bare(header: str) -> str:
    return re.sub(r"\(.*?\)| of [0-9]+$", "", header)


def _is_no_answer(text: str | None) -> bool:
    return text is None or bool(words.NO_ANSWER.fullmatch(text) and not cells.is_number(text))


def _rank_in(text: str | None) -> float:
    if text is None or cells.is_number(text):
        return np.nan if text is None else -99 if text[0] == "-" else cells.number_in(text)
    if (place := words.place_in(words.words_of(text))) is None or not place.is_in_words:
        return np.nan
    if place.counts_from_end and (place.end < 0 or place.number is None):
        return 1 if place.end > 0 else _WORST if place.end and place.number is None else np.nan
    return place.number or 0


def _share_without_repeats(rows: Iterable[Sequence[object]]) -> float:
    several = [len(set(row)) == len(row) for row in rows if len(row) > 1]
    return sum(several) / max(len(several), 1)


def _share_values(rows: list[list[str]]) -> bool:
    """Whether what stands first in some rows stands later in others."""
    first, later = {row[0] for row in rows if row}, {name for row in rows for name in row[1:]}
    return 4 * len(first & later) >= min(len(first), len(later)) > 0


def _are_arrangements(rows: list[list[str]], width: int) -> bool:
    counts, share = Counter(chain(*rows)), _share_without_repeats(rows)
    if len(counts) < width or len(set(map(tuple, rows))) < 2 or not _share_values(rows):
        return False
    if len(counts) == width:  # any two columns of yes and no differ in half their rows
        return share > 0.5 if width > 2 else share == 1 and len(rows) > 2
    alike = sum(count**2 for count in counts.values()) / counts.total() ** 2
    by_chance = sum(1 - (1 - alike) ** (len(row) * (len(row) - 1) / 2) for row in rows)
    return share >= 0.95 and by_chance >= 3


def _windows(ranks: list[Array]) -> list[tuple[int, int]]:
    """The runs of columns in which most rows count up with no gap and no repeat."""
    found, start = [], 0
    while start < len(ranks) - 1:
        n_rows, best = len(ranks[0]), (False, 0.0, 0.0, 0)
        rows, seen = np.arange(n_rows), np.zeros((n_rows, limits.LABELS + 2), bool)
        repeats, filled, highest = np.zeros(n_rows, bool), np.zeros(n_rows), np.zeros(n_rows)
        for width, values in enumerate(ranks[start : start + limits.LABELS], 1):
            has = ~np.isnan(values)
            cell = rows[has], values[has].astype(int)
            repeats[has] |= seen[cell]
            seen[cell], filled, highest = True, filled + has, np.fmax(highest, values)
            if 2 * repeats.sum() >= n_rows:
                break
            fits = (~repeats & (highest + seen[:, 0] <= filled))[filled > 0]
            if 2 * (fits & (filled[filled > 0] > 1)).sum() > len(fits) / 2 and fits.mean() > 0.5:
                is_whole = bool((fits & (filled[filled > 0] == width)).mean() > 0.5)
                best = max(best, (is_whole, width if is_whole else 0, fits.mean(), width))
        found += [(best, start)] * bool(best[-1])
        start += best[-1] if best[0] and best[2] == 1 else 1
    taken, kept = set[int](), []
    for (*_, width), start in sorted(found, reverse=True):
        if taken.isdisjoint(range(start, start + width)):
            taken.update(range(start, start + width))
            kept.append((start, start + width))
    return kept
