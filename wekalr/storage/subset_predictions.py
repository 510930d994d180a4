"""One subset's predicted classes, as Weka's command line or any other program wrote them."""

import re
from pathlib import Path

import numpy as np

from wekalr._utils.types import Array
from wekalr.errors import FormatError, listed, shown
from wekalr.io.plain_table import PlainTable
from wekalr.io.text_files import open_text

_PREDICTION = re.compile(r"\s*([0-9]+)\s+(?:[0-9]+:\S*|\?)\s+(?:([0-9]+):(\S*)|(\?))(?:\s.*)?\s*")


def file_of(folder: Path, stem: str) -> Path:
    wekas, table = (folder / f"{stem}{ending}" for ending in (".pred", ".csv"))
    if wekas.is_file() and table.is_file():
        raise FormatError(f"has predictions, and so has {table.name}; remove one of them", wekas)
    if not wekas.is_file() and not table.is_file():
        raise FormatError(
            f"is missing; save there the output of Weka's {_command(stem)}, or in {table.name} "
            "the class that any program predicts for each test row",
            wekas,
        )
    return wekas if wekas.is_file() else table


def read_classes(path: Path, names: list[str]) -> Array:
    return (_from_table if path.suffix == ".csv" else _from_weka)(path, names)


def _command(stem: str) -> str:
    return f"CLASS -t {stem}.train.arff -T {stem}.test.arff -p 0 -force-batch-training"


def _from_table(path: Path, names: list[str]) -> Array:
    table = PlainTable(path)
    # Weka's own CSV has each class's number before its name.
    index_of = {
        text: code for code, name in enumerate(names) for text in (name, f"{code + 1}:{name}")
    }
    columns = [
        candidate
        for candidate in table.columns
        if not index_of.keys().isdisjoint(table.texts(candidate).values)
    ]
    if len(columns) > 1:
        columns = [column for column in columns if "predict" in column.header.lower()]
    if len(columns) != 1:
        raise table.error(
            f"needs one column called prediction, with this subset's classes: {listed(names)}"
        )
    texts = table.texts(columns[0])
    for text in texts.values:
        if text not in index_of:
            cause = f"{shown(text or '')} is not one of this subset's classes, {listed(names)}"
            raise table.error(cause, texts.row_of(text))
    if numbers := table.find("row", "inst#"):
        for row in np.flatnonzero(np.diff(table.numbers(numbers)) != 1)[:1]:
            raise table.error("the rows must be in the order of the test file", row + 1)
    return texts.array(lambda text: index_of[text or ""], int)


def _from_weka(path: Path, names: list[str]) -> Array:
    command = _command(path.stem)
    classes: list[int] = []
    started = False
    with open_text(path) as stream:
        for number, line in enumerate(stream, 1):
            if "===" in line and ("cross-validation" in line or "training data" in line):
                raise FormatError(f"holds no predictions on test data; run {command}", path, number)
            if not started or not line.strip():
                started = started or line.split()[:1] == ["inst#"]
                continue
            match = _PREDICTION.fullmatch(line)
            if not match or int(match[1]) != len(classes) + 1:
                cause = f"expected prediction {len(classes) + 1}, found {shown(line.strip())}"
                raise FormatError(cause, path, number)
            if match[4]:
                raise FormatError("Weka left this row unclassified", path, number)
            index = int(match[2]) - 1
            # Weka cuts long class names short, so the number decides and the name is a check.
            if not (0 <= index < len(names) and names[index].startswith(match[3])):
                name = f"{match[2]}:{match[3]}"
                cause = f"{name} is not a class of this subset; is this another subset's file?"
                raise FormatError(cause, path, number)
            classes.append(index)
    if not started:
        raise FormatError(f"holds no predictions; expected the output of Weka's {command}", path)
    return np.array(classes, dtype=int)
