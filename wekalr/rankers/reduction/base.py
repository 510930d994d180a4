"""What LR2MC and RPC share: a model per label subset, trained in threads."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from wekalr._progress import progress
from wekalr._types import Array
from wekalr.bridge.threads import map_in_threads, thread_count
from wekalr.learners.named import J48
from wekalr.rankers.base import Ranker
from wekalr.rankers.subset_models import Inputs, SubsetModel, Trainer
from wekalr.rankings.decoding import SubsetOutput, pairwise_probabilities
from wekalr.rankings.problems import subset_problem
from wekalr.rankings.subsets import Subset

_CELLS_PER_BATCH = 20_000_000


@dataclass(frozen=True)
class Plan:
    """The models that a ranker needs."""

    subsets: list[Subset]
    classes: str = "seen"
    incomplete: str = "skip"


class Reduction(Ranker):
    estimator: Any
    n_jobs: int | None
    subsets_: list[Subset]
    models_: list[SubsetModel | None]

    def _plan(self, n_labels: int) -> Plan:
        """Check the settings against the number of labels, and choose the subsets."""
        raise NotImplementedError

    @property
    def _is_soft(self) -> bool:
        raise NotImplementedError

    def _combine(self, outputs: Sequence[SubsetOutput], n_rows: int, n_labels: int) -> Array:
        raise NotImplementedError

    def _warn_of_unused_rows(self, preferences: Array, plan: Plan) -> None:
        pass

    def _trainer(self) -> Trainer:
        thread_count(self.n_jobs)
        return Trainer(J48() if self.estimator is None else self.estimator)

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Train one model per label subset.

        Parameters
        ----------
        X : DataFrame or array of shape (n, features)
            Categorical and boolean columns are nominal. NaN is missing.
        y : array of shape (n, m) or (n, m, m)
            Ranks (1 is best, NaN unknown, equal values tie), or partial orders.
        sample_weight : array of shape (n,), optional

        Returns
        -------
        self
        """
        features, preferences, weights = self._training_data(X, y, sample_weight)
        plan = self._plan(preferences.shape[1])
        trainer, inputs = self._trainer(), Inputs(features)
        self._warn_of_unused_rows(preferences, plan)

        def train(subset: Subset) -> SubsetModel | None:
            problem = subset_problem(preferences, weights, subset, plan.classes, plan.incomplete)
            return trainer.fit(inputs, problem)

        with progress("Training", len(plan.subsets)) as advance:
            self.models_ = map_in_threads(train, plan.subsets, self.n_jobs, advance)
        self.subsets_ = plan.subsets
        self._set_schema(features.schema)
        return self

    def predict(self, X: Any) -> Array:
        """Complete ranks from 1, of shape (n, m), with no ties."""
        return self._in_batches(X, self._is_soft, self._combine)

    def predict_pairwise(self, X: Any) -> Array:
        """The probability that label a precedes label b, at ``[row, a, b]``.

        It is the mean over the subsets that hold both labels, and ½ if none does.
        """
        return self._in_batches(X, True, pairwise_probabilities)

    def _in_batches(self, X: Any, soft: bool, combine: Any) -> Array:
        inputs = Inputs(self._read_features(X))
        n_labels = len(self.labels_)
        models = [model for model in self.models_ if model is not None]
        n_rows = len(inputs.features)
        if not n_rows:
            return np.asarray(combine([], 0, n_labels))
        per_row = sum(model.orderings[: None if soft else 1].size for model in models)
        n_batches = min(n_rows, 1 + n_rows * (per_row + n_labels**2) // _CELLS_PER_BATCH)

        def answer(rows: Array) -> Array:
            outputs = map_in_threads(lambda m: m.output(inputs, rows, soft), models, self.n_jobs)
            return np.asarray(combine(outputs, len(rows), n_labels))

        return np.concatenate(
            [answer(rows) for rows in np.array_split(np.arange(n_rows), n_batches)]
        )
