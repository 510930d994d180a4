"""The filters, each for any number of class problems on the same features.

A problem is an int32 array of class indices, with -1 for the rows that it leaves out.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from wekalr._utils.types import Array
from wekalr.data.features import Features, encode
from wekalr.errors import DataError
from wekalr.learners.targets import class_target
from wekalr.rankings.encodings import check_weights
from wekalr.selection import correlation, entropy, relief

_CONSTANT_RANGE = 1e-6  # Weka's ReliefF takes a feature with a smaller range for constant
_ROWS_PER_CALL = 256  # compiled code cannot be interrupted


def cfs(X: Any, classes: Any, *, sample_weight: Any = None) -> Array:
    """Return the columns that Weka's CfsSubsetEval with BestFirst selects, at their defaults.

    Parameters
    ----------
    X : DataFrame or array of shape (n, features)
        The features. Categorical and boolean columns are nominal. NaN is missing.
    classes : array of shape (n,)
        The class of each row.
    sample_weight : array of shape (n,), optional
        A row counts this many times.

    Returns
    -------
    ndarray
        Column indices, ascending.

    Examples
    --------
    >>> import wekalr
    >>> data = wekalr.load("demo-commute")
    >>> best = [data.labels[index] for index in data.y.argmin(axis=1)]
    >>> list(data.X.columns[wekalr.selection.cfs(data.X, best)])
    ['distance', 'weather', 'owns car']
    """
    return np.flatnonzero(cfs_choices(*_one_problem(X, classes, sample_weight))[1][0])


def info_gain(X: Any, classes: Any, *, sample_weight: Any = None) -> Array:
    """Return the scores of Weka's InfoGainAttributeEval, at its defaults.

    Parameters
    ----------
    X : DataFrame or array of shape (n, features)
        The features. Categorical and boolean columns are nominal. NaN is missing.
    classes : array of shape (n,)
        The class of each row.
    sample_weight : array of shape (n,), optional
        A row counts this many times.

    Returns
    -------
    ndarray of shape (features,)
        The gain of each feature, in bits.

    Examples
    --------
    >>> import wekalr
    >>> data = wekalr.load("demo-commute")
    >>> best = [data.labels[index] for index in data.y.argmin(axis=1)]
    >>> data.X.columns[wekalr.selection.info_gain(data.X, best).argmax()]
    'distance'
    """
    return np.asarray(info_gain_scores(*_one_problem(X, classes, sample_weight))[0])


def relieff(X: Any, classes: Any, *, sample_weight: Any = None) -> Array:
    """Return the scores of Weka's ReliefFAttributeEval, at its defaults: all rows, 10 neighbours.

    Parameters
    ----------
    X : DataFrame or array of shape (n, features)
        The features. Categorical and boolean columns are nominal. NaN is missing.
    classes : array of shape (n,)
        The class of each row.
    sample_weight : array of shape (n,), optional
        Scales a row's term and its share of the class priors, but not its pull as a neighbour.

    Returns
    -------
    ndarray of shape (features,)
        The score of each feature, from -1 to 1.

    Examples
    --------
    >>> import wekalr
    >>> data = wekalr.load("demo-commute")
    >>> best = [data.labels[index] for index in data.y.argmin(axis=1)]
    >>> data.X.columns[wekalr.selection.relieff(data.X, best).argmax()]
    'owns car'
    """
    return np.asarray(relieff_scores(*_one_problem(X, classes, sample_weight))[0])


def _one_problem(X: Any, classes: Any, sample_weight: Any) -> tuple[Features, Array, Array]:
    features = encode(X, 1)
    values = class_target(classes, len(features)).values
    if np.isnan(values).any():
        raise DataError(f"row {np.isnan(values).argmax()} has no class; leave such rows out")
    weights = check_weights(sample_weight, len(features))
    return features, np.where(weights > 0, values, -1).astype(np.int32)[None], weights


def _discretised(
    features: Features, problems: Array, weights: Array
) -> Iterator[tuple[Array, Array, Array, Array, Array]]:
    """Yield each problem's bins, their counts, row weights, gains and symmetrical uncertainties."""
    columns = np.ascontiguousarray(features.values.T)
    levels = features.schema.level_counts
    order = np.argsort(columns, axis=1, kind="stable")
    weights = np.require(weights, float, ["C", "W"])
    for classes in problems:
        n_classes = int(classes.max()) + 1
        used_weights = weights * (classes >= 0)
        bins, n_bins = entropy.discretise(columns, order, levels, classes, weights, n_classes)
        associations = entropy.associations(
            bins, n_bins, np.maximum(classes, 0), n_classes, used_weights
        )
        yield bins, n_bins, used_weights, *associations


