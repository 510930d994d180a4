"""What LR2MC and RPC share: a model per label subset, trained in threads."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import compress
from typing import Any

import numpy as np

from wekalr._utils.batches import row_batches
from wekalr._utils.checks import check_choice
from wekalr._utils.listeners import progress
from wekalr._utils.shapes import list_of, optional, tuple_of
from wekalr._utils.threads import map_in_threads
from wekalr._utils.types import Array
from wekalr.base import Ranker, Training, heeds_the_offer
from wekalr.errors import counted, listed, warn
from wekalr.learners.units import UNITS_SHAPE, in_units, rescaled_names
from wekalr.learners.weighting import warn_if_not_counts
from wekalr.rankers.inputs import Inputs, check_learner, parts_of, units_to_resolve
from wekalr.rankers.reduction.subset_models import SubsetModel, Trainer
from wekalr.rankings.costs import stakes, weigh_by
from wekalr.rankings.decoding import SubsetOutput, pairwise_probabilities
from wekalr.rankings.pairs import even_if_unknown
from wekalr.rankings.problems import SubsetProblem, nothing_to_learn, subset_problem, tie_problem
from wekalr.rankings.subsets import Subset
from wekalr.weka.bridge.subproblems import BUILDER, ENGINES
from wekalr.weka.estimators import WekaModel
from wekalr.weka.presets import J48

REDUCTION_FIELDS = {
    "labels_": list_of(str),
    "subsets_": list_of(tuple_of(int), "subsets"),
    "models_": list_of(optional(SubsetModel), "subsets"),
    "_units": UNITS_SHAPE,
}


@dataclass(frozen=True)
class Plan:
    """The models that a ranker needs."""

    subsets: list[Subset] = field(
        compare=False
    )  # left out, so that plans can share a subset's problem
    classes: str = "seen"
    incomplete: str = "weight"
    with_ties: bool = False  # for pairs only
    uses_costs: bool = False

    def row_weights(self, subset: Subset, weights: Array, costs: Array | None) -> Array:
        if costs is None or not self.uses_costs:
            return weights
        return weigh_by(stakes(costs, subset), weights)

    def problem(self, subset: Subset, training: Training) -> SubsetProblem:
        if self.with_ties:
            return tie_problem(training.rankings, training.weights, subset)
        weights = self.row_weights(subset, training.weights, training.costs)
        return subset_problem(training.preferences, weights, subset, self.classes, self.incomplete)


class Reduction(Ranker):
    """Says which models it needs and how it combines their outputs.

    With that, the cross-validation loop trains and shares the models without calling `fit`.
    """

    estimator: Any
    engine = "auto"
    n_jobs: int | None
    subsets_: list[Subset]
    models_: list[SubsetModel | None]
    _engines: frozenset[str] = frozenset()  # those that trained a Weka learner, in this process
    _same_results_with = ("engine",)

    def _model_counts(self, n_labels: int) -> dict[int, int]:
        """Return how many models it has of each subset size."""
        raise NotImplementedError

    def _plan(self, n_labels: int) -> Plan:
        raise NotImplementedError

    def _plan_for(self, training: Training) -> Plan:
        plan = self._plan(training.n_labels)
        self._warn_of_data(training, plan)
        if training.costs is None or plan.with_ties:
            return plan
        if not Trainer(self._learner).takes_weights:
            warn(f"{self._learner!r} takes no weights, so it learns only the order of the costs")
            return plan
        return replace(plan, uses_costs=True)

    @property
    def _uses_probabilities(self) -> bool:
        raise NotImplementedError

    def _combine(self, outputs: Sequence[SubsetOutput], n_rows: int, n_labels: int) -> Array:
        raise NotImplementedError

    def _warn_of_data(self, training: Training, plan: Plan) -> None:
        if isinstance(self._learner, WekaModel):
            warn_if_not_counts(training.row_info.person_weights)

    @property
    def _learner(self) -> Any:
        return J48() if self.estimator is None else self.estimator

    def _check_settings(self, n_labels: int | None = None) -> None:
        super()._check_settings()
        check_choice("engine", self.engine, ENGINES)
        check_learner(self._learner, "a classifier, like J48()")

    def _fit(self, training: Training) -> None:
        plan = self._plan_for(training)
        trainer = Trainer(self._learner, self.engine == BUILDER)
        self._units = units_to_resolve(self._learner, training.features)
        inputs = Inputs(in_units(training.features, self._units))

        def train(subset: Subset) -> SubsetModel | None:
            return trainer.fit(inputs, plan.problem(subset, training), training.row_info.counts)

        with progress("Training", len(plan.subsets)) as advance:
            self.models_ = map_in_threads(train, plan.subsets, self.n_jobs, advance)
        if not any(self.models_):
            raise nothing_to_learn(plan.incomplete)
        self.subsets_ = plan.subsets
        self._engines = frozenset(trainer.engines)

    def _contents(self) -> list[str]:
        lines = []
        for size in sorted(set(map(len, self.subsets_))):
            models = list(compress(self.models_, [len(each) == size for each in self.subsets_]))
            trained = [len(m.orderings) for m in models if m and m.estimator is not None]
            line = f"{counted(len(models), 'subset')} of {size} labels: "
            line += f"{len(trained):,} with a {type(self._learner).__name__} model"
            if trained:
                line += f" of up to {max(trained):,} classes"
            if constant := sum(m is not None and m.estimator is None for m in models):
                line += f", {constant:,} with a constant prediction"
            if empty := models.count(None):
                line += f", {empty:,} with no training rows"
            lines.append(f"{line}.")
        if self._rescaled:
            lines.append(
                f"Its learner gets {listed(self._rescaled)} rescaled, to tell values apart."
            )
        return lines

    @property
    def _rescaled(self) -> dict[str, tuple[float, float]]:
        """The origin and the factor of each feature that its models take in another unit."""
        return rescaled_names(self._schema, self._units)

    @heeds_the_offer
    def predict(self, X: Any) -> Array:
        return self._in_batches(X, self._uses_probabilities, self._combine)

    @heeds_the_offer
    def predict_pairwise(self, X: Any) -> Array:
        """Predict how likely each label is to precede each other one.

        It is the mean over the subsets that hold both labels, and ½ if none does. What the two
        orders leave of 1 is the probability of a tie.

        Parameters
        ----------
        X : Dataset, or a DataFrame or array of shape (n, features)
            The rows to predict. Columns with names are matched by name.

        Returns
        -------
        ndarray of shape (n, m, m)
            At ``[row, a, b]``, the probability that label a precedes label b.
        """
        return even_if_unknown(self._in_batches(X, True, pairwise_probabilities))

    def _in_batches(self, X: Any, soft: bool, combine: Any) -> Array:
        inputs = Inputs(in_units(self._read_features(X), self._units))
        n_labels = len(self.labels_)
        models = [model for model in self.models_ if model is not None]
        n_rows = len(inputs.features)
        if not n_rows:
            return np.asarray(combine([], 0, n_labels))

        def answer(batch: slice) -> Array:
            rows = np.arange(batch.start, batch.stop)
            outputs = map_in_threads(lambda m: m.output(inputs, rows, soft), models, self.n_jobs)
            return np.asarray(combine(outputs, len(rows), n_labels))

        return np.concatenate([answer(rows) for rows in _batches(models, soft, n_rows, n_labels)])

    def _combine_in_batches(
        self, outputs: Sequence[SubsetOutput], n_rows: int, n_labels: int
    ) -> Array:
        return np.concatenate(
            [
                self._combine(
                    [each.take(rows) for each in outputs], rows.stop - rows.start, n_labels
                )
                for rows in _batches(outputs, self._uses_probabilities, n_rows, n_labels)
            ]
        )


def _batches(
    models: Sequence[SubsetModel | SubsetOutput], soft: bool, n_rows: int, n_labels: int
) -> list[slice]:
    per_row = sum(model.orderings[: None if soft else 1].size for model in models)
    return row_batches(n_rows, per_row + n_labels**2)


def with_engine(model: Any, engine: str) -> Any:
    """Set the engine of each reduction in a model that has left it open, and return the model."""
    check_choice("engine", engine, ENGINES)
    for part in parts_of(model) if hasattr(model, "get_params") else []:
        if isinstance(part, Reduction) and part.engine == "auto":
            part.engine = engine
    return model


def as_reduction(ranker: Any) -> Reduction | None:
    """Return the ranker, if its plan says all that its `fit` and `predict` do."""
    return ranker if isinstance(ranker, Reduction) and ranker._is_library_class else None
