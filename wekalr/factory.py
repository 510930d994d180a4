"""From the settings of a command line or a study file to a ranker, and back."""

import inspect
from collections.abc import Iterable, Mapping
from typing import Any

from sklearn.pipeline import Pipeline

from wekalr import catalog
from wekalr._utils.checks import check_choice
from wekalr.base import steps_of
from wekalr.errors import SettingError
from wekalr.learners.weka import WekaClassifier, WekaModel

_OF_THE_LEARNER = "estimator__"


def build_learner(text: str) -> Any:
    """One of our short names, or a Weka class; either may have Weka options after it."""
    name, _, options = text.strip().partition(" ")
    if name.lower() not in catalog.LEARNERS:
        return WekaClassifier(text)
    learner = catalog.LEARNERS[name.lower()].estimator_class()
    if not options:
        return learner
    if not isinstance(learner, WekaModel):
        raise SettingError(f"the learner {name.lower()} takes no options")
    return WekaClassifier(learner.scheme().name, options)


def build_selector(name: str, parameters: Mapping[str, Any]) -> Any:
    check_choice("the filter", name, catalog.FILTERS)
    return _construct(catalog.FILTERS[name], name, parameters)


def build_ranker(
    settings: Mapping[str, Any], seed: int | None = None, n_jobs: int | None = None
) -> Any:
    """A ranker, behind a selector if asked. A setting that would have no effect is refused.

    The settings are `method`, `learner`, `select`, and the parameters of those three. A learner's
    are named as in scikit-learn, like ``estimator__confidence``.
    """
    rest = dict(settings)
    method, select = rest.pop("method", catalog.DEFAULT_METHOD), rest.pop("select", "none")
    check_choice("the method", method, catalog.METHODS)
    entry = catalog.METHODS[method]
    of_filters = {name for each in catalog.FILTERS.values() for name in each.parameters}
    for_selector = {
        name: rest.pop(name) for name in of_filters - set(entry.parameters) if name in rest
    }
    if for_learner := {
        name: rest.pop(name) for name in list(rest) if name.startswith(_OF_THE_LEARNER)
    }:
        rest.setdefault("learner", entry.learner)
    if "learner" in rest:
        if not entry.learner:
            raise SettingError(f"the method {method} takes no learner")
        rest["estimator"] = _learner_with(str(rest.pop("learner")), for_learner)
    for name, value in (("random_state", seed), ("n_jobs", n_jobs)):
        if name in entry.parameters and value is not None:
            rest.setdefault(name, value)
    ranker = _construct(entry, method, rest)
    if select != "none":
        return Pipeline([("select", build_selector(select, for_selector)), ("rank", ranker)])
    if for_selector:
        raise SettingError(f"{min(for_selector)} applies only with a filter (--select)")
    return ranker


def _learner_with(text: str, prefixed: Mapping[str, Any]) -> Any:
    learner = build_learner(text)
    parameters = {name.removeprefix(_OF_THE_LEARNER): value for name, value in prefixed.items()}
    _refuse_unknown(parameters, list(learner.get_params()), text)
    return learner.set_params(**parameters)


def _construct(entry: catalog.Entry, name: str, parameters: Mapping[str, Any]) -> Any:
    _refuse_unknown(parameters, entry.parameters, name)
    return entry.estimator_class(**entry.fixed, **parameters)


def _refuse_unknown(given: Iterable[str], known: list[str], owner: str) -> None:
    if unknown := set(given) - set(known):
        listed = (
            ", ".join("learner" if name == "estimator" else name for name in known)
            or "no parameters"
        )
        raise SettingError(f"{min(unknown)} does not apply to {owner}, which takes {listed}")


def settings_of(model: Any, n_labels: int) -> dict[str, Any]:
    """Every setting of a ranker from `build_ranker`, defaults included, for a user's records."""
    *selectors, ranker = steps_of(model)
    resolved = ranker.resolved_params(n_labels)
    settings: dict[str, Any] = {"method": catalog.name_of(ranker, catalog.METHODS)}
    for name in inspect.signature(type(ranker)).parameters:
        if name == "estimator":
            settings |= _learner_settings(resolved[name])
        elif name != "n_jobs":
            settings[name] = resolved[name]
    for selector in selectors:
        settings["select"] = catalog.name_of(selector, catalog.FILTERS)
        fixed = catalog.FILTERS[settings["select"]].fixed
        settings |= {k: v for k, v in selector.get_params().items() if k not in fixed}
    return settings | {"approximate": ranker.is_approximate(n_labels)}


def _learner_settings(learner: Any) -> dict[str, Any]:
    if isinstance(learner, WekaModel):
        return {"learner": f"{learner.scheme().name} {learner.scheme().options}".strip()}
    changed = {_OF_THE_LEARNER + name: value for name, value in learner.changed_params().items()}
    return {"learner": catalog.name_of(learner, catalog.LEARNERS), **changed}
