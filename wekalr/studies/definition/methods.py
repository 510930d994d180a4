"""A study's methods, and the grids of our rankers that give them."""

from dataclasses import dataclass, field
from itertools import product
from math import comb
from pathlib import Path
from typing import Any

import msgspec

from wekalr.errors import SettingError
from wekalr.evaluation.goals import RANKINGS, Goal
from wekalr.registry import catalog
from wekalr.registry.factory import build_ranker, module_named
from wekalr.selection.selectors import PairwiseSelector
from wekalr.studies.definition.tables import as_list, checked

FIRST_FOUR = "first-four"


class FirstFourLabels(PairwiseSelector):
    """Filters only the pairs among the first four labels, as the paper on selection may have."""

    _most_labels = 4


@dataclass(frozen=True, eq=False)
class StudyMethod:
    """One column of the results. Its name, learner, filter and rule tell it from the others."""

    name: str
    settings: dict[str, Any] = field(default_factory=dict)
    own: Any = None  # the estimator, unless the settings give one of our rankers
    filters_first_four: bool = False
    depends: tuple[Path, ...] = ()  # files that its results follow from

    @property
    def identity(self) -> dict[str, str]:
        entry = catalog.METHODS.get(self.settings.get("method", ""))
        is_tuned = "learner" in self.settings.get("tune", ())
        rules = [self.settings.get("rule", ""), FIRST_FOUR if self.filters_first_four else ""]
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
        ranker = build_ranker(self.settings, seed + repetition if self.samples_subsets else seed)
        if self.filters_first_four:
            ranker.set_params(select=FirstFourLabels(**ranker["select"].get_params()))
        return ranker


def _as_text(value: Any) -> str:
    return "+".join(map(str, as_list(value)))


def filled_in(name: str, settings: dict[str, Any]) -> str:
    """Return a name like lr2mc-{k} with the values in place of the keys."""
    for key, value in settings.items():
        name = name.replace(f"{{{key}}}", _as_text(value))
    return name


@dataclass(frozen=True, eq=False)
class MethodGrid:
    """An entry of `methods`. A list of values gives a method for each."""

    entry: dict[str, Any]
    filters_first_four: bool = False

    def check_goal(self, goal: Goal) -> None:
        if goal is not RANKINGS:
            raise SettingError(
                f"the data has {goal.name} and no rankings, so a method is a Weka scheme like "
                'scheme = "J48 -M 5", or estimator = "module:Class"'
            )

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
        if "name" in self.entry:
            return filled_in(str(self.entry["name"]), settings)
        texts = {key: _as_text(value) for key, value in settings.items()}
        in_own_column = ("method", "learner", "select", "rule")
        if "tune" in settings:
            texts["tune"] = "tuned"
        if "learner_params" in settings:
            texts["learner_params"] = "-".join(map(str, settings["learner_params"].values()))
        return "-".join(
            [texts["method"], *(texts[key] for key in texts if key not in in_own_column)]
        )


class _Grid(msgspec.Struct):
    """The keys that are ours. The others are parameters, which the estimators check."""

    method: str | list[str] = ""
    learner: str | list[str] = ""
    select: str | list[str] = ""
    rule: str | list[str] = ""
    tune: dict[str, list[Any]] | list[dict[str, list[Any]]] | None = None
    learner_params: dict[str, Any] | list[dict[str, Any]] | None = None


def modules_of(entry: dict[str, Any]) -> list[str]:
    """Return the Python modules that an entry of `methods` names."""
    texts = [text for key in ("estimator", "learner") for text in as_list(entry.get(key, []))]
    return list(filter(None, (module_named(str(text)) for text in texts)))


def parse_grid(entry: dict[str, Any]) -> MethodGrid:
    stated = checked(entry, _Grid, "[[methods]]")
    if reserved := {"seed", "n_jobs"} & set(entry):
        raise SettingError(f"{min(reserved)} is set for the whole study, not for one method")
    for location in filter(module_named, as_list(stated.method)):
        raise SettingError(f'a class of your own is given as estimator = "{location}"')
    return MethodGrid(entry)
