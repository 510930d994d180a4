"""From pairwise outcomes to ranks, against brute force."""

from functools import cache

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import all_ranks, all_tied_ranks, nan

from wekalr.rankings import buckets
from wekalr.rankings.decoding import ranks_from_pairs
from wekalr.rankings.pairs import as_pairwise

every_ranking = cache(all_tied_ranks)


def random_pairwise(seed, n, m, coarse=False):
    rng = np.random.default_rng(seed)
    chances = rng.dirichlet([0.6] * 3, (n, m * (m - 1) // 2))
    chances = rng.multinomial(2, chances) / 2 if coarse else chances
    return as_pairwise(chances[..., 0], chances[..., 1], m)


def expected_tau_x(ranks, pairwise):
    total = np.zeros(len(ranks))
    for a, b in zip(*np.triu_indices(len(pairwise), 1), strict=True):
        side = np.sign(ranks[:, b] - ranks[:, a])
        ahead = pairwise[a, b]
        behind = pairwise[b, a]
        total += np.where(side, side * (ahead - behind), 1 - ahead - behind)
    return total


@given(seed=st.integers(0, 2**32), m=st.integers(2, 6), coarse=st.booleans())
def test_best_and_never_equal_brute_force(seed, m, coarse):
    pairwise = random_pairwise(seed, 3, m, coarse)
    for ties, candidates in (("best", every_ranking(m)), ("never", all_ranks(m))):
        for row, found in zip(pairwise, ranks_from_pairs(pairwise, ties), strict=True):
            assert (candidates == found).all(axis=1).any()
            most = expected_tau_x(candidates, row).max()
            assert expected_tau_x(found[None], row)[0] == pytest.approx(most, abs=1e-9)


@given(seed=st.integers(0, 2**32), m=st.integers(2, 15), coarse=st.booleans())
def test_no_single_move_improves_on_the_local_search(seed, m, coarse):
    (row,) = pairwise = random_pairwise(seed, 1, m, coarse)
    behind = pairwise.transpose(0, 2, 1)
    (found,) = buckets.searched_rows(pairwise - behind, 1 - pairwise - behind)
    ranks = np.unique(found, return_inverse=True)[1]
    places = np.arange(-0.5, m, 0.5)
    moved = np.array([np.where(np.arange(m) == a, to, ranks) for a in range(m) for to in places])
    assert expected_tau_x(moved, row).max() <= expected_tau_x(ranks[None], row)[0] + 1e-9


@pytest.mark.parametrize("ties", ["best", "pivot"])
@pytest.mark.parametrize("m", [5, 30])
def test_certain_outcomes_give_their_ranking(ties, m):
    ranks = np.random.default_rng(0).permutation(np.arange(m) // 2 + 1)
    assert ranks_from_pairs((ranks[:, None] < ranks)[None] * 1.0, ties)[0].tolist() == [*ranks]


def test_the_pivot_rule_puts_labels_that_were_never_compared_last():
    pairwise = np.array([[[0, nan, nan], [nan, 0, 0.1], [nan, 0.9, 0]]])
    assert ranks_from_pairs(pairwise, "pivot").tolist() == [[3, 2, 1]]
