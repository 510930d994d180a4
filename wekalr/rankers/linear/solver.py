"""The weights that minimise a loss of linear utilities, plus a ridge penalty."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy.optimize import minimize

from wekalr._utils.threads import check_not_stopped
from wekalr._utils.types import Array
from wekalr.rankers.linear.design import Design

Loss = Callable[[Array], tuple[float, Array]]  # of (n, m) utilities: its value and its slopes
_CURVATURE = 0.1  # of a typical row's loss; it affects only the speed


def with_intercept(numbers: Array) -> Array:
    return np.column_stack([numbers, np.ones(len(numbers))])


def minimise(
    losses: Sequence[Loss],
    design: Design,
    weights: Array,
    n_labels: int,
    tolerance: float = 1e-12,
    max_steps: int = 5_000,
) -> tuple[Array, Array]:
    """Return the own and the shared coefficients of least loss plus half their squares.

    Each loss starts from the minimum of the one before. `weights` are the rows' factors in them.
    """
    own_axes, own_scale = _even_axes(design.columns, weights)
    rotated = Design(design.columns @ own_axes)
    shared_axes = np.zeros((0, 0))
    shared_scale = np.zeros(0)
    if design.per_label is not None and design.n_shared:
        by_cell = design.per_label.reshape(-1, design.n_shared)
        shared_axes, shared_scale = _even_axes(by_cell, np.repeat(weights, n_labels))
        rotated = Design(rotated.columns, design.per_label @ shared_axes)
    n_own = len(own_scale) * n_labels
    scale = np.append(np.repeat(own_scale, n_labels), shared_scale)

    def objective(point: Array, loss: Loss) -> tuple[float, Array]:
        check_not_stopped()
        value, slopes = loss(rotated.utilities(point[:n_own].reshape(-1, n_labels), point[n_own:]))
        penalty = ((scale * point) ** 2).sum() / 2
        return value + penalty, np.append(*rotated.gradients(slopes)) + scale**2 * point

    solution = np.zeros(len(scale))
    options = {"ftol": tolerance, "gtol": 0, "maxiter": max_steps, "maxcor": 20}
    for loss in losses:
        solution = minimize(objective, solution, (loss,), "L-BFGS-B", jac=True, options=options).x
    return own_axes @ solution[:n_own].reshape(-1, n_labels), shared_axes @ solution[n_own:]


def _even_axes(columns: Array, weights: Array) -> tuple[Array, Array]:
    """Return axes, and their lengths, along which the objective is about equally steep.

    In those, few steps are needed.
    """
    _, sizes, axes = np.linalg.svd(columns * np.sqrt(weights)[:, None], full_matrices=False)
    scale = 1 / np.sqrt(1 + _CURVATURE * sizes**2)
    return (axes * scale[:, None]).T, scale
