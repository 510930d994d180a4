from itertools import combinations, permutations
from math import comb

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.tree import DecisionTreeClassifier
from support import agreement, all_ranks, brute_force, random_ranks

import wekalr
from wekalr.rankings.decoding import SubsetOutput, decode
from wekalr.rankings.subsets import choose_subsets

seeds = st.integers(0, 2**32)
SHAPES = [(m, k) for m in range(2, 8) for k in range(2, m + 1)]


def true_votes(ranks, k):
    subsets = np.array(list(combinations(range(len(ranks)), k)))
    return np.take_along_axis(subsets, ranks[subsets].argsort(axis=1), axis=1)


def noisy_votes(rng, m, k, noise):
    votes = true_votes(rng.permutation(m), k)
    shuffled = rng.random(len(votes)) < noise
    votes[shuffled] = rng.permuted(votes[shuffled], axis=1)
    return votes


@pytest.mark.parametrize(("m", "k"), [*SHAPES, (8, 3), (8, 4), (8, 7)])
@settings(max_examples=8)
@given(seed=seeds, noise=st.sampled_from([0.3, 1.0]))
def test_exact_equals_brute_force_with_its_tie_rule(m, k, seed, noise):
    rng = np.random.default_rng(seed)
    rows = np.array([noisy_votes(rng, m, k, noise) for _ in range(3 if m < 8 else 1)])
    expected = [brute_force(votes, np.ones(len(votes)), m) for votes in rows]
    np.testing.assert_array_equal(wekalr.aggregate(rows, m), expected)


@settings(max_examples=200)
@given(seed=seeds, m=st.integers(2, 6), data=st.data())
def test_exact_with_weights_samples_repeats_and_mixed_sizes(seed, m, data):
    rng = np.random.default_rng(seed)
    sizes = data.draw(st.lists(st.integers(2, m), min_size=1, max_size=3))
    blocks = [
        np.array([[rng.permutation(m)[:k] for _ in range(count)] for _ in range(2)])
        for k, count in zip(sizes, rng.integers(1, 9, 3), strict=False)
    ]
    # Sums like 0.1 + 0.2 and 0.3 must tie.
    weights = [rng.integers(0, 4, block.shape[:2]) / 10 for block in blocks]
    found = wekalr.aggregate(blocks, m, weights=weights)
    for row in range(2):
        votes = [vote for block in blocks for vote in block[row]]
        expected = brute_force(votes, np.concatenate([w[row] for w in weights]), m)
        np.testing.assert_array_equal(found[row], expected)


@given(seed=seeds, m=st.integers(9, 12), k=st.sampled_from([2, 3]))
@settings(max_examples=5)
def test_the_two_exact_solvers_agree_past_brute_force(seed, m, k):
    votes = noisy_votes(np.random.default_rng(seed), m, k, 0.3)[None]
    weightless = np.arange(4)[None, None]  # makes it a case for branch and bound
    found = wekalr.aggregate([votes, weightless], m, weights=[1, 0])
    np.testing.assert_array_equal(found, wekalr.aggregate(votes, m))


