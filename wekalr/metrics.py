"""Agreement between true and predicted rankings. Higher is better, but for `regret`.

Every metric is a mean over rows. Rows whose truth orders no pair are left out, except that
`tau_x` and `regret` count a row whose labels all tie. Two Datasets are matched by the names of
their labels and, if both have ids, by those. So are two DataFrames with the same set of columns.
"""

from collections import ChainMap
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from wekalr._utils.checks import check_choice
from wekalr._utils.types import Array
from wekalr.data.dataset import Dataset
from wekalr.data.matching import costs_as, matched
from wekalr.data.row_info import RowInfo
from wekalr.errors import DataError, SettingError
from wekalr.rankings import encodings
from wekalr.rankings.costs import check_costs, regret_of_first
from wekalr.rankings.pairs import tied_pairs

__all__ = [
    "cayley",
    "completeness",
    "correctness",
    "footrule",
    "hamming",
    "kendall",
    "match",
    "regret",
    "spearman",
    "tau_x",
    "top1",
    "ulam",
]


def kendall(y_true: Any, y_pred: Any, *, sample_weight: Any = None) -> float:
    """Return Kendall's tau over the pairs that the truth orders.

    Parameters
    ----------
    y_true : Dataset, or array of shape (n, m) or (n, m, m)
        Ranks, with NaN for unknown places, or partial orders.
    y_pred : Dataset, or array of shape (n, m)
        Complete ranks. A tied pair counts as neither right nor wrong.
    sample_weight : array of shape (n,), optional
        Row weights; by default those of `y_true`, if it is a Dataset.

    Returns
    -------
    float
        From -1 to 1.

    Examples
    --------
    >>> import wekalr
    >>> round(wekalr.metrics.kendall([[1, 2, 3]], [[2, 1, 3]]), 3)  # two pairs agree, one does not
    0.333
    """
    return _score("kendall", y_true, y_pred, sample_weight)


def spearman(y_true: Any, y_pred: Any, *, sample_weight: Any = None) -> float:
    """Return Spearman's rho, with the prediction re-ranked over the truth's labels.

    Parameters
    ----------
    y_true : Dataset, or array of shape (n, m)
        Ranks, with NaN for unknown places. Ties and partial orders are refused.
    y_pred : Dataset, or array of shape (n, m)
        Complete ranks. Tied labels share their mean rank.
    sample_weight : array of shape (n,), optional
        Row weights; by default those of `y_true`, if it is a Dataset.

    Returns
    -------
    float
        From -1 to 1.

    Examples
    --------
    >>> import wekalr
    >>> wekalr.metrics.spearman([[1, 2, 3]], [[2, 1, 3]])
    0.5
    """
    return _score("spearman", y_true, y_pred, sample_weight)


def match(y_true: Any, y_pred: Any, *, sample_weight: Any = None) -> float:
    """Return the share of rows in which every pair that the truth orders is right: 1 − 0/1 loss.

    Parameters
    ----------
    y_true : Dataset, or array of shape (n, m) or (n, m, m)
        Ranks, with NaN for unknown places, or partial orders.
    y_pred : Dataset, or array of shape (n, m)
        Complete ranks, which may have ties.
    sample_weight : array of shape (n,), optional
        Row weights; by default those of `y_true`, if it is a Dataset.

    Returns
    -------
    float
        From 0 to 1.

    Examples
    --------
    >>> import wekalr
    >>> wekalr.metrics.match([[1, 2, 3], [1, 2, 3]], [[1, 2, 3], [2, 1, 3]])
    0.5
    """
    return _score("match", y_true, y_pred, sample_weight)


def hamming(y_true: Any, y_pred: Any, *, sample_weight: Any = None) -> float:
    """Return the share of labels at their true position.

    Parameters
    ----------
    y_true : Dataset, or array of shape (n, m)
        Ranks, with NaN for unknown places. Ties and partial orders are refused.
    y_pred : Dataset, or array of shape (n, m)
        Complete ranks. Tied labels share their mean rank.
    sample_weight : array of shape (n,), optional
        Row weights; by default those of `y_true`, if it is a Dataset.

    Returns
    -------
    float
        From 0 to 1.

    Examples
    --------
    >>> import wekalr
    >>> wekalr.metrics.hamming([[1, 2, 3, 4]], [[2, 1, 3, 4]])
    0.5
    """
    return _score("hamming", y_true, y_pred, sample_weight)


