"""A utility for each label, linear in some expansion of the features, under the logistic loss."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from scipy.spatial.distance import cdist

from wekalr._utils.shapes import NON_NEGATIVE, array_of, number, one_of, optional
from wekalr._utils.stored import stored
from wekalr._utils.types import Array
from wekalr.base import Training
from wekalr.rankers.linear.design import Design
from wekalr.rankers.linear.losses import pair_loss
from wekalr.rankers.linear.solver import minimise, with_intercept

MAX_STEPS = 100
_CLIP = 4.0  # standard deviations, beyond which a square would let an outlier rule


@stored(
    "Utilities",
    "C",
    "n_landmarks",
    "seed",
    expansion=one_of("linear", "squares", "kernel"),
    gamma=number(within=NON_NEGATIVE),
    landmarks=optional(array_of(float, None, "columns")),
    coefficients=array_of(float, None, "labels"),
)
@dataclass(frozen=True, eq=False)
class Utilities:
    expansion: str  # linear, squares or kernel
    C: float
    gamma: float = 0.0
    n_landmarks: int = 0
    seed: int = 0
    landmarks: Array | None = None
    coefficients: Array | None = None

    def _columns(self, numbers: Array) -> Array:
        if self.expansion == "kernel":
            return np.asarray(np.exp(-self.gamma * cdist(numbers, self.landmarks, "sqeuclidean")))
        if self.expansion == "squares":
            numbers = np.hstack([numbers, (np.clip(numbers, -_CLIP, _CLIP) ** 2 - 1) / 2])
        return numbers

    def fitted(self, numbers: Array, training: Training) -> "Utilities":
        model = self
        whitening = None
        if self.expansion == "kernel":
            rows = np.random.default_rng(self.seed).permutation(len(numbers))[: self.n_landmarks]
            model = replace(self, landmarks=numbers[rows])
            # Nyström's method: in these axes the ridge penalty is the kernel's norm.
            sizes, axes = np.linalg.eigh(model._columns(numbers[rows]))
            kept = sizes > 1e-6 * sizes[-1]
            whitening = axes[:, kept] / np.sqrt(sizes[kept])
        columns = model._columns(numbers)
        columns = with_intercept(columns if whitening is None else columns @ whitening)
        # The pairs of a row are far from independent, so together they count as its labels do.
        weights = self.C * training.weights * 2 / training.n_labels
        loss = partial(pair_loss, outcomes=training.outcomes, weights=weights, rounding=0.0)
        coefficients, _ = minimise(
            [loss], Design(columns), weights, training.n_labels, 1e-7, MAX_STEPS
        )
        if whitening is not None:
            coefficients = np.vstack([whitening @ coefficients[:-1], coefficients[-1]])
        return replace(model, coefficients=coefficients)

    def margins(self, numbers: Array) -> Array:
        utilities = with_intercept(self._columns(numbers)) @ self.coefficients
        first, second = np.triu_indices(utilities.shape[1], 1)
        return np.asarray(utilities[:, first] - utilities[:, second])
