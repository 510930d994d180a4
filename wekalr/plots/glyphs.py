"""Names in a figure whose characters the font lacks, and would draw as boxes that look alike."""

from functools import cache
from itertools import groupby
from typing import Any

from wekalr._utils.code_points import code_points
from wekalr.errors import warn


def spell_out_missing(figure: Any) -> None:
    from matplotlib import rcParams
    from matplotlib.font_manager import FontProperties, findfont, get_font
    from matplotlib.text import Text
    from matplotlib.ticker import FixedFormatter

    fonts = [get_font(findfont(FontProperties(family=[name]))) for name in rcParams["font.family"]]
    replaced = []

    @cache
    def is_drawn(character: str) -> bool:
        return character == "\n" or any(font.get_char_index(ord(character)) for font in fonts)

    def legible(text: str) -> str:
        if all(map(is_drawn, text)):
            return text
        replaced.append(text)
        runs = ((drawn, "".join(run)) for drawn, run in groupby(text, is_drawn))
        return "".join(run if drawn else code_points(run) for drawn, run in runs)

    for axis in (axis for axes in figure.axes for axis in (axes.xaxis, axes.yaxis)):
        # Ticks take their text from the formatter again whenever they are drawn.
        names = axis.get_major_formatter().format_ticks(axis.get_majorticklocs())
        if (shown := list(map(legible, names))) != names:
            axis.set_major_formatter(FixedFormatter(shown))
    for text in figure.findobj(Text):
        text.set_text(legible(text.get_text()))
    if replaced:
        warn(
            "the font lacks characters of some names, so figures show their Unicode numbers; add "
            "a font that has them to Matplotlib's font.family"
        )
