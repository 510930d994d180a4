"""A table as CSV, Markdown and LaTeX. Users' text stays text in each."""

import re
from collections.abc import Callable
from numbers import Real
from pathlib import Path
from typing import Any

import pandas as pd

from wekalr._utils.files import write_text
from wekalr.experiments.report import latex
from wekalr.experiments.report.blocks import ReportTable, Shown
from wekalr.io.tables.delimited import write_rows

ENDINGS = (".csv", ".md", ".tex")


def shown_rows(frame: pd.DataFrame) -> list[list[Shown]]:
    """The header, and then the rows."""
    return [list(map(_shown, row)) for row in (frame.columns, *frame.itertuples(index=False))]


def _shown(cell: Any) -> Shown:
    if isinstance(cell, Shown):
        return cell
    if pd.isna(cell):
        return Shown("")
    return Shown(" ".join(str(cell).split()), float(cell) if isinstance(cell, Real) else None)


def _marked_up(frame: pd.DataFrame, escaped: Callable[[str], str], bold: str) -> list[list[str]]:
    return [
        [bold % escaped(cell.text) if cell.bold else escaped(cell.text) for cell in row]
        for row in shown_rows(frame)
    ]


def markdown(frame: pd.DataFrame) -> str:
    rows = _marked_up(frame, lambda text: re.sub(r"[\\`*_\[\]<>|&~$]", r"\\\g<0>", text), "**%s**")
    rows.insert(1, ["---"] * frame.shape[1])
    return "".join(f"| {' | '.join(row)} |\n" for row in rows)


def write_table(table: ReportTable, folder: Path) -> None:
    header, *rows = shown_rows(table.frame)
    typed = [[cell.text or None if cell.value is None else cell.value for cell in r] for r in rows]
    write_rows(folder / f"{table.name}.csv", [cell.text for cell in header], typed, ",")
    write_text(folder / f"{table.name}.md", markdown(table.frame))
    rows_in_latex = _marked_up(table.frame, latex.escaped, r"\textbf{%s}")
    write_text(folder / f"{table.name}.tex", latex.tabular(rows_in_latex))
