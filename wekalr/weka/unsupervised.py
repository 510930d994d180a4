"""Weka's clusterers and associators, which learn with no target."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import ClusterMixin
from sklearn.utils.metaestimators import available_if

from wekalr._utils.shapes import array_of
from wekalr._utils.stored import stored
from wekalr._utils.threads import interruptible
from wekalr._utils.types import Array
from wekalr.base import in_place_of_dataset
from wekalr.errors import SettingError
from wekalr.learners.targets import class_target
from wekalr.weka.bridge.associations import mine
from wekalr.weka.bridge.models import Clusters
from wekalr.weka.bridge.schemes import Scheme
from wekalr.weka.estimators import TrainingInstances, WekaModel, WekaScheme
from wekalr.weka.weighing import weighs_if_the_scheme_does


def _is_updateable(clusterer: WekaScheme) -> bool:
    return clusterer._as_scheme().is_a("weka.clusterers.UpdateableClusterer")


@stored("WekaClusterer", _model=Clusters, labels_=array_of(int, None, within=(-1, np.inf)))
class WekaClusterer(ClusterMixin, WekaModel[Clusters]):  # type: ignore[misc]
    """Any Weka clusterer.

    Parameters
    ----------
    classname : str
        A full class name or a unique short one. Options may follow it.
    options : str or list of str
        Weka's options; none gives Weka's defaults.

    Attributes
    ----------
    labels_ : ndarray of int
        The cluster of each training row, numbered from 0 as in Weka, or -1 for noise. It is empty
        for a model from `load_weka_model`.
    n_clusters_ : int
        The number of clusters.

    References
    ----------
    Frank, Hall and Witten, "The WEKA workbench", online appendix to Data Mining, 4th edition, 2016.

    Examples
    --------
    >>> import wekalr
    >>> wekalr.WekaClusterer("SimpleKMeans", "-N 2").fit_predict([[0], [1], [9], [10]]).tolist()
    [1, 1, 0, 0]
    """

    labels_: Array

    def __init__(
        self, classname: str = "weka.clusterers.SimpleKMeans", options: str | Sequence[str] = ""
    ) -> None:
        self.classname = classname
        self.options = options

    def _as_scheme(self) -> Scheme:
        return Scheme.parse("clusterer", self.classname, self.options)

    @weighs_if_the_scheme_does
    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Find clusters.

        Parameters
        ----------
        X : Dataset, or a DataFrame, array or sparse matrix of shape (n, features)
            The training rows.
        y : None
            It is passed over, as in scikit-learn.
        sample_weight : array of shape (n,), optional
            The weight of each row.

        Returns
        -------
        self
            The fitted estimator.
        """
        _, sample_weight = in_place_of_dataset(X, None, sample_weight)
        features = self._learn_features(X)
        data = TrainingInstances.of(features, None, sample_weight)
        model = interruptible(Clusters.train, self._as_scheme(), data.instances, data.weighted)
        self.labels_ = self._adopt(model, features.schema).predict(features)
        return self

    @available_if(_is_updateable)  # type: ignore[untyped-decorator]
    def partial_fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Learn from more rows. Only a scheme that Weka can update has this method.

        Parameters
        ----------
        X : Dataset, or a DataFrame, array or sparse matrix of shape (n, features)
            The rows, whose clusters become `labels_`.
        y : None
            It is passed over, as in scikit-learn.
        sample_weight : array of shape (n,), optional
            The weight of each row.

        Returns
        -------
        self
            The fitted estimator.
        """
        _, sample_weight = in_place_of_dataset(X, None, sample_weight)
        scheme = self._as_scheme()
        is_first = not self.__sklearn_is_fitted__()
        features = self._learn_features(X) if is_first else self._read_features(X)
        data = TrainingInstances.of(features, None, sample_weight)
        model = (
            interruptible(Clusters.untrained, scheme, data.instances) if is_first else self._model
        )
        interruptible(model.update, scheme, data.instances, data.weighted)
        self.labels_ = self._adopt(model, features.schema).predict(features)
        return self

    @property
    def n_clusters_(self) -> int:
        """The number of clusters that were found."""
        self._check_fitted()
        return self._bridge_model.count

    def predict(self, X: Any) -> Array:
        """Predict the cluster of each row.

        Parameters
        ----------
        X : Dataset, or a DataFrame, array or sparse matrix of shape (n, features)
            The rows to predict. Columns with names are matched by name.

        Returns
        -------
        ndarray of shape (n,)
            The clusters, numbered from 0, or -1 for noise.
        """
        table, rows = self._table(X)
        return interruptible(self._bridge_model.assignments, table, rows)

    def predict_proba(self, X: Any) -> Array:
        """Predict the chance that each row belongs to each cluster.

        A scheme with no model of chance, like SimpleKMeans, gives its own cluster 1.

        Parameters
        ----------
        X : Dataset, or a DataFrame, array or sparse matrix of shape (n, features)
            The rows to predict. Columns with names are matched by name.

        Returns
        -------
        ndarray of shape (n, clusters)
            The chances, which sum to 1 in each row.
        """
        table, rows = self._table(X)
        return interruptible(self._bridge_model.memberships, table, rows)


@stored("WekaAssociator", _rules=dict | None, _report=str)
class WekaAssociator(WekaScheme):
    """Any Weka scheme that finds association rules. They need nominal columns.

    Parameters
    ----------
    classname : str
        A full class name or a unique short one. Options may follow it.
    options : str or list of str
        Weka's options; none gives Weka's defaults.

    Attributes
    ----------
    rules_ : DataFrame
        A row for each rule, in Weka's order. `premise` and `consequence` are tuples of texts like
        "weather=rain". `premise_count`, `consequence_count` and `count` are the rows that match
        either side and both, and `support` is the share that match both. `confidence`, `lift`,
        `leverage` and `conviction` are as Weka defines them.

    References
    ----------
    Agrawal and Srikant, "Fast algorithms for mining association rules", VLDB 1994.

    Frank, Hall and Witten, "The WEKA workbench", online appendix to Data Mining, 4th edition, 2016.

    Examples
    --------
    >>> import wekalr
    >>> data = wekalr.load("demo-commute")
    >>> best = [data.labels[index] for index in data.y.argmin(axis=1)]
    >>> found = wekalr.WekaAssociator("Apriori").fit(data.X[["weather", "owns car"]], best)
    >>> found.rules_.loc[0, ["premise", "consequence"]].tolist()
    [('weather=light rain', 'class=car'), ('owns car=yes',)]
    """

    def __init__(
        self, classname: str = "weka.associations.Apriori", options: str | Sequence[str] = ""
    ) -> None:
        self.classname = classname
        self.options = options

    def _as_scheme(self) -> Scheme:
        return Scheme.parse("associator", self.classname, self.options)

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Find association rules.

        Parameters
        ----------
        X : Dataset, or a DataFrame, array or sparse matrix of shape (n, features)
            The training rows.
        y : array of shape (n,), optional
            A class, which becomes the last column.
        sample_weight : array of shape (n,), optional
            The weight of each row.

        Returns
        -------
        self
            The fitted estimator.
        """
        y, sample_weight = in_place_of_dataset(X, y, sample_weight)
        features = self._learn_features(X)
        target = None if y is None else class_target(y, len(features))
        data = TrainingInstances.of(features, target, sample_weight)
        self._rules, self._report = interruptible(
            mine, self._as_scheme(), data.instances, data.weighted
        )
        self._set_schema(features.schema)
        return self

    @property
    def rules_(self) -> pd.DataFrame:
        """The rules that were found, with a row for each."""
        self._check_fitted()
        if self._rules is None:
            raise SettingError(
                f"{self._as_scheme().title} gives its rules only as text; use describe()"
            )
        return pd.DataFrame(self._rules)

    def describe(self) -> str:
        """Return Weka's own report of the rules.

        Returns
        -------
        str
            The description, in lines that are ready to print.
        """
        self._check_fitted()
        return self._report
