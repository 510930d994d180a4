"""From a row for each id and item, to a row for each id."""

from collections.abc import Callable, Container
from dataclasses import replace

import numpy as np
import pandas as pd

from wekalr._utils.types import Array
from wekalr.errors import listed, shown
from wekalr.io import limits
from wekalr.io.ranking_text import natural_order
from wekalr.io.raw_table import Column
from wekalr.io.roles.column_types import ColumnTypes, as_nominal, usual_spellings


def widen(
    types: ColumnTypes,
    keys: tuple[Column, Column],
    value: Column | None,
    others: list[Column],
    constant: Container[Column],
    typed: Callable[[Column], pd.Series],
) -> None:
    """Change the table in place. `value`, and any other column that varies, get one per item."""
    table = types.table
    ids, items = (types.categories(column) for column in keys)
    for column, texts in zip(keys, (ids, items), strict=True):
        if None in texts.values:
            raise table.error(f"the column {shown(column.header)} is blank", texts.row_of(None))
    respelled = usual_spellings({text or "": n for text, n in items.counts.items()})
    items = items.map(lambda text: respelled.get(text or "", text))
    table.notes += [
        f"{shown(odd)} is read as {shown(x)}." for odd, x in list(respelled.items())[:3]
    ]
    labels, first = natural_order(filter(None, items.values)), ids.first_rows
    limits.check_columns(len(labels), table.path)
    limits.check_cells(len(first) * len(labels), table.path)
    rows = np.full((len(labels), len(first)), -1, np.int32)
    place_of: dict[str | None, int] = {label: place for place, label in enumerate(labels)}
    at = items.array(place_of.get, np.int32), ids.codes
    rows[at] = np.arange(len(ids.codes))
    if (rows >= 0).sum() < len(ids.codes):
        row = int(pd.DataFrame(dict(enumerate(at))).duplicated().argmax())
        raise table.error(
            f"{shown(ids[row])} has {shown(items[row])} again. The first column of --long must "
            "tell each ranking from the others; --group names the person",
            row,
        )
    lines = np.asarray(table.lines)

    def per_item(column: Column, values: pd.Series) -> list[Column]:
        source = replace(column, values=values, question=column.header)
        return [
            replace(source.take(own), header=f"{column.header}.{label}", item=label)
            for label, own in zip(labels, rows, strict=True)
        ]

    columns, varying = [keys[0].take(first)], []
    for column in others:
        differs = _differs_from(first[ids.codes], types, column)
        if not differs.any():
            columns.append(column.take(first))
        elif column in constant:
            row = int(differs.argmax())
            cause = f"differs from the first row of {shown(ids[row])}"
            raise table.cell_error(column, row, types.texts(column)[row], cause)
        elif column.header not in ("", "Unnamed: 0") and not column.is_index:  # mere row numbers
            varying.append(column.header)
            limits.check_cells(rows.size * (len(varying) + 1), table.path)
            columns += per_item(column, typed(column))
    if value is not None:
        numbers = types.numbers(value)
        values = as_nominal(types.texts(value)) if numbers is None else pd.Series(numbers)
        for column, own in zip(per_item(value, values), rows, strict=True):
            columns.append(replace(column, lines=lines[own]))
    table.columns, table.lines = columns, lines[first]
    if varying:
        table.notes.append(f"What varies by item gives a feature for each: {listed(varying)}.")


def _differs_from(first: Array, types: ColumnTypes, column: Column) -> Array:
    """The rows that have a value, and another than the `first` row of their id."""
    values = types.quick_numbers(column)
    if values is None:
        texts = types.texts(column)
        values = np.where(texts.array(lambda text: text is None, bool), np.nan, texts.codes)
    return np.asarray(~np.isnan(values) & (values != values[first]))