def tau_x(y_true: Any, y_pred: Any, *, sample_weight: Any = None) -> float:
    """Return Emond and Mason's tau_x, over the pairs that the truth orders or ties.

    A pair scores 1 if both rankings treat it alike, -1 if they oppose, and 0 if only one ties it.
    Without ties it is Kendall's tau.

    Parameters
    ----------
    y_true : Dataset, or array of shape (n, m) or (n, m, m)
        Ranks, with NaN for unknown places, or partial orders, which tie no pair.
    y_pred : Dataset, or array of shape (n, m)
        Complete ranks, which may have ties.
    sample_weight : array of shape (n,), optional
        Row weights; by default those of `y_true`, if it is a Dataset.

    Returns
    -------
    float
        From -1 to 1.

    Examples
    --------
    >>> import wekalr
    >>> round(wekalr.metrics.tau_x([[1, 1, 2]], [[1, 2, 3]]), 3)  # one of three pairs scores 0
    0.667
    """
    return _score("tau_x", y_true, y_pred, sample_weight)


def footrule(y_true: Any, y_pred: Any, *, sample_weight: Any = None) -> float:
    """Return Spearman's footrule, as an agreement.

    That is 1 minus the summed differences of position, as a share of the largest possible sum.

    Parameters
    ----------
    y_true : Dataset, or array of shape (n, m)
        Ranks, with NaN for unknown places. Ties and partial orders are refused.
    y_pred : Dataset, or array of shape (n, m)
        Complete ranks, with no ties.
    sample_weight : array of shape (n,), optional
        Row weights; by default those of `y_true`, if it is a Dataset.

    Returns
    -------
    float
        From 0 to 1.

    Examples
    --------
    >>> import wekalr
    >>> wekalr.metrics.footrule([[1, 2, 3, 4]], [[2, 1, 3, 4]])  # two places, of at most eight
    0.75
    """
    return _score("footrule", y_true, y_pred, sample_weight)


def cayley(y_true: Any, y_pred: Any, *, sample_weight: Any = None) -> float:
    """Return Cayley's distance, as an agreement.

    That is 1 minus the fewest swaps of two labels that give the truth, as a share of the most
    needed.

    Parameters
    ----------
    y_true : Dataset, or array of shape (n, m)
        Ranks, with NaN for unknown places. Ties and partial orders are refused.
    y_pred : Dataset, or array of shape (n, m)
        Complete ranks, with no ties.
    sample_weight : array of shape (n,), optional
        Row weights; by default those of `y_true`, if it is a Dataset.

    Returns
    -------
    float
        From 0 to 1.

    Examples
    --------
    >>> import wekalr
    >>> wekalr.metrics.cayley([[1, 2, 3]], [[3, 2, 1]])  # one swap, of at most two
    0.5
    """
    return _score("cayley", y_true, y_pred, sample_weight)


def ulam(y_true: Any, y_pred: Any, *, sample_weight: Any = None) -> float:
    """Return Ulam's distance, as an agreement.

    That is 1 minus the fewest moves of one label that give the truth, as a share of the most
    needed.

    Parameters
    ----------
    y_true : Dataset, or array of shape (n, m)
        Ranks, with NaN for unknown places. Ties and partial orders are refused.
    y_pred : Dataset, or array of shape (n, m)
        Complete ranks, with no ties.
    sample_weight : array of shape (n,), optional
        Row weights; by default those of `y_true`, if it is a Dataset.

    Returns
    -------
    float
        From 0 to 1.

    Examples
    --------
    >>> import wekalr
    >>> wekalr.metrics.ulam([[1, 2, 3]], [[2, 3, 1]])  # one move, of at most two
    0.5
    """
    return _score("ulam", y_true, y_pred, sample_weight)


def top1(y_true: Any, y_pred: Any, *, sample_weight: Any = None) -> float:
    """Return the share of rows whose predicted first label is a true first one.

    Only the labels that the truth ranks count. Labels that are predicted first together share the
    row's credit.

    Parameters
    ----------
    y_true : Dataset, or array of shape (n, m) or (n, m, m)
        Ranks, with NaN for unknown places, or partial orders.
    y_pred : Dataset, or array of shape (n, m)
        Complete ranks, which may have ties.
    sample_weight : array of shape (n,), optional
        Row weights; by default those of `y_true`, if it is a Dataset.

    Returns
    -------
    float
        From 0 to 1.

    Examples
    --------
    >>> import wekalr
    >>> wekalr.metrics.top1([[1, 2, 3], [2, 1, 3]], [[1, 3, 2], [1, 3, 2]])
    0.5
    """
    return _score("top1", y_true, y_pred, sample_weight)


