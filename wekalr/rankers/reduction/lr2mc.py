"""Brinker and Hüllermeier's reduction of label ranking to multiclass classification."""

from collections.abc import Sequence
from typing import Any

from wekalr._utils.checks import check_choice
from wekalr._utils.stored import stored
from wekalr._utils.types import Array
from wekalr.base import Training
from wekalr.rankers.reduction.base import REDUCTION_FIELDS, Plan, Reduction
from wekalr.rankings import aggregation, decoding, problems, subsets
from wekalr.rankings.decoding import SubsetOutput


@stored("LR2MC", **REDUCTION_FIELDS)
class LR2MC(Reduction):
    """One multiclass model per subset of k labels, whose predictions are aggregated.

    On complete rankings, the defaults are the paper's method.

    Parameters
    ----------
    estimator : classifier, optional
        Any scikit-learn classifier; `J48` by default.
    k : int or tuple of int, optional
        The size of the subsets, or several sizes; min(3, m) by default.
    classes : {"seen", "all"}
        Whether a subset's classes are the orderings seen in training, or all k!.
    n_subsets : int, optional
        Use at most this many subsets, shared evenly among the sizes. By default, all.
    sampling : {"random", "balanced"}
        Draw those subsets uniformly, or so that they cover the label pairs evenly.
    aggregation : {"exact", "borda", "local"}
        See `aggregate`. "exact" never falls back: past its limits, `fit` refuses.
    decode : {"hard", "kendall", "spearman", "match"}
        Aggregate the predicted classes, or use the class probabilities to minimise the expected
        Kendall loss, Spearman loss, or 0/1 loss on the subsets.
    incomplete : {"weight", "skip"}
        A row that does not order a subset fully counts as all its compatible orderings, with
        weights that sum to its own, or is left out of that subset.
    random_state : int
        The seed for sampling subsets.
    n_jobs : int, optional
        The number of threads; -1 is every core. It never changes the result.
    engine : {"auto", "builder", "weka"}
        What grows J48's and RandomForest's trees, which are the same either way. By "auto", Weka
        grows those that are kept, and the faster tree builder those that are thrown away.

    Attributes
    ----------
    subsets_ : list of tuple
        The label indices of each subset.
    models_ : list
        For each subset, its `orderings` and fitted `estimator`; None if it had no rows.
    labels_ : list of str
        The names of the labels, in the order of the predictions' columns.

    References
    ----------
    Brinker and Hüllermeier, "A reduction of label ranking to multiclass classification", ECML PKDD
    2019.

    Examples
    --------
    >>> import wekalr
    >>> data = wekalr.load("demo-commute")
    >>> ranker = wekalr.LR2MC(wekalr.J48(), k=3).fit(data.X[:200], data.y[:200])
    >>> ranker.subsets_
    [(0, 1, 2), (0, 1, 3), (0, 2, 3), (1, 2, 3)]
    >>> ranker.predict(data.X[200:201])
    array([[4., 3., 2., 1.]])
    """

    def __init__(
        self,
        estimator: Any = None,
        *,
        k: int | Sequence[int] | None = None,
        classes: str = "seen",
        n_subsets: int | None = None,
        sampling: str = "random",
        aggregation: str = "exact",
        decode: str = "hard",
        incomplete: str = "weight",
        random_state: int | None = 1,
        n_jobs: int | None = None,
        engine: str = "auto",
    ) -> None:
        self.estimator = estimator
        self.k = k
        self.classes = classes
        self.n_subsets = n_subsets
        self.sampling = sampling
        self.aggregation = aggregation
        self.decode = decode
        self.incomplete = incomplete
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.engine = engine

    def _check_settings(self, n_labels: int | None = None) -> None:
        super()._check_settings()
        check_choice("classes", self.classes, ("seen", "all"))
        check_choice("decode", self.decode, decoding.DECODINGS)
        check_choice("incomplete", self.incomplete, problems.TREATMENTS)
        check_choice("sampling", self.sampling, subsets.SAMPLINGS)
        check_choice("aggregation", self.aggregation, aggregation.METHODS)
        if n_labels is None:
            return
        sizes = list(self._model_counts(n_labels))
        if self.classes == "all":
            problems.check_enumerable(max(sizes))
        decoding.check_decoding(self.decode, self.aggregation, n_labels, sizes)

    def _check_decoding(self, n_labels: int, sizes: Sequence[int]) -> None:
        check_choice("decode", self.decode, decoding.DECODINGS)
        decoding.check_decoding(self.decode, self.aggregation, n_labels, sizes)

    def _is_approximate(self, n_labels: int) -> bool:
        return self.aggregation != "exact"

    def _model_counts(self, n_labels: int) -> dict[int, int]:
        sizes = subsets.subset_sizes(self.k, n_labels)
        counts = subsets.check_subsets(
            n_labels, sizes, self.n_subsets, self.sampling, self.random_state
        )
        return dict(zip(sizes, counts, strict=True))

    def _plan(self, n_labels: int) -> Plan:
        sizes = subsets.subset_sizes(self.k, n_labels)
        chosen = subsets.choose_subsets(
            n_labels, sizes, self.n_subsets, self.sampling, self.random_state
        )
        return Plan(chosen, self.classes, self.incomplete)

    @property
    def _uses_probabilities(self) -> bool:
        return self.decode != "hard"

    def _combine(self, outputs: Sequence[SubsetOutput], n_rows: int, n_labels: int) -> Array:
        self._check_decoding(n_labels, [each.orderings.shape[1] for each in outputs] or [n_labels])
        return decoding.decode(outputs, n_rows, n_labels, self.decode, self.aggregation)

    def _warn_of_data(self, training: Training, plan: Plan) -> None:
        super()._warn_of_data(training, plan)
        if plan.incomplete == "skip":
            problems.warn_of_skipped(training.preferences, plan.subsets)
