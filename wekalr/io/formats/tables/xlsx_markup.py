"""What openpyxl tells of a sheet only with the whole workbook in memory."""

import io
import re
from dataclasses import dataclass

_YES = rb"""=["'](?:1|true)["']"""
# A row with no cells is a tag that closes itself.
_HIDDEN_ROW = re.compile(rb"<(?:\w+:)?row\b[^>]*\bhidden" + _YES + rb"[^>]*(?<!/)>")
_HIDDEN_COLUMNS = re.compile(rb"<(?:\w+:)?col\b[^>]*\bhidden" + _YES + rb"[^>]*>")
_LAST_COLUMN = 16_384


@dataclass(frozen=True)
class Markup:
    merged_ranges: list[tuple[int, int, int, int]]  # first and last row; a slice of the columns
    n_hidden_rows: int
    n_hidden_columns: int
    needs_calculating: bool


def read_markup(content: bytes, sheet: str) -> Markup:
    from openpyxl.reader.excel import ExcelReader
    from openpyxl.utils import range_boundaries

    reader = ExcelReader(io.BytesIO(content), read_only=True)
    reader.read_manifest()
    reader.read_workbook()
    target = next(to.target for page, to in reader.parser.find_sheets() if page.name == sheet)
    sheet_xml = reader.archive.read(target)
    # openpyxl takes this flag as set where the file lacks it.
    workbook_xml = reader.archive.read(reader.parser.workbook_part_name)
    needs_calculating = bool(re.search(rb"\bfullCalcOnLoad" + _YES, workbook_xml))

    merged_ranges = []
    for match in re.finditer(rb"mergeCell ref=.([A-Z0-9:]+)", sheet_xml):
        left, top, right, bottom = range_boundaries(match[1].decode())
        merged_ranges.append((top, bottom, left - 1, right))
    n_hidden_rows = len(_HIDDEN_ROW.findall(sheet_xml))
    n_hidden_columns = sum(map(_count_columns, _HIDDEN_COLUMNS.findall(sheet_xml)))
    return Markup(merged_ranges, n_hidden_rows, n_hidden_columns, needs_calculating)


def _count_columns(tag: bytes) -> int:
    ends = dict(re.findall(rb"\b(min|max)=.([0-9]+)", tag))
    if int(ends[b"max"]) == _LAST_COLUMN:  # people hide the unused rest of a sheet
        return 0
    return int(ends[b"max"]) - int(ends[b"min"]) + 1