def regret(costs: Any, y_pred: Any, *, sample_weight: Any = None) -> float:
    """Return the mean cost of the label that is predicted first, less that of its row's cheapest.

    Only labels of known cost count, and rows with at least two. Labels that are predicted first
    together cost their mean.

    Parameters
    ----------
    costs : Dataset, or array of shape (n, m)
        Lower is better, and NaN is unknown.
    y_pred : Dataset, or array of shape (n, m)
        Complete ranks, which may have ties.
    sample_weight : array of shape (n,), optional
        Row weights; by default those of `costs`, if it is a Dataset.

    Returns
    -------
    float
        In the unit of the costs. 0 is the best.

    Examples
    --------
    >>> import wekalr
    >>> wekalr.metrics.regret([[10.0, 4.0, 30.0]], [[1, 2, 3]])
    6.0
    """
    is_dataset = isinstance(costs, Dataset)
    if is_dataset and costs.costs is None:
        raise DataError(f"{costs.name} has no costs; {COSTS_HINT}")
    weights = costs.weights if is_dataset and sample_weight is None else sample_weight
    labels = y_pred.labels if isinstance(y_pred, Dataset) else getattr(costs, "labels", ())
    cost_table, y_pred = matched(costs, y_pred)
    if is_dataset:
        cost_table = costs_as(costs, labels, "the prediction")
    cost_table = check_costs(cost_table)
    truth = Truth.of(cost_table, weights, cost_table)
    if not truth.counted("regret").any():
        raise DataError("no row has the costs of two labels, so there is nothing to score")
    return truth.mean(truth.row_scores(y_pred, ["regret"])["regret"])


def completeness(y_true: Any, y_pred: Any, *, sample_weight: Any = None) -> float:
    """Return the share of the truth's ordered pairs that the prediction orders too.

    Parameters
    ----------
    y_true : Dataset, or array of shape (n, m) or (n, m, m)
        Ranks, with NaN for unknown places, or partial orders.
    y_pred : array of shape (n, m, m) or (n, m)
        Partial orders, as `Calibrated.predict_partial` gives them; or ranks.
    sample_weight : array of shape (n,), optional
        Row weights; by default those of `y_true`, if it is a Dataset.

    Returns
    -------
    float
        From 0 to 1.

    References
    ----------
    Cheng, Rademaker, De Baets and Hüllermeier, "Predicting partial orders: ranking with
    abstention", ECML PKDD 2010.

    Examples
    --------
    >>> import wekalr
    >>> round(wekalr.metrics.completeness([[1, 2, 3]], [[1, 2, 2]]), 3)
    0.667
    """
    right, wrong, n_pairs, weights = _pairs_judged(y_true, y_pred, sample_weight)
    return float(np.average((right + wrong) / n_pairs, weights=weights))


def correctness(y_true: Any, y_pred: Any, *, sample_weight: Any = None) -> float:
    """Return Kendall's tau over the pairs that both the truth and the prediction order.

    Parameters
    ----------
    y_true : Dataset, or array of shape (n, m) or (n, m, m)
        Ranks, with NaN for unknown places, or partial orders.
    y_pred : array of shape (n, m, m) or (n, m)
        Partial orders, as `Calibrated.predict_partial` gives them; or ranks.
    sample_weight : array of shape (n,), optional
        Row weights; by default those of `y_true`, if it is a Dataset.

    Returns
    -------
    float
        From -1 to 1, as the mean over the rows that have such a pair; NaN if none has.

    Examples
    --------
    >>> import wekalr
    >>> wekalr.metrics.correctness([[1, 2, 3]], [[1, 2, 2]])
    1.0
    """
    right, wrong, _, weights = _pairs_judged(y_true, y_pred, sample_weight)
    weights = weights * (right + wrong > 0)
    if not weights.any():
        return np.nan
    return float(np.average((right - wrong) / np.maximum(right + wrong, 1), weights=weights))


