"""The bases of our estimators, selectors and rankers, and what others may ask of them."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, wraps
from typing import Any, ClassVar, Self, TypeVar, cast

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.exceptions import NotFittedError
from sklearn.pipeline import Pipeline

from wekalr import metrics
from wekalr._utils.checks import check_choice, check_count
from wekalr._utils.frames import as_pandas
from wekalr._utils.process_wide import collector_paused
from wekalr._utils.threads import thread_count
from wekalr._utils.types import Array
from wekalr.data.dataset import (
    Dataset,
    check_label_names,
    dataset_from_rows,
    default_labels,
    replaced,
)
from wekalr.data.features import Features, Schema, encode, encode_as, encode_dataset
from wekalr.data.matching import available_as, ranked_as
from wekalr.data.row_info import RowInfo, RowSelection, as_selection
from wekalr.data.sparse import is_matrix
from wekalr.errors import DataError, SettingError, WekaLRError, counted
from wekalr.rankings import encodings, pairs
from wekalr.rankings.decoding import TIE_RULES
from wekalr.rankings.offers import pairwise_on_offer, ranks_on_offer

F = TypeVar("F", bound=Callable[..., Array])
T = TypeVar("T", bound=TransformerMixin)


class UnfittedError(WekaLRError, NotFittedError):  # type: ignore[misc]
    pass


class Estimator(BaseEstimator):  # type: ignore[misc]
    """Remembers the training features, and reads new rows the same way."""

    _revision: ClassVar[int] = 1  # raised with any change to results, so that studies run again
    _libraries: ClassVar[tuple[str, ...]] = ()  # of weka and scikit-learn, those behind its results

    # Under scikit-learn's metadata routing, take row weights without being told to.
    __metadata_request__fit: ClassVar = {"sample_weight": True}
    __metadata_request__score: ClassVar = {"sample_weight": True}

    _schema: Schema
    _min_features = 1
    _takes_text = False
    _takes_sparse = False
    _same_results_with: tuple[str, ...] = ()  # parameters that only change how it computes

    def _check_settings(self, n_labels: int | None = None) -> None:
        """Refuse parameters that cannot work, at all or with this number of labels."""

    def _fold_record(self) -> dict[str, Any]:
        """Return what a fold notes of the fitted estimator: `selected` features, or a `choice`."""
        return {}

    @property
    def _is_library_class(self) -> bool:
        """Whether its class is the library's. No shortcut may skip a user's subclass."""
        return type(self).__module__.partition(".")[0] == __package__

    def _forget(self) -> None:
        """Drop the fitted state, so that a failed fit leaves nothing of the last one."""
        for name in [name for name in vars(self) if name.endswith("_") or name == "_schema"]:
            delattr(self, name)

    def _learn_features(self, X: Any) -> Features:
        self._forget()
        with collector_paused:
            return encode(
                X, self._min_features, takes_text=self._takes_text, takes_sparse=self._takes_sparse
            )

    def _learn_rankings(self, X: Any, y: Any, sample_weight: Any) -> "Training":
        if not isinstance(X, Dataset):
            return Training.checked(self._learn_features(X), y, sample_weight)
        _refuse_beside_dataset(y, sample_weight)
        self._forget()
        return Training.checked(encode_dataset(X, self._min_features), X, None)

    def _set_schema(self, schema: Schema) -> None:
        """Remember the training features. It is the last step of a fit, and marks it as done."""
        self._schema = schema
        self.n_features_in_ = len(schema.features)
        if schema.named:
            self.feature_names_in_ = np.array(schema.names, dtype=object)

    @property
    def _fitted_schema(self) -> Schema:
        """The features that it was fitted on."""
        self._check_fitted()
        return self._schema

    def _restore(self, fields: Mapping[str, Any], schema: Schema) -> None:
        """Take on the fitted state that a model file held."""
        for name, value in fields.items():
            setattr(self, name, value)
        self._set_schema(schema)

    def __sklearn_is_fitted__(self) -> bool:
        return "_schema" in vars(self)

    def _check_fitted(self) -> None:
        if not self.__sklearn_is_fitted__():
            raise UnfittedError(f"this {type(self).__name__} is not fitted yet; call fit first")

    def _read_features(self, X: Any) -> Features:
        self._check_fitted()
        with collector_paused:
            return encode_as(X, self._schema, type(self).__name__, takes_sparse=self._takes_sparse)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.input_tags.sparse = True
        return tags


def _refuse_beside_dataset(y: Any, sample_weight: Any) -> None:
    if y is not None or sample_weight is not None:
        raise SettingError(
            "a Dataset has its own rankings or class, and its weights; pass it alone"
        )


def in_place_of_dataset(X: Any, y: Any, sample_weight: Any) -> tuple[Any, Any]:
    """Return the class and the row weights: those given, or else those of a Dataset."""
    if not isinstance(X, Dataset):
        return y, sample_weight
    _refuse_beside_dataset(y, sample_weight)
    return X.target, X.weights


def transforms_datasets(kind: type[T]) -> type[T]:
    """Let a transformer turn a Dataset into a Dataset.

    This must go round scikit-learn's own wrapper, which would try to make a frame of the result.
    """
    transform = kind.transform
    fit_transform = kind.fit_transform

    @wraps(transform)
    def transform_any(self: Any, X: Any) -> Any:
        if not isinstance(X, Dataset):
            return transform(self, X)
        return replaced(X, X=as_pandas(transform(self, X.X)))

    @wraps(fit_transform)
    def fit_transform_any(self: Any, X: Any, *arguments: Any, **keywords: Any) -> Any:
        if not isinstance(X, Dataset):
            return fit_transform(self, X, *arguments, **keywords)
        return self.fit(X, *arguments, **keywords).transform(X)

    kind.transform = transform_any
    kind.fit_transform = fit_transform_any
    return kind


@transforms_datasets
class Selector(TransformerMixin, Estimator):  # type: ignore[misc]
    """Keeps some columns. Unlike scikit-learn's selectors, it leaves a DataFrame one."""

    support_: Array
    _takes_rankings = True  # and so a whole Dataset

    def _fold_record(self) -> dict[str, Any]:
        return {"selected": list(self.get_feature_names_out())}

    def get_support(self, indices: bool = False) -> Array:
        """Return which features are kept.

        Parameters
        ----------
        indices : bool
            Whether to give their indices in place of a mask.

        Returns
        -------
        ndarray
            A mask over the features, or the indices of those kept.
        """
        self._check_fitted()
        return np.flatnonzero(self.support_) if indices else self.support_.copy()

    def get_feature_names_out(self, input_features: Sequence[str] | None = None) -> Array:
        """Return the names of the features that are kept.

        Parameters
        ----------
        input_features : list of str, optional
            The names of all features; by default those seen in training.

        Returns
        -------
        ndarray of str
            The names, in the order of the columns.
        """
        kept = self.get_support()
        names = self._schema.names if input_features is None else input_features
        return np.asarray(np.array(names, dtype=object)[kept])

    def transform(self, X: Any) -> Any:
        """Keep the selected columns.

        Parameters
        ----------
        X : Dataset, or a DataFrame or array of shape (n, features)
            Rows with the features seen in training.

        Returns
        -------
        Dataset, DataFrame or ndarray
            The same kind as `X`, with fewer columns.
        """
        X = as_pandas(X)
        kept = self.get_support(indices=True)
        if is_matrix(X):
            return encode_as(X, self._schema, type(self).__name__, takes_sparse=True).values[
                :, kept
            ]
        if not isinstance(X, pd.DataFrame):
            values = self._read_features(X).dense().values
            return np.asarray(X)[:, kept] if self._schema.level_counts.any() else values[:, kept]
        if self._schema.named and all(isinstance(name, str) for name in X.columns):
            names = list(self.get_feature_names_out())
            if absent := [name for name in names if name not in X.columns]:
                raise DataError(f"the column {absent[0]!r}, which was used in training, is missing")
            return X[names]
        self._read_features(X)
        return encodings.in_order_of(X, self._schema.names).iloc[:, kept]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags


