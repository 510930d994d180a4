"""The one style of every figure, and a figure as a file."""

import colorsys
import io
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from wekalr._utils.checks import import_extra
from wekalr._utils.files import atomic_file
from wekalr.errors import SettingError
from wekalr.io.replacing import PICTURE, check_replaceable
from wekalr.plots.glyphs import spell_out_missing

# Okabe and Ito's colours, less the pale yellow. Colour never tells series apart by itself.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
# Then those of Paul Tol's that are furthest from them.
_MORE_COLOURS = ("#882255", "#999933", "#332288", "#888888", "#EE3377", "#225522", "#663333")
SHADES = "Blues"  # for shares; it darkens evenly, so it also prints in grey
_INCHES_PER_LETTER = 0.07
_STYLE: dict[Any, Any] = {
    "text.parse_math": False,
    "font.size": 9,
    "axes.titlesize": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": "0.9",
    "legend.frameon": False,
    "savefig.dpi": 200,
    "svg.hashsalt": "wekalr",
    "pdf.fonttype": 42,  # publishers refuse Type 3 fonts
}
# Without a date, the same figure gives the same file.
_METADATA: dict[str, dict[str, None]] = {
    ".svg": {"Date": None},
    ".pdf": {"CreationDate": None},
    ".png": {},
}


def shortened(name: object, longest: int = 44) -> str:
    """Return a name without its middle, since survey questions often differ only at the end."""
    text = " ".join(str(name).split())
    half = longest // 2
    return text if len(text) <= longest else f"{text[: half - 1]}…{text[-half:]}"


def all_shortened(names: Iterable[object], longest: int = 44) -> list[str]:
    """Return the names shortened, unless two would then look the same."""
    whole = list(map(str, names))
    short = [shortened(name, longest) for name in whole]
    return short if len(set(short)) == len(short) else whole


def margin_for(names: Sequence[str]) -> float:
    return _INCHES_PER_LETTER * max(map(len, names))


def colour(series: int) -> str:
    """Return a different colour for each of any number of series."""
    if series < len(known := (*COLOURS, *_MORE_COLOURS)):
        return known[series]
    shares = colorsys.hsv_to_rgb(series * 0.618034 % 1, 0.75, (0.55, 0.85)[series % 2])
    return "#" + "".join(f"{round(255 * share):02X}" for share in shares)


def series_style(series: int) -> dict[str, Any]:
    """Return a colour, a marker and a dash, so that series differ in grey too."""
    return {
        "color": colour(series),
        "marker": "osD^vP<>X*hp"[series % 12],
        "linestyle": ("-", "--", ":", "-.")[series % 4],
        "markersize": 4,
    }


@contextmanager
def _styled() -> Iterator[None]:
    with import_extra("matplotlib", "report").rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")  # spell_out_missing says it once
        yield


def drawn(draw: Callable[[Any], None]) -> Any:
    with _styled():
        from matplotlib.figure import Figure

        figure = Figure(layout="constrained")
        draw(figure)
        spell_out_missing(figure)
    # A notebook shows a figure by itself only once pyplot has been used.
    vars(figure)["_repr_png_"] = partial(as_bytes, figure, ".png")
    return figure


def as_bytes(figure: Any, ending: str) -> bytes:
    stream = io.BytesIO()
    with _styled():
        figure.savefig(stream, format=ending[1:], dpi=figure.dpi, metadata=_METADATA[ending])
    return stream.getvalue()


def check_figure_path(path: Path, *inputs: Path, force: bool) -> None:
    if path.suffix.lower() not in _METADATA:
        raise SettingError(f"{path}: a plot's file must end in {', '.join(_METADATA)}")
    check_replaceable(path, PICTURE, *inputs, force=force)
    import_extra("matplotlib", "report")


def save(figure: Any, *paths: Path) -> None:
    for path in paths:
        with _styled(), atomic_file(path) as draft:
            figure.savefig(draft, metadata=_METADATA[path.suffix.lower()])
