"""Instance-based label ranking."""

from collections.abc import Callable
from typing import Any

import numpy as np

from wekalr._utils.checks import check_choice, check_count
from wekalr._utils.shapes import number
from wekalr._utils.stored import stored
from wekalr._utils.threads import map_in_threads
from wekalr._utils.types import Array
from wekalr.base import Training
from wekalr.data.features import Features
from wekalr.data.row_info import RowInfo, RowSelection
from wekalr.errors import SettingError, counted
from wekalr.metrics import Truth
from wekalr.rankers.neighbors.neighborhood import WEIGHTINGS, Neighborhood, TrainingRows
from wekalr.rankers.neighbors.search import Layout
from wekalr.rankers.pairwise import PairwiseRanker
from wekalr.rankers.scaled import SCALING_FIELDS, ScaledRanker
from wekalr.rankings.decoding import ranks_from_pairs
from wekalr.rankings.encodings import distinct_rows, usable_rows
from wekalr.splitting.folds import Split, all_tested, inner_folds
from wekalr.splitting.loop import run_on_splits

_SIZES = (1, 2, 3, 5, 7, 10, 15, 20, 30, 50, 75, 100, 150, 200, 300, 500)
_PATIENCE = 4  # "auto" stops after this many sizes that are no better
_LEAST_VOTES = 7  # and not before the neighbours rank a pair this often, on average
_VALIDATION_ROWS = 1_000
_FOLDS = 5  # where rows have groups
_ROWS_PER_TASK = 128


