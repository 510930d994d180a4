"""The test of whether groups of people rank alike.

It is a score test, so no group needs estimates of its own. A row's score is the slope of its
log-likelihood at the worths of all rows. If the groups rank alike, each one's scores sum to about
0. The model only chooses which differences to look for: how much the scores vary is measured.
"""

import numpy as np
import pandas as pd
from scipy import linalg, special, stats

from wekalr._utils.types import Array
from wekalr.data.row_info import RowInfo, is_weighted
from wekalr.inference.choices import Choices
from wekalr.inference.logit import Logit

_SMALL_GROUP = 30  # people; the sum of fewer scores is too far from normal
_N_PERMUTATIONS = 1_999
_MOST_PERMUTED = 3_000  # people
_NEGLIGIBLE = 1e-9  # a variance, as a share of the largest


def p_of_ranking_alike(choices: Choices, codes: Array, errors: str) -> float:
    """Return the p-value, where `codes` gives the group of each line of the choices."""
    row_info = choices.row_info
    model = Logit(choices)
    point = model.maximum()[0]
    scores = model.scores(point)
    members = codes[:, None] == np.unique(codes)

    def information_under(weights: Array) -> list[Array]:
        return [model.derivatives(point, weights * mask)[2] for mask in members.T]

    information = information_under(row_info.weights)
    # The common estimate takes up a part of each group's sum, and leaves the rest to test.
    taken_up = np.vstack(information) @ np.linalg.inv(sum(information))
    left = np.eye(len(taken_up)) - np.tile(taken_up, len(information))
    model_variance = linalg.block_diag(*information) - taken_up @ np.hstack(information)
    sizes, axes = np.linalg.eigh(model_variance)
    to_tested = axes[:, sizes > _NEGLIGIBLE * np.max(information)].T @ left
    if not len(to_tested):
        return 1.0

    tested = to_tested @ ((members.T * row_info.weights) @ scores).ravel()

    def p_under(variance: Array) -> float:
        standardised = _inverse_root(to_tested @ variance @ to_tested.T) @ tested
        return float(stats.chi2.sf(standardised @ standardised, len(tested)))

    if errors == "model" and choices.needs_sandwich:
        return p_under(_spread(row_info, np.hstack([scores * mask[:, None] for mask in members.T])))
    if errors == "model":
        return p_under(linalg.block_diag(*information))

    squared_weights = row_info.weights * _weight_of_one(row_info)
    shapes = information
    if is_weighted(_weight_of_one(row_info)):
        shapes = information_under(squared_weights)
    # Each estimate of the scores' spread has its weakness, so their mean is taken.
    # By weights, a few heavy people decide it. Without them, it is blind to how such people differ.
    as_weighted = _spread(row_info, scores)
    unweighted = row_info.unweighted()
    ones = np.ones((len(row_info), 1))
    as_equals = _spread(unweighted, scores) * _spread(row_info, ones) / _spread(unweighted, ones)
    spread = (as_weighted + as_equals) / 2
    p_value = p_under(_pooled_variance(row_info, scores, spread, members, shapes))
    group_sizes = np.array([round(row_info.take(mask).effective_size) for mask in members.T])
    if group_sizes.min() >= _SMALL_GROUP:
        return p_value
    # Permuting also takes all groups to answer the same questions.
    same_shapes = [size * sum(shapes) for size in squared_weights @ members]
    p_if_same = p_under(_pooled_variance(row_info, scores, as_equals, members, same_shapes))
    return max(p_value, _by_permutation(p_if_same, row_info, scores, group_sizes))


def _spread(row_info: RowInfo, values: Array) -> Array:
    """Return the covariance of the weighted sum of values whose mean is 0."""
    by_unit = row_info.by_unit(values)
    return np.asarray(by_unit.T @ by_unit)


def _weight_of_one(row_info: RowInfo) -> Array:
    """Return the weight of one answer. In a group, a counted row is a single answer."""
    return row_info.person_weights if row_info.groups is None else row_info.weights


