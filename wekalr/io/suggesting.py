"""Trying the proposed readings of a table, and showing those that work."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, fields
from itertools import chain, islice
from typing import Any

import numpy as np

from wekalr._utils.types import Array
from wekalr.data.dataset import Dataset
from wekalr.data.features import texts_of
from wekalr.errors import FormatError, WekaLRError, command_text, flag_of, listed
from wekalr.io import headers
from wekalr.io.interpreting.datasets import Interpretation, row_in_words
from wekalr.io.layouts.positions import is_bare_sheet
from wekalr.io.opening import Tables
from wekalr.io.options import ReadOptions, code_texts
from wekalr.io.problems import Keywords, combined, remedies_of
from wekalr.io.suggestions.proposals import proposals, readings_of
from wekalr.io.words import on_one_line

_MOST_WITH_RANKINGS = 5
_MOST_PROPOSALS_TRIED = 16
_MOST_ROUNDS_OF_REMEDIES = 4
_ROWS_COMPARED = 200
_FEATURES_SHOWN = 4
# A proposal replaces these, and keeps whatever else the user has said.
_OF_THE_LAYOUT = (
    *("labels", "columns", "costs", "notation", "separator", "places"),
    *("long", "shown", "best", "worst", "draw", "points", "target"),
)
_OF_UNRANKED = ("unranked", "unranked_code")


@dataclass(frozen=True)
class Suggestion:
    """One way to read a table.

    Attributes
    ----------
    options : dict
        The keywords of `read`.
    command : str
        A command that shows this reading. Any other command takes the same flags. For a table in
        memory, it is the call of `read`.
    example : str
        One row in words.
    """

    options: Keywords
    command: str
    example: str


@dataclass(frozen=True)
class _Reading:
    """What is kept of a dataset that was read on trial."""

    options: Keywords
    head: Dataset  # its first rows
    lines: Sequence[int]
    digest: tuple[Any, ...]  # equal for readings that mean the same


def suggestions_for(
    tables: Tables, options: ReadOptions, with_plain: bool = True
) -> list[Suggestion]:
    given = {name: value for name, value in vars(options).items() if value is not None}
    starts = _ways_to_open(tables, given)
    ranked = chain.from_iterable(_ranked_readings(tables, start) for start in starts)
    readings = list(islice(_distinct(ranked), _MOST_WITH_RANKINGS))
    if with_plain:
        plain = chain.from_iterable(_plain_readings(tables, start) for start in starts)
        plain_readings = list(_distinct(plain))
        is_asked_for = options.is_plain or options.target is not None
        readings = plain_readings + readings if is_asked_for else readings + plain_readings
    row = _most_telling_row([each.head for each in readings if each.head.labels])
    return [
        Suggestion(each.options, _command(tables, each.options), _example(each, row))
        for each in readings
    ]


def _ways_to_open(tables: Tables, given: Keywords) -> list[Keywords]:
    """Return the options under which there is a table: each sheet, or with and without a header."""
    try:
        types = tables.types_for(ReadOptions(**given))
    except FormatError as error:
        if not remedies_of(error):
            raise
        return [given | remedy for remedy in remedies_of(error)]
    table = types.table
    if is_bare_sheet(table) and "header" not in given and table.label_count is None:
        columns = (types.sample(column) for column in table.columns)
        if not any(texts[0] in texts[1:] for texts in columns):  # a header would not recur
            return [given, given | {"header": table.header_line}]
    return [given]


def with_suggestions(
    error: FormatError, tables: Tables, options: ReadOptions, with_plain: bool = True
) -> FormatError:
    """Return the error, followed by any readings that would work."""
    lines = [error.cause]
    with suppress(FormatError):
        if suggestions := suggestions_for(tables, options, with_plain):
            lines += in_lines(suggestions)
    return FormatError("\n".join(lines), error.path, error.line)


def in_lines(suggestions: Sequence[Suggestion]) -> list[str]:
    lines = ["These readings fit. Compare each one's row with your data:"]
    for each in suggestions:
        lines += [f"  {each.command}", f"      {each.example}"]
    return lines


def _ranked_readings(tables: Tables, given: Keywords) -> Iterator[_Reading]:
    """Yield the readings with rankings: as the options stand, and then as proposed."""
    try:
        types = tables.types_for(ReadOptions(**given))
    except FormatError:
        return
    given = _with_lists(given, types.table.names())
    for reading in _tried(tables, given):
        if reading.head.labels:
            yield reading
            if "unranked" not in reading.options and _leaves_labels_out(reading.head):
                yield from _tried(tables, reading.options | {"unranked": "last"})
    if types.table.rankings is not None:
        return
    rest = {name: value for name, value in given.items() if name not in _OF_THE_LAYOUT}
    proposed = list(islice(_proposed(tables, given, rest), _MOST_PROPOSALS_TRIED))
    if "columns" in given:
        proposed.sort(key=lambda proposal: proposal.get("columns") != given["columns"])
    for proposal in proposed:
        yield from (each for each in _tried(tables, rest | proposal) if each.head.labels)


def _leaves_labels_out(data: Dataset) -> bool:
    return data.rankings.ndim == 3 or bool(np.isnan(data.rankings).any())


def _proposed(tables: Tables, given: Keywords, rest: Keywords) -> Iterator[Keywords]:
    types = tables.types_for(ReadOptions(**given))
    named = []
    with suppress(WekaLRError):
        interpretation = Interpretation(types, ReadOptions(**given))
        layout = interpretation.reader.named_layout()
        if layout.columns and layout.is_ours:
            return
        named = layout.columns
        if "long" in given:
            for proposal in readings_of(interpretation.reader.chooser.sample, named):
                yield proposal | {"labels": None, "long": given["long"]}
            return
    with suppress(WekaLRError):
        interpretation = Interpretation(types, ReadOptions(**rest))
        yield from proposals(interpretation.reader.chooser, named, interpretation.roles.id_column)


def _plain_readings(tables: Tables, given: Keywords) -> Iterator[_Reading]:
    rest = {name: x for name, x in given.items() if name not in (*_OF_THE_LAYOUT, *_OF_UNRANKED)}
    if "target" in given:
        rest["target"] = given["target"]
    try:
        table = tables.types_for(ReadOptions(**rest)).table
    except FormatError:
        return
    if table.rankings is not None:
        return
    rest = _with_lists(rest, table.names())
    readings = _tried(tables, rest)
    # Nobody wants to be told that a column headed "ranking" could be plain text.
    if given.get("labels") == "none" or not any(map(_is_of_rankings, table.names())):
        readings = chain(readings, _tried(tables, rest | {"labels": "none"}))
    yield from islice((each for each in readings if not each.head.labels), 1)


def _is_of_rankings(header: str) -> bool:
    prefixes = (headers.RANK, headers.ORDERING, headers.COST)
    return headers.is_ranking(header) or any(headers.has_prefix(header, each) for each in prefixes)


def _with_lists(given: Keywords, names: list[str]) -> Keywords:
    """Return the options with a list for each that takes several texts, so that more can join."""
    listed_options = {each.name for each in fields(ReadOptions) if each.metadata["is_list"]}
    options = ReadOptions(**given)
    if options.label_count is not None or options.is_plain:
        listed_options.remove("labels")
    return {
        name: code_texts(value, names) if name in listed_options else value
        for name, value in given.items()
    }


def _tried(
    tables: Tables, keywords: Keywords, rounds: int = _MOST_ROUNDS_OF_REMEDIES
) -> Iterator[_Reading]:
    """Yield the reading with these options, or else those that its problems' remedies lead to."""
    keywords = {name: value for name, value in keywords.items() if value is not None}
    try:
        options = ReadOptions(**keywords)
        interpretation = Interpretation(tables.types_for(options), options)
        data = interpretation.dataset()
    except FormatError as error:
        for remedy in remedies_of(error) if rounds else ():
            if combined(keywords, remedy) != keywords:
                yield from _tried(tables, combined(keywords, remedy), rounds - 1)
        return
    except WekaLRError:
        return
    yield _Reading(keywords, _head_of(data), interpretation.table.lines, _digest(data))


