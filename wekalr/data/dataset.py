"""The in-memory form of a label-ranking dataset."""

import copy
from collections import Counter
from collections.abc import Container, Sequence
from dataclasses import dataclass, replace
from itertools import compress
from math import log2
from typing import Any, Generic, TypeVar, cast

import numpy as np
import pandas as pd

from wekalr._utils.frames import as_pandas
from wekalr._utils.notebook import as_html
from wekalr._utils.types import Array
from wekalr.data.columns import Columns
from wekalr.data.row_info import RowInfo, RowSelection, as_selection, check_counts
from wekalr.data.sparse import any_is_sparse, has_sparse_columns, is_matrix, sparse_columns
from wekalr.data.text_columns import with_categories
from wekalr.errors import DataError, SettingError, counted, shown
from wekalr.rankings import encodings, offers
from wekalr.rankings.costs import check_costs, rows_against_costs

_ROWS_SHOWN = 5
T = TypeVar("T")


def default_labels(count: int) -> list[str]:
    return [f"L{place}" for place in range(1, count + 1)]


def default_features(count: int) -> list[str]:
    return [f"A{place}" for place in range(1, count + 1)]


def first_repeat(names: Sequence[str]) -> str | None:
    return next((name for name, count in Counter(names).items() if count > 1), None)


def unused_name(name: str, taken: Container[str]) -> str:
    while name in taken:
        name += "_"
    return name


def check_label_names(labels: Sequence[Any], count: int) -> list[str]:
    names = [str(label) for label in labels]
    if len(names) != count or first_repeat(names) is not None or "" in names:
        raise DataError(f"{count} different, non-empty label names are needed; got {names}")
    return names


@dataclass(frozen=True)
class DataShape:
    rows: int
    features: int
    labels: int

    @property
    def sorting_steps(self) -> float:
        return self.rows * log2(self.rows + 1)


@dataclass(frozen=True)
class Conventions:
    """How a file's cells were read, so that further rows can be read alike."""

    missing: tuple[str, ...] = ()
    date_format: str | None = None
    unranked_last: bool = False
    sparse_rows: bool = False
    lists_the_offer: bool = False  # so a label that the file never names is not on offer


class _RowField(Generic[T]):
    """An attribute of a Dataset that its record of the rows holds."""

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, data: "Dataset | None", owner: type) -> T:
        return cast(T, self if data is None else getattr(data.row_info, self._name))

    def __set__(self, data: "Dataset", value: T) -> None:
        changes: dict[str, Any] = {self._name: value}
        data.row_info = replace(data.row_info, **changes)


