"""A report as one page of HTML, with its figures inside it."""

import base64
from collections.abc import Callable, Sequence
from pathlib import Path

from wekalr._utils.checks import import_extra
from wekalr.plots import rendering
from wekalr.reports.blocks import Plot, Report
from wekalr.reports.table_files import printed_rows


def _drawn(plot: Plot) -> bytes:
    return rendering.as_bytes(rendering.drawn(plot.draw), ".svg")


def page_of(
    title: str,
    report: Report,
    notices: Sequence[str],
    footer: str,
    svg_of: Callable[[Plot], bytes] = _drawn,
    enlarges: bool = False,
) -> str:
    """Return a report as HTML. It `enlarges` figures that were drawn for one column of a paper."""

    def data_url(plot: Plot) -> str:
        return f"data:image/svg+xml;base64,{base64.b64encode(svg_of(plot)).decode()}"

    source = Path(__file__).with_name("page.html").read_text("utf-8")
    template = import_extra("jinja2", "report").Template(source, autoescape=True, trim_blocks=True)
    return str(
        template.render(
            title=title,
            report=report,
            notices=notices,
            footer=footer,
            enlarges=enlarges,
            printed_rows=printed_rows,
            data_url=data_url,
        )
    )
