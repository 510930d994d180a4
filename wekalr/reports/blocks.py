"""The pieces that a report is made of."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

PARTIAL = "†"  # a mean over only some of the folds
# As Weka's Experimenter marks them in print.
BETTER = "◦"
WORSE = "•"
PLUS_MINUS = "±"


@dataclass(frozen=True)
class TableCell:
    """A cell that we computed. Any other text in a table may be a user's, and stays text."""

    text: str
    value: float | None = None  # if the text is just this number
    bold: bool = False
    deviation: str = ""  # the end of the text, which a wide table prints on a second line

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True)
class ReportTable:
    name: str  # of its files
    title: str
    frame: pd.DataFrame
    note: str = ""
    legend: Sequence[str] = ()  # short lines that explain its marks, where it stands alone


@dataclass(frozen=True)
class Plot:
    name: str  # of its files
    title: str
    draw: Callable[[Any], None]  # onto a matplotlib Figure
    note: str = ""
    shrinks: bool = False  # to fit a narrow screen


@dataclass
class Section:
    title: str
    items: list[ReportTable | Plot] = field(default_factory=list)
    note: str = ""
    folded: bool = False


@dataclass
class Report:
    findings: list[str]
    figure: Plot | None
    sections: list[Section]
    source: str = ""  # the papers that the study follows


def number(
    value: float, signed: bool = False, digits: int = 3, bold: bool = False
) -> TableCell | None:
    if pd.isna(value):
        return None
    rounded = float(round(value, digits) + 0)
    return TableCell(f"{rounded:{'+' * signed}.{digits}f}", rounded, bold)


SPREAD_NOTE = "Mean ± standard deviation over the folds."


def with_sd(
    mean: float, sd: float, mark: str = "", bold: bool = False, digits: int = 3
) -> TableCell:
    if pd.isna(sd) and not mark and (alone := number(mean, digits=digits, bold=bold)):
        return alone
    deviation = "" if pd.isna(sd) else f" {PLUS_MINUS} {number(sd, digits=digits)}{mark}"
    text = f"{number(mean, digits=digits)}{deviation or mark}"
    return TableCell(text, bold=bold, deviation=deviation)


def p_value(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {p:.3f}"


def percent(share: float) -> str:
    return f"{100 * share:g}%"


def quoted(name: object) -> str:
    return f"“{name}”"


def listed(names: Sequence[str], last: str = "and") -> str:
    return f" {last} ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def slug(*parts: str) -> str:
    return re.sub(r"[^a-z0-9]+", "-", "-".join(parts).lower()).strip("-")
