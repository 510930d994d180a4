"""Completing a layout where the file fixes what its columns hold, and which end is best."""

from dataclasses import replace
from itertools import chain

import numpy as np

from wekalr.data.features import folded
from wekalr.errors import FormatError, listed
from wekalr.io import headers, ranking_text
from wekalr.io.formats.tables import cells
from wekalr.io.layouts.layout import Layout
from wekalr.io.layouts.lists import Syntax, list_texts, sample_of, syntax_with
from wekalr.io.raw_table import Column
from wekalr.io.suggestions import vocabulary
from wekalr.io.suggestions.list_columns import usual_separator
from wekalr.io.suggestions.sample import Cells, Sample, hardly_repeat
from wekalr.io.suggestions.vocabulary import Place
from wekalr.io.suggestions.wording import Heading, Wording, scale_of, wording_of
from wekalr.io.words import words_of

_VALUES = ("scores", "costs")
_WHICH_END = (
    "leave open which end is best. Say `columns='scores'` if it is the highest number or the last "
    "place, and else `columns='ranks'` or `columns='orderings'`; or list the places with `places=`"
)


def settled(sample: Sample, layout: Layout, is_named: bool) -> Layout:
    """Return the layout in full, or raise an error that says what is open.

    `is_named` says that the user has pointed at the columns, so they do hold rankings.
    """
    meaning = sample.options.columns
    if layout.holds is not None:
        if layout.is_ours and meaning not in (None, layout.holds):
            cause = f"the headers say {layout.holds}, but `columns=` says {meaning}"
            raise sample.table.header_error(cause)
        return layout
    if len(layout.columns) == 1:
        return _settled_lists(sample, layout, is_named)
    heading = Heading(sample.table, layout.columns)
    if meaning == "orderings" or (
        meaning != "ranks" and holds_labels(sample, layout.columns, heading)
    ):
        return _settled_orderings(sample, layout, heading)
    return _settled_ranks(sample, layout, heading)


def _ambiguity(sample: Sample, layout: Layout, cause: str) -> FormatError:
    names = listed(column.header for column in layout.columns)
    noun = "columns" if len(layout.columns) > 1 else "lists in"
    return sample.table.header_error(f"the {noun} {names} {cause}")


def _is_reversed(meaning: str | None, wording: Wording) -> bool:
    """Scores and costs state the direction. Ranks and orderings follow the question's words."""
    return meaning == "scores" if meaning in _VALUES else wording.direction < 0


def holds_labels(sample: Sample, columns: list[Column], heading: Heading) -> bool:
    """Return whether the cells name labels. Codes are ranks, and so are texts like "4. Platz"."""
    if columns[0].value_labels:
        return heading.names_places and columns[0].shows_labels
    if heading.names_places:
        return sample.cells_of(columns) is not Cells.NUMBERS
    if sample.cells_of(columns) is not Cells.NAMES:
        return False
    ranks_by_column = [sample.ranks(column) for column in columns]
    may_be_ranks = all(
        ranks is not None and not (ranks > len(ranks_by_column)).any() for ranks in ranks_by_column
    )
    return heading.is_numbered or not may_be_ranks


def _settled_orderings(sample: Sample, layout: Layout, heading: Heading) -> Layout:
    meaning = sample.options.columns
    wording = heading.wording()
    if heading.names_places and meaning not in _VALUES:
        _refuse_best_and_worst(sample, layout, heading)
        ranks = vocabulary.ranks_of_places(heading.places, len(layout.columns), wording.direction)
        are_different = ranks is not None and len(set(ranks)) == len(ranks)
        if are_different and (meaning or wording.is_accounted_for):
            columns = [layout.columns[index] for index in np.argsort(ranks or [])]
            return replace(layout, columns=columns, holds="orderings")
    if meaning is None:
        _require_listed_order(sample, layout, heading)
    follows_list = layout.is_listed and meaning not in _VALUES and not heading.names_places
    columns = layout.columns if follows_list else heading.by_number()
    step = -1 if _is_reversed(meaning, wording) else 1
    return replace(layout, columns=columns[::step], holds="orderings")


def _refuse_best_and_worst(sample: Sample, layout: Layout, heading: Heading) -> None:
    """Refuse a best and a worst column if labels that no column names may lie between them."""
    places = vocabulary.counted_from_ends(heading.places)
    has_worst = any(place.end < 0 and place.counts_from_end for place in places)
    if has_worst and len(set(chain(*sample.answers(layout.columns)))) > len(places):
        cause = "may hold the best and the worst of more items; name them with `best=` and `worst=`"
        raise _ambiguity(sample, layout, cause)


def _require_listed_order(sample: Sample, layout: Layout, heading: Heading) -> None:
    """Refuse columns that the user has not listed, since their place in the file gives no order."""
    wordings = [heading.wording(), *map(wording_of, heading.names)]
    may_reverse = any(wording.may_reverse for wording in wordings)
    if may_reverse or heading.names_places or heading.is_grid_of_labels:
        raise _ambiguity(sample, layout, _WHICH_END)
    if not layout.is_listed:
        cause = (
            "have no known order. List them best first with `labels=` or `places=`, or say "
            "`columns='orderings'` if they stand so"
        )
        raise _ambiguity(sample, layout, cause)


