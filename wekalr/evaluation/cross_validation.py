"""Repeated cross-validation."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from wekalr._utils.checks import check_count
from wekalr._utils.progress import progress
from wekalr._utils.types import Array
from wekalr.bridge.versions import versions
from wekalr.data import transforms
from wekalr.data.dataset import Dataset
from wekalr.errors import DataError, SettingError, warn
from wekalr.evaluation.folds import Split, make_folds
from wekalr.evaluation.runner import SplitRunner, engine_name
from wekalr.metrics import METRICS, Truth
from wekalr.rankers.reduction.base import Reduction
from wekalr.rankings.encodings import consensus

Scores = dict[str, dict[str, float]]


@dataclass(frozen=True, eq=False, repr=False)
class Evaluation:
    """The result of `evaluate`. Printing gives a table.

    Attributes
    ----------
    scores : dict
        ``scores["kendall"]["mean"]`` and ``["sd"]`` (ddof 1), over all folds of all repetitions;
        likewise spearman, match and hamming, where they are defined.
    baseline : dict
        The same for always predicting the training rows' consensus (Borda) ranking.
    folds : DataFrame
        A row per fold: its repetition and number, both from 0, and its scores.
    predictions : ndarray of shape (repeats, n, m)
        The ranks predicted for each row while it was a test row.
    test_fold : ndarray of shape (repeats, n)
        The fold in which that was.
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

    def __repr__(self) -> str:
        lines = [f"{'metric':<10}{'mean':>8}{'sd':>8}{'baseline':>10}"]
        for name, score in self.scores.items():
            base = self.baseline[name]["mean"]
            lines.append(f"{name:<10}{score['mean']:>8.4f}{score['sd']:>8.4f}{base:>10.4f}")
        return "\n".join(lines)


def evaluate(
    ranker: Any,
    data: Dataset,
    folds: int = 10,
    repeats: int = 1,
    seed: int = 1,
    *,
    drop_labels: float = 0.0,
    n_jobs: int | None = None,
    engine: str = "auto",
) -> Evaluation:
    """Cross-validate a ranker. Every ranker gets the same folds for the same seed.

    Parameters
    ----------
    ranker : object with fit and predict
        It is copied for each fold. A pipeline with a selector selects inside each training fold.
    data : Dataset
    folds, repeats, seed : int
        Repetition r cuts ``default_rng([seed, r]).permutation(n)`` into unstratified folds.
    drop_labels : float
        Delete each training label with this probability. Test rows keep theirs.
    n_jobs : int, optional
        The number of threads. By default that of an LR2MC or RPC, else 1.
    engine : {"auto", "weka"}
        By default, wekalr's tree builder grows the models of J48 and RandomForest where it can.
        They equal Weka's to the bit. "weka" has Weka train every model.

    Returns
    -------
    Evaluation
    """
    if not isinstance(data, Dataset):
        raise SettingError("data must be a Dataset, from wekalr.load, wekalr.read or Dataset(X, y)")
    repetitions = [
        make_folds(len(data), folds, seed, r) for r in range(check_count("repeats", repeats))
    ]
    truth = _scorable_truth(data)
    if n_jobs is None and isinstance(ranker, Reduction):
        n_jobs = ranker.n_jobs
    training = transforms.without_labels(data, drop_labels, seed)
    runner = SplitRunner([ranker], training, n_jobs, engine)

    predictions = np.empty((repeats, len(data), len(data.labels)))
    test_fold = np.empty((repeats, len(data)), dtype=int)
    records, baseline_records, done = [], [], []
    with progress("Cross-validating", repeats * folds * runner.steps_per_split) as advance:
        for repetition, splits in enumerate(repetitions):
            (outcomes,) = runner.run(splits, advance)
            done += outcomes
            constant = np.empty(predictions.shape[1:])
            for fold, (split, outcome) in enumerate(zip(splits, outcomes, strict=True)):
                test = split.test
                predictions[repetition, test], test_fold[repetition, test] = outcome.ranks, fold
                constant[test] = consensus(training.rankings, data.weights * split.in_training)
            baseline_records += _fold_scores(truth, constant, splits)
            for fold, scores in enumerate(_fold_scores(truth, predictions[repetition], splits)):
                records.append(
                    {"repetition": repetition, "fold": fold, **scores, **outcomes[fold].record}
                )
    if empty := sum(np.isnan(record["kendall"]) for record in records):
        warn(
            f"{empty} of {len(records)} folds have no test row that orders a pair, and are left out"
        )
    scores, baseline = (_summary(found, truth) for found in (records, baseline_records))
    return Evaluation(
        scores,
        baseline,
        pd.DataFrame(records),
        predictions,
        test_fold,
        versions(),
        engine_name(done),
    )


def _scorable_truth(data: Dataset) -> Truth:
    truth = Truth(data.rankings, data.weights)
    if not truth.weights.any():
        raise DataError(f"no row of {data.name} orders a pair of labels")
    if undefined := [name for name in METRICS if name not in truth.metrics]:
        warn(
            f"{' and '.join(undefined)} are left out: they are not defined for ties or "
            "partial orders"
        )
    return truth


def _fold_scores(truth: Truth, ranks: Array, splits: list[Split]) -> list[dict[str, Any]]:
    by_row = truth.row_scores(ranks)
    tests = [split.test for split in splits]
    return [{name: truth.mean(found, test) for name, found in by_row.items()} for test in tests]


def _summary(records: list[dict[str, Any]], truth: Truth) -> Scores:
    summary = {}
    for name in truth.metrics:
        values = np.array([record[name] for record in records])
        values = values[~np.isnan(values)]
        sd = float(values.std(ddof=1)) if len(values) > 1 else float("nan")
        summary[name] = {"mean": float(values.mean()), "sd": sd}
    return summary
