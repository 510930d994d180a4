"""A ranker that picks its parameters by cross-validation on its training rows."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, clone
from sklearn.utils.metaestimators import available_if

from wekalr._utils.checks import check_choice
from wekalr._utils.listeners import progress
from wekalr._utils.shapes import list_of
from wekalr._utils.stored import stored
from wekalr._utils.types import Array
from wekalr.base import (
    Ranker,
    Training,
    gives_pairwise,
    heeds_the_offer,
    predict_pairwise,
    predicts_ties,
    steps_of,
)
from wekalr.data.dataset import Dataset
from wekalr.errors import DataError, SettingError
from wekalr.evaluation.experimenter import experimenter_folds
from wekalr.evaluation.goals import LOWER_IS_BETTER, goal_of
from wekalr.evaluation.outcomes import SpotCheck
from wekalr.evaluation.runner import Choice, MetaRanker, SplitRunner, check_ranker
from wekalr.evaluation.scoring import Scoring
from wekalr.learners.fitting import fit_on
from wekalr.metrics import ALL_METRICS, Truth, chosen_metrics
from wekalr.rankings.encodings import has_ties
from wekalr.splitting.folds import inner_folds

Grid = Mapping[str, Sequence[Any]]


class Alternatives(BaseEstimator):  # type: ignore[misc]
    """Stands in for a ranker that has no `set_params`: each combination, with what it gives."""

    def __init__(self, made: list[tuple[dict[str, Any], Any]]) -> None:
        self.made = made


def check_grid(grid: Any, fixed: Iterable[str]) -> None:
    if not grid or not all(isinstance(values, list) and values for values in grid.values()):
        raise SettingError("tune needs a list of values for each name, like {k = [2, 3]}")
    if repeated := set(grid) & set(fixed):
        raise SettingError(f"{min(repeated)} cannot be tuned here, as it is fixed for the ranker")


def tuned_among(
    make: Callable[[dict[str, Any]], Any],
    grid: Grid,
    fixed: Iterable[str],
    seed: int,
    n_jobs: int | None = None,
) -> "Tuned":
    check_grid(grid, fixed)
    made = [(chosen, make(chosen)) for chosen in Tuned(None, grid)._combinations()]
    return Tuned(Alternatives(made), grid, random_state=seed, n_jobs=n_jobs)


def _gives_pairwise(tuned: "Tuned") -> bool:
    return gives_pairwise(getattr(tuned, "best_estimator_", tuned.ranker))


@stored("Tuned", "labels_", "best_estimator_", best_params_=dict, candidates_=list_of(dict))
class Tuned(MetaRanker):
    """Tries each combination of parameters by shuffled cross-validation, and keeps the best.

    The inner folds are those of `evaluate` on the training rows, so they keep groups whole. Of
    equally good combinations the first wins. The winner is then fitted to all training rows.

    Parameters
    ----------
    ranker : ranker
        The ranker to tune, or a Pipeline that ends in one.
    grid : dict of str to list, or a list of such
        The values to try, by parameter names as `set_params` takes them.
    folds : int
        The number of inner folds.
    metric : str, optional
        One of `wekalr.metrics`. By default tau_x if ties are asked for, regret if the data has
        costs, and else kendall.
    random_state : int
        The seed of the inner folds.
    n_jobs : int, optional
        The number of threads; -1 is every core. It never changes the result.

    Attributes
    ----------
    best_params_ : dict
        The combination that won.
    best_estimator_ : ranker
        The ranker with that combination, fitted to all rows.
    candidates_ : list of dict
        For each combination: its `params`, the `metric` and its mean `score`.
    labels_ : list of str
        The names of the labels, in the order of the predictions' columns.

    References
    ----------
    Cawley and Talbot, "On over-fitting in model selection and subsequent selection bias in
    performance evaluation", JMLR 11, 2010.

    Examples
    --------
    >>> import wekalr
    >>> data = wekalr.load("demo-commute")
    >>> wekalr.Tuned(wekalr.LRT(), {"max_depth": [1, 5]}).fit(data).best_params_
    {'max_depth': 5}
    """

    def __init__(
        self,
        ranker: Any,
        grid: Grid | Sequence[Grid],
        *,
        folds: int = 5,
        metric: str | None = None,
        random_state: int = 1,
        n_jobs: int | None = None,
    ) -> None:
        self.ranker = ranker
        self.grid = grid
        self.folds = folds
        self.metric = metric
        self.random_state = random_state
        self.n_jobs = n_jobs

    def _combinations(self) -> list[dict[str, Any]]:
        from sklearn.model_selection import ParameterGrid  # slow to import

        try:
            combinations = list(ParameterGrid(self.grid))
        except (TypeError, ValueError) as error:
            raise SettingError(
                f"the grid must give a list of values for each name: {error}"
            ) from error
        if not combinations:
            raise SettingError("the grid is empty")
        return combinations

    def _ranker_with(self, parameters: dict[str, Any]) -> Any:
        if isinstance(self.ranker, Alternatives):
            made = (
                ranker
                for combination, ranker in self.ranker.made
                if repr(combination) == repr(parameters)
            )
            return clone(next(made), safe=False)
        check_ranker(self.ranker)
        try:
            return clone(self.ranker).set_params(**clone(parameters, safe=False))
        except (TypeError, ValueError, AttributeError) as error:
            raise SettingError(f"cannot tune {', '.join(parameters)}: {error}") from error

    def _candidates(self) -> list[Any]:
        return [self._ranker_with(parameters) for parameters in self._combinations()]

    @property
    def _predicts_ties(self) -> bool:
        return any(map(predicts_ties, self._candidates()))

    def _check_settings(self, n_labels: int | None = None) -> None:
        super()._check_settings(n_labels)
        check_choice("metric", self._metric(False), ALL_METRICS)

    def _metric(self, with_costs: bool) -> str:
        usual = "regret" if with_costs else "kendall"
        return self.metric or ("tau_x" if self._predicts_ties else usual)

    def _is_approximate(self, n_labels: int) -> bool:
        lasts = [steps_of(ranker)[-1] for ranker in self._candidates()]
        return any(isinstance(last, Ranker) and last._is_approximate(n_labels) for last in lasts)

    def _fold_record(self) -> dict[str, Any]:
        return {"choice": in_words(self.best_params_)}

    def _scored(
        self, data: Dataset, engine: str, check: SpotCheck | None = None
    ) -> tuple[list[dict[str, Any]], frozenset[str]]:
        """Return each combination with its score, and what trained their Weka models."""
        self._check_settings(len(data.labels) or None)
        if data.labels:
            metric = self._metric_for(data)
            splits = inner_folds(data.row_info, self.folds, self.random_state)
        else:
            metric = goal_of(data).usual[0]
            splits = experimenter_folds(data, self.folds, self.random_state, 0)
        runner = SplitRunner(self._candidates(), data, self.n_jobs, engine, check)
        with progress("Tuning", len(splits) * runner.steps_per_split) as advance:
            by_candidate = runner.run(splits, advance)

        scoring = Scoring(data, splits)
        needs_strict = metric in ALL_METRICS and ALL_METRICS[metric].needs_strict_predictions
        scored = []
        for parameters, outcomes in zip(self._combinations(), by_candidate, strict=True):
            predictions = [outcome.predicted for outcome in outcomes]
            if needs_strict and any(has_ties(predicted).any() for predicted in predictions):
                raise DataError(f"cannot tune for {metric}: it is not defined for predicted ties")
            score = scoring.of_predictions(predictions, [metric]).mean(metric)
            scored.append({"params": parameters, "metric": metric, "score": score})
        engines = (name for outcomes in by_candidate for each in outcomes for name in each.engines)
        return scored, frozenset(engines)

    def _metric_for(self, data: Dataset) -> str:
        truth = Truth(data.row_info)
        (metric,) = chosen_metrics([self._metric(truth.has_regret)], with_costs=truth.has_regret)
        if metric not in truth.metrics:
            raise DataError(
                f"cannot tune for {metric}: it is not defined for ties or partial orders"
            )
        if (size := data.row_info.size) < self.folds:
            raise DataError(f"tuning has more folds ({self.folds}) than n_samples={size} rows")
        return metric

    def _choose(self, data: Dataset, engine: str, check: SpotCheck | None) -> Choice:
        scored, engines = self._scored(data, engine, check)
        best = _best_of(scored)
        return Choice(self._ranker_with(best), {"choice": in_words(best)}, engines)

    def _fit(self, training: Training) -> None:
        data = training.to_dataset(training.features.to_frame())
        self.candidates_, _ = self._scored(data, "auto")
        self.best_params_ = _best_of(self.candidates_)
        self.best_estimator_ = fit_on(self._ranker_with(self.best_params_), data)

    @heeds_the_offer
    def predict(self, X: Any) -> Array:
        rows = self._read_features(X).to_frame()
        return np.asarray(self.best_estimator_.predict(rows))

    @available_if(_gives_pairwise)  # type: ignore[untyped-decorator]
    @heeds_the_offer
    def predict_pairwise(self, X: Any) -> Array:
        """Predict, by the best ranker, how likely each label is to precede each other one.

        Parameters
        ----------
        X : Dataset, or a DataFrame or array of shape (n, features)
            The rows to predict. Columns with names are matched by name.

        Returns
        -------
        ndarray of shape (n, m, m)
            At ``[row, a, b]``, the probability that label a precedes label b.
        """
        rows = self._read_features(X).to_frame()
        return predict_pairwise(self.best_estimator_, rows)

    def describe(self) -> str:
        """Describe each combination that was tried, its score, and the one chosen.

        Returns
        -------
        str
            The description, in lines that are ready to print.
        """
        self._check_fitted()
        lines = [
            f"{candidate['score']:>8.4f}  {in_words(candidate['params'])}"
            for candidate in self.candidates_
        ]
        metrics = (candidate.get("metric", self._metric(False)) for candidate in self.candidates_)
        heading = f"{next(metrics, ''):>8}  parameters"
        return "\n".join([heading, *lines, f"Chosen: {in_words(self.best_params_)}"])


def _best_of(candidates: list[dict[str, Any]]) -> dict[str, Any]:
    best = min if candidates[0]["metric"] in LOWER_IS_BETTER else max
    return dict(best(candidates, key=_rounded_score)["params"])


def _rounded_score(candidate: dict[str, Any]) -> float:
    """Return a score without its last bits, in which equal ones may differ."""
    score = candidate["score"]
    return float(f"{score:.12g}" if candidate["metric"] == "regret" else round(score, 12))


def in_words(parameters: dict[str, Any]) -> str:
    texts = (f"{name}={' '.join(str(value).split())}" for name, value in parameters.items())
    return ", ".join(texts) or "the ranker as given"
