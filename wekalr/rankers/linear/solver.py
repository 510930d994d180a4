"""The weights that minimise a loss of linear utilities, plus a ridge penalty."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy.optimize import minimize

from wekalr._utils.threads import check_not_stopped
from wekalr._utils.types import Array

Loss = Callable[[Array], tuple[float, Array]]  # of (n, m) utilities: its value and its slopes
_CURVATURE = 0.1  # of a typical row's loss; it affects only the speed


def with_intercept(numbers: Array) -> Array:
    return np.column_stack([numbers, np.ones(len(numbers))])


def minimise(
    losses: Sequence[Loss],
    columns: Array,
    weights: Array,
    n_labels: int,
    tolerance: float = 1e-12,
    max_steps: int = 5_000,
) -> Array:
    """Return the (columns, m) matrix W of least ``loss(columns @ W) + ½‖W‖²``.

    Each loss starts from the minimum of the one before. `weights` are the rows' factors in them.
    """
    # In these axes the objective is about equally steep in all directions, so few steps are needed.
    _, sizes, axes = np.linalg.svd(columns * np.sqrt(weights)[:, None], full_matrices=False)
    scale = 1 / np.sqrt(1 + _CURVATURE * sizes**2)[:, None]
    rotated = columns @ (axes * scale).T

    def objective(flat: Array, loss: Loss) -> tuple[float, Array]:
        check_not_stopped()
        point = flat.reshape(-1, n_labels)
        value, slopes = loss(rotated @ point)
        penalty = ((scale * point) ** 2).sum() / 2
        return value + penalty, (rotated.T @ slopes + scale**2 * point).ravel()

    solution = np.zeros(len(scale) * n_labels)
    options = {"ftol": tolerance, "gtol": 0, "maxiter": max_steps, "maxcor": 20}
    for loss in losses:
        solution = minimize(objective, solution, (loss,), "L-BFGS-B", jac=True, options=options).x
    return np.asarray((axes * scale).T @ solution.reshape(-1, n_labels))
