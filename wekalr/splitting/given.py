"""Splits that the user gives: each row's fold, a scikit-learn splitter, or rows to test on."""

import warnings
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from wekalr.data.dataset import Dataset, is_ordinary, replaced
from wekalr.data.features import decode_column, describe, encode_as, encode_dataset, texts_of
from wekalr.data.matching import costs_as, ranked_as
from wekalr.data.row_info import RowInfo, Side
from wekalr.errors import DataError, SettingError, shown, warn
from wekalr.rankings.encodings import to_preferences
from wekalr.splitting.folds import Split


def given_splits(data: Dataset, folds: Any) -> list[Split]:
    is_splitter = hasattr(folds, "split") and not isinstance(folds, str | pd.Series)
    splits = _of_splitter(data, folds) if is_splitter else _by_fold(data, folds)
    _check_apart(data, splits)
    return splits


def _by_fold(data: Dataset, folds: Any) -> list[Split]:
    if not pd.api.types.is_list_like(folds) or len(folds) != len(data):
        raise SettingError(
            f"folds must be a number, a fold for each of the {len(data)} rows, or a scikit-learn "
            "splitter"
        )
    fold_of, names = pd.factorize(pd.Series(folds), sort=True)
    if (fold_of < 0).any():
        raise DataError(f"row {(fold_of < 0).argmax() + 1} of {data.name} has no fold")
    if len(names) < 2:
        raise SettingError("all rows are in one fold, which leaves none to train on")
    people = data.row_info
    tests = (Side(np.flatnonzero(fold_of == fold)) for fold in range(len(names)))
    return [Split.holding_out(test, people) for test in tests]


def _of_splitter(data: Dataset, splitter: Any) -> list[Split]:
    people = data.row_info
    name = type(splitter).__name__
    if people.groups is None and people.are_counted:
        raise SettingError(
            f"{name} would put all the people of a row on one side; give a number of folds, "
            "among which they are dealt"
        )
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "The groups parameter is ignored")  # we check them
            pairs = list(splitter.split(data.X, data.rankings, people.group_numbers))
        rows = np.arange(len(data))
        splits = [Split(Side(np.sort(rows[a])), Side(np.sort(rows[b]))) for a, b in pairs]
    except (TypeError, ValueError, IndexError) as error:
        raise SettingError(f"{name} cannot split {data.name}: {error}") from error
    sides = [side for split in splits for side in (split.train, split.test)]
    if not sides or not all(len(side.rows) and np.diff(side.rows).all() for side in sides):
        raise SettingError(f"{name} must give splits whose sides have rows, each of them once")
    return splits


def _check_apart(data: Dataset, splits: list[Split]) -> None:
    groups = data.row_info.group_numbers
    for fold, split in enumerate(splits):
        train = split.train.rows
        test = split.test.rows
        if (shared := np.isin(test, train)).any():
            raise SettingError(f"fold {fold} both trains and tests on row {test[shared][0]}")
        if groups is not None and (shared := np.isin(groups[test], groups[train])).any():
            assert data.groups is not None
            raise SettingError(
                f"fold {fold} has rows whose {shown(data.groups.name)} is "
                f"{shown(data.groups.iloc[test[shared][0]])} on both sides. Keep each group in one "
                "fold, as a number of folds and GroupKFold do, or say `group='none'`"
            )


def with_test_rows(data: Dataset, test: Dataset) -> tuple[Dataset, Split]:
    """One dataset with the test rows after the others, and the split between them."""
    if not len(test):
        raise DataError(f"{test.name} has no rows to test on")
    _warn_of_known_people(data, test)
    rows = np.arange(len(data) + len(test))
    both = replaced(data, X=pd.concat(_features_alike(data, test), ignore_index=True))
    both.row_info = RowInfo.concat(_rows_alike(data, test))
    if is_ordinary(data):
        both.target = _joined_targets(data, test)
    return both, Split(Side(rows[: len(data)]), Side(rows[len(data) :]))


def _rows_alike(data: Dataset, test: Dataset) -> list[RowInfo]:
    """The test rows get the training rows' order of labels, and are in none of their groups."""
    training = replace(data.row_info, target=None, ids=None, folds=None)
    tested = replace(test.row_info, target=None, ids=None, folds=None, groups=None)
    if is_ordinary(data):
        return [training, replace(tested, rankings=None, costs=None)]
    rankings = [data.rankings, ranked_as(test, data.labels, data.name)]
    if any(y.ndim == 3 for y in rankings):
        rankings = [to_preferences(y) for y in rankings]
    costs = None if test.costs is None else costs_as(test, data.labels, data.name)
    return [
        replace(training, rankings=rankings[0]),
        replace(tested, rankings=rankings[1], costs=costs),
    ]


def _joined_targets(data: Dataset, test: Dataset) -> pd.Series:
    """A class that only the test rows have comes last."""
    assert data.target is not None
    known = describe(data.target, str(data.target.name))
    found = None if test.target is None else describe(test.target, str(test.target.name))
    if test.target is None or found is None or (found.name, found.kind) != (known.name, known.kind):
        raise DataError(f"{test.name} lacks the {known.kind} class {shown(known.name)}")
    both = pd.concat([data.target, test.target], ignore_index=True)
    if known.kind != "nominal":
        return both
    levels = list(dict.fromkeys([*known.levels, *found.levels]))
    return pd.Series(pd.Categorical(texts_of(both), levels), name=known.name)


def _features_alike(data: Dataset, test: Dataset) -> list[pd.DataFrame]:
    """The test rows get the columns and the categories of training, as they do in `predict`."""
    known = encode_dataset(data, takes_text=True)
    found = encode_as(test.X, known.schema, "the ranker")
    training = known.to_frame()
    testing = found.to_frame()
    for at, (name, column) in enumerate(data.X.items()):
        if isinstance(column.dtype, pd.CategoricalDtype):  # its categories may be other than text
            codes = decode_column(known.schema.features[at], found.values[:, at]).codes
            training[name] = column
            testing[name] = pd.Categorical.from_codes(codes, dtype=column.dtype)
    return [training, testing]


def _warn_of_known_people(data: Dataset, test: Dataset) -> None:
    known, tested = (each.ids if each.groups is None else each.groups for each in (data, test))
    if known is None or tested is None:
        return
    values = set(texts_of(tested)) - {None}
    if shared := values.intersection(texts_of(known)):
        warn(
            f"{len(shared):,} of the {len(values):,} values of {shown(tested.name)} in {test.name} "
            f"are also in {data.name}. If they are the same people, this is no score for new ones"
        )