@given(seed=seeds, shape=st.sampled_from([*SHAPES, (16, 3), (10, 4)]))
def test_few_wrong_subsets_cannot_change_the_ranking(seed, shape):
    (m, k) = shape
    rng = np.random.default_rng(seed)
    truth = rng.permutation(m) + 1
    votes = true_votes(truth, k)
    # The worst case: every error backs one rival, which swaps two neighbours.
    place = rng.integers(1, m)
    rival = true_votes(truth + (truth == place) - (truth == place + 1), k)
    wrong = np.flatnonzero((rival != votes).any(axis=1))[: (comb(m - 2, k - 2) - 1) // 2]
    votes[wrong] = rival[wrong]
    np.testing.assert_array_equal(wekalr.aggregate(votes[None], m)[0], truth)


@settings(max_examples=15)
@given(seed=seeds, shape=st.sampled_from([(3, 2), (4, 3), (5, 2), (5, 4), (5, 5)]))
def test_training_loss_is_bounded_by_the_subset_error(seed, shape):
    (m, k) = shape
    rng = np.random.default_rng(seed)
    X = rng.integers(0, 3, (60, 1)).astype(float)
    y = random_ranks(rng, 3, m)[X[:, 0].astype(int)]
    y[:2] = random_ranks(rng, 2, m)
    ranker = wekalr.LR2MC(DecisionTreeClassifier(), k=k).fit(X, y)
    errors = []
    for model in ranker.models_:
        classes = model.estimator.predict(X) if model.estimator else np.zeros(60, dtype=int)
        placed = np.take_along_axis(y, model.orderings[classes].astype(int), axis=1)
        errors.append((np.diff(placed, axis=1) < 0).any(axis=1).mean())
    loss = 1 - wekalr.metrics.match(y, ranker.predict(X))
    assert (1 - ranker.score(X, y)) / 2 <= loss + 1e-12
    assert loss <= 2 * m * (m - 1) / (k * (k - 1)) * np.mean(errors) + 1e-12


@given(seed=seeds, shape=st.sampled_from(SHAPES))
def test_borda_is_the_generalised_count_and_local_search_ends_in_a_local_optimum(seed, shape):
    (m, k) = shape
    rng = np.random.default_rng(seed)
    votes = noisy_votes(rng, m, k, 0.7)
    points = np.full((len(votes), m), (m + 1) / 2)
    np.put_along_axis(points, votes, np.arange(k, 0, -1) * (m + 1) / (k + 1), axis=1)
    borda = wekalr.aggregate(votes[None], m, method="borda")
    np.testing.assert_array_equal(
        borda[0].argsort(), np.argsort(-points.sum(0).round(9), kind="stable")
    )

    local = wekalr.aggregate(votes[None], m, method="local")
    ones = np.ones(len(votes))
    ordering = local[0].argsort()
    moves = [np.insert(np.delete(ordering, a), b, ordering[a]) for a in range(m) for b in range(m)]
    reached = agreement(local, votes, ones)[0]
    assert reached >= agreement(borda, votes, ones)[0]
    assert reached == agreement(np.argsort(moves, axis=1), votes, ones).max()


@given(seed=seeds, shape=st.sampled_from([(3, 2), (4, 2), (4, 3), (5, 3), (5, 4), (4, 4)]))
def test_soft_decoding_minimises_the_expected_loss(seed, shape):
    (m, k) = shape
    rng = np.random.default_rng(seed)
    rankings = all_ranks(m)
    chance = rng.dirichlet(np.full(len(rankings), 0.3))
    outputs = []
    votes = []
    weights = []
    for subset in combinations(range(m), k):
        orderings = np.array(list(permutations(subset)))
        marginal = np.array([[chance @ agreement(rankings, [o], [1]) for o in orderings]])
        outputs.append(SubsetOutput(orderings, marginal.argmax(axis=1), marginal))
        votes = [*votes, *orderings]
        weights = [*weights, *marginal[0]]
    for metric in ("kendall", "spearman"):
        score = getattr(wekalr.metrics, metric)
        expected = [
            score(rankings, np.tile(r, (len(rankings), 1)), sample_weight=chance) for r in rankings
        ]
        np.testing.assert_array_equal(
            decode(outputs, 1, m, metric, "exact")[0], rankings[np.argmax(expected)]
        )
    np.testing.assert_array_equal(
        decode(outputs, 1, m, "match", "exact")[0], brute_force(votes, weights, m)
    )


@pytest.mark.parametrize(("m", "k"), [(19, 3), (13, 4)])
def test_exact_never_falls_back(m, k):
    with pytest.raises(wekalr.SettingError, match=r"limit.*local.*borda"):
        wekalr.aggregate(np.arange(k)[None, None], m)


def test_k_equal_to_m_has_no_limit():
    ordering = np.random.default_rng(0).permutation(60)
    np.testing.assert_array_equal(
        wekalr.aggregate(ordering[None, None], 60)[0], ordering.argsort() + 1
    )


@pytest.mark.parametrize(
    "bad", [[[[0, 0]]], [[[0, 3]]], [[[-1, 0]]], [[[0.5, 1]]], [[0, 1]], [[[0]]]]
)
def test_bad_orderings_are_refused(bad):
    with pytest.raises(wekalr.DataError):
        wekalr.aggregate(bad, 3)


@pytest.mark.parametrize(("m", "k", "count"), [(7, 3, 7), (10, 3, 45), (50, 3, 1225), (12, 4, 30)])
def test_balanced_samples_cover_the_pairs_evenly(m, k, count):
    def spread(sampling):
        subsets = choose_subsets(m, [k], count, sampling, seed=4)
        assert len(set(subsets)) == count and subsets == choose_subsets(m, [k], count, sampling, 4)
        covers = [sum(a in s and b in s for s in subsets) for a, b in combinations(range(m), 2)]
        return np.ptp(covers), np.std(covers)

    balanced = spread("balanced")
    assert balanced[0] <= 2 and balanced[1] < spread("random")[1] / 2


def test_a_sample_is_shared_among_sizes_and_capped_by_what_exists():
    assert [len(s) for s in choose_subsets(6, [2, 5], 16)] == [2] * 10 + [5] * 6
    assert choose_subsets(4, [3], 100) == list(combinations(range(4), 3))
