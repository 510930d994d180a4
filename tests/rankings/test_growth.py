"""What keeps large inputs within bounds changes no result."""

import signal
import threading
from contextlib import contextmanager
from itertools import combinations

import numpy as np
import pytest
from scipy.sparse.csgraph import shortest_path

import wekalr
from wekalr._utils.listeners import displayed_by
from wekalr.rankings import aggregation, solvers
from wekalr.rankings.encodings import transitive_closure


@pytest.mark.parametrize("m", [2, 8, 9, 64, 65, 150])
def test_the_closure_has_the_pairs_that_a_path_joins(m):
    rng = np.random.default_rng(m)
    order = rng.permutation(m)
    stated = np.triu(rng.random((70, m, m)) < 1.5 / m, 1)[:, order][:, :, order]
    steps = np.array([shortest_path(np.ascontiguousarray(row)) for row in stated])
    np.testing.assert_array_equal(transitive_closure(stated), np.isfinite(steps) & (steps > 0))


@pytest.mark.parametrize(
    "ranker", [wekalr.LR2MC(k=(2, 4), decode="match"), wekalr.RPC(), wekalr.LRT()], ids=repr
)
def test_small_batches_and_one_fold_at_a_time_give_the_same(monkeypatch, commute, ranker):
    def results():
        folds = wekalr.evaluate(ranker, commute, folds=3, n_jobs=1).folds
        return folds["kendall"].tolist(), ranker.fit(commute.X, commute.y).predict(
            commute.X
        ).tolist()

    expected = results()
    monkeypatch.setattr("wekalr._utils.batches.CELLS_PER_BATCH", 500)
    monkeypatch.setattr("wekalr.evaluation.subset_pool._MOST_PROBABILITIES", 1)
    assert results() == expected


def random_votes(n_rows, m, k):
    subsets = np.array(list(combinations(range(m), k)))
    return np.random.default_rng(0).permuted(np.tile(subsets, (n_rows, 1, 1)), axis=2)


def test_a_slow_search_shows_progress_and_names_the_fast_one(monkeypatch):
    steps = []

    @contextmanager
    def display(title, total):
        yield lambda amount=1: steps.append((title, total))

    monkeypatch.setattr(aggregation, "_SLOW_SECONDS", 1e-9)
    with displayed_by(display), pytest.warns(wekalr.WekaLRWarning, match="'local'") as warned:
        wekalr.aggregate(random_votes(5, 6, 4), 6)
    assert steps == [("Aggregating", 5)] * 5 and len(warned) == 1


def test_ctrl_c_does_not_wait_for_the_row_that_is_being_searched(monkeypatch):
    search = solvers.search_rows
    may_end = threading.Event()
    ended = threading.Event()

    def endless(*arguments):
        assert threading.current_thread() is not threading.main_thread()
        signal.raise_signal(signal.SIGINT)
        may_end.wait(60)
        ended.set()
        return search(*arguments)

    monkeypatch.setattr(solvers, "search_rows", endless)
    with pytest.raises(KeyboardInterrupt):
        wekalr.aggregate(random_votes(5, 6, 4), 6)
    assert not ended.is_set()
    may_end.set()
