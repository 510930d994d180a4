"""Scoring a Weka scheme as Weka's Explorer and command line do."""

from typing import Any

import numpy as np
import pandas as pd

from wekalr._utils.checks import check_count
from wekalr._utils.threads import interruptible
from wekalr._utils.types import Array
from wekalr.bridge.evaluation import Trial, WekaEvaluation
from wekalr.data.features import encode, encode_as, level_text
from wekalr.errors import SettingError, listed
from wekalr.learners.targets import Target, target_like
from wekalr.learners.weka import TrainingRows, WekaPredictor


def weka_evaluate(
    estimator: WekaPredictor,
    X: Any,
    y: Any,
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
        It is left as it is: new copies are trained.
    X : DataFrame or array of shape (n, features)
    y : array of shape (n,)
    folds, seed : int
    sample_weight : array of shape (n,), optional
    test : (X, y), optional
        Train once and score on these rows, like ``-T``. There are then no folds.
    costs : array or DataFrame of shape (classes, classes), optional
        The cost of each outcome, like ``-m``. It changes the scores, and not the training. As in
        `confusion_matrix`, a row is the true class and a column the predicted one, in the order
        of `y`'s categories, or else sorted. A DataFrame is matched by its names.

    Returns
    -------
    WekaEvaluation
        With `summary`, `confusion_matrix`, `per_class`, `text`, `total_cost`, and each row's
        `predictions` and `probabilities`.
    """
    if not isinstance(estimator, WekaPredictor):
        raise SettingError(
            f"weka_evaluate needs a Weka classifier or regressor, not {type(estimator).__name__}"
        )
    features = encode(X, 1, takes_text=True)
    target = estimator.read_target(y, len(features))
    data = TrainingRows.of(features, target, sample_weight)
    matrix = None if costs is None else _cost_matrix(costs, target)
    trial = Trial(estimator.scheme(), data.instances, data.weighted, target.classes, matrix)
    if test is None:
        if check_count("folds", folds, 2) > len(data.rows):
            raise SettingError(f"there are more folds ({folds}) than rows ({len(data.rows)})")
        seed, index = check_count("the seed", seed, 0), _index(X, len(features))
        return interruptible(trial.cross_validated, int(folds), seed, data.rows, index)
    if not isinstance(test, tuple | list) or len(test) != 2:
        raise SettingError("test must be a pair of features and target, like test=(X, y)")
    tested = encode_as(test[0], features.schema, type(estimator).__name__)
    rows = TrainingRows.of(tested, target_like(target, test[1], len(tested)), None)
    return interruptible(trial.tested, rows.instances, _index(test[0], len(tested)))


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
