"""Rows that an export marks as no real response."""

import re
from collections.abc import Container

import numpy as np

from wekalr.data.features import texts_of
from wekalr.errors import counted, listed, shown
from wekalr.io.coded import Coded, coded
from wekalr.io.formats.tables import cells
from wekalr.io.formats.tables.tools import squeezed
from wekalr.io.raw_cells import RawCells
from wekalr.io.raw_table import Column, RawTable

_UNREAL = re.compile(
    r"(survey |offline (survey )?|imported )?(preview|spam|test)( preview| response)?",
    re.IGNORECASE,
)
_QUALTRICS_CODES = ("1", "2", "8", "9", "12", "17")  # of the same, in an export of numbers


def drop_previews(table: RawTable, ignored: Container[str]) -> None:
    for at in range(len(table.columns)):
        column = table.columns[at]
        if not column.is_metadata:
            continue
        names = {squeezed(column.header), squeezed(column.question)}
        is_status = names & {"status", "responsetype", "distributionchannel"}
        if is_status and column.header not in ignored:
            texts = _texts_of(column)
            has_codes = "responsetype" in names
            marks = [
                text
                for text in filter(None, texts.values)
                if _UNREAL.fullmatch(text) or (has_codes and text in _QUALTRICS_CODES)
            ]
            if marks:
                is_real = ~texts.array(marks.__contains__, bool)
                if not is_real.any():
                    cause = f"every row has {listed(marks)} in {shown(column.header)}; to read them"
                    raise table.error(f"{cause} even so, leave that column out with `ignore=`")
                table.keep_rows(np.flatnonzero(is_real))
                table.notes.append(
                    f"{counted(int((~is_real).sum()), 'row')} left out as previews or spam: "
                    f"{listed(marks)} in {shown(column.header)} (add it to `ignore=` to keep them)."
                )


def _texts_of(column: Column) -> Coded[str | None]:
    if isinstance(column.values, RawCells):
        return column.values.coded().map(cells.text_of)
    return coded([texts_of(column.values)])
