"""Finding the rankings among a table's columns, without guessing what they mean."""

import re
from collections.abc import Sequence

import numpy as np

from wekalr._utils.types import Array
from wekalr.data.dataset import default_labels
from wekalr.errors import FormatError, shown
from wekalr.io import headers, limits, ranking_text
from wekalr.io.options import ReadOptions
from wekalr.io.raw_table import Column, RawTable
from wekalr.io.roles.column_types import ColumnTypes
from wekalr.io.roles.label_columns import LabelColumns, Rankings, holds_permutations
from wekalr.io.tables import cells
from wekalr.rankings import encodings

_CHAIN = re.compile(r"[^>]*[^>\s=<-]\s*>\s*[^>=\s].*", re.DOTALL)
SAMPLE = 200


class RankingFinder:
    """Takes the columns that hold the rankings out of `free`, and leaves the features."""

    def __init__(
        self, table: RawTable, types: ColumnTypes, free: list[Column], options: ReadOptions
    ) -> None:
        self._table, self._types, self._free, self._options = table, types, free, options
        self._named = options.label_names([column.header for column in free])
        self._nominal = options.nominal_names([column.header for column in table.columns])

    def find(self) -> Rankings | None:
        table = self._table
        if table.rankings is not None:
            return Rankings(table.rankings, table.labels, np.zeros(len(table.rankings), dtype=bool))
        chosen = self._stated_columns() or self._chosen_columns()
        column = self._ranking_column(chosen)
        if column is not None:
            self._free.remove(column)
            return self._from_ranking_column(column, chosen)
        chosen = chosen or self._trailing_columns()
        return self._from_columns(self._take(chosen)) if chosen else None

    def _take(self, columns: Sequence[Column]) -> LabelColumns:
        for column in columns:
            self._free.remove(column)
        return LabelColumns(self._table, self._types, columns)

    def _stated_columns(self) -> list[Column]:
        ranks = [c for c in self._free if headers.has_prefix(c.header, headers.RANK)]
        places = {headers.ordering_place(c.header): c for c in self._free}
        places.pop(None, None)
        if ranks and places:
            raise self._table.header_error(
                "there are both rank: and ordering: columns; keep one kind"
            )
        ordered = sorted(place for place in places if place is not None)
        if ordered and ordered != list(range(ordered[0], ordered[0] + len(ordered))):
            raise self._table.header_error("the numbers of the ordering: columns have a gap")
        return ranks or [places[place] for place in ordered]

    def _chosen_columns(self) -> list[Column]:
        """The label columns that --labels counts or names."""
        by_header = {column.header: column for column in self._free}
        count = self._options.label_count
        if len(self._named) > 1 and all(name in by_header for name in self._named):
            if len(set(self._named)) < len(self._named):
                raise self._table.header_error("--labels names a column twice")
            return [by_header[name] for name in self._named]
        if count is None and (self._table.has_header or len(self._named) < 2):
            return []
        count = count or len(self._named)
        candidates = [column for column in self._free if not self._holds_rankings(column)]
        if len(candidates) < len(self._free):  # they may only repeat a ranking column
            return candidates[-count:] if self._are_permutations(candidates[-count:]) else []
        if count > len(candidates):
            raise self._table.header_error(
                f"--labels asks for {count} of {len(candidates)} columns"
            )
        return candidates[-count:]

    def _ranking_column(self, chosen: list[Column]) -> Column | None:
        others = [column for column in self._free if column not in chosen]
        found = [column for column in others if [column.header] == self._named]
        found = found or [
            c for c in others if headers.is_ranking(c.header) and not self._is_numeric(c)
        ]
        found = found or [column for column in others if self._holds_rankings(column)]
        if len(found) > 1:
            listed = " and ".join(shown(column.header) for column in found)
            raise self._table.header_error(f"{listed} hold rankings; name one with --labels")
        if not found and self._named and not chosen:
            known = {column.header for column in self._free}
            absent = next((name for name in self._named if name not in known), self._named[0])
            raise self._table.header_error(
                f"--labels names {shown(absent)}, but no column has that name"
            )
        return found[0] if found else None

    def _is_numeric(self, column: Column) -> bool:
        numbers = self._types.numbers(column)
        return numbers is not None and not np.isnan(numbers).all()

    def _holds_rankings(self, column: Column) -> bool:
        if column.header in self._nominal or headers.has_prefix(column.header, headers.AS_IS):
            return False
        start = Column(column.header, column.values.iloc[:SAMPLE], column.is_raw)
        return looks_like_rankings(self._types.texts(start))

    def _are_permutations(self, columns: Sequence[Column]) -> bool:
        if len(columns) < 2 or any(headers.has_prefix(c.header, headers.AS_IS) for c in columns):
            return False
        numbers = LabelColumns(self._table, self._types, columns).numbers
        return numbers is not None and holds_permutations(numbers)

    def _trailing_columns(self) -> list[Column]:
        """Columns L1, L2, …, or the last columns if they hold a permutation in every row."""
        last = self._free[-1].header if self._free else ""
        if numbered := re.fullmatch(r"L([0-9]{1,4})", last):
            trailing = self._free[-int(numbered[1]) :]
            if [column.header for column in trailing] == default_labels(int(numbered[1])):
                return trailing
        numbers: list[Array] = []
        fitting = []
        for column in reversed(self._free[-limits.LABELS :]):
            found = self._types.numbers(column)
            if found is None or not np.isin(found, np.arange(len(self._free) + 1)).all():
                break
            numbers.append(found)
            if len(numbers) > 1 and holds_permutations(np.column_stack(numbers)):
                fitting.append(len(numbers))
        if len(fitting) > 1:
            counts = " or ".join(map(str, fitting))
            raise self._table.error(
                f"the last {counts} columns may be the labels; say with --labels"
            )
        return self._free[-fitting[0] :] if fitting else []

    def _from_columns(self, found: LabelColumns, labels: list[str] | None = None) -> Rankings:
        names = [column.header for column in found.columns]
        meaning = self._options.columns
        stated = None
        if headers.has_prefix(names[0], headers.RANK):
            stated, names = "ranks", [name[len(headers.RANK) :] for name in names]
        elif headers.ordering_place(names[0]) is not None or (found.holds_names and not meaning):
            stated = "orderings"
        elif not self._table.has_header:
            names = self._named or default_labels(len(names))
        if stated and meaning not in (None, stated):
            raise self._table.header_error(
                f"the headers say {stated}, but --columns says {meaning}"
            )
        if (stated or meaning) == "ranks":
            return found.as_ranks(names)
        if (stated or meaning) is None:
            return found.undecided(names)
        declared = headers.declared_labels(names[0])
        given = labels or (self._named if stated and self._named != names else None)
        rankings = found.as_orderings(declared or (given if found.holds_names else None))
        if not declared and not found.holds_names:  # numbers refer to labels by position
            positional = labels or (self._named if not self._table.has_header else None)
            if positional and len(positional) == len(rankings.labels):
                rankings.labels = positional
        return rankings

    def _from_ranking_column(self, column: Column, chosen: list[Column]) -> Rankings:
        table, texts = self._table, self._types.texts(column)
        listed = self._named if len(self._named) > 1 and not chosen else None
        labels = listed or headers.declared_labels(column.header)
        labels = labels or ranking_text.labels_in(texts, table.path, table.lines)
        ranking_text.check_labels(labels, len(texts), table.path, table.header_line)
        if self._options.label_count not in (None, len(labels)):
            cause = (
                f"--labels says {self._options.label_count}, but the rankings have {len(labels)}"
            )
            raise table.header_error(cause)
        chosen = chosen or self._twin_columns(labels)
        if not chosen and not headers.is_ranking(column.header) and not self._named:
            chosen = self._trailing_columns()  # the column may only look like rankings
        if chosen:
            named = [
                c.header[len(headers.RANK) :] if headers.is_reserved(c.header) else c.header
                for c in chosen
            ]
            labels = named if set(named) == set(labels) else labels
        parser = ranking_text.RankingParser(labels, table.path)
        parser.feed(texts, table.lines)
        y = parser.result()
        unclear = np.array(
            [text is not None and ranking_text.is_survey_list(text) for text in texts], dtype=bool
        )
        unclear &= y.ndim == 2 and np.isnan(y).any(axis=1)
        rankings = Rankings(y, labels, unclear)
        if chosen:
            self._check_agreement(rankings, self._take(chosen), texts)
        return rankings

    def _twin_columns(self, labels: list[str]) -> list[Column]:
        """Columns beside a ranking column that give the same ranks again."""
        # One name too many, so that a longer run of L1, L2, … is not taken in part.
        for names in (labels, default_labels(len(labels) + 1)):
            named = [column for column in self._free if column.header in names]
            if len(named) == len(labels) and all(map(self._is_rank_like, named)):
                return named
        m = len(labels)
        rank_like = [self._is_rank_like(column) for column in self._free]
        for start in reversed(range(len(self._free) - m + 1)):
            run = self._free[start : start + m]
            if all(rank_like[start : start + m]) and self._are_permutations(run):
                return run
        return []

    def _is_rank_like(self, column: Column) -> bool:
        numbers = self._types.numbers(column)
        return numbers is not None and bool((np.nan_to_num(numbers) % 0.5 == 0).all())

    def _check_agreement(
        self, rankings: Rankings, twin: LabelColumns, texts: Sequence[str | None]
    ) -> None:
        """The ranking column settles whether its twin holds ranks or orderings."""
        expected, labels = encodings.to_preferences(rankings.y), rankings.labels
        readings = []
        if not twin.holds_names and len(twin.columns) != len(labels):
            raise self._disagreement(twin, "they have different numbers of labels", None)
        if self._options.columns or headers.is_reserved(twin.columns[0].header):
            readings.append(self._from_columns(twin, labels).y)
        elif twin.holds_names:
            readings.append(twin.as_orderings(labels).y)
        else:
            readings.append(twin.as_ranks([column.header for column in twin.columns]).y)
            if encodings.is_complete(readings[0]).all() and twin.columns[0].header not in labels:
                readings.append(encodings.ranks_of(readings[0]))
        if readings[0].shape[1] != len(labels):
            raise self._disagreement(twin, "the columns number more labels", None)
        wrong = min(
            ((encodings.to_preferences(y) != expected).any(axis=(1, 2)) for y in readings),
            key=np.count_nonzero,
        )
        if wrong.any():
            row = int(wrong.argmax())
            values = ",".join(self._types.texts(column)[row] or "" for column in twin.columns)
            raise self._disagreement(
                twin, f"{shown(texts[row] or cells.UNKNOWN)} against {values}", row
            )

    def _disagreement(self, twin: LabelColumns, detail: str, row: int | None) -> FormatError:
        names = shown(",".join(column.header for column in twin.columns))
        return self._table.error(
            f"the ranking column and the columns {names} disagree: {detail}. "
            "Mend the file, leave one out with --ignore, or make the text a feature with --nominal",
            row,
        )


def looks_like_rankings(texts: Sequence[str | None]) -> bool:
    """Whether most cells are like a>b, or all list the same labels like a;b;c."""
    filled = [text for text in texts if text is not None]
    if 2 * sum(bool(">" in text and _CHAIN.fullmatch(text)) for text in filled) > len(filled):
        return True
    if not filled or not all(map(ranking_text.is_survey_list, filled)):
        return False
    return (
        len({frozenset(ranking_text.split_labels(text)) for text in filled}) == 1 < len(set(filled))
    )
