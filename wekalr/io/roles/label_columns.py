"""Reading the columns of one question, whatever they hold."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from itertools import chain

import numpy as np

from wekalr._utils.types import Array
from wekalr.data.dataset import default_labels, first_repeat
from wekalr.data.features import folded
from wekalr.errors import counted, listed, shown
from wekalr.io import limits, ranking_text, words
from wekalr.io.coded import Coded, RawCells, side_by_side
from wekalr.io.options import ReadOptions
from wekalr.io.ranking_text import Chain, RankingParser
from wekalr.io.raw_table import Column
from wekalr.io.roles import lists
from wekalr.io.roles.answers import CODE_HINT, Answers, Rankings, parsed
from wekalr.io.roles.column_types import ColumnTypes, are_country_codes
from wekalr.io.roles.wording import Wording
from wekalr.io.tables import cells
from wekalr.rankings import encodings

Names = tuple[str | None, ...]


def holds_permutations(values: Array) -> bool:
    """Whether every row holds each of 1…m, or each of 0…m−1, once."""
    steps = np.arange(values.shape[1])
    ascending = np.sort(values, axis=1)
    return bool(len(values) and ((ascending == steps).all() or (ascending == steps + 1).all()))


def is_rank_word(text: str, surely: bool = False) -> bool:
    place = None if cells.is_number(text) else words.place_in(words.words_of(text), surely)
    return bool(words.UNRANKED.fullmatch(text) or (place and place.is_in_words))


class LabelColumns:
    def __init__(
        self,
        types: ColumnTypes,
        columns: Sequence[Column],
        options: ReadOptions,
        is_listed: bool = False,
    ) -> None:
        """`is_listed` says that the user has named the columns, in this order."""
        self._table, self._types, self._options = types.table, types, options
        self.columns = [types.blank_out(column, options.unranked_texts) for column in columns]
        self._is_coded = self.columns != list(columns)
        self.wording = Wording(self._table, columns, options.columns, is_listed)
        self.base: int | None = None  # what the numbers were found to count from

    @cached_property
    def _share_of_texts(self) -> tuple[float, float]:
        """Of the filled cells, those with ranks in words, and those with any other text."""
        surely = self._options.columns == "ranks"
        may_be_words = surely or not (self._options.columns or self.wording.names_places)
        n_filled = n_words = n_names = 0
        for column in self.columns:
            if (numbers := self._types.quick_numbers(column)) is not None:
                n_filled += int((~np.isnan(numbers)).sum())
                continue
            for text, count in self._types.texts(column).counts.items():
                n_filled += count * (text is not None)
                if text is not None and not cells.is_number(text):
                    is_word = may_be_words and is_rank_word(text, surely)
                    n_words, n_names = n_words + count * is_word, n_names + count * (not is_word)
        return n_words / max(n_filled, 1), n_names / max(n_filled, 1)

    @property
    def holds_names(self) -> bool:
        """Whether the cells are label names, and not ranks with a slip among them."""
        return self._share_of_texts[1] > 0.5

    @property
    def in_words(self) -> bool:
        return self._share_of_texts[0] > 0 and not self.holds_names

    def numbers(self, meaning: str = "a rank") -> Array:
        found = [self._types.plain_numbers(c, f"{meaning}. {CODE_HINT}") for c in self.columns]
        return np.column_stack(found)

    def _ranks_in_words(self) -> Array:
        size, places = len(self.columns), {}
        for column in self.columns:
            for text in filter(None, self._types.texts(column).values):
                if not words.UNRANKED.fullmatch(text):
                    place = words.place_in(words.words_of(text), self._options.columns == "ranks")
                    if place is None or (place.number or 0) > size or text[0] == "-":
                        cause = f"is not a rank from 1 to {size}. {CODE_HINT}"
                        raise self._types.text_error(column, text, cause)
                    places[text] = place
        rank_of = dict(zip(places, self.wording.ranks_of(list(places.values())), strict=True))
        texts = map(self._types.texts, self.columns)
        ranks = np.column_stack([t.array(lambda x: rank_of.get(x or "", np.nan)) for t in texts])
        has_worst = any(place.end < 0 and place.counts_from_end for place in places.values())
        if has_worst and self._options.unranked == "last" and np.isnan(ranks).any():
            raise self._table.error("a blank cannot go below the worst; say --unranked unknown")
        return ranks

    def as_ranks(self, labels: list[str]) -> Rankings:
        m = len(labels)
        ranking_text.check_labels(labels, len(self._table.lines), self._table.path, None)
        if self.in_words:
            ranks = self._ranks_in_words()
            return Rankings(ranks, labels, self._unclear(np.isnan(ranks), np.isnan(ranks)))
        ranks, sign = self.numbers(), self.wording.direction() or 1
        cause = f"a rank of {m} labels is from 1 to {m}, or from 0. {CODE_HINT}"
        self._refuse(
            (ranks < 0) | (ranks > m), f"{cause}; for scores or costs, say so with --columns"
        )
        zeros, unranked = (ranks == 0).sum(axis=1), np.isnan(ranks)
        if ((ranks == m).any(axis=1) | ((zeros == 0) & ~unranked.any(axis=1))).any():
            self._refuse(ranks == 0, f"ranks count from 0 here but from 1 elsewhere. {CODE_HINT}")
        if self._options.unranked is not None and not unranked.any():
            cause = (
                "no cell is blank, so --unranked has nothing to place. If 0 is unranked, say "
                "--unranked-code 0; if ranks count from 0, leave --unranked out"
            )
            self._refuse((ranks == 0) & (zeros > 1)[:, None], cause)
        self.base = 0 if zeros.any() else 1
        return Rankings(sign * ranks, labels, self._unclear(unranked, unranked))

    def as_costs(self, labels: list[str]) -> Rankings:
        """For costs, where lower is better, and for scores."""
        sign = -1 if self._options.columns == "scores" else 1
        ranking_text.check_labels(labels, len(self._table.lines), self._table.path, None)
        costs = sign * self.numbers("a number") + 0.0  # a score of 0 must not become -0
        is_blank = np.isnan(costs)
        is_unclear = self._unclear(is_blank, is_blank)
        return Rankings(encodings.dense_ranks(costs), labels, is_unclear, costs=costs)

    def as_orderings(self, declared: list[str] | None) -> Rankings:
        places = self.wording.places()
        order = [[at for at, p in enumerate(places) if p == place] for place in sorted(set(places))]
        if declared or self.holds_names:
            rows = self.names(declared)
            parts = self._several_in_one(rows, declared)

            def chains_of(row: Names) -> list[Chain]:
                named = ([row[at] for at in tied] for tied in order)
                return [[[x for t in tied if t for x in parts.get(t, [t])] for tied in named]]

            answers = Answers(self._types, self.columns, rows, chains_of, declared)
            self.wording.check_has_all_places(len(answers.labels))
            found = answers.rankings()
            empty = np.array([[x is None for x in row] for row in rows.values], bool)
            empty = empty.reshape(-1, len(places))[rows.codes]
        else:
            found, empty = self._numbered_labels(places)
        is_cut_short = len(found.labels) > len(self.columns) or ~empty.any(axis=1)
        found.unclear = self._unclear(empty, np.isnan(found.y)) | (found.leaves_out & is_cut_short)
        return found

    def names(self, declared: Sequence[str] | None) -> Coded[Names]:
        """NA is a blank, unless it is a declared label, or stands where only a label would."""
        if not all(column.is_raw for column in self.columns):
            return side_by_side([self._types.texts(column) for column in self.columns])
        written = side_by_side([self._types.cells(c).map(cells.stripped) for c in self.columns])
        rows, used = [row for row in written.values if any(row)], set(chain(*written.values))
        blanks = set(filter(cells.is_blank, used)) - {"", cells.UNKNOWN}
        has_countries = are_country_codes([cell for cell in used if not cells.is_blank(cell)])

        def is_label(blank: str) -> bool:
            times = {row.count(blank) for row in rows}
            # A blank that is always last is how R pads a shorter list.
            after = (cell for row in rows if blank in row for cell in row[row.index(blank) :])
            is_once = times == {1} or (times == {0, 1} and has_countries)
            return is_once and not all(map(cells.is_blank, after))

        labels = blanks.intersection(declared) if declared else set(filter(is_label, blanks))
        if labels and not declared:
            self._table.notes.append(f"{listed(sorted(labels))} is read as a label (--labels).")
        text_of = {cell: cell if cell in labels else cells.text_of(cell) for cell in used}
        return written.map(lambda row: tuple(map(text_of.__getitem__, row)))

    def _several_in_one(
        self, rows: Coded[Names], declared: list[str] | None
    ) -> dict[str, list[str]]:
        """The cells that hold a list of what stands alone in others, and their items."""
        texts = [text for text in dict.fromkeys(chain(*rows.values)) if text is not None]
        alone, found = set(map(folded, declared or texts)), {}
        for text in texts if not self.wording.is_ours else ():
            parts = [item for part in re.split("[;|,=]", text) if (item := part.strip())]
            is_known = [folded(part) in alone for part in parts]
            if parts != [text] and text not in (declared or ()):
                is_list = all(is_known) or (any(is_known) and "," not in text)
                if is_list and not all(text in row for row in rows.values):
                    found[text] = parts
        if n_rows := sum(n for row, n in rows.counts.items() if found.keys() & set(row)):
            self._table.notes.append(f"Items in one place tie, in {counted(n_rows, 'row')}.")
        return found

    def _numbered_labels(self, places: list[float]) -> tuple[Rankings, Array]:
        numbers, width = self.numbers("a label's number"), len(self.columns)
        empty = np.isnan(numbers)
        valid = (numbers >= 0) & (numbers <= limits.LABELS) & (numbers == numbers.round())
        self._refuse(~valid & ~empty, f"an ordering lists whole label numbers. {CODE_HINT}")
        self.base = 0 if (numbers == 0).any() else 1
        # A stray number must not add a label where most rows order the same ones.
        for start in (0, 1):
            usual = (numbers >= start) & (numbers < start + width)
            if 2 * usual.all(axis=1).sum() > len(numbers):
                self._refuse(~usual & ~empty, f"most rows order {width} labels, from {start}")
        labels = default_labels(max(width, int(np.nanmax(numbers, initial=0)) + 1 - self.base))
        ranking_text.check_labels(labels, len(numbers), self._table.path, None)
        self.wording.check_has_all_places(len(labels))
        rows, at = np.nonzero(~empty)
        ranks = np.full((len(numbers), len(labels)), np.nan)
        ranks[rows, numbers[rows, at].astype(int) - self.base] = np.array(places)[at]
        if (repeats := (~np.isnan(ranks)).sum(axis=1) < (~empty).sum(axis=1)).any():
            row = int(repeats.argmax())
            twice = first_repeat([labels[int(x) - self.base] for x in numbers[row] if x == x])
            raise self._table.error(f"the ordering has {shown(twice)} twice. {CODE_HINT}", row)
        return Rankings(ranks, labels, empty), empty

    def undecided(self, labels: list[str]) -> Rankings:
        """The rankings if both readings agree; otherwise an error that shows where they part."""
        values = self.numbers("a rank or a label's number")
        self.wording.direction()
        as_ranks = encodings.dense_ranks(values)
        as_orderings = encodings.ranks_of(as_ranks)
        differs = (as_ranks != as_orderings).any(axis=1) & encodings.is_complete(as_ranks)
        if holds_permutations(values) and not differs.any() and not self.wording.moves_places:
            return self.as_ranks(labels)
        if not differs.any() or (np.nan_to_num(values) % 1).any() or (values > len(labels)).any():
            raise self._table.error(
                "the label columns may hold ranks, orderings, scores or costs. Say which with "
                "--columns"
            )
        row = int(differs.argmax())
        one, other = ranking_text.format_rankings(
            np.stack([as_ranks[row], as_orderings[row]]), labels
        )
        raise self._table.error(
            f"the label columns may hold ranks or orderings: {self.row_text(row)} is {one} as "
            f"ranks, but {other} as orderings. Say which with --columns ranks or --columns "
            "orderings",
            row,
        )

    def as_cells(self, declared: list[str] | None) -> Rankings:
        """From a lone column, each of whose cells holds a whole ranking."""
        types, (column,), notation = self._types, self.columns, self._options.notation
        texts = types.texts(column)
        if notation is not None:
            texts = texts.map(lambda text: ranking_text.from_notation([text], notation)[0])
        sample = [text for text in dict.fromkeys(texts.at(types.sampled_rows)) if text is not None]
        sample = sample or [text for text in texts.values[:2] if text is not None]
        syntax = lists.syntax_of(sample, declared or (), self.wording.is_ours)
        items = [syntax.items(text) for text in sample]
        if not declared and all(map(cells.is_number, chain(*items))) and any(items):
            if self._options.columns in ("ranks", "scores", "costs"):
                return self._spread(texts.map(lambda text: tuple(syntax.items(text or ""))))
            if self._options.columns is None and syntax.separator not in (None, ";"):
                raise self._table.error(
                    f"the lists in {shown(column.header)} may hold ranks or orderings. Say which "
                    "with --columns ranks or --columns orderings"
                )
        step = self.wording.direction(max(map(len, items), default=0)) or 1
        labels = declared or ranking_text.natural_order(set(chain(*items[:1])))
        if syntax.separator is None and step == 1 and _are_complete(texts.values, labels):
            return replace(parsed(types, texts, labels), is_stated=self.wording.is_ours)

        def chains_of(text: str | None) -> list[Chain]:
            return [each[::step] for each in syntax.chains(text)] if text is not None else []

        answers = Answers(types, self.columns, texts, chains_of, declared)
        if not self.wording.is_ours or syntax.separator is not None or step < 0:
            return answers.rankings()
        found = answers.rankings() if answers.respelled else parsed(types, texts, answers.labels)
        found.unclear &= texts.array(lambda t: ranking_text.is_survey_list(t or ""), bool)
        return replace(found, is_stated=True)

    def _spread(self, rows: Coded[tuple[str, ...]]) -> Rankings:
        """From lists that have a number for each label."""
        width, (column,) = max(map(len, rows.values)), self.columns
        if (short := next((row for row in rows.values if 0 < len(row) < width), None)) is not None:
            raise self._table.error(
                f"the list has {len(short)} of {width} numbers", rows.row_of(short)
            )
        spread = zip(*(row or [""] * width for row in rows.at(slice(None))), strict=True)
        self.columns = [replace(column, values=RawCells(each)) for each in spread]
        self.wording = Wording(self._table, self.columns, self._options.columns, True)
        if self._options.columns == "ranks":
            return self.as_ranks(default_labels(width))
        return self.as_costs(default_labels(width))

    def _unclear(self, empty_cells: Array, unranked: Array) -> Array:
        if self._table.missing_is_unknown and not (self._is_coded or self.in_words):
            return np.zeros(len(unranked), dtype=bool)
        blank = empty_cells.copy()
        for at, column in enumerate(self.columns):
            if column.is_raw and blank[:, at].any():
                blank[:, at] &= self._types.cells(column).array(
                    lambda c: c.strip() != cells.UNKNOWN, bool
                )
        return np.asarray(blank.any(axis=1) & unranked.any(axis=1) & ~unranked.all(axis=1))

    def row_text(self, row: int) -> str:
        return ",".join(self._types.texts(column)[row] or "" for column in self.columns[:30])

    def _refuse(self, faulty: Array, cause: str) -> None:
        if faulty.any():
            row, at = map(int, np.unravel_index(faulty.argmax(), faulty.shape))
            text = self._types.texts(self.columns[at])[row]
            cause = f"does not fit: the label columns hold {self.row_text(row)}, but {cause}"
            raise self._table.cell_error(self.columns[at], row, text, cause)


def _are_complete(texts: list[str | None], labels: list[str]) -> bool:
    """Whether each is a plain chain of just these labels, so that nothing is left to infer."""
    if not 2 <= len(labels) <= limits.LABELS or "" in labels:
        return False
    parser, filled = RankingParser(labels, ""), [text for text in texts if text is not None]
    batches = (filled[start : start + 4096] for start in range(0, len(filled), 4096))
    return all(parser.all_complete(batch) is not None for batch in batches)
