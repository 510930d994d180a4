"""The one style of every figure, and a figure as a file."""

import io
import warnings
from collections.abc import Callable, Iterator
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
SHADES = "Blues"  # for shares; it darkens evenly, so it also prints in grey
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


def series_style(at: int) -> dict[str, Any]:
    """A colour, a marker and a dash, so that series differ in grey too."""
    return {
        "color": COLOURS[at % len(COLOURS)],
        "marker": "osD^vP<>X*hp"[at % 12],
        "linestyle": ("-", "--", ":", "-.")[at % 4],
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
