"""Label ranking with the real Weka, from Python.

Names are imported on first use, so importing the package is instant and starts no JVM.
"""

import importlib
from typing import TYPE_CHECKING, Any

from wekalr._version import __version__ as __version__

if TYPE_CHECKING:
    from wekalr import metrics as metrics
    from wekalr import selection as selection
    from wekalr.bridge.jvm import configure as configure
    from wekalr.bridge.schemes import list_schemes as list_schemes
    from wekalr.bridge.schemes import scheme_options as scheme_options
    from wekalr.bridge.transfer import from_instances as from_instances
    from wekalr.bridge.transfer import to_instances as to_instances
    from wekalr.data.dataset import Dataset as Dataset
    from wekalr.data.generators import make_expected_utility as make_expected_utility
    from wekalr.data.reading import load as load
    from wekalr.data.reading import read as read
    from wekalr.data.writing import to_frame as to_frame
    from wekalr.data.writing import write as write
    from wekalr.errors import DataError as DataError
    from wekalr.errors import FormatError as FormatError
    from wekalr.errors import JavaError as JavaError
    from wekalr.errors import SettingError as SettingError
    from wekalr.errors import WekaLRError as WekaLRError
    from wekalr.errors import WekaLRWarning as WekaLRWarning
    from wekalr.experiments.replication import replicate as replicate
    from wekalr.learners.named import J48 as J48
    from wekalr.learners.named import Logistic as Logistic
    from wekalr.learners.named import RandomForest as RandomForest
    from wekalr.learners.svm import SVM as SVM
    from wekalr.learners.transformers import WekaFilter as WekaFilter
    from wekalr.learners.transformers import WekaSelector as WekaSelector
    from wekalr.learners.weka import WekaClassifier as WekaClassifier
    from wekalr.learners.weka import WekaRegressor as WekaRegressor
    from wekalr.learners.weka import weka_evaluate as weka_evaluate
    from wekalr.rankers.auto import AutoRanker as AutoRanker
    from wekalr.rankers.evaluation import evaluate as evaluate
    from wekalr.rankers.lr2mc import LR2MC as LR2MC
    from wekalr.rankers.lrt import LRT as LRT
    from wekalr.rankers.rpc import RPC as RPC
    from wekalr.rankings.aggregation import aggregate as aggregate
    from wekalr.selection.selectors import PairwiseSelector as PairwiseSelector
    from wekalr.selection.selectors import RankingSelector as RankingSelector
    from wekalr.storage.model_file import export_models as export_models
    from wekalr.storage.model_file import load_model as load_model
    from wekalr.storage.model_file import save_model as save_model

_SUBMODULES = ("metrics", "selection")
_EXPORTS = {
    "bridge.jvm": ("configure",),
    "bridge.schemes": ("list_schemes", "scheme_options"),
    "bridge.transfer": ("from_instances", "to_instances"),
    "data.dataset": ("Dataset",),
    "data.generators": ("make_expected_utility",),
    "data.reading": ("load", "read"),
    "data.writing": ("to_frame", "write"),
    "errors": (
        "DataError",
        "FormatError",
        "JavaError",
        "SettingError",
        "WekaLRError",
        "WekaLRWarning",
    ),
    "experiments.replication": ("replicate",),
    "learners.named": ("J48", "Logistic", "RandomForest"),
    "learners.svm": ("SVM",),
    "learners.transformers": ("WekaFilter", "WekaSelector"),
    "learners.weka": ("WekaClassifier", "WekaRegressor", "weka_evaluate"),
    "rankers.auto": ("AutoRanker",),
    "rankers.evaluation": ("evaluate",),
    "rankers.lr2mc": ("LR2MC",),
    "rankers.lrt": ("LRT",),
    "rankers.rpc": ("RPC",),
    "rankings.aggregation": ("aggregate",),
    "selection.selectors": ("PairwiseSelector", "RankingSelector"),
    "storage.model_file": ("export_models", "load_model", "save_model"),
}
_HOMES = {name: module for module, names in _EXPORTS.items() for name in names}

__all__ = sorted([*_HOMES, *_SUBMODULES])


def __getattr__(name: str) -> Any:
    if name in _SUBMODULES:
        return importlib.import_module(f"wekalr.{name}")
    if name not in _HOMES:
        raise AttributeError(f"module 'wekalr' has no attribute {name!r}")
    return getattr(importlib.import_module(f"wekalr.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