def _pooled_variance(
    row_info: RowInfo, scores: Array, of_all: Array, members: Array, shapes: list[Array]
) -> Array:
    """Return the covariance of the groups' sums, from that of the sum of all the scores.

    A small group's own scores would tell too little. Each group gets the part of the variance that
    its information, in `shapes`, says, as groups may see other labels or give shorter answers.
    """
    n_repeats = 0 if row_info.groups is None else len(row_info) - row_info.n_units
    if not n_repeats:
        return _shared_out(of_all, shapes)

    # What a person's rows have in common grows with the square of the person's weight.
    deviations = scores - pd.DataFrame(scores).groupby(row_info.group_numbers).transform("mean")
    within = np.asarray(deviations.T @ deviations) / n_repeats * (row_info.weights**2).sum()
    overlap = _spread(row_info, members.astype(float))
    return _shared_out(within, shapes) + np.kron(overlap / overlap.sum(), of_all - within)


def _shared_out(variance: Array, shapes: list[Array]) -> Array:
    """Return a block for each shape, such that the blocks add up to the variance."""
    whitening = _inverse_root(sum(shapes[1:], shapes[0]))
    sizes, axes = np.linalg.eigh(whitening @ variance @ whitening.T)
    excess = axes * np.sqrt(np.maximum(sizes, 0)) @ axes.T
    mapping = np.linalg.pinv(whitening) @ excess @ whitening
    return np.asarray(linalg.block_diag(*(mapping @ shape @ mapping.T for shape in shapes)))


def _inverse_root(variance: Array) -> Array:
    """Return the map to uncorrelated values of variance 1, without any that do not vary."""
    sizes, axes = np.linalg.eigh(variance)
    varies = sizes > _NEGLIGIBLE * max(sizes.max(), 0)
    return np.asarray((axes[:, varies] / np.sqrt(sizes[varies])).T)


def _by_permutation(p_value: float, row_info: RowInfo, scores: Array, group_sizes: Array) -> float:
    """Return how often people who are dealt to the groups at random get as low a p-value."""
    rng = np.random.default_rng(0)  # so that the same data always gets the same p-value
    pool = _scores_of_people(row_info, scores, rng)
    pool = pool - pool.mean(axis=0)
    pool = pool @ _inverse_root(pool.T @ pool / len(pool)).T
    dealt = group_sizes
    if group_sizes.sum() > len(pool):
        # A sample stands for the large groups. So it does where a person is in several groups.
        dealt = np.minimum(group_sizes, len(pool) // len(group_sizes))
    if not dealt.min() or not pool.shape[1]:
        return 1.0

    starts = np.cumsum(dealt) - dealt
    statistics = np.empty(_N_PERMUTATIONS)
    for index in range(_N_PERMUTATIONS):
        drawn = pool[rng.choice(len(pool), dealt.sum(), replace=False)]
        sums = np.add.reduceat(drawn, starts)
        excess = sums - np.outer(dealt / dealt.sum(), sums.sum(axis=0))
        statistics[index] = (excess**2).sum(axis=1) @ (1 / dealt)
    by_chance = stats.chi2.sf(statistics, (len(dealt) - 1) * pool.shape[1])
    n_as_low = int((by_chance <= p_value * (1 + 1e-6)).sum())
    permuted = (n_as_low + 1) / (_N_PERMUTATIONS + 1)
    if not n_as_low:  # it is past the permutations' reach
        permuted = min(permuted, p_value)
    # No p-value is below the chance of one particular dealing.
    log_dealings = special.gammaln(group_sizes.sum() + 1) - special.gammaln(group_sizes + 1).sum()
    return max(permuted, float(np.exp(-log_dealings)))


def _scores_of_people(row_info: RowInfo, scores: Array, rng: np.random.Generator) -> Array:
    """Return the mean score of each person, or of a sample where there are many."""
    counts = row_info.counts
    if row_info.groups is not None:
        scores = row_info.by_unit(scores) / row_info.by_unit(np.ones((len(row_info), 1)))
    if row_info.groups is not None or counts is None:
        counts = np.ones(len(scores), int)
    if counts.sum() <= _MOST_PERMUTED:
        return np.repeat(scores, counts, axis=0)
    return scores[rng.choice(len(scores), _MOST_PERMUTED, p=counts / counts.sum())]
