"""The stored results that belong to a study as it is now defined."""

from typing import Any, cast

import numpy as np
import pandas as pd

from wekalr._utils.types import Array
from wekalr.evaluation.scoring import pooled_mean
from wekalr.metrics import GAP_CLOSED, METRICS, METRICS_OF_COSTS
from wekalr.storage.migrations.results import RETIRED_FIELDS, Record
from wekalr.studies.definition.study import StudyFilter
from wekalr.studies.running.jobs import TaskScorer
from wekalr.studies.running.store import Store
from wekalr.studies.running.tasks import Cell, Planner, Task

CELL = [
    *("dataset", "rows", "features", "labels", "reading"),
    *("method", "learner", "filter", "rule", "drop_labels", "train_share"),
]
WEIGHT = "_weight"
WITHOUT_COPIES = "_without_copies"
N_COPIES = "n_copies"
_ADDED = (WEIGHT, WITHOUT_COPIES, N_COPIES)  # the endings of columns that only some data has
_TIMES = ["seconds", "fit_seconds", "predict_seconds", "check_seconds"]
_NOTED = [
    "selected",
    "choice",
    *_TIMES,
    "status",
    "error",
    "warnings",
    "java",
    "architecture",
    "engine",
    "compared",
]


def collect_results(planner: Planner, stored: Store) -> tuple[pd.DataFrame, list[str]]:
    """Return a row per stored task, in the study's order, and the key of each.

    Results of other code or data are left out.
    """
    repeats: dict[str, int] = {}
    for record in stored.records.values():
        repeats[record["dataset"]] = max(
            repeats.get(record["dataset"], 0), record["repetition"] + 1
        )
    rows = []
    keys = []
    study = planner.study
    metrics = [*study.metrics, *(metric.name for metric in study.own_metrics)]
    for cell in planner.cells(StudyFilter()):
        most = max(repeats.get(cell.source.name, 0), planner.repeats_planned[cell.source])
        for repetition in range(cell.source.repeats(most)):
            tasks = planner.tasks_of(cell, repetition)
            done = [(task, held) for task in tasks if (held := stored.find(task))]
            whole = sum(record["status"] == "done" for _, record in done) == len(tasks)
            for task, record in done:
                measured = {name: record.get(name) for name in (*metrics, *_NOTED)}
                later = _later_scores(planner, stored, task, record)
                retired = {name: record[name] for name in RETIRED_FIELDS if name in record}
                rows.append(task.columns | measured | later | retired | {"counted": whole})
                keys.append(record["key"])
            if whole and not cell.source.has_equal_folds:
                _add_pooling(rows[-len(tasks) :], planner, cell, repetition, metrics)
            if whole and cell.source.may_have_copies:
                _add_score_without_copies(rows[-len(tasks) :], planner, stored, done)
    known = [*CELL, "repetition", "fold", *metrics]
    pooling = dict.fromkeys(name for row in rows for name in row if name.endswith(_ADDED))
    retired_names = [name for name in RETIRED_FIELDS if any(name in row for row in rows)]
    columns = [*dict.fromkeys([*known, *pooling]), *_NOTED, *retired_names, "counted"]
    results = pd.DataFrame(rows, columns=columns)
    numbers = dict.fromkeys([*metrics, *_TIMES, *retired_names, "compared"], float)
    return results.astype(numbers | {"counted": bool}), keys


def _add_pooling(
    rows: list[dict[str, Any]], planner: Planner, cell: Cell, repetition: int, metrics: list[str]
) -> None:
    """Add what depends on all of a repetition's folds: their weights, and the gap closed."""
    scoring = planner.scoring(cell, repetition)
    if not scoring.has_costs:
        metrics = [name for name in metrics if name not in METRICS_OF_COSTS]
    scores = scoring.of_scores(rows, metrics)
    added = scores.weights.add_suffix(WEIGHT).join(scores.by_fold.filter([GAP_CLOSED]))
    for row, more in zip(rows, added.to_dict("index").values(), strict=True):
        row.update(more)


