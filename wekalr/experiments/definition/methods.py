"""The methods of a study: grids of our rankers, and the user's own."""

import importlib
import os
from dataclasses import dataclass, field
from itertools import product
from math import comb
from pathlib import Path
from typing import Any

import msgspec

from wekalr import catalog
from wekalr.errors import SettingError
from wekalr.evaluation.runner import check_ranker
from wekalr.experiments.definition.tables import Strict, as_list, checked
from wekalr.factory import build_ranker, module_of_learner
from wekalr.selection.selectors import PairwiseSelector

FIRST_FOUR = "first-four"


class FirstFourLabels(PairwiseSelector):
    """Filters only the pairs among the first four labels, as the paper on selection may have."""

    _most_labels = 4
    runs_own_code = True


@dataclass(frozen=True, eq=False)
class StudyMethod:
    """One column of the results. Its name, learner, filter and rule tell it from the others."""

    name: str
    settings: dict[str, Any] = field(default_factory=dict)
    own: Any = None  # the user's ranker
    filters_first_four: bool = False
    depends: tuple[Path, ...] = ()  # files that its results follow from

    @property
    def identity(self) -> dict[str, str]:
        entry = catalog.METHODS.get(self.settings.get("method", ""))
        is_tuned = "learner" in self.settings.get("tune", ())
        rules = self.settings.get("rule", ""), FIRST_FOUR * self.filters_first_four
        return {
            "method": self.name,
            "learner": self.settings.get(
                "learner", entry.learner if entry and not is_tuned else ""
            ),
            "filter": self.settings.get("select", "none"),
            "rule": " ".join(filter(None, rules)),
        }

    @property
    def samples_subsets(self) -> bool:
        return "n_subsets" in self.settings

    def build(self, seed: int, repetition: int) -> Any:
        if self.own is not None:
            return self.own
        # Each repetition draws other subsets, so that no one lucky sample decides.
        ranker = build_ranker(self.settings, seed + repetition * self.samples_subsets)
        if self.filters_first_four:
            ranker.set_params(select=FirstFourLabels(**ranker["select"].get_params()))
        return ranker


@dataclass(frozen=True, eq=False)
class MethodGrid:
    """An entry of `methods`. A list of values gives a method for each."""

    entry: dict[str, Any]
    filters_first_four: bool = False

    def expand(self, n_labels: int) -> list[StudyMethod]:
        axes = {key: as_list(value) for key, value in self.entry.items() if key != "name"}
        axes.setdefault("method", [catalog.DEFAULT_METHOD])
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
            methods.append(StudyMethod(name, settings, None, self.filters_first_four))
        return methods

    def _name(self, settings: dict[str, Any]) -> str:
        texts = {key: "+".join(map(str, as_list(value))) for key, value in settings.items()}
        if "name" in self.entry:
            name = str(self.entry["name"])
            for key, text in texts.items():
                name = name.replace(f"{{{key}}}", text)
            return name
        in_own_column = ("method", "learner", "select", "rule")
        if "tune" in settings:
            texts["tune"] = "tuned"
        if "learner_params" in settings:
            texts["learner_params"] = "-".join(map(str, settings["learner_params"].values()))
        return "-".join(
            [texts["method"], *(texts[key] for key in texts if key not in in_own_column)]
        )


@dataclass(frozen=True, eq=False)
class OwnMethod:
    name: str
    ranker: Any
    depends: tuple[Path, ...] = ()

    def __post_init__(self) -> None:
        check_ranker(self.ranker)

    def expand(self, n_labels: int) -> list[StudyMethod]:
        return [StudyMethod(self.name, own=self.ranker, depends=self.depends)]


MethodEntry = MethodGrid | OwnMethod


class _Grid(msgspec.Struct):
    """The keys that are ours. The others are parameters, which the estimators check."""

    method: str | list[str] = ""
    learner: str | list[str] = ""
    select: str | list[str] = ""
    rule: str | list[str] = ""
    tune: dict[str, list[Any]] | list[dict[str, list[Any]]] | None = None
    learner_params: dict[str, Any] | list[dict[str, Any]] | None = None


class _Own(Strict, frozen=True):
    estimator: str
    name: str | int | float | None = None
    params: dict[str, Any] = msgspec.field(default_factory=dict)
    depends: str | list[str] = msgspec.field(default_factory=list)


def modules_of(entry: dict[str, Any]) -> list[str]:
    """The Python modules that an entry of `methods` names, for its ranker or its learners."""
    learners = [module_of_learner(str(text)) for text in as_list(entry.get("learner", []))]
    return list(filter(None, [str(entry.get("estimator", "")).partition(":")[0], *learners]))


def parse_method(entry: dict[str, Any], folder: Path) -> MethodEntry:
    if "estimator" not in entry:
        checked(entry, _Grid, "[[methods]]")
        if reserved := {"seed", "n_jobs"} & set(entry):
            raise SettingError(f"{min(reserved)} is set for the whole study, not for one method")
        return MethodGrid(entry)
    own = checked(entry, _Own, "a method of your own")
    module_name, _, attribute = own.estimator.partition(":")
    if not module_name or not attribute:
        raise SettingError(f'estimator must look like "module:Class"; got {own.estimator!r}')
    try:
        ranker = getattr(importlib.import_module(module_name), attribute)(**own.params)
    except Exception as error:  # the user's code may raise anything
        raise SettingError(
            f"cannot make {own.estimator}: {type(error).__name__}: {error}"
        ) from error
    # A parameter may name a file beside the study, wherever the command is run.
    named = [folder / text for text in own.params.values() if isinstance(text, str)]
    depends = [*(folder / name for name in as_list(own.depends)), *filter(os.path.isfile, named)]
    return OwnMethod(attribute if own.name is None else str(own.name), ranker, tuple(depends))
