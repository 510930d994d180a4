"""Putting a study's report together, and writing its files."""

import json
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from wekalr._checks import import_extra
from wekalr._files import write_text
from wekalr.data.writing import write_columns
from wekalr.errors import WekaLRError, warn
from wekalr.experiments.fingerprints import library_versions
from wekalr.experiments.report import formats, lr2mc_paper, plots, selection_paper, synthetic_paper
from wekalr.experiments.report.comparison import comparison_section
from wekalr.experiments.report.parts import Section, Table, column_labels
from wekalr.experiments.results import CELL, summarise
from wekalr.experiments.study import Narrowing, Study
from wekalr.experiments.tasks import Planner

_PAPERS = {"lr2mc": lr2mc_paper, "synthetic": synthetic_paper, "selection": selection_paper}
_MAX_FAILURES_SHOWN = 200


def write_report(
    study: Study, planner: Planner, results: pd.DataFrame, folder: Path
) -> Path | None:
    """Write the results, the tables and, with the [report] extra, the page."""
    summary = summarise(results)
    sections = [
        *_failures(results),
        *_findings(study, summary, results),
        _record(study, summary, results),
    ]
    listed = results.assign(selected=results["selected"].map(json.dumps, na_action="ignore"))
    write_columns(folder / "results.csv", dict(listed.items()), {}, "results")
    write_columns(folder / "summary.csv", dict(summary.items()), {}, "summary")
    _write_tables(
        [item for s in sections for item in s.items if isinstance(item, Table)], folder / "tables"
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
        notices=list(_notices(planner, summary, results)),
        sections=sections,
        text_rows=formats.text_rows,
        as_data_url=plots.as_data_url,
    )
    write_text(page, html)
    return page


def _write_tables(tables: list[Table], folder: Path) -> None:
    """Tables of an earlier report that this one lacks are removed; other files are left alone."""
    folder.mkdir(exist_ok=True)
    index = folder / ".written"
    earlier = index.read_text("utf-8").split() if index.exists() else []
    for table in tables:
        formats.write_table(table, folder)
    names = [table.name for table in tables]
    for path in folder.iterdir():
        if path.stem in set(earlier) - set(names) and path.suffix in (".csv", ".md", ".tex"):
            path.unlink()
    write_text(index, "\n".join(names))


def _findings(study: Study, summary: pd.DataFrame, results: pd.DataFrame) -> list[Section]:
    if summary.empty:
        return []
    if study.paper:
        return list(_PAPERS[study.paper].sections(summary, results))
    readings = summary.groupby("reading", sort=False)
    return [comparison_section(reading, rows, study.protocol.metric) for reading, rows in readings]


def _notices(planner: Planner, summary: pd.DataFrame, results: pd.DataFrame) -> Iterator[str]:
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
            "Failed tasks", [Table("failures", "Causes", frame.head(_MAX_FAILURES_SHOWN))]
        )


def _record(study: Study, summary: pd.DataFrame, results: pd.DataFrame) -> Section:
    protocol = study.protocol
    facts = {
        **library_versions(),
        "java": ", ".join(results["java"].dropna().unique()) or "not used",
        "seed": f"{protocol.seed} (Weka's learners keep their own)",
        "folds": f"{protocol.folds} (generated data has one test set instead)",
        "repetitions in the full protocol": protocol.repeats,
        "share of training labels deleted": protocol.drop_labels,
        "processor minutes": f"{results['seconds'].sum() / 60:.1f}",
    }
    counts = summary.assign(label=column_labels(summary)).groupby(
        ["dataset", "reading", "repetitions"], sort=False
    )
    repetitions = counts["label"].agg(", ".join).reset_index(name="methods")
    return Section(
        "What was run",
        [
            Table(
                "settings",
                "Versions and protocol",
                pd.DataFrame(facts.items(), columns=["what", "value"]),
            ),
            Table("repetitions", "Repetitions completed", repetitions),
        ],
    )
