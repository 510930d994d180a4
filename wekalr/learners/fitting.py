"""Fitting any ranker or pipeline to a Dataset, with as much of it as each part can take."""

import inspect
from typing import Any, Self

from sklearn.pipeline import Pipeline
from sklearn.utils import _safe_indexing

from wekalr.base import Estimator, Ranker, Selector, steps_of
from wekalr.data.dataset import Dataset, part_of, replaced
from wekalr.learners.weighting import weight_arguments


def fit_on(model: Any, data: Dataset, X: Any = None) -> Any:
    """Fit a ranker or a pipeline to a dataset, and return it.

    `X` stands in for the dataset's features, if the model needs them in another form.
    """
    *head, last = steps_of(model)
    takes_dataset = isinstance(last, Ranker) and type(last).fit is Ranker.fit
    if takes_dataset and not head and X is not None:
        last.fit(X, data)
    elif takes_dataset and X is None and are_plain_selectors(head):
        last.fit(selected(head, data, data))
    else:
        data, X = _one_by_one(data, X)
        if takes_dataset and type(model) is Pipeline:
            # The other steps get what scikit-learn would give them.
            steps = [(f"step{number}", step) for number, step in enumerate(head)]
            _fit_arrays(Pipeline([*steps, ("end", _RankerStep(last, data))]), data, X)
        else:
            _fit_arrays(model, data, X)
    if isinstance(last, Ranker):
        last.labels_ = list(data.labels)
    return model


def are_plain_selectors(steps: list[Any]) -> bool:
    """Return whether all are our selectors of features for rankings."""
    return all(isinstance(s, Selector) and s._takes_rankings and s._is_library_class for s in steps)


def selected(selectors: list[Any], training: Dataset, data: Dataset) -> Dataset:
    """Fit selectors in turn on `training`, and keep their features of `data`."""
    for selector in selectors:
        kept = selector.fit(training).get_feature_names_out().tolist()
        training = replaced(training, X=training.X[kept])
        data = replaced(data, X=data.X[kept])
    return data


def _one_by_one(data: Dataset, X: Any) -> tuple[Dataset, Any]:
    """Cut counted rows into their people, since other estimators know only of rows."""
    if not data.row_info.are_counted:
        return data, X
    selection = data.row_info.one_by_one()
    return part_of(data, selection), None if X is None else _safe_indexing(X, selection.rows)


def _fit_arrays(model: Any, data: Dataset, X: Any) -> None:
    arguments: dict[str, Any] = weight_arguments(model, data.weights)
    # scikit-learn's searches hand the groups to their own splitter.
    takes_groups = hasattr(model, "cv") or "groups" in inspect.signature(model.fit).parameters
    if data.groups is not None and takes_groups:
        arguments["groups"] = data.row_info.group_numbers
    model.fit(data.X if X is None else X, data.rankings, **arguments)


class _RankerStep(Estimator):
    """Ends a pipeline in place of a ranker, and gives that the dataset with the new features."""

    def __init__(self, ranker: Ranker, data: Dataset) -> None:
        self.ranker = ranker
        self.data = data

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        self.ranker.fit(X, self.data)
        return self
