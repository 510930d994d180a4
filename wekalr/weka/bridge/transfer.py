"""Features into the JVM and back, as whole arrays."""

import threading
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from wekalr._utils.frames import as_pandas
from wekalr._utils.process_wide import collector_paused
from wekalr._utils.types import Array
from wekalr.data import sparse
from wekalr.data.dataset import Dataset, first_repeat, unused_name
from wekalr.data.features import Feature, Features, Schema, describe, encode_column, encode_texts
from wekalr.data.row_info import is_weighted
from wekalr.errors import DataError, shown
from wekalr.rankings.encodings import check_weights
from wekalr.weka.bridge import jvm


def doubles(values: Array) -> Any:
    return jvm.array("double", np.require(values, np.float64, ["C", "W"]).ravel())


def ints(values: Array) -> Any:
    return jvm.array("int", values.astype(np.int32))


def strings(texts: Sequence[str] | None) -> Any:
    return None if texts is None else jvm.array("java.lang.String", list(texts))


def _cells_in_java(values: Any) -> tuple[Any, Any, Any]:
    """Return the cells and, if the rows are sparse, their columns and where each row starts."""
    if not sparse.is_matrix(values):
        return doubles(values), None, None
    return doubles(values.data), ints(values.indices), ints(values.indptr)


class JavaTable:
    """A copy of some features in the JVM."""

    def __init__(
        self, features: Features, class_name: str | None = None, class_at: int | None = None
    ) -> None:
        """A class is the last attribute, unless `class_at` says."""
        self.features = features
        width = len(features.schema.features)
        self._class_at = width if class_at is None else class_at
        self.has_class_last = self._class_at == width
        self.class_name = unused_name(class_name or "class", features.schema.names)
        self._java = None
        self._columns = None
        self._lock = threading.RLock()

    @property
    def java(self) -> Any:
        """The copy itself. It is made on first use, since flat trees predict with no JVM."""
        with self._lock:
            if self._java is None:
                self._java = self._copied()
            return self._java

    def _copied(self) -> Any:
        features = self.features
        schema = features.schema
        with jvm.session():
            levels = [strings(f.levels) if f.kind == "nominal" else None for f in schema.features]
            texts = [strings(features.texts.get(name)) for name in schema.names]
            return jvm.java_class("wekalr.Table")(
                *_cells_in_java(features.values),
                strings(schema.names),
                jvm.array("java.lang.String", levels, 2),
                jvm.array("java.lang.String", texts, 2),
            )

    @property
    def columns(self) -> Any:
        """The same features sorted, as the tree builder takes them."""
        with self._lock:
            if self._columns is None:
                order = np.argsort(np.ascontiguousarray(self.features.values.T), axis=1)
                self._columns = self.java.columns(ints(order.ravel()), self.class_name)
            return self._columns

    def labelled(
        self, rows: Array, targets: Array, weights: Array, classes: Sequence[str] | None
    ) -> Any:
        """Return Instances of some rows. With no classes, the target is a number."""
        with jvm.session(), collector_paused:
            return self.java.labelled(
                ints(rows),
                doubles(targets),
                doubles(weights) if is_weighted(weights) else None,
                self.class_name,
                strings(classes),
                self._class_at,
            )

    def unlabelled(self, rows: Array, weights: Array) -> Any:
        with jvm.session(), collector_paused:
            return self.java.unlabelled(ints(rows), doubles(weights))


def java_instances(frame: pd.DataFrame, weights: Array, as_sparse: bool) -> Any:
    names = [str(name) for name in frame.columns]
    if (repeat := first_repeat(names)) is not None:
        raise DataError(f"two columns are named {shown(repeat)}")
    with jvm.session():
        attributes = jvm.java_class("java.util.ArrayList")()
        columns = []
        for name, (_, column) in zip(names, frame.items(), strict=True):
            attribute, values = _attribute_for(column, name)
            attributes.add(attribute)
            columns.append(values)
        instances = jvm.java_class("weka.core.Instances")("data", attributes, len(frame))
        bulk = jvm.java_class("wekalr.Bulk")
        if as_sparse:
            cells = _cells_in_java(sparse.matrix_of(columns, len(frame)))
            bulk.appendSparse(instances, *cells, doubles(weights))
        else:
            by_row = np.array(columns, float).reshape(len(columns), len(frame)).T
            bulk.append(instances, doubles(by_row), doubles(weights))
    return instances


