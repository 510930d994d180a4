"""Tables and the whole report in LaTeX, with no package that a basic installation lacks."""

import re
from collections.abc import Iterator

from wekalr.reports.blocks import BETTER, PLUS_MINUS, WORSE, Plot, ReportTable, Section

_ESCAPES = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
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
        "×": r"$\times$",
        BETTER: r"$\circ$",
        WORSE: r"$\bullet$",
    }
)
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
    text = " ".join(text.split()).translate(_ESCAPES)
    text = re.sub(r'"([^"]*)"', r"``\1''", text)
    return re.sub(r"(?<![\w-])-(?=\d)", "$-$", text)


def tabular(rows: list[list[str]]) -> str:
    header, *body = [" & ".join(row) + r" \\" for row in rows]
    columns = "".join(
        "p{7cm}" if max(map(len, column)) > _LONG_TEXT else "l"
        for column in zip(*rows, strict=True)
    )
    start = f"\\begin{{tabular}}{{{columns}}}"
    return "\n".join([start, r"\hline", header, r"\hline", *body, r"\hline", "\\end{tabular}\n"])


def document(title: str, paragraphs: list[str], sections: list[Section]) -> str:
    """It reads the files in the folders `tables` and `figures`."""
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
