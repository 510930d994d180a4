"""The field's usual baselines, beside three papers' figures for them."""

from wekalr.reports.blocks import Report
from wekalr.studies.report import field
from wekalr.studies.report.published import Published
from wekalr.studies.report.scores import Scores

COUNTERPARTS = {
    ("cheng-2009", "IBLR"): "ib-mallows",
    ("cheng-2010", "IB-Mal"): "ib-mallows",
    ("cheng-2010", "IB-PL"): "ib-pl",
    ("cheng-2009", "LRT"): "lrt",
    ("huellermeier-2008", "RPC-logistic"): "rpc-logistic",
}
_SOURCE = (
    "The published figures are those of Cheng, Hühn and Hüllermeier (ICML 2009), Cheng, "
    "Dembczyński and Hüllermeier (ICML 2010), and Hüllermeier, Fürnkranz, Cheng and Brinker "
    "(Artificial Intelligence, 2008)."
)


def report(scores: Scores) -> Report:
    return field.report(scores, COUNTERPARTS, "kendall", _SOURCE)


def published() -> list[Published]:
    return field.published((file for file, _ in COUNTERPARTS), "kendall")
