"""From the settings of a command line or a study file to a ranker, and back."""

import inspect
import pkgutil
import re
from collections.abc import Iterable, Mapping
from typing import Any

from sklearn.pipeline import Pipeline

from wekalr import catalog
from wekalr._utils.checks import check_choice
from wekalr.base import Estimator, Ranker, parameters_of, steps_of
from wekalr.errors import SettingError
from wekalr.evaluation.tuning import Tuned
from wekalr.rankings.subsets import subset_sizes
from wekalr.weka.estimators import WekaClassifier, WekaModel, WekaRegressor
from wekalr.weka.presets import RandomForest

_OF_THE_LEARNER = "estimator__"


def build_learner(text: str, regresses: bool = False) -> Any:
    """One of our short names or a Weka class, with any Weka options after it; or module:Class."""
    name, _, options = text.strip().partition(" ")
    if module_of_learner(text):
        return _imported(text.strip())
    wrapper = WekaRegressor if regresses else WekaClassifier
    if name.lower() not in catalog.LEARNERS:
        return wrapper(text)
    learner = catalog.LEARNERS[name.lower()].estimator_class()
    if regresses and not isinstance(learner, RandomForest):
        raise SettingError(
            f"the learner {name.lower()} is a classifier, and this method needs a regressor: rf, a "
            "Weka class like M5P, or one like sklearn.linear_model:Ridge"
        )
    if not options and not regresses:
        return learner
    if not isinstance(learner, WekaModel):
        raise SettingError(f"the learner {name.lower()} takes no options")
    return wrapper(learner.scheme().name, options)


def module_of_learner(text: str) -> str:
    """The Python module that a learner's name has before its colon; empty if it has none."""
    named = re.fullmatch(r"([\w.]+):[\w.]+", text.strip())
    return named[1] if named else ""


def _imported(location: str) -> Any:
    try:
        learner = pkgutil.resolve_name(location)()
        learner.get_params()
    except Exception as error:  # the user's code may raise anything
        raise SettingError(f"cannot make {location}: {type(error).__name__}: {error}") from error
    return learner


def build_selector(name: str, parameters: Mapping[str, Any]) -> Any:
    check_choice("the filter", name, catalog.FILTERS)
    return _construct(catalog.FILTERS[name], name, parameters)


def build_ranker(
    settings: Mapping[str, Any], seed: int | None = None, n_jobs: int | None = None
) -> Any:
    """A ranker, behind a selector and tuned if asked. A setting with no effect is refused.

    The settings are `method`, `learner`, `select`, and the parameters of those three. A learner's
    are under `learner_params`, or named as in scikit-learn, like ``estimator__confidence``. `tune`
    has lists of values for any of them but `method`.
    """
    fixed = dict(settings)
    if (grid := fixed.pop("tune", None)) is None:
        return _untuned(fixed, seed, n_jobs)
    if not grid or not all(isinstance(values, list) and values for values in grid.values()):
        raise SettingError("tune needs a list of values for each name, like {k = [2, 3]}")
    if repeated := set(grid) & {"method", "select", *fixed}:
        raise SettingError(f"{min(repeated)} cannot be tuned here, as it is fixed for the ranker")
    first = fixed | {name: values[0] for name, values in grid.items()}
    base, searched = _untuned(first, seed, None), {}
    for name, values in grid.items():
        place = _parameter_for(name, base)
        searched[place] = [
            _untuned(first | {name: value}, seed, None).get_params()[place] for value in values
        ]
    return Tuned(base, searched, random_state=1 if seed is None else seed, n_jobs=n_jobs)


def _parameter_for(setting: str, model: Any) -> str:
    """The name under which `set_params` reaches a setting."""
    name = "estimator" if setting == "learner" else setting
    places = [f"rank__{name}", f"select__{name}"] if isinstance(model, Pipeline) else [name]
    if (found := next((place for place in places if place in model.get_params()), None)) is None:
        raise SettingError(f"{setting} cannot be tuned")
    return found


