"""Which label subsets get a model."""

from collections.abc import Sequence
from itertools import combinations
from math import comb
from numbers import Integral
from typing import Any

import numpy as np

from wekalr._utils.checks import check_choice, check_count
from wekalr._utils.types import Array
from wekalr.errors import SettingError

Subset = tuple[int, ...]

MAX_MODELS = 20_000
SAMPLINGS = ("random", "balanced")
_BALANCING_PASSES = 4


def subset_sizes(k: Any, n_labels: int) -> list[int]:
    """Return the distinct sizes that `k` asks for, ascending."""
    if k is None:
        return [min(3, n_labels)]
    sizes = list(k) if isinstance(k, tuple | list | range | np.ndarray) else [k]
    if not sizes or not all(isinstance(s, Integral) and 2 <= int(s) <= n_labels for s in sizes):
        raise SettingError(
            f"k must be a whole number from 2 to {n_labels}, the number of labels; got {k!r}"
        )
    return sorted({int(size) for size in sizes})


def check_subsets(
    n_labels: int,
    sizes: Sequence[int],
    n_subsets: int | None = None,
    sampling: str = "random",
    seed: int | None = 1,
) -> list[int]:
    """Refuse what `choose_subsets` cannot do. Return how many subsets each size gets."""
    if seed is not None:
        check_count("the seed", seed, 0)
    check_choice("sampling", sampling, SAMPLINGS)
    available = [comb(n_labels, size) for size in sizes]
    quotas = available if n_subsets is None else _quotas(n_subsets, available)
    if sum(quotas) > MAX_MODELS:
        raise SettingError(
            f"{n_labels} labels with k = {', '.join(map(str, sizes))} need {sum(quotas):,} subset "
            f"models, past the limit of {MAX_MODELS:,}; lower k, or sample with `n_subsets=`"
        )
    return quotas


def choose_subsets(
    n_labels: int,
    sizes: Sequence[int],
    n_subsets: int | None = None,
    sampling: str = "random",
    seed: int | None = 1,
) -> list[Subset]:
    """Return all subsets of the given sizes, or a sample; by size, then in lexicographic order."""
    quotas = check_subsets(n_labels, sizes, n_subsets, sampling, seed)
    rng = np.random.default_rng(seed)
    pair_counts = np.zeros((n_labels, n_labels))
    chosen: list[Subset] = []
    for size, quota in zip(sizes, quotas, strict=True):
        if quota == comb(n_labels, size):
            chosen += combinations(range(n_labels), size)
        elif sampling == "random":
            chosen += sorted(_random_sample(n_labels, size, quota, rng))
        else:
            chosen += sorted(_balanced_sample(pair_counts, size, quota, rng))
    return chosen


def _quotas(n_subsets: int, available: list[int]) -> list[int]:
    """Split a number evenly among sizes; what one size cannot take goes to the others."""
    left = check_count("n_subsets", n_subsets)
    quotas = [0] * len(available)
    for done, index in enumerate(sorted(range(len(available)), key=available.__getitem__)):
        quotas[index] = min(available[index], left // (len(available) - done))
        left -= quotas[index]
    return quotas


def _draw(n_labels: int, size: int, taken: set[Subset], rng: np.random.Generator) -> Subset:
    while True:
        subset = tuple(sorted(rng.choice(n_labels, size, replace=False).tolist()))
        if subset not in taken:
            return subset


def _random_sample(n_labels: int, size: int, count: int, rng: np.random.Generator) -> set[Subset]:
    taken: set[Subset] = set()
    while len(taken) < count:
        taken.add(_draw(n_labels, size, taken, rng))
    return taken


def _balanced_sample(
    pair_counts: Array, size: int, count: int, rng: np.random.Generator
) -> set[Subset]:
    """Add subsets greedily, then swap labels while that lowers the sum of squared pair counts."""
    taken: set[Subset] = set()

    def count_in(subset: Subset, change: int) -> None:
        pair_counts[np.ix_(subset, subset)] += change
        if change > 0:
            taken.add(subset)
        else:
            taken.remove(subset)

    for _ in range(count):
        subset = _least_covered(pair_counts, size, rng)
        count_in(_draw(len(pair_counts), size, taken, rng) if subset in taken else subset, 1)
    # Small samples can afford, and gain most from, a long walk over equally good swaps.
    for _ in range(max(_BALANCING_PASSES, 4000 // max(count, 1))):
        if np.ptp(pair_counts[np.triu_indices(len(pair_counts), 1)]) <= 1:
            break
        for subset in sorted(taken):
            count_in(subset, -1)
            count_in(_best_swap(subset, pair_counts, taken, rng), 1)
    return taken


def _least_covered(pair_counts: Array, size: int, rng: np.random.Generator) -> Subset:
    jittered = pair_counts + rng.random(pair_counts.shape) / 2
    np.fill_diagonal(jittered, np.inf)
    members = list(divmod(int(jittered.argmin()), len(pair_counts)))
    while len(members) < size:
        overlap = pair_counts[members].sum(axis=0) + rng.random(len(pair_counts)) / 2
        overlap[members] = np.inf
        members.append(int(overlap.argmin()))
    return tuple(sorted(members))


def _best_swap(
    subset: Subset, pair_counts: Array, taken: set[Subset], rng: np.random.Generator
) -> Subset:
    """Return the subset with one label swapped so that its pairs are covered no more often."""
    members = list(subset)
    with_rest = pair_counts[members].sum(axis=0) - pair_counts[members]
    change = with_rest - with_rest[np.arange(len(members)), members][:, None]
    change[:, members] = np.inf
    for flat in np.argsort(change + rng.random(change.shape) / 2, axis=None):
        place, label = divmod(int(flat), len(pair_counts))
        if change[place, label] > 0:
            break
        swapped = tuple(sorted([*members[:place], label, *members[place + 1 :]]))
        if swapped not in taken:
            return swapped
    return subset