@dataclass(frozen=True)
class Training:
    """Checked training data for a ranker."""

    features: Features
    row_info: RowInfo
    labels: list[str]
    with_ties: bool = False  # whether a tie is an outcome to learn, or no preference

    @classmethod
    def checked(cls, features: Features, y: Any, sample_weight: Any) -> "Training":
        """Check and join the training data. A Dataset as `y` brings the weights and all else."""
        if isinstance(y, Dataset):
            has_costs = y.costs is not None and not np.isnan(y.costs).all()
            row_info = replace(
                y.row_info, rankings=y.rankings, costs=y.costs if has_costs else None
            )
            labels = list(y.labels)
            n_rows = len(y)
        else:
            y = as_pandas(y)
            rankings = encodings.check_rankings(y)
            names = list(getattr(y, "columns", ()))
            is_named = names not in ([], list(range(rankings.shape[1])))
            labels = (
                check_label_names(names, len(names))
                if is_named
                else default_labels(rankings.shape[1])
            )
            weights = encodings.check_weights(sample_weight, len(features))
            row_info = RowInfo(weights, rankings=rankings)
            n_rows = len(rankings)
        if n_rows != len(features):
            raise DataError(f"X has {len(features)} rows, but y has {n_rows}")
        return cls(features, row_info.for_training(), labels)

    @property
    def rankings(self) -> Array:
        assert self.row_info.rankings is not None
        return self.row_info.rankings

    @property
    def weights(self) -> Array:
        return self.row_info.weights

    @property
    def costs(self) -> Array | None:
        return self.row_info.costs

    @property
    def n_labels(self) -> int:
        return int(self.rankings.shape[1])

    @cached_property
    def preferences(self) -> Array:
        return encodings.to_preferences(self.rankings)

    @cached_property
    def outcomes(self) -> Array:
        return pairs.outcomes_of(self.rankings, self.with_ties)

    def ranks(self, method: str) -> Array:
        """Return dense ranks, for a method that has no meaning for partial orders."""
        if self.rankings.ndim == 2:
            return encodings.dense_ranks(self.rankings)
        ranks, exact = encodings.to_ranks(self.rankings)
        if not exact.all():
            raise DataError(
                f"{method} needs ranks, and a training row is a partial order that ranks cannot "
                "express; use a ranker that learns from pairs, such as RPC or RankingForest"
            )
        return ranks

    def take(self, rows: RowSelection | Array) -> "Training":
        features = self.features.take(as_selection(rows).rows)
        return replace(self, features=features, row_info=self.row_info.take(rows))

    def where(self, kept: Array) -> "Training":
        return self if kept.all() else self.take(kept)

    def one_by_one(self, most_pieces: int | None = None) -> "Training":
        """Return the rows with any counted one cut into its people, or into several pieces."""
        if not self.row_info.are_counted:
            return self
        return self.take(self.row_info.one_by_one(most_pieces))

    def to_dataset(self, X: Any) -> Dataset:
        """Return the rows as a dataset with the features `X`."""
        return dataset_from_rows(X, self.row_info, self.labels)

    def usable(self) -> "Training":
        """Return the rows that there is something to learn from, of which there must be one."""
        rows = encodings.usable_rows(self.rankings, self.weights, self.with_ties)
        encodings.check_some_usable(rows)
        return self.where(rows)


