"""The names under which studies know classes that have since moved.

The key of a study's task names each part of the ranker. A class that model files hold has a stored
name for that, and any other goes by its module. If that name changed, finished tasks would run
again.
"""

NAMES_IN_KEYS = {
    "wekalr.meta.tuning.Alternatives": "wekalr.evaluation.tuning.Alternatives",
    "wekalr.registry.factory._SelectingForAny": "wekalr.factory._SelectingForAny",
    "wekalr.studies.definition.methods.FirstFourLabels": (
        "wekalr.experiments.definition.methods.FirstFourLabels"
    ),
    "wekalr.studies.definition.own_methods.ExternalPredictions": (
        "wekalr.experiments.definition.own_methods.Elsewhere"
    ),
}
