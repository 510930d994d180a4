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
from wekalr.inference.derivatives import curvatures, slopes_by_row, summed_derivatives
from wekalr.rankers.linear.design import Design
from wekalr.rankers.linear.losses import plackett_luce_loss

INTERCEPT = "(intercept)"
ERRORS = ("robust", "model")
MOST_COEFFICIENTS = 5_000
_MOST_STEPS = 200
_FLAT = 1e-9  # a curvature this small, beside that at the start, is none


@dataclass(frozen=True, eq=False)
class Estimates:
    values: Array
    covariance: Array
    log_likelihood: float
    degrees_of_freedom: Array  # of each value; infinite where its error is taken as known

    @property
    def errors(self) -> Array:
        return errors_of(self.covariance)


def errors_of(covariance: Array) -> Array:
    return np.asarray(np.sqrt(np.maximum(covariance.diagonal(), 0)))


def two_sided_p(values: Array, errors: Array, degrees_of_freedom: Array) -> Array:
    return np.asarray(2 * stats.t.sf(np.abs(values) / errors, degrees_of_freedom))


class Logit:
    """The model of `Design`, with no penalty.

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
        self._choices = choices
        self._free = m - 1
        self._columns = np.ones((n, 1)) if columns is None else columns
        self._per_label = np.zeros((n, m, 0)) if per_label is None else per_label
        self._design = Design(self._columns, self._per_label)
        self._n_own = self._columns.shape[1] * self._free
        own = names[: self._columns.shape[1]]
        shared = names[self._columns.shape[1] :]
        self._names = np.array([*np.repeat(own, self._free), *shared], dtype=object)
        if len(self._names) > MOST_COEFFICIENTS:
            raise DataError(
                f"the model has {len(self._names):,} coefficients, past the limit of "
                f"{MOST_COEFFICIENTS:,}; keep fewer features"
            )

    def _utilities(self, point: Array) -> Array:
        own = np.pad(point[: self._n_own].reshape(-1, self._free), ((0, 0), (0, 1)))
        return self._design.utilities(own, point[self._n_own :])

    def _loss(self, point: Array, weights: Array) -> tuple[float, Array]:
        choices = self._choices
        return plackett_luce_loss(self._utilities(point), choices.orderings, choices.ranks, weights)

    def derivatives(self, point: Array, weights: Array) -> tuple[float, Array, Array]:
        """Return the negative log-likelihood, its gradient, and the information matrix."""
        if len(point) == self._free:  # with no features, all rows have the same utilities
            choices = self._choices
            utilities = np.append(point, 0)
            loss, slopes, bends = summed_derivatives(
                utilities, choices.orderings, choices.ranks, weights
            )
            return loss, slopes[:-1], bends[:-1, :-1]
        loss, slopes = self._loss(point, weights)
        own, shared = self._design.gradients(slopes)
        return loss, np.append(own[:, :-1], shared), self._information(point, weights)

    def scores(self, point: Array) -> Array:
        """Return the slopes of the log-likelihood of one person on each line."""
        if len(point) == self._free:
            choices = self._choices
            return -slopes_by_row(np.append(point, 0), choices.orderings, choices.ranks)[:, :-1]
        slopes = -self._loss(point, np.ones(len(self._columns)))[1]
        own = self._columns[:, :, None] * slopes[:, None, :-1]
        shared = np.einsum("nm,nmq->nq", slopes, self._per_label)
        return np.hstack([own.reshape(len(slopes), -1), shared])

    def _information(self, point: Array, weights: Array) -> Array:
        choices = self._choices
        utilities = self._utilities(point)
        free = self._free
        (n, p) = self._columns.shape
        q = self._per_label.shape[2]
        own = np.zeros((p * p, (free + 1) ** 2))
        mixed = np.zeros((p, free * q))
        shared = np.zeros((q, q))
        for rows in row_batches(n, (free + 1) ** 2 + p * p):
            bends = curvatures(
                utilities[rows], choices.orderings[rows], choices.ranks[rows], weights[rows]
            )
            x = self._columns[rows]
            z = self._per_label[rows]
            size = len(bends)
            own += (x[:, :, None] * x[:, None]).reshape(size, -1).T @ bends.reshape(size, -1)
            if q:
                bent = bends @ z
                mixed += x.T @ bent[:, :-1].reshape(size, -1)
                shared += np.einsum("nmq,nmr->qr", z, bent)
        square = own.reshape(p, p, free + 1, free + 1)[:, :, :-1, :-1].transpose(0, 2, 1, 3)
        beside = mixed.reshape(p * free, q)
        return np.block([[square.reshape(p * free, -1), beside], [beside.T, shared]])

    def fit(self, reported: Array, errors: str) -> Estimates:
        """Return the estimates of ``reported @ coefficients``."""
        choices = self._choices
        with one_blas_thread:
            point, loss, information = self.maximum()
            # Each column says how one reported value responds to the sum of the scores.
            responses = linalg.cho_solve(linalg.cho_factor(information), reported.T)
            by_model = reported @ responses
            if errors == "robust":
                n_units = self._units_behind(responses)
                covariance = _corrected(self._sandwich(point, responses), by_model, n_units)
            elif choices.needs_sandwich:
                n_units = np.full(len(reported), choices.row_info.effective_size)
                covariance = self._sandwich(point, responses)
            else:
                n_units = np.full(len(reported), np.inf)
                covariance = by_model
        return Estimates(reported @ point, covariance, -loss, np.maximum(n_units - 1, 1))

    def _sandwich(self, point: Array, responses: Array) -> Array:
        row_info = self._choices.row_info
        if row_info.effective_size < 2:
            raise DataError("the rows are of one group, or one has nearly all the weight")
        influence = row_info.by_unit(self.scores(point)) @ responses
        return np.asarray(influence.T @ influence)

    def _units_behind(self, responses: Array) -> Array:
        """Return on how many people or groups each reported value rests, in effect.

        The effect of a rare category rests on the few who have it, and the worth of a rare label
        on the few who saw it. This is Satterthwaite's count, from each unit's share of the variance
        if all labels on offer told equally much, and a person's rows were all alike.
        """
        row_info = self._choices.row_info
        shares = row_info.by_unit(np.sqrt(self._spreads(responses))) ** 2
        shares /= shares.sum(axis=0)
        squares = shares**2
        if row_info.groups is None and row_info.counts is not None:
            squares /= row_info.counts[:, None]  # a row's share is that of all its people
        return np.broadcast_to(1 / squares.sum(axis=0), responses.shape[1])

    def _spreads(self, responses: Array) -> Array:
        """Return how far each response moves the utilities apart in each row, as a sum of squares.

        Where all rows are alike in that, a single column of ones stands for all.
        """
        is_offered = ~np.isnan(self._choices.ranks)
        (n, m) = is_offered.shape
        n_reported = responses.shape[1]
        has_features = len(responses) > self._free
        if is_offered.all() and not has_features:
            return np.ones((n, 1))
        offers = is_offered.astype(float)
        own = responses[: self._n_own].reshape(-1, self._free, n_reported)
        own = np.pad(own, ((0, 0), (0, 1), (0, 0)))
        if has_features:
            sums, squares = np.empty((2, n, n_reported))
            for rows in row_batches(n, m * n_reported):
                moves = np.tensordot(self._columns[rows], own, 1)
                if self._per_label.shape[2]:
                    moves += self._per_label[rows] @ responses[self._n_own :]
                sums[rows] = np.einsum("nm,nmk->nk", offers[rows], moves)
                squares[rows] = np.einsum("nm,nmk,nmk->nk", offers[rows], moves, moves)
        else:
            sums = offers @ own[0]
            squares = offers @ own[0] ** 2
        return np.asarray(np.maximum(squares - sums**2 / offers.sum(axis=1, keepdims=True), 0))

    def maximum(self) -> tuple[Array, float, Array]:
        """Return the likeliest coefficients, with the loss and the information there."""
        weights = self._choices.row_info.weights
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
            while (at_step := self.derivatives(point + step, weights))[0] > loss * (1 + 1e-10):
                step /= 2
            point = point + step
            (loss, gradient, information) = at_step
        raise DataError(
            f"{self._features_along(step)} tell some choices apart without fail (separation), "
            "so no finite coefficient fits. Leave such a feature out, or merge its rare values"
        )

    def _refuse_collinear(self, information: Array) -> None:
        scale = np.sqrt(np.maximum(information.diagonal(), _FLAT * information.max()))
        values, vectors = linalg.eigh(information / scale / scale[:, None], subset_by_index=[0, 0])
        if values[0] < 10 * _FLAT or (information.diagonal() < _FLAT * information.max()).any():
            raise DataError(
                f"{self._features_along(vectors[:, 0])} are constant or collinear, among the rows "
                "that rank some label, so their effects cannot be told apart. Leave one out"
            )

    def _features_along(self, direction: Array) -> str:
        names = dict.fromkeys(self._names[np.abs(direction) > 0.1 * np.abs(direction).max()])
        return f"the values of {listed([x for x in names if x != INTERCEPT] or names)}"


def _corrected(sandwich: Array, by_model: Array, n_units: Array) -> Array:
    """Return the sandwich with the variance put back that the fit took up.

    That is one unit's share. A value that rests on one person fits them exactly, so the sandwich
    sees no variance at all, and only the model's is left to go by.
    """
    from_data = sandwich.diagonal() / np.maximum(n_units - 1, 1)
    from_model = by_model.diagonal() / n_units
    return np.asarray(sandwich + np.diag(np.maximum(from_data, from_model)))
