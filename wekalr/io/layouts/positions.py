"""Which of a sheet's empty columns count, and names for those with no header, or a shared one."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from wekalr.data.dataset import default_features, unused_name
from wekalr.errors import counted, listed, shown
from wekalr.io import headers
from wekalr.io.formats.tables import cells
from wekalr.io.model_input import ModelInput
from wekalr.io.options import ReadOptions
from wekalr.io.raw_table import Column, RawTable

_NUMBERED = re.compile(r"A([1-9][0-9]{0,5})")


def _named(columns: Sequence[Column]) -> list[Column]:
    return [
        replace(c, header=name)
        for c, name in zip(columns, default_features(len(columns)), strict=True)
    ]


def _numberings(columns: list[Column]) -> dict[str, list[Column]]:
    """Return the three ways to number a sheet's columns, by which of the empty ones count."""
    filled = [column for column in columns if not column.is_empty]
    inner = columns[filled[0].place : filled[-1].place + 1] if filled else []
    return {"filled": _named(filled), "inner": _named(inner), "all": _named(columns)}


def is_bare_sheet(table: RawTable) -> bool:
    return not table.has_header and any(column.is_raw for column in table.columns)


def settle_columns(table: RawTable) -> None:
    """Drop the empty columns, and rename those that repeat a header.

    With no header, an empty column between others keeps its place, since names go by place.
    """
    before = len(table.columns)
    if is_bare_sheet(table):
        table.columns = _numberings(table.columns)["inner"]
    else:
        table.columns = [column for column in table.columns if not column.is_empty]
    if len(table.columns) < before:
        table.notes.append(f"{counted(before - len(table.columns), 'empty column')} left out.")
    _rename_repeats(table)


def _rename_repeats(table: RawTable) -> None:
    """Number the columns that repeat a header, as a survey's second "Other" becomes Other_2.

    In an option, "Other" then names both.
    """
    taken = {column.header for column in table.columns}
    times_seen = Counter[str]()
    renamed = []
    for column in table.columns:
        header = column.header
        times_seen[header] += 1
        if times_seen[header] == 1 or not header:
            continue
        if headers.is_reserved(header):
            raise table.header_error(f"two columns are named {shown(header)}")
        column.header = unused_name(f"{header}_{times_seen[header]}", taken)
        column.question = column.question or header
        taken.add(column.header)
        renamed.append(column.header)
    if renamed:
        table.notes.append(f"Columns that repeat a header are renamed to {listed(renamed)}.")


def check_row_lengths(table: RawTable, places: Sequence[Column]) -> None:
    """Refuse lines that stop early, unless all that they lack are some of the places."""
    if table.uneven_rows is not None and not set(table.cut_short_columns()) <= set(places):
        raise table.uneven_rows


def settle_for_model(table: RawTable, model: ModelInput, options: ReadOptions) -> None:
    """Settle the columns of rows to predict. With no header, their width must fit the model."""
    schema = model.trained_on
    labels = model.labels
    cut_short = [
        column for column in table.cut_short_columns() if column.header not in schema.names
    ]
    check_row_lengths(table, [column for column in cut_short if _texts_in([column]) <= set(labels)])
    places = [int(match[1]) for name in schema.names if (match := _NUMBERED.fullmatch(name))]
    if not is_bare_sheet(table) or not places or len(places) < len(schema.names):
        settle_columns(table)
        return
    numberings = _numberings(table.columns)
    width = max(places)
    for way in ("filled", "inner", "all")[schema.counts_empty_columns :]:
        columns = numberings[way]
        named_in_options = options.column_names()
        rest = [c for c in columns[width:] if not c.is_empty and c.header not in named_in_options]
        if len(columns) >= width and _may_be_rankings(rest, labels, options):
            table.columns = columns
            return
    raise table.header_error(
        f"with no header, columns go by place, and the model takes {width}, with or without "
        f"rankings after them; the file has {len(numberings['inner'])}. `ignore=` leaves one "
        "out, as "
        f"in `ignore='A{width + 1}'`"
    )


def _texts_in(columns: list[Column]) -> set[str]:
    written = (cell for column in columns for cell in column.values.coded().values)
    return {text for text in map(cells.text_of, written) if text is not None}


def _may_be_rankings(columns: list[Column], labels: Sequence[str], options: ReadOptions) -> bool:
    texts = _texts_in(columns)
    if not texts or texts <= set(labels):
        return True
    if not all(map(cells.is_number, texts)):
        names_label = all(any(label in text for label in labels) for text in texts)
        return names_label or len(columns) == len(labels)
    if options.columns or options.labels:
        return len(columns) in (len(labels), options.label_count)
    in_range = all(0 <= cells.number_in(text) <= len(labels) for text in texts)
    return len(columns) == len(labels) and in_range
