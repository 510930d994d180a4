"""Scoring a Weka scheme as Weka's Explorer and command line do."""

from dataclasses import dataclass, replace
from math import floor
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from wekalr._utils.checks import check_choice, check_count
from wekalr._utils.threads import interruptible
from wekalr._utils.types import Array
from wekalr.base import in_place_of_dataset
from wekalr.data.dataset import Dataset, with_features_in_order
from wekalr.data.features import Features, Schema, encode, encode_as, level_text
from wekalr.errors import SettingError, listed, shown
from wekalr.learners.targets import Target, class_target, target_like
from wekalr.learners.weighting import warn_if_not_counts
from wekalr.rankings.encodings import check_weights, in_order_of
from wekalr.weka.bridge.evaluation import WekaEvaluation, WekaScorer, shuffled_order
from wekalr.weka.bridge.experimenter import classes_alone, folds_of_run
from wekalr.weka.bridge.models import Clusters, Model
from wekalr.weka.bridge.subproblems import ENGINES, WEKA
from wekalr.weka.bridge.transfer import JavaTable
from wekalr.weka.bridge.trees import java_learner
from wekalr.weka.estimators import TrainingInstances, WekaClassifierBase, WekaPredictor
from wekalr.weka.unsupervised import WekaClusterer


def weka_evaluate(
    estimator: WekaPredictor | WekaClusterer,
    X: Any = None,
    y: Any = None,
    folds: int = 10,
    seed: int = 1,
    *,
    sample_weight: Any = None,
    test: Dataset | tuple[Any, Any] | None = None,
    costs: Any = None,
    split: float | None = None,
    engine: str = "auto",
) -> WekaEvaluation:
    """Cross-validate with Weka's own folds and statistics, like ``-x FOLDS -s SEED``.

    Parameters
    ----------
    estimator : WekaClassifier, WekaRegressor, J48, RandomForest, Logistic or WekaClusterer
        It is left as it is. Cross-validation trains new copies, also of one that is fitted. A
        clusterer has no folds: it learns from `X`, and its clusters are set against the classes.
    X : Dataset, or a DataFrame, array or sparse matrix of shape (n, features)
        The training rows. A Dataset comes alone, and brings its class and weights.
    y : array of shape (n,)
        Their classes or numbers. A fitted estimator with `test` needs neither `X` nor `y`, except
        for the relative errors.
    folds : int
        The number of folds.
    seed : int
        Weka's seed for the folds or the split.
    sample_weight : array of shape (n,), optional
        The weight of each row.
    test : Dataset or (X, y), optional
        Score on these rows, like ``-T``, with no folds. A fitted estimator is scored as it is, like
        ``-l``; another is first trained on `X` and `y`.
    costs : array or DataFrame of shape (classes, classes), optional
        The cost of each outcome, like ``-m``. It changes the scores, and not the training. As in
        `confusion_matrix`, a row is the true class and a column the predicted one, in the order of
        `y`'s categories, or else sorted. A DataFrame is matched by its names.
    split : float, optional
        Shuffle the rows by `seed`, train on this share of them, and score on the others, like
        ``-split-percentage``.
    engine : {"auto", "builder", "weka"}
        "weka" turns off the tree builder, which grows the same J48 and RandomForest faster.

    Returns
    -------
    WekaEvaluation
        With `summary`, `confusion_matrix`, `per_class`, `text`, `total_cost`, and each row's
        `predictions` and `probabilities`, whose columns are in the order of `classes_`. A
        clusterer's `confusion_matrix` is Weka's table of classes to clusters.

    Examples
    --------
    >>> import wekalr
    >>> data = wekalr.load("demo-commute")
    >>> best = [data.labels[index] for index in data.y.argmin(axis=1)]
    >>> result = wekalr.weka_evaluate(wekalr.J48(), data.X, best)
    >>> result.confusion_matrix.shape
    (4, 4)
    """
    _check_arguments(estimator, test, split, costs)
    check_choice("engine", engine, ENGINES)
    y, sample_weight = in_place_of_dataset(X, y, sample_weight)
    test_rows = (test, test.target, test.weights) if isinstance(test, Dataset) else test
    is_fitted = estimator.__sklearn_is_fitted__()
    if is_fitted and test_rows is not None:
        return _score_fitted(estimator, (X, y, sample_weight), test_rows, costs)
    if X is None or y is None:
        raise SettingError(
            "weka_evaluate needs a Dataset with a class, or X and y, or else a fitted estimator "
            "and test="
        )
    if test is None and not isinstance(estimator, WekaClusterer):
        _refuse_groups(X)
    if is_fitted:  # column numbers in the options were chosen for the columns that it was fitted on
        names = estimator._fitted_schema.names
        X = with_features_in_order(X, names) if isinstance(X, Dataset) else in_order_of(X, names)
    features = encode(estimator._typed(X), 1, takes_text=True, takes_sparse=True)
    n_rows = len(features)
    target = _target_of(estimator, y, n_rows)
    given = _Rows(features, target, check_weights(sample_weight, n_rows), _index(X, n_rows))
    if test_rows is not None:
        tested = _rows_like(estimator, features.schema, target, *test_rows)
        return _train_and_test(estimator, given, tested, costs, engine)
    if split is not None:
        return _train_and_test(estimator, *_percentage_split(given, split, seed), costs, engine)
    if isinstance(estimator, WekaClusterer):
        return _train_and_test(estimator, given, given, costs, engine)
    folds = check_count("folds", folds, 2)
    return _cross_validate(estimator, given, folds, check_count("the seed", seed, 0), costs, engine)


