"""A regressor for each label."""

from typing import Any

import numpy as np
from sklearn.base import clone, is_classifier
from sklearn.pipeline import Pipeline
from sklearn.utils import get_tags

from wekalr._utils.listeners import progress
from wekalr._utils.shapes import array_of, list_of, optional
from wekalr._utils.stored import stored
from wekalr._utils.threads import map_in_threads
from wekalr._utils.types import Array
from wekalr.base import Ranker, Training, heeds_the_offer
from wekalr.data.features import Features
from wekalr.errors import DataError, SettingError, counted
from wekalr.learners.preparation import filled, typical_values
from wekalr.learners.units import UNITS_SHAPE, in_units
from wekalr.learners.weighting import weight_arguments
from wekalr.rankers.inputs import Inputs, check_learner, units_to_resolve
from wekalr.rankings.costs import regrets
from wekalr.rankings.encodings import ranks_by_score, spread_ranks


def _targets(training: Training) -> Array:
    if training.costs is None:
        return spread_ranks(training.ranks("Labelwise"))
    # Scaled as positions are, from 1 to m, so that rescaling the costs changes nothing.
    excess = regrets(training.costs)
    largest = np.nanmax(excess[training.weights > 0], initial=0)
    return np.asarray(1 + (training.n_labels - 1) * (excess / (largest or 1)))


@stored(
    "Labelwise",
    "labels_",
    _typical=optional(array_of(float, "features")),
    _units=UNITS_SHAPE,
    models_=list_of(object, "labels"),
)
class Labelwise(Ranker):
    """Predicts each label's position with a regressor of its own, and sorts by those.

    This is the method of Fotakis, Kalavasis and Psaroudaki (2022). A label at position r among a
    row's c labels has the target r(m + 1)/(c + 1), and tied labels share their mean. Partial
    orders are refused. Given costs, it learns what each label costs more than its row's cheapest.

    Parameters
    ----------
    estimator : regressor, optional
        Any scikit-learn regressor, or a `WekaRegressor`; by default scikit-learn's random forest.
        If it takes no missing values and is no pipeline, it gets the mean or the mode for them.
    random_state : int
        The seed of the default forest.
    n_jobs : int, optional
        The number of threads; -1 is every core. It never changes the result.

    Attributes
    ----------
    models_ : list
        For each label its fitted regressor or, if there was nothing to learn, its mean target.
    labels_ : list of str
        The names of the labels, in the order of the predictions' columns.

    References
    ----------
    Fotakis, Kalavasis and Psaroudaki, "Label ranking through nonparametric regression", ICML 2022.

    Examples
    --------
    >>> import wekalr
    >>> data = wekalr.load("demo-commute")
    >>> ranker = wekalr.Labelwise(wekalr.WekaRegressor("M5P")).fit(data.X[:200], data.y[:200])
    >>> ranker.predict(data.X[200:201])
    array([[4., 3., 2., 1.]])
    """

    def __init__(
        self, estimator: Any = None, *, random_state: int | None = 1, n_jobs: int | None = None
    ) -> None:
        self.estimator = estimator
        self.random_state = random_state
        self.n_jobs = n_jobs

    @property
    def _learner(self) -> Any:
        if self.estimator is not None:
            return self.estimator
        from sklearn.ensemble import RandomForestRegressor  # slow to import

        return RandomForestRegressor(random_state=self.random_state)

    def _check_settings(self, n_labels: int | None = None) -> None:
        super()._check_settings()
        check_learner(self._learner, "a regressor, like WekaRegressor()")
        if is_classifier(self._learner):
            raise SettingError(
                f"Labelwise needs a regressor, and {self._learner!r} is a classifier"
            )

    def _fit(self, training: Training) -> None:
        training = training.one_by_one()
        targets = _targets(training)
        learner = self._learner
        self._units = units_to_resolve(learner, training.features)
        takes_missing = isinstance(learner, Pipeline) or get_tags(learner).input_tags.allow_nan
        self._typical = (
            None if takes_missing else typical_values(training.features, training.weights)
        )
        inputs = self._inputs(training.features)

        def train(target: Array) -> Any:
            rows = np.flatnonzero(~np.isnan(target) & (training.weights > 0))
            weights = training.weights[rows]
            if not len(rows):
                return (training.n_labels + 1) / 2
            if not np.ptp(target[rows]) or not inputs.features.schema.features:
                return float(np.average(target[rows], weights=weights))
            model = clone(learner)
            model.fit(
                inputs.rows_for(model, rows), target[rows], **weight_arguments(model, weights)
            )
            return model

        with progress("Training", training.n_labels) as advance:
            self.models_ = map_in_threads(train, targets.T, self.n_jobs, advance)

    def _contents(self) -> list[str]:
        constant = sum(isinstance(model, float) for model in self.models_)
        kind = type(self._learner).__name__
        line = (
            f"It has a {kind} for the position of {counted(len(self.models_) - constant, 'label')}"
        )
        return [f"{line}, and a constant for {constant:,}." if constant else f"{line}."]

    def _inputs(self, features: Features) -> Inputs:
        if self._typical is not None:
            features = filled(features, self._typical)
        return Inputs(in_units(features, self._units))

    @heeds_the_offer
    def predict(self, X: Any) -> Array:
        features = self._read_features(X)
        inputs = self._inputs(features)
        rows = np.arange(len(inputs.features))

        def positions(model: Any) -> Array:
            if isinstance(model, float) or not len(rows):
                return np.full(len(rows), model if len(rows) else 0.0)
            return np.ravel(model.predict(inputs.rows_for(model, rows)))

        by_label = np.column_stack(map_in_threads(positions, self.models_, self.n_jobs))
        if np.isnan(by_label).any():
            row = np.isnan(by_label).any(axis=1).argmax()
            raise DataError(f"the regressor predicted no number for row {row}")
        return ranks_by_score(-by_label)
