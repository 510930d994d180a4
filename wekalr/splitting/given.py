"""Splits that the user gives: each row's fold, a scikit-learn splitter, or rows to test on."""

import warnings
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from wekalr._utils.frames import as_pandas
from wekalr.data.dataset import Dataset, is_ordinary_data, replaced
from wekalr.data.features import describe, encode_as, encode_dataset, texts_of
from wekalr.data.matching import available_as, costs_as, ranked_as
from wekalr.data.row_info import RowInfo, RowSelection
from wekalr.errors import DataError, SettingError, shown, warn
from wekalr.rankings.encodings import to_preferences
from wekalr.splitting.folds import Split


def given_splits(data: Dataset, folds: Any) -> list[Split]:
    is_splitter = hasattr(folds, "split") and not isinstance(folds, str | pd.Series)
    splits = _splits_from_splitter(data, folds) if is_splitter else _splits_from_column(data, folds)
    _check_apart(data, splits)
    return splits


def _splits_from_column(data: Dataset, folds: Any) -> list[Split]:
    if not pd.api.types.is_list_like(folds) or len(folds) != len(data):
        raise SettingError(
            f"folds must be a number, a fold for each of the {len(data)} rows, or a scikit-learn "
            "splitter"
        )
    fold_of, names = pd.factorize(pd.Series(as_pandas(folds)), sort=True)
    if (fold_of < 0).any():
        raise DataError(f"row {(fold_of < 0).argmax() + 1} of {data.name} has no fold")
    if len(names) < 2:
        raise SettingError("all rows are in one fold, which leaves none to train on")
    row_info = data.row_info
    tests = (RowSelection(np.flatnonzero(fold_of == fold)) for fold in range(len(names)))
    return [Split.holding_out(test, row_info) for test in tests]


def _splits_from_splitter(data: Dataset, splitter: Any) -> list[Split]:
    row_info = data.row_info
    name = type(splitter).__name__
    if row_info.groups is None and row_info.are_counted:
        raise SettingError(
            f"{name} would put all the people of a row on one side; give a number of folds, "
            "among which they are dealt"
        )
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "The groups parameter is ignored")  # we check them
            pairs = list(splitter.split(data.X, data.rankings, row_info.group_numbers))
        rows = np.arange(len(data))
        splits = [
            Split(RowSelection(np.sort(rows[a])), RowSelection(np.sort(rows[b]))) for a, b in pairs
        ]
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
    """Return one dataset with the test rows after the others, and the split between them."""
    if not len(test):
        raise DataError(f"{test.name} has no rows to test on")
    _warn_of_known_people(data, test)
    rows = np.arange(len(data) + len(test))
    both = replaced(data, X=pd.concat(_matched_features(data, test), ignore_index=True))
    both.row_info = RowInfo.concat(_matched_row_infos(data, test))
    if is_ordinary_data(data):
        both.target = _joined_targets(data, test)
    return both, Split(RowSelection(rows[: len(data)]), RowSelection(rows[len(data) :]))


def _matched_row_infos(data: Dataset, test: Dataset) -> list[RowInfo]:
    """Give the test rows the training rows' order of labels, and none of their groups."""
    training = replace(data.row_info, target=None, ids=None, folds=None)
    tested = replace(test.row_info, target=None, ids=None, folds=None, groups=None)
    if is_ordinary_data(data):
        return [training, replace(tested, rankings=None, costs=None)]
    rankings = [data.rankings, ranked_as(test, data.labels, data.name)]
    if any(y.ndim == 3 for y in rankings):
        rankings = [to_preferences(y) for y in rankings]
    costs = None if test.costs is None else costs_as(test, data.labels, data.name)
    return [
        replace(training, rankings=rankings[0]),
        replace(
            tested,
            rankings=rankings[1],
            costs=costs,
            available=available_as(test, data.labels, data.name),
        ),
    ]


def _joined_targets(data: Dataset, test: Dataset) -> pd.Series:
    """Return both targets as one column. A class that only the test rows have comes last."""
    assert data.target is not None
    of_training = describe(data.target, str(data.target.name))
    of_test = None if test.target is None else describe(test.target, str(test.target.name))
    if (
        test.target is None
        or of_test is None
        or (of_test.name, of_test.kind) != (of_training.name, of_training.kind)
    ):
        raise DataError(f"{test.name} lacks the {of_training.kind} class {shown(of_training.name)}")
    both = pd.concat([data.target, test.target], ignore_index=True)
    if of_training.kind != "nominal":
        return both
    levels = list(dict.fromkeys([*of_training.levels, *of_test.levels]))
    return pd.Series(pd.Categorical(texts_of(both), levels), name=of_training.name)


def _matched_features(data: Dataset, test: Dataset) -> list[pd.DataFrame]:
    """Give the test rows the columns and the categories of training, as `predict` does."""
    encoded_training = encode_dataset(data, takes_text=True, takes_sparse=True)
    schema = encoded_training.schema
    encoded_test = encode_as(test, schema, "the ranker", takes_sparse=encoded_training.is_sparse)
    training = encoded_training.to_frame()
    testing = encoded_test.to_frame()
    for name, column in data.X.items():
        if isinstance(column.dtype, pd.CategoricalDtype):  # its categories may be other than text
            codes = testing[name].cat.codes
            training[name] = column
            testing[name] = pd.Categorical.from_codes(codes, dtype=column.dtype)
    return [training, testing]


def _warn_of_known_people(data: Dataset, test: Dataset) -> None:
    known = data.ids if data.groups is None else data.groups
    tested = test.ids if test.groups is None else test.groups
    if known is None or tested is None:
        return
    values = set(texts_of(tested)) - {None}
    if shared := values.intersection(texts_of(known)):
        warn(
            f"{len(shared):,} of the {len(values):,} values of {shown(tested.name)} in {test.name} "
            f"are also in {data.name}. If they are the same people, this is no score for new ones"
        )
