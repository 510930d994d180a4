"""Training on some rows and predicting others: for `evaluate`, `Tuned` and the studies."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from sklearn.base import clone
from sklearn.pipeline import Pipeline

from wekalr._utils.checks import check_choice, check_count
from wekalr._utils.clock import Stopwatch
from wekalr._utils.types import Array
from wekalr.base import Estimator, Ranker, steps_of, wekalr_steps
from wekalr.data.dataset import Dataset, part_of
from wekalr.data.row_info import RowSelection
from wekalr.errors import SettingError
from wekalr.evaluation.ordinary_fitting import OrdinaryFitter
from wekalr.evaluation.outcomes import Outcome, SpotCheck, engines_in
from wekalr.evaluation.sanity import check_are_ranks, check_not_inverted
from wekalr.evaluation.subset_pool import ModelKey, SubsetPool
from wekalr.learners.fitting import are_plain_selectors, fit_on, selected
from wekalr.metrics import check_predictions
from wekalr.rankers.reduction.base import Reduction, as_reduction, with_engine
from wekalr.rankings.encodings import in_order_of
from wekalr.rankings.offers import ranks_on_offer
from wekalr.rankings.problems import nothing_to_learn
from wekalr.splitting.folds import Split
from wekalr.splitting.loop import run_on_splits
from wekalr.weka.bridge.subproblems import BUILDER, ENGINES, Vote

_ROWS_CHECKED = 500


@dataclass(frozen=True)
class Choice:
    ranker: Any  # not fitted
    record: dict[str, Any]
    engines: frozenset[str]


class MetaRanker(Ranker):
    """A ranker that only chooses another, which the loop can then run in its own fast way."""

    folds: int
    random_state: int

    def _candidates(self) -> list[Any]:
        raise NotImplementedError

    def _check_settings(self, n_labels: int | None = None) -> None:
        super()._check_settings()
        check_count("folds", self.folds, 2)
        check_count("random_state", self.random_state, 0)
        for ranker in self._candidates():
            check_ranker(ranker)
            for step in wekalr_steps(ranker):
                step._check_settings(n_labels)

    def _choose(self, data: Dataset, engine: str, check: SpotCheck | None) -> Choice:
        raise NotImplementedError


def check_ranker(ranker: Any) -> None:
    if isinstance(ranker, type) or not (hasattr(ranker, "fit") and hasattr(ranker, "predict")):
        raise SettingError(
            f"a ranker is an object with fit and predict, like LR2MC(); got {ranker!r}"
        )


class SplitRunner:
    """Runs rankers, classifiers or regressors on splits of one dataset.

    Reductions go through one pool of subset models.
    """

    def __init__(
        self,
        rankers: Sequence[Any],
        data: Dataset,
        n_jobs: int | None = None,
        engine: str = "auto",
        check: SpotCheck | None = None,
        fitter: OrdinaryFitter | None = None,
    ) -> None:
        """Plan the subset models. `fitter` is an earlier runner's, for the same ordinary data."""
        check_choice("engine", engine, ENGINES)
        self._rankers = rankers
        self._data = data
        self._n_jobs = n_jobs
        self._engine = engine
        self._check = check
        self._pool = SubsetPool(data, engine)
        self._fitter = None if data.labels else fitter or OrdinaryFitter(data, engine)
        self._reductions: dict[int, tuple[Reduction, list[ModelKey]]] = {}
        for index, ranker in enumerate(rankers):
            check_ranker(ranker)
            if (reduction := as_reduction(ranker)) is not None:
                self._reductions[index] = reduction, self._pool.add(reduction)

    @property
    def steps_per_split(self) -> int:
        return self._pool.n_models + len(self._rankers)

    def run(
        self, splits: Sequence[Split], advance: Callable[[], None] = lambda: None
    ) -> list[list[Outcome]]:
        """Return, for each ranker, its outcome on each split."""
        step = self._pool.splits_at_once(splits, self._n_jobs)
        outcomes: list[list[Outcome]] = [[] for _ in self._rankers]
        for start in range(0, len(splits), step):
            batch = self._run_together(splits[start : start + step], advance)
            for so_far, new in zip(outcomes, batch, strict=True):
                so_far += new
        return outcomes

    def _run_together(
        self, splits: Sequence[Split], advance: Callable[[], None]
    ) -> list[list[Outcome]]:
        votes = self._pool.votes(splits, self._n_jobs, advance)
        check = self._check
        built = [task for task, vote in votes.items() if vote.engine == BUILDER]
        if check is not None and built and check.is_due:
            key, split = built[check.seed % len(built)]
            with check.comparing():
                self._pool.check_engines(key, split)

        def finish(index: int, split: Split) -> Outcome:
            if index in self._reductions:
                reduction, keys = self._reductions[index]
                outcome = self._combine(reduction, [votes[key, split] for key in keys], split)
            else:
                outcome = self._run_alone(self._rankers[index], split)
            if not self._data.labels or self._data.available is None:
                return outcome
            available = self._data.available[split.test.rows]
            return replace(outcome, predicted=ranks_on_offer(outcome.predicted, available))

        return run_on_splits(finish, range(len(self._rankers)), splits, self._n_jobs, advance)

    def _combine(self, reduction: Reduction, votes: list[Vote], split: Split) -> Outcome:
        watch = Stopwatch()
        outputs = [vote.output for vote in votes if vote.output is not None]
        n_labels = len(self._data.labels)
        if not outputs:
            raise nothing_to_learn(reduction._plan(n_labels).incomplete)
        ranks = reduction._combine_in_batches(outputs, len(split.test.rows), n_labels)
        predicting = watch.lap() + sum(vote.predict_seconds for vote in votes)
        engines = frozenset(vote.engine for vote in votes if vote.engine)
        return Outcome(ranks, sum(vote.fit_seconds for vote in votes), predicting, engines)

    def _run_alone(self, ranker: Any, split: Split) -> Outcome:
        """Run a ranker that is not in the pool.

        If it chooses another ranker, or features, it does so on the training rows first.
        """
        data = self._data
        watch = Stopwatch()
        n_jobs = None
        if isinstance(ranker, MetaRanker) and ranker._is_library_class:
            choice = ranker._choose(part_of(data, split.train), self._engine, self._check)
        elif _selects_then_reduces(ranker):
            head = steps_of(clone(ranker[:-1]))
            n_jobs = ranker[-1].n_jobs
            data = selected(head, part_of(data, split.train), data)
            choice = Choice(ranker[-1], head[0]._fold_record(), frozenset())
        elif self._fitter is not None:
            return self._fitter.fit_and_predict(ranker, split, self._check)
        else:
            return self._fit_and_predict(ranker, split)
        choosing = watch.lap()
        runner = SplitRunner([choice.ranker], data, n_jobs, self._engine, self._check, self._fitter)
        ((outcome,),) = runner.run([split])
        return replace(
            outcome,
            fit_seconds=choosing + outcome.fit_seconds,
            engines=choice.engines | outcome.engines,
            record=outcome.record | choice.record,
        )

    def _fit_and_predict(self, ranker: Any, split: Split) -> Outcome:
        data = self._data
        watch = Stopwatch()
        fitted = fit_on(clone(ranker, safe=False), part_of(data, split.train))
        fitting = watch.lap()
        ranks = predict_ranks(fitted, data.X.iloc[split.test.rows], data.labels)
        predicting = watch.lap()
        last = steps_of(fitted)[-1]
        is_ours = isinstance(last, Ranker) and last._is_library_class
        if not is_ours and not getattr(last, "trust_order", False):
            rows = split.train.rows[:: len(split.train.rows) // _ROWS_CHECKED + 1]
            check_not_inverted(
                (data.rankings[split.test.rows], ranks),
                lambda: (
                    data.rankings[rows],
                    predict_ranks(fitted, data.X.iloc[rows], data.labels),
                ),
            )
        return Outcome(ranks, fitting, predicting, engines_in(fitted), _record_of(fitted))


def fitted_on(ranker: Any, data: Dataset, train: RowSelection) -> Any:
    """Return a copy that is fitted to some rows, and will be thrown away."""
    return fit_on(with_engine(clone(ranker, safe=False), BUILDER), part_of(data, train))


def predict_ranks(fitted: Any, X: Any, labels: list[str]) -> Array:
    ranks = check_predictions(in_order_of(fitted.predict(X), labels), (len(X), len(labels)))
    check_are_ranks(ranks)
    return ranks


def _selects_then_reduces(ranker: Any) -> bool:
    if type(ranker) is not Pipeline or len(ranker) < 2 or as_reduction(ranker[-1]) is None:
        return False
    return are_plain_selectors([step for _, step in ranker.steps[:-1]])


def _record_of(fitted: Any) -> dict[str, Any]:
    """Return what a pipeline's two ends note. A selector further in names no column of the data."""
    steps = steps_of(fitted)
    ends = [step for step in (steps[0], steps[-1]) if isinstance(step, Estimator)]
    return {name: value for step in ends for name, value in step._fold_record().items()}
