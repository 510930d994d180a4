"""How a class says what a model file holds of it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, TypeVar

C = TypeVar("C", bound=type)


@dataclass(frozen=True)
class StoredForm:
    name: str
    attributes: Mapping[str, str]  # for each field's name in the file
    defaults: Mapping[str, Any]


_forms: dict[type, StoredForm] = {}


def stored(
    name: str,
    *fields: str,
    renamed: Mapping[str, str] | None = None,
    later: Mapping[str, Any] | None = None,
) -> Callable[[C], C]:
    """Put a class, but not its subclasses, on the allow-list of model files.

    Parameters
    ----------
    name, *fields : str
        The names in the file, which never change. An estimator's parameters are stored besides.
    renamed : dict, optional
        The attribute that holds a field, where it has another name.
    later : dict, optional
        More fields, added after a release, each with its value for the files that lack it.
    """

    def declare(kind: C) -> C:
        attributes = {
            field: (renamed or {}).get(field, field) for field in (*fields, *(later or {}))
        }
        _forms[kind] = StoredForm(name, attributes, later or {})
        return kind

    return declare


def form_of(kind: type) -> StoredForm | None:
    return _forms.get(kind)


def class_named(name: str) -> Any:
    """None unless the module that declares it has been imported."""
    return next((kind for kind, form in reversed(_forms.items()) if form.name == name), None)
