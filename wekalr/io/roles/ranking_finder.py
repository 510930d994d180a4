"""Finding the rankings among a table's columns, without guessing what they mean."""

from collections.abc import Sequence

import numpy as np

from wekalr.data.dataset import default_labels, first_repeat
from wekalr.errors import FormatError, listed, shown
from wekalr.io import headers, ranking_text
from wekalr.io.options import ReadOptions
from wekalr.io.rank_words import rank_in
from wekalr.io.raw_table import Column, RawTable, is_called
from wekalr.io.roles.column_types import ColumnTypes
from wekalr.io.roles.label_columns import LabelColumns, Rankings, holds_permutations
from wekalr.io.roles.signs import Signs
from wekalr.io.tables import cells
from wekalr.rankings import encodings


class RankingFinder:
    """Takes the columns that hold the rankings out of `free`, and leaves the features."""

    def __init__(
        self,
        table: RawTable,
        types: ColumnTypes,
        free: list[Column],
        options: ReadOptions,
        features: list[Column],
    ) -> None:
        """`features` are the columns that the user has said are features."""
        self._table, self._types, self._free, self._options = table, types, free, options
        self._named = options.label_names(
            [n for column in free for n in (column.header, column.question)]
        )
        self._features = features
        self._signs = Signs(table, types, options, features)

    def find(self) -> Rankings | None:
        table = self._table
        if table.rankings is not None:
            unclear = np.zeros(len(table.rankings), dtype=bool)
            return Rankings(table.rankings, table.labels, unclear, table.named)
        chosen = self._stated_columns() or self._chosen_columns()
        column = self._ranking_column(chosen)
        if column is not None:
            self._free.remove(column)
            return self._from_ranking_column(column, chosen)
        if not chosen and (chosen := self._signs.label_columns(self._free)):
            table.notes.append(
                f"The label columns are taken to be {listed(c.header for c in chosen)} (--labels)."
            )
        if not chosen:
            self._signs.refuse_near_misses(self._free)
            return None
        found = self._take(chosen)
        rankings = self._from_columns(found)
        is_ours = headers.is_reserved(chosen[0].header)
        if found.base is not None and not found.in_words and (found.base == 0 or not is_ours):
            table.notes.append(f"The numbers in the label columns count from {found.base}.")
        return rankings

    def _take(self, columns: Sequence[Column]) -> LabelColumns:
        for column in columns:
            self._free.remove(column)
        return LabelColumns(self._table, self._types, columns, self._options)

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
        by_header = {c.item: c for c in self._free if c.item} | by_header
        count = self._options.label_count or (None if self._named else self._table.label_count)
        if len(grid := [c for c in self._free if c.item and [c.question] == self._named]) > 1:
            return grid
        if len(self._named) > 1 and all(name in by_header for name in self._named):
            if len(set(self._named)) < len(self._named):
                raise self._table.header_error("--labels names a column twice")
            return [by_header[name] for name in self._named]
        if count is None and (self._table.has_header or len(self._named) < 2):
            return []
        count = count or len(self._named)
        candidates = [column for column in self._free if not self._signs.holds_rankings(column)]
        if len(candidates) < len(self._free):  # they may only repeat a ranking column
            return candidates[-count:] if self._are_permutations(candidates[-count:]) else []
        if count > len(candidates):
            raise self._table.header_error(
                f"--labels asks for {count} of {len(candidates)} columns"
            )
        return candidates[-count:]

    def _ranking_column(self, chosen: list[Column]) -> Column | None:
        others = [column for column in self._free if column not in chosen]
        found = [
            column
            for column in others
            if len(self._named) == 1 and is_called(column, self._named[0])
        ]
        found = found or [
            c for c in others if headers.is_ranking(c.header) and not self._is_numeric(c)
        ]
        if not found and (found := self._signs.ranking_columns(others)):
            self._table.notes.append(
                f"The rankings are taken to be the column {shown(found[0].header)} (--labels)."
            )
        if len(found) > 1:
            both = " and ".join(shown(column.header) for column in found)
            raise self._table.header_error(f"{both} hold rankings; name one with --labels")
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

    def _are_permutations(self, columns: Sequence[Column]) -> bool:
        if len(columns) < 2 or any(headers.has_prefix(c.header, headers.AS_IS) for c in columns):
            return False
        numbers = LabelColumns(self._table, self._types, columns, self._options).numbers
        return numbers is not None and holds_permutations(numbers)

    def _from_columns(self, found: LabelColumns, labels: list[str] | None = None) -> Rankings:
        names = [column.header for column in found.columns]
        meaning = self._options.columns
        stated = None
        if headers.has_prefix(names[0], headers.RANK):
            stated, names = "ranks", [name[len(headers.RANK) :] for name in names]
        elif headers.ordering_place(names[0]) is not None:
            stated = "orderings"
        else:
            names = self._label_names(found.columns)
            stated = None if meaning else self._inferred_meaning(found)
        if stated and meaning not in (None, stated):
            raise self._table.header_error(
                f"the headers say {stated}, but --columns says {meaning}"
            )
        if (stated or meaning) == "ranks":
            return found.as_ranks(names)
        if meaning in ("scores", "costs"):
            return found.as_costs(names, -1 if meaning == "scores" else 1)
        if (stated or meaning) is None:
            return found.undecided(names)
        declared = headers.declared_labels(names[0])
        given = labels or (self._named if stated and self._names_labels(found) else None)
        rankings = found.as_orderings(declared or (given if found.holds_names else None))
        if not declared and not found.holds_names:  # numbers refer to labels by position
            positional = labels or (self._named if not self._table.has_header else None)
            if positional and len(positional) == len(rankings.labels):
                rankings.labels = positional
        return rankings

    def _names_labels(self, found: LabelColumns) -> bool:
        """Whether --labels lists the labels, and not these columns."""
        return not all(
            any(is_called(c, name) or c.item == name for c in found.columns) for name in self._named
        )

    def _label_names(self, columns: list[Column]) -> list[str]:
        if not self._table.has_header:
            return self._named or default_labels(len(columns))
        items = [column.item for column in columns]
        is_grid = all(items) and first_repeat(items) is None
        return items if is_grid else [column.header for column in columns]

    def _inferred_meaning(self, found: LabelColumns) -> str | None:
        """Only where the cells, or the kind of export, leave no doubt."""
        items = [column.item for column in found.columns]
        # In a grid, the items are either the labels or the places.
        items_are_places = all(
            rank_in(item, surely=True) or cells.is_number(item) for item in items
        )
        of_labels = all(items) and not items_are_places
        if found.in_words or (of_labels and found.holds_top_ranks):
            self._table.notes.append(
                "Each label column is read as the ranks of one label (--columns)."
            )
            return "ranks"
        if not found.holds_names:
            return None
        if of_labels:
            raise self._table.header_error(
                f"the columns are a grid of {listed(items)}, but their cells are not ranks "
                "that wekalr "
                "knows, like 1 or 1st choice. Write them as numbers, or say --columns orderings if "
                "the cells are the labels"
            )
        self._table.notes.append(
            "The label columns are read as orderings: each cell names a label."
        )
        return "orderings"

    def _from_ranking_column(self, column: Column, chosen: list[Column]) -> Rankings:
        table, texts = self._table, self._signs.ranking_texts(column)
        given = self._named if len(self._named) > 1 and not chosen else None
        labels = given or headers.declared_labels(column.header)
        labels = labels or ranking_text.labels_in(texts, table.path, table.lines)
        ranking_text.check_labels(labels, len(texts), table.path, table.header_line)
        if self._options.label_count not in (None, len(labels)):
            cause = (
                f"--labels says {self._options.label_count}, but the rankings have {len(labels)}"
            )
            raise table.header_error(cause)
        chosen = chosen or self._twin_columns(labels)
        if not chosen and not headers.is_ranking(column.header) and not self._named:
            chosen = self._signs.trailing_columns(
                self._free
            )  # the column may only look like rankings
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
        rankings = Rankings(y, labels, unclear, parser.named())
        if chosen:
            self._check_agreement(rankings, self._take(chosen), texts)
            table.notes.append(
                f"The columns {listed(c.header for c in chosen)} repeat the rankings, and "
                "are left out."
            )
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
        numbers = self._types.numbers(column) if column not in self._features else None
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
