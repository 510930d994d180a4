"""What a report says of the run itself: what was compared, what is missing, and the versions."""

from collections.abc import Iterator, Mapping

import pandas as pd

from wekalr.errors import counted
from wekalr.registry.describing import settings_in_words, settings_of
from wekalr.registry.factory import build_ranker
from wekalr.reports.blocks import ReportTable, Section, listed, number, percent
from wekalr.studies.definition.readings import AS_WRITTEN, READINGS
from wekalr.studies.definition.sources import Source
from wekalr.studies.definition.study import StudyFilter, StudyProtocol
from wekalr.studies.report.scores import Scores, column_labels
from wekalr.studies.running.results import CELL, N_COPIES, WITHOUT_COPIES
from wekalr.studies.running.tasks import LARGE_ROWS, Cell, Planner
from wekalr.weka.bridge.schemes import Scheme
from wekalr.weka.bridge.versions import library_versions

_MAX_FAILURES_SHOWN = 200
_MAX_NAMED = 12
_IDENTITY = ("method", "learner", "filter", "rule")


def what_was_compared(
    scores: Scores, protocol: StudyProtocol, sources: Mapping[str, Source]
) -> str:
    def named(names: list[str], noun: str) -> str:
        count = counted(len(names), noun)
        return f"{count} ({listed(names)})" if len(names) <= _MAX_NAMED else count

    datasets = scores.values("dataset")
    repetitions = scores.summary["repetitions"]
    times = counted(repetitions.max(), "repetition")
    if repetitions.nunique() > 1:
        times = f"up to {times}"
    ways = (sources[name].protocol_in_words(protocol.folds) for name in datasets)
    how = ", or of ".join(dict.fromkeys(ways))
    text = (
        f"This study ran {named(list(scores.labels.unique()), 'method')} on "
        f"{named(datasets, 'dataset')}, in {times} of "
        f"{how}."
    )
    if any(scores.levels):
        text += (
            f" Of the training labels, {listed(list(map(percent, scores.levels)))} were deleted."
        )
    if protocol.shares[-1] < 1:
        text += f" The methods are compared on {percent(protocol.shares[-1])} of the training rows."
    if scores.values("reading") != [AS_WRITTEN]:
        for name in scores.values("reading"):
            text += f' "{name.replace("-", " ").capitalize()}" {READINGS[name].description}.'
        text += " Compare new methods on the data as written."
    return text


def _copies_in_words(
    planner: Planner, summary: pd.DataFrame, results: pd.DataFrame
) -> Iterator[str]:
    if N_COPIES not in results:
        return
    lead = planner.lead_by_row
    for name, folds in results.dropna(subset=N_COPIES).groupby("dataset", sort=False):
        n_copies = int(next(iter(folds.groupby([*CELL, "repetition"])[N_COPIES].sum())))
        sentence = f"{name}: {counted(n_copies, 'test row')} repeat a training row in full."
        cells = summary[summary["dataset"] == name]
        scores = cells.get(lead + WITHOUT_COPIES, pd.Series()).dropna()
        by_method = [f"{column_labels(cells)[row]} {score:.3f}" for row, score in scores.items()]
        yield (
            f"{sentence} Without them, {lead} is: {', '.join(by_method)}."
            if by_method
            else sentence
        )


def notices(
    planner: Planner, summary: pd.DataFrame, results: pd.DataFrame, other_levels: list[float]
) -> Iterator[str]:
    levels = planner.protocol.drop_levels
    if planner.study.paper and levels[0]:
        yield f"Our figures beside the paper's have {percent(levels[0])} of the labels deleted."
    for source in planner.study.sources:
        if source.name in set(results["dataset"]):
            yield from (f"{source.name}: {sentence}" for sentence in source.folds_in_words())
    yield from _copies_in_words(planner, summary, results)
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
    planned = sum(cell.repeats for cell in planner.cells(StudyFilter()))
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
        table = ReportTable(
            "failures", "Causes", _without_default_columns(frame.head(_MAX_FAILURES_SHOWN))
        )
        yield Section("Failed tasks", [table])


