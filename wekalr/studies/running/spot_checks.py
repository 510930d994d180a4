"""Which batches of a study also train one of the tree builder's models with Weka.

The choice follows the study's seed and estimates of cost, never the clock.
"""

from collections import defaultdict
from collections.abc import Hashable
from dataclasses import replace
from typing import Any

import numpy as np

from wekalr.base import steps_of
from wekalr.evaluation.runner import MetaRanker
from wekalr.rankers.reduction.base import as_reduction
from wekalr.studies.running.batches import Batch
from wekalr.studies.running.timing import ORDINARY_K, has_builder, seconds_per_model
from wekalr.weka.bridge.schemes import Scheme
from wekalr.weka.bridge.subproblems import BUILDER, WEKA
from wekalr.weka.estimators import WekaClassifierBase

_SHARE_OF_TIME = 0.07  # under a tenth, as the estimates are rough

_LONGEST_SECONDS = 120  # a Weka model that takes longer may also fill the heap


def with_spot_checks(batches: list[Batch]) -> list[Batch]:
    """Return the batches with a check for each dataset and learner, and more as its time allows.

    Each one's first check moves to the front, so that a difference stops the study early.
    """
    planner = batches[0].planner
    if planner.engine == "weka":
        return batches

    # By dataset and learner: what a check of each batch would cost, and what all may cost.
    seconds_by_batch: dict[Hashable, dict[int, float]] = defaultdict(dict)
    budgets: dict[Hashable, float] = defaultdict(float)
    for index, batch in enumerate(batches):
        source = batch.tasks[0].cell.source
        ranker = batch.tasks[0].keyed.ranker
        batch_seconds = max(planner.seconds(task.cell) for task in batch.tasks)
        for scheme, k in _largest_subsets(ranker, source.shape.labels).items():
            by_engine = (
                seconds_per_model(scheme, source.shape, k, engine) for engine in (BUILDER, WEKA)
            )
            seconds_by_batch[source, scheme][index] = sum(by_engine)
            budgets[source, scheme] += _SHARE_OF_TIME * batch_seconds

    rng = np.random.default_rng(planner.protocol.seed)
    checked = list(batches)
    first_checks = set()
    for group, seconds in seconds_by_batch.items():
        cheapest = min(seconds, key=seconds.__getitem__)
        chosen = _within(budgets[group], seconds, rng) or [cheapest]
        first_checks.add(min(chosen))
        for index in chosen:
            checked[index] = replace(batches[index], check_seed=int(rng.integers(1 << 31)))
    order = sorted(range(len(batches)), key=lambda index: index not in first_checks)
    return [checked[index] for index in order]


def _largest_subsets(ranker: Any, n_labels: int) -> dict[Scheme, int]:
    """Return the largest subset size of each of a ranker's schemes that the builder may serve."""
    sizes: dict[Scheme, int] = {}
    for each in ranker._candidates() if isinstance(ranker, MetaRanker) else [ranker]:
        reduction = as_reduction(steps_of(each)[-1])
        if reduction is not None and isinstance(reduction._learner, WekaClassifierBase):
            scheme = reduction._learner._as_scheme()
            sizes[scheme] = max(sizes.get(scheme, 0), *reduction._model_counts(n_labels))
        elif isinstance(each, WekaClassifierBase):
            sizes[each._as_scheme()] = ORDINARY_K
    return {scheme: k for scheme, k in sizes.items() if has_builder(scheme)}


def _within(budget: float, seconds: dict[int, float], rng: np.random.Generator) -> list[int]:
    """Return a random choice of batches whose checks together fit in the budget."""
    chosen = []
    for index in rng.permutation(list(seconds)).tolist():
        if seconds[index] <= min(budget, _LONGEST_SECONDS):
            chosen.append(index)
            budget -= seconds[index]
    return chosen
