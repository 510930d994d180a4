"""Changed copies of a dataset's rankings."""

import numpy as np

from wekalr._checks import check_count
from wekalr._types import Array
from wekalr.data.dataset import Dataset, replaced
from wekalr.errors import DataError, SettingError
from wekalr.rankings import encodings


def inverted(data: Dataset) -> Dataset:
    """Read every row of ranks as an ordering."""
    y = data.rankings
    complete = encodings.is_complete(y) if y.ndim == 2 else encodings.to_ranks(y)[1]
    if not complete.all():
        raise DataError(
            f"only complete rankings with no ties can be inverted, and row {complete.argmin() + 1} "
            f"of {data.name} is not one"
        )
    return replaced(data, y=encodings.ranks_of(y))


def drop_labels(rankings: Array, probability: float, seed: int) -> Array:
    """Delete each label from each row independently."""
    if not 0 <= probability <= 1:
        raise SettingError(f"the share of labels to drop must be from 0 to 1; got {probability}")
    rng = np.random.default_rng(check_count("the seed", seed, 0))
    kept = rng.random(rankings.shape[:2]) >= probability
    if rankings.ndim == 3:
        return np.asarray(rankings & kept[:, :, None] & kept[:, None, :])
    return np.where(kept, rankings, np.nan)
