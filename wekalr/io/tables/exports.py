"""Layouts that announce themselves: survey tools' exports, and the benchmarks' own files."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import takewhile
from typing import Any

import pandas as pd

from wekalr.io import headers
from wekalr.io.raw_table import Column
from wekalr.io.tables import cells

_TYPES = {"DOUBLE", "NUMERIC", "REAL", "INTEGER", "NOMINAL", "STRING"}
_GRID_HEADER = re.compile(r"(.*?)\s*\[(.+)\]", re.DOTALL)

# Each tool's own columns, in lower case and without what is not a letter or a digit.
_QUALTRICS = {
    *("startdate", "enddate", "status", "ipaddress", "progress", "durationinseconds", "finished"),
    *("recordeddate", "responseid", "recipientlastname", "recipientfirstname", "recipientemail"),
    *("externalreference", "externaldatareference", "locationlatitude", "locationlongitude"),
    *("locationaccuracy", "distributionchannel", "userlanguage", "responseset", "emailaddress"),
}
_SURVEYMONKEY = {
    *("respondentid", "collectorid", "startdate", "enddate", "ipaddress", "emailaddress"),
    *("firstname", "lastname", "customdata", "customdata1", "custom1"),
}
_GOOGLE_FORMS = {"timestamp", "emailaddress", "username"}


@dataclass(frozen=True)
class Heading:
    """The rows above the data, and the columns that they describe, as yet without values."""

    n_rows: int
    columns: list[Column]
    note: str = ""


def _plain(text: str) -> str:
    return re.sub("[^a-z0-9]", "", text.lower())


def _column(header: str, **facts: Any) -> Column:
    return Column(header, pd.Series(dtype=object), is_raw=True, **facts)


def heading_of(top: list[list[str]], width: int) -> Heading:
    """For rows whose first one is a header."""
    first, second, third = (
        [cells.literal(cell) for cell in (row + [""] * width)[:width]] for row in [*top, [], []][:3]
    )
    if found := _qualtrics(first, second, third) or _surveymonkey(first, second):
        return found
    stated = [cell.upper() for name, cell in zip(first, second, strict=True) if name]
    if len(stated) > 1 and set(stated) <= _TYPES and not _TYPES & set(map(str.upper, third)):
        columns = [
            _column(name, is_nominal=kind.upper() == "NOMINAL")
            for name, kind in zip(first, second, strict=True)
        ]
        return Heading(2, columns, "The row of types under the header is left out.")
    return _with_grids(first)


def is_export(top: list[list[str]]) -> bool:
    """Whether the first rows are a survey tool's headers, however short some of them are."""
    return heading_of(top, len(top[0])).n_rows > 1


def _qualtrics(ids: list[str], texts: list[str], third: list[str]) -> Heading | None:
    has_third = any(cell.startswith('{"ImportId"') for cell in third)
    own = [{_plain(name), _plain(text)} & _QUALTRICS for name, text in zip(ids, texts, strict=True)]
    if not has_third and not any(_plain(text) in ("responseid", "startdate") for text in texts):
        return None
    stems = Counter(name.rpartition("_")[0] for name in ids)
    columns = []
    for name, text, known in zip(ids, texts, own, strict=True):
        stem = name.rpartition("_")[0]
        siblings = [t for n, t in zip(ids, texts, strict=True) if n.rpartition("_")[0] == stem]
        question, item = (
            _question_and_item(text, siblings) if stem and stems[stem] > 1 else (text, "")
        )
        # A question may well be worded like one of the tool's columns, but it has a number.
        is_own = name.startswith("Q_") or bool(
            re.fullmatch("V[0-9]+", name) or (known and not re.match("Q[0-9]", name))
        )
        columns.append(
            _column(
                name, question=question, item=item, is_metadata=is_own, is_id="responseid" in known
            )
        )
    return Heading(
        2 + has_third,
        columns,
        f"It is read as Qualtrics' export, with {2 + has_third} header rows.",
    )


def _question_and_item(text: str, siblings: list[str]) -> tuple[str, str]:
    """The question is what the texts share, up to a dash. An item may have dashes of its own."""
    shared = "".join(
        c[0] for c in takewhile(lambda c: len(set(c)) == 1, zip(*siblings, strict=False))
    )
    question, dash, _ = shared.rpartition(" - " if " - " in shared else "-")
    return (question, text[len(question + dash) :].strip()) if dash else (text, "")


def _surveymonkey(questions: list[str], answers: list[str]) -> Heading | None:
    if (
        _plain(questions[0]) not in ("respondentid", "collectorid")
        or answers[0]
        or not any(answers)
    ):
        return None
    if any(map(cells.is_number, answers)) and all(questions):
        return None  # a row of data that lacks its id
    columns, question = [], ""
    for at, (header, answer) in enumerate(zip(questions, answers, strict=True)):
        question = header or question
        shares_question = not header or not [*questions, "end"][at + 1]
        if answer and shares_question and answer not in ("Response", "Open-Ended Response"):
            columns.append(_column(f"{question} - {answer}", question=question, item=answer))
        else:
            is_own = not answer and _plain(header) in _SURVEYMONKEY
            columns.append(
                _column(header, is_metadata=is_own, is_id=_plain(header) == "respondentid")
            )
    return Heading(2, columns, "It is read as SurveyMonkey's export, with 2 header rows.")


def _with_grids(names: list[str]) -> Heading:
    """Google Forms heads each column of a grid "Question [item]"."""
    grids = [
        _GRID_HEADER.fullmatch(name) if not headers.is_reserved(name) else None for name in names
    ]
    sizes = Counter(grid[1] for grid in grids if grid)
    is_form = "timestamp" in map(_plain, names) and max(sizes.values(), default=0) > 1
    return Heading(
        1,
        [
            _column(name, question=grid[1] or "[]", item=grid[2])
            if grid and sizes[grid[1]] > 1
            else _column(name, is_metadata=is_form and _plain(name) in _GOOGLE_FORMS)
            for name, grid in zip(names, grids, strict=True)
        ],
    )


def stated_counts(first: list[str], second: list[str]) -> tuple[int, int, int] | None:
    """scikit-lr's first line: the numbers of rows, features and labels."""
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
