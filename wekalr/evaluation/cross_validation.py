"""Scoring a ranker by cross-validation, or on rows set aside."""

from collections.abc import Sequence
from dataclasses import dataclass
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
from wekalr.data.people import Side
from wekalr.errors import DataError, SettingError, counted, warn
from wekalr.evaluation.runner import SplitRunner, engine_name
from wekalr.evaluation.scoring import CostGap, FoldScorer, consensus_for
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
    test: Side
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
        regret and gap_closed, whose means are over all rows.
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
        What was done about groups, counts and costs.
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
    tested: list[TestedFold]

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
        A number of random, unstratified folds; or each row's fold; or an object whose `split`
        gives the training and test rows. Folds that cut through a group are refused.
    repeats, seed : int
        How often to draw the folds anew, and from what.
    drop_labels : float
        Delete each training label with this probability. Test rows keep theirs.
    n_jobs : int, optional
        The number of threads. By default that of an LR2MC or RPC, else 1.
    engine : {"auto", "weka"}
        By default, wekalr's tree builder grows the models of J48 and RandomForest where it can.
        Their predictions are exactly Weka's. "weka" has Weka train every model.
    metrics : list of str, optional
        The names of those in `wekalr.metrics` to report, in place of the usual ones.
    test : Dataset, optional
        Train once on all of `data`, and score on these rows. Features and labels go by name.

    Returns
    -------
    Evaluation
    """
    check_dataset(data)
    both, repetitions = _splits(data, folds, check_count("repeats", repeats), seed, test)
    scored = data if test is None else test
    first_scored, with_ties = len(both) - len(scored), predicts_ties(ranker)
    costs = None if both.costs is None or scored.costs is None else both.costs[first_scored:]
    truth = Truth(both.rankings[first_scored:], scored.weights, costs)
    names = chosen_metrics(split_names(metrics, []), with_ties, truth.has_regret)
    names = _defined(names, truth, scored.name)
    if n_jobs is None and isinstance(ranker, Reduction):
        n_jobs = ranker.n_jobs
    training = transforms.without_labels(both, drop_labels, seed)
    runner = SplitRunner([ranker], training, n_jobs, engine)

    splits = [split for each in repetitions for split in each]
    with progress("Cross-validating", len(splits) * runner.steps_per_split) as advance:
        outcomes = [found for each in repetitions for found in runner.run(each, advance)[0]]
    if any(has_ties(outcome.predicted).any() for outcome in outcomes):
        strict = [
            name for name in names if name in METRICS and METRICS[name].needs_strict_predictions
        ]
        names = _without(names, strict, "predictions with ties")

    found, baseline, tested = [], [], []
    by_row = ["regret" if name == GAP_CLOSED else name for name in names]
    places = [(at, fold) for at, each in enumerate(repetitions) for fold in range(len(each))]
    for (repetition, fold), split, outcome in zip(places, splits, outcomes, strict=True):
        scorer = FoldScorer(both, split.test)
        scores = scorer.scores(outcome.predicted, by_row)
        found.append({"repetition": repetition, "fold": fold, **scores, **outcome.record})
        baseline.append(scorer.scores(consensus_for(training, split, with_ties), by_row))
        side = Side(split.test.rows - first_scored, split.test.counts)
        tested.append(TestedFold(repetition, fold, side, outcome.predicted))
    table, of_baseline, cost_weights = pd.DataFrame(found), pd.DataFrame(baseline), None
    if "regret" in by_row:
        gaps = [CostGap(both, training, each) for each in repetitions]
        of_baseline["regret"] = np.concatenate([gap.regrets for gap in gaps])
        cost_weights = np.concatenate([gap.weights for gap in gaps])
        for scored_folds in (table, of_baseline):
            scored_folds[GAP_CLOSED] = _gap_closed(scored_folds, gaps)
    if empty := table[by_row[0]].isna().sum():
        warn(f"{empty} of {len(found)} folds have no test row that orders a pair, and are left out")
    notes = folds_in_words(data, isinstance(folds, Number)) if test is None else []
    return Evaluation(
        _summary(table[names], cost_weights),
        _summary(of_baseline.reindex(columns=names), cost_weights),
        table,
        *_by_row(tested, scored, len(both.labels)),
        versions(),
        engine_name(outcomes),
        notes + [_COST_BASELINE] * ("regret" in by_row),
        tested,
    )


def _splits(
    data: Dataset, folds: Any, repeats: int, seed: int, test: Dataset | None
) -> tuple[Dataset, list[list[Split]]]:
    """The rows to split, and each repetition's splits of them."""
    is_number = isinstance(folds, Number)
    if test is None and is_number:
        return data, [make_folds(data.people, folds, seed, r) for r in range(repeats)]
    if repeats > 1:
        raise SettingError("repeats needs a number of folds; a given split is the same every time")
    if test is None:
        return data, [given_splits(data, folds)]
    if not is_number or folds != DEFAULT_FOLDS:
        raise SettingError("give either folds or rows to test on, not both")
    check_dataset(test, "test")
    both, split = with_test_rows(data, test)
    return both, [[split]]


def _gap_closed(folds: pd.DataFrame, gaps: list[CostGap]) -> Array:
    regrets = np.split(folds["regret"].to_numpy(), len(gaps))
    return np.concatenate([gap.closed(own) for gap, own in zip(gaps, regrets, strict=True)])


def _by_row(tested: list[TestedFold], data: Dataset, n_labels: int) -> tuple[Array, Array]:
    shape = tested[-1].repetition + 1, len(data)
    predictions, test_fold = np.full((*shape, n_labels), np.nan), np.full(shape, -1)
    for each in reversed(tested):
        predictions[each.repetition, each.test.rows] = each.ranks
        test_fold[each.repetition, each.test.rows] = each.fold
    return predictions, test_fold


def _defined(names: list[str], truth: Truth, data_name: str) -> list[str]:
    if not truth.counted("regret" if names[0] == GAP_CLOSED else names[0]).any():
        raise DataError(f"no row of {data_name} orders a pair of labels")
    undefined = [name for name in names if name not in (*truth.metrics, GAP_CLOSED)]
    return _without(names, undefined, "ties or partial orders")


def _without(names: list[str], undefined: list[str], cause: str) -> list[str]:
    listed, verb = " and ".join(undefined), "are" if len(undefined) > 1 else "is"
    if undefined == names:
        raise SettingError(f"{listed} {verb} not defined for {cause}; choose kendall or tau_x")
    if undefined:
        warn(f"{listed} {verb} left out: not defined for {cause}")
    return [name for name in names if name not in undefined]


def _summary(folds: pd.DataFrame, cost_weights: Array | None) -> Scores:
    found = {
        str(name): {"mean": float(scores.mean()), "sd": float(scores.std())}
        for name, scores in folds.items()
    }
    if "regret" in found:  # a few rows make up most of it, so no fold's rows may count for more
        found["regret"]["mean"] = float(np.average(folds["regret"].fillna(0), weights=cost_weights))
    return found
