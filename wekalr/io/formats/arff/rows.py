"""The rows of an ARFF or XARFF file, read in batches and converted a column at a time."""

import math
import operator
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from wekalr._utils.types import Array
from wekalr.data.features import Feature, decode_column
from wekalr.data.row_info import is_count
from wekalr.errors import FormatError, shown
from wekalr.io.formats.arff.header import Attribute, Header
from wekalr.io.formats.arff.java_dates import DateFormat
from wekalr.io.formats.arff.tokens import MISSING, BadLine, plain_columns, quote, split, unquote
from wekalr.io.ranking_text import RankingParser, from_notation
from wekalr.io.raw_table import Column, RawTable

_OMITTED_DATE = "{"  # stands for a date that a sparse row leaves out; no value is written so
_DECIMAL = re.compile(r"([+-]?(?:[0-9]++\.?[0-9]*+|\.[0-9]++)(?:[eE][+-]?[0-9]++)?)[dDfF]?")
_INDICES = re.compile("(?:[0-9]{1,9}+ ?)*+")
_HEX = re.compile(r"([+-]?0[xX][0-9a-fA-F.]+[pP][+-]?[0-9]+)[dDfF]?")


def parse_number(token: str) -> float:
    """Read a number as Java does, or raise ValueError."""
    text = unquote(token).strip()
    if match := _DECIMAL.fullmatch(text):
        return float(match[1])
    if token == MISSING or re.fullmatch("[+-]?(NaN|Infinity)", text):
        return math.nan if token == MISSING else float(text)
    if match := _HEX.fullmatch(text):
        with suppress(OverflowError):
            return float.fromhex(match[1])
    raise ValueError(token)