def info_gain_scores(features: Features, problems: Array, weights: Array) -> Array:
    return np.array([gains for *_, gains, _ in _discretised(features, problems, weights)])


def cfs_choices(features: Features, problems: Array, weights: Array) -> tuple[Array, Array]:
    """Return each problem's symmetrical uncertainties with the class, and its mask of features."""
    scores = []
    chosen = []
    for bins, n_bins, used, _, relevance in _discretised(features, problems, weights):
        scores.append(relevance)
        chosen.append(correlation.choose(bins, n_bins, relevance, used))
    return np.array(scores), np.array(chosen)


def _ranges(values: Array) -> Array:
    return np.stack([np.fmin.reduce(values), np.fmax.reduce(values)])


def _scaled(features: Features, ranges: Array) -> tuple[Array, Array, Array, Array]:
    """Return scaled values by column and by row, level counts, and which features are plain
    numbers.
    """
    levels = features.schema.level_counts
    width = ranges[1] - ranges[0]
    scaled = (features.values - ranges[0]) / np.where(width >= _CONSTANT_RANGE, width, np.inf)
    rows = np.ascontiguousarray(np.where(levels > 0, features.values, scaled))
    return np.ascontiguousarray(rows.T), rows, levels, (levels == 0) & ~np.isnan(rows).any(axis=0)


def _blocks(n_rows: int) -> Iterator[tuple[int, int]]:
    return (
        (start, min(start + _ROWS_PER_CALL, n_rows)) for start in range(0, n_rows, _ROWS_PER_CALL)
    )


def relieff_scores(features: Features, problems: Array, weights: Array) -> Array:
    # Distances depend on the ranges in a problem's own rows; equal ranges share them.
    groups: dict[bytes, tuple[Array, list[int]]] = {}
    for problem, classes in enumerate(problems):
        ranges = _ranges(features.values[classes >= 0])
        groups.setdefault(ranges.tobytes(), (ranges, []))[1].append(problem)
    scores = np.zeros((len(problems), features.values.shape[1]))
    n_classes = int(problems.max()) + 1
    for ranges, members in groups.values():
        used = np.flatnonzero((problems[members] >= 0).any(axis=0))
        group = np.ascontiguousarray(problems[members][:, used])
        shares = weights[used]
        priors = np.array(
            [np.bincount(classes + 1, shares, n_classes + 1)[1:] for classes in group]
        )
        scaled = _scaled(features.take(used), ranges)
        totals = scores[members]
        for start, end in _blocks(len(used)):
            relief.add_class_scores(*scaled, group, priors, shares, start, end, totals)
        scores[members] = totals / priors.sum(axis=1, keepdims=True)
    return scores


def kendall_relieff_scores(features: Features, preferences: Array, weights: Array) -> Array:
    """Return the scores of ReliefF for regression, with Kendall distance between the targets."""
    first, second = np.triu_indices(preferences.shape[1], 1)
    signs = preferences[:, first, second].astype(np.int8) - preferences[:, second, first]
    columns, rows, levels, plain = _scaled(features, _ranges(features.values))
    mass = np.zeros(2)
    differences = np.zeros((2, rows.shape[1]))  # where rankings differ, and where they agree
    for start, end in _blocks(len(rows)):
        neighbours = np.ascontiguousarray(relief.nearest_rows(columns, levels, plain, start, end))
        products = signs[start:end, None] * signs[neighbours]
        n_shared = np.maximum(np.count_nonzero(products, axis=2), 1)
        for side, pairs in enumerate((products < 0, products > 0)):
            factors = pairs.sum(axis=2) / n_shared * weights[start:end, None]
            mass[side] += factors.sum()
            differences[side] += relief.weighted_differences(
                rows, levels, start, neighbours, factors
            )
    if not mass.all():
        return np.zeros(rows.shape[1])
    return np.asarray(differences[0] / mass[0] - differences[1] / mass[1])
