"""Which of a sheet's empty columns count, and the names A1, A2, … where there is no header."""

import re
from collections.abc import Sequence
from dataclasses import replace

from wekalr.data.dataset import default_features
from wekalr.errors import counted
from wekalr.io.coded import coded
from wekalr.io.model_input import ModelInput
from wekalr.io.options import ReadOptions
from wekalr.io.raw_table import Column, RawTable
from wekalr.io.tables import cells

_NUMBERED = re.compile(r"A([1-9][0-9]{0,5})")


def _named(columns: Sequence[Column]) -> list[Column]:
    return [
        replace(c, header=name)
        for c, name in zip(columns, default_features(len(columns)), strict=True)
    ]


def _numberings(columns: list[Column]) -> dict[str, list[Column]]:
    filled = [column for column in columns if not column.is_empty]
    inner = columns[filled[0].place : filled[-1].place + 1] if filled else []
    return {"filled": _named(filled), "inner": _named(inner), "all": _named(columns)}


def is_bare_sheet(table: RawTable) -> bool:
    return not table.has_header and any(column.is_raw for column in table.columns)


def settle_columns(table: RawTable) -> None:
    """With no header, an empty column between others keeps its place, since names go by place."""
    before = len(table.columns)
    if is_bare_sheet(table):
        table.columns = _numberings(table.columns)["inner"]
    else:
        table.columns = [column for column in table.columns if not column.is_empty]
    if len(table.columns) < before:
        table.notes.append(f"{counted(before - len(table.columns), 'empty column')} left out.")


def settle_for_model(table: RawTable, model: ModelInput, options: ReadOptions) -> None:
    """The same for rows to predict. With no header, their width must fit the model."""
    schema, labels = model.trained_on, model.labels
    places = [int(found[1]) for name in schema.names if (found := _NUMBERED.fullmatch(name))]
    if not is_bare_sheet(table) or not places or len(places) < len(schema.names):
        settle_columns(table)
        return
    numberings, width = _numberings(table.columns), max(places)
    for way in ("filled", "inner", "all")[schema.counts_empty_columns :]:
        columns, spoken_for = numberings[way], options.column_names()
        rest = [c for c in columns[width:] if not c.is_empty and c.header not in spoken_for]
        if len(columns) >= width and _may_be_rankings(rest, labels, options):
            table.columns = columns
            return
    raise table.header_error(
        f"with no header, columns go by place, and the model takes {width}, with or without "
        f"rankings after them; the file has {len(numberings['inner'])}. --ignore leaves one "
        "out, as "
        f"in --ignore A{width + 1}"
    )


def _may_be_rankings(columns: list[Column], labels: Sequence[str], options: ReadOptions) -> bool:
    texts = {
        text
        for c in columns
        for text in map(cells.text_of, coded(c.values.batches()).values)
        if text is not None
    }
    if not texts or texts <= set(labels):
        return True
    if not all(map(cells.is_number, texts)):
        names_label = all(any(label in text for label in labels) for text in texts)
        return names_label or len(columns) == len(labels)
    if options.columns or options.labels:
        return len(columns) in (len(labels), options.label_count)
    in_range = all(0 <= cells.number_in(text) <= len(labels) for text in texts)
    return len(columns) == len(labels) and in_range
