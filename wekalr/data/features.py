"""Features as Weka holds them: one float per cell, and a schema that says what it means."""

import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
from pandas.api import types

from wekalr._utils.frames import as_pandas
from wekalr._utils.shapes import one_of, optional, tuple_of
from wekalr._utils.stored import stored
from wekalr._utils.types import Array
from wekalr.data import sparse
from wekalr.data.columns import Columns, is_bare
from wekalr.data.dataset import (
    Dataset,
    columns_of,
    default_features,
    first_repeat,
    is_sparse,
    with_features_in_order,
    with_typed_strings,
)
from wekalr.data.text_columns import with_categories
from wekalr.errors import DataError, listed, shown, warn
from wekalr.rankings.encodings import in_order_of

_NUMBER_KINDS = ("floating", "integer", "mixed-integer-float", "decimal", "empty")
_LEAST_REFUSED = 3  # fewer unknown values are too few to tell a wrong column by


@stored(
    "Feature", name=str, kind=one_of("numeric", "nominal", "date", "text"), levels=tuple_of(str)
)
@dataclass(frozen=True)
class Feature:
    name: str
    kind: str = "numeric"  # or nominal, date, text
    levels: tuple[str, ...] = ()


@stored(
    "Schema",
    features=tuple_of(Feature),
    named=bool,
    counts_empty_columns=bool,
    missing=tuple_of(str),
    date_format=optional(str),
    id_name=optional(str),
)
@dataclass(frozen=True)
class Schema:
    features: tuple[Feature, ...]
    named: bool = True  # false for arrays, whose columns are matched by position
    # In a table with no header. Older models were trained with such columns left out.
    counts_empty_columns: bool = True
    # What the training file had for a missing value, and how it wrote dates.
    missing: tuple[str, ...] = ()
    date_format: str | None = None
    id_name: str | None = None  # the header of its ids, which `predict` looks for

    @property
    def names(self) -> list[str]:
        return [feature.name for feature in self.features]

    @property
    def level_counts(self) -> Array:
        """The number of levels of each nominal feature, and 0 for the others."""
        counts = [max(len(f.levels), 1) if f.kind == "nominal" else 0 for f in self.features]
        return np.array(counts, dtype=np.int64)

    @property
    def one_hot_widths(self) -> Array:
        """The number of columns that each feature has in `Features.one_hot`."""
        return np.maximum(self.level_counts, 1)

    @property
    def one_hot_names(self) -> list[str]:
        """The columns of `Features.one_hot`."""
        return [
            name
            for each in self.features
            for name in [f"{each.name} = {level}" for level in each.levels] or [each.name]
        ]

    def names_of(self, *kinds: str) -> list[str]:
        return [feature.name for feature in self.features if feature.kind in kinds]


@dataclass(frozen=True, eq=False)
class Features:
    """Numbers, level indices and milliseconds since 1970, with NaN for missing."""

    schema: Schema
    values: Any  # an array or, for a learner that has asked for it, a matrix of sparse rows
    texts: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # a text column's levels

    @classmethod
    def blank(cls, schema: Schema) -> "Features":
        """Return one row in which every value is missing."""
        values = np.full((1, len(schema.features)), np.nan)
        return cls(schema, values, dict.fromkeys(schema.names_of("text"), ()))

    def __len__(self) -> int:
        return int(self.values.shape[0])

    @property
    def is_sparse(self) -> bool:
        return sparse.is_matrix(self.values)

    def dense(self) -> "Features":
        if not self.is_sparse:
            return self
        sparse.check_can_be_dense(self.values.shape)
        return replace(self, values=self.values.toarray())

    def take(self, rows: Array | slice) -> "Features":
        return replace(self, values=self.values[rows])

    def to_frame(self, dates: bool = True) -> pd.DataFrame:
        columns = {}
        by_column = sparse.sparse_columns(self.values) if self.is_sparse else self.values.T
        for feature, values in zip(self.schema.features, by_column, strict=True):
            if feature.kind == "numeric" or (feature.kind == "date" and not dates):
                columns[feature.name] = values
            elif feature.kind == "text":
                as_levels = Feature(feature.name, "nominal", self.texts[feature.name])
                columns[feature.name] = decode_column(as_levels, np.asarray(values)).astype(
                    "string"
                )
            else:
                columns[feature.name] = decode_column(feature, np.asarray(values))
        return pd.DataFrame(columns, index=pd.RangeIndex(len(self)))

    def one_hot(self) -> Array:
        """Return the values with a 0/1 column for each nominal level.

        A missing one is all zeros.
        """
        values: Array = self.values
        counts = self.schema.level_counts
        if not counts.any():
            return values
        return np.hstack(
            [
                values[:, [index]] == np.arange(count) if count else values[:, [index]]
                for index, count in enumerate(counts)
            ],
            dtype=float,
        )