class Rows:
    """Collects the rows of a file, given as lines of ARFF, and makes its table."""

    def __init__(self, header: Header, path: str, notation: str | None) -> None:
        self._header = header
        self._path = path
        self._notation = notation
        self._attributes = header.attributes
        self._ranked = next((a for a in header.attributes if a.ranks_labels), None)
        self._parser = RankingParser(self._ranked.values if self._ranked else [], path)
        self._levels = {
            a.name: {level: float(at) for at, level in enumerate(a.values)}
            for a in header.attributes
            if a.kind == "nominal"
        }
        self._omitted = [_omitted_token(attribute) for attribute in header.attributes]
        self._parts: list[list[Array]] = [[] for _ in header.attributes]
        self._lines: list[Array] = [np.zeros(0, dtype=np.int32)]
        self._weights: dict[int, float] = {}
        self._n_rows = 0

    def add(self, lines: list[str], numbers: Sequence[int]) -> None:
        """Add some lines, each with its number in the file."""
        columns: Sequence[Sequence[str]] | None = plain_columns(lines, len(self._attributes))
        if columns is None:
            rows, numbers = self._careful_rows(lines, numbers)
            columns = list(zip(*rows, strict=True))
        if not numbers:
            return
        faults = []
        for attribute, parts, cells in zip(self._attributes, self._parts, columns, strict=True):
            try:
                parts.append(self._convert(attribute, cells, numbers))
            except FormatError as fault:
                faults.append(fault)
        if faults:
            raise min(faults, key=lambda fault: fault.line or 0)
        self._lines.append(np.array(numbers, dtype=np.int32))
        self._n_rows += len(numbers)

    def _careful_rows(
        self, lines: list[str], all_numbers: Sequence[int]
    ) -> tuple[list[list[str]], list[int]]:
        rows: list[list[str]] = []
        numbers = []
        for index, (number, line) in enumerate(zip(all_numbers, lines, strict=True)):
            try:
                tokens = split(line)
                if not tokens or tokens == ["\x1a"]:
                    continue
                if len(tokens) != len(self._attributes) or "{" in tokens or "}" in tokens:
                    tokens = self._dense(tokens, self._n_rows + len(rows))
            except BadLine as error:
                self.add(lines[:index], all_numbers[:index])  # an earlier fault comes first
                raise FormatError(str(error), self._path, number) from None
            rows.append(tokens)
            numbers.append(number)
        return rows, numbers

    def _dense(self, tokens: list[str], row: int) -> list[str]:
        """Return one token per attribute, from a row that is sparse, weighted or oddly spaced."""
        indices, values = self._cells(tokens, row)
        if indices is None:
            return values
        dense = self._omitted.copy()
        for index, value in zip(indices, values, strict=True):
            dense[index] = value
        return dense

    def _cells(self, tokens: list[str], row: int) -> tuple[list[int] | None, list[str]]:
        """Note any weight, and return a row's tokens, with their attributes if it is sparse."""
        if len(tokens) > 3 and tokens[-3] == "{" and tokens[-1] == "}":
            self._weights[row] = _weight(tokens[-2])
            tokens = tokens[:-3]
        width = len(self._attributes)
        sparse = tokens[0] == "{"
        if sparse and tokens[-1] != "}":
            raise BadLine("a sparse row must end with }")
        tokens = tokens[1:-1] if sparse else tokens
        if "{" in tokens or "}" in tokens:
            raise BadLine("a brace is out of place; a value with braces needs quotes")
        if sparse:
            return _sparse_indices(tokens, width), tokens[1::2]
        if len(tokens) > width and self._ranked:
            tokens = _rejoin_ranking(tokens, self._attributes.index(self._ranked))
        if len(tokens) != width:
            hint = "quote values with spaces or commas"
            if len(tokens) < width:
                hint = "write ? for a missing value"
            raise BadLine(f"the row has {len(tokens)} values, but {width} are declared ({hint})")
        return None, tokens

    def _convert(self, attribute: Attribute, cells: Sequence[str], lines: Sequence[int]) -> Array:
        name = shown(attribute.name)
        kind = attribute.kind

        def by_token(convert: Callable[[str], Any], expected: str, dtype: Any = float) -> Array:
            converted = {}
            for token in dict.fromkeys(cells):
                try:
                    converted[token] = convert(token)
                except (ValueError, KeyError, BadLine):
                    cause = f"{shown(unquote(token))} is not {expected}, as {name} needs"
                    raise FormatError(cause, self._path, lines[cells.index(token)]) from None
            return np.array(list(map(converted.__getitem__, cells)), dtype=dtype)

        if kind == "numeric":
            numbers = plain_numbers(cells)
            return by_token(parse_number, "a number") if numbers is None else numbers
        if kind == "nominal":
            levels = self._levels[attribute.name]
            return by_token(partial(_level_of, levels), "a declared value")
        if dates := attribute.date_format:
            return by_token(partial(_milliseconds_of, dates), f"a date like {dates.pattern}")
        if kind == "targets":
            m = len(attribute.values)
            return by_token(lambda token: _inner_ranks(token, m), f"a list of {m} ranks")
        texts: Sequence[str | None] = cells
        if re.search("['\"?]", "".join(cells)):
            texts = [None if token == MISSING else unquote(token) for token in cells]
        if kind == "ranking":
            self._parser.feed(from_notation(texts, self._notation), lines)
            return np.zeros(0)
        return np.array(texts, dtype=object)

    def _values(self) -> Iterator[Any]:
        """Yield each attribute's values."""
        for parts in self._parts:
            yield np.concatenate(parts) if parts else np.zeros(0)
            parts.clear()

    def table(self, notes: list[str]) -> RawTable:
        table = RawTable(self._path, self._header.relation, [], np.concatenate(self._lines))
        table.missing_is_unknown = True
        table.notes = notes
        for attribute, values in zip(self._attributes, self._values(), strict=True):
            if attribute.kind == "ranking":
                table.rankings = self._parser.result()
                table.labels = attribute.values
                table.named = self._parser.named()
            elif attribute.kind == "targets":
                table.rankings = values.reshape(-1, len(attribute.values))
                table.labels = attribute.values
            elif isinstance(values, pd.arrays.SparseArray):
                table.columns.append(Column(attribute.name, values))
            else:
                feature = Feature(attribute.name, attribute.kind, tuple(attribute.values))
                dtype = "string" if attribute.kind == "text" else None
                series = pd.Series(decode_column(feature, values), dtype=dtype, copy=False)
                table.columns.append(Column(attribute.name, series))
        if self._ranked is None:
            table.default_target = table.columns[self._header.class_index]
        weights = np.ones(self._n_rows)
        weights[list(self._weights)] = list(self._weights.values())
        if self._header.weights_are_counts:
            if not (valid := is_count(weights)).all():
                cause = "the row's weight is not a whole number, but the header says it is a count"
                raise table.error(cause, int(valid.argmin()))
            table.counts = weights
        elif self._weights:
            table.weights = weights
        return table


