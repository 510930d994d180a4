"""Weka's filters and attribute selection."""

import re
from typing import Any

import numpy as np
import pandas as pd

from wekalr._utils.stored import stored
from wekalr._utils.types import Array
from wekalr.data.row_info import is_weighted
from wekalr.errors import SettingError
from wekalr.weka.bridge import jvm, serialisation
from wekalr.weka.bridge.schemes import Scheme
from wekalr.weka.bridge.suitability import check_takes_weights
from wekalr.weka.bridge.transfer import features_of, frame_of

# Weka calls these unsupervised, but they work class by class if there is one.
_GUIDED_BY_CLASS = ("StringToWordVector", "ClusterMembership")
_RANGES = re.compile(r"(?:first|last|[0-9]|[-, ])+")


@stored("TrainedFilter")
class TrainedFilter(serialisation.Serialisable):
    """A filter that has seen its first batch, from which it learns."""

    KINDS = ("weka.filters.Filter",)

    @property
    def java(self) -> Any:
        jvm.start()
        return self.objects[0]

    @classmethod
    def train(
        cls, java_scheme: Any, title: str, instances: Any, weighted: bool
    ) -> tuple["TrainedFilter", pd.DataFrame]:
        trained = cls(java_scheme)
        with jvm.session(title):
            if weighted:
                check_takes_weights(java_scheme, title)
            java_scheme.setInputFormat(instances)
        filtered = trained.apply(instances)
        with jvm.session():
            instances.delete()  # a filter that remembers one row would keep them all through it
        return trained, filtered

    def apply(self, instances: Any) -> pd.DataFrame:
        """Return the filtered features, without the class."""
        with jvm.session(self.java.getClass().getSimpleName()), jvm.synchronized(self.java):
            filtered = jvm.java_class("weka.filters.Filter").useFilter(instances, self.java)
            frame = frame_of(filtered, jvm.java_class("wekalr.Bulk").hasSparseRows(instances))
            # A filter like ClassAssigner calls one of the features the class, and that one stays.
            class_index = filtered.classIndex() if instances.classIndex() >= 0 else -1
        return frame if class_index < 0 else frame.drop(columns=frame.columns[class_index])


def filter_rows(scheme: Scheme, instances: Any) -> tuple[pd.DataFrame, Any]:
    """Return the features of the rows that a filter gives, and their classes if they have any."""
    java_scheme = scheme.create()
    with jvm.session(scheme.title):
        java_scheme.setInputFormat(instances)
        filtered = jvm.java_class("weka.filters.Filter").useFilter(instances, java_scheme)
        before = [(feature.name, feature.kind) for feature in features_of(instances)]
        after = [(feature.name, feature.kind) for feature in features_of(filtered)]
        if before != after or ".attribute." in java_scheme.getClass().getName():
            raise SettingError(f"{scheme.title} works on columns; WekaFilter takes it")
        if is_weighted(np.array(jvm.java_class("wekalr.Bulk").weights(filtered))):
            raise SettingError(
                f"{scheme.title} gives the rows weights, which a sampler cannot pass on; use it "
                "inside Weka's FilteredClassifier"
            )
        frame = frame_of(filtered, keeps_sparse=True)
        class_index = int(instances.classIndex())
    return frame, None if class_index < 0 else frame.pop(frame.columns[class_index])


def uses_class(java_scheme: Any) -> bool:
    """Return whether a filter needs the class.

    Others are not shown it, since their column numbers would count it.
    """
    with jvm.session():
        if hasattr(java_scheme, "getFilters"):
            return any(map(uses_class, java_scheme.getFilters()))
        # Some filters of that package lack the interface.
        is_supervised = ".supervised." in java_scheme.getClass().getName() or isinstance(
            java_scheme, jvm.java_class("weka.filters.SupervisedFilter")
        )
        return is_supervised or java_scheme.getClass().getSimpleName() in _GUIDED_BY_CLASS


def count_without_class(java_scheme: Any, n_features: int) -> None:
    """Have "last" in a filter's ranges mean the last feature, though the class follows it."""
    with jvm.session():
        if not isinstance(java_scheme, jvm.java_class("weka.core.OptionHandler")):
            return
        options = list(map(str, java_scheme.getOptions()))
        if hasattr(java_scheme, "getFilters"):  # only they know how many columns each of them gets
            if any(re.search(r"(?<![\w-])last\b", word) for word in options):
                raise SettingError(
                    f'inside {java_scheme.getClass().getSimpleName()}, "last" would be the class; '
                    "give the column's number, or chain the filters in a Pipeline"
                )
        elif (counted := [_with_last_as(word, n_features) for word in options]) != options:
            java_scheme.setOptions(counted)


def _with_last_as(word: str, number: int) -> str:
    return word.replace("last", str(number)) if _RANGES.fullmatch(word) else word


def select_attributes(
    evaluator: Scheme, search: Scheme, instances: Any, weighted: bool
) -> tuple[Array, Array | None, str]:
    """Return the selected columns, their scores if the search ranks them, and Weka's report."""
    java_scheme = evaluator.create()
    searcher = search.create()
    with jvm.session(evaluator.title):
        if isinstance(java_scheme, jvm.java_class("weka.attributeSelection.AttributeTransformer")):
            raise SettingError(f"{evaluator.title} makes new features; use it through WekaFilter")
        if weighted:
            check_takes_weights(java_scheme, evaluator.title)
        selection = jvm.java_class("weka.attributeSelection.AttributeSelection")()
        selection.setEvaluator(java_scheme)
        selection.setSearch(searcher)
        selection.SelectAttributes(instances)
        n_features = instances.numAttributes() - 1
        chosen = np.array(selection.selectedAttributes())
        scores = None
        ranks = jvm.java_class("weka.attributeSelection.RankedOutputSearch")
        if isinstance(searcher, ranks) and searcher.getGenerateRanking():
            scores = np.full(n_features + 1, np.nan)
            for column, score in searcher.rankedAttributes():
                scores[int(column)] = score
            scores = scores[:n_features]
        return np.sort(chosen[chosen < n_features]), scores, selection.toResultsString()