class Dataset:
    """Features with a ranking of labels for each row, and all else that is known of the rows.

    Parameters
    ----------
    X : DataFrame, array or sparse matrix of shape (n, features)
        The features. An array's columns are named A1, A2, …. A frame may be Polars' or Arrow's.
        Beside rankings, strings with few values become categories.
    y : array of shape (n, m) or (n, m, m), optional
        Ranks (1 is best, NaN unknown, equal values tie), or partial orders. Never orderings.
    labels : list of str, optional
        The label names: by default the columns of `y` if it is a DataFrame, else L1, L2, ….
    weights : array of shape (n,), optional
        The weight of a row or, with `counts`, of each of its people; 1 by default.
    ids : Series, optional
        An identifier per row, which is carried along and is not a feature.
    target : Series, optional
        An ordinary class or number to predict, in place of `y`.
    name : str, optional
        The name of the relation.
    groups : Series or "none", optional
        Rows with the same value belong together, like one person's, and stay on one side of every
        split. By default they are the rows with the same id.
    counts : array of shape (n,), optional
        How many people gave each row. They are dealt among the folds.
    costs : array of shape (n, m), optional
        What each label costs in each row; lower is better, and NaN is unknown. They give `y`, or
        must agree with it.
    available : array of shape (n, m), optional
        Which labels are on offer in each row. The others have no rank, and are predicted last.

    Attributes
    ----------
    labels : list of str
        The label names; empty if there are no rankings.
    ids : Series or None
        The identifier of each row.
    target : Series or None
        The ordinary class or number.
    name : str
        The name of the relation.
    groups : Series or None
        The group of each row; None if no rows belong together.
    counts : ndarray of shape (n,) or None
        How many people gave each row.
    costs : ndarray of shape (n, m) or None
        What each label costs in each row.
    available : ndarray of shape (n, m) or None
        Which labels are on offer in each row; None if all are.
    weights : ndarray of shape (n,)
        What training gets: the weights times the counts.
    folds : Series or None
        Each row's fold, if the data comes with folds of its own.
    notes : list of str
        What was inferred when it was read, as short sentences.

    Examples
    --------
    >>> import wekalr
    >>> data = wekalr.Dataset([[0.5], [7.0]], [[1, 2, 3], [3, 1, 2]], ["walk", "bus", "car"])
    >>> data.y[1]
    array([3., 1., 2.])
    >>> bool(data.preferences[1, 1, 0])  # in the second row, bus precedes walk
    True
    """

    weights = _RowField[Array]()
    counts = _RowField[Array | None]()
    groups = _RowField["pd.Series | None"]()
    costs = _RowField[Array | None]()
    available = _RowField[Array | None]()
    target = _RowField["pd.Series | None"]()
    ids = _RowField["pd.Series | None"]()
    folds = _RowField["pd.Series | None"]()

    def __init__(
        self,
        X: Any,
        y: Any = None,
        labels: Sequence[str] | None = None,
        *,
        weights: Any = None,
        ids: Any = None,
        target: Any = None,
        name: str = "data",
        groups: Any = None,
        counts: Any = None,
        costs: Any = None,
        available: Any = None,
    ) -> None:
        y = as_pandas(y)
        costs = as_pandas(costs)
        self._features = _as_features(as_pandas(X))
        self.row_info = RowInfo(encodings.check_weights(weights, len(self)))
        if counts is not None:
            self.counts = check_counts(counts, len(self))
            self.weights = encodings.check_weights(self.weights * self.counts, len(self))
        self.ids = self._as_column(ids, "id")
        self.groups = self._as_groups(groups)
        self.target = self._as_column(target, "class")
        self.name = name
        self.labels: list[str] = []
        self._offer_labels: list[str] = []  # the columns of `available`, also with no rankings
        self.notes: list[str] = []
        self.column_order: list[str] = []  # of ordinary data's file, which writing keeps
        self.conventions = Conventions()
        self.weight_name = _name_of(weights, "weight")
        self.count_name = _name_of(counts, "count")
        if labels is None:
            labels = getattr(y if hasattr(y, "columns") else costs, "columns", None)
        if costs is not None:
            costs = check_costs(encodings.in_order_of(costs, () if labels is None else labels))
        if y is not None or costs is not None:
            self.X = with_categories(self.X)
            self._set_rankings(costs if y is None else y, labels, costs)
        if available is not None:
            self._set_offer(as_pandas(available), labels)

    @property
    def X(self) -> pd.DataFrame:
        """The features."""
        if isinstance(self._features, Columns):
            self._features = self._features.as_frame()
        return self._features

    @X.setter
    def X(self, frame: pd.DataFrame) -> None:
        self._features = frame

    def _as_column(self, values: Any, name: str) -> "pd.Series | None":
        if values is None:
            return None
        column = pd.Series(as_pandas(values)).reset_index(drop=True)
        if len(column) != len(self):
            raise DataError(f"X has {len(self)} rows, but the {name} column has {len(column)}")
        return column.rename(_name_of(column, name))

    def _set_offer(self, available: Any, labels: Sequence[str] | None) -> None:
        names = self.labels or labels
        available = encodings.in_order_of(available, () if names is None else names)
        values = offers.check_available(available, len(self))
        if names is None and not isinstance(getattr(available, "columns", None), pd.RangeIndex):
            names = getattr(available, "columns", None)
        width = values.shape[1]
        self._offer_labels = (
            default_labels(width) if names is None else check_label_names(names, width)
        )
        if self.labels and (clashes := offers.ranked_but_unavailable(self.rankings, values)).any():
            raise DataError(
                "a label that is not on offer has no place, so its rank must be NaN; row "
                f"{clashes.argmax()} gives it one"
            )
        self.available = None if values.all() else values

    def _as_groups(self, groups: Any) -> "pd.Series | None":
        if groups is None:
            return groups_by(self.ids)
        if not isinstance(groups, str):
            return self._as_column(groups, "group")
        if groups != "none":
            raise SettingError(f'groups must be a value for each row, or "none"; got {groups!r}')
        return None

    def _set_rankings(self, y: Any, labels: Sequence[str] | None, costs: Array | None) -> None:
        rankings = encodings.check_rankings(y)
        if len(rankings) != len(self):
            raise DataError(f"X has {len(self)} rows, but y has {len(rankings)}")
        if rankings.ndim == 2:
            rankings = encodings.dense_ranks(rankings)
        else:
            ranks, exact = encodings.to_ranks(rankings)
            rankings = ranks if exact.all() else rankings
        count = rankings.shape[1]
        self.labels = default_labels(count) if labels is None else check_label_names(labels, count)
        self.row_info = replace(self.row_info, rankings=rankings, costs=costs)
        if costs is None:
            return
        if costs.shape != rankings.shape[:2]:
            raise DataError(f"costs must have the shape {rankings.shape[:2]}, not {costs.shape}")
        if (differs := rows_against_costs(costs, rankings)).any():
            raise DataError(f"row {differs.argmax()} of y is not in the order of its costs")

    @property
    def rankings(self) -> Array:
        """`y` if ranks can express every row, else `preferences`. Rankers take either."""
        if self.row_info.rankings is None:
            hint = "" if self.target is None else f", only the class {shown(self.target.name)}"
            raise DataError(
                f"{self.name} has no rankings{hint}. Rankings are a column like b>a>c, or label "
                "columns given by `labels=` and `columns=`; `wekalr info` or wekalr.suggest lists "
                "the readings that fit"
            )
        return self.row_info.rankings

    @property
    def y(self) -> Array:
        """Dense ranks from 1, of shape (n, m); NaN where a label's place is unknown."""
        if self.rankings.ndim == 3:
            row = int(encodings.to_ranks(self.rankings)[1].argmin())
            raise DataError(
                f"row {row} of {self.name} is a partial order that ranks cannot express; "
                "use data.preferences"
            )
        return self.rankings

    @property
    def preferences(self) -> Array:
        """Booleans of shape (n, m, m), true at ``[i, a, b]`` where a precedes b in row i."""
        return encodings.to_preferences(self.rankings)

    def take(self, rows: Any) -> "Dataset":
        """Return some rows, with all that is known of them.

        Parameters
        ----------
        rows : array of int, array of bool or slice
            Positions from 0, which may repeat and come in any order; or a mask.

        Returns
        -------
        Dataset
            Its rows are numbered anew from 0.

        Examples
        --------
        >>> import wekalr
        >>> data = wekalr.load("demo-commute")
        >>> data.take(data.X["distance"] < 2).X["distance"].max() < 2
        np.True_
        """
        try:
            wanted = (
                rows if isinstance(rows, slice) else np.asarray(rows, None if len(rows) else int)
            )
            positions = np.arange(len(self))[wanted].reshape(-1)
        except (IndexError, TypeError) as error:
            rule = f"rows must be positions below {len(self)}, a mask of that length or a slice"
            raise SettingError(f"{rule}: {error}") from error
        part = part_of(self, positions)
        part.X = part.X.reset_index(drop=True)
        part.row_info = part.row_info.renumbered()
        return part

    def __len__(self) -> int:
        return len(self._features)

    def __repr__(self) -> str:
        shape = f"{len(self)} rows, {len(_feature_names(self))} features, {len(self.labels)} labels"
        return f"<Dataset {self.name!r}: {shape}>"

    def _repr_html_(self) -> str:
        table = self.X.head(_ROWS_SHOWN).copy()
        if self.ids is not None:
            table.index = pd.Index(self.ids.head(_ROWS_SHOWN))
        if self.target is not None:
            table[unused_name(str(self.target.name), table)] = self.target.array[:_ROWS_SHOWN]
        if self.labels:
            texts = [in_words(row, self.labels) for row in self.rankings[:_ROWS_SHOWN]]
            table[unused_name("ranking", table)] = texts
        sizes = {"row": len(self), "feature": self.X.shape[1], "label": len(self.labels)}
        shape = ", ".join(counted(count, noun) for noun, count in sizes.items())
        return as_html(table, f"{self.name}: {shape}.", None)


