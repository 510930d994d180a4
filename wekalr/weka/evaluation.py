"""Scoring a Weka scheme as Weka's Explorer and command line do."""

from typing import Any

import numpy as np
import pandas as pd

from wekalr._utils.checks import check_count
from wekalr._utils.threads import interruptible
from wekalr._utils.types import Array
from wekalr.data.features import Schema, encode, encode_as, level_text
from wekalr.errors import SettingError, listed
from wekalr.learners.targets import Target, target_like
from wekalr.rankings.encodings import in_order_of
from wekalr.weka.bridge.evaluation import Scoring, WekaEvaluation
from wekalr.weka.bridge.models import Model
from wekalr.weka.estimators import TrainingRows, WekaPredictor


def weka_evaluate(
    estimator: WekaPredictor,
    X: Any = None,
    y: Any = None,
    folds: int = 10,
    seed: int = 1,
    *,
    sample_weight: Any = None,
    test: tuple[Any, Any] | None = None,
    costs: Any = None,
) -> WekaEvaluation:
    """Cross-validate with Weka's own folds and statistics, like ``-x FOLDS -s SEED``.

    Parameters
    ----------
    estimator : WekaClassifier, WekaRegressor, J48, RandomForest or Logistic
        It is left as it is. Cross-validation trains new copies, also of one that is fitted.
    X : DataFrame or array of shape (n, features)
    y : array of shape (n,)
        A fitted estimator with `test` needs neither, except for the relative errors.
    folds, seed : int
    sample_weight : array of shape (n,), optional
    test : (X, y), optional
        Score on these rows, like ``-T``, with no folds. A fitted estimator is scored as it is,
        like ``-l``; another is first trained on `X` and `y`.
    costs : array or DataFrame of shape (classes, classes), optional
        The cost of each outcome, like ``-m``. It changes the scores, and not the training. As in
        `confusion_matrix`, a row is the true class and a column the predicted one, in the order
        of `y`'s categories, or else sorted. A DataFrame is matched by its names.

    Returns
    -------
    WekaEvaluation
        With `summary`, `confusion_matrix`, `per_class`, `text`, `total_cost`, and each row's
        `predictions` and `probabilities`, whose columns are in the order of `classes_`.
    """
    if not isinstance(estimator, WekaPredictor):
        raise SettingError(
            f"weka_evaluate needs a Weka classifier or regressor, not {type(estimator).__name__}"
        )
    if test is not None and not (isinstance(test, tuple | list) and len(test) == 2):
        raise SettingError("test must be a pair of features and target, like test=(X, y)")
    is_fitted, column = estimator.__sklearn_is_fitted__(), estimator.class_column
    if is_fitted and test is not None:
        schema, target = estimator.schema, estimator.trained_target()
        known = None if X is None else _rows_like(estimator, schema, target, (X, y), sample_weight)
        rows = _rows_like(estimator, schema, target, test)
        return _tested(estimator.bridge_model, target, costs, known, rows, test[0])
    if X is None or y is None:
        raise SettingError("weka_evaluate needs X and y, or else a fitted estimator and test=")
    # Column numbers in the options were chosen for the columns that it was fitted on.
    features = encode(
        in_order_of(X, estimator.schema.names) if is_fitted else X, 1, takes_text=True
    )
    target = estimator.read_target(y, len(features))
    data = TrainingRows.of(features, target, sample_weight, column)
    scheme = estimator.scheme()
    if test is not None:
        rows = _rows_like(estimator, features.schema, target, test)
        model = interruptible(Model.train, scheme, data.instances, data.weighted)
        return _tested(model, target, costs, data, rows, test[0])
    if check_count("folds", folds, 2) > len(data.rows):
        raise SettingError(f"there are more folds ({folds}) than rows ({len(data.rows)})")
    return interruptible(
        _scoring(target, costs).cross_validate,
        *(scheme, data.instances, data.weighted, int(folds), check_count("the seed", seed, 0)),
        *(data.rows, _index(X, len(features))),
    )


def _rows_like(
    estimator: WekaPredictor,
    schema: Schema,
    target: Target,
    rows: tuple[Any, Any],
    sample_weight: Any = None,
) -> TrainingRows:
    """With the attributes and the classes of training."""
    features = encode_as(rows[0], schema, type(estimator).__name__)
    own = target_like(target, rows[1], len(features))
    return TrainingRows.of(features, own, sample_weight, estimator.class_column)


def _tested(
    model: Model, target: Target, costs: Any, known: TrainingRows | None, test: TrainingRows, X: Any
) -> WekaEvaluation:
    trained_on, index = None if known is None else known.instances, _index(X, len(test.rows))
    return interruptible(_scoring(target, costs).test, model, trained_on, test.instances, index)


def _scoring(target: Target, costs: Any) -> Scoring:
    return Scoring(target.classes, None if costs is None else _cost_matrix(costs, target))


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