def level_text(value: Any) -> str:
    """Return the text of a nominal value.

    1.0 is written 1, since pandas turns whole numbers into floats beside a missing value.
    """
    if isinstance(value, float | np.floating) and float(value).is_integer():
        return str(int(value))
    return value.decode(errors="replace") if isinstance(value, bytes) else str(value)


def texts_of(series: pd.Series) -> list[str | None]:
    """Return the text of each value of a typed column."""
    if isinstance(series.dtype, pd.CategoricalDtype) and len(series) > len(series.cat.categories):
        levels = [*map(level_text, series.cat.categories.tolist()), None]
        return list(np.array(levels, object)[series.cat.codes])
    pairs = zip(series.tolist(), series.isna().tolist(), strict=True)
    return [None if missing else level_text(value) for value, missing in pairs]


def describe(column: Any, name: str) -> Feature:
    """Return the kind of feature that a column is, with its levels if it is nominal."""
    if is_bare(column):
        return Feature(name)
    if isinstance(column.dtype, pd.CategoricalDtype):
        levels = [level_text(level) for level in column.cat.categories]
        if (repeat := first_repeat(levels)) is not None:
            raise DataError(f"two categories of {shown(name)} are both written {shown(repeat)}")
        return Feature(name, "nominal", tuple(levels))
    inferred = types.infer_dtype(column) if column.dtype == object else ""
    if types.is_bool_dtype(column) or inferred == "boolean":
        return Feature(name, "nominal", ("False", "True"))
    if types.is_datetime64_any_dtype(column) or inferred in ("date", "datetime"):
        return Feature(name, "date")
    if types.is_any_real_numeric_dtype(column) or inferred in _NUMBER_KINDS:
        return Feature(name)
    return Feature(name, "text")


def schema_of(X: pd.DataFrame) -> Schema:
    columns = zip(Columns.of_frame(X).values, X.columns, strict=True)
    return Schema(tuple(describe(column, str(name)) for column, name in columns))


def encode_column(column: pd.Series, feature: Feature, missing: Sequence[str] = ()) -> Array:
    """Return a column as floats. `missing` are codes that stand for no value."""
    if feature.kind == "nominal":
        return _level_indices(column, feature, missing)
    if feature.kind == "date":
        stamps = pd.to_datetime(column, utc=True).dt.tz_localize(None).to_numpy("datetime64[ms]")
        return np.where(np.isnat(stamps), np.nan, stamps.view(np.int64))
    return _without_codes(np.asarray(column.to_numpy(float, na_value=np.nan)), missing)


def _without_codes(values: Array, codes: Sequence[str]) -> Array:
    if not codes:
        return values
    return np.where(np.isin(values, pd.to_numeric(list(codes), errors="coerce")), np.nan, values)


def encode_texts(column: pd.Series) -> tuple[Array, tuple[str, ...]]:
    codes, texts = pd.factorize(pd.Series(texts_of(column), dtype=object))
    return np.where(codes < 0, np.nan, codes), tuple(texts)


def decode_column(feature: Feature, values: Array) -> Any:
    if feature.kind == "nominal":
        codes = np.nan_to_num(values, nan=-1).astype(np.int32)
        return pd.Categorical.from_codes(codes, list(feature.levels))
    if feature.kind == "date":
        stamps = np.nan_to_num(values).astype(np.int64).view("datetime64[ms]")
        return np.where(np.isnan(values), np.datetime64("NaT", "ms"), stamps)
    return values


def folded(text: str) -> str:
    """Return a text without its letter case, outer spaces and way of coding accents."""
    return unicodedata.normalize("NFC", text.strip().casefold())


def _level_indices(column: pd.Series, feature: Feature, missing: Sequence[str]) -> Array:
    """Return the index of each value's level. Letter case is ignored where that is unambiguous."""
    codes, distinct = pd.factorize(column)
    texts = [level_text(value) for value in distinct]
    index_of: dict[str, float] = dict.fromkeys(missing, np.nan)
    index_of |= {level: index for index, level in enumerate(feature.levels)}
    if not index_of.keys() >= set(texts):
        folded_levels = list(map(folded, feature.levels))
        n_spellings = Counter(folded_levels)
        index_of_folded = {level: index for index, level in enumerate(folded_levels)}
        for text in texts:
            if n_spellings[folded(text)] == 1:
                index_of.setdefault(text, index_of_folded[folded(text)])
        _check_unseen(feature, texts, np.array([text not in index_of for text in texts]), codes)
    # The code of a missing value is -1, which picks the last entry.
    indices = np.array([*(index_of.get(text, np.nan) for text in texts), np.nan])
    return np.asarray(indices[codes])


