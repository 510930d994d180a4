"""From estimators to JSON and blobs."""

import io
from dataclasses import is_dataclass
from typing import Any

import numpy as np
from sklearn.pipeline import Pipeline

from wekalr._utils.stored import StoredForm, form_of
from wekalr.base import Estimator
from wekalr.data.features import Schema
from wekalr.errors import DataError
from wekalr.storage import sklearn_models
from wekalr.weka.bridge.serialisation import Serialisable

SKOPS_ENTRY = "sklearn.skops"
_SMALL_ARRAY = 200


class Encoder:
    def __init__(self) -> None:
        self.blobs: dict[str, bytes] = {}
        self._schemas: dict[Schema, int] = {}  # every subset model has the same one
        self._sklearn_models: list[Any] = []

    def document(self, estimator: Any) -> dict[str, Any]:
        model = self._encode(estimator)
        if self._sklearn_models:
            self.blobs[SKOPS_ENTRY] = sklearn_models.dumps(self._sklearn_models)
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
            return {"type": "dict", "items": self._encode_each(value)}
        if kind is np.ndarray:
            return self._array(value)
        if (form := form_of(kind)) is not None:
            return {"type": form.name, **self._state(value, form)}
        if kind is Pipeline:
            return {"type": "Pipeline", "steps": self._encode(list(value.steps))}
        if isinstance(value, Estimator) or is_dataclass(value):
            raise DataError(
                f"the type {kind.__module__}.{kind.__qualname__} is not on the allow-list"
            )
        self._sklearn_models.append(value)
        return {"type": "skops", "index": len(self._sklearn_models) - 1}

    def _encode_each(self, values: dict[str, Any]) -> dict[str, Any]:
        return {name: self._encode(value) for name, value in values.items()}

    def _array(self, array: Any) -> dict[str, Any]:
        if array.dtype == object or (array.size <= _SMALL_ARRAY and array.dtype.kind in "biufU"):
            items = self._encode(array.ravel().tolist())
            return {"type": "array", "dtype": array.dtype.str, "shape": array.shape, "items": items}
        stream = io.BytesIO()
        np.save(stream, array, allow_pickle=False)
        return {"type": "npy", "entry": self._blob("npy", stream.getvalue())}

    def _state(self, value: Any, form: StoredForm) -> dict[str, Any]:
        def fields() -> dict[str, Any]:
            return self._encode_each({name: getattr(value, name) for name in form.shapes})

        if isinstance(value, Serialisable):
            return {"entry": self._blob("model", value.to_bytes())}
        if not isinstance(value, Estimator):
            return {"fields": fields()}
        state: dict[str, Any] = {"params": self._encode_each(value.get_params(False))}
        if value.__sklearn_is_fitted__():
            state["fitted"] = fields()
            state["schema"] = self._schemas.setdefault(value._fitted_schema, len(self._schemas))
        return state
