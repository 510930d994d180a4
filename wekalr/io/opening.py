"""From a file or a frame to its table of cells."""

import os
from pathlib import Path
from typing import Any

from wekalr.errors import FormatError
from wekalr.io.formats.aslib import DESCRIPTION, read_scenario
from wekalr.io.formats.registry import format_to_read
from wekalr.io.formats.tables import tools
from wekalr.io.formats.tables.frames import parquet_parts, read_parquet, table_from_frame
from wekalr.io.formats.tables.previews import drop_previews
from wekalr.io.layouts import positions
from wekalr.io.layouts.column_types import ColumnTypes
from wekalr.io.options import ReadOptions, split_names
from wekalr.io.raw_table import RawTable
from wekalr.io.suggestions.value_labels import settle_value_labels


class Tables:
    """A source's table, which is read once however many readings of it are tried."""

    def __init__(self, source: Any) -> None:
        self.source = source
        self.is_file = isinstance(source, str | os.PathLike)
        self._opened: dict[tuple[Any, ...], ColumnTypes | FormatError] = {}

    def types_for(self, options: ReadOptions) -> ColumnTypes:
        key = (options.sheet, options.header)  # the only such options that a suggestion changes
        if key not in self._opened:
            try:
                self._opened[key] = self._open(options)
            except FormatError as error:
                self._opened[key] = error
        opened = self._opened[key]
        if isinstance(opened, FormatError):
            raise opened
        return opened

    def _open(self, options: ReadOptions) -> ColumnTypes:
        table = open_table(self.source, options)
        positions.settle_columns(table)
        drop_previews(table, split_names(options.ignore, table.names()))
        return ColumnTypes(table, options.date_format)


def open_table(source: Any, options: ReadOptions) -> RawTable:
    is_file = isinstance(source, str | os.PathLike)
    table = read_file(Path(source), options) if is_file else table_from_frame(source)
    if table.rankings is None and table.default_target is None:
        tools.mark_columns(table)
    elif table.rankings is not None and (options.long or options.has_picks or options.is_plain):
        raise table.error(
            "declares its rankings, so `long=`, `best=`, `worst=`, `points=` and "
            "`labels='none'` do not apply"
        )
    settle_value_labels(table)
    return table


def read_file(path: Path, options: ReadOptions) -> RawTable:
    if path.is_dir():
        is_parquet = bool(parquet_parts(path)) and not (path / DESCRIPTION).exists()
        return read_parquet(path, options) if is_parquet else read_scenario(path, options)
    file_format = format_to_read(path)
    if options.sheet is not None and "sheet" not in file_format.options:
        raise FormatError("is not a workbook or a MATLAB file, so `sheet=` does not apply", path)
    for option in ("delimiter", "header", "encoding"):
        if getattr(options, option) is not None and option not in file_format.options:
            raise FormatError(f"is of a format that `{option}=` does not apply to", path)
    return file_format.read(path, options)
