"""What a report says of the run itself: what was compared, what is missing, and the versions."""

from collections.abc import Iterator

import pandas as pd

from wekalr.errors import counted
from wekalr.experiments.definition.readings import AS_WRITTEN, READINGS
from wekalr.experiments.definition.study import Narrowing, StudyProtocol
from wekalr.experiments.report.scores import Scores, column_labels
from wekalr.experiments.running.results import CELL
from wekalr.experiments.running.tasks import LARGE_ROWS, Planner
from wekalr.reports.blocks import ReportTable, Section, listed, number, percent
from wekalr.weka.bridge.versions import library_versions

_MAX_FAILURES_SHOWN = 200
_MAX_NAMED = 12


def what_was_compared(scores: Scores, protocol: StudyProtocol) -> str:
    def named(names: list[str], noun: str) -> str:
        return counted(len(names), noun) + f" ({listed(names)})" * (len(names) <= _MAX_NAMED)

    datasets, repetitions = scores.values("dataset"), scores.summary["repetitions"]
    times = counted(repetitions.max(), "repetition")
    how = f"{protocol.folds}-fold cross-validation"
    if not all(scores.overlap[name] for name in datasets):
        drawn = "drawing training and test rows anew"
        how = f"{how}, or of {drawn}" if any(scores.overlap[name] for name in datasets) else drawn
    text = (
        f"This study ran {named(list(scores.labels.unique()), 'method')} on "
        f"{named(datasets, 'dataset')}, in {'up to ' * (repetitions.nunique() > 1)}{times} of "
        f"{how}."
    )
    if any(scores.levels):
        text += (
            f" Of the training labels, {listed(list(map(percent, scores.levels)))} were deleted."
        )
    if scores.values("reading") != [AS_WRITTEN]:
        for name in scores.values("reading"):
            text += f' "{name.replace("-", " ").capitalize()}" {READINGS[name].description}.'
        text += " Compare new methods on the data as written."
    return text


def notices(
    planner: Planner, summary: pd.DataFrame, results: pd.DataFrame, other_levels: list[float]
) -> Iterator[str]:
    levels = planner.protocol.drop_levels
    if planner.study.paper and levels[0]:
        yield f"Our figures beside the paper's have {percent(levels[0])} of the labels deleted."
    for source in planner.study.sources:
        if source.name in set(results["dataset"]):
            yield from (f"{source.name}: {sentence}" for sentence in source.folds_in_words())
    if other_levels:
        yield (
            f"The folder also holds results with {listed(list(map(percent, other_levels)))} of "
            "the training labels deleted. To report them too, set "
            f"drop_labels = {sorted([*levels, *other_levels])} in the study."
        )
    if shortened := [
        source
        for source in planner.study.sources
        if planner.n_splits(source) < source.n_splits(planner.protocol.folds)
    ]:
        yield (
            f"The datasets with over {LARGE_ROWS:,} rows ran only the first "
            f"{planner.n_splits(shortened[0])} of {planner.protocol.folds} folds: "
            f"{listed([source.name for source in shortened])}."
        )
    planned = sum(cell.repeats for cell in planner.cells(Narrowing()))
    done = int(summary["repetitions"].clip(upper=planner.protocol.repeats).sum())
    if done < planned:
        yield (
            f"This is a sample, not the full protocol: {done:,} of its {planned:,} repetitions of "
            'a method on a dataset. "What was run" lists them.'
        )
    if failed := int((results["status"] == "failed").sum()):
        yield f"{failed} tasks failed. A repetition with a failed fold is left out of every table."


def failures(results: pd.DataFrame) -> Iterator[Section]:
    failed = results[results["status"] == "failed"]
    if len(failed):
        keys = [name for name in CELL if name not in ("rows", "features", "labels")]
        frame = failed.groupby([*keys, "error"], sort=False).size().reset_index(name="tasks")
        table = ReportTable("failures", "Causes", _less_defaults(frame.head(_MAX_FAILURES_SHOWN)))
        yield Section("Failed tasks", [table])


def warnings_given(results: pd.DataFrame) -> Iterator[Section]:
    """Methods that share models run together, so a warning cannot be put down to one of them."""
    each = results[["warnings", "dataset"]].explode("warnings").dropna()
    if len(each):
        datasets = each.groupby("warnings", sort=False)["dataset"].unique().map(", ".join)
        frame = datasets.rename_axis("warning").reset_index(name="datasets")
        yield Section("Warnings", [ReportTable("warnings", "What the tasks warned of", frame)])


def _less_defaults(frame: pd.DataFrame) -> pd.DataFrame:
    usual = {"reading": AS_WRITTEN, "learner": "", "filter": "none", "rule": "", "drop_labels": 0}
    return frame.drop(columns=[n for n in usual if n in frame and (frame[n] == usual[n]).all()])


def what_was_run(protocol: StudyProtocol, summary: pd.DataFrame, results: pd.DataFrame) -> Section:
    facts = {
        **library_versions(),
        "java": ", ".join(results["java"].dropna().unique()) or "not used",
        "engine": ", ".join(sorted(results["engine"].dropna().unique())) or "no Weka learner",
        "models of the tree builder found equal to Weka's": int(results["compared"].sum()),
        "seed": f"{protocol.seed} (Weka's learners keep their own)",
        "folds": f"{protocol.folds} (generated data has one test set instead)",
        "repetitions in the full protocol": protocol.repeats,
        "share of training labels deleted": ", ".join(map(percent, protocol.drop_levels)),
        "minutes in tasks, summed over the workers": number(
            results["seconds"].sum() / 60, digits=1
        ),
    }
    settings = pd.DataFrame(facts.items(), columns=["what", "value"])
    counts = summary.assign(label=column_labels(summary)).groupby(
        ["dataset", "reading", "drop_labels", "repetitions"], sort=False
    )
    repetitions = _less_defaults(counts["label"].agg(", ".join).reset_index(name="methods"))
    tables = [
        ReportTable("settings", "Versions and protocol", settings),
        ReportTable("repetitions", "Repetitions completed", repetitions),
    ]
    return Section("What was run", [*tables], folded=True)