def _refuse_groups(X: Any) -> None:
    if isinstance(X, Dataset) and X.groups is not None:
        raise SettingError(
            f"the rows with the same {shown(X.groups.name)} belong together, and Weka's folds "
            "would put them on both sides. A study keeps them together; if they are independent, "
            "read the file with `group='none'`"
        )


def _check_arguments(estimator: Any, test: Any, split: Any, costs: Any) -> None:
    if not isinstance(estimator, WekaPredictor | WekaClusterer):
        raise SettingError(
            "weka_evaluate needs a Weka classifier, regressor or clusterer, not "
            f"{type(estimator).__name__}"
        )
    is_pair = isinstance(test, tuple | list) and len(test) == 2
    if test is not None and not is_pair and not isinstance(test, Dataset):
        raise SettingError("test must be a Dataset, or a pair of features and target like (X, y)")
    if split is not None and test is not None:
        raise SettingError("give either split or rows to test on, not both")
    if isinstance(estimator, WekaClusterer) and costs is not None:
        raise SettingError("a cost matrix does not apply to a clusterer")


@dataclass(frozen=True)
class _Rows:
    features: Features
    target: Target
    weights: Array
    index: pd.Index  # of all that the user gave
    places: Array | None = None  # of these in the index, if they are only some

    def take(self, rows: Array) -> "_Rows":
        target = replace(self.target, values=self.target.values[rows])
        return _Rows(self.features.take(rows), target, self.weights[rows], self.index, rows)

    def followed_by(self, other: "_Rows") -> "_Rows":
        cells = np.vstack([self.features.values, other.features.values])
        target = replace(self.target, values=np.append(self.target.values, other.target.values))
        weights = np.append(self.weights, other.weights)
        return _Rows(replace(self.features, values=cells), target, weights, self.index)

    def in_java(self, estimator: Any = None) -> TrainingInstances:
        column = getattr(estimator, "class_column", None)
        return TrainingInstances.of(self.features, self.target, self.weights, column)


def _target_of(estimator: WekaPredictor | WekaClusterer, y: Any, n_rows: int) -> Target:
    read = estimator._read_target if isinstance(estimator, WekaPredictor) else class_target
    return read(y, n_rows)


def _rows_like(
    estimator: Any, schema: Schema, target: Target, X: Any, y: Any, sample_weight: Any = None
) -> _Rows:
    """Return rows with the attributes and the classes of training."""
    features = encode_as(X, schema, type(estimator).__name__, takes_sparse=True)
    n_rows = len(features)
    weights = check_weights(sample_weight, n_rows)
    return _Rows(features, target_like(target, y, n_rows), weights, _index(X, n_rows))


def _percentage_split(given: _Rows, share: Any, seed: int) -> tuple[_Rows, _Rows]:
    if not isinstance(share, Real) or not 0 < float(share) < 1:
        raise SettingError(f"split is the share of rows that train, like 0.66; got {share!r}")
    data = given.in_java()
    rows = data.rows[shuffled_order(data.instances, check_count("the seed", seed, 0))]
    percent = round(100 * float(share), 10)  # as it would be typed
    size = floor(len(rows) * percent / 100 + 0.5)
    if not 0 < size < len(rows):
        raise SettingError(f"split={share} leaves none of the {len(rows)} rows on one side")
    return given.take(rows[:size]), given.take(rows[size:])


def _score_fitted(
    estimator: WekaPredictor | WekaClusterer, known: tuple[Any, Any, Any], test: Any, costs: Any
) -> WekaEvaluation:
    schema = estimator._fitted_schema
    trained_on = None
    if isinstance(estimator, WekaClusterer):
        target = class_target(test[1], len(test[1]))
    else:
        target = estimator._trained_target()
        if known[0] is not None:
            trained_on = _rows_like(estimator, schema, target, *known).in_java(estimator).instances
    tested = _rows_like(estimator, schema, target, *test)
    return _score_model(estimator, estimator._bridge_model, trained_on, tested, costs)


