"""How a row that many people gave reaches a learner."""

import numpy as np

from wekalr._utils.types import Array

_MOST_PEOPLE_ONE_BY_ONE = 10_000


def examples_per_row(counts: Array) -> Array:
    """Return into how many examples each counted row is cut for a learner.

    Learners count examples as well as weight: they hold some out, draw samples, and demand a few
    in each leaf. So each person is an example, as far as that is cheap. Past that, a row still
    gets the pieces that J48 needs to cut a number: one for every 10 of its weight, up to 50.
    """
    share = min(_MOST_PEOPLE_ONE_BY_ONE / max(counts.sum(), 1), 1)
    wanted = np.maximum(np.ceil(counts * share), np.minimum(2 + counts // 10, 50))
    return np.asarray(np.minimum(counts, wanted.astype(np.int64)))
