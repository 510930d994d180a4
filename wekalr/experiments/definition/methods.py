"""The methods of a study: grids of our rankers, and the user's own."""

import importlib
import sys
from dataclasses import dataclass, field
from itertools import product
from math import comb
from pathlib import Path
from typing import Any

from wekalr.errors import SettingError
from wekalr.experiments.fingerprints import is_users_module
from wekalr.experiments.sources import as_list, check_keys
from wekalr.rankers.factory import build_ranker
from wekalr.rankers.splits import check_ranker


@dataclass(frozen=True, eq=False)
class Method:
    """One column of the results. Its name, learner, filter and rule tell it from the others."""

    name: str
    settings: dict[str, Any] = field(default_factory=dict)
    own: Any = None  # the user's ranker

    @property
    def identity(self) -> dict[str, str]:
        has_learner = self.settings.get("method") in ("lr2mc", "rpc")
        return {
            "method": self.name,
            "learner": self.settings.get("learner", "j48" if has_learner else ""),
            "filter": self.settings.get("select", "none"),
            "rule": self.settings.get("rule", ""),
        }

    @property
    def samples_subsets(self) -> bool:
        return "n_subsets" in self.settings

    def build(self, seed: int, repetition: int) -> Any:
        if self.own is not None:
            return self.own
        # Each repetition draws other subsets, so that no one lucky sample decides.
        return build_ranker(seed=seed + repetition * self.samples_subsets, **self.settings)

    def sharing_group(self) -> Any:
        """Methods with equal values here have Weka models in common."""
        if self.settings.get("method") not in ("lr2mc", "rpc") or self.identity["filter"] != "none":
            return self
        k = self.settings.get("k", 2 if self.settings["method"] == "rpc" else 3)
        return self.identity["learner"], str(k)


@dataclass(frozen=True, eq=False)
class MethodGrid:
    """An entry of `methods`. A list of values gives a method for each."""

    entry: dict[str, Any]

    def expand(self, n_labels: int) -> list[Method]:
        axes = {key: as_list(value) for key, value in self.entry.items() if key != "name"}
        axes.setdefault("method", ["lr2mc"])
        if axes.get("k") == ["all"]:
            axes["k"] = list(range(2, n_labels + 1))
        methods = []
        for values in product(*axes.values()):
            settings = dict(zip(axes, values, strict=True))
            sizes = as_list(settings.get("k", min(3, n_labels)))
            if not all(isinstance(size, int) for size in sizes):
                raise SettingError(
                    f'k must be a whole number, a list, or "all"; got {settings["k"]!r}'
                )
            if max(sizes, default=0) > n_labels:
                continue
            name = self._name(settings)
            if settings.get("n_subsets") == "pairs":
                settings["n_subsets"] = comb(n_labels, 2)
                if sum(comb(n_labels, abs(size)) for size in sizes) <= settings["n_subsets"]:
                    continue
            methods.append(Method(name, settings))
        return methods

    def _name(self, settings: dict[str, Any]) -> str:
        texts = {key: "+".join(map(str, as_list(value))) for key, value in settings.items()}
        if "name" in self.entry:
            name = str(self.entry["name"])
            for key, text in texts.items():
                name = name.replace(f"{{{key}}}", text)
            return name
        in_own_column = ("method", "learner", "select", "rule")
        return "-".join(
            [texts["method"], *(texts[key] for key in texts if key not in in_own_column)]
        )


@dataclass(frozen=True, eq=False)
class OwnMethod:
    name: str
    ranker: Any

    def __post_init__(self) -> None:
        check_ranker(self.ranker)

    def expand(self, n_labels: int) -> list[Method]:
        return [Method(self.name, own=self.ranker)]


MethodEntry = MethodGrid | OwnMethod


def parse_method(entry: Any, folder: Path) -> MethodEntry:
    if not isinstance(entry, dict):
        raise SettingError(f"each of the methods must be a [[methods]] table; got {entry!r}")
    if "estimator" not in entry:
        if reserved := {"seed", "n_jobs"} & set(entry):
            raise SettingError(f"{min(reserved)} is set for the whole study, not for one method")
        for key in ("method", "learner", "select"):
            if not all(isinstance(value, str) for value in as_list(entry.get(key, ""))):
                raise SettingError(f"{key} must be text, or a list of texts; got {entry[key]!r}")
        return MethodGrid(entry)
    check_keys(entry, ["name", "estimator", "params"], "a method of your own")
    module_name, _, attribute = str(entry["estimator"]).partition(":")
    if not module_name or not attribute:
        raise SettingError(f'estimator must look like "module:Class"; got {entry["estimator"]!r}')
    try:
        ranker = getattr(_import_from(module_name, folder), attribute)(**entry.get("params", {}))
    except Exception as error:  # the user's code may raise anything
        raise SettingError(
            f"cannot make {entry['estimator']}: {type(error).__name__}: {error}"
        ) from error
    return OwnMethod(str(entry.get("name", attribute)), ranker)


def _import_from(name: str, folder: Path) -> Any:
    """Import a module from beside the study file, the working folder or Python's path."""
    for place in (Path.cwd(), folder.resolve()):
        if str(place) in sys.path:
            sys.path.remove(str(place))
        sys.path.insert(0, str(place))
    importlib.invalidate_caches()
    if name in sys.modules and is_users_module(sys.modules[name]) and name != "__main__":
        del sys.modules[name]  # it may have been edited since
    return importlib.import_module(name)
