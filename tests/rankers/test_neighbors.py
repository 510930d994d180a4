import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist
from sklearn.base import clone
from support import benchmark, nan, shared, shared_names

import wekalr
from wekalr import Consensus, NeighborsRanker, metrics
from wekalr.rankings.encodings import ranks_by_score

TEN = NeighborsRanker(10, scale=False)
AS_SCIKIT_LR = {
    "knn-mallows": TEN,
    "knn-mallows-dudani": clone(TEN).set_params(weights="dudani"),
    "knn-pl": clone(TEN).set_params(model="plackett-luce"),
    "knn-bucket": clone(TEN).set_params(ties="pivot"),
    "knn-bucket-distance": clone(TEN).set_params(ties="pivot", weights="distance"),
    "consensus-bucket": Consensus(ties="pivot"),
}
FILES = [name for name in shared_names("reference/scikit-lr", "*.*.csv") if "train" not in name]


@pytest.mark.parametrize("file", FILES)
def test_agreement_with_scikit_lr(file):
    path = shared(f"reference/scikit-lr/{file}")
    name, method, _ = file.split(".")
    data = benchmark(name)
    expected = np.loadtxt(path, delimiter=",")
    y = data.y[::2]
    if method.endswith("-drop30"):
        y = np.genfromtxt(path.with_name(f"{name}.train-drop30.csv"), delimiter=",")
    ranker = clone(AS_SCIKIT_LR[method.removesuffix("-drop30")]).fit(data.X[::2], y)
    assert (ranker.predict(data.X[1::2]) == expected).all(axis=1).mean() >= 0.97
    scores = pd.read_csv(path.with_name("scores.csv"), index_col=["set", "method"])
    assert metrics.tau_x(data.y[1::2], expected) == pytest.approx(scores["tau_x"][name, method])


def test_auto_goes_into_the_hundreds_for_noise_and_stays_low_for_detail():
    rng = np.random.default_rng(0)
    X = rng.random((2000, 1))
    detailed = np.where(np.sin(900 * X) > 0, [1, 2], [2, 1])
    noisy = ranks_by_score(rng.normal(size=(2000, 8)) + np.arange(8) / 10)
    assert NeighborsRanker().fit(X, detailed).n_neighbors_ <= 5
    assert NeighborsRanker().fit(X, noisy).n_neighbors_ >= 100


@pytest.mark.parametrize("seed", range(5))
def test_auto_looks_past_the_sizes_that_rank_few_pairs(seed):
    """With most labels missing, one neighbour can beat a few, though many beat both."""
    rng = np.random.default_rng(seed)
    X = rng.random((400, 1))
    y = ranks_by_score(rng.normal(size=(400, 6)) - [0, 1, 2, 3, 5, 4])
    y[rng.random(y.shape) < 0.8] = np.nan
    assert NeighborsRanker(weights="dudani").fit(X, y).n_neighbors_ >= 50


def test_rows_at_no_distance_take_all_the_weight():
    X = [[0], [0.01], [0.01], [0.01]]
    y = [[2, 1], [1, 2], [1, 2], [1, 2]]
    found = NeighborsRanker(4, weights="distance").fit(X, y).predict_pairwise([[0], [0.03]])
    assert found[:, 1, 0] == pytest.approx([1, (1 / 3) / (1 / 3 + 3 / 2)])


def test_scaling_makes_units_irrelevant(utility):
    stretched = utility.X * 10.0 ** np.arange(utility.X.shape[1])
    plain, other = (NeighborsRanker(5).fit(X, utility.y).predict(X) for X in (utility.X, stretched))
    np.testing.assert_array_equal(plain, other)
    unscaled = NeighborsRanker(5, scale=False).fit(stretched, utility.y).predict(stretched)
    assert (unscaled != plain).any()


def test_neighbours_that_rank_nothing_give_the_declared_order():
    X = np.arange(4.0)[:, None]
    y = [[nan] * 3] * 3 + [[3, 2, 1]]
    for model in ("mallows", "plackett-luce"):
        ranker = NeighborsRanker(2, model=model).fit(X, y)
        assert ranker.predict(X[[0, 3]]).tolist() == [[1, 2, 3], [3, 2, 1]]
    with pytest.raises(wekalr.SettingError, match="cannot predict ties"):
        NeighborsRanker(model="plackett-luce", ties="best").fit(X, y)


@pytest.mark.parametrize(("n_numeric", "offset"), [(0, 0), (3, 0), (30, 0), (30, 1e6)])
def test_the_scan_of_many_columns_finds_the_nearest_rows(n_numeric, offset):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(offset, 1, (2500, n_numeric))).add_prefix("x")
    X["town"] = pd.Categorical(rng.integers(0, 40, len(X)))
    X["kind"] = pd.Categorical([1] * 2450 + [0] * 50)  # training has only the later level
    ranker = NeighborsRanker(70, scale=False).fit(X[:2400], np.tile([1, 2], (2400, 1)))
    features = ranker._read_features(X[2380:])
    finder = ranker._memory.finder(ranker._layout(features))
    numbers = ranker._numbers(features)
    found = finder.around(numbers, 70)
    distances = cdist(*(pd.get_dummies(part, dtype=float) for part in (X[2380:], X[:2400])))
    np.testing.assert_allclose(found.distances, np.sort(distances)[:, :70], 1e-12)
    np.testing.assert_allclose(found.distances, np.take_along_axis(distances, found.rows, 1), 1e-12)
    assert all(len(set(rows)) == 70 for rows in found.rows)
    np.testing.assert_array_equal(finder.around(numbers[-1:], 70).rows, found.rows[-1:])


def test_rows_at_one_distance_are_not_taken_from_the_top_of_the_file():
    X = pd.DataFrame({"town": pd.Categorical([0] * 1000, range(30))})
    y = np.repeat([[1, 2], [2, 1]], [200, 800], axis=0)
    assert NeighborsRanker(100).fit(X, y).predict(X[:1]).tolist() == [[2, 1]]
