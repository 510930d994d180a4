"""Columns like available:Bus, which say which labels are on offer in each row."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from wekalr.io import headers
from wekalr.io.layouts.column_types import ColumnTypes
from wekalr.io.raw_table import Column


def offer_columns(columns: Sequence[Column]) -> list[Column]:
    """Return those columns. A lone one is a feature, since there are two labels or more."""
    headed = [column for column in columns if headers.has_prefix(column.header, headers.AVAILABLE)]
    return headed if len(headed) > 1 else []


def read_offer(types: ColumnTypes, columns: Sequence[Column]) -> pd.DataFrame:
    """Return a column of booleans for each label."""
    by_label = {}
    for column in columns:
        texts = types.texts(column)
        is_offered = texts.array(lambda text: _MEANINGS.get(str(text).lower(), np.nan))
        if np.isnan(is_offered).any():
            row = int(np.isnan(is_offered).argmax())
            raise types.table.cell_error(column, row, texts[row] or "", "must be 1 or 0")
        by_label[column.header[len(headers.AVAILABLE) :]] = is_offered == 1
    offer = pd.DataFrame(by_label)
    if not (has_any := offer.any(axis=1)).all():
        raise types.table.error("the row has no label on offer", int(has_any.argmin()))
    return offer


_MEANINGS = {"1": 1.0, "1.0": 1.0, "true": 1.0, "0": 0.0, "0.0": 0.0, "false": 0.0}
