"""A table as CSV, Markdown and LaTeX. Users' text stays text in each."""

import re
from numbers import Real
from pathlib import Path
from typing import Any

import pandas as pd

from wekalr._utils.files import write_text
from wekalr.io.formats.tables.delimited import write_rows
from wekalr.reports import latex
from wekalr.reports.blocks import ReportTable, TableCell

ENDINGS = (".csv", ".md", ".tex")
_WIDE = 8  # columns


def shown_rows(frame: pd.DataFrame) -> list[list[TableCell]]:
    """Return the header, and then the rows."""
    return [list(map(_shown, row)) for row in (frame.columns, *frame.itertuples(index=False))]


def _shown(cell: Any) -> TableCell:
    if isinstance(cell, TableCell):
        return cell
    if pd.isna(cell):
        return TableCell("")
    return TableCell(" ".join(str(cell).split()), float(cell) if isinstance(cell, Real) else None)


def printed_rows(frame: pd.DataFrame) -> list[list[list[TableCell]]]:
    """Return each row's lines.

    A wide table fits a page only with its deviations under their means.
    """
    header, *rows = shown_rows(frame)
    return [[header], *(_stacked(row) if len(row) > _WIDE else [row] for row in rows)]


def _stacked(row: list[TableCell]) -> list[list[TableCell]]:
    means = [TableCell(cell.text.removesuffix(cell.deviation), bold=cell.bold) for cell in row]
    deviations = [TableCell(cell.deviation.lstrip()) for cell in row]
    return [means, deviations] if any(cell.text for cell in deviations) else [row]


def _in_markdown(cell: TableCell) -> str:
    text = re.sub(r"[\\`*_\[\]<>|&~$]", r"\\\g<0>", cell.text)
    return f"**{text}**" if cell.bold else text


def markdown(frame: pd.DataFrame) -> str:
    rows = [list(map(_in_markdown, row)) for row in shown_rows(frame)]
    rows.insert(1, ["---"] * frame.shape[1])
    return "".join(f"| {' | '.join(row)} |\n" for row in rows)


def write_table(table: ReportTable, folder: Path) -> None:
    header, *rows = shown_rows(table.frame)
    typed = [[cell.text or None if cell.value is None else cell.value for cell in r] for r in rows]
    write_rows(folder / f"{table.name}.csv", [cell.text for cell in header], typed)
    write_text(folder / f"{table.name}.md", markdown(table.frame))
    lines = [line for row in printed_rows(table.frame) for line in row]
    write_text(folder / f"{table.name}.tex", latex.tabular(lines, table.legend))
