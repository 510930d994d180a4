"""From the settings of a command line or a study file to a ranker."""

import inspect
import pkgutil
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from sklearn.pipeline import Pipeline

from wekalr._utils.checks import check_choice
from wekalr.base import Ranker
from wekalr.errors import SettingError
from wekalr.evaluation.runner import check_ranker
from wekalr.meta.tuning import Tuned, check_grid, tuned_among
from wekalr.registry import catalog
from wekalr.weka.estimators import WekaClassifier, WekaModel, WekaRegressor
from wekalr.weka.presets import RandomForest

LEARNER_PREFIX = "estimator__"


def build_learner(text: str, regresses: bool = False) -> Any:
    """Make a learner from a short name or a Weka class, with any options; or module:Class."""
    name, _, options = text.strip().partition(" ")
    if module_named(text):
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
    return wrapper(learner._as_scheme().name, options)


def module_named(text: str) -> str:
    """Return the Python module that a name has before its colon; empty if it has none."""
    named = re.fullmatch(r"([\w.]+):[\w.]+", text.strip())
    return named[1] if named else ""


@contextmanager
def _making(location: str) -> Iterator[Any]:
    try:
        yield pkgutil.resolve_name(location.strip())
    except Exception as error:  # the user's code may raise anything
        raise SettingError(f"cannot make {location}: {type(error).__name__}: {error}") from error


def _imported(location: str) -> Any:
    with _making(location) as kind:
        learner = kind()
        learner.get_params()
    return learner


class _SelectingForAny(Pipeline):  # type: ignore[misc]
    """A user's class need not tell scikit-learn that it is fitted."""

    def __sklearn_is_fitted__(self) -> bool:
        return bool(self[0].__sklearn_is_fitted__())


def _build_users_method(settings: Mapping[str, Any], seed: int | None) -> Any:
    rest = dict(settings)
    location = rest.pop("method")
    select = rest.pop("select", "none")
    parameters = dict(rest.pop("params", {}))
    for_selector = {n: rest.pop(n) for n in _filter_parameters() & set(rest) if select != "none"}
    parameters |= rest
    with _making(location) as kind:
        declared = inspect.signature(kind).parameters
        # Left unseeded, it would give other results each time.
        if "random_state" in declared and declared["random_state"].default is None:
            parameters.setdefault("random_state", seed)
        nested = {name: parameters.pop(name) for name in list(parameters) if "__" in name}
        ranker = kind(**parameters)
        if nested:
            ranker.set_params(**nested)
    check_ranker(ranker)
    return _with_selector(select, for_selector, ranker)


def _filter_parameters() -> set[str]:
    return {name for each in catalog.FILTERS.values() for name in each.parameters}


def _with_selector(select: str, for_selector: Mapping[str, Any], ranker: Any) -> Any:
    if select != "none":
        pipeline = Pipeline if isinstance(ranker, Ranker) else _SelectingForAny
        return pipeline([("select", build_selector(select, for_selector)), ("rank", ranker)])
    if for_selector:
        raise SettingError(f"{min(for_selector)} applies only with a filter (`select=`)")
    return ranker


def build_selector(name: str, parameters: Mapping[str, Any]) -> Any:
    check_choice("the filter", name, catalog.FILTERS)
    return _construct(catalog.FILTERS[name], name, parameters)


def build_ranker(
    settings: Mapping[str, Any], seed: int | None = None, n_jobs: int | None = None
) -> Any:
    """Make a ranker, behind a selector and tuned if asked. A setting with no effect is refused.

    The settings are `method`, `learner`, `select`, and the parameters of those three. A learner's
    are under `learner_params`, or named as in scikit-learn, like ``estimator__confidence``. `tune`
    has lists of values for any of them but `method`. A method like "module:Class" is the user's,
    whose parameters may also stand under `params`.
    """
    fixed = dict(settings)
    is_users = bool(module_named(str(fixed.get("method"))))
    if (grid := fixed.pop("tune", None)) is None:
        return _build_users_method(fixed, seed) if is_users else _build_untuned(fixed, seed, n_jobs)
    taken = {"method", "select", *fixed}
    inner_seed = 1 if seed is None else seed
    if is_users:
        taken |= set(fixed.get("params", ()))
        return tuned_among(
            lambda chosen: _build_users_method(fixed | chosen, seed),
            grid,
            taken,
            inner_seed,
            n_jobs,
        )
    check_grid(grid, taken)
    first = fixed | {name: values[0] for name, values in grid.items()}
    base = _build_untuned(first, seed, None)
    searched = {}
    for name, values in grid.items():
        place = _parameter_for(name, base)
        searched[place] = [
            _build_untuned(first | {name: value}, seed, None).get_params()[place]
            for value in values
        ]
    return Tuned(base, searched, random_state=inner_seed, n_jobs=n_jobs)


def _parameter_for(setting: str, model: Any) -> str:
    """Return the name under which `set_params` reaches a setting."""
    name = "estimator" if setting == "learner" else setting
    places = [f"rank__{name}", f"select__{name}"] if isinstance(model, Pipeline) else [name]
    if (found := next((place for place in places if place in model.get_params()), None)) is None:
        raise SettingError(f"{setting} cannot be tuned")
    return found


def _build_untuned(settings: Mapping[str, Any], seed: int | None, n_jobs: int | None) -> Any:
    rest = dict(settings)
    method = rest.pop("method", catalog.DEFAULT_METHOD)
    select = rest.pop("select", "none")
    check_choice("the method", method, catalog.METHODS)
    entry = catalog.METHODS[method]
    for_selector = {
        name: rest.pop(name)
        for name in _filter_parameters() - set(entry.parameters)
        if name in rest
    }
    prefixed = [name for name in rest if name.startswith(LEARNER_PREFIX)]
    if not isinstance(for_learner := rest.pop("learner_params", {}), dict):
        raise SettingError(f"learner_params must be a table, like {{C = 10}}; got {for_learner!r}")
    for_learner = for_learner | {n.removeprefix(LEARNER_PREFIX): rest.pop(n) for n in prefixed}
    if for_learner or "learner" in rest:
        if not entry.learner:
            raise SettingError(f"the method {method} takes no learner")
        text = str(rest.pop("learner", entry.learner))
        rest["estimator"] = _learner_with(text, entry.regresses, for_learner, seed)
    for name, value in (("random_state", seed), ("n_jobs", n_jobs)):
        if name in entry.parameters and value is not None:
            rest.setdefault(name, value)
    return _with_selector(select, for_selector, _construct(entry, method, rest))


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
