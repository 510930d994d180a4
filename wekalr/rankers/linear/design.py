"""The linear model of utilities, which `LinearRanker` and `effects` share."""

from dataclasses import dataclass

import numpy as np

from wekalr._utils.types import Array


@dataclass(frozen=True, eq=False)
class Design:
    """A label's utility is ``columns @ its own coefficients + per_label @ the shared ones``."""

    columns: Array  # (n, columns)
    per_label: Array | None = None  # (n, labels, features)

    @property
    def n_shared(self) -> int:
        return 0 if self.per_label is None else self.per_label.shape[2]

    def utilities(self, own: Array, shared: Array) -> Array:
        """`own` has a row for each column, and a column for each label."""
        utilities: Array = self.columns @ own
        if self.per_label is not None and self.n_shared:
            utilities += self.per_label @ shared
        return utilities

    def gradients(self, slopes: Array) -> tuple[Array, Array]:
        """Return a loss's slopes by the two kinds of coefficient, from those by the utilities."""
        own = self.columns.T @ slopes
        if self.per_label is None:
            return own, np.zeros(0)
        return own, np.einsum("nm,nmq->q", slopes, self.per_label)
