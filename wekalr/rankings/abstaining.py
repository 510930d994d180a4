"""Partial orders that leave out the pairs which a ranker is not sure of."""

import numpy as np

from wekalr._utils.threads import check_not_stopped
from wekalr._utils.types import Array


def sure_pairs(pairwise: Array, level: float) -> Array:
    """Return partial orders of pairs that have at least a probability above ½.

    If a precedes b and b precedes c, then a must precede c. Where that is not sure enough, the
    least sure of the pairs that would imply it is given up, until none is left. That ends cycles
    too.
    """
    is_sure = pairwise >= level
    rows = np.arange(len(pairwise))
    while len(rows):
        check_not_stopped()
        sure = is_sure[rows].astype(np.float32)
        unsure = 1 - sure
        turned = sure.transpose(0, 2, 1)
        implies_too_much = is_sure[rows] & ((unsure @ turned + turned @ unsure) > 0)
        sureness = np.where(implies_too_much, pairwise[rows], np.inf).reshape(len(rows), -1)
        is_faulty = np.isfinite(sureness).any(axis=1)
        ahead, behind = np.divmod(sureness[is_faulty].argmin(axis=1), pairwise.shape[1])
        rows = rows[is_faulty]
        is_sure[rows, ahead, behind] = False
    return is_sure
