"""Changed copies of a dataset's rankings."""

import numpy as np

from wekalr._utils.checks import check_count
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


def without_labels(data: Dataset, probability: float, seed: int) -> Dataset:
    """Delete each label from each row independently."""
    if not 0 <= probability <= 1:
        raise SettingError(f"the share of labels to drop must be from 0 to 1; got {probability}")
    if not probability:
        return data
    y = data.rankings
    rng = np.random.default_rng(check_count("the seed", seed, 0))
    kept = rng.random(y.shape[:2]) >= probability
    return replaced(
        data,
        y=np.where(kept, y, np.nan) if y.ndim == 2 else y & kept[:, :, None] & kept[:, None, :],
        costs=None if data.costs is None else np.where(kept, data.costs, np.nan),
    )
