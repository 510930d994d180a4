"""Weka's filters and attribute selection."""

from typing import Any

import numpy as np
import pandas as pd

from wekalr._utils.stored import stored
from wekalr._utils.types import Array
from wekalr.bridge import jvm, serialisation
from wekalr.bridge.schemes import Scheme
from wekalr.bridge.suitability import check_takes_weights
from wekalr.bridge.transfer import frame_of
from wekalr.errors import SettingError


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
        cls, scheme: Scheme, instances: Any, weighted: bool
    ) -> tuple["TrainedFilter", pd.DataFrame]:
        trained = cls(scheme.create())
        with jvm.session(scheme.title):
            if weighted:
                check_takes_weights(trained.java, scheme.title)
            trained.java.setInputFormat(instances)
        return trained, trained.apply(instances)

    def apply(self, instances: Any) -> pd.DataFrame:
        """The filtered features, without the class."""
        with jvm.session(self.java.getClass().getSimpleName()), jvm.synchronized(self.java):
            filtered = jvm.java_class("weka.filters.Filter").useFilter(instances, self.java)
            frame, at = frame_of(filtered), filtered.classIndex()
        return frame if at < 0 else frame.drop(columns=frame.columns[at])


def select_attributes(
    evaluator: Scheme, search: Scheme, instances: Any, weighted: bool
) -> tuple[Array, Array | None, str]:
    """The selected columns; each column's score if the search ranks them; Weka's report."""
    made, searcher = evaluator.create(), search.create()
    with jvm.session(evaluator.title):
        if isinstance(made, jvm.java_class("weka.attributeSelection.AttributeTransformer")):
            raise SettingError(f"{evaluator.title} makes new features; use it through WekaFilter")
        if weighted:
            check_takes_weights(made, evaluator.title)
        selection = jvm.java_class("weka.attributeSelection.AttributeSelection")()
        selection.setEvaluator(made)
        selection.setSearch(searcher)
        selection.SelectAttributes(instances)
        n_features = instances.numAttributes() - 1
        chosen, scores = np.array(selection.selectedAttributes()), None
        ranks = jvm.java_class("weka.attributeSelection.RankedOutputSearch")
        if isinstance(searcher, ranks) and searcher.getGenerateRanking():
            scores = np.full(n_features + 1, np.nan)
            for column, score in searcher.rankedAttributes():
                scores[int(column)] = score
            scores = scores[:n_features]
        return np.sort(chosen[chosen < n_features]), scores, selection.toResultsString()
