"""From a layout to its rankings, and the place of the labels that a row leaves out."""

import numpy as np
import pandas as pd

from wekalr._utils.types import Array
from wekalr.errors import counted, listed, shown
from wekalr.io import headers
from wekalr.io.layouts.answers import Rankings
from wekalr.io.layouts.column_types import ColumnTypes
from wekalr.io.layouts.layout import Layout
from wekalr.io.layouts.lists import read_lists
from wekalr.io.layouts.orderings import read_orderings
from wekalr.io.layouts.ranks import read_ranks
from wekalr.io.options import ReadOptions
from wekalr.io.raw_table import RawTable
from wekalr.rankings.encodings import to_preferences
from wekalr.rankings.offers import ranked_but_unavailable, without_unavailable


def read_layout(types: ColumnTypes, layout: Layout, options: ReadOptions) -> Rankings:
    if layout.holds == "orderings":
        return read_orderings(types, layout, options)
    if len(layout.columns) == 1 and not headers.has_prefix(layout.columns[0].header, headers.RANK):
        return read_lists(types, layout, options)
    return read_ranks(types, layout, options)


def with_unranked_placed(
    table: RawTable, rankings: Rankings, options: ReadOptions, offer: "pd.DataFrame | None"
) -> Array:
    available = None if offer is None else _checked_offer(table, rankings, offer)
    if options.unranked == "last":
        return without_unavailable(_with_unranked_last(rankings), available)
    lacks_offered = True if available is None else (~rankings.is_named & available).any(axis=1)
    unclear = rankings.unclear & lacks_offered
    if options.unranked is None and unclear.any():
        # An item that a long table leaves blank was mostly not asked for.
        places = ["unknown", "last"] if options.long else ["last", "unknown"]
        raise table.error(
            "the row leaves some labels unranked. Say with `unranked='unknown'` or "
            "`unranked='last'` whether their place is unknown, or below the others",
            int(unclear.argmax()),
            *({"unranked": place} for place in places),
        )
    if options.unranked is None and (n_rows := int((rankings.leaves_out & lacks_offered).sum())):
        rows = counted(n_rows, "row")
        table.notes.append(f"Labels left out, in {rows}, have an unknown place (`unranked=`).")
    return rankings.y


def _checked_offer(table: RawTable, rankings: Rankings, offer: pd.DataFrame) -> Array:
    if unknown := [label for label in offer if label not in rankings.labels]:
        header = shown(headers.AVAILABLE + unknown[0])
        raise table.header_error(f"{header} names none of the labels {listed(rankings.labels)}")
    available = np.asarray(offer.reindex(columns=rankings.labels, fill_value=False), bool)
    if (clashes := ranked_but_unavailable(rankings.y, available)).any():
        raise table.error("the row ranks a label that is not on offer", int(clashes.argmax()))
    return available


def _with_unranked_last(rankings: Rankings) -> Array:
    if rankings.named is not None:
        below = rankings.named[:, :, None] & ~rankings.named[:, None, :]
        return np.asarray(to_preferences(rankings.y) | below)
    is_unranked = np.isnan(rankings.y)
    last = np.nanmax(rankings.y, initial=0) + 1
    return np.where(is_unranked & ~is_unranked.all(axis=1, keepdims=True), last, rankings.y)
