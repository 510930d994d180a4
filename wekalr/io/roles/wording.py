"""What the headers of a question's columns say about places, and about which end is best."""

from collections.abc import Sequence
from functools import cached_property

from wekalr.errors import FormatError, listed, shown
from wekalr.io import headers, words
from wekalr.io.raw_table import Column, RawTable
from wekalr.io.words import Place


class Wording:
    """Scores and costs state the direction. Ranks and orderings follow the words, if they can."""

    def __init__(
        self, table: RawTable, columns: Sequence[Column], meaning: str | None, is_listed: bool
    ) -> None:
        self._table, self._columns, self._meaning = table, columns, meaning
        self._is_listed = is_listed
        self.is_ours = headers.is_reserved(columns[0].header)
        self._own = [column.item or column.header for column in columns]
        self._shared, self._differing = words.split_shared(self._own)

    @cached_property
    def header_places(self) -> list[Place] | None:
        """The place of each column, if every word in which their headers differ is understood."""
        found = [words.place_in(each) for each in self._differing]
        return [place for place in found if place] if all(found) else None

    @property
    def names_places(self) -> bool:
        """Whether the headers are surely places, like Choice 1 or Second, and not Q1_1."""
        places = self.header_places or []
        is_worded = any(place.is_in_words for place in places)
        return (self.is_ours and headers.ordering_place(self._own[0]) is not None) or bool(
            places and (is_worded or words.speaks_of_ranking(self._shared))
        )

    @property
    def moves_places(self) -> bool:
        """Whether the columns, read as places, do not stand in their order."""
        return self.names_places and self.places() != sorted(self.places())

    def direction(self, size: int | None = None) -> int:
        """1 if the first or lowest is best, -1 if it is worst, 0 if nothing says."""
        if self._meaning in ("scores", "costs") or self.is_ours:
            return -1 if self._meaning == "scores" else 1
        size = size or len(self._columns)
        questions = dict.fromkeys(f"{c.question} . {c.scale}" for c in self._columns)
        said = {text: words.direction_in(text, size) for text in (self._shared, *questions)}
        # An item's name, or a title, may hold any word, so there only a statement counts.
        others = [self._table.titles, *(self._own if self.header_places is None else ())]
        said |= {text: way for text in others if (way := words.direction_in(text, size))}
        found = set(said.values()) - {0}
        if len(found) > 1 or None in found:
            if self._meaning is None:
                raise self._unsure(next(text for text in said if said[text] != 0))
            return 0
        if found == {-1}:
            self._table.notes.append(
                "By the question's words, the highest or last is best (--columns)."
            )
        return sum(filter(None, found))

    def ranks_of(self, places: Sequence[Place]) -> list[float]:
        """The rank of each of the places that the cells or the headers name."""
        direction, size = self.direction(), len(self._columns)
        ranks = None
        if self._meaning not in ("scores", "costs"):
            ranks = words.ranks_of_places(places, size, direction)
        if (
            ranks is None
            and self._meaning is not None
            and all(p.number is not None for p in places)
        ):
            ranks = [float((direction or 1) * (place.number or 0)) for place in places]
        if ranks is None:
            raise self._unsure(", ".join(self._own))
        return ranks

    def places(self) -> list[float]:
        """The rank that each column gives the label that it names."""
        places = [words.place_in(each, surely=True) for each in self._differing]
        numbers = sorted(-1 if p is None or p.number is None else p.number for p in places)
        is_a_count = numbers in (list(range(len(numbers))), list(range(1, len(numbers) + 1)))
        if not self.is_ours and (self.names_places or (is_a_count and not self._is_listed)):
            return self.ranks_of([place for place in places if place])
        if sorted(p.end for p in places if p and p.number is None) == [-1, 1]:
            raise self.needs_ends()
        said = [words.direction_in(" ".join(each), 0) for each in self._differing]
        if self._meaning is None and not self.is_ours and None in said:
            raise self._unsure(self._own[said.index(None)])
        return [float((self.direction() or 1) * at) for at in range(len(places))]

    def check_has_all_places(self, n_labels: int) -> None:
        """Labels that no column names may lie between the best and the worst."""
        places = words.counted_from_ends(self.header_places or [])
        if n_labels > len(places) and any(p.end < 0 and p.counts_from_end for p in places):
            raise self.needs_ends()

    def needs_ends(self) -> FormatError:
        return self._table.header_error(
            f"the columns {listed(c.header for c in self._columns)} may hold the best and the "
            "worst of several items. Name them with --best and --worst, and any columns of the "
            "items shown with --shown"
        )

    def _unsure(self, text: str) -> FormatError:
        return self._table.header_error(
            f"the words {shown(text.strip(' .'), 120)} leave open which end is best. Say --columns "
            "scores if it is the highest number or the last place, and else --columns ranks or "
            "--columns orderings"
        )
