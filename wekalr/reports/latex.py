"""Tables and the whole report in LaTeX, with no package that a basic installation lacks."""

import re
import unicodedata
from collections.abc import Iterator

from wekalr._utils.code_points import code_points
from wekalr.reports.blocks import BETTER, PLUS_MINUS, WORSE, Plot, ReportTable, Section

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
    text = unicodedata.normalize("NFC", " ".join(text.split())).translate(_ESCAPES)
    text = _UNSET.sub(_for_each_engine, text)
    text = re.sub(r'"([^"]*)"', r"``\1''", text)
    return re.sub(r"(?<![\w-])-(?=\d)", "$-$", text)


def _for_each_engine(found: re.Match[str]) -> str:
    """XeLaTeX and LuaLaTeX get the text, and pdflatex, which would stop at it, its codes."""
    text = "".join(filter(str.isprintable, found[0]))
    return rf"{{\ifdefined\Umathcode{{}}{text}\else{{}}{code_points(found[0])}\fi}}"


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