def _matched_and_weighted(y_true: Any, y_pred: Any, sample_weight: Any) -> tuple[Any, Any, Any]:
    """Return both rankings in one order, and the weights: those given, or else a Dataset's."""
    if isinstance(y_true, Dataset) and sample_weight is None:
        sample_weight = y_true.weights
    y_true, y_pred = matched(y_true, y_pred)
    return y_true, y_pred, sample_weight


def _pairs_judged(y_true: Any, y_pred: Any, sample_weight: Any) -> tuple[Array, ...]:
    """Return the right, the wrong and all pairs, and the weight, of each row that orders any."""
    y_true, y_pred, sample_weight = _matched_and_weighted(y_true, y_pred, sample_weight)
    truth = encodings.to_preferences(encodings.check_rankings(y_true, "y_true"))
    predicted = encodings.to_preferences(encodings.check_rankings(y_pred, "the prediction"))
    if predicted.shape != truth.shape:
        raise DataError(
            f"the prediction must have the {len(truth)} rows and {truth.shape[1]} labels of "
            f"y_true; got {len(predicted)} and {predicted.shape[1]}"
        )
    weights = encodings.check_weights(sample_weight, len(truth))
    n_pairs = truth.sum(axis=(1, 2))
    if not (is_scored := (n_pairs > 0) & (weights > 0)).any():
        raise DataError("no row of y_true orders a pair of labels, so there is nothing to score")
    right = (truth & predicted).sum(axis=(1, 2))
    wrong = (truth & predicted.transpose(0, 2, 1)).sum(axis=(1, 2))
    return tuple(each[is_scored] for each in (right, wrong, n_pairs, weights))


def _score(name: str, y_true: Any, y_pred: Any, sample_weight: Any) -> float:
    y_true, y_pred, sample_weight = _matched_and_weighted(y_true, y_pred, sample_weight)
    truth = Truth.of(encodings.check_rankings(y_true, "y_true"), sample_weight)
    if name not in truth.metrics:
        _refuse_ties(name, truth.not_a_chain, "y_true", y_true)
    if not truth.counted(name).any():
        raise DataError("no row of y_true orders a pair of labels, so there is nothing to score")
    if not (by_row := truth.row_scores(y_pred, [name])):
        _refuse_ties(name, encodings.has_ties(np.asarray(y_pred)), "the prediction", y_pred)
    return truth.mean(by_row[name])


def _refuse_ties(metric: str, faulty: Array, name: str, y: Any) -> None:
    row = int(faulty.argmax())
    raise DataError(
        f"{metric} is not defined for ties or partial orders, as in row {row} of {name}: "
        f"{np.asarray(y)[row].tolist()}"
    )


class Truth:
    """True rankings, prepared once for scoring any number of predictions."""

    def __init__(self, rows: RowInfo) -> None:
        y = rows.rankings
        assert y is not None
        self.costs = rows.costs
        self.weights = rows.weights
        self.preferences = encodings.to_preferences(y)
        self.tied = tied_pairs(y) if y.ndim == 2 else np.zeros_like(y)
        self.beaten_by = self.preferences.sum(axis=1)
        self.n_pairs = self.beaten_by.sum(axis=1)
        self.n_tied = np.count_nonzero(self.tied, axis=(1, 2)) // 2
        self.known = self.preferences.any(axis=2) | (self.beaten_by > 0)
        self.n_known = self.known.sum(axis=1)
        self.not_a_chain = self.n_pairs != self.n_known * (self.n_known - 1) // 2
        all_chains = not self.not_a_chain.any()
        self.metrics = [name for name, m in METRICS.items() if all_chains or not m.needs_chains]
        if self.costs is not None:
            self.metrics += COST_METRICS

    @classmethod
    def of(cls, y: Array, weights: Any = None, costs: Array | None = None) -> "Truth":
        return cls(RowInfo(encodings.check_weights(weights, len(y)), rankings=y, costs=costs))

    def counted(self, name: str) -> Array:
        """Return a mask of the rows that a metric scores."""
        if name in COST_METRICS and self.costs is not None:
            return np.asarray(((~np.isnan(self.costs)).sum(axis=1) > 1) & (self.weights > 0))
        pairs = self.n_pairs + self.n_tied * ALL_METRICS[name].counts_ties
        return np.asarray((pairs > 0) & (self.weights > 0))

    @property
    def has_regret(self) -> bool:
        """Whether some row has costs to choose among."""
        return self.costs is not None and bool(self.counted("regret").any())

    def row_scores(self, y_pred: Any, names: Iterable[str]) -> dict[str, Array]:
        """Return each row's score, or NaN, for those of the named metrics that are defined."""
        agreement = Agreement(self, check_predictions(y_pred, self.known.shape))
        is_tied = encodings.has_ties(agreement.predicted).any()
        return {
            name: np.where(self.counted(name), ALL_METRICS[name].by_row(agreement), np.nan)
            for name in names
            if name in self.metrics and not (is_tied and ALL_METRICS[name].needs_strict_predictions)
        }

    def mean(self, scores: Array) -> float:
        """Return the weighted mean of the rows' scores; NaN if none of them can be scored."""
        weights = self.weights * ~np.isnan(scores)
        total = weights.sum()
        return float(np.nansum(scores * weights) / total) if total else float("nan")


