"""Putting a study's report together, and writing its files."""

import json
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from wekalr._utils.checks import import_extra
from wekalr._utils.files import write_text
from wekalr.bridge.versions import library_versions
from wekalr.errors import WekaLRError, warn
from wekalr.experiments import papers
from wekalr.experiments.definition.study import Narrowing, Study
from wekalr.experiments.report import table_files
from wekalr.experiments.report.blocks import ReportTable, Section, column_labels
from wekalr.experiments.report.comparison import comparison_section
from wekalr.experiments.running.results import CELL, summarise
from wekalr.experiments.running.tasks import LARGE_ROWS, Planner
from wekalr.io.content import Content
from wekalr.io.writing import write_content
from wekalr.plots.rendering import as_data_url

_MAX_FAILURES_SHOWN = 200


def write_report(
    planner: Planner, results: pd.DataFrame, other_levels: list[float], folder: Path
) -> Path | None:
    """Write the results, the tables and, with the [report] extra, the page."""
    study, summary = planner.study, summarise(results)
    sections = [
        *_failures(results),
        *_findings(planner, summary, results),
        _record(study, summary, results),
    ]
    listed = results.assign(selected=results["selected"].map(json.dumps, na_action="ignore"))
    write_content(folder / "results.csv", Content("results", dict(listed.items())))
    write_content(folder / "summary.csv", Content("summary", dict(summary.items())))
    _write_tables(
        [item for s in sections for item in s.items if isinstance(item, ReportTable)],
        folder / "tables",
    )
    page = folder / "report.html"
    try:
        jinja2 = import_extra("jinja2", "report")
        import_extra("matplotlib", "report")
    except WekaLRError as missing:
        warn(f"the tables are written, but no HTML report: {missing}")
        page.unlink(missing_ok=True)  # it would no longer match them
        return None
    source = Path(__file__).with_name("page.html").read_text("utf-8")
    html = jinja2.Template(source, autoescape=True, trim_blocks=True).render(
        title=study.title,
        notices=list(_notices(planner, summary, results, other_levels)),
        sections=sections,
        text_rows=table_files.text_rows,
        as_data_url=as_data_url,
    )
    write_text(page, html)
    return page


def _write_tables(tables: list[ReportTable], folder: Path) -> None:
    """Tables of an earlier report that this one lacks are removed; other files are left alone."""
    folder.mkdir(exist_ok=True)
    index = folder / ".written"
    earlier = index.read_text("utf-8").split() if index.exists() else []
    for table in tables:
        table_files.write_table(table, folder)
    names = [table.name for table in tables]
    for path in folder.iterdir():
        if path.stem in set(earlier) - set(names) and path.suffix in (".csv", ".md", ".tex"):
            path.unlink()
    write_text(index, "\n".join(names))


def _findings(planner: Planner, summary: pd.DataFrame, results: pd.DataFrame) -> Iterator[Section]:
    """Each share of deleted labels has its own sections. The paper's use the lowest."""
    study, levels = planner.study, planner.protocol.drop_levels
    for level, rows in summary.groupby("drop_labels"):
        if study.paper and level == levels[0]:
            folds = results[results["drop_labels"] == level]
            yield from papers.report_of(study.paper).sections(rows, folds)
            continue
        deleted = f", {_percent(level)} of labels deleted" if len(levels) > 1 else ""
        for reading, found in rows.groupby("reading", sort=False):
            yield comparison_section(reading + deleted, found, planner.metrics)


def _percent(share: float) -> str:
    return f"{100 * share:g}%"


def _notices(
    planner: Planner, summary: pd.DataFrame, results: pd.DataFrame, other_levels: list[float]
) -> Iterator[str]:
    levels = planner.protocol.drop_levels
    if planner.study.paper and levels[0]:
        yield f"Our figures beside the paper's have {_percent(levels[0])} of the labels deleted."
    if other_levels:
        yield (
            f"The folder also holds results with {' and '.join(map(_percent, other_levels))} of "
            "the training labels deleted. To report them too, set "
            f"drop_labels = {sorted([*levels, *other_levels])} in the study."
        )
    counts = {source.name: planner.n_splits(source) for source in planner.study.sources}
    if shortened := [
        source.name
        for source in planner.study.sources
        if counts[source.name] < source.n_splits(planner.protocol.folds)
    ]:
        yield (
            f"Only the first {counts[shortened[0]]} of {planner.protocol.folds} folds count for "
            f"the datasets with over {LARGE_ROWS:,} rows: {', '.join(shortened)}."
        )
    planned = sum(cell.repeats for cell in planner.cells(Narrowing()))
    done = int(summary["repetitions"].clip(upper=planner.protocol.repeats).sum())
    if done < planned:
        yield (
            f"This is a sample, not the full protocol: {done:,} of its {planned:,} "
            "repetitions of a "
            'method on a dataset. "What was run" lists them.'
        )
    if failed := int((results["status"] == "failed").sum()):
        yield f"{failed} tasks failed. A repetition with a failed fold is left out of every table."


def _failures(results: pd.DataFrame) -> Iterator[Section]:
    failed = results[results["status"] == "failed"]
    if len(failed):
        keys = [name for name in CELL if name not in ("rows", "features", "labels")]
        frame = failed.groupby([*keys, "error"], sort=False).size().reset_index(name="tasks")
        yield Section(
            "Failed tasks", [ReportTable("failures", "Causes", frame.head(_MAX_FAILURES_SHOWN))]
        )


def _record(study: Study, summary: pd.DataFrame, results: pd.DataFrame) -> Section:
    protocol = study.protocol
    facts = {
        **library_versions(),
        "java": ", ".join(results["java"].dropna().unique()) or "not used",
        "engine": ", ".join(sorted(results["engine"].dropna().unique())) or "no Weka learner",
        "models of the tree builder found equal to Weka's": int(results["compared"].sum()),
        "seed": f"{protocol.seed} (Weka's learners keep their own)",
        "folds": f"{protocol.folds} (generated data has one test set instead)",
        "repetitions in the full protocol": protocol.repeats,
        "share of training labels deleted": ", ".join(map(str, protocol.drop_levels)),
        "processor minutes": f"{results['seconds'].sum() / 60:.1f}",
    }
    counts = summary.assign(label=column_labels(summary)).groupby(
        ["dataset", "reading", "drop_labels", "repetitions"], sort=False
    )
    repetitions = counts["label"].agg(", ".join).reset_index(name="methods")
    return Section(
        "What was run",
        [
            ReportTable(
                "settings",
                "Versions and protocol",
                pd.DataFrame(facts.items(), columns=["what", "value"]),
            ),
            ReportTable("repetitions", "Repetitions completed", repetitions),
        ],
    )
