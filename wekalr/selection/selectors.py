"""scikit-learn selectors for label ranking."""

from typing import Any, Self

import numpy as np

from wekalr._utils.checks import check_choice, check_count
from wekalr._utils.shapes import array_of, list_of
from wekalr._utils.stored import stored
from wekalr.base import Selector
from wekalr.errors import SettingError, warn
from wekalr.learners.weighting import warn_if_not_counts
from wekalr.selection import filters, relief, rules

# The people of one row are each other's nearest neighbours, and ReliefF needs no more.
_MOST_PIECES = relief.NEIGHBOURS + 1


@stored(
    "PairwiseSelector",
    support_=array_of(bool, "features"),
    pairs_=list_of(tuple, "pairs"),
    pair_scores_=array_of(float, "pairs", "features", within=None),
    pair_support_=array_of(bool, "pairs", "features"),
    pair_counts_=array_of(int, "features", within=(0, np.inf)),
)
class PairwiseSelector(Selector):
    """Run a filter on each label pair's binary problem, and keep the union.

    Rows that do not order a pair are left out of it. A pair with one class or no rows keeps
    nothing. If nothing at all is kept there is a warning, and rankers then predict one ranking.

    Parameters
    ----------
    filter : {"cfs", "infogain", "relieff"}
        The filter that scores or chooses the features of each pair.
    share : float
        How much InfoGain and ReliefF keep. CFS chooses its own subset.
    rule : {"per-pair", "score-share", "pooled", "discard"}
        What `share` means: the top share of each pair's features; each pair's best features until
        they reach that share of its total positive score; the top share by mean score; or the share
        that each pair discards, beside all features with no positive score.
    min_pairs : int
        Keep the features that at least this many pairs kept.

    Attributes
    ----------
    pairs_ : list of tuple
        The label indices of each pair.
    pair_scores_ : ndarray of shape (pairs, features)
        For CFS, the symmetrical uncertainty with the class. 0 for a pair with nothing to learn.
    pair_support_ : ndarray of shape (pairs, features)
        What each pair kept.
    pair_counts_ : ndarray of shape (features,)
        How many pairs kept each feature.

    References
    ----------
    Sánchez-Maroño and Pérez-Sánchez, "Feature selection for label ranking", ESANN 2018.

    Examples
    --------
    >>> import wekalr
    >>> data = wekalr.load("demo-commute")
    >>> wekalr.PairwiseSelector("cfs").fit(data.X, data.y).get_feature_names_out().tolist()
    ['distance', 'weather', 'owns car', 'age']
    """

    _most_labels: int | None = None

    def __init__(
        self, filter: str = "cfs", *, share: float = 0.7, rule: str = "per-pair", min_pairs: int = 1
    ) -> None:
        self.filter = filter
        self.share = share
        self.rule = rule
        self.min_pairs = min_pairs

    def _check_settings(self, n_labels: int | None = None) -> None:
        check_choice("filter", self.filter, ("cfs", "infogain", "relieff"))
        check_choice("rule", self.rule, rules.RULES)
        rules.check_share(self.share)
        check_count("min_pairs", self.min_pairs)
        if self.min_pairs > 1 and self.rule == "pooled" and self.filter != "cfs":
            raise SettingError(
                "min_pairs does not apply to the rule pooled, where pairs do not choose"
            )

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Select features by the rankings.

        Parameters
        ----------
        X : Dataset, or a DataFrame or array of shape (n, features)
            The training rows. A Dataset comes alone, and brings its rankings and weights.
        y : array of shape (n, m) or (n, m, m)
            Ranks or partial orders, as a ranker takes them.
        sample_weight : array of shape (n,), optional
            The weight of each row.

        Returns
        -------
        self
            The fitted estimator.
        """
        self._check_settings()
        training = self._learn_rankings(X, y, sample_weight).one_by_one(_MOST_PIECES)
        features = training.features
        preferences = training.preferences
        weights = training.weights
        if self.filter != "relieff":  # the others discretise, by a rule that counts rows
            warn_if_not_counts(training.row_info.person_weights)
        first, second = np.triu_indices(preferences[:, : self._most_labels].shape[1], 1)
        problems = np.full((len(first), len(features)), -1, dtype=np.int32)
        problems[preferences[:, first, second].T & (weights > 0)] = 0
        problems[preferences[:, second, first].T & (weights > 0)] = 1
        usable = (problems == 0).any(axis=1) & (problems == 1).any(axis=1)

        scores = np.zeros((len(first), features.values.shape[1]))
        kept = np.zeros(scores.shape, dtype=bool)
        if usable.any() and self.filter == "cfs":
            scores[usable], kept[usable] = filters.cfs_choices(features, problems[usable], weights)
        elif usable.any():
            score = (
                filters.info_gain_scores if self.filter == "infogain" else filters.relieff_scores
            )
            scores[usable] = score(features, problems[usable], weights)
            kept[usable] = rules.apply_rule(scores[usable], self.share, self.rule)

        self.pairs_ = list(zip(first.tolist(), second.tolist(), strict=True))
        self.pair_scores_ = scores
        self.pair_support_ = kept
        self.pair_counts_ = kept.sum(axis=0)
        self.support_ = self.pair_counts_ >= self.min_pairs
        if not self.support_.any():
            warn("no feature was selected, so a ranker will predict one ranking for all rows")
        self._set_schema(features.schema)
        return self


@stored(
    "RankingSelector",
    support_=array_of(bool, "features"),
    scores_=array_of(float, "features", within=None),
)
class RankingSelector(Selector):
    """Score features against whole rankings, with no decomposition, and keep the best.

    The filter is ReliefF for regression, with the Kendall distance between two neighbours'
    rankings (over the pairs that both order) as the difference between their targets.

    Parameters
    ----------
    share : float
        The share of the features to keep, rounded up.

    Attributes
    ----------
    scores_ : ndarray of shape (features,)
        All 0 if neighbours always agree, or never do.

    References
    ----------
    Robnik-Šikonja and Kononenko, "Theoretical and empirical analysis of ReliefF and RReliefF",
    Machine Learning 53, 2003.

    Examples
    --------
    >>> import wekalr
    >>> data = wekalr.load("demo-commute")
    >>> list(wekalr.RankingSelector(share=0.4).fit_transform(data.X, data.y))
    ['distance', 'weather']
    """

    def __init__(self, *, share: float = 0.7) -> None:
        self.share = share

    def _check_settings(self, n_labels: int | None = None) -> None:
        rules.check_share(self.share)

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Select features by the rankings.

        Parameters
        ----------
        X : Dataset, or a DataFrame or array of shape (n, features)
            The training rows. A Dataset comes alone, and brings its rankings and weights.
        y : array of shape (n, m) or (n, m, m)
            Ranks or partial orders, as a ranker takes them.
        sample_weight : array of shape (n,), optional
            The weight of each row.

        Returns
        -------
        self
            The fitted estimator.
        """
        self._check_settings()
        rows = self._learn_rankings(X, y, sample_weight).usable().one_by_one(_MOST_PIECES)
        self.scores_ = filters.kendall_relieff_scores(rows.features, rows.preferences, rows.weights)
        self.support_ = rules.top_share(self.scores_, self.share)
        self._set_schema(rows.features.schema)
        return self
