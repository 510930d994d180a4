"""The studies' three Weka learners, with named parameters. The defaults are Weka's."""

from numbers import Real

import numpy as np

from wekalr._utils.checks import check_count
from wekalr._utils.stored import stored
from wekalr.errors import SettingError
from wekalr.weka.bridge.schemes import Scheme
from wekalr.weka.estimators import CLASSIFIER_FIELDS, WekaClassifierBase


def _count(flag: str, name: str, value: int | None, minimum: int = 1) -> str:
    return "" if value is None else f"{flag} {check_count(name, value, minimum)}"


def _number(flag: str, name: str, value: object) -> str:
    if not isinstance(value, Real) or not 0 <= float(value) < np.inf:
        raise SettingError(f"{name} must be a number of 0 or more; got {value!r}")
    return f"{flag} {float(value)!r}"


def _switch(flag: str, name: str, value: object) -> str:
    if not isinstance(value, bool | np.bool_):
        raise SettingError(f"{name} must be True or False; got {value!r}")
    return flag if value else ""


def _scheme(name: str, *options: str) -> Scheme:
    return Scheme("classifier", f"weka.classifiers.{name}", " ".join(filter(None, options)))


@stored("J48", **CLASSIFIER_FIELDS)
class J48(WekaClassifierBase):
    """Weka's C4.5 decision tree.

    Parameters
    ----------
    confidence : float
        For pruning (``-C``); smaller prunes more.
    min_samples_leaf : int
        The least weight of rows in a leaf (``-M``).
    unpruned : bool
        Do not prune (``-U``); `confidence` then has no effect.
    binary_splits : bool
        Split nominal features in two (``-B``).
    laplace : bool
        Smooth the probabilities (``-A``).

    References
    ----------
    Quinlan, "C4.5: Programs for Machine Learning", 1993.

    Examples
    --------
    >>> import wekalr
    >>> data = wekalr.load("demo-commute")
    >>> best = [data.labels[index] for index in data.y.argmin(axis=1)]
    >>> wekalr.J48(min_samples_leaf=5).fit(data.X, best).predict(data.X[:3]).tolist()
    ['car', 'bus', 'car']
    """

    def __init__(
        self,
        *,
        confidence: float = 0.25,
        min_samples_leaf: int = 2,
        unpruned: bool = False,
        binary_splits: bool = False,
        laplace: bool = False,
    ) -> None:
        self.confidence = confidence
        self.min_samples_leaf = min_samples_leaf
        self.unpruned = unpruned
        self.binary_splits = binary_splits
        self.laplace = laplace

    def _as_scheme(self) -> Scheme:
        return _scheme(
            "trees.J48",
            _switch("-U", "unpruned", self.unpruned)
            or _number("-C", "confidence", self.confidence),
            _count("-M", "min_samples_leaf", self.min_samples_leaf),
            _switch("-B", "binary_splits", self.binary_splits),
            _switch("-A", "laplace", self.laplace),
        )


@stored("RandomForest", **CLASSIFIER_FIELDS)
class RandomForest(WekaClassifierBase):
    """Weka's random forest.

    Parameters
    ----------
    n_estimators : int
        The number of trees (``-I``).
    max_features : int, optional
        How many features each split tries (``-K``); by default log2(features) + 1.
    max_depth : int, optional
        The deepest level (``-depth``); by default there is no limit.
    min_samples_leaf : float
        The least weight of rows in a leaf (``-M``).
    seed : int
        Weka's seed (``-S``).

    References
    ----------
    Breiman, "Random forests", Machine Learning 45, 2001.

    Examples
    --------
    >>> import wekalr
    >>> data = wekalr.load("demo-commute")
    >>> best = [data.labels[index] for index in data.y.argmin(axis=1)]
    >>> wekalr.RandomForest(n_estimators=20).fit(data.X, best).predict(data.X[:3]).tolist()
    ['car', 'bus', 'bus']
    """

    def __init__(
        self,
        *,
        n_estimators: int = 100,
        max_features: int | None = None,
        max_depth: int | None = None,
        min_samples_leaf: float = 1,
        seed: int = 1,
    ) -> None:
        self.n_estimators = n_estimators
        self.max_features = max_features
        self.max_depth = max_depth
        self.min_samples_leaf = min_samples_leaf
        self.seed = seed

    def _as_scheme(self) -> Scheme:
        return _scheme(
            "trees.RandomForest",
            _count("-I", "n_estimators", self.n_estimators),
            _count("-K", "max_features", self.max_features),
            _count("-depth", "max_depth", self.max_depth),
            _number("-M", "min_samples_leaf", self.min_samples_leaf),
            _count("-S", "seed", self.seed, 0),
        )


@stored("Logistic", **CLASSIFIER_FIELDS)
class Logistic(WekaClassifierBase):
    """Weka's multinomial logistic regression with a ridge penalty.

    Parameters
    ----------
    ridge : float
        The penalty (``-R``).
    max_iter : int, optional
        The most iterations (``-M``); by default, until convergence.

    References
    ----------
    le Cessie and van Houwelingen, "Ridge estimators in logistic regression", Applied Statistics 41,
    1992.

    Examples
    --------
    >>> import wekalr
    >>> data = wekalr.load("demo-commute")
    >>> best = [data.labels[index] for index in data.y.argmin(axis=1)]
    >>> wekalr.Logistic().fit(data.X, best).predict(data.X[:3]).tolist()
    ['car', 'bus', 'bus']
    """

    def __init__(self, *, ridge: float = 1e-8, max_iter: int | None = None) -> None:
        self.ridge = ridge
        self.max_iter = max_iter

    def _as_scheme(self) -> Scheme:
        return _scheme(
            "functions.Logistic",
            _number("-R", "ridge", self.ridge),
            _count("-M", "max_iter", self.max_iter),
        )