def heeds_the_offer(method: F) -> F:
    """Make a ranker's `predict` or `predict_pairwise` put last what a Dataset does not offer."""
    on_offer = ranks_on_offer if method.__name__ == "predict" else pairwise_on_offer

    @wraps(method)
    def heeding(self: "Ranker", X: Any) -> Array:
        predicted = method(self, X)
        return on_offer(predicted, self._available_in(X))

    return cast(F, heeding)


class Ranker(Estimator):
    """The base of every ranker. A subclass has `_fit` and `predict`.

    It is not a classifier to scikit-learn, whose checks would refuse NaN ranks.
    """

    labels_: list[str]
    ties: str = "never"  # a parameter of the rankers that can predict ties
    _min_features = 0  # a selector may keep nothing

    @property
    def _predicts_ties(self) -> bool:
        return self.ties != "never"

    def _check_settings(self, n_labels: int | None = None) -> None:
        check_choice("ties", self.ties, TIE_RULES)
        thread_count(getattr(self, "n_jobs", None))
        if getattr(self, "random_state", None) is not None:
            check_count("random_state", self.random_state, 0)

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Learn from rankings.

        Parameters
        ----------
        X : Dataset, or a DataFrame or array of shape (n, features)
            A Dataset comes alone, and brings its label names, weights, counts, groups and costs.
            Categorical and boolean columns are nominal. NaN is missing.
        y : array of shape (n, m) or (n, m, m)
            Ranks (1 is best, NaN unknown, equal values tie), or partial orders.
        sample_weight : array of shape (n,), optional
            If the positive weights average under 1, they are rescaled to 1.

        Returns
        -------
        self
            The fitted estimator.
        """
        training = self._learn_rankings(X, y, sample_weight)
        self._check_settings(training.n_labels)
        training = replace(training, with_ties=self._predicts_ties)
        if self._predicts_ties:
            pairs.check_ties_known(training.rankings)
        training.usable()
        self.labels_ = training.labels
        self._fit(training)
        self._set_schema(training.features.schema)
        return self

    def _fit(self, training: Training) -> None:
        raise NotImplementedError

    def _available_in(self, X: Any) -> Array | None:
        return available_as(X, self.labels_, "the ranker")

    def predict(self, X: Any) -> Array:
        """Predict a ranking of the labels for each row.

        Parameters
        ----------
        X : Dataset, or a DataFrame or array of shape (n, features)
            The rows to predict. Columns with names are matched by name.

        Returns
        -------
        ndarray of shape (n, m)
            The rank of each of `labels_`, from 1 for the best. Labels tie only if ties were asked
            for.
        """
        raise NotImplementedError

    def describe(self) -> str:
        """Describe what the fitted ranker holds.

        Returns
        -------
        str
            The description, in lines that are ready to print.
        """
        self._check_fitted()
        labels = len(self.labels_)
        features = counted(self.n_features_in_, "feature")
        opening = f"This {type(self).__name__} ranks {labels} labels by {features}."
        return "\n".join([opening, *self._contents()])

    def _contents(self) -> list[str]:
        return []

    def score(self, X: Any, y: Any = None, sample_weight: Any = None) -> float:
        """Score the predictions by Kendall's tau, or by tau_x if ties were asked for.

        Labels are matched by name, if both the ranker and the rankings have names.

        Parameters
        ----------
        X : Dataset, or a DataFrame or array of shape (n, features)
            The rows to predict. A Dataset comes alone, and brings its rankings and weights.
        y : array of shape (n, m) or (n, m, m)
            The true ranks or partial orders.
        sample_weight : array of shape (n,), optional
            The weight of each row.

        Returns
        -------
        float
            The mean over the rows, from -1 to 1.
        """
        predicted = self.predict(X)
        count = len(self.labels_)
        if isinstance(X, Dataset):
            _refuse_beside_dataset(y, sample_weight)
            y = ranked_as(X, self.labels_, "the ranker")
            sample_weight = X.weights
        # A DataFrame made from an array has the columns 0, 1, ….
        if self.labels_ == default_labels(count):
            y = encodings.in_order_of(y, range(count))
        metric = metrics.tau_x if self._predicts_ties else metrics.kendall
        return metric(
            encodings.in_order_of(y, self.labels_), predicted, sample_weight=sample_weight
        )

    def _is_approximate(self, n_labels: int) -> bool:
        """Return whether a search may return another ranking than the best one."""
        return False

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        tags.target_tags.multi_output = True
        tags.target_tags.single_output = False
        return tags


def parameters_of(estimator: Any, *, changed: bool = False) -> dict[str, Any]:
    """Return the parameters that can change a result, with the default learner in place of None.

    With `changed`, those at their defaults are left out.
    """
    parameters: dict[str, Any] = estimator.get_params(deep=False)
    if isinstance(estimator, Estimator):  # a learner may be scikit-learn's
        for name in estimator._same_results_with:
            parameters.pop(name, None)
    if hasattr(estimator, "_learner") and "estimator" in parameters:
        parameters["estimator"] = estimator._learner
    if not changed:
        return parameters
    declared = inspect.signature(type(estimator)).parameters
    return {
        name: value
        for name, value in parameters.items()
        if name not in declared or repr(value) != repr(declared[name].default)
    }


def steps_of(model: Any) -> list[Any]:
    """Return the estimators of a pipeline, however nested, or else the model alone."""
    if not isinstance(model, Pipeline):
        return [model]
    return [inner for _, step in model.steps if hasattr(step, "fit") for inner in steps_of(step)]


def predicts_ties(model: Any) -> bool:
    """Return whether a ranker, or the last step of a pipeline, was asked for ties."""
    return bool(getattr(next(reversed(steps_of(model)), None), "_predicts_ties", False))


def gives_pairwise(model: Any) -> bool:
    return hasattr(steps_of(model)[-1], "predict_pairwise")


def at_last_step(model: Any, X: Any) -> tuple[Any, Any]:
    """Return a model's last step, and the rows as the steps before it leave them."""
    *transformers, last = steps_of(model)
    for step in transformers:
        X = step.transform(X)
    return last, X


def predict_pairwise(model: Any, X: Any) -> Array:
    """Return the pairwise probabilities of a ranker, or of a pipeline that ends in one."""
    ranker, X = at_last_step(model, X)
    return np.asarray(ranker.predict_pairwise(X))


def wekalr_steps(model: Any) -> list[Estimator]:
    return [step for step in steps_of(model) if isinstance(step, Estimator)]