def _name_of(values: Any, default: str) -> str:
    name = getattr(values, "name", None)
    return default if name is None else str(name)


def groups_by(ids: "pd.Series | None") -> "pd.Series | None":
    """Return the ids, if any of them repeats."""
    return ids if ids is not None and ids.dropna().duplicated().any() else None


def in_words(ranking: Array, labels: list[str]) -> str:
    """Return one row's ranks, or its partial order, as text like "b > a = c"."""
    ranks = ranking
    if ranking.ndim == 2:
        as_ranks, is_exact = encodings.to_ranks(ranking[None])
        if not is_exact[0]:
            return f"a partial order of {counted(int(ranking.sum()), 'pair')}"
        ranks = as_ranks[0]
    places = np.unique(ranks[~np.isnan(ranks)])
    return " > ".join(" = ".join(compress(labels, ranks == place)) for place in places)


def check_dataset(data: Any, name: str = "data") -> None:
    if not isinstance(data, Dataset):
        raise SettingError(
            f"{name} must be a Dataset, from wekalr.load, wekalr.read or Dataset(X, y)"
        )


def replaced(
    data: Dataset, *, X: "pd.DataFrame | None" = None, y: Any = None, costs: Array | None = None
) -> Dataset:
    """Return a copy with other features, or other rankings and their costs, for the same rows."""
    changed = copy.copy(data)
    if X is not None:
        changed.X = X
    if y is not None:
        changed._set_rankings(y, data.labels, costs)
    return changed


