"""libsvm, set up as Weka's LibSVM package sets it up."""

from typing import Any, Self

import numpy as np
from sklearn.base import ClassifierMixin
from sklearn.svm import SVC

from wekalr._utils.shapes import array_of
from wekalr._utils.stored import stored
from wekalr._utils.types import Array
from wekalr.base import Estimator
from wekalr.data.features import Features
from wekalr.errors import DataError
from wekalr.learners.preparation import as_numbers, typical_values
from wekalr.learners.targets import class_target
from wekalr.rankings.encodings import check_weights


@stored(
    "SVM",
    _typical=array_of(float, "features"),
    _svc=SVC,
    classes_=np.ndarray,
    _merges_two_levels=bool,
)
class SVM(ClassifierMixin, Estimator):  # type: ignore[misc]
    """A support vector machine with an RBF kernel and the defaults of Weka's LibSVM.

    Features are not scaled. Missing values become the mean or the mode. A nominal feature gets a
    0/1 column per level, or just one if it has two levels. There are no probabilities, so its votes
    are 0 or 1.

    Parameters
    ----------
    C : float
        The cost of a training error.
    gamma : float, optional
        The kernel's coefficient; by default 1 / the number of columns after encoding.

    References
    ----------
    Chang and Lin, "LIBSVM: a library for support vector machines", ACM TIST 2, 2011.

    Examples
    --------
    >>> import wekalr
    >>> data = wekalr.load("demo-commute")
    >>> best = [data.labels[index] for index in data.y.argmin(axis=1)]
    >>> wekalr.SVM(C=10).fit(data.X, best).predict(data.X[:3]).tolist()
    ['car', 'bus', 'bus']
    """

    _revision = 2
    _libraries = ("scikit-learn",)

    def __init__(self, *, C: float = 1.0, gamma: float | None = None) -> None:
        self.C = C
        self.gamma = gamma

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Train the machine.

        Parameters
        ----------
        X : DataFrame or array of shape (n, features)
            The training rows.
        y : array of shape (n,)
            The class of each row.
        sample_weight : array of shape (n,), optional
            The weight of each row, which scales its C.

        Returns
        -------
        self
            The fitted estimator.
        """
        features = self._learn_features(X)
        target = class_target(y, len(features))
        assert target.classes is not None
        weights = check_weights(sample_weight, len(features)) * ~np.isnan(target.values)
        rows = np.flatnonzero(weights)
        classes = target.classes[target.values[rows].astype(int)]
        self.classes_, codes = np.unique(classes, return_inverse=True)
        if len(self.classes_) < 2:
            raise DataError("y has only one class, and an SVM needs at least two")
        self._typical = typical_values(features, weights)
        self._merges_two_levels = True  # older models have two columns for them
        self._svc = SVC(C=self.C, gamma="auto" if self.gamma is None else self.gamma)
        self._svc.fit(self._numbers(features.take(rows)), codes, weights[rows])
        self._set_schema(features.schema)
        return self

    def predict(self, X: Any) -> Array:
        """Predict the class of each row.

        Parameters
        ----------
        X : DataFrame or array of shape (n, features)
            The rows to predict. Columns with names are matched by name.

        Returns
        -------
        ndarray of shape (n,)
            One of the training classes for each row.
        """
        features = self._read_features(X)
        return np.asarray(self.classes_[self._svc.predict(self._numbers(features))])

    def _numbers(self, features: Features) -> Array:
        numbers = as_numbers(features, self._typical)
        levels = features.schema.level_counts
        ends = np.maximum(levels, 1).cumsum()
        return np.delete(numbers, ends[(levels == 2) & self._merges_two_levels] - 2, axis=1)
