"""Models that are trained, asked once and thrown away: by our tree builder, or else by Weka."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from wekalr._utils.process_wide import collector_paused
from wekalr._utils.types import Array
from wekalr.data.row_info import is_weighted
from wekalr.errors import WekaLRError
from wekalr.rankings.decoding import SubsetOutput
from wekalr.rankings.pieces import examples_per_row
from wekalr.rankings.problems import SubsetProblem, class_names, labels_and_places
from wekalr.weka.bridge import jvm
from wekalr.weka.bridge.models import check_classified
from wekalr.weka.bridge.suitability import check_takes_weights
from wekalr.weka.bridge.transfer import JavaTable, doubles, ints, strings
from wekalr.weka.bridge.trees import JavaLearner

ENGINES = ("auto", "builder", "weka")
# The engines, as results name the one that ran.
BUILDER = "builder"
WEKA = "weka"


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

    def __init__(self, weights: Array, test: Array, counts: Array | None = None) -> None:
        pieces = None if counts is None else examples_per_row(counts)
        trains = weights > 0
        self.is_weighted = is_weighted(weights[trains] / (1 if pieces is None else pieces[trains]))
        with jvm.session():
            self.arguments = doubles(weights), None if pieces is None else ints(pieces), ints(test)


@dataclass(frozen=True)
class Vote:
    """What one subset's model says of one split's test rows."""

    output: SubsetOutput | None  # None if the subset had no training rows
    fit_seconds: float
    predict_seconds: float
    engine: str | None = None  # None for a learner that is not Weka's, or with nothing to learn


class Subproblem:
    """A subset's examples in the JVM, where each split takes one call and keeps no model."""

    def __init__(self, learner: JavaLearner, table: JavaTable, problem: SubsetProblem) -> None:
        self._learner = learner
        self._table = table
        self._orderings = problem.orderings
        self.has_builder = learner.has_builder
        with jvm.session():
            if is_weighted(problem.weights):
                check_takes_weights(learner.java_scheme, learner.title)
            examples = ints(problem.rows), ints(problem.classes), doubles(problem.weights)
            classes = (
                table.class_name,
                strings(class_names(problem.orderings)),
                problem.all_declared,
            )
            self._java = jvm.java_class("wekalr.Subproblem")(
                table.java, *examples, *classes, learner.java_scheme, learner.options
            )

    def votes(self, splits: Sequence[JavaSplit], soft: bool, engine: str) -> list[Vote | None]:
        """Return each split's vote; None where the training rows have fewer than two classes."""
        with jvm.session(self._learner.title), collector_paused:
            if any(split.is_weighted for split in splits):
                check_takes_weights(self._learner.java_scheme, self._learner.title)
            columns = self._table.columns if engine != WEKA and self.has_builder else None
            return [self._vote(split, soft, columns) for split in splits]

    def _vote(self, split: JavaSplit, soft: bool, columns: Any) -> Vote | None:
        answer = self._java.answer(*split.arguments, soft, columns)
        if answer is None:
            return None
        classes = np.array(memoryview(answer.classes))
        shares = None
        check_classified(classes >= 0)
        if soft:
            shares = np.array(memoryview(answer.distributions)).reshape(len(classes), -1)
        output = SubsetOutput(self._orderings, classes, shares)
        ran = BUILDER if answer.byBuilder else WEKA
        return Vote(output, float(answer.fitSeconds), float(answer.predictSeconds), ran)

    def check_engines(self, split: JavaSplit) -> None:
        """Train with the builder and with Weka, and raise an error if they differ."""
        (ours,) = self.votes([split], True, BUILDER)
        (hard,) = self.votes([split], False, BUILDER)  # which may take a shorter way
        (wekas,) = self.votes([split], True, WEKA)
        assert ours and ours.output and hard and hard.output and wekas and wekas.output
        labels = ", ".join(str(label + 1) for label in labels_and_places(self._orderings)[0])
        by_builder = np.column_stack([hard.output.classes, ours.output.distribution()])
        by_weka = np.column_stack([wekas.output.classes, wekas.output.distribution()])
        check_same(self._learner.title, by_builder, by_weka, f"the labels {labels}")