def part_of(data: Dataset, rows: RowSelection | Array) -> Dataset:
    """Return some rows, or some of their people. They keep their numbers as their index."""
    part = copy.copy(data)
    part.X = data.X.iloc[as_selection(rows).rows]
    part.row_info = data.row_info.take(rows)
    return part


def dataset_from_rows(X: Any, row_info: RowInfo, labels: list[str]) -> Dataset:
    """Return a dataset from rows that have been checked."""
    data = Dataset(X)
    data.row_info = row_info.renumbered()
    data.labels = list(labels)
    return data


def offer_labels(data: Dataset) -> list[str]:
    """Return the labels that the columns of `available` stand for."""
    return data.labels or data._offer_labels


def is_ordinary_data(data: Dataset) -> bool:
    """Return whether it has a class or a number to predict, and no rankings."""
    return not data.labels and data.target is not None


def is_sparse(data: Dataset) -> bool:
    """Return whether its rows go to Weka, and to files, without their zeros."""
    if data.conventions.sparse_rows:
        return True
    if isinstance(data._features, Columns):
        return any_is_sparse(data._features.values)
    return has_sparse_columns(data.X)


def columns_of(data: Dataset) -> Columns:
    """Return the features, without making a DataFrame of them."""
    if isinstance(data._features, Columns):
        return data._features
    return Columns.of_frame(data.X)


def _feature_names(data: Dataset) -> list[Any]:
    if isinstance(data._features, Columns):
        return data._features.headers
    return list(data.X.columns)


def with_features_in_order(data: Dataset, names: list[str]) -> Dataset:
    """Reorder the features if they have just these names."""
    if _feature_names(data) == names:
        return data
    return replaced(data, X=encodings.in_order_of(data.X, names))


def with_typed_strings(data: Dataset) -> Dataset:
    """Turn strings with few values into categories. Return `data` itself if it has none."""
    if isinstance(data._features, Columns):  # only a frame can have strings of no declared type
        return data
    typed = with_categories(data.X)
    return data if typed is data.X else replaced(data, X=typed)


def _as_features(X: Any) -> pd.DataFrame | Columns:
    """Return a DataFrame. Sparse columns may be very many, so they wait until one is asked for."""
    if isinstance(X, Columns):
        return X
    if is_matrix(X):
        return Columns(default_features(X.shape[1]), list(sparse_columns(X)), X.shape[0])
    if not isinstance(X, pd.DataFrame):
        try:
            array = np.asarray(X, dtype=float)
        except (TypeError, ValueError) as error:
            raise DataError(f"X must be a DataFrame or an array of numbers: {error}") from error
        if array.ndim != 2:
            raise DataError(f"X must have rows and columns; its shape is {array.shape}")
        return pd.DataFrame(array, columns=default_features(array.shape[1]))
    frame = X.copy(deep=False)
    frame.index = pd.RangeIndex(len(X))
    names = list(map(str, X.columns.tolist()))
    frame.columns = names
    if (repeat := first_repeat(names)) is not None:
        raise DataError(f"two features are named {shown(repeat)}")
    return frame