def _cross_validate(
    estimator: Any, given: _Rows, folds: int, seed: int, costs: Any, engine: str
) -> WekaEvaluation:
    data = given.in_java(estimator)
    if folds > len(data.rows):
        raise SettingError(f"there are more folds ({folds}) than rows ({len(data.rows)})")
    if _may_build(estimator, given, engine):
        drawn = folds_of_run(data.instances, folds, seed)
        splits = [(data.rows[train], data.rows[test]) for train, test in drawn]
        tested = np.concatenate([test for _, test in splits])
        built = interruptible(_by_builder, estimator, given, splits, costs, tested, given.index)
        if built is not None:
            return built
    cross_validate = _scoring(given.target, costs).cross_validate
    in_java = estimator._as_scheme(), data.instances, data.weighted
    return interruptible(cross_validate, *in_java, folds, seed, data.rows, given.index)


def _may_build(estimator: Any, training: _Rows, engine: str) -> bool:
    if engine == WEKA or not isinstance(estimator, WekaClassifierBase) or estimator.class_column:
        return False
    return java_learner(estimator._as_scheme()).takes(training.features)


def _by_builder(
    estimator: Any,
    given: _Rows,
    splits: list[tuple[Array, Array]],
    costs: Any,
    places: Array,
    index: pd.Index,
) -> WekaEvaluation | None:
    """Score with the tree builder's models; None if it does not cover one of them.

    `places` are those of the splits' test rows in `index`.
    """
    learner = java_learner(estimator._as_scheme())
    table = JavaTable(given.features, given.target.name)
    names = given.target.names
    assert names is not None

    def classes_of(rows: Array) -> Any:
        return classes_alone(given.target.values[rows], given.weights[rows], names)

    folds = []
    for train, test in splits:
        examples = train, given.target.values[train], given.weights[train]
        if (predict := learner.build(table, examples, names, test)) is None:
            return None
        folds.append((classes_of(train), classes_of(test), predict()))
    return _scoring(given.target, costs).of_probabilities(folds[0][0], folds, places, index)


def _train_and_test(
    estimator: Any, training: _Rows, test: _Rows, costs: Any, engine: str
) -> WekaEvaluation:
    if _may_build(estimator, training, engine) and not test.features.is_sparse:
        warn_if_not_counts(training.weights)
        tested = np.flatnonzero(test.weights)
        splits = [(np.flatnonzero(training.weights), len(training.weights) + tested)]
        places = tested if test.places is None else test.places[tested]
        both = training.followed_by(test)
        built = interruptible(_by_builder, estimator, both, splits, costs, places, test.index)
        if built is not None:
            return built

    kind: type[Model | Clusters] = Model
    if isinstance(estimator, WekaClusterer):
        kind = Clusters
        data = TrainingInstances.of(training.features, None, training.weights)
    else:
        data = training.in_java(estimator)
    model = interruptible(kind.train, estimator._as_scheme(), data.instances, data.weighted)
    return _score_model(estimator, model, data.instances, test, costs)


def _score_model(
    estimator: Any, model: Any, trained_on: Any, test: _Rows, costs: Any
) -> WekaEvaluation:
    data = test.in_java(estimator)
    scoring = _scoring(test.target, costs)
    rows = data.rows if test.places is None else test.places[data.rows]
    if isinstance(model, Clusters):
        return interruptible(scoring.match_clusters, model, data.instances, rows, test.index)
    return interruptible(scoring.test, model, trained_on, data.instances, rows, test.index)


def _scoring(target: Target, costs: Any) -> WekaScorer:
    return WekaScorer(target.classes, None if costs is None else _cost_matrix(costs, target))


def _index(X: Any, n_rows: int) -> pd.Index:
    return X.index if isinstance(X, pd.DataFrame) else pd.RangeIndex(n_rows)


def _cost_matrix(costs: Any, target: Target) -> Array:
    if (names := target.names) is None:
        raise SettingError("a cost matrix needs classes, and a regressor has none")
    wanted = f"costs must have a number for each pair of the {len(names)} classes {listed(names)}"
    try:
        if isinstance(costs, pd.DataFrame):
            costs = costs.rename(index=level_text, columns=level_text).loc[names, names]
        matrix = np.array(costs, float)
    except (KeyError, TypeError, ValueError) as error:
        raise SettingError(wanted) from error
    if matrix.shape != (len(names), len(names)) or not np.isfinite(matrix).all():
        raise SettingError(wanted)
    return matrix
