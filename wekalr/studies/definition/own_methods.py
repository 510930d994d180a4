"""The methods that are not our rankers: a user's class, a Weka scheme, or predictions in a file."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import product
from pathlib import Path
from typing import Any

import msgspec
from sklearn.base import BaseEstimator

from wekalr.errors import SettingError
from wekalr.evaluation.goals import RANKINGS, Goal
from wekalr.evaluation.runner import check_ranker
from wekalr.meta.tuning import tuned_among
from wekalr.registry.factory import build_ranker, module_named
from wekalr.studies.definition.methods import StudyMethod, filled_in
from wekalr.studies.definition.tables import Strict, as_list, checked
from wekalr.weka.bridge.schemes import Scheme
from wekalr.weka.estimators import WekaClassifier

_Grid = dict[str, list[Any]]
_FOR_SELECTION = ("select", "share", "rule", "min_pairs")


class ExternalPredictions(BaseEstimator):  # type: ignore[misc]
    """Stands for a method that another program ran."""

    def __init__(self, path: str, trust_order: bool = False) -> None:
        self.path = path
        self.trust_order = trust_order


@dataclass(frozen=True, eq=False)
class OwnMethod:
    name: str
    model: Any
    depends: tuple[Path, ...] = ()
    settings: dict[str, Any] = field(default_factory=dict)  # as the study file states them

    def __post_init__(self) -> None:
        if not isinstance(self.model, ExternalPredictions):
            check_ranker(self.model)

    def check_goal(self, goal: Goal) -> None:
        if "scheme" in self.settings and goal is RANKINGS:
            raise SettingError(
                f"the scheme {self.name} needs ordinary data. For rankings, make it the learner "
                'of a method, like method = "rpc"'
            )
        if "select" in self.settings and goal is not RANKINGS:
            raise SettingError(
                f"select needs rankings. For {goal.name}, use Weka's AttributeSelectedClassifier "
                "or a scikit-learn Pipeline"
            )

    def expand(self, n_labels: int) -> list[StudyMethod]:
        return [StudyMethod(self.name, self.settings, self.model, depends=self.depends)]


class _Tunable(Strict, frozen=True, kw_only=True):
    name: str | int | float | None = None
    params: dict[str, Any] = msgspec.field(default_factory=dict)
    tune: _Grid | list[_Grid] | None = None
    depends: str | list[str] = msgspec.field(default_factory=list)


class _Estimator(_Tunable, frozen=True):
    estimator: str | list[str]
    select: str | list[str] | None = None
    share: float | list[float] | None = None
    rule: str | list[str] | None = None
    min_pairs: int | list[int] | None = None


class _Scheme(_Tunable, frozen=True):
    scheme: str | list[str]


class _Predictions(Strict, frozen=True):
    predictions: str | list[str]
    name: str | int | float | None = None
    trust_order: bool = False


def is_own(entry: dict[str, Any]) -> bool:
    return not entry.keys().isdisjoint(("estimator", "scheme", "predictions"))


def parse_own(entry: dict[str, Any], folder: Path, seed: int) -> list[OwnMethod]:
    """Return the methods of an entry, in which a list of values gives a method for each."""
    if "predictions" in entry:
        return _from_files(checked(entry, _Predictions, "a method that ran elsewhere"), folder)
    is_scheme = "scheme" in entry
    kind: type[_Tunable] = _Scheme if is_scheme else _Estimator
    method_entry = checked(entry, kind, "a scheme" if is_scheme else "a method of your own")
    methods = []
    keys = {
        key: entry[key] for key in ("scheme", "estimator", "tune", *_FOR_SELECTION) if key in entry
    }
    for stated, params in product(_combinations(keys), _combinations(method_entry.params)):
        model = (_scheme if is_scheme else _estimator)(stated, params, seed)
        # A parameter may name a file beside the study, wherever the command is run.
        named = [folder / text for text in params.values() if isinstance(text, str)]
        files = [
            *(folder / name for name in as_list(method_entry.depends)),
            *filter(os.path.isfile, named),
        ]
        settings = stated | {"params": params}
        methods.append(OwnMethod(_name(method_entry, settings), model, tuple(files), settings))
    return methods


def _combinations(table: dict[str, Any]) -> Iterator[dict[str, Any]]:
    for key, value in table.items():
        if value == []:
            raise SettingError(f"{key} = [] gives no method; an empty list itself is [[]]")
    for values in product(*map(as_list, table.values())):
        yield dict(zip(table, values, strict=True))


def _name(entry: Any, settings: dict[str, Any]) -> str:
    """Return a method's name, with the values that tell it from the entry's other methods."""
    if "scheme" in settings:
        key = "scheme"
        title = " ".join(settings[key].split())
    else:
        key = "estimator"
        title = settings[key].partition(":")[2]
    values = {key: title}
    values |= {name: settings[name] for name in _FOR_SELECTION if name in settings}
    values |= settings["params"]

    stated = {key: getattr(entry, key), **entry.params}
    stated |= {name: getattr(entry, name) for name in ("share", "min_pairs") if name in settings}
    pattern = _placeholder(key) if entry.name is None else str(entry.name)
    varied = [_placeholder(name) for name, value in stated.items() if len(as_list(value)) > 1]
    parts = [pattern, *(placeholder for placeholder in varied if placeholder not in pattern)]
    if "tune" in settings and entry.name is None:
        parts.append("tuned")
    return filled_in("-".join(parts), values)


def _placeholder(name: str) -> str:
    return "{" + name + "}"


def _estimator(stated: dict[str, Any], params: dict[str, Any], seed: int) -> Any:
    settings = dict(stated)
    if not module_named(location := settings.pop("estimator")):
        raise SettingError(f'estimator must look like "module:Class"; got {location!r}')
    return build_ranker(settings | {"method": location, "params": params}, seed)


def _scheme(stated: dict[str, Any], params: dict[str, Any], seed: int) -> Any:
    """Return an estimator for a scheme. Only the scheme counts, so it may also predict numbers."""
    scheme = Scheme.parse("classifier", stated["scheme"])

    def with_options(chosen: dict[str, Any]) -> WekaClassifier:
        return WekaClassifier(scheme.name, scheme.with_options(params | chosen).options)

    if "tune" not in stated:
        return with_options({})
    return tuned_among(with_options, stated["tune"], params, seed)


def _from_files(entry: _Predictions, folder: Path) -> list[OwnMethod]:
    files = as_list(entry.predictions)
    methods = []
    for file in files:
        parts = [entry.name] if len(files) == 1 and entry.name else [entry.name, Path(file).stem]
        name = "-".join(str(part) for part in parts if part is not None)
        model = ExternalPredictions(str(folder / file), entry.trust_order)
        methods.append(OwnMethod(name, model, settings={"predictions": file}))
    return methods
