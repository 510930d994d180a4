"""The stored results that belong to a study as it is now defined."""

from typing import Any

import numpy as np
import pandas as pd

from wekalr.experiments.definition.study import Narrowing
from wekalr.experiments.running.jobs import TaskScorer
from wekalr.experiments.running.store import Store
from wekalr.experiments.running.tasks import Planner, Task
from wekalr.metrics import GAP_CLOSED
from wekalr.storage.migrations.results import Record

CELL = [
    *("dataset", "rows", "features", "labels", "reading"),
    *("method", "learner", "filter", "rule", "drop_labels", "train_share"),
]
_TIMES = ["seconds", "fit_seconds", "predict_seconds", "weka_seconds", "check_seconds"]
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


def collect_results(planner: Planner, stored: Store) -> pd.DataFrame:
    """A row per stored task, in the study's order. Results of other code or data stay out."""
    repeats: dict[str, int] = {}
    for record in stored.records.values():
        repeats[record["dataset"]] = max(
            repeats.get(record["dataset"], 0), record["repetition"] + 1
        )
    rows, study = [], planner.study
    metrics = [*study.metrics, *(metric.name for metric in study.own_metrics)]
    for cell in planner.cells(Narrowing()):
        most = max(repeats.get(cell.source.name, 0), planner.repeats_planned[cell.source])
        for repetition in range(cell.source.repeats(most)):
            tasks = planner.tasks_of(cell, repetition)
            found = [(task, held) for task in tasks if (held := stored.find(task))]
            whole = sum(record["status"] == "done" for _, record in found) == len(tasks)
            for task, record in found:
                measured = {name: record.get(name) for name in (*metrics, *_NOTED)}
                later = _later_scores(planner, stored, task, record)
                rows.append(task.columns | measured | later | {"counted": whole})
            if whole and cell.source.has_costs and (gap := planner.cost_gap(cell, repetition)):
                own = rows[-len(tasks) :]
                closed = gap.closed(np.array([row["regret"] for row in own], float))
                for row, share in zip(own, closed, strict=True):
                    row[GAP_CLOSED] = share
    results = pd.DataFrame(
        rows, columns=[*CELL, "repetition", "fold", *metrics, *_NOTED, "counted"]
    )
    return results.astype(dict.fromkeys([*metrics, *_TIMES, "compared"], float) | {"counted": bool})


def _later_scores(planner: Planner, stored: Store, task: Task, record: Record) -> dict[str, Any]:
    """From the stored predictions: by the user's metrics, and by those added since the task ran."""
    absent, own = set(planner.study.goal.metrics) - set(record), planner.study.own_metrics
    if not (absent or own) or record["status"] != "done":
        return {}
    if (predicted := stored.predictions.ranks(record["key"])) is None:
        return {}
    scorer = TaskScorer(*planner.split_of(task))
    scores = scorer.scores(predicted) if absent else {}
    return {name: scores[name] for name in absent} | {
        metric.name: scorer.own_score(metric, predicted) for metric in own
    }


def other_levels(planner: Planner, stored: Store) -> list[float]:
    """The values of drop_labels that the folder holds for these datasets, but the study lacks."""
    names = {source.name for source in planner.study.sources}
    held = {r["drop_labels"] for r in stored.records.values() if r["dataset"] in names}
    return sorted(held - {None, *planner.protocol.drop_levels})


def summarise(results: pd.DataFrame) -> pd.DataFrame:
    """A row per cell: means, sds and repetitions, over the repetitions with all folds done."""
    groups = results[results["counted"]].groupby(CELL, sort=False)
    others = {*CELL, "repetition", "fold", *_NOTED, "counted"}
    scores = groups[[name for name in results if name not in others]]
    # A metric that only some folds define, as where just those predict a tie, has no mean.
    in_all = scores.count().ge(scores.count().iloc[:, 0], axis=0)
    means, sds = scores.mean().where(in_all), scores.std().where(in_all).add_suffix("_sd")
    return means.join(sds).assign(repetitions=groups["repetition"].nunique()).reset_index()
