"""The ways to keep a share of the features. Shares round up; ties go to the lower column."""

from math import ceil
from numbers import Real

import numpy as np

from wekalr._utils.types import Array
from wekalr.errors import SettingError

RULES = ("per-pair", "score-share", "pooled", "discard")
_DECIMALS = 12  # scores that differ only by rounding must tie


def check_share(share: object) -> None:
    if not isinstance(share, Real) or not 0 < float(share) <= 1:
        raise SettingError(f"share must be above 0 and at most 1; got {share!r}")


def _best(scores: Array, count: int) -> Array:
    kept = np.zeros(len(scores), dtype=bool)
    kept[np.argsort(-scores.round(_DECIMALS), kind="stable")[:count]] = True
    return kept


def top_share(scores: Array, share: float) -> Array:
    return _best(scores, max(1, ceil(round(share * len(scores), 9))))


def _score_share(scores: Array, share: float) -> Array:
    positive = np.sort(scores[scores.round(_DECIMALS) > 0])[::-1]
    short = positive.cumsum() < share * positive.sum() * (1 - 1e-12)
    return _best(scores, min(int(short.sum()) + 1, len(positive)))


def _all_but_share(scores: Array, share: float) -> Array:
    n_discarded = ceil(round(share * len(scores), 9))
    return _best(scores, min(len(scores) - n_discarded, int((scores.round(_DECIMALS) > 0).sum())))


def apply_rule(pair_scores: Array, share: float, rule: str) -> Array:
    """Return, for each pair, a mask of the features that it keeps."""
    if rule == "pooled":
        return np.tile(top_share(pair_scores.mean(axis=0), share), (len(pair_scores), 1))
    keep = {"per-pair": top_share, "score-share": _score_share, "discard": _all_but_share}[rule]
    return np.array([keep(scores, share) for scores in pair_scores])
