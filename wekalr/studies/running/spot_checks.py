"""Which batches of a study also train one of the tree builder's models with Weka.

The choice follows the study's seed and estimates of cost, never the clock.
"""

import math
from collections import defaultdict
from collections.abc import Hashable
from dataclasses import replace
from typing import Any

import numpy as np

from wekalr.base import steps_of
from wekalr.evaluation.runner import Choosing
from wekalr.studies.running.batches import Batch
from wekalr.studies.running.costs import ORDINARY_K, has_builder, seconds_per_model
from wekalr.rankers.reduction.base import as_reduction
from wekalr.weka.bridge.schemes import Scheme
from wekalr.weka.bridge.subproblems import ENGINES
from wekalr.weka.estimators import WekaClassifierBase

_SHARE_OF_TIME = 0.07  # under a tenth, as the estimates are rough
_QUICK_SECONDS = 1
_LONGEST_SECONDS = 120  # a Weka model that takes longer may also fill the heap


def with_spot_checks(batches: list[Batch]) -> list[Batch]:
    """Each dataset and learner gets one check, which runs first, and more as its time allows.

    So does each method whose models Weka trains quickly, for the report's estimate of its time.
    """
    planner = batches[0].planner
    if planner.engine == "weka":
        return batches
    groups: dict[Hashable, dict[int, float]] = {}
    budgets: dict[Hashable, float] = defaultdict(float)
    kinds: dict[int, Hashable] = {}
    for at, batch in enumerate(batches):
        cell = batch.tasks[0].cell
        shape = cell.source.shape
        for scheme, k in _largest_subsets(batch.tasks[0].keyed.ranker, shape.labels).items():
            group: Hashable = (cell.source, scheme)
            cost = sum(seconds_per_model(scheme, shape, k, engine) for engine in ENGINES)
            groups.setdefault(group, {})[at] = cost
            kinds[at] = (cell.data, cell.method.name)
            budgets[group] += _SHARE_OF_TIME * max(
                planner.seconds(each.cell) for each in batch.tasks
            )

    rng = np.random.default_rng(planner.protocol.seed)
    checked = list(batches)
    first: dict[int, float] = {}  # the quickest go before the others, and warm Java up for them
    for group, costs in groups.items():
        quick = {kinds[at]: at for at in reversed(costs) if costs[at] <= _QUICK_SECONDS}
        chosen = _within(budgets[group], costs, rng) or [min(costs, key=costs.__getitem__)]
        first[min(chosen)] = costs[min(chosen)]
        covered = {kinds[at] for at in chosen}
        for at in [*chosen, *(at for kind, at in quick.items() if kind not in covered)]:
            checked[at] = replace(batches[at], check_seed=int(rng.integers(1 << 31)))
    order = sorted(range(len(batches)), key=lambda at: first.get(at, math.inf))
    return [checked[at] for at in order]


def _largest_subsets(ranker: Any, n_labels: int) -> dict[Scheme, int]:
    """For each scheme of a ranker, or of those that it chooses from, that the builder may serve."""
    found: dict[Scheme, int] = {}
    for each in ranker.candidates() if isinstance(ranker, Choosing) else [ranker]:
        reduction = as_reduction(steps_of(each)[-1])
        if reduction is not None and isinstance(reduction.learner, WekaClassifierBase):
            scheme = reduction.learner.scheme()
            found[scheme] = max(found.get(scheme, 0), *reduction.model_counts(n_labels))
        elif isinstance(each, WekaClassifierBase):
            found[each.scheme()] = ORDINARY_K
    return {scheme: k for scheme, k in found.items() if has_builder(scheme)}


def _within(budget: float, costs: dict[int, float], rng: np.random.Generator) -> list[int]:
    chosen = []
    for at in rng.permutation(list(costs)).tolist():
        if costs[at] <= min(budget, _LONGEST_SECONDS):
            chosen.append(at)
            budget -= costs[at]
    return chosen
