"""The declarations at the top of an ARFF or XARFF file."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import TextIO

from wekalr.data.dataset import first_repeat
from wekalr.errors import FormatError, shown
from wekalr.io import limits
from wekalr.io.formats.arff.java_dates import DEFAULT_PATTERN, DateFormat
from wekalr.io.formats.arff.tokens import BadLine, quote, split, unquote
from wekalr.io.ranking_text import check_labels

COUNTS_COMMENT = "% wekalr: each row's weight is a count of people"
_RANGE = re.compile(r"[\[(].*[\])]")


@dataclass
class Attribute:
    name: str
    kind: str  # numeric, nominal, date, text, ranking, or targets (Fantail's ranks)
    values: list[str] = field(default_factory=list)  # levels or labels
    date_format: DateFormat | None = None

    @property
    def ranks_labels(self) -> bool:
        return self.kind in ("ranking", "targets")


@dataclass
class Header:
    relation: str
    attributes: list[Attribute]
    data_line: int
    first_row: str  # what follows @data on its line
    weights_are_counts: bool
    class_index: int = -1


def header_of(
    relation: str, attributes: list[Attribute], is_class: list[bool], are_counts: bool, path: Path
) -> Header:
    """Return the header of another format. The class is the last attribute, unless it marks one."""
    if not attributes:
        raise FormatError("declares no attribute", path)
    if (repeat := first_repeat([attribute.name for attribute in attributes])) is not None:
        raise FormatError(f"the attribute {shown(repeat)} is declared twice", path)
    limits.check_columns(len(attributes), path)
    class_index = is_class.index(True) if any(is_class) else -1
    return Header(relation, attributes, 0, "", are_counts, class_index)


def attribute_of(
    name: str | None,
    kind: str | None,
    levels: list[str],
    date_pattern: str | None = None,
    weight: str = "1",
) -> Attribute:
    """Return the attribute that another format declares, under the rules of ARFF."""
    if name is None or kind not in ("numeric", "nominal", "string", "date"):
        raise BadLine(f"the attribute {shown(name)} has the unsupported type {shown(kind)}")
    declaration = ["{", *map(quote, levels), "}"] if kind == "nominal" else [kind]
    if kind == "date" and date_pattern:
        declaration.append(quote(date_pattern))
    return _attribute(["@attribute", quote(name), *declaration, "{", weight, "}"], None)


class _Lines:
    """The tokens of each line that has any."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream
        self.number = 0
        self.text = ""
        self.says_counts = False

    def __iter__(self) -> Iterator[list[str]]:
        while line := self._stream.readline():
            self.number += 1
            self.text = line
            self.says_counts |= line.strip() == COUNTS_COMMENT
            if tokens := split(line):
                yield tokens


def read_header(stream: TextIO, path: str) -> Header:
    lines = _Lines(stream)
    relation: str | None = None
    attributes: dict[str, Attribute] = {}
    has_ranking = False
    try:
        for tokens in lines:
            keyword = tokens[0].lower()
            if relation is None:
                if keyword != "@relation" or len(tokens) < 2:
                    raise BadLine(f"expected @relation and a name, found {shown(' '.join(tokens))}")
                relation = " ".join(map(unquote, tokens[1:]))
            elif keyword == "@data":
                if not attributes:
                    raise BadLine("@data must follow the attributes")
                first_row = lines.text[lines.text.lower().index("@data") + len("@data") :]
                declared = list(attributes.values())
                return Header(relation, declared, lines.number, first_row, lines.says_counts)
            else:
                attribute = _attribute(tokens, lines)
                if attribute.name in attributes:
                    raise BadLine(f"the attribute {shown(attribute.name)} is declared twice")
                if attribute.ranks_labels:
                    check_labels(attribute.values, 0, path, lines.number)
                    if has_ranking:
                        raise BadLine("a second ranking attribute; a file has only one")
                    has_ranking = True
                attributes[attribute.name] = attribute
                if len(attributes) > limits.COLUMNS:
                    raise BadLine(f"more attributes than the limit of {limits.COLUMNS:,}")
    except BadLine as error:
        raise FormatError(str(error), path, lines.number) from None
    raise FormatError("the file is empty" if relation is None else "there is no @data line", path)


def _attribute(tokens: list[str], lines: _Lines | None) -> Attribute:
    if tokens[0].lower() != "@attribute":
        raise BadLine(f"expected @attribute or @data, found {shown(tokens[0])}")
    if len(tokens) < 3 or tokens[1] in "{}":
        raise BadLine("@attribute needs a name and a type")
    name = unquote(tokens[1])
    kind = unquote(tokens[2]).lower()
    rest = tokens[3:]
    if tokens[2] == "{":
        levels = _braced(tokens[2:])
        if (repeat := first_repeat(levels)) is not None:
            raise BadLine(f"the value {shown(repeat)} of {shown(name)} is declared twice")
        return Attribute(name, "nominal", levels)
    if kind == "ranking":
        return Attribute(name, "ranking", _braced(rest))
    if kind == "relational" and lines is not None:
        return _targets(name, lines)
    if kind not in ("numeric", "real", "integer", "string", "date"):
        raise BadLine(
            f"the attribute {shown(name)} has the unknown type {shown(tokens[2])} "
            "(a name with spaces needs quotes)"
        )
    if kind == "date":
        pattern = unquote(rest.pop(0)) if rest and rest[0] != "{" else DEFAULT_PATTERN
        _check_end(rest)
        return Attribute(name, "date", date_format=DateFormat(pattern))
    _check_end([] if _RANGE.fullmatch("".join(rest)) else rest)
    return Attribute(name, "text" if kind == "string" else "numeric")


def _braced(tokens: list[str]) -> list[str]:
    if tokens[:1] != ["{"] or "}" not in tokens or "{" in tokens[1 : tokens.index("}")]:
        raise BadLine("expected a list in braces, like {a,b,c}, on one line")
    end = tokens.index("}")
    _check_end(tokens[end + 1 :])
    return [unquote(token) for token in tokens[1:end]]


def _check_end(rest: list[str]) -> None:
    if len(rest) == 3 and rest[::2] == ["{", "}"]:
        if rest[1] not in ("1", "1.0"):
            raise BadLine("attribute weights are not supported")
    elif rest:
        raise BadLine(f"unexpected {shown(' '.join(rest))} after the attribute's type")


def _targets(name: str, lines: _Lines) -> Attribute:
    refusal = "the only relational attribute supported is Fantail's 'targets', of numeric ranks"
    if name.lower() != "targets":
        raise BadLine(refusal)
    labels: list[str] = []
    for tokens in lines:
        if tokens[0].lower() == "@end":
            return Attribute(name, "targets", labels)
        inner = _attribute(tokens, None)
        if inner.kind != "numeric":
            raise BadLine(refusal)
        labels.append(inner.name)
    raise BadLine("the relational attribute has no @end")
