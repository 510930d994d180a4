"""Scoring a ranker by cross-validation, or on rows set aside."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from numbers import Number
from typing import Any

import numpy as np
import pandas as pd

from wekalr._utils.checks import check_count
from wekalr._utils.listeners import progress
from wekalr._utils.notebook import as_html
from wekalr._utils.types import Array
from wekalr.base import predicts_ties
from wekalr.data import transforms
from wekalr.data.dataset import Dataset, check_dataset
from wekalr.data.row_info import RowSelection
from wekalr.errors import DataError, SettingError, counted, warn
from wekalr.evaluation.copies import Copies
from wekalr.evaluation.outcomes import Outcome, engine_name
from wekalr.evaluation.runner import SplitRunner
from wekalr.evaluation.scoring import FoldScores, Scoring
from wekalr.io.options import split_names
from wekalr.metrics import GAP_CLOSED, METRICS, Truth, chosen_metrics
from wekalr.rankers.reduction.base import Reduction
from wekalr.rankings.encodings import has_ties
from wekalr.splitting.folds import Split, folds_in_words, make_folds
from wekalr.splitting.given import given_splits, with_test_rows
from wekalr.weka.bridge.versions import versions

DEFAULT_FOLDS = 10
_COST_BASELINE = "For regret, the baseline takes the label of least mean cost."
Scores = dict[str, dict[str, float]]


@dataclass(frozen=True, eq=False)
class TestedFold:
    repetition: int
    fold: int
    test: RowSelection
    ranks: Array


@dataclass(frozen=True, eq=False, repr=False)
class Evaluation:
    """The result of `evaluate`. Printing gives a table.

    Attributes
    ----------
    scores : dict
        ``scores["kendall"]["mean"]`` and ``["sd"]`` (ddof 1), over all folds of all repetitions;
        likewise spearman, match and hamming, where they are defined. A ranker that was asked for
        ties has tau_x, kendall and match, and `metrics` chooses others. Data with costs also has
        regret and gap_closed, whose means are over all rows. With weights, counts or groups, each
        fold counts in a mean by the weight of its rows.
    baseline : dict
        The same for always predicting the training rows' `Consensus`, which has the best ties
        if the ranker was asked for any. For costs, it takes the label of least mean cost.
    folds : DataFrame
        A row per fold: its repetition and number, both from 0, and its scores.
    predictions : ndarray of shape (repeats, n, m)
        The ranks predicted for each row when it was first a test row; NaN if it never was. With
        `test`, the rows are those of `test`.
    test_fold : ndarray of shape (repeats, n)
        The fold in which that was, or -1.
    notes : list of str
        What was done about groups, counts and costs, and whether rows repeat.
    n_copies : int
        How many test rows, over all repetitions, repeat a training row in full although the
        features are continuous.
    without_copies : dict
        The `scores` of the other test rows; empty if there are no copies.
    versions : dict
        Of wekalr, Weka and Java. Java's is None if it was not started.
    engine : {"builder", "weka", "builder+weka"} or None
        What trained the models of a Weka learner; None if the ranker has none.
    """

    scores: Scores
    baseline: Scores
    folds: pd.DataFrame
    predictions: Array
    test_fold: Array
    versions: dict[str, str | None]
    engine: str | None
    notes: list[str]
    n_copies: int
    without_copies: Scores
    _tested: list[TestedFold]
    _fold_scores: FoldScores

    def __repr__(self) -> str:
        rows = [["metric", "mean", "sd", "baseline"]]
        for name, score in self.scores.items():
            figures = (score["mean"], score["sd"], self.baseline[name]["mean"])
            form = "z.4f" if name != "regret" else ".6g"  # costs come in any unit
            rows.append([name, *("-" if np.isnan(x) else format(x, form) for x in figures)])
        width = max(8, *(len(cell) + 1 for row in rows for cell in row[1:3]))
        lines = [f"{a:<10}{b:>{width}}{c:>{width}} {d:>{width + 1}}" for a, b, c, d in rows]
        return "\n".join([*lines, *self.notes])

    def _repr_html_(self) -> str:
        baseline = {name: score["mean"] for name, score in self.baseline.items()}
        table = pd.DataFrame(self.scores).T.assign(baseline=pd.Series(baseline))
        opening = f"{counted(len(self.folds), 'fold')}. The baseline always predicts the consensus."
        return as_html(table, " ".join([opening, *self.notes]))


def evaluate(
    ranker: Any,
    data: Dataset,
    folds: Any = DEFAULT_FOLDS,
    repeats: int = 1,
    seed: int = 1,
    *,
    drop_labels: float = 0.0,
    n_jobs: int | None = None,
    engine: str = "auto",
    metrics: str | Sequence[str] | None = None,
    test: Dataset | None = None,
) -> Evaluation:
    """Cross-validate a ranker. Every ranker gets the same folds for the same seed.

    Parameters
    ----------
    ranker : object with fit and predict
        It is copied for each fold. A pipeline with a selector selects inside each training fold.
    data : Dataset
        Its weights count in training and in scoring. Each of its groups stays in one fold, and
        where it has none, its counts are dealt among the folds.
    folds : int, array of shape (n,) or scikit-learn splitter
        A number of random, unstratified folds; or each row's fold; or an object whose `split` gives
        the training and test rows. Folds that cut through a group are refused.
    repeats : int
        How often to draw the folds anew.
    seed : int
        The seed of the folds, and of any labels deleted.
    drop_labels : float
        Delete each training label with this probability. Test rows keep theirs.
    n_jobs : int, optional
        The number of threads. By default that of an LR2MC or RPC, else 1.
    engine : {"auto", "builder", "weka"}
        By default, wekalr's tree builder grows the models of J48 and RandomForest where it can.
        Their predictions are exactly Weka's. "weka" has Weka train every model.
    metrics : list of str, optional
        The names of those in `wekalr.metrics` to report, in place of the usual ones.
    test : Dataset, optional
        Train once on all of `data`, and score on these rows. Features and labels go by name.

    Returns
    -------
    Evaluation
        The scores, those of the baseline, and each row's predictions.

    Examples
    --------
    >>> import wekalr
    >>> data = wekalr.load("demo-commute")
    >>> result = wekalr.evaluate(wekalr.LRT(), data, folds=5)
    >>> round(result.scores["kendall"]["mean"], 1), round(result.baseline["kendall"]["mean"], 1)
    (0.8, 0.4)
    """
    check_dataset(data)
    both, repetitions = _splits(data, folds, check_count("repeats", repeats), seed, test)
    scored = data if test is None else test
    first_scored = len(both) - len(scored)
    with_ties = predicts_ties(ranker)
    truth = Truth(both.row_info.take(np.arange(first_scored, len(both))))
    names = chosen_metrics(split_names(metrics, []), with_ties, truth.has_regret)
    names = _defined_metrics(names, truth, scored.name)
    if n_jobs is None and isinstance(ranker, Reduction):
        n_jobs = ranker.n_jobs
    training = transforms.without_labels(both, drop_labels, seed)
    runner = SplitRunner([ranker], training, n_jobs, engine)

    n_splits = sum(map(len, repetitions))
    with progress("Cross-validating", n_splits * runner.steps_per_split) as advance:
        by_repetition = [runner.run(splits, advance)[0] for splits in repetitions]
    outcomes = list(chain(*by_repetition))
    names = _defined_for_predictions(names, outcomes)

    parts = []
    baseline_parts = []
    tested = []
    records = []
    for repetition, (splits, repetition_outcomes) in enumerate(
        zip(repetitions, by_repetition, strict=True)
    ):
        scoring = Scoring(both, splits, training)
        parts.append(
            scoring.of_predictions([outcome.predicted for outcome in repetition_outcomes], names)
        )
        baseline_parts.append(scoring.of_baseline(names, with_ties))
        for fold, (split, outcome) in enumerate(zip(splits, repetition_outcomes, strict=True)):
            test_rows = RowSelection(split.test.rows - first_scored, split.test.counts)
            tested.append(TestedFold(repetition, fold, test_rows, outcome.predicted))
            records.append(outcome.record)
    scores = FoldScores.concat(parts)
    lead = scores.by_fold[names[0]]
    if names[0] != GAP_CLOSED and (n_empty := lead.isna().sum()):
        warn(f"{n_empty} of {n_splits} folds have no test row that orders a pair, and are left out")

    notes = folds_in_words(data, isinstance(folds, Number)) if test is None else []
    if "regret" in names or GAP_CLOSED in names:
        notes.append(_COST_BASELINE)
    n_copies, without_copies = _without_copies(both, list(chain(*repetitions)), outcomes, names)
    if n_copies:
        notes.append(_copies_in_words(n_copies, tested, without_copies))
    places = pd.DataFrame(
        [(tested_fold.repetition, tested_fold.fold) for tested_fold in tested],
        columns=["repetition", "fold"],
    )
    return Evaluation(
        scores.summary(),
        FoldScores.concat(baseline_parts).summary(),
        pd.concat([places, scores.by_fold, pd.DataFrame(records)], axis=1),
        *_predictions_by_row(tested, scored, len(both.labels)),
        versions(),
        engine_name(outcomes),
        notes,
        n_copies,
        without_copies,
        tested,
        scores,
    )


def _without_copies(
    data: Dataset, splits: list[Split], outcomes: list[Outcome], names: list[str]
) -> tuple[int, Scores]:
    """Return how many test rows are copies of training rows, and the scores of the others."""
    copies = Copies(data)
    n_copies = sum(int(copies.among_tests(split).sum()) for split in splits)
    by_row = [name for name in names if name != GAP_CLOSED] or ["regret"]
    if not n_copies:
        return 0, {}
    predictions = [outcome.predicted for outcome in outcomes]
    return n_copies, copies.scores_without(splits, predictions, by_row).summary()


def _copies_in_words(n_copies: int, tested: list[TestedFold], without_copies: Scores) -> str:
    n_tested = sum(len(fold.test.rows) for fold in tested)
    opening = f"{n_copies:,} of the {n_tested:,} test rows are copies of training rows."
    name, score = next(iter(without_copies.items()))
    if np.isnan(score["mean"]):
        return f"{opening} The scores may come from memory alone; give the copies one id."
    return f"{opening} Without them, {name} is {score['mean']:z.4f}."


def _splits(
    data: Dataset, folds: Any, repeats: int, seed: int, test: Dataset | None
) -> tuple[Dataset, list[list[Split]]]:
    """Return the rows to split, and each repetition's splits of them."""
    is_number = isinstance(folds, Number)
    if test is None and is_number:
        return data, [make_folds(data.row_info, folds, seed, r) for r in range(repeats)]
    if repeats > 1:
        raise SettingError("repeats needs a number of folds; a given split is the same every time")
    if test is None:
        return data, [given_splits(data, folds)]
    if not is_number or folds != DEFAULT_FOLDS:
        raise SettingError("give either folds or rows to test on, not both")
    check_dataset(test, "test")
    both, split = with_test_rows(data, test)
    return both, [[split]]


