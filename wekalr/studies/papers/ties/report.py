"""The usual baselines for rankings with ties, beside Alfaro, Aledo and Gámez's figures."""

from wekalr.reports.blocks import Report
from wekalr.studies.report import field
from wekalr.studies.report.published import Published
from wekalr.studies.report.scores import Scores

COUNTERPARTS = {
    ("alfaro-2021", "ZeroR"): "consensus-pivot",
    ("alfaro-2021", "IBPLR"): "neighbors-pivot",
}
_SOURCE = (
    "The published figures are those of Alfaro, Aledo and Gámez (International Journal of "
    "Intelligent Systems, 2021)."
)


def report(scores: Scores) -> Report:
    return field.report(scores, COUNTERPARTS, "tau_x", _SOURCE)


def published() -> list[Published]:
    return field.published((file for file, _ in COUNTERPARTS), "tau_x")
