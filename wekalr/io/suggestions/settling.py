"""Completing a layout where the file fixes what its columns hold, and which end is best."""

from dataclasses import replace
from itertools import chain

import numpy as np

from wekalr.data.features import folded
from wekalr.errors import FormatError, listed
from wekalr.io import headers, ranking_text
from wekalr.io.formats.tables import cells
from wekalr.io.layouts.layout import Layout
from wekalr.io.layouts.lists import list_texts, sample_of, syntax_with
from wekalr.io.suggestions import vocabulary
from wekalr.io.suggestions.list_columns import usual_separator
from wekalr.io.suggestions.sample import Cells, Sample, hardly_repeat
from wekalr.io.suggestions.vocabulary import Place
from wekalr.io.suggestions.wording import Heading, Wording, scale_of, wording_of
from wekalr.io.words import words_of
from wekalr.rankings import encodings

_VALUES = ("scores", "costs")
_WHICH_END = (
    "leave open which end is best. Say --columns scores if it is the highest number or the last "
    "place, and else --columns ranks or --columns orderings; or list the places with --places"
)


def settled(sample: Sample, layout: Layout, is_named: bool) -> Layout:
    """Return the layout in full, or raise an error that says what is open.

    `is_named` says that the user has pointed at the columns, so they do hold rankings.
    """
    meaning = sample.options.columns
    if layout.holds is not None:
        if layout.is_ours and meaning not in (None, layout.holds):
            cause = f"the headers say {layout.holds}, but --columns says {meaning}"
            raise sample.table.header_error(cause)
        return layout
    if len(layout.columns) == 1:
        return _settled_lists(sample, layout, is_named)
    heading = Heading(sample.table, layout.columns)
    if meaning == "orderings" or (meaning != "ranks" and _holds_labels(sample, layout, heading)):
        return _settled_orderings(sample, layout, heading)
    return _settled_ranks(sample, layout, heading, is_named)


def _open(sample: Sample, layout: Layout, cause: str) -> FormatError:
    names = listed(column.header for column in layout.columns)
    noun = "columns" if len(layout.columns) > 1 else "lists in"
    return sample.table.header_error(f"the {noun} {names} {cause}")


def _is_reversed(meaning: str | None, wording: Wording) -> bool:
    """Scores and costs state the direction. Ranks and orderings follow the question's words."""
    return meaning == "scores" if meaning in _VALUES else wording.direction < 0


def _holds_labels(sample: Sample, layout: Layout, heading: Heading) -> bool:
    """Whether the cells name labels. Codes are ranks, and so are texts like "4. Platz"."""
    if any(column.value_labels for column in layout.columns):
        return heading.names_places and layout.columns[0].shows_labels
    if heading.names_places:
        return sample.cells_of(layout.columns) is not Cells.NUMBERS
    if sample.cells_of(layout.columns) is not Cells.NAMES:
        return False
    return heading.is_numbered or not has_numbered_cells(sample, layout)


def has_numbered_cells(sample: Sample, layout: Layout) -> bool:
    """Return whether each cell has a number that could be a rank, like "4. Platz" or "Site 2"."""
    each = [sample.ranks(column) for column in layout.columns]
    return all(ranks is not None and not (ranks > len(each)).any() for ranks in each)


def _settled_orderings(sample: Sample, layout: Layout, heading: Heading) -> Layout:
    meaning = sample.options.columns
    wording = heading.wording()
    size = len(layout.columns)
    if heading.names_places and meaning not in _VALUES:
        places = vocabulary.counted_from_ends(heading.places)
        has_worst = any(place.end < 0 and place.counts_from_end for place in places)
        if has_worst and len(set(chain(*sample.answers(layout.columns)))) > size:
            cause = (
                "may hold the best and the worst of more items; name them with --best and --worst"
            )
            raise _open(sample, layout, cause)
        ranks = vocabulary.ranks_of_places(places, size, wording.direction)
        is_clear = ranks is not None and len(set(ranks)) == size
        if is_clear and (meaning or wording.is_accounted_for):
            columns = [layout.columns[at] for at in np.argsort(ranks or [])]
            return replace(layout, columns=columns, holds="orderings")
    if meaning is None:
        # A user who lists the columns gives their order. Their position in the file gives none.
        is_in_doubt = wording.may_reverse or any(wording_of(x).may_reverse for x in heading.own)
        if heading.names_places or heading.is_grid_of_labels or is_in_doubt:
            raise _open(sample, layout, _WHICH_END)
        if not layout.is_listed:
            cause = "have no known order. List them best first with --labels or --places, or say "
            raise _open(sample, layout, f"{cause}--columns orderings if they stand so")
    columns = layout.columns
    follows_list = layout.is_listed and meaning not in _VALUES and not heading.names_places
    has_order = heading.is_numbered or (heading.names_places and len(heading.numbers) == size)
    if has_order and not follows_list:
        columns = [columns[at] for at in np.argsort(heading.numbers, kind="stable")]
    step = -1 if _is_reversed(meaning, wording) else 1
    return replace(layout, columns=columns[::step], holds="orderings")


