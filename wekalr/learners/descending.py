"""Sending rows down the flat trees of `Trees`. Every sum is in Weka's order, so it rounds alike."""

from typing import NamedTuple

import numpy as np

from wekalr._utils.jit import jit
from wekalr._utils.types import Array

# In place of a node's feature: no training row gets there, so its parent answers for it.
EMPTY = -2

# The kinds of split.
AT_MOST = 0
EQUAL_TO = 1
BY_LEVEL = 2

_SMALL = 1e-6  # Weka takes less for 0


class Splits(NamedTuple):
    roots: Array
    depth: int  # of the deepest tree
    # By node.
    features: Array
    thresholds: Array
    children: Array
    shares: Array
    # By feature.
    kinds: Array
    branch_counts: Array


class Answers(NamedTuple):
    is_forest: bool
    laplace: bool
    starts: Array  # of each node's list of classes and weights
    classes: Array
    weights: Array
    totals: Array


@jit
def links(features: Array, branch_counts: Array) -> tuple[Array, Array, int, int]:
    """Return the roots, each node's first child, the depth, and how many nodes those call for."""
    children = np.empty(len(features), np.int32)
    is_root = np.zeros(len(features), np.bool_)
    end = 0
    level_end = 0
    level = 0
    depth = 0
    for node in range(len(features)):
        if node == end:
            is_root[node] = True
            end += 1
            level = 0
        if node == level_end:
            level_end = end
            level += 1
            depth = max(depth, level)
        children[node] = end
        if features[node] >= 0:
            end += branch_counts[features[node]]
    return np.flatnonzero(is_root), children, depth, end


@jit
def predict(values: Array, splits: Splits, answers: Answers, sums: Array) -> None:
    """Fill in each row's probabilities, which must be 0 to begin with."""
    reached = np.empty(len(values), np.uint32)
    lacks_value = np.empty(len(values), np.bool_)
    for root in splits.roots:
        reached[:] = root
        lacks_value[:] = False
        _descend(values, splits, reached, lacks_value)
        _add_answers(answers, reached, lacks_value, 1.0, sums, 0, len(values))
        if lacks_value.any():
            _add_blends(values, splits, answers, reached, np.flatnonzero(lacks_value), sums)
    if answers.is_forest:
        _normalise(sums)


@jit
def _normalise(sums: Array) -> None:
    for row in range(len(sums)):
        total = 0.0
        for number in range(sums.shape[1]):
            total += sums[row, number]
        if abs(total) >= _SMALL:
            for number in range(sums.shape[1]):
                sums[row, number] /= total


@jit
def _branch_of(value: float, kind: int, threshold: float) -> int:
    if kind == AT_MOST:
        return int(value > threshold)
    return int(value != threshold) if kind == EQUAL_TO else int(value)


@jit
def _descend(values: Array, splits: Splits, reached: Array, lacks_value: Array) -> None:
    """Move each row to the node that answers for it, or that asks for a value which it lacks.

    The rows step together, so that their waits for memory overlap.
    """
    _, _, features, thresholds, children, _, kinds, _ = splits
    moving = np.arange(len(reached)).astype(np.uint32)
    n_moving = len(moving) if features[reached[0]] >= 0 else 0
    while n_moving:
        n_moved = 0
        for place in range(n_moving):
            row = moving[place]
            node = reached[row]
            feature = np.uint32(features[node])  # unsigned, so that no index is checked for a sign
            value = values[row, feature]
            if np.isnan(value):
                lacks_value[row] = True
                continue
            child = np.uint32(children[node] + _branch_of(value, kinds[feature], thresholds[node]))
            if features[child] != EMPTY:
                reached[row] = child
                moving[np.uint32(n_moved)] = row
                n_moved += features[child] >= 0
        n_moving = n_moved


@jit
def _add_answers(
    answers: Answers,
    reached: Array,
    skipped: Array,
    reach: float,
    sums: Array,
    first_row: int,
    end_row: int,
) -> None:
    """Add the probabilities of each row's node. For J48, which has one tree, the sums must be 0."""
    is_forest, laplace, starts, classes, weights, totals = answers
    for row in range(first_row, end_row):
        if skipped[row]:
            continue
        start = np.uint32(starts[reached[row]])
        end = np.uint32(starts[reached[row] + np.uint32(1)])
        if is_forest and end - start == 1:
            sums[row, np.uint32(classes[start])] += 1
        elif is_forest:
            total = 0.0
            for place in range(start, end):
                total += weights[place]
            for place in range(start, end if total else start):
                sums[row, classes[place]] += weights[place] / total
        else:
            total = totals[reached[row]] + laplace * sums.shape[1]
            for number in range(sums.shape[1] if laplace else 0):
                sums[row, number] = reach * (1 / total)
            for place in range(start, end if abs(total) >= _SMALL else start):
                sums[row, classes[place]] = reach * ((weights[place] + laplace) / total)


@jit
def _add_blends(
    values: Array, splits: Splits, answers: Answers, reached: Array, rows: Array, sums: Array
) -> None:
    """Add the blend of all branches, for rows that lack the value which their node asks for.

    J48 carries each branch's share down to the leaves. A forest weighs a branch's whole answer.
    Numba cannot cache a function that calls itself, so the nodes that wait are on a stack.
    """
    _, depth, features, thresholds, children, shares, kinds, branch_counts = splits
    nodes = np.empty(depth + 1, np.uint32)
    branches_left = np.empty(depth + 1, np.int64)
    reaches = np.ones(depth + 1)  # how much of the row gets to the node
    factors = np.ones(depth + 1)  # of the node's sums, in those of the node before it
    partial = np.zeros((depth + 1, sums.shape[1]))
    none_skipped = np.zeros(depth + 1, np.bool_)
    for row in rows:
        top = 0
        nodes[0] = reached[row]
        branches_left[0] = branch_counts[features[nodes[0]]]
        while top or branches_left[0]:
            if not branches_left[top]:
                for number in range(sums.shape[1]):
                    partial[top - 1, number] += factors[top] * partial[top, number]
                    partial[top, number] = 0
                top -= 1
                continue
            node = children[nodes[top]] + branch_counts[features[nodes[top]]] - branches_left[top]
            branches_left[top] -= 1
            if features[node] == EMPTY:
                continue
            top += 1
            reaches[top] = shares[node] * reaches[top - 1]
            factors[top] = shares[node] if answers.is_forest else 1.0
            branches_left[top] = 0
            while features[node] >= 0:
                feature = features[node]
                value = values[row, feature]
                if np.isnan(value):
                    branches_left[top] = branch_counts[feature]
                    break
                child = children[node] + _branch_of(value, kinds[feature], thresholds[node])
                if features[child] == EMPTY:
                    break
                node = child
            nodes[top] = node
            if not branches_left[top]:
                _add_answers(answers, nodes, none_skipped, reaches[top], partial, top, top + 1)
        for number in range(sums.shape[1]):
            sums[row, number] += partial[0, number]
            partial[0, number] = 0
