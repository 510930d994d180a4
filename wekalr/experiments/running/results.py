"""The stored results that belong to a study as it is now defined."""

import pandas as pd

from wekalr.experiments.store import Store
from wekalr.experiments.study import Narrowing
from wekalr.experiments.tasks import Planner
from wekalr.metrics import NAMES

CELL = ["dataset", "rows", "features", "labels", "reading", "method", "learner", "filter", "rule"]
_MEASURED = [*NAMES, "selected", "choice", "seconds", "status", "error", "java"]


def collect_results(planner: Planner, stored: Store) -> pd.DataFrame:
    """A row per stored task, in the study's order. Results of other code or data stay out."""
    repeats: dict[str, int] = {}
    for record in stored.records.values():
        repeats[record["dataset"]] = max(
            repeats.get(record["dataset"], 0), record["repetition"] + 1
        )
    rows = []
    for cell in planner.cells(Narrowing()):
        for repetition in range(
            max(repeats.get(cell.source.name, 0), planner.repeats_planned(cell))
        ):
            tasks = planner.tasks_of(cell, repetition)
            whole = all(stored.is_done(task.key) for task in tasks)
            for task in tasks:
                if found := stored.records.get(task.key):
                    measured = {name: found.get(name) for name in _MEASURED}
                    rows.append(task.columns | measured | {"counted": whole})
    results = pd.DataFrame(rows, columns=[*CELL, "repetition", "fold", *_MEASURED, "counted"])
    return results.astype(dict.fromkeys(NAMES, float) | {"counted": bool})


def summarise(results: pd.DataFrame) -> pd.DataFrame:
    """A row per cell: means, sds and repetitions, over the repetitions with all folds done."""
    groups = results[results["counted"]].groupby(CELL, sort=False)
    means, sds = groups[list(NAMES)].mean(), groups[list(NAMES)].std().add_suffix("_sd")
    return means.join(sds).assign(repetitions=groups["repetition"].nunique()).reset_index()
