"""The tree builder: all ten folds of `evaluate`, against the floor and scikit-learn's trees.

Those two are timed on the first folds, and scaled up to ten. On data with a flaw, all are.
"""

import tempfile
import warnings
from functools import partial
from pathlib import Path

import baselines
import numpy as np
from sklearn.ensemble import RandomForestClassifier
from sklearn.tree import DecisionTreeClassifier
from timing import race, report, warm_up

import wekalr
from wekalr.evaluation.outcomes import engine_name
from wekalr.evaluation.runner import SplitRunner
from wekalr.registry.factory import build_learner
from wekalr.splitting.folds import make_folds

# For each learner and dataset: the target over the floor, and the folds that the floor is timed on.
CASES = {
    "j48": {
        **{"glass": (6, 10), "segment": (12, 2), "cpu-small": (16, 2), "synthetic": (30, 3)},
        **{"weights": (4, 2), "deleted": (4, 1), "top-three": (4, 2), "blanks": (3, 1)},
    },
    "rf": {
        **{"glass": (9, 3), "segment": (10, 1), "cpu-small": (10, 1), "synthetic": (50, 1)},
        **{"weights": (7, 1), "deleted": (7, 1), "top-three": (7, 1), "blanks": (3, 1)},
    },
}
SKLEARN = {"j48": DecisionTreeClassifier(), "rf": RandomForestClassifier()}
# What makes segment like people's own data.
FLAWS = {
    "weights": lambda X, y, rng: {"weights": rng.lognormal(-0.125, 0.5, len(y))},
    "deleted": lambda X, y, rng: {"y": np.where(rng.random(y.shape) < 0.3, np.nan, y)},
    "top-three": lambda X, y, rng: {"y": np.minimum(y, 4)},
    "blanks": lambda X, y, rng: {"X": X.mask(rng.random(X.shape) < 0.05)},
}


def cross_validation(options) -> None:
    for learner in options.learners:
        for name in options.datasets or CASES[learner]:
            with tempfile.TemporaryDirectory() as folder:
                _cross_validation(name, learner, options, Path(folder))


def data_of(name: str) -> tuple[wekalr.Dataset, int]:
    if name == "synthetic":
        return wekalr.make_expected_utility(4000), 7
    if name not in FLAWS:
        return wekalr.load(name), 3
    clean = wekalr.load("segment")
    parts = {"X": clean.X, "y": clean.y} | FLAWS[name](clean.X, clean.y, np.random.default_rng(1))
    return wekalr.Dataset(parts.pop("X"), parts.pop("y"), **parts), 3


def _cross_validation(name: str, learner: str, options, folder: Path) -> None:
    data, k = data_of(name)
    (target, n_folds) = CASES[learner].get(name, (1, 1))
    X = data.X.to_numpy()
    splits = make_folds(data.row_info, 10, 1, 0)[: options.folds or n_folds]
    ranker = wekalr.LR2MC(build_learner(learner), k=k)

    def ours(n_jobs: int) -> np.ndarray:
        result = wekalr.evaluate(ranker, data, n_jobs=n_jobs)
        assert result.engine == "builder"
        return np.concatenate([result.predictions[0, split.test.rows] for split in splits])

    def on_first_folds() -> np.ndarray:
        (outcomes,) = SplitRunner([ranker], data).run(splits)
        assert engine_name(outcomes) == "builder"
        return np.concatenate([outcome.predicted for outcome in outcomes])

    def with_sklearn() -> None:
        with warnings.catch_warnings(action="ignore"):  # that there are many classes
            SplitRunner([wekalr.LR2MC(SKLEARN[learner], k=k)], data).run(splits)

    folds = [
        (
            X[rows],
            data.y[rows],
            X[split.test.rows],
            data.row_info.training_weights(split.train)[rows],
        )
        for split in splits
        for rows in [split.train.rows]
    ]
    floor = baselines.Floor(ranker.estimator._as_scheme().name, folder, folds, k)
    sample = wekalr.LR2MC(ranker.estimator, k=k, n_subsets=3)
    warm_up(
        lambda: floor.build(1 if learner == "rf" else floor.n_models),
        partial(SplitRunner([sample], data).run, splits),
        seconds=3,
    )
    if name in FLAWS:
        with floor.process:
            seconds = race({"floor": floor, "one": on_first_folds}, options.rounds)
        print(f" segment ({name}), {learner}, k = {k}; on {len(splits)} of 10 folds")
        report("the floor / one thread", *seconds.values(), f">= {target}")
        return
    contenders = {
        "floor": floor,
        "one": partial(ours, 1),
        "two": partial(ours, 2),
        "sklearn": with_sklearn,
    }
    with floor.process:
        seconds = race(contenders, options.rounds)
    scale = 10 / len(splits)
    print(f" {name}, {learner}, k = {k}; the baselines on {len(splits)} of 10 folds")
    report("the floor / one thread", scale * seconds["floor"], seconds["one"], f">= {target}")
    report("scikit-learn / one thread", scale * seconds["sklearn"], seconds["one"], ">= 1")
    report(
        "one core / two", seconds["one"], seconds["two"], ">= 1.7" if name == "cpu-small" else ""
    )
