"""A small neural network that learns from each row's known pairs and leaves out the rest.

It is our own because scikit-learn's networks need every output of every row.
"""

from dataclasses import dataclass, field, replace
from itertools import pairwise

import numpy as np
from scipy.special import expit

from wekalr._utils.shapes import array_of, list_of
from wekalr._utils.stored import stored
from wekalr._utils.threads import check_not_stopped
from wekalr._utils.types import Array
from wekalr.base import Training
from wekalr.rankers.auto.members import pair_signs

BATCH = 128
_RATE = 1e-2


@stored(
    "PairNetwork",
    "steps",
    "penalty",
    "seed",
    widths=list_of(int),
    layers=list_of(array_of(float, None, None)),
)
@dataclass(frozen=True, eq=False)
class PairNetwork:
    widths: tuple[int, ...]
    steps: int
    penalty: float
    seed: int
    layers: list[Array] = field(default_factory=list)  # the last row of each is its bias

    def fitted(self, numbers: Array, training: Training) -> "PairNetwork":
        """Return the network trained by Adam, with a learning rate that falls to 0."""
        rng = np.random.default_rng(self.seed)
        signs = pair_signs(training)
        m = training.n_labels
        # A pair's margin is the difference of two labels' utilities, plus an output of its own.
        first, second = np.triu_indices(m, 1)
        to_margins = np.zeros((m, signs.shape[1]), dtype=np.float32)
        to_margins[:, : len(first)] = (np.eye(m)[first] - np.eye(m)[second]).T
        sizes = (numbers.shape[1], *self.widths, m + signs.shape[1])
        shapes = [(inputs + 1, outputs) for inputs, outputs in pairwise(sizes)]
        flat = np.concatenate([rng.normal(0, a**-0.5, a * b) for a, b in shapes], dtype=np.float32)
        slopes, mean, square = np.zeros((3, len(flat)), dtype=np.float32)
        layers = _as_layers(flat, shapes)
        layer_slopes = _as_layers(slopes, shapes)
        layers[-1] *= 0.1
        inputs = numbers.astype(np.float32)
        weights = training.weights.astype(np.float32) * 2 / m
        for step in range(1, self.steps + 1):
            check_not_stopped()
            rows = rng.integers(len(inputs), size=BATCH) if len(inputs) > BATCH else slice(None)
            *layer_inputs, outputs = _forward(layers, inputs[rows])
            margins = outputs[:, m:] + outputs[:, :m] @ to_margins
            error = (
                -signs[rows] * expit(-signs[rows] * margins) * (weights[rows, None] / len(outputs))
            )
            error = np.hstack([error @ to_margins.T, error])
            for layer_number in reversed(range(len(layers))):
                layer_slopes[layer_number][:-1] = layer_inputs[layer_number].T @ error
                layer_slopes[layer_number][-1] = error.sum(axis=0)
                if layer_number:
                    error = (error @ layers[layer_number][:-1].T) * (layer_inputs[layer_number] > 0)
            slopes += self.penalty / len(inputs) * flat
            mean += 0.1 * (slopes - mean)
            square += 0.01 * (slopes * slopes + 1e-16 - square)
            rate = _RATE * (1 - (step - 1) / self.steps) * (1 - 0.99**step) ** 0.5 / (1 - 0.9**step)
            flat -= rate * mean / np.sqrt(square)
            if not step % 20:  # numbers near the smallest that exist are very slow
                flat[np.abs(flat) < 1e-8] = 0
                mean[np.abs(mean) < 1e-16] = 0
        last = layers[-1][:, m:] + layers[-1][:, :m] @ to_margins
        return replace(self, layers=[layer.astype(float) for layer in (*layers[:-1], last)])

    def margins(self, numbers: Array) -> Array:
        return _forward(self.layers, numbers)[-1]


def _as_layers(flat: Array, shapes: list[tuple[int, int]]) -> list[Array]:
    parts = np.split(flat, np.cumsum([a * b for a, b in shapes])[:-1])
    return [part.reshape(shape) for part, shape in zip(parts, shapes, strict=True)]


def _forward(layers: list[Array], inputs: Array) -> list[Array]:
    """Return the inputs of each layer, and then the outputs."""
    seen = [inputs]
    for layer in layers:
        sums = seen[-1] @ layer[:-1] + layer[-1]
        seen.append(sums if layer is layers[-1] else np.maximum(sums, 0))
    return seen
