"""Repeated cross-validation."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from wekalr._utils.checks import check_count
from wekalr._utils.notebook import as_html
from wekalr._utils.progress import progress
from wekalr._utils.types import Array
from wekalr.base import predicts_ties
from wekalr.bridge.versions import versions
from wekalr.data import transforms
from wekalr.data.dataset import Dataset, check_dataset
from wekalr.errors import DataError, SettingError, warn
from wekalr.evaluation.folds import Split, make_folds
from wekalr.evaluation.runner import SplitRunner, engine_name
from wekalr.io.options import split_names
from wekalr.metrics import METRICS, Truth, chosen_metrics
from wekalr.rankers.reduction.base import Reduction
from wekalr.rankings.decoding import consensus_by
from wekalr.rankings.encodings import has_ties

Scores = dict[str, dict[str, float]]


@dataclass(frozen=True, eq=False, repr=False)
class Evaluation:
    """The result of `evaluate`. Printing gives a table.

    Attributes
    ----------
    scores : dict
        ``scores["kendall"]["mean"]`` and ``["sd"]`` (ddof 1), over all folds of all repetitions;
        likewise spearman, match and hamming, where they are defined. A ranker that was asked for
        ties has tau_x, kendall and match, and `metrics` chooses others.
    baseline : dict
        The same for always predicting the training rows' `Consensus`, which has the best ties
        if the ranker was asked for any.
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

    def _repr_html_(self) -> str:
        baseline = {name: score["mean"] for name, score in self.baseline.items()}
        table = pd.DataFrame(self.scores).T.assign(baseline=pd.Series(baseline))
        return as_html(
            table, f"{len(self.folds)} folds. The baseline always predicts the consensus."
        )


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
    metrics: str | Sequence[str] | None = None,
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
    metrics : list of str, optional
        The names of those in `wekalr.metrics` to report, in place of the usual ones.

    Returns
    -------
    Evaluation
    """
    check_dataset(data)
    repetitions = [
        make_folds(len(data), folds, seed, r) for r in range(check_count("repeats", repeats))
    ]
    with_ties, truth = predicts_ties(ranker), Truth(data.rankings, data.weights)
    names = _defined(chosen_metrics(split_names(metrics, []), with_ties), truth, data.name)
    if n_jobs is None and isinstance(ranker, Reduction):
        n_jobs = ranker.n_jobs
    training = transforms.without_labels(data, drop_labels, seed)
    runner = SplitRunner([ranker], training, n_jobs, engine)

    predictions = np.empty((repeats, len(data), len(data.labels)))
    test_fold = np.empty((repeats, len(data)), dtype=int)
    constant, done = np.empty(predictions.shape), []
    with progress("Cross-validating", repeats * folds * runner.steps_per_split) as advance:
        for repetition, splits in enumerate(repetitions):
            (outcomes,) = runner.run(splits, advance)
            done += outcomes
            for fold, (split, outcome) in enumerate(zip(splits, outcomes, strict=True)):
                test, weights = split.test, data.weights * split.in_training
                predictions[repetition, test], test_fold[repetition, test] = outcome.ranks, fold
                constant[repetition, test] = consensus_by(
                    "best" if with_ties else "never", training.rankings, weights
                )
    if has_ties(predictions.reshape(-1, len(data.labels))).any():
        strict = [name for name in names if METRICS[name].needs_strict_predictions]
        names = _without(names, strict, "predictions with ties")
    found, baseline = (
        _fold_scores(truth, names, ranks, repetitions) for ranks in (predictions, constant)
    )
    if empty := found[names[0]].isna().sum():
        warn(f"{empty} of {len(found)} folds have no test row that orders a pair, and are left out")
    return Evaluation(
        _summary(found[names]),
        _summary(baseline[names]),
        found.join(pd.DataFrame([outcome.record for outcome in done])),
        predictions,
        test_fold,
        versions(),
        engine_name(done),
    )


def _defined(names: list[str], truth: Truth, data_name: str) -> list[str]:
    if not truth.counted(names[0]).any():
        raise DataError(f"no row of {data_name} orders a pair of labels")
    undefined = [name for name in names if name not in truth.metrics]
    return _without(names, undefined, "ties or partial orders")


def _without(names: list[str], undefined: list[str], cause: str) -> list[str]:
    listed, verb = " and ".join(undefined), "are" if len(undefined) > 1 else "is"
    if undefined == names:
        raise SettingError(f"{listed} {verb} not defined for {cause}; choose kendall or tau_x")
    if undefined:
        warn(f"{listed} {verb} left out: not defined for {cause}")
    return [name for name in names if name not in undefined]


def _fold_scores(
    truth: Truth, names: list[str], ranks: Array, repetitions: list[list[Split]]
) -> pd.DataFrame:
    records = []
    for repetition, splits in enumerate(repetitions):
        by_row = truth.row_scores(ranks[repetition], names)
        for fold, split in enumerate(splits):
            scores = {name: truth.mean(found, split.test) for name, found in by_row.items()}
            records.append({"repetition": repetition, "fold": fold, **scores})
    return pd.DataFrame(records, columns=["repetition", "fold", *names])


def _summary(folds: pd.DataFrame) -> Scores:
    return {
        str(name): {"mean": float(scores.mean()), "sd": float(scores.std())}
        for name, scores in folds.items()
    }
