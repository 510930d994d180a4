"""What a spreadsheet cell's text means, and how text is kept from meaning anything else."""

import re
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from wekalr._utils.types import Array
from wekalr.data.features import describe, encode_column, texts_of
from wekalr.io import headers
from wekalr.io.content import Content
from wekalr.io.formats.arff.writer import number_text, number_texts

UNKNOWN = "?"
GUARD = "'"
# Only these spellings, since Na is sodium and Nan a name. Among numbers any letter case counts.
BLANKS = frozenset({"", UNKNOWN, "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NULL", "null"})
_BLANKS_IN_LOWER_CASE = frozenset(blank.lower() for blank in BLANKS)
ERROR = re.compile(r"#(REF!|DIV/0!|VALUE!|NAME\?|NUM!|NULL!|SPILL!|CALC!)")

NUMBER = re.compile(
    r"[+\-−]?(?:(?:[0-9]++\.?[0-9]*+|\.[0-9]++)(?:e[+\-−]?[0-9]++)?|inf(?:inity)?)", re.I | re.A
)
COMMA_NUMBER = re.compile(r"[+\-−]?[0-9]*+,[0-9]++(?:e[+\-−]?[0-9]++)?", re.I | re.A)
ISO_DATE = re.compile(
    r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)? ?(?:Z|[+-]\d\d(?::?\d\d)?)?)?", re.A
)
_MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}"
OTHER_DATE = re.compile(
    rf"(?:\d{{1,4}}([-/.])\d\d?\1\d{{1,4}}|\d\d?[-. ]+{_MONTH}[-., ]+\d{{2,4}}"
    rf"|{_MONTH}[. ]+\d\d?,? \d{{4}})(?:,?[T ] ?\d\d?:\d\d.{{0,16}})?",
    re.I,
)
# Digits with grouping, a currency or a per cent sign: surely meant as a number, but which?
DRESSED_NUMBER = re.compile(r"[(+\-−–]?[$€£¥]?\s?[+\-−]?\d[\d.,'’\s]*+[%$€£¥]?[)\-]?")


def needs_guard(text: str) -> bool:
    """Return whether a reader or a spreadsheet would take this text for something else."""
    core = text.lstrip(GUARD)
    return (
        core.lower() in _BLANKS_IN_LOWER_CASE
        or core != core.strip()
        or core[0] in "=+-@#\ufeff\x1a"
        or any(
            kind.fullmatch(core)
            for kind in (NUMBER, COMMA_NUMBER, ISO_DATE, OTHER_DATE, DRESSED_NUMBER)
        )
    )


def guard(text: str) -> str:
    return GUARD + text if needs_guard(text) else text


def is_guarded(cell: str) -> bool:
    return cell.startswith(GUARD) and needs_guard(cell[1:])


def is_blank(cell: str) -> bool:
    return cell.strip() in BLANKS


def is_blank_number(cell: str) -> bool:
    return cell.strip().lower() in _BLANKS_IN_LOWER_CASE


def stripped(cell: str) -> str:
    return cell if is_guarded(cell) else cell.strip()


def literal(cell: str) -> str:
    return cell[1:] if is_guarded(cell) else cell.strip()


def text_of(cell: str) -> str | None:
    return None if is_blank(cell) else literal(cell)


def is_number(cell: str) -> bool:
    return bool(NUMBER.fullmatch(cell.strip()) or COMMA_NUMBER.fullmatch(cell.strip()))


def number_in(cell: str) -> float:
    """Return the value of a cell that `is_number`."""
    return float(cell.strip().replace(",", ".").replace("−", "-"))


def is_code(text: str, codes: Sequence[str]) -> bool:
    """Return whether a cell's text is one of the user's codes, however a number is spelled."""
    return text in codes or (
        is_number(text) and any(is_number(c) and number_in(c) == number_in(text) for c in codes)
    )


def cell_values(series: pd.Series) -> Iterable[Any]:
    """Return a column as floats, numpy dates, text and None, for a spreadsheet."""
    feature = describe(series, str(series.name))
    if pd.api.types.is_integer_dtype(series):
        return [None if pd.isna(value) else int(value) for value in series]
    if feature.kind in ("nominal", "text"):
        return texts_of(series)
    values = encode_column(series, feature).tolist()
    if feature.kind == "date":
        return [None if np.isnan(ms) else np.datetime64(int(ms), "ms") for ms in values]
    return [None if value != value else value for value in values]


class Unknown:
    """Stands for an unknown rank in a row to write, where a blank would be ambiguous."""


class Identifier(str):
    """An id. It is read as text anyway, and others join on it, so digits need no guard."""


def cell_text(value: Any) -> str:
    if isinstance(value, Identifier) and re.fullmatch(r"-?[0-9]+|[0-9].*\S", value):
        return str(value)
    if isinstance(value, str):
        return guard(value)
    if isinstance(value, float):
        return number_text(value)
    if isinstance(value, np.datetime64):
        return str(value).removesuffix(".000").removesuffix("T00:00:00")
    if value is Unknown:
        return UNKNOWN
    return "" if value is None else str(value)


def _values_in(content: Content, name: str, series: pd.Series) -> Iterable[Any]:
    values = cell_values(series)
    if name in content.ranked:
        return [Unknown if value is None else value for value in values]
    if name in content.identifiers or name.startswith((headers.ID, headers.GROUP)):
        return [Identifier(value) if isinstance(value, str) else value for value in values]
    return values


def _blank_rows(content: Content) -> list[int]:
    """Return the rows that must be written as unknown, since a reader would skip blanks alone."""
    if content.ranked:
        return []
    is_blank = np.logical_and.reduce([series.isna() for series in content.leading.values()])
    return np.flatnonzero(is_blank).tolist() if content.leading else []


def rows_of_values(content: Content) -> list[Sequence[Any]]:
    columns = [_values_in(content, name, series) for name, series in content.columns.items()]
    rows: list[Sequence[Any]] = list(zip(*columns, strict=True))
    for row in _blank_rows(content):
        rows[row] = [Unknown] * len(columns)
    return rows


def columns_of_texts(content: Content, quoted: Callable[[str], str]) -> list[list[str]]:
    """Return the texts of `rows_of_values` by column, with no work in Python for most cells."""
    columns = []
    for name, series in content.columns.items():
        if series.dtype.kind == "f":
            numbers = np.asarray(series.to_numpy(float, na_value=np.nan))
            texts = number_texts(np.nan_to_num(numbers, posinf=np.inf, neginf=-np.inf))
            for row in np.flatnonzero(np.isnan(numbers)).tolist():
                texts[row] = UNKNOWN if name in content.ranked else ""
        else:
            firsts, codes = _distinct(series)
            values = _values_in(content, name, series.iloc[firsts])
            distinct = [quoted(cell_text(value)) for value in values]
            texts = np.array(distinct, object)[codes].tolist()
        columns.append(texts)
    for row in _blank_rows(content):
        for texts in columns:
            texts[row] = UNKNOWN
    return columns


def _distinct(series: pd.Series) -> tuple[Array, Array]:
    """Return a row for each different value, and the index of each row's value among those."""
    if isinstance(series.dtype, pd.CategoricalDtype):
        keys = series.cat.codes
    elif isinstance(series.dtype, np.dtype) and series.dtype.kind in "biu":
        keys = series
    else:
        keys = np.arange(len(series))
    _, firsts, codes = np.unique(keys, return_index=True, return_inverse=True)
    return firsts, codes
