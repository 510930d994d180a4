"""Synthetic label-ranking problems."""

from collections.abc import Sequence

import numpy as np

from wekalr._utils.checks import check_count
from wekalr.data.dataset import Dataset
from wekalr.rankings.encodings import orderings_of, ranks_of


def make_expected_utility(
    n_rows: int, n_labels: int = 7, n_features: int = 10, *, seed: int | Sequence[int] = 1
) -> Dataset:
    """Generate rankings of actions by their expected utility.

    The problem is that of Fürnkranz and Hüllermeier (ECML 2003).

    A utility matrix is drawn uniformly from [0, 1]. A row's features are uniform draws divided by
    their sum, and its ranking sorts the matrix times that row, highest first.

    Parameters
    ----------
    n_rows : int
        The number of rows. With the same seed, fewer rows are the first rows of the same problem.
    n_labels : int
        The number of actions to rank.
    n_features : int
        The number of states of the world, whose probabilities are the features.
    seed : int or sequence of int
        The seed of the utilities and the features.

    Returns
    -------
    Dataset
        The features and their complete rankings.

    Examples
    --------
    >>> import wekalr
    >>> data = wekalr.make_expected_utility(100, n_labels=5)
    >>> data.X.shape, data.y.shape
    ((100, 10), (100, 5))
    """
    rng = np.random.default_rng([check_count("the seed", s, 0) for s in np.atleast_1d(seed)])
    utility = rng.random(
        (check_count("n_labels", n_labels, 2), check_count("n_features", n_features))
    )
    X = rng.random((check_count("n_rows", n_rows), n_features))
    X /= X.sum(axis=1, keepdims=True)
    expected = np.einsum("nf,lf->nl", X, utility)
    return Dataset(X, ranks_of(orderings_of(-expected)), name="expected-utility")
