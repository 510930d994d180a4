"""From a ranker back to all of its settings, for a user's records."""

import inspect
import re
from collections.abc import Mapping
from typing import Any

from wekalr.base import Estimator, Ranker, parameters_of, steps_of
from wekalr.meta.tuning import Alternatives, Tuned
from wekalr.rankings.subsets import subset_sizes
from wekalr.registry import catalog
from wekalr.registry.factory import LEARNER_PREFIX, module_named
from wekalr.weka.estimators import WekaModel

_LONGEST_VALUE = 200


def settings_of(model: Any, n_labels: int, given: Mapping[str, Any]) -> dict[str, Any]:
    """Return all of a model's settings, with the defaults.

    `given` is what it was built from, as a user's class need not keep it.
    """
    if isinstance(model, Tuned) and isinstance(model.grid, Mapping):
        tuned = {re.sub("^(rank|select)__", "", name): v for name, v in model.grid.items()}
        if not isinstance(model.ranker, Alternatives) and "estimator" in tuned:
            tuned["learner"] = [
                _settings_of_learner(each)["learner"] for each in tuned.pop("estimator")
            ]
        first = settings_of(model._candidates()[0], n_labels, given)
        fixed = {name: value for name, value in first.items() if name not in tuned}
        return fixed | {"tune": tuned, "approximate": model._is_approximate(n_labels)}
    *head, ranker = steps_of(model)
    filters = [catalog.name_of(step, catalog.FILTERS) for step in head]
    if None in filters:
        return _settings_of_any(model, given) | {"approximate": False}
    name = None if _location_in(given) else catalog.name_of(ranker, catalog.METHODS)
    settings = (
        _settings_of_any(ranker, given)
        if name is None
        else _settings_of_method(name, ranker, n_labels)
    )
    for selector, called in zip(head, filter(None, filters), strict=True):
        named = catalog.FILTERS[called].fixed
        settings["select"] = called
        settings |= {k: v for k, v in selector.get_params().items() if k not in named}
    is_approximate = isinstance(ranker, Ranker) and ranker._is_approximate(n_labels)
    return settings | {"approximate": is_approximate}


def settings_in_words(settings: Mapping[str, Any]) -> str:
    stated = {k: v for k, v in settings.items() if v is not None and k != "approximate"}
    text = ", ".join(f"{name} {value}" for name, value in stated.items())
    return f"{text} (approximate)" if settings.get("approximate") else text


def _location_in(given: Mapping[str, Any]) -> str | None:
    text = str(given.get("estimator", given.get("method")))
    return text if module_named(text) else None


def _settings_of_any(model: Any, given: Mapping[str, Any]) -> dict[str, Any]:
    kind = type(model)
    stated = {**given, **given.get("params", {})}
    if hasattr(model, "get_params"):
        held = model.get_params(deep=False)
    else:
        declared = inspect.signature(kind).parameters
        held = {
            name: value
            for name, value in getattr(model, "__dict__", {}).items()
            if name in declared
        }
    for name in ("method", "estimator", "params", "tune", "select"):
        if name not in given.get("params", {}):
            stated.pop(name, None)
    values = {name: _plain(value) for name, value in (held | stated).items() if name != "n_jobs"}
    key = "class" if "method" in values else "method"
    return {key: _location_in(given) or _location_of(kind)} | values


def _plain(value: Any) -> Any:
    if value is None or isinstance(value, bool | int | float | str):
        return value
    return re.sub(r" at 0x\w+", "", " ".join(repr(value).split()))[:_LONGEST_VALUE]


def _location_of(kind: type) -> str:
    return f"{kind.__module__.partition('._')[0]}:{kind.__qualname__}"


def _settings_of_method(method: str, ranker: Ranker, n_labels: int) -> dict[str, Any]:
    resolved = parameters_of(ranker)
    if resolved.get("k", 0) is None:
        resolved["k"] = subset_sizes(None, n_labels)[0]
    settings: dict[str, Any] = {"method": method}
    for name in inspect.signature(type(ranker)).parameters:
        if name == "estimator" and isinstance(resolved[name], Ranker):
            settings["member"] = repr(resolved[name])
        elif name == "estimator":
            settings |= _settings_of_learner(resolved[name])
        elif name in resolved and name != "n_jobs":
            settings[name] = resolved[name]
    return settings


def _settings_of_learner(learner: Any) -> dict[str, Any]:
    if isinstance(learner, WekaModel) and learner._is_library_class:
        return {"learner": f"{learner._as_scheme().name} {learner._as_scheme().options}".strip()}
    name = catalog.name_of(learner, catalog.LEARNERS) if isinstance(learner, Estimator) else None
    changed = parameters_of(learner, changed=True)
    return {"learner": name or _location_of(type(learner))} | {
        LEARNER_PREFIX + key: _plain(value) for key, value in changed.items()
    }
