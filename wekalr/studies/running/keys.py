"""What a ranker's results depend on: its revision, its settings, libraries, code and files."""

import math
import os
import re
import secrets
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cached_property, partial
from pathlib import Path
from types import FunctionType, MethodType, ModuleType
from typing import Any

import joblib
import numpy as np
import sklearn
from sklearn.base import BaseEstimator
from sklearn.pipeline import Pipeline

from wekalr._utils.stored import form_of
from wekalr.base import Estimator, parameters_of, predicts_ties
from wekalr.storage.migrations.defaults import FORMER_DEFAULTS
from wekalr.storage.migrations.names import NAMES_IN_KEYS
from wekalr.studies.definition.imports import is_users_module
from wekalr.studies.running.digests import digest, file_digest
from wekalr.studies.running.user_code import UserCode
from wekalr.weka.bridge.versions import library_versions

_WORD = re.compile(r'"([^"]*)"|([^\s"]+)')


class KeyedRanker:
    """A ranker with its digest.

    Attributes
    ----------
    settings
        The ranker as JSON, without the parameters of ours that are at their first defaults.
    versions
        The versions of the libraries that it uses. wekalr is not one: each estimator has its own
        revision.
    code
        The user's code in it. If some of that has no source, the digest is new every time.
    """

    def __init__(self, ranker: Any, as_before: bool = False, depends: Sequence[Path] = ()) -> None:
        """Describe a ranker. With `as_before`, a parameter whose default has changed has the former
        one.
        """
        self.ranker = ranker
        self.code = UserCode()
        self._as_before = as_before
        self.versions: dict[str, str] = {}
        self._around: list[Any] = []  # the values that are being described
        self._described_code: dict[Any, str] = {}
        self._depends = depends
        self._files = list(depends)
        self.settings = self._describe(ranker)
        sources = self.code.sources if self.code.has_source else secrets.token_hex()
        self.digest = digest(
            [self.settings, self.versions, sources, *map(file_digest, self._files)]
        )

    @cached_property
    def as_before(self) -> "KeyedRanker":
        """Return the same ranker, as far as complete rankings can tell."""
        return KeyedRanker(self.ranker, True, self._depends)

    def holds(self, stored_name: str) -> bool:
        """Return whether the ranker has a part of one of the library's classes, at any depth."""
        forms = (form_of(kind) for kind in self._described_code if isinstance(kind, type))
        return any(form and form.name == stored_name for form in forms)

    def parameters_of(self, estimator: Estimator) -> dict[str, Any]:
        """Return the parameters that differ from their first defaults."""
        changed = parameters_of(estimator, changed=True)
        for form in filter(None, map(form_of, type(estimator).__mro__)):
            for name, former in FORMER_DEFAULTS.get(form.name, {}).items():
                changed[name] = value = getattr(estimator, name)
                if value == former or self._as_before or predicts_ties(estimator):
                    del changed[name]
        return changed

    def _describe(self, value: Any) -> Any:
        value = value.item() if isinstance(value, np.generic) else value
        if isinstance(value, str | Path):
            self._note_files(str(value))
        if value is None or isinstance(value, bool | int | str):
            return value
        if isinstance(value, float) and math.isfinite(value):
            return value
        if isinstance(value, float | complex | bytes | range | Path):
            return {"repr": repr(value)}
        for depth, outer in enumerate(self._around):
            if outer is value:
                return {"cycle": depth}
        self._around.append(value)
        try:
            return self._describe_whole(value)
        finally:
            self._around.pop()

    def _note_files(self, text: str) -> None:
        """Note the files that a value names, as a whole or in a word of Weka's options."""
        words = (
            [word for groups in _WORD.findall(text) for word in groups]
            if text[:1] == "-" or " -" in text
            else []
        )
        self._files += map(Path, filter(os.path.isfile, (text, *words)))

    def _describe_whole(self, value: Any) -> Any:
        if isinstance(value, list | tuple):
            return [self._describe(item) for item in value]
        if isinstance(value, set | frozenset):
            return sorted(digest(self._describe(item)) for item in value)
        if isinstance(value, Mapping):
            if all(isinstance(key, str) for key in value):
                return {key: self._describe(item) for key, item in value.items()}
            return {"items": self._describe(list(value.items()))}
        if isinstance(value, ModuleType):
            self._note_module(value.__name__)
            return {"module": value.__name__}
        if isinstance(value, type | FunctionType):
            if value not in self._described_code:
                self._described_code[value] = self._describe_code(value)
            return self._described_code[value]
        if type(value) is Pipeline:  # only a container, whatever scikit-learn's version
            return {"steps": self._describe([step for _, step in value.steps])}
        return {"type": self._describe(type(value)), "state": self._describe_state(value)}

    def _describe_state(self, value: Any) -> Any:
        if hasattr(value, "get_params"):
            is_ours = isinstance(value, Estimator)
            parameters = self.parameters_of(value) if is_ours else value.get_params(deep=False)
            state = {name: each for name, each in parameters.items() if name != "n_jobs"}
            if sklearn.get_config()["enable_metadata_routing"] and isinstance(value, BaseEstimator):
                state["requests"] = str(value.get_metadata_routing())
            return self._describe(state)
        if isinstance(value, partial):
            return self._describe([value.func, value.args, value.keywords])
        if isinstance(value, MethodType):
            return self._describe([value.__self__, value.__func__])
        if isinstance(value, staticmethod | classmethod | property):
            return self._describe(value.fget if isinstance(value, property) else value.__func__)
        if is_users_module(type(value).__module__) and hasattr(value, "__dict__"):
            return digest(self._describe(vars(value)))
        if hasattr(value, "__wrapped__"):  # a cached or compiled function
            return self._describe(value.__wrapped__)
        with suppress(Exception):  # what cannot be pickled, like a lock, has no say in a result
            return joblib.hash(value)
        return None

    def _describe_code(self, thing: type | FunctionType) -> str:
        self._note_module(thing.__module__)
        if isinstance(thing, type) and issubclass(thing, Estimator):
            self.versions |= {name: library_versions()[name] for name in thing._libraries}
            if (form := form_of(thing)) is not None and not is_users_module(thing.__module__):
                return f"{form.name} revision {thing._revision}"
        name = f"{thing.__module__}.{thing.__qualname__}"
        if not is_users_module(thing.__module__):
            name = NAMES_IN_KEYS.get(name, name)
            parents = thing.__mro__[1:] if isinstance(thing, type) else ()
            return " on ".join([name, *(self._describe(kind) for kind in parents if form_of(kind))])
        return f"{name} {digest(self._describe(self.code.add(thing)))}"

    def _note_module(self, name: str) -> None:
        package = name.partition(".")[0]
        version = getattr(sys.modules.get(package), "__version__", None)
        if is_users_module(name):
            self.code.add_module(name)
        elif isinstance(version, str) and package != "wekalr":
            self.versions["scikit-learn" if package == "sklearn" else package] = version