class Agreement:
    """Predicted ranks beside the truth, with the counts that several metrics share."""

    def __init__(self, truth: Truth, predicted: Array) -> None:
        self.truth = truth
        self.predicted = predicted
        self.ahead = encodings.to_preferences(predicted)
        self.behind = self.ahead.transpose(0, 2, 1)

    @cached_property
    def pairs_right(self) -> Array:
        return np.asarray(np.count_nonzero(self.truth.preferences & self.ahead, axis=(1, 2)))

    @cached_property
    def centred_ranks(self) -> tuple[Array, Array]:
        """Twice each known label's distance from the middle rank: predicted, and true."""
        truth = self.truth
        balance = (self.ahead.view(np.int8) - self.behind.view(np.int8)) * truth.known[:, :, None]
        actual = 2 * truth.beaten_by - truth.n_known[:, None] + 1
        return balance.sum(axis=1) * truth.known, actual * truth.known

    @cached_property
    def places(self) -> Array:
        """Return the predicted place, among the known labels, of the true first, second, … label.

        The unknown labels follow, each at its own place.
        """
        known = self.truth.known
        predicted = np.argsort(encodings.orderings_of(np.where(known, self.predicted, np.nan)))
        true_order = encodings.orderings_of(np.where(known, self.truth.beaten_by, np.nan))
        return np.take_along_axis(predicted, true_order, axis=1)


def _kendall_rows(agreement: Agreement) -> Array:
    wrong = np.count_nonzero(agreement.truth.preferences & agreement.behind, axis=(1, 2))
    return np.asarray((agreement.pairs_right - wrong) / np.maximum(agreement.truth.n_pairs, 1))


def _spearman_rows(agreement: Agreement) -> Array:
    guess, actual = agreement.centred_ranks
    spread = np.sqrt((guess**2).sum(axis=1) * (actual**2).sum(axis=1).astype(float))
    return np.asarray((guess * actual).sum(axis=1) / np.maximum(spread, 1))


def _match_rows(agreement: Agreement) -> Array:
    return np.asarray(agreement.pairs_right == agreement.truth.n_pairs, dtype=float)


def _hamming_rows(agreement: Agreement) -> Array:
    guess, actual = agreement.centred_ranks
    placed = ((guess == actual) & agreement.truth.known).sum(axis=1)
    return np.asarray(placed / np.maximum(agreement.truth.n_known, 1))


def _tau_x_rows(agreement: Agreement) -> Array:
    truth = agreement.truth
    wrong = np.count_nonzero(truth.preferences & agreement.behind, axis=(1, 2))
    both_tie = np.count_nonzero(truth.tied & ~agreement.ahead & ~agreement.behind, axis=(1, 2)) // 2
    total = agreement.pairs_right + both_tie - wrong
    return np.asarray(total / np.maximum(truth.n_pairs + truth.n_tied, 1))


