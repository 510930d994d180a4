"""A table as CSV, Markdown and LaTeX. Users' text stays text in each."""

import re
from pathlib import Path

import pandas as pd

from wekalr._utils.files import write_text
from wekalr.experiments.report.blocks import ReportTable
from wekalr.io.tables import cells
from wekalr.io.tables.delimited import write_rows

_LATEX = {character: f"\\{character}" for character in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",
    "*": "{*}",
    "±": r"$\pm$",
    "≤": r"$\le$",
    "×": r"$\times$",
}


def text_rows(frame: pd.DataFrame) -> list[list[str]]:
    rows = [frame.columns, *frame.itertuples(index=False)]
    return [["" if pd.isna(cell) else " ".join(str(cell).split()) for cell in row] for row in rows]


def markdown(frame: pd.DataFrame) -> str:
    rows = [
        [re.sub(r"[\\`*_\[\]<>|&~$]", r"\\\g<0>", cell) for cell in row] for row in text_rows(frame)
    ]
    rows.insert(1, ["---"] * frame.shape[1])
    return "".join(f"| {' | '.join(row)} |\n" for row in rows)


def latex(frame: pd.DataFrame) -> str:
    escape = str.maketrans(_LATEX)
    header, *rows = [
        " & ".join(c.translate(escape) for c in row) + r" \\" for row in text_rows(frame)
    ]
    start = f"\\begin{{tabular}}{{l{'r' * (frame.shape[1] - 1)}}}"
    return "\n".join([start, r"\hline", header, r"\hline", *rows, r"\hline", "\\end{tabular}\n"])


def write_table(table: ReportTable, folder: Path) -> None:
    header, *rows = text_rows(table.frame)
    typed = [[float(c) if cells.NUMBER.fullmatch(c) else c or None for c in row] for row in rows]
    write_rows(folder / f"{table.name}.csv", header, typed, ",")
    write_text(folder / f"{table.name}.md", markdown(table.frame))
    write_text(folder / f"{table.name}.tex", latex(table.frame))