def _settled_ranks(sample: Sample, layout: Layout, heading: Heading, is_named: bool) -> Layout:
    meaning = sample.options.columns
    places = _places_in_cells(sample, layout)
    if meaning in _VALUES:
        numbers = {text: float(p.number) for text, p in places.items() if p.number is not None}
        return replace(layout, holds=meaning, number_of=numbers)

    scales = set(map(scale_of, layout.columns))
    wording = heading.wording(*scales)
    if meaning is None and not wording.is_accounted_for:
        raise _open(sample, layout, _WHICH_END)
    if places:
        return replace(layout, holds="ranks", number_of=_ranks_of_words(sample, layout, wording))
    if meaning is None:
        is_asked_so = heading.is_grid_of_labels and (
            heading.speaks_of_ranking or wording.direction != 0
        )
        is_coded_so = wording_of(*scales).direction != 0
        are_ranks = hardly_repeat(sample.answers([c.as_codes() for c in layout.columns]))
        is_plain = is_named and not heading.questions[0] and not heading.names_places
        is_fixed = are_ranks and (is_asked_so or is_coded_so)
        if not is_fixed and not (is_plain and _reads_alike_both_ways(sample, layout)):
            cause = "may hold ranks, orderings, scores or costs. Say which with --columns"
            raise _open(sample, layout, cause)
    return replace(layout, holds="ranks", is_reversed=wording.direction < 0)


def _places_in_cells(sample: Sample, layout: Layout) -> dict[str, Place]:
    """Return the place that each folded text names, if some are in words. Slips are left out."""
    columns = [c for c in layout.columns if not c.value_labels]
    if not any(map(sample.is_text, columns)):
        return {}
    codes = sample.options.unranked_texts
    blanked = (sample.types.blank_out(column, codes) for column in columns)
    texts = {text for column in blanked for text in sample.types.texts(column).values if text}
    places = {text: vocabulary.place_in(words_of(text)) for text in texts if text[0] != "-"}
    known = {place.number for place in places.values() if place and place.is_known}
    kept = {}
    for text, place in places.items():
        if place and (place.is_known or place.number not in known):  # 2x beside 2 is a slip
            kept[folded(text)] = place
    return kept if any(place.is_in_words for place in kept.values()) else {}


def _ranks_of_words(sample: Sample, layout: Layout, wording: Wording) -> dict[str, float]:
    size = len(layout.columns)
    meaning = sample.options.columns
    places = _places_in_cells(sample, layout)
    places = {text: p for text, p in places.items() if p.number is None or 0 < p.number <= size}
    ranks = vocabulary.ranks_of_places(list(places.values()), size, wording.direction)
    if meaning is None and sample.cells_of(layout.columns) is not Cells.RANK_WORDS:
        raise _open(sample, layout, _WHICH_END)
    if meaning is None:
        known = {text for text, place in places.items() if place.is_known}
    else:
        known = set(places)
    if ranks is None and (meaning is None or None in (place.number for place in places.values())):
        raise _open(sample, layout, _WHICH_END)
    ranks = ranks or [float(place.number or 0) for place in places.values()]
    rank_of = {text: rank for text, rank in zip(places, ranks, strict=True) if text in known}

    texts = {text for column in layout.columns for text in sample.types.texts(column).values}
    unranked = [text for text in texts if text and vocabulary.UNRANKED.fullmatch(text)]
    has_worst = any(place.end < 0 and place.counts_from_end for place in places.values())
    if has_worst and sample.options.unranked == "last" and (unranked or None in texts):
        cause = "a blank cannot go below the worst; say --unranked unknown"
        raise sample.table.error(cause, None, {"unranked": "unknown"})
    return rank_of | dict.fromkeys(map(folded, unranked), np.nan)


def _reads_alike_both_ways(sample: Sample, layout: Layout) -> bool:
    """Whether every row is a permutation that means the same as ranks and as an ordering."""
    each = [sample.types.plain_numbers(column, "a rank") for column in layout.columns]
    values = np.column_stack(each)
    ranks = encodings.dense_ranks(values)
    are_permutations = (values == ranks).all() or (values + 1 == ranks).all()
    return bool(are_permutations and (ranks == encodings.ranks_of(ranks)).all())


def _settled_lists(sample: Sample, layout: Layout, is_named: bool) -> Layout:
    options = sample.options
    meaning = options.columns
    (column,) = layout.columns
    declared = layout.labels or headers.declared_labels(column.header) or []
    texts = sample_of(sample.types, list_texts(sample.types, column, options))
    separator = options.list_separator or usual_separator(texts, declared, layout.is_ours)
    syntax = syntax_with(separator, texts, declared)
    names = set(chain(*map(syntax.names, texts)))
    heading = Heading(sample.table, layout.columns)
    wording = Wording() if layout.is_ours else heading.wording()
    layout = replace(layout, separator=separator, is_reversed=_is_reversed(meaning, wording))

    if names and not declared and all(map(cells.is_number, names)):
        if meaning in ("ranks", *_VALUES):
            return replace(layout, holds=meaning)
        if meaning is None and separator not in (None, ";"):
            cause = "may hold ranks or orderings. Say --columns ranks or --columns orderings"
            raise _open(sample, layout, cause)
    if meaning is None and not layout.is_ours:
        # The sign in a>b says which is better, whatever number the header has.
        are_chains = separator is None and any(map(ranking_text.is_chain, texts))
        is_asked_so = is_named or heading.speaks_of_ranking or wording.direction != 0
        is_fixed = are_chains or (is_asked_so and not wording.has_stray_number)
        if wording.may_reverse or not is_fixed or syntax.has_points(texts):
            raise _open(sample, layout, _WHICH_END)
    return replace(layout, holds="lists")