def _settled_ranks(sample: Sample, layout: Layout, heading: Heading) -> Layout:
    meaning = sample.options.columns
    places = _places_in_cells(sample, layout)
    if meaning in _VALUES:
        numbers = {text: float(p.number) for text, p in places.items() if p.number is not None}
        return replace(layout, holds=meaning, number_of=numbers)
    scales = set(map(scale_of, layout.columns))
    wording = heading.wording(*scales)
    has_unknown_words = bool(places) and sample.cells_of(layout.columns) is not Cells.RANK_WORDS
    if meaning is None and (has_unknown_words or not wording.is_accounted_for):
        raise _ambiguity(sample, layout, _WHICH_END)
    if places:
        rank_of = _ranks_of_words(sample, layout, places, wording.direction)
        return replace(layout, holds="ranks", number_of=rank_of)
    if meaning is None and not _numbers_are_surely_ranks(sample, layout, heading, scales):
        cause = "may hold ranks, orderings, scores or costs. Say which with `columns=`"
        raise _ambiguity(sample, layout, cause)
    return replace(layout, holds="ranks", is_reversed=wording.direction < 0)


def _numbers_are_surely_ranks(
    sample: Sample, layout: Layout, heading: Heading, scales: set[str]
) -> bool:
    """Return whether the wording or the value labels show ranks, and those hardly repeat."""
    asks_for_ranking = heading.speaks_of_ranking or heading.wording().direction != 0
    labels_name_an_end = wording_of(*scales).direction != 0
    is_shown = (heading.is_grid_of_labels and asks_for_ranking) or labels_name_an_end
    return is_shown and hardly_repeat(sample.answers([c.as_codes() for c in layout.columns]))


def _texts_in(sample: Sample, layout: Layout) -> set[str | None]:
    codes = sample.options.unranked_texts
    columns = (sample.types.blank_out(column, codes) for column in layout.columns)
    return {text for column in columns for text in sample.types.texts(column).values}


def _places_in_cells(sample: Sample, layout: Layout) -> dict[str, Place]:
    """Return the place that each folded text names, if some are in words. Slips are left out."""
    if layout.columns[0].value_labels or not any(map(sample.is_text, layout.columns)):
        return {}
    places = {}
    for text in filter(None, _texts_in(sample, layout)):
        if not text.startswith("-") and (place := vocabulary.place_in(words_of(text))):
            places[folded(text)] = place
    known = {place.number for place in places.values() if place.is_known}
    # 2x beside 2 is a slip.
    kept = {text: p for text, p in places.items() if p.is_known or p.number not in known}
    return kept if any(place.is_in_words for place in kept.values()) else {}


def _ranks_of_words(
    sample: Sample, layout: Layout, places: dict[str, Place], direction: int
) -> dict[str, float]:
    size = len(layout.columns)
    is_stated = sample.options.columns is not None
    places = {
        text: place
        for text, place in places.items()
        if place.number in (None, *range(1, size + 1)) and (place.is_known or is_stated)
    }
    ranks = vocabulary.ranks_of_places(list(places.values()), size, direction)
    if ranks is None:
        ranks = [float(place.number or 0) for place in places.values()]
        if not is_stated or 0 in ranks:
            raise _ambiguity(sample, layout, _WHICH_END)
    texts = _texts_in(sample, layout)
    unranked = list(filter(vocabulary.UNRANKED.fullmatch, filter(None, texts)))
    has_worst = any(place.end < 0 and place.counts_from_end for place in places.values())
    if has_worst and sample.options.unranked == "last" and (unranked or None in texts):
        cause = "a blank cannot go below the worst; say `unranked='unknown'`"
        raise sample.table.error(cause, None, {"unranked": "unknown"})
    return dict(zip(places, ranks, strict=True)) | dict.fromkeys(map(folded, unranked), np.nan)


def _settled_lists(sample: Sample, layout: Layout, is_named: bool) -> Layout:
    options = sample.options
    meaning = options.columns
    (column,) = layout.columns
    declared = layout.labels or headers.declared_labels(column.header) or []
    texts = sample_of(sample.types, list_texts(sample.types, column, options))
    separator = options.list_separator or usual_separator(texts, declared, layout.is_ours)
    syntax = syntax_with(separator, texts, declared)
    heading = Heading(sample.table, layout.columns)
    wording = Wording() if layout.is_ours else heading.wording()
    layout = replace(layout, separator=separator, is_reversed=_is_reversed(meaning, wording))

    names = set(chain(*map(syntax.names, texts)))
    if names and not declared and all(map(cells.is_number, names)):
        if meaning in ("ranks", *_VALUES):
            return replace(layout, holds=meaning)
        if meaning is None and separator not in (None, ";"):
            cause = "may hold ranks or orderings. Say `columns='ranks'` or `columns='orderings'`"
            raise _ambiguity(sample, layout, cause)
    if not (meaning or layout.is_ours or _lists_have_known_ends(heading, syntax, texts, is_named)):
        raise _ambiguity(sample, layout, _WHICH_END)
    return replace(layout, holds="lists")


def _lists_have_known_ends(
    heading: Heading, syntax: Syntax, texts: list[str], is_named: bool
) -> bool:
    wording = heading.wording()
    if wording.may_reverse or syntax.has_points(texts):
        return False
    if syntax.separator is None and any(map(ranking_text.is_chain, texts)):
        return True  # the sign in a>b says which is better, whatever number the header has
    asks_for_ranking = is_named or heading.speaks_of_ranking or wording.direction != 0
    return asks_for_ranking and not wording.has_stray_number