def _predictions_by_row(
    tested: list[TestedFold], data: Dataset, n_labels: int
) -> tuple[Array, Array]:
    shape = tested[-1].repetition + 1, len(data)
    predictions = np.full((*shape, n_labels), np.nan)
    test_fold = np.full(shape, -1)
    for fold in reversed(tested):
        predictions[fold.repetition, fold.test.rows] = fold.ranks
        test_fold[fold.repetition, fold.test.rows] = fold.fold
    return predictions, test_fold


def _defined_metrics(names: list[str], truth: Truth, data_name: str) -> list[str]:
    if not truth.counted("regret" if names[0] == GAP_CLOSED else names[0]).any():
        raise DataError(f"no row of {data_name} orders a pair of labels")
    undefined = [name for name in names if name not in (*truth.metrics, GAP_CLOSED)]
    return _leave_out(names, undefined, "ties or partial orders")


def _defined_for_predictions(names: list[str], outcomes: list[Outcome]) -> list[str]:
    if not any(has_ties(outcome.predicted).any() for outcome in outcomes):
        return names
    strict = [name for name in names if name in METRICS and METRICS[name].needs_strict_predictions]
    return _leave_out(names, strict, "predictions with ties")


def _leave_out(names: list[str], undefined: list[str], cause: str) -> list[str]:
    listed = " and ".join(undefined)
    verb = "are" if len(undefined) > 1 else "is"
    if undefined == names:
        raise SettingError(f"{listed} {verb} not defined for {cause}; choose kendall or tau_x")
    if undefined:
        warn(f"{listed} {verb} left out: not defined for {cause}")
    return [name for name in names if name not in undefined]
