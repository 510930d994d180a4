"""The ways in which a study can read a dataset: as it is, or as a paper seems to have had it."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from wekalr.data.dataset import Dataset, replaced
from wekalr.data.features import encode
from wekalr.data.transforms import inverted
from wekalr.errors import DataError

AS_WRITTEN = "as-written"


@dataclass(frozen=True)
class Reading:
    apply: Callable[[Dataset], Dataset]
    description: str


def _inverted_unit_rows(data: Dataset) -> Dataset:
    features = encode(data.X)
    if features.schema.names_of("numeric") != features.schema.names:
        raise DataError(f"rows of unit length need numeric features, and {data.name} has others")
    lengths = np.sqrt(np.nansum(features.values**2, axis=1))
    return replaced(inverted(data), X=data.X.div(np.where(lengths > 0, lengths, 1), axis=0))


def _nine_features(data: Dataset) -> Dataset:
    if data.X.shape[1] != 10:
        raise DataError(f"nine-features needs ten features, and {data.name} has {data.X.shape[1]}")
    return replaced(data, X=data.X.iloc[:, :9])


READINGS = {
    AS_WRITTEN: Reading(lambda data: data, "takes the data as it is"),
    "inverted": Reading(
        inverted, "reads each row's ranks as an ordering, in training and scoring alike"
    ),
    "inverted-unit-rows": Reading(
        _inverted_unit_rows,
        "reads each row's ranks as an ordering, in training and scoring alike, and divides its "
        "features by their Euclidean norm",
    ),
    "nine-features": Reading(_nine_features, "hides the last of the ten features from the learner"),
}
