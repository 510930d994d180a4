"""A rough estimate of a task's time, from the shape of its data. It may be off threefold."""

from math import comb, log2

from wekalr.experiments.sources import as_list
from wekalr.experiments.tasks import Cell

_OVERHEAD_SECONDS = 0.005


def seconds(cell: Cell) -> float:
    """For one fold on one core, counting a model that methods share for each of them."""
    shape, settings = cell.source.shape, cell.method.settings
    n, d, m = shape.rows, max(shape.features, 1), shape.labels
    sorting = n * log2(n + 1)
    method = settings.get("method")
    total = _OVERHEAD_SECONDS + (2e-9 * n * n * d if "relieff" in settings.get("select", "") else 0)
    if method == "auto":
        return 10.0 + 1e-3 * n
    if method not in ("lr2mc", "rpc"):
        return total + 2e-8 * sorting * d * m
    for k in [2] if method == "rpc" else as_list(settings.get("k", min(3, m))):
        per_model = {
            "j48": 2e-8 * sorting * d**0.5 * k**1.5 * (1 + n / 5000),
            "rf": 3e-6 * sorting * log2(d + 1) ** 0.5 * k,
            "svm": 5e-8 * n * n,
        }.get(cell.method.identity["learner"], 1e-7 * sorting * d * k)
        total += per_model * min(comb(m, k), settings.get("n_subsets", comb(m, k)))
    return total
