"""Training a Weka classifier, and predicting in bulk."""

from typing import Any

import numpy as np

from wekalr._utils.stored import stored
from wekalr._utils.types import Array
from wekalr.bridge import jvm, serialisation
from wekalr.bridge.schemes import Scheme
from wekalr.bridge.transfer import JavaTable, doubles, ints, strings
from wekalr.data.dataset import is_weighted
from wekalr.errors import DataError, JavaError
from wekalr.rankings.decoding import SubsetOutput
from wekalr.rankings.problems import Problem, class_names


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
        _check_classified(found.sum(axis=1) > 0)
        return found

    def classes(self, table: JavaTable, rows: Array) -> Array:
        with jvm.session():
            found = np.array(table.java.classes(*self.objects, ints(rows)))
        _check_classified(found >= 0)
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


class JavaSplit:
    """A training mask and the other rows, which cross once for all subsets."""

    def __init__(self, in_training: Array, test: Array) -> None:
        self.n_test = len(test)
        with jvm.session():
            self.arguments = jvm.array("boolean", in_training), ints(test)


class Subproblem:
    """A subset's examples in the JVM, where each split takes one call and keeps no model."""

    def __init__(self, scheme: Scheme, table: JavaTable, problem: Problem) -> None:
        self._title, self._orderings, made = scheme.title, problem.orderings, scheme.create()
        with jvm.session():
            if is_weighted(problem.weights):
                check_takes_weights(made, scheme.title)
            examples = ints(problem.rows), ints(problem.classes), doubles(problem.weights)
            classes = (
                table.class_name,
                strings(class_names(problem.orderings)),
                problem.all_declared,
            )
            options = jvm.java_class("weka.core.Utils").splitOptions(scheme.options)
            self._java = jvm.java_class("wekalr.Subproblem")(
                table.java, *examples, *classes, made.getClass(), options
            )

    def output(self, split: JavaSplit, soft: bool) -> tuple[SubsetOutput, float] | None:
        """The output, and the seconds of training.

        None if the training rows have fewer than two classes, which Weka cannot learn.
        """
        with jvm.session(self._title), jvm.collector_paused:
            seconds = jvm.array("double", 1)
            found = (self._java.distributions if soft else self._java.classes)(
                *split.arguments, seconds
            )
            if found is None:
                return None
            values = np.array(memoryview(found))
        if not soft:
            _check_classified(values >= 0)
            return SubsetOutput(self._orderings, values), float(seconds[0])
        values = values.reshape(split.n_test, -1)
        _check_classified(values.sum(axis=1) > 0)
        return SubsetOutput(self._orderings, values.argmax(axis=1), values), float(seconds[0])


def _check_classified(classified: Array) -> None:
    if not classified.all():
        raise JavaError(f"the Weka model left row {classified.argmin()} unclassified")
