"""The multiclass problem of one label subset.

A class is an ordering of label indices. The tie of a pair (a, b) is written ``[a, ~b]``.
"""

from dataclasses import dataclass, replace
from functools import cache
from itertools import permutations

import numpy as np

from wekalr._utils.types import Array
from wekalr.errors import DataError, SettingError, warn
from wekalr.rankings.encodings import distinct_rows, usable_rows
from wekalr.rankings.pairs import UNKNOWN, outcomes_of
from wekalr.rankings.pieces import examples_per_row
from wekalr.rankings.subsets import Subset

TREATMENTS = ("weight", "skip")  # of a row that does not order a subset fully
MAX_ENUMERATED_K = 8
MAX_WEIGHTED_ROWS = 20_000_000


@dataclass(frozen=True)
class SubsetProblem:
    """Training examples for one subset. A row can stand in several examples."""

    orderings: Array  # (classes, k) label indices, in lexicographic order
    rows: Array
    classes: Array
    weights: Array
    all_declared: bool = False
    has_shares: bool = False  # whether a row stands for several orderings

    def within(self, row_weights: Array) -> "SubsetProblem":
        """Return the problem with each row's examples times its weight. 0 leaves a row out."""
        weights = row_weights[self.rows] * self.weights
        kept = weights > 0
        orderings = self.orderings
        classes = self.classes[kept]
        if not self.all_declared:
            seen = np.bincount(classes, minlength=len(orderings)) > 0
            if not seen.all():
                orderings = orderings[seen]
                classes = (seen.cumsum() - 1)[classes]
        return replace(
            self, orderings=orderings, rows=self.rows[kept], classes=classes, weights=weights[kept]
        )

    def in_pieces(self, counts: Array | None) -> "SubsetProblem":
        """Return the problem with each counted row's examples cut into pieces of equal weight."""
        if counts is None:
            return self
        pieces = examples_per_row(counts)[self.rows]
        rows = np.repeat(self.rows, pieces)
        classes = np.repeat(self.classes, pieces)
        weights = np.repeat(self.weights / pieces, pieces)
        return replace(self, rows=rows, classes=classes, weights=weights)

    @property
    def has_choice(self) -> bool:
        """Whether two or more classes occur, so that there is something to learn."""
        return bool((self.classes != self.classes[:1]).any())


def class_names(orderings: Array) -> list[str]:
    # Named by position: RandomForest seeds itself from the text of a row.
    return [
        "".join([f">L{label + 1}" if label >= 0 else f"=L{~label + 1}" for label in ordering])[1:]
        for ordering in orderings.tolist()
    ]


def labels_and_places(orderings: Array) -> tuple[Array, Array]:
    """Return a subset's labels in rising order, and for each class the place of each."""
    listed = np.maximum(orderings, ~orderings)
    places = (orderings >= 0).cumsum(axis=1)
    return np.sort(listed[0]), np.take_along_axis(places, np.argsort(listed, axis=1), axis=1)


def check_enumerable(k: int) -> None:
    if k > MAX_ENUMERATED_K:
        raise SettingError(
            f'classes="all" lists all k! orderings, so k is at most {MAX_ENUMERATED_K}'
        )


def subset_problem(
    preferences: Array,
    weights: Array,
    subset: Subset,
    classes: str,
    incomplete: str,
) -> SubsetProblem:
    """Build a subset's problem from (n, m, m) preferences. Rows of weight 0 are left out."""
    k = len(subset)
    labels = np.array(subset, dtype=np.int16)
    among = preferences[:, labels[:, None], labels]
    beaten_by = among.sum(axis=1, dtype=np.int16)
    n_ordered = beaten_by.sum(axis=1) * (weights > 0)
    n_pairs = k * (k - 1) // 2
    has_shares = incomplete == "weight" and bool((n_ordered % n_pairs).any())
    if has_shares:
        rows, places, shares = _compatible_orderings(among, weights)
    else:
        rows = np.flatnonzero(n_ordered == n_pairs)
        places = np.argsort(beaten_by[rows], axis=1)
        shares = np.ones(len(rows))
    if classes == "all":
        declared = _all_orderings(k)
        codes = np.searchsorted(_sort_keys(declared), _sort_keys(places))
    else:
        keys, codes = np.unique(_sort_keys(places), return_inverse=True)
        declared = np.empty((len(keys), k), dtype=places.dtype)
        declared[codes] = places
    return SubsetProblem(
        labels[declared], rows, codes, weights[rows] * shares, classes == "all", has_shares
    )