def _untuned(settings: Mapping[str, Any], seed: int | None, n_jobs: int | None) -> Any:
    rest = dict(settings)
    method, select = rest.pop("method", catalog.DEFAULT_METHOD), rest.pop("select", "none")
    check_choice("the method", method, catalog.METHODS)
    entry = catalog.METHODS[method]
    of_filters = {name for each in catalog.FILTERS.values() for name in each.parameters}
    for_selector = {
        name: rest.pop(name) for name in of_filters - set(entry.parameters) if name in rest
    }
    prefixed = [name for name in rest if name.startswith(_OF_THE_LEARNER)]
    if not isinstance(for_learner := rest.pop("learner_params", {}), dict):
        raise SettingError(f"learner_params must be a table, like {{C = 10}}; got {for_learner!r}")
    for_learner = for_learner | {n.removeprefix(_OF_THE_LEARNER): rest.pop(n) for n in prefixed}
    if for_learner or "learner" in rest:
        if not entry.learner:
            raise SettingError(f"the method {method} takes no learner")
        text = str(rest.pop("learner", entry.learner))
        rest["estimator"] = _learner_with(text, entry.regresses, for_learner, seed)
    for name, value in (("random_state", seed), ("n_jobs", n_jobs)):
        if name in entry.parameters and value is not None:
            rest.setdefault(name, value)
    ranker = _construct(entry, method, rest)
    if select != "none":
        return Pipeline([("select", build_selector(select, for_selector)), ("rank", ranker)])
    if for_selector:
        raise SettingError(f"{min(for_selector)} applies only with a filter (--select)")
    return ranker


def _learner_with(text: str, regresses: bool, parameters: dict[str, Any], seed: int | None) -> Any:
    learner = build_learner(text, regresses)
    known = list(learner.get_params())
    _refuse_unknown(parameters, known, text)
    # Left unseeded, a scikit-learn learner would give other results each time.
    seeded = {"random_state": seed} if "random_state" in known else {}
    return learner.set_params(**seeded | parameters)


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
    if isinstance(model, Tuned):
        assert isinstance(model.grid, Mapping)
        tuned = {re.sub("^(rank|select)__", "", name): v for name, v in model.grid.items()}
        if learners := tuned.pop("estimator", None):
            tuned["learner"] = [_learner_settings(each)["learner"] for each in learners]
        fixed = {k: v for k, v in settings_of(model.ranker, n_labels).items() if k not in tuned}
        return fixed | {"tune": tuned, "approximate": model.is_approximate(n_labels)}
    *selectors, ranker = steps_of(model)
    resolved = parameters_of(ranker)
    if resolved.get("k", 0) is None:
        resolved["k"] = subset_sizes(None, n_labels)[0]
    settings: dict[str, Any] = {"method": catalog.name_of(ranker, catalog.METHODS)}
    for name in inspect.signature(type(ranker)).parameters:
        if name == "estimator" and isinstance(resolved[name], Ranker):
            settings["member"] = repr(resolved[name])
        elif name == "estimator":
            settings |= _learner_settings(resolved[name])
        elif name != "n_jobs":
            settings[name] = resolved[name]
    for selector in selectors:
        settings["select"] = catalog.name_of(selector, catalog.FILTERS)
        named = catalog.FILTERS[settings["select"]].fixed
        settings |= {k: v for k, v in selector.get_params().items() if k not in named}
    return settings | {"approximate": ranker.is_approximate(n_labels)}


def _learner_settings(learner: Any) -> dict[str, Any]:
    if isinstance(learner, WekaModel):
        return {"learner": f"{learner.scheme().name} {learner.scheme().options}".strip()}
    if isinstance(learner, Estimator):
        name, changed = (
            catalog.name_of(learner, catalog.LEARNERS),
            parameters_of(learner, changed=True),
        )
    else:
        kind, defaults = type(learner), type(learner)().get_params()
        name = f"{kind.__module__.partition('._')[0]}:{kind.__qualname__}"
        changed = {
            k: v for k, v in learner.get_params().items() if repr(v) != repr(defaults.get(k))
        }
    return {"learner": name} | {_OF_THE_LEARNER + key: value for key, value in changed.items()}
