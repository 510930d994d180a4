"""Setting one dataset's rankings beside another's: labels by name, and rows by id."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from wekalr._utils.frames import as_pandas
from wekalr._utils.types import Array
from wekalr.data.dataset import Dataset, default_labels, offer_labels
from wekalr.data.features import texts_of
from wekalr.errors import DataError, listed
from wekalr.rankings.encodings import in_order_of


def _label_positions(data: Dataset, labels: Sequence[str], owner: str) -> Array:
    """Return where the labels of an `owner` are among the data's, or -1.

    They are matched by name, or by position if one side has only the names that an array gets.
    """
    its_labels = offer_labels(data)
    sides = (set(labels), set(its_labels))
    is_unnamed = sides[0] != sides[1] and set(default_labels(len(labels))) in sides
    if is_unnamed and len(labels) == len(its_labels):
        return np.arange(len(labels))
    if unknown := [label for label in its_labels if label not in labels]:
        verb = "ranks" if data.labels else "offers"
        raise DataError(
            f"{data.name} {verb} {listed(unknown)}, but the labels of {owner} are {listed(labels)}"
        )
    return np.asarray(pd.Index(its_labels).get_indexer(list(labels)))


def available_as(data: Any, labels: Sequence[str], owner: str) -> Array | None:
    """Return which labels of an `owner` are on offer; None if all are, or it is no Dataset."""
    if not isinstance(data, Dataset):
        return None
    available = data.available
    if available is None and not data.conventions.lists_the_offer:
        return None
    positions = _label_positions(data, labels, owner)
    if available is None:
        available = np.ones((len(data), len(offer_labels(data))), bool)
    available = available[:, positions] & (positions >= 0)
    return None if available.all() else available


def costs_as(data: Dataset, labels: Sequence[str], owner: str) -> Array:
    """Return the costs of the labels of an `owner`; NaN where the data has none."""
    if data.costs is None:
        return np.full((len(data), len(labels)), np.nan)
    positions = _label_positions(data, labels, owner)
    return np.where(positions < 0, np.nan, data.costs[:, positions])


def ranked_as(data: Dataset, labels: Sequence[str], owner: str) -> Array:
    """Return the rankings over the labels of an `owner`."""
    positions = _label_positions(data, labels, owner)
    y = data.rankings
    absent: Array = positions < 0
    is_last = data.conventions.unranked_last
    if y.ndim == 3:
        preferences: Array = y[:, positions][:, :, positions] & ~absent & ~absent[:, None]
        named = np.asarray(preferences.any(axis=2))
        return np.asarray(preferences | (named[:, :, None] & absent & is_last))
    if not is_last:
        return np.where(absent, np.nan, y[:, positions])
    # A label that the file never names joins those that a row leaves out, if it has any.
    lowest = np.fmax.reduce(y, axis=1, keepdims=True)
    place = lowest + ((y == lowest).sum(axis=1, keepdims=True) == 1)
    return np.where(absent, place, y[:, positions])


def matched(y_true: Any, y_pred: Any) -> tuple[Any, Any]:
    """Return true and predicted rankings with their labels, and their rows, in one order."""
    y_true = as_pandas(y_true)
    if not isinstance(y_pred, Dataset):
        if isinstance(y_true, Dataset):
            return y_true.rankings, in_order_of(y_pred, y_true.labels)
        return y_true, in_order_of(y_pred, getattr(y_true, "columns", ()))
    if not isinstance(y_true, Dataset):
        return in_order_of(y_true, y_pred.labels), y_pred.rankings
    return ranked_as(y_true, y_pred.labels, y_pred.name), y_pred.rankings[_rows_for(y_true, y_pred)]


def _rows_for(truth: Dataset, predicted: Dataset) -> Array | slice:
    if truth.ids is None or predicted.ids is None:
        return slice(None)
    true_ids = pd.Index(texts_of(truth.ids), dtype=object)
    predicted_ids = pd.Index(texts_of(predicted.ids), dtype=object)
    if true_ids.equals(predicted_ids):
        return slice(None)
    if not predicted_ids.is_unique or not true_ids.isin(predicted_ids).all():
        raise DataError(f"the ids of {predicted.name} do not give one row for each of {truth.name}")
    return np.asarray(predicted_ids.get_indexer(true_ids))