def tie_problem(rankings: Array, weights: Array, pair: Subset) -> SubsetProblem:
    """Return a pair's problem with up to three classes: ahead, behind and tied."""
    outcomes = outcomes_of(rankings[:, pair] if rankings.ndim == 2 else rankings, True)[:, 0]
    rows = np.flatnonzero((outcomes != UNKNOWN) & (weights > 0))
    a, b = pair
    seen, codes = np.unique(outcomes[rows], return_inverse=True)
    return SubsetProblem(
        np.array([[a, b], [b, a], [a, ~b]], np.int16)[seen], rows, codes, weights[rows]
    )


def warn_of_skipped(preferences: Array, subsets: list[Subset]) -> None:
    """Say how many rows fail to order one of the subsets fully."""
    needed = np.zeros(preferences.shape[1:], dtype=bool)
    for subset in subsets:
        needed[np.array(subset)[:, None], subset] = True
    first, second = np.nonzero(np.triu(needed, 1))
    ordered = preferences[:, first, second] | preferences[:, second, first]
    if count := int((~ordered.all(axis=1)).sum()):
        warn(
            f"{count} of {len(preferences)} rows are left out of the subsets that they do not "
            'order fully, as incomplete="skip" asks'
        )


def nothing_to_learn(incomplete: str) -> DataError:
    if incomplete == "skip":
        return DataError(
            "no training row orders any subset of the labels fully, so there is nothing to learn "
            "from; lower k, or use `incomplete='weight'`"
        )
    return DataError("no training row orders a pair within a subset; raise n_subsets")


def _sort_keys(places: Array) -> Array:
    """Return one key per ordering, which sorts lexicographically."""
    k = places.shape[1]
    if k <= 15:  # k to the power k fits in 64 bits
        return np.asarray(places.astype(np.int64) @ k ** np.arange(k - 1, -1, -1, dtype=np.int64))
    return np.ascontiguousarray(places, dtype=">u2").view(f"V{2 * k}").ravel()


@cache
def _all_orderings(k: int) -> Array:
    return np.array(list(permutations(range(k))), dtype=np.int8)


def _compatible_orderings(preferences: Array, weights: Array) -> tuple[Array, Array, Array]:
    """Return each row's compatible orderings with equal shares, if it orders any pair at all."""
    if preferences.shape[1] > MAX_ENUMERATED_K:
        raise SettingError(
            "a row that does not order a subset fully counts as all its compatible orderings, so k "
            f'is at most {MAX_ENUMERATED_K}; lower k, or leave such rows out with incomplete="skip"'
        )
    candidates = _all_orderings(preferences.shape[1])
    positions = np.argsort(candidates, axis=1)
    rows = np.flatnonzero(usable_rows(preferences, weights))
    first, pattern_of = distinct_rows(preferences[rows])
    rows_per_pattern = np.bincount(pattern_of)
    total = 0
    compatible = []
    for pattern, n_rows in zip(preferences[rows[first]], rows_per_pattern, strict=True):
        before, after = np.nonzero(pattern)
        compatible.append(np.flatnonzero((positions[:, before] < positions[:, after]).all(axis=1)))
        total += len(compatible[-1]) * int(n_rows)
        if total > MAX_WEIGHTED_ROWS:
            raise SettingError(
                f'incomplete="weight" needs over {MAX_WEIGHTED_ROWS:,} examples for one subset; '
                'lower k or use incomplete="skip"'
            )
    counts = np.array([len(orderings) for orderings in compatible])[pattern_of]
    places = candidates[np.concatenate([compatible[pattern] for pattern in pattern_of])]
    return np.repeat(rows, counts), places, np.repeat(1 / counts, counts)
