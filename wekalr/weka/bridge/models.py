"""Training a Weka classifier or clusterer, and predicting in bulk."""

import re
from collections.abc import Sequence
from typing import Any, Self

import numpy as np

from wekalr._utils.process_wide import collector_paused
from wekalr._utils.stored import stored
from wekalr._utils.types import Array
from wekalr.data.features import Schema
from wekalr.errors import JavaError
from wekalr.weka.bridge import jvm, serialisation
from wekalr.weka.bridge.schemes import Scheme
from wekalr.weka.bridge.suitability import check_takes_weights, training
from wekalr.weka.bridge.transfer import JavaTable, date_attribute, ints

_CANOPY = "weka.clusterers.Canopy"


class Trained(serialisation.Serialisable):
    """A trained scheme and the header of its training data, as in Weka's .model files."""

    @classmethod
    def train(cls, scheme: Scheme, instances: Any, weighted: bool) -> Self:
        raise NotImplementedError

    @classmethod
    def untrained(cls, scheme: Scheme, instances: Any) -> Self:
        """Return a model that knows the attributes of these rows, and none of the rows."""
        with jvm.session():
            empty = jvm.java_class("weka.core.Instances")(instances, 0)
        return cls.train(scheme, empty, weighted=False)

    @property
    def java(self) -> Any:
        return self.objects[0]

    @property
    def header(self) -> Any:
        return self.objects[1]

    def takes(self, schema: Schema) -> bool:
        """Return whether its attributes are of the schema's kinds, with as many levels."""
        is_text = np.array([feature.kind == "text" for feature in schema.features], bool)
        with jvm.session():
            level_counts = np.array(jvm.java_class("wekalr.Bulk").levelCounts(self.header))
        return np.array_equal(level_counts, schema.level_counts - is_text)

    def description(self) -> str:
        with jvm.session():
            return str(self.java.toString())

    def graph(self) -> str | None:
        """Return a tree or a Bayesian network for Graphviz, or None for any other model."""
        with jvm.session():
            drawable = jvm.java_class("weka.core.Drawable")
            if isinstance(self.java, jvm.java_class("weka.classifiers.bayes.BayesNet")):
                return _network_graph(self.java)
            if not isinstance(self.java, drawable) or self.java.graphType() != drawable.TREE:
                return None
            return str(self.java.graph())

    def update(self, scheme: Scheme, instances: Any, weighted: bool) -> None:
        """Show more rows to a model that learns from one at a time."""
        with jvm.session(scheme.title), collector_paused, jvm.synchronized(self.java):
            if weighted:
                check_takes_weights(self.java, scheme.title)
            jvm.java_class("wekalr.Bulk").update(self.java, instances)

    def with_dates(self, names: Sequence[str]) -> Self:
        """Return the model with date attributes in its header, since Weka checks a file's types.

        They train as numbers, which every scheme takes.
        """
        with jvm.session():
            header = jvm.java_class("weka.core.Instances")(self.header, 0)
            for name in names:
                header.replaceAttributeAt(date_attribute(name), header.attribute(name).index())
        return type(self)(self.java, header)


@stored("Model")
class Model(Trained):
    KINDS = ("weka.classifiers.Classifier", "weka.core.Instances")

    @classmethod
    def train(cls, scheme: Scheme, instances: Any, weighted: bool) -> Self:
        with training(scheme, instances, weighted) as classifier:
            header = instances.stringFreeStructure()
            classifier.buildClassifier(instances)
        return cls(classifier, header)

    @property
    def n_classes(self) -> int:
        """The number of classes; 0 unless the class is nominal."""
        with jvm.session():
            return int(self.header.classAttribute().numValues())

    @property
    def class_name(self) -> str:
        with jvm.session():
            return str(self.header.classAttribute().name())

    @property
    def class_column(self) -> int | None:
        """The class's column, from 1; None if it is the last."""
        with jvm.session():
            column = int(self.header.classIndex()) + 1
            return None if column == self.header.numAttributes() else column

    def distributions(self, table: JavaTable, rows: Array) -> Array:
        """Return a row of class probabilities, or of one predicted number, for each row."""
        with jvm.session():
            flat = table.java.distributions(*self.objects, ints(rows))
            return np.array(flat).reshape(len(rows), self.header.numClasses())

    def likeliest(self, table: JavaTable, rows: Array) -> Array:
        """Return each row's likeliest class, or -1 for none."""
        with jvm.session():
            return np.array(table.java.classes(*self.objects, ints(rows)))


@stored("Clusters")
class Clusters(Trained):
    KINDS = ("weka.clusterers.Clusterer", "weka.core.Instances")

    @classmethod
    def train(cls, scheme: Scheme, instances: Any, weighted: bool) -> Self:
        with training(scheme, instances, weighted) as clusterer:
            header = instances.stringFreeStructure()
            clusterer.buildClusterer(instances)
            if isinstance(clusterer, jvm.java_class(_CANOPY)):
                _drop_rows(clusterer)
        return cls(clusterer, header)

    @property
    def count(self) -> int:
        with jvm.session():
            return int(self.java.numberOfClusters())

    def memberships(self, table: JavaTable, rows: Array) -> Array:
        with jvm.session():
            chances = table.java.memberships(*self.objects, ints(rows))
            return np.array(chances).reshape(len(rows), self.count)

    def assignments(self, table: JavaTable, rows: Array) -> Array:
        with jvm.session():
            return np.array(table.java.clusters(*self.objects, ints(rows)))


def _network_graph(network: Any) -> str:
    """Return a network's arcs. Weka's own graph of it is XML, which Graphviz does not read."""
    lines = []
    for node in range(network.getNrOfNodes()):
        name = re.sub(r'["\\]', r"\\\g<0>", str(network.getNodeName(node)))
        lines.append(f'N{node} [label="{name}"]')
        parents = (network.getParent(node, i) for i in range(network.getNrOfParents(node)))
        lines += [f"N{parent}->N{node}" for parent in parents]
    return "\n".join(["digraph BayesNet {", *lines, "}\n"])


def _drop_rows(canopy: Any) -> None:
    """Make Canopy forget its training rows, which it keeps twice and does not predict from."""
    canopy.cleanUp()
    distance = jvm.java_class(_CANOPY).class_.getDeclaredField("m_distanceFunction")
    distance.setAccessible(True)
    distance.get(canopy).clean()


def check_classified(classified: Array) -> None:
    if not classified.all():
        raise JavaError(f"the Weka model left row {classified.argmin()} unclassified")