def _head_of(data: Dataset) -> Dataset:
    rows = slice(_ROWS_COMPARED)
    target = None if data.target is None else data.target[rows]
    if not data.labels:
        return Dataset(data.X[rows], target=target)
    return Dataset(data.X[rows], data.rankings[rows], data.labels)


def _digest(data: Dataset) -> tuple[Any, ...]:
    rankings = hash(np.nan_to_num(data.rankings).tobytes()) if data.labels else None
    return len(data), tuple(data.X), tuple(data.labels), rankings


def _distinct(readings: Iterator[_Reading]) -> Iterator[_Reading]:
    seen = set()
    for reading in readings:
        if reading.digest not in seen:
            seen.add(reading.digest)
            yield reading


def _most_telling_row(heads: list[Dataset]) -> int:
    """Return the first row that the most readings give differently."""

    def n_readings(row: int) -> int:
        rankings = (head.rankings[row] for head in heads if _says_something(head, row))
        return len({np.nan_to_num(ranking).tobytes() for ranking in rankings})

    return max(range(max(map(len, heads), default=1)), key=n_readings, default=0)


def _says_something(data: Dataset, row: int) -> bool:
    if row >= len(data):
        return False
    ranking: Array = data.rankings[row]
    return bool(ranking.any() if ranking.ndim == 2 else (~np.isnan(ranking)).sum() > 1)


def _example(reading: _Reading, row: int) -> str:
    data = reading.head
    if not len(data):
        return "no rows"
    if data.labels:
        rows = (each for each in (row, *range(len(data))) if _says_something(data, each))
        row = next(rows, 0)
        text = row_in_words(data, row, reading.lines[row])
        ranking = data.rankings[row]
        unknown = np.array(data.labels)[np.isnan(ranking)] if ranking.ndim == 1 else []
        return f"{text} (unknown: {listed(unknown, 3)})" if len(unknown) else text
    # Free text may be private, so it is not shown.
    shown = data.X.select_dtypes(exclude="string").iloc[:1, :_FEATURES_SHOWN]
    cells = [f"{name} = {texts_of(values)[0] or '?'}" for name, values in shown.items()]
    if len(cells) < data.X.shape[1]:
        cells.append("…")
    return f"line {reading.lines[0]}: no ranking; {on_one_line(', '.join(cells))}"


def _command(tables: Tables, keywords: Keywords) -> str:
    if not tables.is_file:
        arguments = [f"{name}={value!r}" for name, value in keywords.items()]
        return f"wekalr.read({', '.join(['table', *arguments])})"
    words = ["wekalr", "info", os.fspath(tables.source)]
    for name, value in keywords.items():
        texts = [on_one_line(str(x)) for x in value] if isinstance(value, list) else [str(value)]
        # A name with a comma needs the flag to itself.
        if not any("," in text for text in texts):
            texts = [",".join(texts)]
        for text in texts:
            words += [flag_of(name), text]
    return command_text(words)
