"""Print the calibration figures of docs/uncertainty.md. Needs the benchmarks.

Each set is cut in two at random, and at most 2,000 rows of each half are used.
"""

import numpy as np
import pandas as pd

import wekalr

SETS = (
    "authorship",
    "bodyfat",
    "calhousing",
    "cpu-small",
    "housing",
    "segment",
    "stock",
    "vehicle",
)
RANKERS = {"RPC": wekalr.RPC(), "LR2MC": wekalr.LR2MC(), "forest": wekalr.RankingForest()}


def noisy() -> wekalr.Dataset:
    made = wekalr.make_expected_utility(4000, 5, seed=1)
    return wekalr.Dataset(made.X, made.y + np.random.default_rng(1).normal(0, 2, made.y.shape))


def error_of(said: np.ndarray, true: np.ndarray) -> float:
    """All pairs pooled, in ten bins with as many in each."""
    bins = np.array_split(np.argsort(said, kind="stable"), 10)
    return np.mean([abs(said[rows].mean() - true[rows].mean()) for rows in bins])


def log_loss(said: np.ndarray, true: np.ndarray) -> float:
    return -np.log(np.clip(np.where(true, said, 1 - said), 1e-6, 1)).mean()


def figures(data: wekalr.Dataset, ranker: object) -> dict[str, float]:
    rng = np.random.default_rng(1)
    train, test = (
        wekalr.Dataset(data.X.iloc[rows[:2000]], data.y[rows[:2000]])
        for rows in np.array_split(rng.permutation(len(data)), 2)
    )
    model = wekalr.Calibrated(ranker, n_jobs=-1).fit(train)
    (a, b) = np.triu_indices(len(data.labels), 1)
    before, after = (
        each.predict_pairwise(test)[:, a, b].ravel() for each in (model.ranker_, model)
    )
    true = test.preferences[:, a, b].ravel()
    sets = model.predict_set(test)
    sure = model.predict_partial(test)
    firsts = np.sort((train.y == 1).mean(axis=0))[::-1]
    return {
        "error before": error_of(before, true),
        "error": error_of(after, true),
        # What chances that are exactly right show on so many pairs, 19 times in 20.
        "noise": np.quantile(
            [error_of(after, rng.random(len(after)) < after) for _ in range(40)], 0.95
        ),
        "loss before": log_loss(before, true),
        "loss": log_loss(after, true),
        "ordered at 0.8": sure.sum() / test.preferences.sum(),
        "right at 0.8": test.preferences[sure].mean() if sure.any() else np.nan,
        "covered": sets[test.y == 1].mean(),
        "set size": sets.sum(axis=1).mean(),
        "with no features": np.searchsorted(firsts.cumsum(), 0.9) + 1,
    }


if __name__ == "__main__":
    sets = {name: wekalr.load(name) for name in SETS} | {"noisy": noisy()}
    found = {(s, r): figures(sets[s], RANKERS[r]) for s in sets for r in RANKERS}
    table = pd.DataFrame(found).T
    print(table.round(3).to_string(), table.groupby(level=1).mean().round(3).to_string(), sep="\n")
