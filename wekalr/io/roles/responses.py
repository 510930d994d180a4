"""Rows that an export marks as no real response."""

import re
from collections.abc import Container

import numpy as np

from wekalr.errors import counted, listed, shown
from wekalr.io.raw_table import RawTable
from wekalr.io.roles.column_types import ColumnTypes
from wekalr.io.tools import squeezed

_UNREAL = re.compile(
    r"(survey |offline (survey )?|imported )?(preview|spam|test)( preview| response)?",
    re.IGNORECASE,
)
_QUALTRICS_CODES = ("1", "2", "8", "9", "12", "17")  # of the same, in an export of numbers


def drop_previews(table: RawTable, ignored: Container[str]) -> None:
    for at in range(len(table.columns)):
        column = table.columns[at]
        names = {squeezed(column.header), squeezed(column.question)}
        is_status = names & {"status", "responsetype", "distributionchannel"}
        if column.is_metadata and is_status and column.header not in ignored:
            texts, has_codes = ColumnTypes(table).texts(column), "responsetype" in names
            marks = [
                text
                for text in filter(None, texts.values)
                if _UNREAL.fullmatch(text) or (has_codes and text in _QUALTRICS_CODES)
            ]
            if marks:
                is_real = ~texts.array(marks.__contains__, bool)
                if not is_real.any():
                    cause = f"every row has {listed(marks)} in {shown(column.header)}; to read them"
                    raise table.error(f"{cause} even so, --ignore that column")
                table.keep_rows(np.flatnonzero(is_real))
                table.notes.append(
                    f"{counted(int((~is_real).sum()), 'row')} left out as previews or spam: "
                    f"{listed(marks)} in {shown(column.header)} (--ignore it to keep them)."
                )