def _check_unseen(feature: Feature, texts: list[str], is_unseen: Array, codes: Array) -> None:
    rows = is_unseen[codes[codes >= 0]]
    name = shown(feature.name)
    unseen = listed(np.array(texts, object)[is_unseen], 5)
    if rows.sum() >= _LEAST_REFUSED and rows.mean() > 0.5:
        raise DataError(
            f"{rows.sum():,} of the {len(rows):,} values of {name} are unseen in training: "
            f"{unseen}. Write them as training did ({listed(feature.levels)}), or leave them blank"
        )
    if rows.any():
        warn(f"{name} has values unseen in training, taken as missing: {unseen}")


def encode_dataset(
    data: Dataset, min_features: int = 0, *, takes_text: bool = False, takes_sparse: bool = False
) -> Features:
    """Return a dataset's training features, whose schema remembers how they were read."""
    columns = columns_of(data if takes_text else with_typed_strings(data))
    features = _encode_table(columns, min_features, takes_text, takes_sparse and is_sparse(data))
    conventions = data.conventions
    id_name = None if data.ids is None else str(data.ids.name)
    schema = replace(
        features.schema,
        missing=conventions.missing,
        date_format=conventions.date_format,
        id_name=id_name,
    )
    return replace(features, schema=schema)


def encode(
    X: Any, min_features: int = 0, *, takes_text: bool = False, takes_sparse: bool = False
) -> Features:
    """Encode training features. Sparse ones are made dense, unless the learner `takes_sparse`."""
    if isinstance(X, Features):
        return X if takes_sparse else X.dense()
    if isinstance(X, Dataset):
        return encode_dataset(X, min_features, takes_text=takes_text, takes_sparse=takes_sparse)
    X = as_pandas(X)
    if isinstance(X, pd.DataFrame):
        columns = Columns.of_frame(X if takes_text else with_categories(X))
        as_sparse = takes_sparse and sparse.has_sparse_columns(X)
        return _encode_table(columns, min_features, takes_text, as_sparse)
    values = _numeric_array(X, min_features)
    schema = Schema(tuple(map(Feature, default_features(values.shape[1]))), named=False)
    features = _finite(Features(schema, values))
    return features if takes_sparse else features.dense()


def _encode_table(
    columns: Columns, min_features: int, takes_text: bool, as_sparse: bool
) -> Features:
    names = list(map(str, columns.headers))
    if (repeat := first_repeat(names)) is not None:
        raise DataError(f"two features are named {shown(repeat)}")
    if not len(columns) or len(names) < min_features:
        raise DataError(f"X is empty: its shape is {len(columns), len(names)}")
    schema = Schema(tuple(map(describe, columns.values, names)), named=columns.has_names)
    if not takes_text and (texts := schema.names_of("text")):
        also = f" (and so are {listed(texts[1:], 100)})" if len(texts) > 1 else ""
        raise DataError(
            f"the column {shown(texts[0])} is free text{also}, which cannot be a feature. Leave it "
            "out (`ignore=`, `id=`), or count its words first with "
            "WekaFilter('StringToWordVector'). If it holds a few values that repeat, make it "
            "nominal (`nominal=`, .astype('category'))"
        )
    return _encode_columns(columns.values, schema, len(columns), as_sparse)


def encode_as(X: Any, schema: Schema, owner: str, *, takes_sparse: bool = False) -> Features:
    """Encode new rows as the training rows were. A DataFrame's columns are matched by name."""
    if isinstance(X, Features):
        return X if takes_sparse else X.dense()
    if isinstance(X, Dataset):
        columns = columns_of(with_features_in_order(X, schema.names))
        return _encode_table_as(columns, schema, owner, takes_sparse, is_sparse(X))
    X = in_order_of(X, schema.names)
    has_levels = bool(schema.names_of("nominal", "text"))
    if has_levels and sparse.is_matrix(X):
        X = encode(X).values
    if not isinstance(X, pd.DataFrame) and not (has_levels and np.ndim(X) == 2):
        return _encode_numbers_as(X, schema, owner, takes_sparse)
    frame = X if isinstance(X, pd.DataFrame) else pd.DataFrame(X)
    return _encode_table_as(Columns.of_frame(frame), schema, owner, takes_sparse)


