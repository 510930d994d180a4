"""MEKA's multi-label data, whose relation's name says which attributes are the labels."""

import re

import numpy as np

from wekalr.data.features import texts_of
from wekalr.errors import shown
from wekalr.io.options import ReadOptions
from wekalr.io.ranking_text import check_labels
from wekalr.io.raw_table import Column, RawTable
from wekalr.rankings.encodings import dense_ranks

# As in "music: -C 6" for the first six attributes, and "music: -C -6" for the last six.
_LABEL_COUNT = re.compile(r"([^:]*):(?:.*\s)?-C\s+(-?[0-9]{1,6})(?:\s.*)?")
_RANK_OF = {"1": 1.0, "0": 2.0, None: np.nan}


def take_meka_labels(table: RawTable, options: ReadOptions) -> RawTable:
    """Turn the label attributes into rankings, with the relevant labels ahead of the others."""
    stated = _LABEL_COUNT.fullmatch(table.name)
    has_other_answers = options.is_plain or options.target or options.describes_rankings
    # Weka's filters add their own options to the name, and some of them have a -C too.
    if stated is None or "-weka." in table.name or has_other_answers or table.rankings is not None:
        return table
    count = int(stated[2])
    if not 2 <= abs(count) <= len(table.columns):
        raise table.error(
            f"MEKA's -C {count} must count from 2 to {len(table.columns)} attributes; to read it "
            "as plain data, name the class with `target=`"
        )
    labels = table.columns[:count] if count > 0 else table.columns[count:]
    table.labels = [column.header for column in labels]
    check_labels(table.labels, len(table.lines), table.path, None)
    table.rankings = dense_ranks(np.column_stack([_ranks(table, column) for column in labels]))
    table.columns = table.columns[count:] if count > 0 else table.columns[:count]
    table.default_target = None
    table.name = stated[1].strip() or "data"
    table.notes.append(
        f"By MEKA's -C {count}, {abs(count)} attributes are the labels, and the relevant ones rank "
        "ahead of the others (`labels='none'`)."
    )
    return table


def _ranks(table: RawTable, column: Column) -> list[float]:
    texts = texts_of(column.as_series())
    for row, text in enumerate(texts):
        if text not in _RANK_OF:
            raise table.error(
                f"MEKA's -C makes {shown(column.header)} a label, which must be 0 or 1; got "
                f"{shown(text)}. To read it as plain data, name the class with `target=`",
                row,
            )
    return [_RANK_OF[text] for text in texts]