def _add_score_without_copies(
    rows: list[dict[str, Any]], planner: Planner, stored: Store, done: list[tuple[Task, Record]]
) -> None:
    """Add the leading metric on the test rows that repeat no training row, if some do."""
    first = done[0][0]
    copies = planner.copies(first.cell, first.repetition)
    splits = [planner.split_of(task)[1] for task, _ in done]
    is_copy = [copies.among_tests(split) for split in splits]
    predictions = [stored.predictions.ranks(record["key"]) for _, record in done]
    lead = planner.lead_by_row
    if not any(map(np.any, is_copy)) or any(each is None for each in predictions):
        return
    scores = copies.scores_without(splits, cast(list[Array], predictions), [lead])
    with_new_rows = [row for row, mask in zip(rows, is_copy, strict=True) if not mask.all()]
    for row, mask in zip(rows, is_copy, strict=True):
        row |= {f"{lead}{WITHOUT_COPIES}{WEIGHT}": 0.0, N_COPIES: int(mask.sum())}
    for index, row in enumerate(with_new_rows):
        row[f"{lead}{WITHOUT_COPIES}"] = scores.by_fold[lead][index]
        row[f"{lead}{WITHOUT_COPIES}{WEIGHT}"] = scores.weights[lead][index]


def _later_scores(planner: Planner, stored: Store, task: Task, record: Record) -> dict[str, Any]:
    """Return the scores by the user's metrics and by newer ones, from stored predictions."""
    absent = set(planner.study.goal.metrics) - set(record)
    own_metrics = planner.study.own_metrics
    if not (absent or own_metrics) or record["status"] != "done":
        return {}
    if (predicted := stored.predictions.ranks(record["key"])) is None:
        return {}
    scorer = TaskScorer(*planner.split_of(task))
    scores = scorer.scores(predicted) if absent else {}
    return {name: scores[name] for name in absent} | {
        metric.name: scorer.own_score(metric, predicted) for metric in own_metrics
    }


def other_levels(planner: Planner, stored: Store) -> list[float]:
    """Return the values of drop_labels that the folder holds for these datasets, but the study
    lacks.
    """
    names = {source.name for source in planner.study.sources}
    held = {r["drop_labels"] for r in stored.records.values() if r["dataset"] in names}
    return sorted(held - {None, *planner.protocol.drop_levels})


def score_columns(results: pd.DataFrame) -> list[str]:
    others = {*CELL, "repetition", "fold", *_NOTED, *RETIRED_FIELDS, "counted"}
    others |= {name + WEIGHT for name in results}
    return [name for name in results if name not in others]


def fold_weights(folds: pd.DataFrame, metric: str) -> pd.Series | None:
    """Return how much each of one cell's folds counts; None if each counts the same."""
    weights = folds.get(metric + WEIGHT)
    return None if weights is None or weights.isna().all() else weights


def summarise(results: pd.DataFrame) -> pd.DataFrame:
    """Return each cell's means and sds, over the repetitions whose folds are all done."""
    groups = results[results["counted"]].groupby(CELL, sort=False)
    names = score_columns(results)
    scores = groups[names]
    means = scores.mean()
    weighted = [name for name in names if name + WEIGHT in results]
    for cell, folds in groups if weighted else ():
        for name in weighted:
            if (weights := fold_weights(folds, name)) is not None:
                means.loc[cell, name] = pooled_mean(folds[name], weights)
    # Where only some folds predict a tie, a metric that allows none would judge just the others.
    counts = scores.count()
    has_mean = counts.ge(counts.max(axis=1), axis=0)
    has_mean[[name for name in names if not _allows_no_ties(name)]] = True
    sds = scores.std().where(has_mean).add_suffix("_sd")
    summary = means.where(has_mean).join(sds)
    return summary.assign(repetitions=groups["repetition"].nunique()).reset_index()


def _allows_no_ties(name: str) -> bool:
    return name in METRICS and METRICS[name].needs_strict_predictions
