"""Putting a study's report together, and writing its files."""

import json
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import pandas as pd

from wekalr._utils.checks import import_extra
from wekalr._utils.files import write_text
from wekalr.datasets import registry
from wekalr.errors import WekaLRError, warn
from wekalr.io.content import Content
from wekalr.io.writing import write_content
from wekalr.plots import rendering
from wekalr.reports import latex, table_files
from wekalr.reports.blocks import Plot, Report, ReportTable, Section
from wekalr.reports.page import page_of
from wekalr.studies import papers
from wekalr.studies.definition.study import Study
from wekalr.studies.report import curves, general, record
from wekalr.studies.report.folder import PAGES, TABLES_OF_RESULTS, StudyFolder
from wekalr.studies.report.published import add_own_methods
from wekalr.studies.report.scores import PredictionsOf, Scores
from wekalr.studies.running.digests import data_digest
from wekalr.studies.running.results import summarise
from wekalr.studies.running.tasks import Planner

_FIGURE_ENDINGS = (".svg", ".pdf")
_FOOTER = (
    'The folder "tables" has every table as CSV, Markdown and LaTeX, and "figures" has every '
    "figure as PDF and SVG. report.tex puts them together. Every fold's scores are in results.csv."
)


def write_report(
    planner: Planner,
    results: pd.DataFrame,
    predictions_of: PredictionsOf,
    other_levels: list[float],
    folder: StudyFolder,
) -> Path | None:
    """Write the results, the tables and, with the [report] extra, the figures and the page."""
    summary = summarise(results)
    folder.claim(*TABLES_OF_RESULTS)
    as_json = {name: _as_json(results[name]) for name in ("selected", "warnings")}
    for name, frame in zip(TABLES_OF_RESULTS, (results.assign(**as_json), summary), strict=True):
        _write_frame(frame, folder.path / name)
    report = _composed(planner, summary, results, predictions_of)
    items = [item for section in report.sections for item in section.items]
    tables = [item for item in items if isinstance(item, ReportTable)]
    place = folder.subfolder("tables", [table.name for table in tables], table_files.ENDINGS)
    for table in tables:
        table_files.write_table(table, place)
    try:
        import_extra("jinja2", "report")
        import_extra("matplotlib", "report")
    except WekaLRError as missing:
        warn(f"the tables are written, but no HTML report: {missing}")
        folder.remove(*PAGES)  # they would no longer match the tables
        return None
    plots = {item.name: item for item in (report.figure, *items) if isinstance(item, Plot)}
    place = folder.subfolder("figures", plots, _FIGURE_ENDINGS)
    for name, plot in plots.items():
        paths = [place / f"{name}{ending}" for ending in _FIGURE_ENDINGS]
        rendering.save(rendering.drawn(plot.draw), *paths)
    notices = list(record.notices(planner, summary, results, other_levels))
    folder.claim(*PAGES)
    return _write_pages(planner.study.title, notices, report, folder.path)


def _as_json(column: pd.Series) -> pd.Series:
    return column.map(json.dumps, na_action="ignore")


def _write_frame(frame: pd.DataFrame, path: Path) -> None:
    """Write a table, with a blank cell where a method has no learner or rule."""
    columns = {name: column.mask(column.eq("")) for name, column in frame.items()}
    write_content(path, Content(path.stem, columns))


def _composed(
    planner: Planner, summary: pd.DataFrame, results: pd.DataFrame, predictions_of: PredictionsOf
) -> Report:
    study = planner.study
    protocol = planner.protocol
    folds = results[results["counted"]]
    apart = {name: f"{name} (other data)" for name in _namesakes(planner, set(folds["dataset"]))}
    sources = {apart.get(source.name, source.name): source for source in study.sources}
    share = protocol.shares[-1]
    overlap = {name: source.overlap(protocol.folds) / share for name, source in sources.items()}
    folds = folds.replace({"dataset": apart})
    every_share = Scores(
        folds, planner.metrics, overlap, study.baseline, planner.lower_is_better, predictions_of
    )
    scores = every_share.where(train_share=share)
    report = Report(["No repetition of a method has ended, so there are no scores."], None, [])
    if len(scores):
        report = _findings(study, scores)
        report.findings.insert(0, record.what_was_compared(scores, protocol, sources))
        report.sections += [
            *curves.missing_labels(scores),
            *curves.learning_curves(every_share),
            record.method_settings(planner, scores),
        ]
    last = record.what_was_run(planner, summary, results)
    sections = [*record.failures(results), *report.sections, *record.warnings_given(results), last]
    opening = report.figure.name if report.figure else None
    return replace(report, sections=[_without_plot(section, opening) for section in sections])


def _findings(study: Study, scores: Scores) -> Report:
    # A paper's figures are about methods that had all their training rows.
    if study.paper is None or study.protocol.shares[-1] < 1:
        return general.report(scores)
    paper = papers.report_of(study.paper)
    report: Report = paper.report(scores)
    add_own_methods(report, scores.where(method=study.own_names), paper.published())
    return report


def _namesakes(planner: Planner, ran: set[str]) -> Iterator[str]:
    """Yield the datasets that have a benchmark's name but not its values."""
    for source in planner.study.sources if planner.study.paper else ():
        known = registry.public_sets().get(source.name)
        if known and source.name in ran and data_digest(source.data(0, 0)) != known.values:
            yield source.name


def _without_plot(section: Section, name: str | None) -> Section:
    kept = [item for item in section.items if not (isinstance(item, Plot) and item.name == name)]
    return replace(section, items=kept)


def _write_pages(title: str, notices: list[str], report: Report, folder: Path) -> Path:
    def saved(plot: Plot) -> bytes:
        return (folder / f"figures/{plot.name}.svg").read_bytes()

    write_text(folder / "report.html", page_of(title, report, notices, _FOOTER, saved, True))
    opening = Section(
        "Findings", [report.figure] if report.figure else [], " ".join(report.findings)
    )
    paragraphs = [report.source, *notices]
    write_text(
        folder / "report.tex", latex.document(title, paragraphs, [opening, *report.sections])
    )
    return folder / "report.html"
