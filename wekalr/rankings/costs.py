"""Each label's cost in each row, of shape (n, m): lower is better, and NaN is unknown."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from wekalr._utils.types import Array
from wekalr.errors import DataError
from wekalr.rankings import encodings

LARGEST = 1e100  # squares and sums of costs must not overflow


def check_costs(costs: Any) -> Array:
    try:
        values = np.array(costs, dtype=float)
    except (TypeError, ValueError) as error:
        raise DataError(f"costs must be numbers: {error}") from error
    if values.ndim != 2 or values.shape[1] < 2:
        raise DataError(f"costs need a column for each label; their shape is {values.shape}")
    if (is_huge := np.abs(values) > LARGEST).any():
        row, label = np.argwhere(is_huge)[0]
        raise DataError(
            f"row {row} has the cost {values[row, label]:g}; give a failure a finite penalty, "
            "like ten times the time limit"
        )
    return values


def rows_against_costs(costs: Array, rankings: Array) -> Array:
    """Return a mask of the rows whose ranking is not in the order of their known costs."""
    is_known = ~np.isnan(costs)
    if rankings.ndim == 2:
        expected = encodings.dense_ranks(np.where(is_known, rankings, np.nan))
        return np.asarray(((expected != encodings.dense_ranks(costs)) & is_known).any(axis=1))
    among_known = rankings & is_known[:, :, None] & is_known[:, None, :]
    return np.asarray((among_known != encodings.to_preferences(costs)).any(axis=(1, 2)))


def regrets(costs: Array) -> Array:
    """Return how much more each label costs than its row's cheapest."""
    return np.asarray(costs - np.fmin.reduce(costs, axis=1, keepdims=True))


def regret_of_first(costs: Array, ranks: Array) -> Array:
    """Return each row's regret of the first label among those of known cost.

    If several are first, it is their mean. It is NaN if the row offers no choice.
    """
    is_known = ~np.isnan(costs)
    firsts = encodings.firsts_among(is_known, ranks)
    mean_regrets = np.where(firsts, regrets(costs), 0).sum(axis=1) / firsts.sum(axis=1)
    return np.where(is_known.sum(axis=1) > 1, mean_regrets, np.nan)


def by_mean_cost(costs: Array, weights: Array) -> Array:
    """Return one row of ranks, with no ties. A label of no known cost is last."""
    is_known = ~np.isnan(costs)
    if is_known[weights > 0].all():
        means = weights @ np.nan_to_num(costs) / (weights @ is_known)
    else:
        means = _effects_within_rows(costs, weights)
    return np.asarray(encodings.ranks_of(encodings.orderings_of(means[None]))[0])


def _effects_within_rows(costs: Array, weights: Array) -> Array:
    """Return each label's effect in the least-squares fit of cost = row + label.

    A solver that was skipped on the hard rows has a low mean, however badly it did on the others.
    """
    is_known = (~np.isnan(costs)).astype(float)
    n_known = np.maximum(is_known.sum(axis=1), 1)
    row_means = np.nansum(costs, axis=1) / n_known
    excess = weights @ np.nan_to_num(costs - row_means[:, None])
    together = is_known.T @ (is_known * (weights / n_known)[:, None])
    laplacian = np.diag(weights @ is_known) - together
    effects = np.linalg.lstsq(laplacian, excess, rcond=1e-12)[0]
    is_compared = (weights * (n_known > 1)) @ is_known > 0
    # Equal effects must tie, whatever their last bits.
    rounded = np.round(effects / (np.abs(effects).max() or 1), 10)
    return np.where(is_compared, rounded, np.inf)


def stakes(costs: Array, labels: Sequence[int]) -> Array:
    """Return, for each row, how much a wrong choice among some labels can cost."""
    among = costs[:, list(labels)]
    return np.asarray(np.nan_to_num(np.fmax.reduce(among, axis=1) - np.fmin.reduce(among, axis=1)))


def pair_stakes(costs: Array) -> Array:
    """Return the (n, pairs) stakes of every pair of labels."""
    first, second = np.triu_indices(costs.shape[1], 1)
    return np.asarray(np.nan_to_num(np.abs(costs[:, first] - costs[:, second])))


def weigh_by(stakes: Array, weights: Array) -> Array:
    """Return weights in proportion to the stakes. The rows with a stake keep their total."""
    has_stake = (stakes > 0) & (weights > 0)
    if not has_stake.any():
        return weights
    return np.asarray(
        weights * (stakes / np.average(stakes[has_stake], weights=weights[has_stake]))
    )
