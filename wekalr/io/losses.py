"""Cutting a dataset down to what a simple format can hold, and saying what is lost."""

from wekalr.data.dataset import Dataset
from wekalr.data.features import describe
from wekalr.data.row_info import is_weighted
from wekalr.errors import listed


def with_numbers_and_categories(data: Dataset, keeps_groups: bool) -> tuple[Dataset, list[str]]:
    """Return just the numeric and nominal features and the class, and what that loses."""
    kinds = {str(name): describe(column, str(name)).kind for name, column in data.X.items()}
    others = [name for name, kind in kinds.items() if kind in ("text", "date")]
    is_held = {
        f"the texts and dates of {listed(others)}": bool(others),
        "the rankings": bool(data.labels),
        "the weights": is_weighted(data.weights),
        "the ids": data.ids is not None,
        "the groups": data.groups is not None and not keeps_groups,
        "which labels are on offer": data.available is not None,
        "the folds": data.folds is not None,
    }
    groups = data.groups if keeps_groups and data.groups is not None else "none"
    kept = Dataset(data.X.drop(columns=others), target=data.target, groups=groups, name=data.name)
    return kept, [what for what, holds in is_held.items() if holds]
