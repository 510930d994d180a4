"""The part of XARFF that the original WEKA-LR loads with the same meaning."""

import re
from collections.abc import Sequence
from itertools import chain

import numpy as np

from wekalr._utils.types import Array
from wekalr.data.dataset import Dataset, unused_name
from wekalr.data.sparse import dense_frame
from wekalr.errors import counted, listed
from wekalr.io.ranking_text import format_rankings, parse
from wekalr.rankings import encodings

FORM = "weka-lr"

# It drops the spaces of a ranking, and knows no escapes.
_UNREADABLE = re.compile(r"[\\>|;=\s]")


def for_weka_lr(data: Dataset) -> tuple[Dataset, list[str]]:
    """Return what it can load of a dataset, and what is lost."""
    orders_a_pair = encodings.orders_a_pair(data.rankings)
    labels = _readable(data.labels)
    losses = []
    if not orders_a_pair.all():
        losses.append(f"{counted(int((~orders_a_pair).sum()), 'row')} with no preference")
    if respelled := [old for old, new in zip(data.labels, labels, strict=True) if old != new]:
        losses.append(f"the spelling of {listed(respelled)}")
    losses += [f"the {name}" for name in _taken_for_features(data)]

    rows = data.take(orders_a_pair)
    kept = Dataset(dense_frame(rows.X), rows.rankings, labels, name=data.name, groups="none")
    kept.weights = rows.weights
    kept.counts = None if _has_counts_and_weights(data) else rows.counts
    return kept, losses


def texts_for_weka_lr(rankings: Array, labels: Sequence[str]) -> list[str | None]:
    """Return each row's text, with every pair where the usual chains would only imply some."""
    first, inverse = encodings.distinct_rows(rankings)
    texts = format_rankings(rankings[first], labels)
    for index in np.flatnonzero(_only_imply_pairs(rankings[first], labels)):
        (preferences,) = encodings.to_preferences(rankings[first[index]][None])
        texts[index] = "|".join(f"{labels[a]}>{labels[b]}" for a, b in np.argwhere(preferences))
    return [texts[index] for index in inverse.tolist()]


def remark_on(data: Dataset) -> str:
    """Return why WEKA-LR would refuse or misread a dataset's plain XARFF file, if it would."""
    distinct = data.rankings[encodings.distinct_rows(data.rankings)[0]]
    causes = []
    if not encodings.orders_a_pair(distinct).all():
        causes.append("some rows state no preference")
    if _only_imply_pairs(distinct, data.labels).any():
        causes.append("some preferences follow only from several chains")
    if _readable(data.labels) != data.labels:
        causes.append("a label has a space or a sign of the notation")
    if names := _taken_for_features(data):
        causes.append(f"it would take the {' and '.join(names)} for features")
    if not causes:
        return ""
    return f"The original WEKA-LR cannot use this file as it is, since {', and '.join(causes)}."


def _only_imply_pairs(rankings: Array, labels: Sequence[str]) -> Array:
    """Return which rows have a preference that no one chain states. It never joins chains."""
    is_branched = (
        np.ones(len(rankings), bool) if rankings.ndim == 3 else encodings.has_ties(rankings)
    )
    implies = np.zeros(len(rankings), bool)
    branched = np.flatnonzero(is_branched)
    for row, text in zip(branched, format_rankings(rankings[branched], labels), strict=True):
        stated = set()
        for groups in parse(text or "", labels):
            names = list(chain(*groups))
            stated |= {(name, later) for i, name in enumerate(names) for later in names[i + 1 :]}
        implies[row] = len(stated) < encodings.to_preferences(rankings[row][None]).sum()
    return implies


def _readable(labels: list[str]) -> list[str]:
    taken = set(labels)
    readable = []
    for label in labels:
        if _UNREADABLE.search(label):
            label = unused_name(_UNREADABLE.sub("_", label), taken)
            taken.add(label)
        readable.append(label)
    return readable


def _has_counts_and_weights(data: Dataset) -> bool:
    return data.counts is not None and not np.array_equal(data.counts, data.weights)


def _taken_for_features(data: Dataset) -> list[str]:
    """Return what a plain file holds in columns of its own, beside the features."""
    held = {
        "ids": data.ids,
        "groups": data.groups,
        "counts": data.counts if _has_counts_and_weights(data) else None,
        "costs": data.costs,
        "columns of what is on offer": data.available,
        "folds": data.folds,
        "class": data.target,
    }
    return [name for name, values in held.items() if values is not None]
