"""Weka's XRFF, which is ARFF in XML."""

import re
from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat
from xml.sax.saxutils import escape, quoteattr

from wekalr.errors import DataError, FormatError, shown
from wekalr.io.content import Content
from wekalr.io.formats.arff import writer
from wekalr.io.formats.arff.header import COUNTS_COMMENT, Attribute, Header, attribute_of, header_of
from wekalr.io.formats.arff.reader import table_of_rows
from wekalr.io.formats.arff.tokens import MISSING, BadLine, quote
from wekalr.io.options import ReadOptions
from wekalr.io.raw_table import RawTable
from wekalr.io.text_files import create_text, read_bytes

# Weka validates the file, so it must declare what it uses.
_PROLOGUE = """<?xml version="1.0" encoding="utf-8"?>
<!DOCTYPE dataset [
<!ELEMENT dataset ANY> <!ATTLIST dataset name CDATA #REQUIRED>
<!ELEMENT header ANY> <!ELEMENT notes ANY> <!ELEMENT attributes ANY>
<!ELEMENT attribute ANY> <!ELEMENT labels ANY> <!ELEMENT label ANY>
<!ATTLIST attribute name CDATA #REQUIRED type CDATA #REQUIRED format CDATA #IMPLIED>
<!ELEMENT body ANY> <!ELEMENT instances ANY> <!ELEMENT instance ANY> <!ELEMENT value ANY>
<!ATTLIST instance type CDATA "normal" weight CDATA #IMPLIED>
<!ATTLIST value index CDATA #IMPLIED missing CDATA "no">
]>
"""
_COUNTS_NOTE = COUNTS_COMMENT.removeprefix("% ")
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_LINE = "\0line"  # an attribute that no file can have


class _Document:
    """The header's elements, and each row as a line of ARFF. Rows' elements are not kept."""

    def __init__(self, path: Path) -> None:
        self.rows: list[tuple[int, str]] = []
        self._builder = TreeBuilder()
        self._parser = expat.ParserCreate()
        self._parser.buffer_text = True
        self._parser.StartElementHandler = self._start
        self._parser.EndElementHandler = self._end
        self._parser.CharacterDataHandler = self._builder.data
        # An entity can name another file, or grow a short text into gigabytes.
        self._parser.EntityDeclHandler = self._refuse_entity
        self._parser.SkippedEntityHandler = self._refuse_entity
        try:
            self._parser.Parse(read_bytes(path), True)
        except expat.ExpatError as error:
            cause = f"is damaged or cut short: {expat.ErrorString(error.code)}"
            raise FormatError(cause, path, error.lineno) from None
        except (BadLine, LookupError, ValueError) as error:  # the last two are of its encoding
            raise FormatError(str(error), path, self._parser.CurrentLineNumber) from None
        self.root = self._builder.close()

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        self._builder.start(tag, attributes | {_LINE: str(self._parser.CurrentLineNumber)})

    def _end(self, tag: str) -> None:
        element = self._builder.end(tag)
        if tag == "instance":
            self.rows.append((int(element.attrib[_LINE]), _as_arff(element)))
            element.clear()

    def _refuse_entity(self, name: str, *_: object) -> None:
        raise BadLine(f"uses the entity {shown(name)}, and XRFF has none")


def read_xrff(path: Path, options: ReadOptions) -> RawTable:
    document = _Document(path)
    return table_of_rows(_header(document.root, path), document.rows, path, options)


def _header(root: Element, path: Path) -> Header:
    elements = root.findall("header/attributes/attribute")
    if root.tag != "dataset" or not elements or root.find("body/instances") is None:
        raise FormatError("is XML, but not Weka's XRFF: it has no attributes or no instances", path)
    attributes = []
    for element in elements:
        try:
            attributes.append(_attribute(element))
        except BadLine as error:
            raise FormatError(str(error), path, int(element.attrib[_LINE])) from None
    is_class = [element.get("class") == "yes" for element in elements]
    are_counts = _COUNTS_NOTE in (root.findtext("header/notes") or "")
    return header_of(root.get("name", "data"), attributes, is_class, are_counts, path)


