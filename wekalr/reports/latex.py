"""Tables and the whole report in LaTeX, with no package that a basic installation lacks."""

import re
import textwrap
import unicodedata
from collections.abc import Iterator, Sequence

from wekalr._utils.code_points import code_points
from wekalr.reports.blocks import (
    BETTER,
    PARTIAL,
    PLUS_MINUS,
    WORSE,
    Plot,
    ReportTable,
    Section,
    TableCell,
)

_GREEK = {
    letter: unicodedata.name(letter).split()[-1].replace("LAMDA", "LAMBDA")
    for letter in "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ"
}
# What pdflatex sets with no package: Western letters, and some Central European ones.
_UNSET = re.compile(r"[^ -~À-ÏÑ-ÖØ-Ýß-ïñ-öø-ýÿĆćČčĎďĚěĞğİıŁłŃńŇňŐőŒœŘřŚśŞşŠšŤťŮůŰűŹ-ž–—‘’“”…°§]+")
_ESCAPES = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {c: f"$\\{name.title() if c.isupper() else name.lower()}$" for c, name in _GREEK.items()}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "[": "{[}",
        "*": "{*}",
        PLUS_MINUS: r"$\pm$",
        "≤": r"$\le$",
        "≥": r"$\ge$",
        "×": r"$\times$",
        BETTER: r"$\circ$",
        WORSE: r"$\bullet$",
        PARTIAL: r"$\dagger$",
    }
)
_NUMBER = re.compile(
    rf"(?P<whole>(?:[{PLUS_MINUS}<] )?[+-]?[0-9]+)(?P<fraction>\.[0-9]+)?"
    rf"(?P<spread> {PLUS_MINUS} [0-9.]+)?(?P<mark>(?: [{BETTER}{WORSE}{PARTIAL}])+)?"
)
_PADDED = ("fraction", "spread")
_LONG_TEXT = 60  # characters, above which a column wraps
_START = r"""\documentclass{article}
\usepackage[margin=2cm]{geometry}
\usepackage{graphicx}
% Shrinks a table that is wider or taller than the page.
\newcommand{\fitted}[1]{\sbox0{#1}%
  \ifdim\wd0>\linewidth\sbox0{\resizebox{\linewidth}{!}{\usebox0}}\fi
  \ifdim\dimexpr\ht0+\dp0>0.8\textheight\sbox0{\resizebox*{!}{0.8\textheight}{\usebox0}}\fi
  \usebox0}
\begin{document}"""


def escaped(text: str) -> str:
    text = unicodedata.normalize("NFC", " ".join(text.split())).translate(_ESCAPES)
    text = _UNSET.sub(_for_each_engine, text)
    text = re.sub(r'"([^"]*)"', r"``\1''", text)
    return re.sub(r"(?<![\w-])-(?=\d)", "$-$", text)


def _for_each_engine(match: re.Match[str]) -> str:
    """Return the text for XeLaTeX and LuaLaTeX, and its codes for pdflatex, which would stop."""
    text = "".join(filter(str.isprintable, match[0]))
    return rf"{{\ifdefined\Umathcode{{}}{text}\else{{}}{code_points(match[0])}\fi}}"


def tabular(rows: list[list[TableCell]], legend: Sequence[str] = ()) -> str:
    """Return a LaTeX table, whose first row is the header."""
    kinds, columns = zip(*(_column(cells) for cells in zip(*rows, strict=True)), strict=True)
    header, *body = [" & ".join(row) + r" \\" for row in zip(*columns, strict=True)]
    # A line that is wider than the table hangs over, and does not stretch its last column.
    notes = [
        rf"\multicolumn{{{len(kinds)}}}{{l}}{{\rlap{{\footnotesize {escaped(part)}}}}} \\"
        for line in legend
        for part in textwrap.wrap(line, _legend_width(rows))
    ]
    start = rf"\begin{{tabular}}{{{''.join(kinds)}}}"
    lines = [start, r"\hline", header, r"\hline", *body, r"\hline", *notes, r"\end{tabular}"]
    return "\n".join(lines) + "\n"


def _legend_width(rows: list[list[TableCell]]) -> int:
    widths = (max(len(cell.text) for cell in column) + 2 for column in zip(*rows, strict=True))
    return max(sum(widths), 30)


def _column(cells: Sequence[TableCell]) -> tuple[str, list[str]]:
    """Return a column's kind and its cells. Numbers are padded so that their points line up."""
    numbers = [None, *(_NUMBER.fullmatch(cell.text) for cell in cells[1:])]
    matches = [number for number in numbers if number]
    if 2 * len(matches) < max(sum(bool(cell.text) for cell in cells[1:]), 1):
        is_long = max(len(cell.text) for cell in cells) > _LONG_TEXT
        return "p{7cm}" if is_long else "l", [_set(cell, escaped(cell.text)) for cell in cells]
    widest = {part: max((number[part] or "" for number in matches), key=len) for part in _PADDED}
    return "r", [
        _set(cell, escaped(cell.text)) if number is None else _aligned(cell, number, widest)
        for cell, number in zip(cells, numbers, strict=True)
    ]


def _aligned(cell: TableCell, number: re.Match[str], widest: dict[str, str]) -> str:
    fraction, spread = (number[part] or "" for part in _PADDED)
    text = escaped(number["whole"] + fraction) + _blank(widest["fraction"][len(fraction) :])
    if spread:
        sign, digits = spread.split()
        text += f" {escaped(sign)} {_blank('0' * (len(widest['spread']) - len(spread)))}{digits}"
    mark = rf"\rlap{{\,{escaped(number['mark'])}}}" if number["mark"] else ""
    padding = "" if spread else _blank(widest["spread"])
    return _set(cell, text) + padding + mark


def _blank(text: str) -> str:
    """Return space as wide as some digits."""
    zeros = escaped(re.sub("[0-9]", "0", text))
    if text.startswith(" "):
        zeros = f" {zeros}"
    return rf"\phantom{{{zeros}}}" if text else ""


def _set(cell: TableCell, text: str) -> str:
    # The usual bold is also wider, which would shift the digits.
    return rf"{{\def\bfdefault{{b}}\textbf{{{text}}}}}" if cell.bold else text


def document(title: str, paragraphs: list[str], sections: list[Section]) -> str:
    """Return the whole report. It reads the files in the folders `tables` and `figures`."""
    parts = [_START, rf"\section*{{{escaped(title)}}}", *map(escaped, paragraphs)]
    for section in sections:
        parts += [rf"\subsection*{{{escaped(section.title)}}}", escaped(section.note)]
        parts += ["\n".join(_float(item)) for item in section.items]
        parts.append(r"\clearpage")
    return "\n\n".join([*filter(None, parts), "\\end{document}\n"])


def _float(item: ReportTable | Plot) -> Iterator[str]:
    kind = "figure" if isinstance(item, Plot) else "table"
    yield rf"\begin{{{kind}}}[!htbp]\centering"
    caption = rf"\caption{{{escaped(f'{item.title}. {item.note}')}}}"
    if isinstance(item, Plot):
        yield from (rf"\fitted{{\includegraphics{{figures/{item.name}.pdf}}}}", caption)
    else:
        yield from (caption, rf"\smallskip\fitted{{\input{{tables/{item.name}.tex}}}}")
    yield rf"\end{{{kind}}}"
