"""How a class says what a model file holds of it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, TypeVar

C = TypeVar("C", bound=type)


@dataclass(frozen=True)
class StoredForm:
    name: str
    shapes: Mapping[str, Any]  # by field


_forms: dict[type, StoredForm] = {}


def stored(name: str, /, *fields: str, **shaped: Any) -> Callable[[C], C]:
    """Put a class, but not its subclasses, on the allow-list of model files.

    Parameters
    ----------
    name, *fields : str
        The names in the file, which never change. An estimator's parameters are stored besides.
    **shaped
        Further fields, each with the type, or the shape from `shapes`, that loading demands of it.
    """

    def declare(kind: C) -> C:
        _forms[kind] = StoredForm(name, dict.fromkeys(fields, object) | shaped)
        return kind

    return declare


def form_of(kind: type) -> StoredForm | None:
    return _forms.get(kind)


def class_named(name: str) -> Any:
    """Return the class of a stored name; None unless its module has been imported."""
    return next((kind for kind, form in reversed(_forms.items()) if form.name == name), None)
