"""Digests of everything that a task's result depends on: data, settings, versions and code."""

import hashlib
import inspect
import json
import sys
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import joblib
import numpy as np
import sklearn

from wekalr._types import Array
from wekalr._version import __version__
from wekalr.bridge.installation import weka_version
from wekalr.data.dataset import Dataset
from wekalr.data.features import describe, encode_column

_USE_SKLEARN = ("SVM", "AutoRanker")
_STANDARD_LIBRARY = Path(inspect.__file__).parent


def digest(description: Any) -> str:
    return hashlib.sha256(json.dumps(description, sort_keys=True).encode()).hexdigest()[:32]


def array_digest(array: Array) -> str:
    plain = (
        np.where(np.isnan(array), np.nan, array).astype("<f8") if array.dtype.kind == "f" else array
    )
    return hashlib.sha256(f"{array.shape}".encode() + plain.tobytes()).hexdigest()[:32]


def data_digest(data: Dataset) -> str:
    """Of the values, so that the same data has one digest in every file format."""
    columns = []
    for name, column in data.X.items():
        feature = describe(column, name)
        is_text = feature.kind == "text"
        values = (
            digest(list(map(str, column)))
            if is_text
            else array_digest(encode_column(column, feature))
        )
        columns.append([name, feature.kind, feature.levels, values])
    return digest([columns, array_digest(data.rankings), array_digest(data.weights)])


def library_versions() -> dict[str, str]:
    return {"wekalr": __version__, "weka": weka_version(), "scikit-learn": sklearn.__version__}


def is_users_module(module: ModuleType | None) -> bool:
    """Whether a module is neither ours, nor Python's, nor an installed package's."""
    if module is None or module.__name__ == "__main__":
        return True
    file = getattr(module, "__file__", None)
    if not file or module.__name__.partition(".")[0] == "wekalr":
        return False
    path = Path(file)
    installed = {"site-packages", "dist-packages"} & set(path.parts)
    return not installed and not path.is_relative_to(_STANDARD_LIBRARY)


class Fingerprint:
    """Describes a ranker, and finds the user's modules that a worker needs to run it."""

    def __init__(self, ranker: Any) -> None:
        self.versions = {name: library_versions()[name] for name in ("wekalr", "weka")}
        self.modules: dict[str, ModuleType] = {}
        self._seen: dict[int, Any] = {}
        settings = self._describe(ranker)
        sources = {name: _source_digest(module) for name, module in self.modules.items()}
        self.digest = digest([settings, sources, self.versions])

    def _describe(self, value: Any) -> Any:
        if value is None or isinstance(value, bool | int | str):
            return value
        if isinstance(value, float | complex | bytes | np.generic | range | Path):
            return repr(value)
        if isinstance(value, list | tuple):
            return [self._describe(item) for item in value]
        if isinstance(value, set | frozenset):
            return sorted(digest(self._describe(item)) for item in value)
        if id(value) in self._seen:
            return "again"
        self._seen[id(value)] = value
        if isinstance(value, Mapping):
            return {str(key): self._describe(item) for key, item in value.items()}
        if isinstance(value, ModuleType):
            return self._describe_module(value)
        if isinstance(value, type | FunctionType):
            return self._describe_code(value)
        if isinstance(value, CodeType):
            return [value.co_code.hex(), value.co_names, self._describe(value.co_consts)]
        return [self._describe(type(value)), self._describe_state(value)]

    def _describe_state(self, value: Any) -> Any:
        if hasattr(value, "get_params"):
            parameters = value.get_params(deep=False)
            return self._describe({k: v for k, v in parameters.items() if k != "n_jobs"})
        if isinstance(value, staticmethod | classmethod | property):
            return self._describe(value.fget if isinstance(value, property) else value.__func__)
        if is_users_module(inspect.getmodule(type(value))) and hasattr(value, "__dict__"):
            return self._describe(vars(value))
        with suppress(Exception):  # what cannot be pickled, like a lock, has no say in a result
            return joblib.hash(value)
        return None

    def _describe_module(self, module: ModuleType) -> str:
        if not is_users_module(module):
            package = module.__name__.partition(".")[0]
            if package == "sklearn":
                self.versions["scikit-learn"] = sklearn.__version__
            elif isinstance(version := getattr(sys.modules[package], "__version__", None), str):
                self.versions[package] = version
        elif module.__name__ != "__main__" and module.__name__ not in self.modules:
            self.modules[module.__name__] = module
            for member in list(vars(module).values()):
                home = member if isinstance(member, ModuleType) else inspect.getmodule(member)
                if home is not None and is_users_module(home):
                    self._describe_module(home)
        return module.__name__

    def _describe_code(self, thing: type | FunctionType) -> Any:
        """The code as it is loaded, which the file on disk may no longer be."""
        module = sys.modules.get(thing.__module__)
        if module is not None:
            self._describe_module(module)
        if not is_users_module(module):
            is_ours = thing.__module__.startswith("wekalr.")
            if is_ours and thing.__name__ in _USE_SKLEARN:
                self._describe_module(sklearn)
            return thing.__name__ if is_ours else f"{thing.__module__}.{thing.__qualname__}"
        if isinstance(thing, type):
            members = {
                name: member
                for name, member in vars(thing).items()
                if not name.startswith(("__", "_abc")) or isinstance(member, FunctionType)
            }
            return [thing.__qualname__, self._describe([thing.__bases__, members])]
        used = {name: thing.__globals__.get(name) for name in _names_in(thing.__code__)}
        enclosed = [cell.cell_contents for cell in thing.__closure__ or ()]
        return self._describe(
            [thing.__code__, thing.__defaults__, thing.__kwdefaults__, used, enclosed]
        )


def _names_in(code: CodeType) -> list[str]:
    inner = [name for c in code.co_consts if isinstance(c, CodeType) for name in _names_in(c)]
    return sorted({*code.co_names, *inner})


def _source_digest(module: ModuleType) -> str:
    try:
        return hashlib.sha256(Path(module.__file__ or "").read_bytes()).hexdigest()
    except OSError:
        return ""
