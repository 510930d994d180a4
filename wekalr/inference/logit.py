"""The rank-ordered logit, by Newton's method, with the covariance of its estimates."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import linalg, stats

from wekalr._utils.batches import row_batches
from wekalr._utils.process_wide import one_blas_thread
from wekalr._utils.types import Array
from wekalr.errors import DataError, listed
from wekalr.inference.choices import Choices
from wekalr.inference.derivatives import curvatures, summed_derivatives
from wekalr.rankers.linear.losses import plackett_luce_loss

INTERCEPT = "(intercept)"
MOST_COEFFICIENTS = 5_000
_MOST_STEPS = 200
_FLAT = 1e-9  # a curvature this small, beside that at the start, is none


@dataclass(frozen=True, eq=False)
class Estimates:
    values: Array
    covariance: Array
    log_likelihood: float
    degrees_of_freedom: float

    def mapped(self, matrix: Array) -> "Estimates":
        covariance = matrix @ self.covariance @ matrix.T
        return Estimates(
            matrix @ self.values, covariance, self.log_likelihood, self.degrees_of_freedom
        )

    @property
    def errors(self) -> Array:
        return np.asarray(np.sqrt(np.maximum(self.covariance.diagonal(), 0)))

    def p_values(self, values: Array, errors: Array) -> Array:
        return np.asarray(2 * stats.t.sf(np.abs(values) / errors, self.degrees_of_freedom))


class Logit:
    """A label's utility is ``columns @ its coefficients + per_label @ the shared ones``.

    The coefficients go column by column, each for every label but the last, whose are 0. The shared
    ones follow. `names` has a name for each column, and then for each shared coefficient.
    """

    def __init__(
        self,
        choices: Choices,
        columns: Array | None = None,
        per_label: Array | None = None,
        names: Sequence[str] = (INTERCEPT,),
    ) -> None:
        n, m = choices.ranks.shape
        self._choices, self._free = choices, m - 1
        self._columns = np.ones((n, 1)) if columns is None else columns
        self._per_label = np.zeros((n, m, 0)) if per_label is None else per_label
        self._n_own = self._columns.shape[1] * self._free
        own, shared = names[: self._columns.shape[1]], names[self._columns.shape[1] :]
        self._names = np.array([*np.repeat(own, self._free), *shared], dtype=object)
        if len(self._names) > MOST_COEFFICIENTS:
            raise DataError(
                f"the model has {len(self._names):,} coefficients, past the limit of "
                f"{MOST_COEFFICIENTS:,}; keep fewer features"
            )

    def _utilities(self, point: Array) -> Array:
        own = self._columns @ point[: self._n_own].reshape(-1, self._free)
        return np.asarray(np.pad(own, ((0, 0), (0, 1))) + self._per_label @ point[self._n_own :])

    def _loss(self, point: Array, weights: Array) -> tuple[float, Array]:
        choices = self._choices
        return plackett_luce_loss(self._utilities(point), choices.orderings, choices.ranks, weights)

    def derivatives(self, point: Array, weights: Array) -> tuple[float, Array, Array]:
        """The negative log-likelihood, its gradient, and the information matrix."""
        if len(point) == self._free:  # with no features, all rows have the same utilities
            choices, utilities = self._choices, np.append(point, 0)
            loss, slopes, bends = summed_derivatives(
                utilities, choices.orderings, choices.ranks, weights
            )
            return loss, slopes[:-1], bends[:-1, :-1]
        loss, slopes = self._loss(point, weights)
        own, shared = (
            self._columns.T @ slopes[:, :-1],
            np.einsum("nm,nmq->q", slopes, self._per_label),
        )
        return loss, np.concatenate([own.ravel(), shared]), self._information(point, weights)

    def scores(self, point: Array) -> Array:
        """The slopes of the log-likelihood of one person on each line."""
        slopes = -self._loss(point, np.ones(len(self._columns)))[1]
        own = self._columns[:, :, None] * slopes[:, None, :-1]
        shared = np.einsum("nm,nmq->nq", slopes, self._per_label)
        return np.hstack([own.reshape(len(slopes), -1), shared])

    def _information(self, point: Array, weights: Array) -> Array:
        choices, utilities, free = self._choices, self._utilities(point), self._free
        (n, p), q = self._columns.shape, self._per_label.shape[2]
        own, mixed, shared = (
            np.zeros((p * p, (free + 1) ** 2)),
            np.zeros((p, free * q)),
            np.zeros((q, q)),
        )
        for rows in row_batches(n, (free + 1) ** 2 + p * p):
            bends = curvatures(
                utilities[rows], choices.orderings[rows], choices.ranks[rows], weights[rows]
            )
            x, z, size = self._columns[rows], self._per_label[rows], len(bends)
            own += (x[:, :, None] * x[:, None]).reshape(size, -1).T @ bends.reshape(size, -1)
            if q:
                bent = bends @ z
                mixed += x.T @ bent[:, :-1].reshape(size, -1)
                shared += np.einsum("nmq,nmr->qr", z, bent)
        square = own.reshape(p, p, free + 1, free + 1)[:, :, :-1, :-1].transpose(0, 2, 1, 3)
        beside = mixed.reshape(p * free, q)
        return np.block([[square.reshape(p * free, -1), beside], [beside.T, shared]])

    def fit(self) -> Estimates:
        choices, weights = self._choices, self._choices.row_info.weights
        with one_blas_thread:
            point, loss, information = self._maximise(weights)
            covariance = linalg.cho_solve(linalg.cho_factor(information), np.eye(len(point)))
            if choices.needs_sandwich:
                if choices.row_info.effective_size < 2:
                    raise DataError("the rows are of one group, or one has nearly all the weight")
                influence = choices.row_info.by_unit(self.scores(point)) @ covariance
                covariance = influence.T @ influence
        return Estimates(point, covariance, -loss, choices.degrees_of_freedom)

    def _maximise(self, weights: Array) -> tuple[Array, float, Array]:
        point = step = np.zeros(len(self._names))
        loss, gradient, information = self.derivatives(point, weights)
        self._refuse_collinear(information)
        at_first = linalg.cholesky(information).diagonal() ** 2
        for _ in range(_MOST_STEPS):
            try:
                factor = linalg.cho_factor(information)
            except (linalg.LinAlgError, ValueError):
                break
            if (factor[0].diagonal() ** 2 < _FLAT * at_first).any():
                break
            step = -linalg.cho_solve(factor, gradient)
            if np.abs(step).max() < 1e-7:
                return point, loss, information
            while (found := self.derivatives(point + step, weights))[0] > loss * (1 + 1e-10):
                step /= 2
            point, (loss, gradient, information) = point + step, found
        raise DataError(
            f"{self._behind(step)} tell some choices apart without fail (separation), so no finite "
            "coefficient fits. Leave such a feature out, or merge its rare values"
        )

    def _refuse_collinear(self, information: Array) -> None:
        scale = np.sqrt(np.maximum(information.diagonal(), _FLAT * information.max()))
        values, vectors = linalg.eigh(information / scale / scale[:, None], subset_by_index=[0, 0])
        if values[0] < 10 * _FLAT or (information.diagonal() < _FLAT * information.max()).any():
            raise DataError(
                f"{self._behind(vectors[:, 0])} are constant or collinear, among the rows "
                "that rank "
                "some label, so their effects cannot be told apart. Leave one out"
            )

    def _behind(self, direction: Array) -> str:
        names = dict.fromkeys(self._names[np.abs(direction) > 0.1 * np.abs(direction).max()])
        return f"the values of {listed([x for x in names if x != INTERCEPT] or names)}"