def _sparse_indices(tokens: list[str], width: int) -> list[int]:
    if len(tokens) % 2:
        raise BadLine("a sparse row must hold pairs of an index and a value")
    texts = tokens[::2]
    if _INDICES.fullmatch(" ".join(texts)):
        indices = list(map(int, texts))
        if all(map(operator.lt, indices, [*indices[1:], width])):
            return indices
    previous = -1
    for text in texts:
        if not _INDICES.fullmatch(text) or not previous < int(text) < width:
            break
        previous = int(text)
    raise BadLine(
        f"the index {shown(text)} of a sparse row is out of order, or not from 0 to {width - 1}"
    )


def _level_of(levels: Mapping[str, float], token: str) -> float:
    return math.nan if token == MISSING else levels[unquote(token)]


def _milliseconds_of(dates: DateFormat, token: str) -> float:
    if token == MISSING:
        return math.nan
    if token == _OMITTED_DATE:
        return 0
    return dates.milliseconds(unquote(token))


def _omitted_token(attribute: Attribute) -> str:
    """Return what a sparse row means by leaving an attribute out: Weka's internal 0."""
    if attribute.kind == "nominal" and attribute.values:
        return quote(attribute.values[0])
    # No date can be a bare brace, so that stands for 1970.
    return {"numeric": "0", "text": "''", "date": _OMITTED_DATE}.get(attribute.kind, MISSING)


def plain_numbers(cells: Sequence[str]) -> Array | None:
    """Convert plain numbers quickly; return None if some cell needs a closer look.

    Python's float takes more spellings than Java, so those are kept out.
    """
    joined = "".join(cells)
    if not joined.isascii() or any(letter in joined for letter in "_nN"):
        return None
    if MISSING in joined:
        cells = ["nan" if cell == MISSING else cell for cell in cells]
    try:
        return np.fromiter(map(float, cells), float, len(cells))
    except ValueError:
        return None


def _weight(token: str) -> float:
    with suppress(ValueError):
        if 0 <= (weight := parse_number(token)) < math.inf:
            return weight
    raise BadLine(f"the row weight {shown(token)} is not a number of 0 or more")


def _inner_ranks(token: str, count: int) -> list[float]:
    if token == MISSING:
        return [math.nan] * count
    ranks = [parse_number(inner) for inner in split(unquote(token))]
    if len(ranks) != count or any(map(math.isinf, ranks)):
        raise ValueError(token)
    return ranks


def _rejoin_ranking(tokens: list[str], start: int) -> list[str]:
    """Put together a ranking that spaces or quoted labels have split, like 'a b' > c."""
    end = start + 1
    while end < len(tokens) and (tokens[end - 1][-1] in ">|" or tokens[end][0] in ">|"):
        end += 1
    if end == start + 1:
        return tokens
    return [*tokens[:start], quote("".join(map(unquote, tokens[start:end]))), *tokens[end:]]