def _attribute(element: Element) -> Attribute:
    labels = [_text(label) for label in element.findall("labels/label")]
    weight = element.findtext("metadata/property[@name='weight']", "1").strip()
    return attribute_of(
        element.get("name"), element.get("type"), labels, element.get("format"), weight
    )


def _text(element: Element) -> str:
    return (element.text or "").strip(" \t\r\n")  # as Weka does


def _as_arff(instance: Element) -> str:
    values = instance.findall("value")
    tokens = [MISSING if each.get("missing") == "yes" else quote(_text(each)) for each in values]
    if not values and instance.get("type") != "sparse":
        raise BadLine("the instance has no values")
    line = ",".join(tokens)
    if instance.get("type") == "sparse":
        indices = [each.get("index", "") for each in values]
        if not all(re.fullmatch("[1-9][0-9]{0,8}", index) for index in indices):
            raise BadLine("each value of a sparse instance needs an index, from 1")
        cells = sorted(zip(map(int, indices), tokens, strict=True))
        line = "{" + ",".join(f"{index - 1} {token}" for index, token in cells) + "}"
    weight = instance.get("weight")
    return line if weight is None else f"{line},{{{quote(weight)}}}"


def write_xrff(path: Path, content: Content) -> None:
    def spell(text: str) -> str:
        if _NOT_IN_XML.search(text) or text != text.strip(" \t\r\n"):
            raise DataError(
                f"cannot write {path}: XRFF cannot hold the text {shown(text)}, which has a "
                "control character, or a space at one end. ARFF can"
            )
        return escape(text, {"\r": "&#13;", "?": "&#63;"})  # so that ? is never a missing value

    assert content.weights is not None
    columns = writer.weka_columns(content.columns, content.is_sparse, spell)
    with create_text(path) as stream:
        stream.write(f"{_PROLOGUE}<dataset name={_quoted(content.name, path)}>\n<header>\n")
        if content.weights_are_counts:
            stream.write(f"<notes>{_COUNTS_NOTE}</notes>\n")
        stream.write("<attributes>\n")
        for feature in (column.feature for column in columns):
            kind = "string" if feature.kind == "text" else feature.kind
            pattern = f' format="{writer.DATE_PATTERN}"' if kind == "date" else ""
            labels = "".join(f"<label>{spell(level)}</label>" for level in feature.levels)
            stream.write(f'<attribute name={_quoted(feature.name, path)} type="{kind}"{pattern}>')
            stream.write(f"<labels>{labels}</labels>" if kind == "nominal" else "")
            stream.write("</attribute>\n")
        stream.write("</attributes>\n</header>\n<body>\n<instances>\n")
        stream.writelines(_instances(columns, content.weights.tolist(), content.is_sparse))
        stream.write("</instances>\n</body>\n</dataset>\n")


def _quoted(name: str, path: Path) -> str:
    if _NOT_IN_XML.search(name):
        raise DataError(f"cannot write {path}: XRFF cannot hold the name {shown(name)}. ARFF can")
    return quoteattr(name)


def _instances(
    columns: list[writer.WekaColumn], weights: list[float], as_sparse: bool
) -> Iterator[str]:
    rows = (
        writer.sparse_rows(columns, len(weights))
        if as_sparse
        else map(enumerate, writer.dense_rows(columns))
    )
    for cells, weight in zip(rows, weights, strict=True):
        opening = '<instance type="sparse"' if as_sparse else "<instance"
        if weight != 1:
            opening += f' weight="{writer.number_text(weight)}"'
        values = []
        for index, cell in cells:
            tag = f'<value index="{index + 1}"' if as_sparse else "<value"
            values.append(f'{tag} missing="yes"/>' if cell == MISSING else f"{tag}>{cell}</value>")
        yield f"{opening}>{''.join(values)}</instance>\n"
