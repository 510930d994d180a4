"""Rankers from the names that the command line and study files use."""

import inspect
from typing import Any

from sklearn.pipeline import Pipeline

from wekalr._checks import check_choice
from wekalr.errors import SettingError
from wekalr.learners.named import J48, Logistic, RandomForest
from wekalr.learners.svm import SVM
from wekalr.learners.weka import WekaClassifier, WekaModel
from wekalr.rankers.auto import EXACT_LABELS, AutoRanker
from wekalr.rankers.lr2mc import LR2MC
from wekalr.rankers.lrt import LRT
from wekalr.rankers.rpc import RPC
from wekalr.rankings.subsets import subset_sizes
from wekalr.selection.selectors import PairwiseSelector, RankingSelector

METHODS = {"lr2mc": LR2MC, "rpc": RPC, "lrt": LRT, "auto": AutoRanker}
LEARNERS = {"j48": J48, "rf": RandomForest, "logistic": Logistic, "svm": SVM}
FILTERS = ("cfs", "infogain", "relieff", "kendall-relieff")
SELECTOR_PARAMETERS = ("share", "rule", "min_pairs")


def build_learner(text: str) -> Any:
    """One of our short names, or a Weka class; either may have Weka options after it."""
    name, _, options = text.strip().partition(" ")
    if name.lower() not in LEARNERS:
        return WekaClassifier(text)
    if not options:
        return LEARNERS[name.lower()]()
    if name.lower() == "svm":
        raise SettingError("the learner svm takes no options")
    return WekaClassifier(LEARNERS[name.lower()]()._scheme().name, options)


def build_selector(filter: str, **parameters: Any) -> Any:
    check_choice("the filter", filter, FILTERS)
    if filter == "kendall-relieff":
        return _construct(RankingSelector, filter, parameters)
    if filter == "cfs" and (unused := {"share", "rule"} & set(parameters)):
        raise SettingError(f"{min(unused)} does not apply to cfs, which chooses its own subset")
    return _construct(PairwiseSelector, filter, {"filter": filter, **parameters})


def build_ranker(
    method: str = "lr2mc",
    learner: str | None = None,
    select: str | None = None,
    *,
    seed: int | None = None,
    n_jobs: int | None = None,
    **parameters: Any,
) -> Any:
    """A ranker, behind a selector if asked. A parameter that would have no effect is refused."""
    check_choice("the method", method, METHODS)
    ranker_class = METHODS[method]
    for_selector = {
        name: parameters.pop(name) for name in SELECTOR_PARAMETERS if name in parameters
    }
    accepted = inspect.signature(ranker_class).parameters
    if learner is not None and "estimator" not in accepted:
        raise SettingError(f"the method {method} takes no learner")
    if learner is not None:
        parameters["estimator"] = build_learner(learner)
    for name, value in (("random_state", seed), ("n_jobs", n_jobs)):
        if name in accepted and value is not None:
            parameters.setdefault(name, value)
    ranker = _construct(ranker_class, method, parameters)
    if select in (None, "none"):
        if for_selector:
            raise SettingError(f"{min(for_selector)} applies only with a filter (--select)")
        return ranker
    return Pipeline([("select", build_selector(str(select), **for_selector)), ("rank", ranker)])


def settings_of(model: Any, n_labels: int) -> dict[str, Any]:
    """Every setting of a ranker from `build_ranker`, defaults included, for a user's records."""
    selector, ranker = model if isinstance(model, Pipeline) else (None, model)
    method = next(name for name, kind in METHODS.items() if kind is type(ranker))
    parameters = inspect.signature(type(ranker)).parameters
    settings = {"method": method} | {
        "learner" if name == "estimator" else name: getattr(ranker, name) for name in parameters
    }
    settings.pop("n_jobs", None)
    if "learner" in settings:
        learner = settings["learner"] or J48()
        scheme = learner._scheme() if isinstance(learner, WekaModel) else None
        settings["learner"] = f"{scheme.name} {scheme.options}".strip() if scheme else "svm"
    if "k" in settings and settings["k"] is None:
        settings["k"] = subset_sizes(None, n_labels)[0]
    if selector is not None:
        chosen = {"filter": "kendall-relieff", **selector.get_params()}
        settings |= {"select": chosen.pop("filter"), **chosen}
    searches = isinstance(ranker, AutoRanker) and n_labels > EXACT_LABELS
    return settings | {"approximate": searches or settings.get("aggregation", "exact") != "exact"}


def _construct(estimator_class: Any, name: str, parameters: dict[str, Any]) -> Any:
    if unknown := set(parameters) - set(inspect.signature(estimator_class).parameters):
        raise SettingError(f"{min(unknown)} does not apply to {name}")
    return estimator_class(**parameters)