def _footrule_rows(agreement: Agreement) -> Array:
    distance = np.abs(agreement.places - np.arange(agreement.places.shape[1])).sum(axis=1)
    return np.asarray(1 - distance / np.maximum(agreement.truth.n_known**2 // 2, 1))


def _cayley_rows(agreement: Agreement) -> Array:
    # A cycle of n labels takes n − 1 swaps: one for each that is not its least.
    positions = np.arange(agreement.places.shape[1])
    least = np.broadcast_to(positions, agreement.places.shape)
    step = agreement.places
    for _ in range(len(positions).bit_length()):
        least = np.minimum(least, np.take_along_axis(least, step, axis=1))
        step = np.take_along_axis(step, step, axis=1)
    return np.asarray(
        1 - (least != positions).sum(axis=1) / np.maximum(agreement.truth.n_known - 1, 1)
    )


def _ulam_rows(agreement: Agreement) -> Array:
    # The longest rising subsequence stays, and each other label moves.
    places = agreement.places
    longest = np.ones_like(agreement.places)
    for end in range(1, places.shape[1]):
        longest[:, end] += (longest[:, :end] * (places[:, :end] < places[:, end, None])).max(axis=1)
    moves = places.shape[1] - longest.max(axis=1)
    return np.asarray(1 - moves / np.maximum(agreement.truth.n_known - 1, 1))


def _top1_rows(agreement: Agreement) -> Array:
    firsts = encodings.firsts_among(agreement.truth.known, agreement.predicted)
    return np.asarray((firsts & (agreement.truth.beaten_by == 0)).sum(axis=1) / firsts.sum(axis=1))


def _regret_rows(agreement: Agreement) -> Array:
    assert agreement.truth.costs is not None
    return regret_of_first(agreement.truth.costs, agreement.predicted)


@dataclass(frozen=True)
class Metric:
    by_row: Callable[[Agreement], Array]
    needs_chains: bool = False  # it is not defined for ties or partial orders in the truth
    needs_strict_predictions: bool = False
    counts_ties: bool = False  # so it can score a row whose labels all tie
    lower_is_better: bool = False
    # Folds count by the weight of their rows even in plain data, where else each counts the same.
    pools_rows: bool = False


METRICS = {
    "kendall": Metric(_kendall_rows),
    "spearman": Metric(_spearman_rows, needs_chains=True),
    "match": Metric(_match_rows),
    "hamming": Metric(_hamming_rows, needs_chains=True),
    "tau_x": Metric(_tau_x_rows, counts_ties=True),
    "footrule": Metric(_footrule_rows, needs_chains=True, needs_strict_predictions=True),
    "cayley": Metric(_cayley_rows, needs_chains=True, needs_strict_predictions=True),
    "ulam": Metric(_ulam_rows, needs_chains=True, needs_strict_predictions=True),
    "top1": Metric(_top1_rows),
}
# A few rows make up most of the regret, so no fold's rows may count for more.
COST_METRICS = {"regret": Metric(_regret_rows, lower_is_better=True, pools_rows=True)}
ALL_METRICS = ChainMap(METRICS, COST_METRICS)
GAP_CLOSED = "gap_closed"  # it compares with a baseline, so only whole validations have it
METRICS_OF_COSTS = (*COST_METRICS, GAP_CLOSED)
COSTS_HINT = "they come from Dataset(costs=…), or from reading with `columns='costs'`"
USUAL_METRICS = ("kendall", "spearman", "match", "hamming")
_USUAL_WITH_TIES = ("tau_x", "kendall", "match")


def chosen_metrics(
    names: Iterable[str] | None, with_ties: bool = False, with_costs: bool = False
) -> list[str]:
    """Return the metrics to report, the leading one first. None stands for the usual ones."""
    usual = list(_USUAL_WITH_TIES if with_ties else USUAL_METRICS)
    if with_costs:
        usual = [*METRICS_OF_COSTS, *usual]
    chosen = list(dict.fromkeys(names or usual))
    for name in chosen:
        check_choice("a metric", name, [*METRICS, *METRICS_OF_COSTS])
        if name in METRICS_OF_COSTS and not with_costs:
            raise SettingError(f"{name} needs costs; {COSTS_HINT}")
    return chosen


def check_predictions(y_pred: Any, shape: tuple[int, ...]) -> Array:
    predicted = encodings.check_rankings(y_pred, "the prediction")
    if predicted.shape != shape:
        raise DataError(f"expected predicted ranks of shape {shape}, got {predicted.shape}")
    if np.isnan(predicted).any():
        row = int(np.isnan(predicted).any(axis=1).argmax())
        raise DataError(f"row {row} of the prediction lacks a rank: {predicted[row].tolist()}")
    return predicted
