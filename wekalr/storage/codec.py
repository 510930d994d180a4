"""Estimators as JSON and blobs. Only the types and attributes listed here are ever rebuilt.

The names below are the file format: to rename one in the code, raise the format version and
translate the old name on reading.
"""

import io
from collections.abc import Callable
from dataclasses import fields, is_dataclass
from typing import Any

import numpy as np
from sklearn.pipeline import Pipeline

from wekalr.bridge.attributes import TrainedFilter
from wekalr.bridge.models import Model
from wekalr.data.features import Feature, Schema
from wekalr.errors import DataError
from wekalr.learners.base import Estimator
from wekalr.learners.named import J48, Logistic, RandomForest
from wekalr.learners.svm import SVM
from wekalr.learners.transformers import WekaFilter, WekaSelector
from wekalr.learners.weka import WekaClassifier, WekaRegressor
from wekalr.rankers.auto import AutoRanker
from wekalr.rankers.auto_members import Member
from wekalr.rankers.lr2mc import LR2MC
from wekalr.rankers.lrt import LRT, Tree
from wekalr.rankers.rpc import RPC
from wekalr.rankers.subset_models import SubsetModel
from wekalr.selection.selectors import PairwiseSelector, RankingSelector
from wekalr.storage import foreign

_CLASSIFIER = ("_model", "_weka_classes", "_sorting", "classes_")
_REDUCTION = ("labels_", "subsets_", "models_")
_FITTED: dict[Any, tuple[str, ...]] = {
    J48: _CLASSIFIER,
    RandomForest: _CLASSIFIER,
    Logistic: _CLASSIFIER,
    WekaClassifier: _CLASSIFIER,
    WekaRegressor: ("_model",),
    WekaFilter: ("_filter", "_class", "_text_columns", "_names_out"),
    WekaSelector: ("support_", "scores_", "_report"),
    SVM: ("_svc", "_typical", "classes_"),
    PairwiseSelector: ("support_", "pairs_", "pair_scores_", "pair_support_", "pair_counts_"),
    RankingSelector: ("support_", "scores_"),
    LR2MC: _REDUCTION,
    RPC: _REDUCTION,
    LRT: ("labels_", "_tree", "n_leaves_"),
    AutoRanker: (
        *("labels_", "choice_", "candidates_", "_members", "_coefficients"),
        *("_consensus", "_typical", "_centre", "_spread"),
    ),
}
_RECORDS = (Feature, Schema, SubsetModel, Tree, Member)
_JAVA = (Model, TrainedFilter)
_TYPES: dict[str, Any] = {kind.__name__: kind for kind in (*_FITTED, *_RECORDS, *_JAVA)}

SKOPS_ENTRY = "sklearn.skops"
_SMALL_ARRAY = 200


class Encoder:
    def __init__(self) -> None:
        self.blobs: dict[str, bytes] = {}
        self._schemas: dict[Schema, int] = {}  # every subset model has the same one
        self._foreign: list[Any] = []

    def document(self, estimator: Any) -> dict[str, Any]:
        model = self._encode(estimator)
        if self._foreign:
            self.blobs[SKOPS_ENTRY] = foreign.dumps(self._foreign)
        return {"schemas": [self._encode(schema) for schema in self._schemas], "model": model}

    def _blob(self, suffix: str, content: bytes) -> str:
        name = f"{len(self.blobs):05d}.{suffix}"
        self.blobs[name] = content
        return name

    def _encode(self, value: Any) -> Any:
        value = value.item() if isinstance(value, np.generic) else value
        kind = type(value)
        if value is None or kind in (bool, int, float, str):
            return value
        if kind is list:
            return [self._encode(item) for item in value]
        if kind in (tuple, range):
            return {"type": "tuple", "items": self._encode(list(value))}
        if kind is dict and all(isinstance(key, str) for key in value):
            return {"type": "dict", "items": self._each(value)}
        if kind is np.ndarray:
            return self._array(value)
        if kind in _JAVA:
            return {"type": kind.__name__, "entry": self._blob("model", value.to_bytes())}
        if kind in _RECORDS:
            stored = {field.name: getattr(value, field.name) for field in fields(value)}
            return {"type": kind.__name__, "fields": self._each(stored)}
        if kind in _FITTED:
            return self._estimator(value)
        if kind is Pipeline:
            return {"type": "Pipeline", "steps": self._encode(list(value.steps))}
        if isinstance(value, Estimator) or is_dataclass(value):
            raise DataError(
                f"the type {kind.__module__}.{kind.__qualname__} is not on the allow-list"
            )
        self._foreign.append(value)
        return {"type": "skops", "index": len(self._foreign) - 1}

    def _each(self, values: dict[str, Any]) -> dict[str, Any]:
        return {name: self._encode(value) for name, value in values.items()}

    def _array(self, array: Any) -> dict[str, Any]:
        if array.dtype == object or (array.size <= _SMALL_ARRAY and array.dtype.kind in "biufU"):
            items = self._encode(array.ravel().tolist())
            return {"type": "array", "dtype": array.dtype.str, "shape": array.shape, "items": items}
        stream = io.BytesIO()
        np.save(stream, array, allow_pickle=False)
        return {"type": "npy", "entry": self._blob("npy", stream.getvalue())}

    def _estimator(self, estimator: Any) -> dict[str, Any]:
        encoded = {
            "type": type(estimator).__name__,
            "params": self._each(estimator.get_params(False)),
        }
        if not estimator.__sklearn_is_fitted__():
            return encoded
        fitted = self._each({name: getattr(estimator, name) for name in _FITTED[type(estimator)]})
        schema = self._schemas.setdefault(estimator._schema, len(self._schemas))
        return encoded | {"fitted": fitted, "schema": schema}


class Decoder:
    def __init__(self, read: Callable[[str], bytes], learners: list[Any]) -> None:
        self._read, self._foreign = read, learners
        self._schemas: list[Schema] = []

    def estimator(self, document: dict[str, Any]) -> Any:
        self._schemas = self._decode(document["schemas"])
        return self._decode(document["model"])

    def _each(self, values: dict[str, Any]) -> dict[str, Any]:
        return {name: self._decode(value) for name, value in values.items()}

    def _decode(self, value: Any) -> Any:
        if isinstance(value, list):
            return [self._decode(item) for item in value]
        if not isinstance(value, dict):
            return value
        match value["type"]:
            case "tuple":
                return tuple(self._decode(value["items"]))
            case "dict":
                return self._each(value["items"])
            case "array":
                return np.array(self._decode(value["items"]), value["dtype"]).reshape(
                    value["shape"]
                )
            case "npy":
                return np.lib.format.read_array(io.BytesIO(self._read(value["entry"])), False)
            case "skops":
                return self._foreign[value["index"]]
            case "Pipeline":
                return Pipeline(self._decode(value["steps"]))
            case name if name not in _TYPES:
                raise DataError(f"the type {name} is not on the allow-list")
        kind = _TYPES[value["type"]]
        if kind in _JAVA:
            return kind.from_untrusted(self._read(value["entry"]))
        if kind in _RECORDS:
            return kind(**self._each(value["fields"]))
        estimator = kind(**self._each(value["params"]))
        if "fitted" in value:
            for name in _FITTED[kind]:
                setattr(estimator, name, self._decode(value["fitted"][name]))
            estimator._set_schema(self._schemas[value["schema"]])
        return estimator