@stored(
    "NeighborsRanker",
    "labels_",
    n_neighbors_=number(int, (1, np.inf)),
    _memory=TrainingRows,
    **SCALING_FIELDS,
)
class NeighborsRanker(ScaledRanker, PairwiseRanker):
    """Sums up the rankings of the nearest training rows, by Euclidean distance.

    Nominal features get a 0/1 column per level, and a missing value becomes the mean or the mode.
    Rankings may be incomplete or have ties, but not be partial orders.

    Parameters
    ----------
    n_neighbors : int or "auto"
        "auto" tries sizes from 1 to 500, and takes the one that best predicts up to 1,000 training
        rows from the others, or from other groups. Without groups and counts, it stops after four
        sizes in a row that are no better, once the neighbours rank an average pair seven times.
    model : {"mallows", "plackett-luce"}
        IBLR (Cheng, Hühn and Hüllermeier, 2009), or IB-PL (Cheng, Dembczyński and Hüllermeier,
        2010).
    weights : {"uniform", "dudani", "distance"}
        A neighbour counts 1, from 1 for the nearest to 0 for the farthest, or 1 / its distance.
        That is multiplied by its row's weight.
    scale : bool
        Whether to standardise the numeric features.
    ties : {"never", "best", "pivot"}
        Unless "never", this rule ranks from the neighbours' shares of ahead, tied and behind, in
        place of a `model`.
    random_state : int
        The seed for the rows on which "auto" validates.
    n_jobs : int, optional
        The number of threads; -1 is every core. It never changes the result.

    Attributes
    ----------
    n_neighbors_ : int
        The number used, which is at most that of the training rows.
    labels_ : list of str
        The names of the labels, in the order of the predictions' columns.

    References
    ----------
    Cheng, Hühn and Hüllermeier, "Decision tree and instance-based learning for label ranking", ICML
    2009.

    Cheng, Dembczyński and Hüllermeier, "Label ranking methods based on the Plackett-Luce model",
    ICML 2010.

    Examples
    --------
    >>> import wekalr
    >>> data = wekalr.load("demo-commute")
    >>> ranker = wekalr.NeighborsRanker(5).fit(data.X[:200], data.y[:200])
    >>> ranker.predict(data.X[200:201])
    array([[4., 3., 1., 2.]])
    """

    _revision = 2

    def __init__(
        self,
        n_neighbors: int | str = "auto",
        *,
        model: str = "mallows",
        weights: str = "uniform",
        scale: bool = True,
        ties: str = "never",
        random_state: int | None = 1,
        n_jobs: int | None = None,
    ) -> None:
        self.n_neighbors = n_neighbors
        self.model = model
        self.weights = weights
        self.scale = scale
        self.ties = ties
        self.random_state = random_state
        self.n_jobs = n_jobs

    def _check_settings(self, n_labels: int | None = None) -> None:
        super()._check_settings()
        if self.n_neighbors != "auto":
            check_count('n_neighbors, if not "auto",', self.n_neighbors)
        check_choice("model", self.model, ("mallows", "plackett-luce"))
        check_choice("weights", self.weights, WEIGHTINGS)
        if not isinstance(self.scale, bool | np.bool_):
            raise SettingError(f"scale must be true or false; got {self.scale!r}")
        if self._predicts_ties and self.model != "mallows":
            raise SettingError(f'the model {self.model} cannot predict ties; set ties="never"')

    def _is_approximate(self, n_labels: int) -> bool:
        return self._predicts_ties and super()._is_approximate(n_labels)

    def _fold_record(self) -> dict[str, Any]:
        return {"choice": f"n_neighbors={self.n_neighbors_}"} if self.n_neighbors == "auto" else {}

    def _fit(self, training: Training) -> None:
        # As in the papers, a row is a neighbour however few labels it ranks.
        rows = training.where(training.weights > 0)
        self._learn_scaling(rows.features, rows.weights, bool(self.scale))
        is_plain = rows.row_info.are_independent
        if rows.row_info.are_counted:
            rows = rows.take(self._one_by_one(rows))
        ranks = rows.ranks("NeighborsRanker")
        self._memory = TrainingRows(self._numbers(rows.features), ranks, rows.weights.copy())
        wanted = (
            self._best_size(rows.row_info, self._layout(rows.features), is_plain)
            if self.n_neighbors == "auto"
            else int(self.n_neighbors)
        )
        self.n_neighbors_ = min(wanted, len(ranks))

    def _one_by_one(self, rows: Training) -> RowSelection:
        """Return a row for each person, but no more at one point than a search can ask for.

        They are shuffled, since the search takes any few of the people at one distance.
        """
        most = 1.2 * (_SIZES[-1] if self.n_neighbors == "auto" else int(self.n_neighbors)) + 10
        rng = np.random.default_rng(self.random_state)
        counts = rows.row_info.unweighted().weights
        _, point = distinct_rows(np.column_stack([rows.features.values, np.zeros(len(counts))]))
        share = np.minimum(most / np.bincount(point, counts), 1)[point]
        copies = np.floor(counts * share + rng.random(len(counts))).astype(int)
        people = rng.permutation(np.repeat(np.arange(len(counts)), copies))
        return RowSelection(people, np.ones(len(people), np.int64))

    def _contents(self) -> list[str]:
        return [
            f"It remembers {counted(len(self._memory.ranks), 'row')}, and sums up the rankings of "
            f"the nearest {self.n_neighbors_:,}."
        ]

    def _layout(self, features: Features) -> Layout:
        return Layout(features.schema.level_counts, self._centre)

    def _around_themselves(
        self, layout: Layout
    ) -> tuple[list[Neighborhood], RowSelection, list[int]]:
        """Return the neighbours of some training rows for leave-one-out, those rows, and the sizes.

        That needs no split: a row only must not be its own neighbour.
        """
        memory = self._memory
        rows = np.flatnonzero(usable_rows(memory.ranks, memory.weights, self._predicts_ties))
        rows = np.random.default_rng(self.random_state).permutation(rows)[:_VALIDATION_ROWS]
        sizes = [size for size in _SIZES if size < len(memory.ranks)]
        finder = memory.finder(layout)
        parts = self._in_parts(lambda part: finder.around_own(rows[part], sizes[-1]), len(rows))
        return parts, RowSelection(rows), sizes

    def _around_held_out(
        self, row_info: RowInfo, layout: Layout
    ) -> tuple[list[Neighborhood], RowSelection, list[int]]:
        splits = inner_folds(row_info, _FOLDS, self.random_state, _VALIDATION_ROWS // _FOLDS)
        most = min(_SIZES[-1], *(len(split.train.rows) for split in splits))

        def around(memory: TrainingRows, split: Split) -> Neighborhood:
            rows = split.train.rows
            weights = row_info.weights_on(split.train)
            others = TrainingRows(memory.numbers[rows], memory.ranks[rows], weights)
            return others.finder(layout).around(memory.numbers[split.test.rows], most)

        (parts,) = run_on_splits(around, [self._memory], splits, self.n_jobs)
        return parts, all_tested(splits), [*(size for size in _SIZES if size < most), most]

    def _best_size(self, row_info: RowInfo, layout: Layout, stops_early: bool) -> int:
        memory = self._memory
        if len(row_info) == 1:
            return 1
        parts, tested, sizes = (
            self._around_themselves(layout)
            if row_info.are_independent
            else self._around_held_out(row_info, layout)
        )
        truth = Truth.of(memory.ranks[tested.rows], row_info.weights_on(tested))
        metric = "tau_x" if self._predicts_ties else "kendall"
        scores = []
        known_share = memory.known_share()
        for size in sizes:
            nearest = [part.nearest(size) for part in parts]
            ranks = np.concatenate(map_in_threads(self._ranks_from, nearest, self.n_jobs))
            score = truth.mean(truth.row_scores(ranks, [metric])[metric])
            scores.append(round(float(np.nan_to_num(score)), 12))
            # One person's rows, or a row's people, can fill many sizes and hide a later gain.
            may_stop = stops_early and size * known_share >= _LEAST_VOTES
            if may_stop and max(scores[-_PATIENCE:]) < max(scores):
                break
        # Of equally good sizes the middle one is the furthest from those that are worse.
        best = [size for score, size in zip(scores, sizes, strict=False) if score == max(scores)]
        return best[len(best) // 2]

    def _in_parts(self, work: Callable[[slice], Any], n_rows: int) -> list[Any]:
        starts = range(0, max(n_rows, 1), _ROWS_PER_TASK)
        return map_in_threads(
            work, [slice(start, start + _ROWS_PER_TASK) for start in starts], self.n_jobs
        )

    def _ranks_from(self, neighborhood: Neighborhood) -> Array:
        if self._predicts_ties:
            return ranks_from_pairs(neighborhood.shares(self.weights, True), self.ties)
        return neighborhood.centres(self.weights, self.model)

    def _answer(self, features: Features, answer: Callable[[Neighborhood], Array]) -> Array:
        numbers = self._numbers(features)
        finder = self._memory.finder(self._layout(features))
        return np.concatenate(
            self._in_parts(
                lambda part: answer(finder.around(numbers[part], self.n_neighbors_)), len(numbers)
            )
        )

    def _ranks(self, features: Features) -> Array:
        return self._answer(features, self._ranks_from)

    def _pairwise(self, features: Features) -> Array:
        return self._answer(
            features, lambda neighborhood: neighborhood.shares(self.weights, self._predicts_ties)
        )
