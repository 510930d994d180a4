"""One page on a ranking survey, for a reader who knows no statistics."""

from wekalr._version import __version__
from wekalr.reports.blocks import Report, Section
from wekalr.reports.page import page_of
from wekalr.reports.survey.findings.survey import Findings
from wekalr.reports.survey.sections import (
    counts,
    groups,
    item_features,
    prediction,
    segments,
    worths,
)


def sections_of(findings: Findings) -> list[Section]:
    """Return the parts that apply: first what is counted, and then what a model says."""
    sections = [
        counts.what_was_read(findings.overview),
        counts.places(findings),
        counts.first_choices(findings),
        counts.who_beats_whom(findings),
        counts.dividing_items(findings),
        worths.worths(findings),
        item_features.item_features(findings),
        groups.who_differs(findings),
        segments.kinds_of_people(findings),
        prediction.predicting(findings),
        prediction.what_it_relies_on(findings),
    ]
    return [section for section in sections if section is not None]


def survey_page(title: str, findings: Findings, on_the_model: str) -> str:
    """Return the page as HTML. `on_the_model` ends its foot."""
    sections = sections_of(findings)
    report = Report([section.note for section in sections], None, sections)
    footer = f"Made with wekalr {__version__}. The page holds no row of the data, and no id."
    return page_of(title, report, [], f"{footer} {on_the_model}".strip())
