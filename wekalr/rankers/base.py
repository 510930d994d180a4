"""What every ranker shares."""

from typing import Any

from wekalr import metrics
from wekalr._types import Array
from wekalr.data.dataset import default_labels
from wekalr.data.features import Features
from wekalr.errors import DataError
from wekalr.learners.base import Estimator
from wekalr.rankings import encodings


class Ranker(Estimator):
    """Not a classifier to scikit-learn, whose checks would refuse NaN ranks."""

    labels_: list[str]
    _min_features = 0  # a selector may keep nothing

    def _training_data(self, X: Any, y: Any, sample_weight: Any) -> tuple[Features, Array, Array]:
        """The features, the (n, m, m) preferences and the row weights."""
        features = self._learn_features(X)
        preferences, weights = encodings.training_preferences(y, sample_weight, len(features))
        if not preferences[weights > 0].any():
            raise DataError("no training row orders a pair of labels")
        names = list(getattr(y, "columns", ()))
        named = names and all(isinstance(name, str) for name in names)
        self.labels_ = names if named else default_labels(preferences.shape[1])
        return features, preferences, weights

    def predict(self, X: Any) -> Array:
        raise NotImplementedError

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Kendall's tau of the predictions for `X` against the rankings `y`."""
        return metrics.kendall(y, self.predict(X), sample_weight=sample_weight)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        tags.target_tags.multi_output, tags.target_tags.single_output = True, False
        return tags
