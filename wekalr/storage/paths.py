"""A loaded model must not read or write where its author chose, if it is fitted again."""

from typing import Any

from sklearn.pipeline import Pipeline

from wekalr.meta.tuning import Tuned
from wekalr.storage.parts import stored_parts
from wekalr.weka.bridge.options import joined_options
from wekalr.weka.bridge.path_options import without_paths
from wekalr.weka.transformers import WekaSelector


def forget_paths(model: Any) -> None:
    for part in list(stored_parts(model)):
        if isinstance(part, Tuned):
            _forget_in_grid(part)
        else:
            vars(part).update(_cleaned(part))


def _cleaned(part: Any) -> dict[str, Any]:
    """Return new values for those of its own parameters that hold a path."""
    if isinstance(part, Pipeline):
        return {} if part.memory is None else {"memory": None}
    if isinstance(part, WekaSelector):
        schemes = {
            name: _without_paths_of(getattr(part, name), "") for name in ("evaluator", "search")
        }
        return {name: " ".join(scheme) for name, scheme in schemes.items() if scheme}
    scheme = _without_paths_of(getattr(part, "classname", None), getattr(part, "options", None))
    return {"classname": scheme[0], "options": scheme[1]} if scheme else {}


def _without_paths_of(classname: Any, options: Any) -> tuple[str, str] | None:
    """Return a scheme's name and its options without paths; None if it has none."""
    if isinstance(options, list | tuple):
        options = joined_options(list(map(str, options)))
    if not isinstance(classname, str) or not isinstance(options, str) or not classname.split():
        return None
    name, *inline = classname.split(None, 1)
    whole = " ".join([*inline, options]).strip()
    return None if (kept := without_paths(name, whole)) == whole else (name, kept)


def _forget_in_grid(tuned: Tuned) -> None:
    """Take the paths out of a grid. Its texts mean something only once they are set."""
    grid = []
    has_paths = False
    for values, candidate in zip(tuned._combinations(), tuned._candidates(), strict=True):
        forget_in = {"": candidate} | {f"{k}__": v for k, v in candidate.get_params().items()}
        cleaned = {
            prefix + name: value
            for prefix, part in forget_in.items()
            for name, value in _cleaned(part).items()
        }
        has_paths |= not cleaned.keys().isdisjoint(values)
        grid.append({name: [value] for name, value in (values | cleaned).items()})
    if has_paths:
        tuned.grid = grid
