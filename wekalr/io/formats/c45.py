"""C4.5's pair of files: the attributes in NAME.names, and the rows in NAME.data."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import compress
from pathlib import Path

from wekalr.data.dataset import Dataset, unused_name
from wekalr.data.features import describe
from wekalr.errors import DataError, FormatError, shown
from wekalr.io.content import Content
from wekalr.io.formats.arff import writer
from wekalr.io.formats.arff.header import Attribute, Header, attribute_of, header_of
from wekalr.io.formats.arff.reader import table_of_rows
from wekalr.io.formats.arff.tokens import MISSING, BadLine, quote
from wekalr.io.losses import with_numbers_and_categories
from wekalr.io.options import ReadOptions
from wekalr.io.raw_table import RawTable
from wekalr.io.text_files import create_text, open_text

_CLASS = "Class"  # as Weka's loader calls it
_IGNORED = ("ignore", "label")
_COMMENT = re.compile(r"(?<!\\)\|.*")
# What neither C4.5 nor Weka's loader would take for anything but a name.
_PLAIN_NAME = re.compile(r"""(?![ ?])[^\x00-\x1f,:|\\'"]+(?<![ .])""")


def other_file(path: Path) -> Path:
    """Return the other file of the pair."""
    ending = ".data" if _is_names(path) else ".names"
    return path.with_name(re.sub(r"(?i)\.(names|data)(?=(\.gz)?$)", ending, path.name))


def _is_names(path: Path) -> bool:
    return path.name.lower().endswith((".names", ".names.gz"))


def is_data_of_pair(path: Path) -> bool:
    """Return whether a .data file has C4.5's names beside it. Many have only prose there."""
    with suppress(FormatError):
        return bool(_read_names(other_file(path), None))
    return False


def read_c45(path: Path, options: ReadOptions) -> RawTable:
    names, rows = (path, other_file(path)) if _is_names(path) else (other_file(path), path)
    header, is_used = _read_names(names, options.encoding)
    return table_of_rows(header, _rows(rows, is_used, options.encoding), rows, options)


def _entries(path: Path, encoding: str | None) -> Iterator[tuple[int, str]]:
    """Yield each entry without comments and its last full stop. It goes on after a comma."""
    entry = ""
    number = 0
    with open_text(path, encoding=encoding) as stream:
        for number, line in enumerate(stream, 1):
            entry += _COMMENT.sub("", line).strip()
            if entry and not entry.endswith((",", ":")):
                yield number, re.sub(r"(?<!\\)\.$", "", entry)
                entry = ""
    if entry:
        raise FormatError("is cut short after a comma or a colon", path, number)


def _split(text: str, separator: str, most: int = 0) -> list[str]:
    return [part.strip() for part in re.split(rf"(?<!\\){separator}", text, maxsplit=most)]


def _values(text: str) -> list[str]:
    return list(map(_unescaped, _split(text, ",")))


def _unescaped(text: str) -> str:
    return re.sub(r"\\(.)", r"\1", text)


def _read_names(path: Path, encoding: str | None) -> tuple[Header, list[bool]]:
    """Return the header, and which cells of a row are used."""
    entries = list(_entries(path, encoding))
    if len(entries) < 2 or len(_split(entries[0][1], ":")) > 1:
        raise FormatError(
            "is not C4.5's names, which list the classes and then each attribute", path
        )
    attributes: list[Attribute] = []
    is_used = []
    number = entries[0][0]
    try:
        classes = _values(entries[0][1])
        last = attribute_of(_CLASS, "nominal", classes)
        for number, entry in entries[1:]:  # noqa: B007
            attribute = _attribute(entry)
            is_used.append(attribute is not None)
            attributes += filter(None, [attribute])
    except BadLine as error:
        raise FormatError(str(error), path, number) from None

    # In C5.0, the first entry may instead name the attribute that is the class.
    is_class = [[attribute.name] == classes for attribute in attributes]
    if not any(is_class):
        taken = {attribute.name for attribute in attributes}
        attributes.append(replace(last, name=unused_name(_CLASS, taken)))
        is_used.append(True)
    return header_of(path.name.split(".")[0], attributes, is_class, False, path), is_used


def _attribute(entry: str) -> Attribute | None:
    name, *declared = _split(entry, ":", 1)
    if not declared:
        raise BadLine(f"expected an attribute like 'age: continuous.', found {shown(entry)}")
    name = _unescaped(name)
    values = _values(declared[0])
    if len(values) > 1:
        return attribute_of(name, "nominal", values)
    if values[0].lower() in _IGNORED:
        return None
    if re.fullmatch(r"discrete \d+|date|time|timestamp|=.*", values[0]):
        raise BadLine(
            f"the type {shown(values[0])} is not supported; list the values of {shown(name)}"
        )
    return attribute_of(name, "numeric" if values[0].lower() == "continuous" else "nominal", values)


def _rows(path: Path, is_used: list[bool], encoding: str | None) -> Iterator[tuple[int, str]]:
    for number, entry in _entries(path, encoding):
        values = _values(entry)
        if len(values) != len(is_used):
            cause = f"the row has {len(values)} values, but {len(is_used)} are declared"
            raise FormatError(cause, path, number)
        used = compress(values, is_used)
        yield number, ",".join(MISSING if value == MISSING else quote(value) for value in used)


def for_c45(data: Dataset) -> tuple[Dataset, list[str]]:
    """Return what the format can hold of a dataset, and what is lost."""
    if data.target is None or describe(data.target, "").kind != "nominal":
        raise DataError("C4.5's files need a nominal class; name one with `target=` and `nominal=`")
    return with_numbers_and_categories(data, keeps_groups=False)


def write_c45(path: Path, content: Content) -> None:
    def spell(text: str) -> str:
        if not _PLAIN_NAME.fullmatch(text):
            raise DataError(
                f"cannot write {path}: C4.5's files cannot hold the name {shown(text)}, with that "
                "punctuation or space. ARFF can"
            )
        return text

    columns = writer.weka_columns(content.columns, False, spell)
    *features, target = (column.feature for column in columns)
    entries = [",".join(map(spell, target.levels))]
    for feature in features:
        levels = list(map(spell, feature.levels))
        if feature.kind == "nominal" and (levels or ["label"])[0].lower().startswith(
            (*_IGNORED, "continuous")
        ):
            raise DataError(
                f"cannot write {path}: Weka would take the first value of {shown(feature.name)} "
                "for a type"
            )
        entries.append(f"{spell(feature.name)}: {','.join(levels) or 'continuous'}")
    with create_text(path) as names, create_text(other_file(path)) as rows:
        names.writelines(f"{entry}.\n" for entry in entries)
        rows.writelines(f"{','.join(row)}\n" for row in writer.dense_rows(columns))
