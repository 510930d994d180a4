"""One page on a ranking survey, for a reader who knows no statistics."""

from typing import Any

from wekalr._version import __version__
from wekalr.data.dataset import Dataset, replaced
from wekalr.data.features import describe
from wekalr.reports import preferences
from wekalr.reports.blocks import Report, listed, quoted
from wekalr.reports.page import page_of
from wekalr.reports.predictions import predictive_sections


def survey_page(
    data: Dataset, ranker: Any, method: str, by: str | None, seed: int, n_jobs: int | None
) -> str:
    """`method` says what the ranker is, for the foot of the page."""
    differences = preferences.group_differences(data, by)
    sections = [
        preferences.what_was_read(data),
        preferences.overall_order(data),
        preferences.first_choices(data),
        preferences.who_beats_whom(data),
        *filter(None, [differences]),
    ]
    texts = [name for name, column in data.X.items() if describe(column, name).kind == "text"]
    notices = [f"Free text is not used: {listed(list(map(quoted, texts)))}."] * bool(texts)
    footer = f"Made with wekalr {__version__}. The page holds no row of the data, and no id."
    if len(texts) < data.X.shape[1]:
        sections += predictive_sections(
            ranker, replaced(data, X=data.X.drop(columns=texts)), seed, n_jobs
        )
        footer += f" The model has {method}. The seed is {seed}."
    report = Report([section.note for section in sections], None, sections)
    return page_of(data.name, report, notices, footer)
