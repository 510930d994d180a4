"""What a model expects of the rows that it is to predict."""

from collections.abc import Sequence
from dataclasses import dataclass

from wekalr.data.features import Schema


@dataclass(frozen=True)
class ModelInput:
    needed: Schema
    trained_on: Schema  # also has the features that a selector dropped
    labels: Sequence[str]
    needs_weights: bool = False  # as a mean over the rows does
