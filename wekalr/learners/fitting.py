"""Fitting any ranker or pipeline to a Dataset, with as much of it as each part can take."""

import inspect
from typing import Any, Self

from sklearn.pipeline import Pipeline
from sklearn.utils import _safe_indexing

from wekalr.base import Estimator, Ranker, Selector, steps_of
from wekalr.data.dataset import Dataset, part_of, replaced
from wekalr.learners.weighting import weight_arguments


def fit_on(model: Any, data: Dataset, X: Any = None) -> Any:
    """`X` stands in for the dataset's features, if the model needs them in another form."""
    *head, last = steps_of(model)
    is_whole = isinstance(last, Ranker) and type(last).fit is Ranker.fit
    if is_whole and not head and X is not None:
        last.fit(X, data)
    elif is_whole and X is None and are_plain_selectors(head):
        last.fit(selected(head, data, data))
    else:
        data, X = _one_by_one(data, X)
        if is_whole and type(model) is Pipeline:
            # The other steps get what scikit-learn would give them.
            steps = [(f"step{at}", step) for at, step in enumerate(head)]
            _fit_arrays(Pipeline([*steps, ("end", _End(last, data))]), data, X)
        else:
            _fit_arrays(model, data, X)
    if isinstance(last, Ranker):
        last.labels_ = list(data.labels)
    return model


def are_plain_selectors(steps: list[Any]) -> bool:
    """Whether all are our selectors of features for rankings."""
    return all(isinstance(s, Selector) and s.takes_rankings and s.runs_own_code for s in steps)


def selected(selectors: list[Any], training: Dataset, data: Dataset) -> Dataset:
    """Fit selectors in turn on `training`, and keep their features of `data`."""
    for selector in selectors:
        kept = selector.fit(training).get_feature_names_out().tolist()
        training, data = (replaced(each, X=each.X[kept]) for each in (training, data))
    return data


def _one_by_one(data: Dataset, X: Any) -> tuple[Dataset, Any]:
    """Other estimators know of rows, and not of the people who gave them."""
    if not data.row_info.are_counted:
        return data, X
    people = data.row_info.one_by_one()
    return part_of(data, people), None if X is None else _safe_indexing(X, people.rows)


def _fit_arrays(model: Any, data: Dataset, X: Any) -> None:
    arguments: dict[str, Any] = weight_arguments(model, data.weights)
    # scikit-learn's searches hand the groups to their own splitter.
    takes_groups = hasattr(model, "cv") or "groups" in inspect.signature(model.fit).parameters
    if data.groups is not None and takes_groups:
        arguments["groups"] = data.row_info.group_numbers
    model.fit(data.X if X is None else X, data.rankings, **arguments)


class _End(Estimator):
    """Ends a pipeline in place of a ranker, and gives that the dataset with the new features."""

    def __init__(self, ranker: Ranker, data: Dataset) -> None:
        self.ranker = ranker
        self.data = data

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        self.ranker.fit(X, self.data)
        return self
