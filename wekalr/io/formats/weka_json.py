"""Weka's JSON, which is ARFF with each value in a string."""

import json
import re
from collections.abc import Iterator
from pathlib import Path

import msgspec
import numpy as np

from wekalr.errors import DataError, FormatError, shown
from wekalr.io.content import Content
from wekalr.io.formats.arff import writer
from wekalr.io.formats.arff.header import Attribute, attribute_of, header_of
from wekalr.io.formats.arff.reader import table_of_rows
from wekalr.io.formats.arff.tokens import MISSING, BadLine, quote, unquote
from wekalr.io.options import ReadOptions
from wekalr.io.raw_table import RawTable
from wekalr.io.text_files import create_text, open_text

_QUESTION_MARK = "'?'"  # the text, and not a missing value
_BACKSLASH = "@@-@@"  # Weka's stand-in, since its loader misreads JSON's own escape
_CONTROL_CHARACTER = re.compile("[\x00-\x07\x0b\x0e-\x1f]")  # its loader lacks their escapes
_QUOTED = re.compile(r"'(?:[^'\\]|\\.)*+'", re.DOTALL)


class _Attribute(msgspec.Struct):
    name: str
    type: str
    is_class: bool = msgspec.field(default=False, name="class")
    weight: float = 1.0
    labels: list[str] = msgspec.field(default_factory=list)
    dateformat: str | None = None


class _Header(msgspec.Struct):
    relation: str
    attributes: list[_Attribute]
    # Weka's saver quotes some texts, which its loader then fails to undo. Ours are never quoted.
    literal_texts: bool = False
    weights_are_counts: bool = False


class _Row(msgspec.Struct):
    values: list[str | float | None]
    sparse: bool = False
    weight: float = 1.0


class _File(msgspec.Struct):
    header: _Header
    data: list[_Row]


def read_json(path: Path, options: ReadOptions) -> RawTable:
    with open_text(path, encoding=options.encoding) as stream:
        text = stream.read()
    try:
        file = msgspec.convert(json.loads(text), _File)
        attributes = list(map(_attribute, file.header.attributes))
    except json.JSONDecodeError as error:
        raise FormatError(f"is damaged or cut short: {error.msg}", path, error.lineno) from None
    except (ValueError, msgspec.ValidationError, RecursionError) as error:
        cause = f"is JSON, but not in Weka's form ({error}); save its table as CSV"
        raise FormatError(cause, path) from None
    except BadLine as error:
        raise FormatError(str(error), path) from None
    is_class = [each.is_class for each in file.header.attributes]
    header = header_of(
        _with_backslashes(file.header.relation),
        attributes,
        is_class,
        file.header.weights_are_counts,
        path,
    )
    # The line of a row is that of its key "values".
    starts = [match.start() for match in re.finditer(r'(?<!\\)"values"\s*:', text)]
    return table_of_rows(header, _rows(file, text, starts), path, options)


def _attribute(declared: _Attribute) -> Attribute:
    labels = [
        "?" if each == _QUESTION_MARK else _with_backslashes(each) for each in declared.labels
    ]
    name = _with_backslashes(declared.name)
    return attribute_of(name, declared.type, labels, declared.dateformat, str(declared.weight))


def _with_backslashes(text: str) -> str:
    return text.replace(_BACKSLASH, "\\")


def _rows(file: _File, text: str, starts: list[int]) -> Iterator[tuple[int, str]]:
    kinds = [each.type for each in file.header.attributes]

    def token(index: int, value: str | float | None) -> str:
        if value is None or value == MISSING:
            return MISSING
        written = _with_backslashes(str(value))
        is_literal = file.header.literal_texts and kinds[index : index + 1] == ["string"]
        if written == _QUESTION_MARK or (_QUOTED.fullmatch(written) and not is_literal):
            written = unquote(written)
        return quote(written)

    number = 1
    for row, previous, start in zip(file.data, [0, *starts], starts, strict=False):
        number += text.count("\n", previous, start)
        if row.sparse:
            cells = []
            for index, _, value in (str(each).partition(":") for each in row.values):
                cells.append(
                    f"{quote(index)} {token(int(index) if index.isdecimal() else 0, value)}"
                )
            line = "{" + ",".join(cells) + "}"
        else:
            line = ",".join(token(index, value) for index, value in enumerate(row.values)) or "''"
        yield number, line if row.weight == 1 else f"{line},{{{row.weight!r}}}"


def write_json(path: Path, content: Content) -> None:
    def literal(text: str) -> str:
        if text == _QUESTION_MARK or _BACKSLASH in text or _CONTROL_CHARACTER.search(text):
            raise DataError(f"cannot write {path}: Weka's JSON cannot hold the text {shown(text)}")
        return _QUESTION_MARK if text == "?" else text

    assert content.weights is not None
    columns = writer.weka_columns(content.columns, content.is_sparse, literal)
    attributes = []
    for column in columns:
        feature = column.feature
        kind = "string" if feature.kind == "text" else feature.kind
        declared = {"name": feature.name, "type": kind, "class": False, "weight": 1.0}
        if kind == "nominal":
            declared["labels"] = list(map(literal, feature.levels))
            # Weka's loader takes the quotes off a category, though not off a string.
            quoted = {literal(level): quote(level) for level in feature.levels}
            column.cells = [quoted.get(cell, MISSING) for cell in column.cells]
        if kind == "date":
            declared["dateformat"] = writer.DATE_PATTERN
        attributes.append(declared)
    header = {"relation": content.name, "attributes": attributes, "literal_texts": True}
    header["weights_are_counts"] = content.weights_are_counts

    with create_text(path) as stream:
        stream.write(f'{{"header": {_dumped(header)},\n"data": [')
        for index, row in enumerate(_written_rows(columns, content)):
            stream.write(f"{',' if index else ''}\n{row}")
        stream.write("\n]}\n")


def _written_rows(columns: list[writer.WekaColumn], content: Content) -> Iterator[str]:
    assert content.weights is not None
    rows: Iterator[list[str]] = map(list, writer.dense_rows(columns))
    if content.is_sparse:
        by_row = writer.sparse_rows(columns, len(content.weights))
        rows = ([f"{index}:{cell}" for index, cell in cells] for cells in by_row)
    is_sparse = _dumped(content.is_sparse)
    for values, weight in zip(rows, content.weights.tolist(), strict=True):
        # Weka's loader needs a decimal point, and takes no exponent.
        digits = np.format_float_positional(weight, trim="0")
        yield f'{{"sparse": {is_sparse}, "weight": {digits}, "values": {_dumped(values)}}}'


def _dumped(value: object) -> str:
    return json.dumps(value, ensure_ascii=False).replace("\\\\", _BACKSLASH)
