"""From JSON and blobs to estimators. Only classes with a `stored` declaration are ever rebuilt."""

import inspect
import io
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from tokenize import TokenError
from typing import Any

import numpy as np
from sklearn.pipeline import Pipeline

from wekalr._utils.stored import StoredForm, class_named, form_of
from wekalr.base import Estimator
from wekalr.data.features import Schema
from wekalr.errors import DataError, SettingError
from wekalr.registry import catalog
from wekalr.storage.checks.features import check_schema
from wekalr.storage.checks.fitted import restore_checked
from wekalr.storage.checks.requirements import (
    Damaged,
)
from wekalr.storage.migrations import models
from wekalr.storage.migrations.defaults import FORMER_DEFAULTS
from wekalr.weka.bridge.serialisation import Serialisable

_SKIPPED = (None, "passthrough")  # in place of a Pipeline's step


def _part(node: Mapping[str, Any], name: str, kind: type) -> Any:
    if not isinstance(node.get(name), kind):
        raise Damaged(f"a {node.get('type', 'value')} has no valid {name!r}")
    return node[name]


def _item(items: Sequence[Any], index: int, what: str) -> Any:
    if not 0 <= index < len(items):
        raise Damaged(f"there is no {what} number {index}")
    return items[index]


@contextmanager
def _reading_an_array() -> Iterator[None]:
    try:
        yield
    except (
        *(ValueError, TypeError, OverflowError, MemoryError),
        *(EOFError, SyntaxError, TokenError),
    ) as error:
        raise Damaged(f"an array cannot be read: {error}") from error


class Decoder:
    """Checks each part before it uses it, so that any other error is one of our own."""

    def __init__(self, read: Callable[[str], bytes], sklearn_models: list[Any]) -> None:
        self._read = read
        self._sklearn_models = sklearn_models
        self._schemas: list[Schema] = []
        catalog.estimator_classes()  # importing them declares them, and the classes inside them

    def estimator(self, schemas: list[Any], model: Any) -> Any:
        self._schemas = self._decode(schemas)
        for schema in self._schemas:
            check_schema(schema)
        return self._decode(model)

    def _decode_each(self, node: dict[str, Any], name: str) -> dict[str, Any]:
        return {key: self._decode(value) for key, value in _part(node, name, dict).items()}

    def _decode(self, node: Any) -> Any:
        if isinstance(node, list):
            return [self._decode(item) for item in node]
        if not isinstance(node, dict):
            return node
        match _part(node, "type", str):
            case "tuple":
                return tuple(self._decode(_part(node, "items", list)))
            case "dict":
                return self._decode_each(node, "items")
            case "array":
                return self._array(node)
            case "npy":
                stream = io.BytesIO(self._read(_part(node, "entry", str)))
                with _reading_an_array():
                    return np.lib.format.read_array(stream, allow_pickle=False)
            case "skops":
                return _item(self._sklearn_models, _part(node, "index", int), "scikit-learn model")
            case "Pipeline":
                steps = self._decode(_part(node, "steps", list))
                if not all(map(_is_step, steps)) or not steps:
                    raise Damaged("a step of a Pipeline is not a name and an estimator")
                return Pipeline(steps)
            case name:
                return self._declared(name, node)

    def _array(self, node: dict[str, Any]) -> Any:
        items = self._decode(_part(node, "items", list))
        dtype = _part(node, "dtype", str)
        with _reading_an_array():
            return np.array(items, dtype).reshape(_part(node, "shape", list))

    def _declared(self, name: str, node: dict[str, Any]) -> Any:
        kind = class_named(name)
        if (form := form_of(kind)) is None:
            raise DataError(f"the type {name} is not on the allow-list; it may be a later wekalr's")
        if issubclass(kind, Serialisable):
            return kind.from_untrusted(self._read(_part(node, "entry", str)))
        if not issubclass(kind, Estimator):
            return kind(**_with_added_fields(self._decode_each(node, "fields"), form))
        parameters = FORMER_DEFAULTS.get(form.name, {}) | self._decode_each(node, "params")
        declared = inspect.signature(kind).parameters
        _refuse_unknown(parameters, declared, form)
        needed = {name for name, each in declared.items() if each.default is each.empty}
        if absent := needed - set(parameters):
            raise Damaged(f"a {form.name} has no {min(absent)!r}")
        estimator = kind(**parameters)
        if "fitted" in node:
            schema = _item(self._schemas, _part(node, "schema", int), "schema")
            try:
                fitted, schema = models.upgraded(
                    form.name, self._decode_each(node, "fitted"), schema
                )
                restore_checked(estimator, form, _with_added_fields(fitted, form), schema)
            except (Damaged, SettingError) as error:
                raise Damaged(f"in its {form.name}, {error}") from error
        return estimator


def _is_step(step: Any) -> bool:
    if not isinstance(step, tuple | list) or len(step) != 2 or not isinstance(step[0], str):
        return False
    return hasattr(step[1], "fit") or (isinstance(step[1], str | None) and step[1] in _SKIPPED)


def _with_added_fields(fields: dict[str, Any], form: StoredForm) -> dict[str, Any]:
    _refuse_unknown(fields, form.shapes, form)
    fields = models.ADDED_FIELDS.get(form.name, {}) | fields
    if absent := set(form.shapes) - set(fields):
        raise Damaged(f"a {form.name} has no {min(absent)!r}")
    return fields


def _refuse_unknown(names: Iterable[str], known: Iterable[str], form: StoredForm) -> None:
    """Refuse fields that this version does not know, as they may change the predictions."""
    if unknown := set(names) - set(known):
        raise DataError(f"its {form.name} has {min(unknown)!r}, which needs a later wekalr")