def _encode_table_as(
    columns: Columns, schema: Schema, owner: str, takes_sparse: bool, is_sparse_data: bool = False
) -> Features:
    matched = _matched_columns(columns, schema, owner)
    as_sparse = takes_sparse and (is_sparse_data or sparse.any_is_sparse(matched))
    return _encode_columns(matched, schema, len(columns), as_sparse)


def _encode_numbers_as(X: Any, schema: Schema, owner: str, takes_sparse: bool) -> Features:
    """Encode an array or a sparse matrix, whose columns are matched by position."""
    values = _numeric_array(X, 0, min_rows=0)
    _check_width(values.shape[1], schema, owner)
    features = _finite(Features(schema, values))
    if takes_sparse and not schema.missing:
        return features
    return Features(schema, _without_codes(features.dense().values, schema.missing))


def _matched_columns(columns: Columns, schema: Schema, owner: str) -> list[Any]:
    """Return the column of each feature: by name if both sides have names, and else by position."""
    if schema.named and columns.has_names:
        return _columns_named(columns, schema.names)
    _check_width(len(columns.values), schema, owner)
    return columns.values


def _columns_named(columns: Columns, names: list[str]) -> list[Any]:
    column_of = dict(zip(columns.headers, columns.values, strict=True))
    if columns.attrs.get(sparse.ABSENT_IS_ZERO):
        absent = dict.fromkeys(filter(sparse.is_numbered, names), sparse.zeros(len(columns)))
        column_of = absent | column_of
    times_used = Counter(columns.headers)
    for name in names:
        if name not in column_of:
            raise DataError(f"the column {shown(name)}, which was used in training, is missing")
        if times_used[name] > 1:
            raise DataError(f"two features are named {shown(name)}")
    return [column_of[name] for name in names]


def _check_width(width: int, schema: Schema, owner: str) -> None:
    if width != len(schema.features):
        raise DataError(
            f"X has {width} features, but {owner} is expecting {len(schema.features)} features "
            "as input"
        )


def _encode_columns(
    columns: Sequence[Any], schema: Schema, n_rows: int, as_sparse: bool
) -> Features:
    texts = {}

    def encoded(column: Any, feature: Feature) -> Any:
        if is_bare(column):
            if feature.kind == "numeric" and not schema.missing:
                return column
            column = pd.Series(np.asarray(column))
        if feature.kind == "text":
            codes, texts[feature.name] = encode_texts(column)
            return codes
        kind = feature.kind if feature.kind == "nominal" else describe(column, feature.name).kind
        if kind == feature.kind:
            return encode_column(column, feature, schema.missing)
        if column.notna().any():
            raise DataError(
                f"the column {shown(feature.name)} was {feature.kind} in training, "
                f"but is {kind} here"
            )
        return np.full(n_rows, np.nan)

    by_column = map(encoded, columns, schema.features)
    if as_sparse:
        return _finite(Features(schema, sparse.matrix_of(by_column, n_rows), texts))
    if sparse.any_is_sparse(columns):
        sparse.check_can_be_dense((n_rows, len(columns)))
    values = np.empty((n_rows, len(columns)))
    for position, column in enumerate(by_column):
        values[:, position] = np.asarray(column)
    return _finite(Features(schema, values, texts))


def _numeric_array(X: Any, min_features: int, min_rows: int = 1) -> Any:
    from sklearn.utils import check_array  # slow to import, and converting files never needs it

    try:
        checked = check_array(
            X,
            accept_sparse="csr",
            dtype=np.float64,
            order="C",
            ensure_all_finite=False,
            ensure_min_features=min_features,
            ensure_min_samples=min_rows,
        )
    except ValueError as error:
        raise DataError(str(error)) from error
    if not sparse.is_matrix(checked):
        return np.asarray(checked)
    # Weka needs each row's cells in order, once each, and none that is 0.
    matrix = checked.copy()
    matrix.sum_duplicates()
    matrix.eliminate_zeros()
    return matrix


def _finite(features: Features) -> Features:
    values = features.values
    if np.isinf(values.data if features.is_sparse else values).any():
        rows, columns = (abs(values) == np.inf).nonzero()
        raise DataError(f"{shown(features.schema.names[columns[0]])} is infinite in row {rows[0]}")
    return features
