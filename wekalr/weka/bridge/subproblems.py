"""Models that are trained, asked once and thrown away: by our tree builder, or else by Weka."""

import math
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, TypeVar

import numpy as np

from wekalr._utils.clock import Stopwatch
from wekalr._utils.types import Array
from wekalr.data.row_info import is_weighted
from wekalr.errors import WekaLRError
from wekalr.rankings.decoding import SubsetOutput
from wekalr.rankings.problems import Problem, class_names, labels_and_places
from wekalr.weka.bridge import jvm
from wekalr.weka.bridge.models import check_classified
from wekalr.weka.bridge.schemes import Scheme
from wekalr.weka.bridge.suitability import check_takes_weights
from wekalr.weka.bridge.transfer import JavaTable, doubles, ints, strings

ENGINES = ("auto", "weka")
BUILDER = "builder"
WEKA = "weka"  # what ran
# The versions of Weka whose trees the builder was found to equal.
TESTED_VERSIONS = ("3.9.7",)
_WARM_SECONDS = 0.5

T = TypeVar("T")


class EnginesDiffer(WekaLRError):
    """The tree builder and Weka gave different answers."""


def check_same(title: str, ours: Array, wekas: Array, what: str) -> None:
    """Refuse predicted distributions that differ in any bit."""
    if (differing := (ours != wekas).any(axis=1)).any():
        raise EnginesDiffer(
            f"wekalr's tree builder and Weka's {title} differ on {differing.sum()} of "
            f"{len(differing)} test rows, for {what}"
        )


class JavaSplit:
    """Each row's weight in training, and the test rows. They cross once for all subsets."""

    def __init__(self, weights: Array, test: Array) -> None:
        self.is_weighted = is_weighted(weights[weights > 0])
        with jvm.session():
            self.arguments = doubles(weights), ints(test)


@dataclass(frozen=True)
class Vote:
    """What one subset's model says of one split's test rows."""

    output: SubsetOutput | None  # None if the subset had no training rows
    fit_seconds: float
    predict_seconds: float
    engine: str | None = None  # None for a learner that is not Weka's, or with nothing to learn


class JavaLearner:
    """A scheme as the JVM holds it, made once for all its subproblems."""

    def __init__(self, scheme: Scheme) -> None:
        self.title = scheme.title
        self.made = scheme.create()
        with jvm.session():
            self.options = jvm.java_class("weka.core.Utils").splitOptions(scheme.options)
            self._is_covered = bool(jvm.java_class("wekalr.trees.TreeBuilder").covers(self.made))
            self._version = jvm.running_weka_version()
        self._seconds_in_weka = 0.0

    @property
    def has_builder(self) -> bool:
        return self._is_covered and self._version in TESTED_VERSIONS

    def build(
        self,
        table: JavaTable,
        examples: tuple[Array, Array, Array],
        names: Sequence[str],
        test: Array,
    ) -> Callable[[], Array] | None:
        """Train the tree builder on rows, classes and weights. None if that is not covered.

        The result gives the test rows' probabilities.
        """
        if not self.has_builder:
            return None
        rows, classes, weights = examples
        with jvm.session(self.title), jvm.collector_paused:
            model = jvm.java_class("wekalr.trees.TreeBuilder")(self.made).train(
                *(table.columns, strings(names)),
                *(ints(rows), ints(classes), doubles(weights), ints(test), True),
            )

        def probabilities() -> Array:
            with jvm.session(self.title):
                return np.array(model.distributions(0, len(test)))

        return None if model is None else probabilities

    def warmed_up(self, run_weka: Callable[[], T]) -> tuple[T, float]:
        """A result and its seconds. Java runs new code many times slower, so that is repeated."""
        seconds = math.inf
        watch = Stopwatch()
        while True:
            start = time.thread_time()
            found = run_weka()
            lap = watch.lap()
            # The thread's own clock leaves out Java's compiler, but may be too coarse to move.
            seconds = min(seconds, lap, time.thread_time() - start or lap)
            self._seconds_in_weka += lap
            if self._seconds_in_weka >= _WARM_SECONDS:
                return found, seconds


java_learner = lru_cache(maxsize=64)(JavaLearner)


class Subproblem:
    """A subset's examples in the JVM, where each split takes one call and keeps no model."""

    def __init__(self, learner: JavaLearner, table: JavaTable, problem: Problem) -> None:
        self._learner = learner
        self._table = table
        self._orderings = problem.orderings
        self.has_builder = learner.has_builder
        with jvm.session():
            if is_weighted(problem.weights):
                check_takes_weights(learner.made, learner.title)
            examples = ints(problem.rows), ints(problem.classes), doubles(problem.weights)
            classes = (
                table.class_name,
                strings(class_names(problem.orderings)),
                problem.all_declared,
            )
            self._java = jvm.java_class("wekalr.Subproblem")(
                table.java, *examples, *classes, learner.made, learner.options
            )

    def votes(self, splits: Sequence[JavaSplit], soft: bool, engine: str) -> list[Vote | None]:
        """None where the training rows have fewer than two classes, which Weka cannot learn."""
        with jvm.session(self._learner.title), jvm.collector_paused:
            if any(split.is_weighted for split in splits):
                check_takes_weights(self._learner.made, self._learner.title)
            columns = self._table.columns if engine == "auto" and self.has_builder else None
            return [self._vote(split, soft, columns) for split in splits]

    def _vote(self, split: JavaSplit, soft: bool, columns: Any) -> Vote | None:
        found = self._java.answer(*split.arguments, soft, columns)
        if found is None:
            return None
        classes = np.array(memoryview(found.classes))
        shares = None
        check_classified(classes >= 0)
        if soft:
            shares = np.array(memoryview(found.distributions)).reshape(len(classes), -1)
        output = SubsetOutput(self._orderings, classes, shares)
        ran = BUILDER if found.byBuilder else WEKA
        return Vote(output, float(found.fitSeconds), float(found.predictSeconds), ran)

    def check_engines(self, split: JavaSplit) -> float:
        """Train with both, and return Weka's seconds."""
        (ours,) = self.votes([split], True, "auto")
        (hard,) = self.votes([split], False, "auto")  # which may take a shorter way
        (wekas,), seconds = self._learner.warmed_up(lambda: self.votes([split], True, WEKA))
        assert ours and ours.output and hard and hard.output and wekas and wekas.output
        labels = ", ".join(str(label + 1) for label in labels_and_places(self._orderings)[0])
        found = (
            np.column_stack([hard.output.classes, ours.output.distribution()]),
            np.column_stack([wekas.output.classes, wekas.output.distribution()]),
        )
        check_same(self._learner.title, *found, f"the labels {labels}")
        return seconds
