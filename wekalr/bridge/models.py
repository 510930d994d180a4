"""Training a Weka classifier, and predicting in bulk."""

from typing import Any

import numpy as np

from wekalr._utils.stored import stored
from wekalr._utils.types import Array
from wekalr.bridge import jvm, serialisation
from wekalr.bridge.schemes import Scheme
from wekalr.bridge.transfer import JavaTable, ints
from wekalr.errors import DataError, JavaError


def check_takes_weights(made: Any, title: str) -> None:
    if not isinstance(made, jvm.java_class("weka.core.WeightedInstancesHandler")):
        raise DataError(
            f"Weka's {title} cannot use row weights (sample_weight); it would ignore them"
        )


@stored("Model")
class Model(serialisation.Serialisable):
    """A trained classifier and the header of its training data, as in Weka's .model files."""

    KINDS = ("weka.classifiers.Classifier", "weka.core.Instances")

    @property
    def classifier(self) -> Any:
        return self.objects[0]

    @classmethod
    def train(cls, scheme: Scheme, instances: Any, weighted: bool) -> "Model":
        classifier = scheme.create()
        with jvm.session(scheme.title), jvm.collector_paused:
            if weighted:
                check_takes_weights(classifier, scheme.title)
            header = instances.stringFreeStructure()
            classifier.buildClassifier(instances)
        return cls(classifier, header)

    def distributions(self, table: JavaTable, rows: Array) -> Array:
        """A row of class probabilities, or of one predicted number, for each row."""
        with jvm.session():
            flat = table.java.distributions(*self.objects, ints(rows))
            return np.array(flat).reshape(len(rows), self.objects[1].numClasses())

    def probabilities(self, table: JavaTable, rows: Array) -> Array:
        found = self.distributions(table, rows)
        check_classified(found.sum(axis=1) > 0)
        return found

    def classes(self, table: JavaTable, rows: Array) -> Array:
        with jvm.session():
            found = np.array(table.java.classes(*self.objects, ints(rows)))
        check_classified(found >= 0)
        return found

    def description(self) -> str:
        with jvm.session():
            return str(self.classifier.toString())

    def graph(self) -> str | None:
        with jvm.session():
            drawable = jvm.java_class("weka.core.Drawable")
            if (
                not isinstance(self.classifier, drawable)
                or self.classifier.graphType() != drawable.TREE
            ):
                return None
            return str(self.classifier.graph())


def check_classified(classified: Array) -> None:
    if not classified.all():
        raise JavaError(f"the Weka model left row {classified.argmin()} unclassified")
