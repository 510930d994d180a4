"""Headers of several rows: survey tools' exports, and the benchmarks' own files."""

import re
from dataclasses import dataclass, replace
from itertools import pairwise, takewhile

from wekalr.io.formats.tables import cells
from wekalr.io.formats.tables.tools import QUALTRICS, SURVEYMONKEY, squeezed
from wekalr.io.headers import has_as_is
from wekalr.io.raw_table import Column

_TYPES = {"DOUBLE", "NUMERIC", "REAL", "INTEGER", "NOMINAL", "STRING"}


@dataclass(frozen=True)
class Heading:
    """The rows above the data, and the columns that they describe, as yet without values."""

    n_rows: int
    columns: list[Column]
    note: str = ""
    is_export: bool = False


def heading_of(top: list[list[str]], width: int) -> Heading:
    """Return the header rows and the columns, of rows whose first one is a header."""
    first, second, third = (
        [cells.literal(cell) for cell in (row + [""] * width)[:width]] for row in [*top, [], []][:3]
    )
    if has_as_is(first):
        return Heading(1, list(map(Column, first)))
    if heading := _qualtrics(first, second, third) or _items_under_questions(first, second):
        return heading
    stated = [cell.upper() for name, cell in zip(first, second, strict=True) if name]
    if len(stated) > 1 and set(stated) <= _TYPES and not _TYPES & set(map(str.upper, third)):
        columns = [
            Column(name, is_nominal=kind.upper() == "NOMINAL")
            for name, kind in zip(first, second, strict=True)
        ]
        return Heading(2, columns, "The row of types under the header is left out.")
    return Heading(1, list(map(Column, first)))


def has_several_headers(top: list[list[str]]) -> bool:
    """Return whether the first rows are all headers, however short some of them are."""
    return heading_of(top, max(map(len, top[:2]))).n_rows > 1


def _qualtrics(ids: list[str], texts: list[str], third: list[str]) -> Heading | None:
    has_third = any(cell.startswith(('{"ImportId"', "{'ImportId'")) for cell in third)
    if not has_third and not any(squeezed(text) in ("responseid", "startdate") for text in texts):
        return None
    columns = list(map(Column, ids))
    add_questions(columns, texts)
    for column, text in zip(columns, texts, strict=True):
        name = column.header
        known = {squeezed(column.header), squeezed(text)} & QUALTRICS
        # A question may well be worded like one of the tool's columns, but it has a number.
        column.is_metadata = bool(
            re.match("Q_|V[0-9]+$", name) or (known and not re.match("Q[0-9]", name))
        )
        column.is_id = "responseid" in known
    note = f"It is read as Qualtrics' export, with {2 + has_third} header rows."
    return Heading(2 + has_third, columns, note, True)


def add_questions(columns: list[Column], texts: list[str]) -> None:
    """Give columns like Q1_1 and Q1_2 the question that their texts share, and an item each."""
    by_stem: dict[str, list[tuple[Column, str]]] = {}
    for column, text in zip(columns, texts, strict=True):
        column.question = text
        name = column.header
        if name.endswith("_RANK"):  # of "pick, group and rank"
            name = f"RANK {name.removesuffix('_RANK')}"
            text = text.removesuffix(" - Rank")
        by_stem.setdefault(name.rpartition("_")[0], []).append((column, text))
    for stem, siblings in by_stem.items():
        # An item may have dashes of its own.
        letters = zip(*(text for _, text in siblings), strict=False)
        shared = "".join(each[0] for each in takewhile(lambda each: len(set(each)) == 1, letters))
        question, dash, _ = shared.rpartition(" - " if " - " in shared else "-")
        for column, text in siblings if stem and dash and len(siblings) > 1 else ():
            column.question = question
            column.item = text[len(question + dash) :].strip()


def _items_under_questions(first: list[str], second: list[str]) -> Heading | None:
    """Read two header rows, as SurveyMonkey or a merged cell of a workbook gives them."""
    # Merged cells come with their value repeated.
    headers = ["" if name == before else name for before, name in pairwise(["", *first])]
    items = ["" if item == name else item for name, item in zip(first, second, strict=True)]
    columns = []
    question = ""
    unexplained = False
    for header, after, item in zip(headers, [*headers[1:], "end"], items, strict=True):
        question = header or question
        is_plain = item in ("", "Response", "Open-Ended Response")
        if question and not is_plain and not (header and after):
            columns.append(Column(f"{question} - {item}", question=question, item=item))
        else:
            columns.append(
                Column(header, is_metadata=not item and squeezed(header) in SURVEYMONKEY)
            )
            unexplained |= not is_plain
    if squeezed(first[0]) in ("respondentid", "collectorid") and not items[0] and any(items):
        return _surveymonkey(columns, headers, items)
    n_items = sum(bool(column.item) for column in columns)
    if unexplained or not 1 < n_items < sum(bool(column.header) for column in columns):
        return None
    columns = [replace(column, is_metadata=False) for column in columns]
    return Heading(2, columns, "It has 2 header rows: questions, and their items under them.")


def _surveymonkey(columns: list[Column], headers: list[str], items: list[str]) -> Heading | None:
    if any(map(cells.is_number, items)) and all(headers):
        return None  # a row of data that lacks its id
    for column in columns:
        column.is_id = squeezed(column.header) == "respondentid"
    return Heading(2, columns, "It is read as SurveyMonkey's export, with 2 header rows.", True)


def stated_counts(first: list[str], second: list[str]) -> tuple[int, int, int] | None:
    """Return the numbers of rows, features and labels, if this is scikit-lr's first line."""
    counts = [cell.strip() for cell in first if cell.strip()]
    if len(counts) != 3 or not all(re.fullmatch("[0-9]{1,9}", count) for count in counts):
        return None
    rows, features, labels = map(int, counts)
    width = (
        len([cell for cell in second if cell.strip()])
        if len(second) != features + labels
        else len(second)
    )
    # Three small numbers above three columns are a row like the others.
    is_row = width == 3 and rows <= 3
    return (
        (rows, features, labels)
        if labels > 1 and width == features + labels and not is_row
        else None
    )
