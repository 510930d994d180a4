"""From a row for each id and item, to a row for each id."""

from collections.abc import Callable, Container, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from wekalr._utils.types import Array
from wekalr.data.text_columns import natural_order
from wekalr.errors import counted, listed, shown
from wekalr.io import limits
from wekalr.io.coded import side_by_side
from wekalr.io.layouts.column_types import ColumnTypes, Texts, as_free_text, as_nominal
from wekalr.io.layouts.spellings import slips
from wekalr.io.options import PredictOptions, ReadOptions
from wekalr.io.raw_table import Column, RawTable

_ID_JOINT = " / "


def widen(
    types: ColumnTypes,
    id_columns: list[Column],
    item_column: Column,
    value: Column | None,
    others: list[Column],
    constant: Container[Column],
    typed: Callable[[Column], pd.Series],
    options: ReadOptions,
) -> None:
    """Change the table in place. `value`, and any other column that varies, get one per item.

    The id comes first. If it is made of several columns, those follow it.
    """
    table = types.table
    ids = _joined([_filled(types, column) for column in id_columns])
    items = _filled(types, item_column)
    respelled = slips({text or "": n for text, n in items.counts.items()})
    items = items.map(lambda text: respelled.get(text or "", text))
    table.notes += [
        f"{shown(odd)} is read as {shown(x)}." for odd, x in list(respelled.items())[:3]
    ]
    # Rows to predict need the model's columns, even if a label or a difference is nowhere in them.
    models_labels: Sequence[str] = ()
    models_features: Container[str] = ()
    if isinstance(options, PredictOptions):
        models_labels = options.models_labels
        models_features = options.features
    labels = natural_order({*filter(None, items.values), *models_labels})
    first = ids.first_rows
    limits.check_columns(len(labels), table.path)
    limits.check_cells(len(first) * len(labels), table.path)
    rows = np.full((len(labels), len(first)), -1, np.int32)
    place_of: dict[str | None, int] = {label: place for place, label in enumerate(labels)}
    cell_of_row = items.array(place_of.get, np.int32), ids.codes
    rows[cell_of_row] = np.arange(len(ids.codes))
    if (rows >= 0).sum() < len(ids.codes):
        row = int(pd.DataFrame(dict(enumerate(cell_of_row))).duplicated().argmax())
        raise table.error(
            f"{shown(ids[row])} has {shown(items[row])} again. The id of `long=`, which may take "
            "several columns, must tell each ranking from the others; `group=` names the person",
            row,
        )
    lines = np.asarray(table.lines)

    def per_item(column: Column, values: pd.Series) -> list[Column]:
        source = Column(column.header, values, column.place, question=column.header)
        return [
            replace(source.take(item_rows), header=f"{column.header}.{label}", item=label)
            for label, item_rows in zip(labels, rows, strict=True)
        ]

    columns = [column.take(first) for column in id_columns]
    if len(id_columns) > 1:
        header = _ID_JOINT.join(column.header for column in id_columns)
        columns = [Column(header, as_free_text(ids).iloc[first].reset_index(drop=True)), *columns]
    columns[0].is_id = True
    varying = []
    for column in others:
        differs = _differs_from(first[ids.codes], types, column)
        if not differs.any() and f"{column.header}.{labels[0]}" not in models_features:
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
        numbers = types.numbers(value.as_codes())
        values = as_nominal(types.texts(value)) if numbers is None else pd.Series(numbers)
        for column, item_rows in zip(per_item(value, values), rows, strict=True):
            columns.append(replace(column, lines=lines[item_rows], value_labels=value.value_labels))
    table.columns = columns
    table.lines = lines[first]
    if options.unranked != "last":
        _set_offer(table, rows.T >= 0, labels)
    if varying:
        table.notes.append(f"What varies by item gives a feature for each: {listed(varying)}.")


def _set_offer(table: RawTable, has_row: Array, labels: list[str]) -> None:
    """Take the items that an id has a row for as those on offer, and note if some are not."""
    table.offer = pd.DataFrame(has_row, columns=labels)
    if n_lacking := int((~has_row).any(axis=1).sum()):
        where = counted(n_lacking, "row")
        table.notes.append(f"An item that an id lacks is not on offer, in {where} (`unranked=`).")


def _filled(types: ColumnTypes, column: Column) -> Texts:
    texts = types.categories(column)
    if None in texts.values:
        raise types.table.error(f"the column {shown(column.header)} is blank", texts.row_of(None))
    return texts


def _joined(parts: list[Texts]) -> Texts:
    """Return one text for each combination. A slash in a part is escaped, so no two are alike."""
    if len(parts) == 1:
        return parts[0]
    escaped = [part.map(lambda text: (text or "").replace(_ID_JOINT, " \\/ ")) for part in parts]
    return side_by_side(escaped).map(_ID_JOINT.join)


def _differs_from(first: Array, types: ColumnTypes, column: Column) -> Array:
    """Return a mask of the rows with another value than the `first` row of their id."""
    values = types.quick_numbers(column)
    if values is None:
        texts = types.texts(column)
        values = np.where(texts.array(lambda text: text is None, bool), np.nan, texts.codes)
    return np.asarray(~np.isnan(values) & (values != values[first]))
