"""The Plackett-Luce chance that a set of tied labels, in any order, precedes all the rest.

Let each label arrive after an exponential time, at a rate that is its strength over that of all the
rest. The first of the rest then arrives at rate 1, and the chance is the integral over t of
``exp(-t) * product(1 - exp(-rate * t))``. That takes the place of a sum over all orders of the set.

In log t the integrand is smooth and falls off on both sides, so the trapezoidal rule is right to
about eight digits. Derivatives are by the logarithms of the rates.

The loops are written out, as Numba takes several times as long to compile array expressions.
"""

import numpy as np

from wekalr._utils.jit import jit
from wekalr._utils.types import Array

_NEGLIGIBLE = 2.0**-36  # a share of the integral; the times before this one never hold more
_MOST_LOG_RATE = 200.0  # past it, either way, the chance is proportional to the rate or constant
_FACTORS_PER_LOGARITHM = 32  # logarithms are dear, but a longer product could underflow


@jit
def _nodes(rates: Array) -> tuple[Array, int]:
    """Return times that are evenly spaced in log t, and after how many of them the time doubles."""
    n_tied = len(rates)
    # The times before t hold at most about t ** (n_tied + 1) * product(1 + rate) of the integral.
    log2_bound = np.log2(_NEGLIGIBLE)
    for rate in rates:
        log2_bound -= np.log2(1 + rate)
    earliest = max(2 ** np.floor(log2_bound / (n_tied + 1)), _NEGLIGIBLE)
    # The integrand's peak is at most as late and as narrow as that of a gamma distribution.
    spread = np.sqrt(n_tied + 1)
    latest = n_tied + 7 * spread + 20
    per_doubling = int(np.ceil(2 + spread / 1.5))
    times = np.empty(int(np.log2(latest / earliest) * per_doubling) + 1)
    step = 2 ** (1 / per_doubling)
    times[0] = earliest
    for node in range(1, len(times)):
        times[node] = times[node - 1] * step
    return times, per_doubling


@jit
def _fill_arrived(arrived: Array, rate: float, times: Array, per_doubling: int) -> None:
    """Fill in a label's chance to have arrived by each time."""
    for node in range(per_doubling):
        arrived[node] = -np.expm1(-rate * times[node])
    # In twice the time it has two tries, which spares the exponentials.
    for node in range(per_doubling, len(times)):
        earlier = arrived[node - per_doubling]
        arrived[node] = earlier + earlier * (1 - earlier)


@jit
def _integrate(rates: Array, times: Array, per_doubling: int) -> tuple[float, Array, Array]:
    """Return the log of the integral, each node's share of it, and the slopes at each node."""
    n_nodes = len(times)
    log_integral = np.log(np.log(2.0) / per_doubling)
    log_heights = np.empty(n_nodes)
    heights = np.empty(n_nodes)  # the factors that are not yet in log_heights
    for node in range(n_nodes):
        log_heights[node] = -times[node]
        heights[node] = times[node]

    arrived = np.empty(n_nodes)
    node_slopes = np.empty((len(rates), n_nodes))
    for label, rate in enumerate(rates):
        _fill_arrived(arrived, rate, times, per_doubling)
        # Each factor is taken relative to its last value, so that a small one cannot underflow.
        log_integral += np.log(arrived[-1])
        scale = 1 / arrived[-1]
        for node in range(n_nodes):
            heights[node] *= arrived[node] * scale
            node_slopes[label, node] = rate * times[node] * (1 / arrived[node] - 1)
        if (label + 1) % _FACTORS_PER_LOGARITHM == 0:
            for node in range(n_nodes):
                log_heights[node] += np.log(heights[node])
                heights[node] = 1.0

    highest = -np.inf
    for log_height in log_heights:
        highest = max(highest, log_height)
    total = 0.0
    for node in range(n_nodes):
        heights[node] *= np.exp(log_heights[node] - highest)
        total += heights[node]
    for node in range(n_nodes):
        heights[node] /= total
    return log_integral + highest + np.log(total), heights, node_slopes


@jit
def tied_set_derivatives(log_rates: Array, slopes: Array, curvature: Array) -> float:
    """Return the logarithm of the chance, and fill in its first and second derivatives.

    With an empty `curvature`, the second are skipped.
    """
    rates = np.empty(len(log_rates))
    log_shortfall = 0.0  # of the rates that are too small to compute with
    for label, log_rate in enumerate(log_rates):
        rates[label] = np.exp(min(max(log_rate, -_MOST_LOG_RATE), _MOST_LOG_RATE))
        log_shortfall += min(log_rate + _MOST_LOG_RATE, 0.0)
    times, per_doubling = _nodes(rates)
    log_integral, shares, node_slopes = _integrate(rates, times, per_doubling)

    for label in range(len(rates)):
        mean = 0.0
        for node, share in enumerate(shares):
            mean += share * node_slopes[label, node]
        slopes[label] = mean
    # The curvature is the covariance of the nodes' slopes, plus the mean of their own curvature.
    for a in range(len(curvature)):
        for b in range(a + 1):
            mean = 0.0
            for node, share in enumerate(shares):
                other = 1 - rates[a] * times[node] if a == b else node_slopes[b, node]
                mean += share * node_slopes[a, node] * other
            curvature[a, b] = curvature[b, a] = mean - slopes[a] * slopes[b]
    return float(log_integral + log_shortfall)
