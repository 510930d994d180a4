"""The keys that version 1 of the store gave our own methods, whose rows hold no settings."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from sklearn.pipeline import Pipeline

from wekalr._utils.stored import form_of
from wekalr.storage.migrations.defaults import FORMER_DEFAULTS
from wekalr.storage.migrations.results import VERSION_1_PARAMETERS
from wekalr.studies.running.digests import digest
from wekalr.studies.running.keys import KeyedRanker


class _NotAsReleased(Exception):
    """The ranker is a user's, has a later parameter set, or has changed its results since."""


def released_digests(keyed: KeyedRanker, versions_seen: Iterable[dict[str, str]]) -> list[str]:
    """Return the ranker's old digest under each set of versions that gives today's results."""
    try:
        settings = _describe(keyed.ranker, keyed)
    except _NotAsReleased:
        return []
    return [
        digest([settings, {}, old])
        for old in versions_seen
        if keyed.versions.items() <= old.items()
    ]


def _describe(value: Any, keyed: KeyedRanker) -> Any:
    if value is None or isinstance(value, bool | int | str):
        return value
    if isinstance(value, float | np.generic | range):
        return repr(value)
    if isinstance(value, list | tuple):
        return [_describe(item, keyed) for item in value]
    if type(value) is Pipeline:
        rest = {"memory": None, "transform_input": None, "verbose": False}
        return ["sklearn.pipeline.Pipeline", {"steps": _describe(value.steps, keyed), **rest}]
    form = form_of(type(value))
    if form is None or form.name not in VERSION_1_PARAMETERS or value._revision != 1:
        raise _NotAsReleased
    names = VERSION_1_PARAMETERS[form.name].split()
    changed = keyed.parameters_of(value)
    if set(changed) - {*names, "n_jobs"}:
        raise _NotAsReleased
    _describe(changed.get("estimator"), keyed)  # the learner that None stands for has a revision
    former = {k: v for k, v in FORMER_DEFAULTS.get(form.name, {}).items() if k not in changed}
    values = {name: getattr(value, name) for name in names} | former
    return [form.name, {name: _describe(each, keyed) for name, each in values.items()}]