def _attribute_for(column: pd.Series, name: str) -> tuple[Any, Any]:
    attribute = jvm.java_class("weka.core.Attribute")
    feature = describe(column, name)
    if sparse.is_sparse_dtype(column.dtype):
        return attribute(name), column.array
    if feature.kind == "text":
        codes, texts = encode_texts(column)
        return jvm.java_class("wekalr.Bulk").strings(name, strings(texts)), codes
    if feature.kind == "nominal":
        declared = attribute(
            name, jvm.java_class("java.util.Arrays").asList(strings(feature.levels))
        )
    else:
        declared = date_attribute(name) if feature.kind == "date" else attribute(name)
    return declared, encode_column(column, feature)


def date_attribute(name: str) -> Any:
    return jvm.java_class("weka.core.Attribute")(name, "yyyy-MM-dd'T'HH:mm:ss.SSSX")


def _values_of(attribute: Any) -> tuple[str, ...]:
    return tuple(jvm.java_class("wekalr.Bulk").values(attribute))


def features_of(instances: Any) -> list[Feature]:
    """Return a feature for each attribute, the class too."""
    with jvm.session():
        return [
            _feature_of(instances.attribute(position))
            for position in range(instances.numAttributes())
        ]


def _feature_of(attribute: Any) -> Feature:
    name = attribute.name()
    if attribute.isRelationValued():
        raise DataError(f"the relational attribute {shown(name)} has no form in a DataFrame")
    if attribute.isNominal():
        return Feature(name, "nominal", _values_of(attribute))
    if attribute.isString():
        return Feature(name, "text")
    return Feature(name, "date" if attribute.isDate() else "numeric")


def frame_of(instances: Any, keeps_sparse: bool = False) -> pd.DataFrame:
    features = features_of(instances)
    with jvm.session():
        bulk = jvm.java_class("wekalr.Bulk")
        shape = (instances.numInstances(), len(features))
        if keeps_sparse and bulk.hasSparseRows(instances):
            from scipy.sparse import csr_array

            values = csr_array(tuple(map(np.array, bulk.sparseCells(instances))), shape=shape)
        else:
            values = np.array(bulk.cells(instances)).reshape(shape)
        texts = {
            feature.name: _values_of(instances.attribute(position))
            for position, feature in enumerate(features)
            if feature.kind == "text"
        }
    return Features(Schema(tuple(features)), values, texts).to_frame()


def to_instances(frame: Any, target: str | None = None, *, weights: Any = None) -> Any:
    """Convert a DataFrame to python-weka-wrapper3's ``Instances``, in bulk.

    Parameters
    ----------
    frame : DataFrame or sparse matrix
        Categorical and boolean columns become nominal; text and dates keep their types. With sparse
        columns, the rows are sparse.
    target : str, optional
        The column to set as the class.
    weights : array of shape (n,), optional
        Row weights.

    Returns
    -------
    weka.core.dataset.Instances
        A copy of the rows in the JVM.

    Examples
    --------
    >>> import wekalr
    >>> data = wekalr.load("demo-commute")
    >>> instances = wekalr.to_instances(data.X, target="weather")
    >>> instances.num_instances, instances.class_attribute.name
    (240, 'weather')
    """
    frame = Dataset(frame).X if sparse.is_matrix(frame) else pd.DataFrame(as_pandas(frame))
    if target is not None and target not in frame.columns:
        raise DataError(f"there is no column {shown(target)}")
    row_weights = check_weights(weights, len(frame))
    instances = java_instances(frame, row_weights, sparse.has_sparse_columns(frame))
    if target is not None:
        instances.setClassIndex(list(frame.columns).index(target))
    from weka.core.dataset import Instances  # only now: the JVM's start keeps it from logging

    return Instances(instances)


def from_instances(instances: Any, *, weights: str | None = None) -> pd.DataFrame:
    """Convert python-weka-wrapper3's ``Instances``, or Java's, to a DataFrame, in bulk.

    Parameters
    ----------
    instances : Instances
        The dataset in Weka.
    weights : str, optional
        The name of a last column for the row weights. Needed if any of them is not 1.

    Returns
    -------
    DataFrame
        A column for each attribute, with nominal ones as categories.

    Examples
    --------
    >>> import wekalr
    >>> data = wekalr.load("demo-commute")
    >>> instances = wekalr.to_instances(data.X)
    >>> wekalr.from_instances(instances).shape
    (240, 5)
    """
    java = getattr(instances, "jobject", instances)
    with jvm.session():
        if not isinstance(java, jvm.java_class("weka.core.Instances")):
            raise DataError(f"expected Weka's Instances, not {type(instances).__name__}")
        row_weights = np.array(jvm.java_class("wekalr.Bulk").weights(java))
    frame = frame_of(java, keeps_sparse=True)
    if weights is None and is_weighted(row_weights):
        raise DataError("the rows have weights; name a column for them with weights=")
    if weights in frame.columns:
        raise DataError(f"there is a column {shown(weights)} already")
    return frame if weights is None else frame.assign(**{weights: row_weights})
