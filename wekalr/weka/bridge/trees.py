"""J48's and RandomForest's flat trees: from the tree builder, from Weka's object, and back."""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from wekalr._utils.process_wide import collector_paused
from wekalr._utils.types import Array
from wekalr.data.features import Features, Schema
from wekalr.learners.trees import Trees
from wekalr.weka.bridge import jvm
from wekalr.weka.bridge.models import Model
from wekalr.weka.bridge.schemes import Scheme
from wekalr.weka.bridge.transfer import JavaTable, doubles, ints, strings

# The versions of Weka whose trees the builder was found to equal.
TESTED_VERSIONS = ("3.9.7",)
# Flags and numbers, and so no name of a class or a file.
PLAIN_OPTIONS = re.compile(r"(?:(?:-[A-Za-z-]+|-?[0-9][0-9.E-]*)(?: |$))*")

_J48 = "weka.classifiers.trees.J48"
_FOREST = "weka.classifiers.trees.RandomForest"
_WHOLE_NUMBERS = ("features", "lengths", "classes")
_FRACTIONS = ("thresholds", "shares", "weights", "totals")

Examples = tuple[Array, Array, Array]  # their rows, classes and weights


class JavaLearner:
    """A scheme as the JVM holds it, made once for all the models that it trains."""

    def __init__(self, scheme: Scheme) -> None:
        self.title = scheme.title
        self.java_scheme = scheme.create()
        with jvm.session():
            self.options = jvm.java_class("weka.core.Utils").splitOptions(scheme.options)
            self._is_covered = bool(
                jvm.java_class("wekalr.trees.TreeBuilder").covers(self.java_scheme)
            )
            self._version = jvm.running_weka_version()

    @property
    def has_builder(self) -> bool:
        return self._is_covered and self._version in TESTED_VERSIONS

    def takes(self, features: Features) -> bool:
        """Return whether the flat trees can stand for its model of such features."""
        # Weka's forest draws its seeds from the text of a row, which is another if that is sparse.
        schema = features.schema
        is_plain = bool(schema.features) and not features.is_sparse and not features.texts
        return self.has_builder and is_plain

    def _builds(self, table: JavaTable, examples: Examples) -> bool:
        # Rows with no class take part in a forest's samples.
        classes = examples[1]
        has_choice = not np.isnan(classes).any() and (classes != classes[:1]).any()
        return self.takes(table.features) and table.has_class_last and bool(has_choice)

    def build(
        self, table: JavaTable, examples: Examples, names: Sequence[str], test: Array
    ) -> Callable[[], Array] | None:
        """Grow as much of a model as some test rows need. None if the builder does not cover it.

        The result gives the test rows' probabilities.
        """
        if not self._builds(table, examples):
            return None
        with jvm.session(self.title), collector_paused:
            model = self._builder().train(*_in_java(table, examples, names), ints(test), True)

        def probabilities() -> Array:
            with jvm.session(self.title):
                return np.array(model.distributions(0, len(test)))

        return None if model is None else probabilities

    def grow(self, table: JavaTable, examples: Examples, names: Sequence[str]) -> Trees | None:
        """Grow a whole model. None if the builder does not cover it."""
        if not self._builds(table, examples):
            return None
        with jvm.session(self.title), collector_paused:
            flat = self._builder().grow(*_in_java(table, examples, names))
            return self._trees(flat, table.features.schema, table.class_name, len(names))

    def compact(self, model: Model, features: Features) -> Trees | Model:
        """Return a model that Weka has trained as flat trees, if they can hold it."""
        if not self.takes(features) or model.class_column or not model.n_classes:
            return model
        with jvm.session(self.title), collector_paused:
            flat = jvm.java_class("wekalr.trees.WekaTrees").flattened(*model.objects)
            return self._trees(flat, features.schema, model.class_name, model.n_classes) or model

    def _builder(self) -> Any:
        return jvm.java_class("wekalr.trees.TreeBuilder")(self.java_scheme)

    def _trees(self, flat: Any, schema: Schema, class_name: str, n_classes: int) -> Trees | None:
        if flat is None:
            return None
        arrays = {
            name: np.array(memoryview(getattr(flat, name))) for name in _WHOLE_NUMBERS + _FRACTIONS
        }
        is_forest = self.java_scheme.getClass().getName() == _FOREST
        options = " ".join(self.java_scheme.getOptions()).strip()
        return Trees(is_forest, options, class_name, n_classes, schema.level_counts, **arrays)


java_learner = lru_cache(maxsize=64)(JavaLearner)


def _in_java(table: JavaTable, examples: Examples, names: Sequence[str]) -> tuple[Any, ...]:
    rows, classes, weights = examples
    return table.columns, strings(names), ints(rows), ints(classes), doubles(weights)


def as_wekas(trees: Trees, schema: Schema, class_names: Sequence[str]) -> Model:
    """Return Weka's own object for the same model."""
    scheme = Scheme("classifier", _FOREST if trees.is_forest else _J48, trees.options).create()
    nothing = np.zeros(0)
    table = JavaTable(Features.blank(schema), trees.class_name)
    header = table.labelled(nothing, nothing, nothing, class_names)
    roots, children, _, _ = trees.links
    with jvm.session(), collector_paused:
        flat = jvm.java_class("wekalr.trees.FlatTrees")()
        for name in _WHOLE_NUMBERS:
            setattr(flat, name, ints(getattr(trees, name)))
        for name in _FRACTIONS:
            setattr(flat, name, doubles(getattr(trees, name)))
        wekas_trees = jvm.java_class("wekalr.trees.WekaTrees")
        wekas_trees.fill(scheme, header, flat, ints(roots), ints(children))
    return Model(scheme, header)