def warnings_given(results: pd.DataFrame) -> Iterator[Section]:
    """Yield the warnings by dataset. Methods that share models run together, so not by method."""
    each = results[["warnings", "dataset"]].explode("warnings").dropna()
    if len(each):
        datasets = each.groupby("warnings", sort=False)["dataset"].unique().map(", ".join)
        frame = datasets.rename_axis("warning").reset_index(name="datasets")
        yield Section("Warnings", [ReportTable("warnings", "What the tasks warned of", frame)])


def _without_default_columns(frame: pd.DataFrame) -> pd.DataFrame:
    usual: dict[str, object] = {"reading": AS_WRITTEN, "learner": "", "filter": "none", "rule": ""}
    usual |= {"drop_labels": 0, "train_share": 1}
    return frame.drop(columns=[n for n in usual if n in frame and (frame[n] == usual[n]).all()])


def method_settings(planner: Planner, scores: Scores) -> Section:
    """Return each method's settings, in several rows where they follow the number of labels."""
    identities = scores.folds[list(_IDENTITY)].itertuples(index=False, name=None)
    label_of = dict(zip(identities, scores.labels, strict=True))
    cells = {cell.method: cell for cell in planner.cells(StudyFilter())}
    rows = [
        (label_of[identity], _settings_of(planner, cell))
        for method, cell in cells.items()
        if (identity := tuple(method.identity[name] for name in _IDENTITY)) in label_of
    ]
    frame = pd.DataFrame(list(dict.fromkeys(rows)), columns=["method", "settings"])
    note = "Defaults are included. A sample of subsets is drawn anew for each repetition."
    table = ReportTable("methods", "Each method's settings", frame, note)
    return Section("The methods", [table], folded=True)


def _settings_of(planner: Planner, cell: Cell) -> str:
    method = cell.method
    given = cell.method.settings
    if "predictions" in given:
        return f"It ran elsewhere; its predictions are in {given['predictions']}."
    if "scheme" in given:
        scheme = Scheme.parse("classifier", given["scheme"]).with_options(given["params"])
        return f"{scheme.in_full()}, tune {given['tune']}" if "tune" in given else scheme.in_full()
    model = build_ranker(given, planner.protocol.seed) if method.own is None else method.own
    return settings_in_words(settings_of(model, cell.source.shape.labels, given))


def what_was_run(planner: Planner, summary: pd.DataFrame, results: pd.DataFrame) -> Section:
    protocol = planner.protocol
    ways = (source.protocol_in_words(protocol.folds) for source in planner.study.sources)
    facts = {
        **library_versions(),
        "java": ", ".join(results["java"].dropna().unique()) or "not used",
        "engine": ", ".join(sorted(results["engine"].dropna().unique())) or "no Weka learner",
        "models of the tree builder found equal to Weka's": int(results["compared"].sum()),
        "seed": f"{protocol.seed} (Weka's learners keep their own)",
        "folds": "; ".join(dict.fromkeys(ways)),
        "repetitions in the full protocol": protocol.repeats,
        "share of training labels deleted": ", ".join(map(percent, protocol.drop_levels)),
        "share of training rows": ", ".join(map(percent, protocol.shares)),
        "minutes in tasks, summed over the workers": number(
            results["seconds"].sum() / 60, digits=1
        ),
    }
    settings = pd.DataFrame(facts.items(), columns=["what", "value"])
    counts = summary.assign(label=column_labels(summary)).groupby(
        ["dataset", "reading", "drop_labels", "train_share", "repetitions"], sort=False
    )
    repetitions = _without_default_columns(
        counts["label"].agg(", ".join).reset_index(name="methods")
    )
    tables = [
        ReportTable("settings", "Versions and protocol", settings),
        ReportTable("repetitions", "Repetitions completed", repetitions),
    ]
    return Section("What was run", [*tables], folded=True)
